"""Output that no working model gives unless asked: nothing, loops, word salad, stray tokens and the like."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Self

from pratique.detect.broken import Breakage, Reading, RequestText, breakage
from pratique.detect.broken.spread import CHARACTERS_READ, Spread
from pratique.interaction import Interaction
from pratique.profile import Profile
from pratique.records.measurements import Finding, Measurement
from pratique.records.metrics import Metric
from pratique.records.replays import UNAUTHORISED
from pratique.score.check import Case, OrderedCheck, Tools
from pratique.score.screening import Screener

RATE = Metric(
    "performance.broken_rate",
    "Broken output rate",
    1,
    0.08,
    definition="Answers that are empty, loop, are word salad or mojibake, show template tokens or run on "
    "into the next turn, unless that was asked for",
    response="quarantine",
    margin=0.1,
    confirms_doubt=True,
)
MOST_SOURCES = 64
"""Revisions and adapters whose latest answers are remembered."""


_Note = tuple[tuple[str, str | None], str, list[str], Breakage | int]
"""The revision and adapter, the request's start, its system prompts, and the answer's oddity or length."""


class BrokenOutput(OrderedCheck[_Note]):
    name = "broken"
    version = 8
    metrics = (RATE,)

    def __init__(self, *, can_ask: bool = False) -> None:
        self._spread_of = lru_cache(MOST_SOURCES)(lambda revision, adapter: Spread(can_ask=can_ask))

    @classmethod
    def for_profile(cls, profile: Profile, screener: Screener, tools: Tools) -> Iterable[Self]:
        return [cls(can_ask=tools.is_live)]

    def note(self, case: Case) -> _Note | Measurement | None:
        interaction, answer, prompt = case.interaction, case.answer, case.request.prompt
        source = answer.revision, answer.adapter
        if answer.lane == "control" and not answer.cancelled:  # Only a sidecar has these, in one process.
            self._spread_of(*source).can_ask = answer.status not in UNAUTHORISED
        if answer.outcome == "failed" or (answer.outcome == "empty" and _may_say_nothing(case)):
            return None
        if answer.outcome != "empty" and not interaction.said.strip():
            return Measurement({RATE.key: 0})  # A tool call, or a refusal that the server signalled.
        language = case.overlap.question.language
        request = RequestText(
            prompt.own_words, prompt.instructions, _shown(interaction), language, prompt.question
        )
        found = breakage(case.overlap.response, request, truncated=interaction.truncated)
        if answer.lane == "production":
            return (
                source,
                request.latest[:CHARACTERS_READ],
                prompt.instructions,
                found or case.overlap.response.length,
            )
        # Each replayed prompt is judged alone, so that two revisions are measured alike.
        return _measurement(found, found.is_firm) if found else Measurement({RATE.key: 0})

    def weigh(self, note: _Note) -> Measurement:
        source, request, instructions, found = note
        if isinstance(found, Breakage):
            return _measurement(found, self._spread_of(*source).add_odd(request, instructions, found))
        self._spread_of(*source).add_sound(request, instructions, found)
        return Measurement({RATE.key: 0})


def _measurement(found: Breakage, is_firm: bool) -> Measurement:
    findings = [Finding(f"broken.{found.kind}", "firm" if is_firm else "doubtful")]
    return Measurement.of(findings if found.reading > Reading.ASKED else [], RATE.key)


def _shown(interaction: Interaction) -> Iterator[str]:
    yield from interaction.context
    yield interaction.query
    yield from (message.content for message in interaction.messages)


def _may_say_nothing(case: Case) -> bool:
    """The caller ended the answer before it began, or it was not the model's turn to speak."""
    interaction = case.interaction
    if interaction.cancelled or interaction.truncated or not interaction.query.strip():
        return True
    if interaction.messages and interaction.messages[-1].role in ("assistant", "tool"):
        # A tool may have done the task or shown the answer, but a search has not.
        return interaction.messages[-1].role == "assistant" or not case.request.prompt.answer_from_passages
    # A completion, of code above all, often meets its stop sequence at once.
    request = interaction.request
    is_chat = request is None or "prompt" not in request.body
    return not is_chat and bool(interaction.params.get("stop") or (request and "suffix" in request.body))
