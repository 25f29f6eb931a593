"""Loads an export into an empty ledger, record for record."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection, update

from pratique.errors import InputError
from pratique.gate.release.fold import ModelFold
from pratique.ledger import barred_revisions, gate_state
from pratique.ledger.book import Ledger
from pratique.ledger.chain import entry_of
from pratique.ledger.keys import installation_of
from pratique.ledger.storage import database, history, rows, texts
from pratique.ledger.storage.tables import about, chains
from pratique.ledger.verify.export import Item, Seal, Stored
from pratique.records import Decision
from pratique.records.control import Incident


class _Decided(NamedTuple):
    at: float
    scope: str
    decision: Decision
    incident: Incident | None


def restore(ledger: Ledger, items: Iterator[Item], public_key: str) -> None:
    """Takes items that have been verified under `public_key`. The ledger then belongs to that key."""
    with database.transaction(ledger.engine) as connection:
        if rows.heads(connection):
            raise InputError("records can be imported only into an empty ledger")
        decided: list[_Decided] = []
        for model, run in groupby(items, key=lambda item: item.model if isinstance(item, Stored) else None):
            if model is not None:
                fold = ModelFold(model, installation_of(public_key))
                stored = (item for item in run if isinstance(item, Stored))
                decided += _load_chain(connection, fold, ledger.scope_of(model), stored)
            elif isinstance(seal := next(run), Seal):
                _adopt(connection, seal)
        for _, scope, decision, incident in sorted(decided, key=lambda one: one.at):
            barred_revisions.note(connection, scope, decision, incident)


def _load_chain(
    connection: Connection, fold: ModelFold, scope: str, stored: Iterator[Stored]
) -> list[_Decided]:
    head, decided = rows.add_head(connection, fold.model, scope, signature=""), []
    previous_at = 0.0
    for each in stored:
        links, kept = each.page.links, each.texts
        entries = [entry for entry in map(entry_of, links) if entry]
        texts.store(connection, head.id, [(entry, kept[entry.seq]) for entry in entries if entry.seq in kept])
        head = rows.extend(connection, head, links, entries)
        for entry in entries:
            fold = gate_state.held_in(entry.record, fold) or fold
            fold.step(entry)
            history.note_if_due(connection, head.id, entry, fold, previous_at)
            previous_at = entry.at
            if isinstance(entry.record, Decision):
                decided.append(
                    _Decided(entry.at, scope, entry.record, fold.standing.decided_on(entry.record).incident)
                )
    rows.move_head(connection, head)
    return decided


def _adopt(connection: Connection, seal: Seal) -> None:
    if seal.roster_signature is None:
        raise InputError("this is an export of one model; import takes a whole ledger")
    connection.execute(
        update(about).values(public_key=seal.public_key, roster_signature=seal.roster_signature)
    )
    for checkpoint in seal.checkpoints:
        signed = update(chains).where(chains.c.model == checkpoint.model)
        connection.execute(signed.values(signature=checkpoint.signature))
