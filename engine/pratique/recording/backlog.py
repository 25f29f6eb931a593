"""A queue of slow work with a thread of its own. Every job gets a result, even one that is given up on."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from threading import Condition, Thread
from typing import Generic, TypeVar

MOST_CHARACTERS = 32 << 20

Job = TypeVar("Job")
Result = TypeVar("Result")


class Backlog(Generic[Job, Result]):
    """A subclass does the work, and says what stands in for work that is not done."""

    def __init__(self, name: str, batch_size: int, when_done: Callable[[], None] = lambda: None) -> None:
        self._batch_size = batch_size
        self._when_done = when_done
        self._waiting: deque[tuple[Job, int, Future[Result]]] = deque()
        self._in_hand: list[tuple[Job, int, Future[Result]]] = []
        self._characters = 0
        self._is_closed = False
        self._changed = Condition()
        self._thread = Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def work(self, jobs: Sequence[Job]) -> Sequence[Result]:
        """It must not raise."""
        raise NotImplementedError

    def give_up(self, job: Job, *, was_taken: bool) -> Result:
        """A job that was taken is given up on at closing. Any other found no room."""
        raise NotImplementedError

    def put(self, job: Job, characters: int, most: int | None, *, first: bool = False) -> Future[Result]:
        """Returns at once. There is no room once `most` jobs are waiting, and always room without `most`."""
        result = Future[Result]()
        with self._changed:
            jobs, size = len(self._waiting) + len(self._in_hand), self._characters + characters
            if not self._is_closed and (most is None or (jobs < most and size <= MOST_CHARACTERS)):
                (self._waiting.appendleft if first else self._waiting.append)((job, characters, result))
                self._characters = size
                self._changed.notify()
                return result
        result.set_result(self.give_up(job, was_taken=False))
        return result

    def close(self, seconds: float) -> None:
        """Waits that long for the jobs that were taken, and gives up on the rest."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join(seconds)
        with self._changed:
            left, self._waiting = [*self._in_hand, *self._waiting], deque()
        for job, _, result in left:
            _settle(result, self.give_up(job, was_taken=True))

    def _run(self) -> None:
        while batch := self._next_batch():
            for (_, _, result), value in zip(batch, self.work([job for job, _, _ in batch]), strict=True):
                _settle(result, value)
        self._when_done()

    def _next_batch(self) -> list[tuple[Job, int, Future[Result]]]:
        with self._changed:
            self._characters -= sum(characters for _, characters, _ in self._in_hand)
            self._in_hand = []
            self._changed.wait_for(lambda: self._waiting or self._is_closed)
            self._in_hand = [
                self._waiting.popleft() for _ in range(min(self._batch_size, len(self._waiting)))
            ]
            return self._in_hand


def _settle(result: Future[Result], value: Result) -> None:
    with suppress(InvalidStateError):  # The work and the closing can race, and the first of them stands.
        result.set_result(value)
