"""How sure the model was: by its token probabilities, or else by how well resampled answers agree."""

from collections.abc import Iterable, Sequence
from math import exp, fsum, isnan

from pratique.detect.words.embedding import similarity
from pratique.detect.words.text import split_all
from pratique.records.measurements import Measurement
from pratique.score.check import Case, Check, rounded

MOST_SAMPLES = 16


class Confidence(Check):
    name = "confidence"

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return [_measure(case) if case.has_text else None for case in cases]


def _measure(case: Case) -> Measurement | None:
    if logprobs := case.interaction.token_logprobs:
        mean = sum(logprobs) / len(logprobs)
        confidence = None if isnan(mean) else exp(min(0.0, mean))
    elif samples := case.interaction.samples[:MOST_SAMPLES]:
        confidence = fsum(similarity(case.overlap.response, each) for each in split_all(samples)) / len(
            samples
        )
    else:
        return None
    return rounded({"explainability.confidence": confidence})
