"""Sends a request to the model server, and brings its reply back through the guard."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from random import random

from pratique.protocols import codec
from pratique.protocols.base import Json
from pratique.sidecar.call import LARGE_BYTES, Call
from pratique.sidecar.errors import CutShort
from pratique.sidecar.guard.framing import FRAMINGS
from pratique.sidecar.guard.stream import StreamGuard
from pratique.sidecar.relay.outlet import Outlet
from pratique.sidecar.relay.reply import ServerReply
from pratique.sidecar.relay.upstream import Upstream

_ABOUT_EXTRAS = re.compile(rb"stream_options|include_usage|log_?probs", re.IGNORECASE)
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream")


async def ask(
    upstream: Upstream, call: Call, target: str, headers: Mapping[str, str], body: bytes, fields: Json
) -> tuple[ServerReply, bytes | None]:
    """Returns the reply and its guarded body, or `None` for a stream that is still to be read.

    It asks for usage and log-probabilities as well, unless the server turns that down.
    """
    guard = call.guard
    sampled = random() < guard.rules.profile.spec.evidence.logprobs_sample_rate
    fields = type(fields)(fields)  # The interaction keeps the request as it was made.
    with suppress(AttributeError, TypeError):  # Malformed options are the server's to complain of.
        guard.extras = guard.protocol.add_extras(fields, sampled)
    reply, whole = await _send(
        upstream, call, target, headers, codec.encode(fields) if guard.extras else body
    )
    if guard.extras and reply.status >= 400 and _ABOUT_EXTRAS.search(whole or b""):
        guard.extras = None
        reply, whole = await _send(upstream, call, target, headers, body)
    guard.interaction.status = reply.status
    if whole is not None:
        call.size += len(whole)
        if reply.status < 300 and call.size <= LARGE_BYTES:
            whole = await _check_with_others(call, whole)
        else:
            whole = await call.check_aside(guard.whole if reply.status < 300 else guard.error, whole)
    return reply, whole


def stream_guard(call: Call, reply: ServerReply) -> StreamGuard:
    return StreamGuard(call.guard, FRAMINGS[reply.content_type]())


async def pump(call: Call, reply: ServerReply, stream: StreamGuard, outlet: Outlet | None) -> None:
    """Relays a stream to its end. A replay has no client, and so no outlet."""
    guard, request_size = call.guard, call.size

    def take(piece: bytes) -> bool:
        """Returns False when the next step has to be waited for."""
        try:
            events = stream.feed(piece)
            is_plain = not (guard.sightings or stream.closed)
            if is_plain and stream.has_more:
                events += stream.release()
        except Exception as error:
            raise call.stopped_by(error) from None
        return (outlet is None or outlet.write(events)) and is_plain

    try:
        while not stream.closed:
            try:
                await reply.flow(take)
            except CutShort:
                if not stream.ended:
                    raise
                take(b"")
            call.size = request_size + stream.length
            if guard.sightings or stream.awaits_verdict:
                events = await call.check_aside(stream.release)
            else:
                events = call.check(stream.release)
            if outlet:
                outlet.write(events)
                await outlet.drain()
    finally:
        call.size = request_size + stream.length


async def pass_on(reply: ServerReply, outlet: Outlet) -> None:
    """Relays a body unchecked."""
    is_over = False

    def take(piece: bytes) -> bool:
        nonlocal is_over
        is_over = not piece
        return outlet.write(piece)

    while not is_over:
        await reply.flow(take)
        await outlet.drain()


async def _check_with_others(call: Call, body: bytes) -> bytes:
    """Replies that come in one turn of the loop are screened together, by the first of them to go on."""
    guard, arrived = call.guard, call.guard.rules.arrived
    reply, slots = call.check(guard.read_whole, body)
    arrived.append(guard)
    try:
        await asyncio.sleep(0)
    finally:
        if arrived:
            guard.screen_together(arrived)
            arrived.clear()
    return call.check(guard.clean_whole, body, reply, slots)


async def _send(
    upstream: Upstream, call: Call, target: str, headers: Mapping[str, str], body: bytes
) -> tuple[ServerReply, bytes | None]:
    reply = await upstream.send("POST", target, headers, body, is_own=call.replay is not None)
    if reply.status >= 300:
        return reply, await upstream.read(reply)
    guard, kind = call.guard, reply.content_type
    # The official clients read a stream that they asked for, whatever it is called.
    if kind in _VAGUE_TYPES and (request := guard.interaction.request) and request.body.get("stream"):
        kind = reply.headers["Content-Type"] = guard.protocol.stream_type
    return reply, None if kind in FRAMINGS else await reply.read()
