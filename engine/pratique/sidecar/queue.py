"""Stands behind a model's Service while its only replica is away, so that requests wait and do not fail.

It reads no answer and keeps no record. Each request goes on as it came, to a sidecar that does both.
"""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from math import inf

from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from pratique.ledger.service.client import LedgerClient
from pratique.protocols import PROTOCOLS
from pratique.sidecar.errors import RelayError
from pratique.sidecar.gate_state import GateState
from pratique.sidecar.relay import forward, intake, routes
from pratique.sidecar.relay.bodies import Bodies
from pratique.sidecar.relay.handler import CLIENT_LEFT
from pratique.sidecar.relay.keep_alive import KeepAlive, break_off
from pratique.sidecar.relay.outlet import Outlet
from pratique.sidecar.relay.pool import ConnectionPool
from pratique.sidecar.relay.reply import ServerReply
from pratique.sidecar.relay.upstream import relayed
from pratique.sidecar.service import QUIET_SECONDS, listening
from pratique.sidecar.settings import Settings
from pratique.tasks import Supervisor

BACKLOG_AT_ONCE = 48
"""For each of two queue pods. Servers turn a flood away: TGI, for one, past 128 requests."""
POLL_SECONDS = 0.25
PROBE_SECONDS = 5
NAMELESS_SECONDS = 10
"""A name that has been unknown for this long is no passing fault of DNS."""


class RequestQueue:
    def __init__(self, settings: Settings) -> None:
        """`settings.upstream` is a Service that leads to the model's ready pods."""
        self.gate = GateState(settings)
        self._settings = settings
        self._url = URL(settings.upstream)
        self._bodies = Bodies()
        self._tasks = Supervisor()
        self._turns = asyncio.Semaphore(BACKLOG_AT_ONCE)
        self._has_route = self._is_abandoned = False
        self._waiting = self._in_flight = 0
        self._last_request = 0.0
        self._nameless_since = inf

    @asynccontextmanager
    async def running(self, ledger: LedgerClient) -> AsyncIterator[None]:
        async with self._tasks as tasks:
            tasks.keep("following the gate", lambda: self.gate.follow_ledger(ledger))
            if directory := self._settings.config_dir:
                tasks.keep("reading the operator's files", lambda: self.gate.follow_files(directory))
            tasks.every("looking for a pod", POLL_SECONDS, self._look)
            yield

    async def drain(self) -> None:
        """Waits until every request is answered, and the Service sends no more.

        An evicted queue waits on for a pod. If the model is deleted or scaled to 0, no pod is coming, and the
        queue can tell by the loss of its Service.
        """
        began = time.monotonic()
        while self._in_flight or time.monotonic() - max(began, self._last_request) < QUIET_SECONDS:
            if time.monotonic() - self._nameless_since > NAMELESS_SECONDS:
                self._is_abandoned = True
                self.gate.announce()
            await asyncio.sleep(0.05)

    async def administer(self, request: web.BaseRequest) -> web.Response:
        faults = self._tasks.faults
        if request.path == "/readyz" and not self._has_route:
            faults.append(f"{self._url.host} cannot be reached")
        return web.Response(status=503 if faults else 200, text="\n".join(faults) or "ok")

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        self._in_flight += 1
        self._last_request, keep_alive = time.monotonic(), KeepAlive(request)
        try:
            response = await self._answer(request, keep_alive)
        except RelayError as error:
            response = error.response(request.path)
        except ConnectionError:
            response = web.Response(status=CLIENT_LEFT)
        finally:
            keep_alive.stop()
            self._bodies.release(request)
            self._in_flight -= 1
        response.force_close()  # The next request then goes wherever the Service leads by that time.
        return await keep_alive.finish(response)

    async def _answer(self, request: web.BaseRequest, keep_alive: KeepAlive) -> web.StreamResponse:
        """A request waits for as long as its client does, since aiohttp cancels this once that has left."""
        body, changed = await self._bodies.read(request), self.gate.changed
        if (response := await self._attempt(request, body, keep_alive)) is not None:
            return response
        if request.path == "/health":  # A gateway that checks this must go on sending requests.
            return web.json_response({"status": "queueing"})
        keep_alive.start(body)
        while response is None:
            await self._wait(changed)
            async with self._turns:
                changed = self.gate.changed
                response = await self._attempt(request, body, keep_alive)
        return response

    async def _attempt(
        self, request: web.BaseRequest, body: bytes, keep_alive: KeepAlive
    ) -> web.StreamResponse | None:
        self._refuse_if_quarantined(request, body)
        if self._is_abandoned:
            raise RelayError(503, "model_stopped", "The model was stopped while the request waited.")
        if (reply := await self._send(request, body)) is None:
            return None
        with reply:
            return await _pass_on(request, reply, keep_alive)

    def _refuse_if_quarantined(self, request: web.BaseRequest, body: bytes) -> None:
        gate = self.gate
        if gate.fence and gate.closure:
            gate.admit()
        if gate.fence and gate.fence.fenced_adapters and routes.standard(request.path) in PROTOCOLS:
            gate.admit_model(str(intake.read_json(body).get("model", routes.deployment_in(request.path))))

    async def _wait(self, changed: asyncio.Event) -> None:
        self._waiting += 1
        try:
            await changed.wait()
        finally:
            self._waiting -= 1

    async def _send(self, request: web.BaseRequest, body: bytes) -> ServerReply | None:
        """Returns `None` if no pod has taken the request, so that it is safe to send again."""
        async with self._to_a_serving_pod() as connection:
            if connection is None:
                return None
            url = URL(f"{self._url}{request.rel_url.raw_path_qs}", encoded=True)
            try:
                reply = await connection.send(request.method, url, _end_to_end(request.headers), body or None)
            except OSError:
                raise RelayError(
                    502, "upstream_unavailable", "The model's pod dropped the request."
                ) from None
        if reply.status == 307 and reply.headers.get("Location", "").startswith("./"):
            with reply:  # A canary has been quarantined, and hands the request back.
                return None
        return reply

    @asynccontextmanager
    async def _to_a_serving_pod(self) -> AsyncIterator[ConnectionPool | None]:
        """A pod is asked first on the very connection that is then used, since a Service's list lags."""
        pool, is_serving, is_nameless = ConnectionPool(self._url, None), False, False
        try:
            try:
                async with asyncio.timeout(PROBE_SECONDS):
                    reply = await pool.send("GET", self._url.with_path(routes.READY), CIMultiDict(), None)
                    await reply.read()
                self._has_route |= reply.status != 403  # A mesh's policy answers so.
                is_serving = reply.status == 204
            except (OSError, RelayError) as error:
                # A Service with no pod refuses at once, where a NetworkPolicy is silent.
                self._has_route |= not isinstance(error, TimeoutError | socket.gaierror)
                is_nameless = isinstance(error, socket.gaierror)
            self._nameless_since = min(self._nameless_since, time.monotonic()) if is_nameless else inf
            yield pool if is_serving else None
        finally:
            pool.close()

    async def _look(self) -> None:
        if self._waiting or not self._has_route:
            async with self._to_a_serving_pod() as connection:
                if connection:
                    self.gate.announce()


async def _pass_on(request: web.BaseRequest, reply: ServerReply, keep_alive: KeepAlive) -> web.StreamResponse:
    headers = _end_to_end(reply.headers)
    if reply.status != 200:
        return web.Response(status=reply.status, headers=headers, body=await reply.read())
    response = web.StreamResponse(headers=headers)
    response.force_close()
    response = await keep_alive.begin(response)
    with suppress(RelayError):
        await forward.pass_on(reply, Outlet(request, response))
        return response
    break_off(request)
    return response


def _end_to_end(headers: Mapping[str, str]) -> CIMultiDict[str]:
    """Pratique's own headers pass too, since they are between the client and the sidecar."""
    kept = relayed(headers)
    kept.extend((name, value) for name, value in headers.items() if name.lower().startswith("x-pratique-"))
    return kept


@asynccontextmanager
async def serving(
    settings: Settings, ledger: LedgerClient, host: str, port: int, admin_port: int
) -> AsyncIterator[tuple[()]]:
    """For `process.run`. On leaving, it goes on until the requests that it holds are answered."""
    queue = RequestQueue(settings)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(ledger)
        await stack.enter_async_context(queue.running(ledger))
        await stack.enter_async_context(listening(queue.handle, host, port))
        await stack.enter_async_context(listening(queue.administer, host, admin_port))
        yield ()
        await queue.drain()
