"""A dismissal calls an incident or a review a false alarm. It takes the signatures that readmission takes."""

from typing import TYPE_CHECKING

from pratique.gate.lifecycle import Event, decide
from pratique.gate.standing import Attempt, Standing
from pratique.gate.wording import counted, moment, one_line, quoted
from pratique.records import Decision
from pratique.records.control import Acceptance, Dismissal, Trip

if TYPE_CHECKING:
    from pratique.profile.gate import Readmission

INCIDENT_DAYS = 7
MOST_DAYS = 365
DAY = 24 * 3600


def grounds_of(standing: Standing, subject: str) -> list[Trip] | None:
    """The trips of the open incident or the open review with this id."""
    if standing.incident and standing.incident.id == subject:
        return standing.incident.trips
    return next(([review.trip] for review in standing.open_reviews if review.id == subject), None)


def obstacle(standing: Standing, subject: str, dismissal: Dismissal, terms: "Readmission") -> str | None:
    trips, incident = grounds_of(standing, subject), standing.incident
    if trips is None:
        return f"No incident or review called {quoted(subject, 64)} is open."
    if subject not in standing.reviews and incident:
        if incident.profile not in ("", standing.profile):
            return f"Incident {subject} must be judged by profile {incident.profile}, which the gate lacks."
        if not terms.allow_dismissal:
            return f"Profile {standing.profile} forbids dismissing an incident, so it needs a probation."
        if incident.revision not in ("", standing.revision):
            # With no probation, a revision that was held or never tried would go straight to users.
            return (
                f"Incident {subject} is about revision {incident.revision}, so dismissing it cannot admit "
                f"{standing.revision}. Change back to {incident.revision} first, or ask for a probation."
            )
    if dismissal.days is not None and not 0 < dismissal.days <= MOST_DAYS:
        return f"A dismissal lasts for more than 0 days, and for at most {MOST_DAYS}."
    if dismissal.scope == "values" and not all(trip.digests for trip in _measured(trips)):
        return "These findings are not of particular values, so only their kind can be dismissed."
    return None


def acceptance(standing: Standing, subject: str, dismissal: Dismissal, at: float) -> Acceptance:
    trips, is_review = _measured(grounds_of(standing, subject) or []), subject in standing.reviews
    of_values = dismissal.scope == "values" or (
        dismissal.scope is None and all(trip.recurs for trip in trips)
    )
    days = dismissal.days or (None if is_review else INCIDENT_DAYS)
    return Acceptance(
        codes=[] if of_values else sorted({topic for trip in trips for topic in trip.topics}),
        digests=sorted({digest for trip in trips for digest in trip.digests}) if of_values else [],
        revision=None if is_review else standing.revision,
        until=None if days is None else at + days * DAY,
        reviews_only=is_review and not of_values,
    )


def described(accepted: Acceptance) -> str:
    if not (accepted.codes or accepted.digests):
        return "Nothing. The gate goes on as before."
    if accepted.digests:
        what = f"The {counted(len(accepted.digests), 'value')} in the examples will not count"
    else:
        effect = "open no review" if accepted.reviews_only else "not count"
        what = f"Findings of {one_line(', '.join(accepted.codes))} will {effect}"
    where = f" against revision {accepted.revision}" if accepted.revision else ""
    when = ", with no end date" if accepted.until is None else f" until {moment(accepted.until)}"
    further = (
        " Only firm ones can still quarantine, fail a probation or hold a release." * accepted.reviews_only
    )
    return f"{what}{where}{when}.{further} The guardrails go on acting."


def on_quorum(standing: Standing, attempt: Attempt, signers: str) -> Decision:
    assert attempt.accepts
    accepted = f"Accepted: {described(attempt.accepts)}"
    if review := standing.reviews.get(attempt.incident):
        message = f"Review {review.id} is closed: {signers} signed its dismissal. {accepted}"
        return decide(
            standing.phase, Event.REVIEW_DISMISSED, message, request=attempt.request, accepts=attempt.accepts
        )
    message = (
        f"Incident {attempt.incident} is closed with no probation: {signers} signed its dismissal. {accepted}"
    )
    particulars = {"request": attempt.request, "accepts": attempt.accepts, "clears": attempt.revision or None}
    return decide(standing.phase, Event.INCIDENT_DISMISSED, message, **particulars)


def _measured(trips: list[Trip]) -> list[Trip]:
    return [trip for trip in trips if trip.source not in ("manual", "revision", "restored")]
