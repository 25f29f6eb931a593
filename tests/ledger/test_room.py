"""The forecast, and a volume that is really full."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest

from pratique.ledger import retention
from pratique.ledger.book import Ledger
from pratique.ledger.keys import LedgerKey
from pratique.ledger.service.messages import Batch
from pratique.ledger.storage import database, postgres_reserve
from pratique.ledger.verify.sources import verify_source
from pratique.records import Answer, Hold
from pratique_cli.demo import cast
from pratique_cli.demo.clusters.network import free_port
from pratique_cli.demo.model import DemoModel
from tests.cluster.stage import eventually, serve
from tests.gate.chain import START, leak
from tests.ledger.postgres import postgres
from tests.ledger.receivers import receiver
from tests.ledger.records import MODEL, answers, begin, exchange, readmit, sql

PRATIQUE = [sys.executable, "-m", "pratique_cli"]
HOUR, MIB = 3600, 2**20


def test_days_left_follow_the_last_days_growth_and_a_steady_ledger_has_no_end(ledger):
    def days_at(hour, used):
        ledger.space.note_usage(START + hour * HOUR, used * MIB)
        return ledger.space.days_left(START + hour * HOUR, used * MIB, 240 * MIB)

    assert [days_at(0, 0), days_at(0.5, 9), days_at(2, 2)] == [None, None, pytest.approx(10)]
    steady = [days_at(hour, 100 + hour % 24) for hour in range(24, 73)]
    assert steady[24:] == [None] * 25


def test_postgresql_is_forecast_only_when_its_size_is_given(new_database):
    with Ledger.open(new_database(), key=LedgerKey.generate()) as ledger:
        assert ledger.room() is None
        ledger.space.capacity = database.used_bytes(ledger.engine) + MIB
        ledger.space.note_usage(time.time() - 24 * HOUR, ledger.space.capacity - 2 * MIB)
        room = ledger.room()
    assert (room.is_short, room.days_left) == (True, pytest.approx(1, abs=0.2))


def test_a_batch_that_does_not_fit_is_still_counted_by_the_gate(tmp_path):
    with Ledger.open(tmp_path / "ledger.db") as ledger:
        begin(ledger)
        sql(ledger, f"PRAGMA max_page_count = {sql(ledger, 'PRAGMA page_count') + 20}")
        ledger.ingest(MODEL, Batch(stream="pod", number=1, records=answers(900, **leak())))
        assert ledger.standing(MODEL).phase == "Quarantined"
        ledger.append(MODEL, [])
    [chain] = verify_source(str(tmp_path / "ledger.db")).chains
    assert (chain.fault, chain.dropped) == (None, {"Answer": 900})


@contextmanager
def small_volume(folder, mib=8):
    """A real small file system, mounted for one waiting process. Gives its path as seen from here."""
    folder.mkdir()
    script = f'mount -t tmpfs -o size={mib}m small "$0" && echo && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        inside = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        yield Path(f"/proc/{holder.pid}/root{folder}"), [*inside, f"--wd={Path.cwd()}"]


def on_a_small_volume(function, folder):
    with small_volume(folder) as (_, inside):
        program = f"import sys, tests.ledger.test_room as room; room.{function.__name__}(sys.argv[1])"
        done = subprocess.run(
            [*inside, sys.executable, "-c", program, folder], capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr


def fill_up(path):
    with suppress(OSError):
        path.write_bytes(bytes(80 * MIB))


def leak_across_restarts(open_ledger):
    """No batch is proof by itself. Returns how many answers it took."""
    with open_ledger() as bystander:
        for number in range(1, 20):
            assert bystander.standing(MODEL).phase == "Active"
            with open_ledger() as ledger:
                ledger.space.renew_reserve()
                assert ledger.space.keeping() == "decisions"
                ledger.ingest(MODEL, Batch(stream="leaks", number=number, records=answers(4, **leak())))
                assert bystander.fold(MODEL).pressure() == ledger.fold(MODEL).pressure()
                if ledger.standing(MODEL).phase == "Quarantined":
                    return 4 * number
    raise AssertionError("the gate never tripped")


def fill_with_traffic(folder):
    """Runs on the small volume."""
    with Ledger.open(Path(folder) / "ledger.db") as ledger:
        begin(ledger)
        sent, stages = 0, []
        while stages[-20:] != ["decisions"] * 20:
            stages.append(ledger.space.keeping())
            flagged = answers(3, **leak(), caller="one caller", prompt="one prompt")
            traffic, sent = answers(40) + flagged, sent + 43
            texts = {one.id: exchange(os.urandom(4000).hex()) for one in traffic[-6:]}
            ledger.ingest(MODEL, Batch(stream="pod", number=sent, records=traffic, texts=texts))
        assert list(dict.fromkeys(stages)) == ["everything", "flagged", "decisions"]
        sent += leak_across_restarts(partial(Ledger.open, Path(folder) / "ledger.db"))
    with Ledger.open(Path(folder) / "ledger.db") as ledger:
        readmit(ledger)
        ledger.append(MODEL, [Hold(cause="manual", reason="Complaint")])
        assert ledger.standing(MODEL).phase == "Quarantined"
        kept = sum(entry.record.lane == "production" for entry in ledger.entries(MODEL, [Answer]))
    [chain] = verify_source(f"{folder}/ledger.db").chains
    assert (chain.fault, chain.signatures_checked) == (None, 1)
    assert kept + chain.dropped["Answer"] == sent
    assert chain.dropped["text"] > 0
    with Ledger.open(Path(folder) / "ledger.db") as ledger:
        retention.apply_retention(ledger, MODEL, time.time() + 200 * retention.DAY)
        assert ledger.room().free_bytes > 4 * MIB


def test_a_ledger_that_fills_its_own_volume_still_trips_readmits_and_counts_what_it_lost(tmp_path):
    on_a_small_volume(fill_with_traffic, tmp_path / "volume")


def fill_between_writes(folder):
    """Runs on the small volume."""
    file, ballast = Path(folder) / "ledger.db", (Path(folder) / f"ballast{n}" for n in range(99))
    with Ledger.open(file) as ledger:
        begin(ledger)
    for _ in range(30):
        fill_up(next(ballast))
        with Ledger.open(file) as ledger:
            fill_up(next(ballast))
            ledger.append(MODEL, answers(1))
    with Ledger.open(file) as ledger:
        ledger.append(MODEL, [Hold(cause="manual", reason="Complaint")])
        assert (ledger.standing(MODEL).phase, ledger.room().keeping) == ("Quarantined", "everything")


def test_a_neighbour_that_takes_every_free_byte_does_not_wear_the_reserve_away(tmp_path):
    on_a_small_volume(fill_between_writes, tmp_path / "volume")


def test_on_a_full_postgresql_disk_the_gate_trips_and_recording_resumes_with_room(tmp_path, monkeypatch):
    monkeypatch.setattr(postgres_reserve, "RESERVE_MIB", 8)
    monkeypatch.setattr(postgres_reserve, "SNAPSHOTS_A_MINUTE", 6)
    with (
        small_volume(tmp_path / "volume", 80) as (volume, inside),
        postgres(tmp_path / "volume/data", inside=inside) as new_database,
        Ledger.open(where := new_database(), key=LedgerKey.generate()) as ledger,
    ):
        begin(ledger)
        ledger.space.renew_reserve()
        fill_up(volume / "ballast")
        for number in range(1, 41):
            ledger.ingest(
                MODEL, Batch(stream="pod", number=number, records=answers(100 if number < 4 else 1))
            )
        assert sql(ledger, "SELECT pg_table_size('snapshots')") < 150_000
        counted = ledger.fold(MODEL).reading(START)
        ledger.close()
        with Ledger.open(where, key=ledger.key) as restarted:
            assert restarted.fold(MODEL).reading(START) == counted
        leaks = leak_across_restarts(partial(Ledger.open, where, key=ledger.key))
        ledger.space.renew_reserve()
        assert (ledger.standing(MODEL).phase, ledger.room().keeping) == ("Quarantined", "decisions")
        readmit(ledger)
        (volume / "ballast").unlink()
        ledger.space.renew_reserve()
        ledger.ingest(MODEL, Batch(stream="pod", number=41, records=answers(7, revision="r2")))
        ledger.append(MODEL, [Hold(cause="manual", reason="Complaint")])
        [chain] = verify_source(where).chains
        kept = sum(entry.record.lane == "production" for entry in ledger.entries(MODEL, [Answer]))
    assert (chain.fault, chain.dropped, kept) == (None, {"Answer": 337 + leaks}, 7)
    assert (len(chain.resumed_at), chain.decisions_replayed) == (1, 1)


def test_when_something_else_fills_the_volume_people_are_told_and_a_quarantine_is_still_stored(tmp_path):
    file, port, log = tmp_path / "volume/ledger.db", free_port(), tmp_path / "serve.log"

    def pratique(*arguments):
        return subprocess.run(
            [*inside, *PRATIQUE, *arguments], capture_output=True, text=True, check=True
        ).stdout

    with small_volume(file.parent) as (volume, inside), DemoModel().running() as upstream, receiver() as hook:
        options = ["--upstream", upstream, "--port", str(port), "--ledger", file, "--notify", hook.url]
        with (
            log.open("w") as output,
            subprocess.Popen([*inside, *PRATIQUE, "serve", *options], stderr=output) as server,
        ):
            try:
                customers = cast.Customers(f"http://127.0.0.1:{port}")
                serve(customers, 10)
                fill_up(volume / "ballast")
                serve(customers, 40)
                pratique("quarantine", "default", "--reason", "A private complaint", "--ledger", file)
                eventually(lambda: "Quarantined" in hook.events(), log.read_text)
                assert customers.ask().status_code == 503
                (volume / "ballast").unlink()
                verified = json.loads(pratique("ledger", "verify", file, "--json"))
                exported = pratique("ledger", "export", file)
            finally:
                server.kill()
    assert verified["intact"]
    assert exported.count('"kind":"Answer","prev"') + verified["chains"][0]["dropped"].get("Answer", 0) == 50
    [notice] = [each for each in hook.notices() if each["event"] == "Quarantined"]
    assert notice["command"] == f"pratique explain default --ledger {file}"
    assert "complaint" not in str(notice)
