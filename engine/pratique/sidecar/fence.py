"""Decides whether a sidecar may serve, from the ledger's fence and the operator's copy of it."""

from pratique.ledger.service.messages import Fence
from pratique.records.base import Lane
from pratique.records.releases import adapter_bar
from pratique.sidecar.errors import RelayError


def closure(ledger: Fence | None, copy: Fence | None, lane: Lane, revision: str) -> RelayError | None:
    """Why requests are refused, if they are. Closed in either source wins."""
    latest = ledger or copy
    if latest is None:
        return RelayError(503, "gate_unknown", "The model's standing is not known yet.")
    if lane == "probation":
        on_probation = (latest.phase == "Probation" or latest.attempt) and latest.revision == revision
        return (
            None
            if on_probation
            else RelayError(503, "not_on_probation", "This revision is not on probation.")
        )
    if ledger and copy and copy.incident in ledger.lifted:
        copy = None
    for fence in filter(None, (ledger, copy)):
        if fence.phase != "Active":
            return RelayError(
                503, "model_quarantined", f"The model is quarantined (incident {fence.incident})."
            )
        if revision in fence.barred:
            return RelayError(503, "model_quarantined", "This revision of the model was never readmitted.")
    return None


def is_withheld(ledger: Fence | None, copy: Fence | None, revision: str) -> bool:
    """Whether a revision is yet to be released. One that the copy does not know may be newer than it."""
    if ledger or copy is None:
        return ledger is not None and revision in ledger.withheld
    return revision in copy.withheld or revision not in (copy.serving, copy.revision)


def has_canary(fence: Fence | None) -> bool:
    """Whether two revisions share the traffic."""
    if fence is None or not fence.serving:
        return False
    return fence.revision not in (fence.serving, *fence.withheld, *fence.barred)


def adapter_closure(ledger: Fence | None, copy: Fence | None, revision: str, name: str) -> RelayError | None:
    """Why requests for this model name are refused, if it is an adapter that is quarantined alone."""
    lifted = ledger.lifted if ledger else []
    for fence in filter(None, (ledger, copy)):
        if (incident := fence.fenced_adapters.get(name)) and incident not in lifted:
            return RelayError(503, "model_quarantined", f"This adapter is quarantined (incident {incident}).")
    if (latest := ledger or copy) and adapter_bar(revision, name) in latest.barred:
        return RelayError(503, "model_quarantined", "This revision of the adapter was never readmitted.")
    return None
