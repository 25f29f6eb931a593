"""One HTTP/1.1 connection to the model server.

aiohttp's client costs three times the CPU for a request, and twice as much for a streamed token.
"""

import asyncio
import fcntl
import sys
import termios
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import cast

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

from pratique.sidecar.relay.reply import ServerReply

MAX_HEAD_BYTES = 1 << 20
_CONTROLS = bytes([*range(9), *range(10, 32), 127])
"""A careless server may send them in a header, and aiohttp would refuse to pass them on."""

Notice = Callable[["Connection"], None]


class Connection(asyncio.Protocol):
    """Carries one request at a time. The parser calls the methods whose names begin with `on_`."""

    transport: asyncio.Transport

    def __init__(self, release: Notice, hung_up: Notice) -> None:
        """`release` is called when it can carry another request, and `hung_up` if the server ends it."""
        self.idle_since = 0.0
        self.missed_request = False
        """The server closed its end before the request had reached it."""
        self._release, self._hung_up = release, hung_up
        self._reply: ServerReply | None = None
        self._parser: HttpResponseParser | None = None
        self._pieces: list[bytes] = []
        self.on_body = self._pieces.append
        self._head_bytes = self._request_bytes = 0
        self._is_reusable = self._is_tunnel = False

    async def send(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes | None
    ) -> ServerReply:
        lines = [f"{method} {target} HTTP/1.1", *map(": ".join, headers.items())]
        if body is not None or method in ("POST", "PUT", "PATCH"):
            lines.append(f"Content-Length: {len(body or b'')}")
        head = "\r\n".join(lines).encode(errors="surrogateescape")
        if not head.count(b"\n") == head.count(b"\r") == len(lines) - 1:
            self.transport.abort()
            raise ConnectionError("a header holds a line break")
        self._head_bytes, self._is_reusable, self._is_tunnel = 0, False, method == "CONNECT"
        self._reply = reply = ServerReply(self.transport, has_body=method not in ("HEAD", "CONNECT"))
        if self._parser is None:
            self._parser = HttpResponseParser(self)
            self._parser.set_dangerous_leniencies(
                lenient_headers=True, lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
            )
        self._request_bytes = len(head) + len(body or b"")
        self.transport.writelines((head + b"\r\n\r\n", body or b""))
        await reply.head()
        return reply

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def eof_received(self) -> None:
        self.missed_request = self._unacknowledged() >= self._request_bytes
        self._note_hang_up()

    def connection_lost(self, error: Exception | None) -> None:
        if error:
            self._note_hang_up()
        reply, self._reply, self._parser = self._reply, None, None
        if reply:
            reply.lose_connection(is_clean=error is None)
            reply.deliver()

    def data_received(self, data: bytes) -> None:
        reply, parser = self._reply, self._parser
        if reply is None or parser is None:
            return self.transport.abort()
        try:
            parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade):
            self._is_reusable = False
            reply.lose_connection(is_clean=False)
        if not reply.status:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                reply.lose_connection(is_clean=False)
        piece = b"".join(self._pieces)
        self._pieces.clear()
        if reply.ended:
            self._reply = None
            # A server may answer before it has read the whole request.
            if self._is_reusable and not self.transport.get_write_buffer_size():
                self._release(self)
            elif self._is_tunnel:
                self._parser = None
            else:
                self.transport.abort()
        return reply.deliver(piece)

    def on_message_begin(self) -> None:
        if self._reply and self._reply.ended:
            raise ValueError("a second reply came to one request")

    def on_header(self, name: bytes, value: bytes) -> None:
        if self._reply and not self._reply.status:  # Trailers come this way too.
            text = value.translate(None, _CONTROLS).decode(errors="replace")
            self._reply.headers.add(name.decode("latin-1"), text.strip())

    def on_headers_complete(self) -> None:
        if self._reply and self._parser:
            self._reply.begin(self._parser.get_status_code())

    def on_message_complete(self) -> None:
        if self._reply and self._parser and self._reply.status:
            self._reply.ended = True
            self._is_reusable = self._parser.should_keep_alive() and not self._is_tunnel

    def _note_hang_up(self) -> None:
        if self._reply is None or not (self._reply.status or self._head_bytes):
            self._hung_up(self)

    def _unacknowledged(self) -> int:
        """How many of the bytes that were written the server's kernel has not taken. Only Linux tells."""
        with suppress(OSError, TypeError, ValueError):  # The socket may be gone.
            queued = fcntl.ioctl(self.transport.get_extra_info("socket"), termios.TIOCOUTQ, bytes(4))
            return int.from_bytes(queued, sys.byteorder) + self.transport.get_write_buffer_size()
        return 0
