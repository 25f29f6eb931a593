"""Opens connections to the model server, and uses each again for as long as the server will keep it."""

import asyncio
import socket
import ssl
import time
from base64 import b64encode
from collections import deque
from typing import cast

from aiohappyeyeballs import start_connection
from multidict import CIMultiDict
from yarl import URL

from pratique.sidecar.relay.connection import Connection
from pratique.sidecar.relay.reply import ServerReply

CONNECT_SECONDS = 10
KEEP_ALIVE_SECONDS = 4
"""Below the 5 s after which llama.cpp and uvicorn close an idle connection."""
MARGIN_SECONDS = 1
WARY_SECONDS = 60
"""After a server has closed one sooner, connections are given up a margin before that, for this long."""


class ConnectionPool:
    def __init__(self, origin: URL, proxy: str | None, *, verifies: bool = True) -> None:
        self._origin = origin
        self._host = str(origin.host_port_subcomponent)
        self._proxy = URL(proxy) if proxy else None
        self._idle: deque[Connection] = deque()
        self._is_closed = False
        self._shortest_life = self._wary_until = 0.0
        schemes = origin.scheme, self._proxy and self._proxy.scheme
        # The system's certificate authorities, and those in SSL_CERT_FILE.
        self._tls = ssl.create_default_context() if "https" in schemes else None
        if self._tls and not verifies:
            self._tls.check_hostname, self._tls.verify_mode = False, ssl.CERT_NONE

    async def send(self, method: str, url: URL, headers: CIMultiDict[str], body: bytes | None) -> ServerReply:
        """Raises an OSError if no reply begins. A request that may have been acted on is not sent again."""
        headers["Host"], target = self._host, url.raw_path_qs
        if self._proxy and url.scheme == "http":
            headers.update(_credentials(self._proxy))
            target = str(url)
        if kept := self._reuse():
            try:
                return await kept.send(method, target, headers, body)
            except ConnectionError:
                if not kept.missed_request and method not in ("GET", "HEAD"):
                    raise
        return await (await self._connect()).send(method, target, headers, body)

    def close(self) -> None:
        self._is_closed = True
        while self._idle:
            self._idle.pop().transport.abort()

    def _release(self, connection: Connection) -> None:
        connection.idle_since = time.monotonic()
        self._idle.append(connection)
        if self._is_closed:
            self.close()

    def _note_life(self, connection: Connection) -> None:
        """Some servers close within moments of a reply, without saying that they will."""
        now = time.monotonic()
        if connection.idle_since and now - connection.idle_since < self._keep_alive(now) + MARGIN_SECONDS:
            self._shortest_life, self._wary_until = now - connection.idle_since, now + WARY_SECONDS

    def _keep_alive(self, now: float) -> float:
        return self._shortest_life - MARGIN_SECONDS if now < self._wary_until else KEEP_ALIVE_SECONDS

    def _reuse(self) -> Connection | None:
        now = time.monotonic()
        idle, stale = self._idle, now - self._keep_alive(now)
        while idle and idle[0].idle_since < stale:
            idle.popleft().transport.abort()
        while idle:
            if not (connection := idle.pop()).transport.is_closing():
                return connection
        return None

    async def _connect(self) -> Connection:
        loop, first_hop = asyncio.get_running_loop(), self._proxy or self._origin
        connection, is_secure = Connection(self._release, self._note_life), first_hop.scheme == "https"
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
