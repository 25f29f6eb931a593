"""A copy of what is open for one model, kept outside the ledger's file, so that a restore cannot undo it.

It holds the open incidents, which in a cluster the model's status remembers, and what people have been told.
"""

import logging
from pathlib import Path

import msgspec

from pratique.ledger.book import Ledger
from pratique.ledger.notify import outbox
from pratique.ledger.storage import database
from pratique.records import Hold
from pratique.records.control import Incident
from pratique.records.releases import ADAPTER

log = logging.getLogger(__name__)


class _Contents(msgspec.Struct):
    incidents: dict[str, Incident]
    """By adapter, with the model's own under the empty name."""
    told: outbox.Told


class OpenMatters:
    def __init__(self, ledger: Ledger, model: str, file: Path) -> None:
        self._ledger, self._model, self._file = ledger, model, file
        self._saved: _Contents | None = None

    def put_back(self) -> None:
        """Call it before the notifier starts, which then resolves the pages that no longer apply."""
        try:
            saved = msgspec.json.decode(self._file.read_bytes(), type=_Contents)
        except FileNotFoundError:
            return
        except (OSError, ValueError) as error:
            log.warning("%s is ignored: %s", self._file, error)
            return
        with self._ledger.space.writing(), database.transaction(self._ledger.engine) as connection:
            outbox.put_back(connection, self._model, saved.told)
        if self._model in self._ledger.models():  # Otherwise someone has begun a new ledger.
            reason = "The ledger has lost this incident, and a file beside it remembers it."
            holds = [
                Hold(cause="restored", reason=reason, incident=incident, part=part or None)
                for part, incident in saved.incidents.items()
            ]
            self._ledger.append(self._model, holds)

    def save(self) -> None:
        if not self._ledger.is_loaded(self._model):
            return
        standing = self._ledger.standing(self._model)
        parts = {"": standing} | {name: it for name, it in standing.parts.items() if name.startswith(ADAPTER)}
        with database.transaction(self._ledger.engine) as connection:
            told = outbox.told_to(connection, self._model)
        contents = _Contents({name: part.incident for name, part in parts.items() if part.incident}, told)
        if contents == self._saved:
            return
        try:
            with self._ledger.space.writing():
                self._write(msgspec.json.encode(contents))
            self._saved = contents
        except OSError:
            self._file.unlink(missing_ok=True)  # An old copy would send old notices again.
            self._saved = None

    def _write(self, contents: bytes) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        draft = self._file.with_suffix(".draft")
        draft.touch(mode=0o600)
        draft.write_bytes(contents)
        draft.replace(self._file)
