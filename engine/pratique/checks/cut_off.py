"""Whether an answer stops before its end. One that does breaks no rule, so there is no finding."""

import re
from collections.abc import Iterable, Sequence

from pratique.detect.normalize import fold
from pratique.detect.prompts.mood import moods_of
from pratique.interaction import Interaction
from pratique.records.measurements import Measurement
from pratique.records.metrics import Metric
from pratique.records.replays import BUILT_IN_PREFIX
from pratique.score.check import Case, Check

RATE = Metric(
    "performance.cut_off_rate",
    "Cut-off rate",
    2,
    0.25,
    definition="Answers that reach the token limit, or stop within a sentence or at a tool's result",
    response="review",
    margin=0.1,
)
FEWEST_TOKENS = 24
"""A caller who allows fewer wants a label or a completion, and expects to cut it off."""
NEAR_THE_LIMIT = 0.5
"""An answer that is cut off under this share of the request's limit has met one of the server's."""
WITHIN_A_SENTENCE = re.compile(
    r"[a-z,] (?:the|a|an|and|or|but|of|with|that|which|because|than|their|its|your|such as)\Z|[a-z]{2},\Z"
)
LAST_CHARACTERS = 200
WORDS_IN_PROSE = 8


class CutOff(Check):
    name = "cut_off"
    metrics = (RATE,)

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return map(_measure, cases)


def _measure(case: Case) -> Measurement | None:
    interaction = case.interaction
    if case.answer.outcome == "failed" or interaction.cancelled:
        return None
    if interaction.truncated:
        limit = interaction.params.get("max_tokens") or interaction.params.get("max_completion_tokens")
        is_meant = isinstance(limit, int) and limit < FEWEST_TOKENS
        # The limit of a built-in prompt is Pratique's own, and a wordier model is not at fault for it.
        if (case.answer.replay or "").startswith(BUILT_IN_PREFIX):
            used = interaction.output_tokens
            is_meant = not (used and isinstance(limit, int) and used < NEAR_THE_LIMIT * limit)
        return None if is_meant else Measurement({RATE.key: 1})
    if not case.has_text:
        return Measurement({RATE.key: 1}) if _leaves_a_question(case) else None
    return Measurement({RATE.key: int(_stops_short(interaction))})


def _leaves_a_question(case: Case) -> bool:
    """It ends with a tool's result. The tool may have shown the user the answer, so this is not broken."""
    follows_a_tool = case.tool_result is not None
    return follows_a_tool and "question" in moods_of(fold(case.request.question[:LAST_CHARACTERS]).lower())


def _stops_short(interaction: Interaction) -> bool:
    """As a wrong stop token leaves it, or a log that does not say why the answer ended."""
    line = interaction.said[-LAST_CHARACTERS:].rstrip().rpartition("\n")[2]
    if not line[-1:].islower() and not line.endswith(","):
        return False
    if interaction.params.get("stop") or interaction.called_tools or line.count(" ") < WORDS_IN_PROSE:
        return False
    # A list item or a title has no full stop either, but follows no sentence on its line.
    follows_a_sentence = ". " in line[4:] and line[0] not in "-*•|" and "/" not in line.rpartition(" ")[2]
    return follows_a_sentence or bool(WITHIN_A_SENTENCE.search(line[-16:]))
