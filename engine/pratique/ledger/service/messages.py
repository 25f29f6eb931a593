"""The messages of the ledger's HTTP API."""

from typing import Any

from msgspec import Struct

from pratique.records import Evidence
from pratique.records.answers import Exchange
from pratique.records.control import Phase
from pratique.records.replays import ReplayOrder

# Not `Authorization`, which the API server's proxy keeps for itself.
TOKEN_HEADER = "X-Pratique-Token"
LONG_POLL_SECONDS = 20
MAX_BATCH_BYTES = 64 * 2**20
WRONG_KEY = 423
"""The status of a ledger that does not hold the key with which its records were signed."""


class Batch(Struct, kw_only=True, omit_defaults=True):
    """A stream sends its batches in order. One whose `number` is not new is taken as a repeat."""

    stream: str
    number: int
    records: list[Evidence]
    texts: dict[str, Exchange] = {}
    """By the id of an answer or of an audit's result."""


class Fence(Struct, kw_only=True):
    """All that a sidecar needs to know of the gate. The operator also copies it to a ConfigMap."""

    phase: Phase
    profile_name: str
    profile: dict[str, Any]
    incident: str | None = None
    attempt: str | None = None
    """The readmission request whose probation is running."""
    revision: str = ""
    """The one that the spec asks for."""
    serving: str = ""
    replays: list[ReplayOrder] = []
    barred: list[str] = []
    """Revisions that may not serve production, whatever the phase."""
    lifted: list[str] = []
    """Closed incidents, so that a stale copy which names one can be overruled."""
    withheld: list[str] = []
    """Candidates whose pods must stay out of every Service."""
    awaited: str | None = None
    """The one of those whose pods take requests all the same, and hold them until its verdict."""
    adapters: list[str] = []
    fenced_adapters: dict[str, str] = {}
    """The incident of each adapter that is quarantined alone."""
    public_key: str = ""
    """The ledger's, for checking audit tickets."""


class Position(Struct, array_like=True):
    """The number of a chain's last record, and of its last lasting one."""

    seq: int
    notable_seq: int
    """The last record that was not traffic, and so may have changed the gate."""
