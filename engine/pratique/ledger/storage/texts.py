"""The masked text that is kept beside the chain."""

from collections.abc import Collection, Sequence

import msgspec
from sqlalchemy import ColumnElement, Connection, TextClause, bindparam, delete, func, insert, select, text

from pratique.ledger.chain import Garbled, KeptText
from pratique.ledger.storage import pieces
from pratique.ledger.storage.tables import texts
from pratique.records import Answer, AuditResult, Entry, Measured, Record
from pratique.records.answers import Exchange

SAMPLE = 1000
PAGE = 25
"""Texts are overwritten as they are deleted, and a page of them must fit on a nearly full volume."""
LONGEST_WHOLE = 1024
"""A longer text is stored in pieces."""

_TEXTS = "SELECT seq, answer, salt, body, layout FROM texts WHERE chain = :chain"
_OF_ANSWERS = text(f"{_TEXTS} AND answer IN :answers").bindparams(bindparam("answers", expanding=True))
_BETWEEN = text(f"{_TEXTS} AND seq BETWEEN :first AND :last")


def decode(body: str) -> Exchange:
    try:
        return msgspec.json.decode(body, type=Exchange)
    except msgspec.DecodeError as error:
        raise Garbled(f"a kept text cannot be read: {error}") from None


def store(connection: Connection, chain: int, kept: Sequence[tuple[Entry, KeptText]]) -> None:
    long = {entry.seq: each.body for entry, each in kept if len(each.body) > LONGEST_WHOLE}
    layouts = dict(zip(long, pieces.lay_out(connection, chain, list(long.values())), strict=True))
    filed = [
        {"chain": chain, "seq": entry.seq, "salt": each.salt, "layout": layouts.get(entry.seq)}
        | {"body": "" if entry.seq in layouts else each.body}
        | _filing(entry.record)
        for entry, each in kept
    ]
    if filed:
        connection.execute(insert(texts), filed)


def _filing(record: Record) -> dict[str, object]:
    """The id, caller and prompt by which a record's text is found, and whether it may be replayed."""
    if isinstance(record, Answer | Measured):
        has_failed = isinstance(record, Answer) and record.outcome == "failed"
        replayable = record.lane == "production" and not has_failed
        return {
            "answer": record.id,
            "caller": record.caller,
            "prompt": record.prompt,
            "replayable": replayable,
        }
    assert isinstance(record, AuditResult)
    return {"answer": record.id, "caller": "", "prompt": "", "replayable": False}


def remove(connection: Connection, chain: int, which: ColumnElement[bool]) -> list[str]:
    """Deletes up to a page of texts, and returns their ids. Call it with the chain locked."""
    page = select(texts.c.seq).where(texts.c.chain == chain, which).limit(PAGE).correlate(None)
    removal = delete(texts).where(texts.c.chain == chain, texts.c.seq.in_(page))
    removed = connection.execute(removal.returning(texts.c.answer, texts.c.layout)).all()
    pieces.release(connection, [layout for _, layout in removed if layout])
    return [answer for answer, _ in removed]


def of_answers(connection: Connection, chain: int, answers: Collection[str]) -> dict[str, Exchange]:
    found = _read(connection, _OF_ANSWERS, {"chain": chain, "answers": list(answers)}) if answers else []
    return {answer: decode(kept.body) for _, answer, kept in found}


def between(connection: Connection, chain: int, first: int, last: int) -> dict[int, KeptText]:
    found = _read(connection, _BETWEEN, {"chain": chain, "first": first, "last": last})
    return {seq: kept for seq, _, kept in found}


def _read(
    connection: Connection, query: TextClause, given: dict[str, object]
) -> list[tuple[int, str, KeptText]]:
    found = sorted(connection.execute(query, given).all())
    assembled = iter(pieces.assemble(connection, [row.layout for row in found if row.layout]))
    read = [
        (row.seq, row.answer, KeptText(row.salt, next(assembled) if row.layout else row.body))
        for row in found
    ]
    if not any(row.layout for row in found):
        return read
    # A text that was erased between the two reads has lost pieces, and would look altered.
    still_kept = set(connection.scalars(query, given))
    return [each for each in read if each[0] in still_kept]


def sample_of_ids(connection: Connection, chain: int, examples: Collection[str]) -> dict[str, int]:
    """The ids and places of the stored answers that replays are chosen from, whose number is bounded.

    They are the examples, the latest answer to each of many prompts, and others from all through the chain.
    """
    ordinary = select(texts.c.seq).where(texts.c.chain == chain, texts.c.replayable)
    seqs = connection.scalars(ordinary.order_by(texts.c.seq)).all()
    wanted = {*seqs[:SAMPLE], *seqs[-SAMPLE:], *seqs[:: 1 + len(seqs) // SAMPLE]}
    latest = ordinary.with_only_columns(func.max(texts.c.seq)).group_by(texts.c.prompt)
    wanted.update(connection.scalars(latest.order_by(texts.c.prompt).limit(SAMPLE + len(examples))))
    ids = select(texts.c.answer, texts.c.seq).where(texts.c.chain == chain)
    found = (ids.where(texts.c.seq.in_(wanted)), ids.where(texts.c.answer.in_(examples)))
    return {row.answer: row.seq for query in found for row in connection.execute(query)}
