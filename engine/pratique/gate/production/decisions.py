"""The decisions that follow from an alarm, and from the answers to control prompts."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from pratique.gate import incidents, reviews
from pratique.gate.lifecycle import Event, after, decide, in_turn
from pratique.gate.production.confirmation import Result
from pratique.gate.production.detectors import Alarm
from pratique.gate.rules import Rules
from pratique.gate.standing import Standing
from pratique.records import Decision, Entry
from pratique.records.control import Review, Trip

CONFIRM_SECONDS = 600


def on_alarms(
    standing: Standing,
    alarms: list[Alarm],
    revision: str,
    entry: Entry,
    rules: Rules,
    is_resting: Callable[[Review, str], bool],
) -> list[Decision]:
    if grave := [alarm for alarm in alarms if alarm.response == "quarantine"]:
        examples = list(dict.fromkeys(example for alarm in grave for example in alarm.examples))
        return _quarantine(standing, [alarm.trip for alarm in grave], examples, revision, entry, rules)
    steps = []
    for alarm in alarms:
        review = reviews.draft(entry, revision, alarm.trip, alarm.examples, alarm.passed)
        is_review = alarm.response == "review"
        steps.append(
            partial(reviews.on_doubt, review=review)
            if is_review
            else partial(_confirm, review=review, is_resting=is_resting)
        )
    return in_turn(standing, *steps)


def on_result(
    standing: Standing, review: Review, result: Result, entry: Entry, rules: Rules
) -> list[Decision]:
    if review.trip.from_the_start and result.is_cleared:
        return [_ended(review, "The model answers plain control prompts, so what users ask is the cause.")]
    if review.trip.from_the_start or not result.is_confirmed:
        return _not_confirmed(standing, review, result.message)
    trip = replace(review.trip, basis=result.message)
    return _quarantine(standing, [trip], review.examples, review.revision, entry, rules)


def lapses(standing: Standing, at: float) -> list[Decision]:
    """Ends the confirmations whose time is up."""
    overdue = [review for review in standing.confirming.values() if at >= review.opened_at + CONFIRM_SECONDS]
    cause = f"The control prompts were not answered within {CONFIRM_SECONDS // 60} minutes."
    return in_turn(standing, *(partial(_not_confirmed, review=review, cause=cause) for review in overdue))


def _quarantine(
    standing: Standing, trips: list[Trip], examples: list[str], revision: str, entry: Entry, rules: Rules
) -> list[Decision]:
    if rules.gate.mode == "Enforce":
        return [incidents.on_trips(standing, entry, revision or standing.serving, trips, examples)]
    return (
        []
        if standing.would_quarantine
        else [decide("Active", Event.WOULD_QUARANTINE, incidents.summary(trips))]
    )


def _confirm(standing: Standing, review: Review, is_resting: Callable[[Review, str], bool]) -> list[Decision]:
    running = [each for each in standing.confirming.values() if each.revision == review.revision]
    in_hand = {topic for each in running for topic in each.trip.topics}
    if standing.would_quarantine or any(each.trip.metric == review.trip.metric for each in running):
        return []
    if all(topic in in_hand or is_resting(review, topic) for topic in review.trip.topics):
        return []
    message = f"{review.trip.message} {review.trip.basis} The model is being asked control prompts."
    return [decide("Active", Event.CONFIRMATION_STARTED, message, review=replace(review, stage="Confirming"))]


def _not_confirmed(standing: Standing, review: Review, cause: str) -> list[Decision]:
    review = replace(review, stage="Open", trip=replace(review.trip, basis=f"{review.trip.basis} {cause}"))
    ended = _ended(review, cause)
    return [ended, *reviews.on_doubt(after(standing, ended), review)]


def _ended(review: Review, cause: str) -> Decision:
    return decide("Active", Event.NOT_CONFIRMED, cause, review=replace(review, stage="Closed"))
