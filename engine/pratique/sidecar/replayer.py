"""Carries out the replay orders for this sidecar's revision."""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial
from secrets import token_hex

import msgspec

from pratique.errors import PratiqueError
from pratique.ledger.service.client import LedgerClient
from pratique.ledger.service.messages import Batch
from pratique.records.answers import StoredRequest
from pratique.records.replays import ReplayOrder
from pratique.replay.asking import ReplayPrompt, replay
from pratique.replay.requests import interaction_of, request_for
from pratique.sidecar.errors import RelayError
from pratique.sidecar.fingerprinter import Fingerprinter
from pratique.sidecar.gate_state import GateState
from pratique.sidecar.recorder import Recorder
from pratique.sidecar.relay import forward
from pratique.sidecar.relay.upstream import Upstream
from pratique.sidecar.settings import Settings

CONCURRENCY = 4
IDLE_SECONDS = 2.0
ANSWER_SECONDS = 600
_REQUIRED_HEADERS = {"/v1/messages": {"anthropic-version": "2023-06-01"}}

log = logging.getLogger(__name__)


class Replayer:
    def __init__(
        self,
        settings: Settings,
        gate: GateState,
        upstream: Upstream,
        recorder: Recorder,
        ledger: LedgerClient,
        fingerprinter: Fingerprinter,
    ) -> None:
        self._settings = settings
        self._gate = gate
        self._upstream = upstream
        self._recorder = recorder
        self._ledger = ledger
        self._fingerprinter = fingerprinter
        self._slots = asyncio.Semaphore(CONCURRENCY)
        """Shared by all orders, so that one does not slow the answers that another is timing."""
        self._changed = asyncio.Event()
        gate.listeners.append(self._changed.set)

    async def run(self) -> None:
        """Works on each order for as long as the gate keeps it open."""
        running: dict[str, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as tasks:
            while True:
                self._changed.clear()
                wanted = {order.id: order for order in self._own_orders()}
                for ended in running.keys() - wanted:
                    running.pop(ended).cancel()
                for new in wanted.keys() - running:
                    running[new] = tasks.create_task(self._carry_out(wanted[new]))
                await self._changed.wait()

    def _own_orders(self) -> list[ReplayOrder]:
        fence, settings = self._gate.fence, self._settings
        return [
            order
            for order in (fence.replays if fence and self._gate.rules else ())
            if order.revision == settings.revision
            and (order.lane == "probation") == (settings.lane == "probation")
            and order.stream in (None, self._fingerprinter.stream)
        ]

    async def _carry_out(self, order: ReplayOrder) -> None:
        log.info("%s: asking the prompts of %s", order.lane, order.id)
        if order.lane == "probation":
            await self._declare_checks(order)
            await self._upstream.ready.wait()
            await self._fingerprinter.read()  # The statement names it.
        next_prompt, ask = partial(self._next_prompt, order), partial(self._replay, order)
        while True:
            await replay(order.lane, next_prompt, ask, concurrency=CONCURRENCY)
            # The ledger may be down, or may hand out again what another sidecar left unanswered.
            await asyncio.sleep(IDLE_SECONDS)

    async def _declare_checks(self, order: ReplayOrder) -> None:
        """It goes ahead of the spool, since the gate must be able to refuse before anything is asked."""
        batch = Batch(stream=token_hex(8), number=1, records=[self._recorder.declaration(order)])
        while True:
            with suppress(PratiqueError):
                return await self._ledger.ship(self._settings.model, batch)
            await asyncio.sleep(IDLE_SECONDS)

    async def _next_prompt(self, order: ReplayOrder) -> ReplayPrompt | None:
        await self._upstream.ready.wait()
        with suppress(PratiqueError):
            return await self._ledger.next_prompt(self._settings.model, order)
        return None

    async def _replay(self, order: ReplayOrder, prompt: ReplayPrompt) -> int:
        async with self._slots:
            await self._upstream.ready.wait()
            return await self._ask_by_name(order, prompt)

    async def _ask_by_name(self, order: ReplayOrder, prompt: ReplayPrompt) -> int:
        exchange, served_model = prompt.exchange, self._gate.routing.served_model
        request = request_for(exchange, served_model)
        if "model" not in request.body:
            request.body["model"] = await self._upstream.model_name(self._settings.model)
        status = await self._ask(order, prompt, request)
        if status == 404 and exchange.request is None and served_model not in ("", request.body["model"]):
            # A transcript does not say whether its name was the model's own, which may have changed since.
            request.body["model"] = served_model
            return await self._ask(order, prompt, request)
        return status

    async def _ask(self, order: ReplayOrder, prompt: ReplayPrompt, request: StoredRequest) -> int:
        rules, exchange, route = self._gate.rules, prompt.exchange, request.route
        assert rules is not None
        fields, body = request.body, msgspec.json.encode(request.body)
        interaction = interaction_of(exchange, self._gate.routing.served_model or str(fields["model"]))
        call = self._recorder.begin(rules, route, interaction, len(body), time.monotonic(), order)
        call.replay = prompt.id
        headers = {"Content-Type": "application/json"} | _REQUIRED_HEADERS.get(route, {}) | request.headers
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                target = request.target or route
                reply, whole = await forward.ask(self._upstream, call, target, headers, body, fields)
                if whole is None:
                    with reply:
                        await forward.pump(call, reply, forward.stream_guard(call, reply), None)
        except RelayError as error:
            if error.status >= 500:
                interaction.status = error.status
        except TimeoutError:
            interaction.status = 504
        except asyncio.CancelledError:
            interaction.cancelled = True
            raise
        finally:
            self._recorder.finish(call)
        return interaction.status
