"""Runs a ledger inside an event loop: its one writing thread, its watchers and its chores."""

import asyncio
import gc
import logging
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from importlib import import_module
from typing import ParamSpec, TypeVar

from pratique.errors import PratiqueError
from pratique.ledger import retention
from pratique.ledger.book import Ledger
from pratique.ledger.chain import DAY
from pratique.ledger.keys import KeyMismatch
from pratique.ledger.notify.notifier import Directory, Notifier
from pratique.ledger.service.messages import Position
from pratique.ledger.service.peers import HEARTBEAT_SECONDS, Peers
from pratique.ledger.storage.archive import Archive
from pratique.tasks import Supervisor

# How soon a write by another process is noticed. This process's own are noticed at once.
POLL_SECONDS = 0.1
TICK_SECONDS = 5
DELIVERY_SECONDS = 0.5
MINUTE = 60
YOUNG_OBJECTS = 50_000
LONG_CHAIN = 100_000
WATCH = "watching for changes"

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)


class LedgerRunner:
    def __init__(
        self,
        ledger: Ledger,
        *,
        directory: Directory | None = None,
        archive: Archive | None = None,
        peers: Peers | None = None,
    ) -> None:
        self.ledger = ledger
        self.notifier = Notifier(ledger, directory) if directory else None
        self.peers = peers
        self.positions: dict[str, Position] = {}
        self.tasks = Supervisor()
        self._archive = archive
        self._archived: dict[str, int] = {}
        self._compacted: dict[str, int] = {}
        self._cared_for_at: dict[str, float] = {}
        self._expired_at: dict[str, float] = {}
        self._unreviewed: set[str] = set()
        self._thread = ThreadPoolExecutor(1, "ledger")
        self._changed: dict[str | None, asyncio.Event] = {}
        self._look_now = asyncio.Event()
        self._loads: dict[str, asyncio.Task[PratiqueError | None]] = {}
        self._short_loads, self._long_loads = asyncio.Semaphore(1), asyncio.Semaphore(2)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        # A batch is thousands of objects that go at once. Collecting among them took a sixth of the CPU.
        gc.set_threshold(max(gc.get_threshold()[0], YOUNG_OBJECTS))
        async with AsyncExitStack() as stack:
            stack.enter_context(self._thread)
            # A decision's reading needs it, and loading it then would hold up every record behind.
            asyncio.get_running_loop().run_in_executor(None, import_module, "scipy.special.cython_special")
            if self.peers:
                await stack.enter_async_context(self.peers.joined())
                await self._beat()
            with suppress(KeyMismatch):
                await self.require_key()
            await self._look()
            tasks = await stack.enter_async_context(self.tasks)
            tasks.every(WATCH, 0, self._watch)
            tasks.every("keeping time", TICK_SECONDS, self._tick, delay=TICK_SECONDS)
            tasks.every(
                "measuring room", MINUTE, lambda: self.call(self.ledger.space.note_usage, time.time())
            )
            renew = partial(asyncio.to_thread, self.ledger.space.renew_reserve)
            tasks.every("holding a reserve", MINUTE, renew, delay=MINUTE)
            tasks.every("retention", MINUTE, self._care_for_chains, delay=MINUTE)
            if self.peers:
                tasks.every("meeting replicas", HEARTBEAT_SECONDS, self._beat)
            if self._archive:
                tasks.every("archiving", MINUTE, self._move_to_archive)
            if self.notifier:
                tasks.every("notifying", DELIVERY_SECONDS, self._notify)
                tasks.every("reminding", MINUTE, self._review_all, delay=MINUTE)
            yield

    @property
    def own_models(self) -> list[str]:
        """Those that this replica folds and looks after. Without its key, it looks after none."""
        models = list(self.positions) if self.ledger.has_key else []
        return [model for model in models if self.peers is None or self.peers.owns(model)]

    async def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs short work on the writing thread. Long reads go to a thread of their own."""
        return await asyncio.wrap_future(self._thread.submit(function, *args, **kwargs))

    async def load(self, model: str) -> None:
        """Call it before work on the writing thread, which a first reading of the chain would hold up."""
        is_due = model in self.positions and not self.ledger.is_loaded(model)
        if is_due and (error := await asyncio.shield(self._loading(model))):
            raise error

    def is_loaded(self, model: str) -> bool:
        """If it is not, loading begins."""
        if not (is_loaded := self.ledger.is_loaded(model)):
            self._loading(model)
        return is_loaded

    def _loading(self, model: str) -> asyncio.Task[PratiqueError | None]:
        async def load() -> PratiqueError | None:
            is_long = self.positions[model].seq > LONG_CHAIN
            try:
                async with self._long_loads if is_long else self._short_loads:
                    await asyncio.to_thread(self.ledger.load, model)
            except PratiqueError as error:
                return error  # Whoever waits reports it.
            finally:
                del self._loads[model]
            return None

        if model not in self._loads:
            self._loads[model] = self.tasks.spawn(f"loading {model}", load())
        return self._loads[model]

    async def require_key(self) -> None:
        """Without its key the ledger cannot tell its own records from forged ones, so it gives no orders."""
        if not self.ledger.has_key:
            await self.call(lambda: self.ledger.key)

    def note_witness(self, model: str, is_held: bool) -> None:
        """Only the operator remembers checkpoints, so only its calls show that records have been lost."""
        if self.notifier and self.notifier.has_lost_records.get(model) != (not is_held):
            self.notifier.has_lost_records[model] = not is_held
            self._unreviewed.add(model)

    def look_now(self) -> None:
        self._look_now.set()

    def next_change(self, model: str | None) -> asyncio.Event:
        """The event is set when this model's gate, or for `None` any model's, may have changed."""
        return self._changed.setdefault(model, asyncio.Event())

    def wake_all(self) -> None:
        for model in list(self._changed):
            self._changed.pop(model).set()

    async def _look(self) -> None:
        before, self.positions = self.positions, await self.call(self.ledger.positions)
        for model, position in self.positions.items():
            if model not in before or before[model].notable_seq != position.notable_seq:
                self._unreviewed.add(model)
                for watched in (model, None):
                    if change := self._changed.pop(watched, None):
                        change.set()

    async def _watch(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await self._look_now.wait()
        self._look_now.clear()
        await self._look()

    async def _beat(self) -> None:
        assert self.peers
        if await asyncio.to_thread(self.peers.beat):
            await self._review_all()
            self.tasks.spawn("handing over", self.call(self.ledger.keep_folds_of, set(self.own_models)))

    async def _tick(self) -> None:
        models = self.own_models
        loaded = {model: self.positions[model] for model in models if self.is_loaded(model)}
        for model in await self.call(self.ledger.may_be_due, loaded, time.time()):
            with suppress(PratiqueError):  # Requests meet the same fault, and report it.
                await self.call(self.ledger.tick, model, time.time())
        if self.notifier:
            await self.call(self.notifier.review_room, models)

    async def _review_all(self) -> None:
        self._unreviewed.update(self.positions)

    async def _notify(self) -> None:
        if not (self.notifier and self.ledger.has_key):
            return
        while True:  # New matters are looked for in every round, or failing addresses could hold them up.
            self._unreviewed.intersection_update(self.own_models if self._unreviewed else ())
            for model in list(filter(self.is_loaded, self._unreviewed)):
                self._unreviewed.discard(model)
                await self.call(self.notifier.review, model, time.time())
            if not await self.notifier.deliver(self.tasks):
                return
            await asyncio.sleep(POLL_SECONDS)

    async def _move_to_archive(self) -> None:
        assert self._archive
        for model in self.own_models:
            await self.load(model)
            self._archived[model] = await asyncio.to_thread(
                retention.move_to_archive,
                self.ledger,
                model,
                time.time(),
                self._archive,
                self._archived.pop(model, 0),
            )

    async def _care_for_chains(self) -> None:
        """Each chain has its turn once a day, or in an hour if it failed. A short room hastens expiry."""
        for model in self.own_models:
            now, room = time.time(), await asyncio.to_thread(self.ledger.room)
            is_due = now >= self._cared_for_at.get(model, 0) + DAY
            is_urgent = room and room.is_short and now >= self._expired_at.get(model, 0) + 10 * MINUTE
            if not (is_due or is_urgent):
                continue
            self._expired_at[model] = now
            try:
                await self.load(model)
                await asyncio.to_thread(retention.seal_backlog, self.ledger, model)
                await asyncio.to_thread(retention.apply_retention, self.ledger, model, now, self._archive)
                if is_due:
                    self._cared_for_at[model] = now
                    await asyncio.to_thread(retention.check, self.ledger, model)
                    self._compacted[model] = await asyncio.to_thread(
                        retention.compact, self.ledger, model, now, self._compacted.get(model, 0)
                    )
            except PratiqueError as error:
                self._cared_for_at[model] = now - DAY + 60 * MINUTE
                log.warning("the upkeep of %s failed: %s", model, error)
