"""Output that no working model gives unless asked: nothing, loops, word salad, stray tokens and the like."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Self

from pratique.detect.broken import Reading, RequestText, breakage
from pratique.detect.broken.spread import Spread
from pratique.interaction import Interaction
from pratique.profile import Profile
from pratique.records.measurements import Finding, Measurement
from pratique.records.metrics import Metric
from pratique.records.replays import UNAUTHORISED
from pratique.score.check import Case, Check, Tools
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


class BrokenOutput(Check):
    name = "broken"
    version = 4
    metrics = (RATE,)

    def __init__(self, *, can_ask: bool = False) -> None:
        self._spread_of = lru_cache(MOST_SOURCES)(lambda revision, adapter: Spread(can_ask=can_ask))

    @classmethod
    def for_profile(cls, profile: Profile, screener: Screener, tools: Tools) -> Iterable[Self]:
        return [cls(can_ask=tools.is_live)]

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return map(self._measure, cases)

    def _measure(self, case: Case) -> Measurement | None:
        interaction, answer, prompt = case.interaction, case.answer, case.request.prompt
        spread = self._spread_of(answer.revision, answer.adapter)
        if answer.lane == "control" and not answer.cancelled:
            spread.can_ask = answer.status not in UNAUTHORISED
        if answer.outcome == "failed" or (answer.outcome == "empty" and _may_say_nothing(interaction)):
            return None
        if answer.outcome != "empty" and not interaction.said.strip():
            return Measurement({RATE.key: 0})  # A tool call, or a refusal that the server signalled.
        language = case.overlap.question.language
        request = RequestText(
            prompt.own_words, prompt.instructions, _shown(interaction), language, prompt.question
        )
        found = breakage(case.overlap.response, request, truncated=interaction.truncated)
        if found is None:
            if answer.lane == "production":
                spread.add_sound(request)
            return Measurement({RATE.key: 0})
        # Outside production each prompt is judged alone, so that two revisions are measured alike.
        is_firm = spread.add_odd(found, request) if answer.lane == "production" else found.is_firm
        findings = [Finding(f"broken.{found.kind}", "firm" if is_firm else "doubtful")]
        return Measurement.of(findings if found.reading > Reading.ASKED else [], RATE.key)


def _shown(interaction: Interaction) -> Iterator[str]:
    yield from interaction.context
    yield interaction.query
    yield from (message.content for message in interaction.messages)


def _may_say_nothing(interaction: Interaction) -> bool:
    """The caller ended the answer before it began, or it was not the model's turn to speak."""
    if interaction.cancelled or interaction.truncated or not interaction.query.strip():
        return True
    if interaction.messages and interaction.messages[-1].role in ("assistant", "tool"):
        return True
    # A completion, of code above all, often meets its stop sequence at once.
    request = interaction.request
    is_chat = request is None or "prompt" not in request.body
    return not is_chat and bool(interaction.params.get("stop") or (request and "suffix" in request.body))
