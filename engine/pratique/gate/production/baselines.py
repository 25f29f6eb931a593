"""How the model has usually done on the metrics that are judged against its own past."""

from math import ceil

from msgspec import Struct, field

from pratique.gate.rules import Rule, Rules
from pratique.stats import wilson

BLOCK = 20
ONE_SIDED_95 = 0.05
USUAL_MARGIN = 0.1


class FirstAnswer(Struct, array_like=True, gc=False):
    id: str
    is_fault: bool
    may_be_meant: bool


class Baseline(Struct):
    """It learns from a metric's first observations, a block at a time.

    A block that is plainly worse than those before it is left out, so that an early fault does not become
    the normal that it is judged by.
    """

    count: int = 0
    total: float = 0
    bound: float | None = None
    """The upper 95% bound on the usual shortfall, in whole hundredths. It is `None` until a block is in."""
    block_count: int = 0
    block_total: float = 0
    first: dict[str, FirstAnswer] | None = field(default_factory=dict)
    """By prompt, until there is a block of them."""

    def add(self, shortfall: float) -> None:
        self.block_count += 1
        self.block_total += shortfall
        if self.block_count < BLOCK:
            return
        if self.bound is None or wilson(self.block_total, BLOCK)[0] <= self.bound:
            self.count += BLOCK
            self.total += self.block_total
            self.bound = ceil(round(100 * wilson(self.total, self.count, ONE_SIDED_95)[1], 6)) / 100
        self.block_count, self.block_total = 0, 0

    def usual(self, rule: Rule) -> float:
        return rule.value(self.total / self.count)

    def worse_than_usual(self, rule: Rule, rules: Rules) -> Rule | None:
        """The rule that a model breaks by getting worse, or `None` if that cannot be told."""
        if self.bound is None:
            return None
        if rule.metric.against_baseline:
            return rules.with_allowed(rule, self.bound + rule.allowed)
        margin = abs(rule.metric.margin / rule.span) if rule.metric.margin else USUAL_MARGIN
        return rules.with_allowed(rule, max(rule.allowed, self.bound + margin))
