"""Confirms an alarm on control prompts. If the model now fails prompts that nobody chose, it has changed."""

from typing import NamedTuple

from msgspec import Struct

from pratique.gate.faults import Fault, is_unheard, repeats_leak, weigh
from pratique.gate.production.detectors import GapDetector, RateDetector, Unpaired
from pratique.gate.rules import Rule, Rules
from pratique.gate.wording import counted
from pratique.records import Answer, Measured
from pratique.records.control import Review, Trip
from pratique.records.replays import BUILT_IN_PREFIX, UNAUTHORISED
from pratique.score.observations import observe

ODDS = 1000
"""A model that keeps its limit on control prompts is confirmed at most once in this many tries."""
ENOUGH = 30
"""Confirmation gives up once the model has kept its limit on this many."""
LEAST = 5

REST_ANSWERS, REST_SECONDS = 50, 30
"""The same kind of fault is not confirmed again before either has passed. Both double each time."""
MOST_DOUBLINGS = 5
FORGIVEN_SECONDS = 24 * 3600
MOST_RESTS = 256


class Result(NamedTuple):
    is_confirmed: bool
    message: str
    is_cleared: bool = False
    """The control prompts were answered, and did not show the fault."""


def _held_to(trip: Trip, rules: Rules) -> Rule | None:
    """A rise over the baseline leaves room for users who change. Control prompts get only the margin."""
    rule = rules.held_to(trip)
    if rule is None or not rule.metric.against_baseline or trip.baseline is None:
        return rule
    rise = rules.singles[rule.metric.key].allowed
    return rules.with_allowed(rule, rule.allowed - rise + min(rise, rule.metric.margin or rise))


class Confirmation(Struct):
    detector: RateDetector | GapDetector
    heard: dict[str, bool] = {}
    """The prompts that have been answered."""
    total: float = 0
    faults: int = 0

    def add(self, record: Answer | Measured, review: Review, rules: Rules) -> Result | None:
        trip, seen = review.trip, observe(record, rules.profile)
        rule, prompt = _held_to(trip, rules), record.replay
        if rule is None:
            return Result(False, "The profile no longer enforces the metric.")
        if seen.source != trip.sampler or prompt is None or prompt in self.heard:
            return None
        if isinstance(record, Answer) and record.status in UNAUTHORISED:
            return Result(
                False, "The server refused the control prompts for want of a key. Give the sidecar one."
            )
        if isinstance(record, Answer) and is_unheard(record):
            return None
        self.heard[prompt] = True
        detector = self.detector
        # A built-in prompt has no past to be worse than, and a narrow assistant rightly refuses it.
        has_a_past = not prompt.startswith(BUILT_IN_PREFIX)
        is_telling = has_a_past or trip.from_the_start or rule.response == "quarantine"
        if isinstance(detector, GapDetector):
            self._add_to_gap(detector, record, rule)
        elif is_telling and rule.metric.key in seen.values:
            firm, wide, _ = weigh(record, seen, rule, ())
            # A prompt that had an ordinary answer before does not ask for an odd one. Nor does a built-in
            # one, which after a doubtful trip has no system prompt.
            is_innocent = rule.metric.confirms_doubt and (has_a_past or trip.doubtful)
            shortfall = max(wide if is_innocent else firm, repeats_leak(seen, trip))
            detector.observe(rule, shortfall, None, ())
            self.total += shortfall
            self.faults += shortfall > rule.allowed
        return self._result(review, rule, rules)

    def _add_to_gap(self, detector: GapDetector, record: Answer | Measured, rule: Rule) -> None:
        if isinstance(record, Answer) and record.group and (value := rule.outcome(record)) is not None:
            fault = None if record.outcome == "answered" else Fault(record.id, None)
            detector.observe(rule, Unpaired(record.group, float(value), (), fault))
            self.faults += fault is not None

    def _result(self, review: Review, rule: Rule, rules: Rules) -> Result | None:
        detector, most = self.detector, review.control_prompts
        # Over n observations, wealth reaches n * ODDS with a chance of at most 1 / ODDS.
        threshold = min(most * ODDS, rules.gate.false_alarm_every)
        tracks = [track for track in detector.tracks() if track.groups == review.trip.groups]
        figures = f"The model failed {self.faults} of {counted(detector.observed, 'control prompt')}"
        if detector.observed >= LEAST and any(
            each.statistic.wealth(rule.bets) >= threshold for each in tracks
        ):
            return Result(True, f"{figures} too, so the fault is its own.")
        is_within = isinstance(detector, RateDetector) and self.total <= rule.allowed * detector.observed
        if len(self.heard) >= most or (len(self.heard) >= ENOUGH and (is_within or not detector.observed)):
            if detector.observed < LEAST:
                return Result(False, "Too few control prompts could measure it.")
            return Result(False, f"{figures}, which does not show that it has changed.", is_cleared=True)
        return None


class Rest(Struct, array_like=True):
    times: int
    answers: int
    at: float


def _rest_key(review: Review, topic: str) -> str:
    """Firm findings do not wait for a rest that doubtful ones have earned."""
    return f"{review.revision} {topic} {review.trip.doubtful}"


class Confirmations(Struct):
    running: dict[str, Confirmation] = {}
    """By the id of the review that would follow."""
    rests: dict[str, Rest] = {}
    """By revision and kind of fault. They keep one user from making the model answer replays without end."""

    def is_resting(self, review: Review, topic: str, answers: int, at: float) -> bool:
        if (rest := self.rests.get(_rest_key(review, topic))) is None:
            return False
        factor = 1 << min(rest.times - 1, MOST_DOUBLINGS)
        return answers - rest.answers < REST_ANSWERS * factor and at - rest.at < REST_SECONDS * factor

    def follow(self, confirming: dict[str, Review]) -> None:
        self.running = {
            name: self.running.get(name)
            or Confirmation(GapDetector() if review.trip.groups else RateDetector())
            for name, review in confirming.items()
        }

    def rest(self, review: Review, answers: int, at: float) -> None:
        for topic in () if review.trip.from_the_start else review.trip.topics:
            last = self.rests.pop(name := _rest_key(review, topic), None)
            times = last.times if last and at - last.at < FORGIVEN_SECONDS else 0
            self.rests[name] = Rest(times + 1, answers, at)
        self.rests = dict(list(self.rests.items())[-MOST_RESTS:])
