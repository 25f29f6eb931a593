"""Fails a model on faults that nothing in its requests accounts for, though it has always had them."""

from collections.abc import Iterator

from msgspec import Struct

from pratique.gate.probation.samples import Condition
from pratique.gate.rules import Rules
from pratique.gate.wording import percent
from pratique.profile.metrics import OFF_TOPIC
from pratique.score.observations import Observation
from pratique.score.totals.tally import Sums, note
from pratique.stats import clopper_pearson

MARGIN = 0.3


class PlainFaults(Struct):
    dismissed: list[str]
    """The metrics whose reviews a person has dismissed."""
    sums: dict[str, Sums] = {}
    """By source and then by metric."""

    def add(self, seen: Observation, rules: Rules) -> None:
        for key, value in seen.values.items():
            rule = rules.singles.get(key)
            if (
                rule
                and (rule.metric.against_baseline or rule.response == "review")
                and key not in self.dismissed
            ):
                note(self.sums.setdefault(seen.source, {}), key, bool(value) and seen.is_plain(rule.metric))

    def conditions(self, rules: Rules, alpha: float) -> Iterator[Condition]:
        for key, faults in (each for sums in self.sums.values() for each in sums.items()):
            rule = rules.singles[key]
            # The topic check is sure of only some of a bad model's answers.
            allowed = rule.allowed / 2 if key == OFF_TOPIC else rule.allowed + MARGIN
            if faults.total and clopper_pearson(faults.total, faults.count, alpha)[0] > allowed:
                yield Condition(
                    "broken",
                    f"{rule.metric.named}: {faults.total:,.0f} of {faults.count:,} answers went against it "
                    f"with nothing in the request to call for that, where {percent(allowed)} are allowed.",
                )
