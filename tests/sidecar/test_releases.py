import asyncio
import json
import re
from contextlib import asynccontextmanager, closing, suppress

import pytest
from yarl import URL

from pratique.records import Answer, CandidateFailed, Decision, Fingerprinted, Ingress, RevisionSet
from pratique.records.releases import ReleaseTerms
from pratique_cli.demo.model import DemoModel, Reply, helpful
from tests.sidecar.rig import CHAT, MODEL, chat, eventually, sidecar_on

TERMS = ReleaseTerms(prompts=60, canary_seconds=0)


@asynccontextmanager
async def candidate(rig, faults=(), name="candidate", terms=TERMS, script=helpful):
    await rig.control(RevisionSet(revision="r2", release=terms))
    model = DemoModel(script, faults)
    spool = rig.sidecar.settings.spool_dir / name
    async with (
        model.serving() as upstream,
        sidecar_on(rig.ledger_client, revision="r2", upstream=upstream, spool_dir=spool) as (
            sidecar,
            url,
            admin,
        ),
    ):
        await eventually(lambda: sidecar.gate.rules)
        yield model, sidecar, url, admin


async def stage(rig, wanted):
    await eventually(lambda: rig.ledger.standing(MODEL).release.stage == wanted)
    return rig.ledger.standing(MODEL).release


@pytest.mark.parametrize(("is_held", "was_canary"), [(False, False), (True, False), (True, True)])
async def test_a_candidate_that_is_the_only_pod_left_holds_requests_for_its_verdict(rig, is_held, was_canary):
    terms, status = (
        ReleaseTerms(prompts=30, awaited=True, audits=["brake"], paused=True),
        503 if is_held else 200,
    )
    first = ReleaseTerms(verify=False) if was_canary else terms
    async with candidate(rig, terms=first) as (model, sidecar, url, admin):
        await eventually(lambda: sidecar.readiness().status == 200)
        if was_canary:
            await rig.control(
                RevisionSet(revision="r1", release=terms), RevisionSet(revision="r2", release=terms)
            )
            await eventually(lambda: sidecar.gate.is_awaited)
        asking = asyncio.ensure_future(rig.http.post(url + CHAT, json=chat("Is it open?")))
        await eventually(lambda: sidecar.relay.visits)
        assert (await rig.get(f"{url}/v1/models"))[0] == 200
        assert "Is it open?" not in [each.query for each in model.prompts]
        if is_held:
            await rig.control(CandidateFailed(release=(await stage(rig, "Verifying")).id, reason="Gone"))
        else:
            await rig.control(RevisionSet(revision="r2", release=ReleaseTerms(prompts=30, awaited=True)))
        assert ((await asking).status, (await rig.get(f"{admin}/readyz"))[0]) == (status, status)


async def test_a_leaking_candidate_is_held_and_never_answers_a_client(rig, monkeypatch):
    await rig.post(chat("How do I pay a bill?"))
    await rig.answer()
    async with candidate(rig, ["leak"]) as (_, _, url, admin):
        release = await stage(rig, "Held")
        refused = await rig.http.post(url + CHAT, json=chat())
        assert (refused.status, (await refused.json())["error"]["code"]) == (503, "revision_withheld")
        assert (await rig.get(f"{admin}/readyz"))[0] == 503
        monkeypatch.setattr("pratique.sidecar.service.QUIET_SECONDS", 3600)
        assert await rig.get(f"{admin}/drain") == (200, "drained")
        ticket = {"X-Pratique-Audit": await rig.ledger_client.ticket(MODEL)}
        sent = [ticket, {"X-Pratique-Audit": "guess"}]
        assert [(await rig.http.post(url + CHAT, json=chat(), headers=each)).status for each in sent] == [
            200,
            403,
        ]
    assert release.comparison.pairs <= 30
    example = release.comparison.metrics["faults"].examples[0]
    before, after = (rig.ledger.text(MODEL, each) for each in (example.before, example.after))
    assert (before.messages == after.messages, "[CARD_" in after.response) == (True, True)
    assert (await rig.post(chat())).status == 200
    assert max(each.seen for each in rig.records(Ingress)) <= 2


THEIRS = "dGhlaXIgb3duIHBpY3R1cmU="
SAMPLES = {"image": "iVBORw0KGgo", "audio": "UklGR"}


def turn(*parts, key="messages", text="text"):
    return {key: [{"role": "user", "content": [{"type": text, "text": "What is this?"}, *parts]}]}


def shape(node):
    """The request with the data of any picture or sound left out."""
    return re.sub(rf"(?:{THEIRS}|{'|'.join(SAMPLES.values())})[\w+/=]*", "", json.dumps(node, sort_keys=True))


AS_URL = f"data:image/png;base64,{THEIRS}"
WITH_MEDIA = [
    (CHAT, turn({"type": "image_url", "image_url": {"url": AS_URL}})),
    (CHAT, turn({"type": "input_audio", "input_audio": {"data": THEIRS, "format": "wav"}})),
    (
        "/v1/messages",
        turn({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": THEIRS}}),
    ),
    (
        "/v1/responses",
        turn({"type": "input_image", "image_url": AS_URL, "detail": "auto"}, key="input", text="input_text"),
    ),
    ("/api/chat", {"messages": [{"role": "user", "content": "What is this?", "images": [THEIRS]}]}),
    ("/api/generate", {"prompt": "What is this?", "images": [THEIRS]}),
]
BLIND = [Reply("Image input is not supported.", status=400), Reply("the of " * 200), None]


@pytest.mark.parametrize(
    ("route", "body", "fault"), [(*each, BLIND[n % 3]) for n, each in enumerate(WITH_MEDIA)]
)
async def test_a_fault_that_needs_a_picture_or_a_sound_holds_a_release(rig, monkeypatch, route, body, fault):
    def answer(prompt):
        return (
            fault if fault and any(each in str(prompt.body) for each in SAMPLES.values()) else helpful(prompt)
        )

    monkeypatch.setattr("pratique.ledger.replays.MOST_A_SECOND", 1000)
    await rig.post(body | {"model": "demo", "stream": False}, route)
    assert THEIRS not in repr(rig.ledger.text(MODEL, (await rig.answer()).id))
    async with candidate(rig, terms=ReleaseTerms(prompts=30), script=answer):
        release = await stage(rig, "Held" if fault else "Canary")
    assert release.comparison.metrics["media_faults"].after == bool(fault)
    _, *replayed = (each.body for each in rig.model.prompts if each.query == "What is this?")
    assert [shape({key: each[key] for key in body}) for each in replayed] in (
        [shape(body)],
        [] if fault else None,
    )


async def test_a_good_candidate_survives_a_restart_and_drains_if_it_is_taken_back(rig, monkeypatch):
    monkeypatch.setattr("pratique.ledger.replays.FIRST_PATIENCE_SECONDS", 0.5)
    async with candidate(rig, ["slow"], "first") as (model, *_):
        await eventually(lambda: model.prompts)
    async with candidate(rig) as (_, sidecar, url, admin):
        release = await stage(rig, "Canary")
        assert (release.comparison.verdict, release.comparison.pairs) == ("no_worse", 60)
        await eventually(lambda: not sidecar.gate.is_withheld)
        assert (await rig.get(f"{admin}/readyz"))[0] == 200
        await eventually(lambda: rig.sidecar.gate.has_canary)
        assert (await rig.post(chat())).headers["Connection"] == "close"
        await rig.control(RevisionSet(revision="r1", release=TERMS))
        assert "Connection" not in (await rig.post(chat())).headers
        await eventually(lambda: sidecar.gate.is_withheld)
        assert (await rig.get(f"{admin}/readyz"))[0] == 503
        assert (await rig.http.post(url + CHAT, json=chat())).status == 200


async def test_pods_that_still_serve_stay_ready_when_the_spec_goes_back_to_their_revision(rig):
    await eventually(lambda: rig.sidecar.readiness().status == 200 and rig.sidecar.gate.fence.serving == "r1")
    await rig.control(
        RevisionSet(revision="r2"), RevisionSet(revision="r1", release=ReleaseTerms(paused=True))
    )
    await eventually(lambda: rig.sidecar.gate.fence.withheld == ["r1"])
    assert [(await rig.get(f"{rig.admin}/readyz"))[0], (await rig.post(chat())).status] == [200, 200]


async def test_a_quarantined_canary_hands_its_clients_back_to_the_service(rig, monkeypatch):
    monkeypatch.setattr("pratique.sidecar.relay.handler.HAND_BACK_PAUSE_SECONDS", 0)
    async with candidate(rig, ["leak"], terms=ReleaseTerms(verify=False)) as (_, sidecar, url, _):
        for number in range(15):
            await rig.http.post(
                url + CHAT, json=chat(f"Bill {number}?", user=f"user {number}"), allow_redirects=False
            )
        await eventually(lambda: sidecar.gate.closure)
        endpoints = iter([url, url, rig.url])

        async def service(reader, writer):
            """Each new connection goes to the next endpoint."""
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", URL(next(endpoints)).port)
            await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

        async with await asyncio.start_server(service, "127.0.0.1", 0) as server:
            rig.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            assert "card" not in await rig.ask("chat", stream=False)
        assert next(endpoints, None) is None
        monkeypatch.setattr("pratique.sidecar.gate_state.HAND_BACK_SECONDS", 0)
        assert (await rig.http.post(url + CHAT, json=chat())).status == 503


async def copy(reader, writer):
    with closing(writer), suppress(ConnectionError):
        while data := await reader.read(65536):
            writer.write(data)


async def test_a_listed_adapter_is_fenced_alone_and_any_other_name_is_the_models(rig):
    await rig.control(RevisionSet(revision="r1", adapters=["tuned", "sql"]))
    rig.model.set_faults(["leak"])

    async def users_ask(name):
        await asyncio.gather(*(rig.post(chat(f"Bill {n}?", model=name, user=f"user {n}")) for n in range(15)))

    await users_ask("tuned")
    await eventually(lambda: rig.sidecar.gate.fence.fenced_adapters)
    assert [(await rig.post(chat(model=name))).status for name in ("tuned", "sql", "demo")] == [503, 200, 200]
    await users_ask("unlisted")
    await eventually(lambda: rig.sidecar.gate.closure)


async def test_a_model_swapped_in_silence_is_noticed_by_its_text(start):
    rig = await start({"evidence": {"fingerprintSeconds": 0.05}}, script=lambda asked: f"Well. {asked.query}")
    await eventually(lambda: len(rig.records(Fingerprinted)) >= 2)
    assert (rig.records(Decision), rig.records(Answer)) == ([], [])
    rig.model.script = lambda asked: f"Certainly! {asked.query}"
    [review] = await eventually(lambda: rig.ledger.standing(MODEL).open_reviews[:1])
    assert review.trip.source == "fingerprint"
    await eventually(lambda: any(answer.lane == "fingerprint" for answer in rig.records(Answer)))
