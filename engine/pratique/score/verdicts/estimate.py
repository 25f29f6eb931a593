"""A metric's value before it is compared with a limit."""

from msgspec import Struct

from pratique.records.metrics import Metric
from pratique.score.totals.tally import Moments
from pratique.stats import Count, Interval, clopper_pearson, mean_bounds


class Estimate(Struct, gc=False):
    value: float
    samples: int
    interval: Interval | None
    """Two-sided 95%. Without one, the value can never be shown to be past a limit."""
    method: str


Estimates = dict[str, Estimate]


def exact(value: float, samples: int, method: str) -> Estimate:
    """For what was counted in full, and not sampled."""
    return Estimate(value, samples, (value, value), method)


def of_rate(count: Count, method: str) -> Estimate:
    return Estimate(count.rate, int(count.total), clopper_pearson(*count), method)


def of_mean(metric: Metric, moments: Moments, method: str) -> Estimate:
    if moments.count < 2:
        return Estimate(moments.mean, moments.count, None, method)
    least, most = metric.bounds
    low, high = mean_bounds(moments.count, moments.total, moments.squares)
    return Estimate(moments.mean, moments.count, (max(least, low), min(most, high)), method)
