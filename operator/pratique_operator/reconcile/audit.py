"""Reconciles an AuditRun."""

import time

from pratique.profile import Profile
from pratique_operator import kinds, names
from pratique_operator.kinds import Object, seconds_of, timestamp
from pratique_operator.kube import KubeError
from pratique_operator.manifests.audit import Run, job
from pratique_operator.manifests.model import Stored, kept_revision, read_config_map
from pratique_operator.reconcile import events
from pratique_operator.reconcile.audit_status import CANNOT_START, run_status, waiting
from pratique_operator.reconcile.conditions import stamped
from pratique_operator.reconcile.context import Context
from pratique_operator.reconcile.observed import parse_spec
from pratique_operator.reconcile.schedule import due_run, next_time
from pratique_operator.resources.audit_run import AuditRunSpec, AuditRunStatus
from pratique_operator.workloads import workload_of
from pratique_operator.workloads.protocol import Pods

START_SECONDS = 20
_REFUSED = (400, 403, 422)


async def reconcile_audit(context: Context, namespace: str, name: str) -> float | None:
    audit = context.cache.get(kinds.AUDIT_RUN, namespace, name)
    if audit is None or "deletionTimestamp" in audit["metadata"]:
        return None
    now, previous = time.time(), context.writes.status_of(audit)
    spec = parse_spec(audit, AuditRunSpec)
    if isinstance(spec, str):
        status = waiting(previous, len(previous.get("history", [])) + 1, "InvalidSpec", spec, failed=True)
        await events.publish(context.writes, audit, previous, stamped(status, audit, previous, now))
        return None
    status = await _advance(context, audit, spec, previous, now)
    upcoming = next_time(spec.schedule, now)
    status = status.model_copy(update={"next_run_at": upcoming and timestamp(upcoming)})
    await events.publish(context.writes, audit, previous, stamped(status, audit, previous, now))
    has_just_ended = previous.get("phase") == "Running" and status.completed_at is not None
    if has_just_ended:
        return 0
    # Nothing announces that a Job has got no pod, or that a quota has room again.
    is_starting = status.phase == "Running" and not status.suites
    if is_starting or any(each.reason == CANNOT_START for each in status.conditions):
        return START_SECONDS / 2
    return upcoming and upcoming - now


async def _advance(
    context: Context, audit: Object, spec: AuditRunSpec, previous: Object, now: float
) -> AuditRunStatus:
    namespace, name = audit["metadata"]["namespace"], spec.model_deployment
    model = context.cache.get(kinds.MODEL_DEPLOYMENT, namespace, name)
    config_map = context.cache.get(kinds.CONFIG_MAP, namespace, names.config_name(name))
    if model is None or (stored := read_config_map(config_map)) is None:
        if "completedAt" in previous:
            return AuditRunStatus.model_validate(previous)
        return waiting(previous, spec.history_limit, "NoModel", f"Waiting for the ModelDeployment {name!r}.")
    run, fence = due_run(audit, previous, stored, now), stored.fence
    if run is None:
        return AuditRunStatus.model_validate(previous)

    profile = Profile.from_stored(fence.profile_name, fence.profile)
    is_unchanged = previous.get("observedGeneration") == audit["metadata"]["generation"]
    if previous.get("phase") == "Running" and previous["run"] != run.id and is_unchanged:
        # A run's last result can end the release that asked for it, before its status has shown that result.
        last = Run(audit, previous["occasion"], previous["revision"], earlier_id=previous["run"])
        results = await context.ledger.audit_results(names.ledger_name(namespace, name), last.id)
        if (ended := run_status(last, spec, None, results, profile, previous, now)).phase != "Running":
            return ended

    # A Job for another occasion or revision has been overtaken, as has one whose Service now has a canary.
    is_mixed = run.lane == "production" and stored.roles.is_canary
    for other in context.cache.find(kinds.JOB, "owner", namespace, audit["metadata"]["name"]):
        if other["metadata"]["name"] != run.id or is_mixed:
            await context.writes.remove(kinds.JOB, namespace, other["metadata"]["name"], name)
    results = await context.ledger.audit_results(names.ledger_name(namespace, name), run.id)
    its_job = None if is_mixed else context.cache.get(kinds.JOB, namespace, run.id)
    status = run_status(run, spec, its_job, results, profile, previous, now)
    obstacle = None
    if status.phase == "Running":
        obstacle = (
            _lack_of_pod(its_job, now)
            if its_job
            else await _start(context, run, spec, model, config_map, now)
        )
    return waiting(previous, spec.history_limit, *obstacle) if obstacle else status


async def _start(
    context: Context, run: Run, spec: AuditRunSpec, model: Object, config_map: Object | None, now: float
) -> tuple[str, str] | None:
    """Makes the run's Job, or else returns a reason and a message."""
    stored = read_config_map(config_map)
    assert stored
    pods = workload_of(context.cache, context.installation, model, now).observe(run.lane)
    if obstacle := _obstacle(run, spec.model_deployment, stored, pods):
        return "ModelNotReady", obstacle
    kept = kept_revision(config_map, run.revision)
    served_model = kept.spec.model if kept else model["spec"]["model"]
    try:
        await context.writes.apply(job(context.installation, run, spec, model, served_model, stored.fence))
    except KubeError as error:
        if error.status not in _REFUSED:
            raise
        return CANNOT_START, f"Its Job is refused: {error}"
    return None


def _lack_of_pod(its_job: Object, now: float) -> tuple[str, str] | None:
    metadata, counts = its_job["metadata"], ("active", "succeeded", "failed", "terminating")
    if now - seconds_of(metadata["creationTimestamp"]) < START_SECONDS or any(
        map(its_job["status"].get, counts)
    ):
        return None
    advice = f"See `kubectl describe job {metadata['name']}`."
    return CANNOT_START, f"Its Job can make no pod, as when a quota is full. {advice}"


def _obstacle(run: Run, model: str, stored: Stored, pods: Pods) -> str | None:
    """Says why the run cannot start. A result belongs to one revision, so all pods must run it."""
    if run.lane == "verification":
        return None if stored.roles.is_ready_for_audits else f"Waiting for the release of {model!r}."
    if run.lane == "production" and stored.fence.phase != "Active":
        return f"Waiting for {model!r} to be readmitted."
    if run.lane == "production" and stored.roles.candidate:
        return f"Waiting for the release of {model!r} to end."
    if not (pods.wanted and pods.rolled_out == run.revision):
        return f"Waiting for the {run.lane} pods of {model!r} to be ready."
    return None
