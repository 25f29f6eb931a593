import asyncio
import socket

import aiohttp
import msgspec
import openai
import pytest

from pratique.ledger.service.client import LedgerClient
from pratique.ledger.service.messages import Fence
from pratique.records import Hold, Ingress
from pratique.sidecar import gate_state, service
from pratique.sidecar.fence import closure, is_withheld
from pratique.sidecar.relay.exposure import exposed_address
from pratique.sidecar.routing import FENCE_FILE, ROUTING_FILE, Routing
from pratique_cli.demo.model import DemoModel, Reply
from tests.sidecar.rig import CHAT, chat, eventually, sidecar_on

QUARANTINE = Hold(cause="manual", reason="Testing")


def fence(phase="Active", **fields):
    return Fence(phase=phase, profile_name="test", profile={}, revision="r1", **fields)


CLOSED = fence("Quarantined", incident="a1", barred=["r1"])
ON_PROBATION = fence("Probation", incident="a1", attempt="first")


@pytest.mark.parametrize(
    ("ledger", "copy", "lane", "revision", "code"),
    [
        (None, None, "production", "r1", "gate_unknown"),
        (None, fence(), "production", "r1", None),
        (fence(), None, "production", "r1", None),
        (CLOSED, fence(), "production", "r1", "model_quarantined"),
        (fence(), CLOSED, "production", "r1", "model_quarantined"),
        (fence(lifted=["a1"]), CLOSED, "production", "r1", None),
        (fence(lifted=["b2"]), CLOSED, "production", "r1", "model_quarantined"),
        (CLOSED, fence(lifted=["a1"]), "production", "r1", "model_quarantined"),
        (fence(barred=["r0"]), None, "production", "r0", "model_quarantined"),
        (fence(), fence(barred=["r0"]), "production", "r0", "model_quarantined"),
        (fence(barred=["r0"]), None, "production", "r1", None),
        (ON_PROBATION, None, "production", "r1", "model_quarantined"),
        (ON_PROBATION, CLOSED, "probation", "r1", None),
        (ON_PROBATION, None, "probation", "r0", "not_on_probation"),
        (CLOSED, ON_PROBATION, "probation", "r1", "not_on_probation"),
    ],
)
def test_closed_in_either_source_wins_unless_the_ledger_lifted_it(ledger, copy, lane, revision, code):
    assert getattr(closure(ledger, copy, lane, revision), "code", None) == code


@pytest.mark.parametrize(
    ("ledger", "copy", "revision", "expected"),
    [
        (None, fence(), "r1", False),
        (None, fence(), "r2", True),
        (None, fence(serving="r0", withheld=["r1"]), "r0", False),
        (None, fence(serving="r0", withheld=["r1"]), "r1", True),
        (fence(), fence(withheld=["r1"]), "r1", False),
        (fence(withheld=["r1"]), fence(), "r1", True),
    ],
)
def test_a_copy_from_before_a_release_does_not_admit_its_candidate(ledger, copy, revision, expected):
    assert is_withheld(ledger, copy, revision) == expected


async def test_a_closing_gate_refuses_new_requests_and_those_in_flight(rig):
    rig.model.script = lambda asked: Reply(
        "One two", **{"pace" if asked.body.get("stream") else "delay": 600}
    )
    async with rig.openai() as client:
        waiting = asyncio.create_task(client.chat.completions.create(**chat()))
        stream = await client.chat.completions.create(**chat(stream=True))
        await anext(stream)
        await eventually(lambda: len(rig.model.prompts) == 2)
        await rig.control(QUARANTINE)
        for refused in (waiting, anext(stream), client.chat.completions.create(**chat())):
            with pytest.raises(openai.APIError, match="quarantined") as raised:
                await refused
            assert raised.value.code == "model_quarantined"
    assert raised.value.status_code == 503
    assert [answer.cancelled for answer in await rig.answers(2)] == [True, True]
    await eventually(lambda: rig.model.abandoned == 2)
    assert await rig.get(f"{rig.admin}/drain") == (200, "drained")


async def test_with_no_ledger_the_copy_rules_and_a_damaged_one_opens_nothing(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(gate_state, "LEDGER_HEAD_START_SECONDS", 0)
    monkeypatch.setattr(service, "FLUSH_SECONDS", 0)
    model = DemoModel()
    async with (
        model.serving() as upstream,
        LedgerClient(upstream, str) as no_ledger,
        sidecar_on(no_ledger, upstream=upstream, spool_dir=tmp_path, config_dir=tmp_path) as (
            sidecar,
            url,
            admin,
        ),
        aiohttp.ClientSession() as http,
    ):

        async def status():
            async with http.post(url + CHAT, json=chat(model="large")) as response:
                return response.status

        assert [await status(), (await http.get(f"{admin}/readyz")).status] == [503, 503]
        assert (await http.get(f"{admin}/livez")).status == 200
        (tmp_path / ROUTING_FILE).write_bytes(
            msgspec.json.encode(Routing(served_model="small", aliases=["large"]))
        )
        (tmp_path / FENCE_FILE).write_bytes(msgspec.json.encode(fence()))
        await eventually(lambda: sidecar.readiness().status == 200)
        assert (await status(), model.prompts[0].body["model"]) == (200, "small")
        (tmp_path / FENCE_FILE).write_bytes(msgspec.json.encode(CLOSED))
        await eventually(lambda: sidecar.gate.closure)
        (tmp_path / FENCE_FILE).write_text('{"phase": "Active"')
        await eventually(lambda: "truncated" in caplog.text)
        assert [await status(), (await http.get(f"{admin}/readyz")).status] == [503, 200]


async def test_the_sidecar_is_ready_only_while_its_model_is(start):
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        rig = await start(upstream=f"http://127.0.0.1:{port}")
        assert await rig.get(f"{rig.admin}/readyz") == (503, "the model server is not ready")
        async with DemoModel().serving(port=port):
            await eventually(lambda: rig.sidecar.readiness().status == 200)
        assert (await rig.post(chat())).status == 502
        await eventually(lambda: rig.sidecar.readiness().status == 503)
    assert ((await rig.answer()).outcome, rig.records(Ingress)[-1].exposed) == ("failed", "")


@pytest.mark.parametrize(("host", "exposed"), [("127.0.0.1", ""), ("0.0.0.0", "0.0.0.0")])
def test_a_model_that_listens_beyond_loopback_is_noticed(host, exposed):
    with socket.create_server((host, 0)) as listener:
        assert exposed_address(listener.getsockname()[1]) == exposed


async def test_a_drain_sends_clients_elsewhere_and_waits_for_the_last_request(rig, monkeypatch):
    monkeypatch.setattr(service, "QUIET_SECONDS", 0)
    rig.model.script = lambda asked: Reply("Done.", delay=600 if asked.query == "Slow" else 0)
    slow = asyncio.create_task(rig.post(chat("Slow")))
    await eventually(lambda: rig.model.prompts)
    drain = asyncio.create_task(rig.get(f"{rig.admin}/drain"))
    await eventually(lambda: rig.sidecar.relay.draining)
    assert ((await rig.post(chat())).headers["Connection"], drain.done()) == ("close", False)
    slow.cancel()
    await drain
    assert "Connection" not in (await rig.post(chat())).headers
