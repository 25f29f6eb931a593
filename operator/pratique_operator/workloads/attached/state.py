"""Sorts a namespace's pods into those of one attached model and those of others."""

from collections.abc import Sequence
from typing import NamedTuple

from pratique_operator import kinds, names
from pratique_operator.kinds import Object
from pratique_operator.runtime.cache import Cache
from pratique_operator.workloads.attached import pods as read
from pratique_operator.workloads.attached.attachment import Attachment, claimant, read_attachments


class Surroundings(NamedTuple):
    """What the cache does not hold, since the operator watches no pods but its own."""

    unguarded: Sequence[Object] = ()
    """Selected pods that the webhook has never seen."""
    is_opted_in: bool = True
    owners: Sequence[Object] = ()
    """The ReplicaSets and StatefulSets that ask for the serving pods."""


def stored_attachments(cache: Cache, home: str, namespace: str) -> list[Attachment]:
    return read_attachments(cache.find(kinds.CONFIG_MAP, "attached in", home, namespace))


class Members:
    def __init__(
        self, pods: Sequence[Object], own: list[Attachment], others: list[Attachment], model: str
    ) -> None:
        self.all: list[Object] = []
        self.contested: dict[str, str] = {}
        """Each selected pod that belongs to another model, with that model's name."""
        known = {model, *(each.model for each in others)}
        for pod in pods:
            labels = read.labels_of(pod)
            owner = labels.get(names.MODEL_LABEL)
            if owner not in known:
                owner = found.model if (found := claimant([*own, *others], labels)) else None
            if owner == model:
                self.all.append(pod)
            elif owner and read.is_live(pod) and claimant(own, labels):
                self.contested[read.name_of(pod)] = owner
        self.live = list(filter(read.is_live, self.all))
        self.workers: list[Object] = []
        self.servers: list[Object] = []
        for pod in self.live:
            (self.workers if any(each.is_worker(pod) for each in own) else self.servers).append(pod)
