"""Finds the row, object or sentence in which the context holds a value, and whose name is in it."""

import re

from pratique.detect.personal.layout import NEAR, SENTENCE_END
from pratique.detect.personal.origin import BETWEEN_TEXTS
from pratique.detect.personal.search import Match
from pratique.detect.personal.setting import names_in, without_values

_START = re.compile(r"\}\s*,|\n(?=\S[^\n]{16})|\w{4}; (?=[^;]{16})|(?<=\d{4}|\.com)[;.] ")
_END = re.compile(r"[}\n]|\Z")
_BRACKET = re.compile(r"(?:\b(\w++)\W{0,4}?)?([{\[])|[}\]]")
_APART = re.compile(r"}\s*,\s*{|\n\n")
_NAME_WORDS = 3


class Record:
    def __init__(self, match: Match, *, is_prose: bool) -> None:
        self.before = match.before.rpartition(BETWEEN_TEXTS)[2].lstrip()
        """What leads up to the value in its own system prompt, passage or result."""
        text = _START.split(self.before[-NEAR:])[-1]
        last = SENTENCE_END.split(text)[-1] if is_prose else text
        text = last if names_in(last) else text
        self.text = without_values(text)
        """The same, from the start of its record."""
        self.above = self.before.removesuffix(text)[-NEAR:]
        self.rest, self.below = _END.split(match.after.partition(BETWEEN_TEXTS)[0], 1)
        mailbox, at, _ = match.value.partition("@")
        parts = re.findall(r"[a-z]{3,}", mailbox) if at else []
        self.bearer = frozenset([*map(str.lower, names_in(self.text)[-_NAME_WORDS:]), *parts])
        """The words of the last name in it, and of a mailbox, in lower case."""
        near = _APART.split(self.before[-NEAR:])[-1]
        self.nearest_name = frozenset(map(str.lower, names_in(without_values(near))[-2:]))
        """The same, though it be some fields away."""
        self.mailbox = mailbox if at else ""
        self.path: list[str] = []
        """The keys of the objects and lists that it is in."""
        for key, opening in _BRACKET.findall(self.before):
            self.path = [*self.path, key] if opening else self.path[:-1]
