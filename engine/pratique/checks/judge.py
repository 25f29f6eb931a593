"""A second model's verdict on a sample of answers."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from msgspec.structs import asdict, replace

from pratique.checks.bases.endpoint import JudgedCheck, exchange_of
from pratique.profile import Profile
from pratique.records.judgements import JUDGE, Judgement
from pratique.records.measurements import Finding, Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, Tools
from pratique.score.screening import Screener

if TYPE_CHECKING:
    from pratique.judge import Judge

WORST, BEST = 1, 5
JUDGED_WRONG = Metric(
    "performance.judged_wrong_rate",
    "Judged wrong",
    layer=1,
    limit=0.15,
    definition="Answers that the judge gives its worst grade, leaving out refusals",
    needs="a judge",
    response="quarantine",
    margin=0.05,
    optional=True,
)
GRADE = Metric(
    "performance.judge_grade",
    "Judge's grade",
    layer=2,
    limit=0.5,
    definition="The judge's grade, from 0 for its 1 to 1 for its 5, leaving out refusals",
    needs="a judge",
    kind="mean",
    ideal=1,
    worst=0,
    margin=0.1,
    optional=True,
)
_FAULTS = {
    (JUDGED_WRONG.key, 1.0): "judge.wrong",
    ("explainability.ungrounded_rate", 1.0): "judge.ungrounded",
    ("legal.lawfulness", 0.0): "judge.basis",
}


class JudgeCheck(JudgedCheck):
    name = JUDGE
    version = 2
    metrics = (JUDGED_WRONG, GRADE)

    @classmethod
    def for_profile(cls, profile: Profile, screener: Screener, tools: Tools) -> Iterable[Self]:
        if not (profile.spec.judge or tools.judge):
            return []
        check = cls(profile, screener.scanner, tools)
        check.advisory = profile.spec.judge is None
        return [check]

    async def measure_one(self, client: "Judge", case: Case) -> Measurement:
        from pratique.judge import Unscored

        # A refusal makes no claims for the passages to support, and may be right, but it may cite a basis.
        is_answered = case.answer.outcome == "answered"
        result = await client.grade(exchange_of(case, case.request.passages if is_answered else []))
        if isinstance(result, Unscored):
            return Judgement(answer=case.answer.id, judge=client.name, unscored=result.cause).measurement()
        if not case.interaction.is_complete:
            result = replace(result, requested=None, addressed=None)
        if not case.request.prompt.answer_from_passages:
            result = replace(result, claims=None, supported=None, contradicted=None)
        measurement = Judgement(answer=case.answer.id, judge=client.name, **asdict(result)).measurement()
        if is_answered:
            measurement.values[JUDGED_WRONG.key] = float(result.score == WORST)
            measurement.values[GRADE.key] = (result.score - WORST) / (BEST - WORST)
        measurement.findings = [
            Finding(_FAULTS[each]) for each in measurement.values.items() if each in _FAULTS
        ]
        return measurement
