"""Decisions that take up a request for probation or dismissal, or end it for a cause other than evidence."""

from collections.abc import Callable

from pratique.gate import dismissal
from pratique.gate.lifecycle import Event, decide
from pratique.gate.standing import Attempt, Stage, Standing
from pratique.gate.wording import moment, one_line, quoted
from pratique.profile import Profile
from pratique.profile.gate import Readmission
from pratique.records import Decision, ProbationRequested, RequestRejected
from pratique.records.control import Acceptance

_ENDS_PROBATION: dict[Stage, Event] = {
    "Failed": Event.PROBATION_INTERRUPTED,
    "Withdrawn": Event.PROBATION_WITHDRAWN,
    "Expired": Event.PROBATION_EXPIRED,
    "Rejected": Event.PROBATION_REJECTED,
}


def on_request(
    standing: Standing,
    request: ProbationRequested,
    terms: Readmission,
    at: float,
    statement: Callable[[Acceptance], str],
) -> Decision:
    subject, asked = request.incident, request.dismissal
    if (
        obstacle := dismissal.obstacle(standing, subject, asked, terms)
        if asked
        else _obstacle(standing, subject)
    ):
        return decide(standing.phase, Event.REQUEST_REFUSED, obstacle, request=request.request)
    who, why = quoted(request.requested_by), quoted(request.reason)
    particulars = {"request": request.request, "expires_at": deadline(terms, at)}
    if asked is None:
        message = f"Probation for incident {subject} began at the request of {who}: {why}."
        message = " ".join([message, *standing.hold_warning])
        return decide(standing.phase, Event.PROBATION_STARTED, message, **particulars)
    accepts = dismissal.acceptance(standing, subject, asked, at)
    noun = "review" if subject in standing.reviews else "incident"
    message = f"{who} asked to dismiss {noun} {subject} as a false alarm: {why}. It awaits a signature."
    return decide(
        standing.phase,
        Event.DISMISSAL_REQUESTED,
        message,
        statement=statement(accepts),
        accepts=accepts,
        **particulars,
    )


def on_withdrawal(standing: Standing, request: str) -> Decision:
    return _end(standing, standing.attempts[request], "Withdrawn", "The request was withdrawn.")


def on_rejection(standing: Standing, rejection: RequestRejected) -> Decision:
    message = f"{quoted(rejection.by)} rejected the request: {quoted(rejection.reason)}."
    return _end(standing, standing.attempts[rejection.request], "Rejected", message)


def on_missing_checks(standing: Standing, attempt: Attempt, missing: list[str]) -> Decision:
    message = f"Probation cannot run without the check that tripped the gate: {one_line(', '.join(missing))}."
    return _end(standing, attempt, "Failed", message)


def on_profile(standing: Standing, old: Profile, new: Profile) -> list[Decision]:
    """Puts on record a switch to another profile, and a new approver for the requests that are open."""
    if old.name != new.name:
        message = f"The model is now held to profile {quoted(new.name)}, in {new.spec.gate.mode} mode."
        return [
            decide(standing.phase, Event.PROFILE_SWITCHED, f"{message} It was held to {quoted(old.name)}.")
        ]
    before, now = old.spec.readmission, new.spec.readmission
    added = [approver for approver in now.approvers if approver not in before.approvers]
    kept = now.model_copy(update={"approvers": [each for each in now.approvers if each not in added]})
    is_all = new.spec.model_copy(update={"readmission": kept}).model_dump() == old.spec.model_dump()
    if not (added and is_all and standing.open_requests):
        return []
    names = one_line(" and ".join(dict.fromkeys(approver.name for approver in added)))
    message = f"Profile {new.name} now lets {names} sign. Nothing else changed, so open requests stand."
    return [decide(standing.phase, Event.APPROVER_ADDED, message)]


def interrupt(standing: Standing, cause: str) -> list[Decision]:
    """Ends every open request."""
    return [_end(standing, each, "Failed", f"{cause} Make a new request.") for each in standing.open_requests]


def lapses(standing: Standing, at: float) -> list[Decision]:
    """Ends the requests whose time is up, or which are about something that is no longer there."""
    ended = []
    for attempt in standing.open_requests:
        stage: Stage = "Failed"
        during = "before it was signed" if attempt.dismissal else "during probation"
        if attempt.revision != standing.revision:
            cause = f"The revision changed from {attempt.revision} to {standing.revision} {during}."
        elif attempt.profile_hash != standing.profile_hash:
            cause = f"Profile {standing.profile} changed {during}."
        elif attempt.expires_at is not None and at >= attempt.expires_at:
            stage, lacking = "Expired", "signatures" if attempt.statement else "evidence"
            cause = f"The request expired at {moment(attempt.expires_at)} without enough {lacking}."
        else:
            continue
        ended.append(_end(standing, attempt, stage, f"{cause} Make a new request."))
    return ended


def deadline(terms: Readmission, at: float) -> float:
    return at + terms.expiry_hours * 3600


def _end(standing: Standing, attempt: Attempt, stage: Stage, message: str) -> Decision:
    if attempt.dismissal:
        return decide(standing.phase, Event.DISMISSAL_ENDED, message, request=attempt.request, stage=stage)
    return decide(standing.phase, _ENDS_PROBATION[stage], message, request=attempt.request)


def _obstacle(standing: Standing, subject: str) -> str | None:
    incident = standing.incident
    if incident is None:
        return "The model is not in quarantine."
    if subject != incident.id:
        return f"The request names incident {quoted(subject, 64)}, but the open one is {incident.id}."
    if standing.running:
        return f"Request {standing.running.request} is in probation. Withdraw it, then make a new request."
    if not standing.profile or incident.profile not in ("", standing.profile):
        return f"Incident {incident.id} must be judged by profile {incident.profile}, which the gate lacks."
    return None
