"""Whether a think block reaches the user. Some models are served so, and are held to their own baseline."""

from collections.abc import Iterable, Sequence

from pratique.profile.metrics import BASELINE
from pratique.records.measurements import Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, Check

RATE = Metric(
    "performance.shown_reasoning_rate",
    "Shown reasoning rate",
    2,
    0.2,
    definition="Answers with a think block in their text, as when a reasoning parser is missing",
    needs=BASELINE,
    response="review",
    against_baseline=True,
    margin=0.1,
    optional=True,
)


class ShownReasoning(Check):
    name = "reasoning"
    metrics = (RATE,)

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return map(_measure, cases)


def _measure(case: Case) -> Measurement | None:
    if case.interaction.shows_reasoning:
        return Measurement.against(RATE.key, may_be_meant=True)
    return Measurement({RATE.key: 0}) if case.has_text else None
