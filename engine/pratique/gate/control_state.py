"""The state that control records build, and whether another record would change it.

The operator sends the same records at every reconcile, so nothing here is ever forgotten. It grows only
when a person acts.
"""

from hashlib import sha256
from typing import Any, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from pratique.gate import incidents
from pratique.gate.standing import Attempt, Standing
from pratique.profile.metrics import fault_in_metric
from pratique.records import (
    BaselineRequested,
    ChecksDeclared,
    Control,
    Hold,
    Measured,
    ProbationRequested,
    ProbationWithdrawn,
    ProfileSet,
    PurposeSet,
    RequestRejected,
    ReviewAnswered,
    RevisionSet,
    Signed,
)
from pratique.records.base import Lane
from pratique.records.control import Incident
from pratique.records.measurements import Declaration
from pratique.records.metrics import Metric

MOST_DECLARED = 128

Value = TypeVar("Value")


class ControlState(Struct):
    standing: Standing = field(default_factory=Standing)
    spec: dict[str, Any] | None = None
    """The profile's spec, as it was sent."""
    spec_at_incident: dict[str, Any] | None = None
    """`None` when the open incident is older than this ledger."""
    declared_metrics: dict[str, Metric] = {}
    declared: dict[str, list[Declaration]] = {}
    """The checks that were last declared to run, by lane and revision."""
    heard: dict[str, bool] = {}
    """A set, in order, of the things that count once."""

    def is_news(self, record: Control | ChecksDeclared) -> bool:
        standing = self.standing
        match record:
            case ChecksDeclared():
                # Each probation looks afresh for the check that tripped.
                is_awaited = record.lane == "probation" and standing.is_collecting
                return is_awaited or record.checks != self.checks_of(record.lane, record.revision)
            case ProfileSet():
                is_same = (record.name, record.spec) == (standing.profile, self.spec)
                return not is_same and self.may_be_judged_by(record.name)
            case RevisionSet():
                return record.revision != standing.revision
            case PurposeSet():
                return record.purpose != standing.purpose
            case Hold(cause="revision"):
                return standing.incident is None or bool(incidents.new_grounds(standing.incident, record))
            case ProbationRequested():
                return record.request not in standing.attempts
            case ProbationWithdrawn() | RequestRejected():
                return any(attempt.request == record.request for attempt in standing.open_requests)
            case Signed():
                attempt = standing.attempts.get(record.request)
                is_open = attempt is not None and attempt.stage not in ("Readmitted", "Dismissed")
                return is_open and _identity(record) not in self.heard
            case Hold() | BaselineRequested() | ReviewAnswered():
                is_known = not isinstance(record, ReviewAnswered) or record.review in standing.reviews
                return is_known and _identity(record) not in self.heard
            case _:
                return bool(standing.open_requests or standing.confirming)

    def may_be_judged_by(self, profile: str) -> bool:
        """Naming another profile is no way out of an incident."""
        incident = self.standing.incident
        return incident is None or incident.profile in ("", profile)

    def note(self, record: Control) -> None:
        """Takes in the facts. What follows from them is a decision."""
        standing = self.standing
        match record:
            case ProfileSet():
                self.standing, self.spec = replace(standing, profile=record.name), record.spec
            case PurposeSet():
                self.standing = replace(standing, purpose=record.purpose)
            case RevisionSet(revision=revision):
                is_release = record.release and standing.serving and standing.phase == "Active"
                serving = standing.serving if is_release else revision
                self.standing = replace(standing, revision=revision, serving=serving, would_quarantine=None)
            case ProbationRequested():
                attempt = Attempt(
                    request=record.request,
                    incident=record.incident,
                    requested_by=record.requested_by,
                    reason=record.reason,
                    stage="Refused",
                    message="No decision started this request's probation.",
                    revision=standing.revision,
                    profile_hash=standing.profile_hash,
                    replays=record.replays,
                    left_out=record.left_out,
                    dismissal=record.dismissal,
                )
                self.standing = replace(standing, attempts=standing.attempts | {record.request: attempt})
            case Hold() | Signed() | BaselineRequested() | ReviewAnswered():
                self.heard[_identity(record)] = True

    def note_profile_hash(self, profile_hash: str) -> None:
        if profile_hash != self.standing.profile_hash:
            self.standing = replace(self.standing, profile_hash=profile_hash, would_quarantine=None)

    def note_checks(self, record: ChecksDeclared) -> None:
        metrics = {each.key: each for check in record.checks for each in check.metrics}
        valid = {key: metric for key, metric in metrics.items() if not fault_in_metric(metric)}
        self.declared_metrics = _latest(self.declared_metrics | valid)
        self.declared.pop(place := f"{record.lane} {record.revision}", None)
        self.declared = _latest(self.declared | {place: record.checks})

    def is_advisory(self, record: Measured) -> bool:
        advisory = [check.name for check in self.checks_of(record.lane, record.revision) if check.advisory]
        return any(each.check in advisory for each in record.measurements or ())

    def checks_of(self, lane: Lane, revision: str) -> list[Declaration]:
        return self.declared.get(f"{lane} {revision}", [])

    def note_damage(self, message: str) -> None:
        """Any record so far may be forged, so an incident that the cluster remembers may be opened again."""
        standing = self.standing
        incident = None if standing.phase == "Active" else standing.incident
        self.standing = replace(
            standing, incident=incident, damage=standing.damage or message, doubted=standing.lifted
        )
        self.heard = {key: True for key in self.heard if not key.startswith("incident ")}

    def note_new_approver(self) -> None:
        """A signature that was refused before its signer was listed may be given again."""
        prefixes = tuple(
            f"signed {each.request} " for each in self.standing.open_requests if not each.signers
        )
        self.heard = {key: True for key in self.heard if not key.startswith(prefixes)}

    def note_incident(self, incident: Incident) -> None:
        """Call it before the decision that names the incident takes effect."""
        if self.standing.incident is None or self.standing.incident.id != incident.id:
            was_restored = f"incident {incident.id}" in self.heard
            self.spec_at_incident = None if was_restored else self.spec
            self.heard[f"incident {incident.id}"] = True


def _latest(known: dict[str, Value]) -> dict[str, Value]:
    return dict(list(known.items())[-MOST_DECLARED:])


def _identity(record: Hold | Signed | BaselineRequested | ReviewAnswered) -> str:
    match record:
        case Hold(cause="restored", incident=incident) if incident:
            return f"incident {incident.id}"
        case Hold():
            kind, text = str(record.cause), record.reason
        case Signed():
            kind, text = f"signed {record.request}", record.signature
        case BaselineRequested():
            kind, text = "baseline", record.key
        case ReviewAnswered():
            kind, text = "review", record.key
    return f"{kind} {sha256(text.encode()).hexdigest()}"
