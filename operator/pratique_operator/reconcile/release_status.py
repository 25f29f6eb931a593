"""The part of a ModelDeployment's status that shows its release, and what is quarantined alone."""

from pratique.gate.incidents import summary
from pratique.gate.standing import Attempt, Standing
from pratique.records.control import Phase
from pratique.records.releases import Release
from pratique_operator import names
from pratique_operator.reconcile.conditions import condition
from pratique_operator.reconcile.observed import Observed
from pratique_operator.resources.common import Condition
from pratique_operator.resources.model_deployment import ComparedMetric, PartStatus, ReleaseStatus

UNSERVED = "VerifyingAlone"
QUEUED = "Requests wait in a queue until a pod may serve."
UNDER_WAY = ("Verifying", UNSERVED, "Canary")
_REASONS = {"Held": "ReleaseHeld", "Quarantined": "CanaryQuarantined"}


def released(observed: Observed, standing: Standing | None) -> Condition:
    """Says whether the revision that the spec asks for has been let through."""
    if standing is None:
        # What the ledger last said holds until it says otherwise.
        was = (each for each in observed.status.get("conditions", []) if each["type"] == "Released")
        last = next(
            was, {"status": "Unknown", "reason": "GateUnknown", "message": "The ledger has not answered."}
        )
        return Condition.model_validate(
            {key: last[key] for key in ("status", "reason", "message")} | {"type": "Released"}
        )
    release = standing.release
    if not standing.revision:
        return condition("Released", None, "NoRevision", "No revision has been seen yet.")
    if release is None and standing.serving == standing.revision:
        return condition(
            "Released", True, "Current", f"Revision {standing.serving} is the one that the spec asks for."
        )
    if release is None:
        message = (
            f"Revision {standing.revision} was never readmitted, and {standing.serving} goes on serving."
        )
        return condition(
            "Released", False, _REASONS["Quarantined"], f"{message} {_advice(observed, 'Quarantined')}"
        )
    changes = f"What changed: {'; '.join(release.changes)}." if release.changes else ""
    is_paused = release.is_under_way and release.terms.paused
    step = _why_paused(observed) if is_paused else _advice(observed, release.stage)
    is_own = "attach" not in observed.resource["spec"]
    is_alone = is_own and release.stage == "Verifying" and release.terms.alone and not is_paused
    message = " ".join(
        filter(None, (_absence(observed, release) if is_alone else release.message, step, changes))
    )
    reason = UNSERVED if is_alone else _REASONS.get(release.stage, release.stage)
    return condition("Released", release.stage == "Promoted", reason, message)


def _absence(observed: Observed, release: Release) -> str:
    meanwhile = "Requests fail until then, since no queue stands in front."
    if observed.stand_in:
        meanwhile = "A fallback answers until then."
    elif observed.workload.observe("production").is_queued:
        meanwhile = QUEUED
    return (
        f"Revision {release.candidate} is being verified, and {release.previous} has no pod beside it. "
        f"Either it will serve, or {release.previous} will start again. {meanwhile}"
    )


def _why_paused(observed: Observed) -> str:
    return "It waits for the rollout before it." if observed.workload.replicas else "It waits for a replica."


def _advice(observed: Observed, stage: str) -> str:
    where = f"{observed.name} -n {observed.namespace}"
    if stage == "Held":
        retry = f"set the annotation {names.RETRY_ANNOTATION} to try again"
        return f"See `pratique explain {where}`. Then change the spec, or {retry}."
    return (
        f"Change the spec, or run `pratique readmit {where} --reason REASON`."
        if stage == "Quarantined"
        else ""
    )


def release_status(release: Release) -> ReleaseStatus:
    compared = release.comparison.metrics if release.comparison else {}
    return ReleaseStatus(
        id=release.id,
        stage=release.stage,
        candidate=release.candidate,
        previous=release.previous,
        changes=release.changes,
        skipped=release.skipped,
        verdict=release.comparison.verdict if release.comparison else None,
        metrics={
            key: ComparedMetric(
                verdict=each.verdict,
                before=float(f"{each.before:.3g}"),
                after=float(f"{each.after:.3g}"),
                margin=each.margin,
                pairs=each.pairs,
            )
            for key, each in compared.items()
        },
    )


def quarantined_parts(standing: Standing) -> list[PartStatus]:
    return [
        PartStatus(name=name, phase=part.phase, incident=part.incident.id)
        for name, part in standing.parts.items()
        if part.incident
    ]


def parts_condition(observed: Observed, standing: Standing | None) -> list[Condition]:
    """A model that has never had an adapter or a quarantined canary does without this condition."""
    if standing is None or not standing.parts:
        return []
    messages = [
        f"The {name} is quarantined alone. Incident {part.incident.id}: {summary(part.incident.trips)} "
        + next_step(observed, part.phase, part.open_requests)
        for name, part in standing.parts.items()
        if part.incident
    ]
    reason = "PartQuarantined" if messages else "Admitted"
    return [
        condition(
            "PartsAdmitted", not messages, reason, " ".join(messages) or "Nothing is quarantined alone."
        )
    ]


def next_step(observed: Observed, phase: Phase, requests: list[Attempt]) -> str:
    """Says what an incident is waiting for."""
    where = f"{observed.name} -n {observed.namespace}"
    if signable := next((each for each in requests if each.stage == "AwaitingSignature"), None):
        what = "A dismissal" if signable.dismissal else "Probation has passed, and"
        return f"{what} waits for a signature: pratique approve {where} --key FILE"
    if phase == "Probation":
        return "Probation is running: see its ReadmissionApproval."
    return f"Once it is put right, run: pratique readmit {where} --reason REASON"
