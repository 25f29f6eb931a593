"""The readings that the ledger noted as it went. A report's cost does not grow with the traffic."""

import time
from collections.abc import Collection

from msgspec.structs import astuple
from sqlalchemy import select

from pratique.gate.history_point import HistoryPoint, Totals
from pratique.ledger.book import Ledger
from pratique.ledger.chain import MICROSECONDS
from pratique.ledger.storage import history
from pratique.ledger.storage.tables import readings
from pratique.records import Answer

MOST_POINTS = 300


def sample(ledger: Ledger, model: str, after: int, through: int, kept: Collection[int]) -> list[HistoryPoint]:
    """Evenly spaced readings, the last one, and those at the `kept` records."""
    with ledger.reading(model) as (connection, head):
        own = readings.c.chain == head.id
        within = select(readings.c.seq).where(own, readings.c.seq.between(after + 1, through))
        seqs = connection.scalars(within.order_by(readings.c.seq)).all()
        chosen = {*seqs[:: len(seqs) // MOST_POINTS + 1], *seqs[-1:], *kept}
        bodies = select(readings.c.body).where(own, readings.c.seq.in_(chosen)).order_by(readings.c.seq)
        return [history.decode(body) for body in connection.scalars(bodies)]


def latest(ledger: Ledger, model: str, through: int) -> HistoryPoint | None:
    with ledger.reading(model) as (connection, head):
        return history.latest(connection, head.id, through)


def time_of(ledger: Ledger, model: str, seq: int) -> float | None:
    """`None` if the record is missing, as from a damaged chain."""
    return next((link.at_us / MICROSECONDS for link in ledger.links(model, seq - 1, seq)), None)


def totals_between(ledger: Ledger, model: str, after: int, through: int) -> Totals:
    before, by_then = (astuple(_totals_through(ledger, model, seq)) for seq in (after, through))
    return Totals(*(end - start for start, end in zip(before, by_then, strict=True)))


def _totals_through(ledger: Ledger, model: str, seq: int) -> Totals:
    if (
        seq
        and ledger.fold(model).profile
        and (current := ledger.current_reading(model, time.time())).seq == seq
    ):
        return current.totals
    reading = latest(ledger, model, seq)
    totals = reading.totals if reading else Totals()
    for entry in ledger.entries(model, [Answer], after=reading.seq if reading else 0, through=seq):
        if isinstance(entry.record, Answer) and entry.record.lane == "production":
            totals.add(entry.record)
    return totals
