"""Reads one of a model's Deployments from the cache, with its ReplicaSets and pods."""

import msgspec

from pratique_operator import kinds
from pratique_operator.kinds import Object, controller_of, dig
from pratique_operator.runtime.cache import Cache, is_ours
from pratique_operator.workloads.deployment.rollout import IN_PLACE, NEVER_AVAILABLE


class DeploymentState:
    def __init__(self, cache: Cache, namespace: str, model: str, name: str) -> None:
        self._cache, self._namespace, self._model = cache, namespace, model
        found = cache.get(kinds.DEPLOYMENT, namespace, name)
        self.body = found if found and is_ours(found) else None
        self.spec: Object = dig(self.body, "spec", default={})
        self.status: Object = dig(self.body, "status", default={})
        self.replicas: int = self.spec.get("replicas", 0)
        self.revision: str | None = dig(self.body, "revision")
        """The revision in its template."""

    @property
    def is_current(self) -> bool:
        """Whether its controller has seen its latest spec."""
        return (
            self.body is not None
            and self.status.get("observedGeneration") == self.body["metadata"]["generation"]
        )

    @property
    def has_replaced_all(self) -> bool:
        counts = {self.status.get(count, 0) for count in ("replicas", "updatedReplicas")}
        return self.is_current and counts == {self.replicas}

    @property
    def is_rolled_out(self) -> bool:
        """Every pod is available, and is of its template. A change to another setting does not undo that."""
        counts = {self.status.get(count, 0) for count in ("replicas", "updatedReplicas", "availableReplicas")}
        if counts != {self.replicas} or self.body is None:
            return False
        return self.is_current or [_template_of(each) for each in self.running()] == [_template_of(self.body)]

    @property
    def is_settled(self) -> bool:
        """Whether its rollout has ended, or never will."""
        return self.has_replaced_all or (self.is_current and self.trouble is not None)

    @property
    def is_in_place(self) -> bool:
        return self.spec.get("strategy") == IN_PLACE

    @property
    def trouble(self) -> tuple[str, str] | None:
        for each in self.status.get("conditions", []):
            if each.get("reason") in ("FailedCreate", "ProgressDeadlineExceeded"):
                return each["reason"], each["message"]
        return None

    def can_try(self, serving: str, candidate: str, replicas: int) -> bool:
        """A trial begins only from a Deployment that runs the serving revision and no other."""
        if self.revision == candidate:
            return self.replicas > 0
        return (self.revision, self.replicas) == (serving, replicas) and self.is_settled

    def is_borrowing(self, candidate: str) -> bool:
        return self.revision == candidate and self.is_in_place

    def annotation(self, key: str) -> str | None:
        value: str | None = dig(self.body, "metadata", "annotations", key)
        return value

    def is_ready(self, revision: str) -> bool:
        return any(each["status"].get("readyReplicas") for each in self.running(revision))

    def is_over_quota(self, revision: str) -> bool:
        return any("exceeded quota" in each for each in self.refusals(revision))

    def awaits_node(self, pod: Object) -> bool:
        """Whether an autoscaler or the scheduler is already making room for the pod."""
        announced = self._cache.find(kinds.EVENT, "new node", None, pod["metadata"]["uid"])
        return bool(announced or pod["status"].get("nominatedNodeName"))

    def replica_sets(self, revision: str | None = None) -> list[Object]:
        """Returns those of one revision, or all. The one that ran last comes last."""
        uid = dig(self.body, "metadata", "uid")
        own = (each for each in self._owned(kinds.REPLICA_SET) if controller_of(each).get("uid") == uid)
        return sorted(
            (each for each in own if revision in (None, each["revision"])),
            key=lambda each: (each["spec"]["replicas"], each["metadata"]["creationTimestamp"]),
        )

    def running(self, revision: str | None = None) -> list[Object]:
        return [each for each in self.replica_sets(revision) if each["spec"]["replicas"]]

    def pods(self, revision: str) -> list[Object]:
        owners = {each["metadata"]["uid"] for each in self.running(revision)}
        return [pod for pod in self._owned(kinds.POD) if controller_of(pod).get("uid") in owners]

    def refusals(self, revision: str) -> list[str]:
        """Returns what the API server said when it refused that revision's pods."""
        conditions = (one for each in self.running(revision) for one in each["status"].get("conditions", []))
        return [each["message"] for each in conditions if each.get("reason") == "FailedCreate"]

    def past_template(self, revision: str) -> Object | None:
        """A revision whose spec was not kept can still be run as it ran before."""
        found = [self.body] if self.body and self.revision == revision else self.replica_sets(revision)
        return _template_of(found[-1]) if found else None

    def abandoned(self, serving: str) -> list[Object]:
        """Returns the ReplicaSets of candidates that were not promoted.

        With no spare GPU, Kubernetes would keep one until the pod that needs its GPU was ready.
        """
        if self.revision != serving or not self.is_current:
            return []
        return [each for each in self.running() if each["revision"] != serving and is_stalled(each["spec"])]

    def rebalanced(self, serving: str, old: int, new: int) -> list[tuple[Object, int]]:
        """Kubernetes shares a change of scale between the revisions, and the candidate must get none."""
        if not (self.is_current and (old_sets := self.replica_sets(serving))):
            return []
        lacking = old - sum(each["spec"]["replicas"] for each in old_sets)
        more = [(old_sets[-1], old_sets[-1]["spec"]["replicas"] + lacking)] if lacking > 0 else []
        return more + [(each, new) for each in self.running(self.revision) if each["spec"]["replicas"] > new]

    def _owned(self, kind: kinds.Kind) -> list[Object]:
        found = self._cache.find(kind, "model", self._namespace, self._model)
        return [each for each in found if "deletionTimestamp" not in each["metadata"]]


def is_stalled(spec: Object) -> bool:
    return spec.get("minReadySeconds") == NEVER_AVAILABLE


def _template_of(workload: Object) -> Object:
    template: Object = msgspec.json.decode(workload["template"])
    template["metadata"]["labels"].pop("pod-template-hash", None)
    return template
