"""Shares the models out among the replicas of a ledger in PostgreSQL, so that each record is folded once.

A request for a model is passed on to the replica that owns it. Ownership only saves work: the chain's lock
keeps every write correct, so a replica that cannot reach the owner does the work itself.
"""

import logging
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import blake2b

import aiohttp
from aiohttp import web
from sqlalchemy import Engine, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from pratique.ledger.service.messages import LONG_POLL_SECONDS, TOKEN_HEADER
from pratique.ledger.storage import database
from pratique.ledger.storage.tables import replicas

FORWARDED = "X-Pratique-Forwarded"
HEARTBEAT_SECONDS = 1
ABSENT_SECONDS = 10

log = logging.getLogger(__name__)


class Peers:
    """`address` is this replica's `HOST:PORT`. The others must show a certificate for `name`."""

    def __init__(
        self, engine: Engine, address: str, tls: ssl.SSLContext | None = None, name: str = ""
    ) -> None:
        self._engine = engine
        self._address = address
        self._tls, self._name = tls, name
        self.members = [address]
        self._unreachable_until: dict[str, float] = {}

    @asynccontextmanager
    async def joined(self) -> AsyncIterator[None]:
        timeout = aiohttp.ClientTimeout(total=LONG_POLL_SECONDS + 15, sock_connect=3)
        connector = aiohttp.TCPConnector(ssl=self._tls or True, limit=0)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as self._session:
            try:
                yield
            finally:
                with suppress(database.StorageError), database.transaction(self._engine) as connection:
                    connection.execute(delete(replicas).where(replicas.c.address == self._address))

    def beat(self) -> bool:
        """Says that this replica is alive, and returns whether the members have changed."""
        now = func.extract("epoch", func.now())  # The database's clock is the same for every replica.
        alive = insert(replicas).values(address=self._address, seen_at=now)
        with database.transaction(self._engine) as connection:
            connection.execute(alive.on_conflict_do_update(index_elements=["address"], set_={"seen_at": now}))
            members = sorted(
                connection.scalars(
                    select(replicas.c.address).where(replicas.c.seen_at > now - ABSENT_SECONDS)
                )
            )
        with database.transaction(self._engine) as connection:
            connection.execute(delete(replicas).where(replicas.c.seen_at < now - 3600))
        before, self.members = self.members, members
        return before != members

    def owns(self, model: str) -> bool:
        return self._owner(model) == self._address

    async def forward(self, request: web.Request, model: str) -> web.Response | None:
        """Returns the owner's response, or `None` if this replica should answer."""
        while FORWARDED not in request.headers and (owner := self._owner(model)) != self._address:
            url = f"{'https' if self._tls else 'http'}://{owner}{request.rel_url}"
            headers = {TOKEN_HEADER: request.headers.get(TOKEN_HEADER, ""), FORWARDED: "1"}
            try:
                async with self._session.request(
                    request.method,
                    url,
                    data=await request.read(),
                    headers=headers,
                    server_hostname=self._name or None,
                ) as response:
                    kept = {
                        name: response.headers[name]
                        for name in ("Content-Type", "ETag")
                        if name in response.headers
                    }
                    return web.Response(status=response.status, body=await response.read(), headers=kept)
            except (aiohttp.ClientError, OSError) as error:
                log.warning("the replica at %s does not answer (%s)", owner, type(error).__name__)
                self._unreachable_until[owner] = time.monotonic() + ABSENT_SECONDS
        return None

    def _owner(self, model: str) -> str:
        """Rendezvous hashing moves few models when a replica comes or goes."""
        now = time.monotonic()
        reachable = (each for each in self.members if self._unreachable_until.get(each, 0) < now)
        return max(
            reachable, key=lambda each: blake2b(f"{each} {model}".encode()).digest(), default=self._address
        )
