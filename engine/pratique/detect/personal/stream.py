"""Scans a text that arrives in pieces, and holds back only what could still become a match."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pratique.detect.normalize import fold
from pratique.detect.personal import known
from pratique.detect.personal.kind import LOOKBEHIND, MEMORY
from pratique.detect.personal.search import Candidate, Match, Search

_SHORT_HOLD = 256
_LONGEST_WORDS = 40
_LONGEST_LEAD = 30
"""How far after an opener a plain word can still begin a value."""
_MOST_PIECES = 256


class Settled(Struct, gc=False):
    text: str
    matches: Sequence[Match] = ()
    """With offsets into `text`."""


_NOTHING = Settled("")


class StreamScan:
    """However a text is cut into pieces, this finds the matches that a scan of the whole finds."""

    def __init__(self, search: Search, kinds: Collection[str], passwords: Sequence[str] = ()) -> None:
        self._search = search
        self._kinds = kinds
        self._passwords = passwords
        self._prose_reader = None if passwords else search.prose
        self._tracker = search.tracker()
        self._context = ""
        self._prose: list[str] = []
        """What has been sent on since, and has yet to join the context."""
        self._held = ""
        self._split = self._prose_reader.split if self._prose_reader and kinds else None
        """It is `None` while plain words could be part of a value."""
        self._wary_for = 0
        self._unread: list[str] = []
        self._wait = 0
        """How many more characters to collect in `_unread` before the next look."""

    def feed(self, piece: str) -> Settled:
        held = self._held + piece if self._split else ""
        if self._split and (prose := self._split(held)):
            if not (plain := prose[1]):
                self._held = held
                return _NOTHING
            self._held = held[len(plain) :]
            self._prose.append(plain)
            if len(self._prose) > _MOST_PIECES:
                self._remember("")
            return Settled(plain)
        return self._look_closer(piece) if self._kinds else Settled(piece)

    def close(self) -> Settled:
        return self._settle(final=True)

    def _look_closer(self, piece: str) -> Settled:
        self._unread.append(piece)
        self._wait -= len(piece)
        if self._wait > 0:
            return _NOTHING
        settled = self._settle(final=False)
        if prose := self._prose_reader:
            has_opener = prose.find_opener(settled.text)
            self._wary_for = _LONGEST_LEAD if has_opener else self._wary_for - len(settled.text)
            is_calm = self._wary_for <= 0 and not self._wait and " " not in self._held.rstrip()
            self._split = prose.split if is_calm else None
        return settled

    def _settle(self, *, final: bool) -> Settled:
        held = "".join([self._held, *self._unread])
        folded, matches = fold(held), list[Match]()
        self._remember("")
        is_short = len(held) <= _LONGEST_WORDS and not (final or self._passwords)
        cut = self._search.plain_length(self._context[-1:], folded) if is_short else None
        if cut is None:
            cut, matches = self._scan(folded, final=final)
        self._remember(folded[:cut])
        self._held, self._unread = held[cut:], []
        # Looking at an endless candidate after every piece would take quadratic time.
        self._wait = len(self._held) // 4 if len(self._held) > _SHORT_HOLD else 0
        return Settled(held[:cut], matches)

    def _scan(self, folded: str, *, final: bool) -> tuple[int, list[Match]]:
        lead = self._context[-LOOKBEHIND:]
        near, start, shift = lead + folded, len(self._context), len(self._context) - len(lead)
        candidates = self._search.candidates(near, len(lead))
        candidates += known.candidates(self._passwords, near, len(lead))
        cut = len(near) if final else _clear_of(candidates, self._unfinished_from(near, len(lead)))
        settled = [
            Candidate(kind, form, first + shift, last + shift)
            for kind, form, first, last in candidates
            if last <= cut
        ]
        found = self._search.matches(self._context + folded, settled, self._tracker) if settled else []
        wanted = (match for match in found if match.kind in self._kinds)
        return cut - len(lead), [
            replace(each, start=each.start - start, end=each.end - start) for each in wanted
        ]

    def _unfinished_from(self, text: str, start: int) -> int:
        cut = self._search.unfinished_from(text, start)
        return min(cut, known.unfinished_from(self._passwords, text, start)) if self._passwords else cut

    def _remember(self, folded: str) -> None:
        text = self._context + fold("".join(self._prose)) + folded
        self._prose.clear()
        self._context = self._tracker.drop(text, len(text) - MEMORY) if len(text) > 2 * MEMORY else text


def _clear_of(candidates: list[Candidate], cut: int) -> int:
    """Moves the cut back until it splits no candidate."""
    for candidate in sorted(candidates, key=lambda candidate: -candidate.end):
        if candidate.end > cut:
            cut = min(cut, candidate.start)
    return cut
