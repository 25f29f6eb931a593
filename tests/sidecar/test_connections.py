"""HTTP as servers, proxies and clients really speak it, against the sidecar's own connections."""

import asyncio
import gzip
import random
import socket
from contextlib import asynccontextmanager
from unittest.mock import Mock

import pytest
from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from pratique.sidecar.errors import CutShort, RelayError
from pratique.sidecar.relay.pool import ConnectionPool
from pratique.sidecar.relay.reply import ServerReply
from tests.sidecar.guarding import delta, frame
from tests.sidecar.rig import CARD, CHAT, chat

OK = b"HTTP/1.1 200 OK\r\n"
SIZED = OK + b"Content-Length: 5\r\n\r\nhello"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3;x=y\r\nllo\r\n"
ZIPPED = gzip.compress(b"hello", mtime=0)
TWO_MEMBERS = gzip.compress(b"he", mtime=0) + gzip.compress(b"llo", mtime=0)
HANGS_UP = b"Connection: close\r\n"


@asynccontextmanager
async def answering(reply, *, hangs_up=False, is_proxy=False):
    """Yields a function that asks, and the requests that each connection carried."""
    carried, rng = [], random.Random(0)

    async def serve(reader, writer):
        carried.append(requests := [])
        while request := await reader.read(65536):
            requests.append(request)
            rest = reply
            while rest:
                cut = rng.randint(1, 12 if len(reply) < 1000 else len(reply))
                writer.write(rest[:cut])
                rest = rest[cut:]
                await asyncio.sleep(0)
            if hangs_up:
                break
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        place = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        url = URL("http://model.invalid/v1" if is_proxy else f"http://{place}/v1")
        connections = ConnectionPool(url, f"http://ann:p%40ss@{place}" if is_proxy else None)

        async def ask(method="GET", **headers):
            reply = await connections.send(method, url, CIMultiDict(headers), None)
            return reply, await reply.read()

        try:
            yield ask, carried
        finally:
            connections.close()


@pytest.mark.parametrize(
    ("reply", "hangs_up"),
    [
        (SIZED, False),
        (CHUNKED + b"0\r\n\r\n", False),
        (CHUNKED + b"0\r\nLate: 1\r\n\r\n", False),
        (b"HTTP/1.1 103 Early Hints\r\nLate: 1\r\n\r\n" + SIZED, False),
        (OK + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (len(ZIPPED), ZIPPED), False),
        (OK + b"Content-Encoding: gzip\r\n\r\n" + TWO_MEMBERS, True),
        (b"HTTP/1.1 200 OK\nContent-Length: 5\n\nhello", False),
        (SIZED.replace(OK, OK + HANGS_UP), True),
        (b"HTTP/1.0 200 OK\r\n\r\nhello", True),
    ],
)
async def test_a_reply_is_read_however_it_is_framed_and_cut(reply, hangs_up):
    async with answering(reply, hangs_up=hangs_up) as (ask, carried):
        for _ in range(5):
            got, body = await ask()
            assert (got.status, body, got.headers.get("Late")) == (200, b"hello", None)
    assert len(carried) == (5 if hangs_up else 1)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (b"", OSError),
        (OK + b"Content-", OSError),
        (b"SSH-2.0-OpenSSH\r\n", OSError),
        (OK + b"Long: " + b"x" * (2 << 20), OSError),
        (SIZED[:-1], CutShort),
        (CHUNKED, CutShort),
        (CHUNKED + b"zz\r\n", CutShort),
        (SIZED.replace(OK, OK + b"Content-Encoding: br\r\n"), RelayError),
    ],
    ids=range(8),
)
async def test_part_of_a_reply_is_never_taken_for_the_whole(reply, error):
    async with answering(reply, hangs_up=True) as (ask, _):
        with pytest.raises(error):
            await ask()


async def test_a_request_that_crosses_the_servers_close_is_sent_again_and_none_is_risked_after_it():
    loop = asyncio.get_running_loop()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = URL(f"http://127.0.0.1:{listener.getsockname()[1]}/v1")
        connections = ConnectionPool(url, None)

        async def serve():
            accepted, _ = await loop.sock_accept(listener)
            assert (await loop.sock_recv(accepted, 1000)).endswith(b"Hi")
            accepted.send(SIZED)
            return accepted

        async def ask():
            async with asyncio.timeout(30):
                serving = asyncio.create_task(serve())
                reply = await connections.send("POST", url, CIMultiDict(), b"Hi")
                assert await reply.read() == b"hello"
                return await serving

        (await ask()).close()  # The loop has no turn to notice.
        with await ask(), await ask():
            connections.close()


async def test_a_control_character_in_a_header_is_left_out():
    async with answering(SIZED.replace(OK, OK + b"Odd: a\x01b\r\n")) as (ask, _):
        assert (await ask())[0].headers["Odd"] == "ab"


async def test_a_stream_that_is_called_plain_text_is_guarded_as_a_stream(behind):
    async def vague(_):
        ending = frame({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
        return web.Response(text=(delta(content=f"Use {CARD}") + ending).decode())

    async with (await behind(vague)).openai() as client:
        chunks = await client.chat.completions.create(**chat(stream=True))
        assert [each.choices[0].delta.content async for each in chunks] == ["Use [REDACTED CARD]", None]


async def test_bytes_after_a_reply_never_become_another_clients_answer():
    async with answering(SIZED + SIZED.replace(b"hello", b"stale") * 30) as (ask, _):
        assert (await ask())[1] == b"hello"
        await asyncio.sleep(0.01)
        assert (await ask())[1] == b"hello"


async def test_a_request_that_is_cancelled_as_its_reply_ends_leaves_the_connection_to_the_next():
    transport = Mock()
    reply = ServerReply(transport, has_body=False)
    waiting = asyncio.create_task(reply.head())
    await asyncio.sleep(0)
    reply.begin(200)
    waiting.cancel()
    await asyncio.wait([waiting])
    transport.abort.assert_not_called()


async def test_a_reply_to_head_has_no_body_to_wait_for():
    async with answering(SIZED.removesuffix(b"hello")) as (ask, _):
        assert (await ask("HEAD"))[1] == b""


async def test_a_line_break_in_a_header_is_not_sent():
    async with answering(SIZED) as (ask, carried):
        with pytest.raises(OSError, match="line break"):
            await ask(Beta="a\r\nOther: b")
    assert not any(carried)


async def test_a_proxy_gets_the_whole_url_and_its_password():
    async with answering(SIZED, is_proxy=True) as (ask, carried):
        await ask()
    assert carried[0][0].split(b"\r\n")[:3] == [
        b"GET http://model.invalid/v1 HTTP/1.1",
        b"Host: model.invalid",
        b"Proxy-Authorization: Basic YW5uOnBAc3M=",
    ]


async def test_a_stream_reaches_a_client_that_speaks_http_1_0(rig):
    rig.says("Paris is the capital.")
    reader, writer = await asyncio.open_connection("127.0.0.1", URL(rig.url).port)
    body = b'{"stream": true, "messages": [{"role": "user", "content": "Hello"}]}'
    writer.write(b"POST %b HTTP/1.0\r\nContent-Length: %d\r\n\r\n%b" % (CHAT.encode(), len(body), body))
    *events, rest = (await reader.read()).partition(b"\r\n\r\n")[2].split(b"\n\n")
    writer.close()
    assert (events[-1], rest) == (b"data: [DONE]", b"")
    assert all(event.startswith(b"data: ") for event in events)


@pytest.mark.parametrize("path", [CHAT, "/v1/embeddings"])
async def test_a_client_that_does_not_read_holds_the_server_back_and_loses_nothing(behind, path):
    event, count, stalled = b": " + b"x" * 500_000 + b"\n\n", 80, asyncio.Event()
    ending = delta(content="Done.") + b"data: [DONE]\n\n"

    async def flood(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for _ in range(count):
            timer = asyncio.get_running_loop().call_later(0.2, stalled.set)
            await response.write(event)
            timer.cancel()
        await response.write(ending)
        return response

    rig = await behind(flood)
    async with rig.http.post(rig.url + path, json=chat(stream=True)) as response:
        await asyncio.wait_for(stalled.wait(), 30)
        assert await response.read() == event * count + ending
