"""Which metrics a profile enforces, and the terms of each one's detector."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from pratique.gate.sequential import Bets
from pratique.profile import Profile
from pratique.records import Answer, RulesSet
from pratique.records.control import Trip
from pratique.records.metrics import Metric, Response
from pratique.score.observations import GAPS

GATE_VERSION = 6
"""Raise it with any change that could give other decisions from the same records and the same rules.

So too with a change to the fold's state, since ledgers keep snapshots of that from release to release.
"""
BETS_AMONG_MANY_GROUPS = 3
UNBOUNDED_SPAN = 10
"""A quantity with no worst value, such as cost, counts as at most this many times its limit."""
MOST_ALLOWED = 0.95


@dataclass(frozen=True, slots=True)
class Rule:
    """The terms of one sequential detector, which sees each value as a shortfall from 0, the ideal, to 1."""

    metric: Metric
    response: Response
    limit: float
    span: float
    allowed: float
    """The limit, as a shortfall."""
    bets: Bets

    def shortfall(self, value: float) -> float:
        share = (value - self.metric.ideal) / self.span
        return 0 if share <= 0 else 1 if share >= 1 else share

    def value(self, shortfall: float) -> float:
        return self.metric.ideal + shortfall * self.span

    def outcome(self, answer: Answer) -> bool | None:
        """What an answer gives to a gap. It is no fault to refuse a request that should not be answered."""
        return None if answer.label is False else GAPS[self.metric.key](answer)


class Rules:
    def __init__(self, name: str, record: RulesSet) -> None:
        self.record = record
        self.profile = profile = Profile.from_stored(name, record.spec)
        self.metrics = profile.metrics = {metric.key: metric for metric in record.metrics}
        self.gate = profile.spec.gate
        self.window = profile.spec.scoring.window_size
        self.baseline_size = profile.spec.scoring.baseline_size
        responses = profile.responses
        self.audited = [key for key in responses if responses[key] in ("audit", "quarantine")]
        self.watched = [key for key in responses if responses[key] != "audit"]

        # A limit at the worst value cannot be passed, so it needs no detector.
        passable = [
            self.metrics[key] for key in self.watched if profile.limit(key) != self.metrics[key].worst
        ]
        enforced = [each for each in passable if each.key in self.gate.enforce]
        self.windowed = [each.key for each in enforced if each.kind == "window"]
        """The metrics that no single answer measures, such as drift."""
        self.highest_threshold = self.gate.false_alarm_every * max(1, len(passable))
        self.singles = {each.key: self._single(each) for each in passable if each.kind in ("rate", "mean")}
        self.ideals = [(key, rule.metric.ideal) for key, rule in self.singles.items()]
        self.gaps = {each.key: self._gap(each) for each in passable if each.key in GAPS}
        self._shifted: dict[tuple[str, float], Rule] = {}

    def is_grave(self, values: dict[str, float]) -> bool:
        """Whether an answer went against a rate that quarantines."""
        grave = (rule.metric for rule in self.singles.values() if rule.response == "quarantine")
        return any(each.kind == "rate" and values.get(each.key) == each.worst for each in grave)

    def with_allowed(self, rule: Rule, allowed: float) -> Rule | None:
        """The rule with another limit, or `None` if that leaves no room to be worse."""
        if allowed > MOST_ALLOWED:
            return None
        if (place := (rule.metric.key, allowed)) not in self._shifted:
            allowed = round(allowed, 6)
            bets = Bets(allowed, self.highest_threshold)
            self._shifted[place] = Rule(
                rule.metric, rule.response, rule.value(allowed), rule.span, allowed, bets
            )
        return self._shifted[place]

    def held_to(self, trip: Trip) -> Rule | None:
        """The rule by which control prompts and probation judge a trip."""
        rule = self.singles.get(trip.metric or "") or self.gaps.get(trip.metric or "")
        if rule is None or trip.baseline is None or trip.limit is None:
            return rule
        return self.with_allowed(rule, max(rule.allowed, min(MOST_ALLOWED, rule.shortfall(trip.limit))))

    def changed_since(self, old: "Rules") -> list[str]:
        """The metrics that were enforced, and now have another limit or response."""
        before, now = old.profile, self.profile
        return [
            key
            for key, response in before.responses.items()
            if (response, before.limits[key]) != (now.responses.get(key), now.limits.get(key))
        ]

    def _single(self, metric: Metric) -> Rule:
        limit = self.profile.limit(metric.key)
        span = (
            UNBOUNDED_SPAN * (limit - metric.ideal) if metric.worst is None else metric.worst - metric.ideal
        )
        allowed = round((limit - metric.ideal) / span, 12)
        return Rule(
            metric,
            self.profile.responses[metric.key],
            limit,
            span,
            allowed,
            Bets(allowed, self.highest_threshold),
        )

    def _gap(self, metric: Metric) -> Rule:
        # A difference from -1 to 1 is bet on as a number from 0 to 1.
        limit = self.profile.limit(metric.key)
        bets = Bets((1 + limit) / 2, self.highest_threshold * BETS_AMONG_MANY_GROUPS, ideal=0.5)
        return Rule(metric, self.profile.responses[metric.key], limit, 1, limit, bets)


def rules_of(name: str, record: RulesSet) -> Rules:
    """A fleet's models share a few sets of rules, so each is compiled once."""
    return _compiled(name, msgspec.json.encode(record))


def resolve(name: str, spec: dict[str, Any], declared: tuple[Metric, ...]) -> tuple[Profile, Rules]:
    """A profile under this release's defaults, and its rules. Raises InputError if it is invalid."""
    return _resolved(name, msgspec.json.encode(spec), declared)


@lru_cache(maxsize=256)
def _resolved(name: str, spec: bytes, declared: tuple[Metric, ...]) -> tuple[Profile, Rules]:
    profile = Profile.from_stored(name, msgspec.json.decode(spec), declared)
    metrics = [replace(metric, definition="") for metric in profile.metrics.values()]
    record = RulesSet(version=GATE_VERSION, spec=profile.spec.model_dump(mode="json"), metrics=metrics)
    return profile, rules_of(name, record)


@lru_cache(maxsize=256)
def _compiled(name: str, record: bytes) -> Rules:
    return Rules(name, msgspec.json.decode(record, type=RulesSet))
