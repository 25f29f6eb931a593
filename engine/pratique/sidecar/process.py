"""Runs sidecars as a process, until it is told to stop."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import replace

import uvloop
from aiohttp import web

from pratique.ledger.service.client import LedgerClient
from pratique.meter import GpuMeter
from pratique.sidecar import probes, tuning
from pratique.sidecar.service import Sidecar, listening
from pratique.sidecar.settings import Settings
from pratique.sidecar.workers import Workers


def run_in_pod(
    settings: Settings, ledger: LedgerClient, host: str, port: int, admin_port: int, workers: Workers
) -> None:
    def work() -> None:
        run(_in_pod(settings, ledger, host, port, admin_port, workers), workers)

    workers.start(work)
    try:
        work()
    finally:
        workers.stop()
        workers.join()


@asynccontextmanager
async def _in_pod(
    settings: Settings, ledger: LedgerClient, host: str, port: int, admin_port: int, workers: Workers
) -> AsyncIterator[list[Sidecar]]:
    spool_dir, is_one_of_many = workers.spool_dir(settings.spool_dir), workers.count > 1
    settings = replace(settings, spool_dir=spool_dir, worker=workers.number, workers=workers.count)
    async with AsyncExitStack() as stack:
        meter = stack.enter_context(GpuMeter(settings.gpus, others_in_flight=workers.others_in_flight))
        sidecar = Sidecar(settings, ledger, meter)
        await stack.enter_async_context(ledger)
        await stack.enter_async_context(sidecar.running())
        if is_one_of_many:
            await stack.enter_async_context(listening(sidecar.administer, workers.admin_socket))
        if not workers.number:
            administer = workers.administer if is_one_of_many else sidecar.administer

            async def admin(request: web.BaseRequest) -> web.StreamResponse:
                is_probe = settings.taken_port and request.path.startswith(probes.PREFIX)
                return await (sidecar.probe if is_probe else administer)(request)

            await stack.enter_async_context(listening(admin, host, admin_port))
        await stack.enter_async_context(listening(sidecar.relay.handle, host, port, is_shared=is_one_of_many))
        if taken := settings.taken_port:
            await stack.enter_async_context(
                listening(sidecar.handle_taken, host, taken, is_shared=is_one_of_many)
            )
        yield [sidecar]


def run(started: AbstractAsyncContextManager[Sequence[Sidecar]], workers: Workers | None = None) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("pratique").setLevel(logging.INFO)
    tuning.before_start()
    uvloop.run(_until_signalled(started, workers))


async def _until_signalled(
    started: AbstractAsyncContextManager[Sequence[Sidecar]], workers: Workers | None
) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with started as sidecars:
        failures = [part.failure() for part in (*sidecars, workers) if part]
        waits = [asyncio.ensure_future(wait) for wait in (stop.wait(), tuning.while_serving(), *failures)]
        done, pending = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for wait in pending:
            wait.cancel()
        if workers:
            workers.stop()
        if not stop.is_set():
            done.pop().result()
