"""The objects that a ModelDeployment owns."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from pydantic import ValidationError

from pratique.ledger.service.messages import Fence
from pratique.records.base import Lane
from pratique.records.control import Incident
from pratique.sidecar.routing import FENCE_FILE, ROUTING_FILE, Routing
from pratique_operator import names
from pratique_operator.kinds import (
    CONFIG_MAP,
    NETWORK_POLICY,
    SERVICE,
    Object,
    dig,
)
from pratique_operator.label_selectors import matches
from pratique_operator.manifests.common import Installation, model_metadata, selector
from pratique_operator.resources.model_deployment import ModelDeploymentSpec
from pratique_operator.revisions import KeptRevision, Revision, Roles

# Istio's ambient mode tunnels all traffic to one port, and gives the kubelet's probes these sources.
AMBIENT_PORT = 15008
_AMBIENT_PROBES = ("169.254.7.127/32", "fd16:9254:7127:1337:ffff:ffff:ffff:ffff/128")


class Stored(NamedTuple):
    """What the model's ConfigMap holds of the gate's last answer."""

    fence: Fence
    incident: Incident | None
    roles: Roles


def service(owner: Object, lane: Lane, port: int) -> Object:
    spec: Object = {
        "selector": selector(owner["metadata"]["name"], lane),
        "ports": [{"name": "http", "port": port, "targetPort": names.SIDECAR_PORT}],
        "ipFamilyPolicy": "PreferDualStack",
    }
    if lane == "probation" and "attach" in owner["spec"]:
        spec["publishNotReadyAddresses"] = True  # The pod stays unready, or its owner's Service would use it.
    return SERVICE.new(model_metadata(owner, names.service_name(owner, lane)), spec=spec)


def clients_service(owner: Object, model: str, *, is_queued: bool) -> Object:
    """The owner's Service. It leads to the pods of `model`, which may be a fallback, or to their queue."""
    body = service(owner, "production", owner["spec"]["port"])
    body["spec"]["selector"] = selector(model, "queue" if is_queued else "production")
    if is_queued:
        body["metadata"]["annotations"] = {names.QUEUED_ANNOTATION: model}
    return body


def candidate_service(owner: Object, port: int, revision: str) -> Object:
    """Leads audits to a candidate, whose pod stays unready so that no other Service leads there."""
    body = service(owner, "verification", port)
    chosen = selector(owner["metadata"]["name"], "production") | {names.REVISION_LABEL: revision}
    body["spec"] |= {"selector": chosen, "publishNotReadyAddresses": True}
    return body


def config_map(
    installation: Installation, owner: Object, stored: Stored, routing: Routing, revisions: Iterable[Revision]
) -> Object:
    """Holds the fence for sidecars while the ledger is down, and the incident in case the ledger loses it."""
    kept = {
        each.id: KeptRevision(each.spec.model_dump(exclude={"replicas"}, exclude_unset=True), each.config)
        for each in revisions
    }
    as_json = {
        FENCE_FILE: stored.fence,
        ROUTING_FILE: routing,
        names.INCIDENT_FILE: stored.incident,
        names.ROLES_FILE: stored.roles,
        names.REVISIONS_FILE: kept,
    }
    data = {file: msgspec.json.encode(value).decode() for file, value in as_json.items()}
    data[names.CA_FILE] = installation.ledger_ca
    if installation.platform.trusted_ca:
        data[names.TRUSTED_CA_FILE] = installation.platform.trusted_ca
    if installation.assessor_ca:
        data[names.ASSESSOR_CA_FILE] = installation.assessor_ca
    return CONFIG_MAP.new(model_metadata(owner, names.config_name(owner["metadata"]["name"])), data=data)


def read_config_map(config: Object | None) -> Stored | None:
    data = dig(config, "data", default={})
    try:
        fence = msgspec.json.decode(data.get(FENCE_FILE, ""), type=Fence)
        incident = msgspec.json.decode(data.get(names.INCIDENT_FILE, ""), type=Incident | None)
        roles = msgspec.json.decode(data.get(names.ROLES_FILE, "null"), type=Roles | None)
    except msgspec.DecodeError:
        return None
    on_probation = fence.revision if fence.phase == "Probation" else None
    return Stored(fence, incident, roles or Roles(serving=fence.revision, probation=on_probation))


def kept_revision(config: Object | None, revision: str) -> Revision | None:
    try:
        text = dig(config, "data", names.REVISIONS_FILE, default="")
        kept = msgspec.json.decode(text, type=dict[str, KeptRevision])[revision]
        return Revision(revision, ModelDeploymentSpec.model_validate(kept.spec), kept.config)
    except (msgspec.DecodeError, KeyError, ValidationError):
        return None


def network_policy(owner: Object, lane: Lane) -> Object:
    """Closes every port of the lane's pods but the sidecar's."""
    model = owner["metadata"]["name"]
    spec = {
        "podSelector": {"matchLabels": selector(model, lane)},
        "policyTypes": ["Ingress"],
        "ingress": [
            {"ports": [{"port": port} for port in (names.SIDECAR_PORT, names.ADMIN_PORT, AMBIENT_PORT)]},
            {"from": [{"ipBlock": {"cidr": source}} for source in _AMBIENT_PROBES]},
        ],
    }
    return NETWORK_POLICY.new(
        model_metadata(owner, names.config_name(names.workload_name(model, lane))), spec=spec
    )


def isolates(policy: Object, labels: dict[str, str]) -> bool:
    """Whether this NetworkPolicy already limits who can reach pods with these labels."""
    is_ingress = "Ingress" in dig(policy, "spec", "policyTypes", default=[])
    return is_ingress and matches(dig(policy, "spec", "podSelector", default={}), labels)
