"""The room on a ledger file's volume, and a reserve of it in case something else fills the volume."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Engine

from pratique.ledger.status import Keeping
from pratique.ledger.storage import database

PLENTY = 2**30
"""With fewer free bytes than this, any writer takes the reserve. The service always does."""
LARGEST_RESERVE = 64 * 2**20
STEP = 2**20
"""The reserve is taken in steps, since a request for more than is left gets nothing."""


class Volume:
    def __init__(self, engine: Engine, file: Path) -> None:
        self._engine = engine
        self._folder = file.absolute().parent
        self._reserve = Path(f"{file.absolute()}.reserve")

    @property
    def size(self) -> int:
        return shutil.disk_usage(self._folder).total

    def room(self) -> int:
        """The bytes that the ledger can still take, counting its reserve and its file's unused pages."""
        with self.lending():
            return self._free() + self._reserved() + database.unused_bytes(self._engine)

    def keeping(self) -> Keeping:
        if self._free() > PLENTY:
            return "everything"
        share = self.room() / self._full_reserve()
        return "everything" if share > 1 / 2 else "flagged" if share > 1 / 4 else "decisions"

    @contextmanager
    def writing(self) -> Iterator[None]:
        if self._free() < PLENTY and not self._reserved():
            self.renew()
        with self.lending() as is_lent:
            try:
                yield
            finally:
                if is_lent:
                    with suppress(database.StorageError):
                        database.fold_in_log(self._engine)

    @contextmanager
    def lending(self) -> Iterator[bool]:
        """Frees the reserve if little else is free. The last borrower, in any process, takes it back."""
        if self._free() > 2 * self._full_reserve() or not os.access(self._reserve, os.W_OK):
            yield False
            return
        try:
            with self._locked(fcntl.LOCK_SH) as reserve:
                reserve.truncate(0)
                yield True
        finally:
            self.renew()

    def renew(self) -> None:
        """Takes even the last free byte, or whatever fills the volume would wear the reserve away."""
        if not hasattr(os, "posix_fallocate"):
            return
        with suppress(OSError), self._locked(fcntl.LOCK_EX | fcntl.LOCK_NB) as reserve:
            held, wanted = self._reserved(), self._full_reserve()
            while (step := min(STEP, wanted - held, self._free())) > 0:
                os.posix_fallocate(reserve.fileno(), held, step)
                held += step

    @contextmanager
    def _locked(self, how: int) -> Iterator[BinaryIO]:
        with self._reserve.open("ab") as reserve:
            fcntl.flock(reserve, how)
            yield reserve

    def _reserved(self) -> int:
        return self._reserve.stat().st_size if self._reserve.exists() else 0

    def _full_reserve(self) -> int:
        return min(LARGEST_RESERVE, self.size // 4)

    def _free(self) -> int:
        return shutil.disk_usage(self._folder).free
