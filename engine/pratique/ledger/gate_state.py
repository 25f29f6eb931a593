"""The gate's state as bytes, for a snapshot or for a `GateState` record."""

import msgspec
import zstandard

from pratique.gate.release.fold import ModelFold
from pratique.gate.rules import GATE_VERSION
from pratique.records import GateState, Record


def packed(fold: ModelFold) -> bytes:
    return zstandard.compress(fold.snapshot(), level=1)


def unpacked(like: ModelFold, state: bytes) -> ModelFold | None:
    """Returns a fold of the same chain, or `None` if this release cannot read the state."""
    try:
        return ModelFold(like.model, like.installation, zstandard.decompress(state))
    except (msgspec.DecodeError, zstandard.ZstdError, MemoryError):
        return None


def held_in(record: Record, like: ModelFold) -> ModelFold | None:
    if isinstance(record, GateState) and record.version == GATE_VERSION and record.state:
        return unpacked(like, record.state)
    return None
