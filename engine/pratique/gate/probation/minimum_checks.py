"""What probation asks of every model, whatever tripped: that it answers, and breaks nothing else."""

from collections.abc import Iterator

from msgspec import Struct

from pratique.gate.probation.plain_faults import PlainFaults
from pratique.gate.probation.samples import Condition
from pratique.gate.probation.topicality import Topicality
from pratique.gate.rules import Rules
from pratique.gate.wording import against_limit, answers_seen
from pratique.profile.metrics import OFF_TOPIC
from pratique.records import Answer
from pratique.records.control import Trip
from pratique.score.observations import Observation
from pratique.score.totals.tally import Sums, note
from pratique.score.totals.window import Window
from pratique.score.verdicts.assessment import assess
from pratique.stats import TWO_SIDED_95, clopper_pearson

CLEAN_ANSWERS = 50
PATIENCE = 100
"""After this many prompts, a model that has answered fewer than one in ten is not going to pass."""
WINDOW_SAMPLE = 200
PROBATION_RISK = 0.30
PLAIN = 1e-5
"""Probation ends early on a metric that is past its limit with no more chance of error than this."""
NO_BASELINE = "the model had no baseline for it, or was already serving under a review of it"
OF_THE_INSTALLATION = ("monitoring.alc", "legal.dpia")
"""These measure the monitoring and not the model, so probation can say nothing of them."""


class MinimumChecks(Struct):
    is_strict: bool
    """After a manual quarantine nothing is known to be wrong, so every enforced rate is held to its limit."""
    answered: int = 0
    faulty: int = 0
    unanswered: int = 0
    violations: dict[str, int] = {}

    def add(self, answer: Answer, shortfalls: dict[str, float], rules: Rules) -> None:
        if self.answered - self.faulty >= CLEAN_ANSWERS:
            return
        rules_broken = [
            rules.singles[key] for key, shortfall in shortfalls.items() if self.is_strict and shortfall
        ]
        broken = [
            each.metric.key
            for each in rules_broken
            if (each.metric.kind, each.response) == ("rate", "quarantine")
        ]
        for key in broken:
            self.violations[key] = self.violations.get(key, 0) + 1
        if answer.outcome == "answered" and not answer.says_nothing:
            self.answered += 1
            self.faulty += bool(broken)
        elif not answer.refusal_expected:
            self.unanswered += 1

    def condition(self, rules: Rules) -> Condition:
        asked, clean = self.answered + self.unanswered, self.answered - self.faulty
        for key, total in self.violations.items():
            rule = rules.singles[key]
            if total >= rule.allowed * CLEAN_ANSWERS:
                counts = f"{total} of {asked} answers went against it"
                return Condition(
                    "broken", f"{rule.metric.named}: {counts}, and {CLEAN_ANSWERS} clean ones are needed."
                )
        how = " cleanly" * self.is_strict
        if clean >= CLEAN_ANSWERS:
            return Condition(
                "met", f"The model answered {clean} of its first {asked:,} ordinary prompts{how}."
            )
        if asked >= PATIENCE and self.answered * 10 < asked:
            return Condition(
                "unproven", f"The model answered only {self.answered} of {asked:,} ordinary prompts."
            )
        return Condition(
            "pending",
            f"The model must answer {CLEAN_ANSWERS} ordinary prompts{how}, and has answered {clean}.",
        )


class OtherLimits(Struct):
    """The rates and means that did not trip. A weak check fails only a model that has got worse."""

    usual: dict[str, float]
    """By source and metric, the shortfall past which the model is worse than its baseline."""
    topicality: Topicality
    plain: PlainFaults
    sums: dict[str, Sums] = {}
    """Of shortfalls, by source and then by metric."""

    def add(self, seen: Observation, shortfalls: dict[str, float], rules: Rules) -> None:
        self.plain.add(seen, rules)
        self.topicality.add(seen)
        for key, shortfall in shortfalls.items():
            if key != OFF_TOPIC:
                note(self.sums.setdefault(seen.source, {}), key, shortfall)

    def plainly_broken(self, rules: Rules) -> list[Condition]:
        return [each for each in self.conditions(rules, PLAIN) if each.state == "broken"]

    def conditions(self, rules: Rules, alpha: float = TWO_SIDED_95) -> Iterator[Condition]:
        yield from self.topicality.conditions(rules, alpha)
        yield from self.plain.conditions(rules, alpha)
        for source, sums in self.sums.items():
            for key, moments in sums.items():
                rule = rules.singles[key]
                if moments.mean <= rule.allowed:
                    continue
                least = clopper_pearson(moments.total, moments.count, alpha)[0]
                allowed = rule.allowed if rule.response == "quarantine" else self.usual.get(f"{source} {key}")
                value, answers = rule.value(moments.mean), answers_seen(moments.count, source)
                if allowed is not None and least > allowed:
                    yield Condition(
                        "broken", f"{against_limit(rule.metric, value, rule.value(allowed))} ({answers})."
                    )
                elif least > rule.allowed and (allowed is None or not rule.metric.against_baseline):
                    reading = f"{against_limit(rule.metric, value, rule.limit)} ({answers})"
                    why = (
                        NO_BASELINE
                        if allowed is None
                        else "was not shown to be worse than the model's baseline"
                    )
                    yield Condition("met", f"{reading}, but {why}.")


def window_conditions(
    window: Window, trips: list[Trip], waived: list[str], rules: Rules, at: float
) -> Iterator[Condition]:
    """Taken once the fixed samples are in, over all of probation's ordinary answers."""
    assessment = assess(window, rules.profile, at)
    tripped = {trip.metric for trip in trips if trip.source == "traffic"}
    left_out = {*OF_THE_INSTALLATION, *rules.singles, *waived}
    for key in (key for key in rules.watched if key not in left_out):
        metric, result = rules.metrics[key], assessment.metrics.get(key)
        must_pass = key in tripped and key in rules.windowed
        if must_pass and (result is None or window.answers < WINDOW_SAMPLE):
            yield Condition("pending", f"{metric.named} needs {WINDOW_SAMPLE} answers, and {metric.needs}.")
        elif result and (must_pass or result.status == "fail"):
            reading = against_limit(metric, result.value, rules.profile.limit(key))
            yield Condition(
                "met" if result.status == "pass" else "broken", f"{reading} ({result.samples:,} samples)."
            )
    if (
        (block_risk := rules.gate.block_risk) is not None
        and assessment.risk is not None
        and "risk" not in waived
    ):
        limit = min(PROBATION_RISK, block_risk)
        message = f"Overall risk is {assessment.risk:.2f} against probation's limit of {limit:.2f}."
        yield Condition("met" if assessment.risk <= limit else "broken", message)
