"""Sealed history in a real SeaweedFS, through its S3 gateway."""

import json
import subprocess

import httpx
import pytest

from pratique.errors import InputError
from pratique.ledger import retention
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.controls import Controls
from pratique.ledger.queries import TraceQuery
from pratique.ledger.queries.traces import find_traces
from pratique.ledger.replays import Replays
from pratique.ledger.retention import DAY
from pratique.ledger.storage import archive, segments
from pratique.ledger.storage.archive import Archive
from pratique.ledger.storage.database import StorageError
from pratique.ledger.verify.sources import verify_source
from pratique.records import PromptsChosen
from pratique_cli.demo.clusters.network import free_port
from pratique_cli.demo.clusters.programs import programs
from tests.cluster.stage import eventually
from tests.gate.chain import START
from tests.ledger.records import MODEL, answers, begin, exchange, sql, trip

pytestmark = pytest.mark.xdist_group("archive")


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seaweedfs")
    user = {
        "name": "ledger",
        "credentials": [{"accessKey": "key", "secretKey": "secret"}],
        "actions": ["Admin"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    options = {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "s3.config": folder / "s3.json",
        **ports,
    }
    options |= {
        "master.volumeSizeLimitMB": 8,
        "volume.max": 20,
        "master.telemetry": "false",
        "s3.port.iceberg": 0,
    }
    command = [
        programs("seaweedfs") / "weed",
        "server",
        "-s3",
        *(f"-{name}={value}" for name, value in options.items()),
    ]

    def has_bucket():
        assert server.poll() is None, (folder / "log").read_text()[-2000:]
        try:
            url = f"http://127.0.0.1:{ports['filer.port']}/buckets/evidence/hello"
            return httpx.put(url, content=b"." * 2000, trust_env=False).is_success and httpx.get(
                s3, trust_env=False
            )
        except httpx.TransportError:
            return False

    s3 = f"http://127.0.0.1:{ports['s3.port']}"
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stderr=log, stdout=log, cwd=folder) as server,
    ):
        try:
            eventually(has_bucket, "SeaweedFS starts")
            yield s3
        finally:
            server.kill()


@pytest.fixture
def bucket(endpoint, monkeypatch, tmp_path):
    settings = {"ENDPOINT_URL": endpoint, "ACCESS_KEY_ID": "key", "SECRET_ACCESS_KEY": "secret"}
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(segments, "RECORDS", 16)
    archive._store.cache_clear()
    return Archive(f"s3://evidence/{tmp_path.name}", after_days=7)


def objects(tmp_path):
    return [each["path"] for each in archive._store("evidence").list(tmp_path.name).collect()]


def ten_days(ledger, bucket):
    begin(ledger, at=START)
    days = [answers(20) for _ in range(10)]
    for day, traffic in enumerate(days):
        ledger.append(MODEL, traffic, at=START + day * DAY)
    retention.move_to_archive(ledger, MODEL, START + 11.5 * DAY, bucket)
    return days


def test_old_segments_move_out_are_still_read_and_go_when_they_expire(ledger, where, bucket, tmp_path):
    days = ten_days(ledger, bucket)
    assert len(objects(tmp_path)) == sql(ledger, "SELECT count(*) FROM segments WHERE body IS NULL") == 5
    [trace] = find_traces(ledger, MODEL, TraceQuery(answer=days[1][3].id)).traces
    assert trace.at == START + DAY
    assert verify_source(where).intact
    retention.apply_retention(ledger, MODEL, START + 192.5 * DAY, bucket)
    assert len(objects(tmp_path)) == 2
    assert verify_source(where).intact


@pytest.mark.parametrize("where", ["sqlite"], indirect=True)
def test_a_lost_object_is_damage_and_a_refusing_store_is_not(
    ledger, reopen, where, bucket, tmp_path, monkeypatch
):
    ten_days(ledger, bucket)
    with monkeypatch.context() as wrong:
        wrong.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
        archive._store.cache_clear()
        with pytest.raises(StorageError, match="s3://evidence/"):
            retention.check(ledger, MODEL)
        with pytest.raises(StorageError):
            retention.move_to_archive(ledger, MODEL, START + 99 * DAY, bucket)
        assert reopen().status(MODEL, Checkpoint(MODEL, 10, "", "")).contains_witness
        trip(reopen())
    archive._store.cache_clear()
    assert (ledger.status(MODEL).damage, verify_source(where).intact) == (None, True)
    archive._store("evidence").delete(objects(tmp_path)[1])
    retention.check(ledger, MODEL)
    assert "missing from the archive" in ledger.status(MODEL).damage


@pytest.mark.parametrize("where", ["sqlite"], indirect=True)
def test_probation_asks_prompts_whose_records_are_in_the_archive(ledger, bucket):
    begin(ledger, at=START)
    ordinary = answers(40, replayable=True)
    ledger.append(MODEL, ordinary, {one.id: exchange(f"Is it {one.id}?") for one in ordinary}, at=START)
    retention.move_to_archive(ledger, MODEL, START + 8 * DAY, bucket)
    trip(ledger)
    request = Controls(ledger, MODEL).request_readmission("Fixed")
    assert Replays(ledger).next_prompt(MODEL, "probation", request, "r1")
    [chosen] = ledger.entries(MODEL, [PromptsChosen])
    assert {one.id for one in ordinary} <= set(chosen.record.prompts)


def test_with_no_variable_set_nothing_is_asked_for_keys(monkeypatch):
    monkeypatch.setattr(archive, "_store", pytest.fail)
    monkeypatch.setattr(archive.os, "environ", {})
    with pytest.raises(StorageError, match="set the AWS_"):
        archive.fetch("s3://evidence/object")


def test_an_archive_must_be_an_s3_url():
    with pytest.raises(InputError, match="s3://BUCKET"):
        Archive("https://example.com/bucket", 7)
