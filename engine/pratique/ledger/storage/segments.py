"""Runs of traffic records, sealed into one compressed row each.

A segment is JSON Lines in Zstandard. It is cut into small frames, so that one record can be read without the
rest, and the first frame's text is the dictionary of the others. It holds no hashes but those at its two
ends: the others are computed again when it is read, and any change to a line shows at the end.
An old segment is compacted into one frame, which is smaller, and is read whole.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from io import BytesIO
from typing import Any, NamedTuple

import msgspec
import zstandard
from sqlalchemy import Connection, Row, TextClause, bindparam, delete, insert, text, update
from zstandard import ZstdCompressionDict, ZstdCompressor, ZstdDecompressor

from pratique.ledger.chain import Garbled, Link, hash_of
from pratique.ledger.storage import archive, index
from pratique.ledger.storage.index import Index
from pratique.ledger.storage.tables import segments

RECORDS = 1000
"""A segment grows until it has this many."""
FRAME = 50
LEVEL = 1
"""Records are mostly random hexadecimal, which the quickest level packs better than the next eight."""
_COMPACT = {"strategy": zstandard.STRATEGY_BTLAZY2, "min_match": 7, "search_log": 5, "write_checksum": True}
"""A shorter match is mostly a chance one among random digits, and costs more than it saves."""

_KIND_AT = len('{"kind":"')


class Segment(NamedTuple):
    """A segment's place in its chain, and its index. Its contents are read only when they are needed."""

    chain: int
    first: int
    last: int
    last_at_us: int
    prev: str
    hash: str
    location: str | None
    labels: bytes


class Line(msgspec.Struct, gc=False):
    at_us: int
    record: msgspec.Raw


_EXPIRED = Line(0, msgspec.Raw())
_decoder = msgspec.json.Decoder(Line)

# SQLAlchemy takes longer to compile these than a page of traces takes to find.
_COLUMNS, _OF_CHAIN = ", ".join(Segment._fields), "FROM segments WHERE chain = :chain"
_SEGMENTS, _WITH_BODY = f"SELECT {_COLUMNS} {_OF_CHAIN}", f"SELECT {_COLUMNS}, body {_OF_CHAIN}"
_AFTER = "AND last > :seq ORDER BY last LIMIT 1"
_NEXT = text(f"{_SEGMENTS} {_AFTER}")
_CONTENTS = text(f"SELECT first, last, body, location {_OF_CHAIN} {_AFTER}")
_AT_HOME = text(f"{_WITH_BODY} AND location IS NULL {_AFTER}")
_ENDING_AT = text(f"{_WITH_BODY} AND last = :seq")
_BEGUN_BEFORE = text(f"{_SEGMENTS} AND first_at_us < :at_us ORDER BY first_at_us DESC, last DESC LIMIT 1")
_REPLACE = update(segments).where(segments.c.chain == bindparam("of"), segments.c.last == bindparam("seq"))


def seal(connection: Connection, chain: int, links: Iterable[Link]) -> None:
    """Takes traffic records whose hashes are sound. Each unbroken run joins a segment, or begins one."""
    runs: list[list[Link]] = []
    for link in links:
        if runs and runs[-1][-1].hash == link.prev and len(runs[-1]) < 2 * RECORDS:
            runs[-1].append(link)
        else:
            runs.append([link])
    if runs and _grow(connection, chain, runs[0]):
        del runs[0]
    for run in runs:
        start = {"chain": chain, "first": run[0].seq, "first_at_us": run[0].at_us, "prev": run[0].prev}
        connection.execute(insert(segments), start | _packed(run, Index(), b"", None))


def _grow(connection: Connection, chain: int, run: Sequence[Link]) -> bool:
    row = connection.execute(_ENDING_AT, {"chain": chain, "seq": run[0].seq - 1}).first()
    if not (row and row.body and row.hash == run[0].prev and row.last - row.first + 1 < RECORDS):
        return False
    if not (known := index.read(row.labels)) or known.frame_bytes[-1:] != [len(row.body)]:
        return False
    try:
        opening = zstandard.decompress(row.body[: known.frame_bytes[0]])
    except zstandard.ZstdError:
        return False  # Verification will name it, and recording must go on.
    connection.execute(_REPLACE, {"of": chain, "seq": row.last} | _packed(run, known, row.body, opening))
    return True


def _packed(run: Sequence[Link], known: Index, body: bytes, opening: bytes | None) -> dict[str, Any]:
    """The columns of a segment that ends in `run`."""
    frames, count, compressor = [body], len(run) // FRAME or 1, None
    for number in range(count):
        links = run[len(run) * number // count : len(run) * (number + 1) // count]
        lines = "".join([f'{{"at_us":{link.at_us},"record":{link.body}}}\n' for link in links]).encode()
        if opening is None:
            opening, frame = lines, zstandard.compress(lines, LEVEL)
        else:
            compressor = compressor or ZstdCompressor(LEVEL, _dictionary(opening))
            frame = compressor.compress(lines)
        frames.append(frame)
        known.frame_lines.append(sum(known.frame_lines[-1:]) + len(links))
        known.frame_bytes.append(sum(known.frame_bytes[-1:]) + len(frame))
    known.add(link.body or "" for link in run)
    end = {"last": run[-1].seq, "last_at_us": run[-1].at_us, "hash": run[-1].hash}
    return end | {"labels": msgspec.msgpack.encode(known), "body": b"".join(frames)}


def _dictionary(opening: bytes) -> ZstdCompressionDict:
    return ZstdCompressionDict(opening, zstandard.DICT_TYPE_RAWCONTENT)


def _unpacked(body: bytes) -> bytes:
    first = ZstdDecompressor().decompressobj()
    opening = first.decompress(body)
    if not first.eof:
        raise zstandard.ZstdError("it is cut short")
    others = ZstdDecompressor(_dictionary(opening)).decompressobj(read_across_frames=True)
    return opening + others.decompress(first.unused_data)


def is_compact(body: bytes) -> bool:
    """Only a compacted frame has a checksum."""
    try:
        return bool(zstandard.get_frame_parameters(body).has_checksum)
    except zstandard.ZstdError:
        return False


def in_one_frame(segment: Segment, body: bytes) -> bytes:
    """As an old segment and the archive keep it, for any Zstandard tool to open."""
    with _readable(segment):
        lines = _unpacked(body)
    if is_compact(body):
        return body
    parameters = zstandard.ZstdCompressionParameters.from_level(9, source_size=len(lines), **_COMPACT)
    return ZstdCompressor(compression_params=parameters).compress(lines)


class Reader:
    """Opens single records of a segment, a frame at a time."""

    def __init__(self, connection: Connection, segment: Segment) -> None:
        self.first, self.last, self.is_archived = segment.first, segment.last, bool(segment.location)
        self._connection, self._segment = connection, segment
        self._body: bytes | None = None
        self._decompressor: ZstdDecompressor | None = None
        self._frames: dict[int, list[bytes]] = {}
        self._whole: list[Line] | None = None
        self._index = index.read(segment.labels)

    @property
    def index(self) -> Index:
        if self._index is None:
            self._index, self._whole = Index(), lines_of(self._connection, self._segment)
            self._index.add(line.record for line in self._whole)
        return self._index

    def read(self, line: int) -> Line:
        """It is empty if it has expired since the segment was found."""
        if self._whole is None and self._body is None:
            row = _contents(self._connection, self._segment)
            self._body = row.body if row else None
            self._whole = (
                None
                if self._body and not is_compact(self._body)
                else lines_of(self._connection, self._segment)
            )
        if self._whole is not None:
            return self._whole[line] if self._whole else _EXPIRED
        ends = self.index.frame_lines
        number = bisect_right(ends, line)
        with _readable(self._segment):
            return _decoder.decode(self._frame(number)[line - ends[number]])

    def _frame(self, number: int) -> list[bytes]:
        if number not in self._frames:
            assert self._body
            ends = [0, *self.index.frame_bytes]
            if self._decompressor is None:
                self._decompressor = ZstdDecompressor(
                    _dictionary(zstandard.decompress(self._body[: ends[1]]))
                )
            lines = self._decompressor.decompress(self._body[ends[number] : ends[number + 1]])
            self._frames[number] = BytesIO(lines).readlines()
        return self._frames[number]


def _contents(connection: Connection, segment: Segment) -> Row[Any] | None:
    """The segment may have grown since it was found, or expired."""
    row = connection.execute(_CONTENTS, {"chain": segment.chain, "seq": segment.last - 1}).first()
    return row if row and row.first == segment.first else None


def lines_of(connection: Connection, segment: Segment) -> list[Line]:
    """Returns nothing for a segment that has expired since it was found."""
    if (row := _contents(connection, segment)) is None:
        return []
    with _readable(segment):
        lines = _decoder.decode_lines(_unpacked(row.body or archive.fetch(row.location)))
    if len(lines) != row.last - row.first + 1:
        raise _altered(segment)
    return lines[: segment.last - segment.first + 1]


@contextmanager
def _readable(segment: Segment) -> Iterator[None]:
    try:
        yield
    except (zstandard.ZstdError, MemoryError, msgspec.DecodeError, IndexError, archive.NotInArchive) as error:
        fault = f"records {segment.first} to {segment.last} cannot be read: {error}"
        raise Garbled(fault, segment.last) from None


def links_of(connection: Connection, segment: Segment, model: str) -> list[Link]:
    links, prev = [], segment.prev
    for seq, line in enumerate(lines_of(connection, segment), segment.first):
        body = str(line.record, "utf-8", "replace")
        kind = body[_KIND_AT : body.find('"', _KIND_AT)]
        link_hash = hash_of(model, seq, line.at_us, kind, prev, sha256(line.record).hexdigest())
        links.append(Link(seq, line.at_us, kind, prev, link_hash, body))
        prev = link_hash
    if links and prev != segment.hash:
        raise _altered(segment)
    return links


def _altered(segment: Segment) -> Garbled:
    fault = f"a record from {segment.first} to {segment.last} has been altered"
    return Garbled(fault, segment.last)


def remove_through(connection: Connection, chain: int, seq: int) -> bool:
    removal = delete(segments).where(segments.c.chain == chain, segments.c.last <= seq)
    return bool(connection.execute(removal).rowcount)


def oldest_at_home(connection: Connection, chain: int, after: int) -> tuple[Segment, bytes] | None:
    """The first segment after that record that is not in the archive, with its contents."""
    row = connection.execute(_AT_HOME, {"chain": chain, "seq": after}).first()
    return (Segment._make(row[:-1]), row.body) if row else None


def replace_contents(
    connection: Connection, segment: Segment, *, body: bytes | None = None, location: str | None = None
) -> None:
    """One that has grown, shrunk or left for the archive meanwhile stays as it is."""
    unchanged = _REPLACE.where(segments.c.first == segment.first, segments.c.location.is_(None))
    connection.execute(
        unchanged, {"of": segment.chain, "seq": segment.last, "location": location, "body": body}
    )


def next_after(connection: Connection, chain: int, seq: int) -> Segment | None:
    """The first segment that holds a record later than `seq`."""
    row = connection.execute(_NEXT, {"chain": chain, "seq": seq}).first()
    return Segment._make(row) if row else None


def straddling(connection: Connection, chain: int, seq: int) -> Segment | None:
    """The segment that holds both that record and the next."""
    segment = next_after(connection, chain, seq)
    return segment if segment and segment.first <= seq else None


def begun_before(connection: Connection, chain: int, at_us: int) -> Segment | None:
    """The last segment whose first record was taken before that time."""
    row = connection.execute(_BEGUN_BEFORE, {"chain": chain, "at_us": at_us}).first()
    return Segment._make(row) if row else None


def newest_first(
    connection: Connection, chain: int, first: int, last: int, keys: Sequence[Collection[bytes]]
) -> Iterator[Segment]:
    """The segments that overlap a range, and whose index holds one of the keys from each group."""
    query = _overlapping(connection.dialect.name, tuple(map(len, keys)))
    given = {f"key{group}_{n}": key for group, each in enumerate(keys) for n, key in enumerate(each)}
    page = 8
    while last >= first:
        found = connection.execute(
            query, given | {"chain": chain, "first": first, "last": last, "page": page}
        )
        overlapping = [*map(Segment._make, found)]
        yield from (each for each in overlapping if each.first <= last)
        if len(overlapping) < page:
            return
        last, page = overlapping[-1].first - 1, min(4 * page, 128)


@cache
def _overlapping(dialect: str, groups: tuple[int, ...]) -> TextClause:
    position = "instr" if dialect == "sqlite" else "pg_catalog.position"
    holds = "".join(
        f" AND ({' OR '.join(f'{position}(labels, :key{group}_{n}) > 0' for n in range(size))})"
        for group, size in enumerate(groups)
    )
    newest = "coalesce((SELECT min(last) FROM segments WHERE chain = :chain AND last >= :last), :last)"
    return text(f"{_SEGMENTS} AND last BETWEEN :first AND {newest}{holds} ORDER BY last DESC LIMIT :page")
