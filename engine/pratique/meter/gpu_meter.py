"""Samples the GPUs in the background, and settles each request's share."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Self

from pratique.meter.readings import HANGS, PATIENCE_SECONDS, Reading, Strangers, Unmetered, interval_between
from pratique.meter.sharing import JOULES_PER_KWH, Sharing, Usage

PERIOD_SECONDS = 0.1
RETRY_SECONDS = 2.0
NOT_RUNNING = "the meter is not running"

Events = deque[tuple[float, "Request"]]


class Request:
    """One request's time on the GPUs. Ending it is instant; its usage is known two samples later."""

    __slots__ = ("_ended_at", "_events", "_usage")

    def __init__(self, events: Events | None) -> None:
        self._events, self._ended_at = events, 0.0
        self._usage: Future[Usage | None] | None = None
        if events is not None:
            self._usage = Future()
            events.append((time.monotonic(), self))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def end(self) -> None:
        if self._events is not None:
            self._ended_at = time.monotonic()
            self._events.append((self._ended_at, self))
            self._events = None

    def usage(self) -> Usage | None:
        """Ends the request and waits for its usage. `None` is unmeasured."""
        self.end()
        with suppress(TimeoutError):
            return self._usage.result(self._patience()) if self._usage else None
        return None

    async def settled(self) -> Usage | None:
        """`usage`, for an event loop."""
        self.end()
        if self._usage and not self._usage.done():
            await asyncio.wait([asyncio.wrap_future(self._usage)], timeout=self._patience())
        return self._usage.result() if self._usage and self._usage.done() else None

    def _patience(self) -> float:
        """Counted from the end, so that a queue of requests waits for a hung driver once, not once each."""
        return max(0, self._ended_at + PATIENCE_SECONDS - time.monotonic())


class GpuMeter:
    """Meters requests for as long as its `with` block lasts. A lack of GPUs is never an error.

    `gpus` is `auto` (those in CUDA_VISIBLE_DEVICES, or the only one), `all`, indices or UUIDs between commas,
    `dcgm` (in a pod), `none` or `none:REASON`, or the absolute path of a file that holds one of these.
    """

    def __init__(self, gpus: str = "auto", *, others_in_flight: Callable[[int], int] | None = None) -> None:
        """Processes that share the GPUs swap their counts of requests through `others_in_flight`."""
        self._others_in_flight = others_in_flight
        self.energy_kwh = 0.0
        """All that was measured: the requests' shares and `idle_energy_kwh`."""
        self._gpus, self._reason, self._heard_at = gpus, NOT_RUNNING, 0.0
        self._events: Events = deque()
        self._sharing: Sharing[Request] = Sharing()
        # A process that holds the model may well use the GPU between requests.
        self._strangers = None if gpus == "auto" else Strangers()
        self._has_tried, self._is_closing = threading.Event(), threading.Event()
        self._sampler = threading.Thread(target=self._keep_sampling, name="gpu-meter", daemon=True)

    def __enter__(self) -> Self:
        self._gpus = _follow(self._gpus)
        if self._gpus.startswith("none"):
            self._reason = self._gpus.partition(":")[2] or "the model was given no GPU to meter"
        else:
            self._heard_at = time.monotonic()
            self._sampler.start()
            self._has_tried.wait(PATIENCE_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closing.set()
        if self._sampler.is_alive():
            self._sampler.join(PATIENCE_SECONDS)

    @property
    def unmetered(self) -> str:
        """Why there are no figures now; empty while there are."""
        return HANGS if self._sampler.is_alive() and self._is_silent() else self._reason

    @property
    def idle_energy_kwh(self) -> float:
        return self._sharing.idle_joules / JOULES_PER_KWH

    def request(self) -> Request:
        """Begins a request. Call its `end`, or use it as a `with` block."""
        return Request(self._events if self._sampler.is_alive() and not self._is_silent() else None)

    def _is_silent(self) -> bool:
        return time.monotonic() - self._heard_at > PATIENCE_SECONDS

    def _keep_sampling(self) -> None:
        while not self._is_closing.is_set():
            try:
                self._sample_until_closed()
            except Exception as error:  # This thread is its own supervisor: `unmetered` reports the fault.
                reason = str(error) if isinstance(error, Unmetered) else f"the meter failed: {error!r}"
                self._skip(reason)
                retry_at = time.monotonic() + RETRY_SECONDS
                while time.monotonic() < retry_at and not self._is_closing.wait(PERIOD_SECONDS):
                    self._skip(reason)
        self._skip(NOT_RUNNING)

    def _sample_until_closed(self) -> None:
        with _opened(self._gpus) as read:
            earlier = read()
            self._settle(self._sharing.skip(self._events_until(earlier.at)))
            has_moved, last_readings = True, 2
            while last_readings:
                is_closing = self._is_closing.is_set()
                # Coming early and asking again dates each step of the counter to a tenth of its period.
                time.sleep(PERIOD_SECONDS * (0.9 if has_moved else 0.1))
                later = read()
                if has_moved := self._account(earlier, later):
                    earlier = later
                    last_readings -= is_closing

    def _account(self, earlier: Reading, later: Reading) -> bool:
        if (interval := interval_between(earlier, later)) is None:
            return False
        if self._others_in_flight:
            self._sharing.elsewhere = self._others_in_flight(len(self._sharing) or len(self._events) > 0)
        if self._strangers:
            self._strangers.check(interval, is_idle=self._sharing.is_idle and not self._events)
        ended = self._sharing.share(interval, self._events_until(later.at))
        self.energy_kwh += interval.joules / JOULES_PER_KWH
        self._report("")
        self._settle(ended)
        return True

    def _skip(self, reason: str) -> None:
        self._report(reason)
        self._settle(self._sharing.skip(self._events_until(time.monotonic())))

    def _report(self, reason: str) -> None:
        self._reason, self._heard_at = reason, time.monotonic()
        self._has_tried.set()

    def _events_until(self, moment: float) -> list[tuple[float, Request]]:
        taken = []
        while self._events and self._events[0][0] <= moment:
            taken.append(self._events.popleft())
        return taken

    @staticmethod
    def _settle(ended: list[tuple[Request, Usage | None]]) -> None:
        for request, usage in ended:
            assert request._usage is not None
            request._usage.set_result(usage)


def _opened(gpus: str) -> AbstractContextManager[Callable[[], Reading]]:
    # Most sidecars have no GPU, and need not load either reader.
    if gpus == "dcgm":
        from pratique.meter import dcgm

        return dcgm.opened()
    from pratique.meter import nvml

    return nvml.opened(gpus)


def _follow(gpus: str) -> str:
    try:
        return Path(gpus).read_text().strip() if gpus.startswith("/") else gpus
    except OSError as error:
        return f"none:the pod's GPUs were not identified ({error})"
