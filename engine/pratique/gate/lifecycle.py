"""The lifecycle. Every decision that the gate can make is one row of this table."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple, get_args

from msgspec.structs import replace

from pratique.gate.standing import Stage, Standing
from pratique.records.control import Decision, Phase
from pratique.records.replays import ReplayOrder


class Event(StrEnum):
    """The values are stored in decisions, and shown as the reasons of Kubernetes Events."""

    QUARANTINED = "Quarantined"
    WOULD_QUARANTINE = "WouldQuarantine"
    INCIDENT_AMENDED = "IncidentAmended"
    REQUEST_REFUSED = "RequestRefused"
    PROBATION_STARTED = "ProbationStarted"
    PROBATION_PASSED = "ProbationPassed"
    PROBATION_FAILED = "ProbationFailed"
    PROBATION_INTERRUPTED = "ProbationInterrupted"
    PROBATION_WITHDRAWN = "ProbationWithdrawn"
    PROBATION_EXPIRED = "ProbationExpired"
    SIGNATURE_REFUSED = "SignatureRefused"
    SIGNATURE_ACCEPTED = "SignatureAccepted"
    READMITTED = "Readmitted"
    PROBATION_REJECTED = "ProbationRejected"
    CONFIRMATION_STARTED = "ConfirmationStarted"
    NOT_CONFIRMED = "NotConfirmed"
    REVIEW_OPENED = "ReviewOpened"
    REVIEW_LABELLED = "ReviewLabelled"
    REVIEW_CLOSED = "ReviewClosed"
    REVIEW_DISMISSED = "ReviewDismissed"
    DISMISSAL_REQUESTED = "DismissalRequested"
    DISMISSAL_ENDED = "DismissalEnded"
    INCIDENT_DISMISSED = "IncidentDismissed"
    APPROVER_ADDED = "ApproverAdded"
    PROFILE_SWITCHED = "ProfileSwitched"
    RELEASE_STARTED = "ReleaseStarted"
    VERIFICATION_SKIPPED = "VerificationSkipped"
    RETIMING_STARTED = "RetimingStarted"
    RELEASE_HELD = "ReleaseHeld"
    CANARY_STARTED = "CanaryStarted"
    RELEASE_PROMOTED = "ReleasePromoted"
    RELEASE_WITHDRAWN = "ReleaseWithdrawn"
    FINGERPRINT_CHANGED = "FingerprintChanged"
    FINGERPRINT_VERIFIED = "FingerprintVerified"


class Move(NamedTuple):
    phase: Phase
    stage: Stage | None = None
    """Where this leaves the request that the decision names."""


# fmt: off
LIFECYCLE: dict[tuple[Phase, Event], Move] = {
    ("Active",      Event.QUARANTINED):           Move("Quarantined"),
    ("Active",      Event.WOULD_QUARANTINE):      Move("Active"),
    ("Active",      Event.CONFIRMATION_STARTED):  Move("Active"),
    ("Active",      Event.NOT_CONFIRMED):         Move("Active"),
    ("Active",      Event.RELEASE_STARTED):       Move("Active"),
    ("Active",      Event.VERIFICATION_SKIPPED):  Move("Active"),
    ("Active",      Event.RETIMING_STARTED):      Move("Active"),
    ("Active",      Event.RELEASE_HELD):          Move("Active"),
    ("Active",      Event.CANARY_STARTED):        Move("Active"),
    ("Active",      Event.RELEASE_PROMOTED):      Move("Active"),
    ("Active",      Event.RELEASE_WITHDRAWN):     Move("Active"),
    ("Active",      Event.FINGERPRINT_VERIFIED):  Move("Active"),

    ("Quarantined", Event.PROBATION_STARTED):     Move("Probation", "Collecting"),
    ("Quarantined", Event.INCIDENT_AMENDED):      Move("Quarantined"),
    ("Quarantined", Event.INCIDENT_DISMISSED):    Move("Active", "Readmitted"),

    ("Probation",   Event.PROBATION_PASSED):      Move("Probation", "AwaitingSignature"),
    ("Probation",   Event.PROBATION_FAILED):      Move("Quarantined", "Failed"),
    ("Probation",   Event.PROBATION_INTERRUPTED): Move("Quarantined", "Failed"),
    ("Probation",   Event.INCIDENT_AMENDED):      Move("Quarantined", "Failed"),
    ("Probation",   Event.PROBATION_WITHDRAWN):   Move("Quarantined", "Withdrawn"),
    ("Probation",   Event.PROBATION_REJECTED):    Move("Quarantined", "Rejected"),
    ("Probation",   Event.PROBATION_EXPIRED):     Move("Quarantined", "Expired"),
    ("Probation",   Event.READMITTED):            Move("Active", "Readmitted"),
    ("Probation",   Event.INCIDENT_DISMISSED):    Move("Active", "Readmitted"),
}
IN_ANY_PHASE: dict[Event, Stage | None] = {
    Event.REVIEW_OPENED:       None,
    Event.REVIEW_LABELLED:     None,
    Event.REVIEW_CLOSED:       None,
    Event.REVIEW_DISMISSED:    "Dismissed",
    Event.DISMISSAL_REQUESTED: "AwaitingSignature",
    Event.DISMISSAL_ENDED:     None,
    Event.REQUEST_REFUSED:     "Refused",
    Event.SIGNATURE_ACCEPTED:  None,
    Event.SIGNATURE_REFUSED:   None,
    Event.APPROVER_ADDED:      None,
    Event.PROFILE_SWITCHED:    None,
    Event.FINGERPRINT_CHANGED: None,
}
# fmt: on
LIFECYCLE |= {
    (phase, event): Move(phase, stage) for phase in get_args(Phase) for event, stage in IN_ANY_PHASE.items()
}

LIFTING = (Event.READMITTED, Event.INCIDENT_DISMISSED)
SIGNED = (Event.SIGNATURE_ACCEPTED, Event.REVIEW_DISMISSED, *LIFTING)
MOST_CLOSED_REVIEWS = 20
STAGE_AFTER = {event.value: move.stage for (_, event), move in LIFECYCLE.items() if move.stage}


def decide(phase: Phase, event: Event, message: str, **particulars: Any) -> Decision:
    """The only way that a decision is made, so that none can leave the table."""
    return Decision(event=event.value, phase=LIFECYCLE[phase, event].phase, message=message, **particulars)


def after(standing: Standing, decision: Decision) -> Standing:
    """Takes the decision as it is written, so that a stored one stands whatever this release would decide."""
    if decision.request is not None and decision.request in standing.attempts:
        standing = _request_after(standing, decision.request, decision)
    standing = replace(
        standing,
        phase=decision.phase,
        incident=decision.incident or standing.incident,
        attempt=standing.attempt if decision.phase == "Probation" else None,
        would_quarantine=standing.would_quarantine if decision.phase == "Active" else None,
    )
    if decision.event == Event.WOULD_QUARANTINE:
        standing = replace(standing, would_quarantine=decision.message)
    if decision.event in LIFTING and standing.incident:
        closed = standing.incident.id
        doubted = [incident for incident in standing.doubted if incident != closed]
        standing = replace(standing, incident=None, lifted=[*standing.lifted, closed], doubted=doubted)
    if decision.accepts and decision.event in (Event.INCIDENT_DISMISSED, Event.REVIEW_DISMISSED):
        standing = replace(standing, accepted=[*standing.accepted, decision.accepts])
    standing = _other_requests_after(_reviews_after(standing, decision), decision)
    return replace(standing, replays=_replay_orders(standing))


def in_turn(standing: Standing, *steps: Callable[[Standing], list[Decision]]) -> list[Decision]:
    """The decisions of several steps, each of which sees the standing that those before it leave."""
    decisions = []
    for step in steps:
        for decision in step(standing):
            standing = after(standing, decision)
            decisions.append(decision)
    return decisions


def _reviews_after(standing: Standing, decision: Decision) -> Standing:
    reviews, confirming, review = dict(standing.reviews), dict(standing.confirming), decision.review
    if review and decision.event == Event.CONFIRMATION_STARTED:
        confirming[review.id] = review
    elif review and decision.event == Event.NOT_CONFIRMED:
        confirming.pop(review.id, None)
    elif review:
        reviews[review.id] = review
    if decision.phase != "Active" or decision.event == Event.WOULD_QUARANTINE:
        confirming = {}
    dismissed = (
        standing.attempts.get(decision.request or "") if decision.event == Event.REVIEW_DISMISSED else None
    )
    grounds = (
        {topic for trip in decision.incident.trips for topic in trip.topics} if decision.incident else set()
    )
    for name, each in reviews.items():
        if each.stage == "Open" and dismissed and dismissed.incident == name:
            reviews[name] = replace(each, stage="Dismissed")
        elif each.stage == "Open" and grounds.issuperset(each.trip.topics):
            reviews[name] = replace(each, stage="Closed")
    for name in [name for name, each in reviews.items() if each.stage != "Open"][:-MOST_CLOSED_REVIEWS]:
        del reviews[name]
    return replace(standing, reviews=reviews, confirming=confirming)


def _other_requests_after(standing: Standing, decision: Decision) -> Standing:
    """A statement is good only for the grounds that it names."""
    subjects = {review.id for review in standing.open_reviews}
    if standing.incident and decision.incident is None:
        subjects.add(standing.incident.id)
    for attempt in standing.open_requests:
        if attempt.incident not in subjects:
            message = f"What the request was about has closed or changed. {decision.message}"
            standing = standing.with_attempt(attempt.request, stage="Failed", message=message)
        elif decision.event == Event.APPROVER_ADDED:
            standing = standing.with_attempt(attempt.request, profile_hash=standing.profile_hash)
    return standing


def _replay_orders(standing: Standing) -> list[ReplayOrder]:
    orders = [order for order in standing.replays if order.lane not in ("probation", "control")]
    if standing.is_collecting and (attempt := standing.running):
        orders.append(
            ReplayOrder(
                id=attempt.request, lane="probation", revision=attempt.revision, examples=attempt.replays
            )
        )
    return orders + [
        ReplayOrder(
            id=review.id,
            lane="control",
            revision=review.revision,
            most=review.control_prompts,
            examples=review.examples,
            metrics=[review.trip.metric or ""],
            usual_rate=review.trip.baseline or 0,
            is_plain=review.trip.from_the_start,
            uses_system_prompt=not (review.trip.from_the_start or review.trip.doubtful),
        )
        for review in standing.confirming.values()
    ]


def _request_after(standing: Standing, request: str, decision: Decision) -> Standing:
    attempt = standing.attempts[request]
    if decision.event == Event.SIGNATURE_REFUSED:
        return standing.with_attempt(request, rejections=[*attempt.rejections, decision.message])
    if decision.event == Event.PROBATION_STARTED:
        standing = replace(standing, attempt=request)
    return standing.with_attempt(
        request,
        stage=decision.stage or STAGE_AFTER.get(decision.event, attempt.stage),
        accepts=decision.accepts or attempt.accepts,
        message=decision.message,
        statement=decision.statement or attempt.statement,
        expires_at=decision.expires_at or attempt.expires_at,
        signers=[*attempt.signers, decision.signer] if decision.signer else attempt.signers,
    )
