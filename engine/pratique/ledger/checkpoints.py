"""Signed statements of what the ledger holds, which make truncation and a recomputed chain show."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from pratique.errors import InputError

if TYPE_CHECKING:
    from pratique.ledger.keys import LedgerKey


class Checkpoint(Struct, frozen=True, omit_defaults=True):
    """`model`'s chain has at least `seq` records, and that record has this hash."""

    model: str
    seq: int
    hash: str
    signature: str
    lasting: str | None = None
    """The chain's lasting digest there, which can still be checked once that record has expired."""

    @classmethod
    def sign(cls, key: "LedgerKey", model: str, seq: int, head: str) -> Self:
        return cls(model, seq, head, key.sign(_claim(model, seq, head)))

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            model, seq, head, signature = text.strip().rsplit(":", 3)
            signature, _, lasting = signature.partition(".")
            return cls(model, int(seq), head, signature, lasting or None)
        except ValueError:
            raise InputError("a checkpoint reads MODEL:NUMBER:HASH:SIGNATURE, as status shows it") from None

    def __str__(self) -> str:
        return f"{self.model}:{self.seq}:{self.hash}:{self.signature}" + (
            f".{self.lasting}" if self.lasting else ""
        )

    def is_signed_by(self, public_key: str) -> bool:
        from pratique.ledger.keys import (
            is_signed,  # A command that only shows a checkpoint needs no cryptography.
        )

        return is_signed(public_key, _claim(self.model, self.seq, self.hash), self.signature)


def _claim(model: str, seq: int, head: str) -> str:
    return f"pratique-checkpoint\n{seq}\n{head}\n{model}"


def roster_claim(models: Iterable[str]) -> str:
    """Signed whenever a chain begins, so that the loss of a whole chain shows."""
    return f"pratique-roster\n{json.dumps(sorted(models))}"
