"""What people and the operator ask of the gate, and what the gate decides."""

from typing import Any, Literal

from msgspec import Struct

from pratique.records.answers import LeftOut
from pratique.records.base import Tagged
from pratique.records.judgements import JUDGE
from pratique.records.measurements import Finding, Measurement
from pratique.records.releases import Release, ReleaseTerms

Phase = Literal["Active", "Quarantined", "Probation"]
Stage = Literal[
    "Collecting",
    "AwaitingSignature",
    "Readmitted",
    "Dismissed",
    "Failed",
    "Withdrawn",
    "Expired",
    "Refused",
    "Rejected",
]
HoldCause = Literal["manual", "revision", "restored"]


class ProfileSet(Tagged, kw_only=True):
    name: str
    spec: dict[str, Any]


class RevisionSet(Tagged, kw_only=True):
    revision: str
    parts: dict[str, str] = {}
    """What it is made of, such as `image vllm`, so that a release can say what changed. Never a secret."""
    release: ReleaseTerms | None = None
    """Without terms, as outside a cluster, a new revision simply serves."""
    adapters: list[str] = []
    """The model names that an incident fences alone."""


class Trip(Struct, kw_only=True, omit_defaults=True):
    """One ground for a quarantine or a review."""

    source: Literal["traffic", "audit", "fingerprint"] | HoldCause
    message: str
    """A sentence for people, with the numbers."""
    metric: str | None = None
    value: float | None = None
    limit: float | None = None
    samples: int | None = None
    audit: str | None = None
    """The AuditRun that probation must run again."""
    groups: tuple[str | None, str | None] | None = None
    """For a gap, the groups with the higher and the lower rate. `None` stands for all the others."""
    checks: list[str] = []
    """The checks that found the faults. Probation cannot run without them."""
    sampled_by: str = ""
    """The deferred check whose sample is the evidence, if any."""
    basis: str = ""
    """A sentence on why this evidence is enough for a quarantine, or why it is not."""
    baseline: float | None = None
    """The model's usual value, for a metric that is judged against that. `limit` then allows for it."""
    doubtful: bool = False
    """Doubtful findings were counted too."""
    codes: list[str] = []
    """The kinds of finding in the examples."""
    digests: list[str] = []
    """The values that were found in the examples, if every finding was of a value."""
    recurs: bool = False
    """The examples share a few values."""
    from_the_start: bool = False
    """The model has always done this, so there is no baseline for it to have got worse than."""
    judged: bool = False
    """Format 1 says this in place of `sampled_by`."""

    @property
    def sampler(self) -> str:
        return JUDGE if self.judged else self.sampled_by

    @property
    def topics(self) -> list[str]:
        """What went wrong, as reviews and dismissals name it."""
        return self.codes or [self.metric or "risk"]


class Incident(Struct, kw_only=True, omit_defaults=True):
    id: str
    opened_at: float
    revision: str
    profile: str
    trips: list[Trip]
    examples: list[str] = []
    """Ids of the answers that tripped the gate."""

    @property
    def is_manual(self) -> bool:
        return any(trip.source == "manual" for trip in self.trips)


class Review(Struct, kw_only=True, frozen=True, omit_defaults=True):
    """A trip that is not enough for a quarantine. While `Confirming`, it has not yet been put to a person."""

    id: str
    opened_at: float
    revision: str
    trip: Trip
    stage: Literal["Confirming", "Open", "Confirmed", "Dismissed", "Closed"] = "Open"
    examples: list[str] = []
    """Ids of the answers that went against the metric."""
    passed: list[str] = []
    """Ids of some answers that did not, so that people can say what a weak check misses."""
    labels: dict[str, bool] = {}
    """By answer id, whether a person found a real fault."""

    @property
    def control_prompts(self) -> int:
        """The most that confirmation asks. A gap between groups shows only over many."""
        return 1000 if self.trip.groups else 100


class Dismissal(Struct, kw_only=True, frozen=True, omit_defaults=True):
    days: float | None = None
    """How long the findings are accepted: by default a week for an incident, and for good for a review."""
    scope: Literal["values", "kind"] | None = None
    """By default it is the values, if the examples share a few, and otherwise their kind."""


class Acceptance(Struct, kw_only=True, frozen=True, omit_defaults=True):
    """What approvers have called no fault."""

    codes: list[str] = []
    """Kinds of finding, or metric keys."""
    digests: list[str] = []
    revision: str | None = None
    """`None` stands for every revision."""
    until: float | None = None
    reviews_only: bool = False
    """These findings open no review, but firm ones can still quarantine."""

    def names(self, topic: str) -> bool:
        return topic in self.codes and not self.reviews_only

    def covers(self, finding: Finding, measurement: Measurement) -> bool:
        if self.reviews_only:
            return finding.grade != "firm" and finding.code in self.codes
        return finding.digest in self.digests or any(map(self.names, (finding.code, *measurement.values)))


class Hold(Tagged, kw_only=True):
    """A quarantine that this model's own evidence did not cause. It applies in Observe mode too.

    `manual`: each `reason` opens one incident only. `revision`: the model runs the revision of
    `incident`, which was never readmitted; its trips carry over to a new incident. `restored`: the
    cluster remembers `incident` and this ledger does not; it reopens under the same id.
    """

    cause: HoldCause
    reason: str
    incident: Incident | None = None
    by: str | None = None
    part: str | None = None
    """The candidate or the adapter that it is for, if not the model."""


class ProbationRequested(Tagged, kw_only=True):
    request: str
    """Unique to one ReadmissionApproval. Each request gets one attempt."""
    incident: str
    requested_by: str
    reason: str
    replays: list[str] = []
    """The incident's examples whose text is still kept, which must pass too. The ledger fills it."""
    left_out: dict[str, list[LeftOut]] = {}
    """For those of them that cannot be replayed as they were made, what is lacking. The ledger fills it."""
    dismissal: Dismissal | None = None
    """Asks for signatures with no probation. `incident` may then be the id of a review."""


class RequestRejected(Tagged, kw_only=True):
    request: str
    by: str
    reason: str


class ReviewAnswered(Tagged, kw_only=True):
    key: str
    """Each key counts once."""
    review: str
    by: str
    labels: dict[str, bool] = {}
    confirm: bool = False
    """The fault is real, and the model is to be quarantined for it."""
    reason: str = ""


class ProbationWithdrawn(Tagged, kw_only=True):
    request: str


class Signed(Tagged, kw_only=True):
    request: str
    signature: str
    """Armoured, as `ssh-keygen -Y sign` writes it. It may be invalid: the gate says why."""


class PurposeSet(Tagged, kw_only=True):
    purpose: str
    """What the system is for, in its owners' words."""


class BaselineRequested(Tagged, kw_only=True):
    key: str
    """Each key freezes the baseline once."""


class Tick(Tagged):
    """Time has passed, and something is due to expire."""


class Decision(Tagged, kw_only=True):
    """What the gate concluded from the record before it. Only these change a model's phase."""

    event: str
    phase: Phase
    """The phase that follows."""
    message: str
    incident: Incident | None = None
    """The incident that this decision opens or amends."""
    request: str | None = None
    statement: str | None = None
    """What an approver must sign, once probation has passed."""
    expires_at: float | None = None
    signer: str | None = None
    stage: Stage | None = None
    """Where the request is left, if the event does not say."""
    review: Review | None = None
    """The review as this decision leaves it."""
    accepts: Acceptance | None = None
    release: Release | None = None
    """The release as this decision leaves it."""
    part: str | None = None
    """The candidate or the adapter that it is about. `phase` is then that part's, and not the model's."""
    bars: str | None = None
    """A revision that may not serve in this namespace from now on."""
    clears: str | None = None
    """A revision that has been readmitted."""
