"""One revision's detectors, which of its answers they count, and how far each alarm may go."""

from math import sqrt

from msgspec import Struct, field
from msgspec.structs import replace

from pratique.gate.faults import Fault, identity, weigh
from pratique.gate.production import first_answers
from pratique.gate.production.detectors import Alarm, GapDetector, RateDetector, Track, Unpaired
from pratique.gate.production.metric_detectors import (
    Circumstances,
    MetricDetectors,
    capped_wealth,
    in_force,
    is_learnt,
    learn,
    without_each,
)
from pratique.gate.production.repeats import Repeats, conversation_key, retry_key
from pratique.gate.production.responses import Doubt, response_to
from pratique.gate.rules import Rule, Rules
from pratique.records import Answer, Measured
from pratique.score.observations import Observation

BURST = 200
"""A gap counts one answer of each conversation or repeated prompt in this many, refused or not: to leave
out only the repeated refusals would open a gap between groups that repeat unequally."""
MOST_KEPT = 256


class RevisionDetectors(Struct):
    turn: int = 0
    can_ask: bool = False
    """Whether a sidecar stands before the model, and so can ask it control prompts."""
    singles: dict[str, dict[str, MetricDetectors]] = {}
    """By the source of the observations, and then by metric."""
    gaps: dict[str, GapDetector] = {}
    violations: Repeats = field(default_factory=Repeats)
    bursts: Repeats = field(default_factory=Repeats)
    kept: dict[str, bool] = {}
    """The latest answers whose text is kept."""
    held_back: dict[str, tuple[int, Doubt]] = {}
    """By metric, the latest turn at which a firm fault could not lead to quarantine, and why."""

    def observe(self, record: Answer | Measured, seen: Observation, given: Circumstances) -> list[Alarm]:
        is_admitted = True
        if isinstance(record, Answer):
            self.turn += 1
            self.can_ask = record.guard is not None and record.measurements is not None
            is_admitted = given.callers.admit(record.caller, record.prompt, record.timestamp or given.at)
        if record.text:
            self.kept[record.id] = True
            if len(self.kept) > MOST_KEPT:
                del self.kept[next(iter(self.kept))]
        alarms = self._count_singles(record, seen, is_admitted, given)
        if isinstance(record, Answer) and record.group is not None and is_admitted:
            alarms += self._count_gaps(record, record.group, given)
        return alarms

    def pressure(self, given: Circumstances) -> list[tuple[str, float]]:
        rules, found = given.rules, []
        watching: list[tuple[str, str, RateDetector | GapDetector]] = [
            (key, "", gap) for key, gap in self.gaps.items()
        ]
        for source, by_key in self.singles.items():
            watching += [(key, source, each.firm) for key, each in by_key.items()]
        for key, source, detector in watching:
            if rule := rules.gaps.get(key) or in_force(rules.singles[key], source, given):
                threshold = self._threshold(rule, rules) * detector.bets_per_answer
                found += [
                    (key, rule.bets.pressure(capped_wealth(track, rule, given.callers), threshold))
                    for track in detector.tracks()
                ]
        return found

    def forget(self, key: str) -> None:
        self.gaps.pop(key, None)
        self.held_back.pop(key, None)
        for by_key in self.singles.values():
            by_key.pop(key, None)

    def forget_topics(self, topics: set[str]) -> None:
        """Forgets each metric whose latest faults include any of these kinds."""
        for by_key in self.singles.values():
            for key, each in list(by_key.items()):
                faults = (
                    fault
                    for detector in (each.firm, each.wide)
                    if detector
                    for fault in detector.track.run.faults
                )
                if any(topics.intersection(fault.codes) for fault in faults):
                    self.forget(key)

    def _count_singles(
        self, record: Answer | Measured, seen: Observation, is_admitted: bool, given: Circumstances
    ) -> list[Alarm]:
        rules, source, values = given.rules, seen.source, seen.values
        by_key = self.singles.get(source) or self.singles.setdefault(source, {})
        caller, is_kept = identity(record), record.id in self.kept
        is_usual, alarms = is_admitted and not seen.doubtful, []
        for key, ideal in rules.ideals:
            if (value := values.get(key)) is None:
                continue
            detectors = by_key.get(key) or by_key.setdefault(key, MetricDetectors())
            if value == ideal and is_usual and detectors.is_steady:
                detectors.firm.track.statistic.rest(caller)
                if detectors.wide:
                    detectors.wide.track.statistic.rest(None)
                if is_kept:
                    detectors.note_kept(record.id)
                continue
            alarms += first_answers.observe(record, seen, rules.singles[key], given, can_ask=self.can_ask)
            if rule := learn(rules.singles[key], source, values, given):
                firm, wide, fault = weigh(record, seen, rule, given.accepted)
                if fault and self._is_settled(fault, rule, record.revision, given):
                    # A doubtful answer is still a clean one to the detector of firm findings.
                    if is_admitted and not fault.is_firm:
                        detectors.add_pass(record, rule, firm, firm, is_kept=False)
                elif fault:
                    alarms += self._count_fault(record, source, rule, (firm, wide), fault, is_admitted, given)
                else:
                    detectors.add_pass(record, rule, firm if is_admitted else None, wide, is_kept)
                detectors.is_steady = detectors.is_at_rest(rules) and is_learnt(rule, source, given)
        return alarms

    def _is_settled(self, fault: Fault, rule: Rule, revision: str, given: Circumstances) -> bool:
        """Whether a fault could lead only to a review, and people have been asked about its kind."""
        can_go_further = rule.response == "quarantine" or (rule.response == "confirm" and self.can_ask)
        can_be_confirmed = rule.response == "quarantine" and rule.metric.confirms_doubt and self.can_ask
        if can_go_further if fault.is_firm else can_be_confirmed:
            return False
        return given.standing.asked_about(revision, given.at).issuperset(fault.codes)

    def _count_fault(
        self,
        record: Answer | Measured,
        source: str,
        rule: Rule,
        shortfalls: tuple[float, float],
        fault: Fault,
        is_admitted: bool,
        given: Circumstances,
    ) -> list[Alarm]:
        key, (firm, wide) = rule.metric.key, shortfalls
        detectors, topic = self.singles[source][key], f"{key} {source} {fault.is_firm}"
        detectors.has_had_fault = True
        if not self.violations.claim([retry_key(record, topic)], self.turn, given.rules.window):
            self._hold_back(key, fault, Doubt.REPEATS)
            return []
        doubt = self._doubt(record, topic, fault, given) if is_admitted else Doubt.ONE_CALLER
        if is_admitted and doubt is not Doubt.REPEATS:
            callers = (fault.caller,) if fault.caller else ()
            detectors.firm.observe(rule, firm, None if doubt else fault, callers)
        if doubt:
            self._hold_back(key, fault, doubt)
            detectors.wide = detectors.wide or RateDetector()
        if detectors.wide:
            detectors.wide.observe(rule, wide, fault, ())
        alarms = (
            [] if doubt else self._alarms(rule, source, detectors.firm, detectors.firm.tracks(), None, given)
        )
        if detectors.wide and not alarms:
            faults = detectors.wide.track.run.faults
            are_firm = 2 * sum(each.is_firm for each in faults) > len(faults)
            doubt = self.held_back[key][1] if are_firm and key in self.held_back else Doubt.DOUBTFUL
            alarms = self._alarms(rule, source, detectors.wide, detectors.wide.tracks(), doubt, given)
        passed = [] if rule.response == "quarantine" else detectors.passed
        return [replace(alarm, passed=passed) for alarm in alarms]

    def _doubt(
        self, record: Answer | Measured, topic: str, fault: Fault, given: Circumstances
    ) -> Doubt | None:
        """Why a fault is no independent proof, if it is not."""
        if not fault.is_firm:
            return Doubt.DOUBTFUL
        keys = [conversation_key(record, topic)] if record.session else []
        if fault.digests and fault.caller and given.callers.has_company(fault.caller):
            keys.append(f"{topic} {fault.caller} {' '.join(fault.digests)}")
        return (
            None if not keys or self.violations.claim(keys, self.turn, given.rules.window) else Doubt.REPEATS
        )

    def _count_gaps(self, answer: Answer, group: str, given: Circumstances) -> list[Alarm]:
        caller, alarms = identity(answer), []
        fault = None if answer.outcome == "answered" else Fault(answer.id, caller)
        for key, rule in given.rules.gaps.items():
            if (value := rule.outcome(answer)) is None or any(each.names(key) for each in given.accepted):
                continue
            topic = f"{key} {group}"
            keys = [retry_key(answer, topic), *([conversation_key(answer, topic)] if answer.session else [])]
            if self.bursts.claim(keys, self.turn, BURST):
                detector = self.gaps.get(key) or self.gaps.setdefault(key, GapDetector())
                risen = detector.observe(
                    rule, Unpaired(group, float(value), (caller,) if caller else (), fault)
                )
                alarms += self._alarms(rule, "", detector, risen, None, given) if risen else []
        return alarms

    def _alarms(
        self,
        rule: Rule,
        source: str,
        detector: RateDetector | GapDetector,
        risen: list[Track],
        doubt: Doubt | None,
        given: Circumstances,
    ) -> list[Alarm]:
        threshold = self._threshold(rule, given.rules) * detector.bets_per_answer
        for track in risen if detector.observed >= given.rules.gate.min_observations else ():
            if track.statistic.wealth(rule.bets) < threshold:
                continue
            needed = without_each(track, rule, given.callers, below=threshold)
            alone = [caller for caller, wealth in needed.items() if wealth < sqrt(threshold)]
            drew = {fault.caller for fault in track.run.faults}
            if doubt is Doubt.REPEATS and len(drew) == 1:
                alone = [caller for caller in drew if caller and given.callers.has_company(caller)]
            for caller in alone:
                given.callers.report(caller)
            if needed and not alone:
                continue  # Several callers have given the proof, and it will soon stand without any one.
            baseline = given.baselines.get(f"{source} {rule.metric.key}")
            alarm = track.alarm(rule, source, baseline, is_doubtful=doubt is Doubt.DOUBTFUL)
            doubt = response_to(
                alarm, rule, Doubt.ONE_CALLER if alone else doubt, self.can_ask, baseline, given.rules
            )
            if doubt and doubt is not Doubt.DOUBTFUL:
                self.held_back[rule.metric.key] = self.turn, doubt
            return [alarm]
        return []

    def _hold_back(self, key: str, fault: Fault, doubt: Doubt) -> None:
        if fault.is_firm:
            self.held_back[key] = self.turn, doubt

    def _threshold(self, rule: Rule, rules: Rules) -> float:
        """The detectors share the false alarms, so that their rates sum to the one stated.

        One that has yet to see a fault cannot be near a trip, and takes no share until it does. Those
        that cannot quarantine by themselves share a budget of their own.
        """
        is_grave = rule.response == "quarantine"
        responses = [
            rules.singles[key].response
            for by_key in self.singles.values()
            for key, each in by_key.items()
            if each.has_had_fault
        ]
        sharing = sum((response == "quarantine") == is_grave for response in responses)
        return rules.gate.false_alarm_every * max(
            1, sharing + is_grave * (len(self.gaps) + len(rules.windowed))
        )
