"""Holds the objects that the watches have seen, indexed for the reconcilers' look-ups."""

from collections.abc import Collection, Mapping
from typing import Any

import msgspec

from pratique.files.limits import MAX_DEPTH, TOO_DEEP, is_too_deep
from pratique_operator import kinds, names
from pratique_operator.kinds import Kind, Object, controller_of, dig
from pratique_operator.kube import Kube
from pratique_operator.template import config_maps_in, digest

WATCHED = (
    kinds.DOMAIN_PROFILE,
    kinds.MODEL_DEPLOYMENT,
    kinds.AUDIT_RUN,
    kinds.READMISSION_APPROVAL,
    kinds.GATE_DECISION,
    kinds.CONFIG_MAP,
    kinds.DEPLOYMENT,
    kinds.REPLICA_SET,
    kinds.POD,
    kinds.SERVICE,
    kinds.NETWORK_POLICY,
    kinds.JOB,
    kinds.SERVICE_ACCOUNT,
    kinds.EVENT,
    kinds.CLAIM_TEMPLATE,
    kinds.DEVICE_CLASS,
)
# What Cluster Autoscaler and Karpenter say of a pod for which they are adding a node.
_NODE_IS_COMING = ("TriggeredScaleUp", "Nominated")
# A field selector cannot name two reasons, so this leaves out the usual ones instead.
_ROUTINE = ("Scheduled", "Pulling", "Pulled", "Created", "Started", "Killing", "BackOff", "AddedInterface")
FIELD_SELECTORS = {kinds.EVENT: ",reason!=".join(["involvedObject.kind=Pod,type=Normal", *_ROUTINE])}
LABEL_SELECTORS = {
    kinds.SERVICE_ACCOUNT: names.as_selector(names.MANAGED_BY),
    kinds.REPLICA_SET: names.MODEL_LABEL,
    kinds.POD: names.MODEL_LABEL,
}
"""The kinds of which only the operator's own objects matter."""

Key = tuple[str | None, ...]

_METADATA = (
    "name",
    "namespace",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
)


def is_ours(body: Object) -> bool:
    return names.MODEL_LABEL in dig(body, "metadata", "labels", default={})


def index_entries(kind: Kind, body: Mapping[str, Any]) -> dict[Key, Object]:
    """Returns the trimmed object under each key by which it is looked up."""
    kept = trimmed(kind, body)
    if kind == kinds.EVENT:
        is_kept = body.get("reason") in _NODE_IS_COMING
        return {("new node", None, body["involvedObject"].get("uid")): kept} if is_kept else {}
    namespace, spec = kept["metadata"].get("namespace"), dig(kept, "spec", default={})
    keys: list[Key] = [("name", namespace, kept["metadata"]["name"])]
    if kind == kinds.MODEL_DEPLOYMENT:
        profiles = {spec["profile"], dig(kept, "status", "profile", "name", default=spec["profile"])}
        keys += [("profile", None, profile) for profile in profiles]
        keys += [("fallback", namespace, fallback) for fallback in spec.get("fallbacks", [])]
        keys += [("config", namespace, name) for name in config_maps_in(spec.get("template"))]
    if kind in (kinds.AUDIT_RUN, kinds.READMISSION_APPROVAL, kinds.GATE_DECISION):
        keys.append(("model", namespace, spec["modelDeployment"]))
    if kind in (kinds.CONFIG_MAP, kinds.REPLICA_SET, kinds.POD) and is_ours(kept):
        keys.append(("model", namespace, kept["metadata"]["labels"][names.MODEL_LABEL]))
    labels = dig(kept, "metadata", "labels", default={})
    if kind == kinds.POD and names.ATTACHED_LABEL in labels:
        keys.append(("attached", namespace, None))
    if kind == kinds.CONFIG_MAP and names.ATTACHED_IN_LABEL in labels:
        keys.append(("attached in", namespace, labels[names.ATTACHED_IN_LABEL]))
    if kind == kinds.DOMAIN_PROFILE and spec.get("requiredIn"):
        keys.append(("required", None, None))
    if kind == kinds.JOB and is_ours(kept):
        keys.append(("owner", namespace, controller_of(kept).get("name")))
    if kind == kinds.MODEL_DEPLOYMENT or (kind == kinds.NETWORK_POLICY and not is_ours(kept)):
        keys.append(("namespace", namespace, None))
    return dict.fromkeys(keys, kept)


def trimmed(kind: Kind, body: Mapping[str, Any]) -> Object:
    """Keeps only the fields that reconcilers read, since a cluster's objects are many and large."""
    wanted = (*_METADATA, "labels", "ownerReferences")
    metadata = {key: value for key, value in body["metadata"].items() if key in wanted}
    kept = kind.new(metadata)
    annotations = body["metadata"].get("annotations") or {}
    metadata["annotations"] = {
        key: value
        for key, value in annotations.items()
        if key.startswith((kinds.GROUP, names.AMBIENT_ANNOTATION))
    }
    labels = metadata.get("labels") or {}
    if kind.api_version.startswith(kinds.GROUP):
        kept |= {"spec": dict(body.get("spec") or {}), "status": dict(body.get("status") or {})}
        if is_too_deep(kept["spec"]):
            kept |= {"spec": _cut(kept["spec"], MAX_DEPTH), "fault": f"spec: {TOO_DEEP}"}
    elif kind in (kinds.NETWORK_POLICY, kinds.CLAIM_TEMPLATE, kinds.DEVICE_CLASS):
        kept["spec"] = dict(body["spec"])
    elif kind == kinds.CONFIG_MAP:
        kept["digest"] = digest([body.get("data"), body.get("binaryData")])
        if is_ours(kept) or names.ATTACHED_IN_LABEL in labels:
            kept |= {key: body[key] for key in ("data", "binaryData", "immutable") if key in body}
    elif is_ours(kept):
        kept["status"] = dict(body.get("status") or {})
        if kind == kinds.POD and names.ATTACHED_LABEL in labels:
            kept["spec"] = dict(body["spec"])
        if kind in (kinds.DEPLOYMENT, kinds.REPLICA_SET):
            kept["spec"] = {key: value for key, value in body["spec"].items() if key != "template"}
            template = body["spec"]["template"]
            kept["revision"] = dig(template, "metadata", "labels", names.REVISION_LABEL)
            # It is seldom read, and far smaller as text.
            kept |= {"template": msgspec.json.encode(template), "config": config_maps_in(template)}
    return kept


def _cut(value: Any, depth: int) -> Any:
    """Drops what lies deeper than `depth`. The rest still tells which gate to enforce."""
    if isinstance(value, dict):
        return {key: _cut(child, depth - 1) for key, child in value.items()} if depth else None
    if isinstance(value, list):
        return [_cut(child, depth - 1) for child in value] if depth else None
    return value


class Cache:
    def __init__(self, indices: Mapping[str, Mapping[Key, Collection[Object]]]) -> None:
        self._indices = indices
        self._gone: set[str] = set()

    def get(self, kind: Kind, namespace: str | None, name: str) -> Object | None:
        """Returns the newest object of that name. An older one was deleted during a gap in the watch."""
        found = self.find(kind, "name", namespace, name)
        return max(found, key=lambda body: int(body["metadata"]["resourceVersion"]), default=None)

    def find(self, kind: Kind, by: str, namespace: str | None, value: str | None = None) -> list[Object]:
        found = self._indices[kind.plural].get((by, namespace, value), ())
        return [body for body in found if body["metadata"]["uid"] not in self._gone]

    def all_of(self, kind: Kind) -> list[Object]:
        named = [key for key in self._indices[kind.plural] if key[0] == "name"]
        return [body for _, namespace, name in named for body in self.find(kind, "name", namespace, name)]

    def evict(self, body: Object) -> None:
        self._gone.add(body["metadata"]["uid"])


async def evict_deleted(kube: Kube, cache: Cache, kind: Kind) -> list[Object]:
    """Drops the objects that were deleted during a gap in a watch, which kopf never reports."""
    cached = cache.all_of(kind)
    existing = await kube.uids(kind, LABEL_SELECTORS.get(kind, "")) if cached else set()
    deleted = [body for body in cached if body["metadata"]["uid"] not in existing]
    for body in deleted:
        cache.evict(body)
    return deleted
