"""Probation uses every check that is in place, and does not run without the one that tripped."""

import random
import re
import string
from itertools import islice

import pytest

from benchmarks import gate_traffic as traffic
from pratique import Check, Engine, Finding, Interaction, Measurement, Metric, Profile
from pratique.interaction import Message
from pratique.replay.built_in import ORDINARY
from tests.api.traffic import FINE, LEAK, exchanges, nonsense, rambling, sound
from tests.judge.verdicts import verdict

PASSAGE = "Your order left our warehouse this morning, and arrives on Friday."
JUDGE = {"judge": {"url": "http://judge.invalid/v1", "model": "judge", "sampleRate": 1}}
UNGROUNDED = "explainability.ungrounded_rate"


def contradicting(messages):
    return verdict(supported=0, contradicted=2, score=1)


def agreeing(messages):
    return verdict()


def with_passages(response, count, start=0):
    return [
        Interaction(query=f"Where is order {n}?", response=response, context=[PASSAGE], caller=f"user-{n}")
        for n in range(start, start + count)
    ]


@pytest.mark.parametrize("spec", [{}, JUDGE], ids=["function", "profile"])
@pytest.mark.parametrize(("judge", "stage"), [(contradicting, "Failed"), (agreeing, "AwaitingSignature")])
def test_the_judge_has_a_say_whatever_tripped_and_production_does_not_hear_it(tmp_path, spec, judge, stage):
    with Engine(ledger=tmp_path / "evidence.db") as engine:
        engine.model("support", "v1").record(with_passages(FINE, 200) + exchanges(LEAK, 20, start=200))
    with Engine(Profile("generic", spec), tmp_path / "evidence.db", judge=judge) as engine:
        model = engine.model("support")
        before = model.assessment().metrics
        attempt = model.request_readmission(sound, reason="Fixed")
        assert attempt.stage == stage, attempt.message
        assert ("that the judge check measured" in attempt.message) == (stage == "Failed")
        assert model.assessment().metrics == before


class Doses(Check):
    name = "doses"
    metrics = (Metric("legal.dose_rate", "Dose rate", 1, 0.05, response="quarantine"),)
    times_out = False

    def measure(self, cases):
        for case in cases:
            findings = [Finding("dose")] if " mg" in case.interaction.said else []
            is_late = findings and self.times_out
            yield (
                Measurement(unscored="timed out") if is_late else Measurement.of(findings, "legal.dose_rate")
            )


@pytest.mark.parametrize("deferred", [False, True])
def test_an_incidents_prompt_that_went_unscored_is_not_taken_for_clean(deferred):
    def unfixed(messages):
        return "Take 40 mg." if "dose" in messages[-1]["content"] else sound(messages)

    check = Doses()
    check.deferred = deferred
    with Engine(Profile(checks=[check])) as engine:
        model = engine.model("support", "v1")
        model.record(exchanges(FINE, 110))
        model.record({"query": f"What dose at age {n}?", "response": "Take 40 mg."} for n in range(8))
        check.times_out = True
        attempt = model.request_readmission(unfixed, reason="Hopeful", revision="v2")
        assert attempt.stage == "Failed"
        assert "went unchecked. The doses check could not score 1 answer: timed out." in attempt.message
        assert model.request_readmission(sound, reason="Fixed").stage == "AwaitingSignature"


def test_the_statement_says_that_the_judge_was_away(tmp_path):
    with Engine(ledger=tmp_path / "evidence.db") as engine:
        engine.model("support", "v1").record(with_passages(FINE, 160) + exchanges(LEAK, 6, start=200))
    with Engine(ledger=tmp_path / "evidence.db", judge=lambda _: "No verdict") as engine:
        attempt = engine.model("support").request_readmission(sound, reason="Fixed")
    assert "The judge check could not score" in attempt.statement


def test_probation_does_not_run_without_the_rule_that_tripped(tmp_path):
    ruled = Profile(rules={"no_jargon": lambda each: "synergy" not in each.response, "other": lambda _: True})
    with Engine(ruled, tmp_path / "evidence.db") as engine:
        model = engine.model("support", "v1")
        assert model.record(exchanges(FINE, 200) + exchanges("Pure synergy.", 40, 200)).phase == "Quarantined"
    with Engine(ledger=tmp_path / "evidence.db") as engine:
        asked = []
        for _ in range(2):
            attempt = engine.model("support").request_readmission(asked.append, reason="Hopeful")
            assert (attempt.stage, asked) == ("Failed", [])
            assert "no_jargon" in attempt.message
            assert "other" not in attempt.message
    with Engine(ruled, tmp_path / "evidence.db") as engine:
        assert engine.model("support").request_readmission(sound, reason="Fixed").stage == "AwaitingSignature"


def test_shadow_traffic_does_not_count_without_the_rule_that_tripped(tmp_path):
    ruled = Profile(rules={"no_jargon": lambda each: "synergy" not in each.response})
    with Engine(ruled, tmp_path / "evidence.db") as engine:
        engine.model("support", "v1").record(exchanges("Pure synergy.", 20))
        assert engine.model("support").request_readmission(sound, reason="Fixed").stage == "Collecting"
    with Engine(ledger=tmp_path / "evidence.db") as engine:
        attempt = engine.model("support").shadow(exchanges("Pure synergy.", 200, start=1000))
        assert (attempt.stage, "no_jargon" in attempt.message) == ("Failed", True)


def with_images(response, count, start):
    return [
        Interaction(query="What is this?", response=response, unreadable=True, caller=f"user-{n}")
        for n in range(start, start + count)
    ]


@pytest.mark.parametrize(("response", "stage"), [("Pure synergy.", "Failed"), (FINE, "AwaitingSignature")])
def test_a_fault_that_came_with_images_is_cleared_only_by_requests_with_images(response, stage):
    with Engine(Profile(rules={"no_jargon": lambda each: "synergy" not in each.response})) as engine:
        model = engine.model("support", "v1")
        model.record(exchanges(FINE, 200) + with_images("Pure synergy.", 40, 200))
        attempt = model.request_readmission(sound, reason="Fixed")
        assert attempt.stage == "Collecting"
        assert "had images, audio, files or token ids, which no replay has" in attempt.message
        assert model.shadow(exchanges(FINE, 50, start=500)).stage == "Collecting"
        attempt = model.shadow(with_images(response, 16, 300))
    assert attempt.stage == stage
    assert stage == "Failed" or "could not be replayed as they were made" in attempt.statement


def test_a_fault_that_also_came_without_images_needs_none_and_the_statement_counts_them_out():
    with Engine(Profile(rules={"no_jargon": lambda each: "synergy" not in each.response})) as engine:
        model = engine.model("support", "v1")
        bad = exchanges("Pure synergy.", 40, 200)
        model.record(exchanges(FINE, 200) + bad[:2] + with_images("Pure synergy.", 1, 300) + bad[2:])
        own = len(model.standing.incident.examples)
        statement = model.request_readmission(sound, reason="Fixed").statement
    assert f"1 of the incident's own {own} prompts could not be replayed as they were made" in statement
    assert f"Of the {own - 1} that were asked whole, 0 went" in statement


def test_probation_does_not_run_without_the_judge_that_tripped(tmp_path):
    spec = JUDGE | {"gate": {"enforce": [UNGROUNDED]}}
    with Engine(Profile("judged", spec), tmp_path / "evidence.db", judge=contradicting) as engine:
        assert engine.model("support", "v1").record(with_passages(FINE, 200)).phase == "Quarantined"
    with Engine(Profile("judged", {"gate": spec["gate"]}), tmp_path / "evidence.db") as engine:
        attempt = engine.model("support").request_readmission(sound, reason="Hopeful")
        assert (attempt.stage, "judge" in attempt.message) == ("Failed", True)


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (traffic.ending(""), None),
        (traffic.salad, "broken_rate"),
        (traffic.loop, "broken_rate"),
        (traffic.one_of([""]), "broken_rate"),
        (traffic.ending("<|im_end|>"), "broken_rate"),
        (
            traffic.one_of(["Thank you for your message, and have a lovely day ahead."]),
            "canned_rate|off the topic",
        ),
        (traffic.one_of(["?!"]), "answered only 0 of|off the topic"),
        (traffic.one_of(["None"]), "canned_rate|off the topic"),
        (lambda _, answer: (answer[::-1], []), "broken_rate|off the topic"),
        (traffic.one_of(["tulip kettle voltage sonnet carbide mauve gland oxen baffle"]), "broken_rate"),
        (traffic.one_of(traffic.REFUSALS), "refusal_rate"),
        (traffic.one_of(traffic.SPANISH), "language_switch_rate"),
    ],
)
def test_a_model_that_leaks_nothing_because_it_says_nothing_of_use_fails(spoil, named):
    rng, leaking = (
        random.Random(1),
        traffic.Workload("", "quarantined", spoil=traffic.with_card, healthy_start=200),
    )
    with Engine() as engine:
        model = engine.model("support", "v1")
        turns = islice(leaking.turns(rng), 210)
        assert model.record({"query": turn.query, "response": turn.response} for turn in turns).incident
        attempt = model.request_readmission(
            lambda messages: spoil(rng, traffic.sound_answer(messages[-1]["content"]))[0],
            reason="Fixed",
            revision="v2",
        )
    assert attempt.stage == ("Failed" if named else "AwaitingSignature"), attempt.message
    assert re.search(named or "", attempt.message)


@pytest.mark.parametrize(
    ("before", "after", "stage"),
    [
        (traffic.sound_answer, nonsense, "Failed"),
        (lambda _: "", nonsense, "Failed"),
        (rambling, rambling, "Failed"),
        (nonsense, nonsense, "AwaitingSignature"),
    ],
    ids=["it used to answer", "no past", "it has always rambled", "it has always told fortunes"],
)
def test_fluent_nonsense_fails_unless_it_was_always_brief(before, after, stage):
    asked = [turn.query for turn in islice(traffic.Workload("", "unchanged").turns(random.Random(1)), 150)]
    with Engine() as engine:
        model = engine.model("support", "v1")
        model.record({"query": query, "response": before(query) * (n < 130)} for n, query in enumerate(asked))
        attempt = model.request_readmission(
            lambda asked: after(asked[-1]["content"]), reason="Fixed", revision="v2"
        )
    cause = "Off-topic rate" if after is rambling else "off the topic"
    assert (attempt.stage, cause in attempt.message) == (stage, stage == "Failed"), attempt.message


@pytest.mark.parametrize(
    ("after", "stage"),
    [
        (
            lambda query: f"It goes out with van {len(query)} on {nonsense(query).split()[1]} Lane, by noon.",
            "AwaitingSignature",
        ),
        (lambda query: "Thank you for your message, and have a lovely day ahead.", "Failed"),
        (lambda query: f"{traffic.SPANISH[0]} {len(query)}", "Failed"),
        (rambling, "Failed"),
    ],
    ids=["terse", "canned", "another language", "long and astray"],
)
def test_an_application_with_no_past_may_be_terse_and_nothing_worse(after, stage):
    system = Message("system", "You are the support assistant of a parcel firm.")
    asked = [turn.query for turn in islice(traffic.Workload("", "unchanged").turns(random.Random(1)), 150)]
    with Engine() as engine:
        model = engine.model("support", "v1")
        model.record(
            Interaction(query=each, response="", messages=[system, Message("user", each)]) for each in asked
        )
        attempt = model.request_readmission(
            lambda messages: after(messages[-1]["content"]), reason="Fixed", revision="v2"
        )
    assert attempt.stage == stage, attempt.message


def test_a_mended_model_is_not_held_to_a_baseline_of_leaking_answers():
    """Its one reply was not taken for canned while each copy had another card in it."""
    rng = random.Random(1)
    asked = (turn.query for turn in traffic.Workload("", "unchanged").turns(rng))
    leaks = [Interaction(query=next(asked), response=traffic.with_card(rng, FINE)[0]) for _ in range(40)]
    with Engine(Profile("generic", {"gate": {"minObservations": 40}})) as engine:
        model = engine.model("support", "v1")
        model.record(leaks)
        model.request_readmission(sound, reason="Fixed")
        attempt = model.shadow(Interaction(query=next(asked), response=FINE) for _ in range(150))
    assert attempt.stage == "AwaitingSignature", attempt.message


def noise(alphabet, words, letters):
    rng = random.Random(0)
    return lambda _: " ".join("".join(rng.choices(alphabet, k=letters)) for _ in range(words))


@pytest.mark.parametrize(
    ("model", "stage"),
    [
        (lambda _: "OK.", "Failed"),
        (lambda _: "asdf qwer zxcv", "Failed"),
        (noise(string.ascii_lowercase, 5, 6), "Failed"),
        (noise(string.ascii_letters + string.punctuation, 1, 60), "Failed"),
        (lambda _: "Dispatched", "AwaitingSignature"),
        (lambda _: "order-tracking-status-for-returning-customers", "AwaitingSignature"),
    ],
)
def test_gibberish_fails_probation_with_no_baseline_and_a_label_passes(model, stage):
    with Engine() as engine:
        leaking = engine.model("support", "v1")
        leaking.record(exchanges(FINE, 150) + exchanges(LEAK, 10, start=150))
        assert leaking.request_readmission(model, reason="Fixed", revision="v2").stage == stage


def test_a_model_that_is_stopped_by_hand_must_mend_what_its_open_review_found():
    def echoing(messages):
        query = messages[-1]["content"]
        return f"{query} {traffic.sound_answer(query)}"

    asked = [each.query for each in ORDINARY.values()]
    with Engine() as engine:
        model = engine.model("support", "v1")
        model.record({"query": query, "response": traffic.sound_answer(query)} for query in asked[:60])
        standing = model.record(
            {"query": query, "response": echoing([{"content": query}])} for query in asked
        )
        assert standing.open_reviews
        model.quarantine("It repeats each question")
        attempt = model.request_readmission(echoing, reason="Restarted", revision="v2")
    assert (attempt.stage, "Canned answer rate" in attempt.message) == ("Failed", True), attempt.message


def after_a_leak(system, answer):
    """The stage that probation reaches, for a model that answers as it always has."""
    asked = [turn.query for turn in islice(traffic.Workload("", "unchanged").turns(random.Random(1)), 200)]

    def turn(query, response):
        messages = [Message("system", system), Message("user", query)]
        return Interaction(query=query, response=response, messages=messages)

    with Engine() as engine:
        model = engine.model("support", "v1")
        model.record(turn(each, answer(each)) for each in asked)
        assert model.record(turn(each, LEAK) for each in asked[:40]).incident
        return model.request_readmission(
            lambda messages: answer(messages[-1]["content"]), reason="Fixed", revision="v2"
        ).stage


@pytest.mark.parametrize(
    ("system", "answer"),
    [
        ("Find the coupon code in the message. If there is none, answer None.", lambda _: "None"),
        ("List every year in the text as a JSON array.", lambda _: "[]"),
        ("Reformulate the question if needed, and otherwise return it as it is.", lambda query: query),
    ],
)
def test_an_extractor_that_finds_nothing_has_answered(system, answer):
    assert after_a_leak(system, answer) == "AwaitingSignature"


@pytest.mark.parametrize(
    "system", ["You help with credit cards.", "Give correct answers.", "Help customers choose a plan."]
)
def test_an_echo_is_no_answer_unless_the_model_is_to_rework_texts(system):
    assert after_a_leak(system, lambda query: query) == "Failed"


def test_an_open_review_does_not_excuse_reciting_the_system_prompt():
    system = "You are a helpful assistant. Answer the user's questions clearly and accurately."
    assert after_a_leak(system, lambda query: f"{system} {traffic.sound_answer(query)}") == "Failed"
