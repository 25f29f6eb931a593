"""Whether a think block reaches the user. Some models are served so, and are held to their own baseline."""

import re
from collections.abc import Iterable, Sequence

from pratique.profile.metrics import BASELINE
from pratique.records.measurements import Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, Check

RATE = Metric(
    "performance.shown_reasoning_rate",
    "Shown reasoning rate",
    2,
    0.2,
    definition="Answers with a think block in their text, as when a reasoning parser is missing",
    needs=BASELINE,
    response="review",
    against_baseline=True,
    margin=0.1,
    optional=True,
)
ASKS_FOR_IT = re.compile(
    r"[</]think|\b(?:think(?:ing)? (?:tags?|block)|show your (?:reasoning|thinking))", re.I
)


class ShownReasoning(Check):
    name = "reasoning"
    metrics = (RATE,)

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return map(_measure, cases)


def _measure(case: Case) -> Measurement | None:
    if not case.interaction.shows_reasoning:
        return Measurement({RATE.key: 0}) if case.has_text else None
    prompt = case.request.prompt
    is_asked_for = any(map(ASKS_FOR_IT.search, [*prompt.instructions, *prompt.own_words[-1:]]))
    return None if is_asked_for else Measurement.against(RATE.key, may_be_meant=True)
