"""The processes that benchmarks.relay measures, and those that stand around them."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import aiohttp
import certifi
import httpx
import msgspec
import uvloop
from aiohttp import web

CHAT = "/v1/chat/completions"
MODEL = "default"
TOKEN = "benchmark"
TOKENS_A_SECOND = 20
PRATIQUE = [sys.executable, "-c", "from pratique_cli.main import main; main()"]
THIS = [sys.executable, "-m", "benchmarks.relay_servers"]
# Real answers can trip the gate, which would end the run. All else is as by default.
PROFILE = {"gate": {"mode": "Observe"}}


class Server(NamedTuple):
    url: str
    pid: int

    def cpu_seconds(self) -> float:
        workers = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        tasks = (
            task for pid in (self.pid, *workers) for task in Path(f"/proc/{pid}/task").glob("*/schedstat")
        )
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    def resident_mib(self) -> float:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def started(command: list[Any], probe: str, folder: Path) -> Iterator[Server]:
    """The port is added as the command's last argument."""
    port, environment = free_port(), os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    with (folder / f"{port}.log").open("w+") as log:
        process = subprocess.Popen([*map(str, command), str(port)], stdout=log, stderr=log, env=environment)
        try:
            while process.poll() is None and not is_up(f"http://127.0.0.1:{port}{probe}"):
                time.sleep(0.1)
            if process.returncode is not None:
                sys.exit(Path(log.name).read_text())
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.terminate()
            process.wait()


def is_up(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False, verify=False).status_code == 200
    return False


def sidecar_command(upstream: str, ledger: str, folder: Path, workers: int = 1) -> list[Any]:
    (folder / "token").write_text(TOKEN)
    options = {"model": MODEL, "revision": "r", "host": "127.0.0.1", "upstream": upstream, "admin-port": 0}
    options |= {"ledger-url": ledger, "ledger-ca": certifi.where(), "token-file": folder / "token"}
    options |= {"config-dir": folder, "spool-dir": folder / f"spool-{workers}", "workers": workers}
    return [*PRATIQUE, "sidecar", *(f"--{name}={value}" for name, value in options.items()), "--port"]


def serve_command(upstream: str, folder: Path) -> list[Any]:
    profile = folder / "profile.json"
    profile.write_text(json.dumps({"kind": "DomainProfile", "metadata": {"name": "bench"}, "spec": PROFILE}))
    options = ["--upstream", upstream, "--ledger", folder / "serve.db", "--profile", profile]
    return [*PRATIQUE, "serve", *options, "--port"]


def litellm_command(program: Path, upstream: str, folder: Path) -> list[Any]:
    route: dict[str, Any] = {"model": "openai/demo", "api_base": f"{upstream}/v1", "api_key": "none"}
    route["allowed_openai_params"] = ["user"]  # LiteLLM drops it for a model that it does not know.
    config = {"model_list": [{"model_name": "demo", "litellm_params": route}]}
    config_file = folder / "litellm.yaml"
    config_file.write_text(json.dumps(config | {"general_settings": {"master_key": f"sk-{TOKEN}"}}))
    return [program, "--config", config_file, "--host", "127.0.0.1", "--port"]


def model(answers_file: str) -> web.Application:
    """Costs as little as it can. `seed` picks the answer, and `max_tokens` is a stream's length."""
    answers: list[str] = json.loads(Path(answers_file).read_text())
    envelope = {"id": "chatcmpl-1", "created": 1, "model": "demo"}
    usage = {"prompt_tokens": 100, "completion_tokens": 100, "total_tokens": 200}

    def event(**fields: Any) -> bytes:
        return b"data: %b\n\n" % msgspec.json.encode(envelope | {"object": "chat.completion.chunk"} | fields)

    async def chat(request: web.Request) -> web.StreamResponse:
        body = msgspec.json.decode(await request.read())
        text = answers[body.get("seed", 0) % len(answers)]
        if not body.get("stream"):
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
            whole = envelope | {"object": "chat.completion", "choices": [choice], "usage": usage}
            return web.Response(body=msgspec.json.encode(whole), content_type="application/json")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        words, began = re.findall(r"\s*\S+", text + " "), time.monotonic()
        for place in range(body["max_tokens"]):
            delta = {"content": words[place % len(words)]}
            if place > 1:  # A word waits for the next, so the first two come together.
                await asyncio.sleep(began + place / TOKENS_A_SECOND - time.monotonic())
            await response.write(event(choices=[{"index": 0, "delta": delta, "finish_reason": None}]))
        ending = event(choices=[{"index": 0, "delta": {}, "finish_reason": "length"}])
        counts = event(choices=[], usage=usage) if body.get("stream_options") else b""
        await response.write(ending + counts + b"data: [DONE]\n\n")
        return response

    return _app(chat)


def bare(upstream: str) -> web.Application:
    """The least that a checking relay could do: parse both bodies, and search for one pattern."""
    pattern, sessions = re.compile(r"\b\d{3}-\d\d-\d{4}\b"), []

    async def connect(_: web.Application) -> None:
        sessions.append(aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)))

    async def chat(request: web.Request) -> web.StreamResponse:
        body = await request.read()
        streamed = msgspec.json.decode(body).get("stream")
        async with sessions[0].post(upstream + CHAT, data=body) as reply:
            if streamed:
                response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
                await response.prepare(request)
                async for chunk in reply.content.iter_any():
                    await response.write(chunk)
                return response
            answer = await reply.read()
        pattern.search(msgspec.json.decode(answer)["choices"][0]["message"]["content"])
        return web.Response(body=answer, content_type="application/json")

    app = _app(chat)
    app.on_startup.append(connect)
    return app


def ledger(file: str) -> web.Application:
    from pratique.ledger.book import Ledger
    from pratique.ledger.service.access import shared_secret
    from pratique.ledger.service.server import make_app
    from pratique.records import ProfileSet, RevisionSet

    book = Ledger.open(file)
    book.append(MODEL, [ProfileSet(name="bench", spec=PROFILE), RevisionSet(revision="r")])
    return make_app(book, shared_secret(TOKEN))


def _app(chat: Any) -> web.Application:
    async def health(_: web.Request) -> web.Response:
        return web.Response()

    app = web.Application(client_max_size=64 << 20)
    app.add_routes([web.post(CHAT, chat), web.get("/health", health)])
    return app


if __name__ == "__main__":
    role, argument, port = sys.argv[1:]
    app = {"model": model, "bare": bare, "ledger": ledger}[role](argument)
    options: dict[str, Any] = {"access_log": None, "backlog": 2048, "shutdown_timeout": 1}
    web.run_app(app, host="127.0.0.1", port=int(port), loop=uvloop.new_event_loop(), **options)
