"""Sentences about a release, for decisions, status and reports."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from pratique.gate import incidents
from pratique.gate.standing import Standing
from pratique.gate.wording import counted, one_line
from pratique.records.releases import ERRORS, FAULTS, SOURCE_MARK, Comparison, MetricComparison

BY_NAME_ONLY = ("variable ", "data ")
"""The values of these parts of a revision are digests, which would tell a reader nothing."""
MOST_CHANGES = 20
MOST_NAMED = 3
MOSTLY = 0.5
CANDIDATE_LOCKED = (
    "It could not be verified, since its server refused the prompts for lack of a valid API key. Name the "
    "key's Secret in `serverKeyRef` (`external.secretRef` for a hosted API), or go without verification by "
    "`release.skip`."
)
SERVING_LOCKED = (
    "It could not be verified, since the serving revision's server refused the prompts for lack of a valid "
    "API key, and too few of its answers are on record. Give that revision a `serverKeyRef` first, or go "
    "without verification by `release.skip`."
)

Example = TypeVar("Example")


def changes(before: dict[str, str], after: dict[str, str]) -> list[str]:
    if not before:
        return []
    found = []
    for part in sorted(part for part in before | after if before.get(part) != after.get(part)):
        if part.startswith(BY_NAME_ONLY):
            how = "removed" if part not in after else "changed" if part in before else "added"
        else:
            how = f"{before.get(part) or 'none'} -> {after.get(part) or 'none'}"
        found.append(one_line(f"{part}: {how}", 500))
    unlisted = len(found) - MOST_CHANGES
    return found[:MOST_CHANGES] + [f"and {unlisted} more"] * (unlisted > 0)


def figure(metric: MetricComparison, value: float) -> str:
    match metric.unit:
        case "share":
            return f"{100 * value:.3g}%"
        case "ms" | "tokens":
            return f"{value:,.0f} {metric.unit}"
        case "kWh":
            return f"{1000 * value:.3g} Wh"
    return f"{value:.3g}"


def margin(metric: MetricComparison) -> str:
    if metric.unit == "share":
        return f"{100 * metric.margin:.3g} points"
    return f"{metric.margin:.3g}" if metric.unit == "value" else f"{metric.margin:g} times"


def summary(comparison: Comparison) -> str:
    prompts = counted(comparison.pairs, "prompt")
    named = [metric for metric in comparison.metrics.values() if metric.verdict == comparison.verdict]
    if comparison.verdict == "no_worse":
        is_assessed = any(SOURCE_MARK in key for key in comparison.metrics)
        unmeasured = "" if is_assessed else " No model-backed check took part, so abuse would not show."
        return f"On {prompts} it is no worse, within the margin of every measure.{unmeasured}"
    if not named:
        return "No answers could be paired, so nothing was proved."
    errors = comparison.metrics.get(ERRORS)
    if comparison.verdict == "undecided" and errors and errors.before > MOSTLY:
        who = "Both" if errors.after > MOSTLY else "The first"
        return f"{who} failed most of {prompts}, so nothing was proved. Do replays lack the server's key?"
    if comparison.verdict == "undecided" and not (named := [each for each in named if each.examples]):
        return f"On {prompts} it was not proved worse, but that is too few to prove it within every margin."
    if named == [comparison.metrics.get(FAULTS)] and comparison.verdict == "worse":
        # Faults are proved sooner together than each alone, and a reader wants to know which they were.
        rates = (each for each in comparison.metrics.values() if each.unit == "share" and each not in named)
        named += [each for each in rates if each.examples and abs(each.after - each.before) > each.margin]
    listed = [
        f"{each.title} went from {figure(each, each.before)} to {figure(each, each.after)}"
        for each in named[:MOST_NAMED]
    ]
    listed += [f"and so on for {len(named) - MOST_NAMED} more"] * (len(named) > MOST_NAMED)
    if comparison.verdict == "worse":
        return f"On {prompts} it is worse: {'; '.join(listed)}."
    return f"On {prompts} it was not proved worse, nor within the margin where: {'; '.join(listed)}."


def troubles(standing: Standing) -> list[str]:
    """What keeps a part of the spec from serving, while the model itself may serve."""
    release = standing.release
    found = [release.message] if release and release.stage == "Held" else []
    for name, part in standing.parts.items():
        if incident := part.incident:
            grounds = incidents.summary(incident.trips)
            found.append(f"Its {name} is quarantined alone, in incident {incident.id}. {grounds}")
    return found


def each_once(examples: Mapping[str, Sequence[Example]]) -> dict[str, list[Example]]:
    """Leaves out an example that an earlier measure has shown, and a measure that then has none."""
    shown: list[Example] = []
    fresh = {}
    for key, given in examples.items():
        if new := [each for each in given if each not in shown]:
            fresh[key] = new
            shown += new
    return fresh
