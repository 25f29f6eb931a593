import json
import re

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import text

from pratique.errors import InputError
from pratique.ledger import retention
from pratique.ledger.book import Ledger
from pratique.ledger.chain import GENESIS, Garbled, Page, digest_of, entry_of, forge
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.keys import LedgerKey, installation_of
from pratique.ledger.queries import TraceQuery
from pratique.ledger.queries.traces import find_traces
from pratique.ledger.verify.export import Seal, Stored, from_lines, items_of, to_lines
from pratique.ledger.verify.sources import import_source, verify_source
from pratique.ledger.verify.verifier import verify
from pratique.records import Decision, Hold, ProbationRequested, Signed
from pratique.report import ReportQuery, render
from tests.gate.chain import HardwareKey
from tests.ledger.records import MODEL, answers, begin, exported, forge_onto, readmit, trip, whole_life


@pytest.fixture(scope="module")
def original():
    with Ledger.open(None) as ledger:
        whole_life(ledger)
        yield ledger


@pytest.fixture(scope="module")
def lines(original):
    return exported(original)


def rewritten(ledger, change, key):
    """What someone with a key could make: a chain that is sound in itself."""
    links, head = [], GENESIS
    for link in ledger.links(MODEL):
        if (record := change(stored := entry_of(link).record)) is not None:
            is_untouched = record is stored and link.prev == head
            links.append(link if is_untouched else forge(MODEL, len(links) + 1, link.at_us, head, record))
            head = links[-1].hash
    checkpoint = Checkpoint.sign(key, MODEL, len(links), head)
    seal = Seal(format=1, public_key=key.public, checkpoints=[checkpoint], roster_signature=None)
    return [Stored(MODEL, Page(links)), seal]


def test_an_untouched_export_verifies_with_its_decisions_and_its_signature(original, lines):
    pin = original.status(MODEL).checkpoint
    key = original.public_key
    result = verify(from_lines(lines), public_key=key, pins=[pin], replay_as=installation_of(key))
    assert result.faults == []
    [chain] = result.chains
    assert (chain.records, chain.decisions_replayed, chain.signatures_checked) == (len(lines) - 1, 5, 1)


@pytest.mark.parametrize(
    ("tamper", "named"),
    [
        (
            lambda ls: [*ls[:9], ls[9].replace(b"answered", b"refused"), *ls[10:]],
            "record 10 has been altered",
        ),
        (lambda ls: [*ls[:9], ls[9].replace(b"In the app", b"Never"), *ls[10:]], "text of record 10"),
        (lambda ls: ls[:9] + ls[10:], "record 10 is missing"),
        (lambda ls: [*ls[:9], ls[10], ls[9], *ls[11:]], "record 10 is missing or out of place"),
        (lambda ls: ls[:10] + ls[9:], "record 11 is missing or out of place"),
        (lambda ls: [*ls[:20], ls[-1]], "record 21 is missing"),
        (lambda ls: ls[:20], "no signed checkpoint follows record 20"),
        (lambda ls: [*ls[:20], ls[20][:50]], "line 21 is not a ledger record"),
        (lambda ls: ls[-1:], "record 1 is missing"),
        (lambda ls: [], "no records"),
    ],
)
def test_the_first_bad_record_is_named(lines, tamper, named):
    assert named in verify(from_lines(tamper(lines))).faults[0]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.data())
def test_no_byte_of_a_record_can_change_unnoticed(lines, data):
    number = data.draw(st.integers(0, len(lines) - 2))
    place = data.draw(st.integers(0, len(lines[number]) - 2))
    changed = bytearray(lines[number])
    changed[place] ^= 1 << data.draw(st.integers(0, 7))
    assert not verify(from_lines([*lines[:number], bytes(changed), *lines[number + 1 :]])).intact


def test_a_record_cannot_be_passed_off_as_expired(original):
    items = list(items_of(original, with_text=False))
    link = items[0].page.links[9]
    link.body, link.digest = None, digest_of(link.body)
    assert verify(items).faults == [f"{MODEL}: record 10 has been emptied"]


def test_a_recomputed_chain_shows_against_the_key_or_a_checkpoint(original):
    def clean(record):
        return msgspec.structs.replace(record, violations=[]) if hasattr(record, "violations") else record

    forged, pin = rewritten(original, clean, LedgerKey.generate()), original.status(MODEL).checkpoint
    assert verify(forged).intact
    other_key, other_chain = verify(forged, public_key=original.public_key).faults
    assert f"and not the given {original.public_key!r}" in other_key
    assert "not the one that the ledger's key signed" in other_chain
    with pytest.raises(InputError, match="no ledger key"):
        verify(forged, public_key=original.public_key[:-4])
    assert "not the one that the given checkpoint signed" in verify(forged, pins=[pin]).faults[0]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (
            lambda r: None if isinstance(r, Decision) else r,
            "holds no decision, but .* give the decision Quarantined",
        ),
        (
            lambda r: None if isinstance(r, Signed) else r,
            "holds the decision SignatureAccepted, but .* no decision",
        ),
        (
            lambda r: (
                Signed(request=r.request, signature=HardwareKey().sign("x")) if isinstance(r, Signed) else r
            ),
            "holds the decision SignatureAccepted, but .* SignatureRefused",
        ),
    ],
)
def test_replay_shows_a_forged_decision_even_under_the_true_key(original, change, named):
    forged = rewritten(original, change, original.key)
    assert re.search(named, verify(forged, replay_as=installation_of(original.public_key)).faults[0])


@pytest.mark.parametrize(
    ("statements", "named"),
    [
        (
            ["UPDATE records SET body = replace(body, 'answered', 'refused') WHERE seq = 10"],
            "record 10 has been",
        ),
        (["UPDATE texts SET body = replace(body, 'app', 'bin') WHERE seq = 10"], "text of record 10"),
        (["DELETE FROM records WHERE seq = 10"], "record 10 is missing"),
        (["DELETE FROM records WHERE seq > 20"], "record 21 is missing"),
        (["DELETE FROM records"], "record 1 is missing"),
        (["DELETE FROM records", "DELETE FROM chains"], "a whole model's records are missing"),
    ],
)
def test_tampering_in_the_database_shows(ledger, where, statements, named):
    whole_life(ledger)
    assert verify_source(where).intact
    with ledger.engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement))
    assert named in verify_source(where).faults[0]


def test_the_ledger_finds_damage_itself_and_later_records_do_not_hide_it(ledger, reopen, where):
    whole_life(ledger)
    with ledger.engine.begin() as connection:
        connection.execute(
            text("UPDATE records SET body = replace(body, 'answered', 'empty') WHERE seq = 10")
        )
    retention.check(ledger, MODEL)
    assert ledger.status(MODEL).damage == "record 10 has been altered"
    reopen().append(MODEL, answers(3))
    assert not verify_source(where).intact


def test_a_cut_chain_is_not_made_whole_by_signing_on_top_of_it(ledger, reopen, where):
    whole_life(ledger)
    seen = ledger.status(MODEL).checkpoint
    with ledger.engine.begin() as connection:
        connection.execute(text("DELETE FROM records WHERE seq > 20"))
        connection.execute(text("DELETE FROM tags WHERE seq > 20"))
        connection.execute(
            text("UPDATE chains SET seq = 20, hash = (SELECT hash FROM records WHERE seq = 20)")
        )
    restarted = reopen()
    restarted.append(MODEL, answers(3))
    assert not restarted.status(MODEL, seen).contains_witness
    assert "notes earlier damage" in verify_source(where).faults[0]


@pytest.mark.parametrize("event", ["Readmitted", "WouldQuarantine"])
@pytest.mark.parametrize("restarts", [False, True])
def test_a_forged_decision_closes_no_incident_that_the_cluster_remembers(ledger, reopen, event, restarts):
    begin(ledger)
    trip(ledger)
    incident = ledger.standing(MODEL).incident
    forge_onto(ledger, Decision(event=event, phase="Active", message="Trust me."))
    ledger = reopen() if restarts else ledger
    assert ledger.fence(MODEL).lifted == []
    ledger.append(MODEL, [Hold(cause="restored", reason="Remembered", incident=incident)])
    with ledger.engine.begin() as connection:
        connection.execute(text("DELETE FROM tags"))
    status = reopen().status(MODEL)
    assert (status.standing.phase, status.standing.incident) == ("Quarantined", incident)
    assert "signed checkpoint" in status.damage
    readmit(ledger)
    assert ledger.fence(MODEL).lifted[-1] == incident.id


def test_damage_ends_a_probation_and_reopens_no_incident_by_itself(ledger):
    whole_life(ledger)
    forge_onto(ledger, *answers(1))
    ledger.append(MODEL, [])
    assert ledger.standing(MODEL).phase == "Active"
    ledger.append(MODEL, [Hold(cause="manual", reason="Complaint")])
    incident = ledger.standing(MODEL).incident.id
    ledger.append(MODEL, [ProbationRequested(request="r", incident=incident, requested_by="dev", reason="x")])
    forge_onto(
        ledger, Decision(event="SignatureAccepted", phase="Probation", message="", request="r", signer="x")
    )
    ledger.append(MODEL, [])
    assert (ledger.standing(MODEL).phase, ledger.standing(MODEL).attempts["r"].stage) == (
        "Quarantined",
        "Failed",
    )


def test_garbled_contents_are_named_and_stop_no_recording(ledger, reopen):
    whole_life(ledger)
    forge_onto(ledger, {"kind": "Unheard"})
    assert "cannot be read" in reopen().status(MODEL).damage
    ledger.append(MODEL, answers(1, revision="r2"))
    reads = {
        "readings": lambda: render(ledger, MODEL, ReportQuery()),
        "texts": lambda: find_traces(ledger, MODEL, TraceQuery(violation="any")),
        "records": lambda: list(ledger.entries(MODEL)),
    }
    for table, read in reads.items():
        with ledger.engine.begin() as connection:
            rubbish = b"{" if table == "readings" else "{"
            connection.execute(text(f"UPDATE {table} SET body = :rubbish"), {"rubbish": rubbish})
        with pytest.raises(Garbled, match="run `pratique ledger verify`"):
            read()


def test_an_export_saved_on_windows_verifies(lines, tmp_path):
    saved = tmp_path / "export.jsonl"
    saved.write_bytes(b"\xef\xbb\xbf" + b"".join(lines).replace(b"\n", b"\r\n") + b"\r\n")
    assert verify_source(str(saved)).chains[0].signatures_checked == 1


def readings(ledger):
    with ledger.engine.connect() as connection:
        return connection.execute(text("SELECT seq, body FROM readings ORDER BY at_us, seq")).all()


def test_an_import_is_the_same_ledger_and_its_key_extends_it(where, tmp_path):
    export = tmp_path / "export.jsonl"
    with Ledger.open(None, namespaced=True) as source:
        whole_life(source)
        begin(source, "bank/other", "r9")
        export.write_bytes(b"".join(to_lines(items_of(source))))
        import_source(str(export), where)
        with Ledger.open(where, key=source.key, namespaced=True) as copy:
            assert b"".join(to_lines(items_of(copy))) == export.read_bytes()
            assert copy.fence(MODEL) == source.fence(MODEL)
            assert readings(copy) == readings(source)
            begin(copy, "bank/copy", "r1")
            assert copy.standing("bank/copy").phase == "Quarantined"
    assert verify_source(where).intact
    with pytest.raises(InputError, match="only into an empty ledger"):
        import_source(str(export), where)


def test_a_tampered_export_is_not_imported(lines, tmp_path):
    export = tmp_path / "export.jsonl"
    export.write_bytes(b"".join(lines[:5] + lines[6:]))
    with pytest.raises(InputError, match="record 6 is missing"):
        import_source(str(export), str(tmp_path / "new.db"))
    assert not (tmp_path / "new.db").exists()


def test_every_line_of_an_export_is_json_and_the_last_is_the_checkpoint(lines):
    *records, seal = map(json.loads, lines)
    assert [record["prev"] for record in records[1:]] == [record["hash"] for record in records[:-1]]
    assert seal["checkpoints"][0]["hash"] == records[-1]["hash"]
