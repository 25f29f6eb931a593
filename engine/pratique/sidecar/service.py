"""Wires a sidecar's parts together, starts them, and stops them in an order that loses no record."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from socket import socket

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from pratique.addresses import for_asyncio
from pratique.ledger.service.client import LedgerClient
from pratique.meter import GpuMeter
from pratique.records import Ingress
from pratique.sidecar import probes
from pratique.sidecar.errors import RelayError
from pratique.sidecar.fingerprinter import Fingerprinter
from pratique.sidecar.gate_state import GateState
from pratique.sidecar.metrics import Metrics
from pratique.sidecar.recorder import Recorder
from pratique.sidecar.relay.handler import Relay
from pratique.sidecar.relay.upstream import Upstream
from pratique.sidecar.replayer import Replayer
from pratique.sidecar.settings import Settings
from pratique.sidecar.shipping.shipper import Shipper
from pratique.tasks import Supervisor

QUIET_SECONDS = 3.0
FINISH_SECONDS = 15.0
FLUSH_SECONDS = 10.0

Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]


class Sidecar:
    def __init__(self, settings: Settings, ledger: LedgerClient, meter: GpuMeter) -> None:
        self.settings = settings
        self._ledger = ledger
        self._tasks = Supervisor()
        self.metrics = metrics = Metrics(settings)
        self.gate = gate = GateState(settings)
        self._upstream = upstream = Upstream(
            settings.upstream,
            settings.upstream_key_file,
            settings.server_key_file,
            is_attached=bool(settings.taken_port),
        )
        self._shipper = shipper = Shipper(settings, ledger, metrics, self._describe)
        self._recorder = Recorder(settings, gate, shipper, metrics, meter)
        self.relay = relay = Relay(settings, gate, upstream, self._recorder, shipper, metrics)
        metrics.gauge("requests_in_flight", "Requests being relayed.", lambda: len(relay.visits))
        metrics.gauge("fence_open", "1 while the gate lets this sidecar serve.", lambda: not gate.closure)
        metrics.gauge("upstream_ready", "1 while the model server is ready.", upstream.ready.is_set)
        metrics.gauge("spool_records", "Records that wait for the ledger.", lambda: shipper.spool.records)
        metrics.gauge("spool_bytes", "The size of the records that wait.", lambda: shipper.spool.size)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Close the ports before leaving this, so that every request is in the last batch."""
        settings, gate = self.settings, self.gate
        async with self._upstream:
            try:
                async with self._tasks as tasks:
                    tasks.keep("following the gate", lambda: gate.follow_ledger(self._ledger))
                    tasks.keep("probing the model server", self._upstream.watch)
                    tasks.keep("shipping records", self._shipper.run)
                    if directory := settings.config_dir:
                        tasks.keep("reading the operator's files", lambda: gate.follow_files(directory))
                    fingerprinter = Fingerprinter(settings, gate, self._upstream, self._shipper)
                    if settings.lane == "production" and not settings.worker:
                        tasks.keep("reading the fingerprint", fingerprinter.run)
                    replayer = Replayer(
                        settings, gate, self._upstream, self._recorder, self._ledger, fingerprinter
                    )
                    if not settings.worker:
                        tasks.keep("replaying prompts", replayer.run)
                    yield
            finally:
                await self._recorder.drain()
                await self._shipper.flush(FLUSH_SECONDS)

    async def failure(self) -> None:
        """Raises if a background job keeps failing. A sidecar that cannot hear the gate must not serve."""
        await self._tasks.failure()

    def liveness(self) -> web.Response:
        faults = self._tasks.faults
        return web.Response(status=503 if faults else 200, text="\n".join(faults) or "ok")

    def readiness(self) -> web.Response:
        """A closed gate stays ready, so that clients get its 503 and not a refused connection."""
        if self.settings.taken_port and self.settings.lane == "probation":
            return web.Response(status=503, text="this pod is on probation, and its owner must not use it")
        if self.gate.rules is None:
            return web.Response(status=503, text="the gate's state is not known yet")
        if not self._upstream.ready.is_set():
            return web.Response(status=503, text="the model server is not ready")
        if self.gate.is_withheld and not self.gate.is_awaited:
            return web.Response(status=503, text="this revision has not been released")
        return self.liveness()

    async def handle_taken(self, request: web.BaseRequest) -> web.StreamResponse:
        """Routers may dial an unready pod. On probation, only audits and shadow traffic are answered."""
        if self.settings.lane == "probation":
            refusal = RelayError(503, "model_quarantined", "The model is on probation.")
            return refusal.response(request.path)
        return await self.relay.handle(request)

    def exposition(self) -> web.Response:
        body = generate_latest(self.metrics.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def probe(self, request: web.BaseRequest) -> web.Response:
        return await probes.probe(request, self._upstream, self.settings.upstream, self.settings.probe_paths)

    async def administer(self, request: web.BaseRequest) -> web.StreamResponse:
        match request.path:
            case "/livez":
                return self.liveness()
            case "/readyz":
                return self.readiness()
            case "/metrics":
                return self.exposition()
            case "/drain":
                await self._drain()
                return web.Response(text="drained")
        return web.Response(status=404, text="expected /livez, /readyz, /metrics or /drain")

    async def _drain(self) -> None:
        """Waits for clients to move to other pods. Afterwards it serves on, and only a queue keeps away."""
        if not self.gate.was_admitted:
            return  # A held candidate has no clients, and the serving revision may be waiting for its GPU.
        relay, began = self.relay, time.monotonic()
        relay.draining += 1
        try:
            while (not self.gate.closure or self.gate.is_handing_back) and (
                relay.visits or time.monotonic() - max(began, relay.last_visit) < QUIET_SECONDS
            ):
                await asyncio.sleep(0.05)
        finally:
            relay.draining -= 1
            relay.drained_at = time.monotonic()

    def _describe(self, count: Ingress) -> None:
        count.exposed = "" if self.settings.is_redirected else self._upstream.exposed
        count.gpu_unmetered = self._recorder.meter.unmetered


@asynccontextmanager
async def listening(
    handler: Handler, host: str | socket, port: int = 0, *, is_shared: bool = False
) -> AsyncIterator[int]:
    """Yields the port, which a shared listener has in common with other workers.

    On leaving, requests in flight get some time to finish.
    """
    server = web.Server(handler, handler_cancellation=True, access_log=None, max_field_size=32 << 10)
    runner = web.ServerRunner(server, shutdown_timeout=FINISH_SECONDS)
    await runner.setup()
    try:
        if isinstance(host, socket):
            await web.SockSite(runner, host).start()
        else:
            await web.TCPSite(
                runner, for_asyncio(host), port, backlog=2048, reuse_port=is_shared or None
            ).start()
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()
