"""Revisions that may not serve under any name in their namespace until one is readmitted."""

from collections.abc import Collection

import msgspec
from sqlalchemy import Connection, bindparam, delete, insert, select

from pratique.ledger.storage import rows, texts
from pratique.ledger.storage.rows import Head
from pratique.ledger.storage.tables import bars
from pratique.records import Decision, Hold
from pratique.records.answers import Exchange
from pratique.records.control import Incident

_BARRED = select(bars.c.revision).where(bars.c.scope == bindparam("scope"))
_GROUNDS = _BARRED.with_only_columns(bars.c.incident).where(bars.c.revision == bindparam("revision"))


def barred(connection: Connection, scope: str) -> list[str]:
    return sorted(connection.scalars(_BARRED, {"scope": scope}))


def note(connection: Connection, scope: str, decision: Decision, incident: Incident | None) -> None:
    if decision.clears:
        connection.execute(delete(bars).where(bars.c.scope == scope, bars.c.revision == decision.clears))
    if decision.bars and incident and decision.bars not in barred(connection, scope):
        grounds = msgspec.json.encode(incident).decode()
        connection.execute(insert(bars).values(scope=scope, revision=decision.bars, incident=grounds))


def examples(connection: Connection, head: Head, answers: Collection[str]) -> dict[str, Exchange]:
    """The kept text of an incident's examples. Those of a barred revision may be another model's."""
    found = texts.of_answers(connection, head.id, answers)
    for other in rows.heads(connection) if len(found) < len(answers) else ():
        if other.scope == head.scope and other.id != head.id:
            found |= texts.of_answers(connection, other.id, set(answers) - found.keys())
    return {answer: found[answer] for answer in answers if answer in found}


def hold_for(connection: Connection, scope: str, revision: str) -> Hold | None:
    grounds = connection.scalar(_GROUNDS, {"scope": scope, "revision": revision})
    if grounds is None:
        return None
    incident = msgspec.json.decode(grounds, type=Incident)
    reason = f"Revision {revision} was quarantined in incident {incident.id} and never readmitted."
    return Hold(cause="revision", reason=reason, incident=incident)
