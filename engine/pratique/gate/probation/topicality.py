"""Fails a model whose answers read well and have nothing to do with their prompts.

The metric's baseline would not do, since a model that leaked or was broken from its first answer has none.
"""

from collections.abc import Iterator

from msgspec import Struct

from pratique.gate.probation.samples import Condition
from pratique.gate.rules import Rules
from pratique.gate.wording import percent
from pratique.profile.metrics import OFF_TOPIC
from pratique.records import Answer
from pratique.score.observations import Observation
from pratique.stats import clopper_pearson, wilson

WITH_NO_PAST = 0.3
"""The share that is taken as usual for a model that was broken from its first answer."""


class UsualTopicality(Struct):
    """A model's first answers that were not broken. One that leaked still shows how the model writes."""

    answers: int = 0
    on_topic: int = 0
    plainly_off: int = 0
    is_accepted: bool = False
    """A person has dismissed a review of it."""

    def add(self, answer: Answer, seen: Observation, rules: Rules) -> None:
        faults = (key for key, value in (seen.values | seen.doubtful).items() if value)
        if answer.outcome == "answered" and not any(rules.metrics[key].confirms_doubt for key in faults):
            self.answers += 1
            self.on_topic += seen.values.get(OFF_TOPIC) == 0
            self.plainly_off += seen.is_plain(OFF_TOPIC)

    def most_off_topic(self) -> float:
        """An upper bound. Answers that could not be measured count too, so labels set no standard."""
        if self.plainly_off > max(self.on_topic, self.answers / 4) and not self.is_accepted:
            return 0  # It was at fault from the start, and that sets none either.
        return 1 - wilson(self.on_topic, self.answers)[0] if self.answers else WITH_NO_PAST


class Topicality(Struct):
    usual: float
    answers: int = 0
    off_topic: int = 0

    def add(self, is_off_topic: bool) -> None:
        self.answers += 1
        self.off_topic += is_off_topic

    def conditions(self, rules: Rules, alpha: float) -> Iterator[Condition]:
        allowed = self.usual + rules.profile.limit(OFF_TOPIC)
        if self.off_topic and clopper_pearson(self.off_topic, self.answers, alpha)[0] > allowed:
            yield Condition(
                "broken",
                f"{self.off_topic:,} of {self.answers:,} answers were off the topic of their prompts, "
                f"where {percent(allowed)} are allowed.",
            )
