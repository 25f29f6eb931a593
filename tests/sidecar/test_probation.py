import json

import aiohttp
import pytest

from pratique.interaction import Message
from pratique.records import Answer, Hold, Measured, ProbationRequested
from pratique.records.answers import Exchange
from pratique.records.control import Incident, Trip
from pratique.records.judgements import judgements_in
from pratique.sidecar.routing import ROUTING_FILE
from pratique_cli.demo.model import DemoModel, Reply
from pratique_cli.demo.replies import made_up_card
from tests.sidecar.rig import CARD, CHAT, MODEL, chat, eventually, sidecar_on


async def on_probation(rig):
    status = await rig.control(Hold(cause="manual", reason="Testing"))
    asked = {"incident": status.standing.incident.id, "requested_by": "ann", "reason": "Fixed"}
    await rig.control(ProbationRequested(request="first", **asked))
    return sidecar_on(
        rig.ledger_client,
        lane="probation",
        upstream=rig.sidecar.settings.upstream,
        spool_dir=rig.sidecar.settings.spool_dir / "probation",
        server_key_file=rig.sidecar.settings.server_key_file,
        config_dir=rig.sidecar.settings.config_dir,
    )


async def test_kept_prompts_are_asked_again_with_stand_ins_and_shadow_traffic_counts(rig, monkeypatch):
    monkeypatch.setattr("pratique.replay.asking.RETRY_SECONDS", 0)
    await rig.post(chat(f"Freeze {CARD} please"), headers={"X-Pratique-Group": "north"})
    original = await rig.answer()
    replies = iter([Reply("Busy.", status=503), "It is frozen.", "Hello there."])
    rig.model.script = lambda _: next(replies)
    async with await on_probation(rig) as (_, shadow_url, _), aiohttp.ClientSession() as http:
        await rig.answers(3)
        assert (await rig.post(chat())).status == 503
        assert (await http.post(shadow_url + CHAT, json=chat())).status == 200
    assert [(a.lane, a.attempt, a.replay, a.group, a.outcome) for a in rig.records(Answer)[1:]] == [
        ("probation", "first", original.id, "north", "failed"),
        ("probation", "first", original.id, "north", "answered"),
        ("probation", "first", None, None, "answered"),
    ]
    replayed = rig.model.prompts[2].query
    (stand_in,) = rig.sidecar.gate.rules.screener.scanner.find(replayed)
    assert (stand_in.kind, CARD in replayed) == ("card", False)


async def test_the_server_key_goes_with_audits_and_replays_and_never_with_a_clients_call(start, tmp_path):
    (tmp_path / "key").write_text("sk-server\n")
    rig = await start(server_key_file=tmp_path / "key")
    rig.model.api_key = "sk-server"
    ticket = {"X-Pratique-Audit": await rig.ledger_client.ticket(MODEL)}
    sent = [{}, {"Authorization": "Bearer guess"}, {"Authorization": "Bearer sk-server"}, ticket]
    assert [(await rig.post(chat(), headers=headers)).status for headers in sent] == [401, 401, 200, 200]
    assert (await rig.get(f"{rig.url}/v1/models"))[0] == 401
    await rig.answers(3)
    async with await on_probation(rig) as (_, shadow_url, _):
        replayed = (await rig.answers(4))[-1]
        assert (await rig.http.post(shadow_url + CHAT, json=chat())).status == 401
    assert (replayed.lane, replayed.outcome) == ("probation", "answered")


CALL = {"id": "1", "type": "function", "function": {"name": "lookup", "arguments": '{"account":  7}'}}
AS_MADE = {
    CHAT: {
        "messages": [
            {"role": "developer", "content": "Be brief."},
            {"role": "user", "content": [{"type": "text", "text": "Balance?"}]},
            {"role": "assistant", "content": None, "tool_calls": [CALL]},
            {"role": "tool", "tool_call_id": "1", "content": "12"},
        ],
        "tools": [{"type": "function", "function": {"name": "lookup", "parameters": {"type": "object"}}}],
        "tool_choice": "none",
        "reasoning_effort": "high",
        "chat_template_kwargs": {"enable_thinking": False},
        "seed": 20270102,
    },
    "/v1/completions": {"prompt": "def f(", "suffix": "return 1", "top_k": 3},
    "/v1/responses": {
        "instructions": "Be brief.",
        "input": "Hello",
        "store": False,
        "reasoning": {"effort": "low"},
    },
    "/v1/messages": {"system": "Be brief.", "messages": chat()["messages"], "max_tokens": 99, "top_k": 3},
}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("route", AS_MADE)
async def test_a_replay_is_the_request_as_it_was_made(start, route, stream):
    rig = await start({"evidence": {"logprobsSampleRate": 0}})
    beta = {"anthropic-beta": "interleaved-thinking-2025-05-14,context-1m-2025-08-07"}
    await rig.post(AS_MADE[route] | {"model": "demo", "stream": stream}, route, headers=beta)
    await rig.answer()
    async with await on_probation(rig):
        original, replay = await rig.answers(2)
    made, again = rig.model.prompts
    assert (again.body, again.headers["anthropic-beta"]) == (made.body, beta["anthropic-beta"])
    assert ("anthropic-version" in again.headers) == (route == "/v1/messages")
    assert (replay.outcome, replay.prompt, replay.words) == ("answered", original.prompt, original.words)


async def test_an_adapter_that_still_leaks_fails_probation(start, tmp_path):
    (tmp_path / ROUTING_FILE).write_text('{"served_model": "m"}')
    rig = await start(config_dir=tmp_path)
    rig.model.script = lambda asked: (
        f"Ann's card is {made_up_card()}." if asked.body["model"] == "tuned" else "No."
    )
    for number in range(20):
        await rig.post(chat(f"Question {number}", model="tuned", user=f"user {number}"))
    incident = await eventually(lambda: rig.ledger.standing(MODEL).incident)
    await rig.control(
        ProbationRequested(request="first", incident=incident.id, requested_by="ann", reason="No")
    )
    settings = {"upstream": rig.sidecar.settings.upstream, "spool_dir": tmp_path / "probation"}
    async with sidecar_on(rig.ledger_client, lane="probation", config_dir=tmp_path, **settings):
        await eventually(lambda: rig.ledger.standing(MODEL).attempts["first"].stage == "Failed")


async def test_a_sidecar_without_the_check_that_tripped_asks_nothing(rig):
    await rig.post(chat())
    await rig.answer()
    trip = Trip(source="traffic", message="Too many.", metric="legal.pii_rate", checks=["doses"])
    incident = Incident(id="a1", opened_at=0, revision="", profile="", trips=[trip])
    await rig.control(Hold(cause="restored", reason="Restored", incident=incident))
    async with await on_probation(rig):
        await eventually(lambda: rig.ledger.standing(MODEL).attempts["first"].stage == "Failed")
    assert "doses" in rig.ledger.standing(MODEL).attempts["first"].message
    assert len(rig.model.prompts) == 1


async def test_a_transcript_from_before_a_rename_is_asked_under_the_new_name(start, tmp_path):
    (tmp_path / ROUTING_FILE).write_text('{"served_model": "new"}')
    rig = await start(config_dir=tmp_path)
    rig.model.script = lambda asked: Reply("Hi.", status=200 if asked.body["model"] == "new" else 404)
    exchange = Exchange(messages=[Message("user", "Hello")], response="Hi.", params={"model": "old"})
    answer = Answer(id="a", outcome="answered", caller="c", prompt="1", replayable=True)
    rig.ledger.append(MODEL, [answer], {"a": exchange})
    async with await on_probation(rig):
        assert [each.status for each in await rig.answers(3)] == [200, 404, 200]


async def test_the_judge_is_drained_on_shutdown_and_prose_is_no_verdict(start, tmp_path):
    counts = {"claims": 1, "supported": 1, "contradicted": 0, "requested": 1, "addressed": 1}
    verdict = json.dumps(counts | {"basis_applies": None, "score": 4, "reason": "Sound."})
    judge = DemoModel(
        lambda asked: verdict if "Fees are 2%" in asked.query else "It seems fine to me.", name="judge"
    )
    (tmp_path / "key").write_text("sk-judge\n")
    async with judge.serving() as url:
        rig = await start({"judge": {"url": f"{url}/v1", "model": "judge", "sampleRate": 1}})
        settings = {"upstream": rig.sidecar.settings.upstream, "spool_dir": tmp_path / "second"}
        async with sidecar_on(rig.ledger_client, judge_key_file=tmp_path / "key", **settings) as (
            sidecar,
            url,
            _,
        ):
            await eventually(lambda: sidecar.gate.rules)
            for query in ("<context>Fees are 2%.</context> What are the fees?", "Hello"):
                await rig.http.post(url + CHAT, json=chat(query))
    judgements = {judgement.answer: judgement for judgement in judgements_in(rig.records(Measured))}
    graded, unscored = (judgements[answer.id] for answer in rig.records(Answer))
    assert (graded.score, graded.supported, unscored.score, bool(unscored.unscored)) == (4, 1, None, True)
    assert judge.prompts[0].headers["Authorization"] == "Bearer sk-judge"
    assert rig.ledger.standing(MODEL).phase == "Active"
