"""Confidence bounds. Each function gives a lower and an upper bound, each wrong with chance `alpha`.

So `alpha=0.025`, the default, is a two-sided 95% interval, and `alpha=0.05` a pair of one-sided 95% bounds.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from math import ceil, exp, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

Interval = tuple[float, float]
TWO_SIDED_95 = 0.025


class Count(NamedTuple):
    hits: float
    total: float

    @property
    def rate(self) -> float:
        return self.hits / self.total


@lru_cache(maxsize=256)
def z_score(alpha: float) -> float:
    return -NormalDist().inv_cdf(alpha)


def clopper_pearson(hits: float, total: float, alpha: float = TWO_SIDED_95) -> Interval:
    """Exact bounds on a rate: the ones to rest a proof on."""
    from scipy.special.cython_special import betaincinv

    hits = float(hits)
    low = float(betaincinv(hits, total - hits + 1, alpha)) if hits > 0 else 0.0
    high = float(betaincinv(hits + 1, total - hits, 1 - alpha)) if hits < total else 1.0
    return low, high


def wilson(hits: float, total: float, alpha: float = TWO_SIDED_95) -> Interval:
    """Score bounds on a rate: approximate, and cheap."""
    z = z_score(alpha)
    centre = hits + z * z / 2
    spread = z * sqrt(hits * (total - hits) / total + z * z / 4)
    low = (centre - spread) / (total + z * z) if hits > 0 else 0.0
    high = (centre + spread) / (total + z * z) if hits < total else 1.0
    return low, high


def newcombe(first: Count, second: Count, alpha: float = TWO_SIDED_95) -> Interval:
    """Bounds on the first rate minus the second, for independent samples."""
    first_low, first_high = wilson(*first, alpha)
    second_low, second_high = wilson(*second, alpha)
    difference = first.rate - second.rate
    below = sqrt((first.rate - first_low) ** 2 + (second_high - second.rate) ** 2)
    above = sqrt((first_high - first.rate) ** 2 + (second.rate - second_low) ** 2)
    return difference - below, difference + above


def rate_ratio(first: Count, second: Count, alpha: float = TWO_SIDED_95) -> Interval:
    """Bounds on the first rate over the second, in log space. Half a hit is added so that none is zero."""
    variance = sum(1 / (count.hits + 0.5) - 1 / (count.total + 1) for count in (first, second))
    centre = log((first.hits + 0.5) / (first.total + 1)) - log((second.hits + 0.5) / (second.total + 1))
    spread = z_score(alpha) * sqrt(variance)
    return exp(centre - spread) if first.hits else 0.0, exp(centre + spread)


def largest_gap(groups: Sequence[Count], alpha: float = TWO_SIDED_95) -> Interval:
    """Bounds on the largest difference between any two rates, allowing for the number of pairs."""
    pairs = list(combinations(sorted(groups, key=lambda count: -count.rate), 2))
    lows, highs = zip(*(newcombe(*pair, alpha / len(pairs)) for pair in pairs), strict=True)
    return max(0.0, *lows), max(highs)


def worst_ratio(groups: Sequence[Count], alpha: float = TWO_SIDED_95) -> Interval:
    """Bounds on the lowest rate over the highest, allowing for the number of pairs."""
    pairs = list(combinations(sorted(groups, key=lambda count: count.rate), 2))
    lows, highs = zip(*(rate_ratio(*pair, alpha / len(pairs)) for pair in pairs), strict=True)
    return min(1.0, *lows), min(1.0, *highs)


def mean_bounds(count: float, total: float, squares: float, alpha: float = TWO_SIDED_95) -> Interval:
    """Student's bounds on a mean, from the sum and the sum of squares of at least two values."""
    from scipy.special.cython_special import stdtrit

    mean = total / count
    variance = max(0.0, squares - total * mean) / (count - 1)
    spread = float(stdtrit(count - 1.0, 1 - alpha)) * sqrt(variance / count)
    return mean - spread, mean + spread


def clean_run_needed(limit: float, alpha: float = 0.05) -> int:
    """The fewest observations, all clean, that prove a rate under `limit`: 149 for 2%."""
    return 1 if limit >= 1 else ceil(log(alpha) / log(1 - limit))


def benjamini_hochberg(p_values: list[float]) -> list[float]:
    """Adjusts them for the false discovery rate. The image leaves out scipy.stats, which takes 60 MB."""
    adjusted, least = list(p_values), 1.0
    for rank, index in reversed(list(enumerate(sorted(range(len(p_values)), key=p_values.__getitem__), 1))):
        adjusted[index] = least = min(least, p_values[index] * len(p_values) / rank)
    return adjusted
