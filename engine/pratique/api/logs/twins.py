"""Counts a call once where it was traced twice: by two layers, or as a span and as events with its text."""

from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pratique.protocols.codec import Json

WINDOW = 1000
"""Two spans of a call end together, so they are in one batch of an exporter's, or in the next."""
MOST_WAITING = 50_000
"""Spans and events are exported apart, so a call that has only one of them waits longer."""
NEAR_SECONDS = 0.25
MOST_CANDIDATES = 200

_SHARED = ("id", "trace_id", "model", "caller", "session", "latency_ms", "input_tokens", "output_tokens")

Key = tuple[Any, ...]


class _Call:
    def __init__(self, line: int, fields: Json) -> None:
        self.line, self.fields = line, fields
        self.is_event = "is_event" in fields
        self.has_text = bool(fields.get("has_text", True))
        self.parent, self.name, self.reply = (
            fields["parent"],
            fields.get("span_name"),
            fields.get("response_id"),
        )
        self.start: float = fields.get("timestamp") or 0
        self.end: float = self.start + fields.get("latency_ms", 0) / 1000
        self.keys: list[Key] = []
        self.twin: _Call | None = None
        """The one that is kept in its place."""
        self.paired: set[bool] = set()
        """Whether each of its twins is made of events. It has at most one of each sort, but for nesting."""

    @property
    def kept(self) -> "_Call":
        return self.twin.kept if self.twin else self

    @property
    def is_whole(self) -> bool:
        return bool(self.twin) or (self.has_text and (bool(self.paired) or not self.is_event))

    def spans(self, other: "_Call") -> bool:
        return self.start <= other.start and other.end <= self.end + 1e-4


class Twins:
    """It takes rows with Pratique's own columns, and each one's `parent`, which for an event is its span."""

    def __init__(self, skipped: Counter[str]) -> None:
        self._skipped = skipped
        self.waiting: deque[_Call] = deque()
        self._index: dict[Key, dict[_Call, None]] = {}

    def add(self, line: int, fields: Json) -> Iterator[tuple[int, Json]]:
        """Yields the calls that can no longer meet a twin, each with its line."""
        call, trace = _Call(line, fields), fields.get("trace_id")
        for outer in self._find(("id", trace, call.parent)) if call.parent else ():
            self._join(outer, call)
        for inner in self._find(("parent", trace, fields["id"])) if "id" in fields else ():
            self._join(call, inner)
        call.keys += (
            key for key in (("id", trace, fields.get("id")), ("parent", trace, call.parent)) if key[2]
        )
        if call.start and (call.name or call.is_event):
            moment = round(call.end / NEAR_SECONDS)
            near = self._find(*(("end", call.parent, moment + step) for step in (-1, 0, 1)))
            near += self._find(("reply", call.reply)) if call.reply else []
            near = [other for other in near if other.name != call.name]
            alike = [pair for other in near for pair in ((call, other), (other, call)) if _are_one(*pair)]
            for outer, inner in sorted(alike, key=lambda pair: pair[0].end - pair[1].end):
                if _are_one(outer, inner):  # A nearer one may have taken its place.
                    self._join(outer, inner)
            call.keys.append(("end", call.parent, moment))
            if call.reply:
                call.keys.append(("reply", call.reply))
        for key in call.keys:
            self._index.setdefault(key, {})[call] = None
        self.waiting.append(call)
        return self._take(is_last=False)

    def take(self) -> Iterator[tuple[int, Json]]:
        return self._take(is_last=True)

    def _find(self, *keys: Key) -> list[_Call]:
        return [call for key in keys for call in islice(reversed(self._index.get(key, {})), MOST_CANDIDATES)]

    def _join(self, outer: _Call, inner: _Call) -> None:
        """The inner is kept, unless only the outer has the text."""
        first, second = inner.kept, outer.kept
        if first is second or (first.is_event and second.is_event):
            return
        outer.paired.add(inner.is_event)
        inner.paired.add(outer.is_event)
        is_outer_kept = not first.has_text and (second.has_text or first.is_event)
        kept, dropped = (second, first) if is_outer_kept else (first, second)
        shared = (*_SHARED, "status") if kept.is_event else _SHARED
        kept.fields = {name: dropped.fields[name] for name in shared if name in dropped.fields} | kept.fields
        dropped.twin = kept

    def _take(self, *, is_last: bool) -> Iterator[tuple[int, Json]]:
        waiting = self.waiting
        while waiting and (is_last or len(waiting) > (WINDOW if waiting[0].is_whole else MOST_WAITING)):
            call = waiting.popleft()
            for key in call.keys:
                del self._index[key][call]
                if not self._index[key]:
                    del self._index[key]
            if call.twin is None:
                yield call.line, call.fields
            elif not (call.is_event or True in call.paired):
                self._skipped["spans of a call that another span has traced too"] += 1


def _are_one(outer: _Call, inner: _Call) -> bool:
    """Some tracers do not make their span the current one, so what happens within it is only beside it."""
    if outer.is_event or inner.is_event in outer.paired or outer.is_event in inner.paired:
        return False
    if outer.reply and inner.reply:  # Some servers' ids repeat, so the times must agree too.
        return outer.reply == inner.reply and outer.start <= inner.start <= outer.end
    if not outer.spans(inner):
        return False
    if inner.is_event:
        return not outer.has_text
    facts = ((outer.fields.get(name), inner.fields.get(name)) for name in ("model", "input_tokens"))
    is_alike = all(one == other for one, other in facts if one and other)
    return is_alike and not (outer.has_text and inner.has_text)
