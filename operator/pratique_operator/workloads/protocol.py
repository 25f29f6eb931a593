"""What the reconcilers need from whatever runs a model's pods. Each kind of workload is a module here."""

from typing import NamedTuple, Protocol

from pratique.ledger.service.messages import Fence
from pratique.records.base import Lane
from pratique_operator.kinds import Object
from pratique_operator.manifests.common import ProfileKeys
from pratique_operator.resources.model_deployment import ModelDeploymentSpec
from pratique_operator.revisions import Revision, Roles
from pratique_operator.runtime.writes import Changes


class Pods(NamedTuple):
    """What a workload is running in one lane."""

    wanted: int = 0
    existing: int = 0
    ready: int = 0
    rolled_out: str | None = None
    """The revision that every wanted pod runs, once they are all ready and no other is left."""
    trouble: tuple[str, str] | None = None
    """The reason and the message, if the rollout cannot go on."""
    is_queued: bool = False
    """Requests reach these pods through a queue, which holds them while none is ready."""


class Trial(NamedTuple):
    """How a candidate's pods stand beside the serving revision's."""

    is_waiting: bool = False
    """The candidate cannot start yet: there are no replicas, or an earlier rollout is still going on."""
    is_alone: bool = False
    """The serving revision has no pod that is ready or on its way."""
    is_ready: bool = False
    failure: str | None = None
    """Why the candidate will never run."""
    load_seconds: float | None = None
    """Where the candidate has the only replica's place, how long that replica took to start."""
    setup_seconds: float = 0
    """What the candidate has spent there before its server could start. It is endless until that is known."""
    is_awaited: bool = False
    """An owner has stopped every other pod, so the candidate's own sidecar holds requests for the verdict."""


class Placement(NamedTuple):
    """Which revisions the gate allows to run, and where."""

    roles: Roles
    revisions: dict[str, Revision]
    """By id, those whose specs are known."""
    settings: ModelDeploymentSpec
    """The spec to take the rollout's settings from."""
    replicas: int
    keys: ProfileKeys
    fence: Fence
    has_fallback: bool = False


class Workload(Protocol):
    @property
    def replicas(self) -> int:
        """How many pods are asked for, whether or not the gate allows them."""

    def observe(self, lane: Lane) -> Pods:
        """Reads the lane's pods from the cache."""

    def observe_trial(self, serving: str, candidate: str, *, is_serving_known: bool) -> Trial:
        """Reads the two revisions' pods from the cache. `is_serving_known` says that its spec was kept."""

    def render(self, placement: Placement) -> Changes:
        """Returns the changes that run each revision in its place."""

    def is_queued(self, placement: Placement) -> bool:
        """Whether the model's Service should lead to a queue that `render` runs."""

    def stop(self) -> Changes:
        """Returns the changes that end the production pods. They must not depend on a valid spec."""

    @staticmethod
    def owns(pod: Object) -> bool:
        """Whether this kind of workload made the pod, so that the ledger can trust its labels."""
