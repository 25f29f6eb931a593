"""One process's fold of one chain, kept level with the database that other processes also write."""

from collections.abc import Container
from hashlib import sha256
from typing import Literal

from sqlalchemy import Connection, bindparam, delete, insert, select

from pratique.gate.release.fold import ModelFold
from pratique.gate.rules import GATE_VERSION
from pratique.ledger import gate_state
from pratique.ledger.chain import Garbled, Link, entry_of
from pratique.ledger.keys import LedgerKey, installation_of, is_signed
from pratique.ledger.storage import history, rows
from pratique.ledger.storage.rows import Head
from pratique.ledger.storage.tables import snapshots
from pratique.ledger.walk import Walk
from pratique.records import BaselineRequested, GateState

SNAPSHOT_EVERY = 2500
RECENT = 20_000
"""With no snapshot, the gate reads this much traffic at a chain's end, and as much around its baseline."""

_OF_CHAIN = snapshots.c.chain == bindparam("of")
_SNAPSHOT = select(snapshots).where(_OF_CHAIN, snapshots.c.seq.between(bindparam("first"), bindparam("last")))


class CachedFold:
    def __init__(self, model: str, public_key: str) -> None:
        self.public_key = public_key
        self.snapshot_seq, self._snapshot_signature = 0, ""
        self.fold = ModelFold(model, installation_of(public_key))
        self.walk = Walk(model)
        self.damage: str | None = None
        """What was found wrong while reading, until it has been put on record."""
        self.passed_over = 0
        """The traffic records that the gate has not read, until that has been put on record."""
        self.state_at = 0.0
        """When the chain began, or last took a `GateState`."""
        self.dropped: str | None = None
        """The head's counts of dropped records when this fold was last level with it."""
        self.unsaved: Literal["ordinary", "flagged"] | None = None
        """The gravest of the dropped records that the gate has counted, which only a snapshot can keep."""

    def catch_up(self, connection: Connection, head: Head) -> None:
        walk = self.walk
        if (walk.seq, walk.hash, self.dropped) == (head.seq, head.hash, head.dropped):
            return
        self.dropped = head.dropped
        self._restore(connection, head)
        after = walk.seq or self._begin(connection, head)
        self._fold(connection, head, after, head.seq, range(head.seq + 1))
        is_at_head = (walk.seq, walk.hash) == (head.seq, head.hash)
        if not (is_at_head and head.checkpoint.is_signed_by(self.public_key)):
            walk.note(head.seq + 1, f"the chain does not end at its signed checkpoint, record {head.seq}")
            walk.seq, walk.hash = head.seq, head.hash
        if fault := walk.conclude():
            self.damage = self.damage or fault.message

    @property
    def is_snapshot_due(self) -> bool:
        return self.walk.seq - self.snapshot_seq >= SNAPSHOT_EVERY

    def snapshot(self, connection: Connection, head: Head, key: LedgerKey) -> None:
        """Keeps the time to start from growing with history. It takes the place of the last one."""
        walk = self.walk
        state = f"{walk.lasting}\n{self.state_at}\n".encode() + gate_state.packed(self.fold)
        signature = key.sign(_claim(walk.seq, walk.hash, state))
        connection.execute(delete(snapshots).where(_OF_CHAIN), {"of": head.id})
        row = {"chain": head.id, "seq": walk.seq, "hash": walk.hash, "state": state, "signature": signature}
        connection.execute(insert(snapshots), row)
        self.snapshot_seq, self._snapshot_signature, self.unsaved = walk.seq, signature, None

    def _begin(self, connection: Connection, head: Head) -> int:
        """Reads a chain from its start, as after an upgrade of the gate. Returns how far it got.

        Every hash is checked, and the gate takes every lasting record. Old traffic would cost ten times as
        much, and would leave nothing in the gate but the baseline and the totals.
        """
        try:
            reading = history.latest(connection, head.id, head.seq)
        except Garbled:
            reading = None
        if reading is None:
            return 0
        begun = self.fold  # A `GateState` may take its place, and then nothing is missing.
        frozen = rows.last_tagged(connection, head, f"kind:{BaselineRequested.__name__}")
        wanted = {*range(frozen - RECENT // 2, frozen + RECENT // 2), *range(head.seq - RECENT, head.seq + 1)}
        self._fold(connection, head, 0, reading.seq, wanted if head.seq > 2 * RECENT else range(head.seq + 1))
        has_gap = self.walk.expired or self.walk.seq < reading.seq
        if self.passed_over or (has_gap and self.fold is begun):
            self.fold.resume(reading)
        return reading.seq

    def _fold(
        self, connection: Connection, head: Head, after: int, last: int, wanted: Container[int]
    ) -> None:
        while after < last:
            try:
                page = rows.page_after(connection, head, after, last)
            except Garbled as error:
                self.walk.note(after + 1, error.fault)
                after = error.through
                continue
            unread = len(page.links)
            for link in self.walk.follow(page, wanted):
                unread -= 1
                self._step(link)
            self.passed_over += unread
            after = page.links[-1].seq if page.links else last

    def _step(self, link: Link) -> None:
        """Proposals are dropped: the decisions that count were stored when they were made."""
        try:
            entry = entry_of(link)
        except Garbled as error:
            self.walk.note(link.seq, error.fault)
            return
        if entry is None:
            return
        if isinstance(entry.record, GateState) or not self.state_at:
            self.state_at = entry.at
            if resumed := gate_state.held_in(entry.record, self.fold):
                self.fold, self.passed_over = resumed, 0
        self.fold.step(entry)

    def _restore(self, connection: Connection, head: Head) -> None:
        """A snapshot that is forged, or from another gate, is passed over."""
        walk = self.walk
        row = connection.execute(_SNAPSHOT, {"of": head.id, "first": walk.seq, "last": head.seq}).first()
        if row is None or row.signature == self._snapshot_signature:
            return
        if not is_signed(self.public_key, _claim(row.seq, row.hash, row.state), row.signature):
            return
        lasting, state_at, state = row.state.split(b"\n", 2)
        if fold := gate_state.unpacked(self.fold, state):
            walk.seq, walk.hash, walk.lasting = row.seq, row.hash, lasting.decode()
            self.fold, self.snapshot_seq, self.state_at, self.passed_over = fold, row.seq, float(state_at), 0
            self._snapshot_signature = row.signature


def _claim(seq: int, head: str, state: bytes) -> str:
    return f"pratique-snapshot\n{GATE_VERSION}\n{seq}\n{head}\n{sha256(state).hexdigest()}"
