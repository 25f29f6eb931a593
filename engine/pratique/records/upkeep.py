"""Records by which the ledger accounts for itself."""

from pratique.records.base import Tagged


class Erased(Tagged, kw_only=True):
    """The kept text of these answers was erased on request."""

    answers: list[str]


class Expired(Tagged, kw_only=True):
    """Traffic records up to and including `through` passed their retention, and are gone."""

    through: int
    lasting: str | None = None
    """A running hash of every earlier record that never expires. Format 1 kept a digest of each instead."""


class Dropped(Tagged, kw_only=True):
    """The volume was too full to keep all the traffic. The gate still counted it.

    One with no counts marks the start.
    """

    counts: dict[str, int] = {}
    """What was not kept since the last such record: records by their kind, and `text`."""


class GateState(Tagged, kw_only=True):
    """All that the gate knew here. Replay can start again from it, once the evidence before it has gone."""

    version: int
    """That of the gate. Another version cannot read the state."""
    state: bytes | None
    """`None` if there was no room for it."""
    passed_over: int = 0
    """Older traffic records that the gate did not read again when it was upgraded."""


class Damaged(Tagged, kw_only=True):
    """The ledger found this chain broken. It goes on recording, and never again calls the chain intact."""

    message: str


class KeyReplaced(Tagged, kw_only=True):
    """The ledger's key was lost, and an administrator let another one continue the chain."""

    lost: str
    key: str
    signature: str
    """The lost key's last checkpoint, which covers the record before this one."""
