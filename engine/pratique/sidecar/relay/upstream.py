"""Connects to the model server with the right key, and probes whether it is ready."""

import asyncio
import logging
import ssl
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Self

from multidict import CIMultiDict

from pratique.errors import InputError
from pratique.llm.client import SHORTEST_SECRET
from pratique.llm.vendors import VENDORS, vendor_at
from pratique.protocols import CHAT, codec
from pratique.sidecar.errors import RelayError
from pratique.sidecar.relay.address import Address
from pratique.sidecar.relay.exposure import exposed_address
from pratique.sidecar.relay.pool import ConnectionPool
from pratique.sidecar.relay.reply import ServerReply
from pratique.sidecar.relay.routes import standard

WAITING_SECONDS = 0.2
LOCAL_PROBE_SECONDS = 2
REMOTE_PROBE_SECONDS = 15
CANNOT_CONNECT = "cannot connect to the model server"
"""`pratique doctor` looks for this in the log."""

_HOP_BY_HOP = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "expect"}
_OF_THIS_HOP = {"host", "content-length", "content-encoding", "accept-encoding", "proxy-authorization"}
_NOT_RELAYED = frozenset(_HOP_BY_HOP | _OF_THIS_HOP)
_UNWELL = (500, 502, 503, 504)
_CREDENTIALS = ("authorization", "x-api-key", "api-key")

log = logging.getLogger(__name__)


class _Key:
    def __init__(self, file: Path | None) -> None:
        self._file = file
        self.value = read_key(file) or ""

    def read_again(self) -> None:
        with suppress(OSError, InputError):
            self.value = read_key(self._file) or ""


class Upstream:
    def __init__(
        self,
        url: str,
        key_file: Path | None = None,
        own_key_file: Path | None = None,
        *,
        is_attached: bool = False,
    ) -> None:
        """`key_file` holds a key for every call, and `own_key_file` one for Pratique's own calls alone."""
        self.ready = asyncio.Event()
        self.exposed: str | None = None
        self._address = address = Address(url)
        self._vendor = vendor_at(address.url)
        self._local_port = address.url.port if address.is_local else None
        self._key, self._own_key = _Key(key_file), _Key(own_key_file)
        self._doubt = asyncio.Event()
        self._named_causes: set[type] = set()
        # An attached server is in the same pod, and its certificate does not name loopback.
        self._verifies = not (is_attached and address.is_local)

    async def __aenter__(self) -> Self:
        self._connections = ConnectionPool(self._address.url, self._address.proxy, verifies=self._verifies)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._connections.close()

    async def send(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes | None, *, is_own: bool
    ) -> ServerReply:
        sent = relayed(headers)
        sent["Accept-Encoding"] = "identity"
        sent.setdefault("User-Agent", "pratique")
        if key := (is_own and self._own_key.value) or self._key.value:
            for name in _CREDENTIALS:
                sent.popall(name, None)
            for name, value in self._key_headers(key, target, sent).items():
                sent.setdefault(name, value)
        if is_own and body and self._vendor and standard(target).startswith(CHAT):
            with suppress(ValueError):  # An audit reaches the vendor through here, and does not know it.
                body = codec.encode(self._vendor.adapted(codec.decode(body)))
        url = self._address.of(target)
        try:
            # A dropped request may have been acted on, so only its client can decide to send it again.
            return await self._connections.send(method, url, sent, body)
        except OSError as error:
            self._doubt.set()
            self._name_cause(error)
            raise RelayError(
                502, "upstream_unavailable", "The model server cannot be reached, or dropped the request."
            ) from None

    def _name_cause(self, error: OSError) -> None:
        """Logs each kind of failure once. A server on loopback refuses connections while it loads."""
        is_tls = isinstance(error, ssl.SSLError)
        if type(error) not in self._named_causes and (
            is_tls or not (self._local_port or self.ready.is_set())
        ):
            self._named_causes.add(type(error))
            hint = "; a private certificate authority goes in SSL_CERT_FILE" if is_tls else ""
            log.error("%s: %s%s", CANNOT_CONNECT, str(error) or "timed out", hint)

    def _key_headers(self, key: str, target: str, headers: Mapping[str, str]) -> dict[str, str]:
        """Each vendor takes its key in its own way. Behind a gateway, the request or the key tells which."""
        vendor = self._vendor
        if target.startswith("/v1/messages") or "anthropic-version" in headers or key.startswith("sk-ant-"):
            vendor = VENDORS["anthropic"]
        elif target.startswith("/openai/"):
            vendor = VENDORS["azure"]
        return (vendor or VENDORS["openai"]).key_headers(key)

    async def get(
        self, target: str, headers: Mapping[str, str] | None = None, *, is_own: bool = True
    ) -> tuple[int, bytes]:
        reply = await self.send("GET", target, headers or {}, None, is_own=is_own)
        return reply.status, await reply.read()

    async def model_name(self, otherwise: str) -> str:
        """The name of the server's model, if it has only one."""
        with suppress(RelayError, TimeoutError, ValueError, KeyError, TypeError):
            async with asyncio.timeout(10):
                _, models = await self.get("/v1/models")
            [only] = codec.decode(models)["data"]
            return str(only["id"])
        return otherwise

    async def read(self, reply: ServerReply) -> bytes:
        """Servers quote a key that they reject, and these are not the client's to know."""
        body = await reply.read()
        for key in (self._key.value, self._own_key.value) if reply.status >= 400 else ():
            if len(key) >= SHORTEST_SECRET:
                body = body.replace(key.encode(), b"[hidden]")
        return body

    async def watch(self) -> None:
        while True:
            self._key.read_again()
            self._own_key.read_again()
            ready = await self._probe()
            if ready and not self.ready.is_set():
                port = self._local_port
                self.exposed = await asyncio.to_thread(exposed_address, port) if port else ""
                self.ready.set()
            elif not ready and self.ready.is_set():
                log.warning("the model server is not ready")
                self.ready.clear()
            self._doubt.clear()
            await asyncio.sleep(WAITING_SECONDS if self._local_port else 1)
            if ready:
                pause = LOCAL_PROBE_SECONDS if self._local_port else REMOTE_PROBE_SECONDS
                with suppress(TimeoutError):
                    async with asyncio.timeout(pause):
                        await self._doubt.wait()

    async def _probe(self) -> bool:
        """llama.cpp lists its models while it is still loading, and Ollama has no `/health`."""
        try:
            async with asyncio.timeout(10):
                for target in ("/health", "/v1/models"):
                    status, _ = await self.get(target)
                    if status == 200 or status in _UNWELL:
                        break
                return status not in _UNWELL
        except (RelayError, TimeoutError):
            return False


def relayed(headers: Mapping[str, str]) -> CIMultiDict[str]:
    """The headers that mean something at the other end. Pratique's own never cross."""
    return CIMultiDict([header for header in headers.items() if _crosses(header[0])])


@lru_cache(256)
def _crosses(name: str) -> bool:
    return name.lower() not in _NOT_RELAYED and not name.lower().startswith("x-pratique-")


def read_key(path: Path | None) -> str | None:
    key = path.read_text(encoding="utf-8-sig", errors="replace").strip() if path else None
    if key is not None and not (key.isascii() and key.isprintable()):
        raise InputError(f"{path}: expected a key on one line, in UTF-8")
    return key
