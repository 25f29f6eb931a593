"""Erases kept text on request. The records stay, and the chain still verifies."""

from sqlalchemy import ColumnElement, func, select

from pratique.errors import InputError
from pratique.ledger.book import NO_TEXTS, Ledger
from pratique.ledger.queries import Erasure
from pratique.ledger.storage import database, texts
from pratique.ledger.storage.tables import texts as table
from pratique.records import Erased, KeyReplaced


def erase(ledger: Ledger, model: str, erasure: Erasure) -> int:
    """Returns how many records lost their text."""
    chosen: ColumnElement[bool] = table.c.answer.in_(erasure.answers)
    if erasure.caller is not None:
        # Format 1 kept more digits.
        chosen |= table.c.caller.startswith(ledger.key.pseudonym(erasure.caller))
    replaced = max((entry.seq for entry in ledger.entries(model, kinds=[KeyReplaced])), default=0)
    unmatched = (table.c.seq < replaced) & (table.c.caller != "")
    with ledger.writing(model, begin=False) as writer:
        chain, connection, erased = writer.head.id, writer.connection, list[str]()
        while page := texts.remove(connection, chain, chosen | unmatched if erasure.unmatched else chosen):
            erased += page
        if erased:
            writer.add(Erased(answers=erased), NO_TEXTS)
        left = connection.scalar(select(func.count()).where(table.c.chain == chain, unmatched))
    database.forget_deleted(ledger.engine)
    if left and erasure.caller is not None:
        raise InputError(
            f"{model}: the text of {len(erased)} records was erased, but that of {left} more was kept under "
            "a key since lost, and cannot be matched to a caller. Add --unmatched to erase all of those too"
        )
    return len(erased)
