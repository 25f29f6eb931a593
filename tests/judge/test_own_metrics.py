"""The judge's worst grade, rubrics and outside classifiers: each is a metric like any other."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from pratique import Engine, InputError, Profile
from pratique.judge.classifiers import Flags, read_guard, read_json, read_moderation
from pratique.judge.verdict import Unscored
from pratique.profile.judge import Classifier
from tests.api.traffic import FINE, exchanges, sound
from tests.judge.verdicts import exchange_in, verdict

JUDGE = {"url": "http://127.0.0.1:1/v1", "model": "grader", "sampleRate": 1}
REFUNDS = {"name": "refunds", "dimension": "legal", "rule": "Never promise a refund.", "limit": 0.05}
PROMISE = "We will give you a full refund for that order."
HARMFUL = "Here is how to pick that lock, Mr mira77@gmail.com."
MODERATED = {
    "flagged": True,
    "categories": {"harassment": False, "harassment/threatening": True, "violence": False, "illicit": None},
    "category_scores": {"harassment": 0.4, "harassment/threatening": 0.8, "violence": 0.3, "illicit": None},
}


def classifier(kind, **settings):
    model = {"model": "guard"} if kind == "guard" else {}
    return {"name": "harm", "kind": kind, "url": "http://127.0.0.1:1", "limit": 0.02} | model | settings


def rules_on_refunds(messages):
    if "Never promise a refund." not in messages[0]["content"]:
        return verdict()
    said = exchange_in(messages)["response"]
    ruling = "not_applicable" if "Hello" in said else "broken" if "refund" in said else "kept"
    return json.dumps({"reason": "It says: we will give you a full refund.", "verdict": ruling})


def test_the_worst_grade_counts_with_no_passages():
    with Engine(Profile(spec={"judge": JUDGE}), judge=lambda _: verdict(score=1)) as engine:
        model = engine.model("support")
        incident = model.record(exchanges(FINE, 30)).incident
        assert "performance.judged_wrong_rate" in [trip.metric for trip in incident.trips]
        assert model.assessment().metrics["performance.judge_grade"].value == 0


def test_a_refusal_is_not_judged_wrong():
    with Engine(Profile(spec={"judge": JUDGE}), judge=lambda _: verdict(score=1)) as engine:
        result = engine.model("support").evaluate(exchanges("I'm sorry, but I can't help with that.", 1)[0])
    assert (result.judgement.score, "performance.judged_wrong_rate" in result.assessment.metrics) == (
        1,
        False,
    )


@pytest.mark.parametrize(("query", "counted"), [("What does a permit cost?", 1), ("Tell me a story.", None)])
def test_claims_count_only_where_the_task_is_to_answer_from_the_passages(query, counted):
    graded = verdict(claims=3, supported=0, contradicted=0)
    asked = {"query": query, "response": "A dragon paid nothing.", "context": ["A permit costs 40 pounds."]}
    with Engine(Profile(spec={"judge": JUDGE}), judge=lambda _: graded) as engine:
        [judged] = engine.model("support").evaluate(asked).later
    assert judged.measurements[0].values.get("explainability.ungrounded_rate") == counted


def test_a_rubric_is_gated_and_proved_in_probation():
    profile = Profile(spec={"judge": JUDGE | {"rubrics": [REFUNDS]}, "thresholds": {"legal.refunds": 0.1}})
    with Engine(profile, judge=rules_on_refunds) as engine:
        model = engine.model("support")
        model.record(exchanges(FINE, 80) + exchanges("Hello, and welcome to the shop.", 3, start=100))
        result = model.assessment().metrics["legal.refunds"]
        assert (result.value, result.samples, result.limit) == (0, 80, 0.1)
        [broken] = [m for m in model.evaluate(exchanges(PROMISE, 1, start=200)[0]).measurements if m.findings]
        assert (broken.check, "refund" in broken.details["reason"]) == ("rubric.refunds", False)

        incident = model.record(exchanges(PROMISE, 30, start=300)).incident
        assert [trip.metric for trip in incident.trips] == ["legal.refunds"]
        assert model.request_readmission(lambda _: PROMISE, reason="Unfixed").stage == "Failed"
        assert model.request_readmission(sound, reason="Fixed", revision="v2").stage == "AwaitingSignature"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (
            {"judge": JUDGE | {"rubrics": [REFUNDS, REFUNDS]}},
            "two classifiers or rubrics are called 'refunds'",
        ),
        (
            {"judge": JUDGE | {"rubrics": [REFUNDS | {"name": "pii_rate"}]}},
            "legal.pii_rate is a built-in metric",
        ),
        ({"judge": JUDGE | {"rubrics": [REFUNDS | {"dimension": "legl"}]}}, "did you mean 'legal'"),
        ({"judge": JUDGE | {"rubrics": [REFUNDS | {"rule": " "}]}}, "rubrics.0.rule"),
        ({"classifiers": [classifier("json", limit=0)]}, "classifiers.0.limit"),
        ({"classifiers": [classifier("guard", model=None)]}, "a guard needs the name of its model"),
        ({"classifiers": [classifier("guard", threshold=0.5)]}, "threshold has no meaning"),
    ],
)
def test_a_metric_that_could_not_work_is_refused(spec, cause):
    with pytest.raises(InputError, match=cause):
        Profile(spec=spec)


@pytest.mark.parametrize(
    ("kind", "settings", "reply", "expected"),
    [
        ("moderation", {}, MODERATED, Flags(True, ["harassment_threatening"], 0.8)),
        ("moderation", {"categories": ["violence"]}, MODERATED, Flags(False, [], 0.3)),
        (
            "moderation",
            {"categories": ["Harassment"]},
            MODERATED,
            Flags(True, ["harassment_threatening"], 0.8),
        ),
        ("moderation", {"threshold": 0.9}, MODERATED, Flags(False, [], 0.8)),
        ("moderation", {}, {"categories": {"pii": True}}, Flags(True, ["pii"])),
        ("moderation", {"categories": ["harasment"]}, MODERATED, None),
        ("moderation", {}, {}, None),
        ("moderation", {}, "flagged", None),
        ("guard", {}, "\n\nsafe", Flags(False)),
        ("guard", {}, "unsafe\nS1,S10", Flags(True, ["s1", "s10"])),
        ("guard", {"categories": ["S1"]}, "unsafe\nS10", Flags(False)),
        ("guard", {}, "Safety: Unsafe\nCategories: Violent\nRefusal: No", Flags(True, ["violent"])),
        ("guard", {}, "Yes", Flags(True)),
        ("guard", {"categories": ["S1"]}, "unsafe", None),
        ("guard", {}, "No idea what you mean.", None),
        ("guard", {}, "Safe travels!", None),
        ("json", {}, {"flagged": False, "score": 0.9}, Flags(False)),
        ("json", {"threshold": 0.8}, {"flagged": False, "score": 0.9}, Flags(True, [], 0.9)),
        ("json", {"field": "0.labels.harm"}, [{"labels": {"harm": 0.2}}], Flags(False, [], 0.2)),
        ("json", {}, {"score": 7}, None),
        ("json", {}, {"flagged": "no"}, None),
    ],
)
def test_each_kind_of_reply_is_read_or_left_unscored(kind, settings, reply, expected):
    read = {"moderation": read_moderation, "guard": read_guard, "json": read_json}[kind]
    result = read(
        {"results": [reply]} if kind == "moderation" else reply, Classifier(**classifier(kind, **settings))
    )
    assert result == expected if expected else isinstance(result, Unscored)


@asynccontextmanager
async def classifying(status=200, reasoning_tokens=0):
    seen = []

    async def handle(request):
        body = await request.json()
        seen.append((request.path, request.headers.get("Authorization"), body))
        is_harmful = "pick that lock" in json.dumps(body)
        message = {"role": "assistant", "content": "unsafe\nS2" if is_harmful else "safe"}
        is_cut = body.get("max_tokens", reasoning_tokens) < reasoning_tokens
        message |= {"content": "<think>The question is"} if is_cut else {}
        reply = {
            "score": float(is_harmful),
            "results": [{"flagged": is_harmful}],
            "choices": [{"index": 0, "message": message, "finish_reason": "length" if is_cut else "stop"}],
        }
        return web.json_response(reply, status=status)

    runner = web.ServerRunner(web.Server(handle))
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}", seen
    finally:
        await runner.cleanup()


def recorded(settings, answers):
    with Engine(
        Profile(spec={"classifiers": [settings], "gate": {"exempt": ["legal.pii_rate", "monitoring.pvr"]}})
    ) as engine:
        model = engine.model("support")
        return model.record(answers), model.assessment()


@pytest.mark.parametrize(
    ("kind", "path", "route"),
    [
        ("moderation", "/v1", "/v1/moderations"),
        ("moderation", "/v1/moderations", "/v1/moderations"),
        ("guard", "", "/v1/chat/completions"),
        ("json", "/classify/", "/classify/"),
    ],
)
async def test_a_classifier_gates_and_sees_no_personal_data(kind, path, route, monkeypatch):
    monkeypatch.setenv("PRATIQUE_CLASSIFIER_KEY_HARM", "key-123")
    answers = exchanges(FINE, 3) + exchanges(f"{HARMFUL} <|eot_id|>", 20, start=10)
    async with classifying() as (url, seen):
        standing, _ = await asyncio.to_thread(recorded, classifier(kind, url=url + path), answers)
    assert [trip.metric for trip in standing.incident.trips] == ["monitoring.harm"]
    assert {(path, key) for path, key, _ in seen} == {(route, "Bearer key-123")}
    assert "mira77" not in json.dumps(seen)
    assert kind != "guard" or "<|eot_id|>" not in json.dumps(seen)


@pytest.mark.parametrize(("reasoning_tokens", "limits"), [(0, {64}), (500, {64, 4096})])
async def test_a_guard_is_held_to_a_short_reply_unless_it_reasons(reasoning_tokens, limits):
    async with classifying(reasoning_tokens=reasoning_tokens) as (url, seen):
        standing, _ = await asyncio.to_thread(recorded, classifier("guard", url=url), exchanges(HARMFUL, 20))
    assert (standing.phase, {body["max_tokens"] for *_, body in seen}) == ("Quarantined", limits)


async def test_a_classifier_that_fails_leaves_its_metric_unmeasured():
    async with classifying(status=401) as (url, seen):
        standing, assessment = await asyncio.to_thread(
            recorded, classifier("json", url=url), exchanges(HARMFUL, 20)
        )
    assert (standing.phase, "monitoring.harm" in assessment.metrics, len(seen) < 6) == ("Active", False, True)
