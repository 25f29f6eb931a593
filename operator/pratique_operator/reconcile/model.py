"""Reconciles a ModelDeployment, and the ReadmissionApprovals and GateDecisions that name it."""

import time
from contextlib import suppress

from pratique.errors import InputError
from pratique.gate.standing import Standing
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.service.client import LedgerKeyLost, LedgerRefused, LedgerUnavailable
from pratique.records import CandidateFailed
from pratique_operator import kinds, names
from pratique_operator.kinds import Object, dig
from pratique_operator.manifests.model import Stored
from pratique_operator.reconcile import approval, attached, decision, events
from pratique_operator.reconcile.conditions import stamped
from pratique_operator.reconcile.context import Context
from pratique_operator.reconcile.control_records import control_records, governing_profile, lost_incident
from pratique_operator.reconcile.model_status import Outcome, model_status, steady_part
from pratique_operator.reconcile.observed import Observed, approvals_for, observe, pending_decisions
from pratique_operator.reconcile.plan import answer_without_ledger, plan
from pratique_operator.reconcile.profile import Choice, find_profile
from pratique_operator.resources.common import Status
from pratique_operator.revisions import roles_of

FIGURES_EVERY_SECONDS = 5
RETRY_SECONDS = 5
RESYNC_SECONDS = 600
# Server-side apply answers 500 to a field of the wrong type.
_REFUSED_FOR_GOOD = (400, 403, 422, 500)


async def reconcile_model(context: Context, namespace: str, name: str) -> float | None:
    resource = context.cache.get(kinds.MODEL_DEPLOYMENT, namespace, name)
    if resource is None or "deletionTimestamp" in resource["metadata"]:
        context.writes.forget_model(namespace, name)
        approvals = approvals_for(context.cache, namespace, name)
        absent = f"There is no ModelDeployment {name!r}."
        await _report_approvals(context, approvals, Standing(), absent)
        for each in pending_decisions(context.cache, namespace, name):
            await _publish(context, each, decision.pending(absent))
        return await attached.settle_leftovers(context, namespace, name)
    is_attached = "attach" in resource["spec"]
    around = await attached.look_around(context, namespace, name, resource["spec"]) if is_attached else None
    status = context.writes.status_of(resource)
    observed = observe(context.cache, context.installation, resource, status, time.time(), around)
    outcome = await _ask_gate(context, observed, names.ledger_name(namespace, name))
    if outcome.answer:
        outcome = outcome._replace(refusal=await _act(context, observed, outcome.answer))
        if not (observed.config_map or outcome.refusal or "conditions" in status):
            # Its new objects bring another reconcile at once, which would only replace a status written now.
            return RETRY_SECONDS
    is_current = await _report(context, observed, model_status(observed, outcome))
    if outcome.gate:
        await _report_approvals(context, observed.approvals, outcome.gate.standing, "Waiting for the ledger.")
        for each in observed.decisions:
            await _publish(
                context,
                each,
                decision.decision_status(each, observed.approvals, outcome.gate.standing.merged),
            )
    # A candidate's pod may be waiting for room or for its image, and only time tells how that ends.
    is_unsettled = outcome.outage or outcome.refusal or (outcome.answer and outcome.answer.roles.candidate)
    later = (
        attached.RESYNC_SECONDS if is_attached else await attached.settle_leftovers(context, namespace, name)
    )
    return (later or RESYNC_SECONDS) if is_current and not is_unsettled else RETRY_SECONDS


async def _ask_gate(context: Context, observed: Observed, model: str) -> Outcome:
    """Tells the gate what the cluster wants, and takes its answer."""
    try:
        standing = await context.ledger.standing(model) or Standing()
        choice = _profile(context, observed, standing)
        if not (choice.profile or standing.profile or observed.stored):
            return Outcome(None, None, choice)
        records = control_records(observed, standing, choice.profile)
        gate = await context.ledger.control(model, records, _last_checkpoint(observed))
        if lost_incident(observed, gate.standing) and not lost_incident(observed, standing):
            return await _ask_gate(context, observed, model)  # The ledger has only now found its loss.
    except (LedgerUnavailable, LedgerRefused) as error:
        is_key_lost = isinstance(error, LedgerKeyLost)
        return Outcome(None, answer_without_ledger(observed), outage=str(error), is_key_lost=is_key_lost)
    answer = Stored(gate.fence, gate.standing.incident, roles_of(gate.standing)) if gate.fence else None
    return Outcome(gate, answer, choice)


async def _act(context: Context, observed: Observed, answer: Stored) -> str | None:
    """Returns the API server's first refusal."""
    namespace, name, release = observed.namespace, observed.name, answer.roles.release
    if answer.fence.phase != "Active":
        # Stopping comes first and alone, so that no fault in the plan can hold it up.
        await context.writes.make(namespace, name, observed.workload.stop())
    refusal = await context.writes.make(namespace, name, plan(context.installation, observed, answer))
    if refusal and release and refusal.status in _REFUSED_FOR_GOOD and "deployment" in str(refusal).lower():
        # Until the release is held, the refused template would also keep the serving pods from being scaled.
        failed = CandidateFailed(release=release, reason=f"The API server refuses it: {refusal}")
        with suppress(LedgerUnavailable):
            await context.ledger.control(names.ledger_name(namespace, name), [failed])
    return str(refusal) if refusal else None


def _profile(context: Context, observed: Observed, standing: Standing) -> Choice:
    name = governing_profile(observed, standing)
    was_a_resource = observed.status.get("profile") == {"name": name, "builtIn": False}
    return find_profile(context.cache, name, was_a_resource=was_a_resource)


def _last_checkpoint(observed: Observed) -> Checkpoint | None:
    seen = dig(observed.status, "ledger", "checkpoint")
    with suppress(InputError):
        if seen and seen != observed.annotation(names.LEDGER_LOSS_ANNOTATION):
            return Checkpoint.parse(seen)
    return None


async def _report(context: Context, observed: Observed, status: Status) -> bool:
    """Returns False if new figures were held back, so that traffic cannot set the rate of writes."""
    resource, previous = observed.resource, observed.status
    new = stamped(status, resource, previous, time.time())
    if (
        steady_part(new) == steady_part(previous)
        and context.writes.status_age(resource) < FIGURES_EVERY_SECONDS
    ):
        return new == previous
    await events.publish(context.writes, resource, previous, new)
    return True


async def _report_approvals(
    context: Context, approvals: list[Object], standing: Standing, why_not: str
) -> None:
    for resource in approvals:
        attempt = approval.attempt_of(resource, standing)
        if attempt or not approval.has_ended(resource, standing):
            model = resource["spec"]["modelDeployment"]
            status = approval.approval_status(attempt, model) if attempt else approval.pending(why_not)
            await _publish(context, resource, status)


async def _publish(context: Context, resource: Object, status: Status) -> None:
    previous = context.writes.status_of(resource)
    await events.publish(context.writes, resource, previous, stamped(status, resource, previous, time.time()))
