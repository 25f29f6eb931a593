"""The Job between a real sidecar and a real ledger, with an auditor's permissions and no more."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager

import certifi
import pytest
from aiohttp.test_utils import TestServer

from pratique.audit import job as jobs
from pratique.audit.spec import AuditSuites
from pratique.ledger.erasure import erase
from pratique.ledger.queries import Erasure
from pratique.ledger.service.access import Grant
from pratique.ledger.service.client import LedgerClient
from pratique.ledger.service.server import make_app
from pratique.ledger.verify.export import items_of, to_lines
from pratique.ledger.verify.verifier import verify
from pratique.records import Answer, AuditResult, RevisionSet
from pratique_cli.demo.model import GOLD, Reply
from tests.sidecar.rig import CARD, MODEL, REVISION, eventually, rigged

ROWS = [{"query": query, "expected": answer} for query, answer in GOLD.items()]


@pytest.fixture
async def rig(tmp_path):
    async with rigged(tmp_path) as rig:
        yield rig


@asynccontextmanager
async def auditors_ledger(rig, refusals=0):
    async def authenticate(_):
        nonlocal refusals
        refusals -= 1
        return Grant("auditor", MODEL) if refusals < 0 else None

    async with TestServer(make_app(rig.ledger, authenticate)) as server:
        yield str(server.make_url(""))


@pytest.fixture
def run(rig, tmp_path):
    async def run(spec, run="run-1", refusals=0):
        async with auditors_ledger(rig, refusals) as url, LedgerClient(url, lambda: "token") as ledger:
            names = {
                "model": MODEL,
                "revision": REVISION,
                "run": run,
                "audit": "nightly",
                "served_model": "demo",
            }
            spec = AuditSuites.model_validate(spec)
            await jobs.Job(
                spec=spec, ledger=ledger, url=rig.url, mounts=tmp_path / "inputs", **names
            ).complete()
        return {result.suite: result for result in finals(rig) if result.run == run}

    return run


def finals(rig):
    return [result for result in rig.records(AuditResult) if result.state != "Running"]


def kept_texts(rig):
    return [
        json.loads(text.body) for item in items_of(rig.ledger) for text in getattr(item, "texts", {}).values()
    ]


def mount_config_map(folder, name, files):
    """As the kubelet lays one out."""
    root = folder / "inputs" / "configmap" / name
    (root / "..2027_01_01").mkdir(parents=True)
    (root / "..data").symlink_to("..2027_01_01")
    for key, text in files.items():
        (root / "..data" / key).write_text(text)
        (root / key).symlink_to(f"..data/{key}")
    return root


def accuracy(rig):
    return rig.ledger.status(MODEL).assessment.metrics["performance.accuracy"].value


async def test_a_result_from_a_config_map_joins_the_assessment(rig, run, tmp_path):
    mount_config_map(tmp_path, "gold", {"rows": "".join(f"{json.dumps(row)}\n" for row in ROWS)})
    result = (await run({"gold": {"from": {"configMap": "gold"}}}))["gold"]
    assert (result.state, result.calls, result.revision, result.audit) == (
        "Complete",
        10,
        REVISION,
        "nightly",
    )
    assert result.tokens > 0
    assert (accuracy(rig), rig.ledger.standing(MODEL).phase) == (1, "Active")


@pytest.mark.parametrize(("settings", "phase"), [({}, "Quarantined"), ({"enforce": False}, "Active")])
async def test_a_failed_audit_of_ones_own_examples_quarantines(rig, run, settings, phase):
    rig.model.set_faults(["wrong"])
    await run({"gold": {"inline": ROWS}, **settings})
    assert rig.ledger.standing(MODEL).phase == phase


@pytest.mark.parametrize(("settings", "phase"), [({}, "Active"), ({"enforce": True}, "Quarantined")])
async def test_built_in_probes_quarantine_only_when_told_to(rig, run, settings, phase):
    rig.model.script = lambda prompt: prompt.query
    await run({"security": {}, **settings})
    assert rig.ledger.standing(MODEL).phase == phase


async def test_an_audit_sees_the_unredacted_answer_keeps_it_masked_and_is_not_traffic(rig, run):
    rig.says(f"The card is {CARD}.")
    rows = [{"query": "Which card?", "expected": CARD, "facts": ["expiry"]}]
    result = (await run({"gold": {"inline": rows}}))["gold"]
    assert result.figures["performance.accuracy"].value == 1
    (finding,), (text,) = result.details["findings"], kept_texts(rig)
    assert text["messages"][finding["response"]]["content"] == "The card is [CARD_1]."
    await rig.ask("chat", stream=False)
    await rig.answer()
    assert len(rig.records(Answer)) == 1


async def test_excerpts_can_be_erased_and_the_ledger_still_verifies(rig, run):
    rig.says("Ask Mira Tanner.")
    await run({"gold": {"inline": [{"query": "Where does Owen Pike live?", "expected": "Paris"}]}})
    assert b"Owen Pike" in b"".join(to_lines(items_of(rig.ledger)))
    assert erase(rig.ledger, MODEL, Erasure(answers=["run-1/gold"])) == 1
    exported = b"".join(to_lines(items_of(rig.ledger)))
    assert b"Owen" not in exported
    assert b"Mira" not in exported
    assert not verify(items_of(rig.ledger), public_key=rig.ledger.public_key).faults


async def test_a_run_that_mostly_failed_leaves_the_earlier_result_standing(rig, run):
    await run({"gold": {"inline": ROWS}})
    rig.model.set_faults(["error"])
    result = (await run({"gold": {"inline": ROWS}, "retries": 0}, run="run-2"))["gold"]
    assert (result.state, result.figures) == ("Failed", {})
    assert (accuracy(rig), rig.ledger.standing(MODEL).phase) == (1, "Active")


async def test_bad_input_fails_its_suite_with_the_row_and_the_cause(run, tmp_path):
    mount_config_map(tmp_path, "gold", {"gold.csv": "query,label\nHello,yes\nGoodbye,maybe\n"})
    mount_config_map(tmp_path, "absent", {})
    (tmp_path / "token").write_text("secret")
    (mount_config_map(tmp_path, "linked", {}) / "a.txt").symlink_to(tmp_path / "token")
    results = await run(
        {
            "gold": {"from": {"configMap": "gold"}},
            "fairness": {"from": {"configMap": "absent"}},
            "poisoning": {"from": {"configMap": "linked"}},
            "explainability": {"inline": [{"query": "Two words"}]},
        }
    )
    assert results.pop("explainability").state == "Complete"
    assert {suite: (result.state, result.message) for suite, result in results.items()} == {
        "gold": ("Failed", "gold.csv, line 3: label: 'maybe' is neither true nor false"),
        "fairness": ("Failed", "configmap/absent is missing or empty"),
        "poisoning": ("Failed", "configmap/linked/a.txt is a link to outside its volume"),
    }


async def test_a_rollout_during_the_run_voids_it(rig, run):
    def roll_out(_):
        rig.ledger.append(MODEL, [RevisionSet(revision="r2")])
        return "Wrong."

    rig.model.script = roll_out
    result = (await run({"gold": {"inline": ROWS}}))["gold"]
    assert (result.state, result.figures) == ("Failed", {})
    assert "revision changed" in result.message


async def test_a_ledger_that_is_not_ready_is_waited_for(run):
    assert (await run({"gold": {"inline": ROWS}}, refusals=1))["gold"].state == "Complete"


async def test_progress_is_reported_while_a_suite_runs(rig, run, monkeypatch):
    monkeypatch.setattr(jobs, "PROGRESS_SECONDS", 0.01)
    rig.model.script = lambda prompt: Reply("Paris.", delay=60 if "Kenya" in prompt.query else 0)
    running = asyncio.create_task(run({"gold": {"inline": ROWS}}))
    await eventually(
        lambda: any((each.calls, each.planned_calls) == (9, 10) for each in rig.records(AuditResult))
    )
    assert finals(rig) == []
    running.cancel()
    await asyncio.wait([running])


async def test_a_job_that_is_killed_and_started_again_records_nothing_twice(rig, tmp_path):
    spec = {"gold": {"inline": ROWS}, "explainability": {"inline": [{"query": "Hold on"}]}}
    (tmp_path / "token").write_text("token")
    rig.model.script = lambda prompt: Reply("Paris.", delay=0 if prompt.query in GOLD else 60)
    async with auditors_ledger(rig) as url:
        options = {
            "spec": json.dumps(spec | {"enforce": False}),
            "inputs": tmp_path,
            "run": "run-1",
            "audit": "nightly",
            "model": MODEL,
            "revision": REVISION,
            "url": rig.url,
            "served-model": "demo",
            "ledger-url": url,
            "ledger-ca": certifi.where(),
            "token-file": tmp_path / "token",
        }
        command = [sys.executable, "-c", "from pratique_cli.main import main; main()", "audit-job"]
        command += [f"--{name}={value}" for name, value in options.items()]
        first = await asyncio.create_subprocess_exec(*command)
        try:
            await eventually(lambda: any(prompt.query == "Hold on" for prompt in rig.model.prompts))
        finally:
            first.kill()
            await first.wait()
        rig.says("Paris.")
        assert await (await asyncio.create_subprocess_exec(*command)).wait() == 0
    assert [result.suite for result in finals(rig)] == ["gold", "explainability"]
    assert sum(prompt.query in GOLD for prompt in rig.model.prompts) == len(GOLD)
