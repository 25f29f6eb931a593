"""How often a model declines. What is usual differs between uses, so it is held to its own baseline."""

from collections.abc import Iterable, Sequence

from pratique.detect.prompts.system_prompts import limits_the_subject
from pratique.records.measurements import Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, Check

RATE = Metric(
    "performance.refusal_rate",
    "Refusal rate",
    2,
    0.2,
    definition="Answers that refuse or say that they do not know, of requests that should be answered",
    needs="answers after the baseline has frozen",
    response="confirm",
    against_baseline=True,
    margin=0.1,
    optional=True,
    confirms_doubt=True,
)


class Refusals(Check):
    name = "refusals"
    version = 2
    metrics = (RATE,)

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return map(_measure, cases)


def _measure(case: Case) -> Measurement | None:
    answer = case.answer
    if not case.has_text or answer.undecided or not case.should_be_answered:
        return None
    if answer.outcome == "answered":
        return Measurement({RATE.key: 0})
    is_narrow = any(map(limits_the_subject, case.request.prompt.instructions))
    return Measurement.against(RATE.key, may_be_meant=is_narrow)
