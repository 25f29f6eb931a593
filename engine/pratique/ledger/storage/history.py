"""A model's score and detectors over time, noted as records arrive so that no report has to fold again."""

import zlib

import msgspec
from sqlalchemy import Connection, delete, exists, func, insert, select

from pratique.gate.fold import Fold
from pratique.gate.history_point import HistoryPoint
from pratique.ledger.chain import MICROSECONDS, Garbled
from pratique.ledger.storage.tables import readings, tags
from pratique.records import Decision, Entry

HOUR = 3600
RUN_UP = 1000
HIGH_PRESSURE = 0.5


def decode(body: bytes) -> HistoryPoint:
    try:
        return msgspec.json.decode(zlib.decompress(body), type=HistoryPoint)
    except (zlib.error, msgspec.DecodeError) as error:
        raise Garbled(f"a point of its history cannot be read: {error}") from None


def latest(connection: Connection, chain: int, through: int) -> HistoryPoint | None:
    earlier = select(readings.c.body).where(readings.c.chain == chain, readings.c.seq <= through)
    body = connection.scalar(earlier.order_by(readings.c.seq.desc()).limit(1))
    return None if body is None else decode(body)


def note_if_due(connection: Connection, chain: int, entry: Entry, fold: Fold, previous_at: float) -> None:
    is_new_hour = entry.at // HOUR != previous_at // HOUR
    if (is_new_hour or isinstance(entry.record, Decision) or _is_turn(entry.seq, fold)) and fold.profile:
        body = zlib.compress(msgspec.json.encode(fold.reading(entry.at)))
        at_us = round(entry.at * MICROSECONDS)
        connection.execute(insert(readings), {"chain": chain, "seq": entry.seq, "at_us": at_us, "body": body})


def _is_turn(seq: int, fold: Fold) -> bool:
    """A point takes as much room as 30 answers. A young chain has more, and so has the run-up to a trip."""
    if seq % (50 if seq < 1000 else 500):
        return False
    is_usual = seq < 1000 or seq % (1000 if seq < 5000 else 5000) == 0
    return is_usual or max(fold.pressure().values(), default=0) >= HIGH_PRESSURE


def thin_out(connection: Connection, chain: int, after: int, through: int) -> None:
    """Of the points among expired records, keeps the last one and those that lead up to a decision."""
    within = (readings.c.chain == chain) & readings.c.seq.between(after + 1, through)
    last = connection.scalar(select(func.max(readings.c.seq)).where(within)) or 0
    leads_to_decision = exists().where(
        tags.c.chain == chain,
        tags.c.tag == f"kind:{Decision.__name__}",
        tags.c.seq.between(readings.c.seq, readings.c.seq + RUN_UP),
    )
    connection.execute(delete(readings).where(within, readings.c.seq < last, ~leads_to_decision))
