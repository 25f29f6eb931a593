"""The geometry of the report's plots. The templates draw it as SVG."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple

from pratique.gate.history_point import HistoryPoint
from pratique.records.control import Phase
from pratique.records.metrics import Metric
from pratique.score.verdicts.results import MetricResult
from pratique.stats import Interval, clopper_pearson

Measure = Callable[[HistoryPoint], float | None]

TICKS = 4
THINNEST_BAND = 0.4
"""In hundredths of the width, so that a short quarantine in a long record still shows."""


class Line(NamedTuple):
    label: str
    path: str
    """In a square of 100, with gaps where nothing was measured."""


class Band(NamedTuple):
    phase: Phase
    start: float
    width: float


class Tick(NamedTuple):
    x: float
    record: int
    time: str


class Plot(NamedTuple):
    lines: list[Line]
    top: float
    limit: float | None


class Gauge(NamedTuple):
    """A value and its interval, in hundredths of the way from the ideal to twice the limit's distance."""

    value: float
    low: float
    high: float


class GroupRate(NamedTuple):
    name: str
    rate: float
    samples: int
    interval: Interval


@dataclass(frozen=True)
class Timeline:
    """It runs by records and not by the clock, or a long quarantine would squeeze out all that led to it."""

    readings: list[HistoryPoint]

    def x(self, seq: int) -> float:
        first, last = self.readings[0].seq, self.readings[-1].seq
        return round(100 * (seq - first) / (last - first), 2) if last > first else 50

    def plot(self, measures: Mapping[str, Measure], limit: float | None = None) -> Plot | None:
        """From 0 to 1, or, given a limit, to what shows both it and the data. `None` if there is no data."""
        series = {
            label: [measure(reading) for reading in self.readings] for label, measure in measures.items()
        }
        seen = [value for values in series.values() for value in values if value is not None]
        if not seen:
            return None
        top = 1 if limit is None else max(2 * limit, *seen)
        lines = [Line(label, path) for label, values in series.items() if (path := self._path(values, top))]
        return Plot(lines, top, limit) if lines else None

    def bands(self) -> list[Band]:
        bands: list[Band] = []
        starts = [next(run) for _, run in groupby(self.readings, lambda reading: reading.phase)]
        for start, end in zip(starts, [*starts[1:], self.readings[-1]], strict=True):
            if start.phase != "Active":
                width = max(THINNEST_BAND, round(self.x(end.seq) - self.x(start.seq), 2))
                bands.append(Band(start.phase, min(self.x(start.seq), 100 - width), width))
        return bands

    def ticks(self) -> list[Tick]:
        seqs = [reading.seq for reading in self.readings]
        wanted = (seqs[0] + (seqs[-1] - seqs[0]) * step // TICKS for step in range(TICKS + 1))
        ticks: list[Tick] = []
        for reading in (self.readings[bisect_left(seqs, seq)] for seq in reversed(list(wanted))):
            if not ticks or ticks[-1].x - self.x(reading.seq) >= 70 / TICKS:
                time = datetime.fromtimestamp(reading.at, UTC).strftime("%d %b %H:%M")
                ticks.append(Tick(self.x(reading.seq), reading.seq, time))
        return ticks

    def _path(self, values: list[float | None], top: float) -> str:
        steps, is_drawing, phase = [], False, "Active"
        for reading, measured in zip(self.readings, values, strict=True):
            # Between a quarantine and the first answer after it, production has nothing new to show.
            value = measured if phase == "Active" and reading.assessment.metrics else None
            phase = reading.phase
            if value is not None:
                point = f"{self.x(reading.seq)} {100 - 100 * value / top:.1f}"
                # A line to the point itself makes a lone measurement show as a dot.
                steps.append(f"L{point}" if is_drawing else f"M{point}L{point}")
            is_drawing = value is not None
        return "".join(steps)


def gauge(metric: Metric, result: MetricResult) -> Gauge | None:
    ideal, limit = metric.ideal, result.limit
    if limit is None:
        return None
    values = (result.value, *(result.interval or (result.value, result.value)))
    value, *bounds = (round(min(100, max(0, 50 * (each - ideal) / (limit - ideal))), 1) for each in values)
    return Gauge(value, min(bounds), max(bounds))


def group_rates(reading: HistoryPoint) -> list[GroupRate]:
    return [
        GroupRate(name, rate, samples, clopper_pearson(round(rate * samples), samples))
        for name, (rate, samples) in sorted(reading.groups.items())
    ]
