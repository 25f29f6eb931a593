"""The ledger's daily care of a chain: expiry, sealing, compaction, the archive, and the search for damage."""

import re
from collections.abc import Iterator
from contextlib import suppress

from pratique.ledger.book import Ledger
from pratique.ledger.chain import DAY, MICROSECONDS, Garbled
from pratique.ledger.storage import database, history, rows, segments, texts
from pratique.ledger.storage.archive import Archive
from pratique.ledger.storage.tables import texts as text_table
from pratique.ledger.verify.export import ExpiredMeanwhile, items_of
from pratique.ledger.verify.verifier import verify
from pratique.records import Damaged, Expired

COMPACT_AFTER_DAYS = 7


def apply_retention(ledger: Ledger, model: str, now: float, archive: Archive | None = None) -> None:
    profile = ledger.fold(model).profile
    if profile is None:
        return
    kept_for = profile.spec.evidence
    through = ledger.last_before(model, now - kept_for.record_retention_days * DAY)
    text_through = max(through, ledger.last_before(model, now - kept_for.text_retention_days * DAY))
    if _expire_texts(ledger, model, text_through) | _expire_records(ledger, model, through, now):
        database.forget_deleted(ledger.engine)
    if archive and through:
        archive.delete_through(_folder(ledger, model), through)


def _expire_texts(ledger: Ledger, model: str, through: int) -> bool:
    """A page at a time, so that traffic never waits long."""
    removed_any = False
    while True:
        with ledger.writing(model) as writer:
            if not texts.remove(writer.connection, writer.head.id, text_table.c.seq <= through):
                return removed_any
        removed_any = True


def _expire_records(ledger: Ledger, model: str, through: int, now: float) -> bool:
    declared = (entry.record for entry in ledger.entries(model, kinds=[Expired]))
    done = max((record.through for record in declared if isinstance(record, Expired)), default=0)
    through = max(through, done)  # Format 1 left a row for each record that had expired.
    with ledger.reading(model) as (connection, head):  # The gate must not wait for the archive.
        partly_expired = segments.straddling(connection, head.id, through)
        fetched = (
            {partly_expired: segments.links_of(connection, partly_expired, model)} if partly_expired else {}
        )
    with ledger.writing(model, now) as writer, database.without_overwriting(writer.connection):
        if removed := rows.remove_traffic(writer.connection, writer.head, through, fetched):
            history.thin_out(writer.connection, writer.head.id, done, through)
            writer.expire(through)
    return removed


def seal_backlog(ledger: Ledger, model: str) -> None:
    """Writes seal their own chain as they go. This is for a quiet chain that an earlier release filled."""
    while True:
        with ledger.writing(model) as writer:
            before = writer.head
            writer.head = rows.extend(writer.connection, before, [], [])
            if writer.head == before:
                return
            rows.move_head(writer.connection, writer.head)


def compact(ledger: Ledger, model: str, now: float, after: int = 0) -> int:
    """Returns how far it got, for the next call's `after`."""
    through = after
    for segment, body in _old_segments(ledger, model, now - COMPACT_AFTER_DAYS * DAY, after):
        if not segments.is_compact(body):
            with suppress(Garbled):  # The daily check puts that on record.
                smaller = segments.in_one_frame(segment, body)
                with ledger.writing(model) as writer:
                    segments.replace_contents(writer.connection, segment, body=smaller)
        through = segment.last
    return through


def move_to_archive(ledger: Ledger, model: str, now: float, archive: Archive, after: int = 0) -> int:
    """Returns how far it got, for the next call's `after`. When room is short, age does not matter."""
    room, through = ledger.room(), after
    before = now if room and room.is_short else now - archive.after_days * DAY
    for segment, body in _old_segments(ledger, model, before, after):
        location = archive.put(
            _folder(ledger, model), segment.first, segment.hash, segments.in_one_frame(segment, body)
        )
        with ledger.writing(model) as writer:
            writer.snapshot_past(segment.last)  # So that a restart does not need the archive.
            segments.replace_contents(writer.connection, segment, location=location)
        through = segment.last
    return through


def _old_segments(
    ledger: Ledger, model: str, before: float, after: int
) -> Iterator[tuple[segments.Segment, bytes]]:
    while True:
        with ledger.reading(model) as (connection, head):
            oldest = segments.oldest_at_home(connection, head.id, after)
        if oldest is None or oldest[0].last_at_us > before * MICROSECONDS:
            return
        yield oldest
        after = oldest[0].last


def _folder(ledger: Ledger, model: str) -> str:
    """The first record's hash keeps apart ledgers that share a bucket and a model's name."""
    first = next(ledger.links(model, through=1), None)
    return f"{re.sub('[^A-Za-z0-9-]', '_', model)}/{first.hash[:16] if first else 'none'}"


def check(ledger: Ledger, model: str) -> None:
    """Reads the whole chain, and puts any damage on record."""
    if ledger.status(model).damage is None:
        with suppress(ExpiredMeanwhile):
            if faults := verify(items_of(ledger, model), public_key=ledger.public_key).faults:
                ledger.append(model, [Damaged(message=faults[0].removeprefix(f"{model}: "))])
