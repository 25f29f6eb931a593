"""Makes every write to the cluster, and skips those that would change nothing."""

import time
from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import NamedTuple

from pratique_operator import kinds, names
from pratique_operator.kinds import BY_NAME, Object, dig, timestamp
from pratique_operator.kube import Kube, KubeError
from pratique_operator.runtime.cache import Cache, is_ours
from pratique_operator.template import digest

Identity = tuple[str, str | None, str]

EVENT_MESSAGE_LIMIT = 1024
CACHE_LAG_SECONDS = 5


class Copy(NamedTuple):
    """An immutable copy of a ConfigMap, as it was when its data had this digest."""

    source: str
    digest: str
    metadata: Object


@dataclass
class Changes:
    """Changes to the objects of one namespace, made in the order of these fields."""

    scale: list[tuple[Object, int]] = field(default_factory=list)
    remove: list[tuple[kinds.Kind, str]] = field(default_factory=list)
    copy: list[Copy] = field(default_factory=list)
    apply: list[Object] = field(default_factory=list)
    delete: list[Object] = field(default_factory=list)
    """Objects that no model owns, such as attached pods."""
    patch: list[tuple[Object, Object]] = field(default_factory=list)
    """Each is made only if its object is still as it was seen."""


class Applied(NamedTuple):
    wanted: str
    version: int
    at: float

    def is_undone(self, seen: Object | None) -> bool:
        """An object that never reaches the cache was deleted during a gap in the watch."""
        return _version(seen) > self.version if seen else time.monotonic() - self.at > CACHE_LAG_SECONDS


class StatusWrite(NamedTuple):
    status: Object
    resource_version: int
    basis: object
    at: float


class Writes:
    """Remembers its last write to each object, since the cache lags behind."""

    def __init__(self, kube: Kube, cache: Cache) -> None:
        self._kube = kube
        self._cache = cache
        self._applied: dict[Identity, Applied] = {}
        self._copies: dict[tuple[str, str], dict[str, Object]] = {}
        self._statuses: dict[Identity, StatusWrite] = {}

    def forget(self, deleted: Object) -> None:
        self._applied.pop(_identity(deleted), None)
        self._statuses.pop(_identity(deleted), None)

    def is_echo(self, seen: Object) -> bool:
        """Whether this event only reports the operator's own status write.

        After a gap in a watch, one event can carry both that write and someone's change just before it.
        """
        written = self._statuses.get(_identity(seen))
        return written is not None and (written.resource_version, written.basis) == (
            _resource_version(seen),
            _basis(seen),
        )

    async def make(self, namespace: str, model: str, changes: Changes) -> KubeError | None:
        """Returns the API server's first refusal of an object, which does not hold up the others."""
        for target, replicas in changes.scale:
            await self._kube.merge(target, {"spec": {"replicas": replicas}}, "scale")
        for kind, name in changes.remove:
            await self.remove(kind, namespace, name, model)
        refusals = []
        wanted: list[Copy | Object] = [*changes.copy, *changes.apply]
        for change in wanted:
            try:
                await (self._copy(change) if isinstance(change, Copy) else self.apply(change))
            except KubeError as error:
                refusals.append(error)
        for target in changes.delete:
            self._applied.pop(_identity(target), None)
            refusals += await _unless_overtaken(self._kube.delete(target))
        for target, patch in changes.patch:
            seen = {key: target["metadata"][key] for key in ("uid", "resourceVersion")}
            guarded = patch | {"metadata": patch["metadata"] | seen}
            refusals += await _unless_overtaken(self._kube.merge(target, guarded))
        return next(iter(refusals), None)

    async def apply(self, body: Object) -> None:
        kind, namespace, name = identity = _identity(body)
        seen = self._cache.get(BY_NAME[kind], namespace, name)
        if seen and is_ours(body) and _model_of(seen) != _model_of(body):
            whose = "another model's" if is_ours(seen) else "not Pratique's"
            raise KubeError(409, f"{kind} {name} exists and is {whose}; choose another name")
        last, wanted = self._applied.get(identity), digest(body)
        if last is None or last.wanted != wanted or last.is_undone(seen):
            written = await self._kube.apply(body)
            self._applied[identity] = Applied(wanted, _version(written), time.monotonic())
            # A plan made from the old object, and from pods that have followed this write, would undo it.
            self._cache.refresh(BY_NAME[kind], written)

    async def remove(self, kind: kinds.Kind, namespace: str, name: str, model: str) -> None:
        """Deletes the object only if it is that model's."""
        identity, seen = (kind.name, namespace, name), self._cache.get(kind, namespace, name)
        if (_model_of(seen) == model) if seen else identity in self._applied:
            self._applied.pop(identity, None)
            if kind == kinds.CONFIG_MAP:
                self._copies.get((namespace, model), {}).pop(name, None)
            await self._kube.delete(kind.new({"namespace": namespace, "name": name}))

    async def _copy(self, copy: Copy) -> None:
        """The data is remembered, so that a deleted copy comes back even after its source has changed."""
        namespace, name = copy.metadata["namespace"], copy.metadata["name"]
        known = self._copies.setdefault((namespace, copy.metadata["labels"][names.MODEL_LABEL]), {})
        if name not in known:
            found = self._cache.get(kinds.CONFIG_MAP, namespace, name)
            found = found or await self._kube.get(kinds.CONFIG_MAP, namespace, copy.source) or {}
            if digest([found.get("data"), found.get("binaryData")]) != copy.digest:
                raise KubeError(409, f"ConfigMap {copy.source} has changed, and its copy {name} is lost")
            known[name] = {key: found[key] for key in ("data", "binaryData") if key in found}
        await self.apply(kinds.CONFIG_MAP.new(copy.metadata, immutable=True, **known[name]))

    def forget_model(self, namespace: str, model: str) -> None:
        """Frees the copies of a model that has been deleted."""
        self._copies.pop((namespace, model), None)

    def status_of(self, resource: Object) -> Object:
        written = self._statuses.get(_identity(resource))
        is_ahead = written is not None and written.resource_version >= _resource_version(resource)
        return written.status if written and is_ahead else dict(resource["status"])

    def status_age(self, resource: Object) -> float:
        written = self._statuses.get(_identity(resource))
        return time.monotonic() - written.at if written else float("inf")

    async def set_status(self, resource: Object, status: Object) -> None:
        if status != self.status_of(resource):
            stored = await self._kube.set_status(resource, status)
            self._statuses[_identity(resource)] = StatusWrite(
                status, _resource_version(stored), _basis(resource), time.monotonic()
            )

    async def announce(self, resource: Object, reason: str, message: str, *, warning: bool) -> None:
        metadata, now = resource["metadata"], timestamp(time.time())
        subject = {key: resource[key] for key in ("apiVersion", "kind")}
        event = kinds.EVENT.new(
            {"generateName": f"{metadata['name']}-", "namespace": metadata["namespace"]},
            involvedObject=subject | {key: metadata[key] for key in ("namespace", "name", "uid")},
            type="Warning" if warning else "Normal",
            reason=reason,
            message=message[:EVENT_MESSAGE_LIMIT],
            source={"component": "pratique"},
            firstTimestamp=now,
            lastTimestamp=now,
            count=1,
        )
        await self._kube.create(event)


async def _unless_overtaken(write: Awaitable[object]) -> list[KubeError]:
    """An object that has changed or gone brings another reconcile, so that is no refusal."""
    try:
        await write
    except KubeError as error:
        return [] if error.status in (404, 409) else [error]
    return []


def _identity(body: Object) -> Identity:
    return body["kind"], dig(body, "metadata", "namespace"), body["metadata"]["name"]


def _model_of(body: Object) -> str | None:
    model: str | None = dig(body, "metadata", "labels", names.MODEL_LABEL)
    return model


def _resource_version(body: Object) -> int:
    return int(body["metadata"]["resourceVersion"])


def _basis(resource: Object) -> object:
    """What a reconcile reads of a resource, besides its status."""
    metadata = resource["metadata"]
    return metadata["generation"], metadata["annotations"], metadata.get("deletionTimestamp")


def _version(body: Object) -> int:
    """The generation where there is one, since a controller's status writes are no reason to apply again."""
    return int(body["metadata"].get("generation") or _resource_version(body))
