"""Tells the energy of work from what the GPUs draw at rest. No I/O and no clock."""

from collections import deque
from statistics import median
from typing import NamedTuple

RESTFUL_READINGS = 10


class Draw(NamedTuple):
    """The watts within one interval."""

    at_rest: float
    for_work: float = 0
    """On top of that, while a request is in flight."""
    for_work_as_read: float = 0
    """The same over at least a whole interval, since the height of a shorter peak is not known."""

    def with_work_of(self, later: "Draw") -> "Draw":
        return Draw(
            self.at_rest, self.for_work + later.for_work, self.for_work_as_read + later.for_work_as_read
        )


class Draws:
    """A counter shows work up to one reading late, and a short request fills only part of an interval.

    So what an interval took beyond the resting draw goes to the busy time in it and in the one before.
    """

    def __init__(self) -> None:
        self._resting_watts: deque[float] = deque(maxlen=RESTFUL_READINGS)
        self._busy_before = 0.0

    def next(self, joules: float, seconds: float, busy_seconds: float) -> Draw:
        """The work in the result belongs to the interval before as well."""
        watts, busy = joules / seconds, self._busy_before + busy_seconds
        self._busy_before = busy_seconds
        if not busy:
            self._resting_watts.append(watts)
        if not (busy and self._resting_watts):
            return Draw(watts)
        at_rest = min(watts, median(self._resting_watts))
        work = (watts - at_rest) * seconds
        return Draw(at_rest, work / busy, work / max(busy, seconds))

    def skip(self) -> None:
        self._busy_before = 0
