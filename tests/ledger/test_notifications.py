"""Who is told what. Every receiver here is a stand-in on loopback."""

import asyncio
import json
import subprocess
import sys
import time
from base64 import b64encode
from contextlib import asynccontextmanager
from email import message_from_bytes, policy

import pytest
import requests
from aiosmtpd.controller import Controller
from apprise.plugins import pagerduty, slack
from msgspec.structs import replace
from standardwebhooks import Webhook

from pratique.errors import InputError
from pratique.ledger.keys import LedgerKey, is_signed
from pratique.ledger.notify import notices, outbox, senders
from pratique.ledger.notify.notices import Place
from pratique.ledger.notify.notifier import Directory, Notifier
from pratique.ledger.notify.senders import Audience
from pratique.ledger.service import background
from pratique.ledger.service.background import LedgerRunner
from pratique.ledger.status import Room
from pratique.records import Damaged, Hold, ProbationRequested, ProfileSet, RevisionSet, Signed
from pratique_cli.demo.clusters.network import free_port
from tests.gate.chain import APPROVERS, RISK, declared, leak
from tests.ledger.receivers import receiver
from tests.ledger.records import MODEL, answers, sql, trip
from tests.release.rollout import Cluster
from tests.waiting import eventually

SPEC = {"notifications": {"secretName": "on-call"}, "readmission": {"approvers": APPROVERS}}
SECRET = f"whsec_{b64encode(bytes(range(24))).decode()}"
on_sqlite = pytest.mark.parametrize("where", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(background, "DELIVERY_SECONDS", 0.02)
    monkeypatch.setattr(outbox, "LONGEST_PAUSE_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def hook():
    with receiver() as started:
        yield started


def directory_of(**secrets):
    async def look_up(name):
        if name.replace("-", "_") not in secrets:
            raise InputError(f"there is no Secret {name}")
        return Audience.parse(secrets[name.replace("-", "_")], SECRET)

    return Directory(look_up)


@asynccontextmanager
async def notifying(ledger, **secrets):
    runner = LedgerRunner(ledger, directory=directory_of(**secrets))
    async with runner.running():
        yield runner


def begin(ledger, model=MODEL, name="bank", spec=SPEC):
    ledger.append(model, [ProfileSet(name=name, spec=spec), RevisionSet(revision="r1")])


def pass_probation(ledger):
    incident = ledger.standing(MODEL).incident
    request = ProbationRequested(request="fix", incident=incident.id, requested_by="dev", reason="Fixed")
    ledger.append(MODEL, [RevisionSet(revision="r2"), request, declared("r2")])
    lane = {"lane": "probation", "attempt": "fix", "revision": "r2"}
    replays = [answers(1, replay=example, **lane)[0] for example in incident.examples]
    ledger.append(MODEL, replays + answers(149, **lane))
    return ledger.standing(MODEL).running


async def heard(hook, ledger, *events):
    await eventually(
        lambda: len(hook.taken) >= len(events) and not sql(ledger, "SELECT count(*) FROM outbox")
    )
    assert sorted(hook.events()) == sorted(events)
    found = {notice["event"]: notice for notice in hook.notices()}
    hook.taken.clear()
    return found


async def test_an_incident_is_told_from_page_to_resolution_and_once_among_replicas(ledger, reopen, hook):
    begin(ledger)
    async with notifying(reopen(), on_call=hook.url) as runner, notifying(reopen(), on_call=hook.url):
        trip(ledger)
        incident = ledger.standing(MODEL).incident.id
        await eventually(lambda: hook.taken)
        headers, body = hook.taken[0]
        page = (await heard(hook, ledger, "Quarantined"))["Quarantined"]
        assert Webhook(SECRET).verify(body, headers) == page
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.{body.decode()}"
        assert is_signed(ledger.public_key, signed, headers["webhook-signature"].partition("v1a,")[2])
        assert page["message"].startswith(f"bank/support is quarantined in incident {incident}: ")
        assert "against a limit of" in page["message"]
        assert (page["command"], page["severity"]) == ("pratique explain support -n bank", "critical")

        attempt = pass_probation(ledger)
        waiting = (await heard(hook, ledger, "SignatureWaiting"))["SignatureWaiting"]
        assert waiting["command"] == "pratique approve support -n bank --key FILE"
        ledger.append(MODEL, [Signed(request="fix", signature=RISK.sign(attempt.statement))])
        ended = await heard(hook, ledger, "Readmitted", "RequestEnded")
        assert (ended["Readmitted"]["key"], ended["Readmitted"]["resolved"]) == (page["key"], True)
        assert runner.tasks.faults == []


@on_sqlite
def test_a_signature_that_is_about_to_expire_is_asked_for_again(ledger):
    begin(ledger)
    trip(ledger)
    expires_at, fold = pass_probation(ledger).expires_at, ledger.fold(MODEL)

    def events(hours_left):
        found = notices.open_matters(Place(MODEL), fold.standing, {}, expires_at - 3600 * hours_left)
        return [notice.event for notice in found]

    assert events(3) == ["Quarantined", "SignatureWaiting"]
    assert events(1) == ["Quarantined", "SignatureWaiting", "SignatureExpiring"]


@on_sqlite
async def test_notices_outlast_a_refusal_a_missing_secret_and_a_restart_in_order(ledger, reopen, hook):
    begin(ledger)
    async with notifying(reopen()):
        trip(ledger)
        await eventually(lambda: sql(ledger, "SELECT max(tries) > 1 FROM outbox"))
    hook.status = 503
    sql(ledger, "UPDATE outbox SET due = 0")
    async with notifying(reopen(), on_call=hook.url):
        signature = RISK.sign(pass_probation(ledger).statement)
        ledger.append(MODEL, [Signed(request="fix", signature=signature)])
        await eventually(lambda: len(hook.refused) > 3 and sql(ledger, "SELECT count(*) > 1 FROM outbox"))
    hook.status = 200
    sql(ledger, "UPDATE outbox SET due = 0")
    async with notifying(reopen(), on_call=hook.url):
        await eventually(lambda: "Readmitted" in hook.events())
    assert [event for event in hook.events() if event in ("Quarantined", "Readmitted")] == [
        "Quarantined",
        "Readmitted",
    ]
    assert json.loads(hook.refused[0][1]) in hook.notices()


@on_sqlite
async def test_an_address_that_hangs_delays_neither_the_gate_nor_another_address(ledger, hook):
    with receiver() as stuck:
        stuck.is_answering.clear()
        begin(ledger)
        begin(ledger, "shop/chat")
        async with notifying(ledger, on_call=f"{stuck.url}\r\n# The second\r\n {hook.url} \r\n") as runner:
            for count, model in enumerate((MODEL, "shop/chat"), 1):
                await runner.call(ledger.append, model, [Hold(cause="manual", reason="Complaint")])
                await eventually(lambda count=count: len(hook.taken) == count)
            assert stuck.taken == []


@on_sqlite
async def test_reviews_damage_and_a_switch_of_profile_are_told(ledger, hook):
    begin(ledger)
    async with notifying(ledger, on_call=hook.url) as runner:
        await runner.call(ledger.append, MODEL, answers(200, **leak(grade="doubtful")))
        await eventually(lambda: hook.taken and not sql(ledger, "SELECT count(*) FROM outbox"))
        assert {(n["event"], n["command"]) for n in hook.notices()} == {
            ("ReviewOpened", "pratique review support -n bank")
        }
        hook.taken.clear()
        runner.note_witness(MODEL, is_held=False)
        await heard(hook, ledger, "ChainBroken")
        runner.note_witness(MODEL, is_held=True)
        await heard(hook, ledger, "ChainRestored")
        await runner.call(ledger.append, MODEL, [Damaged(message="record 3 has been altered")])
        await heard(hook, ledger, "ChainBroken")
        await runner.call(begin, ledger, MODEL, "lax", {"gate": {"mode": "Observe"}})
        await eventually(lambda: "ProfileSwitched" in hook.events())
    assert "bank/support is now held to profile lax, in Observe mode, and no longer to bank." in str(
        hook.notices()
    )


@on_sqlite
async def test_a_held_release_is_told_and_then_cleared(ledger, hook):
    rollout = Cluster(ledger=ledger, notifications=SPEC["notifications"])
    rollout.edit("bad")
    rollout.wait(2000)
    assert rollout.release.stage == "Held"
    async with notifying(ledger, on_call=hook.url) as runner:
        assert "is held, and" in (await heard(hook, ledger, "ReleaseHeld"))["ReleaseHeld"]["message"]
        await runner.call(rollout.edit, rollout.standing.serving)
        await heard(hook, ledger, "ReleaseCleared")


@on_sqlite
def test_a_filling_disk_is_told_once_for_many_models_and_does_not_flap(ledger, monkeypatch):
    notifier, models = Notifier(ledger, directory_of()), [MODEL, "shop/chat"]
    for model in models:
        begin(ledger, model)
        notifier.review(model, time.time())
    stages = [
        (40, "everything"),
        (13, "everything"),
        (15, "everything"),
        (0, "flagged"),
        (13, "everything"),
        (40, "everything"),
    ]
    for days, keeping in stages:
        room = Room(free_bytes=2**33, total_bytes=2**34, days_left=days, keeping=keeping)
        monkeypatch.setattr(ledger, "room", lambda room=room: room)
        notifier.review_room(models)
    with ledger.engine.connect() as connection:
        posted = [
            json.loads(each)["notice"]
            for each in connection.exec_driver_sql("SELECT envelope FROM outbox ORDER BY id").scalars()
        ]
    assert [(each["key"], each["resolved"]) for each in posted] == [
        ("DiskFilling", False),
        ("DiskFull", False),
        ("DiskFull", True),
        ("DiskFilling", True),
    ]
    assert (
        posted[0]["message"]
        == "The ledger's volume is filling: it has 8,192 MiB of room, which will last about 13.0 days."
    )


async def send(url, model=MODEL, **changes):
    notice = Place(model, "ledger.db").notice(
        "Quarantined", "a1", f"{model} is quarantined.", "pratique explain"
    )
    await senders.send(url, senders.stamped(replace(notice, **changes)), None, LedgerKey.generate())


async def test_pagerduty_gets_a_trigger_and_a_resolve_for_the_same_page(hook, monkeypatch):
    monkeypatch.setitem(pagerduty.PAGERDUTY_API_LOOKUP, "us", hook.url)
    hook.status = 202
    await send("pagerduty://routing@token", severity="critical")
    await send("pagerduty://routing@token", resolved=True)
    opened, closed = hook.notices()
    assert (opened["event_action"], opened["payload"]["severity"]) == ("trigger", "critical")
    assert (closed["event_action"], closed["dedup_key"]) == ("resolve", opened["dedup_key"])


async def test_slack_takes_its_own_url_and_a_name_cannot_mention_or_link(hook, monkeypatch):
    monkeypatch.setattr(slack.NotifySlack, "webhook_url", hook.url)
    await send("https://hooks.slack.com/services/T1/B2/c3", "<!channel> <https://example.com|here>")
    [(_, body)] = hook.taken
    assert b"is quarantined" in body
    assert not {*b"<>"} & {*body}


async def test_teams_gets_a_card(monkeypatch, hook):
    post = requests.post
    monkeypatch.setattr(requests, "post", lambda _, **options: post(hook.url, **options))
    await send(
        "https://prod-1.westeurope.logic.azure.com:443/workflows/abc123/triggers/manual/paths/invoke?sig=xyz"
    )
    [card] = hook.notices()[0]["attachments"]
    assert "bank/support is quarantined" in json.dumps(card["content"])


async def test_e_mail_arrives_with_the_next_command():
    class Inbox(list):
        async def handle_DATA(self, _, __, envelope):
            self.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    inbox = Inbox()
    server = Controller(inbox, hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    await asyncio.to_thread(server.start)
    try:
        await send(
            f"mailto://example.com:{server.port}?smtp=127.0.0.1&from=gate@example.com&to=risk@example.com"
        )
    finally:
        await asyncio.to_thread(server.stop)
    assert inbox[0]["Subject"] == "Pratique: Quarantined bank/support"
    assert "pratique explain" in inbox[0].get_body().get_content().replace("&nbsp;", " ")


def test_the_command_tries_each_address_and_shows_no_token(hook):
    def run(*urls):
        command = [sys.executable, "-m", "pratique_cli", "notify", "test", *(f"--to={url}" for url in urls)]
        return subprocess.run(command, capture_output=True, text=True)

    done = run(f"{hook.url}/token-1", f"http://127.0.0.1:{free_port()}/token-2")
    assert (done.returncode, hook.events()) == (1, ["Test"])
    assert "address 1, the webhook at 127.0.0.1: sent" in done.stdout
    assert "cannot be reached" in done.stdout
    mistyped = run("slak://token-3")
    assert (mistyped.returncode, "address 1: it is neither" in mistyped.stderr) == (2, True)
    assert "token-" not in done.stdout + done.stderr + mistyped.stderr
