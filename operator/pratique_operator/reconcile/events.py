"""Derives Events from changes in status, so that the two always agree."""

from typing import NamedTuple

from pratique_operator.kinds import Object, dig
from pratique_operator.runtime.writes import Writes

# Each condition that is worth an Event, and the status in which all is well.
_WELL = {
    "Admitted": "True",
    "Approved": "True",
    "LedgerIntact": "True",
    "LedgerHasRoom": "True",
    "Drifted": "False",
    "Passed": "True",
    "ReviewOpen": "False",
    "GateEffective": "True",
    "ApproversListed": "True",
    "Recorded": "True",
    "Released": "True",
    "Guarded": "True",
    "PartsAdmitted": "True",
    "ProfileCurrent": "True",
}
_ALWAYS = ("Admitted", "Approved", "Passed")
_PROGRESS = ("Probation", "Collecting", "AwaitingSignature", "Verifying", "Canary")


class Event(NamedTuple):
    reason: str
    message: str
    warning: bool


async def publish(writes: Writes, resource: Object, previous: Object, new: Object) -> None:
    await writes.set_status(resource, new)
    for event in between(previous, new):
        await writes.announce(resource, event.reason, event.message, warning=event.warning)


def between(previous: Object, new: Object) -> list[Event]:
    before = {condition["type"]: condition for condition in previous.get("conditions", [])}
    events = []
    for condition in new.get("conditions", []):
        type_, reason = condition["type"], condition["reason"]
        old = before.get(type_, {})
        if reason == "Queueing" and old.get("reason") != reason:
            events.append(Event(reason, condition["message"], warning=True))
        is_routine = reason == "Admitted" and not old  # Every new model begins so.
        if type_ not in _WELL or condition["status"] == "Unknown" or is_routine:
            continue
        is_another = (
            reason in ("SignatureRejected", "ReviewOpened") and old.get("message") != condition["message"]
        )
        is_well = condition["status"] == _WELL[type_] and reason != "WouldQuarantine"
        if (old.get("reason") != reason or is_another) and (
            type_ in _ALWAYS or reason == "Promoted" or not is_well
        ):
            events.append(Event(reason, condition["message"], not is_well and reason not in _PROGRESS))
    was, now = (dig(each, "profile", "name") for each in (previous, new))
    if was and now and was != now:
        message = f"The model is now held to profile {now!r}, and no longer to {was!r}."
        events.append(Event("ProfileSwitched", message, True))
    return events
