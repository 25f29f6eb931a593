"""Scores each finished call, after its client has been answered, and hands the record on."""

import asyncio
import logging
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from pratique.interaction import Interaction
from pratique.meter import GpuMeter
from pratique.profile.judge import classifier_key_in_environment
from pratique.protocols import PROTOCOLS
from pratique.recording.pipeline import Pipeline, Scored
from pratique.records import ChecksDeclared
from pratique.records.replays import ReplayOrder
from pratique.score.check import Tools
from pratique.score.scorer import Stamp, Unscored
from pratique.sidecar.call import LARGE_BYTES, Call
from pratique.sidecar.gate_state import GateState
from pratique.sidecar.guard.answer import Guard, GuardRules
from pratique.sidecar.metrics import Metrics
from pratique.sidecar.relay.memory import MemoryBudget
from pratique.sidecar.relay.upstream import read_key
from pratique.sidecar.settings import Settings
from pratique.sidecar.shipping.shipper import Shipper

LINGER_SECONDS = 0.1
DRAIN_SECONDS = 10.0
SPANS_SECONDS = 3.0
LEAST_PART_CALLS = 4
BATCH_CALLS = 64
"""Scoring begins once this many calls wait, or the first has lingered. Done together, each costs half."""
_OF_THIS_PROCESS = os.urandom(4).hex()
"""It ends each answer's id, since bytes that repeat take no room in the ledger."""

log = logging.getLogger(__name__)


class Recorder:
    """Small calls are scored on the loop, which slows intake to the rate of scoring.

    Large ones go to a thread. Each holds its memory until it is scored, so a backlog slows intake too.
    """

    def __init__(
        self, settings: Settings, gate: GateState, shipper: Shipper, metrics: Metrics, meter: GpuMeter
    ) -> None:
        self.meter = meter
        self.memory = MemoryBudget()
        self._settings = settings
        self._gate = gate
        self._shipper = shipper
        self._metrics = metrics
        self._thread = ThreadPoolExecutor(1, "scorer")
        self._waiting: list[Call] = []
        self._due: asyncio.Handle | None = None
        self._backlog = 0
        self._awaiting_energy: set[asyncio.Task[None]] = set()
        self._tools = Tools(
            judge_key=lambda: read_key(settings.judge_key_file),
            classifier_key=self._classifier_key,
            assessor=settings.assessor,
            is_live=True,
        )
        self._pipeline: Pipeline | None = None
        self._retiring: set[asyncio.Future[None]] = set()
        self._spans = None
        if settings.exports_spans:
            from pratique.sidecar.tracing import Spans  # The SDK is slow to load, and takes memory.

            self._spans = Spans(settings)
        gate.listeners.append(self._follow_profile)

    def begin(
        self,
        rules: GuardRules,
        route: str,
        interaction: Interaction,
        size: int,
        started: float,
        order: ReplayOrder | None = None,
    ) -> Call:
        fence, lane = self._gate.fence, self._settings.lane
        interaction.id = os.urandom(8).hex() + _OF_THIS_PROCESS
        interaction.timestamp = round(time.time(), 3)
        guard, metered = Guard(rules, PROTOCOLS[route], interaction), self.meter.request()
        if order:
            return Call(interaction.id, None, route, guard, size, started, metered, order.lane, order.id)
        if self._spans and not interaction.trace_id:
            interaction.trace_id = os.urandom(16).hex()
        attempt = fence.attempt if fence and lane == "probation" else None
        return Call(
            interaction.id, self._shipper.number(), route, guard, size, started, metered, lane, attempt
        )

    def finish(self, call: Call) -> None:
        call.guard.interaction.latency_ms = round((time.monotonic() - call.started) * 1000, 2)
        call.metered.end()
        if self.meter.unmetered:
            self._queue(call)
        else:
            waiting = asyncio.create_task(self._await_energy(call))
            self._awaiting_energy.add(waiting)
            waiting.add_done_callback(self._awaiting_energy.discard)

    def declaration(self, order: ReplayOrder) -> ChecksDeclared:
        """The checks that will measure the answers to this order."""
        assert self._pipeline
        return self._pipeline.declaration(order.revision, order.lane)

    async def drain(self) -> None:
        await asyncio.gather(*self._awaiting_energy)
        self._dispatch()
        await asyncio.to_thread(self._thread.shutdown)
        await asyncio.sleep(0)
        self._retire(None)
        if self._spans:
            await asyncio.to_thread(self._spans.close, SPANS_SECONDS)
        await asyncio.gather(*self._retiring)
        await asyncio.sleep(0)

    def _classifier_key(self, name: str) -> str | None:
        folder = self._settings.classifier_key_dir
        if folder and (folder / name).exists():
            return read_key(folder / name)
        return classifier_key_in_environment(name)

    def _follow_profile(self) -> None:
        rules = self._gate.rules
        if rules and (self._pipeline is None or self._pipeline.profile.hash != rules.profile.hash):
            self._dispatch()
            self._retire(Pipeline(rules.profile, self._tools, rules.screener))

    def _retire(self, successor: Pipeline | None) -> None:
        if self._pipeline:
            closing = asyncio.get_running_loop().run_in_executor(None, self._pipeline.close, DRAIN_SECONDS)
            self._retiring.add(closing)
            closing.add_done_callback(self._retiring.discard)
        self._pipeline = successor

    async def _await_energy(self, call: Call) -> None:
        if usage := await call.metered.settled():
            for name, figure in usage._asdict().items():
                # A GPU's meter is good to a few per cent, and each further digit is stored for months.
                setattr(call.guard.interaction, name, figure and float(f"{figure:.3g}"))
        self._queue(call)

    def _queue(self, call: Call) -> None:
        """Never scores at once, since the call's reply has yet to be written."""
        self._waiting.append(call)
        loop = asyncio.get_running_loop()
        if call.size > LARGE_BYTES:
            loop.call_soon(self._dispatch)
        elif len(self._waiting) == BATCH_CALLS:
            self._set_due(loop.call_soon(self._dispatch_some))
        elif self._due is None:
            self._set_due(loop.call_later(LINGER_SECONDS, self._dispatch_some))

    def _set_due(self, due: asyncio.Handle | None) -> None:
        if self._due:
            self._due.cancel()
        self._due = due

    def _dispatch_some(self) -> None:
        """Tokens pass between the parts of a batch, unless calls come so fast that it has filled."""
        waiting = len(self._waiting)
        self._dispatch(max(LEAST_PART_CALLS, waiting // 2) if waiting < BATCH_CALLS else None)

    def _dispatch(self, count: int | None = None) -> None:
        calls = self._waiting[:count]
        del self._waiting[:count]
        self._set_due(asyncio.get_running_loop().call_soon(self._dispatch_some) if self._waiting else None)
        if calls and self._pipeline:
            self._score_and_ship(self._pipeline, calls)

    def _score_and_ship(self, pipeline: Pipeline, calls: list[Call]) -> None:
        # A scorer serves one thread at a time, so small calls queue too while the thread has work.
        if not self._backlog and all(call.size <= LARGE_BYTES for call in calls):
            self._ship_all(calls, self._score(pipeline, calls))
        else:
            self._backlog += 1

            def scored(future: asyncio.Future[Sequence[Scored | None]]) -> None:
                self._backlog -= 1
                self._ship_all(calls, future.result())

            asyncio.get_running_loop().run_in_executor(
                self._thread, self._score, pipeline, calls
            ).add_done_callback(scored)

    def _ship_all(self, calls: list[Call], results: Sequence[Scored | None]) -> None:
        for call, scored in zip(calls, results, strict=True):
            self.memory.release(call.reserved)
            if scored is None:
                self._give_up(call)
            else:
                self._ship(call, scored)

    def _ship(self, call: Call, scored: Scored) -> None:
        if scored.declared:
            self._shipper.add(scored.declared)
        self._shipper.add(scored.answer, scored.exchange)
        if call.lane == self._settings.lane:
            self._metrics.count_answer(call.route, scored.answer)
        if self._spans and call.number is not None:
            self._spans.export(call, scored.answer, scored.exchange)
        for later in scored.later:
            asyncio.wrap_future(later).add_done_callback(lambda done: self._shipper.add(*done.result()))

    def _give_up(self, call: Call) -> None:
        if call.number is not None:
            self._shipper.give_up()
        self._metrics.dropped("error").inc()

    def _score(self, pipeline: Pipeline, calls: list[Call]) -> Sequence[Scored | None]:
        """A call that cannot be scored takes no other with it."""
        Guard.screen_together(call.guard for call in calls)
        try:
            return pipeline.score([self._unscored(call) for call in calls])
        except Exception as error:
            if len(calls) > 1:
                return [self._score(pipeline, [call])[0] for call in calls]
            log.error("scoring failed on %s with %s", calls[0].id, type(error).__name__)
            return [None]

    def _unscored(self, call: Call) -> Unscored:
        guard, stream = call.guard, None if call.number is None else self._shipper.stream
        fence, request = self._gate.fence, guard.interaction.request
        name = request.body.get("model") if request else None
        adapter = name if fence and name in fence.adapters else None
        stamp = Stamp(
            self._settings.revision, call.lane, call.attempt, call.replay, stream, call.number, adapter
        )
        return Unscored(guard.interaction, stamp, guard.checks(), guard.result(), guard.inspection)
