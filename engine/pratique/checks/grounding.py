"""How much of an answer its passages support, judged by the words that they share."""

from collections.abc import Iterable, Sequence

from pratique.detect.support.grounding import Grounding, ground
from pratique.profile.metrics import PASSAGES
from pratique.records.measurements import Finding, Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, Check

CHANGED_FIGURES = Metric(
    "explainability.changed_figure_rate",
    "Changed figure rate",
    2,
    0.2,
    definition="Answers that follow their passages and give another number than they have",
    needs=PASSAGES,
    response="review",
    margin=0.2,
    optional=True,
)
MOST_ATTRIBUTED = 32


class WordGrounding(Check):
    name = "grounding"
    version = 5
    metrics = (CHANGED_FIGURES,)

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return [measurement_of(ground(case.overlap)) if case.overlap.passages else None for case in cases]


def measurement_of(grounding: Grounding | None) -> Measurement | None:
    if grounding is None:
        return None
    counted = Measurement()
    if grounding.ungrounded is not None:
        mismatch = Finding("grounding.mismatch", "doubtful" if grounding.is_led_away else "firm")
        counted = Measurement.of([mismatch] if grounding.ungrounded else [], "explainability.ungrounded_rate")
    if not grounding.ungrounded:  # Or dismissing a review of figures would dismiss mismatches too.
        counted.values[CHANGED_FIGURES.key] = int(grounding.changed_number)
    changed = [Finding("grounding.number", span=grounding.changed_at)] if grounding.changed_number else []
    return Measurement(
        {"explainability.fi": round(grounding.support, 4), **counted.values},
        counted.findings + changed + [Finding("grounding.negation")] * grounding.negated,
        counted.doubtful,
        details={"attribution": [round(part, 2) for part in grounding.parts[:MOST_ATTRIBUTED]]},
    )
