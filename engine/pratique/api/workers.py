"""Runs the inline checks on a large log in other processes, while this one keeps the ledger and the gate."""

import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from multiprocessing import parent_process
from threading import Thread

import msgspec

from pratique.interaction import Interaction
from pratique.profile import Profile
from pratique.records import Answer
from pratique.score.scorer import Scorer, Stamp, Unscored
from pratique.score.screening import Screener

MOST_WORKERS = 3
"""More would only wait for the ledger, which takes its records in order."""
NICENESS = 5
"""Where cores are short the ledger goes first, or it would be left to finish alone."""

_encode = msgspec.msgpack.encode
_decode = msgspec.msgpack.Decoder(list[tuple[Answer, str]]).decode


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    def __init__(self) -> None:
        self.count = min(cores(), MOST_WORKERS)
        self._pool = ProcessPoolExecutor(self.count, initializer=_follow_parent)

    def measure(
        self, profile: Profile, interactions: Sequence[Interaction], stamp: Stamp
    ) -> Callable[[], list[tuple[Answer, str]]]:
        """Returns a function that waits for the answers, each with its question."""
        result = self._pool.submit(_measure, profile.name, _encode(profile.stored()), interactions, stamp)
        return lambda: _decode(result.result())

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _measure(name: str, spec: bytes, interactions: Sequence[Interaction], stamp: Stamp) -> bytes:
    # A scorer of its own, so that no result depends on which worker took which batch.
    screener = _screener(name, spec)
    scorer = Scorer(screener.profile, screener=screener)
    runs = scorer.measure_all(Unscored(each, stamp) for each in interactions)
    return _encode([(case.answer, case.request.question) for run in runs for case in run])


@lru_cache(maxsize=8)
def _screener(name: str, spec: bytes) -> Screener:
    """It remembers nothing of the answers, and its patterns get faster with use."""
    return Screener(Profile.from_stored(name, msgspec.msgpack.decode(spec)))


def _follow_parent() -> None:
    """The parent handles an interrupt, and a worker must not outlive a parent that was killed."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
