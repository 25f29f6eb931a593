"""Keeps the requests that have been parsed, and not yet scored, within the container's default memory."""

import asyncio

from pratique.sidecar.errors import too_large

BUDGET_BYTES = 384 << 20
MAX_VALUES = 1_000_000
MAX_CHARACTERS = 10_000_000
"""Checking and scoring a text takes some thirty times its size, for one or two texts at a time."""

_BYTES_PER_VALUE = 120
_BYTES_PER_CALL = 8 << 10
_MOST_GROWTH = 32
"""A short body is not worth reading, and is taken to hold nothing but small values."""
_SMALL_BYTES = 1 << 20


class MemoryBudget:
    """A request waits, unparsed, until there is room. An eighth of the room is kept for small ones."""

    def __init__(self) -> None:
        self._used = 0
        self._freed = asyncio.Event()
        self._turn = asyncio.Lock()

    async def reserve(self, body: bytes) -> int:
        """Returns the amount to `release` later."""
        size = min(parsed_size(body), BUDGET_BYTES * 3 // 4)
        if size <= _SMALL_BYTES:
            await self._take(size, BUDGET_BYTES)
        else:
            async with self._turn:
                await self._take(size, BUDGET_BYTES * 7 // 8)
        return size

    def release(self, size: int) -> None:
        self._used -= size
        self._freed.set()

    async def _take(self, size: int, limit: int) -> None:
        while self._used + size > limit:
            self._freed.clear()
            await self._freed.wait()
        self._used += size


def parsed_size(body: bytes) -> int:
    """Estimates the memory for a JSON body, its parsed form, and the copy of its text that checks keep."""
    if len(body) <= _BYTES_PER_CALL:
        return _BYTES_PER_CALL + len(body) * _MOST_GROWTH
    values = _count_values(body)
    if values * _BYTES_PER_VALUE > _SMALL_BYTES:
        values = _count_values(_without_strings(body))
    if values > MAX_VALUES:
        raise too_large(f"body holds over {MAX_VALUES:,} JSON values")
    if b"\xf0" in body or b"\\ud8" in body or b"\\uD8" in body:
        width = 4
    else:
        width = 1 if body.isascii() and b"\\u" not in body else 2
    return _BYTES_PER_CALL + len(body) * (1 + 2 * width) + values * _BYTES_PER_VALUE


def _count_values(body: bytes) -> int:
    """Each value or key but the first follows one of these marks."""
    return len(body) - len(body.translate(None, b"[{,:"))


def _without_strings(body: bytes) -> bytes:
    pieces = body.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', 2 * MAX_VALUES + 2)
    return b"".join(pieces[::2])
