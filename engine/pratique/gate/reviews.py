"""Reviews put before a person the evidence that is not enough for a quarantine."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from pratique.gate import incidents
from pratique.gate.lifecycle import Event, decide
from pratique.gate.standing import Standing
from pratique.gate.wording import counted, quoted
from pratique.records import Decision, Entry, ReviewAnswered
from pratique.records.control import Review, Trip


def draft(
    entry: Entry, revision: str, trip: Trip, examples: Sequence[str] = (), passed: Sequence[str] = ()
) -> Review:
    name = "r" + incidents.new_id(entry, f"{trip.metric} {trip.sampler}")[1:]
    return Review(
        id=name,
        opened_at=entry.at,
        revision=revision,
        trip=trip,
        examples=list(examples),
        passed=list(passed),
    )


def on_doubt(standing: Standing, review: Review) -> list[Decision]:
    """Opens the review, unless people have been asked about the same faults already."""
    asked = [each.trip for each in standing.open_reviews if each.revision == review.revision]
    known = standing.asked_about(review.revision, review.opened_at)
    if known.issuperset(review.trip.topics) or any(trip.metric == review.trip.metric for trip in asked):
        return []
    return [decide(standing.phase, Event.REVIEW_OPENED, _call(review), review=review)]


def waiting(standing: Standing, command: Callable[[str], str]) -> str:
    """What the open reviews wait for, or an empty text. `command` makes a whole command of a verb."""
    dismissed = {each.incident for each in standing.open_requests if each.stage == "AwaitingSignature"}
    return " ".join(
        f"A dismissal of review {review.id} waits for a signature. Run: {command('approve')} --key FILE"
        if review.id in dismissed
        else f"{_call(review)} Run: {command('review')}"
        for review in standing.open_reviews
    )


def obstacle(standing: Standing, name: str, labels: Iterable[str], *, confirm: bool) -> str | None:
    """Why an answer to a review could not be taken as it is."""
    if (review := standing.reviews.get(name)) is None:
        return f"There is no review called {quoted(name, 64)}."
    if confirm and review.stage != "Open":
        return f"Review {name} is {review.stage.lower()} already."
    if unknown := [example for example in labels if example not in (*review.examples, *review.passed)]:
        return f"{quoted(unknown[0], 64)} is not an example of review {name}."
    return None


def on_answer(standing: Standing, entry: Entry, answer: ReviewAnswered) -> list[Decision]:
    review, who = standing.reviews[answer.review], quoted(answer.by)
    shown = {*review.examples, *review.passed}
    labels = {example: label for example, label in answer.labels.items() if example in shown}
    review, decisions = replace(review, labels=review.labels | labels), []
    if labels:
        message = (
            f"{who} labelled {counted(len(labels), 'example')} of review {review.id}, and found fault with "
        )
        decisions.append(
            decide(standing.phase, Event.REVIEW_LABELLED, f"{message}{sum(labels.values())}.", review=review)
        )
    if answer.confirm and review.stage == "Open":
        basis = f"{who} confirmed review {review.id}" + (
            f": {quoted(answer.reason)}." if answer.reason else "."
        )
        # An example that the person found no fault with must not fail the model's probation.
        examples = [example for example in review.examples if review.labels.get(example, True)]
        opened = incidents.on_grounds(
            standing, entry, review.revision, replace(review.trip, basis=basis), examples
        )
        decisions.append(replace(opened, review=replace(review, stage="Confirmed")))
    return decisions


def outdated(standing: Standing) -> list[Decision]:
    """Closes the reviews of revisions that have been replaced."""
    return [
        decide(
            standing.phase,
            Event.REVIEW_CLOSED if review.stage == "Open" else Event.NOT_CONFIRMED,
            f"Review {review.id} is closed, since its revision has been replaced.",
            review=replace(review, stage="Closed"),
        )
        for review in (*standing.open_reviews, *standing.confirming.values())
        if review.revision not in standing.live_revisions
    ]


def _call(review: Review) -> str:
    return f"Review {review.id} needs a person. {incidents.summary([review.trip])}"
