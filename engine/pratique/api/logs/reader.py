"""Reads a log file, and recognises the tool that wrote each row."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from pratique.api.logs.backlog import Backlog
from pratique.api.logs.exchanges import MISSHAPEN
from pratique.api.logs.formats import Fields, Format, NeedsRequests, all_formats
from pratique.api.logs.rows import COLUMNS, interactions_from
from pratique.errors import InputError
from pratique.files import BadRow, Row, read_rows
from pratique.files.columns import plain_name
from pratique.interaction import Interaction

_TEXTS = frozenset(("query", "response", "messages", "request"))
_ADDED = ("group", "label", "feedback", "consent", "caller", "session", "latency_ms", "model", "timestamp")
"""Columns that people add to another tool's export."""

Line = tuple[int, Interaction]


class _Traced(Row):
    """A call's span, or its events."""


class Log:
    """Iterates over each interaction with its line, or why that line could not be read."""

    _columns: Sequence[str] = COLUMNS

    def __init__(self, path: Path, mapping: Mapping[str, str], requests: Path | None) -> None:
        self._path, self._mapping, self._requests = path, mapping, requests
        self._mapped = [column for column in COLUMNS if plain_name(column) in map(plain_name, mapping)]
        self._formats = all_formats() if _TEXTS.isdisjoint(self._mapped) else []
        self._recognised: dict[str, None] = {}
        self._skipped: Counter[str] = Counter()
        self._without_text = 0
        self._conversations: set[int] = set()
        self._lines = self._read()

    def __iter__(self) -> Iterator[Line | BadRow]:
        return self._lines

    def __next__(self) -> Line | BadRow:
        return next(self._lines)

    @property
    def notes(self) -> list[str]:
        """What a person should know of how the rows so far were read."""
        notes = [f"read as {name}" for name in self._recognised]
        notes += [f"{count:,} passed over: {cause}" for cause, count in self._skipped.items()]
        if self._without_text:
            notes.append(
                f"the log holds no text for {self._without_text:,} of its calls, "
                "so only their errors, latency and cost are measured"
            )
        return notes

    def _read(self) -> Iterator[Line | BadRow]:
        """From the first span on, rows wait for the log's end, since a later one may be of the same call."""
        with closing(Backlog(self._skipped)) as backlog:
            for row in self._rows():
                if isinstance(row, InputError):
                    yield from self._all(backlog.take())  # What came before it is still evidence.
                    raise row
                if isinstance(row, BadRow):
                    yield row
                elif isinstance(row, _Traced):
                    backlog.add_trace(row.line, row.fields)
                elif backlog:
                    backlog.add(row.line, row.fields)
                else:
                    yield from self._interactions(row.line, row.fields)
            yield from self._all(backlog.take())

    def _rows(self) -> Iterator[Row | BadRow | InputError]:
        """Yields rows with Pratique's own columns, and last any fault that ends the file."""
        hints = [column for format in self._formats for column in format.columns]
        try:
            for path in filter(None, (self._requests, self._path)):
                mapping = self._mapping if path is self._path else {}
                for row in read_rows(path, self._columns, mapping, hints=hints):
                    if isinstance(row, BadRow) and path is not self._path:
                        raise InputError(f"{path}, line {row.line}: {row.cause}")
                    if isinstance(row, BadRow) or _is_own(row.fields):
                        yield row
                    else:
                        yield from self._translate(row)
        except InputError as error:
            yield error

    def _translate(self, row: Row) -> Iterator[Row | BadRow]:
        given = Fields(row.fields)
        format = next((each for each in self._formats if _recognises(each, given)), None)
        if format is None:
            yield row
            return
        added, mapped = (
            {n: row.fields[n] for n in names if n in row.fields} for names in (_ADDED, self._mapped)
        )
        for translated in _translated(format, given, self._path):
            if isinstance(translated, str):
                self._skipped[translated] += 1
                continue
            self._recognised[format.name] = None
            if isinstance(translated, InputError):
                yield BadRow(row.line, str(translated))
                continue
            fields = added | {name: it for name, it in translated.items() if it is not None} | mapped
            yield (_Traced if "parent" in fields else Row)(row.line, fields)

    def _all(self, rows: Iterable[tuple[int, Mapping[str, Any]]]) -> Iterator[Line | BadRow]:
        for line, fields in rows:
            yield from self._interactions(line, fields)

    def _interactions(self, line: int, fields: Mapping[str, Any]) -> list[Line] | list[BadRow]:
        try:
            turns = interactions_from(fields)
        except InputError as error:
            return [BadRow(line, str(error))]
        self._without_text += not turns[-1].has_text
        return [(line, turn) for turn in (self._not_yet_scored(turns) if turns[-1].messages else turns)]

    def _not_yet_scored(self, turns: list[Interaction]) -> list[Interaction]:
        """Some logs repeat the whole conversation in each row, and each answer must count once."""
        *earlier, last = turns
        fresh = [turn for turn in earlier if _identity(turn) not in self._conversations]
        if len(fresh) < len(earlier):
            self._skipped["turns that an earlier row ended with"] += len(earlier) - len(fresh)
        self._conversations.add(_identity(last))
        return [*fresh, last]


class PromptLog(Log):
    """A log whose rows need no answers, and may call their query `prompt`."""

    _columns = (*COLUMNS, "prompt")

    def _interactions(self, line: int, fields: Mapping[str, Any]) -> list[Line] | list[BadRow]:
        if "prompt" in fields and not fields.keys() & {"query", "messages", "request"}:
            fields = {**fields, "query": fields["prompt"]}
        # A conversation may end with its answer, which must not be sent as part of the prompt.
        read = super()._interactions(line, fields)
        if read and isinstance(read[0], BadRow):
            return super()._interactions(line, {**fields, "response": ""})
        return read


def read_log(path: Path | str, mapping: Mapping[str, str] | None = None, requests: Path | None = None) -> Log:
    """`requests` is the input file of a batch whose output is at `path`."""
    return Log(Path(path), mapping or {}, requests)


def _is_own(fields: Mapping[str, Any]) -> bool:
    return "request" in fields or ("query" in fields and "response" in fields)


def _recognises(format: Format, row: Fields) -> bool:
    try:
        return format.recognises(row)
    except (*MISSHAPEN, InputError):
        return False


def _translated(format: Format, row: Fields, path: Path) -> Iterator[dict[str, Any] | str | InputError]:
    try:
        yield from format.translate(row)
    except NeedsRequests as error:
        raise InputError(f"{path}: {error}") from None
    except InputError as error:
        yield error
    except MISSHAPEN:
        yield InputError(f"it looks like {format.name}, but is not of that shape")


def _identity(turn: Interaction) -> int:
    return hash((turn.model, turn.caller, turn.session, *turn.messages, turn.response))
