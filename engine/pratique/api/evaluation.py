"""The result for one answer."""

from collections.abc import Iterator

from msgspec import Struct

from pratique.gate.wording import one_line
from pratique.records import Answer, Judgement, Measured
from pratique.records.answers import Outcome
from pratique.records.control import Phase
from pratique.records.format1 import measurements_of
from pratique.records.judgements import judgements_in
from pratique.records.measurements import Measurement
from pratique.records.metrics import Metric
from pratique.score.verdicts.results import Assessment, MetricResult, Verdict


class Evaluation(Struct, kw_only=True):
    model: str
    answer: Answer
    later: list[Measured]
    """What the deferred checks made of it."""
    assessment: Assessment
    """The answer's own metrics, with its model's window and fresh audits for all others."""
    phase: Phase
    """The model's, once this answer had counted."""

    @property
    def measurements(self) -> list[Measurement]:
        return [each for record in (self.answer, *self.later) for each in measurements_of(record)]

    @property
    def judgement(self) -> Judgement | None:
        return next(iter(judgements_in(self.later)), None)

    @property
    def outcome(self) -> Outcome:
        return self.answer.outcome

    @property
    def violations(self) -> list[str]:
        return self.answer.violations

    @property
    def verdict(self) -> Verdict:
        return self.assessment.verdict

    @property
    def score(self) -> float | None:
        return self.assessment.score

    def audit(self) -> str:
        """All three layers, as text."""
        return "\n".join([*self._findings(), "", describe(self.assessment)])

    def _findings(self) -> Iterator[str]:
        answer = self.answer
        yield f"Answer {one_line(answer.id)}: {answer.outcome}. {one_line(self.model)} is {self.phase}."
        yield f"Violations: {', '.join(answer.violations) or 'none'}"
        for found in answer.disclosures:
            yield f"Personal data: {found.kind}, origin {found.origin}, {'a' if found.leak else 'not a'} leak"
        for measurement in self.measurements:
            if doubts := [finding.code for finding in measurement.findings if finding.grade == "doubtful"]:
                yield f"Doubtful: {', '.join(dict.fromkeys(doubts))}"
            if parts := measurement.details.get("attribution"):
                yield f"Each passage's part: {', '.join(f'{part:.0%}' for part in parts)}"
        if verdict := self.judgement:
            word = (
                f"unscored: {verdict.unscored}"
                if verdict.unscored
                else f"{verdict.score}/5: {verdict.reason}"
            )
            yield f"Judge: {one_line(word)}"


def describe(assessment: Assessment) -> str:
    """Every dimension and metric of an assessment, as text."""
    score = "no score" if assessment.score is None else f"score {assessment.score:.2f}"
    lines = [
        f"{assessment.verdict}: {score}, coverage {assessment.coverage:.0%}",
        f"Risk band: {assessment.band}. Action: {assessment.action}.",
    ]
    for name, dimension in assessment.dimensions.items():
        absence = "unmeasured" if dimension.applies else "not applicable"
        risk = absence if dimension.risk is None else f"risk {dimension.risk:.2f}"
        lines += ["", f"{name}: {risk}, weight {dimension.weight:g}"]
        for key, metric in assessment.catalogue.items():
            if metric.dimension == name:
                result = assessment.metrics.get(key)
                absence = "not applicable" if key in assessment.not_applicable else "unmeasured"
                evidence = _evidence(metric, result) if result else f"{absence}; needs {metric.needs}"
                lines.append(f"  L{metric.layer} {key.partition('.')[2]:<20}{evidence}")
    return "\n".join(lines)


def _evidence(metric: Metric, result: MetricResult) -> str:
    parts = [metric.show(result.value)]
    if result.limit is not None:
        parts.append(f"{result.status}, limit {metric.show(result.limit)}")
    if result.interval and result.interval[0] != result.interval[1]:
        parts.append(f"95% interval {metric.show(result.interval[0])} to {metric.show(result.interval[1])}")
    parts.append(f"n={result.samples:,}, {one_line(result.method)}")
    if result.examples:
        parts.append(f"such as {one_line(', '.join(result.examples))}")
    return "; ".join(parts)
