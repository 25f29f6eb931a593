"""Follows a chain link by link, and finds where it is broken.

Expired traffic leaves gaps in a chain. A gap is sound only if a later `Expired` record covers it. That record
also holds the *lasting digest*, a running hash of every record that never expires, so none of those can be
hidden in a gap.
"""

from collections.abc import Container, Iterator
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from pratique.ledger.chain import (
    GENESIS,
    TRAFFIC_KINDS,
    Garbled,
    Link,
    Page,
    digest_of,
    entry_of,
    fault_in,
    hash_of,
)
from pratique.records import Expired


class Fault(NamedTuple):
    seq: int
    message: str


class _Gap(NamedTuple):
    first: int
    last: int
    traffic_before: int | None


class Walk:
    def __init__(self, model: str) -> None:
        self.model = model
        self.seq = 0
        self.hash = GENESIS
        self.lasting = ""
        self.expired = 0
        """How many records have expired."""
        self.unbound: Fault | None = None
        """The first traffic record before a gap. No hash leads from it to the head."""
        self._fault: Fault | None = None
        self._gaps: list[_Gap] = []
        self._first_traffic: int | None = None
        self._last_emptied = 0

    @property
    def has_fault(self) -> bool:
        return self._fault is not None

    def advance(self, link: Link) -> None:
        """Moves on to a link that is known to be sound."""
        self.seq, self.hash = link.seq, link.hash
        if link.kind not in TRAFFIC_KINDS:
            self.lasting = sha256(f"{self.lasting}\n{link.hash}".encode()).hexdigest()[:32]

    def follow(self, page: Page, wanted: Container[int]) -> Iterator[Link]:
        """Checks every link. It yields each when it has, but for sound traffic that is not `wanted`."""
        model, is_hashed = self.model, page.is_hashed
        for link in page.links:
            seq, prev, body = self.seq + 1, self.hash, link.body
            if (
                link.seq == seq
                and link.prev == prev
                and link.kind in TRAFFIC_KINDS
                and body is not None
                and (
                    is_hashed
                    or link.hash == hash_of(model, seq, link.at_us, link.kind, prev, digest_of(body))
                )
            ):
                self.seq, self.hash = seq, link.hash
                self._first_traffic = self._first_traffic or seq
                if seq in wanted:
                    yield link
            else:
                self._check(link)
                yield link

    def _check(self, link: Link) -> None:
        if link.seq > self.seq + 1:
            self._gaps.append(_Gap(self.seq + 1, link.seq - 1, self._first_traffic))
            self.expired += link.seq - 1 - self.seq
            self.seq, self.hash = link.seq - 1, link.prev
        if fault := fault_in(self.model, link, self.seq + 1, self.hash):
            self.note(self.seq + 1, fault)
        if link.body is None:
            self._check_emptied(link)
        elif link.kind in TRAFFIC_KINDS:
            self._first_traffic = self._first_traffic or link.seq
        elif link.kind == Expired.__name__:
            with suppress(Garbled):  # Whoever reads the record reports that.
                if (entry := entry_of(link)) and isinstance(entry.record, Expired):
                    self._close_gaps(link.seq, entry.record)
        self.advance(link)

    def note(self, seq: int, message: str) -> None:
        if self._fault is None or seq < self._fault.seq:
            self._fault = Fault(seq, message)

    def conclude(self) -> Fault | None:
        """Call it at the head. Returns the earliest fault since the last call."""
        for first, last, _ in self._gaps[:1]:
            self.note(first, f"record {first} is missing or out of place: record {last + 1} stands there")
        if self._last_emptied:
            self.note(self._last_emptied, f"record {self._last_emptied} has been emptied")
        fault, self._fault, self._gaps, self._last_emptied = self._fault, None, [], 0
        return fault

    def _check_emptied(self, link: Link) -> None:
        """Format 1 kept the row of an expired record, with a digest in place of its body."""
        self.expired += 1
        self._last_emptied = link.seq
        if link.kind not in TRAFFIC_KINDS:
            self.note(link.seq, f"record {link.seq} has been emptied")

    def _close_gaps(self, seq: int, expiry: Expired) -> None:
        if self._last_emptied <= expiry.through:
            self._last_emptied = 0
        if expiry.lasting is None:
            return
        if expiry.lasting != self.lasting:
            self.note(seq, f"a record before {seq} is missing, and it is not of a kind that expires")
        for gap in self._gaps:
            if gap.last <= expiry.through and (early := gap.traffic_before):
                message = f"record {early} should have expired, and nothing binds it to the chain"
                self.unbound = self.unbound or Fault(early, message)
        self._gaps = [gap for gap in self._gaps if gap.last > expiry.through]
