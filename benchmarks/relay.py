"""What the sidecar adds, beside a direct connection, a bare aiohttp relay and LiteLLM's proxy.

python -m benchmarks.relay [--data DIR] [--litellm PROGRAM] [--seconds 5] [--only latency,throughput,...]

DIR holds traffic.jsonl, with a query, a context and a response in each row; without it the text is
made up. Guardrails are on, and the run fails unless every answer has reached a ledger on disk.
Everything shares this machine's cores, the load and the model included.
"""

import argparse
import asyncio
import json
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import fmean, median
from typing import Any

import aiohttp
import msgspec
import uvloop

from benchmarks import relay_servers as servers
from benchmarks.relay_servers import CHAT, THIS, TOKENS_A_SECOND, Server, started
from pratique.ledger.book import Ledger
from pratique.records import Answer

RATE = 100
CONNECTIONS = 64
STREAMS = (250, 500)
ROUNDS = 5
WARM_UP_SECONDS = 3
"""RE2 builds its states as texts need them, which doubles the cost of the first thousand answers."""
LONG_PROMPT_WORDS = 100_000
WORKERS_PROMPT_WORDS = 3_000
WORDS = "the a of your account branch fee is can be paid within 30 days and we will send 2 letters to you"


class Load:
    def __init__(self, http: aiohttp.ClientSession, rows: list[dict[str, Any]], seconds: float) -> None:
        self.http, self.rows, self.seconds = http, rows, seconds
        self.sent: Counter[str] = Counter()
        self._numbers = count()

    def body(self, padding: str = "", **fields: Any) -> bytes:
        number = next(self._numbers)
        row = self.rows[number % len(self.rows)]
        passages = "".join(f"<context>{passage}</context>" for passage in row["context"])
        turns = [("system", f"Be brief. {passages}"), ("user", f"{padding}{row['query']} ({number})")]
        messages = [{"role": role, "content": content} for role, content in turns]
        return msgspec.json.encode({"model": "demo", "messages": messages, "seed": number} | fields)

    def padding(self, words: int) -> str:
        said = " ".join(row["response"] for row in self.rows).split()
        return " ".join(random.Random(0).choices(said, k=words))

    async def ask(self, server: Server, body: bytes) -> list[float]:
        """Milliseconds from asking to each piece of the answer."""
        self.sent[server.url] += 1
        began = time.perf_counter()
        async with self.http.post(server.url + CHAT, data=body) as reply:
            reply.raise_for_status()
            return [(time.perf_counter() - began) * 1000 async for _ in reply.content.iter_any()]

    async def paced(
        self, server: Server, seconds: float, rate: float = RATE, **fields: Any
    ) -> list[list[float]]:
        began, asked = time.monotonic(), []
        for number in range(int(seconds * rate)):
            await asyncio.sleep(began + number / rate - time.monotonic())
            asked.append(asyncio.create_task(self.ask(server, self.body(**fields))))
        return await asyncio.gather(*asked)

    async def flat_out(self, server: Server, seconds: float, padding: str = "") -> float:
        async def connection() -> None:
            while time.monotonic() < began + seconds:
                await self.ask(server, self.body(padding))

        began, before = time.monotonic(), self.sent[server.url]
        await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))
        return (self.sent[server.url] - before) / (time.monotonic() - began)


def p99(values: list[float]) -> float:
    return sorted(values)[len(values) * 99 // 100]


async def latency(load: Load, targets: dict[str, Server]) -> None:
    print(f"\nLatency at {RATE} requests/s (LiteLLM, for which that is near its limit, at 20)")
    taken: dict[str, list[float]] = {name: [] for name in targets}
    for _ in range(ROUNDS):
        for name, server in targets.items():
            answers = await load.paced(server, load.seconds / ROUNDS, 20 if name == "litellm" else RATE)
            taken[name] += [pieces[-1] for pieces in answers]
    added = {name: median(times) - median(taken["direct"]) for name, times in taken.items()}
    for name, times in taken.items():
        ratio = added[name] / added["bare"]
        print(
            f"  {name:8} median {median(times):6.2f} ms, p99 {p99(times):6.2f}; "
            f"added {added[name]:6.2f} ms, {ratio:5.1f} x bare"
        )


async def throughput(load: Load, targets: dict[str, Server]) -> None:
    print(f"\nThroughput on {CONNECTIONS} connections")
    rates: dict[str, list[float]] = {name: [] for name in targets}
    costs: dict[str, list[float]] = {name: [] for name in targets}
    for _ in range(ROUNDS):
        for name, server in targets.items():
            cpu, sent = server.cpu_seconds(), load.sent[server.url]
            rates[name].append(await load.flat_out(server, load.seconds / ROUNDS))
            costs[name].append((server.cpu_seconds() - cpu) / (load.sent[server.url] - sent) * 1e6)
    for name in targets:
        rate, each = fmean(rates[name]), fmean(costs[name])
        ratio = rate / fmean(rates["bare"])
        print(f"  {name:8} {rate:6.0f} requests/s, {each:6.0f} us of CPU each, {ratio:.3f} of bare")


async def streams(load: Load, targets: dict[str, Server]) -> None:
    for at_once in STREAMS:
        await _streams(load, targets, at_once)


async def _streams(load: Load, targets: dict[str, Server], at_once: int) -> None:
    print(f"\n{at_once} streams at {TOKENS_A_SECOND} tokens/s, each replaced as it ends")
    tokens, rate = int(load.seconds * TOKENS_A_SECOND), at_once / load.seconds
    figures = {}
    for name, server in targets.items():
        if name != "litellm":
            cpu = server.cpu_seconds()
            answers = await load.paced(server, 3 * load.seconds, rate, stream=True, max_tokens=tokens)
            each = (server.cpu_seconds() - cpu) / (len(answers) * tokens) * 1e6
            first = [pieces[0] for pieces in answers[at_once:]]
            late = [pieces[-1] - (tokens - 1) / TOKENS_A_SECOND * 1000 for pieces in answers[:-at_once]]
            figures[name] = p99(first), each
            print(
                f"  {name:8} first token: median {median(first):6.2f} ms, p99 {p99(first):6.1f}; "
                f"last token late by: median {median(late):6.2f} ms, p99 {p99(late):6.1f}; "
                f"{each:.0f} us of CPU a token"
            )
    slower, dearer = (own / bare for own, bare in zip(figures["sidecar"], figures["bare"], strict=True))
    print(f"  the sidecar against bare: p99 of the first token {slower:.1f} x, CPU a token {dearer:.2f} x")


async def workers(load: Load, targets: dict[str, Server]) -> None:
    """With ordinary requests, the load and the model need much of a second core themselves."""
    for words in (0, WORKERS_PROMPT_WORDS):
        print(f"\nWorkers, with {words:,} more words in each prompt")
        for name in ("sidecar", "workers"):
            server, cpu, began = targets[name], targets[name].cpu_seconds(), time.monotonic()
            rate = await load.flat_out(server, load.seconds, load.padding(words))
            cores = (server.cpu_seconds() - cpu) / (time.monotonic() - began)
            print(f"  {name:8} {rate:6.0f} requests/s on {cores:.2f} cores, {cores / rate * 1e6:.0f} us each")


async def long_prompts(load: Load, targets: dict[str, Server]) -> None:
    print(f"\nOther streams' first token, while a prompt of {LONG_PROMPT_WORDS:,} words arrives each second")
    padding = load.padding(LONG_PROMPT_WORDS)
    for name, server in targets.items():
        if name != "litellm":
            short = load.paced(server, load.seconds, stream=True, max_tokens=1)
            answers, long = await asyncio.gather(short, load.paced(server, load.seconds, 1, padding=padding))
            first = [pieces[0] for pieces in answers]
            print(
                f"  {name:8} median {median(first):5.2f} ms, worst {max(first):5.1f}; "
                f"the long prompt itself {median(pieces[-1] for pieces in long):5.1f} ms"
            )


async def soak(load: Load, targets: dict[str, Server]) -> None:
    print("\nResident MiB after each round of plain and streamed requests")
    for name in ("sidecar", "serve"):
        sizes, server = [], targets[name]
        for _ in range(ROUNDS):
            await load.flat_out(server, load.seconds / 2)
            await load.paced(server, load.seconds / 2, stream=True, max_tokens=20)
            sizes.append(f"{server.resident_mib():.1f}")
        print(f"  {name:8} {', '.join(sizes)} after {load.sent[server.url]:,} requests")


STAGES = {stage.__name__: stage for stage in (latency, throughput, streams, workers, long_prompts, soak)}


async def measure(
    targets: dict[str, Server], rows: list[dict[str, Any]], given: argparse.Namespace
) -> Counter[str]:
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer sk-{servers.TOKEN}"}
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=4)  # LiteLLM closes one after 5 s.
    async with aiohttp.ClientSession(connector=connector, headers=headers) as http:
        load = Load(http, rows, given.seconds)
        for server in targets.values():
            await load.flat_out(server, WARM_UP_SECONDS)
        for stage in given.only.split(","):
            chosen = {name: it for name, it in targets.items() if name != "workers" or stage == "workers"}
            await STAGES[stage](load, chosen)
    return load.sent


def read_rows(data: Path | None) -> list[dict[str, Any]]:
    if data:
        return [json.loads(line) for line in (data / "traffic.jsonl").read_text().splitlines()]
    rng = random.Random(0)

    def prose(sentences: int) -> str:
        return " ".join(
            " ".join(rng.choices(WORDS.split(), k=12)).capitalize() + "." for _ in range(sentences)
        )

    return [{"query": prose(1), "context": [], "response": prose(6)} for _ in range(500)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--litellm", type=Path)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--only", default=",".join(STAGES))
    given = parser.parse_args()
    rows = read_rows(given.data)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "answers.json").write_text(json.dumps([row["response"] for row in rows]))
        with ExitStack() as stack:

            def start(command: list[Any], probe: str = "/health") -> Server:
                return stack.enter_context(started(command, probe, folder))

            model = start([*THIS, "model", folder / "answers.json"])
            ledger = start([*THIS, "ledger", folder / "sidecar.db"], "/healthz")
            targets = {
                "direct": model,
                "bare": start([*THIS, "bare", model.url]),
                "sidecar": start(servers.sidecar_command(model.url, ledger.url, folder)),
                "serve": start(servers.serve_command(model.url, folder)),
            }
            if "workers" in given.only:
                targets["workers"] = start(servers.sidecar_command(model.url, ledger.url, folder, workers=2))
            if given.litellm:
                command = servers.litellm_command(given.litellm, model.url, folder)
                targets["litellm"] = start(command, "/health/liveliness")
            sent = uvloop.run(measure(targets, rows, given))
        print()
        for name in ("sidecar", "serve"):
            with Ledger.open(folder / f"{name}.db") as book:
                answers = book.entries(servers.MODEL, kinds=[Answer])
                recorded = sum(entry.record.lane == "production" for entry in answers)
            sharing = [name, "workers"] if name == "sidecar" and "workers" in targets else [name]
            asked = sum(sent[targets[each].url] for each in sharing)
            print(f"{name}: {recorded:,} of {asked:,} answers are in the ledger")
            if recorded != asked:
                sys.exit(1)


if __name__ == "__main__":
    main()
