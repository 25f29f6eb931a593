"""One metric's pair of detectors, the limit that they are held to, and their wealth under the cap."""

from collections.abc import Sequence

from msgspec import Struct, field

from pratique.gate.faults import identity
from pratique.gate.production.baselines import Baseline
from pratique.gate.production.callers import Callers
from pratique.gate.production.detectors import RateDetector, Track
from pratique.gate.rules import Rule, Rules
from pratique.gate.standing import Standing
from pratique.records.control import Acceptance
from pratique.records.measurements import Stamped

MOST_PASSED = 8


class Circumstances(Struct, frozen=True, gc=False):
    """What the detectors of every revision share."""

    rules: Rules
    callers: Callers
    baselines: dict[str, Baseline]
    standing: Standing = field(default_factory=Standing)
    accepted: Sequence[Acceptance] = ()
    at: float = 0


class MetricDetectors(Struct):
    """The detectors of one rate or mean, on one source of observations."""

    firm: RateDetector = field(default_factory=RateDetector)
    """It counts independent firm findings, with each caller capped."""
    wide: RateDetector | None = None
    """It counts every fault but a retry's. It begins with the first fault that `firm` leaves out."""
    passed: list[str] = []
    """Some answers that passed and whose text is kept, so that people can label what a check misses."""
    has_had_fault: bool = False
    is_steady: bool = False
    """Nothing is being learnt or built up, so an ideal observation needs only to be counted."""

    def add_pass(self, record: Stamped, rule: Rule, firm: float | None, wide: float, is_kept: bool) -> None:
        if firm is not None:
            self.firm.observe(rule, firm, None, (caller,) if (caller := identity(record)) else ())
        if self.wide:
            self.wide.observe(rule, wide, None, ())
        if is_kept:
            self.note_kept(record.id)

    def note_kept(self, answer: str) -> None:
        self.passed.append(answer)
        del self.passed[:-MOST_PASSED]

    def is_at_rest(self, rules: Rules) -> bool:
        least = rules.gate.min_observations
        return self.firm.is_at_rest(least) and (self.wide is None or self.wide.is_at_rest(least))


def baseline_of(rule: Rule, source: str, given: Circumstances) -> Baseline:
    name = f"{source} {rule.metric.key}"
    return given.baselines.get(name) or given.baselines.setdefault(name, Baseline())


def learn(rule: Rule, source: str, values: dict[str, float], given: Circumstances) -> Rule | None:
    """Adds an answer's value to its baseline, and returns the rule that was in force before it came.

    An answer that leaks or is broken says nothing of what is usual, so a mended model is not held to it.
    """
    if rule.response == "quarantine":
        return rule
    baseline = baseline_of(rule, source, given)
    current = baseline.worse_than_usual(rule, given.rules) if rule.metric.against_baseline else rule
    if baseline.count < given.rules.baseline_size and not given.rules.is_grave(values):
        baseline.add(rule.shortfall(values[rule.metric.key]))
    return current


def is_learnt(rule: Rule, source: str, given: Circumstances) -> bool:
    baseline = given.baselines.get(f"{source} {rule.metric.key}")
    return baseline is None or baseline.count >= given.rules.baseline_size


def in_force(rule: Rule, source: str, given: Circumstances) -> Rule | None:
    if not rule.metric.against_baseline:
        return rule
    return given.baselines.get(f"{source} {rule.metric.key}", Baseline()).worse_than_usual(rule, given.rules)


def without_each(track: Track, rule: Rule, callers: Callers, below: float) -> dict[str, float]:
    """The capped callers without whom wealth would be below a level, and what it would be."""
    without = track.statistic.without_each(rule.bets)
    return {
        caller: wealth for caller, wealth in without.items() if wealth < below and callers.has_company(caller)
    }


def capped_wealth(track: Track, rule: Rule, callers: Callers) -> float:
    wealth = track.statistic.wealth(rule.bets)
    return min(without_each(track, rule, callers, below=wealth).values(), default=wealth)
