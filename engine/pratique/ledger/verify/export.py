"""A ledger as JSON Lines: one record a line, chain after chain, and last of all the signed checkpoints."""

from codecs import BOM_UTF8
from collections.abc import Generator, Iterable, Iterator
from itertools import islice

import msgspec
from msgspec import Raw, Struct
from sqlalchemy import select

from pratique.errors import PratiqueError
from pratique.ledger.book import Ledger
from pratique.ledger.chain import TRAFFIC_KINDS, Garbled, KeptText, Link, Page
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.storage import database, migrations, rows, texts
from pratique.ledger.storage.tables import about
from pratique.records import Expired

NO_RECORD = Raw()
LINES_AT_ONCE = 500


class ExpiredMeanwhile(PratiqueError):
    """Retention removed the records that link those already read to the rest."""


class Line(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    model: str
    seq: int
    at_us: int
    kind: str
    prev: str
    hash: str
    record: Raw = NO_RECORD
    digest: str | None = None
    text: KeptText | None = None


class Seal(Struct, kw_only=True, forbid_unknown_fields=True):
    format: int
    public_key: str
    checkpoints: list[Checkpoint]
    roster_signature: str | None
    """Over the names of all the ledger's models. An export of one model has none."""


class Stored(Struct):
    """Some of one model's records, as verification and import take them from a database or an export."""

    model: str
    page: Page
    texts: dict[int, KeptText] = {}
    """By the number of the record."""


class Unreadable(Struct):
    cause: str


Item = Stored | Seal | Unreadable

_encode_lines = msgspec.json.Encoder().encode_lines
_decode_line = msgspec.json.Decoder(Line).decode


def items_of(ledger: Ledger, model: str | None = None, *, with_text: bool = True) -> Iterator[Item]:
    """Yields the ledger as it stood when reading began, even while it is being written."""
    if model is None:
        heads, roster = _roster(ledger)
    else:
        with ledger.reading(model) as (_, head):
            heads, roster = [head], None
    checkpoints = []
    for head in heads:
        checkpoints.append((yield from _chain(ledger, head, with_text)))
    yield Seal(
        format=migrations.current(),
        public_key=ledger.public_key,
        checkpoints=checkpoints,
        roster_signature=roster,
    )


def _chain(ledger: Ledger, head: rows.Head, with_text: bool) -> Generator[Item, None, Checkpoint]:
    """Reads past `head` if records expired meanwhile: without the note of that, they look deleted."""
    done, has_traffic, is_torn = 0, False, False
    while True:
        while done < head.seq:
            try:
                stored = _next(ledger, head, done, with_text)
            except Garbled as error:
                _require_no_expiry(ledger, head)
                yield Unreadable(f"{head.model}: {error.fault}")
                return head.checkpoint
            links = stored.page.links
            if not links:
                done = head.seq
                break
            is_torn |= has_traffic and links[-1].seq > done + len(links)
            has_traffic = has_traffic or any(link.kind in TRAFFIC_KINDS for link in links)
            done = links[-1].seq
            yield stored
        if is_torn:
            _require_no_expiry(ledger, head)
        if not _has_expired_since(ledger, head):
            return head.checkpoint
        with ledger.reading(head.model) as (_, latest):
            head = latest


def _next(ledger: Ledger, head: rows.Head, after: int, with_text: bool) -> Stored:
    with database.transaction(ledger.engine) as connection:
        page = rows.page_after(connection, head, after, head.seq)
        if not (page.links and with_text):
            return Stored(head.model, page)
        return Stored(head.model, page, texts.between(connection, head.id, after + 1, page.links[-1].seq))


def _has_expired_since(ledger: Ledger, head: rows.Head) -> bool:
    return next(ledger.entries(head.model, kinds=[Expired], after=head.seq), None) is not None


def _require_no_expiry(ledger: Ledger, head: rows.Head) -> None:
    if _has_expired_since(ledger, head):
        raise ExpiredMeanwhile(f"records of {head.model} expired while they were being read; try again")


def _roster(ledger: Ledger) -> tuple[list[rows.Head], str]:
    """Reads again if a chain began between the two queries."""
    with database.transaction(ledger.engine) as connection:
        signature = select(about.c.roster_signature)
        while True:
            before, heads = connection.execute(signature).scalar_one(), rows.heads(connection)
            if before == connection.execute(signature).scalar_one():
                return heads, before


def to_lines(items: Iterable[Item]) -> Iterator[bytes]:
    """Yields many whole lines at a time."""
    for item in items:
        if isinstance(item, Unreadable):
            raise Garbled(item.cause)
        yield _encode_lines(_lines_of(item) if isinstance(item, Stored) else [item])


def _lines_of(stored: Stored) -> list[Line]:
    model, text_of = stored.model, stored.texts.get
    return [
        Line(
            model,
            x.seq,
            x.at_us,
            x.kind,
            x.prev,
            x.hash,
            Raw(x.body) if x.body else NO_RECORD,
            x.digest,
            text_of(x.seq),
        )
        for x in stored.page.links
    ]


def from_lines(lines: Iterable[bytes]) -> Iterator[Item]:
    numbered = enumerate(lines, 1)
    while some := list(islice(numbered, LINES_AT_ONCE)):
        yield from _items_in(some)


def _items_in(lines: list[tuple[int, bytes]]) -> list[Item]:
    items: list[Item] = []
    stored = None
    for number, raw in lines:
        try:
            if not raw.startswith(b'{"model"') and not (raw := raw.removeprefix(BOM_UTF8).strip()):
                continue
            if raw.startswith(b'{"format"'):
                items.append(_seal(raw))
                stored = None
                continue
            line = _decode_line(raw)
            body = str(line.record, "utf-8") or None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return [*items, Unreadable(f"line {number} is not a ledger record: {error}")]
        if stored is None or stored.model != line.model:
            items.append(stored := Stored(line.model, Page([])))
        stored.page.links.append(
            Link(line.seq, line.at_us, line.kind, line.prev, line.hash, body, line.digest)
        )
        if line.text:
            stored.texts[line.seq] = line.text
    return items


def _seal(line: bytes) -> Seal:
    seal = msgspec.json.decode(line, type=Seal)
    migrations.require_known(seal.format, "export")
    return seal
