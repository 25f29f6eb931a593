"""Comparisons between groups."""

from heapq import nlargest
from math import log

from pratique.records.answers import Answer
from pratique.score.observations import GAPS, false_positive
from pratique.score.totals.tally import Sums, note
from pratique.score.verdicts.estimate import Estimate, Estimates
from pratique.stats import TWO_SIDED_95, Count, largest_gap, worst_ratio

GroupSums = dict[str, Sums]
"""By event, and then by group."""

FALSE_POSITIVE = "false_positive"
MOST_GROUPS = 32
"""Only the largest are compared: the pairs grow as the square of their number."""

_EVENTS = GAPS | {FALSE_POSITIVE: false_positive}


def note_group(sums: GroupSums, answer: Answer, group: str) -> None:
    for event, observe in _EVENTS.items():
        if (value := observe(answer)) is not None:
            note(sums.setdefault(event, {}), group, value)


def compare_groups(sums: GroupSums, min_size: int) -> Estimates:
    usable = {event: _usable(groups, min_size) for event, groups in sums.items()}
    compared = {event: groups for event, groups in usable.items() if len(groups) >= 2}
    estimates = {key: _gap(compared[key]) for key in GAPS if key in compared}
    if decisions := compared.get("fairness.spd"):
        counts = list(decisions.values())
        samples, method = estimates["fairness.spd"].samples, estimates["fairness.spd"].method
        estimates["fairness.mi_leakage"] = Estimate(mutual_information(counts), samples, None, method)
        if highest := max(count.rate for count in counts):
            ratio = min(count.rate for count in counts) / highest
            estimates["fairness.di"] = Estimate(ratio, samples, worst_ratio(counts), method)
    if "fairness.eop" in compared and FALSE_POSITIVE in compared:
        estimates["fairness.aod"] = _mean_gap(compared["fairness.eop"], compared[FALSE_POSITIVE])
    if positives := compared.get("fairness.eop"):
        estimates["performance.group_f1"] = _group_f1(positives, sums.get(FALSE_POSITIVE, {}))
    return estimates


def mutual_information(groups: list[Count]) -> float:
    """Of a decision and its group, in nats."""
    everyone = Count(sum(group.hits for group in groups), sum(group.total for group in groups))
    within = sum(group.total * _entropy(group.rate) for group in groups) / everyone.total
    return max(0.0, _entropy(everyone.rate) - within)


def f1(positives: Count, false_positives: float) -> float:
    return 2 * positives.hits / (positives.hits + positives.total + false_positives)


def _entropy(rate: float) -> float:
    return -sum(share * log(share) for share in (rate, 1 - rate) if share > 0)


def _usable(groups: Sums, min_size: int) -> dict[str, Count]:
    large = [name for name, moments in groups.items() if moments.count >= min_size]
    largest = nlargest(MOST_GROUPS, large, key=lambda name: (groups[name].count, name))
    return {name: groups[name].as_count for name in largest}


def _gap(groups: dict[str, Count], alpha: float = TWO_SIDED_95) -> Estimate:
    by_rate = sorted(groups, key=lambda name: groups[name].rate)
    low, high = by_rate[0], by_rate[-1]
    return Estimate(
        groups[high].rate - groups[low].rate,
        int(sum(count.total for count in groups.values())),
        largest_gap(list(groups.values()), alpha),
        f"{len(groups)} groups in traffic, from {low} at {groups[low].rate:.1%} "
        f"to {high} at {groups[high].rate:.1%}",
    )


def _mean_gap(true_positives: dict[str, Count], false_positives: dict[str, Count]) -> Estimate:
    one, other = (_gap(groups, TWO_SIDED_95 / 2) for groups in (true_positives, false_positives))
    assert one.interval
    assert other.interval
    low, high = ((a + b) / 2 for a, b in zip(one.interval, other.interval, strict=True))
    value = (one.value + other.value) / 2
    return Estimate(value, one.samples + other.samples, (low, high), "labelled traffic")


def _group_f1(positives: dict[str, Count], negatives: Sums) -> Estimate:
    wrong = {name: negatives[name].total for name in positives if name in negatives}
    scores = [f1(count, wrong.get(name, 0)) for name, count in positives.items()]
    samples = sum(count.total for count in positives.values()) + sum(negatives[name].count for name in wrong)
    return Estimate(sum(scores) / len(scores), int(samples), None, "labelled traffic")
