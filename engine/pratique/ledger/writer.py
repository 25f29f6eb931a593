"""Extends one chain within one transaction: each record, then what the gate decides from it."""

import secrets
from collections import Counter
from collections.abc import Mapping
from itertools import compress
from operator import attrgetter

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from pratique.gate.rules import GATE_VERSION
from pratique.ledger import barred_revisions, gate_state
from pratique.ledger.chain import DAY, MICROSECONDS, TRAFFIC, KeptText, Link, forge
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.fold_cache import CachedFold
from pratique.ledger.keys import LedgerKey
from pratique.ledger.status import Keeping
from pratique.ledger.storage import history, rows, texts
from pratique.ledger.storage.rows import Head
from pratique.records import (
    Answer,
    AuditResult,
    ChecksDeclared,
    Control,
    Damaged,
    Decision,
    Dropped,
    Entry,
    Expired,
    GateState,
    Measured,
    ProbationRequested,
    Record,
    Signed,
    excerpts,
)
from pratique.records.answers import Exchange
from pratique.records.format1 import measurements_of
from pratique.records.measurements import Measurement
from pratique.signing import signature

# Digits past the seventh are noise, and would be a third of a compressed record.
_FIGURES = (
    "latency_ms",
    "energy_kwh",
    "gpu_seconds",
    "power_watts",
    "gpu_utilisation",
    "cost_usd",
    "co2_g",
    "compute_intensity",
)
_figures, _findings = attrgetter(*_FIGURES), attrgetter("findings")
_STAMPED = (Answer, Measured)
STATES_KEPT = 30
"""How many `GateState` records there are in a chain's traffic at a time."""


class Writer:
    def __init__(
        self,
        connection: Connection,
        key: LedgerKey,
        head: Head,
        cached: CachedFold,
        at: float,
        keeping: Keeping = "everything",
    ) -> None:
        self.connection = connection
        self.head = head
        self.fold = cached.fold
        self.entries: list[Entry] = []
        self._key = key
        self._cached = cached
        self._at_us = max(head.at_us, int(at * MICROSECONDS))
        self._at = self._at_us / MICROSECONDS
        self._previous_at = head.at_us / MICROSECONDS
        cached.state_at = cached.state_at or self._at
        self._links: list[Link] = []
        self._kept: dict[int, KeptText] = {}
        self._keeping = keeping
        self._has_traffic = False
        self._dropped = None if head.dropped is None else Counter(msgspec.json.decode(head.dropped))
        has_room_again = keeping == "everything" and self._dropped is not None
        if has_room_again:
            self._count_dropped()
            self._dropped = None
        if cached.damage:
            # Signing on top of a broken chain would otherwise make it look whole.
            self._write(Damaged(message=cached.damage))
            cached.damage = None
        if cached.passed_over or has_room_again:
            self._note_state()

    def add(self, record: Record, texts: Mapping[str, Exchange]) -> None:
        if self.fold.rules_due:
            self._write(self.fold.rules_due)
        if isinstance(record, TRAFFIC):
            self._add_traffic(record, texts)
        elif isinstance(record, Control):
            if self.fold.is_news(request := self._as_stored(record)):
                self._count_dropped()
                self._write(request)
        elif isinstance(record, ChecksDeclared):
            if self.fold.is_news(record):
                self._write(record)
        elif isinstance(record, AuditResult):
            if not self._has_ended(record):
                result, quoted = excerpts.set_apart(record)
                kept = None if record.state == "Running" else quoted or texts.get(record.id)
                self._write(replace(result, text=self._keep(kept)))
        else:
            self._write(record)
        if self.fold.rules_due:
            self._write(self.fold.rules_due)

    def snapshot_past(self, seq: int) -> None:
        if self._cached.snapshot_seq < seq:
            self._cached.snapshot(self.connection, self.head, self._key)

    def expire(self, through: int) -> None:
        self._write(Expired(through=through, lasting=self._cached.walk.lasting))

    def hold_if_barred(self) -> None:
        # The model comes first, since its quarantine ends the release.
        for name in reversed(self.fold.standing.barrable):
            parts = self.fold.standing.barrable
            if name in parts and (hold := barred_revisions.hold_for(self.connection, self.head.scope, name)):
                self.add(replace(hold, part=parts[name]), {})

    def finish(self, *, snapshot: bool = False) -> None:
        dropped = None if self._dropped is None else msgspec.json.encode(self._dropped).decode()
        if not self.entries and dropped == self.head.dropped:
            return
        if self._has_traffic:
            self._note_state_if_due()
        kept = [(self.entries[seq - self.head.seq - 1], text) for seq, text in self._kept.items()]
        texts.store(self.connection, self.head.id, kept)
        head = rows.extend(self.connection, self.head, self._links, self.entries)
        signature = Checkpoint.sign(self._key, head.model, head.seq, head.hash).signature
        self.head = head._replace(signature=signature, dropped=dropped)
        rows.move_head(self.connection, self.head)
        self._cached.dropped = dropped
        if snapshot or self._cached.is_snapshot_due:
            self._cached.snapshot(self.connection, self.head, self._key)

    def _note_state_if_due(self) -> None:
        """Once old traffic has expired, replay starts from the first of these that is left."""
        cached, profile = self._cached, self.fold.profile
        if profile and self._keeping == "everything":
            pause = profile.spec.evidence.record_retention_days * DAY / STATES_KEPT
            if self._at - cached.state_at >= pause:
                self._note_state()

    def _note_state(self) -> None:
        cached = self._cached
        state = gate_state.packed(self.fold) if self._keeping == "everything" else None
        self._write(GateState(version=GATE_VERSION, state=state, passed_over=cached.passed_over))
        cached.passed_over, cached.state_at = 0, self._at

    def _add_traffic(self, record: Record, texts: Mapping[str, Exchange]) -> None:
        self._has_traffic = True
        exchange = texts.get(record.id) if isinstance(record, _STAMPED) else None
        is_kept = self._keeping == "everything" or _is_worth_the_room(record, self._keeping)
        if exchange and (not is_kept or self._keeping == "decisions"):
            self._drop("text")
            exchange = None
        if isinstance(record, _STAMPED):
            record = self._conceal(record, exchange)
        if is_kept:
            self._write(record)
            return
        self._drop(type(record).__name__)
        if self._cached.unsaved != "flagged":
            self._cached.unsaved = "flagged" if _is_worth_the_room(record, "flagged") else "ordinary"
        walk = self._cached.walk
        for decision in self.fold.step(Entry(walk.seq, self._at, walk.hash, record)):
            self._count_dropped()
            self._write(decision)

    def _drop(self, what: str) -> None:
        if self._dropped is None:
            self._write(Dropped())
            self._dropped = Counter()
        self._dropped[what] += 1

    def _count_dropped(self) -> None:
        if counts := self._dropped:
            self._dropped = Counter()
            self._write(Dropped(counts=dict(counts)))

    def _write(self, record: Record) -> None:
        walk = self._cached.walk
        link = forge(self.head.model, walk.seq + 1, self._at_us, walk.hash, record)
        entry = Entry(link.seq, self._at, link.hash, record)
        walk.advance(link)
        self._links.append(link)
        self.entries.append(entry)
        decisions = self.fold.step(entry)
        if isinstance(record, Decision):
            incident = self.fold.standing.decided_on(record).incident
            barred_revisions.note(self.connection, self.head.scope, record, incident)
        history.note_if_due(self.connection, self.head.id, entry, self.fold, self._previous_at)
        self._previous_at = self._at
        for decision in decisions:
            self._write(decision)

    def _as_stored(self, request: Control) -> Control:
        if isinstance(request, ProbationRequested):
            return self._with_kept_examples(request)
        if isinstance(request, Signed) and not signature.looks_like_one(request.signature):
            return replace(request, signature=self._key.conceal(request.signature))
        return request

    def _conceal(self, answer: Answer | Measured, exchange: Exchange | None) -> Answer | Measured:
        stored, pseudonym = replace(answer), self._key.pseudonym
        stored.prompt = pseudonym(answer.prompt)
        stored.caller = stored.prompt if answer.caller == answer.prompt else pseudonym(answer.caller)
        stored.session = answer.session and pseudonym(answer.session)
        stored.text = self._keep(exchange)
        if answer.measurements and any(map(_findings, answer.measurements)):
            stored.measurements = [self._with_keyed_digests(each) for each in answer.measurements]
        for name in compress(_FIGURES, _figures(answer)) if isinstance(answer, Answer) else ():
            setattr(stored, name, float(f"{getattr(answer, name):.7g}"))
        return stored

    def _with_keyed_digests(self, measurement: Measurement) -> Measurement:
        conceal = self._key.conceal
        keyed = [replace(each, digest=each.digest and conceal(each.digest)) for each in measurement.findings]
        return replace(measurement, findings=keyed)

    def _keep(self, exchange: Exchange | None) -> str | None:
        """Keeps the next record's text, and gives the hash that binds it."""
        if exchange is None:
            return None
        text = KeptText(secrets.token_hex(16), msgspec.json.encode(exchange).decode())
        self._kept[self._cached.walk.seq + 1] = text
        return text.hash

    def _with_kept_examples(self, request: ProbationRequested) -> ProbationRequested:
        incident = self.fold.standing.owner_of(request.incident).incident
        kept = barred_revisions.examples(self.connection, self.head, incident.examples if incident else [])
        left_out = {name: each.left_out or ["settings"] for name, each in kept.items() if each.left_out != []}
        return replace(request, replays=list(kept), left_out=left_out)

    def _has_ended(self, result: AuditResult) -> bool:
        """A Job that was killed and started again reports suites that it had already finished."""
        stored = rows.audit_results(self.connection, self.head, result.run)
        earlier = (*stored, *(entry.record for entry in self.entries))
        return any(
            isinstance(record, AuditResult)
            and (record.run, record.suite) == (result.run, result.suite)
            and record.state != "Running"
            for record in earlier
        )


def _is_worth_the_room(record: Record, keeping: Keeping) -> bool:
    """Replays are few, and a statement that an approver signs rests on them."""
    if not isinstance(record, Answer | Measured):
        return False
    findings = (finding for each in measurements_of(record) for finding in each.findings)
    is_flagged = any(finding.grade != "harmless" for finding in findings)
    return record.lane != "production" or (is_flagged and keeping == "flagged")
