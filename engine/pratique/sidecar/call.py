"""Holds the state of one request for text, from its arrival until it is recorded."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import ParamSpec, TypeVar

from pratique import meter
from pratique.records.base import Lane
from pratique.sidecar.errors import RelayError, blocked
from pratique.sidecar.guard.answer import Guard

# Reading more than this on the event loop would be felt by other streams.
LARGE_BYTES = 32 << 10
HUGE_BYTES = 1 << 20
HUGE_EXCHANGES = ThreadPoolExecutor(1, "huge")
"""A check makes several copies of the text, so the longest exchanges take turns."""

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Call:
    id: str
    number: int | None
    """Its count at ingress. A replay has none, since no client sent it."""
    route: str
    guard: Guard
    size: int
    """Bytes of request and reply so far."""
    started: float
    metered: meter.Request
    lane: Lane
    attempt: str | None
    replay: str | None = None
    trace_context: dict[str, str] = field(default_factory=dict)
    """The caller's `traceparent` and `tracestate` headers."""
    reserved: int = 0
    """Its share of the memory budget, given back once it has been scored."""

    def check(self, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs a step of the guard. If it fails, the answer is blocked."""
        try:
            return step(*args, **kwargs)
        except Exception as error:
            raise self.stopped_by(error) from None

    async def check_aside(self, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Like `check`, but on a thread if the exchange is long, since the step may read all of it."""
        if self.size > LARGE_BYTES:
            thread = HUGE_EXCHANGES if self.size > HUGE_BYTES else None
            check = partial(self.check, step, *args, **kwargs)
            return await asyncio.get_running_loop().run_in_executor(thread, check)
        return self.check(step, *args, **kwargs)

    def stopped_by(self, error: Exception) -> RelayError:
        """Notes that a step of the guard raised `error`, and returns what the client is to be told."""
        self.guard.taken = "block"
        if not isinstance(error, RelayError) or error.status >= 500:
            self.guard.interaction.status = 502
        if isinstance(error, RelayError):
            return error
        # Only the type: the message could quote the text.
        log.error("a guardrail failed on %s with %s", self.id, type(error).__name__)
        return blocked(["check_failed"])
