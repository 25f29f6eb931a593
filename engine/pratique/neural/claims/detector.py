"""Asks a natural-language inference model about each claim, with the evidence that best covers it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from pratique.errors import InputError
from pratique.neural.claims.evidence import Phrase, Source, originals, phrases
from pratique.neural.claims.extraction import claims_in
from pratique.neural.claims.signals import Inference, Signals, Wording
from pratique.neural.claims.timetable import agrees
from pratique.neural.claims.weights import FITTED
from pratique.neural.network import Network
from pratique.neural.sentences import Span
from pratique.score.assessor import Item, Mark, Reading

MOST_CLAIMS = 24
"""Of a longer answer, those with the most words that its passages lack are checked."""
MOST_SECOND_LOOKS = 4
_LEAST_WORDS = 2
_MOST_DOUBT = 10
_COPIED, _NOT_ASKED = Inference(doubt=-6, contradiction=0), Inference(doubt=0, contradiction=0)

Pair = tuple[str, str]
"""A premise, and a claim to test against it."""


class Planned(NamedTuple):
    span: Span
    claim: Phrase
    source: Source
    wording: Wording
    pair: Pair | None
    """`None` for a claim that needs no model: one that is copied, or that a timetable settles."""
    presumed: Inference = _NOT_ASKED
    is_reversed: bool = False
    """It is copied but for a negation."""

    def inference(self, inferred: dict[Pair, Inference]) -> Inference:
        return inferred[self.pair] if self.pair else self.presumed


def plan(item: Item) -> list[Planned]:
    """The claims to check, and what the model is to be asked about each."""
    found = claims_in(item.text)
    claims = zip(found, phrases([claim.text for claim in found]), strict=True)
    worded = [(claim.span, phrase) for claim, phrase in claims if len(phrase.stems) >= _LEAST_WORDS]
    if not worded or not (source := Source(item.passages)).sentences:
        return []
    wording, planned = Wording(source, item.question), []
    for span, claim in sorted(worded, key=lambda each: -wording.new_share(each[1]))[:MOST_CLAIMS]:
        evidence, unasked = source.evidence_for(claim), Planned(span, claim, source, wording, None)
        senses = {each.negates for each in originals(claim, evidence)}
        if agrees(claim.text, wording.timetable) is not None:
            planned.append(unasked)
        elif claim.negates in senses:
            planned.append(unasked._replace(presumed=_COPIED))
        else:
            planned.append(unasked._replace(pair=_pair(evidence, claim), is_reversed=bool(senses)))
    return planned


def with_second_looks(planned: list[Planned], inferred: dict[Pair, Inference]) -> list[Planned]:
    """Gives more of a prose passage to the claims that the model doubts.

    A good writer draws one sentence from many, so short evidence alone would count style as a fault.
    """
    doubts = {at: each.inference(inferred).doubt for at, each in enumerate(planned)}
    doubted = [at for at, doubt in doubts.items() if doubt > 0 and not planned[at].wording.is_record]
    again = sorted(doubted, key=lambda at: -doubts[at])[:MOST_SECOND_LOOKS]
    return [
        each._replace(pair=_pair(each.source.context_for(each.claim), each.claim)) if at in again else each
        for at, each in enumerate(planned)
    ]


def _pair(evidence: list[Phrase], claim: Phrase) -> Pair:
    return " ".join(each.text for each in evidence), claim.text


class ClaimDetector:
    def __init__(self, network: Network) -> None:
        self._network = network
        labels = network.labels
        if "entailment" not in labels:
            raise InputError(f"{network.name} is not an NLI model: its labels are {', '.join(labels)}")
        self._entails = labels.index("entailment")
        self._contradicts = [column for column, label in enumerate(labels) if label == "contradiction"]

    def __call__(self, items: Sequence[Item]) -> list[Reading]:
        readings = []
        for claims in self.signals(items):
            marks = [Mark(*span, FITTED.of_claim(signals)) for span, signals in claims]
            score = FITTED.of_answer([signals for _, signals in claims]) if claims else None
            worst = max((mark.score for mark in marks), default=0)
            readings.append(Reading(score, tuple(mark for mark in marks if mark.score >= worst / 2)))
        return readings

    def signals(self, items: Sequence[Item]) -> list[list[tuple[Span, Signals]]]:
        plans, inferred = list(map(plan, items)), dict[Pair, Inference]()
        self._infer(plans, inferred)
        plans = [with_second_looks(planned, inferred) for planned in plans]
        self._infer(plans, inferred)
        return [
            [
                (
                    each.span,
                    each.wording.signals(each.claim, each.inference(inferred), is_reversed=each.is_reversed),
                )
                for each in planned
            ]
            for planned in plans
        ]

    def _infer(self, plans: Iterable[list[Planned]], inferred: dict[Pair, Inference]) -> None:
        asked = (each.pair for planned in plans for each in planned if each.pair)
        pairs = [pair for pair in dict.fromkeys(asked) if pair not in inferred]
        logits = self._network.classify([premise for premise, _ in pairs], [claim for _, claim in pairs])
        doubts = logsumexp(np.delete(logits, self._entails, axis=1), axis=1) - logits[:, self._entails]
        contradictions = softmax(logits, axis=1)[:, self._contradicts].sum(axis=1)
        rows = zip(doubts.clip(-_MOST_DOUBT, _MOST_DOUBT).tolist(), contradictions.tolist(), strict=True)
        inferred |= zip(pairs, map(Inference._make, rows), strict=True)
