"""One ledger process: intake over HTTP, verification, start-up, traces and the report.

python -m benchmarks.ledger [--records 1000000] [--only sqlite,postgresql] [--data FOLDER]

Intake is shown beside a bare SQLite table that commits the same batches as durably. The PostgreSQL
server is started here, and shares the machine. With --data it also stores the answers of traffic.jsonl as a
sidecar would record them with every id, a GPU meter and the assessor, and gives their size.
"""

import argparse
import asyncio
import logging
import multiprocessing
import random
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from uuid import UUID

import msgspec
from aiohttp import web

from benchmarks.timing import seconds
from pratique.interaction import Interaction
from pratique.ledger import retention
from pratique.ledger.book import Ledger
from pratique.ledger.keys import LedgerKey
from pratique.ledger.queries import TraceQuery
from pratique.ledger.queries.traces import find_traces
from pratique.ledger.service.access import shared_secret
from pratique.ledger.service.client import LedgerClient
from pratique.ledger.service.messages import Batch
from pratique.ledger.service.server import make_app
from pratique.ledger.verify.export import items_of, to_lines
from pratique.ledger.verify.sources import verify_source
from pratique.profile import Profile
from pratique.profile.spec import Cost
from pratique.records import Evidence, Judgement, Measured, ProfileSet, RevisionSet
from pratique.records.measurements import Measurement
from pratique.report import ReportQuery, render
from pratique.score.costs import add_costs
from pratique.score.scorer import Scorer
from pratique_cli.demo.clusters.network import free_port
from pratique_cli.demo.replies import HELPFUL
from tests.ledger.postgres import postgres

MODEL = "bank/support"
BATCH = 200
SMALL_BATCH = 25
SIDECARS = 4
BARE_BATCHES = 200
PRICES = {"inputPerMillion": 0.15, "outputPerMillion": 0.6, "parameters": 8e9}
COSTS = Cost.model_validate({"models": {"*": PRICES}, "gridGramsPerKwh": 233})


def batches(stream: str, records: int) -> Iterator[bytes]:
    """Real measurements under fresh ids, with one answer in 50 keeping its text and one in 20 judged."""
    rng, scorer = random.Random(stream), Scorer(Profile())
    scored = [
        scorer.score(Interaction(query=f"How, {text}?", response=text, context=[text])) for text in HELPFUL
    ]
    for number in range(1, records // BATCH + 1):
        made: list[Evidence] = []
        texts = {}
        while len(made) < BATCH:
            answer, exchange = rng.choice(scored)
            answer = msgspec.structs.replace(
                answer,
                id=rng.randbytes(12).hex(),
                caller=str(rng.randrange(5000)),
                prompt=rng.randbytes(12).hex(),
                fingerprint=f"prompt-{rng.randrange(5)}",
                group=rng.choice("abcd"),
                revision="r1",
                timestamp=time.time(),
                stream=stream,
                number=number * BATCH + len(made),
                words=rng.randrange(400),
                input_tokens=rng.randrange(3000),
                output_tokens=rng.randrange(500),
                guard="flag" if rng.random() < 0.01 else "pass",
                latency_ms=rng.lognormvariate(6, 0.5),
            )
            made.append(answer)
            if exchange and rng.random() < 0.02:
                texts[answer.id] = exchange
            if len(made) < BATCH and rng.random() < 0.05:
                made.append(
                    Judgement(answer=answer.id, judge="judge", revision="r1", score=rng.randint(1, 5))
                )
        yield msgspec.json.encode(Batch(stream=stream, number=number, records=made, texts=texts))


def sidecar_batches(rows: Path, answers: int) -> Iterator[Batch]:
    """Two sidecars' batches at 50 answers a second, from 100,000 callers. The assessor reads one in ten."""
    rng, scorer, now = random.Random(1), Scorer(Profile()), time.time()
    given = [msgspec.json.decode(line) for line in rows.read_bytes().splitlines()]
    scored = [
        scorer.score(
            Interaction(query=row["query"], response=row["response"], context=row.get("context", []))
        )[0]
        for row in given
    ]
    streams = [rng.randbytes(8).hex() for _ in range(2)]
    for number in range(answers // SMALL_BATCH):
        stream, made = streams[number % 2], list[Evidence]()
        for place in range(SMALL_BATCH):
            now += rng.expovariate(50)
            took, watts, share = rng.lognormvariate(0, 0.6), rng.uniform(250, 650), rng.uniform(0.05, 0.3)
            metered = {
                "energy_kwh": watts * took * share / 3.6e6,
                "gpu_seconds": took * share,
                "power_watts": watts,
                "gpu_utilisation": rng.uniform(0.5, 1),
            }
            stamp = {
                "id": rng.randbytes(8).hex() + stream[::2],
                "caller": str(rng.randrange(100_000)),
                "identified": True,
                "session": rng.randbytes(6).hex(),
                "prompt": rng.randbytes(12).hex(),
                "fingerprint": "c3554f08f500",
                "revision": "r1",
                "timestamp": round(now - took, 3),
            }
            answer = msgspec.structs.replace(
                rng.choice(scored),
                **stamp,
                **{name: float(f"{figure:.3g}") for name, figure in metered.items()},
                stream=stream,
                number=number // 2 * SMALL_BATCH + place + 1,
                trace_id=rng.randbytes(16).hex(),
                request_id=str(UUID(bytes=rng.randbytes(16), version=4)),
                guard="pass",
                latency_ms=round(took * 1000, 2),
                input_tokens=rng.randrange(3000),
                output_tokens=rng.randrange(500),
            )
            add_costs(answer, Interaction(query="", response=""), COSTS)
            made.append(answer)
            if rng.random() < 0.1:
                values = {"ux.toxic_flag_rate": 0, "ux.toxicity": round(rng.random() ** 6, 4)}
                made.append(Measured(**stamp, measurements=[Measurement(values, check="toxicity")]))
        yield Batch(stream=stream, number=number + 1, records=made)


def serve(where: str, key_file: Path, port: int) -> None:
    with Ledger.open(where, key=LedgerKey.read(key_file)) as ledger:
        web.run_app(make_app(ledger, shared_secret("token")), host="127.0.0.1", port=port, print=None)


async def intake(port: int, streams: list[list[bytes]]) -> float:
    async with LedgerClient(f"http://127.0.0.1:{port}", lambda: "token") as client:
        await anext(client.watch_fence(MODEL))

        async def ship(stream: list[bytes]) -> None:
            for batch in stream:
                await client.ship(MODEL, batch)

        began = time.perf_counter()
        await asyncio.gather(*map(ship, streams))
        return time.perf_counter() - began


def bare_rate(folder: Path, stream: list[bytes]) -> float:
    database = sqlite3.connect(folder / "bare.db")
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE records (body)"
    )
    began = time.perf_counter()
    for batch in stream:
        with database:
            bodies = [(msgspec.json.encode(record),) for record in msgspec.json.decode(batch)["records"]]
            database.executemany("INSERT INTO records VALUES (?)", bodies)
    return len(stream) * BATCH / (time.perf_counter() - began)


def measure_reads(where: str, key: LedgerKey, folder: Path, *, whole: bool) -> None:
    with Ledger.open(where, key=key) as ledger:
        start_up = seconds(lambda: ledger.fence(MODEL))
        records = ledger.heads()[0].seq
        print(f"At {records:,} records: first fence after a restart, {start_up * 1000:.0f} ms")
        if not whole:
            return
        queries = {
            "no filter": TraceQuery(),
            "a rare result": TraceQuery(guard="flag"),
            "a violation that never happened": TraceQuery(violation="pii.card"),
            "a low score for one prompt": TraceQuery(max_score=1, fingerprint="prompt-1"),
            "three filters and a time": TraceQuery(
                guard="flag", max_score=2, fingerprint="prompt-1", until=time.time() - 5
            ),
        }
        for name, query in queries.items():
            took = seconds(partial(find_traces, ledger, MODEL, query))
            print(f"  traces, {name}: {took * 1000:.0f} ms")
        print(f"  report: {seconds(lambda: render(ledger, MODEL, ReportQuery())):.1f} s")
        export = folder / "export.jsonl"
        with export.open("wb") as file:
            took = seconds(lambda: file.writelines(to_lines(items_of(ledger))))
        print(f"  export: {records / took:,.0f} a second")
    for name, source, replay in (
        ("database", where, False),
        ("export", str(export), False),
        ("replay", str(export), True),
    ):
        took = seconds(
            lambda source=source, replay=replay: print(*verify_source(source, replay=replay).faults, end="")
        )
        print(f"  verify, {name}: {records / took:,.0f} a second")


def measure(where: str, folder: Path, total: int) -> None:
    key, port = LedgerKey.read_or_create(folder / "key"), free_port()
    with Ledger.open(where, key=key) as ledger:
        ledger.append(MODEL, [ProfileSet(name="generic", spec={}), RevisionSet(revision="r1")])
    for part, records in enumerate((total // 10, total * 9 // 10)):
        streams = [list(batches(f"{part}-{n}", records // SIDECARS)) for n in range(SIDECARS)]
        server = multiprocessing.get_context("spawn").Process(
            target=serve, args=(where, folder / "key", port)
        )
        server.start()
        try:
            rate = sum(map(len, streams)) * BATCH / asyncio.run(intake(port, streams))
        finally:
            server.terminate()
            server.join()
        bare = bare_rate(Path(tempfile.mkdtemp(dir=folder)), streams[0][:BARE_BATCHES])
        print(f"Intake: {rate:,.0f} records a second, {rate / bare:.2f} of a bare table's {bare:,.0f}")
        measure_reads(where, key, folder, whole=part == 1)


def show_sizes(file: Path) -> None:
    database = sqlite3.connect(file)
    sizes = dict(database.execute("SELECT name, sum(pgsize) FROM dbstat GROUP BY name"))
    text = sum(size for name, size in sizes.items() if "texts" in name or "pieces" in name)
    with Ledger.open(file, create=False) as ledger:
        answers = ledger.current_reading(MODEL, time.time()).totals.answers
    rest = sum(sizes.values()) - text  # Free pages are used again.
    print(f"On disk: {rest / answers:.0f} bytes an answer, and {text / answers:.0f} of kept text")


def show_sidecar_sizes(file: Path, rows: Path, answers: int) -> None:
    with Ledger.open(file) as ledger:
        ledger.append(MODEL, [ProfileSet(name="generic", spec={}), RevisionSet(revision="r1")])
        for batch in sidecar_batches(rows, answers):
            ledger.ingest(MODEL, batch)
    print("With every id, a GPU meter, costs and the assessor")
    show_sizes(file)
    with Ledger.open(file) as ledger:
        retention.compact(ledger, MODEL, time.time() + 2 * retention.COMPACT_AFTER_DAYS * retention.DAY)
    print("The same, once they are old")
    show_sizes(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--only", default="sqlite,postgresql")
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    logging.getLogger("pratique.ledger.service.client").setLevel(logging.ERROR)
    for store in options.only.split(","):
        print(store)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            if store == "sqlite":
                measure(str(folder / "ledger.db"), folder, options.records)
                show_sizes(folder / "ledger.db")
                if options.data:
                    rows = options.data / "traffic.jsonl"
                    show_sidecar_sizes(folder / "sidecars.db", rows, min(options.records, 100_000))
            else:
                with postgres(folder / "postgres", fsync="on") as new_database:
                    measure(new_database(), folder, options.records)


if __name__ == "__main__":
    main()
