"""Verifies or imports a ledger wherever it is: in an export, a SQLite file or PostgreSQL."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pratique.errors import InputError
from pratique.ledger.book import Ledger
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.keys import LedgerKey, installation_of
from pratique.ledger.storage import database
from pratique.ledger.verify.export import Item, Seal, from_lines, items_of
from pratique.ledger.verify.restore import restore
from pratique.ledger.verify.verifier import Verification, verify

SQLITE_HEADER = b"SQLite format 3\0"
LONGEST_SEAL = 2**24


def verify_source(
    source: str, public_key: str | None = None, pins: Sequence[Checkpoint] = (), *, replay: bool = True
) -> Verification:
    """A key file beside a ledger file stands in for `public_key`."""
    key_file = Path(f"{source}.key")
    if public_key is None and not database.is_url(source) and key_file.exists():
        public_key = LedgerKey.read(key_file).public
    with _opened(source) as (claimed_key, items):
        installation = installation_of(claimed_key) if replay and claimed_key else None
        return verify(items, public_key=public_key, pins=pins, replay_as=installation)


def import_source(source: str, into: str) -> Verification:
    result = verify_source(source, replay=False)
    if not result.intact:
        raise InputError(f"{source} is not intact, so nothing was imported: {result.faults[0]}")
    # This key only lets the tables be made: the ledger takes on the key of what is imported.
    with (
        _opened(source) as (_, items),
        Ledger.open(into, key=LedgerKey.generate(), namespaced=True) as ledger,
    ):
        restore(ledger, items, str(result.public_key))
    return result


@contextmanager
def _opened(source: str) -> Iterator[tuple[str | None, Iterator[Item]]]:
    """Yields the key that the source claims, and its contents."""
    if database.is_url(source) or _is_sqlite(Path(source)):
        with Ledger.open(source, create=False) as ledger:
            yield ledger.public_key, items_of(ledger)
        return
    with Path(source).open("rb", buffering=2**20) as lines:
        lines.seek(max(0, Path(source).stat().st_size - LONGEST_SEAL))
        last = next(from_lines([lines.read().rstrip().rpartition(b"\n")[2]]), None)
        lines.seek(0)
        yield last.public_key if isinstance(last, Seal) else None, from_lines(lines)


def _is_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER
