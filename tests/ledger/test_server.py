import asyncio
from threading import Event
from unittest.mock import Mock

import pytest
from aiohttp.test_utils import TestClient, TestServer
from sqlalchemy.exc import TimeoutError as PoolTimeout

from pratique.ledger.fold_cache import CachedFold
from pratique.ledger.service import background, tickets
from pratique.ledger.service.access import Grant, shared_secret
from pratique.ledger.service.client import LedgerClient, LedgerRefused, LedgerUnavailable
from pratique.ledger.service.messages import Batch
from pratique.ledger.service.server import RUNNER, make_app
from pratique.records import AuditResult, Hold
from pratique.records.replays import ReplayOrder
from tests.gate.chain import leak
from tests.ledger.records import MODEL, answers, begin
from tests.waiting import eventually

GRANTS = {
    "operator": Grant("operator"),
    "sidecar": Grant("sidecar", MODEL),
    "probation": Grant("sidecar", MODEL, "probation"),
    "neighbour": Grant("sidecar", "bank/other"),
    "auditor": Grant("auditor", MODEL),
    "reader": Grant("reader", "bank"),
    "outsider": Grant("reader", "shop"),
}
RESULT = AuditResult(run="one", audit="nightly", suite="gold", state="Complete")


@pytest.fixture
async def connect(ledger):
    async def authenticate(token):
        return GRANTS.get(token)

    begin(ledger)
    async with TestServer(make_app(ledger, authenticate)) as server:
        yield lambda token: LedgerClient(str(server.make_url("")), lambda: token)


def batch(records, stream="pod"):
    return Batch(stream=stream, number=1, records=records)


async def test_a_chain_that_takes_long_to_read_holds_up_no_other(ledger, reopen, monkeypatch):
    for model in (MODEL, "bank/other"):
        begin(ledger, model, revision=model)
    ledger.append(MODEL, answers(10))
    restarted, may_end, catch_up = reopen(), Event(), CachedFold.catch_up

    def slowly(cached, connection, head):
        assert head.model != MODEL or may_end.wait(60)
        catch_up(cached, connection, head)

    monkeypatch.setattr(CachedFold, "catch_up", slowly)
    monkeypatch.setattr(background, "LONG_CHAIN", 10)
    async with (
        TestServer(make_app(restarted, shared_secret("token"))) as server,
        LedgerClient(str(server.make_url("")), lambda: "token") as client,
    ):
        waiting = asyncio.create_task(client.standing(MODEL))
        await eventually(lambda: server.app[RUNNER]._loads)
        await client.ship("bank/other", batch(answers(12, revision="bank/other", **leak())))
        assert ((await client.standing("bank/other")).phase, waiting.done()) == ("Quarantined", False)
        may_end.set()
        assert (await waiting).phase == "Active"


async def test_each_token_can_do_its_own_job_and_nothing_else(connect):
    calls = {
        "answer": lambda client: client.ship(MODEL, batch(answers(1))),
        "probation answer": lambda client: client.ship(MODEL, batch(answers(1, lane="probation"))),
        "audit": lambda client: client.ship(MODEL, batch([RESULT])),
        "control": lambda client: client.control(MODEL, []),
        "control answer": lambda client: client.ship(MODEL, batch(answers(1, lane="control"))),
        "replay": lambda client: client.next_prompt(
            MODEL, ReplayOrder(id="a", lane="probation", revision="r1")
        ),
        "control prompt": lambda client: client.next_prompt(
            MODEL, ReplayOrder(id="a", lane="control", revision="r1")
        ),
        "ticket": lambda client: client.ticket(MODEL),
        "read": lambda client: client.standing(MODEL),
    }
    allowed = {}
    for token in GRANTS:
        async with connect(token) as client:
            ends = await asyncio.gather(*(call(client) for call in calls.values()), return_exceptions=True)
        assert not any(isinstance(end, LedgerUnavailable) for end in ends)
        allowed[token] = {
            name for name, end in zip(calls, ends, strict=True) if not isinstance(end, Exception)
        }
    assert allowed == {
        "operator": set(calls),
        "sidecar": {"answer", "control answer", "control prompt"},
        "probation": {"probation answer", "replay"},
        "neighbour": set(),
        "auditor": {"audit", "ticket"},
        "reader": {"read"},
        "outsider": set(),
    }


async def test_a_pod_cannot_smuggle_a_control_record_into_a_batch(connect, ledger):
    async with connect("sidecar") as client:
        with pytest.raises(LedgerRefused, match="400"):
            await client.ship(MODEL, batch([Hold(cause="manual", reason="mischief")]))
    assert ledger.standing(MODEL).phase == "Active"


async def test_an_unknown_token_is_told_to_try_again(connect):
    async with connect("stranger") as client:
        with pytest.raises(LedgerUnavailable, match="401"):
            await client.ship(MODEL, batch(answers(1)))


async def test_replicas_feed_one_gate_and_a_watcher_hears_it_close(connect):
    async with connect("sidecar") as client:
        fences = client.watch_fence(MODEL)
        assert (await anext(fences)).phase == "Active"
        closing = asyncio.ensure_future(anext(fences))
        for replica in range(4):
            await client.ship(MODEL, batch(answers(3, **leak()), f"pod-{replica}"))
        assert (await closing).phase == "Quarantined"


async def test_a_watcher_hears_of_what_another_process_wrote(connect, reopen):
    async with connect("sidecar") as client:
        fences = client.watch_fence(MODEL)
        await anext(fences)
        reopen().append(MODEL, [Hold(cause="manual", reason="complaint")])
        assert (await anext(fences)).phase == "Quarantined"


def test_a_ticket_is_good_for_one_model_and_one_day(ledger):
    ticket, key = tickets.issue(ledger.key, MODEL, 0), ledger.public_key
    assert tickets.is_valid(ticket, MODEL, key, 86_399)
    assert not tickets.is_valid(ticket, MODEL, key, 86_401)
    assert not tickets.is_valid(ticket, "bank/other", key, 0)
    assert not any(tickets.is_valid(bad, MODEL, key, 0) for bad in ("", "9" + ticket, "é.é", "1.!"))


@pytest.mark.parametrize("fault", [PoolTimeout("QueuePool limit reached"), KeyError("a bug")])
async def test_a_fault_in_the_change_notifier_shows_in_health_and_does_not_end_it(
    ledger, reopen, monkeypatch, fault
):
    async def health():
        return [(await http.get(path)).status for path in ("/livez", "/readyz", "/healthz")]

    async def is_health(*statuses):
        return await health() == list(statuses)

    begin(ledger)
    async with TestClient(TestServer(make_app(ledger, shared_secret("token")))) as http:
        change = http.app[RUNNER].next_change(MODEL)
        with monkeypatch.context() as broken:
            broken.setattr(ledger, "positions", Mock(side_effect=fault))
            await eventually(lambda: is_health(200, 503, 503))
        reopen().append(MODEL, [Hold(cause="manual", reason="complaint")])
        await eventually(change.is_set)
        await eventually(lambda: is_health(200, 200, 200))
