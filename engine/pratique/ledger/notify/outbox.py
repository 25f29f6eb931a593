"""The open matters and the notices that wait to be sent. Both are in the database, which replicas share."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, insert, select, true, update

from pratique.ledger.notify.notices import Notice
from pratique.ledger.notify.senders import Envelope, stamped
from pratique.ledger.storage.database import insert_if_new
from pratique.ledger.storage.tables import matters, outbox

LEASE_SECONDS = 45
"""A notice that one replica took, and then died with, is tried again after this long."""
LONGEST_PAUSE_SECONDS = 60
AT_A_TIME = 20


class Matter(NamedTuple):
    audience: str
    notice: Notice


class Parcel(NamedTuple):
    id: int
    audience: str
    address: str
    envelope: Envelope
    tries: int


class Told(msgspec.Struct):
    """One audience's rows in each of the two tables."""

    matters: list[dict[str, Any]]
    outbox: list[dict[str, Any]]


def told_to(connection: Connection, audience: str) -> Told:
    def rows_of(table: Table) -> list[dict[str, Any]]:
        found = select(table).where(table.c.audience == audience).order_by(*table.primary_key)
        return [
            {name: row[name] for name in row if name != "id"} for row in connection.execute(found).mappings()
        ]

    return Told(rows_of(matters), rows_of(outbox))


def put_back(connection: Connection, audience: str, told: Told) -> None:
    for table, rows in ((matters, told.matters), (outbox, told.outbox)):
        connection.execute(delete(table).where(table.c.audience == audience))
        for row in rows:
            insert_if_new(connection, table, **row)


def open_matters(connection: Connection, model: str) -> dict[str, Matter]:
    found = connection.execute(select(matters).where(matters.c.model == model))
    return {row.key: Matter(row.audience, msgspec.json.decode(row.notice, type=Notice)) for row in found}


def remember(connection: Connection, model: str, key: str, matter: Matter) -> bool:
    """Returns False if another replica was first."""
    notice = msgspec.json.encode(matter.notice).decode()
    return insert_if_new(connection, matters, model=model, key=key, audience=matter.audience, notice=notice)


def forget(connection: Connection, model: str, key: str) -> bool:
    """Returns False if another replica was first."""
    return bool(
        connection.execute(delete(matters).where(matters.c.model == model, matters.c.key == key)).rowcount
    )


def post(connection: Connection, audience: str, notice: Notice) -> None:
    """Its addresses are looked up when it is sent, so that a missing Secret loses nothing."""
    _add(connection, audience, [""], stamped(notice))


def fan_out(connection: Connection, parcel: Parcel, addresses: Iterable[str]) -> None:
    if remove(connection, parcel):
        _add(connection, parcel.audience, addresses, parcel.envelope)


def _add(connection: Connection, audience: str, addresses: Iterable[str], envelope: Envelope) -> None:
    text, key = msgspec.json.encode(envelope).decode(), envelope.notice.key
    for address in addresses:
        values = {"audience": audience, "address": address, "key": key, "envelope": text}
        connection.execute(insert(outbox).values(**values, tries=0, due=0))


def take(connection: Connection, now: float, only: str | None) -> list[Parcel]:
    """Leases the notices that are due. A resolution waits until its opening has reached the same address."""
    earlier = outbox.alias()
    is_blocked = exists().where(
        earlier.c.id < outbox.c.id,
        *(earlier.c[name] == outbox.c[name] for name in ("audience", "address", "key")),
    )
    due = (
        select(outbox).where(outbox.c.due <= now, _of(only), ~is_blocked).order_by(outbox.c.due, outbox.c.id)
    )
    taken = []
    for row in sorted(connection.execute(due.limit(AT_A_TIME)).all(), key=lambda row: row.id):
        lease = update(outbox).where(outbox.c.id == row.id, outbox.c.tries == row.tries)
        if connection.execute(lease.values(tries=row.tries + 1, due=now + LEASE_SECONDS)).rowcount:
            envelope = msgspec.json.decode(row.envelope, type=Envelope)
            taken.append(Parcel(row.id, row.audience, row.address, envelope, row.tries + 1))
    return taken


def put_off(connection: Connection, parcel: Parcel, now: float) -> None:
    pause = min(LONGEST_PAUSE_SECONDS, 2 ** min(parcel.tries - 1, 10))
    connection.execute(update(outbox).where(outbox.c.id == parcel.id).values(due=now + pause))


def remove(connection: Connection, parcel: Parcel) -> bool:
    return bool(connection.execute(delete(outbox).where(outbox.c.id == parcel.id)).rowcount)


def count_failing(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(outbox.c.tries > 1)).scalar_one()


def _of(only: str | None) -> ColumnElement[bool]:
    return true() if only is None else outbox.c.audience == only
