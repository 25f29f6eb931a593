"""Keeps a client from timing out while its request waits, without committing to a status.

Most clients limit each read, so a byte of "HTTP/1.1 " starts their timeout again. An interim response would
not do: Node's fetch fails on 100, and Python's http.client takes any other for the final one.
"""

import asyncio
import socket
from contextlib import suppress

from aiohttp import web
from multidict import CIMultiDict

TIMEOUT_HEADER = "X-Stainless-Read-Timeout"
"""OpenAI's and Anthropic's Python clients state their timeout in it."""
USUAL_TIMEOUT_SECONDS = 60
SHARE_OF_TIMEOUT = 0.8
TCP_IDLE_SECONDS = 60
"""Load balancers forget a connection after about four silent minutes."""


def keep_alive(request: web.BaseRequest) -> None:
    """Sends the start of the status line byte by byte, until the response is prepared and sends the rest."""
    transport, writer, handler = request.transport, request.writer, asyncio.current_task()
    if transport is None or handler is None:
        return
    start, sent = f"HTTP/{request.version.major}.{request.version.minor} ", 0
    write_headers, gap = writer.write_headers, SHARE_OF_TIMEOUT * _read_timeout(request)

    async def send_slowly() -> None:
        nonlocal sent
        for character in start:
            await asyncio.sleep(gap)
            if not transport.is_closing():
                transport.write(character.encode())
                sent += 1

    async def write_the_rest(status_line: str, headers: CIMultiDict[str]) -> None:
        sending.cancel()
        await write_headers(status_line[sent:], headers)

    sending = asyncio.create_task(send_slowly())
    handler.add_done_callback(lambda _: sending.cancel())
    writer.write_headers = write_the_rest  # type: ignore[method-assign]  # aiohttp has no hook for this.
    with suppress(AttributeError, OSError):  # macOS lacks the option.
        connection = transport.get_extra_info("socket")
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, TCP_IDLE_SECONDS)


def _read_timeout(request: web.BaseRequest) -> float:
    with suppress(ValueError):
        if (stated := float(request.headers.get(TIMEOUT_HEADER, ""))) > 0:
            return stated
    return USUAL_TIMEOUT_SECONDS
