"""Reads and writes chains and their records, within the caller's transaction."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import astuple
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from pratique.ledger.chain import GENESIS, TRAFFIC, TRAFFIC_KINDS, Garbled, Link, Page, entry_of, fault_in
from pratique.ledger.checkpoints import Checkpoint, roster_claim
from pratique.ledger.keys import LedgerKey
from pratique.ledger.service.messages import Position
from pratique.ledger.storage import segments
from pratique.ledger.storage.database import insert_if_new, insert_many
from pratique.ledger.storage.tables import about, chains, records, streams, tags
from pratique.ledger.storage.tags import tags_of
from pratique.records import AuditResult, Entry

PAGE = 2000


class Head(NamedTuple):
    """A row of `chains`."""

    id: int
    model: str
    scope: str
    seq: int
    hash: str
    signature: str
    at_us: int
    lasting_seq: int
    sealed: int
    dropped: str | None

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.model, self.seq, self.hash, self.signature)


_HEAD = select(chains).where(chains.c.model == bindparam("name"))
_LOCK = update(chains).where(chains.c.model == bindparam("name")).values(seq=chains.c.seq).returning(chains)
_MOVE_HEAD = update(chains).where(chains.c.id == bindparam("chain"))
_NEXT_BATCH = (
    update(streams)
    .where(streams.c.chain == bindparam("of"), streams.c.stream == bindparam("name"))
    .where(streams.c.batch < bindparam("number"))
    .values(batch=bindparam("number"))
)
_POSITIONS = select(chains.c.model, chains.c.seq, chains.c.lasting_seq).order_by(chains.c.id)

# Building a statement costs several times what running it does, so those of every reconcile are built once.
_LINKS = (
    select(*(records.c[name] for name in Link.__struct_fields__))
    .where(records.c.chain == bindparam("chain"))
    .order_by(records.c.seq)
)
_IN_RANGE = records.c.seq.between(bindparam("first"), bindparam("last"))
_PAGE = _LINKS.where(_IN_RANGE).limit(bindparam("most"))
_DELETE = delete(records).where(records.c.chain == bindparam("chain"), _IN_RANGE)
_TAGGED_PAGE = _LINKS.where(
    records.c.seq.in_(
        select(tags.c.seq)
        .where(tags.c.chain == bindparam("chain"), tags.c.tag.in_(bindparam("tags", expanding=True)))
        .where(tags.c.seq.between(bindparam("first"), bindparam("last")))
        .order_by(tags.c.seq)
        .limit(PAGE)
    )
)


def heads(connection: Connection) -> list[Head]:
    return [Head._make(row) for row in connection.execute(select(chains).order_by(chains.c.model))]


def positions(connection: Connection) -> dict[str, Position]:
    return {model: Position(seq, notable) for model, seq, notable in connection.execute(_POSITIONS).all()}


def head(connection: Connection, model: str) -> Head | None:
    row = connection.execute(_HEAD, {"name": model}).first()
    return Head._make(row) if row else None


def lock(connection: Connection, model: str) -> Head | None:
    """An update that changes nothing takes the write lock in both databases."""
    row = connection.execute(_LOCK, {"name": model}).first()
    return Head._make(row) if row else None


def lock_roster(connection: Connection) -> None:
    connection.execute(update(about).values(id=about.c.id))


def sign_roster(connection: Connection, key: LedgerKey) -> None:
    roster = roster_claim(connection.scalars(select(chains.c.model)).all())
    connection.execute(update(about).values(public_key=key.public, roster_signature=key.sign(roster)))


def begin_chain(connection: Connection, key: LedgerKey, model: str, scope: str) -> Head:
    """Call it with the roster locked."""
    if begun := lock(connection, model):
        return begun
    begun = add_head(connection, model, scope, Checkpoint.sign(key, model, 0, GENESIS).signature)
    sign_roster(connection, key)
    return begun


def add_head(connection: Connection, model: str, scope: str, signature: str) -> Head:
    empty = {"seq": 0, "hash": GENESIS, "signature": signature, "at_us": 0, "lasting_seq": 0}
    return Head._make(
        connection.execute(insert(chains).values(model=model, scope=scope, **empty).returning(chains)).one()
    )


def move_head(connection: Connection, moved: Head) -> None:
    values = {name: getattr(moved, name) for name in Head._fields[3:]}
    connection.execute(_MOVE_HEAD, {"chain": moved.id, **values})


def claim_batch(connection: Connection, chain: int, stream: str, number: int) -> bool:
    """Whether this batch is new."""
    batch = {"of": chain, "name": stream, "number": number}
    return bool(connection.execute(_NEXT_BATCH, batch).rowcount) or insert_if_new(
        connection, streams, chain=chain, stream=stream, batch=number
    )


def extend(connection: Connection, of: Head, links: Sequence[Link], entries: Sequence[Entry]) -> Head:
    """Writes records and their tags, and returns the head that the caller must then sign and move."""
    lasting = [entry for entry in entries if not isinstance(entry.record, TRAFFIC)]
    insert_many(connection, tags, [(of.id, tag, e.seq) for e in lasting for tag in tags_of(e.record)])
    moved = of._replace(seq=links[-1].seq, hash=links[-1].hash, at_us=links[-1].at_us) if links else of
    if lasting:
        moved = moved._replace(lasting_seq=lasting[-1].seq)
    # A young chain stays in rows, where verification can name the very record that is wrong.
    if moved.seq >= segments.RECORDS and moved.seq - of.sealed >= min(segments.FRAME, segments.RECORDS):
        sealed, links = _seal(connection, of, links)
        moved = moved._replace(sealed=sealed)
    insert_many(connection, records, [(of.id, *astuple(link)) for link in links])
    return moved


def _seal(connection: Connection, of: Head, new: Sequence[Link]) -> tuple[int, list[Link]]:
    """Returns how far the chain is then sealed, and the links that are left to be stored as rows."""
    old = _rows(connection, of.id, of.sealed, of.seq) if of.sealed < of.seq else []
    if old:
        connection.execute(_DELETE, {"chain": of.id, "first": old[0].seq, "last": old[-1].seq})
    # A backlog, as after an upgrade, goes a page at a time.
    batch, waiting = (old, new) if len(old) == PAGE else ([*old, *new], ())
    # A damaged record stays a row, so that verification can still name it.
    damaged = {link.seq for link in old if fault_in(of.model, link, link.seq, link.prev)}
    sound, loose = list[Link](), list[Link]()
    for link in batch:
        (sound if link.kind in TRAFFIC_KINDS and link.body and link.seq not in damaged else loose).append(
            link
        )
    segments.seal(connection, of.id, sound)
    return batch[-1].seq if batch else of.seq, [*loose, *waiting]


def remove_traffic(
    connection: Connection, of: Head, through: int, fetched: Mapping[segments.Segment, list[Link]]
) -> bool:
    """Returns whether there was any. `fetched` holds segments that were read before the chain was locked."""
    if straddling := segments.straddling(connection, of.id, through):
        links = fetched.get(straddling) or segments.links_of(connection, straddling, of.model)
        removed = segments.remove_through(connection, of.id, straddling.last)
        segments.seal(connection, of.id, (link for link in links if link.seq > through))
    else:
        removed = segments.remove_through(connection, of.id, through)
    expired = (records.c.seq <= through) & records.c.kind.in_(TRAFFIC_KINDS)
    return (
        bool(connection.execute(delete(records).where(records.c.chain == of.id, expired)).rowcount) or removed
    )


def page_after(connection: Connection, of: Head, after: int, through: int) -> Page:
    """The next records in order."""
    segment = segments.next_after(connection, of.id, after)
    if after >= through or segment is None or segment.first > after + 1:
        loose = _rows(connection, of.id, after, min(through, segment.first - 1) if segment else through)
        if after >= through or (loose and loose[-1].seq == after + len(loose)):
            return Page(loose)
        segment = segments.next_after(connection, of.id, after)  # What is missing may just have been sealed.
        if segment is None or segment.first > through:
            return Page(loose)
        if loose and loose[0].seq < segment.first:
            return Page([link for link in loose if link.seq < segment.first])
    links = segments.links_of(connection, segment, of.model)
    return Page(links[max(0, after + 1 - segment.first) : through + 1 - segment.first], is_hashed=True)


def tagged_after(
    connection: Connection, of: Head, after: int, through: int, any_tag: Collection[str]
) -> Page:
    """The next lasting records that have one of those tags."""
    wanted = {"chain": of.id, "first": after + 1, "last": through, "tags": list(any_tag)}
    return Page([Link(*row) for row in connection.execute(_TAGGED_PAGE, wanted).all()])


def last_tagged(connection: Connection, of: Head, tag: str) -> int:
    """The number of the last lasting record with that tag, or 0."""
    return (
        connection.scalar(select(func.max(tags.c.seq)).where(tags.c.chain == of.id, tags.c.tag == tag)) or 0
    )


def _rows(
    connection: Connection, chain: int, after: int, through: int, most: int | None = None
) -> list[Link]:
    found = connection.execute(
        _PAGE, {"chain": chain, "first": after + 1, "last": through, "most": most or PAGE}
    )
    return [Link(*row) for row in found.all()]


def audit_results(connection: Connection, of: Head, run: str) -> list[AuditResult]:
    results: list[AuditResult] = []
    after = 0
    while links := tagged_after(connection, of, after, of.seq, [f"run:{run}"]).links:
        results += (e.record for e in map(entry_of, links) if e and isinstance(e.record, AuditResult))
        after = links[-1].seq
    return results


def last_before(connection: Connection, of: Head, at_us: int) -> int:
    """The number of the last record taken before that time. Times never fall along a chain."""
    if at_us > of.at_us:
        return of.seq
    low, high = 0, of.seq
    while low < high:
        middle = (low + high + 1) // 2
        row = next(iter(_rows(connection, of.id, middle - 1, high, 1)), None)
        low, high = (row.seq, high) if row and row.at_us < at_us else (low, middle - 1)
    segment = segments.begun_before(connection, of.id, at_us)
    if segment is None or segment.last_at_us < at_us:
        return max(low, segment.last if segment else 0)
    earlier = sum(line.at_us < at_us for line in segments.lines_of(connection, segment))
    return max(low, segment.first + earlier - 1)


def holds(connection: Connection, head: Head, witness: Checkpoint) -> bool:
    """Whether the chain has that checkpoint. One that has expired or been archived is left to `verify`."""
    if witness.seq >= head.seq:
        return (witness.seq, witness.hash) == (head.seq, head.hash)
    segment = segments.next_after(connection, head.id, witness.seq - 1)
    if segment and segment.location and segment.first <= witness.seq:
        return witness.seq < segment.last or witness.hash == segment.hash
    try:
        return all(
            link.hash == witness.hash
            for link in page_after(connection, head, witness.seq - 1, witness.seq).links
        )
    except Garbled:
        return False
