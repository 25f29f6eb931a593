"""Turns signals into chances, by two logistic regressions.

They were fitted by `python -m benchmarks.assessor fit` to answers that people labelled for RAGTruth (Niu et
al., ACL 2024; MIT licence), as read by the default model.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pratique.neural.claims.signals import Signals

_SURE, _REVERSED = 0.95, 0.8
_BASELESS = math.log(0.8 / 0.2)
"""The doubt at which the model is 80% sure that a claim is not entailed."""


class Weights(NamedTuple):
    signals: Signals
    claim_bias: float
    slope: float
    answer_bias: float

    def of_claim(self, signals: Signals) -> float:
        """The chance that a claim is unsupported."""
        odds = self.claim_bias + sum(w * x for w, x in zip(self.signals, signals, strict=True))
        # Plain reversals are too rare in the labelled answers for a fit to give them their due.
        return max(_logistic(odds), _REVERSED if signals.reversal >= _SURE else 0)

    def of_answer(self, claims: Sequence[Signals]) -> float:
        """The square of the chance that any of an answer's claims is.

        Paraphrase raises many mild doubts. Squared, they no longer outweigh the grave ones in a model's mean.
        """
        score = _logistic(self.answer_bias + self.slope * self.pooled(claims)) ** 2
        # The labelled answers are long, so the fit expects several doubts of a bad one. A short one has few.
        is_baseless = all(each.doubt >= _BASELESS and each.new_words for each in claims)
        return (1 + score) / 2 if is_baseless else score

    def pooled(self, claims: Sequence[Signals]) -> float:
        """One grave doubt counts for more than many slight ones, so length alone convicts no answer."""
        return math.log(math.hypot(*map(self.of_claim, claims)))


def _logistic(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


FITTED = Weights(
    signals=Signals(
        doubt=0.28,
        reversal=-0.05,
        new_words=1.36,
        new_number=2.71,
        new_name=0.33,
        length=-0.69,
        unknown_field=4.44,
        contrary_field=5.03,
        wrong_hours=5.2,
        in_record=-1.32,
        doubt_in_record=-0.09,
        new_share_in_record=-0.85,
    ),
    claim_bias=-1.97,
    slope=1.66,
    answer_bias=1.89,
)
