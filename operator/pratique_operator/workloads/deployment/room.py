"""Decides whether a candidate has room to run, and when it may take a replica's place."""

from pratique_operator import names
from pratique_operator.kinds import Object, seconds_of, timestamp
from pratique_operator.manifests.gpus import gpus_of
from pratique_operator.resources.model_deployment import ModelDeploymentSpec
from pratique_operator.revisions import Revision
from pratique_operator.template import digest
from pratique_operator.workloads import pod_health
from pratique_operator.workloads.deployment import rollout
from pratique_operator.workloads.deployment.queue import QueueState
from pratique_operator.workloads.deployment.state import DeploymentState
from pratique_operator.workloads.protocol import Placement

BORROW_AFTER_SECONDS = 30
NEW_NODE_SECONDS = 900
# The place is free once the old pod has drained, which takes two minutes at most by default.
BORROWED_IN_VAIN_SECONDS = 300


class Room:
    def __init__(self, model: Object, production: DeploymentState, queue: QueueState, now: float) -> None:
        self._model, self._production, self._queue, self._now = model, production, queue, now

    def can_try(self, serving: str, candidate: str, replicas: int) -> bool:
        """Requests that waited through one release are answered before the next may take the place."""
        state = self._production
        is_back = (
            state.is_ready(serving) or state.trouble or any(map(pod_health.is_stuck, state.pods(serving)))
        )
        is_awaited = self._queue.is_in_front and state.revision != candidate and not is_back
        return state.can_try(serving, candidate, replicas) and not is_awaited

    def is_borrowed(self, placement: Placement, candidate: Revision) -> bool:
        if self._production.is_borrowing(candidate.id):
            return True
        may_borrow = placement.replicas > 1 or self._can_spare_last_pod(placement)
        return may_borrow and self._lacks_room(placement, candidate)

    def places(self, placement: Placement, candidate: str) -> int:
        """Scaling down to the one place that is borrowed waits, as taking it would."""
        state = self._production
        is_down_to_last = placement.replicas == 1 and state.replicas > 1 and state.is_borrowing(candidate)
        return 2 if is_down_to_last and not self._can_spare_last_pod(placement) else placement.replicas

    def is_restart_due(self, placement: Placement, template: Object) -> bool:
        """Whether the serving revision's template has changed, and its only pod must stop to follow it."""
        state, serving = self._production, placement.roles.serving
        is_only = (placement.replicas, state.replicas, state.revision) == (1, 1, serving)
        if not (is_only and rollout.allows_no_surge(placement.settings) and state.is_ready(serving)):
            return False
        return state.annotation(names.TEMPLATE_ANNOTATION) != digest(template)

    @property
    def awaits_queue(self) -> bool:
        return not (self._queue.is_in_front and self._queue.is_ready) and self._queue.failure is None

    def wants_queue(self, placement: Placement, template: Object | None) -> bool:
        """It starts before the only replica stops, and stays through the canary, which may be taken back."""
        state, roles, replicas = self._production, placement.roles, placement.replicas
        candidate = placement.revisions.get(roles.candidate or "") if replicas == 1 else None
        if template and self.is_restart_due(placement, template):
            return True
        if self._queue.is_in_front:
            is_back = (
                state.revision == roles.serving
                and state.has_replaced_all
                and state.status.get("readyReplicas")
            )
            is_staying = is_back or (state.is_current and state.replicas > 1)
            return bool(replicas and (candidate or not (is_staying and state.is_ready(roles.serving))))
        if candidate is None or placement.has_fallback or not state.is_ready(roles.serving):
            return False
        if state.is_borrowing(candidate.id):
            return state.replicas > 1
        return self._lacks_room(placement, candidate)

    def annotations(self, serving: str, candidate: str) -> dict[str, str]:
        """Returns the annotations that keep what was known when the place was taken."""
        state = self._production
        load = max(map(pod_health.load_seconds, state.pods(serving)), default=0)
        fresh = {names.BORROWED_ANNOTATION: timestamp(self._now), names.LOAD_ANNOTATION: str(round(load))}
        is_taken = state.is_borrowing(candidate)
        return {key: (is_taken and state.annotation(key)) or value for key, value in fresh.items()}

    def setup_seconds(self, candidate: str) -> float:
        """How long the candidate took, in a borrowed place, to pull images and run init containers."""
        since = seconds_of(self._production.annotation(names.BORROWED_ANNOTATION) or timestamp(self._now))
        ends = map(pod_health.setup_end, self._production.pods(candidate))
        return max([since, *ends]) - since

    def failure(self, candidate: str) -> str | None:
        """Says why the candidate will never run, once that is plain."""
        is_tried = self._production.revision == candidate
        return (self._failure_to_run(candidate) if is_tried else None) or self._lack_of_queue(candidate)

    def _failure_to_run(self, candidate: str) -> str | None:
        state, pods = self._production, self._production.pods(candidate)
        waited = min((pod_health.seconds_without_room(pod, self._now) for pod in pods), default=0)
        since = state.annotation(names.BORROWED_ANNOTATION)
        borrowed_for = self._now - seconds_of(since) if since else 0
        if (
            min(borrowed_for if state.is_over_quota(candidate) else waited, borrowed_for)
            > BORROWED_IN_VAIN_SECONDS
        ):
            return "There is no room for its pod, even in a replica's place."
        refusals = (each for each in state.refusals(candidate) if "exceeded quota" not in each)
        is_alone = self._model["spec"]["replicas"] == 1 and state.is_borrowing(candidate)
        causes = [
            *(pod_health.failure(pod, self._now, is_alone=is_alone) for pod in pods),
            *(f"Its pod is refused: {r}" for r in refusals),
        ]
        return next(filter(None, causes), None)

    def _lack_of_queue(self, candidate: str) -> str | None:
        """Only a spec that itself rules out a spare pod is worth an outage."""
        cause = None if self._production.is_borrowing(candidate) else self._queue.failure
        if cause is None or rollout.has_no_spare(ModelDeploymentSpec.model_validate(self._model["spec"])):
            return None
        return (
            "It needs the only replica's place, and the small pod that would hold requests meanwhile cannot "
            f"run. Make room for that, or accept an outage with `release.borrow: Always`. The cause: {cause}"
        )

    def _can_spare_last_pod(self, placement: Placement) -> bool:
        """It is kept until the comparison has no more use for it, and its clients have somewhere to go."""
        roles, queue = placement.roles, self._queue
        if not (roles.is_canary or roles.has_serving_answered):
            return False
        if placement.has_fallback or not self._production.is_ready(roles.serving):
            return True
        is_outage_accepted = queue.failure is not None and rollout.has_no_spare(placement.settings)
        return (queue.is_in_front and queue.is_ready) or is_outage_accepted

    def _lacks_room(self, placement: Placement, candidate: Revision) -> bool:
        settings, serving = placement.settings, placement.revisions.get(placement.roles.serving)
        if settings.release.borrow != "Auto" or rollout.has_no_spare(settings):
            return rollout.has_no_spare(settings)
        pods = self._production.pods(candidate.id)
        is_larger = serving and gpus_of(candidate.spec) > gpus_of(serving.spec)
        if is_larger or not all(map(pod_health.is_stuck, pods)):
            return False
        waited = max((pod_health.seconds_without_room(pod, self._now) for pod in pods), default=0)
        patience = NEW_NODE_SECONDS if any(map(self._production.awaits_node, pods)) else BORROW_AFTER_SECONDS
        return self._production.is_over_quota(candidate.id) or waited >= patience
