"""Older records in compressed segments: nothing that a reader sees may depend on where a record is."""

import json
import random

import pytest
import zstandard
from sqlalchemy import text

from pratique.ledger import retention
from pratique.ledger.chain import TRAFFIC, Garbled
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.queries import TraceQuery
from pratique.ledger.queries.traces import find_traces
from pratique.ledger.retention import DAY
from pratique.ledger.storage import segments
from pratique.ledger.verify.export import ExpiredMeanwhile, from_lines, items_of, to_lines
from pratique.ledger.verify.sources import import_source, verify_source
from pratique.ledger.verify.verifier import verify
from pratique.records import Answer, BaselineRequested, Decision, Entry, ProfileSet, RevisionSet
from tests.gate.chain import APPROVERS, START
from tests.ledger.records import MODEL, answers, begin, exported, readmit, sql, trip, whole_life


@pytest.fixture(autouse=True)
def _small_segments(monkeypatch):
    monkeypatch.setattr(segments, "RECORDS", 16)


def fill(ledger, seed=0, days=30):
    """Returns every entry written, with lasting records among the traffic."""
    chance = random.Random(seed)
    written = begin(ledger, at=START)
    for day in range(days):
        lasting = [BaselineRequested(key=str(day))] * (chance.random() < 0.3)
        written += ledger.append(MODEL, answers(chance.randrange(1, 25)) + lasting, at=START + day * DAY)
    return written


def test_any_range_and_any_time_read_back_what_was_written(ledger, reopen, where):
    written, chance = fill(ledger), random.Random(1)
    assert sql(ledger, "SELECT count(*) FROM records WHERE kind = 'Answer'") < 16
    for _ in range(25):
        after, through = sorted(chance.sample(range(len(written) + 1), 2))
        read = ledger.entries(MODEL, after=after, through=through)
        assert [(e.seq, e.at, e.hash) for e in read] == [
            (e.seq, e.at, e.hash) for e in written[after:through]
        ]
        at = START + chance.randrange(-2, 62) * DAY / 2
        assert ledger.last_before(MODEL, at) == sum(entry.at < at for entry in written)
    assert reopen().status(MODEL).damage is None
    assert verify_source(where).intact


def test_a_segment_is_json_lines_in_zstandard_frames_whose_dictionary_is_the_first(ledger, monkeypatch):
    monkeypatch.setattr(segments, "RECORDS", 100)
    monkeypatch.setattr(segments, "FRAME", 10)
    begin(ledger, at=START)
    written = [entry for _ in range(30) for entry in ledger.append(MODEL, answers(7), at=START)]
    assert sql(ledger, "SELECT count(*) FROM records WHERE kind = 'Answer'") < 10
    assert sql(ledger, "SELECT count(*) FROM segments") == 2
    body = sql(ledger, "SELECT body FROM segments ORDER BY last LIMIT 1")
    dictionary = zstandard.ZstdCompressionDict(zstandard.decompress(body))
    lines = zstandard.ZstdDecompressor(dictionary).stream_reader(body, read_across_frames=True).read()
    assert [json.loads(line)["record"]["id"] for line in lines.splitlines()[:100]] == [
        entry.record.id for entry in written[:100]
    ]


def test_compacting_old_segments_changes_nothing_for_a_reader_even_midway(ledger, where, monkeypatch):
    monkeypatch.setattr(segments, "FRAME", 4)
    written = fill(ledger)
    before, size = exported(ledger), "SELECT sum(length(body)) FROM segments"
    with ledger.reading(MODEL) as (connection, head):
        found_earlier = segments.next_after(connection, head.id, 0)
    was = sql(ledger, size)
    assert 0 < retention.compact(ledger, MODEL, START + 30 * DAY) < written[-1].seq
    assert (sql(ledger, size) < was, exported(ledger)) == (True, before)
    with ledger.reading(MODEL) as (connection, head):
        line = segments.Reader(connection, found_earlier).read(found_earlier.last - found_earlier.first)
    assert json.loads(bytes(line.record))["id"] == written[found_earlier.last - 1].record.id
    retention.compact(ledger, MODEL, START + 99 * DAY)
    ledger.append(MODEL, answers(20), at=START + 99 * DAY)
    assert verify_source(where).intact


def test_a_segment_that_grows_while_it_is_read_gives_what_it_held(ledger, monkeypatch):
    monkeypatch.setattr(segments, "FRAME", 2)
    begin(ledger)
    for count in (16, 4):
        ledger.append(MODEL, answers(count))
    with ledger.reading(MODEL) as (connection, head):
        found = segments.next_after(connection, head.id, head.seq - 1)
    ledger.append(MODEL, answers(4))
    with ledger.reading(MODEL) as (connection, _):
        assert segments.next_after(connection, head.id, head.seq - 1).last == head.seq + 4
        assert segments.links_of(connection, found, MODEL)[-1].hash == head.hash


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (
            lambda body: zstandard.compress(zstandard.decompress(body).replace(b"answered", b"refused", 1)),
            "altered",
        ),
        (lambda body: zstandard.compress(zstandard.decompress(body).partition(b"\n")[2]), "altered"),
        (lambda body: bytes(9) + body[9:], "cannot be read"),
        (None, "record 4 is missing"),
    ],
)
def test_a_changed_segment_shows_and_stops_no_recording(ledger, reopen, where, change, named):
    fill(ledger)
    with ledger.engine.begin() as connection:
        if change:
            body = change(connection.scalar(text("SELECT body FROM segments WHERE first = 4")))
            connection.execute(text("UPDATE segments SET body = :body WHERE first = 4"), {"body": body})
        else:
            connection.execute(text("DELETE FROM segments WHERE first = 4"))
    assert named in verify_source(where).faults[0]
    restarted = reopen()
    assert named in restarted.status(MODEL).damage
    trip(restarted)
    if change:
        with pytest.raises(Garbled):
            list(to_lines(items_of(restarted)))


def test_a_row_that_was_altered_before_sealing_is_still_named(ledger, where):
    begin(ledger)
    ledger.append(MODEL, answers(8))
    sql(ledger, "UPDATE records SET body = replace(body, 'answered', 'refused') WHERE seq = 6")
    ledger.append(MODEL, answers(30))
    assert verify_source(where).faults == [f"{MODEL}: record 6 has been altered"]


def test_expired_records_leave_nothing_and_the_rest_still_verifies(ledger, reopen, where, tmp_path):
    written, early = fill(ledger), Checkpoint.parse(str(ledger.status(MODEL).checkpoint))
    for day in (3, 11, 12):
        retention.apply_retention(ledger, MODEL, START + (190 + day) * DAY)
        left = [
            entry.seq
            for entry in written
            if isinstance(entry.record, Answer) and entry.at >= START + day * DAY
        ]
        assert [trace.seq for trace in find_traces(ledger, MODEL, TraceQuery(limit=1000)).traces] == left[
            ::-1
        ]
        assert verify_source(where, pins=[early]).faults == []
    retention.apply_retention(ledger, MODEL, START + 400 * DAY)
    assert sql(ledger, "SELECT count(*) FROM segments") == 0
    assert sql(ledger, "SELECT count(*) FROM records WHERE kind = 'Answer'") == 0
    assert sql(ledger, "SELECT count(*) FROM readings") <= 5
    status = reopen().status(MODEL, early)
    assert (status.damage, status.contains_witness) == (None, True)

    export = tmp_path / "export.jsonl"
    export.write_bytes(b"".join(to_lines(items_of(ledger))))
    import_source(str(export), str(tmp_path / "copy.db"))
    [chain] = verify_source(str(tmp_path / "copy.db"), pins=[early]).chains
    assert (chain.fault, chain.expired) == (None, sum(isinstance(entry.record, TRAFFIC) for entry in written))


@pytest.fixture
def expired(ledger):
    """An export from before and one from after all traffic expired, with a checkpoint from in between."""
    whole_life(ledger, at=START)
    ledger.append(MODEL, answers(20, revision="r2"), at=START)
    seen, before = ledger.status(MODEL).checkpoint, exported(ledger, with_text=False)
    retention.apply_retention(ledger, MODEL, START + 191 * DAY)
    return before, exported(ledger), seen


def test_no_lasting_record_can_hide_in_the_gap_that_expiry_leaves(expired):
    _, lines, _ = expired
    assert verify(from_lines(lines)).intact
    for number in range(len(lines) - 1):
        assert not verify(from_lines(lines[:number] + lines[number + 1 :])).intact


def test_no_traffic_can_be_slipped_into_the_gap(expired):
    before, lines, _ = expired
    [fault] = verify(from_lines([*before[:5], *lines[3:]])).faults
    assert "record 4 should have expired" in fault


def test_a_checkpoint_still_binds_the_decisions_once_its_own_record_has_expired(expired):
    _, lines, seen = expired
    other = Checkpoint.parse(str(seen)[:-4] + "0000")
    assert verify(from_lines(lines), pins=[seen]).intact
    assert "not the one that the given checkpoint signed" in verify(from_lines(lines), pins=[other]).faults[0]


def trip_after_expiry(ledger):
    begin(ledger, at=START)
    for day in range(0, 200, 10):
        ledger.append(MODEL, answers(5), at=START + day * DAY)
    retention.apply_retention(ledger, MODEL, START + 205 * DAY)
    trip(ledger, at=START + 205 * DAY)
    readmit(ledger, at=START + 205 * DAY)


def test_decisions_after_an_expiry_are_replayed_from_a_stored_state(ledger, reopen, where):
    trip_after_expiry(ledger)
    [chain] = verify_source(where).chains
    assert (chain.fault, chain.decisions_replayed, chain.decisions_not_replayed) == (None, 5, 0)
    assert (chain.expired > 0, chain.signatures_checked) == (True, 1)
    assert reopen().current_reading(MODEL, START).totals == ledger.current_reading(MODEL, START).totals


def test_a_stored_state_cannot_bring_an_approver(ledger, where):
    """Someone with the ledger's key writes a state whose profile is not the one on record."""
    ledger.append(MODEL, [ProfileSet(name="bank", spec={}), RevisionSet(revision="r1")], at=START)
    ledger.append(MODEL, answers(5), at=START)
    retention.apply_retention(ledger, MODEL, START + 191 * DAY)
    fold = ledger.fold(MODEL)
    fold.step(Entry(0, START, "", ProfileSet(name="bank", spec={"readmission": {"approvers": APPROVERS}})))
    fold.step(Entry(0, START, "", fold.rules_due))
    ledger.append(MODEL, answers(5), at=START + 191 * DAY)
    trip(ledger, at=START + 191 * DAY)
    readmit(ledger, at=START + 191 * DAY)
    assert verify_source(where, replay=False).intact
    assert "holds the decision SignatureAccepted" in verify_source(where).faults[0]


def test_a_decision_deleted_before_expiry_is_not_made_good_by_it(ledger, where):
    whole_life(ledger, at=START)
    sql(ledger, f"DELETE FROM records WHERE seq = {next(ledger.entries(MODEL, [Decision])).seq}")
    retention.apply_retention(ledger, MODEL, START + 191 * DAY)
    assert "not of a kind that expires" in verify_source(where, replay=False).faults[0]


@pytest.mark.parametrize("already_read", [1, 6])
def test_expiry_during_a_read_is_never_taken_for_damage(ledger, reopen, already_read):
    fill(ledger)
    items = items_of(ledger)
    read = [next(items) for _ in range(already_read)]
    retention.apply_retention(reopen(), MODEL, START + 210 * DAY)
    if already_read == 1:
        assert verify([*read, *items]).faults == []
    else:
        with pytest.raises(ExpiredMeanwhile):
            list(items)


def test_the_rows_of_an_earlier_release_are_sealed_in_the_background(ledger, where, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(segments, "RECORDS", 10**9)
        written = fill(ledger)
    monkeypatch.setattr("pratique.ledger.storage.rows.PAGE", 50)
    written += ledger.append(MODEL, answers(1))
    assert sql(ledger, "SELECT count(*) FROM records WHERE kind = 'Answer'") > 200
    assert [entry.hash for entry in ledger.entries(MODEL)] == [entry.hash for entry in written]
    retention.seal_backlog(ledger, MODEL)
    assert sql(ledger, "SELECT count(*) FROM records WHERE kind = 'Answer'") < 16
    assert verify_source(where).intact
