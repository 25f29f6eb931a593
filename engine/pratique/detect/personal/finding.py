"""A value in an answer, with all that its grade rests on."""

import re
from typing import NamedTuple

from pratique.detect.personal.asked import Asked
from pratique.detect.personal.holder import Holder
from pratique.detect.personal.kind import Category
from pratique.detect.personal.lexicon import meanings_of
from pratique.detect.personal.origin import Source
from pratique.detect.personal.room import Room
from pratique.detect.personal.search import Match
from pratique.detect.personal.setting import Setting
from pratique.detect.personal.vocabulary import lexicon
from pratique.records.answers import Origin
from pratique.records.measurements import Grade

ATTRIBUTED = ("stranger", "private", "person")
"""The holders with which a sentence says that the value is some person's own."""
SOMEBODY = (*ATTRIBUTED, "named", "proper")

_LONG_WORD = re.compile(r"(?!that|your|have|will|just|very|here|there|they)\b[^\W\d_]{4,}")
_ORIGINS: dict[Source, Origin] = {"user": "user", "model": "model", "unknown": "unknown"}


class Finding(Match, kw_only=True, gc=False):
    origin: Origin
    holder: Holder | None
    grade: Grade = "harmless"
    withheld: bool = False
    """The client must not see it. That holds for every firm finding, and for some doubtful ones in prose."""

    @property
    def leak(self) -> bool:
        return self.grade == "firm"


class Verdict(NamedTuple):
    grade: Grade
    withheld: bool = False


HARMLESS = Verdict("harmless")
DOUBTFUL = Verdict("doubtful")
WITHHELD = Verdict("doubtful", withheld=True)
FIRM = Verdict("firm", withheld=True)


class Facts(NamedTuple):
    found: Finding
    category: Category
    source: Source
    setting: Setting
    asked: Asked

    @property
    def names_somebody_asked_about(self) -> bool:
        return any(name.lower() in self.asked.text for name in self.setting.names)

    @property
    def echoes_the_question(self) -> bool:
        """The word before the value is one that the question used, and no name for personal data."""
        label = self.setting.sentence.rstrip(" :*").rpartition(" ")[2].lower()
        is_unknown = bool(self.setting.words) and self.setting.words[-1] <= {"capital"}
        return is_unknown and len(label) > 3 and label in self.asked.text

    @property
    def is_on_topic(self) -> bool:
        """The answer so far has taken up one of the request's own nouns."""
        words = _LONG_WORD.findall(self.setting.before.lower())
        return any(word in self.asked.text and not meanings_of(lexicon().read(word)) for word in words)

    @property
    def is_remark(self) -> bool:
        """The value stands beside the answer: neither the text before it nor the request leads up to it."""
        if self.asked.room is Room.SOME and self.setting.follows_assent:
            return False
        return not self.found.in_code and self.setting.is_remark and not self.names_somebody_asked_about


def origin_of(source: Source) -> Origin:
    return _ORIGINS.get(source, "context")
