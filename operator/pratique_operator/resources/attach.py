"""The parts of a ModelDeployment that guard pods which another controller owns."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from pratique.schema import Schema
from pratique_operator.resources.common import rules

LabelValue = Annotated[str, Field(pattern=r"^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$", max_length=63)]


class LabelRequirement(Schema):
    key: str = Field(pattern=r"^[A-Za-z0-9][-A-Za-z0-9_./]*$", max_length=317)
    """The label."""
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    """How it is tested."""
    values: list[LabelValue] = Field(default=[], max_length=64)
    """For In and NotIn."""


class LabelSelector(Schema):
    model_config = ConfigDict(
        json_schema_extra=rules(
            (
                "has(self.matchLabels) && size(self.matchLabels) > 0 "
                "|| has(self.matchExpressions) && size(self.matchExpressions) > 0",
                "an empty selector would select every pod in the namespace",
            )
        )
    )

    match_labels: dict[str, LabelValue] = {}
    """Labels that a pod must have."""
    match_expressions: list[LabelRequirement] = Field(default=[], max_length=16)
    """Requirements that its labels must meet."""


class Attach(Schema):
    selector: LabelSelector
    """The pods that serve the model. They must come from one pod template."""
    container: str | None = Field(default=None, min_length=1, max_length=63)
    """The model server's container, if there are several."""
    takeover: Literal["Auto", "Redirect", "Move"] = "Auto"
    """How the sidecar gets the server's port. Redirect needs NET_ADMIN in an init container. Move rewrites
    the server's port option. Auto moves under Pod Security, on OpenShift or beside a proxy."""
    workers: LabelSelector | None = None
    """Pods that serve no clients, and stop with the model. A LeaderWorkerSet's need no listing."""


class AttachedStatus(Schema):
    guarded: int = 0
    """Pods whose port leads through the sidecar alone."""
    gated: int = 0
    """Pods that wait behind the scheduling gate, workers included."""
    need_restart: list[str] = []
    """Pods that have no sidecar yet, or one with outdated settings."""
    bypassed: list[str] = []
    """Pods whose traffic can go round the sidecar. The condition Guarded says how."""
