"""Gathers what the cluster says about one model, before anything is decided."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from pydantic import ValidationError

from pratique.records.control import Incident
from pratique.schema import Schema, describe
from pratique_operator import kinds, names
from pratique_operator.kinds import Object, dig, seconds_of
from pratique_operator.manifests.common import Installation
from pratique_operator.manifests.model import Stored, kept_revision, read_config_map
from pratique_operator.resources.domain_profile import is_required
from pratique_operator.resources.model_deployment import ModelDeploymentSpec
from pratique_operator.revisions import Revision
from pratique_operator.runtime.cache import Cache
from pratique_operator.template import config_maps_in, fault_in, revision_of
from pratique_operator.workloads import workload_of
from pratique_operator.workloads.attached import AttachedWorkload
from pratique_operator.workloads.attached.state import Surroundings
from pratique_operator.workloads.deployment.queue import leads_to_queue
from pratique_operator.workloads.protocol import Workload

Spec = TypeVar("Spec", bound=Schema)


@dataclass(frozen=True, kw_only=True)
class Observed:
    resource: Object
    status: Object
    revision: Revision | None
    """The revision that the spec asks for."""
    spec: ModelDeploymentSpec | None
    """The spec, if it is valid. An attached model has no `revision` until it has had a pod."""
    fault: str | None
    """Why there is no `revision`. The gate is enforced all the same."""
    config_map: Object | None
    stored: Stored | None
    """The gate's last answer, from the model's ConfigMap."""
    remembered: Incident | None
    """The open incident according to status or the ConfigMap."""
    workload: Workload
    approvals: list[Object]
    decisions: list[Object]
    """The GateDecisions that have yet to reach the gate."""
    release_audits: dict[str, Object]
    """By name, the status of each AuditRun that runs on every candidate."""
    required_profiles: list[str]
    admitted_fallbacks: list[str]
    steady_fallbacks: list[str]
    """Those of them that have a ready pod, which no release of their own may take away."""
    queued_fallbacks: list[str]
    """Those whose own requests go through a queue."""
    aliases: list[str]
    """The served names of the models that fall back on this one."""

    @property
    def name(self) -> str:
        return str(self.resource["metadata"]["name"])

    @property
    def namespace(self) -> str:
        return str(self.resource["metadata"]["namespace"])

    @property
    def revision_id(self) -> str | None:
        return self.revision.id if self.revision else None

    @property
    def stand_in(self) -> str | None:
        """The fallback for a model that is only absent. A queue is better than one that may be absent too."""
        others = [] if self.workload.observe("production").is_queued else self.admitted_fallbacks
        return next(iter(self.steady_fallbacks or others), None)

    @property
    def unrecorded_quarantine(self) -> str | None:
        """The quarantine annotation, unless it has already opened an incident. One value opens only one."""
        asked = self.annotation(names.QUARANTINE_ANNOTATION)
        return None if asked == self.status.get("recordedQuarantine") else asked

    @property
    def profile_name(self) -> str:
        """The profile that the spec names, unless the namespace must use another."""
        named = str(self.resource["spec"]["profile"])
        return named if named in self.required_profiles else next(iter(self.required_profiles), named)

    @property
    def wants_built_in_audits(self) -> bool:
        spec = self.resource["spec"]
        return bool(spec.get("builtInAudits", "external" not in spec))

    def revision_by_id(self, revision: str) -> Revision | None:
        return self.revision if revision == self.revision_id else kept_revision(self.config_map, revision)

    def annotation(self, key: str) -> str | None:
        value: str | None = self.resource["metadata"]["annotations"].get(key)
        return value


def observe(
    cache: Cache,
    installation: Installation,
    resource: Object,
    status: Object,
    now: float,
    around: Surroundings | None = None,
) -> Observed:
    namespace, name = resource["metadata"]["namespace"], resource["metadata"]["name"]
    workload = workload_of(cache, installation, resource, now, around)
    config_map = cache.get(kinds.CONFIG_MAP, namespace, names.config_name(name))
    stored = read_config_map(config_map)
    spec = parse_spec(resource, ModelDeploymentSpec)
    revision: Revision | str | None = spec if isinstance(spec, str) else None
    if isinstance(spec, ModelDeploymentSpec):
        revision = (
            workload.asked(spec)
            if isinstance(workload, AttachedWorkload)
            else _revision(cache, namespace, spec)
        )
    audits = cache.find(kinds.AUDIT_RUN, "model", namespace, name)
    required = (
        each for each in cache.find(kinds.DOMAIN_PROFILE, "required", None) if is_required(each, namespace)
    )

    def is_peer(other: Object | None) -> bool:
        return bool(dig(other, "spec", "profile") == resource["spec"]["profile"])

    def is_admitted(fallback: str) -> bool:
        its = stored_answer(cache, namespace, fallback)
        is_active = its is not None and its.fence.phase == "Active"
        return is_active and is_peer(cache.get(kinds.MODEL_DEPLOYMENT, namespace, fallback))

    def is_steady(fallback: str) -> bool:
        its = stored_answer(cache, namespace, fallback)
        ready = dig(cache.get(kinds.MODEL_DEPLOYMENT, namespace, fallback), "status", "readyReplicas")
        return (ready or 0) > (1 if its and its.roles.candidate else 0)

    fallbacks = [each for each in resource["spec"].get("fallbacks", []) if each != name and is_admitted(each)]
    dependants = filter(is_peer, cache.find(kinds.MODEL_DEPLOYMENT, "fallback", namespace, name))
    return Observed(
        resource=resource,
        status=status,
        revision=None if isinstance(revision, str) else revision,
        spec=None if isinstance(revision, str) or isinstance(spec, str) else spec,
        fault=revision if isinstance(revision, str) else None,
        config_map=config_map,
        stored=stored,
        remembered=(stored.incident if stored else None) or _incident_in(status),
        workload=workload,
        approvals=approvals_for(cache, namespace, name),
        decisions=pending_decisions(cache, namespace, name),
        release_audits={
            each["metadata"]["name"]: each["status"] for each in audits if each["spec"].get("onRelease")
        },
        required_profiles=sorted(each["metadata"]["name"] for each in required),
        admitted_fallbacks=fallbacks,
        steady_fallbacks=list(filter(is_steady, fallbacks)),
        queued_fallbacks=[each for each in fallbacks if leads_to_queue(cache, namespace, each, each)],
        aliases=sorted({dependant["spec"]["model"] for dependant in dependants}),
    )


def stored_answer(cache: Cache, namespace: str, model: str) -> Stored | None:
    return read_config_map(cache.get(kinds.CONFIG_MAP, namespace, names.config_name(model)))


def approvals_for(cache: Cache, namespace: str, model: str) -> list[Object]:
    return _in_order(cache.find(kinds.READMISSION_APPROVAL, "model", namespace, model))


def pending_decisions(cache: Cache, namespace: str, model: str) -> list[Object]:
    decisions = cache.find(kinds.GATE_DECISION, "model", namespace, model)
    return _in_order([each for each in decisions if each["status"].get("phase") in (None, "Pending")])


def _in_order(resources: list[Object]) -> list[Object]:
    return sorted(resources, key=lambda one: (one["metadata"]["creationTimestamp"], one["metadata"]["name"]))


def parse_spec(resource: Object, schema: type[Spec]) -> Spec | str:
    """Returns the resource's spec, or what is wrong with it."""
    try:
        return resource.get("fault") or schema.model_validate(resource["spec"])
    except ValidationError as error:
        return describe(error)


def _revision(cache: Cache, namespace: str, spec: ModelDeploymentSpec) -> Revision | str:
    if spec.template is not None and (fault := fault_in(spec.template)):
        return fault
    digests = {
        name: dig(cache.get(kinds.CONFIG_MAP, namespace, name), "digest")
        for name in sorted(config_maps_in(spec.template))
    }
    return Revision(revision_of(spec, digests), spec, digests)


def _incident_in(status: Object) -> Incident | None:
    if shown := status.get("incident"):
        opened_at = seconds_of(shown["openedAt"])
        with suppress(msgspec.ValidationError):
            return msgspec.convert(shown | {"opened_at": opened_at}, Incident)
    return None
