"""What people should be told, worked out from a model's standing. There is no I/O here.

A *matter* is something that needs a person, such as a quarantine. It gives one notice when it opens, and one
when it is resolved. Notices are built from names, ids and figures, and never from text that anyone typed.
"""

from collections.abc import Iterator, Mapping
from shlex import quote
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pratique.gate.standing import Attempt, Standing
from pratique.gate.wording import moment
from pratique.ledger.status import Room
from pratique.records.control import Trip
from pratique.records.metrics import Metric

EXPIRY_WARNING_SECONDS = 2 * 3600
_BY_SOURCE = {
    "manual": "a person asked for it",
    "revision": "it runs a revision that is barred",
    "restored": "the ledger had lost an incident that is still open",
}


class Notice(Struct, kw_only=True, frozen=True):
    event: str
    key: str
    """The same for a matter's opening and its resolution."""
    model: str
    subject: str = ""
    """The id of the incident, review, request or release."""
    severity: Literal["critical", "warning", "info"] = "warning"
    resolved: bool = False
    message: str
    command: str


class Place(NamedTuple):
    """A model, and how commands reach it."""

    model: str
    file: str | None = None

    def command(self, verb: str, options: str = "") -> str:
        namespace, _, name = self.model.partition("/")
        where = f"{quote(self.model)} --ledger {quote(self.file)}" if self.file else f"{name} -n {namespace}"
        return f"pratique {verb} {where} {options}".rstrip()

    def notice(self, event: str, subject: str, message: str, command: str) -> Notice:
        key = "/".join(filter(None, (self.model, event, subject)))
        return Notice(
            event=event, key=key, model=self.model, subject=subject, message=message, command=command
        )


def open_matters(
    place: Place, standing: Standing, metrics: Mapping[str, Metric], now: float
) -> Iterator[Notice]:
    for part, each in {"": standing, **standing.parts}.items():
        name = f"{place.model} ({part})" if part else place.model
        if incident := each.incident:
            message = (
                f"{name} is quarantined in incident {incident.id}: {_ground(incident.trips[0], metrics)}."
            )
            notice = place.notice("Quarantined", incident.id, message, place.command("explain"))
            yield replace(notice, severity="critical")
        for review in each.open_reviews:
            message = (
                f"{name} is still serving, but needs review {review.id}: {_ground(review.trip, metrics)}."
            )
            yield place.notice("ReviewOpened", review.id, message, place.command("review"))
        for request in each.open_requests:
            if request.stage == "AwaitingSignature":
                yield from _waiting(place, name, request, now)
    if (release := standing.release) and release.stage == "Held":
        message = (
            f"Revision {release.candidate} of {place.model} is held, and {release.previous} goes on serving."
        )
        yield place.notice("ReleaseHeld", release.id, message, place.command("explain"))


def _ground(trip: Trip, metrics: Mapping[str, Metric]) -> str:
    metric = metrics.get(trip.metric or "")
    if metric is None or trip.value is None or trip.limit is None:
        return _BY_SOURCE.get(trip.source, f"{trip.metric or 'its behaviour'} has changed")
    limit = f"{'a limit on its rise' if metric.against_baseline else 'a limit'} of {metric.show(trip.limit)}"
    return f"{metric.title} ({metric.key}) is {metric.show(trip.value)}, against {limit}"


def _waiting(place: Place, name: str, request: Attempt, now: float) -> Iterator[Notice]:
    what = f"A dismissal for {name}" if request.dismissal else f"{name} has passed probation, and"
    until = f" until {moment(request.expires_at)}" if request.expires_at else ""
    command = place.command("approve", "--key FILE")
    yield place.notice("SignatureWaiting", request.request, f"{what} waits for a signature{until}.", command)
    if request.expires_at and request.expires_at - now < EXPIRY_WARNING_SECONDS:
        message = f"The request for {name} expires at {moment(request.expires_at)} unless it is signed."
        yield place.notice("SignatureExpiring", request.request, message, command)


def chain_broken(place: Place) -> Notice:
    message = f"Records of {place.model} have been changed or lost, so its chain no longer verifies."
    return replace(place.notice("ChainBroken", "", message, place.command("status")), severity="critical")


def profile_switched(place: Place, old: str, new: str, mode: str) -> Notice:
    message = f"{place.model} is now held to profile {new}, in {mode} mode, and no longer to {old}."
    return place.notice("ProfileSwitched", new, message, place.command("status"))


def resolution(place: Place, opened: Notice, standing: Standing) -> Notice:
    model, subject = place.model, opened.subject
    owner, command = standing.owner_of(subject), place.command("status")
    if opened.event == "Quarantined" and subject in owner.lifted:
        event, message = "Readmitted", f"{model} may serve again: a signature closed incident {subject}."
        command = place.command("report", f"--incident {subject} --out incident.html")
    elif opened.event == "Quarantined":
        event, message = "IncidentReplaced", f"Incident {subject} is no longer the open one of {model}."
    elif opened.event == "ReviewOpened":
        stage = review.stage.lower() if (review := owner.reviews.get(subject)) else "closed"
        event, message = "ReviewEnded", f"Review {subject} of {model} was {stage}."
    elif opened.event == "ReleaseHeld":
        event, message = "ReleaseCleared", f"The held release of {model} was replaced or withdrawn."
    elif opened.event == "ChainBroken":
        event, message = "ChainRestored", f"The chain of {model} is no longer reported broken."
    elif opened.event == "SignatureExpiring":
        event, message = "RequestEnded", f"The time left to sign for {model} no longer matters."
    else:
        stage = request.stage.lower() if (request := owner.attempts.get(subject)) else "gone"
        event, message = "RequestEnded", f"The request for {model} needs no signature now: {stage}."
    return replace(opened, event=event, severity="info", resolved=True, message=message, command=command)


def about_room(room: Room, command: str) -> list[Notice]:
    """The matters that a short room opens. They concern the whole ledger."""
    filling = Notice(event="DiskFilling", key="DiskFilling", model="", message=str(room), command=command)
    full = replace(filling, event="DiskFull", key="DiskFull", severity="critical")
    return [filling] if room.keeping == "everything" else [filling, full]
