"""Opens SQLite or PostgreSQL, with every commit durable."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    StaticPool,
    Table,
    create_engine,
    event,
    insert,
    inspect,
    select,
    text,
)
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from pratique.errors import PratiqueError
from pratique.ledger.checkpoints import roster_claim
from pratique.ledger.keys import LedgerKey
from pratique.ledger.storage import migrations
from pratique.ledger.storage.tables import about, metadata

LOCK_WAIT_SECONDS = 60
CONNECT_SECONDS = 10
RESERVED_BYTES = "coalesce(pg_relation_size(to_regclass('pratique_reserve')), 0)"
_DISK_FULL = "53100"
_IF_AN_EXPORT = "; `pratique ledger verify` reads an export, and `import` makes a ledger of a whole one"


class StorageError(PratiqueError):
    """The database could not do what was asked. Nothing was half written."""


class StorageFull(StorageError):
    """The database's volume has no room for this write."""


def is_url(where: Path | str | None) -> bool:
    return isinstance(where, str) and where.startswith(("postgresql://", "postgres://"))


def connect(where: Path | str | None) -> Engine:
    if is_url(where):
        address = str(where).partition("://")[2]
        return create_engine(
            f"postgresql+psycopg://{address}",
            pool_pre_ping=True,
            hide_parameters=True,
            # Behind a pooler in transaction mode, a prepared statement may be on another connection.
            connect_args={"prepare_threshold": None, "connect_timeout": CONNECT_SECONDS},
        )
    arguments = {"check_same_thread": False, "timeout": LOCK_WAIT_SECONDS}
    if where is None:
        # With no name, SQLite overflows into an unlinked file, so memory does not grow with the records.
        unnamed = partial(sqlite3.connect, "", check_same_thread=False)
        return create_engine("sqlite://", poolclass=StaticPool, creator=unnamed)
    engine = create_engine(
        URL.create("sqlite", database=str(where)), connect_args=arguments, hide_parameters=True
    )
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute(f"PRAGMA journal_size_limit = {4 * 2**20}")


@contextmanager
def transaction(engine: Engine) -> Iterator[Connection]:
    try:
        with engine.begin() as connection:
            yield connection
    except DBAPIError as error:
        code = getattr(error.orig, "sqlite_errorcode", None)
        is_full = code == sqlite3.SQLITE_FULL or getattr(error.orig, "sqlstate", None) == _DISK_FULL
        if code == sqlite3.SQLITE_IOERR_SHMSIZE:
            raise StorageFull(f"{engine.url.database}: its volume is too full to open it") from error
        failure = StorageFull if is_full else StorageError
        advice = _IF_AN_EXPORT if code == sqlite3.SQLITE_NOTADB else ""
        raise failure(f"{engine.url.database or 'the ledger'}: {error.orig}{advice}") from error
    except PoolTimeout as error:
        raise StorageError("every connection to the ledger's database is busy") from error


def open_stored(engine: Engine) -> str | None:
    """Brings the stored ledger to this release's format and gives its public key. `None` if there is none."""
    with transaction(engine) as connection:
        if not inspect(connection).has_table(about.name):
            return None
        row = connection.execute(select(about.c.format, about.c.public_key)).first()
    if row is not None and row.format != migrations.current():
        with alone(engine) as connection, without_overwriting(connection):
            migrations.migrate(connection)
    return row.public_key if row else None


def public_key(connection: Connection) -> str:
    return str(connection.execute(select(about.c.public_key)).scalar_one())


def initialise(engine: Engine, key: LedgerKey) -> None:
    with alone(engine) as connection:
        metadata.create_all(connection)
        if connection.execute(select(about)).first() is None:
            signed = {"public_key": key.public, "roster_signature": key.sign(roster_claim([]))}
            connection.execute(insert(about).values(id=1, format=migrations.current(), **signed))


@contextmanager
def alone(engine: Engine) -> Iterator[Connection]:
    """One transaction for changes to the tables, which several processes may start on together."""
    with transaction(engine) as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('pratique'))"))
        yield connection


def insert_many(connection: Connection, table: Table, values: Sequence[tuple[Any, ...]]) -> None:
    """Binding each value by name would double the cost of a record, so the driver gets them in bulk."""
    if not values:
        return
    if connection.dialect.name == "sqlite":
        slots = ", ".join("?" * len(table.c))
        connection.exec_driver_sql(f"INSERT INTO {table.name} VALUES ({slots})", list(values))
    else:
        columns = table.c.keys()
        listed = msgspec.json.encode([dict(zip(columns, row, strict=True)) for row in values]).decode()
        source = f"json_populate_recordset(NULL::{table.name}, %s)"
        connection.exec_driver_sql(f"INSERT INTO {table.name} SELECT * FROM {source}", (listed,))


def insert_if_new(connection: Connection, table: Table, **values: object) -> bool:
    """Returns False if a row has that key already, as when another replica was first."""
    dialect = import_module(f"sqlalchemy.dialects.{connection.dialect.name}")
    adding = dialect.insert(table).values(**values).on_conflict_do_nothing()
    return connection.execute(adding.returning(*table.primary_key)).first() is not None


def used_bytes(engine: Engine) -> int:
    if engine.name == "sqlite":
        return _sqlite_bytes(engine, "page_count - freelist_count")
    with transaction(engine) as connection:
        return int(connection.scalar(text(f"SELECT pg_database_size(current_database()) - {RESERVED_BYTES}")))


def unused_bytes(engine: Engine) -> int:
    """SQLite's file never shrinks. It fills its free pages before it grows again."""
    return _sqlite_bytes(engine, "freelist_count")


def _sqlite_bytes(engine: Engine, pages: str) -> int:
    sizes = "pragma_page_size, pragma_page_count, pragma_freelist_count"
    with transaction(engine) as connection:
        return int(connection.scalar(text(f"SELECT page_size * ({pages}) FROM {sizes}")))


@contextmanager
def without_overwriting(connection: Connection) -> Iterator[None]:
    """For deleting much that holds no text. Overwriting it would need as much room again in SQLite's log."""
    if connection.dialect.name != "sqlite":
        yield
        return
    connection.exec_driver_sql("PRAGMA secure_delete = FAST")
    try:
        yield
    finally:
        connection.exec_driver_sql("PRAGMA secure_delete = ON")


def fold_in_log(engine: Engine) -> None:
    """Lets SQLite write its log from the start again, so that it does not grow."""
    with transaction(engine) as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")


def forget_deleted(engine: Engine) -> None:
    """Erased text would otherwise linger in SQLite's write-ahead log."""
    if engine.name == "sqlite":
        with transaction(engine) as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
