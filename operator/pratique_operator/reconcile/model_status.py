"""A ModelDeployment's status: a view of its gate, its evidence and its pods."""

from typing import NamedTuple

import msgspec

from pratique.gate.incidents import summary
from pratique.ledger.service.messages import Fence
from pratique.ledger.status import ModelStatus
from pratique.records.control import Incident
from pratique.score.verdicts.results import Assessment
from pratique_operator import names
from pratique_operator.kinds import Object, timestamp
from pratique_operator.manifests.common import selector
from pratique_operator.manifests.model import Stored
from pratique_operator.reconcile.attached_status import attached_status
from pratique_operator.reconcile.conditions import condition
from pratique_operator.reconcile.evidence_conditions import MOVED_BY_TRAFFIC, evidence_conditions
from pratique_operator.reconcile.gate_conditions import gate_conditions, open_reviews
from pratique_operator.reconcile.observed import Observed
from pratique_operator.reconcile.plan import served_by
from pratique_operator.reconcile.profile import Choice
from pratique_operator.reconcile.release_status import (
    QUEUED,
    UNDER_WAY,
    UNSERVED,
    next_step,
    parts_condition,
    quarantined_parts,
    release_status,
    released,
)
from pratique_operator.resources.common import Condition
from pratique_operator.resources.model_deployment import (
    IncidentStatus,
    LedgerStatus,
    ModelDeploymentStatus,
    ProfileStatus,
    TripStatus,
)
from pratique_operator.workloads.protocol import Pods

DECIMALS = 3
CALLERS_SHOWN = 10
_WAITING = ("Progressing", "LedgerUnavailable", *UNDER_WAY)


class Outcome(NamedTuple):
    """What the gate answered during one reconcile, and what went wrong."""

    gate: ModelStatus | None
    answer: Stored | None
    """The gate's answer, or its last one if the ledger is down."""
    choice: Choice = Choice(None)
    outage: str | None = None
    refusal: str | None = None
    is_key_lost: bool = False

    @property
    def fence(self) -> Fence | None:
        return self.answer.fence if self.answer else None


def model_status(observed: Observed, outcome: Outcome) -> ModelDeploymentStatus:
    gate, answer, fence, previous = outcome.gate, outcome.answer, outcome.fence, observed.status
    standing, pods = gate.standing if gate else None, observed.workload.observe("production")
    admitted, release = _admitted(observed, outcome), released(observed, standing)
    ready = _ready(observed, outcome, admitted, release, pods)
    is_waiting = ready.reason in _WAITING
    fallback = served_by(observed, answer) if answer else None
    incident = answer.incident if answer else observed.remembered
    attached, guarded = attached_status(observed.workload, gate)
    conditions = [
        ready,
        admitted,
        _serving(answer, pods, fallback, release),
        release,
        *guarded,
        condition("Reconciling", is_waiting, ready.reason, ready.message),
        condition("Stalled", ready.status == "False" and not is_waiting, ready.reason, ready.message),
        _profile(observed, outcome),
        *gate_conditions(gate, observed.namespace, observed.name),
        *parts_condition(observed, standing),
        *evidence_conditions(gate, outcome.outage, is_key_lost=outcome.is_key_lost),
    ]
    # Without the ledger, these stay as it last gave them.
    kept = ("recordedQuarantine", "ledger", "reviews", "release", "quarantinedParts", "profile")
    return ModelDeploymentStatus(
        phase=fence.phase if fence else None,
        revision=observed.revision_id,
        serving_revision=answer.roles.serving or None if answer else None,
        replicas=pods.existing,
        desired_replicas=observed.workload.replicas,
        ready_replicas=pods.ready,
        selector=names.as_selector(selector(observed.name, "production")),
        attached=attached,
        served_by=fallback,
        incident=_incident(incident) if incident else None,
        conditions=conditions,
        **{key: previous[key] for key in kept if key in previous} | _from_gate(observed, outcome),
    )


def _from_gate(observed: Observed, outcome: Outcome) -> Object:
    gate, fence, profile = outcome.gate, outcome.fence, outcome.choice.profile
    if gate is None or fence is None:
        return {}
    fields = {
        "recordedQuarantine": observed.annotation(names.QUARANTINE_ANNOTATION),
        "cappedCallers": gate.capped_callers[:CALLERS_SHOWN],
        "reviews": open_reviews(gate),
        "release": release_status(gate.standing.release) if gate.standing.release else None,
        "quarantinedParts": quarantined_parts(gate.standing),
        **_figures(gate.assessment),
    }
    if profile and profile.name == fence.profile_name:
        fields["profile"] = ProfileStatus(name=profile.name, built_in=outcome.choice.is_built_in)
    # A checkpoint that the ledger no longer holds is the proof of that, so it stays.
    if gate.contains_witness:
        fields["ledger"] = LedgerStatus(checkpoint=str(gate.checkpoint), public_key=fence.public_key)
    return fields


def steady_part(status: Object) -> object:
    """Returns the part of a status that traffic alone does not change."""
    conditions = [(each["type"], each["status"], each["reason"]) for each in status.get("conditions", [])]
    steady = ("observedGeneration", "phase", "revision", "servingRevision", "replicas", "readyReplicas")
    fields = [
        status.get(field)
        for field in (
            *steady,
            "desiredReplicas",
            "servedBy",
            "incident",
            "reviews",
            "quarantinedParts",
            "attached",
        )
    ]
    return fields, [each for each in conditions if each[0] not in MOVED_BY_TRAFFIC]


def _admitted(observed: Observed, outcome: Outcome) -> Condition:
    if outcome.answer is None:
        return condition("Admitted", None, "GateUnknown", outcome.outage or outcome.choice.fault or "")
    fence, incident, _ = outcome.answer
    if fence.phase == "Active":
        if would := outcome.gate and outcome.gate.standing.would_quarantine:
            return condition("Admitted", True, "WouldQuarantine", would)
        if fence.lifted:
            return condition(
                "Admitted", True, "Readmitted", f"A signature closed incident {fence.lifted[-1]}."
            )
        return condition("Admitted", True, "Admitted", "No enforced metric has been proved past its limit.")
    if incident is None:
        return condition(
            "Admitted", False, fence.phase, "Quarantine was asked for, and is not yet in the ledger."
        )
    step = next_step(observed, fence.phase, outcome.gate.standing.open_requests if outcome.gate else [])
    return condition(
        "Admitted", False, fence.phase, f"Incident {incident.id}: {summary(incident.trips)} {step}"
    )


def _ready(
    observed: Observed, outcome: Outcome, admitted: Condition, release: Condition, pods: Pods
) -> Condition:
    if admitted.status == "False":
        return condition("Ready", False, admitted.reason, admitted.message)
    if observed.fault:
        return condition("Ready", False, "InvalidSpec", observed.fault)
    if outcome.outage and (outcome.fence is None or outcome.fence.revision != observed.revision_id):
        return condition(
            "Ready", False, "LedgerUnavailable", f"A new revision waits, because {outcome.outage}"
        )
    if outcome.answer is None:
        return condition("Ready", False, "NoProfile", outcome.choice.fault or "")
    wanted = observed.workload.replicas
    if release.status == "False" and (wanted or release.reason not in UNDER_WAY):
        return condition("Ready", False, release.reason, release.message)
    if outcome.refusal:
        return condition("Ready", False, "ApplyFailed", outcome.refusal)
    count = f"{pods.ready} of {wanted} replicas are ready."
    if (pods.wanted, pods.rolled_out) == (wanted, outcome.answer.roles.serving) and not pods.trouble:
        return condition("Ready", True, "Serving" if wanted else "ScaledToZero", count)
    if pods.ready >= wanted:
        count = f"{pods.ready} pods are ready, and old ones are still being replaced or stopped."
    return condition("Ready", False, *(pods.trouble or ("Progressing", count)))


def _serving(answer: Stored | None, pods: Pods, fallback: str | None, release: Condition) -> Condition:
    """Says whether clients get this model's answers, whatever has become of its latest release."""
    if fallback:
        return condition(
            "Serving", False, "FallbackServing", f"The fallback {fallback} answers in its place."
        )
    if answer is None or answer.fence.phase != "Active":
        return condition("Serving", False, "NotAdmitted", "The gate is closed, and no fallback answers.")
    if pods.is_queued and not pods.ready:
        return condition("Serving", False, "Queueing", QUEUED)
    if not pods.ready:
        why = release.message if release.reason == UNSERVED else "No pod is ready."
        return condition("Serving", False, "NoReadyPod", why)
    roles = answer.roles
    if roles.is_canary and pods.is_queued:
        message = f"The canary {roles.candidate} serves in the place of {roles.serving}."
        return condition("Serving", True, "Serving", message)
    return condition("Serving", True, "Serving", f"Revision {roles.serving} serves.")


def _profile(observed: Observed, outcome: Outcome) -> Condition:
    fence, named = outcome.fence, observed.profile_name
    if outcome.outage:
        return condition("ProfileCurrent", None, "LedgerUnavailable", outcome.outage)
    if outcome.choice.fault or fence is None:
        kept = f" The model keeps the last good version of {fence.profile_name!r}." if fence else ""
        return condition("ProfileCurrent", False, "ProfileUnusable", f"{outcome.choice.fault}{kept}")
    if fence.profile_name != named:
        message = f"{fence.profile_name!r} governs until the incident is closed, and {named!r} after that."
        return condition("ProfileCurrent", False, "IncidentOpen", message)
    if named != (asked := observed.resource["spec"]["profile"]):
        message = f"This namespace must use {named!r}, so the model is held to that, and not to {asked!r}."
        return condition("ProfileCurrent", False, "ProfileRequired", message)
    return condition("ProfileCurrent", True, "Current", f"The model is held to {named!r}.")


def _figures(found: Assessment | None) -> Object:
    if found is None:
        return {}
    return {
        "verdict": found.verdict,
        "score": None if found.score is None else round(found.score, DECIMALS),
        "coverage": round(found.coverage, DECIMALS),
        "dimensions": {
            name: round(d.risk, DECIMALS) for name, d in found.dimensions.items() if d.risk is not None
        },
        "unmeasured": list(found.unmeasured),
    }


def _incident(incident: Incident) -> IncidentStatus:
    shown = (msgspec.structs.asdict(trip) for trip in incident.trips)
    return IncidentStatus(
        id=incident.id,
        opened_at=timestamp(incident.opened_at),
        revision=incident.revision,
        profile=incident.profile,
        trips=[TripStatus(**{field: trip[field] for field in TripStatus.model_fields}) for trip in shown],
    )
