"""Divides each interval's energy among the requests in flight. No I/O and no clock."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from pratique.meter.draw import Draw, Draws

JOULES_PER_KWH = 3_600_000

Key = TypeVar("Key", bound=Hashable)


class Usage(NamedTuple):
    """What one request used. The fields are those of `Interaction`."""

    energy_kwh: float
    gpu_seconds: float
    """Its share of the time, times the number of GPUs."""
    power_watts: float
    """The mean draw of the GPUs while it ran, whoever caused it."""
    gpu_utilisation: float | None
    """Their mean utilisation while it ran, from 0 to 1."""


class Interval(NamedTuple):
    start: float
    end: float
    joules: float
    gpus: int
    utilisation: float | None


class _Totals(NamedTuple):
    """Running integrals. A request's usage is their change between its beginning and its end."""

    joules_each: float = 0
    gpu_seconds_each: float = 0
    seconds: float = 0
    joules: float = 0
    busy_seconds: float = 0
    seconds_of_unknown_utilisation: float = 0


class _Waiting(NamedTuple, Generic[Key]):
    """An interval whose work may still show in the next reading."""

    interval: Interval
    events: Sequence[tuple[float, Key]]
    elsewhere: int
    draw: Draw


class Sharing(Generic[Key]):
    """At each moment, the draw is split equally among the requests in flight.

    The cost is the same for each request, however many others overlap it.
    """

    def __init__(self) -> None:
        self.idle_joules = 0.0
        self.elsewhere = 0
        """Requests that the sidecar's other workers have on the same GPUs."""
        self._draws = Draws()
        self._running: set[Key] = set()
        self._waiting: _Waiting[Key] | None = None
        self._totals = _Totals()
        self._in_flight: dict[Key, _Totals | None] = {}
        """One interval behind: the totals when each began, or `None` if some of its time went unmeasured."""

    @property
    def is_idle(self) -> bool:
        return not (self._running or self.elsewhere)

    def __len__(self) -> int:
        return len(self._running)

    def share(
        self, interval: Interval, events: Sequence[tuple[float, Key]]
    ) -> list[tuple[Key, Usage | None]]:
        """Gives the requests that ended in the interval before.

        A key's first event is its beginning, and its second its end.
        """
        busy_seconds = 0.0
        for seconds, key in _stretches(interval, events):
            busy_seconds += 0 if self.is_idle else seconds
            self._running ^= set() if key is None else {key}
        draw = self._draws.next(interval.joules, interval.end - interval.start, busy_seconds)
        earlier, self._waiting = self._waiting, _Waiting(interval, events, self.elsewhere, draw)
        return self._divide(earlier._replace(draw=earlier.draw.with_work_of(draw))) if earlier else []

    def skip(self, events: Sequence[tuple[float, Key]]) -> list[tuple[Key, Usage | None]]:
        """Passes over time with no reading. No request that touches it or ends just before has a figure."""
        earlier, self._waiting = self._waiting, None
        ended = [key for key, _ in self._divide(earlier)] if earlier else []
        for _, key in events:
            ended += [key] if key in self._running else []
            self._running ^= {key}
        self._in_flight = dict.fromkeys(self._running)
        self._draws.skip()
        return [(key, None) for key in ended]

    def _divide(self, waiting: _Waiting[Key]) -> list[tuple[Key, Usage | None]]:
        ended = []
        for seconds, key in _stretches(waiting.interval, waiting.events):
            self._advance(waiting, seconds)
            if key in self._in_flight:
                ended.append((key, self._usage_since(self._in_flight.pop(key))))
            elif key is not None:
                self._in_flight[key] = self._totals
        return ended

    def _advance(self, waiting: _Waiting[Key], seconds: float) -> None:
        interval, _, elsewhere, draw = waiting
        requests = len(self._in_flight) + elsewhere
        joules = seconds * (draw.at_rest + (draw.for_work if requests else 0))
        if not self._in_flight:
            self.idle_joules += joules
            self._totals = _Totals()  # Small sums keep their precision.
            return
        step = _Totals(
            joules_each=joules / requests,
            gpu_seconds_each=seconds * interval.gpus / requests,
            seconds=seconds,
            joules=seconds * (draw.at_rest + draw.for_work_as_read),
            busy_seconds=seconds * (interval.utilisation or 0),
            seconds_of_unknown_utilisation=seconds if interval.utilisation is None else 0,
        )
        self._totals = _Totals(*(total + more for total, more in zip(self._totals, step, strict=True)))

    def _usage_since(self, start: _Totals | None) -> Usage | None:
        if start is None:
            return None
        used = _Totals(*(total - then for total, then in zip(self._totals, start, strict=True)))
        if not used.seconds:
            return None
        return Usage(
            energy_kwh=used.joules_each / JOULES_PER_KWH,
            gpu_seconds=used.gpu_seconds_each,
            power_watts=used.joules / used.seconds,
            gpu_utilisation=None
            if used.seconds_of_unknown_utilisation
            else min(used.busy_seconds / used.seconds, 1),
        )


def _stretches(interval: Interval, events: Sequence[tuple[float, Key]]) -> Iterator[tuple[float, Key | None]]:
    """The seconds up to each event with its key, and then the rest of the interval."""
    reached = interval.start
    for at, key in events:
        yield max(at - reached, 0), key
        reached = max(at, reached)
    yield interval.end - reached, None
