"""Stores each repeated part of the kept texts once, such as a system prompt or an earlier turn.

A long text becomes a *layout*: a compressed list of short strings and of the ids of shared pieces. Each piece
counts its uses, and goes when the last text that holds it is erased.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import TypeVar
from zlib import crc32

import msgspec
import zstandard
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from pratique.ledger.chain import Garbled
from pratique.ledger.storage.tables import pieces

SHORTEST_PIECE = 64
LONG_LINE = 512
LINES_A_PIECE = 8
"""On average."""
LONG_PIECE = 2048
_CUTS = (b'":"\n', b'\n","\n', b'\n"}', b'\n"]', b"\\n\n")
_AT_A_TIME = 5000

T = TypeVar("T")


def split(text: bytes) -> Iterator[bytes]:
    """Cuts JSON at line ends and at the ends of strings.

    The content alone decides which of those are cuts, so the same passage is cut the same way anywhere.
    """
    marked = text
    for cut in _CUTS:  # Compact JSON holds no line feed of its own.
        marked = marked.replace(cut.replace(b"\n", b""), cut)
    start = end = 0
    for line in _lines(marked):
        size = len(line)
        if size >= LONG_LINE and start < end:
            yield text[start:end]
            start = end
        end += size
        if size >= LONG_LINE or end - start >= LONG_PIECE or (size > 12 and not crc32(line) % LINES_A_PIECE):
            yield text[start:end]
            start = end
    yield text[start:]


def _lines(marked: bytes) -> Iterator[bytes]:
    """A very long one is taken sentence by sentence, since a date in it may be all that changes."""
    for line in marked.split(b"\n"):
        yield from line.replace(b". ", b". \n").split(b"\n") if len(line) > LONG_PIECE else (line,)


def lay_out(connection: Connection, chain: int, texts: Sequence[str]) -> list[bytes]:
    """Stores the texts' pieces, and returns their layouts. Call it with the chain locked."""
    cut = [list(split(text.encode())) for text in texts]
    uses = Counter(part for parts in cut for part in parts if len(part) >= SHORTEST_PIECE)
    by_digest = {blake2b(part, digest_size=16).digest(): part for part in uses}
    ids: dict[bytes, int] = {}
    for digests in _batches(list(by_digest)):
        known = select(pieces.c.digest, pieces.c.id).where(
            pieces.c.chain == chain, pieces.c.digest.in_(digests)
        )
        ids |= {by_digest[digest]: number for digest, number in connection.execute(known)}
    _count(connection, {number: uses[part] for part, number in ids.items()})
    compress = zstandard.ZstdCompressor(level=1).compress
    new = [
        {"chain": chain, "digest": digest, "uses": uses[part], "body": min(part, compress(part), key=len)}
        for digest, part in by_digest.items()
        if part not in ids
    ]
    if new:
        stored = connection.execute(insert(pieces).returning(pieces.c.digest, pieces.c.id), new)
        ids |= {by_digest[digest]: number for digest, number in stored}
    listed = ([ids.get(part) or part.decode() for part in parts] for parts in cut)
    return [compress(msgspec.json.encode(each)) for each in listed]


def assemble(connection: Connection, layouts: Sequence[bytes]) -> list[str]:
    """A missing or unreadable piece leaves a hole, which the text's hash then shows."""
    listed = [_read(layout) for layout in layouts]
    bodies: dict[int, str] = {}
    for numbers in _batches(list(_uses_in(listed))):
        found = connection.execute(select(pieces.c.id, pieces.c.body).where(pieces.c.id.in_(numbers)))
        bodies |= {row.id: _unpacked(row.body) for row in found}
    return [
        "".join(bodies.get(part, "") if isinstance(part, int) else part for part in each) for each in listed
    ]


def release(connection: Connection, layouts: Iterable[bytes]) -> None:
    """Call it, with the chain locked, for the layouts of texts that have been deleted."""
    uses = _uses_in(map(_read, layouts))
    _count(connection, {number: -count for number, count in uses.items()})
    for numbers in _batches(list(uses)):
        connection.execute(delete(pieces).where(pieces.c.id.in_(numbers), pieces.c.uses <= 0))


def _unpacked(body: bytes) -> str:
    """No UTF-8 text can begin as a Zstandard frame does."""
    try:
        return (zstandard.decompress(body) if body.startswith(zstandard.FRAME_HEADER) else body).decode()
    except (zstandard.ZstdError, UnicodeDecodeError):
        return ""


def _count(connection: Connection, changes: dict[int, int]) -> None:
    if changes:
        counting = update(pieces).where(pieces.c.id == bindparam("piece"))
        connection.execute(
            counting.values(uses=pieces.c.uses + bindparam("change")),
            [{"piece": number, "change": change} for number, change in changes.items()],
        )


def _read(layout: bytes) -> list[int | str]:
    try:
        return msgspec.json.decode(zstandard.decompress(layout), type=list[int | str])
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise Garbled(f"a kept text cannot be read: {error}") from None


def _uses_in(layouts: Iterable[list[int | str]]) -> Counter[int]:
    return Counter(part for layout in layouts for part in layout if isinstance(part, int))


def _batches(values: list[T]) -> Iterator[list[T]]:
    """Both databases limit the number of values in one statement."""
    return (values[start : start + _AT_A_TIME] for start in range(0, len(values), _AT_A_TIME))
