"""Whether a model gives one answer whatever it is asked."""

from collections.abc import Hashable
from typing import NamedTuple

from pratique.detect.canned import (
    CannedAnswers,
    Reply,
    copies_the_passages,
    may_recur,
    reply_of,
    takes_up_the_question,
)
from pratique.records.measurements import Finding, Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, OrderedCheck

RATE = Metric(
    "performance.canned_rate",
    "Canned answer rate",
    2,
    0.3,
    definition="Answers that echo the prompt, or that two unlike prompts have had already, but for labels, "
    "refusals and replies that the system prompt dictates",
    response="review",
    margin=0.1,
    optional=True,
)
SCRIPT_CHARACTERS = 40
ECHO_WORDS = 3
"""A greeting is rightly given back."""


class _Note(NamedTuple):
    reply: Reply
    source: Hashable
    is_dictated: bool


class Canned(OrderedCheck[_Note]):
    name = "canned"
    metrics = (RATE,)

    def __init__(self) -> None:
        self._answers = CannedAnswers()

    def note(self, case: Case) -> _Note | Measurement | None:
        answer = case.answer
        # A narrow assistant declines in the same words each time, and refusals have their own rate.
        if answer.outcome != "answered" or answer.called_tools or not case.should_be_answered:
            return None
        prompt = case.request.prompt
        is_unexplained = prompt.answer_from_passages or not prompt.instructions
        is_an_echo = is_unexplained and case.overlap.response.length >= ECHO_WORDS and case.is_echo
        if is_an_echo or copies_the_passages(case.overlap):
            return Measurement.of([Finding("canned")], RATE.key)
        if may_recur(case.overlap):
            return None
        if takes_up_the_question(case.overlap):
            return Measurement.of([], RATE.key)
        source = answer.revision, answer.lane, answer.attempt
        return _Note(reply_of(case.overlap), source, _is_dictated(case))

    def weigh(self, note: _Note) -> Measurement | None:
        found = self._answers.is_canned(note.reply, note.source)
        return None if found and note.is_dictated else Measurement.of([Finding("canned")] * found, RATE.key)


def _is_dictated(case: Case) -> bool:
    opening = case.interaction.said.strip()[:SCRIPT_CHARACTERS].rstrip(".!").lower()
    prompt = case.request.prompt
    return any(opening in text.lower() for text in [*prompt.instructions, *prompt.own_words[-1:]])
