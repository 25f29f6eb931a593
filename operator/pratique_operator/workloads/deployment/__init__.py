"""Runs a model as Deployments that the operator owns: one for production, and one during probation."""

from pratique.records.base import Lane
from pratique_operator import kinds, names
from pratique_operator.kinds import Object, controller_of, dig, seconds_of, timestamp
from pratique_operator.manifests.common import Installation, model_metadata, selector
from pratique_operator.manifests.gpus import Devices, claim_templates_in, gpus_of
from pratique_operator.manifests.model import isolates, network_policy
from pratique_operator.manifests.pod import pod_template
from pratique_operator.revisions import Revision
from pratique_operator.runtime.cache import Cache
from pratique_operator.runtime.writes import Changes, Copy
from pratique_operator.template import config_maps_in
from pratique_operator.workloads import pod_health
from pratique_operator.workloads.deployment import rollout
from pratique_operator.workloads.deployment.state import DeploymentState, is_stalled
from pratique_operator.workloads.protocol import Placement, Pods, Trial

BORROW_AFTER_SECONDS = 30
NEW_NODE_SECONDS = 900
# The place is free once the old pod has drained, which takes two minutes at most by default.
BORROWED_IN_VAIN_SECONDS = 300


class DeploymentWorkload:
    def __init__(self, cache: Cache, installation: Installation, model: Object, now: float) -> None:
        self._cache, self._installation, self._model, self._now = cache, installation, model, now
        self._namespace, self._name = model["metadata"]["namespace"], model["metadata"]["name"]
        self._production = self._state("production")

    @property
    def replicas(self) -> int:
        return int(self._model["spec"]["replicas"])

    def observe(self, lane: Lane) -> Pods:
        state = self._state(lane)
        is_done = state.has_replaced_all and state.status.get("availableReplicas", 0) == state.replicas
        existing, ready = state.status.get("replicas", 0), state.status.get("readyReplicas", 0)
        return Pods(state.replicas, existing, ready, state.revision if is_done else None, state.trouble)

    def observe_trial(self, serving: str, candidate: str, *, is_serving_known: bool) -> Trial:
        state, replicas = self._production, self.replicas
        can_go_back = is_serving_known or bool(state.replica_sets(serving))
        if not replicas or (can_go_back and not state.can_try(serving, candidate, replicas)):
            return Trial(is_waiting=True)
        old_pods, is_tried = state.pods(serving), state.revision == candidate
        is_down = bool(old_pods) and all(map(pod_health.is_stuck, old_pods))
        return Trial(
            is_alone=is_down or (is_tried and not state.running(serving)),
            is_ready=any(each["status"].get("readyReplicas") for each in state.running(candidate)),
            failure=self._failure(candidate) if is_tried else None,
        )

    def render(self, placement: Placement) -> Changes:
        changes, roles = Changes(), placement.roles
        serving = self._template(placement, roles.serving) or self._production.past_template(roles.serving)
        if not self._add_trial(changes, placement, can_go_back=serving is not None):
            if serving:
                self._add(changes, "production", serving, placement.replicas, self._settings(placement))
                changes.scale += [(each, 0) for each in self._production.abandoned(roles.serving)]
            else:
                changes.scale += self.stop().scale
        if probation := self._template(placement, roles.probation, "probation"):
            # Probation may have only one GPU to run on.
            settings = rollout.ordinary(placement.settings) | {"strategy": {"type": "Recreate"}}
            self._add(changes, "probation", probation, 1, settings)
        else:
            name = names.workload_name(self._name, "probation")
            changes.remove += [(kinds.DEPLOYMENT, name), (kinds.NETWORK_POLICY, names.config_name(name))]
        self._keep_config(changes, placement, config_maps_in([serving, changes.apply]))
        return changes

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
        # The last pod that serves is kept until the comparison has no more use for it.
        may_borrow = replicas > 1 or roles.is_canary or roles.has_serving_answered
        is_borrowing = state.is_borrowing(candidate.id) or (
            may_borrow and self._lacks_room(placement, candidate)
        )
        has_place = is_borrowing or not rollout.has_no_spare(placement.settings)
        if not (has_place and state.can_try(roles.serving, candidate.id, replicas)):
            return False
        percent = placement.settings.release.canary_percent
        pods = rollout.canary_pods(replicas, percent) if roles.is_canary and not is_borrowing else 1
        self._add(changes, "production", template, replicas, rollout.stalled(pods, is_borrowing=is_borrowing))
        if is_borrowing:
            since = state.borrowed_at if state.is_borrowing(candidate.id) else None
            changes.apply[-1]["metadata"]["annotations"] = {
                names.BORROWED_ANNOTATION: since or timestamp(self._now)
            }
        if (state.revision, state.replicas) == (candidate.id, replicas):
            changes.scale += state.rebalanced(roles.serving, replicas - is_borrowing, pods)
        return True

    def _add(self, changes: Changes, lane: Lane, template: Object, replicas: int, settings: Object) -> None:
        name = names.workload_name(self._name, lane)
        policies = self._cache.find(kinds.NETWORK_POLICY, "namespace", self._namespace)
        # Policies add up, so beside one that already isolates these pods, ours would open the sidecar to all.
        if any(isolates(policy, template["metadata"]["labels"]) for policy in policies):
            changes.remove.append((kinds.NETWORK_POLICY, names.config_name(name)))
        else:
            changes.apply.append(network_policy(self._model, lane))
        spec = {
            "replicas": replicas,
            "selector": {"matchLabels": selector(self._name, lane)},
            "template": template,
        }
        changes.apply.append(kinds.DEPLOYMENT.new(model_metadata(self._model, name), spec=spec | settings))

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

    def _lacks_room(self, placement: Placement, candidate: Revision) -> bool:
        settings, serving = placement.settings, placement.revisions.get(placement.roles.serving)
        if settings.release.borrow != "Auto" or rollout.has_no_spare(settings):
            return rollout.has_no_spare(settings)
        pods = self._production.pods(candidate.id)
        is_larger = serving and gpus_of(candidate.spec) > gpus_of(serving.spec)
        if is_larger or not all(map(pod_health.is_stuck, pods)):
            return False
        is_over_quota = any("exceeded quota" in each for each in self._production.refusals(candidate.id))
        waited = max((pod_health.seconds_without_room(pod, self._now) for pod in pods), default=0)
        patience = NEW_NODE_SECONDS if any(map(self._production.awaits_node, pods)) else BORROW_AFTER_SECONDS
        return is_over_quota or waited >= patience

    def _failure(self, candidate: str) -> str | None:
        state, pods = self._production, self._production.pods(candidate)
        waited = min((pod_health.seconds_without_room(pod, self._now) for pod in pods), default=0)
        borrowed_for = self._now - seconds_of(state.borrowed_at) if state.borrowed_at else 0
        if min(waited, borrowed_for) > BORROWED_IN_VAIN_SECONDS:
            return "There is no room for its pod, even in a replica's place."
        refusals = (each for each in state.refusals(candidate) if "exceeded quota" not in each)
        is_down = self.replicas == 1 and state.is_borrowing(candidate)
        patience = pod_health.PATIENCE_WHILE_DOWN_SECONDS if is_down else pod_health.PATIENCE_SECONDS
        causes = [
            *(pod_health.failure(pod, self._now, patience) for pod in pods),
            *(f"Its pod is refused: {r}" for r in refusals),
        ]
        return next(filter(None, causes), None)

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
