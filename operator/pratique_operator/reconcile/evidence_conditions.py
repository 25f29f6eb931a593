"""The conditions that describe a model's evidence: whether there is enough, and whether it can be trusted."""

from collections.abc import Iterator

from pratique.ledger.status import ModelStatus, Room
from pratique.score.verdicts.results import Assessment
from pratique_operator import names
from pratique_operator.reconcile.conditions import condition
from pratique_operator.resources.common import Condition

MOVED_BY_TRAFFIC = ("EvidenceSufficient", "Drifted")
_TYPES = (*MOVED_BY_TRAFFIC, "AuditsFresh", "GpuMetered", "ModelPortClosed", "LedgerIntact")


def evidence_conditions(
    gate: ModelStatus | None, outage: str | None, *, is_key_lost: bool
) -> Iterator[Condition]:
    if gate is None or gate.assessment is None:
        reason = "LedgerUnavailable" if outage else "NoProfile"
        for type_ in _TYPES:
            if type_ == "LedgerIntact" and is_key_lost:
                yield condition(type_, False, "KeyLost", outage or "")
            else:
                yield condition(type_, None, reason, outage or "")
        return
    found = gate.assessment
    coverage = f"{found.coverage:.0%} of the weighted metrics are measured"
    if found.verdict == "INSUFFICIENT_EVIDENCE":
        yield condition("EvidenceSufficient", False, "LowCoverage", f"{coverage}; {found.action}.")
    else:
        yield condition("EvidenceSufficient", True, "Covered", f"{coverage}.")
    yield _drifted(found)
    yield _audits_fresh(found)
    yield _reported(
        "GpuMetered", found.gpu_unmetered, "Metered", "The pods' GPUs are metered.", "Unmetered", "{}"
    )
    yield _reported(
        "ModelPortClosed",
        found.exposed,
        "Loopback",
        "The model server can be reached only through the sidecar.",
        "ListensBeyondLoopback",
        "The model server listens on {}, so only a NetworkPolicy shields it. Bind it to 127.0.0.1.",
    )
    yield _ledger_intact(gate)
    if gate.room:
        yield _ledger_has_room(gate.room)


def _drifted(found: Assessment) -> Condition:
    if found.drifted is None:
        return condition(
            "Drifted", None, "NoBaseline", "There are too few answers to compare with a baseline."
        )
    if not found.drifted:
        return condition("Drifted", False, "Stable", "No drift from the baseline has been shown.")
    failed = ((key, found.metrics[key]) for key in found.dimensions["drift"].failures)
    figures = "; ".join(f"{key} is {result.value:.3g}, against {result.limit:g}" for key, result in failed)
    return condition(
        "Drifted", True, "Drifted", f"{figures}. If this is the new normal, run `pratique baseline`."
    )


def _audits_fresh(found: Assessment) -> Condition:
    if not found.audits:
        return condition("AuditsFresh", False, "NoAudits", "This revision has no audit result.")
    if stale := sorted({audit.audit for audit in found.audits if not audit.fresh}):
        return condition("AuditsFresh", False, "Stale", f"Too old to count: {', '.join(stale)}.")
    return condition(
        "AuditsFresh", True, "Fresh", f"Fresh: {', '.join(sorted({a.audit for a in found.audits}))}."
    )


def _reported(
    type_: str, fault: str | None, well: str, all_is_well: str, unwell: str, wording: str
) -> Condition:
    """Builds a condition from the sidecars' report. `None` means no report, and an empty fault means none."""
    if fault is None:
        return condition(type_, None, "NotReported", "No sidecar has reported lately.")
    return condition(
        type_, not fault, unwell if fault else well, wording.format(fault) if fault else all_is_well
    )


def _ledger_has_room(room: Room) -> Condition:
    """Every model shows this, so while all is well its message seldom changes."""
    if room.is_short:
        reason = "Filling" if room.keeping == "everything" else "Full"
        return condition("LedgerHasRoom", False, reason, f"{room} Enlarge the volume, or set an archive.")
    if room.days_left is None:
        return condition("LedgerHasRoom", True, "HasRoom", "The ledger's room is not seen to be running out.")
    days = float(f"{room.days_left:.2g}")
    return condition("LedgerHasRoom", True, "HasRoom", f"The ledger's room will last about {days:,.0f} days.")


def _ledger_intact(gate: ModelStatus) -> Condition:
    if gate.damage:
        return condition("LedgerIntact", False, "Damaged", f"The chain is broken: {gate.damage}.")
    if not gate.contains_witness:
        message = (
            "The ledger no longer holds the checkpoint in status.ledger: records were lost or replaced. "
            "Restore them, or accept the loss by setting the annotation "
            f"{names.LEDGER_LOSS_ANNOTATION} to that checkpoint."
        )
        return condition("LedgerIntact", False, "RecordsMissing", message)
    return condition("LedgerIntact", True, "Intact", "The chain holds every checkpoint that has been seen.")
