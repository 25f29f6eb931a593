"""Keeps HTTP/1.1 connections to the model server, and sends requests on them.

aiohttp's client costs three times the CPU for a request, and twice as much for a streamed token.
"""

import asyncio
import socket
import ssl
import time
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Mapping
from typing import cast

from aiohappyeyeballs import start_connection
from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser
from multidict import CIMultiDict
from yarl import URL

from pratique.sidecar.relay.reply import ServerReply

CONNECT_SECONDS = 10
KEEP_ALIVE_SECONDS = 4
"""Below the 5 s after which llama.cpp and uvicorn close an idle connection."""
MAX_HEAD_BYTES = 1 << 20


class Connection(asyncio.Protocol):
    """Carries one request at a time. The parser calls the methods whose names begin with `on_`."""

    transport: asyncio.Transport

    def __init__(self, release: Callable[["Connection"], None]) -> None:
        self.idle_since = 0.0
        self._release = release
        self._reply: ServerReply | None = None
        self._parser: HttpResponseParser | None = None
        self._head_bytes = 0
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
        self._parser = HttpResponseParser(self)
        self._parser.set_dangerous_leniencies(
            lenient_headers=True, lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
        )
        self.transport.writelines((head + b"\r\n\r\n", body or b""))
        await reply.head()
        return reply

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        reply, self._reply, self._parser = self._reply, None, None
        if reply:
            reply.lose_connection(is_clean=error is None)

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
        if reply.ended:
            self._reply = self._parser = None
            # A server may answer before it has read the whole request.
            if self._is_reusable and not self.transport.get_write_buffer_size():
                self._release(self)
            elif not self._is_tunnel:
                self.transport.abort()
        return reply.deliver()

    def on_message_begin(self) -> None:
        if self._reply and self._reply.ended:
            raise ValueError("a second reply came to one request")

    def on_header(self, name: bytes, value: bytes) -> None:
        if self._reply and not self._reply.status:  # Trailers come this way too.
            self._reply.headers.add(name.decode("latin-1"), value.decode(errors="replace").strip())

    def on_headers_complete(self) -> None:
        if self._reply and self._parser:
            self._reply.begin(self._parser.get_status_code())

    def on_body(self, piece: bytes) -> None:
        if self._reply:
            self._reply.add(piece)

    def on_message_complete(self) -> None:
        if self._reply and self._parser and self._reply.status:
            self._reply.ended = True
            self._is_reusable = self._parser.should_keep_alive() and not self._is_tunnel


class ConnectionPool:
    def __init__(self, origin: URL, proxy: str | None, *, verifies: bool = True) -> None:
        self._origin = origin
        self._host = str(origin.host_port_subcomponent)
        self._proxy = URL(proxy) if proxy else None
        self._idle: deque[Connection] = deque()
        self._is_closed = False
        schemes = origin.scheme, self._proxy and self._proxy.scheme
        # The system's certificate authorities, and those in SSL_CERT_FILE.
        self._tls = ssl.create_default_context() if "https" in schemes else None
        if self._tls and not verifies:
            self._tls.check_hostname, self._tls.verify_mode = False, ssl.CERT_NONE

    async def send(self, method: str, url: URL, headers: CIMultiDict[str], body: bytes | None) -> ServerReply:
        """Raises an OSError if no reply begins. A request is never sent twice."""
        connection = self._reuse() or await self._connect()
        headers["Host"] = self._host
        if self._proxy and url.scheme == "http":
            headers.update(_credentials(self._proxy))
            return await connection.send(method, str(url), headers, body)
        return await connection.send(method, url.raw_path_qs, headers, body)

    def close(self) -> None:
        self._is_closed = True
        while self._idle:
            self._idle.pop().transport.abort()

    def _release(self, connection: Connection) -> None:
        connection.idle_since = time.monotonic()
        self._idle.append(connection)
        if self._is_closed:
            self.close()

    def _reuse(self) -> Connection | None:
        idle, stale = self._idle, time.monotonic() - KEEP_ALIVE_SECONDS
        while idle and idle[0].idle_since < stale:
            idle.popleft().transport.abort()
        while idle:
            if not (connection := idle.pop()).transport.is_closing():
                return connection
        return None

    async def _connect(self) -> Connection:
        loop, first_hop = asyncio.get_running_loop(), self._proxy or self._origin
        connection, is_secure = Connection(self._release), first_hop.scheme == "https"
        async with asyncio.timeout(CONNECT_SECONDS):
            places = await loop.getaddrinfo(first_hop.raw_host, first_hop.port, type=socket.SOCK_STREAM)
            await loop.create_connection(
                lambda: connection,
                sock=await start_connection(places, happy_eyeballs_delay=0.25 if places[1:] else None),
                ssl=self._tls if is_secure else None,
                server_hostname=first_hop.raw_host if is_secure else None,
            )
            if self._proxy and self._origin.scheme == "https":
                await self._tunnel(connection, self._proxy)
        return connection

    async def _tunnel(self, connection: Connection, proxy: URL) -> None:
        assert self._tls
        place = f"{self._origin.host_subcomponent}:{self._origin.port}"
        reply = await connection.send("CONNECT", place, {"Host": place} | _credentials(proxy), None)
        if reply.status != 200:
            connection.transport.abort()
            raise ConnectionError(f"the proxy answered {reply.status}")
        secure = await asyncio.get_running_loop().start_tls(
            connection.transport, connection, self._tls, server_hostname=self._origin.raw_host
        )
        connection.transport = cast(asyncio.Transport, secure)


def _credentials(proxy: URL) -> dict[str, str]:
    login = b64encode(f"{proxy.user}:{proxy.password or ''}".encode()).decode()
    return {"Proxy-Authorization": f"Basic {login}"} if proxy.user else {}
