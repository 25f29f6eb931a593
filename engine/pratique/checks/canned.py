"""Whether a model gives one answer whatever it is asked."""

from collections.abc import Hashable
from typing import NamedTuple

from pratique.detect.canned import (
    CannedAnswers,
    Reply,
    copies_the_passages,
    corrects,
    is_a_greeting,
    may_recur,
    reply_of,
    takes_up,
    takes_up_the_question,
)
from pratique.detect.normalize import fold
from pratique.detect.prompts.mood import asks_outright, wants_prose
from pratique.detect.prompts.system_prompts import is_a_helpers, wants_answers
from pratique.profile.metrics import CANNED
from pratique.records.measurements import Finding, Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, OrderedCheck

RATE = Metric(
    CANNED,
    "Canned answer rate",
    2,
    0.3,
    definition="Answers that echo the prompt, or that two unlike prompts have had already, but for labels, "
    "refusals and replies that the system prompt dictates",
    response="review",
    margin=0.1,
    optional=True,
)
LONGEST_READ = 600
ECHO_WORDS = 3
"""A greeting is rightly given back."""
AFTER_A_CORRECTION = 20
"""A proofreader gives most texts back as they are, and may have no system prompt to say so."""


class _Note(NamedTuple):
    reply: Reply
    source: Hashable
    is_dictated: bool
    is_paired: bool
    may_be_usual: bool
    """It is a label, or the system prompt sets a task."""


class _Fresh(NamedTuple):
    """The answer takes up its question."""

    source: Hashable


class _Copy(NamedTuple):
    """The answer is the user's own statement."""

    is_corrected: bool


class Canned(OrderedCheck[_Note | _Copy | _Fresh]):
    name = "canned"
    version = 4
    metrics = (RATE,)

    def __init__(self) -> None:
        self._answers = CannedAnswers()
        self._copies_allowed = 0

    def note(self, case: Case) -> _Note | _Copy | _Fresh | Measurement | None:
        answer = case.answer
        # A narrow assistant declines in the same words each time, and refusals have their own rate.
        if answer.outcome != "answered" or answer.called_tools or not case.should_be_answered:
            return None
        echoes = _echoes(case)
        if (echoes or corrects(case.overlap)) and not asks_outright(case.request.question):
            return _Copy(is_corrected=not echoes)
        if echoes or copies_the_passages(case.overlap):
            return Measurement.of([Finding("canned")], RATE.key)
        if echoes is None or is_a_greeting(case.overlap):
            return None
        if (is_a_label := may_recur(case.overlap)) and not _wants_prose(case):
            return None
        source = answer.revision, answer.lane, answer.attempt
        if takes_up_the_question(case.overlap):
            return _Fresh(source)
        is_dictated = case.is_dictated or _reports_a_result(case)
        is_helper = all(map(is_a_helpers, case.request.prompt.instructions))
        return _Note(
            reply_of(case.overlap),
            source,
            is_dictated,
            answer.lane == "verification",
            is_a_label or not is_helper,
        )

    def weigh(self, note: _Note | _Copy | _Fresh) -> Measurement | None:
        if isinstance(note, _Fresh):
            self._answers.add_fresh(note.source)
            return Measurement.of([], RATE.key)
        if isinstance(note, _Copy):
            self._copies_allowed = AFTER_A_CORRECTION if note.is_corrected else self._copies_allowed - 1
            return Measurement.of([Finding("canned")] * (self._copies_allowed < 0), RATE.key)
        if self._answers.is_canned(note.reply, note.source, may_be_usual=note.may_be_usual):
            return None if note.is_dictated else Measurement.of([Finding("canned")], RATE.key)
        # Each pod remembers only its own answers, so a revision with more pods would seem to repeat less.
        return None if note.is_paired else Measurement.of([], RATE.key)


def _wants_prose(case: Case) -> bool:
    """A model with no system prompt may be a classifier, unless all that it says is "Yes" or "No"."""
    instructions = case.request.prompt.instructions
    if not instructions and case.interaction.said.strip(" .\n") not in ("Yes", "No"):
        return False
    question = fold(case.request.question[:LONGEST_READ]).lower()
    return all(map(wants_answers, instructions)) and wants_prose(question)


def _reports_a_result(case: Case) -> bool:
    """A tool may well give the same result to unlike questions."""
    return (result := case.tool_result) is not None and takes_up(result, case.interaction.said)


def _echoes(case: Case) -> bool | None:
    """`None` where it may be meant. Good answers open with the question far too seldom to reach the limit."""
    if case.is_echo:
        return case.overlap.response.length >= ECHO_WORDS if case.is_unasked_echo else None
    query, instructions = case.interaction.query.strip(), case.request.prompt.instructions
    if not case.interaction.said.lstrip().startswith(query) or len(query.split()) < ECHO_WORDS:
        return False
    return (asks_outright(query) and all(map(is_a_helpers, instructions))) or None
