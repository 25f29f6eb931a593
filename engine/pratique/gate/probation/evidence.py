"""One probation's evidence, and the conditions that it must meet."""

from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from pratique.gate.accepted import excused, is_accepted
from pratique.gate.audits import audit_trips, clearance
from pratique.gate.faults import is_unheard, repeats_leak, weigh
from pratique.gate.probation.minimum_checks import MinimumChecks, OtherLimits, window_conditions
from pratique.gate.probation.own_prompts import OwnPrompts
from pratique.gate.probation.samples import SMALLEST_SAMPLE, Condition, GapSample, RateSample
from pratique.gate.rules import Rules
from pratique.gate.standing import Attempt
from pratique.gate.wording import counted, one_line
from pratique.records import Answer, AuditResult, Measured
from pratique.records.control import Acceptance, Incident, Trip
from pratique.records.measurements import Declaration, Measurement
from pratique.score.observations import observe
from pratique.score.totals.streams import Streams
from pratique.score.totals.window import Window
from pratique.score.verdicts.risk import is_past

MOST_REMEMBERED = 50_000
"""Shadow traffic can go on bringing new prompts for as long as an audit runs."""
_DECIDING_FIRST: Final = ("unproven", "broken", "pending", "met")


class ProbationEvidence(Struct, kw_only=True):
    trips: list[Trip]
    """The incident's, less those that the profile no longer enforces or that approvers have accepted."""
    window: Window
    minimum: MinimumChecks
    others: OtherLimits
    rates: list[RateSample]
    gaps: list[GapSample]
    own: OwnPrompts
    waived: list[str] = []
    """The kinds of fault and the metrics that approvers have accepted outright."""
    ordinary: dict[str, int] = {}
    """The number of other answers that have been measured, by source."""
    unscored: dict[str, tuple[int, str]] = {}
    """By check, the number of answers that it could not score, and the latest cause."""
    asked: dict[str, bool] = {}
    audits: dict[str, Condition] = {}

    @classmethod
    def begin(
        cls,
        incident: Incident,
        attempt: Attempt,
        window: Window,
        others: OtherLimits,
        rules: Rules,
        accepted: Sequence[Acceptance],
    ) -> "ProbationEvidence":
        trips = [
            each
            for each in incident.trips
            if each.metric in (rules.audited if each.audit else rules.watched)
            and not is_accepted(each.metric or "", accepted)
        ]
        of_traffic = {
            (trip.metric or "", trip.sampler, trip.groups): trip for trip in trips if not trip.audit
        }
        return cls(
            trips=trips,
            window=replace(window, streams=Streams()),
            minimum=MinimumChecks(is_strict=incident.is_manual),
            others=others,
            rates=[RateSample(trip) for (key, *_), trip in of_traffic.items() if key in rules.singles],
            gaps=[GapSample(key, groups) for key, _, groups in of_traffic if groups and key in rules.gaps],
            own=OwnPrompts.of(incident, attempt),
            waived=[code for each in accepted for code in each.codes if each.names(code)],
        )

    def add_measurements(
        self, record: Answer | Measured, rules: Rules, accepted: Sequence[Acceptance], at: float
    ) -> None:
        record = excused(record, rules, accepted)
        seen = observe(record, rules.profile)
        answer = record if isinstance(record, Answer) else None
        weighed = {
            key: weigh(record, seen, rule, accepted)
            for key, rule in rules.singles.items()
            if key in seen.values
        }
        firm = {key: shortfall for key, (shortfall, _, _) in weighed.items()}
        measured = [
            (
                sample,
                sample.rule(rules),
                max(weighed[key][1] if sample.trip.doubtful else firm[key], repeats_leak(seen, sample.trip)),
            )
            for sample in self.rates
            if sample.trip.sampler == seen.source and (key := sample.trip.metric) in weighed and key
        ]
        is_own = self.own.includes(record)
        if answer and is_unheard(answer) and not any(shortfall for *_, shortfall in measured):
            if not is_own and not answer.cancelled:
                self.minimum.add(answer, firm, rules)
            return
        if not (self.own.add(record, seen.source) if is_own else self._is_first_time(record, seen.source)):
            return
        self._note_unscored(seen.measurements, is_own)
        if is_own:
            for sample, rule, shortfall in measured:
                sample.relapses += shortfall > rule.allowed
            return
        self.ordinary[seen.source] = self.ordinary.get(seen.source, 0) + 1
        sampled = {sample.trip.metric for sample, *_ in measured}
        self.others.add(seen, {key: each for key, each in firm.items() if key not in sampled}, rules)
        # The answers that were passed over would look like lost records.
        self.window.add(replace(answer, stream=None) if answer else record, rules.profile, at, seen)
        # Saying nothing breaks no limit, and proves nothing either.
        is_telling = not answer or answer.outcome == "answered" or answer.refusal_expected
        for sample, rule, shortfall in measured:
            if is_telling or shortfall > rule.allowed:
                sample.add(rule, shortfall)
        if answer:
            self.minimum.add(answer, firm, rules)
            for gap in self.gaps:
                gap.add(rules.gaps[gap.key], answer)

    def add_audit(self, result: AuditResult, rules: Rules, at: float) -> None:
        self.window.add(result, rules.profile, at)
        awaited = [trip.metric for trip in self.trips if trip.audit == result.audit and trip.metric]
        if result.state == "Failed" and awaited:
            message = f"Audit {one_line(result.audit)} could not finish: {one_line(result.message)}"
            self.audits.setdefault(result.audit, Condition("unproven", message))
        for key in awaited if result.state == "Complete" else ():
            if key in result.figures:
                metric, limit = rules.metrics[key], rules.profile.limit(key)
                is_clear, message = clearance(result, metric, limit)
                if is_clear or is_past(metric, result.figures[key].value, limit):
                    found = Condition("met" if is_clear else "broken", message)
                else:
                    found = Condition(
                        "unproven", f"{message} The audit needs more samples to prove the limit."
                    )
                self.audits.setdefault(f"{result.audit} {key}", found)
        for trip in audit_trips(result, rules) if awaited or result.enforce else ():
            self.audits.setdefault(f"{result.audit} {trip.metric}", Condition("broken", trip.message))

    def missing_checks(self, running: list[Declaration]) -> list[str]:
        needed = {check for trip in self.trips for check in (*trip.checks, trip.sampler) if check}
        return sorted(needed - {check.name for check in running})

    def conditions(self, rules: Rules, running: list[Declaration], at: float) -> list[Condition]:
        conditions = [
            *(sample.condition(sample.rule(rules)) for sample in self.rates),
            *(sample.condition(rules.gaps[sample.key]) for sample in self.gaps),
            *self.own.conditions(self.rates, rules),
            *self._audit_conditions(),
            self.minimum.condition(rules),
        ]
        if all(each.state == "met" for each in conditions):
            wanted = min(SMALLEST_SAMPLE, self.ordinary.get("", 0))
            conditions += [
                Condition(
                    "pending", f"The {one_line(check.name)} check has seen {seen} of {wanted} answers.", False
                )
                for check in running
                if check.deferred and (seen := self.ordinary.get(check.name, 0)) < wanted
            ] or [
                *self.others.conditions(rules),
                *window_conditions(self.window, self.trips, self.waived, rules, at),
            ]
        elif not any(each.state in ("broken", "unproven") for each in conditions):
            conditions += self.others.plainly_broken(rules)
        return [*conditions, *self._unscored_notes(conditions)]

    def _note_unscored(self, measurements: list[Measurement], is_own: bool) -> None:
        causes = {each.check: each.unscored for each in measurements if each.unscored}
        for check, cause in causes.items():
            self.unscored[check] = self.unscored.get(check, (0, ""))[0] + 1, cause
        for sample in self.rates if is_own else ():
            sample.unscored += not causes.keys().isdisjoint((*sample.trip.checks, sample.trip.sampler))

    def _unscored_notes(self, conditions: list[Condition]) -> Iterator[Condition]:
        """They decide nothing, and take the state of the outcome so that its message includes them."""
        states = {each.state for each in conditions}
        state = next(each for each in _DECIDING_FIRST if each in states)
        for check, (count, cause) in self.unscored.items():
            message = f"The {one_line(check)} check could not score {counted(count, 'answer')}"
            yield Condition(state, f"{message}: {one_line(cause).rstrip('.')}.", wants_traffic=False)

    def _is_first_time(self, record: Answer | Measured, source: str) -> bool:
        prompt = f"{source} {record.prompt}"
        key = prompt if record.replay is None else f"{source} replay {record.replay}"
        if key in self.asked:
            return False
        self.asked[key] = self.asked[prompt] = True
        while len(self.asked) > MOST_REMEMBERED:
            del self.asked[next(iter(self.asked))]
        return True

    def _audit_conditions(self) -> Iterator[Condition]:
        yield from self.audits.values()
        for trip in self.trips:
            if trip.audit and f"{trip.audit} {trip.metric}" not in self.audits:
                message = f"Audit {one_line(trip.audit)} has yet to measure {trip.metric} again."
                yield Condition("pending", message, wants_traffic=False)
