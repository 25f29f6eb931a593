"""The ledger's HTTP API, for sidecars, audits and the operator."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import Self

import aiohttp
import msgspec

from pratique.errors import PratiqueError
from pratique.gate.standing import Standing
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.service.messages import (
    LONG_POLL_SECONDS,
    TOKEN_HEADER,
    WRONG_KEY,
    Batch,
    Fence,
    Position,
)
from pratique.ledger.status import ModelStatus
from pratique.records import AuditResult, Control
from pratique.records.replays import ReplayOrder
from pratique.replay.asking import ReplayPrompt

RETRY_SECONDS = 0.5
# What would be refused again. A token or an unknown model may well be accepted later.
_FINAL = {400, 403, 413}

log = logging.getLogger(__name__)


class LedgerUnavailable(PratiqueError):
    """The ledger could not answer, and the call is worth trying again."""


class LedgerKeyLost(LedgerUnavailable):
    """The ledger waits for its key to be restored or replaced."""


class LedgerRefused(PratiqueError):
    """The same request would be refused again."""


class LedgerClient:
    def __init__(self, url: str, token: Callable[[], str], ca: Path | str | None = None) -> None:
        """`ca` is the only certificate to trust: a file, or its text."""
        self._url = url.rstrip("/")
        self._token = token
        self._tls = (
            ssl.create_default_context(cadata=ca.read_text() if isinstance(ca, Path) else ca) if ca else True
        )

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=self._tls),
            timeout=aiohttp.ClientTimeout(total=LONG_POLL_SECONDS + 20, sock_connect=3),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def ship(self, model: str, batch: Batch | bytes) -> None:
        """Returns once the batch is durable."""
        body = batch if isinstance(batch, bytes) else msgspec.json.encode(batch)
        await self._call("POST", "batches", body, model=model)

    async def control(
        self, model: str, records: Sequence[Control], witness: Checkpoint | None = None
    ) -> ModelStatus:
        body = msgspec.json.encode(records)
        reply, _ = await self._call("POST", "control", body, model=model, witness=str(witness or ""))
        return msgspec.json.decode(reply, type=ModelStatus)

    async def standing(self, model: str) -> Standing | None:
        """Returns `None` for a model that the ledger has never heard of."""
        reply, _ = await self._call("GET", "standing", model=model)
        return msgspec.json.decode(reply, type=Standing | None)

    async def next_prompt(self, model: str, order: ReplayOrder) -> ReplayPrompt | None:
        """Takes one of the order's prompts, which no other sidecar is then given."""
        which = {"lane": order.lane, "order": order.id, "revision": order.revision}
        reply, _ = await self._call("POST", "replays", None, model=model, **which)
        return msgspec.json.decode(reply, type=ReplayPrompt | None)

    async def audit_results(self, model: str, run: str) -> list[AuditResult]:
        """Returns the latest result of each suite of a run."""
        reply, _ = await self._call("GET", "audits", model=model, run=run)
        return msgspec.json.decode(reply, type=list[AuditResult])

    async def ticket(self, model: str) -> str:
        reply, _ = await self._call("GET", "ticket", model=model)
        return msgspec.json.decode(reply, type=str)

    async def watch_fence(self, model: str) -> AsyncIterator[Fence]:
        """Yields at once and on each change. It is silent while the ledger is down or lacks the model."""
        last = None
        async for reply in self._follow("fence", model=model):
            fence = msgspec.json.decode(reply, type=Fence | None)
            if fence is not None and fence != last:
                yield fence
            last = fence

    async def watch_positions(self) -> AsyncIterator[dict[str, Position]]:
        """Yields at once when any gate may have changed, and every few seconds otherwise."""
        async for reply in self._follow("positions"):
            yield msgspec.json.decode(reply, type=dict[str, Position])

    async def _follow(self, route: str, **query: str) -> AsyncIterator[bytes]:
        seen, healthy = "", True
        while True:
            try:
                reply, seen = await self._call("GET", route, None, seen=seen, **query)
            except PratiqueError as error:
                if healthy:
                    log.warning("%s; trying again until it answers", error)
                seen, healthy = "", False
                await asyncio.sleep(RETRY_SECONDS)
            else:
                healthy = True
                yield reply

    async def _call(
        self, method: str, route: str, body: bytes | None = None, **query: str
    ) -> tuple[bytes, str]:
        try:
            headers = {TOKEN_HEADER: self._token().strip()}
            url = f"{self._url}/v1/{route}"
            async with self._session.request(
                method, url, params=query, data=body, headers=headers
            ) as response:
                reply = await response.read()
        except (aiohttp.ClientError, OSError) as error:
            raise LedgerUnavailable(f"the ledger cannot be reached: {str(error) or 'timed out'}") from error
        if response.status == WRONG_KEY:
            raise LedgerKeyLost(reply.decode(errors="replace"))
        if response.status != 200:
            failure = LedgerRefused if response.status in _FINAL else LedgerUnavailable
            raise failure(f"the ledger answered {response.status}: {reply.decode(errors='replace')}")
        return reply, response.headers.get("ETag", "").strip('"')
