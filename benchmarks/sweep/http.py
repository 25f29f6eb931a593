"""The sidecar's routes, through `pratique serve`, and the ledger's. A request's time includes the model's."""

import asyncio
from functools import partial

import httpx
from aiohttp.test_utils import TestServer

from benchmarks.sweep import Timings, commands
from benchmarks.sweep.workload import Row, Workload
from benchmarks.timing import seconds
from pratique.ledger.book import Ledger
from pratique.ledger.service.access import shared_secret
from pratique.ledger.service.messages import TOKEN_HEADER
from pratique.ledger.service.server import add_query, make_app
from pratique.report import REPORT

REPEATS = 41
ROUTES = {
    "v1/chat/completions": "messages",
    "v1/completions": "prompt",
    "v1/responses": "input",
    "v1/messages": "messages",
    "api/chat": "messages",
}


def timings(work: Workload, url: str) -> Timings:
    commands.fill_ledger(work)
    with commands.serving(work, url) as sidecar, httpx.Client(base_url=url, trust_env=False) as direct:
        yield "The model alone", _request(work, direct, "v1/chat/completions", stream=False)
        yield "The model alone, streamed", _request(work, direct, "v1/chat/completions", stream=True)
        for route in ROUTES:
            yield f"`/{route}`, with a passage", _request(work, sidecar, route, stream=False)
            yield f"`/{route}`, streamed", _request(work, sidecar, route, stream=True)
        answer = sidecar.post("/v1/completions", json={"prompt": work.question()}).headers["X-Pratique-Id"]
        feedback = {"id": answer, "resolved": True}
        yield "`/pratique/feedback`", _call(sidecar, "POST", "/pratique/feedback", json=feedback)
        yield "`/pratique/metrics`", _call(sidecar, "GET", "/pratique/metrics")
    yield from asyncio.run(_ledger_routes(work))


def _call(client: httpx.Client, method: str, path: str, repeats: int = REPEATS, **options: object) -> float:
    return seconds(lambda: client.request(method, path, **options).raise_for_status(), repeats)


def _request(work: Workload, client: httpx.Client, route: str, *, stream: bool) -> float:
    def body() -> Row:
        text, field = f"<context>{work.passage()}</context> {work.question()}", ROUTES[route]
        asked = [{"role": "user", "content": text}] if field == "messages" else text
        return {"model": "demo", "max_tokens": 500, "stream": stream, field: asked}

    bodies = iter([body() for _ in range(REPEATS)])
    return seconds(lambda: client.post(f"/{route}", json=next(bodies)).raise_for_status(), REPEATS)


async def _ledger_routes(work: Workload) -> list[tuple[str, float]]:
    with Ledger.open(work.folder / "ledger.db") as ledger:
        app = make_app(ledger, shared_secret("token"))
        add_query(app, REPORT)
        async with TestServer(app) as server:
            options = {"headers": {TOKEN_HEADER: "token"}, "params": {"model": "main"}, "timeout": 60}
            with httpx.Client(base_url=str(server.make_url("/v1")), trust_env=False, **options) as client:
                call = partial(asyncio.to_thread, _call, client, repeats=3)
                return [
                    (f"The ledger's `/v1/{route}`", await call("POST", route, json={}))
                    for route in ("status", "traces", "regressions", "report")
                ] + [("The ledger's `/v1/export`", await call("GET", "export"))]
