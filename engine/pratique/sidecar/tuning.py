"""Sets up the interpreter and its memory for a process that relays and scores at once."""

import asyncio
import ctypes
import gc
import re
import resource
import sys
import time
from contextlib import suppress
from pathlib import Path

OPEN_FILES = 16_384
FIRST_MERGE_CPU_SECONDS = 0.25

_M_ARENA_MAX = -8
_MADV_COLLAPSE = 25
_HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")
_HEAP = re.compile(r"^(\w+)-(\w+) rw-p \S+ \S+ 0 +(?:\[heap\])?$", re.MULTILINE)


def before_start() -> None:
    # Each request in flight takes two sockets.
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(OPEN_FILES, ceiling)), ceiling))
    # The loop waits this long, each time it wakes, for a thread that is scoring a long prompt.
    sys.setswitchinterval(0.0005)
    # glibc would give each thread a heap of its own, and each would keep the size of its worst moment.
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


async def while_serving() -> None:
    """Never returns. The checks' tables grow with use, ever more slowly, and are merged as they do."""
    gc.freeze()  # A full collection would otherwise walk every module, with requests waiting.
    # Requests leave next to no cycles, so those in flight should fit below this and start no collection.
    gc.set_threshold(200_000, 2, 2)
    began, due = time.process_time(), FIRST_MERGE_CPU_SECONDS
    while True:
        await asyncio.sleep(max(FIRST_MERGE_CPU_SECONDS, began + due - time.process_time()))
        if time.process_time() >= began + due:
            await asyncio.to_thread(merge_into_huge_pages)
            due *= 2


def merge_into_huge_pages() -> None:
    """The checks read all over the heap, and on small pages a tenth of their time goes on finding it.

    It takes Linux 6.1. An older kernel refuses, and nothing changes.
    """
    with suppress(OSError):
        if "[never]" not in _HUGE_PAGES.read_text():
            advise = ctypes.CDLL(None).madvise
            for first, last in _HEAP.findall(Path("/proc/self/maps").read_text(errors="replace")):
                start, end = int(first, 16), int(last, 16)
                advise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), _MADV_COLLAPSE)
