"""Whether the metrics that a spec names exist, and can have the limits that it gives them."""

from collections.abc import Iterator, Mapping
from itertools import chain

from pratique.profile.spec import ProfileSpec
from pratique.records.metrics import Metric
from pratique.schema import unknown_key

OF_RELEASES = (
    "errors",
    "faults",
    "lost_refusals",
    "non_answers",
    "media_faults",
    "latency",
    "tokens",
    "energy",
)
"""What releases are compared on beside the metrics."""


def fault_in_keys(spec: ProfileSpec, metrics: Mapping[str, Metric]) -> str | None:
    return next(chain(_clashes(spec, metrics), _faults(spec, metrics)), None)


def _clashes(spec: ProfileSpec, metrics: Mapping[str, Metric]) -> Iterator[str]:
    names = [own.name for own in spec.own_metrics]
    for own in spec.own_metrics:
        if names.count(own.name) > 1:
            yield f"two classifiers or rubrics are called {own.name!r}"
        elif own.key in metrics and metrics[own.key] != own.metric():
            yield f"{own.key} is a built-in metric; give the classifier or rubric another name"


def _faults(spec: ProfileSpec, metrics: Mapping[str, Metric]) -> Iterator[str]:
    for place, risk in enumerate(spec.risk_register):
        if risk.check not in metrics:
            yield f"riskRegister.{place}.check: {_unknown(risk.check, metrics)}"
    limited = {
        "thresholds": spec.thresholds,
        "gate: enforce": spec.gate.enforce,
        "gate: exempt": spec.gate.exempt,
    }
    for field, keys in limited.items():
        for key in keys:
            if key not in metrics:
                yield f"{field}: {_unknown(key, metrics)}"
            elif metrics[key].limit is None:
                yield f"{field}: {key} is layer 3, which is evidence only and has no limit"
    unknown = (key for key in spec.gate.margins if key not in OF_RELEASES and key not in metrics)
    yield from (f"gate: margins: {_unknown(key, metrics)}" for key in unknown)
    for key, limit in spec.thresholds.items():
        metric = metrics[key]
        low, high = metric.bounds
        if limit == metric.ideal:
            yield f"thresholds: {key}: no sample can prove a model to be at {limit:g}; allow a margin"
        if not low <= limit <= high or (metric.is_ratio and limit == 0):
            yield f"thresholds: {key}: {limit:g} is not between {low:g} and {high:g}"


def _unknown(key: str, metrics: Mapping[str, Metric]) -> str:
    in_full = next((known for known in metrics if known.endswith(f".{key}")), None)
    return f"unknown key {key!r}; did you mean {in_full!r}?" if in_full else unknown_key(key, list(metrics))
