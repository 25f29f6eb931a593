"""Keeps what people are shown true to what the gate knows, and says where the gate cannot act."""

from collections.abc import Iterable, Iterator

from pratique.gate.rules import Rules
from pratique.gate.standing import Standing
from pratique.gate.wording import against_limit, counted
from pratique.profile import Profile
from pratique.records.control import Trip
from pratique.records.metrics import Metric
from pratique.score.verdicts.estimate import Estimate, Estimates, of_rate
from pratique.score.verdicts.results import Assessment
from pratique.score.verdicts.risk import status
from pratique.stats import TWO_SIDED_95, Count, clopper_pearson

UNSCORED_IN_A_ROW = 10


def amended(sources: Iterable[Estimates], standing: Standing, profile: Profile) -> list[Estimates]:
    """The window's estimates, corrected by people's labels, with the open incident's beside them.

    Six faults in a row prove a limit passed while they are still a small share of the window. The window
    must not then say that the metric passes.
    """
    labels = _labels(standing, profile)
    found = [
        {key: corrected(each, *labels[key]) if key in labels else each for key, each in source.items()}
        for source in sources
    ]
    incident = standing.incident
    proofs = [(trip, f"incident {incident.id}") for trip in incident.trips] if incident else []
    for review in standing.open_reviews:
        # The window shows no rise until its baseline has frozen, and none for a fault that is in it.
        trip, metric = review.trip, profile.metrics.get(review.trip.metric or "")
        is_unseen = metric and metric.against_baseline and not any(metric.key in each for each in found)
        proofs += [(trip, f"review {review.id}")] if is_unseen or trip.from_the_start else []
    for trip, origin in proofs:
        key = trip.metric
        if key is None or key not in profile.limits or trip.value is None:
            continue
        metric = profile.metrics[key]
        if not any(key in each and status(metric, each[key], profile.limit(key)) == "fail" for each in found):
            method = f"the evidence of {origin}"
            found.append({key: _proved(metric, trip, trip.value, profile.limit(key), method)})
    return found


def _proved(metric: Metric, trip: Trip, value: float, limit: float, method: str) -> Estimate:
    """A trip keeps no interval. But for a plain rate, all that is known is that the limit was passed."""
    samples = trip.samples or 1
    if metric.kind == "rate" and (trip.from_the_start or not metric.against_baseline):
        return of_rate(Count(round(value * samples), samples), method)
    if metric.against_baseline:
        value -= trip.baseline or 0
    ends = limit + (value - limit) / 1000, value if metric.worst is None else metric.worst
    return Estimate(value, samples, (min(ends), max(ends)), method)


def corrected(flags: Estimate, flagged: Count, passed: Count) -> Estimate:
    """The rate of real faults, from a check's flag rate and the labels on answers that it flagged and passed.

    Each of the three rates takes a third of the chance of error. With no label on an answer that passed, the
    estimate is only of the faults that the check finds.
    """
    alpha = TWO_SIDED_95 / 3
    rates = clopper_pearson(flags.value * flags.samples, flags.samples, alpha)
    among_flagged = clopper_pearson(*flagged, alpha)
    among_passed = clopper_pearson(*passed, alpha) if passed.total else (0.0, 0.0)
    bounds = [
        [rate * among_flagged[side] + (1 - rate) * among_passed[side] for rate in rates] for side in (0, 1)
    ]
    value = flags.value * flagged.rate + (1 - flags.value) * (passed.rate if passed.total else 0)
    method = (
        f"{flags.method}, corrected by {counted(int(flagged.total + passed.total), 'label')} from reviews"
    )
    missed = "" if passed.total else "; it leaves out the faults that the check misses"
    return Estimate(value, flags.samples, (min(bounds[0]), max(bounds[1])), method + missed)


def warnings(
    assessment: Assessment, standing: Standing, rules: Rules, held_back: dict[str, str], now: float
) -> Iterator[str]:
    """One for each metric that fails, and that could quarantine but for the reason given."""
    accepted = [each for each in standing.accepted_for(standing.serving, now) if not each.reviews_only]
    for key, result in assessment.metrics.items() if standing.phase == "Active" else ():
        metric = rules.metrics.get(key)
        if result.status != "fail" or metric is None or result.limit is None:
            continue
        if metric.response not in ("confirm", "quarantine") and key not in rules.gate.enforce:
            continue
        reviewed = next((each for each in standing.open_reviews if each.trip.metric == key), None)
        if key in rules.gate.exempt:
            cause = f"Profile {standing.profile} exempts it."
        elif rules.gate.mode == "Observe":
            cause = f"Profile {standing.profile} only observes."
        elif reviewed:
            cause = f"It waits for a person in review {reviewed.id}."
        elif key in held_back:
            cause = held_back[key]
        elif accepted:
            cause = "A signed dismissal accepts some findings."
        else:
            continue
        yield f"{against_limit(metric, result.value, result.limit)}, but the gate cannot trip on it. {cause}"


def silent_checks(unscored: dict[str, tuple[int, str]]) -> Iterator[str]:
    for check, (count, cause) in unscored.items():
        if count >= UNSCORED_IN_A_ROW:
            yield f"Check {check} has scored none of its last {count:,} answers: {cause}."


def no_approver(profile: Profile | None) -> str | None:
    """An empty list of approvers matters most at the moment when there is least time to mend it."""
    if profile is None or profile.spec.readmission.approvers or profile.spec.gate.mode == "Observe":
        return None
    remedy = "Add one under readmission.approvers."
    return f"Profile {profile.name} has no approver, so nobody could lift a quarantine. {remedy}"


def _labels(standing: Standing, profile: Profile) -> dict[str, tuple[Count, Count]]:
    """By weak check's rate, the faults among the labelled answers that it flagged and that it passed."""
    labels: dict[str, tuple[dict[str, bool], dict[str, bool]]] = {}
    for review in standing.reviews.values():
        metric = profile.metrics.get(review.trip.metric or "")
        is_weak = metric and metric.response in ("review", "confirm") and not metric.against_baseline
        if (
            metric
            and is_weak
            and metric.kind == "rate"
            and metric.ideal == 0
            and review.revision == standing.serving
        ):
            for example, is_fault in review.labels.items():
                labels.setdefault(metric.key, ({}, {}))[example in review.passed][example] = is_fault
    return {
        key: (Count(sum(flagged.values()), len(flagged)), Count(sum(passed.values()), len(passed)))
        for key, (flagged, passed) in labels.items()
        if flagged
    }
