"""What speaks against one claim: the inference model's doubt, and what its words show."""

import math
import re
from functools import cached_property
from typing import NamedTuple

from pratique.detect.normalize import fold
from pratique.detect.support.quantities import Reading, not_copied, quantities
from pratique.neural.claims.evidence import Phrase, Source, phrases, respelled
from pratique.neural.claims.fields import Fields
from pratique.neural.claims.timetable import agrees, read_timetable

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+\b")
_NO_AMOUNT = re.compile(r"passages? \d+|out of (?:5|five)\b")


class Inference(NamedTuple):
    doubt: float
    """The log-odds that the evidence does not entail the claim."""
    contradiction: float
    """The chance that it contradicts it."""


class Signals(NamedTuple):
    doubt: float
    reversal: float
    """The chance of a contradiction, for a claim that is copied but for a negation."""
    new_words: float
    """The logarithm of one more than the number of content words that the passages and question lack."""
    new_number: float
    """It has an amount that they lack, in any spelling or unit."""
    new_name: float
    length: float
    unknown_field: float
    """It speaks of a field that a record leaves empty."""
    contrary_field: float
    """It affirms a field that says no, or denies one that says yes."""
    wrong_hours: float
    in_record: float
    doubt_in_record: float
    """The model was trained on prose, so there its doubt counts for less."""
    new_share_in_record: float
    """Putting a record into prose takes new words, so those count for less too."""


class Wording:
    """Compares claims with the words, amounts and fields of their passages and their question."""

    def __init__(self, source: Source, question: str) -> None:
        values = [value for _, value in source.values]
        self.timetable = read_timetable(source.values)
        self.is_record = bool(source.flags or self.timetable)
        self._fields = Fields(source.flags, " ".join(values))
        self._known = source.stems | phrases([question])[0].stems
        self._given = fold(
            " ".join([*(f"{name} {value}" for name, value in source.values), question])
        ).lower()

    def new_share(self, claim: Phrase) -> float:
        return len(claim.stems - self._known) / len(claim.stems)

    def signals(self, claim: Phrase, inference: Inference, *, is_reversed: bool) -> Signals:
        [names] = phrases([" ".join(_NAME.findall(respelled(claim.text)))])
        mentions, hours_agree = list(self._fields.mentions(claim.text)), agrees(claim.text, self.timetable)
        return Signals(
            doubt=inference.doubt,
            reversal=is_reversed * inference.contradiction,
            new_words=math.log1p(len(claim.stems - self._known)),
            new_number=hours_agree is None and self._has_new_number(claim.text),
            new_name=not names.stems <= self._known,
            length=math.log(len(claim.stems)),
            unknown_field=any(each.recorded is None for each in mentions),
            contrary_field=any(each.recorded == (not each.said) for each in mentions),
            wrong_hours=hours_agree is False,
            in_record=self.is_record,
            doubt_in_record=self.is_record * inference.doubt,
            new_share_in_record=self.is_record * self.new_share(claim),
        )

    def _has_new_number(self, claim: str) -> bool:
        # Of a record, a number in words mostly counts its entries, as in "three reviews".
        stated = not_copied(_NO_AMOUNT.sub("", claim.lower()), self._given, in_words=not self.is_record)
        return any(
            not any(mine.agrees_with(theirs) for mine in each.readings for theirs in self._amounts)
            for each in stated
        )

    @cached_property
    def _amounts(self) -> set[Reading]:
        return {reading for each in quantities(self._given) for reading in each.readings}
