"""Keeps a client, and any proxy before it, from timing out while its request waits for a pod.

Clients limit each read, so they are sent a 200 and then padding, as hosted APIs send under load. That gives
up the real status, so a client with no proxy before it is first sent "HTTP/1.1 " a byte at a time, which no
proxy would pass on. An interim response would not do: Python's http.client takes a 102 for the final one.
"""

import asyncio
import socket
import struct
from contextlib import suppress

from aiohttp import web
from multidict import CIMultiDict

from pratique.protocols import PROTOCOLS, codec
from pratique.protocols.ollama import OllamaChat
from pratique.sidecar.relay import routes

GAP_SECONDS = 4
"""The shortest default of a read timeout is httpx's, of 5."""
_JSON, _EVENTS = "application/json", "text/event-stream"
_FORWARDING = ("via", "forwarded", "x-forwarded-", "x-real-ip")
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class KeepAlive:
    """Every response to the request must go through `begin` or `finish`."""

    def __init__(self, request: web.BaseRequest) -> None:
        self._request = request
        self._sending: asyncio.Task[None] | None = None
        self._padded: web.StreamResponse | None = None

    def start(self, body: bytes) -> None:
        self._sending = asyncio.create_task(self._send(body))

    def stop(self) -> None:
        if self._sending:
            self._sending.cancel()

    async def begin(self, response: web.StreamResponse) -> web.StreamResponse:
        """Takes a successful response, and returns the prepared one that its body goes to."""
        self.stop()
        if self._padded is None:
            await response.prepare(self._request)
        return self._padded or response

    async def finish(self, response: web.StreamResponse) -> web.StreamResponse:
        """Takes the handler's result, and returns what aiohttp is to be given."""
        self.stop()
        padded = self._padded
        if padded is None or not isinstance(response, web.Response):
            return response
        body = response.body if isinstance(response.body, bytes) else b""
        with suppress(ConnectionError):
            if response.status == 200:
                await padded.write(body)
            elif padded.content_type == _EVENTS and body:
                await padded.write(b"event: error\ndata: %b\n\n" % b" ".join(body.splitlines()))
            else:
                break_off(self._request)  # The official clients ask again, and get the real status.
        return padded

    async def _send(self, body: bytes) -> None:
        kind = _reply_type(self._request, body)
        with suppress(ConnectionError):
            if kind is None or _is_direct(self._request):
                await self._spell_out_version()
            if kind:
                await asyncio.sleep(GAP_SECONDS)
                await self._pad(kind)

    async def _spell_out_version(self) -> None:
        request, sent = self._request, 0
        write_headers = request.writer.write_headers

        async def write_the_rest(status_line: str, headers: CIMultiDict[str]) -> None:
            await write_headers(status_line[sent:], headers)

        request.writer.write_headers = write_the_rest  # type: ignore[method-assign]  # aiohttp has no hook.
        for character in f"HTTP/{request.version.major}.{request.version.minor} ":
            await asyncio.sleep(GAP_SECONDS)
            await request.writer.write(character.encode())
            sent += 1

    async def _pad(self, kind: str) -> None:
        self._padded = padded = web.StreamResponse(headers={"Content-Type": kind, "X-Accel-Buffering": "no"})
        padded.force_close()
        await padded.prepare(self._request)
        while True:
            await padded.write(b":\n\n" if kind == _EVENTS else b" ")
            await asyncio.sleep(GAP_SECONDS)


def break_off(request: web.BaseRequest) -> None:
    """Resets the connection, since a clean ending would pass half a body off as the whole."""
    if transport := request.transport:
        with suppress(OSError):
            transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE
            )
        transport.close()


def _is_direct(request: web.BaseRequest) -> bool:
    """Some proxies add no header of their own, but those drop the client's `Connection`."""
    return request.headers.get("Connection", "").lower() == "keep-alive" and not any(
        name.lower().startswith(_FORWARDING) for name in request.headers
    )


def _reply_type(request: web.BaseRequest, body: bytes) -> str | None:
    """The content type that a success will have, if that is known to allow padding."""
    if request.method == "POST" and (protocol := PROTOCOLS.get(routes.standard(request.path))):
        with suppress(ValueError):
            is_streamed = codec.decode(body).get("stream", isinstance(protocol, OllamaChat))
            return protocol.stream_type if is_streamed else _JSON
    is_json = request.method in ("GET", "POST") and request.path not in ("/", "/metrics")
    return _JSON if is_json and routes.passes_through(request.method, request.path, ()) else None
