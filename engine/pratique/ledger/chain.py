"""The hash chain: how one stored record is bound to all those before it."""

from hashlib import sha256
from typing import NamedTuple

import msgspec

from pratique.errors import PratiqueError
from pratique.records import (
    Answer,
    Entry,
    Feedback,
    Fingerprinted,
    GateState,
    Ingress,
    Judgement,
    Measured,
    Record,
)

GENESIS = "0" * 64
MICROSECONDS = 1_000_000
DAY = 86_400

TRAFFIC = (Answer, Measured, Feedback, Fingerprinted, Ingress, Judgement, GateState)
"""Only these records are sealed into segments, and expire. All the others are called lasting."""
TRAFFIC_KINDS = frozenset(kind.__name__ for kind in TRAFFIC)

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Record).decode


class Garbled(PratiqueError):
    """Something stored is not what any release wrote."""

    def __init__(self, fault: str, through: int = 0) -> None:
        super().__init__(f"the ledger is damaged, since {fault}; run `pratique ledger verify`")
        self.fault = fault
        self.through = through
        """For a segment, its last record, after which reading can go on."""


class Link(msgspec.Struct, gc=False):
    """A record as it is stored. In format 1, one that had expired kept a `digest` in place of its `body`."""

    seq: int
    at_us: int
    kind: str
    prev: str
    hash: str
    body: str | None
    digest: str | None = None


class Page(NamedTuple):
    """Records that were read together."""

    links: list[Link]
    is_hashed: bool = False
    """They are from a segment, whose reading has proved each to follow from the one before."""


def digest_of(body: str) -> str:
    return sha256(body.encode()).hexdigest()


def hash_of(model: str, seq: int, at_us: int, kind: str, prev: str, digest: str) -> str:
    return sha256(f"{prev}\n{seq}\n{at_us}\n{kind}\n{digest}\n{model}".encode()).hexdigest()


def forge(model: str, seq: int, at_us: int, prev: str, record: Record) -> Link:
    kind, body = type(record).__name__, _encode(record)
    link_hash = hash_of(model, seq, at_us, kind, prev, sha256(body).hexdigest())
    return Link(seq, at_us, kind, prev, link_hash, body.decode())


def fault_in(model: str, link: Link, seq: int, prev: str) -> str | None:
    """Returns why `link` cannot be record number `seq` and follow the hash `prev`, if it cannot."""
    if link.seq != seq:
        return f"record {seq} is missing or out of place: record {link.seq} stands there"
    if link.prev != prev:
        return f"record {seq} does not follow from the record before it"
    digest = digest_of(link.body) if link.body is not None else link.digest or ""
    if link.hash != hash_of(model, seq, link.at_us, link.kind, prev, digest):
        return f"record {seq} has been altered"
    return None


def entry_of(link: Link) -> Entry | None:
    """Returns `None` for a record that has expired."""
    if link.body is None:
        return None
    return Entry(link.seq, link.at_us / MICROSECONDS, link.hash, record_of(link.seq, link.body))


def record_of(seq: int, body: str | msgspec.Raw) -> Record:
    try:
        record: Record = _decode(body)
    except msgspec.DecodeError as error:
        raise Garbled(f"record {seq} cannot be read: {error}") from None
    return record


class KeptText(NamedTuple):
    """An `Exchange` as JSON. The salt goes when the text does, so its hash then tells nothing."""

    salt: str
    body: str

    @property
    def hash(self) -> str:
        return digest_of(self.salt + self.body)
