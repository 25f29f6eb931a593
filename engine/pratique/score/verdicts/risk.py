"""Compares an estimate with its limit."""

from math import inf, log
from typing import Literal

from pratique.records.metrics import Metric
from pratique.score.verdicts.estimate import Estimate

Status = Literal["pass", "inconclusive", "fail"]

ROUNDING = 1e-9
"""A rate that is exactly at its limit is not past it, whatever floating point makes of the two."""


def risk(metric: Metric, value: float, limit: float) -> float:
    """0 at the ideal, 0.5 at the limit and 1 at twice that distance."""
    if metric.is_ratio:
        distance = abs(log(value) / log(limit)) if value > 0 else inf
    else:
        distance = (value - metric.ideal) / (limit - metric.ideal)
    return min(1.0, max(0.0, distance / 2))


def status(metric: Metric, estimate: Estimate, limit: float) -> Status:
    if estimate.interval and all(is_past(metric, bound, limit) for bound in estimate.interval):
        return "fail"
    return "inconclusive" if is_past(metric, estimate.value, limit) else "pass"


def is_past(metric: Metric, value: float, limit: float) -> bool:
    if metric.is_ratio and value > 1:
        value = 1 / value
    return (limit - value if metric.higher_is_better else value - limit) > ROUNDING * limit
