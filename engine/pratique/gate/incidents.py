"""Decisions that open an incident, or add to the open one."""

from hashlib import sha256

from msgspec.structs import replace

from pratique.gate.lifecycle import Event, decide
from pratique.gate.standing import Standing
from pratique.gate.wording import one_line, quoted
from pratique.records import Decision, Entry, Hold
from pratique.records.control import Incident, Trip


def new_id(entry: Entry, purpose: str = "") -> str:
    # The first character is a letter so that YAML never takes the id for a number.
    digest = sha256(f"{entry.seq} {entry.hash}{purpose}".encode()).digest()
    return "abcdef"[digest[-1] % 6] + digest.hex()[:7]


def on_trips(
    standing: Standing, entry: Entry, revision: str, trips: list[Trip], examples: list[str]
) -> Decision:
    incident = Incident(
        id=new_id(entry),
        opened_at=entry.at,
        revision=revision,
        profile=standing.profile,
        trips=trips,
        examples=examples,
    )
    return decide("Active", Event.QUARANTINED, summary(trips), incident=incident, bars=revision or None)


def on_grounds(standing: Standing, entry: Entry, revision: str, trip: Trip, examples: list[str]) -> Decision:
    if (incident := standing.incident) is None:
        return on_trips(standing, entry, revision or standing.serving, [trip], examples)
    amended = replace(incident, trips=[*incident.trips, trip], examples=incident.examples + examples)
    return _reopen(standing, amended, f"Incident {incident.id} has further grounds. {summary([trip])}")


def on_hold(standing: Standing, entry: Entry, hold: Hold) -> Decision | None:
    if hold.cause == "restored" and hold.incident:
        message = f"The ledger had no record of incident {hold.incident.id}, so it stays open."
        return _reopen(standing, hold.incident, f"{message} {summary(hold.incident.trips)}")
    if standing.incident is None:
        carried = _carried(hold) if hold.cause == "revision" else []
        examples = hold.incident.examples if hold.incident else []
        return on_trips(standing, entry, standing.serving, [_trip_of(hold), *carried], examples)
    if grounds := new_grounds(standing.incident, hold):
        examples = standing.incident.examples + (hold.incident.examples if hold.incident else [])
        amended = replace(standing.incident, trips=standing.incident.trips + grounds, examples=examples)
        return _reopen(standing, amended, f"Incident {amended.id} has further grounds. {summary(grounds)}")
    return None


def new_grounds(incident: Incident, hold: Hold) -> list[Trip]:
    """Without these, a mild incident's probation could clear a revision that was barred for a grave one."""
    grounds = _carried(hold) if hold.cause == "revision" else [_trip_of(hold)]
    return [trip for trip in grounds if trip not in incident.trips]


def summary(trips: list[Trip]) -> str:
    return " ".join(
        dict.fromkeys(filter(None, (*(each.message for each in trips), *(each.basis for each in trips))))
    )


def _reopen(standing: Standing, incident: Incident, message: str) -> Decision:
    event = Event.QUARANTINED if standing.phase == "Active" else Event.INCIDENT_AMENDED
    is_same = standing.incident is not None and standing.incident.id == incident.id
    bars = None if is_same else incident.revision or None
    return decide(standing.phase, event, message, incident=incident, request=standing.attempt, bars=bars)


def _carried(hold: Hold) -> list[Trip]:
    return [trip for trip in hold.incident.trips if trip.source != "revision"] if hold.incident else []


def _trip_of(hold: Hold) -> Trip:
    by_hand = f"Quarantined by {quoted(hold.by) if hold.by else 'hand'}: {quoted(hold.reason)}."
    return Trip(source=hold.cause, message=by_hand if hold.cause == "manual" else one_line(hold.reason))
