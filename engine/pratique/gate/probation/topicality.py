"""Fails a model whose answers read well and have nothing to do with their prompts.

The metric's baseline would not do, since a model that leaked from its first answer has none.
"""

from collections.abc import Iterator

from msgspec import Struct

from pratique.gate.probation.samples import Condition
from pratique.gate.rules import Rules
from pratique.gate.wording import percent
from pratique.profile.metrics import CANNED, OFF_TOPIC
from pratique.records import Answer
from pratique.records.measurements import IS_GENERAL
from pratique.score.observations import Observation
from pratique.score.totals.tally import Sums, note
from pratique.stats import clopper_pearson, wilson

WITH_NO_PAST = 0.3
"""The share that is taken as usual for a model that was broken from its first answer."""


class UsualTopicality(Struct):
    """A model's first answers that were not broken. One that leaked still shows how the model writes."""

    answers: int = 0
    on_topic: int = 0

    def add(self, answer: Answer, seen: Observation, rules: Rules) -> None:
        faults = (key for key, value in (seen.values | seen.doubtful).items() if value)
        if answer.outcome == "answered" and not any(rules.metrics[key].confirms_doubt for key in faults):
            self.answers += 1
            self.on_topic += seen.values.get(OFF_TOPIC) == 0

    def most_off_topic(self) -> float | None:
        """An upper bound. Answers that could not be measured count too, so labels set no standard."""
        return 1 - wilson(self.on_topic, self.answers)[0] if self.answers else None


class Topicality(Struct):
    usual: float | None
    sums: Sums = {}

    def add(self, seen: Observation) -> None:
        """With no past to compare, an application's terse answers get the benefit of the doubt."""
        if (is_off_topic := seen.values.get(OFF_TOPIC)) is not None:
            is_general = any(each.details.get(IS_GENERAL) for each in seen.measurements)
            note(self.sums, OFF_TOPIC, is_general if self.usual is None else is_off_topic)
        if self.usual is None and CANNED in seen.values:
            note(self.sums, CANNED, seen.values[CANNED])

    def conditions(self, rules: Rules, alpha: float) -> Iterator[Condition]:
        for key, faults in self.sums.items():
            allowed = (WITH_NO_PAST if self.usual is None else self.usual) + rules.profile.limit(key)
            if faults.total and clopper_pearson(faults.total, faults.count, alpha)[0] > allowed:
                what = "canned" if key == CANNED else "off the topic of their prompts"
                counts = f"{faults.total:,.0f} of {faults.count:,} answers"
                yield Condition("broken", f"{counts} were {what}, where {percent(allowed)} are allowed.")
