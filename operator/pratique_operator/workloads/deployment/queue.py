"""Reads how a model's queue stands, and removes it in an order that loses no request."""

from pratique_operator import kinds, names
from pratique_operator.kinds import dig, seconds_of
from pratique_operator.runtime.cache import Cache
from pratique_operator.workloads.deployment.state import DeploymentState

PODS = 2
START_SECONDS = 180
"""Its node may have to pull the image."""
REFUSED_SECONDS = 10
"""A quota may be about to count another pod out."""


def leads_to_queue(cache: Cache, namespace: str, service: str, model: str) -> bool:
    found = cache.get(kinds.SERVICE, namespace, service)
    return bool(dig(found, "metadata", "annotations", names.QUEUED_ANNOTATION) == model)


class QueueState:
    def __init__(self, cache: Cache, namespace: str, model: str, now: float) -> None:
        self._cache, self._namespace, self._model, self._now = cache, namespace, model, now
        self._deployment = DeploymentState(cache, namespace, model, names.queue_name(model))
        self.is_in_front = leads_to_queue(cache, namespace, model, model)
        """The model's Service leads to it."""
        ready = self._deployment.status.get("readyReplicas", 0)
        self.is_ready = ready >= (1 if self.is_in_front else self._deployment.replicas or 1)
        """A pod of its own that still waited for room would take that which the model's pod leaves."""

    @property
    def replicas(self) -> int:
        """It makes do with one pod where there is no room for the second."""
        state = self._deployment
        if state.body is None:
            return PODS
        is_short = not (self.is_ready or self.is_in_front) and self._obstacle
        return 1 if is_short else state.replicas or PODS

    @property
    def failure(self) -> str | None:
        """Why it will not take over, once that is plain."""
        status = self._deployment.status
        is_starting = status.get("replicas") and self._age <= START_SECONDS
        return None if self.is_in_front or status.get("readyReplicas") or is_starting else self._obstacle

    @property
    def _obstacle(self) -> str | None:
        trouble = self._deployment.trouble
        if trouble and self._age > REFUSED_SECONDS:
            return trouble[1]
        return f"it was not ready within {START_SECONDS} seconds" if self._age > START_SECONDS else None

    @property
    def _age(self) -> float:
        body = self._deployment.body
        return self._now - seconds_of(body["metadata"]["creationTimestamp"]) if body else 0

    def leftovers(self, *, is_stopped: bool) -> list[tuple[kinds.Kind, str]]:
        """Its pod goes once no Service leads to it, and what the pod needs goes once it has drained.

        If the model `is_stopped`, the way to its pods goes at once, which tells the queue to wait no longer.
        """
        dependants = self._cache.find(kinds.MODEL_DEPLOYMENT, "fallback", self._namespace, self._model)
        services = (self._model, *(names.service_name(each, "production") for each in dependants))
        if any(leads_to_queue(self._cache, self._namespace, each, self._model) for each in services):
            return []
        pods = self._cache.find(kinds.POD, "model", self._namespace, self._model)
        to_pods = (kinds.SERVICE, names.config_name(self._model))
        if self._deployment.body or any(names.is_queue(pod) for pod in pods):
            return [(kinds.DEPLOYMENT, names.queue_name(self._model)), *[to_pods] * is_stopped]
        policies = ((kinds.NETWORK_POLICY, name) for name in names.queue_policy_names(self._model))
        return [to_pods, *policies]
