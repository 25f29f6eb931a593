"""Chooses, for each claim, the sentences of the passages that are most likely to support it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pratique.detect.normalize import fold
from pratique.detect.words.text import split_all
from pratique.neural.claims.records import Flag, Record, read_record
from pratique.neural.sentences import sentence_spans

_LONGEST_SENTENCE = 300
_LONGEST_PREMISE, _LONGEST_CONTEXT = 520, 1200
_MOST_SENTENCES = 9
_LEAST_SENTENCES = 3
_REPEAT_WEIGHT, _NEIGHBOUR_WEIGHT, _OPENING_WEIGHT = 0.15, 2.5, 3
_COPIED_PAIRS = 0.75
NEGATION = re.compile(r"\b(?:no|not|never|neither|nor|none|without|cannot|lack\w*|unavailable)\b|n't", re.I)
# Wi-Fi and WiFi, take out and takeout, 1,000 and 1000, 9:00 and 9 are each one word.
_RESPELLINGS = re.compile(r"(?<=[A-Za-z])[- ](?=(?:[Ff]i|out)\b)|(?<=\d),(?=\d{3})|(?<=\d)[.:]00?\b")


class Phrase(NamedTuple):
    text: str
    stems: frozenset[int]
    pairs: frozenset[tuple[int, int]]
    """The stems that stand side by side."""
    negates: bool


def respelled(text: str) -> str:
    return _RESPELLINGS.sub("", text)


def phrases(texts: Sequence[str]) -> list[Phrase]:
    split = split_all(list(map(respelled, texts)))
    stems = [each.content.tolist() for each in split]
    return [
        Phrase(text, frozenset(own), frozenset(pairwise(own)), NEGATION.search(text) is not None)
        for text, own in zip(texts, stems, strict=True)
    ]


def originals(claim: Phrase, evidence: Sequence[Phrase]) -> list[Phrase]:
    """The sentences that have all the claim's words, mostly in the same order."""
    least = _COPIED_PAIRS * len(claim.pairs)
    return [each for each in evidence if claim.stems <= each.stems and len(claim.pairs & each.pairs) >= least]


class Source:
    """An answer's passages, sentence by sentence."""

    def __init__(self, passages: Sequence[str]) -> None:
        lines: list[str] = []
        self.flags: list[Flag] = []
        self.values: list[tuple[str, str]] = []
        """Each other field of a record, by name. A passage of prose is one with no name."""
        for passage in passages:
            record = read_record(passage) or Record([passage], [], [("", passage)])
            lines += record.lines
            self.flags += record.flags
            self.values += record.others
        found = (
            " ".join(line[start:end].split())
            for line in map(fold, lines)
            for start, end in sentence_spans(line, _LONGEST_SENTENCE)
        )
        self.sentences = phrases(list(dict.fromkeys(found)))
        counts = Counter(stem for sentence in self.sentences for stem in sentence.stems)
        self._rarity = {stem: math.log(1 + len(self.sentences) / count) for stem, count in counts.items()}
        self.stems = frozenset(counts)

    def evidence_for(self, claim: Phrase) -> list[Phrase]:
        """The sentences that between them hold most of the claim's rarer words, in their own order."""
        return [self.sentences[at] for at in sorted(self._covering(claim))]

    def context_for(self, claim: Phrase) -> list[Phrase]:
        """Those, with their neighbours and the opening, which say who "he" is and what "it" was about."""
        chosen = self._covering(claim)
        beside = {at + step for at in chosen for step in (-1, 1)}
        room = _LONGEST_CONTEXT - sum(len(self.sentences[at].text) for at in chosen)
        worth = {
            at: sum(self._rarity[stem] for stem in claim.stems & each.stems)
            + _NEIGHBOUR_WEIGHT * (at in beside)
            + _OPENING_WEIGHT * (at == 0)
            for at, each in enumerate(self.sentences)
            if at not in chosen
        }
        for at in sorted(worth, key=lambda at: -worth[at]):
            if worth[at] and (length := len(self.sentences[at].text)) <= room:
                chosen.append(at)
                room -= length
        return [self.sentences[at] for at in sorted(chosen)]

    def _covering(self, claim: Phrase) -> list[int]:
        shared = {at: stems for at, each in enumerate(self.sentences) if (stems := claim.stems & each.stems)}
        missing, chosen, room = set(claim.stems), list[int](), _LONGEST_PREMISE

        def gain(at: int) -> float:
            words = sum(
                self._rarity[stem] * (1 if stem in missing else _REPEAT_WEIGHT) for stem in shared[at]
            )
            return words + _REPEAT_WEIGHT * len(claim.pairs & self.sentences[at].pairs)

        while len(chosen) < _MOST_SENTENCES:
            is_enough = len(chosen) >= _LEAST_SENTENCES or (chosen and not missing)
            fitting = [
                at
                for at, stems in shared.items()
                if len(self.sentences[at].text) <= room and not (is_enough and missing.isdisjoint(stems))
            ]
            if not fitting:
                break
            chosen.append(best := max(fitting, key=gain))
            missing -= shared.pop(best)
            room -= len(self.sentences[best].text)
        return chosen or [0]
