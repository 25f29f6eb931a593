"""Reads the row, object or sentence in which the context holds a value, and who else is near it."""

import re
from functools import cached_property
from typing import Literal

from pratique.detect.personal.layout import NEAR, SENTENCE_END
from pratique.detect.personal.lexicon import Word, meanings_of
from pratique.detect.personal.origin import BETWEEN_TEXTS
from pratique.detect.personal.search import Match
from pratique.detect.personal.setting import full_names_in, names_in, without_values
from pratique.detect.personal.vocabulary import lexicon

Form = Literal["text", "object", "part"]
"""A JSON object is all that its result is about, however it is wrapped. A part follows other fields."""

_START = re.compile(
    rf"\}}\s*,|\n(?=\S[^\n]{{16}})|{BETWEEN_TEXTS}|\w{{4}}; (?=[^;]{{16}})|(?<=\d{{4}}|\.com)[;.] "
)
_TIME = re.compile(r"\b\d\d?:\d\d\W{1,4}(?:\w+\W{1,4})?[A-Z]")
_NAME_WORDS, _NAME_REACH = 3, 48


class Record:
    def __init__(self, match: Match, *, is_prose: bool) -> None:
        self._match = match
        text = _START.split(match.before[-NEAR:])[-1]
        last = SENTENCE_END.split(text)[-1] if is_prose else text
        self.text = without_values(last if names_in(last) else text)
        """What leads up to the value, from the start of its record."""

    @cached_property
    def said(self) -> Word:
        return meanings_of(lexicon().read(self.text))

    @cached_property
    def bearer(self) -> frozenset[str]:
        """The words of the last name in it, and of a mailbox, in lower case."""
        mailbox, at, _ = self._match.value.partition("@")
        parts = re.findall(r"[a-z]{3,}", mailbox) if at else []
        return frozenset([*map(str.lower, names_in(self.text)[-_NAME_WORDS:]), *parts])

    @cached_property
    def last_words(self) -> frozenset[str]:
        """They hold a name even where it is an ordinary word."""
        return self.bearer.union(re.findall(r"\w+", self.text[-_NAME_REACH:].lower()))

    @cached_property
    def is_timed(self) -> bool:
        """It opens with a time of day, as a line of a diary does."""
        return _TIME.search(self.text[-_NAME_REACH:]) is not None

    @cached_property
    def form(self) -> Form:
        before = self._match.before.rpartition(BETWEEN_TEXTS)[2]
        depth = sum(map(before.count, "{[")) - sum(map(before.count, "}]"))
        if depth < 1:
            return "text"
        return "part" if depth > 1 and "," in before[: max(map(before.rfind, "{["))] else "object"

    @cached_property
    def surroundings(self) -> str:
        place = self._match.place
        return self._match.text[max(0, place - 2 * NEAR) : place + 2 * NEAR]

    @cached_property
    def is_among_others(self) -> bool:
        return len(set(full_names_in(without_values(self.surroundings)))) > 1
