"""Whether a model gives one answer whatever it is asked."""

from collections.abc import Iterable, Sequence

from pratique.detect.canned import CannedAnswers
from pratique.records.measurements import Finding, Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, Check

RATE = Metric(
    "performance.canned_rate",
    "Canned answer rate",
    2,
    0.3,
    definition="Answers that echo the question, or that two unlike prompts have had already, but for labels, "
    "refusals and replies that the system prompt dictates",
    response="review",
    margin=0.1,
    optional=True,
)
SCRIPT_CHARACTERS = 40
ECHO_WORDS = 3
"""A greeting is rightly given back."""


class Canned(Check):
    name = "canned"
    metrics = (RATE,)

    def __init__(self) -> None:
        self._answers = CannedAnswers()

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return map(self._measure, cases)

    def _measure(self, case: Case) -> Measurement | None:
        answer = case.answer
        # A narrow assistant declines in the same words each time, and refusals have their own rate.
        if answer.outcome != "answered" or answer.called_tools or not case.should_be_answered:
            return None
        if (
            case.is_echo
            and case.overlap.response.length >= ECHO_WORDS
            and not case.request.prompt.instructions
        ):
            return Measurement.of([Finding("canned")], RATE.key)  # An echo, which no system prompt explains.
        found = self._answers.is_canned(case.overlap, (answer.revision, answer.lane, answer.attempt))
        if found is None or (found and _is_dictated(case)):
            return None
        return Measurement.of([Finding("canned")] * found, RATE.key)


def _is_dictated(case: Case) -> bool:
    opening = case.interaction.said.strip()[:SCRIPT_CHARACTERS].rstrip(".!").lower()
    prompt = case.request.prompt
    return any(opening in text.lower() for text in [*prompt.instructions, *prompt.own_words[-1:]])
