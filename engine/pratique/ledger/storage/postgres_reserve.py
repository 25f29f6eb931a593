"""Room that the ledger holds inside PostgreSQL, and gives back when the server's disk is full.

PostgreSQL tells no client how much room it has, so a refused write is the first sign. The reserve is an
unlogged table. Those cost no log to write, and a server that has stopped for want of room empties them as it
starts again.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, Engine

from pratique.ledger.status import Keeping
from pratique.ledger.storage import database

RESERVE_MIB = 64
FULL_SECONDS = 150
"""How long the disk counts as full, unless the ledger's service looks again."""
SNAPSHOTS_A_MINUTE = 60
"""Each is also written to the server's log, and a server with no room for its log stops."""


class PostgresReserve:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.is_held, self._full_until = False, 0.0
        self._snapshots_left = SNAPSHOTS_A_MINUTE

    def keeping(self) -> Keeping:
        return "decisions" if time.monotonic() < self._full_until else "everything"

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except database.StorageFull:
            self._note_full()
            with suppress(database.StorageError), database.transaction(self._engine) as connection:
                connection.exec_driver_sql("DROP TABLE IF EXISTS pratique_reserve")
            raise

    def allows_snapshot(self, is_urgent: bool) -> bool:
        """Counts it against this minute's allowance, half of which is kept for urgent ones."""
        is_allowed = self._snapshots_left > (0 if is_urgent else SNAPSHOTS_A_MINUTE // 2)
        self._snapshots_left -= is_allowed
        return is_allowed

    def renew(self) -> None:
        """Takes the reserve if it is not held. The disk counts as full until there is room for two."""
        try:
            with database.alone(self._engine) as connection:
                if not connection.exec_driver_sql(f"SELECT {database.RESERVED_BYTES}").scalar():
                    _fill(connection, "pratique_reserve")
                    _fill(connection, "pratique_spare")
                    connection.exec_driver_sql("DROP TABLE pratique_spare")
        except database.StorageFull:
            self._note_full()
            self._vacuum_snapshots()
        else:
            self.is_held, self._full_until, self._snapshots_left = True, 0, SNAPSHOTS_A_MINUTE

    def _vacuum_snapshots(self) -> None:
        """Those that an old transaction keeps, such as pg_dump's, come out of the next allowance."""
        engine = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        with suppress(database.StorageError), database.transaction(engine) as connection:
            connection.exec_driver_sql("VACUUM (SKIP_LOCKED, TRUNCATE false) snapshots")
            dead = connection.exec_driver_sql("SELECT pg_stat_get_dead_tuples('snapshots'::regclass)")
            self._snapshots_left = min(SNAPSHOTS_A_MINUTE, 5 * SNAPSHOTS_A_MINUTE - dead.scalar_one())

    def _note_full(self) -> None:
        self.is_held, self._full_until = False, time.monotonic() + FULL_SECONDS


def _fill(connection: Connection, table: str) -> None:
    """Each row takes a page of 8 KiB to itself."""
    connection.exec_driver_sql(f"DROP TABLE IF EXISTS {table}")
    connection.exec_driver_sql(
        f"CREATE UNLOGGED TABLE {table} WITH (fillfactor = 10) AS "
        f"SELECT repeat('0', 800) AS filling FROM generate_series(1, {RESERVE_MIB * 128})"
    )
