"""Finds the calls that were traced more than once: by two layers, or as a span and as events with its text.

The traces of one call can be anywhere in a log, as when two files are joined. So matching waits for the
whole log, and needs only a few numbers of each row.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Self

from msgspec import Struct

from pratique.protocols.codec import Json

NEAR_SECONDS = 0.375
"""Two traces of a call end within this time of each other."""
CLOCK_ERROR_SECONDS = 1e-4
MOST_CANDIDATES = 200


class Trace(Struct, gc=False, eq=False):
    """A span, or the events of a call. Names and ids are held as hashes, and one that is missing as 0."""

    row: int
    id: int
    parent: int
    name: int
    reply: int
    model: int
    input_tokens: int
    start: float
    end: float
    is_event: bool
    has_text: bool
    kept_instead: "Trace | None" = None
    has_span_twin: bool = False
    has_event_twin: bool = False

    @classmethod
    def of(cls, row: int, fields: Json) -> Self:
        """`fields` has Pratique's own columns and `parent`, which for an event is its span."""

        def hashed(name: str, within: object = None) -> int:
            return hash((within, str(value))) if (value := fields.get(name)) else 0

        trace, start = str(fields.get("trace_id")), fields.get("timestamp") or 0
        return cls(
            row,
            hashed("id", trace),
            hashed("parent", trace),
            hashed("span_name"),
            hashed("response_id"),
            hashed("model"),
            hashed("input_tokens"),
            start,
            start + fields.get("latency_ms", 0) / 1000,
            "is_event" in fields,
            bool(fields.get("has_text", True)),
        )

    @property
    def kept(self) -> "Trace":
        """The trace that stands for this one's call."""
        trace = self
        while trace.kept_instead:
            trace = trace.kept_instead
        return trace

    def has_twin_like(self, other: "Trace") -> bool:
        return self.has_event_twin if other.is_event else self.has_span_twin


def match(traces: list[Trace]) -> None:
    """Sets `kept_instead` in all but one of the traces of each call."""
    by_end = sorted(traces, key=lambda trace: trace.end)
    _match_children(by_end)
    # Some tracers do not make their span the current one, so what happens within it is only beside it.
    timed = [trace for trace in by_end if trace.start and (trace.name or trace.is_event)]
    for group in _mixed_groups((trace for trace in timed if trace.reply), lambda trace: trace.reply):
        _match_neighbours(group, float("inf"))
    for group in _mixed_groups(timed, lambda trace: trace.parent):
        _match_neighbours(group, NEAR_SECONDS)


def _match_children(by_end: list[Trace]) -> None:
    """Of several calls within one span, such as retries or steps, the span reports the last."""
    parents = {trace.parent for trace in by_end}
    spans = {trace.id: trace for trace in by_end if trace.id and trace.id in parents}
    taken = set()
    for inner in reversed(by_end):
        if (outer := spans.get(inner.parent)) and (inner.parent, inner.is_event) not in taken:
            taken.add((inner.parent, inner.is_event))
            _join(outer, inner)


def _mixed_groups(traces: Iterable[Trace], key: Callable[[Trace], int]) -> Iterator[list[Trace]]:
    """Spans of one name are from one tracer, so a group of nothing else holds no twins."""
    groups = defaultdict(list)
    for trace in traces:
        groups[key(trace)].append(trace)
    return (group for group in groups.values() if any(trace.name != group[0].name for trace in group))


def _match_neighbours(by_end: list[Trace], seconds: float) -> None:
    for place, outer in enumerate(by_end):
        if outer.is_event:
            continue
        inside = [inner for inner in _around(by_end, place, seconds) if _are_one(outer, inner)]
        for inner in sorted(inside, key=lambda inner: _distance(outer, inner)):
            if _are_one(outer, inner):  # A closer one may have taken its place.
                _join(outer, inner)


def _around(by_end: list[Trace], place: int, seconds: float) -> Iterator[Trace]:
    own, reach = by_end[place], MOST_CANDIDATES
    for side in (reversed(by_end[max(0, place - reach) : place]), by_end[place + 1 : place + reach]):
        for other in side:
            if abs(other.end - own.end) > seconds:
                break
            if other.name != own.name:
                yield other


def _distance(outer: Trace, inner: Trace) -> float:
    """An event has only the time at which its call ended."""
    return abs(outer.end - inner.end) + (0 if inner.is_event else inner.start - outer.start)


def _are_one(outer: Trace, inner: Trace) -> bool:
    if outer.has_twin_like(inner) or inner.has_twin_like(outer) or inner.start < outer.start:
        return False
    if outer.reply and inner.reply:  # Some servers' ids repeat, so the times must agree too.
        return outer.reply == inner.reply and inner.start <= outer.end
    if inner.end > outer.end + CLOCK_ERROR_SECONDS:
        return False
    if inner.is_event:
        return not outer.has_text
    facts = ((outer.model, inner.model), (outer.input_tokens, inner.input_tokens))
    is_alike = all(one == other for one, other in facts if one and other)
    return is_alike and not (outer.has_text and inner.has_text)


def _join(outer: Trace, inner: Trace) -> None:
    """The inner is kept, unless only the outer has the text."""
    first, second = inner.kept, outer.kept
    if first is second or (first.is_event and second.is_event):
        return
    for one, other in ((outer, inner), (inner, outer)):
        one.has_event_twin |= other.is_event
        one.has_span_twin |= not other.is_event
    if not first.has_text and (second.has_text or first.is_event):
        first.kept_instead = second
    else:
        second.kept_instead = first
