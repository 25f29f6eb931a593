"""Receives the bodies of requests, so that no client can hold the room that others need."""

import asyncio

from aiohttp import web

from pratique.sidecar.errors import RelayError, bad_request, overloaded, too_large

MAX_BODY_BYTES = 64 << 20
MAX_HELD_BYTES = 128 << 20
MAX_IN_FLIGHT = 4096
IDLE_SECONDS = 30


class Bodies:
    """When there is no room for a request, the oldest unfinished uploads make way for it."""

    def __init__(self) -> None:
        self._held: dict[int, int] = {}
        self._total = 0
        self._unfinished: dict[int, asyncio.Timeout] = {}

    async def read(self, request: web.BaseRequest, limit: int | None = None) -> bytes:
        limit = limit or MAX_BODY_BYTES
        if (request.content_length or 0) > limit:
            raise too_large(f"body is over {limit:,} bytes")
        if request.headers.get("Expect", "").lower() == "100-continue" and request.transport:
            request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        key, content = id(request), request.content
        self._held[key] = 0
        try:
            if content.is_eof():  # Most bodies come with their headers, and need no timer.
                return self._take(key, content.read_nowait(), limit)
            return await self._upload(request, limit)
        except web.RequestPayloadError:
            raise bad_request("its body does not match its encoding") from None

    def release(self, request: web.BaseRequest) -> None:
        self._total -= self._held.pop(id(request), 0)

    async def _upload(self, request: web.BaseRequest, limit: int) -> bytes:
        key, chunks, loop = id(request), [], asyncio.get_running_loop()
        try:
            async with asyncio.timeout(IDLE_SECONDS) as patience:
                self._unfinished[key] = patience
                self._take(key, b"", limit)
                async for chunk in request.content.iter_any():
                    chunks.append(self._take(key, chunk, limit))
                    patience.reschedule(loop.time() + IDLE_SECONDS)
            return b"".join(chunks)
        except TimeoutError:
            if key in self._held:
                raise RelayError(408, "request_timeout", "The request's body stopped arriving.") from None
            raise overloaded() from None
        finally:
            chunks.clear()  # A traceback would keep them.
            self._unfinished.pop(key, None)

    def _take(self, key: int, chunk: bytes, limit: int) -> bytes:
        if key not in self._held:
            raise overloaded()
        self._held[key] += len(chunk)
        self._total += len(chunk)
        if self._held[key] > limit:
            raise too_large(f"body is over {limit:,} bytes")
        while self._total > MAX_HELD_BYTES or len(self._held) > MAX_IN_FLIGHT:
            oldest = next(iter(self._unfinished), key)
            if oldest == key and self._fits_the_reserve(key):
                break
            self._total -= self._held.pop(oldest)
            patience = self._unfinished.pop(oldest, None)
            if oldest == key:
                raise overloaded()
            if patience and not patience.expired():
                patience.reschedule(0)
        return chunk

    def _fits_the_reserve(self, key: int) -> bool:
        """Small requests may go an eighth past the limit, so that a few huge ones do not shut them out."""
        is_small = self._held[key] <= MAX_HELD_BYTES // 32
        return is_small and self._total <= MAX_HELD_BYTES * 9 // 8 and len(self._held) <= MAX_IN_FLIGHT
