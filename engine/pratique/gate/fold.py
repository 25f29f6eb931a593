"""One model's gate: a pure function of its ordered records."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from pratique.errors import PratiqueError
from pratique.gate import approval, dismissal, incidents, requests, reviews, status
from pratique.gate.accepted import excused
from pratique.gate.control_state import ControlState
from pratique.gate.history_point import HistoryPoint
from pratique.gate.lifecycle import LIFTING, Event, after, in_turn
from pratique.gate.probation import decisions as probation
from pratique.gate.probation.evidence import ProbationEvidence
from pratique.gate.probation.minimum_checks import OtherLimits
from pratique.gate.probation.plain_faults import PlainFaults
from pratique.gate.probation.topicality import Topicality
from pratique.gate.production import decisions as production
from pratique.gate.production.evidence import ProductionEvidence
from pratique.gate.rules import GATE_VERSION, Rules, resolve, rules_of
from pratique.gate.sequential import ALTERNATIVES
from pratique.gate.standing import Standing
from pratique.gate.statement import Subject, dismissal_statement, readmission_statement
from pratique.profile import Profile
from pratique.profile.gate import Readmission
from pratique.records import (
    Answer,
    AuditResult,
    BaselineRequested,
    ChecksDeclared,
    Control,
    Damaged,
    Decision,
    Entry,
    Evidence,
    Hold,
    Measured,
    ProbationRequested,
    ProbationWithdrawn,
    ProfileSet,
    RequestRejected,
    ReviewAnswered,
    RevisionSet,
    RulesSet,
    Signed,
)
from pratique.score.totals.window import Window
from pratique.score.verdicts.assessment import assess
from pratique.score.verdicts.results import Assessment

_OF_PROBATION = (Answer, Measured, AuditResult, ChecksDeclared)


class State(Struct, forbid_unknown_fields=True):
    seq: int = 0
    rules: RulesSet | None = None
    """The rules in force, once the chain holds any of this gate's version."""
    control: ControlState = field(default_factory=ControlState)
    production: ProductionEvidence = field(default_factory=ProductionEvidence)
    probation: ProbationEvidence | None = None
    """It exists only while probation is collecting evidence."""


class Fold:
    """`step` only proposes decisions. The ledger stores them and steps them too, and that moves the phase.

    So a stored decision stands when a later release replays the chain, and verification can compare the two.
    """

    def __init__(self, model: str, installation: str, snapshot: bytes | None = None) -> None:
        self.model = model
        self.installation = installation
        self._state = msgspec.msgpack.decode(snapshot, type=State, dec_hook=_unpack) if snapshot else State()
        self._control, self._production = self._state.control, self._state.production
        self.profile: Profile | None = None
        """The profile under this release's defaults, with the metrics of every declared check."""
        self._rules = rules_of(self.standing.profile, self._state.rules) if self._state.rules else None
        self.rules_due: RulesSet | None = None
        """The record that must come next, if the rules in force are not those that the profile now gives."""
        self._resolve_profile()

    @property
    def standing(self) -> Standing:
        return self._control.standing

    @property
    def rules(self) -> Rules | None:
        return self._rules

    @property
    def is_current(self) -> bool:
        """Whether this version of the gate made the chain's decisions here. If not, it counts no evidence."""
        return self._state.rules is not None

    @property
    def window(self) -> Window:
        """The window of the revision that serves."""
        return self._production.window

    def window_of(self, revision: str) -> Window | None:
        return self._production.windows.get(revision)

    def is_news(self, record: Control | ChecksDeclared) -> bool:
        """False for a record that would change nothing. Raises InputError for an invalid profile."""
        is_news = self._control.is_news(record)
        if is_news and isinstance(record, ProfileSet):
            resolve(record.name, record.spec, ())
        return is_news

    def is_due(self, now: float) -> bool:
        """Whether a Tick would change something."""
        return bool(requests.lapses(self.standing, now) or production.lapses(self.standing, now))

    def step(self, entry: Entry) -> list[Decision]:
        self._state.seq = entry.seq
        record = entry.record
        if isinstance(record, Evidence):
            return self._step_evidence(record, entry)
        if isinstance(record, Control) and self._control.is_news(record):
            return self._step_control(record, entry)
        if isinstance(record, RulesSet):
            return self._step_rules(record, entry.at)
        if isinstance(record, Decision):
            self._apply(record, entry.at)
        if isinstance(record, Damaged):
            self._control.note_damage(record.message)
            return requests.interrupt(
                self.standing, "The ledger was found damaged, so its evidence is in doubt."
            )
        return []

    def assessment(self, now: float) -> Assessment | None:
        if self.profile is None:
            return None
        amend = partial(status.amended, standing=self.standing, profile=self.profile)
        trips = self.standing.incident.trips if self.standing.incident else []
        is_tripped = any(trip.source in ("traffic", "audit") for trip in trips)
        is_in_review = bool(self.standing.open_reviews)
        return assess(
            self.window, self.profile, now, amend=amend, is_tripped=is_tripped, is_in_review=is_in_review
        )

    def warnings(self, assessment: Assessment | None, now: float) -> list[str]:
        """One for each metric that fails while the gate cannot trip on it, and each check that is failing."""
        if assessment is None or (rules := self._rules) is None:
            return []
        failing = status.warnings(assessment, self.standing, rules, self._production.held_back(rules), now)
        return [*failing, *status.silent_checks(self._production.unscored)]

    def pressure(self) -> dict[str, float]:
        """How near each detector that has had evidence is to tripping, from 0 to 1, by metric key."""
        return self._production.pressure(self._rules) if self._rules else {}

    def capped_callers(self) -> list[str]:
        return self._production.callers.capped()

    def reading(self, now: float) -> HistoryPoint:
        standing, assessment = self.standing, self.assessment(now)
        if assessment is None:
            raise PratiqueError(f"{self.model} has no profile yet")
        return HistoryPoint(
            seq=self._state.seq,
            at=now,
            phase=standing.phase,
            revision=standing.serving or standing.revision,
            profile=standing.profile,
            profile_hash=standing.profile_hash,
            assessment=assessment,
            pressure=self.pressure(),
            groups=self._production.group_rates(),
            totals=replace(self._production.totals),
        )

    def resume(self, point: HistoryPoint) -> None:
        """Takes the lifetime counts from a point of its history, if it has not read all that came before."""
        self._production.totals = point.totals
        for window in self._production.windows.values():
            window.streams.resume(point.assessment.lost_records)

    def snapshot(self) -> bytes:
        return msgspec.msgpack.encode(self._state, enc_hook=_pack)

    def _step_evidence(self, record: Evidence, entry: Entry) -> list[Decision]:
        if isinstance(record, ChecksDeclared):
            self._control.note_checks(record)
            self._resolve_profile()
        standing, rules = self._control.standing, self._rules
        if rules is None:
            return []
        lane = getattr(record, "lane", "production")
        decisions = self._step_production(record, entry, rules) if lane == "production" else []
        if standing.confirming and not decisions:
            return production.lapses(standing, entry.at) or self._step_confirmation(record, entry, rules)
        if standing.phase == "Probation":
            return requests.lapses(standing, entry.at) or self._step_probation(record, entry, rules)
        return decisions

    def _step_production(self, record: Evidence, entry: Entry, rules: Rules) -> list[Decision]:
        standing, evidence = self._control.standing, self._production
        is_advisory = isinstance(record, Measured) and self._control.is_advisory(record)
        is_gating = standing.phase == "Active" and self._state.rules is not None and not is_advisory
        if not (alarms := evidence.observe(record, rules, entry.at, standing if is_gating else None)):
            return []
        revision = getattr(record, "revision", "")
        is_resting = partial(evidence.confirmations.is_resting, answers=evidence.totals.answers, at=entry.at)
        return production.on_alarms(standing, alarms, revision, entry, rules, is_resting)

    def _step_confirmation(self, record: Evidence, entry: Entry, rules: Rules) -> list[Decision]:
        if not (isinstance(record, Answer | Measured) and record.lane == "control" and self.is_current):
            return []
        review = self.standing.confirming.get(record.attempt or "")
        if review is None or review.revision != record.revision:
            return []
        accepted = self.standing.accepted_for(review.revision, entry.at)
        confirmation = self._production.confirmations.running[review.id]
        result = confirmation.add(excused(record, rules, accepted), review, rules)
        return production.on_result(self.standing, review, result, entry, rules) if result else []

    def _step_probation(self, record: Evidence, entry: Entry, rules: Rules) -> list[Decision]:
        evidence, attempt = self._state.probation, self.standing.running
        if evidence is None or attempt is None or not isinstance(record, _OF_PROBATION):
            return []
        request = attempt.request if isinstance(record, ChecksDeclared) else record.attempt
        if (record.lane, request, record.revision) != ("probation", attempt.request, attempt.revision):
            return []
        running = self._control.checks_of("probation", attempt.revision)
        accepted = self.standing.accepted_for(attempt.revision, entry.at)
        if isinstance(record, AuditResult):
            evidence.add_audit(excused(record, rules, accepted), rules, entry.at)
        elif missing := evidence.missing_checks(running):
            return [requests.on_missing_checks(self.standing, attempt, missing)]
        elif not isinstance(record, ChecksDeclared):
            evidence.add_measurements(record, rules, accepted, entry.at)
        conditions = evidence.conditions(rules, running, entry.at)
        if failure := probation.failure(attempt, conditions):
            return [failure]
        if needed := probation.still_needed(conditions):
            self._control.standing = self.standing.with_attempt(attempt.request, message=needed)
            return []
        figures = [condition.message for condition in conditions]
        subject = self._subject(entry)
        statement = readmission_statement(subject, attempt, figures)
        return [
            probation.success(attempt, [*self.standing.hold_warning, *figures], statement, subject.expires_at)
        ]

    def _step_control(self, record: Control, entry: Entry) -> list[Decision]:
        old = self.profile
        self._control.note(record)
        self._production.follow(self.standing)
        steps: list[Callable[[Standing], list[Decision]]] = []
        if isinstance(record, ProfileSet):
            self._resolve_profile()
            assert self.profile
            self._control.note_profile_hash(self.profile.hash)
            steps += [partial(requests.on_profile, old=old, new=self.profile)] if old else []
        elif isinstance(record, BaselineRequested) and self._rules:
            self._production.refreeze(self._rules, entry.at)
        steps += [partial(requests.lapses, at=entry.at), partial(production.lapses, at=entry.at)]
        steps += [reviews.outdated] if isinstance(record, RevisionSet) else []
        return in_turn(self.standing, *steps, partial(self._answer, record=record, entry=entry))

    def _answer(self, standing: Standing, record: Control, entry: Entry) -> list[Decision]:
        is_open = any(
            attempt.request == getattr(record, "request", None) for attempt in standing.open_requests
        )
        match record:
            case Hold() if decision := incidents.on_hold(standing, entry, record):
                return [decision]
            case ProbationRequested():
                statement = partial(
                    dismissal_statement, self._subject(entry), standing.attempts[record.request]
                )
                return [requests.on_request(standing, record, self._terms, entry.at, statement)]
            case ProbationWithdrawn() if is_open:
                return [requests.on_withdrawal(standing, record.request)]
            case RequestRejected() if is_open:
                return [requests.on_rejection(standing, record)]
            case ReviewAnswered():
                return reviews.on_answer(standing, entry, record)
            case Signed():
                return approval.on_signature(standing, record, self._terms)
        return []

    def _subject(self, entry: Entry) -> Subject:
        expires_at = requests.deadline(self._terms, entry.at)
        return Subject(self.installation, self.model, self._control, entry, expires_at)

    def _resolve_profile(self) -> None:
        control = self._control
        if control.spec is not None:
            declared = tuple(control.declared_metrics.values())
            self.profile, wanted = resolve(control.standing.profile, control.spec, declared)
            self._rules = self._rules if self.is_current else wanted
            self.rules_due = None if wanted.record == self._state.rules else wanted.record

    def _step_rules(self, record: RulesSet, at: float) -> list[Decision]:
        state, old = self._state, self._rules if self.is_current else None
        state.rules = record if record.version == GATE_VERSION else None
        self._resolve_profile()
        if state.rules is None:
            state.probation = None
            return []
        self._rules = rules = rules_of(self.standing.profile, record)
        if old is None:
            self._begin_probation(at)
            return []
        self._production.change_rules(old, rules)
        is_outdated = state.probation and rules.changed_since(old)
        return requests.interrupt(self.standing, "The limits in force changed.") if is_outdated else []

    def _apply(self, decision: Decision, at: float) -> None:
        control = self._control
        if decision.incident:
            control.note_incident(decision.incident)
        if decision.event in (Event.INCIDENT_DISMISSED, Event.REVIEW_DISMISSED):
            attempt = control.standing.attempts.get(decision.request or "")
            for trip in dismissal.grounds_of(control.standing, attempt.incident if attempt else "") or ():
                self._production.dismiss(trip)
        standing = control.standing = after(control.standing, decision)
        self._production.follow(standing)
        if not standing.is_collecting:
            self._state.probation = None
        if decision.event == Event.PROBATION_STARTED:
            self._begin_probation(at)
        elif decision.event == Event.NOT_CONFIRMED and decision.review:
            self._production.confirmations.rest(decision.review, self._production.totals.answers, at)
        elif decision.event == Event.APPROVER_ADDED:
            control.note_new_approver()
        elif decision.event in LIFTING:
            self._production.start_afresh(at)

    def _begin_probation(self, at: float) -> None:
        standing, rules = self.standing, self._rules if self.is_current else None
        if rules and standing.is_collecting and standing.incident and (attempt := standing.running):
            others = OtherLimits(
                self._production.usual_limits(rules, standing),
                Topicality(self._production.topicality.most_off_topic()),
                PlainFaults(
                    [
                        each.trip.metric or ""
                        for each in standing.reviews.values()
                        if each.stage == "Dismissed"
                    ]
                ),
            )
            window = self.window.restarted()
            accepted = standing.accepted_for(attempt.revision, at)
            evidence = ProbationEvidence.begin(standing.incident, attempt, window, others, rules, accepted)
            self._state.probation = evidence
            # With no stored prompts, no answer would ever come to say what is needed.
            needed = probation.still_needed(evidence.conditions(rules, [], at))
            self._control.standing = standing.with_attempt(attempt.request, message=needed)

    @property
    def _terms(self) -> Readmission:
        return self._rules.profile.spec.readmission if self._rules else Readmission()


def _pack(wealth: Any) -> bytes:
    return np.asarray(wealth, dtype="<f8").tobytes()


def _unpack(_: type, packed: bytes) -> Any:
    return np.frombuffer(packed, dtype="<f8").reshape(-1, ALTERNATIVES).astype(np.float64)
