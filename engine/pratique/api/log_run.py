"""Runs a log through the engine and the gate."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from msgspec import Struct

from pratique import batching
from pratique.api.engine import Engine
from pratique.api.evaluation import Evaluation
from pratique.api.model import Model
from pratique.errors import InputError
from pratique.files import BadRow
from pratique.gate.lifecycle import Event
from pratique.interaction import Interaction
from pratique.recording.pipeline import Scored
from pratique.records import Answer, Decision, Entry
from pratique.score.scorer import Stamp

if TYPE_CHECKING:
    from pratique.api.workers import Workers

MOST_MODELS = 1000
MOST_BATCH_ROWS = 10_000
FEWEST_SHARED = 100
BATCHES_AHEAD = 2
"""For each worker, so that none waits while this process masks a batch that keeps much text."""

Line = tuple[int, Interaction]
Results = list[tuple[int, Evaluation]]
Begun = list[tuple["Tally", list[int], Callable[[], list[Scored]]]]


class Tally(Struct):
    """What one run did to one model. Records count from 1."""

    model: Model
    records: int = 0
    quarantined_at: int | None = None
    would_quarantine_at: int | None = None

    def count(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if isinstance(entry.record, Answer):
                self.records += 1
            elif isinstance(entry.record, Decision) and entry.record.event == Event.QUARANTINED:
                self.quarantined_at = self.records
            elif isinstance(entry.record, Decision) and entry.record.event == Event.WOULD_QUARANTINE:
                self.would_quarantine_at = self.records


class LogRun:
    """Each model has its own chain and gate. Rows that name none belong to `default_model`."""

    def __init__(
        self, engine: Engine, default_model: str, revision: str | None, on_bad_row: Callable[[BadRow], None]
    ) -> None:
        self.tallies: dict[str, Tally] = {}
        self._engine = engine
        self._default_model = default_model
        self._revision = revision
        self._on_bad_row = on_bad_row

    def record(self, log: Iterable[Line | BadRow], *, each: bool) -> Iterator[tuple[int, Results]]:
        """Gives the size of each batch once it is recorded, and with `each` its lines' evaluations."""
        begun: deque[Begun] = deque()
        with ExitStack() as stack:
            workers = None
            try:
                for number, batch in enumerate(self._batches(log)):
                    # A short log is done before other processes could start.
                    is_long = number or len(batch) >= batching.ROWS
                    if is_long and not workers and (workers := _workers()):
                        stack.callback(workers.close)
                    begun.append(self._begin(batch, workers))
                    if len(begun) > (BATCHES_AHEAD * workers.count if workers else 0):
                        yield _finish(begun.popleft(), each)
            except InputError:
                yield from (_finish(batch, each) for batch in begun)  # What came before it is still evidence.
                raise
            yield from (_finish(batch, each) for batch in begun)

    def _batches(self, log: Iterable[Line | BadRow]) -> Iterator[list[Line]]:
        return batching.batches(
            self._admitted(log),
            size=lambda line: line[1].characters,
            # Each model in a batch takes a commit, so a batch grows with their number.
            rows=lambda: min(batching.ROWS * len(self.tallies), MOST_BATCH_ROWS),
        )

    def _begin(self, batch: list[Line], workers: "Workers | None") -> Begun:
        by_model: dict[str, list[Line]] = defaultdict(list)
        for line in batch:
            by_model[line[1].model or self._default_model].append(line)
        begun: Begun = []
        for name, lines in by_model.items():
            tally, helpers = self.tallies[name], workers if len(lines) >= FEWEST_SHARED else None
            scoring = tally.model.recorder.begin([interaction for _, interaction in lines], Stamp(), helpers)
            begun.append((tally, [number for number, _ in lines], scoring))
        return begun

    def _admitted(self, log: Iterable[Line | BadRow]) -> Iterator[Line]:
        for item in log:
            if isinstance(item, BadRow):
                self._on_bad_row(item)
            elif self._admits(*item):
                yield item

    def _admits(self, line: int, interaction: Interaction) -> bool:
        name = interaction.model or self._default_model
        if name not in self.tallies:
            if len(self.tallies) >= MOST_MODELS:
                raise InputError(f"line {line}: the log names over {MOST_MODELS:,} models")
            try:
                self.tallies[name] = Tally(self._engine.model(name, self._revision))
            except InputError as error:
                self._on_bad_row(BadRow(line, str(error)))
        return name in self.tallies


def _workers() -> "Workers | None":
    from pratique.api.workers import Workers, cores

    return Workers() if cores() > 1 else None


def _finish(begun: Begun, each: bool) -> tuple[int, Results]:
    results: Results = []
    for tally, lines, scoring in begun:
        recorder, scored = tally.model.recorder, scoring()
        entries, evaluations = recorder.evaluate(scored) if each else (recorder.write(scored), [])
        tally.count(entries)
        results += zip(lines, evaluations, strict=False)
    return sum(len(lines) for _, lines, _ in begun), sorted(results, key=lambda result: result[0])
