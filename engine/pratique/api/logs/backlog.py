"""Holds the rows of a traced log until its end, and then gives each call once, in the log's order."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile, gettempdir

from pratique.api.logs.twins import Trace, match
from pratique.errors import InputError
from pratique.protocols.codec import Json

IN_MEMORY_BYTES = 16 * 2**20

_SHARED = ("id", "trace_id", "model", "caller", "session", "latency_ms", "input_tokens", "output_tokens")


class Backlog:
    """Past a size, the rows go to a file that has no name, which only this process can read."""

    def __init__(self, skipped: Counter[str]) -> None:
        self._skipped = skipped
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._end = 0
        self._traces: list[Trace] = []
        self._seen: set[int] = set()

    def __bool__(self) -> bool:
        return self._end > 0

    def close(self) -> None:
        self._file.close()

    def add(self, line: int, fields: Json) -> None:
        try:
            self._end += self._file.write(pickle.dumps((line, fields)))
        except OSError as error:
            raise InputError(f"{gettempdir()}: {error.strerror}; set TMPDIR to a folder with room") from None

    def add_trace(self, line: int, fields: Json) -> None:
        trace = Trace.of(self._end, fields)
        if trace.start and (trace.id or trace.parent):  # An exporter that retries sends a batch twice.
            identity = hash((trace.id, trace.parent, trace.start, str(fields.get("response"))))
            if identity in self._seen:
                self._skipped["calls that the log repeats"] += 1
                return
            self._seen.add(identity)
        self.add(line, fields)
        self._traces.append(trace)

    def take(self) -> Iterator[tuple[int, Json]]:
        self._seen.clear()
        traces, self._traces = self._traces, []
        match(traces)
        events_under = Counter(trace.parent for trace in traces if trace.is_event)
        shared_span = {t.row for t in traces if t.is_event and (not t.parent or events_under[t.parent] > 1)}
        twins = defaultdict(list)
        for trace in traces:
            if trace.kept_instead:
                twins[trace.kept.row].append(trace.row)
                if not (trace.is_event or trace.has_event_twin):
                    self._skipped["spans of a call that another span has traced too"] += 1
        del traces
        left_out, row = {twin for rows in twins.values() for twin in rows}, 0
        while row < self._end:
            (line, fields), following = self._read(row), self._file.tell()
            if row not in left_out:
                if "if_overlapped" in fields and row in shared_span:
                    self._skipped["prompts of calls that overlapped, with no span of their own"] += 1
                    fields |= fields["if_overlapped"]
                names = (*_SHARED, "status") if "is_event" in fields else _SHARED
                for _, twin in map(self._read, twins.get(row, ())):
                    fields = {name: twin[name] for name in names if name in twin} | fields
                yield line, fields
            row = following

    def _read(self, row: int) -> tuple[int, Json]:
        self._file.seek(row)
        stored: tuple[int, Json] = pickle.load(self._file)
        return stored
