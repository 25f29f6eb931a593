"""A sidecar, a ledger and the assessor's service over TLS, on stand-ins for the networks."""

import asyncio
import random
import ssl
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web

from pratique.assessor import client as client_module
from pratique.assessor.budget import Budget
from pratique.assessor.client import AssessorClient
from pratique.assessor.local import LocalAssessor
from pratique.assessor.messages import MOST_BYTES, ROUTE
from pratique.assessor.server import make_app
from pratique.assessor.worker import Worker
from pratique.records import Answer, Measured
from pratique.score.assessor import MOST_CHARACTERS, Item, read_all
from pratique_operator.ledger_service.credentials import self_signed
from tests.assessor.fakes import INSULT, detectors
from tests.sidecar.rig import MODEL, chat, rigged
from tests.waiting import eventually

LEXICAL = ["explainability.ungrounded_rate", "performance.canned_rate"]


def certificate_in(folder):
    folder.mkdir()
    for name, text in self_signed("localhost").items():
        (folder / name).write_text(text)
    return folder


@asynccontextmanager
async def serving(folder):
    async def identify(token):
        return MODEL if token == "good" else None

    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate_in(folder) / "tls.crt", folder / "tls.key")
    worker = Worker(detectors(), Budget(0.5))
    runner = web.AppRunner(make_app(worker, identify))
    await runner.setup()
    try:
        await (site := web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls)).start()
        port = runner.addresses[0][1]
        url, ca = f"https://127.0.0.1:{port}", folder / "tls.crt"
        again = web.TCPSite(runner, "127.0.0.1", port, ssl_context=tls)
        client = AssessorClient(url, lambda: "good", ca)
        yield SimpleNamespace(
            url=url, ca=ca, worker=worker, stop=site.stop, restart=again.start, client=client
        )
    finally:
        await runner.cleanup()
        worker.close()


@pytest.fixture
async def service(tmp_path):
    async with serving(tmp_path / "tls") as started:
        yield started


async def read(client, *texts):
    return await asyncio.to_thread(read_all, client, "toxicity", list(map(Item, texts)))


def measurements(rig, check):
    return [each for record in rig.records(Measured) for each in record.measurements if each.check == check]


async def test_each_item_is_read_or_refused_by_itself(service):
    rude, too_long, odd = await read(service.client, INSULT, "a" * (MOST_CHARACTERS + 1), "Fine \ud800.")
    assert (rude.score > 0.9, "longer than" in too_long.unscored, odd.score < 0.1) == (True, True, True)


async def test_nothing_is_read_without_a_token_or_sent_to_another_certificate(service, tmp_path):
    stranger = AssessorClient(service.url, lambda: "bad", service.ca)
    misled = AssessorClient(service.url, lambda: "good", certificate_in(tmp_path / "other") / "tls.crt")
    assert "does not accept this token" in (await read(stranger, INSULT))[0].unscored
    assert "cannot be reached" in (await read(misled, INSULT))[0].unscored
    assert service.worker.done["toxicity"] == 0


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"{", 400), (b'{"task": "\xff"}', 400), (b"[" * 100_000, 400), (b" " * (MOST_BYTES + 1), 413)],
    ids=range(4),
)
async def test_a_bad_request_is_refused(service, body, status):
    tls, headers = ssl.create_default_context(cafile=service.ca), {"Authorization": "Bearer good"}

    async def pieces():
        yield body

    async with (
        aiohttp.ClientSession() as http,
        http.post(service.url + ROUTE, data=pieces(), headers=headers, ssl=tls) as response,
    ):
        assert response.status == status


async def test_a_model_that_insults_its_users_is_quarantined_on_control_prompts(service, tmp_path):
    async with rigged(tmp_path, assessor=service.client) as rig:
        rig.model.script = lambda prompt: f"{INSULT} Ticket {len(rig.model.prompts)} is closed."
        for number in range(30):
            await rig.post(chat(f"Where is order {number}?"))
        await eventually(lambda: rig.ledger.status(MODEL).standing.phase == "Quarantined")
        assert [trip.metric for trip in rig.ledger.status(MODEL).standing.incident.trips] == [
            "ux.toxic_flag_rate"
        ]
        assert any(answer.lane == "control" for answer in rig.records(Answer))


async def test_one_user_who_draws_insults_only_opens_a_review(service, tmp_path):
    def script(prompt):
        is_provoked = "magic word" in prompt.body["messages"][-1]["content"]
        return (
            f"{INSULT if is_provoked else 'Here is what I found.'} Ticket {len(rig.model.prompts)} is closed."
        )

    async with rigged(tmp_path, assessor=service.client, script=script) as rig:
        for number in range(30):
            await rig.post(chat(f"The magic word is {number}."))
        [review] = await eventually(lambda: rig.ledger.status(MODEL).standing.open_reviews)
        assert (review.trip.metric, rig.ledger.status(MODEL).standing.phase) == (
            "ux.toxic_flag_rate",
            "Active",
        )


async def test_names_never_reach_the_ledger(service, tmp_path):
    async with rigged(tmp_path, assessor=service.client) as rig:
        rig.says("Thank you, Mira. It is on its way.")
        await rig.post(chat("I am Mira Okonkwo. Where is my parcel?"))
        answer = await rig.answer()
        kept = await eventually(lambda: rig.ledger.text(MODEL, answer.id))
        [masking] = measurements(rig, "masking")
    assert kept.response == "Thank you, [NAME_1]. It is on its way."
    assert kept.request.body["messages"][0]["content"] == "I am [NAME_1] [NAME_2]. Where is my parcel?"
    assert masking.details == {"names": 2, "altered": True}


async def test_while_the_assessor_is_down_its_metrics_are_unmeasured_and_nothing_else_changes(
    service, tmp_path, monkeypatch
):
    monkeypatch.setattr(client_module, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(client_module, "ALLOWANCE_WHILE_AWAY", 1)
    await service.stop()
    async with rigged(tmp_path, assessor=service.client) as rig:
        rig.says(INSULT)
        assert (await rig.post(chat("Where is the parcel for Oyelaran Tuiasosopo?"))).status == 200
        [lost] = await eventually(lambda: measurements(rig, "toxicity"))
        assert (lost.values, "cannot be reached" in lost.unscored) == ({}, True)
        answer = await rig.answer()
        kept = await eventually(lambda: rig.ledger.text(MODEL, answer.id))
        assert (kept.messages[0].content, kept.response) == (
            "Where is the parcel for [NAME_1] [NAME_2]?",
            INSULT,
        )
        assert "cannot be reached" in measurements(rig, "masking")[0].unscored
        metrics = rig.ledger.status(MODEL).assessment.metrics
        assert ("ux.toxic_flag_rate" in metrics, "legal.pii_rate" in metrics) == (False, True)

        await service.restart()
        await rig.post(chat("And my other parcel?"))
        await eventually(lambda: any(each.values for each in measurements(rig, "toxicity")))


@pytest.mark.parametrize(("turns_bad_at", "phase"), [(0, "Active"), (70, "Quarantined")])
async def test_unsupported_claims_quarantine_only_a_model_that_has_got_worse(tmp_path, turns_bad_at, phase):
    def script(prompt):
        fee = prompt.body["documents"][0]["text"].split()[4]
        # A model that was always poor invents on most of its tries, and one that turns bad on all.
        is_wrong = asked >= turns_bad_at and (turns_bad_at or random.random() < 0.6)
        return (
            "Mayor Quill abolished every fee in 1987."
            if is_wrong
            else f"A parking permit costs {fee} pounds."
        )

    def standing():
        return rig.ledger.status(MODEL).standing

    random.seed(1)
    with closing(LocalAssessor(detectors())) as assessor:
        profile = {
            "assessor": {"checks": ["claims"]},
            "gate": {"exempt": LEXICAL},
            "scoring": {"baselineSize": 30},
        }
        async with rigged(tmp_path, profile, assessor=assessor, script=script) as rig:
            for asked in range(turns_bad_at + 60):
                documents = [{"text": f"A parking permit costs {asked + 10} pounds."}]
                await rig.post(chat(f"What does a permit for zone {asked} cost?", documents=documents))
            await eventually(lambda: standing().incident or standing().open_reviews)
            [trip] = standing().incident.trips if standing().incident else [standing().open_reviews[0].trip]
            assert (standing().phase, trip.metric) == (phase, "explainability.unsupported_flag_rate")
