"""How much room the ledger has, and how long that will last at the last day's growth."""

import time
from contextlib import AbstractContextManager, nullcontext

from sqlalchemy import Engine, delete, select

from pratique.ledger.status import Keeping, Room
from pratique.ledger.storage import database
from pratique.ledger.storage.postgres_reserve import PostgresReserve
from pratique.ledger.storage.tables import usage
from pratique.ledger.storage.volume import Volume

FRESH_SECONDS = 2
DAY_MINUTES = 24 * 60
LEAST_MINUTES = 60
"""A new chain's first records take more room than later ones, so a shorter look would mislead."""


class Space:
    def __init__(self, engine: Engine, volume: Volume | None) -> None:
        self.capacity: int | None = None
        """The bytes that PostgreSQL may use, if an administrator has said."""
        self._engine = engine
        self._volume = volume
        self._reserve = PostgresReserve(engine) if engine.name == "postgresql" else volume
        self._measured: tuple[float, Room | None] = (0, None)

    def keeping(self) -> Keeping:
        return self._reserve.keeping() if self._reserve else "everything"

    def writing(self) -> AbstractContextManager[None]:
        return self._reserve.writing() if self._reserve else nullcontext()

    def lending(self) -> AbstractContextManager[object]:
        """Even opening and closing a file need a little room."""
        return self._volume.lending() if self._volume else nullcontext()

    def allows_snapshot(self, is_urgent: bool) -> bool:
        """On a full volume. SQLite writes it in the room of the last one."""
        return not isinstance(self._reserve, PostgresReserve) or self._reserve.allows_snapshot(is_urgent)

    def renew_reserve(self) -> None:
        if self._reserve:
            self._reserve.renew()

    def holds_reserve(self) -> bool:
        """Whether PostgreSQL is known to have room. A replica that has just started cannot yet tell."""
        return isinstance(self._reserve, PostgresReserve) and self._reserve.is_held

    def room(self) -> Room | None:
        """Returns `None` if the size is not known. It is measured at most every few seconds."""
        now = time.time()
        if now >= self._measured[0] or self._measured[1] is None:
            self._measured = now + FRESH_SECONDS, self._measure(now)
        return self._measured[1]

    def _measure(self, now: float) -> Room | None:
        volume, keeping = self._volume, self.keeping()
        if not (volume or self.capacity or keeping != "everything"):
            return None
        used = database.used_bytes(self._engine)
        if volume:
            free, total = volume.room(), volume.size
        else:
            total = self.capacity or used
            free = max(0, total - used) if keeping == "everything" else 0
        return Room(
            free_bytes=free, total_bytes=total, days_left=self.days_left(now, used, free), keeping=keeping
        )

    def note_usage(self, now: float, used: int | None = None) -> None:
        minute, used = int(now // 60), database.used_bytes(self._engine) if used is None else used
        with self.writing(), database.transaction(self._engine) as connection:
            connection.execute(delete(usage).where(~usage.c.minute.between(minute - DAY_MINUTES, minute)))
            database.insert_if_new(connection, usage, minute=minute, bytes=used)

    def days_left(self, now: float, used: int, free: int) -> float | None:
        """Returns `None` while the ledger is not growing, or has not been watched for long enough.

        Retention runs daily, so over a whole day a ledger in its steady state shows no growth.
        """
        with database.transaction(self._engine) as connection:
            oldest = connection.execute(select(usage).order_by(usage.c.minute).limit(1)).first()
        if oldest is None or (minutes := now // 60 - oldest.minute) < LEAST_MINUTES or used <= oldest.bytes:
            return None
        return float(free / (used - oldest.bytes) * minutes / DAY_MINUTES)
