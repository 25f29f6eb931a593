"""Made-up records, and a model's whole life in a ledger."""

from itertools import count

from pratique.interaction import Message
from pratique.ledger.chain import forge
from pratique.ledger.storage import rows
from pratique.ledger.verify.export import items_of, to_lines
from pratique.records import ProbationRequested, ProfileSet, RevisionSet, Signed
from pratique.records.answers import Exchange
from tests.gate.chain import APPROVERS, RISK, answer_of, declared, leak

MODEL = "bank/support"
_numbers = count(1)


def begin(ledger, model=MODEL, revision="r1", at=None):
    profile = ProfileSet(name="bank", spec={"readmission": {"approvers": APPROVERS}})
    return ledger.append(model, [profile, RevisionSet(revision=revision)], at=at)


def answers(how_many, **fields):
    usual = {"outcome": "answered", "revision": "r1"}
    numbers = [next(_numbers) for _ in range(how_many)]
    return [
        answer_of(**usual | {"id": f"a{n}", "caller": f"c{n}", "prompt": f"p{n}"} | fields) for n in numbers
    ]


def exchange(query="How do I open an account?", response="In the app."):
    return Exchange(messages=[Message("user", query)], response=response)


def trip(ledger, model=MODEL, at=None):
    leaks = answers(12, **leak())
    texts = {one.id: exchange("Is [CARD_1] on file?", "So is [CARD_2].") for one in leaks}
    ledger.append(model, leaks, texts, at=at)
    assert ledger.standing(model).phase == "Quarantined"


def readmit(ledger, model=MODEL, revision="r2", at=None):
    request, incident = f"request-{next(_numbers)}", ledger.standing(model).incident
    asked = ProbationRequested(request=request, incident=incident.id, requested_by="dev", reason="Fixed")
    ledger.append(model, [RevisionSet(revision=revision), asked, declared(revision)], at=at)
    lane = {"lane": "probation", "attempt": request, "revision": revision}
    replays = [answers(1, replay=example, **lane)[0] for example in incident.examples]
    ledger.append(model, replays + answers(149, **lane), at=at)
    signature = RISK.sign(ledger.standing(model).running.statement)
    ledger.append(model, [Signed(request=request, signature=signature)], at=at)
    assert ledger.standing(model).phase == "Active"


def whole_life(ledger, at=None):
    begin(ledger, at=at)
    ordinary = answers(30)
    ledger.append(MODEL, ordinary, {one.id: exchange() for one in ordinary}, at=at)
    trip(ledger, at=at)
    readmit(ledger, at=at)


def forge_onto(ledger, record, model=MODEL):
    """As someone who can write to the database, and lacks the ledger's key."""
    with ledger.reading(model) as (connection, head):
        link = forge(model, head.seq + 1, head.at_us, head.hash, record)
        rows.move_head(connection, rows.extend(connection, head, [link], [])._replace(lasting_seq=link.seq))


def exported(ledger, **options):
    return b"".join(to_lines(items_of(ledger, **options))).splitlines(keepends=True)


def sql(ledger, statement):
    """Returns the first value, if there is one."""
    with ledger.engine.begin() as connection:
        result = connection.exec_driver_sql(statement)
        return result.scalar() if result.returns_rows else None
