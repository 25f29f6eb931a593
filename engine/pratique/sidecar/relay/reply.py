"""The model server's reply to one request, as llhttp parses it."""

import asyncio
import zlib
from collections.abc import Callable
from typing import Self

from multidict import CIMultiDict

from pratique.sidecar.errors import CutShort, unreadable

MAX_BODY_BYTES = 64 << 20
MAX_UNREAD_BYTES = 256 << 10


class ServerReply:
    """Leave it as a context manager: a reply that is given up half read cancels the server's work."""

    def __init__(self, transport: asyncio.Transport, *, has_body: bool) -> None:
        self.status = 0
        self.headers: CIMultiDict[str] = CIMultiDict()
        self.ended = False
        self._transport = transport
        self._has_body = has_body
        self._is_cut_short = False
        self._unread: list[bytes] = []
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

    @property
    def _unread_size(self) -> int:
        return sum(map(len, self._unread))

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
        if self.ended and not self._is_cut_short and self._unread_size <= MAX_BODY_BYTES:
            pieces, self._unread = self._unread, []
            return b"".join(pieces)
        pieces, size = [], 0

        def keep(piece: bytes) -> bool:
            nonlocal size
            pieces.append(piece)
            if (size := size + len(piece)) > MAX_BODY_BYTES:
                raise unreadable(f"it is over {MAX_BODY_BYTES >> 20} MiB")
            return True

        with self:
            await self.flow(keep)
        return b"".join(pieces)

    def deliver(self) -> None:
        """Hands on what has been parsed, or keeps it until it is asked for."""
        waiter, take = self._waiter, self._take
        if waiter is None or waiter.done():
            if self._unread_size > MAX_UNREAD_BYTES and not self.ended:
                self._transport.pause_reading()
        elif take is None:
            if self.status or self.ended:
                waiter.set_result(None)
        else:
            piece, self._unread = b"".join(self._unread), []
            try:
                if piece and not take(piece):
                    waiter.set_result(None)
                elif self._is_cut_short:
                    waiter.set_exception(CutShort())
                elif self.ended:
                    take(b"")
                    waiter.set_result(None)
            except Exception as error:
                waiter.set_exception(error)

    def begin(self, status: int) -> None:
        if status < 200:
            self.headers.clear()
            return
        # The request says not to compress, and some gateways do all the same.
        if self.headers.get("Content-Encoding", "identity").lower() != "identity":
            self._inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
        self.status, self.ended = status, not self._has_body

    def add(self, piece: bytes) -> None:
        if self._inflater:
            piece = self._inflater.decompress(piece, MAX_BODY_BYTES + 1)
            if self._inflater.unconsumed_tail or self._unread_size > MAX_BODY_BYTES:
                raise ValueError("it inflates too far")
        self._unread.append(piece)

    def lose_connection(self, *, is_clean: bool) -> None:
        """A body of no stated length ends with its connection."""
        if not self.ended:
            is_framed = "Content-Length" in self.headers or "Transfer-Encoding" in self.headers
            self.ended, self._is_cut_short = True, is_framed or not is_clean
            self.deliver()
