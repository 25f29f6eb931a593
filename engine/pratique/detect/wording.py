"""A profile's patterns for wording. They ignore case, and how accents, digits and quotes are typed."""

from collections.abc import Sequence
from unicodedata import normalize

from pratique.detect.normalize import fold
from pratique.detect.patterns import Pattern, PatternSet, compile_pattern


def plain(text: str) -> str:
    """What these patterns read."""
    return fold(normalize("NFC", text))


def compile_wording(pattern: str) -> Pattern:
    """A pattern for `plain` text."""
    return compile_pattern(_for_plain_text(pattern), ignore_case=True)


class Wordings:
    """Lists of patterns, all searched in one pass."""

    def __init__(self, *lists: Sequence[str]) -> None:
        patterns = [_for_plain_text(pattern) for each in lists for pattern in each]
        self._list_of = [place for place, each in enumerate(lists) for _ in each]
        self._set = PatternSet(patterns, ignore_case=True) if patterns else None

    def matching(self, text: str) -> list[int]:
        """For each pattern that matches, in order, the place of its list."""
        return [self._list_of[place] for place in self._set.matching(plain(text))] if self._set else []


def _for_plain_text(pattern: str) -> str:
    return "".join(c if fold(c) == c else rf"\x{{{ord(fold(c)):x}}}" for c in normalize("NFC", pattern))
