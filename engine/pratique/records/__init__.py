"""Everything that a ledger stores. These shapes are the stored format: add fields, never change one."""

from msgspec import Struct

from pratique.records.answers import Answer, Feedback, Ingress
from pratique.records.audits import AuditResult
from pratique.records.control import (
    BaselineRequested,
    Decision,
    Hold,
    ProbationRequested,
    ProbationWithdrawn,
    ProfileSet,
    PurposeSet,
    RequestRejected,
    ReviewAnswered,
    RevisionSet,
    Signed,
    Tick,
)
from pratique.records.fingerprints import Fingerprinted
from pratique.records.judgements import Judgement
from pratique.records.measurements import ChecksDeclared, Measured
from pratique.records.releases import CandidateFailed, CandidateReady
from pratique.records.replays import PromptsChosen
from pratique.records.rules import RulesSet
from pratique.records.upkeep import Damaged, Dropped, Erased, Expired, GateState, KeyReplaced

__all__ = [
    "Answer",
    "AuditResult",
    "BaselineRequested",
    "CandidateFailed",
    "CandidateReady",
    "ChecksDeclared",
    "Control",
    "Damaged",
    "Decision",
    "Dropped",
    "Entry",
    "Erased",
    "Evidence",
    "Expired",
    "Feedback",
    "Fingerprinted",
    "GateState",
    "Hold",
    "Ingress",
    "Judgement",
    "KeyReplaced",
    "Measured",
    "ProbationRequested",
    "ProbationWithdrawn",
    "ProfileSet",
    "PromptsChosen",
    "PurposeSet",
    "Record",
    "RequestRejected",
    "ReviewAnswered",
    "RevisionSet",
    "RulesSet",
    "Signed",
    "Tick",
]

Evidence = Answer | Measured | ChecksDeclared | Feedback | Ingress | Judgement | AuditResult | Fingerprinted
Control = (
    ProfileSet
    | RevisionSet
    | Hold
    | ProbationRequested
    | ProbationWithdrawn
    | RequestRejected
    | ReviewAnswered
    | Signed
    | PurposeSet
    | BaselineRequested
    | CandidateReady
    | CandidateFailed
    | Tick
)
Record = (
    Evidence
    | Control
    | RulesSet
    | PromptsChosen
    | Decision
    | Erased
    | Expired
    | Damaged
    | Dropped
    | GateState
    | KeyReplaced
)


class Entry(Struct, gc=False):
    """A record at its place in one model's chain."""

    seq: int
    """Counts from 1."""
    at: float
    """When the ledger took the record, in seconds since the epoch: the only clock that the fold has."""
    hash: str
    record: Record
