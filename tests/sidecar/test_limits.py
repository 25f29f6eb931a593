import asyncio
import gc
import gzip
import json
import threading
from contextlib import suppress

import pytest
from aiohttp import web
from msgspec.json import encode

from pratique.interaction import Interaction
from pratique.sidecar import recorder
from pratique.sidecar.relay import bodies, memory
from pratique_cli.demo.model import Reply
from tests.sidecar.guarding import frame
from tests.sidecar.rig import CARD, CHAT, chat, eventually


async def half_sent(rig, size):
    reader, writer = await asyncio.open_connection(*rig.url.removeprefix("http://").split(":"))
    writer.write(b"POST %b HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % (CHAT.encode(), size + 1))
    writer.write(b" " * size)
    return reader, writer


@pytest.mark.parametrize(("limit", "value"), [("MAX_HELD_BYTES", 2000), ("MAX_IN_FLIGHT", 2)])
async def test_unfinished_uploads_make_way_for_a_whole_request(rig, monkeypatch, limit, value):
    monkeypatch.setattr(bodies, limit, value)
    uploads = []
    for count in (1, 2):
        uploads.append(await half_sent(rig, 1000))
        await eventually(lambda count=count: rig.sidecar.relay._bodies._total == count * 1000)
    assert (await rig.post(chat())).status == 200
    assert b" 503 " in await uploads[0][0].readline()
    for _, writer in uploads:
        writer.close()
    await eventually(lambda: rig.sidecar.relay._bodies._total == 0)


async def test_large_requests_that_the_model_is_working_on_leave_room_for_small_ones(rig, monkeypatch):
    monkeypatch.setattr(bodies, "MAX_HELD_BYTES", 8000)
    rig.says(Reply("Late.", delay=600))
    waiting = asyncio.create_task(rig.post(chat("x" * 7930)))
    await eventually(lambda: rig.model.prompts)
    rig.says("Prompt.")
    assert [(await rig.post(chat("x" * size))).status for size in (100, 2000)] == [200, 503]
    waiting.cancel()


async def test_a_body_that_stops_arriving_is_given_up(rig, monkeypatch):
    monkeypatch.setattr(bodies, "IDLE_SECONDS", 0.01)
    reader, writer = await half_sent(rig, 1000)
    assert b" 408 " in await reader.readline()
    writer.close()


@pytest.mark.parametrize("value", [b"{}", b"[]", b"0", b'""', b'"\\\\"', b'"\\""'])
async def test_a_small_body_that_would_parse_into_a_huge_one_is_refused(rig, value):
    packed = gzip.compress(b'{"messages": [%b]}' % b",".join([value] * 1_100_000), 1)
    response = await rig.post(None, data=packed, headers={"Content-Encoding": "gzip"})
    assert (response.status, "JSON values" in await response.text()) == (413, True)


async def test_text_past_the_limit_is_refused_but_an_image_of_that_size_is_not(rig):
    large = "a" * (memory.MAX_CHARACTERS + 1)
    assert (await rig.post(chat(large))).status == 413
    assert (await rig.post(chat([{"type": "image_url", "image_url": {"url": large}}]))).status == 200


def test_punctuation_in_a_prompt_is_not_taken_for_values():
    body = json.dumps(chat('{"a": [1,2,3]},' * 300_000)).encode()
    assert memory.parsed_size(body) < 4 * len(body)


async def test_when_scoring_falls_behind_long_requests_wait_and_every_one_is_recorded(rig, monkeypatch):
    monkeypatch.setattr(memory, "BUDGET_BYTES", 4 << 20)
    go_on, score = threading.Event(), recorder.Recorder._score
    monkeypatch.setattr(recorder.Recorder, "_score", lambda *given: go_on.wait() and score(*given))
    rig.says(f"Use {CARD}")
    try:
        asking = [asyncio.create_task(rig.post(chat("word " * 100_000))) for _ in range(4)]
        await eventually(lambda: sum(task.done() for task in asking) == 2)
        assert (await rig.post(chat())).status == 200
        assert len(rig.model.prompts) == 3
    finally:
        go_on.set()
    assert {response.status for response in await asyncio.gather(*asking)} == {200}
    assert [answer.guard for answer in await rig.answers(5)] == ["redact"] * 5


@pytest.mark.parametrize("stream", [False, True])
async def test_no_request_is_left_for_the_garbage_collector(behind, stream):
    """It seldom runs, and would keep each one's text until it did."""
    marker = f"Left behind {stream}"
    said = {"choices": [{"message": {"content": f"Use {CARD} now"}, "finish_reason": "stop"}]}

    async def misbehave(request):
        how = (await request.json())["model"]
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"} if stream else {})
        if how != "drop":
            await response.prepare(request)
            await response.write(b"junk\n\n" if how == "junk" else frame(said) if stream else encode(said))
        if how in ("drop", "cut"):
            request.transport.close()
        if how == "stall":
            await asyncio.sleep(60)
        return response

    rig = await behind(misbehave, {"guardrails": {"actions": {"card": "block"}}})
    gc.disable()
    try:
        for padding in ("", " " * 40_000):
            for how in ("block", "junk", "drop", "cut", "stall"):
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.1 if how == "stall" else None):
                        await rig.post(chat(marker + padding, model=how, stream=stream))
        await eventually(lambda: not rig.sidecar.relay.visits)
        await rig.answers(8)
        await asyncio.sleep(0.05)
        kept = [each for each in gc.get_objects() if type(each) is Interaction and marker in each.query]
    finally:
        gc.enable()
    assert [each.request.body["model"] for each in kept] == []
