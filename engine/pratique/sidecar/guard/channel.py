"""Scans one text of an answer as it grows, and tracks how much is settled and what to hide."""

from bisect import insort
from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from pratique.detect.personal import Match, Settled
from pratique.protocols.json_view import JsonView


class Scan(Protocol):
    def feed(self, piece: str) -> Settled: ...
    def close(self) -> Settled: ...


class Sighting(Struct):
    match: Match
    channel: "Channel"
    start: int
    """Where the match starts in the whole of its channel."""
    written: str


class Channel:
    def __init__(
        self, scans: Sequence[Scan], is_json: bool, sightings: list[Sighting], *, is_tool_call: bool = False
    ) -> None:
        """Matches are appended to `sightings` as they settle."""
        self.is_json = is_json
        self.is_tool_call = is_tool_call
        self.length = 0
        self.settled = 0
        self.passed_over = 0
        """How many deltas of other texts have come since this one's last."""
        self._scans = scans
        self._scanned = [0] * len(scans)
        self._view = JsonView() if is_json else None
        self._only_scan = scans[0] if len(scans) == 1 and not is_json else None
        self._sightings = sightings
        self._edits: list[tuple[int, int, str]] = []

    @property
    def is_waiting(self) -> bool:
        return self.settled < self.length

    def feed(self, delta: str) -> None:
        self.length += len(delta)
        self.passed_over = 0
        if self._only_scan:  # Nearly every delta.
            settled = self._only_scan.feed(delta)
            if settled.matches:
                self._advance(0, settled)
            else:
                self._scanned[0] += len(settled.text)
            if self._scanned[0] > self.settled:
                self.settled = self._scanned[0]
            return
        text = self._view.feed(delta) if self._view else delta
        for number, scan in enumerate(self._scans):
            self._advance(number, scan.feed(text))
        scanned = self._view.settled(min(self._scanned)) if self._view else min(self._scanned)
        if scanned > self.settled:
            self.settled = scanned

    def close(self) -> None:
        rest = self._view.feed("", last=True) if self._view else ""
        for number, scan in enumerate(self._scans):
            if rest:
                self._advance(number, scan.feed(rest))
            self._advance(number, scan.close())
        self.settled = self.length

    def hide(self, sighting: Sighting) -> None:
        mask = f"[REDACTED {sighting.match.kind.upper()}]"
        plain = [(sighting.start, sighting.start + len(sighting.written), mask)]
        for edit in self._view.edits(sighting.start, sighting.written, mask) if self._view else plain:
            insort(self._edits, edit)

    def rewrite(self, text: str, start: int) -> str:
        """Takes the settled deltas in order. A mask goes into the delta where its value began."""
        end, position, pieces, done = start + len(text), start, [], 0
        for first, last, mask in self._edits:
            if first >= end:
                break
            if first >= position:
                pieces += [text[position - start : first - start], mask]
            position = max(position, last)
            done += position <= end
        del self._edits[:done]
        return "".join([*pieces, text[position - start :]]) if position > start else text

    def _advance(self, number: int, settled: Settled) -> None:
        origin = self._scanned[number]
        self._scanned[number] += len(settled.text)
        for match in settled.matches:
            written = settled.text[match.start : match.end]
            self._sightings.append(Sighting(match, self, origin + match.start, written))
