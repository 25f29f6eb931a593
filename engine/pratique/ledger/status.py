"""A model's standing, assessment and checkpoint at one moment, and the room left in the ledger."""

from typing import Literal

from msgspec import Struct

from pratique.gate.standing import Standing
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.service.messages import Fence
from pratique.score.verdicts.results import Assessment

Keeping = Literal["everything", "flagged", "decisions"]

WARNING_DAYS = 14
WARNING_SHARE = 0.1
WARNING_BYTES = 10 * 2**30
"""More room than this is never too little, however large the volume."""


class Room(Struct, kw_only=True):
    """The room that is left for the whole ledger."""

    free_bytes: int
    total_bytes: int
    days_left: float | None
    keeping: Keeping
    """As a volume fills, ordinary traffic is given up first, and then flagged traffic too."""

    @property
    def is_short(self) -> bool:
        return self._is_below(1)

    @property
    def is_ample(self) -> bool:
        """A warning ends only with some margin, so that it does not come and go."""
        return not self._is_below(1.25)

    def _is_below(self, margin: float) -> bool:
        is_little = self.free_bytes < margin * min(WARNING_BYTES, WARNING_SHARE * self.total_bytes)
        is_soon = self.days_left is not None and self.days_left < margin * WARNING_DAYS
        return is_little or is_soon or self.keeping != "everything"

    def __str__(self) -> str:
        if self.keeping != "everything":
            kept = "flagged answers and decisions" if self.keeping == "flagged" else "decisions"
            return f"The ledger's volume is full: the gate still works, but only {kept} are being kept."
        lasting = "" if self.days_left is None else f", which will last about {self.days_left:,.1f} days"
        opening = "The ledger's volume is filling: it" if self.is_short else "The ledger"
        return f"{opening} has {self.free_bytes / 2**20:,.0f} MiB of room{lasting}."


class ModelStatus(Struct, kw_only=True):
    standing: Standing
    fence: Fence | None
    """`None` until the model has a profile."""
    assessment: Assessment | None
    pressure: dict[str, float]
    """How near each detector is to tripping, from 0 to 1."""
    capped_callers: list[str]
    warnings: list[str] = []
    """One for each metric that fails while the gate cannot trip on it."""
    no_approver: str | None = None
    """It is set if nobody could lift a quarantine."""
    checkpoint: Checkpoint
    damage: str | None
    """How the chain is broken, if it is."""
    contains_witness: bool
    room: Room | None = None
    """`None` where the size of the database's volume is not known."""
