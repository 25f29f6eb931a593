"""Follows the gate's state, the profile and the routing, from the ledger and from the operator's files."""

import asyncio
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from pratique.errors import InputError
from pratique.ledger.service.client import LedgerClient
from pratique.ledger.service.messages import Fence
from pratique.profile import Profile
from pratique.sidecar.errors import RelayError
from pratique.sidecar.fence import adapter_closure, closure, has_canary, is_withheld
from pratique.sidecar.guard.answer import GuardRules
from pratique.sidecar.routing import FENCE_FILE, ROUTING_FILE, Routing
from pratique.sidecar.settings import Settings

POLL_SECONDS = 0.5
# The copy can be a minute old, so a ledger that is merely slow to answer is heard first.
LEDGER_HEAD_START_SECONDS = 2.0
HAND_BACK_SECONDS = 20.0
"""Enough for a pod that has turned unready to leave its Service."""

T = TypeVar("T")

log = logging.getLogger(__name__)


class GateState:
    def __init__(self, settings: Settings) -> None:
        self.fence: Fence | None = None
        self.rules: GuardRules | None = None
        self.routing = Routing()
        self.closure = closure(None, None, settings.lane, settings.revision)
        self.is_withheld = False
        """This pod's revision is a candidate that must stay out of every Service."""
        self.is_awaited = False
        """It is in service all the same, since no other pod is, and requests wait for its verdict."""
        self.was_admitted = False
        self.has_canary = False
        """A Service shares out connections, so while this holds none is kept open."""
        self.listeners: list[Callable[[], None]] = []
        self.changed = asyncio.Event()
        """It is set at the next change, and then replaced."""
        self._settings = settings
        self._has_served = False
        self._last_open = 0.0
        self._from_ledger: Fence | None = None
        self._copy: Fence | None = None
        self._profile: tuple[str, object] | None = None
        self._faults: dict[Path, str] = {}

    @property
    def is_handing_back(self) -> bool:
        """This canary has just been quarantined alone, and the serving revision can take its requests."""
        is_alone = self.closure and self.is_withheld and self.fence and self.fence.phase == "Active"
        return bool(is_alone and self._last_open) and time.monotonic() < self._last_open + HAND_BACK_SECONDS

    def admit(self, *, before_release: bool = False) -> GuardRules:
        """The rules to serve by. Raises a `RelayError` while the gate is closed."""
        if self.closure:
            raise RelayError(self.closure.status, self.closure.code, str(self.closure))
        if self.rules is None:
            raise RelayError(503, "gate_unknown", "The model's profile cannot be read.")
        # A canary that is taken back still answers what reaches it, since it is only unready by then.
        if not (self.was_admitted or before_release):
            raise RelayError(503, "revision_withheld", "This revision has not been released.")
        return self.rules

    def admit_model(self, name: str) -> None:
        """Raises a `RelayError` for an adapter that is quarantined alone."""
        if self._settings.lane == "production" and (
            error := adapter_closure(self._from_ledger, self._copy, self._settings.revision, name)
        ):
            raise error

    def announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    async def follow_ledger(self, ledger: LedgerClient) -> None:
        async for fence in ledger.watch_fence(self._settings.model):
            self._from_ledger = fence
            self._decide()

    async def follow_files(self, directory: Path) -> None:
        loop = asyncio.get_running_loop()
        trust_copy_at = loop.time() + LEDGER_HEAD_START_SECONDS
        while True:
            self.routing = (self._read(directory / ROUTING_FILE, Routing) or self.routing).of(
                self._settings.revision
            )
            self._copy = self._read(directory / FENCE_FILE, Fence) or self._copy
            if self._from_ledger or loop.time() >= trust_copy_at:
                self._decide()
            await asyncio.sleep(POLL_SECONDS)

    def _read(self, path: Path, shape: type[T]) -> T | None:
        """A file that is missing or damaged changes nothing, so it can never open the gate."""
        try:
            return msgspec.json.decode(path.read_bytes(), type=shape)
        except (OSError, ValueError) as error:
            if self._faults.get(path) != str(error):
                self._faults[path] = str(error)
                log.warning("%s is ignored: %s", path, error)
            return None

    def _decide(self) -> None:
        before = self.fence, str(self.closure)
        if self.was_admitted and not self.closure:
            self._last_open = time.monotonic()
        self.fence = self._from_ledger or self._copy
        self.closure = closure(self._from_ledger, self._copy, self._settings.lane, self._settings.revision)
        if self.fence:
            self._follow_release()
        if self.fence is None or before == (self.fence, str(self.closure)):
            return
        if before[1] != str(self.closure) and (self._settings.lane == "production" or not self.closure):
            log.info("%s: %s", self._settings.lane, self.closure or "The gate is open.")
        self._take_profile(self.fence)
        for listener in self.listeners:
            listener()
        self.announce()

    def _follow_release(self) -> None:
        """A pod that has served goes on until it is replaced, even if its revision is a candidate again."""
        revision, ledger = self._settings.revision, self._from_ledger
        self._has_served |= ledger is not None and ledger.serving == revision
        is_candidate = self._settings.lane == "production" and (self.closure or not self._has_served)
        self.is_withheld = bool(is_candidate) and is_withheld(ledger, self._copy, revision)
        is_named = self.fence is not None and self.fence.awaited == revision
        self.is_awaited = self.is_withheld and is_named and not self.closure
        # What waits for a verdict must not be answered after a hold, even by a pod that was a canary before.
        self.was_admitted = (self.was_admitted or not self.is_withheld) and not self.is_awaited
        self.has_canary = has_canary(self.fence)

    def _take_profile(self, fence: Fence) -> None:
        if self._profile != (fence.profile_name, fence.profile):
            self._profile = fence.profile_name, fence.profile
            try:
                self.rules = GuardRules(Profile.from_stored(fence.profile_name, fence.profile))
            except InputError as error:
                log.error("keeping the last good profile: %s", error)
