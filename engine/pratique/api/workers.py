"""Runs the inline checks on a large log in other processes, while this one keeps the ledger and the gate."""

import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from multiprocessing import parent_process
from threading import Thread
from typing import Any

import msgspec

from pratique.interaction import Interaction
from pratique.profile import Profile
from pratique.records import Answer
from pratique.score.scorer import Prepared, Scorer, Stamp, Unscored

MOST_WORKERS = 3
"""More would only wait for the ledger, which takes its records in order."""
NICENESS = 5
"""Where cores are short the ledger goes first, or it would be left to finish alone."""

_encode = msgspec.msgpack.encode
_decode = msgspec.msgpack.Decoder(list[Answer]).decode


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    def __init__(self) -> None:
        self.count = min(cores(), MOST_WORKERS)
        self._pool = ProcessPoolExecutor(self.count, initializer=_follow_parent)

    def prepare(
        self, profile: Profile, interactions: Sequence[Interaction], stamp: Stamp
    ) -> Callable[[], Prepared]:
        """Returns a function that waits for the result."""
        result = self._pool.submit(_prepare, profile.name, _encode(profile.stored()), interactions, stamp)

        def wait() -> Prepared:
            answers, rest = result.result()
            return Prepared(_decode(answers), *rest)

        return wait

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _prepare(
    name: str, spec: bytes, interactions: Sequence[Interaction], stamp: Stamp
) -> tuple[bytes, list[Any]]:
    answers, *rest = _scorer(name, spec).prepare(Unscored(each, stamp) for each in interactions)
    return _encode(answers), rest  # MessagePack is several times as quick as pickle here.


@lru_cache(maxsize=8)
def _scorer(name: str, spec: bytes) -> Scorer:
    return Scorer(Profile.from_stored(name, msgspec.msgpack.decode(spec)))


def _follow_parent() -> None:
    """The parent handles an interrupt, and a worker must not outlive a parent that was killed."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
