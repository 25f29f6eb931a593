"""The queue in front of real sidecars, behind a stand-in for a Service whose endpoint a test chooses."""

import asyncio
import socket
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import aiohttp
import openai
import pytest
import requests
from yarl import URL

from pratique.records import Answer, Hold, RevisionSet
from pratique.records.releases import ReleaseTerms
from pratique.sidecar.queue import RequestQueue
from pratique.sidecar.relay import keep_alive
from pratique.sidecar.relay.pool import ConnectionPool
from pratique.sidecar.service import listening
from pratique_cli.demo.clusters.network import relay
from tests.sidecar.rig import CARD, CHAT, ROUTES, chat, eventually
from tests.sidecar.test_releases import candidate


@pytest.fixture
async def service(rig, monkeypatch):
    """`rig.url` leads to the queue, and the queue to `service.endpoint`."""
    monkeypatch.setattr("pratique.sidecar.queue.POLL_SECONDS", 0.01)
    service = SimpleNamespace(endpoint=None, serving=rig.url)

    async def accept(reader, writer):
        with closing(writer):
            if service.endpoint:
                await relay(reader, writer, "127.0.0.1", URL(service.endpoint).port)

    async with await asyncio.start_server(accept, "127.0.0.1", 0) as server:
        upstream = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        service.queue = queue = RequestQueue(replace(rig.sidecar.settings, revision="", upstream=upstream))
        async with queue.running(rig.ledger_client), listening(queue.handle, "127.0.0.1", 0) as port:
            rig.url = f"http://127.0.0.1:{port}"
            await eventually(lambda: queue.gate.fence)
            yield service
        server.close()


async def held(service, *requests):
    asking = asyncio.gather(*requests)
    await eventually(lambda: service.queue._waiting == len(requests))
    return asking


async def test_requests_wait_and_are_then_guarded_and_recorded_once(rig, service):
    rig.says(f"Her card is {CARD}.")
    asking = await held(service, *(rig.ask(route, stream) for route in ROUTES for stream in (False, True)))
    assert (await rig.get(f"{rig.url}/health"))[0] == 200
    service.endpoint = service.serving
    assert [text.startswith("Her card") and CARD not in text for text in await asking] == [True] * 8
    assert len(await rig.answers(8)) == len(rig.model.prompts) == 8


async def test_credentials_and_ids_pass_as_they_came(rig, service):
    headers = {"Authorization": "Bearer theirs", "X-Request-Id": "r-1", "X-Pratique-Caller": "ana"}
    asking = await held(service, rig.post(chat(), headers=headers))
    service.endpoint = service.serving
    [reply], answer = await asking, await rig.answer()
    assert rig.model.prompts[0].headers["Authorization"] == "Bearer theirs"
    assert (answer.request_id, answer.identified, answer.id) == ("r-1", True, reply.headers["X-Pratique-Id"])


async def test_no_request_reaches_a_candidate_that_a_service_lists_too_soon(rig, service):
    async with candidate(rig, terms=ReleaseTerms(paused=True)) as (_, sidecar, service.endpoint, _):
        asking = await held(service, rig.post(chat()))
        await eventually(lambda: sidecar.metrics.requests("other", 503)._value.get() > 2)
        service.endpoint = service.serving
        assert (await asking)[0].status == 200
    served = await eventually(lambda: [each for each in rig.records(Answer) if each.lane == "production"])
    assert [each.revision for each in served] == ["r1"]


async def test_a_pod_that_is_ending_is_left_to_drain_and_gets_no_request(rig, service, monkeypatch):
    monkeypatch.setattr("pratique.sidecar.service.QUIET_SECONDS", 0.2)
    service.endpoint, draining = service.serving, asyncio.ensure_future(rig.get(f"{rig.admin}/drain"))
    await eventually(lambda: rig.sidecar.relay.draining)
    asking = await held(service, rig.post(chat()))
    await draining
    refused = rig.sidecar.metrics.requests("other", 503)._value
    before = refused.get()
    await eventually(lambda: refused.get() > before + 2)
    assert not rig.model.prompts
    asking.cancel()


async def test_a_quarantine_refuses_those_that_wait_and_those_that_come(rig, service):
    asking = await held(service, rig.post(chat()))
    await rig.control(Hold(cause="manual", reason="A complaint"))
    for reply in (*await asking, await rig.post(chat())):
        assert (reply.status, (await reply.json())["error"]["code"]) == (503, "model_quarantined")


async def test_a_fenced_adapter_is_refused_at_once_while_the_model_waits(rig, service):
    await rig.control(RevisionSet(revision="r1", adapters=["tuned"]))
    await rig.control(Hold(cause="manual", reason="A complaint", part="adapter tuned"))
    await eventually(lambda: service.queue.gate.fence.fenced_adapters)
    assert (await rig.post(chat(model="tuned"))).status == 503
    (await held(service, rig.post(chat()))).cancel()


async def test_clients_outwait_their_read_timeouts_and_still_get_the_real_status(rig, service, monkeypatch):
    monkeypatch.setattr(keep_alive, "GAP_SECONDS", 0.4)
    asking = await held(
        service,
        asyncio.to_thread(requests.post, rig.url + CHAT, json=chat(), timeout=1),
        asyncio.to_thread(requests.post, f"{rig.url}/nowhere", timeout=1),
    )
    await asyncio.sleep(1.2)
    service.endpoint = service.serving
    answer, refusal = await asking
    assert answer.headers["X-Pratique-Id"] == (await rig.answer()).id
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (404, "route_not_allowed")


@pytest.mark.parametrize(
    "headers", [{"Connection": None}, {"Connection": "close"}, {"X-Forwarded-For": "10.0.0.7"}]
)
async def test_what_may_be_a_proxy_is_sent_a_whole_head_at_once(rig, service, monkeypatch, headers):
    monkeypatch.setattr(keep_alive, "GAP_SECONDS", 0.01)
    monkeypatch.delattr(keep_alive.KeepAlive, "_spell_out_version")
    rig.says("Hello.")
    reply = await asyncio.to_thread(
        requests.post, rig.url + CHAT, json=chat(), headers=headers, stream=True, timeout=20
    )
    service.endpoint = service.serving
    assert (await asyncio.to_thread(reply.json))["choices"][0]["message"]["content"] == "Hello."


async def test_a_long_wait_is_padded_in_a_way_that_each_official_client_reads(rig, service, monkeypatch):
    monkeypatch.setattr(keep_alive, "GAP_SECONDS", 0.002)
    rig.says(f"Her card is {CARD}.")
    asking = await held(service, *(rig.ask(route, stream) for route in ROUTES for stream in (False, True)))
    async with rig.http.post(rig.url + CHAT, json=chat()) as padded:
        assert (padded.status, await padded.content.readexactly(3)) == (200, b"   ")
    service.endpoint = service.serving
    assert await asking == ["Her card is [REDACTED CARD]."] * 8


async def test_a_refusal_after_padding_is_never_taken_for_an_answer(rig, service, monkeypatch):
    monkeypatch.setattr(keep_alive, "GAP_SECONDS", 0.002)
    async with rig.openai() as client:
        stream = await client.chat.completions.create(**chat(), stream=True)
        plain = await rig.http.post(rig.url + CHAT, json=chat())
        await rig.control(Hold(cause="manual", reason="A complaint"))
        with pytest.raises(openai.APIError, match="quarantined"):
            await anext(stream)
    with pytest.raises(aiohttp.ClientPayloadError):
        await plain.read()


async def test_a_backlog_reaches_the_pod_a_few_at_a_time_and_in_order(rig, service):
    service.queue._turns, queries, asking = asyncio.Semaphore(1), [f"Number {n}?" for n in range(4)], []
    for query in queries:
        asking.append(asyncio.ensure_future(rig.post(chat(query))))
        await eventually(lambda: service.queue._waiting == len(asking))
    service.endpoint = service.serving
    await asyncio.gather(*asking)
    assert [each.query for each in rig.model.prompts] == queries


@pytest.mark.parametrize("bound", ["MAX_IN_FLIGHT", "MAX_HELD_BYTES"])
async def test_past_a_bound_the_client_is_told_to_try_again(rig, service, monkeypatch, bound):
    monkeypatch.setattr(f"pratique.sidecar.relay.bodies.{bound}", 0)
    reply = await rig.post(chat())
    assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
    assert (await reply.json())["error"]["code"] == "overloaded"


async def test_a_request_whose_client_has_left_is_dropped(rig, service):
    (await held(service, rig.post(chat("Gone?")))).cancel()
    await eventually(lambda: not service.queue._waiting)
    service.endpoint = service.serving
    await rig.post(chat("Here?"))
    assert [each.query for each in rig.model.prompts] == ["Here?"]


@pytest.mark.parametrize(("is_service_gone", "status"), [(True, 503), (False, 200)])
async def test_a_queue_that_is_ending_gives_up_only_if_its_service_is_gone(
    rig, service, monkeypatch, is_service_gone, status
):
    async def unknown(_):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr("pratique.sidecar.queue.NAMELESS_SECONDS", 0)
    monkeypatch.setattr("pratique.sidecar.queue.QUIET_SECONDS", 0)
    asking = await held(service, rig.post(chat()))
    if is_service_gone:
        monkeypatch.setattr(ConnectionPool, "_connect", unknown)
    else:
        asyncio.get_running_loop().call_later(0.1, setattr, service, "endpoint", service.serving)
    await service.queue.drain()
    assert (await asking)[0].status == status
