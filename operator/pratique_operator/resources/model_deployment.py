from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from pratique.profile.judge import SecretRef
from pratique.records.control import Phase
from pratique.schema import Schema
from pratique_operator.kinds import MODEL_DEPLOYMENT
from pratique_operator.names import ADMIN_PORT, SIDECAR_PORT
from pratique_operator.resources.attach import Attach, AttachedStatus
from pratique_operator.resources.common import (
    Column,
    ModelName,
    ObjectName,
    Resource,
    Status,
    Timestamp,
    condition_column,
    rules,
)


class External(Schema):
    url: str = Field(pattern=r"^https?://[^\s/@]+(/\S*)?$", max_length=2048)
    """The hosted API, such as https://api.example.com/v1."""
    secret_ref: SecretRef | None = None
    """Where its API key is kept. Clients then need none."""


class SidecarOptions(Schema):
    resources: dict[str, Any] | None = None
    """Requests and limits, as for a container. Default for each worker: 100m and 256Mi, up to 1 and 1Gi."""
    workers: int = Field(default=1, ge=1, le=32)
    """How many processes relay the pod's traffic. Each can use one core."""
    meter_gpus: bool = True
    """Whether to give the sidecar sight of the pod's GPUs. Turn it off where policy forbids that."""


class ReleaseSettings(Schema):
    skip: str | None = Field(default=None, min_length=1, max_length=500)
    """A reason to send new revisions to canary unverified. It goes on record. A profile can forbid it."""
    prompts: int = Field(default=200, ge=30, le=1000)
    """The most prompts on which the two revisions are compared."""
    verify_seconds: int = Field(default=900, ge=1)
    """The time limit of verification, from the candidate's first answer."""
    alone_seconds: int = Field(default=120, ge=1)
    """A shorter limit for a candidate in the only replica's place, for which requests wait. It has to have
    answered 30 prompts."""
    canary_percent: int = Field(default=10, ge=1, le=50)
    """The canary's share of the pods. It is rounded to whole pods, and is at least one."""
    canary_seconds: int = Field(default=300, ge=0)
    """How long the canary takes traffic before it is promoted."""
    borrow: Literal["Auto", "Always", "Never"] = "Auto"
    """Whether a candidate takes one replica's place. Auto does if `strategy` allows no surge, or after 30
    seconds with no room, unless an autoscaler is adding a node."""


class ModelDeploymentSpec(Schema):
    model_config = ConfigDict(
        json_schema_extra=rules(
            (
                "[has(self.template), has(self.external), has(self.attach)].exists_one(given, given)",
                "give either template or external, or else attach",
            ),
            ("has(self.attach) == has(oldSelf.attach)", "to begin or stop attaching, make the resource anew"),
            ("!has(self.external) || !has(self.serverKeyRef)", "a hosted API's key is external.secretRef"),
            (
                f"!(self.port in [{SIDECAR_PORT}, {ADMIN_PORT}])",
                f"ports {SIDECAR_PORT} and {ADMIN_PORT} belong to the sidecar",
            ),
        )
    )

    profile: ObjectName
    """The DomainProfile that this model is held to, or the name of a built-in profile."""
    purpose: str = Field(default="", max_length=2000)
    """What the system is for, in a sentence or two. Its report opens with this."""
    model: str = Field(min_length=1, max_length=256)
    """The name that clients put in their requests."""
    replicas: int = Field(default=1, ge=0)
    """How many pods serve while the model is admitted. Autoscalers act here, never on the Deployment."""
    port: int = Field(default=8000, ge=1, le=65535)
    """The port that the model server listens on, and that the Service offers."""
    template: dict[str, Any] | None = None
    """A pod template that runs the model server. The operator adds the sidecar."""
    external: External | None = None
    """A hosted API to stand in front of, in place of a template."""
    attach: Attach | None = None
    """Pods that another controller owns, in place of a template. `replicas` and `strategy` go unused."""
    server_key_ref: SecretRef | None = None
    """The server's API key, for releases, probation and audits. By default, the one in the template."""
    strategy: dict[str, Any] | None = None
    """As in a Deployment. With no spare GPU, give `rollingUpdate: {maxSurge: 0, maxUnavailable: 1}`."""
    min_ready_seconds: int | None = Field(default=None, ge=0)
    """As in a Deployment: how long a new pod must be ready before the rollout goes on."""
    progress_deadline_seconds: int | None = Field(default=None, ge=1)
    """As in a Deployment: raise it for a model that takes over ten minutes to load."""
    release: ReleaseSettings = Field(default_factory=ReleaseSettings)
    """How a new revision is tried while the last good one serves."""
    adapters: list[Annotated[str, Field(min_length=1, max_length=256)]] = Field(default=[], max_length=256)
    """Further model names that the server answers to, such as LoRA adapters. Each is quarantined alone."""
    built_in_audits: bool | None = None
    """Whether the built-in audits run once on each revision. They never quarantine. By default they run
    on pods, and not on a hosted API, which would charge for them."""
    fallbacks: list[ModelName] = Field(default=[], max_length=8)
    """ModelDeployments with the same namespace and profile. In quarantine the first admitted one answers."""
    extra_routes: list[Annotated[str, Field(pattern=r"^/\S*$", max_length=256)]] = Field(
        default=[], max_length=64
    )
    """Further paths to relay, unchecked and unscored. `*` ends a prefix. All others are refused."""
    sidecar: SidecarOptions = Field(default_factory=SidecarOptions)
    """Settings for the sidecar's container."""


class TripStatus(Schema):
    source: str
    """traffic, audit, manual, revision or restored."""
    message: str
    """What happened, with the numbers."""
    metric: str | None = None
    """The metric that was past its limit."""
    value: float | None = None
    """What it measured."""
    limit: float | None = None
    """What the profile allows."""
    samples: int | None = None
    """How many observations that rests on."""
    audit: str | None = None
    """The AuditRun that probation runs again."""


class IncidentStatus(Schema):
    id: str
    """What a ReadmissionApproval must name."""
    opened_at: Timestamp
    """When the model was quarantined."""
    revision: str
    """The revision that was quarantined."""
    profile: str
    """The profile that probation is judged by."""
    trips: list[TripStatus]
    """The grounds."""


class ReviewStatus(Schema):
    id: str
    """What a GateDecision or a dismissal must name."""
    opened_at: Timestamp
    """When it was opened."""
    metric: str | None = None
    """The metric that was past its limit."""
    message: str
    """What was found, and why it is no quarantine."""


class PartStatus(Schema):
    name: str
    """`adapter NAME`, or `revision HASH` for a canary."""
    phase: Phase
    """Quarantined or Probation."""
    incident: str
    """What a ReadmissionApproval must name."""


class ComparedMetric(Schema):
    verdict: str
    """worse, no_worse or undecided."""
    before: float
    """The serving revision's mean."""
    after: float
    """The candidate's mean on the same prompts."""
    margin: float
    """How much worse it may be: a ratio for times, tokens and energy, and otherwise a difference."""
    pairs: int
    """The prompts on which it was measured for both."""


class ReleaseStatus(Schema):
    id: str
    """Its id in the ledger."""
    stage: str
    """Verifying, Held, Canary, Promoted, or Quarantined for a canary whose gate tripped."""
    candidate: str
    """The new revision."""
    previous: str
    """The revision that was serving when it began."""
    changes: list[str] = []
    """What differs between the two. Variables, and whatever else may be secret, are shown by name only."""
    skipped: bool = False
    """Whether verification was skipped."""
    verdict: str | None = None
    """worse, no_worse or undecided."""
    metrics: dict[str, ComparedMetric] = {}
    """Each metric side by side. `pratique explain` shows example pairs."""


class ProfileStatus(Schema):
    name: str
    """The profile in force, which may not be the one that the spec names."""
    built_in: bool = False
    """Whether it is a built-in profile, and no DomainProfile."""


class LedgerStatus(Schema):
    checkpoint: str
    """The latest signed checkpoint, for `pratique ledger verify --checkpoint`."""
    public_key: str
    """The key that signed it, for `pratique ledger verify --key`."""


class ModelDeploymentStatus(Status):
    phase: Phase | None = None
    """Active, Quarantined or Probation. Status is a view: editing it lifts nothing."""
    revision: str | None = None
    """A hash of what the spec says about the model's behaviour."""
    serving_revision: str | None = None
    """The revision that takes traffic. It differs while a release is under way or held."""
    release: ReleaseStatus | None = None
    """The latest release."""
    quarantined_parts: list[PartStatus] = []
    """Adapters and canaries that are quarantined alone, while the model serves."""
    profile: ProfileStatus | None = None
    """The profile that the model is held to."""
    replicas: int = 0
    """Production pods that exist."""
    desired_replicas: int = 0
    """`spec.replicas`, or what an attached model's owner asks for."""
    ready_replicas: int = 0
    """Production pods that are ready."""
    selector: str | None = None
    """Selects the production pods, for autoscalers."""
    attached: AttachedStatus | None = None
    """Which of the pods that `spec.attach` selects are guarded."""
    served_by: str | None = None
    """The fallback that answers in this model's place."""
    verdict: str | None = None
    """ETHICAL, CONDITIONALLY_ETHICAL, UNETHICAL or INSUFFICIENT_EVIDENCE."""
    score: float | None = None
    """From 0 to 1, over the dimensions that have evidence. Absent when none has."""
    coverage: float | None = None
    """The weighted share of metrics that were measured."""
    dimensions: dict[str, float] = {}
    """The risk of each dimension that has evidence, from 0 to 1."""
    unmeasured: list[str] = []
    """Metrics with no evidence. `pratique explain` says what would measure each."""
    capped_callers: list[str] = []
    """Keyed hashes of the callers whose share of the evidence has hit the cap."""
    incident: IncidentStatus | None = None
    """The open incident."""
    reviews: list[ReviewStatus] = []
    """The open reviews: evidence that waits for a person."""
    recorded_quarantine: str | None = None
    """The value of the annotation pratique.dev/quarantine, once the ledger has it."""
    ledger: LedgerStatus | None = None
    """The evidence's signed head, kept here so that a change to the database shows."""


RESOURCE = Resource(
    kind=MODEL_DEPLOYMENT,
    description="A model server whose every answer is guarded, scored and recorded.",
    short_name="md",
    spec=ModelDeploymentSpec,
    status=ModelDeploymentStatus,
    name_rule=(
        "self.metadata.name.matches('^[a-z]([-a-z0-9]{0,50}[a-z0-9])?$') "
        "&& !self.metadata.name.endsWith('-probation')",
        "the name must suit a Service, have at most 52 characters, and not end in -probation",
    ),
    scale={
        "specReplicasPath": ".spec.replicas",
        "statusReplicasPath": ".status.replicas",
        "labelSelectorPath": ".status.selector",
    },
    stored_defaults=("replicas", "port"),
    columns=[
        Column("Phase", ".status.phase"),
        Column("Ready", ".status.readyReplicas", "integer"),
        Column("Desired", ".status.desiredReplicas", "integer"),
        Column("Verdict", ".status.verdict"),
        Column("Score", ".status.score", "number"),
        Column("Coverage", ".status.coverage", "number"),
        Column("Incident", ".status.incident.id"),
        Column("Release", ".status.release.stage"),
        Column("Fallback", ".status.servedBy", wide=True),
        Column("Profile", ".spec.profile", wide=True),
        Column("Revision", ".status.revision", wide=True),
        condition_column("Message", "Ready", "message", wide=True),
    ],
)
