"""A model's whole gate: the fold, with its releases, its fingerprints and the parts that are gated alone."""

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from pratique.gate import reviews
from pratique.gate.accepted import excused
from pratique.gate.fold import Fold
from pratique.gate.lifecycle import LIFTING, Event
from pratique.gate.release import stages
from pratique.gate.release.fingerprints import Fingerprints
from pratique.gate.release.parts import Part, named
from pratique.gate.release.rollout import Rollout
from pratique.gate.rules import Rules
from pratique.records import (
    Answer,
    AuditResult,
    BaselineRequested,
    CandidateFailed,
    CandidateReady,
    ChecksDeclared,
    Control,
    Damaged,
    Decision,
    Entry,
    Fingerprinted,
    Hold,
    Measured,
    ProfileSet,
    Record,
    RevisionSet,
    RulesSet,
    Tick,
)
from pratique.records.releases import ADAPTER, CANDIDATE

_FOR_EVERY_PART = (ProfileSet, RulesSet, ChecksDeclared, RevisionSet, BaselineRequested, Tick, Damaged)
_NAMING_FIELDS = ("attempt", "request", "incident", "review")


class Snapshot(Struct, forbid_unknown_fields=True):
    gate: bytes | None = None
    rollout: Rollout = field(default_factory=Rollout)
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    parts: dict[str, bytes] = {}


class ModelFold(Fold):
    def __init__(self, model: str, installation: str, snapshot: bytes | None = None) -> None:
        saved = msgspec.msgpack.decode(snapshot, type=Snapshot) if snapshot else Snapshot()
        super().__init__(model, installation, saved.gate)
        self._rollout, self._fingerprints = saved.rollout, saved.fingerprints
        self._parts = {name: Part(name, model, installation, state) for name, state in saved.parts.items()}

    def snapshot(self) -> bytes:
        parts = {name: part.snapshot() for name, part in self._parts.items()}
        return msgspec.msgpack.encode(Snapshot(super().snapshot(), self._rollout, self._fingerprints, parts))

    def is_news(self, record: Control | ChecksDeclared) -> bool:
        if name := self._addressee(record):
            return name not in self._parts or self._parts[name].is_news(record)
        if isinstance(record, RevisionSet | CandidateReady | CandidateFailed):
            return self._rollout.is_news(self.standing, record)
        if isinstance(record, ChecksDeclared):
            return super().is_news(record) or any(part.is_news(record) for part in self._parts.values())
        if isinstance(record, Tick):
            release, parts = self.standing.release, self._parts.values()
            is_waiting = bool(self._fingerprints.recheck or (release and release.is_under_way))
            return is_waiting or super().is_news(record) or any(part.is_news(record) for part in parts)
        if isinstance(record, ProfileSet) and any(
            part.standing.incident and part.standing.incident.profile not in ("", record.name)
            for part in self._parts.values()
        ):
            return False
        return super().is_news(record)

    def is_due(self, now: float) -> bool:
        is_waiting = self._rollout.is_due(self.standing, now) or self._fingerprints.is_due(now)
        return is_waiting or super().is_due(now) or any(part.is_due(now) for part in self._parts.values())

    def step(self, entry: Entry) -> list[Decision]:
        record = entry.record
        if type(record) is Answer and record.lane == "production":
            if record.revision == self._control.standing.serving:
                self._rollout.traffic.note(record, entry.at)
            if self._is_plain(record):
                return super().step(entry)
        if isinstance(record, Control) and not self.is_news(record):
            self._state.seq = entry.seq
            return []
        if name := self._addressee(record):
            decisions = self._step_part(name, entry)
        elif isinstance(record, Decision):
            decisions = self._step_decision(record, entry)
        else:
            decisions = self._step_whole(entry)
        if self._parts or self.standing.parts:
            for part in self._parts.values():
                part.follow(self.standing)
            self._control.standing = replace(
                self.standing, parts={n: p.standing for n, p in self._parts.items()}
            )
        return decisions

    def _is_plain(self, answer: Answer) -> bool:
        """Nearly every record is the serving revision's answer to a client, while nothing else goes on."""
        standing = self._control.standing
        is_quiet = standing.serving == standing.revision and not self._fingerprints.recheck
        is_own = answer.revision == standing.serving and answer.adapter is None
        return is_quiet and is_own

    def _addressee(self, record: Record) -> str | None:
        """The part that a record is for, if it is not for the model."""
        standing = self.standing
        if isinstance(record, Decision | Hold):
            return record.part
        if isinstance(record, Answer | Measured) and record.lane == "production":
            if record.revision != standing.serving and self._is_candidate(record.revision):
                # A canary answers for all that it does, its adapters included.
                alone = standing.parts.get(CANDIDATE + record.revision)
                return CANDIDATE + record.revision if alone and alone.phase != "Active" else None
            return (
                ADAPTER + record.adapter if record.adapter and record.adapter in standing.adapters else None
            )
        ids = (getattr(record, name, None) for name in _NAMING_FIELDS) if self._parts else ()
        return next(filter(None, map(standing.part_with, filter(None, ids))), None)

    def _is_candidate(self, revision: str) -> bool:
        standing = self.standing
        return revision != standing.serving and (
            revision == standing.revision or revision in standing.withheld
        )

    def _step_whole(self, entry: Entry) -> list[Decision]:
        record, before = entry.record, self.standing
        decisions = [] if isinstance(record, CandidateReady | CandidateFailed) else super().step(entry)
        self._state.seq = entry.seq
        decisions = [self._for_candidate(decision) for decision in decisions]
        if isinstance(record, AuditResult) and record.lane == "verification" and self._rules:
            # The candidate's audits go on counting towards its verdict once it serves.
            self._production.observe(replace(record, lane="production"), self._rules, entry.at, None)
        if isinstance(record, RevisionSet):
            self._control.standing = self._rollout.note_revision(self.standing, record, before.serving)
            self._forget_candidates(but=record.revision)
        # What follows takes the phase as it is now, so it must not come after a decision that changes it.
        if self._rules and all(each.phase == before.phase and not each.part for each in decisions):
            decisions += self._step_revisions(entry, self._rules)
        if self._parts and isinstance(record, _FOR_EVERY_PART):
            decisions += [decision for part in self._parts.values() for decision in part.step(entry)]
        return decisions

    def _step_revisions(self, entry: Entry, rules: Rules) -> list[Decision]:
        if getattr(entry.record, "lane", None) in ("verification", "fingerprint"):
            # Both sides are excused alike, by what is accepted of the candidate.
            owner = self.standing.of_adapter(getattr(entry.record, "adapter", None))
            accepted = owner.accepted_for(self.standing.revision, entry.at)
            entry = replace(entry, record=excused(entry.record, rules, accepted))
        record, fingerprints = entry.record, self._fingerprints
        deferred = self._deferred_checks(record)
        standing, released = self._rollout.step(self.standing, entry, rules, deferred)
        if isinstance(record, Fingerprinted):
            standing, noticed = fingerprints.read(standing, record, entry, self._rollout.known)
        else:
            noticed = fingerprints.step(standing, entry, rules.profile, deferred)
        self._control.standing = standing
        return released + noticed

    def _for_candidate(self, decision: Decision) -> Decision:
        """A revision that was not promoted is quarantined alone, since the serving one is not at fault."""
        incident = decision.incident
        if decision.event == Event.QUARANTINED and incident and self._is_candidate(incident.revision):
            is_of_model = f"incident {incident.id}" in self._control.heard  # The cluster has restored it.
            return decision if is_of_model else named(decision, CANDIDATE + incident.revision)
        return decision

    def _step_decision(self, decision: Decision, entry: Entry) -> list[Decision]:
        super().step(entry)
        if decision.incident:
            self._rollout.note_examples(decision.incident.examples)
        standing, further = self._rollout.apply(self.standing, decision, entry.at, self._rules)
        self._control.standing = standing = self._fingerprints.apply(standing, decision)
        self._production.follow(standing)
        if standing.phase != "Active":
            self._forget_candidates()
        return further + (reviews.outdated(standing) if decision.event == Event.RELEASE_PROMOTED else [])

    def _step_part(self, name: str, entry: Entry) -> list[Decision]:
        record, self._state.seq = entry.record, entry.seq
        if name not in self._parts:
            self._parts[name] = Part.of(name, self.model, self.installation, self._state)
        part = self._parts[name]
        if isinstance(record, Answer) and record.lane == "production" and self._rules:
            # The model's own counts, such as that of lost records, still include the answer.
            self._production.observe(replace(record, measurements=[]), self._rules, entry.at, None)
        decisions = part.step(entry)
        if not isinstance(record, Decision):
            return decisions
        if record.incident:
            self._rollout.note_examples(record.incident.examples)
        if part.adapter is None and record.event == Event.QUARANTINED:
            self._control.standing = stages.quarantined(self.standing, name.removeprefix(CANDIDATE), record)
            self._production.detectors.pop(name.removeprefix(CANDIDATE), None)
            self._production.follow(self.standing)
        if part.adapter is None and record.event == Event.INCIDENT_DISMISSED and record.accepts:
            # The revision's further answers go to the model's own gate.
            self._control.standing = replace(
                self.standing, accepted=[*self.standing.accepted, record.accepts]
            )
        is_cleared = record.event in LIFTING and name == CANDIDATE + self.standing.revision
        return decisions + (self._rollout.restart(self.standing, entry) if is_cleared else [])

    def _forget_candidates(self, but: str | None = None) -> None:
        """Their revisions stay barred, and one that is asked for again is quarantined again."""
        kept = CANDIDATE + but if but and but != self.standing.serving else None
        self._parts = {name: part for name, part in self._parts.items() if part.adapter or name == kept}

    def _deferred_checks(self, record: Record) -> int:
        if not isinstance(record, Answer) or record.lane == "production":
            return 0
        return sum(check.deferred for check in self._control.checks_of(record.lane, record.revision))
