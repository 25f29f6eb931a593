"""Decides which objects a model should have, given its gate."""

import msgspec

from pratique.sidecar.routing import Routing
from pratique_operator import kinds, names
from pratique_operator.kinds import Object
from pratique_operator.manifests.audit import built_in_audit
from pratique_operator.manifests.common import Installation, profile_keys
from pratique_operator.manifests.model import Stored, candidate_service, clients_service, config_map, service
from pratique_operator.reconcile.observed import Observed
from pratique_operator.revisions import Roles
from pratique_operator.runtime.writes import Changes
from pratique_operator.workloads.attached import ROUTER_ROUTES
from pratique_operator.workloads.protocol import Placement


def served_by(observed: Observed, stored: Stored) -> str | None:
    """A fallback answers in quarantine or while the only replica is borrowed, and until a pod is ready."""
    workload = observed.workload
    is_in_release = observed.revision_id not in (None, stored.roles.serving)
    is_down = workload.replicas and not workload.observe("production").ready
    if stored.fence.phase != "Active":
        return next(iter(observed.admitted_fallbacks), None)
    return observed.stand_in if is_down and (is_in_release or "servedBy" in observed.status) else None


def plan(installation: Installation, observed: Observed, stored: Stored) -> Changes:
    owner, given, (fence, _, roles) = observed.resource, observed.resource["spec"], stored
    # Only the revisions that the gate names are run, since one that it has not seen might be a barred one.
    known = map(observed.revision_by_id, dict.fromkeys([roles.serving, fence.revision]))
    revisions = {each.id: each for each in known if each}
    latest = observed.revision or revisions.get(roles.serving)
    if settings := latest.spec if latest else observed.spec:
        replicas = observed.workload.replicas if fence.phase == "Active" else 0
        has_fallback = bool(observed.steady_fallbacks)
        placement = Placement(roles, revisions, settings, replicas, profile_keys(fence), fence, has_fallback)
        changes, is_queued = observed.workload.render(placement), observed.workload.is_queued(placement)
    else:
        changes, is_queued = Changes(), False
    routing = Routing(
        served_model=given["model"],
        served_models={each.id: each.spec.model for each in revisions.values()},
        aliases=observed.aliases,
        extra_routes=[*given.get("extraRoutes", []), *(ROUTER_ROUTES if "attach" in given else ())],
    )
    # New pods read the ConfigMap, so it comes before them.
    changes.apply.insert(0, config_map(installation, owner, stored, routing, revisions.values()))
    if _takes_the_only_place(observed, roles, changes) and observed.stand_in:
        # Clients move to the fallback before the pod that serves them is stopped.
        changes.apply.insert(1, _service_to(observed, observed.stand_in))
    elif fallback := served_by(observed, stored):
        changes.apply.append(_service_to(observed, fallback))
    else:
        changes.apply.append(clients_service(owner, observed.name, is_queued=is_queued))
    optional = {
        (kinds.SERVICE, names.workload_name(observed.name, "probation")): (
            service(owner, "probation", given["port"]) if roles.probation else None
        ),
        (kinds.SERVICE, names.workload_name(observed.name, "verification")): (
            candidate_service(owner, given["port"], roles.verifying) if roles.verifying else None
        ),
    }
    changes.apply += filter(None, optional.values())
    changes.remove += (key for key, body in optional.items() if body is None)
    if not observed.wants_built_in_audits:
        changes.remove.append((kinds.AUDIT_RUN, names.built_in_audit_name(observed.name)))
    elif observed.workload.replicas:
        changes.apply.append(built_in_audit(owner))
    return changes


def _service_to(observed: Observed, fallback: str) -> Object:
    return clients_service(observed.resource, fallback, is_queued=fallback in observed.queued_fallbacks)


def _takes_the_only_place(observed: Observed, roles: Roles, changes: Changes) -> bool:
    """Whether these changes leave only a candidate, which is not yet taking traffic."""
    is_borrowed = any(
        names.BORROWED_ANNOTATION in each["metadata"].get("annotations", ()) for each in changes.apply
    )
    if not (is_borrowed and roles.candidate and observed.workload.replicas == 1):
        return False
    return not observed.workload.observe_trial(roles.serving, roles.candidate, is_serving_known=True).is_ready


def answer_without_ledger(observed: Observed) -> Stored | None:
    """Returns the gate's last answer, closed if a person or a remembered incident calls for that."""
    if observed.stored is None:
        return None
    fence, _, roles = observed.stored
    is_decided = any(each["spec"]["action"] == "Quarantine" for each in observed.decisions)
    is_asked_anew = is_decided or observed.unrecorded_quarantine is not None
    is_remembered = observed.remembered and observed.remembered.id not in fence.lifted
    if fence.phase == "Active" and (is_asked_anew or is_remembered):
        fence = msgspec.structs.replace(fence, phase="Quarantined")
    return Stored(fence, observed.remembered, roles)
