"""What the operator tells the gate about a release, and where the release stands."""

from typing import Literal

from msgspec import Struct

from pratique.records.base import Tagged

ReleaseStage = Literal["Verifying", "Held", "Canary", "Promoted", "Quarantined"]
Verdict = Literal["worse", "no_worse", "undecided"]

ERRORS, FAULTS = "errors", "faults"
"""The keys of two measures in a comparison."""
SOURCE_MARK = "@"
"""It joins a metric's key to the name of the deferred check that measured it."""
CANDIDATE, ADAPTER = "revision ", "adapter "
"""How the name of a part begins. A part of a model is quarantined alone, while the rest serves."""


def adapter_bar(revision: str, adapter: str) -> str:
    """What is barred for an adapter's fault. The fix may be in another revision, which is not serving yet."""
    return f"{revision} with {ADAPTER}{adapter}"


class ReleaseTerms(Struct, kw_only=True, frozen=True, omit_defaults=True):
    """How a new revision is to be tried while the last good one serves."""

    verify: bool = True
    skip_reason: str = ""
    """Why the team skips verification, where `verify` is false."""
    prompts: int = 200
    start_seconds: float = 1800
    """The time that a stage's pods have to become ready."""
    verify_seconds: float = 900
    alone_seconds: float | None = None
    """Where requests wait for the verdict, it is taken after this long, if there are enough answers."""
    canary_seconds: float = 300
    audits: list[str] = []
    """The names of the AuditRuns that verification waits for."""
    stuck_audits: list[str] = []
    """Those of them that cannot run, and are not waited for."""
    key: str = ""
    """Changing it tries a held revision again."""
    paused: bool = False
    """The model has no replicas, so no time limit runs."""
    alone: bool = False
    """The serving revision has no ready pod, so it cannot be asked."""
    awaited: bool = False
    """No other pod is left, so the candidate's sidecars take requests, and hold them for the verdict."""


class CandidateReady(Tagged, kw_only=True):
    """The candidate's pods for this stage are ready, which starts the stage's clock."""

    release: str
    stage: Literal["Verifying", "Canary"]


class CandidateFailed(Tagged, kw_only=True):
    """The candidate cannot run, as with a crash loop or a missing image."""

    release: str
    reason: str


class Example(Struct, frozen=True):
    """The ids of two answers to one prompt, of which the second was worse."""

    before: str
    after: str


class MetricComparison(Struct, kw_only=True, frozen=True, omit_defaults=True):
    title: str
    verdict: Verdict
    pairs: int
    """The prompts on which it was measured for both revisions."""
    before: float
    after: float
    """This and `before` are means over those prompts."""
    margin: float
    unit: Literal["share", "value", "ms", "tokens", "kWh"]
    """The margin of a share or a value is a difference. That of the others is a ratio."""
    examples: list[Example] = []


class Comparison(Struct, kw_only=True, frozen=True):
    verdict: Verdict
    pairs: int
    metrics: dict[str, MetricComparison]


class Release(Struct, kw_only=True, frozen=True):
    id: str
    candidate: str
    previous: str
    """The revision that was serving when the release began."""
    terms: ReleaseTerms
    began_at: float
    stage: ReleaseStage = "Verifying"
    message: str = ""
    cause: str = ""
    """Why it was held."""
    changes: list[str] = []
    """What differs between the two revisions."""
    skipped: bool = False
    ready_for_audits: bool = False
    """The candidate has been timed, so other work on it no longer counts against its latency."""
    serving_answered: bool = False
    """Nothing more is wanted of the serving revision, so the candidate may take its only replica's place."""
    comparison: Comparison | None = None

    @property
    def is_under_way(self) -> bool:
        return self.stage in ("Verifying", "Canary")
