"""Holds the objects that the watches have seen, indexed for the reconcilers' look-ups."""

from collections.abc import Mapping
from functools import lru_cache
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
Name = tuple[str | None, str]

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


def _keys_of(kind: Kind, body: Mapping[str, Any], kept: Object) -> list[Key]:
    """Those by which the object is looked up, besides its name."""
    if kind == kinds.EVENT:
        is_kept = body.get("reason") in _NODE_IS_COMING
        return [("new node", None, body["involvedObject"].get("uid"))] if is_kept else []
    namespace, spec = kept["metadata"].get("namespace"), dig(kept, "spec", default={})
    keys: list[Key] = []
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
    return keys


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
            text = msgspec.json.encode(template)
            kept |= {"template": text, "config": _config_maps_in(text)}
    return kept


@lru_cache(maxsize=256)
def _config_maps_in(template: bytes) -> frozenset[str]:
    """A Deployment and its ReplicaSet report the same template with every change of status."""
    return frozenset(config_maps_in(msgspec.json.decode(template)))


def _cut(value: Any, depth: int) -> Any:
    """Drops what lies deeper than `depth`. The rest still tells which gate to enforce."""
    if isinstance(value, dict):
        return {key: _cut(child, depth - 1) for key, child in value.items()} if depth else None
    if isinstance(value, list):
        return [_cut(child, depth - 1) for child in value] if depth else None
    return value


class Cache:
    def __init__(self) -> None:
        self._objects: dict[Kind, dict[Name, tuple[Object, set[Key]]]] = {kind: {} for kind in WATCHED}
        self._indices: dict[tuple[Kind, Key], dict[Name, Object]] = {}

    def get(self, kind: Kind, namespace: str | None, name: str) -> Object | None:
        found = self._objects[kind].get((namespace, name))
        return found[0] if found else None

    def find(self, kind: Kind, by: str, namespace: str | None, value: str | None = None) -> list[Object]:
        return list(self._indices.get((kind, (by, namespace, value)), {}).values())

    def all_of(self, kind: Kind) -> list[Object]:
        return [body for body, _ in self._objects[kind].values()]

    def put(self, kind: Kind, body: Mapping[str, Any]) -> tuple[Object, Object | None]:
        """Returns the object as it is kept, and an earlier one of its name that it shows to be deleted."""
        kept = trimmed(kind, body)
        name, keys = _name_of(kept), set(_keys_of(kind, body, kept))
        old = self.get(kind, *name)
        if old and _version(old) > _version(kept):
            return old, None  # An event may come after the operator's own write, or after a successor's.
        if old:
            self.drop(kind, old)
        if keys or kind != kinds.EVENT:
            self._objects[kind][name] = kept, keys
        for key in keys:
            self._indices.setdefault((kind, key), {})[name] = kept
        return kept, old if old and _uid(old) != _uid(kept) else None

    def refresh(self, kind: Kind, written: Mapping[str, Any]) -> None:
        """Takes the reply to a write. Only a watch adds objects, so that a deleted one cannot come back."""
        old = self.get(kind, *_name_of(written))
        if old and _uid(old) == _uid(written):
            self.put(kind, written)

    def drop(self, kind: Kind, body: Mapping[str, Any]) -> Object | None:
        """Returns the object as it was kept, unless another has taken its name."""
        name = _name_of(body)
        if (kept := self.get(kind, *name)) is None or _uid(kept) != _uid(body):
            return None
        for key in self._objects[kind].pop(name)[1]:
            del self._indices[kind, key][name]
            if not self._indices[kind, key]:
                del self._indices[kind, key]
        return kept


def _name_of(body: Mapping[str, Any]) -> Name:
    return body["metadata"].get("namespace"), body["metadata"]["name"]


def _uid(body: Mapping[str, Any]) -> object:
    return body["metadata"].get("uid")


def _version(body: Object) -> int:
    return int(body["metadata"]["resourceVersion"])


async def evict_deleted(kube: Kube, cache: Cache, kind: Kind) -> list[Object]:
    """Drops the objects that were deleted during a gap in a watch, which kopf never reports."""
    cached = cache.all_of(kind)
    existing = await kube.uids(kind, LABEL_SELECTORS.get(kind, "")) if cached else set()
    return [body for body in cached if _uid(body) not in existing and cache.drop(kind, body)]
