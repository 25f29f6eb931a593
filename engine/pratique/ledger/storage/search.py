"""Finds traffic records by their labels, in rows and in sealed segments alike."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from itertools import groupby
from sys import maxsize
from typing import Any, NamedTuple

from msgspec import Raw
from sqlalchemy import Connection, Row, text

from pratique.ledger.chain import MICROSECONDS, TRAFFIC_KINDS, record_of
from pratique.ledger.storage import segments
from pratique.ledger.storage.index import LATER, Facts, Filter, Index, Wanted, facts_of, id_key, key_of
from pratique.ledger.storage.segments import Line
from pratique.records import Record

PAGE = 1000
REACH = 50_000
"""A deferred measurement is looked for within this many records after its answer, or within an hour."""
HOUR_US = 3600 * MICROSECONDS
MOST_OPEN = 64

_TRAFFIC = ", ".join(map(repr, sorted(TRAFFIC_KINDS)))
_ROWS = text(
    "SELECT seq, at_us, body FROM records WHERE chain = :chain AND seq BETWEEN :first AND :last "
    f"AND kind IN ({_TRAFFIC}) AND body IS NOT NULL ORDER BY seq DESC LIMIT {PAGE}"
)
_BUSIEST_HOUR = text(
    "SELECT max(span) FROM (SELECT max(last) - min(last) AS span FROM segments WHERE chain = :chain "
    f"AND first_at_us BETWEEN :since AND :until GROUP BY first_at_us / {HOUR_US}) AS hours"
)


class Found(NamedTuple):
    seq: int
    at: float
    subject: str
    record: Record


class _Rows:
    """Consecutive records that have not been sealed, which are searched as a segment is."""

    is_archived = False

    def __init__(self, rows: Sequence[Row[Any]]) -> None:
        self.first, self.last, self._rows = rows[0].seq, rows[-1].seq, rows
        self.index = Index()
        self.index.add(row.body for row in rows)

    def read(self, line: int) -> Line:
        return Line(self._rows[line].at_us, Raw(self._rows[line].body))


class _Run(NamedTuple):
    """A segment or some rows, of which those from `first` to `last` are to be searched."""

    source: segments.Reader | _Rows
    first: int
    last: int

    def lines(self, wanted: Filter, last: int = maxsize) -> list[int]:
        start = self.source.first
        return wanted.lines(self.source.index, self.first - start, max(0, min(last, self.last) + 1 - start))

    def facts(self, line: int) -> Facts:
        return facts_of(self.source.read(line).record)


class _Mentions(dict[bytes, tuple[tuple[_Run, int], ...]]):
    """The records with certain labels that a search has passed on its way back, by their subjects' keys."""

    def __init__(self, labels: Set[str], reach: int) -> None:
        self._filter, self._reach = Filter([labels]), reach
        self._tidied_at = float("inf")

    def note(self, run: _Run) -> None:
        if run.first < self._tidied_at - self._reach:
            self._tidied_at = run.first
            for key in [key for key, places in self.items() if places[-1][0].first > run.last + self._reach]:
                del self[key]
        lines, get = run.lines(self._filter), self.get
        for line, key in zip(lines, run.source.index.subjects_of(lines), strict=True):
            self[key] = (*get(key, ()), (run, line))

    def has(self, subject: str) -> bool:
        mentions = (run.facts(line) for run, line in self.get(id_key(subject), ()))
        return any(each.subject == subject and each.has(self._filter.wanted) for each in mentions)


class Search:
    """Each method yields the newest records first."""

    def __init__(self, connection: Connection, chain: int) -> None:
        self._connection, self._chain = connection, chain
        self._open: dict[tuple[int, int], segments.Reader | _Rows] = {}

    def reach(self, since: float | None, until: float | None) -> int:
        """How many records can lie between an answer of that period and its deferred measurements."""
        period = {
            "since": 0 if since is None else int(since * MICROSECONDS) - HOUR_US,
            "until": maxsize if until is None else int(until * MICROSECONDS) + 2 * HOUR_US,
        }
        # Any hour lies within two of the clock's.
        return REACH + 2 * int(self._connection.scalar(_BUSIEST_HOUR, {"chain": self._chain, **period}) or 0)

    def labelled(self, first: int, last: int, wanted: Wanted, name: str | None = None) -> Iterator[Found]:
        """With a `name`, only the answers that have it as their id, their trace id or their request id."""
        keys = [set(map(key_of, group)) for group in wanted] if name is None else [{id_key(name)}]
        labels = Filter(wanted)
        for run in self._runs(first, last, keys):
            lines, index = run.lines(labels), run.source.index
            if name is not None and id_key(name) not in index.others:
                lines = index.about(lines, {id_key(name)})
            for line in lines:
                if (found := self._found(run, line, wanted, name)) is not None:
                    yield found

    def mentioned(
        self, first: int, last: int, wanted: Wanted, anywhere: Wanted, reach: int, name: str | None = None
    ) -> Iterator[Found]:
        """The same, of answers that also have each of `anywhere`, themselves or in a later measurement."""
        labels, mentions = Filter(wanted), [_Mentions(group, reach) for group in anywhere]
        for run in self._runs_before(first, last + reach, anywhere[0], reach):
            lines = run.lines(labels, last)
            for each in mentions:
                each.note(run)
                lines = run.source.index.about(lines, each)
            for line in lines:
                found = self._found(run, line, wanted, name)
                if found and all(each.has(found.subject) for each in mentions):
                    yield found

    def about(
        self, places: Mapping[str, int], kinds: set[str], reach: tuple[int, int], *, archived: bool = True
    ) -> Iterator[Found]:
        """The records of these answers, within `reach` before and after each one's place."""
        labels, keys, spans = Filter([kinds]), set(map(id_key, places)), list[list[int]]()
        for seq in sorted(places.values(), reverse=True):
            if not spans or seq + reach[1] < spans[-1][0]:
                spans.append([0, seq + reach[1]])
            spans[-1][0] = seq - reach[0]
        for run in (run for first, last in spans for run in self._runs(first, last)):
            if run.source.is_archived and not archived:
                return  # Those before it are older still.
            for line in run.source.index.about(run.lines(labels), keys):
                if (found := self._found(run, line, [kinds])) and found.subject in places:
                    yield found

    def _found(self, run: _Run, line: int, wanted: Wanted, name: str | None = None) -> Found | None:
        source = self._open[run.source.first, run.source.last] = run.source
        if len(self._open) > MOST_OPEN:
            del self._open[next(iter(self._open))]
        stored = source.read(line)
        facts = facts_of(stored.record)
        if not (facts.has(wanted) and name in (None, facts.subject, *filter(None, facts.aliases))):
            return None
        seq = source.first + line
        return Found(seq, stored.at_us / MICROSECONDS, facts.subject, record_of(seq, stored.record))

    def _runs_before(self, first: int, last: int, labels: Set[str], reach: int) -> Iterator[_Run]:
        """The runs that hold one of the labels, and those within reach before a measurement that has one."""
        later, keys = Filter([labels, {LATER}]), [set(map(key_of, labels))]
        floor = last + 1
        while last >= first:
            is_free = floor > last
            bound = first if is_free else max(first, floor)
            for run in self._runs(bound, last, keys if is_free else ()):
                yield run
                if later.may_take(run.source.index):
                    floor = run.first - reach
                    if is_free:
                        bound = run.first
                        break
            last = bound - 1

    def _runs(self, first: int, last: int, keys: Sequence[Collection[bytes]] = ()) -> Iterator[_Run]:
        """Segments that lack `keys` are left out."""
        while last >= first:
            # Rows are read before segments, so a record that is sealed meanwhile is seen twice, not missed.
            page = self._connection.execute(_ROWS, {"chain": self._chain, "first": first, "last": last}).all()
            floor = page[-1].seq if len(page) == PAGE else first
            unbroken = groupby(enumerate(page), key=lambda numbered: numbered[0] + numbered[1].seq)
            loose = ([row for _, row in rows][::-1] for _, rows in unbroken)
            sealed = segments.newest_first(self._connection, self._chain, floor, last, keys)
            for source in heapq.merge(
                (self._open.get(each[1:3]) or segments.Reader(self._connection, each) for each in sealed),
                (self._open.get((rows[0].seq, rows[-1].seq)) or _Rows(rows) for rows in loose),
                key=lambda source: -source.last,
            ):
                if source.first <= last:
                    yield _Run(source, max(floor, source.first), min(last, source.last))
                    last = source.first - 1
            last = floor - 1
