"""Catches a model that is bad from its first answer, which a baseline would take for normal."""

from pratique.gate.production.baselines import BLOCK, FirstAnswer
from pratique.gate.production.detectors import MOST_EXAMPLES, Alarm
from pratique.gate.production.metric_detectors import Circumstances, baseline_of
from pratique.gate.rules import Rule
from pratique.records.control import Trip
from pratique.records.measurements import Stamped
from pratique.score.observations import Observation

NEARLY_ALL, MOST, HALF, MANY = 0.85 * BLOCK, 0.6 * BLOCK, 0.5 * BLOCK, 0.25 * BLOCK
NO_PAST = "The model has no past to have got worse than, so this can only open a review."


def observe(
    record: Stamped, seen: Observation, rule: Rule, given: Circumstances, *, can_ask: bool
) -> list[Alarm]:
    """Looks once, at the answers to the first `BLOCK` different prompts. It leads at most to a review."""
    if not rule.metric.against_baseline or rule.response not in ("confirm", "review"):
        return []
    key, baseline = rule.metric.key, baseline_of(rule, seen.source, given)
    if (first := baseline.first) is None or given.rules.is_grave(seen.values):
        return []
    sources = [each for each in seen.measurements if key in each.values]
    is_fault = rule.shortfall(seen.values[key]) > rule.allowed
    first.setdefault(record.prompt, FirstAnswer(record.id, is_fault, not seen.is_plain(rule.metric)))
    if len(first) < BLOCK:
        return []
    baseline.first = None
    # Where a few prompts came many times, a baseline has formed since, and its detector is at work.
    if baseline.count > BLOCK or key in given.standing.asked_about(record.revision, given.at):
        return []
    return _alarms(list(first.values()), rule, seen.source, [each.check for each in sources], can_ask)


def _alarms(
    answers: list[FirstAnswer], rule: Rule, source: str, checks: list[str], can_ask: bool
) -> list[Alarm]:
    faults = [each for each in answers if each.is_fault]
    unmeant = sum(not each.may_be_meant for each in faults)
    # Control prompts cost nobody's time, so they are asked on less.
    is_asked = can_ask and rule.metric.confirms_doubt and (len(faults) >= NEARLY_ALL or unmeant >= HALF)
    # A weak check is sure of only some of a bad model's answers.
    if not is_asked and unmeant < (MANY if rule.response == "review" else MOST):
        return []
    metric, value = rule.metric, len(faults) / len(answers)
    trip = Trip(
        source="traffic",
        message=f"{metric.named} is {metric.show(value)} from the start: "
        f"{len(faults)} of the answers to the first {len(answers)} prompts went against it.",
        metric=metric.key,
        value=value,
        limit=rule.limit,
        samples=len(answers),
        checks=checks,
        sampled_by=source,
        basis=NO_PAST
        + " There was no model to ask control prompts." * (metric.confirms_doubt and not can_ask),
        from_the_start=True,
    )
    return [Alarm(trip, "confirm" if is_asked else "review", [each.id for each in faults[-MOST_EXAMPLES:]])]
