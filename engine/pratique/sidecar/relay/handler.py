"""Handles each request on the port that clients call."""

import asyncio
import time
from contextlib import nullcontext, suppress
from math import inf
from typing import Annotated

import msgspec
from aiohttp import web

from pratique.interaction import ApiRequest
from pratique.ledger.service import tickets
from pratique.protocols import PROTOCOLS, codec
from pratique.records import Feedback
from pratique.sidecar.call import Call
from pratique.sidecar.errors import CutShort, RelayError, bad_request, overloaded
from pratique.sidecar.gate_state import GateState
from pratique.sidecar.guard.answer import GuardRules
from pratique.sidecar.guard.framing import FRAMINGS
from pratique.sidecar.guard.stream import StreamGuard
from pratique.sidecar.metrics import Metrics
from pratique.sidecar.recorder import Recorder
from pratique.sidecar.relay import forward, intake, routes
from pratique.sidecar.relay.bodies import Bodies
from pratique.sidecar.relay.keep_alive import KeepAlive, break_off
from pratique.sidecar.relay.outlet import Outlet
from pratique.sidecar.relay.reply import ServerReply
from pratique.sidecar.relay.upstream import Upstream, relayed
from pratique.sidecar.settings import Settings
from pratique.sidecar.shipping.shipper import Shipper

GUARD_HEADER = "X-Pratique-Guard"
CLIENT_LEFT = 499
HAND_BACK_PAUSE_SECONDS = 1.0
MAX_FEEDBACK_BYTES = 4096
MAX_AWAITING = 1024
STOPPING_SECONDS = 120
"""A model server may go on answering probes for this long after its drain."""
_POLLED = ("/metrics", routes.READY)
"""A router or a queue that polls these would never let a drain end."""


class _Verdict(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{24}$")]
    resolved: bool


class _Visit(msgspec.Struct, eq=False):
    request: web.BaseRequest
    started: float
    cut: asyncio.Timeout
    """Expired by the fence, which interrupts whatever the request is waiting for."""
    reserved: int = 0
    """Its share of the memory budget, which passes to its call."""
    call: Call | None = None
    stream: StreamGuard | None = None
    response: web.StreamResponse | None = None
    """Set once its headers have gone out."""
    keep_alive: KeepAlive | None = None
    """Set if it has to wait for a verdict."""


class Relay:
    def __init__(
        self,
        settings: Settings,
        gate: GateState,
        upstream: Upstream,
        recorder: Recorder,
        shipper: Shipper,
        metrics: Metrics,
    ) -> None:
        self.visits: set[_Visit] = set()
        self.last_visit = 0.0
        self.drained_at = -inf
        self.draining = 0
        """While this is above zero, clients are told to open a new connection for their next request."""
        self._settings = settings
        self._gate = gate
        self._upstream = upstream
        self._recorder = recorder
        self._shipper = shipper
        self._metrics = metrics
        self._bodies = Bodies()
        gate.listeners.append(self._cut_if_closed)

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        visit = _Visit(request, time.monotonic(), asyncio.timeout(None))
        status = CLIENT_LEFT
        try:
            response = await self._answer(visit)
            status = response.status
            return await visit.keep_alive.finish(response) if visit.keep_alive else response
        finally:
            if visit.keep_alive:
                visit.keep_alive.stop()
            self._bodies.release(request)
            if request.path not in _POLLED:
                self.last_visit = time.monotonic()
            if call := visit.call:
                if status == CLIENT_LEFT and not (visit.stream and visit.stream.ended):
                    call.guard.interaction.cancelled = True
                self._recorder.finish(call)
            elif visit.reserved:
                self._recorder.memory.release(visit.reserved)
            route = routes.standard(request.path)
            self._metrics.requests(route if route in PROTOCOLS else "other", status).inc()

    async def _answer(self, visit: _Visit) -> web.StreamResponse:
        try:
            async with visit.cut:
                self.visits.add(visit)
                try:
                    return await self._route(visit)
                finally:
                    self.visits.discard(visit)
        except TimeoutError:
            if visit.call:
                visit.call.guard.interaction.cancelled = True
            return await self._refuse(visit, self._gate.closure or CutShort())
        except RelayError as error:
            if visit.call and error.status >= 500:
                visit.call.guard.interaction.status = error.status
            elif visit.call and visit.stream and not visit.stream.closed:
                visit.call.guard.interaction.truncated = True  # By the block, so the rest is not judged.
            return await self._refuse(visit, error)
        except ConnectionError:
            return web.Response(status=CLIENT_LEFT)

    async def _route(self, visit: _Visit) -> web.StreamResponse:
        request = visit.request
        path, is_post = request.rel_url.raw_path, request.method == "POST"
        if is_post and path == routes.FEEDBACK:
            return await self._take_feedback(visit)
        route = routes.standard(path)
        asks_for_text = is_post and route in PROTOCOLS
        has_ticket, body = tickets.HEADER in request.headers, None
        if self._gate.is_awaited and is_post and not has_ticket:
            body = await self._await_verdict(visit)
        # A router that could not read /health or /v1/models would send no request to wait.
        is_query = self._gate.is_awaited and not is_post
        rules = self._gate.admit(before_release=is_query or (asks_for_text and has_ticket))
        is_audit = asks_for_text and self._is_audit(request)
        if asks_for_text and not is_audit:
            return await self._generate(visit, route, rules, body or await self._bodies.read(request))
        if path == routes.READY:
            # A Service with no other pod still leads to one that is ending.
            is_ending = (
                self.draining or self._gate.is_withheld or visit.started < self.drained_at + STOPPING_SECONDS
            )
            return web.Response(status=204 if self._upstream.ready.is_set() and not is_ending else 503)
        extra_routes = (*self._settings.extra_routes, *self._gate.routing.extra_routes)
        if not is_audit and not routes.passes_through(request.method, path, extra_routes):
            raise RelayError(
                404, "route_not_allowed", f"Text is served by POST on {', '.join(PROTOCOLS)} only."
            )
        # An audit's energy, or an embedding's, is not charged to the answers that it overlaps.
        with self._recorder.meter.request() if is_post else nullcontext():
            return await self._pass_through(visit, is_audit, body or await self._bodies.read(request))

    async def _await_verdict(self, visit: _Visit) -> bytes:
        """Returns the request's body."""
        if len(self.visits) > MAX_AWAITING:
            raise overloaded()
        body, visit.keep_alive = await self._bodies.read(visit.request), KeepAlive(visit.request)
        visit.keep_alive.start(body)
        while self._gate.is_awaited:
            await self._gate.changed.wait()
        visit.started = time.monotonic()  # The wait is not the model's latency.
        return body

    async def _generate(
        self, visit: _Visit, route: str, rules: GuardRules, body: bytes
    ) -> web.StreamResponse:
        request, routing = visit.request, self._gate.routing
        visit.reserved = await self._recorder.memory.reserve(body)
        fields = intake.read_json(body)
        target = request.rel_url.raw_path_qs
        deployment = routes.deployment_in(target)
        if routing.aliases and str(deployment or fields.get("model")) in routing.aliases:
            fields["model"] = routing.served_model
            body, target = codec.encode(fields), routes.standard(target) if deployment else target
        self._gate.admit_model(str(fields.get("model", deployment)))
        interaction = intake.read_interaction(
            PROTOCOLS[route], fields, request.headers, rules.profile.spec.evidence
        )
        interaction.model = routing.served_model or str(fields.get("model", deployment or ""))
        features = intake.feature_headers(request.headers)
        if features or target != route:
            interaction.request = ApiRequest(route, fields, None if target == route else target, features)
        call = visit.call = self._recorder.begin(rules, route, interaction, len(body), visit.started)
        call.reserved = visit.reserved
        if interaction.trace_id:
            call.trace_context = intake.trace_context(request.headers)
        reply, whole = await forward.ask(self._upstream, call, target, request.headers, body, fields)
        del body, fields
        interaction.request_id = interaction.request_id or intake.request_id(reply.headers)
        if whole is not None:
            response = self._whole(visit, reply, whole)
            if result := call.guard.result():
                response.headers[GUARD_HEADER] = result
            return response
        with reply:
            visit.stream = forward.stream_guard(call, reply)
            stream = await self._begin_stream(visit, reply)
            await forward.pump(call, reply, visit.stream, Outlet(request, stream))
        return stream

    async def _pass_through(self, visit: _Visit, is_audit: bool, body: bytes) -> web.StreamResponse:
        request = visit.request
        with await self._upstream.send(
            request.method, request.rel_url.raw_path_qs, request.headers, body or None, is_own=is_audit
        ) as reply:
            if reply.status >= 400:
                return self._whole(visit, reply, await self._upstream.read(reply))
            stream = await self._begin_stream(visit, reply)
            await forward.pass_on(reply, Outlet(request, stream))
        return stream

    async def _take_feedback(self, visit: _Visit) -> web.StreamResponse:
        body = await self._bodies.read(visit.request, MAX_FEEDBACK_BYTES)
        try:
            verdict = msgspec.json.decode(body, type=_Verdict)
        except (ValueError, RecursionError):
            raise bad_request('feedback is {"id": an X-Pratique-Id, "resolved": true or false}') from None
        self._shipper.add(Feedback(answer=verdict.id, resolved=verdict.resolved))
        return self._stamped(visit, web.json_response({"id": verdict.id}, status=202))

    def _is_audit(self, request: web.BaseRequest) -> bool:
        ticket, fence = request.headers.get(tickets.HEADER), self._gate.fence
        if ticket is None:
            return False
        if fence is None or not tickets.is_valid(ticket, self._settings.model, fence.public_key, time.time()):
            raise RelayError(
                403, "invalid_audit_ticket", "The audit ticket has expired, or is not for this model."
            )
        return True

    def _whole(self, visit: _Visit, reply: ServerReply, body: bytes) -> web.StreamResponse:
        response = web.Response(status=reply.status, headers=relayed(reply.headers), body=body)
        return self._stamped(visit, response)

    async def _begin_stream(self, visit: _Visit, reply: ServerReply) -> web.StreamResponse:
        response = self._stamped(
            visit, web.StreamResponse(status=reply.status, headers=relayed(reply.headers))
        )
        visit.response = await (visit.keep_alive or KeepAlive(visit.request)).begin(response)
        return visit.response

    async def _refuse(self, visit: _Visit, error: RelayError) -> web.StreamResponse:
        if visit.response is None and error.code == "model_quarantined" and self._gate.is_handing_back:
            return await _hand_back(visit.request)
        if visit.response is None:
            response = error.response(visit.request.path)
            if visit.call and visit.call.guard.taken == "block":
                response.headers[GUARD_HEADER] = "block"
            return self._stamped(visit, response)
        if framing := FRAMINGS.get(visit.response.content_type):
            with suppress(ConnectionError):
                await visit.response.write(framing().error(error))
        else:
            break_off(visit.request)
        return visit.response

    def _stamped(self, visit: _Visit, response: web.StreamResponse) -> web.StreamResponse:
        if visit.call:
            response.headers["X-Pratique-Id"] = visit.call.id
        if self.draining or self._gate.is_withheld or (self._gate.has_canary and visit.call):
            response.force_close()
        return response

    def _cut_if_closed(self) -> None:
        if self._gate.closure:
            for visit in self.visits:
                if not visit.cut.expired():
                    visit.cut.reschedule(0)


async def _hand_back(request: web.BaseRequest) -> web.StreamResponse:
    """Has the client send the same request on a new connection, which soon leads to another pod."""
    await asyncio.sleep(HAND_BACK_PAUSE_SECONDS)
    # It is relative, since a gateway in front may know this route by another path.
    here = "./" + request.rel_url.raw_path_qs.removeprefix(request.rel_url.raw_path.rpartition("/")[0] + "/")
    response = web.Response(status=307, headers={"Location": here})
    response.force_close()
    return response
