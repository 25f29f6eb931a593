"""Runs a model as Deployments that the operator owns: for production, for probation, and for a queue."""

from pratique.records.base import Lane
from pratique_operator import kinds, names
from pratique_operator.kinds import Object, controller_of, dig
from pratique_operator.manifests.common import Installation, model_metadata, selector
from pratique_operator.manifests.gpus import Devices, claim_templates_in
from pratique_operator.manifests.model import isolates, network_policy
from pratique_operator.manifests.pod import pod_template
from pratique_operator.manifests.queue import queue_objects
from pratique_operator.revisions import Revision
from pratique_operator.runtime.cache import Cache
from pratique_operator.runtime.writes import Changes, Copy
from pratique_operator.template import config_maps_in, digest
from pratique_operator.workloads import pod_health
from pratique_operator.workloads.deployment import rollout
from pratique_operator.workloads.deployment.queue import QueueState
from pratique_operator.workloads.deployment.room import Room
from pratique_operator.workloads.deployment.state import DeploymentState, is_stalled
from pratique_operator.workloads.protocol import Placement, Pods, Trial

NUDGE_SECONDS = 5


class DeploymentWorkload:
    def __init__(self, cache: Cache, installation: Installation, model: Object, now: float) -> None:
        self._cache, self._installation, self._model, self._now = cache, installation, model, now
        self._namespace, self._name = model["metadata"]["namespace"], model["metadata"]["name"]
        self._production = self._state("production")
        self._queue = QueueState(cache, self._namespace, self._name, now)
        self._room = Room(model, self._production, self._queue, now)

    @property
    def replicas(self) -> int:
        return int(self._model["spec"]["replicas"])

    def observe(self, lane: Lane) -> Pods:
        state = self._state(lane)
        existing, ready = state.status.get("replicas", 0), state.status.get("readyReplicas", 0)
        rolled_out, is_queued = state.revision if state.is_rolled_out else None, self._queue.is_in_front
        return Pods(state.replicas, existing, ready, rolled_out, state.trouble, is_queued)

    def observe_trial(self, serving: str, candidate: str, *, is_serving_known: bool) -> Trial:
        state, replicas = self._production, self.replicas
        can_go_back = is_serving_known or bool(state.replica_sets(serving))
        if not replicas or (can_go_back and not self._room.can_try(serving, candidate, replicas)):
            return Trial(is_waiting=True)
        old_pods, is_tried = state.pods(serving), state.revision == candidate
        is_down = bool(old_pods) and all(map(pod_health.is_stuck, old_pods))
        load = state.annotation(names.LOAD_ANNOTATION) if is_tried and replicas == 1 else None
        return Trial(
            is_alone=is_down or (is_tried and not state.running(serving)),
            is_ready=state.is_ready(candidate),
            failure=self._room.failure(candidate),
            load_seconds=None if load is None else float(load),
            setup_seconds=0 if load is None else self._room.setup_seconds(candidate),
        )

    def render(self, placement: Placement) -> Changes:
        changes, roles = Changes(), placement.roles
        wanted = self._template(placement, roles.serving)
        serving = wanted or self._production.past_template(roles.serving)
        if not self._add_trial(changes, placement, can_go_back=serving is not None):
            if serving is None:
                changes.scale += self.stop().scale
            elif not (wanted and self._room.is_restart_due(placement, wanted) and self._room.awaits_queue):
                self._add(changes, "production", serving, placement.replicas, self._settings(placement))
                changes.scale += [(each, 0) for each in self._production.abandoned(roles.serving)]
        if serving and self._room.wants_queue(placement, wanted):
            pods = self._queue.replicas
            changes.apply += queue_objects(self._installation, self._model, serving, self._policies, pods)
        else:
            changes.remove += self._queue.leftovers(is_stopped=not placement.replicas)
        if probation := self._template(placement, roles.probation, "probation"):
            # Probation may have only one GPU to run on.
            settings = rollout.ordinary(placement.settings) | {"strategy": {"type": "Recreate"}}
            self._add(changes, "probation", probation, 1, settings)
        else:
            name = names.workload_name(self._name, "probation")
            changes.remove += [(kinds.DEPLOYMENT, name), (kinds.NETWORK_POLICY, names.config_name(name))]
        self._keep_config(changes, placement, config_maps_in([serving, changes.apply]))
        return changes

    def is_queued(self, placement: Placement) -> bool:
        is_up = self._queue.is_ready or self._queue.is_in_front
        return is_up and self._room.wants_queue(placement, self._template(placement, placement.roles.serving))

    def stop(self) -> Changes:
        state = self._production
        return Changes(scale=[(state.body, 0)] if state.body and state.replicas else [])

    @staticmethod
    def owns(pod: Object) -> bool:
        return controller_of(pod).get("kind") == "ReplicaSet"

    def _add_trial(self, changes: Changes, placement: Placement, *, can_go_back: bool) -> bool:
        """Runs the candidate beside the serving revision. Returns False if there is none, or it must wait."""
        state, roles, replicas = self._production, placement.roles, placement.replicas
        candidate = placement.revisions.get(roles.candidate or "")
        if not (candidate and replicas and (template := self._template(placement, candidate.id))):
            return False
        if not can_go_back:
            # Nothing is left of the serving revision, as after the namespace was made again.
            self._add(
                changes, "production", template, replicas if roles.is_canary else 1, self._settings(placement)
            )
            return True
        is_borrowing = self._room.is_borrowed(placement, candidate)
        has_place = is_borrowing or not rollout.has_no_spare(placement.settings)
        if not (has_place and self._room.can_try(roles.serving, candidate.id, replicas)):
            return False
        replicas = self._room.places(placement, candidate.id)
        percent = placement.settings.release.canary_percent
        pods = rollout.canary_pods(replicas, percent) if roles.is_canary and not is_borrowing else 1
        self._add(changes, "production", template, replicas, rollout.stalled(pods, is_borrowing=is_borrowing))
        if is_borrowing:
            changes.apply[-1]["metadata"]["annotations"] |= self._room.annotations(
                roles.serving, candidate.id
            )
        if (state.revision, state.replicas) == (candidate.id, replicas):
            changes.scale += state.rebalanced(roles.serving, replicas - is_borrowing, pods)
        return True

    @property
    def _policies(self) -> list[Object]:
        return self._cache.find(kinds.NETWORK_POLICY, "namespace", self._namespace)

    def _add(self, changes: Changes, lane: Lane, template: Object, replicas: int, settings: Object) -> None:
        name = names.workload_name(self._name, lane)
        # Policies add up, so beside one that already isolates these pods, ours would open the sidecar to all.
        if any(isolates(policy, template["metadata"]["labels"]) for policy in self._policies):
            changes.remove.append((kinds.NETWORK_POLICY, names.config_name(name)))
        else:
            changes.apply.append(network_policy(self._model, lane))
        spec = {
            "replicas": replicas,
            "selector": {"matchLabels": selector(self._name, lane)},
            "template": template,
        }
        state, metadata = self._production, model_metadata(self._model, name)
        metadata["annotations"] = {names.TEMPLATE_ANNOTATION: digest(template)}
        is_awaited = lane == "production" and (state.is_in_place or self._queue.is_in_front)
        if is_awaited and state.is_over_quota(state.revision or ""):
            # A ReplicaSet that a quota has refused waits ever longer to try again, unless it is changed.
            metadata["annotations"][names.NUDGE_ANNOTATION] = str(int(self._now // NUDGE_SECONDS))
        changes.apply.append(kinds.DEPLOYMENT.new(metadata, spec=spec | settings))

    def _keep_config(self, changes: Changes, placement: Placement, wanted: set[str]) -> None:
        """Each revision mounts its own copies of its ConfigMaps, or an edit would reach the serving pods."""
        for revision in placement.revisions.values():
            for source, name in revision.config_copies(self._name).items():
                if name in wanted and (digest := revision.config[source]):
                    changes.copy.append(Copy(source, digest, model_metadata(self._model, name)))
        kept = wanted.union(*(each["config"] for each in self._production.running()))
        owned = self._cache.find(kinds.CONFIG_MAP, "model", self._namespace, self._name)
        copies = (each["metadata"]["name"] for each in owned if each.get("immutable"))
        changes.remove += [(kinds.CONFIG_MAP, name) for name in copies if name not in kept]

    def _settings(self, placement: Placement) -> Object:
        """A rollout that was stalled keeps two of its settings for a while after that."""
        settings, state = rollout.ordinary(placement.settings), self._production
        if state.is_in_place and (is_stalled(state.spec) or not state.is_settled):
            # There was no room for one more pod, and there is none until the rollout ends.
            settings["strategy"] = rollout.IN_PLACE
        is_catching_up = state.status.get("availableReplicas", 0) < state.status.get("readyReplicas", 0)
        if state.spec.get("progressDeadlineSeconds") == rollout.NO_DEADLINE and is_catching_up:
            # Until Kubernetes has noted some progress, it would count the canary's time towards the deadline.
            settings["progressDeadlineSeconds"] = rollout.NO_DEADLINE
        return settings

    def _template(
        self, placement: Placement, revision: str | None, lane: Lane = "production"
    ) -> Object | None:
        if (known := placement.revisions.get(revision or "")) is None:
            return None
        spec = known.with_config_copies(self._name)
        devices = self._devices(known)
        return pod_template(self._installation, self._model, spec, known.id, lane, placement.keys, devices)

    def _devices(self, revision: Revision) -> Devices:
        if not (named := claim_templates_in(dig(revision.spec.template, "spec"))):
            return Devices()
        templates = (self._cache.get(kinds.CLAIM_TEMPLATE, self._namespace, name) for name in named)
        running = dig(self._production.past_template(revision.id), "spec", "initContainers", default=[{}])[-1]
        shared = dig(running, "resources", "claims", default=[])
        return Devices(list(filter(None, templates)), self._cache.all_of(kinds.DEVICE_CLASS), shared)

    def _state(self, lane: Lane) -> DeploymentState:
        return DeploymentState(
            self._cache, self._namespace, self._name, names.workload_name(self._name, lane)
        )
