"""The model server's reply to one request, as llhttp parses it."""

import asyncio
import zlib
from collections.abc import Callable
from typing import Self

from multidict import CIMultiDict

from pratique.sidecar.errors import CutShort, RelayError, unreadable

MAX_BODY_BYTES = 64 << 20
MAX_UNREAD_BYTES = 256 << 10
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class ServerReply:
    """Leave it as a context manager: a reply that is given up half read cancels the server's work."""

    def __init__(self, transport: asyncio.Transport, *, has_body: bool) -> None:
        self.status = 0
        self.headers: CIMultiDict[str] = CIMultiDict()
        self.ended = False
        self._transport = transport
        self._has_body = has_body
        self._error: Callable[[], RelayError] | None = None
        """An error that was kept here would be in a cycle with its traceback."""
        self._unread = bytearray()
        self._inflater: zlib._Decompress | None = None
        self._waiter: asyncio.Future[None] | None = None
        self._take: Callable[[bytes], bool] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self.ended:  # Once it has, the connection may be carrying another request.
            self._transport.abort()

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "").partition(";")[0].strip().lower()

    async def head(self) -> None:
        """Waits for the status and the headers."""
        self._waiter = asyncio.get_running_loop().create_future()
        try:
            await self._waiter
        except BaseException:
            self.__exit__()
            raise
        if not self.status:
            raise ConnectionError("the server closed the connection without a reply")

    async def flow(self, take: Callable[[bytes], bool]) -> None:
        """Gives `take` each piece of the body, and an empty one at its end, until it returns False.

        `take` is called from the socket's own callback. Waking a task would double what a token costs.
        """
        self._waiter, self._take = asyncio.get_running_loop().create_future(), take
        try:
            if not self.ended:
                self._transport.resume_reading()
            self.deliver()
            await self._waiter
        finally:
            self._waiter = self._take = None

    async def read(self) -> bytes:
        if self.ended and not self._error and len(self._unread) <= MAX_BODY_BYTES:
            return self._take_unread()
        pieces, size = [], 0

        def keep(piece: bytes) -> bool:
            nonlocal size
            pieces.append(piece)
            if (size := size + len(piece)) > MAX_BODY_BYTES:
                raise _too_large()
            return True

        with self:
            await self.flow(keep)
        return b"".join(pieces)

    def begin(self, status: int) -> None:
        if status < 200:
            self.headers.clear()
            return
        # The request says not to compress, and some gateways do all the same.
        if self.headers.get("Content-Encoding", "identity").lower() != "identity":
            self._inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
        self.status, self.ended = status, not self._has_body

    def deliver(self, piece: bytes = b"") -> None:
        """Hands on what has been parsed, or keeps it until it is asked for."""
        if self._inflater:
            piece = self._inflated(piece)
        waiter, take = self._waiter, self._take
        if waiter is None or take is None or waiter.done():
            self._unread += piece
            if waiter and not waiter.done() and (self.status or self.ended):
                waiter.set_result(None)
            if len(self._unread) > MAX_UNREAD_BYTES and not self.ended:
                self._transport.pause_reading()
            return
        if self._unread:
            piece = self._take_unread() + piece
        try:
            if piece and not take(piece):
                waiter.set_result(None)
            elif self._error:
                waiter.set_exception(self._error())
            elif self.ended:
                take(b"")
                waiter.set_result(None)
        except Exception as error:
            waiter.set_exception(error)
            del waiter  # The traceback holds this frame.

    def lose_connection(self, *, is_clean: bool) -> None:
        """A body of no stated length ends with its connection."""
        if not self.ended:
            self.ended = True
            if not is_clean or "Content-Length" in self.headers or "Transfer-Encoding" in self.headers:
                self._error = CutShort

    def _take_unread(self) -> bytes:
        unread = bytes(self._unread)
        self._unread.clear()
        return unread

    def _inflated(self, piece: bytes) -> bytes:
        """A gateway may end one gzip member and begin another at each flush."""
        plain = bytearray()
        while piece and self._inflater and not self._error:
            if self._inflater.eof:
                self._inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                plain += self._inflater.decompress(piece, MAX_BODY_BYTES + 1)
            except zlib.error:
                self._fail(lambda: unreadable("it is compressed, and not with gzip"))
            if len(plain) + len(self._unread) > MAX_BODY_BYTES:
                self._fail(_too_large)
            piece = self._inflater.unused_data
        return b"" if self._error else bytes(plain)

    def _fail(self, error: Callable[[], RelayError]) -> None:
        self.__exit__()
        self.ended, self._error = True, error


def _too_large() -> RelayError:
    return unreadable(f"it is over {MAX_BODY_BYTES >> 20} MiB")
