"""Several replicas on one PostgreSQL, directly and behind PgBouncer."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import pytest
from aiohttp.test_utils import TestServer

from pratique.gate.fold import Fold
from pratique.ledger import retention
from pratique.ledger.book import Ledger
from pratique.ledger.erasure import erase
from pratique.ledger.keys import LedgerKey
from pratique.ledger.queries import Erasure
from pratique.ledger.service.access import shared_secret
from pratique.ledger.service.background import LedgerRunner
from pratique.ledger.service.client import LedgerClient
from pratique.ledger.service.messages import Batch
from pratique.ledger.service.peers import Peers
from pratique.ledger.service.server import make_app
from pratique.ledger.verify.sources import verify_source
from pratique.records import Answer, Hold, ProfileSet
from pratique_cli.demo.clusters.network import free_port
from tests.gate.chain import START
from tests.ledger.postgres import pgbouncer
from tests.ledger.records import MODEL, answers, exchange, whole_life
from tests.waiting import eventually

pytestmark = pytest.mark.parametrize("where", ["postgresql"], indirect=True)

MODELS = [f"bank/model-{number}" for number in range(12)]


@pytest.fixture
async def replicas(reopen):
    async with AsyncExitStack() as stack:
        started = []
        for port in (free_port() for _ in range(3)):
            ledger = reopen()
            runner = LedgerRunner(ledger, peers=Peers(ledger.engine, f"127.0.0.1:{port}"))
            app = make_app(ledger, shared_secret("token"), runner)
            server = await stack.enter_async_context(TestServer(app, port=port))
            client = await stack.enter_async_context(LedgerClient(str(server.make_url("")), lambda: "token"))
            started.append((runner, server, client))
        await eventually(lambda: all(len(runner.peers.members) == len(started) for runner, *_ in started))
        for model in MODELS:
            await started[0][2].control(model, [ProfileSet(name="bank", spec={})])
        yield started


async def test_each_record_is_folded_once_whichever_replica_takes_it(replicas, where, monkeypatch):
    folded, step = Counter(), Fold.step

    def counting(fold, entry):
        folded[fold.model, entry.seq] += isinstance(entry.record, Answer)
        return step(fold, entry)

    monkeypatch.setattr(Fold, "step", counting)
    for number, (*_, client) in enumerate(replicas * 2):
        for model in MODELS:
            await client.ship(model, Batch(stream="pod", number=number + 1, records=answers(5)))
            assert (await client.control(model, [])).standing.phase == "Active"
    assert (folded.total(), max(folded.values())) == (len(MODELS) * 30, 1)
    assert verify_source(where).intact


async def test_a_watcher_hears_of_a_quarantine_through_any_replica_even_when_the_owner_has_gone(replicas):
    model = MODELS[0]
    (_, owner, _), (_, _, one), (_, _, other) = sorted(
        replicas, key=lambda each: not each[0].peers.owns(model)
    )
    await one.ship(model, Batch(stream="pod", number=1, records=answers(5)))
    fences = one.watch_fence(model)
    assert (await anext(fences)).phase == "Active"
    closing = asyncio.ensure_future(anext(fences))
    await owner.close()
    status = await other.control(model, [Hold(cause="manual", reason="Complaint")])
    assert ((await closing).phase, status.damage) == ("Quarantined", None)


def test_everything_works_through_pgbouncer_in_transaction_mode(where, tmp_path):
    key = LedgerKey.generate()
    with pgbouncer(tmp_path, where) as pooled, ThreadPoolExecutor(4) as threads:
        ledgers = list(threads.map(lambda _: Ledger.open(pooled, key=key), range(4)))
        whole_life(ledgers[0], at=START)

        def write(number):
            traffic = answers(60, revision="r2", caller=f"caller {number}")
            ledgers[number % 4].append(MODEL, traffic, {traffic[0].id: exchange("long " * 400)})

        list(threads.map(write, range(40)))
        assert erase(ledgers[1], MODEL, Erasure(caller="caller 3")) == 1
        retention.apply_retention(ledgers[2], MODEL, START + 191 * retention.DAY)
        result = verify_source(pooled)
        assert (result.faults, result.chains[0].signatures_checked) == ([], 1)
        for ledger in ledgers:
            ledger.close()
