"""Cuts a stream of texts into batches. By default each is worth a commit, and none too large to hold."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

ROWS = 1000
MOST_CHARACTERS = 16 * 1024 * 1024

Item = TypeVar("Item")


def batches(
    items: Iterable[Item],
    size: Callable[[Item], int],
    rows: Callable[[], int] = lambda: ROWS,
    most: int = MOST_CHARACTERS,
) -> Iterator[list[Item]]:
    batch: list[Item] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            total += size(item)
            if len(batch) >= rows() or total >= most:
                yield batch
                batch, total = [], 0
    except Exception:
        if batch:
            yield batch  # What came before a fault is still evidence.
        raise
    if batch:
        yield batch
