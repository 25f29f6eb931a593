import asyncio

import aiohttp
import pytest

from pratique.ledger.service.client import LedgerUnavailable
from pratique.records import Answer, Ingress
from pratique.sidecar import service
from pratique.sidecar.shipping import shipper, spool
from pratique.sidecar.shipping.counts import Counts
from pratique.sidecar.shipping.spool import Spool
from tests.sidecar.rig import CHAT, MODEL, chat, eventually, sidecar_on


class Outage:
    """Cuts the line to a real ledger, either before a batch arrives or before its receipt does."""

    def __init__(self, client, monkeypatch):
        self.mode, self.failures, self._ship = None, 0, client.ship
        monkeypatch.setattr(client, "ship", self.ship)

    async def ship(self, model, batch):
        mode = self.mode
        if mode != "unreachable":
            await self._ship(model, batch)
        if mode:
            self.failures += 1
            raise LedgerUnavailable(mode)


@pytest.mark.parametrize("mode", ["unreachable", "no receipt"])
async def test_records_outlast_an_outage_in_order_and_once_each(rig, monkeypatch, mode):
    outage = Outage(rig.ledger_client, monkeypatch)
    outage.mode = mode
    for turn in range(5):
        assert (await rig.post(chat())).status == 200
        await eventually(lambda turn=turn: outage.failures > turn)
    assert list(rig.sidecar.settings.spool_dir.glob("*.batch"))
    outage.mode = None
    assert [answer.number for answer in await rig.answers(5)] == [1, 2, 3, 4, 5]
    await eventually(lambda: not list(rig.sidecar.settings.spool_dir.glob("*.batch")))


async def test_records_go_to_disk_while_the_ledger_hangs(rig, monkeypatch):
    answering, ship, batches = asyncio.Event(), rig.ledger_client.ship, []

    async def hang(model, batch):
        batches.append(batch)
        await answering.wait()
        await ship(model, batch)

    monkeypatch.setattr(rig.ledger_client, "ship", hang)
    await rig.post(chat())
    await eventually(lambda: batches)
    await rig.post(chat())
    await eventually(lambda: len(list(rig.sidecar.settings.spool_dir.glob("*.batch"))) == 2)
    answering.set()
    assert [answer.number for answer in await rig.answers(2)] == [1, 2]


async def test_a_restarted_sidecar_sends_what_the_last_one_could_not(rig, monkeypatch, tmp_path):
    monkeypatch.setattr(service, "FLUSH_SECONDS", 0)
    outage = Outage(rig.ledger_client, monkeypatch)
    outage.mode = "unreachable"
    settings = {"upstream": rig.sidecar.settings.upstream, "spool_dir": tmp_path / "pod"}
    async with (
        sidecar_on(rig.ledger_client, **settings) as (sidecar, url, _),
        aiohttp.ClientSession() as http,
    ):
        await eventually(lambda: sidecar.gate.rules)
        answered = (await http.post(url + CHAT, json=chat())).headers["X-Pratique-Id"]
    outage.mode = None
    async with sidecar_on(rig.ledger_client, **settings):
        assert (await rig.answer()).id == answered


async def test_what_a_killed_sidecar_had_not_sent_is_counted_as_lost(rig, tmp_path):
    killed, running = Counts(tmp_path), Counts(tmp_path)
    for counts in (killed, killed, killed, running):
        counts.next_request()
    killed.close(all_reported=False)
    async with sidecar_on(rig.ledger_client, upstream=rig.sidecar.settings.upstream, spool_dir=tmp_path):
        await eventually(lambda: rig.records(Ingress))
    assert rig.ledger.status(MODEL).assessment.lost_records == 3
    running.close(all_reported=True)
    assert not list(tmp_path.glob("*.counts"))


async def test_an_idle_sidecar_writes_nothing(rig, monkeypatch):
    monkeypatch.setattr(shipper, "HEARTBEAT_SECONDS", 0.001)
    await rig.post(chat())
    await rig.answer()
    written = len(list(rig.ledger.entries(MODEL)))
    await rig.get(f"{rig.url}/v1/models")
    wakings, send = [], shipper.Shipper._send_waiting
    monkeypatch.setattr(shipper.Shipper, "_send_waiting", lambda self: wakings.append(1) or send(self))
    await eventually(lambda: len(wakings) > 30)
    assert len(list(rig.ledger.entries(MODEL))) == written
    assert [(count.seen, count.pending) for count in rig.records(Ingress)][-1] == (1, 0)


async def test_many_requests_at_once_are_all_accounted_for(rig, monkeypatch):
    monkeypatch.setattr(shipper, "BATCH_BYTES", 2000)
    await asyncio.gather(*(rig.post(chat(f"Question {n}", stream=n % 2 == 0)) for n in range(60)))
    assert sorted(answer.number for answer in await rig.answers(60)) == list(range(1, 61))
    received = 0
    for entry in rig.ledger.entries(MODEL, kinds=[Answer, Ingress]):
        received += isinstance(entry.record, Answer)
        assert isinstance(entry.record, Answer) or entry.record.seen - entry.record.pending == received


def drain(batches):
    while waiting := batches.first():
        batches.remove(waiting[0])
        yield waiting[1]


def test_a_full_spool_drops_the_oldest_and_counts_them(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "MAX_DISK_BYTES", 2)
    lost = []
    batches = Spool(tmp_path, lost.append)
    for batch in (b"a", b"b", b"c", b"d"):
        batches.put(batch, 10)
        batches.save()
    assert (lost, batches.records) == ([10, 10], 20)
    assert list(drain(Spool(tmp_path, lost.append))) == [b"c", b"d"]


def test_a_disk_that_fails_loses_nothing_until_memory_is_full_too(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "MAX_MEMORY_BYTES", 2)
    lost = []
    batches = Spool(tmp_path / "gone", lost.append)
    (tmp_path / "gone").rmdir()
    for batch in (b"a", b"b", b"c"):
        batches.put(batch, 1)
        batches.save()
    assert (lost, list(drain(batches))) == ([1], [b"b", b"c"])
