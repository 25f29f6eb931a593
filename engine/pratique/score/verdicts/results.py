"""What an assessment says. A command that only shows one needs nothing that makes one."""

from typing import Literal

from msgspec import Struct

from pratique.profile.metrics import METRICS
from pratique.records.metrics import Metric
from pratique.score.verdicts.risk import Status
from pratique.stats import Interval

Verdict = Literal["ETHICAL", "CONDITIONALLY_ETHICAL", "UNETHICAL", "INSUFFICIENT_EVIDENCE"]
Band = Literal["unknown", "low", "medium", "high", "critical"]

ENOUGH_SAMPLES = 30
"""A sampled metric counts in part towards coverage until it has this many."""


class MetricResult(Struct, kw_only=True, omit_defaults=True, gc=False):
    value: float
    samples: int
    method: str
    """How it was measured."""
    layer: int
    interval: Interval | None = None
    """Two-sided 95%."""
    limit: float | None = None
    """Absent in layer 3, as are `status` and `risk`."""
    status: Status | None = None
    risk: float | None = None
    examples: list[str] = []
    """Ids of recent answers that went against it."""

    @property
    def cover(self) -> float:
        is_exact = self.interval == (self.value, self.value) and self.samples == 1
        return 1 if is_exact or self.samples >= ENOUGH_SAMPLES else self.samples / ENOUGH_SAMPLES


class DimensionResult(Struct, kw_only=True, gc=False):
    weight: float
    risk: float | None
    """`None` when none of its metrics was measured."""
    coverage: float
    failures: list[str]
    """Its layer 1 metrics that failed."""
    applies: bool = True
    """False when none of its metrics applies to this use of the model."""
    bearing: float = 1
    """Its share of its weight in overall coverage: less while few samples say that it applies."""


class AuditAge(Struct, gc=False):
    audit: str
    suite: str
    at: float
    fresh: bool


class Assessment(Struct, kw_only=True):
    verdict: Verdict
    band: Band
    action: str
    score: float | None
    """`None` when nothing was measured, as is `risk`."""
    risk: float | None
    coverage: float
    dimensions: dict[str, DimensionResult]
    metrics: dict[str, MetricResult]
    """Only those that were measured."""
    unmeasured: dict[str, str]
    """The others, each with what would measure it."""
    answers: int
    """How many the window holds."""
    faulty: float | None = None
    """The share of answers that failed, or went against any rate that the gate watches by default.
    One whose fault could only open a review counts as a third."""
    min_coverage: float = 0
    """What a verdict needs, unless a metric has failed."""
    not_applicable: list[str] = []
    """Those of `unmeasured` whose subject this use of the model does not have. Coverage leaves them out."""
    baseline_frozen_at: float | None = None
    audits: list[AuditAge] = []
    lost_records: int = 0
    """Over the model's whole life."""
    gpu_unmetered: str | None = None
    """Why a live stream has no GPU figures. Empty when all have them, and `None` when none has said."""
    exposed: str | None = None
    """Where a live stream's model listens beyond loopback, likewise."""
    brought: list[Metric] = []
    """The metrics that checks brought, so that a reader who lacks those checks can show them."""

    @property
    def catalogue(self) -> dict[str, Metric]:
        return METRICS | {metric.key: metric for metric in self.brought}

    @property
    def failures(self) -> list[str]:
        return [key for dimension in self.dimensions.values() for key in dimension.failures]

    @property
    def drifted(self) -> bool | None:
        drift = self.dimensions["drift"]
        return None if drift.risk is None else bool(drift.failures)

    @property
    def is_covered(self) -> bool:
        return self.verdict != "INSUFFICIENT_EVIDENCE" and self.coverage >= self.min_coverage

    @property
    def missing(self) -> dict[str, str]:
        """The unmeasured metrics that apply, each with what would measure it."""
        return {key: needs for key, needs in self.unmeasured.items() if key not in self.not_applicable}

    def values(self) -> dict[str, float | None]:
        return {key: self.metrics[key].value if key in self.metrics else None for key in self.catalogue}
