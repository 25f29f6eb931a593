"""Remembers more of a text than its last words: whether it is in code, and which kinds it has named."""

import re
from collections.abc import Callable, Iterable

from pratique.detect.personal.kind import LOOKBEHIND

_FENCE_LENGTH = 3
_LONGEST_NAME = 32
_ASSIGNED = re.compile(r"(?:\w ?:?= ?|\w\()[\[(]?[\"']\Z")
_PROSE = re.compile(r"(?:[A-Z][a-z']*[,.]? )(?:[A-Za-z']+[,.:]? )+\(?")
_AFTER_PROSE = re.compile(r"(?m)^[A-Z][A-Za-z',.! ]{30,}[.!?]\n\n[A-Z][\w ,:]*\Z")
_OPENS_WITH_VALUE = re.compile(r"(?:```|~~~)\w*\s*\Z")


def _fences(text: str, start: int, end: int) -> int:
    return text.count("```", start, end) + text.count("~~~", start, end)


class Tracker:
    """Follows one text from start to end, in a window whose beginning may be dropped. Ask in that order."""

    def __init__(self, kinds_named: Callable[[str], Iterable[str]]) -> None:
        self._kinds_named = kinds_named
        self._named: set[str] = set()
        self._read = 0
        self._fences = 0
        self._counted = 0
        self._fixtures: set[str] = set()

    def has_named(self, text: str, start: int, kind: str) -> bool:
        """A table's heading names the kind for rows that are far below it."""
        self._read_up_to(text, start)
        return kind in self._named

    def is_in_code(self, text: str, start: int, value: str) -> bool:
        """The prose that follows code may speak of the values in it."""
        self._count_up_to(text, start)
        if _is_in_code(text[max(0, start - LOOKBEHIND) : start], is_fenced=self._fences % 2 == 1):
            self._fixtures.add(value)
        return value in self._fixtures

    def drop(self, text: str, length: int) -> str:
        """The window without its first `length` characters, or a few less if that would split a fence."""
        uncounted = text[self._counted : length]
        if uncounted.endswith(("`", "~")):
            length -= (len(uncounted) - len(uncounted.rstrip(uncounted[-1]))) % _FENCE_LENGTH
        self._count_up_to(text, length)
        self._read_up_to(text, max(length, text.rfind(" ")))
        self._counted -= length
        self._read -= length
        return text[length:]

    def _count_up_to(self, text: str, end: int) -> None:
        if end > self._counted:
            self._fences += _fences(text, self._counted, end)
            self._counted = end

    def _read_up_to(self, text: str, end: int) -> None:
        if end > self._read:
            again = max(0, self._read - _LONGEST_NAME)
            space = text.find(" ", again, self._read) if again else -1
            self._named.update(self._kinds_named(text[max(again, space) : end]))
            self._read = end


def _is_in_code(lead: str, *, is_fenced: bool) -> bool:
    """A value that is set off by itself is not code. Nor is plain JSON, since tool calls carry real data."""
    line = lead.rpartition("\n")[2]
    if is_fenced:
        # A model can leave a fence open, so a line of prose is taken for what it is.
        return not (
            _OPENS_WITH_VALUE.search(lead[-24:]) or _PROSE.fullmatch(line) or _AFTER_PROSE.search(lead)
        )
    is_ticked = line.replace("```", "").count("`") % 2 == 1
    return not line.endswith("`") if is_ticked else _ASSIGNED.search(line[-8:]) is not None
