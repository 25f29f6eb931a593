"""The ledger's HTTP API. Each route names its model in `?model=`."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any

import msgspec
from aiohttp import web

from pratique.errors import InputError
from pratique.ledger.book import Ledger, UnknownModel
from pratique.ledger.chain import Garbled
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.keys import KeyMismatch
from pratique.ledger.queries import (
    ERASE,
    FINDINGS,
    NEIGHBOURS,
    NOTIFY_TEST,
    REGRESSIONS,
    STATUS,
    TRACES,
    Query,
)
from pratique.ledger.replays import Replays
from pratique.ledger.service import tickets
from pratique.ledger.service.access import Action, Authenticate, Grant
from pratique.ledger.service.background import WATCH, LedgerRunner
from pratique.ledger.service.messages import (
    LONG_POLL_SECONDS,
    MAX_BATCH_BYTES,
    TOKEN_HEADER,
    WRONG_KEY,
    Batch,
)
from pratique.ledger.status import ModelStatus
from pratique.ledger.storage.database import StorageError
from pratique.ledger.verify.export import items_of, to_lines
from pratique.records import Control, Decision

POSITIONS_SECONDS = 1
_NEED_NO_FOLD = ("/v1/export", "/v1/traces")

RUNNER = web.AppKey("runner", LedgerRunner)
_REPLAYS = web.AppKey("replays", Replays)
_AUTHENTICATE: web.AppKey[Authenticate] = web.AppKey("authenticate")

_routes = web.RouteTableDef()
_decode_batch = msgspec.json.Decoder(Batch).decode


def make_app(
    ledger: Ledger, authenticate: Authenticate, runner: LedgerRunner | None = None
) -> web.Application:
    async def keep(app: web.Application) -> AsyncIterator[None]:
        async with app[RUNNER].running():
            yield

    async def release_watchers(app: web.Application) -> None:
        app[RUNNER].wake_all()

    app = web.Application(middlewares=[_explain_errors, _pass_to_owner], client_max_size=MAX_BATCH_BYTES)
    app[RUNNER], app[_AUTHENTICATE] = runner or LedgerRunner(ledger), authenticate
    app[_REPLAYS] = Replays(ledger)
    app.cleanup_ctx.append(keep)
    app.on_shutdown.append(release_watchers)
    app.add_routes(_routes)
    for query in (STATUS, TRACES, FINDINGS, REGRESSIONS, ERASE, NEIGHBOURS):
        add_query(app, query)
    return app


def add_query(app: web.Application, query: Query[Any, Any]) -> None:
    async def answer(request: web.Request) -> web.Response:
        runner, model, _ = await _admit(request, query.action)
        asked = msgspec.json.decode(await request.read(), type=query.asked)
        return _json(await asyncio.to_thread(query.answer, runner.ledger, model, asked))

    app.router.add_post(f"/v1/{query.route}", answer)


async def _admit(request: web.Request, action: Action) -> tuple[LedgerRunner, str, Grant]:
    model = request.query.get("model", "")
    grant = await request.app[_AUTHENTICATE](request.headers.get(TOKEN_HEADER, ""))
    if grant is None:
        raise web.HTTPUnauthorized(text="the token is not valid here")
    if not grant.allows(action, model):
        raise web.HTTPForbidden(text=f"this token does not allow {action!r} on {model!r}")
    if action != "read":
        await request.app[RUNNER].require_key()
    if request.path not in _NEED_NO_FOLD:
        await request.app[RUNNER].load(model)
    return request.app[RUNNER], model, grant


@web.middleware
async def _explain_errors(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    try:
        return await handler(request)
    except UnknownModel as error:
        return web.Response(status=404, text=str(error))
    except KeyMismatch as error:
        return web.Response(status=WRONG_KEY, text=str(error))
    except (InputError, msgspec.DecodeError) as error:
        return web.Response(status=400, text=str(error))
    except StorageError as error:
        return web.Response(status=503, text=str(error))
    except Garbled as error:
        return web.Response(status=500, text=str(error))


@web.middleware
async def _pass_to_owner(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    """An export needs no fold, and is streamed, so any replica gives it."""
    peers, model = request.app[RUNNER].peers, request.query.get("model")
    if peers and model and not peers.owns(model) and request.path != "/v1/export":
        is_known = await request.app[_AUTHENTICATE](request.headers.get(TOKEN_HEADER, ""))
        if is_known and (response := await peers.forward(request, model)) is not None:
            return response
    return await handler(request)


def _json(value: object, etag: str | None = None) -> web.Response:
    response = web.Response(body=msgspec.json.encode(value), content_type="application/json")
    response.etag = etag
    return response


def _etag(value: object) -> str:
    return sha256(msgspec.json.encode(value)).hexdigest()[:32]


async def _wait(change: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await change.wait()


@_routes.get("/livez")
async def _liveness(_: web.Request) -> web.Response:
    """A failed job restarts by itself, and a restart of the process would mend no database."""
    return web.Response(text="ok")


@_routes.get("/readyz")
async def _readiness(request: web.Request) -> web.Response:
    """A replica that cannot see changes would leave sidecars serving after a quarantine."""
    return _health_of([fault for fault in request.app[RUNNER].tasks.faults if fault.startswith(WATCH)])


@_routes.get("/healthz")
async def _health(request: web.Request) -> web.Response:
    runner = request.app[RUNNER]
    await runner.require_key()
    room = await asyncio.to_thread(runner.ledger.room)
    return _health_of(runner.tasks.faults + ([str(room)] if room and room.keeping != "everything" else []))


def _health_of(faults: list[str]) -> web.Response:
    return web.Response(status=503 if faults else 200, text="\n".join(faults) or "ok")


@_routes.post("/v1/batches")
async def _ship(request: web.Request) -> web.Response:
    runner, model, grant = await _admit(request, "ship")
    batch = _decode_batch(await request.read())
    if not all(map(grant.may_write, batch.records)):
        raise web.HTTPForbidden(text="this token does not allow records of that kind or lane")
    entries = await runner.call(runner.ledger.ingest, model, batch)
    if any(isinstance(entry.record, Decision) for entry in entries):
        runner.look_now()
    return _json({"stored": len(entries)})


@_routes.post("/v1/control")
async def _control(request: web.Request) -> web.Response:
    runner, model, _ = await _admit(request, "control")
    records = msgspec.json.decode(await request.read(), type=list[Control])
    witness = Checkpoint.parse(seen) if (seen := request.query.get("witness")) else None

    def append() -> tuple[bool, ModelStatus]:
        return bool(runner.ledger.append(model, records)), runner.ledger.status(model, witness)

    changed, status = await runner.call(append)
    # A look reads every chain, and a new one can wait for the next.
    if changed and model in runner.positions:
        runner.look_now()
    runner.note_witness(model, status.contains_witness)
    return _json(status)


@_routes.post(f"/v1/{NOTIFY_TEST.route}")
async def _notify_test(request: web.Request) -> web.Response:
    runner, model, _ = await _admit(request, NOTIFY_TEST.action)
    if runner.notifier is None:
        raise InputError("this ledger sends no notifications")
    return _json(await runner.notifier.test(model))


@_routes.get("/v1/standing")
async def _standing(request: web.Request) -> web.Response:
    runner, model, _ = await _admit(request, "read")
    try:
        return _json(await runner.call(runner.ledger.standing, model))
    except UnknownModel:
        return _json(None)


@_routes.get("/v1/fence")
async def _fence(request: web.Request) -> web.Response:
    """Waits while the fence is still the one that the caller has `seen`."""
    runner, model, _ = await _admit(request, "fence")
    change = runner.next_change(model)
    fence = await runner.call(runner.ledger.fence, model)
    if _etag(fence) == request.query.get("seen"):
        await _wait(change, LONG_POLL_SECONDS)
        fence = await runner.call(runner.ledger.fence, model)
    return _json(fence, _etag(fence))


@_routes.get("/v1/positions")
async def _positions(request: web.Request) -> web.Response:
    runner, _, _ = await _admit(request, "control")

    def gates() -> str:
        return _etag([(model, at.notable_seq) for model, at in runner.positions.items()])

    if gates() == request.query.get("seen"):
        await _wait(runner.next_change(None), POSITIONS_SECONDS)
    return _json(runner.positions, gates())


@_routes.post("/v1/replays")
async def _replays(request: web.Request) -> web.Response:
    _, model, grant = await _admit(request, "replay")
    lane, order, revision = (request.query.get(name, "") for name in ("lane", "order", "revision"))
    if not grant.works_in(lane):
        raise web.HTTPForbidden(text="this token does not allow replays in that lane")
    return _json(await asyncio.to_thread(request.app[_REPLAYS].next_prompt, model, lane, order, revision))


@_routes.get("/v1/ticket")
async def _ticket(request: web.Request) -> web.Response:
    runner, model, _ = await _admit(request, "ticket")
    return _json(tickets.issue(runner.ledger.key, model, time.time()))


@_routes.get("/v1/audits")
async def _audits(request: web.Request) -> web.Response:
    runner, model, _ = await _admit(request, "audits")
    return _json(await runner.call(runner.ledger.audit_results, model, request.query.get("run", "")))


@_routes.get("/v1/export")
async def _export(request: web.Request) -> web.StreamResponse:
    runner, model, _ = await _admit(request, "read")
    lines = to_lines(items_of(runner.ledger, model, with_text=request.query.get("text") == "true"))

    # An unknown model fails here, while that can still be said.
    chunk = await asyncio.to_thread(next, lines, b"")
    response = web.StreamResponse(headers={"Content-Type": "application/jsonl"})
    await response.prepare(request)
    while chunk:
        await response.write(chunk)
        chunk = await asyncio.to_thread(next, lines, b"")
    return response
