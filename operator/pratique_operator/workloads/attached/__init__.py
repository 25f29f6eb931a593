"""Guards a model in pods that another controller owns. It never writes that controller's objects."""

from functools import cached_property

from msgspec.structs import replace

from pratique.records.base import Lane
from pratique_operator import kinds, names
from pratique_operator.kinds import Object, dig
from pratique_operator.manifests.common import Installation, ProfileKeys, profile_keys
from pratique_operator.manifests.model import kept_revision, read_config_map
from pratique_operator.resources.model_deployment import ModelDeploymentSpec
from pratique_operator.revisions import Revision
from pratique_operator.runtime.cache import Cache
from pratique_operator.runtime.writes import Changes
from pratique_operator.workloads import pod_health
from pratique_operator.workloads.attached import pods as read
from pratique_operator.workloads.attached.attachment import Attachment
from pratique_operator.workloads.attached.behaviour import behaviour_of
from pratique_operator.workloads.attached.coverage import Coverage, coverage_of
from pratique_operator.workloads.attached.decisions import asked_revision, moves
from pratique_operator.workloads.attached.state import Members, Surroundings, stored_attachments
from pratique_operator.workloads.protocol import Placement, Pods, Trial

ROUTER_ROUTES = ("/is_sleeping", "/ping", "/v2/health/*", "/get_model_info", "/metrics/")
"""What routers ask a server besides its answers. None of these generates text."""
_STILL_SERVING = "Its pods had not stopped serving."


class AttachedWorkload:
    def __init__(
        self, cache: Cache, installation: Installation, model: Object, now: float, surroundings: Surroundings
    ) -> None:
        namespace, name = model["metadata"]["namespace"], model["metadata"]["name"]
        self._model, self._installation, self._now = model, installation, now
        self._surroundings = surroundings
        self._config_map = cache.get(kinds.CONFIG_MAP, namespace, names.config_name(name))
        self._stored = read_config_map(self._config_map)
        keys = profile_keys(self._stored.fence) if self._stored else ProfileKeys()
        self._attachment = Attachment.of(model, installation, keys)
        stored = stored_attachments(cache, installation.namespace, namespace)
        self._earlier = [each for each in stored if each.model == name and each.name != self._attachment.name]
        is_held = any(each.is_held for each in stored if each.model == name)
        self._members = Members(
            [*cache.find(kinds.POD, "attached", namespace), *surroundings.unguarded],
            [replace(self._attachment, is_held=is_held), *self._earlier],
            [each for each in stored if each.model != name],
            name,
        )

    @property
    def replicas(self) -> int:
        """An owner of another kind shows only its pods, and may be about to replace one that is ending."""
        asked = sum(each["spec"]["replicas"] for each in self._surroundings.owners)
        is_ending = any("deletionTimestamp" in pod["metadata"] for pod in self._members.all)
        return max(len(self._lane("production")), asked, int(is_ending))

    @cached_property
    def coverage(self) -> Coverage:
        is_installed, is_opted_in = self._installation.has_webhook, self._surroundings.is_opted_in
        return coverage_of(
            self._members, self._attachment, is_installed=is_installed, is_opted_in=is_opted_in
        )

    def asked(self, spec: ModelDeploymentSpec) -> Revision | None:
        """Returns the revision that the owner asks for. With no pod left, that is the last one."""
        fence, serving = (self._stored.fence, self._stored.roles.serving) if self._stored else (None, "")
        revision = asked_revision(self._members.all, fence, serving)
        pods = [pod for pod in self._members.all if revision and read.revision_label(pod) == revision]
        if not (revision and pods):
            return kept_revision(self._config_map, revision or "")
        update: Object = {"template": behaviour_of(min(pods, key=read.name_of))}
        if fence and revision not in (serving, fence.revision) and any(map(self._is_serving, pods)):
            # A rollback in the middle of a rollout. To verify these pods would take them out of service.
            update["release"] = spec.release.model_copy(update={"skip": _STILL_SERVING})
        return Revision(revision, spec.model_copy(update=update), {})

    def observe(self, lane: Lane) -> Pods:
        pods = self._lane(lane)
        started = [pod for pod in pods if not read.is_gated(pod)]
        ready = list(filter(read.is_answering if lane == "probation" else self._is_serving, started))
        trouble = (self.coverage.trouble or self._lack_of_pods()) if lane == "production" else None
        revisions = set(map(read.revision_label, pods))
        if lane == "production" and not pods and self._stored:
            revisions = {self._stored.roles.serving or None}
        is_done = len(ready) == len(pods) and len(revisions) == 1
        return Pods(len(pods), len(started), len(ready), revisions.pop() if is_done else None, trouble)

    def observe_trial(self, serving: str, candidate: str, *, is_serving_known: bool) -> Trial:
        old, new = (
            [pod for pod in self._lane("production") if read.revision_label(pod) == revision]
            for revision in (serving, candidate)
        )
        # An old ReplicaSet that still asks for a pod is only replacing it.
        is_last_left = len(new) == len(self._lane("production")) and len(self._surroundings.owners) <= 1
        return Trial(
            is_waiting=not new,
            is_alone=bool(new) and all(map(pod_health.is_stuck, old)),
            is_ready=any(map(read.is_ready, new)),
            # Its pods turn ready for this, so every way into them must lead through the sidecar.
            is_awaited=bool(new) and is_last_left and not self.coverage.trouble,
            failure=next(filter(None, (pod_health.failure(pod, self._now) for pod in new)), None),
        )

    def render(self, placement: Placement) -> Changes:
        if not self._installation.has_webhook:
            return Changes()
        fence, roles = placement.fence, placement.roles
        decided = moves(self._members.servers, self._members.workers, fence, roles)
        is_held = fence.phase != "Active"
        attachment = replace(
            Attachment.of(self._model, self._installation, placement.keys),
            is_held=is_held,
            # While probation lacks a pod, the next new one must wait to be chosen.
            serving=None if is_held or decided.lacks_probation_pod else roles.serving,
        )
        changes = Changes(apply=[attachment.config_map()], delete=decided.remove)
        if not is_held:
            changes.delete += [each.config_map() for each in self._earlier]
        on_probation = dict.fromkeys((names.ROLE_LABEL, names.LANE_LABEL), "probation")
        changes.patch += [(pod, _without_gate(pod, on_probation)) for pod in decided.try_out]
        changes.patch += [(pod, _without_gate(pod, {})) for pod in decided.release]
        return changes

    def is_queued(self, placement: Placement) -> bool:
        return False  # The owner's Service leads to the pods, and its own rollout decides their number.

    def stop(self) -> Changes:
        """The webhook is told first, so that the pods' replacements wait. `render` stops the workers."""
        if not self._installation.has_webhook:
            return Changes()
        held = [replace(each, is_held=True).config_map() for each in (self._attachment, *self._earlier)]
        return Changes(apply=held, delete=[pod for pod in self._lane("production") if not read.is_gated(pod)])

    @staticmethod
    def owns(pod: Object) -> bool:
        return read.has_sidecar(pod)

    def _is_serving(self, pod: Object) -> bool:
        """A candidate that holds requests is ready too."""
        withheld = self._stored.fence.withheld if self._stored else []
        return read.is_ready(pod) and read.revision_label(pod) not in withheld

    def _lack_of_pods(self) -> tuple[str, str] | None:
        for owner in self._surroundings.owners:
            for each in dig(owner, "status", "conditions", default=[]):
                if each.get("reason") == "FailedCreate":
                    return each["reason"], each["message"]
        has_had_pod = self._members.all or (self._stored and self._stored.roles.serving)
        return None if has_had_pod else ("Progressing", self.coverage.summary)

    def _lane(self, lane: Lane) -> list[Object]:
        return [pod for pod in self._members.servers if read.is_on_probation(pod) == (lane == "probation")]


def _without_gate(pod: Object, labels: dict[str, str]) -> Object:
    gates = [each for each in dig(pod, "spec", "schedulingGates") if each["name"] != names.SCHEDULING_GATE]
    return {"metadata": {"labels": labels}, "spec": {"schedulingGates": gates}}
