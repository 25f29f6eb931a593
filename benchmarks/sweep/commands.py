"""The command line, on files and on a ledger file. Each time includes starting Python."""

import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial

import httpx

from benchmarks.sweep import Timings
from benchmarks.sweep.workload import SUITES, Workload
from benchmarks.timing import seconds, until
from pratique.ledger.book import Ledger
from pratique.records import Answer, Judgement
from pratique_cli.demo.clusters.network import free_port

PRATIQUE = (sys.executable, "-m", "pratique_cli")
EVIDENCE = (
    "status",
    "explain main",
    "traces main --text",
    "regression main",
    "report main",
    "report --fleet",
    "baseline main",
)
LIFECYCLE = (
    "quarantine main --reason Timed",
    "readmit main --reason Timed --wait",
    "approve main --key key --yes",
)


def timed(work: Workload, line: str, env: Mapping[str, str] | None = None, repeats: int = 1) -> float:
    """Exit status 1 is a check that failed, which is a result. Any other fault ends the benchmark."""

    def run() -> None:
        with (work.folder / "output").open("wb") as output:
            done = subprocess.run(
                [*PRATIQUE, *line.split()], cwd=work.folder, env=env, stdout=output, stderr=subprocess.PIPE
            )
        if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
            raise RuntimeError(f"pratique {line}: {done.stderr.decode()}")

    return seconds(run, repeats)


def fill_ledger(work: Workload) -> float:
    """Gives the time of scoring the log into it. One answer in 20 then gets a judge's verdict."""
    took = timed(work, "score log.jsonl --ledger ledger.db --profile profile.json --model main")
    with Ledger.open(work.folder / "ledger.db") as ledger:
        answers = [entry.record.id for entry in ledger.entries("main", kinds=[Answer])]
        verdicts = (
            Judgement(answer=answer, judge="judge", fingerprint=f"prompt-{n % 2}", score=3 + n % 3)
            for n, answer in enumerate(answers[::20])
        )
        ledger.append("main", verdicts)
    return took


def title(line: str) -> str:
    return f"`{line.partition(' main')[0]}`"


@contextmanager
def serving(work: Workload, upstream: str) -> Iterator[httpx.Client]:
    port = free_port()
    line = f"serve --upstream {upstream} --port {port} --ledger ledger.db --profile profile.json --model main"

    def is_ready() -> bool:
        with suppress(httpx.TransportError):
            return client.get("/healthz").is_success
        return False

    with (
        subprocess.Popen([*PRATIQUE, *line.split()], cwd=work.folder, stderr=subprocess.DEVNULL) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        try:
            until(is_ready, patience=60)
            yield client
        finally:
            server.terminate()


def timings(work: Workload, url: str) -> Timings:
    time = partial(timed, work)
    for line in ("--help", "crds", "vendors"):
        yield title(line), time(line, repeats=3)
    yield "`models`", time(f"models --url {url}", repeats=3)
    yield "`score`", time("score log.jsonl --json")
    yield "`score --each`", time("score log.jsonl --each --json")
    yield "`score`, passages in the prompt", time("score pasted.jsonl --json")
    yield "`score`, every answer a loop", time("score broken.jsonl --json")
    yield "`score --ledger`", fill_ledger(work)
    yield "`compare`, two logs", time("compare log.jsonl after.jsonl --html comparison.html")
    yield "`compare`, two URLs", time(f"compare {url} {url} --prompts prompts.jsonl")
    yield from _on_a_review(work)
    yield from _on_the_ledger(work, url)
    yield from _on_a_server(work, f"--url {url} --model demo")


def _on_a_review(work: Workload) -> Timings:
    time, ledger = partial(timed, work), "--ledger reviews.db"
    yield (
        "`score`, a doubtful card in each answer",
        time(f"score doubtful.jsonl --profile profile.json {ledger}"),
    )
    yield "`review`", time(f"review default --json {ledger}", repeats=3)
    yield "`review --dismiss`", time(f"review default --dismiss --reason Timed {ledger}")


def _on_the_ledger(work: Workload, url: str) -> Timings:
    time = partial(timed, work)
    for line in EVIDENCE:
        yield title(line), time(f"{line} --ledger ledger.db", repeats=3)
    yield "`ledger erase`", time("ledger erase ledger.db --caller caller-1")
    yield "`ledger export`", time("ledger export ledger.db --text")
    (work.folder / "output").rename(work.folder / "export.jsonl")
    yield "`ledger verify`", time("ledger verify export.jsonl")
    yield "`ledger import`", time("ledger import export.jsonl copy.db")
    with serving(work, url) as client:
        for line in LIFECYCLE:
            yield title(line), time(f"{line} --ledger ledger.db")
        until(lambda: client.post("/v1/completions", json={"prompt": "Hello"}).is_success, patience=10)


def _on_a_server(work: Workload, server: str) -> Timings:
    time = partial(timed, work)
    for suite in SUITES:
        yield f"`audit {suite}`", time(f"audit {suite} {work.input_of(suite)} {server}")
    yield "`judge calibrate`", time(f"judge calibrate cases.jsonl {server}")
    yield "`study variants`", time(f"study variants study/template.json {server} --out variants.json")
    inputs = "study/template.json --documents study --axes study/axes.toml"
    yield "`study run`", time(f"study run {inputs} {server} --out results")
    for step in ("analyze", "report"):
        yield f"`study {step}`", time(f"study {step} results")
