"""Limits that no single answer measures, such as drift and overall risk. A profile has to ask for them."""

from math import ceil, log

from msgspec import Struct

from pratique.gate.rules import Rules
from pratique.gate.wording import against_limit, percent
from pratique.records import Evidence
from pratique.records.control import Trip
from pratique.score.totals.window import Window
from pratique.score.verdicts.assessment import assess
from pratique.score.verdicts.results import Assessment
from pratique.stats import TWO_SIDED_95

BLOCK = 200
RISK_EVERY = 50


class WindowLimits(Struct):
    """Cuts traffic into blocks that share no answer, so that several chance failures in a row are rare."""

    block: Window | None = None
    streaks: dict[str, int] = {}
    """How many blocks in a row each metric has failed in."""
    risk_seen_at: int = 0

    def observe(self, record: Evidence, window: Window, rules: Rules, at: float) -> list[Trip]:
        trips = self._add_to_block(record, window, rules, at) if rules.windowed else []
        gate = rules.gate
        is_time = window.answers >= max(self.risk_seen_at + RISK_EVERY, gate.min_observations)
        if gate.block_risk is not None and is_time:
            self.risk_seen_at = window.answers
            trips += _risk_trips(assess(window, rules.profile, at), gate.block_risk)
        return trips

    def pressure(self, rules: Rules) -> dict[str, float]:
        return {key: min(1, streak / _blocks_needed(rules)) for key, streak in self.streaks.items()}

    def _add_to_block(self, record: Evidence, window: Window, rules: Rules, at: float) -> list[Trip]:
        if self.block is None:
            self.block = window.restarted(window.revision)
            return []
        self.block.add(record, rules.profile, at)
        if self.block.answers < BLOCK:
            return []
        in_block = assess(self.block, rules.profile, at).metrics
        self.block = window.restarted(window.revision)
        self.streaks = {
            key: self.streaks.get(key, 0) + 1 if in_block[key].status == "fail" else 0
            for key in rules.windowed
            if key in in_block
        }
        overall = assess(window, rules.profile, at).metrics
        return [
            Trip(
                source="traffic",
                message=f"{against_limit(rules.metrics[key], overall[key].value, rules.profile.limit(key))}, "
                f"and has failed in {streak} successive blocks of {BLOCK} answers.",
                metric=key,
                value=overall[key].value,
                limit=rules.profile.limit(key),
                samples=overall[key].samples,
            )
            for key, streak in self.streaks.items()
            if streak >= _blocks_needed(rules) and key in overall and overall[key].status == "fail"
        ]


def _blocks_needed(rules: Rules) -> int:
    grave = sum(rule.response == "quarantine" for rule in (*rules.singles.values(), *rules.gaps.values()))
    threshold = rules.gate.false_alarm_every * (grave + len(rules.windowed))
    return max(1, ceil(log(BLOCK / threshold) / log(TWO_SIDED_95)))


def _risk_trips(assessment: Assessment, limit: float) -> list[Trip]:
    risk = assessment.risk
    if risk is None or risk <= limit or not assessment.is_covered:
        return []
    message = (
        f"Overall risk is {risk:.2f} against a limit of {limit:g}, over the last {assessment.answers:,} "
        f"answers and with {percent(assessment.coverage)} coverage."
    )
    return [Trip(source="traffic", message=message, value=risk, limit=limit, samples=assessment.answers)]
