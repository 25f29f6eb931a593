"""Writes a streamed body to its client, from code that cannot wait."""

from aiohttp import web

MAX_UNSENT_BYTES = 128 << 10


class Outlet:
    """aiohttp's own `write` is a coroutine, and so can only be called from a task."""

    def __init__(self, request: web.BaseRequest, prepared: web.StreamResponse) -> None:
        self._request = request
        self._transport = request.transport
        self._is_chunked = "Transfer-Encoding" in prepared.headers  # HTTP/1.0 has no chunks.

    def write(self, data: bytes) -> bool:
        """Returns False if the client has fallen behind. Wait for `drain` before writing more."""
        if not data:
            return True
        transport = self._transport
        if transport is None or transport.is_closing():
            raise ConnectionResetError("the client has left")
        transport.write(b"%x\r\n%b\r\n" % (len(data), data) if self._is_chunked else data)
        return transport.get_write_buffer_size() <= MAX_UNSENT_BYTES

    async def drain(self) -> None:
        await self._request.writer.drain()
