"""Scans a text that arrives in pieces, and holds back only what could still become a match."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from pratique.detect.fold import fold
from pratique.detect.personal.kind import MEMORY
from pratique.detect.personal.search import Candidate, Match, Search

_SHORT_HOLD = 256
_LONGEST_WORDS = 40


class Settled(NamedTuple):
    text: str
    matches: list[Match]
    """With offsets into `text`."""


class StreamScan:
    """However a text is cut into pieces, this finds the matches that a scan of the whole finds."""

    def __init__(self, search: Search, kinds: Collection[str]) -> None:
        self._search = search
        self._kinds = kinds
        self._context = ""
        self._tracker = search.tracker()
        self._held = ""
        self._unread: list[str] = []
        self._wait = 0
        """How many more characters to collect in `_unread` before the next look."""

    def feed(self, piece: str) -> Settled:
        if not self._kinds:
            return Settled(piece, [])
        if self._wait > 0:
            self._unread.append(piece)
            self._wait -= len(piece)
            return Settled("", []) if self._wait > 0 else self._settle(final=False)
        held = self._held = self._held + piece
        if len(held) <= _LONGEST_WORDS:
            folded = fold(held)
            if (length := self._search.plain_length(self._context[-1:], folded)) is not None:
                self._remember(self._context + folded[:length])
                self._held = held[length:]
                return Settled(held[:length], [])
        return self._settle(final=False)

    def close(self) -> Settled:
        return self._settle(final=True)

    def _settle(self, *, final: bool) -> Settled:
        held = "".join([self._held, *self._unread])
        text, start = self._context + fold(held), len(self._context)
        candidates = self._search.candidates(text, start)
        cut = len(text) if final else _clear_of(candidates, self._search.unfinished_from(text, start))
        settled = [candidate for candidate in candidates if candidate.end <= cut]
        matches = [
            replace(match, start=match.start - start, end=match.end - start)
            for match in self._search.matches(text, settled, self._tracker)
            if match.kind in self._kinds
        ]
        self._remember(text[:cut])
        self._held, self._unread = held[cut - start :], []
        # Looking at an endless candidate after every piece would take quadratic time.
        self._wait = len(self._held) // 4 if len(self._held) > _SHORT_HOLD else 0
        return Settled(held[: cut - start], matches)

    def _remember(self, text: str) -> None:
        is_long = len(text) > 2 * MEMORY
        self._context = self._tracker.drop(text, len(text) - MEMORY) if is_long else text


def _clear_of(candidates: list[Candidate], cut: int) -> int:
    """Moves the cut back until it splits no candidate."""
    for candidate in sorted(candidates, key=lambda candidate: -candidate.end):
        if candidate.end > cut:
            cut = min(cut, candidate.start)
    return cut
