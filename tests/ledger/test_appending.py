import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from pratique.errors import InputError
from pratique.ledger import fold_cache
from pratique.ledger.book import Ledger, UnknownModel
from pratique.ledger.keys import LedgerKey
from pratique.ledger.service.messages import Batch
from pratique.ledger.verify.export import items_of, to_lines
from pratique.ledger.verify.sources import verify_source
from pratique.ledger.verify.verifier import verify
from pratique.records import (
    Answer,
    AuditResult,
    Decision,
    GateState,
    Hold,
    Ingress,
    ProbationRequested,
    ProfileSet,
    RevisionSet,
    Signed,
)
from tests.gate.chain import leak
from tests.ledger.records import MODEL, answers, begin, readmit, trip, whole_life
from tests.signing.signers import SshKey


def stored_ids(ledger):
    return [entry.record.id for entry in ledger.entries(MODEL, kinds=[Answer])]


def test_a_decision_is_stored_straight_after_the_record_that_caused_it(ledger):
    begin(ledger)
    entries = ledger.append(MODEL, answers(12, **leak()))
    [decision] = [entry for entry in entries if isinstance(entry.record, Decision)]
    assert decision.seq < entries[-1].seq
    assert decision.record.incident.examples[-1] == entries[entries.index(decision) - 1].record.id
    assert list(ledger.entries(MODEL, kinds=[Decision])) == [decision]


def test_a_batch_sent_twice_is_stored_once_even_by_another_process(ledger, reopen):
    begin(ledger)
    batch = Batch(stream="pod-1", number=1, records=answers(3))
    assert len(ledger.ingest(MODEL, batch)) == 3
    assert ledger.ingest(MODEL, batch) == reopen().ingest(MODEL, batch) == []
    assert stored_ids(ledger) == [answer.id for answer in batch.records]


def test_evidence_cannot_begin_a_chain(ledger):
    with pytest.raises(UnknownModel):
        ledger.ingest(MODEL, Batch(stream="pod-1", number=1, records=answers(1)))
    assert ledger.models() == []


def test_wishes_that_change_nothing_write_nothing(ledger):
    assert len(begin(ledger)) == 3
    assert begin(ledger) == []


def test_a_failed_append_leaves_no_trace_in_the_chain_or_the_gate(ledger):
    begin(ledger)
    with pytest.raises(InputError):
        ledger.append(
            MODEL, [Hold(cause="manual", reason="x"), ProfileSet(name="bank", spec={"nonsense": 1})]
        )
    assert ledger.standing(MODEL).phase == "Active"
    assert ledger.status(MODEL).checkpoint.seq == 3


def test_processes_that_write_together_make_one_chain_and_one_decision(ledger, reopen):
    begin(ledger)
    batches = [answers(5, **leak()) for _ in range(24)]
    writers = [reopen() for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: writers[n % 3].append(MODEL, batches[n]), range(24)))
    assert sorted(stored_ids(ledger)) == sorted(answer.id for batch in batches for answer in batch)
    assert len(list(ledger.entries(MODEL, kinds=[Decision]))) == 1
    assert verify(items_of(ledger)).intact


def test_only_keyed_digests_of_callers_and_prompts_are_stored(ledger):
    begin(ledger)
    ledger.append(MODEL, answers(2, caller="plain-caller", prompt="plain-prompt", session="plain-session"))
    assert b"plain-" not in b"".join(to_lines(items_of(ledger)))
    first, second = (entry.record for entry in ledger.entries(MODEL, kinds=[Answer]))
    assert first.caller == second.caller


def test_an_audit_that_starts_again_records_its_result_once(ledger):
    begin(ledger)
    running, done = (
        AuditResult(run="one", audit="a", suite="gold", state=state) for state in ("Running", "Complete")
    )
    assert len(ledger.append(MODEL, [running, done, done])) == 2
    assert ledger.append(MODEL, [running, done]) == []
    assert ledger.audit_results(MODEL, "one") == [done]


@pytest.mark.parametrize("seed", range(3))
def test_starting_from_a_snapshot_decides_as_running_throughout_does(reopen, monkeypatch, seed):
    monkeypatch.setattr(fold_cache, "SNAPSHOT_EVERY", 40)
    chance, steady = random.Random(seed), Ledger.open(None)
    begin(reopen(), at=1), begin(steady, at=1)
    for at in range(2, 16):
        batch = [answers(1, **(leak() if chance.random() < 0.15 else {}))[0] for _ in range(25)]
        restarted, expected = reopen().append(MODEL, batch, at=at), steady.append(MODEL, batch, at=at)
        assert [type(entry.record) for entry in restarted] == [type(entry.record) for entry in expected]
    assert reopen().standing(MODEL).phase == "Quarantined"


def test_a_restart_reads_only_what_follows_the_snapshot(ledger, reopen, monkeypatch):
    monkeypatch.setattr(fold_cache, "SNAPSHOT_EVERY", 100)
    begin(ledger)
    ledger.append(MODEL, answers(300))
    ledger.append(MODEL, answers(7))
    read = []
    monkeypatch.setattr(fold_cache, "entry_of", read.append)
    reopen().standing(MODEL)
    assert len(read) == 7


def test_with_no_snapshot_the_gate_reads_recent_traffic_and_keeps_its_counts(
    ledger, reopen, where, monkeypatch
):
    monkeypatch.setattr(fold_cache, "RECENT", 100)
    begin(ledger)
    ledger.append(MODEL, [answers(1, stream="pod", number=n + 1)[0] for n in range(600) if n != 300])
    ledger.append(MODEL, [Ingress(stream="pod", seen=600, pending=0), *answers(60)])
    upgraded, now = reopen(), time.time()
    before, after = (each.current_reading(MODEL, now) for each in (ledger, upgraded))
    assert (after.totals, after.assessment.lost_records) == (before.totals, 1)
    assert after.assessment.answers < 200
    trip(upgraded)
    [state] = upgraded.entries(MODEL, [GateState])
    assert state.record.passed_over > 400
    assert ledger.current_reading(MODEL, now) == upgraded.current_reading(MODEL, now)
    [chain] = verify_source(where).chains
    assert (chain.fault, chain.decisions_replayed, chain.resumed_at) == (None, 1, [state.seq])


def test_a_forged_snapshot_lifts_nothing(ledger, reopen, monkeypatch):
    monkeypatch.setattr(fold_cache, "SNAPSHOT_EVERY", 2)
    begin(ledger)
    with ledger.engine.begin() as connection:
        admitted = connection.scalar(text("SELECT state FROM snapshots"))
    trip(ledger)
    with ledger.engine.begin() as connection:
        connection.execute(text("UPDATE snapshots SET state = :state"), {"state": admitted})
    assert reopen().standing(MODEL).phase == "Quarantined"


def test_a_revision_is_held_under_every_name_in_its_namespace_and_no_other(ledger):
    for model in (MODEL, "bank/twin", "shop/twin"):
        begin(ledger, model)
    trip(ledger)
    begin(ledger, "bank/copy")
    phases = {model: ledger.standing(model).phase for model in ledger.models()}
    held = dict.fromkeys((MODEL, "bank/twin", "bank/copy"), "Quarantined")
    assert phases == held | {"shop/twin": "Active"}


def test_rolling_back_after_readmission_opens_an_incident(ledger):
    whole_life(ledger)
    assert ledger.fence(MODEL).barred == ["r1"]
    ledger.append(MODEL, [RevisionSet(revision="r1")])
    assert ledger.fence(MODEL).phase == "Quarantined"
    readmit(ledger, revision="r1")
    assert ledger.fence(MODEL).barred == []


def test_another_key_cannot_extend_a_ledger(ledger, where):
    begin(ledger)
    with (
        Ledger.open(where, key=LedgerKey.generate()) as stranger,
        pytest.raises(InputError, match="another key"),
    ):
        stranger.append(MODEL, answers(1))


def test_a_later_format_is_refused_by_name(ledger, reopen):
    with ledger.engine.begin() as connection:
        connection.execute(text("UPDATE about SET format = 99"))
    with pytest.raises(InputError, match="format 99"):
        reopen()


def test_a_file_is_private_and_can_be_read_without_its_key(tmp_path):
    path, key = tmp_path / "ledger.db", tmp_path / "ledger.db.key"
    with Ledger.open(path) as ledger:
        whole_life(ledger)
    assert {file.stat().st_mode & 0o777 for file in (path, key)} == {0o600}
    key.unlink()
    with Ledger.open(path, create=False) as ledger:
        assert ledger.standing(MODEL).phase == "Active"
        with pytest.raises(InputError, match=r"ledger\.db\.key is missing"):
            ledger.append(MODEL, answers(1))


def test_a_secret_that_is_given_as_a_signature_is_refused_once_and_never_stored(ledger, tmp_path):
    begin(ledger)
    trip(ledger)
    incident = ledger.standing(MODEL).incident.id
    ledger.append(MODEL, [ProbationRequested(request="r", incident=incident, requested_by="dev", reason="x")])
    signed = SshKey.generate(tmp_path / "key").sign("anything")
    private = (tmp_path / "key").read_text()
    secrets = [private, private + signed, "my passphrase"]
    ledger.append(MODEL, [Signed(request="r", signature=secret) for secret in secrets * 2])
    assert len(ledger.standing(MODEL).attempts["r"].rejections) == 3
    stored = "".join(link.body for link in ledger.links(MODEL))
    assert not any(part in stored for part in (private.splitlines()[2], "passphrase"))
