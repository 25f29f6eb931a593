"""A sidecar and its ledger in one process, for a model server with no cluster."""

import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from aiohttp import web

from pratique.gate.status import no_approver
from pratique.ledger.book import Ledger
from pratique.ledger.notify.notifier import Directory
from pratique.ledger.notify.senders import Audience
from pratique.ledger.service.access import shared_secret
from pratique.ledger.service.background import DELIVERY_SECONDS, LedgerRunner
from pratique.ledger.service.client import LedgerClient
from pratique.ledger.service.open_matters import OpenMatters
from pratique.ledger.service.server import make_app
from pratique.ledger.storage.archive import Archive
from pratique.meter import GpuMeter
from pratique.profile import Profile
from pratique.records import ProfileSet, RevisionSet
from pratique.sidecar.service import Handler, Sidecar, listening
from pratique.sidecar.settings import Settings

log = logging.getLogger(__name__)


@asynccontextmanager
async def standalone(
    settings: Settings,
    profile: Profile,
    ledger_file: Path,
    host: str,
    port: int,
    probation_port: int | None,
    audience: Audience | None = None,
    archive: Archive | None = None,
) -> AsyncIterator[list[Sidecar]]:
    """One server stands behind both lanes: on probation it answers replays while production is refused."""
    async with AsyncExitStack() as stack:
        ledger = stack.enter_context(Ledger.open(ledger_file))
        directory = Directory.of_one(settings.model, audience) if audience else None
        runner = LedgerRunner(ledger, directory=directory, archive=archive)
        matters = OpenMatters(ledger, settings.model, settings.spool_dir / "open.json")
        matters.put_back()
        stack.callback(matters.save)
        client = await stack.enter_async_context(ledger_service(ledger, runner))
        meter = stack.enter_context(GpuMeter(settings.gpus))
        sidecars = [
            Sidecar(replace(settings, lane=lane, spool_dir=settings.spool_dir / lane), client, meter)
            for lane in ("production", "probation")
        ]
        if warning := no_approver(profile):
            log.warning("%s", warning)
        wishes = ProfileSet(name=profile.name, spec=profile.stored()), RevisionSet(revision=settings.revision)
        await client.control(settings.model, wishes)
        runner.tasks.every("noting what is open", DELIVERY_SECONDS, partial(runner.call, matters.save))
        for sidecar in sidecars:
            await stack.enter_async_context(sidecar.running())
        for sidecar, lane_port in zip(sidecars, (port, probation_port), strict=True):
            if lane_port is not None:
                bound = await stack.enter_async_context(listening(_with_probes(sidecar), host, lane_port))
                log.info("%s listens on http://%s:%d", sidecar.settings.lane, host, bound)
        yield sidecars


@asynccontextmanager
async def ledger_service(
    ledger: Ledger, background: LedgerRunner | None = None
) -> AsyncIterator[LedgerClient]:
    """Serves a ledger to this process alone."""
    token = secrets.token_urlsafe()
    runner = web.AppRunner(
        make_app(ledger, shared_secret(token), background), access_log=None, handler_cancellation=True
    )
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        async with LedgerClient(f"http://127.0.0.1:{runner.addresses[0][1]}", lambda: token) as client:
            yield client
    finally:
        await runner.cleanup()


def _with_probes(sidecar: Sidecar) -> Handler:
    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        match request.path:
            case "/healthz":
                return sidecar.readiness()
            case "/pratique/metrics":
                return sidecar.exposition()
        return await sidecar.relay.handle(request)

    return handle
