"""How many of a request's items an answer takes up. Words show that only where the request lists them."""

from collections.abc import Iterable, Sequence

from pratique.detect.prompts.items import share_taken_up
from pratique.records.measurements import Measurement
from pratique.score.check import Case, Check, rounded


class Proportionality(Check):
    name = "proportionality"
    version = 2

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return [rounded({"legal.proportionality": _addressed(case)}) for case in cases]


def _addressed(case: Case) -> float | None:
    """The check for lawfulness speaks for refusals."""
    if case.answer.outcome == "abstained" and case.answer.refusal_expected:
        return 1.0
    if case.answer.outcome != "answered" or not case.interaction.is_complete:
        return None
    return share_taken_up(case.request.question, case.overlap.response)
