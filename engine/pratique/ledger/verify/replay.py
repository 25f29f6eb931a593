"""Folds a chain again, and compares what the gate decides now with what is stored.

Only decisions made under today's rules, from evidence that is all still there, can be compared. Where some
has gone, comparing goes on from the next `GateState` record. Approvers' signatures are checked everywhere,
from the lasting records alone, so no such state can vouch for one.
"""

from copy import copy

from pratique.gate.lifecycle import SIGNED
from pratique.gate.release.fold import ModelFold
from pratique.ledger import gate_state
from pratique.ledger.chain import TRAFFIC
from pratique.records import Answer, Decision, Entry, GateState


class Replay:
    def __init__(self, model: str, installation: str) -> None:
        self.decisions = 0
        self.passed_over = 0
        self.signatures = 0
        self.span: tuple[int, int] | None = None
        """The first and last records at which decisions were compared."""
        self.resumed_at: list[int] = []
        self._fold = ModelFold(model, installation)
        self._proposed: list[Decision] = []
        self._complete = True
        self._of_signatures: Replay | None = None
        """The replay as it stood when it first went on from a stored state."""

    def note_missing_evidence(self) -> None:
        self._complete = False

    def take(self, entry: Entry) -> str | None:
        """Returns what is wrong at this record, if anything."""
        record = entry.record
        if (
            type(record) is Answer and not self._proposed
        ):  # Nearly every record, and there is nothing to compare.
            if self._complete and self._fold.is_current:
                self.span = (self.span[0] if self.span else entry.seq, entry.seq)
            self._proposed = self._fold.step(entry)
            return None
        if isinstance(record, GateState):
            self._resume(entry.seq, record)
        elif (
            self._of_signatures
            and not isinstance(record, TRAFFIC)
            and (fault := self._of_signatures.take(entry))
        ):
            return fault
        expected = self._proposed.pop(0) if self._proposed else None
        stored = record if isinstance(record, Decision) else None
        is_signed = stored is not None and stored.event in SIGNED
        if (self._compares or is_signed) and _gist(expected) != _gist(stored):
            return (
                f"record {entry.seq} holds {_name(stored)}, but the records before it give {_name(expected)}"
            )
        if self._compares:
            self.span = (self.span[0] if self.span else entry.seq, entry.seq)
            self.decisions += stored is not None
        else:
            self.passed_over += stored is not None
            # What today's gate would have decided under other rules must not be expected later.
            self._proposed = self._proposed if is_signed else []
        self.signatures += bool(stored and stored.signer)
        self._proposed[:0] = self._fold.step(entry)
        return None

    def fault_at_end(self) -> str | None:
        if self._compares and self._proposed:
            return f"the last record gives {_name(self._proposed[0])}, which is not stored"
        return None

    def _resume(self, seq: int, record: GateState) -> None:
        self._complete &= not record.passed_over
        if not self._complete and (fold := gate_state.held_in(record, self._fold)):
            self._of_signatures = self._of_signatures or copy(self)
            self._fold, self._proposed, self._complete = fold, [], True
            self.resumed_at = [*self.resumed_at, seq]

    @property
    def _compares(self) -> bool:
        return self._complete and self._fold.is_current


def _gist(decision: Decision | None) -> tuple[object, ...] | None:
    """Returns all of a decision but its wording, which a later release may improve."""
    if decision is None:
        return None
    incident = decision.incident.id if decision.incident else None
    return (
        decision.event,
        decision.phase,
        incident,
        decision.request,
        decision.bars,
        decision.clears,
        decision.signer,
        decision.accepts,
        decision.review and (decision.review.id, decision.review.stage),
        decision.part,
        decision.release and (decision.release.candidate, decision.release.stage),
    )


def _name(decision: Decision | None) -> str:
    return f"the decision {decision.event}" if decision else "no decision"
