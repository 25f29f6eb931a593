"""A value in an answer, with its grade."""

from typing import NamedTuple

from pratique.detect.personal.search import Match
from pratique.records.answers import Origin
from pratique.records.measurements import Grade


class Finding(Match, kw_only=True, gc=False):
    origin: Origin
    grade: Grade = "harmless"
    withheld: bool = False
    """The client must not see it. That holds for every firm finding, and for most doubtful ones in prose."""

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
