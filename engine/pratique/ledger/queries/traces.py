"""Finds stored answers, newest first, a page at a time."""

from collections.abc import Iterator
from itertools import islice

from pratique.ledger.book import Ledger
from pratique.ledger.chain import MICROSECONDS
from pratique.ledger.queries import Trace, TracePage, TraceQuery
from pratique.ledger.storage import rows, texts
from pratique.ledger.storage.index import ANSWER, LATER
from pratique.ledger.storage.search import Found, Search
from pratique.records import Answer, Measured
from pratique.records.format1 import measurements_of
from pratique.records.judgements import judgements_in

JUDGE_SCORES = range(1, 6)


def find_traces(ledger: Ledger, model: str, query: TraceQuery) -> TracePage:
    with ledger.reading(model) as (connection, head):
        first, last = 1, head.seq if query.before is None else min(head.seq, query.before - 1)
        if query.since is not None:
            first = rows.last_before(connection, head, int(query.since * MICROSECONDS)) + 1
        if query.until is not None:
            last = min(last, rows.last_before(connection, head, int(query.until * MICROSECONDS)))
        search = Search(connection, head.id)
        matching = _matching(search, query, first, last)
        found = list(islice(matching, query.limit))
        # To learn that an id comes only once, all of the history would have to be searched.
        has_more = len(found) == query.limit and (query.answer is not None or any(matching))
        places = {one.subject: one.seq for one in found}
        reach = search.reach(found[-1].at, found[0].at) if found else 0
        later = [one.record for one in search.about(places, {LATER}, (0, reach))][::-1]
        kept = texts.of_answers(connection, head.id, places)
    judgements = {verdict.answer: verdict for verdict in judgements_in(later)}
    traces = [
        Trace(one.seq, one.at, one.record, judgements.get(one.subject), kept.get(one.subject))
        for one in found
        if isinstance(one.record, Answer)
    ]
    by_id = {trace.answer.id: trace for trace in traces}
    for record in later:
        if isinstance(record, Measured):
            by_id[record.id].later += measurements_of(record)
    for trace in traces:
        trace.quotes = list(_quotes(trace))
    return TracePage(traces, found[-1].seq if has_more else None)


def _quotes(trace: Trace) -> Iterator[tuple[str, str]]:
    measurements = [*(trace.answer.measurements or ()), *trace.later]
    for finding in (finding for each in measurements for finding in each.findings):
        if trace.exchange and finding.span and finding.grade != "harmless":
            from pratique.score.kept_text.quoting import quote  # It loads the detectors, which takes long.

            yield finding.code, quote(trace.exchange, finding.span)


def _matching(search: Search, query: TraceQuery, first: int, last: int) -> Iterator[Found]:
    """A score, and a violation that a deferred check found, are in records that follow the answer."""
    named = {"fingerprint": query.fingerprint, "guard": query.guard}
    wanted = [*({f"{name}:{value}"} for name, value in named.items() if value is not None), {ANSWER}]
    anywhere = []
    if query.violation is not None:
        anywhere.append({f"violation:{query.violation}", f"found:{query.violation}"})
    if query.min_score is not None or query.max_score is not None:
        low = JUDGE_SCORES[0] if query.min_score is None else query.min_score
        high = JUDGE_SCORES[-1] if query.max_score is None else query.max_score
        anywhere.append({f"score:{score}" for score in JUDGE_SCORES if low <= score <= high})
    if not all(anywhere):
        return iter(())
    if anywhere:
        return search.mentioned(
            first, last, wanted, anywhere, search.reach(query.since, query.until), query.answer
        )
    return search.labelled(first, last, wanted, query.answer)
