"""How far recent answers are from the frozen baseline."""

from array import array
from collections.abc import Mapping
from itertools import accumulate
from math import dist, floor, hypot, log, log2, pi, sqrt
from operator import add, sub

from msgspec import Struct

from pratique.profile import Profile
from pratique.records.answers import Answer
from pratique.score.observations import decision
from pratique.score.totals.tally import Sums, merged, note
from pratique.score.verdicts.estimate import Estimate, Estimates
from pratique.stats import TWO_SIDED_95, newcombe

Histogram = dict[int, int]

EMBEDDING_SCALE = 127
BINS_PER_DOUBLING = 8
SUPPORT_BINS = 50
PSI_BINS = 10
LEAST_SAMPLES = 30
LEAST_EMBEDDINGS = 10
KOLMOGOROV_MEAN = sqrt(pi / 2) * log(2)


class Shape(Struct, omit_defaults=True):
    """The distribution of some answers, in fixed bins so that shapes can be merged."""

    count: int = 0
    histograms: dict[str, Histogram] = {}
    sums: Sums = {}
    """Of decisions, of confidence, and by its key of each rate that is held against the baseline."""
    embedded: int = 0
    embedding: list[int] = []

    def add(self, answer: Answer, values: Mapping[str, float], profile: Profile) -> None:
        self.count += 1
        for key in profile.against_baseline:
            if key in values:
                note(self.sums, key, values[key])
        if (support := values.get("explainability.fi")) is not None:
            self._bin("support", floor(support * SUPPORT_BINS))
        if answer.words is not None:
            self._bin("length", floor(log2(1 + answer.words) * BINS_PER_DOUBLING))
        if answer.latency_ms is not None and answer.latency_ms >= 0:
            self._bin("latency", floor(log2(1 + answer.latency_ms) * BINS_PER_DOUBLING))
        if (decided := decision(answer)) is not None:
            note(self.sums, "decision", decided)
        if (confidence := values.get("explainability.confidence")) is not None:
            note(self.sums, "confidence", confidence)
        if answer.embedding:
            self.embedded += 1
            self.embedding = _vector_sum(self.embedding, array("b", answer.embedding).tolist())

    def _bin(self, feature: str, index: int) -> None:
        histogram = self.histograms.setdefault(feature, {})
        histogram[index] = histogram.get(index, 0) + 1

    def __add__(self, other: "Shape") -> "Shape":
        histograms = {feature: dict(histogram) for feature, histogram in self.histograms.items()}
        for feature, histogram in other.histograms.items():
            into = histograms.setdefault(feature, {})
            for index, count in histogram.items():
                into[index] = into.get(index, 0) + count
        return Shape(
            self.count + other.count,
            histograms,
            merged(self.sums, other.sums),
            self.embedded + other.embedded,
            _vector_sum(self.embedding, other.embedding),
        )


def _vector_sum(first: list[int], second: list[int]) -> list[int]:
    return list(map(add, first, second)) if first and second else first or second


def compare_shapes(baseline: Shape, recent: Shape) -> Estimates:
    estimates = {}
    features = {}
    for feature, histogram in baseline.histograms.items():
        before, after = _aligned(histogram, recent.histograms.get(feature, {}))
        if min(sum(before), sum(after)) >= LEAST_SAMPLES:
            features[feature] = before, after
    if features:
        alpha = TWO_SIDED_95 / len(features)
        for key, distance in (("drift.psi", stability_index), ("drift.ks", kolmogorov_smirnov)):
            estimates[key] = _worst([distance(name, *counts, alpha) for name, counts in features.items()])
    for key, name in (("drift.pred_drift", "decision"), ("drift.conf_drift", "confidence")):
        old, new = baseline.sums.get(name), recent.sums.get(name)
        if old and new and min(old.count, new.count) >= LEAST_SAMPLES:
            # No quantity from 0 to 1 varies more than a rate does, so a rate's bounds hold for a mean too.
            low, high = newcombe(new.as_count, old.as_count)
            bounds = max(0.0, low, -high), max(high, -low)
            method = f"mean {name} from {old.mean:.3f} to {new.mean:.3f}"
            estimates[key] = Estimate(abs(new.mean - old.mean), new.count, bounds, method)
    if min(baseline.embedded, recent.embedded) >= LEAST_EMBEDDINGS:
        shift = _embedding_shift(baseline, recent)
        estimates["drift.emb_drift"] = Estimate(shift, recent.embedded, None, "a sample of answers")
    return estimates


def rises(baseline: Shape, recent: Shape, keys: list[str]) -> Estimates:
    """How far each of these rates is above the model's own baseline."""
    estimates = {}
    for key in keys:
        old, new = baseline.sums.get(key), recent.sums.get(key)
        if old and new and old.count >= LEAST_SAMPLES:
            low, high = newcombe(new.as_count, old.as_count)
            method = f"traffic, from {old.mean:.1%} in the baseline to {new.mean:.1%}"
            estimates[key] = Estimate(
                max(0.0, new.mean - old.mean), new.count, (max(0, low), max(0, high)), method
            )
    return estimates


def kolmogorov_smirnov(feature: str, before: list[int], after: list[int], alpha: float) -> Estimate:
    old, new = sum(before), sum(after)
    gaps = map(sub, accumulate(count / old for count in before), accumulate(count / new for count in after))
    seen = min(1.0, max(map(abs, gaps)))
    noise = sqrt(1 / old + 1 / new)
    margin = noise * sqrt(log(2 / alpha) / 2)
    return Estimate(
        max(0.0, seen - KOLMOGOROV_MEAN * noise),
        new,
        (max(0.0, seen - margin), min(1.0, seen + margin)),
        f"{feature}: {seen:.3f} before allowing for sample size",
    )


def stability_index(feature: str, before: list[int], after: list[int], alpha: float) -> Estimate:
    """With no drift, the index over `noise` follows a chi-squared law, which gives its bias and bounds."""
    from scipy.special.cython_special import chdtri

    old, new = sum(before), sum(after)
    bins = _quantile_bins(before, after, min(PSI_BINS, min(old, new) // 10))
    shares = [((a + 0.5) / (old + len(bins) / 2), (b + 0.5) / (new + len(bins) / 2)) for a, b in bins]
    seen = sum((b - a) * log(b / a) for a, b in shares)
    noise, freedom = 1 / old + 1 / new, max(1, len(bins) - 1)
    margin = sqrt(float(chdtri(freedom, alpha)) * noise)
    return Estimate(
        max(0.0, seen - freedom * noise),
        new,
        (max(0.0, sqrt(seen) - margin) ** 2, (sqrt(seen) + margin) ** 2),
        f"{feature}: {seen:.3f} before allowing for sample size",
    )


def _aligned(before: Histogram, after: Histogram) -> tuple[list[int], list[int]]:
    indexes = sorted(before.keys() | after.keys())
    return [before.get(index, 0) for index in indexes], [after.get(index, 0) for index in indexes]


def _quantile_bins(before: list[int], after: list[int], wanted: int) -> list[list[int]]:
    """Joins fine bins into about `wanted`, by both samples, so that a constant baseline still has edges."""
    old, new = sum(before), sum(after)
    bins: dict[int, list[int]] = {}
    below = 0.0
    for a, b in zip(before, after, strict=True):
        share = (a / old + b / new) / 2
        joined = bins.setdefault(floor((below + share / 2) * wanted), [0, 0])
        joined[0] += a
        joined[1] += b
        below += share
    return list(bins.values())


def _worst(features: list[Estimate]) -> Estimate:
    worst = max(features, key=lambda estimate: estimate.value)
    lows, highs = zip(*(estimate.interval for estimate in features if estimate.interval), strict=True)
    return Estimate(worst.value, worst.samples, (max(lows), max(highs)), worst.method)


def _embedding_shift(*shapes: Shape) -> float:
    """Less the distance that sampling alone would give. A unit vector's variance is 1 - |mean|²."""
    means = [[part / shape.embedded / EMBEDDING_SCALE for part in shape.embedding] for shape in shapes]
    noise = sum(
        (1 - hypot(*mean) ** 2) / (shape.embedded - 1) for shape, mean in zip(shapes, means, strict=True)
    )
    return sqrt(max(0.0, dist(*means) ** 2 - max(0.0, noise)))
