"""What the operator tells the webhook about an attached model.

It is kept in a ConfigMap in Pratique's own namespace, out of the reach of the model's team. It outlives the
ModelDeployment until the gate is known to be open, so deleting that releases nothing.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict

import msgspec
from msgspec import Struct

from pratique.profile.judge import SecretRef
from pratique_operator import kinds, names
from pratique_operator.kinds import Object, dig
from pratique_operator.label_selectors import matches
from pratique_operator.manifests.common import Installation, ProfileKeys
from pratique_operator.template import digest
from pratique_operator.workloads.attached import pods as read
from pratique_operator.workloads.attached.takeover import answers_clients

_FILE = "attachment.json"
_SIDECAR_FIELDS = ("model", "port", "attach", "serverKeyRef", "sidecar")


class Attachment(Struct, kw_only=True, frozen=True):
    namespace: str
    model: str
    created_at: str
    spec: Object
    installation: Installation
    judge_key: Object | None = None
    classifier_keys: dict[str, Object] = {}
    is_held: bool = False
    serving: str | None = None
    """Pods of this revision start without the operator. All others wait behind the scheduling gate."""

    @classmethod
    def of(cls, model: Object, installation: Installation, keys: ProfileKeys) -> "Attachment":
        metadata, kept = model["metadata"], ("profile", *_SIDECAR_FIELDS)
        return cls(
            namespace=metadata["namespace"],
            model=metadata["name"],
            created_at=metadata.get("creationTimestamp", ""),
            spec={field: value for field, value in model["spec"].items() if field in kept},
            installation=installation,
            judge_key=keys.judge.model_dump() if keys.judge else None,
            classifier_keys={name: key.model_dump() for name, key in keys.classifiers.items()},
        )

    @property
    def keys(self) -> ProfileKeys:
        return ProfileKeys(
            SecretRef.model_validate(self.judge_key) if self.judge_key else None,
            {name: SecretRef.model_validate(key) for name, key in self.classifier_keys.items()},
        )

    @property
    def selectors(self) -> list[Object]:
        return selectors_in(self.spec)

    @property
    def settings(self) -> str:
        """A digest of all that shapes a sidecar, by which an outdated one is known."""
        given = [self.spec.get(field) for field in _SIDECAR_FIELDS]
        return digest([given, asdict(self.installation), self.judge_key, self.classifier_keys])[:12]

    @property
    def name(self) -> str:
        """A change of selector makes another attachment, so that a quarantine keeps hold of the old pods."""
        return f"attached-{digest([self.namespace, self.model, self.selectors])[:20]}"

    def is_worker(self, pod: Object) -> bool:
        """Whether a selected pod serves no clients, and so needs no sidecar."""
        if way := read.attached_as(pod):
            return way == read.WORKER
        listed = self.spec["attach"].get("workers")
        if listed and matches(listed, read.labels_of(pod)):
            return True
        return read.has_leader(pod) and not answers_clients(pod, self.spec["port"])

    def config_map(self) -> Object:
        metadata = {
            "name": self.name,
            "namespace": self.installation.namespace,
            "labels": names.MANAGED_BY | {names.ATTACHED_IN_LABEL: self.namespace},
            "annotations": {names.MODEL_LABEL: self.model},
        }
        return kinds.CONFIG_MAP.new(metadata, data={_FILE: msgspec.json.encode(self).decode()})


def selectors_in(spec: Object) -> list[Object]:
    return [each for field in ("selector", "workers") if (each := dig(spec, "attach", field))]


def selects(spec: Object, labels: Mapping[str, str]) -> bool:
    return any(matches(each, labels) for each in selectors_in(spec))


def read_attachments(config_maps: Iterable[Object]) -> list[Attachment]:
    found = []
    for each in config_maps:
        with suppress(msgspec.DecodeError):
            found.append(msgspec.json.decode(dig(each, "data", _FILE, default=""), type=Attachment))
    return found


def claimant(attachments: Iterable[Attachment], labels: Mapping[str, str]) -> Attachment | None:
    """Returns the one that a pod belongs to: a quarantined model's, or else the oldest that selects it."""
    selecting = (each for each in attachments if selects(each.spec, labels))
    return min(selecting, key=lambda each: (not each.is_held, each.created_at, each.model), default=None)
