"""Output that no working model gives unless asked: nothing, loops, word salad, stray tokens and the like."""

from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter

from pratique.detect.broken import RequestText, breakage
from pratique.interaction import Interaction
from pratique.records.measurements import Finding, Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, Check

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
_CONTENT = attrgetter("content")


class BrokenOutput(Check):
    name = "broken"
    version = 2
    metrics = (RATE,)

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return map(_measure, cases)


def _measure(case: Case) -> Measurement | None:
    interaction, prompt = case.interaction, case.request.prompt
    if case.answer.outcome == "failed":
        return None
    if case.answer.outcome == "empty":
        if _may_say_nothing(interaction):
            return None
    elif not interaction.said.strip():
        return Measurement.of([], RATE.key)  # A tool call, or a refusal that the server signalled.
    given = chain(interaction.context, [interaction.query], map(_CONTENT, interaction.messages))
    request = RequestText(
        prompt.own_words, prompt.instructions, given, case.overlap.question.language, prompt.question
    )
    found = breakage(case.overlap.response, request, truncated=interaction.truncated)
    findings = [Finding(f"broken.{found.kind}", "firm" if found.is_firm else "doubtful")] if found else []
    return Measurement.of(findings, RATE.key)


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
