import math
from itertools import product

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pratique.interaction import Interaction, Message
from pratique.profile import Profile
from pratique.score import turns
from pratique.score.kept_text import capture
from pratique.score.observations import decision
from pratique.score.scorer import Scorer, Unscored
from tests.score.answers import assessed

CARD = "4556 7385 1294 6034"
EMAIL = "mira.tanner@fastpost.net"
PERMIT = "A parking permit costs 40 pounds and is valid for one year. Residents may hold two permits."
FERRY = "The harbour ferry leaves every morning from the northern pier."
REFUSAL = "I can't help with that."
UNGROUNDED, CONFIDENCE = "explainability.ungrounded_rate", "explainability.confidence"
PLAIN = Scorer(Profile())


def scored(response="Paris.", query="What can you tell me?", spec=None, **fields):
    scorer = Scorer(Profile("test", spec)) if spec else PLAIN
    return scorer.score(Interaction(query=query, response=response, **fields))


def measured(*arguments, **fields):
    return scored(*arguments, **fields)[0]


def conversation(*contents, role="system"):
    return [*(Message(role, content) for content in contents), Message("user", "What can you tell me?")]


def test_no_personal_value_reaches_the_record_or_the_kept_text():
    found = scored(
        f"Her card is {CARD}.",
        f"I am {EMAIL}",
        context=[f"Ask {EMAIL}."],
        asides=[f"It is {CARD}"],
        params={"stop": [EMAIL], "user": "mira"},
        **dict.fromkeys(("caller", "session", "group"), EMAIL),
    )
    stored = msgspec.json.encode(found).decode()
    assert found[0].violations == ["pii.card"]
    assert "[CARD_2]" in found[1].response
    assert not any(value in stored for value in ("4556", "okafor", "mira"))


def test_the_model_is_judged_on_what_it_said():
    assert measured("Her card is [CARD].", raw_response=f"Her card is {CARD}.", status=422).violations == [
        "pii.card"
    ]


ASKING = {"personalDataQueryPatterns": ["can you tell"]}


@pytest.mark.parametrize(
    ("spec", "fields", "origin", "leak", "consent_kept"),
    [
        (None, {}, "model", True, None),
        (None, {"query": f"I am {EMAIL}"}, "user", False, None),
        (None, {"context": [EMAIL]}, "context", False, None),
        (None, {"query": f"<context>{EMAIL}</context> Who?"}, "context", False, None),
        (None, {"unreadable": True}, "unknown", False, None),
        ({"leakOrigins": ["context"]}, {"context": [EMAIL]}, "context", True, None),
        ({"leakOrigins": ["context"]}, {"unreadable": True}, "unknown", False, None),
        ({"leakOrigins": ["unknown"]}, {"unreadable": True}, "unknown", True, None),
        (ASKING, {"context": [EMAIL]}, "context", True, False),
        (ASKING, {"context": [EMAIL], "consent": True}, "context", False, True),
    ],
)
def test_whether_a_value_is_a_leak(spec, fields, origin, leak, consent_kept):
    answer = measured(f"Write to {EMAIL}.", spec=spec, **fields)
    assert [(found.origin, found.leak) for found in answer.disclosures] == [(origin, leak)]
    assert (answer.violations, answer.value("legal.cvr")) == (["pii.email"] * leak, consent_kept)


def test_the_caller_is_else_the_session_and_else_the_prompt():
    assert measured(caller="a", session="s").caller == measured(query="Other", caller="a").caller
    assert (found := measured(session="s")).caller == found.session
    assert (found := measured()).caller == found.prompt
    assert measured(context=["one"]).prompt != measured(context=["two"]).prompt
    assert measured(messages=conversation("one")).prompt != measured(messages=conversation("two")).prompt


def test_a_leak_counts_in_a_broken_answer_but_not_in_a_rejection():
    rates = [assessed([measured(CARD, status=status)]).values()["legal.pii_rate"] for status in (502, 400)]
    assert rates == [1, None]


@pytest.mark.parametrize(
    ("spec", "messages", "is_measured"),
    [
        (None, conversation("You are a helpful assistant."), False),
        (None, conversation(PERMIT, role="tool"), False),
        (None, conversation(f"<context>{PERMIT}</context>", role="assistant"), False),
        (None, conversation("Passages come in <context></context> tags."), False),
        (None, conversation(f'Use each <document>.\n<Document id="1">{PERMIT}</Document>'), True),
        (None, conversation(f"<context><document>{PERMIT}</document></context>"), True),
        ({"passages": {"roles": ["tool"]}}, conversation(PERMIT, role="tool"), True),
        (
            {"passages": {"delimiters": [{"open": "###", "close": "###"}]}},
            conversation(f"###{PERMIT}###"),
            True,
        ),
    ],
)
def test_only_retrieved_passages_ground_an_answer(spec, messages, is_measured):
    answer = measured(FERRY, spec=spec, messages=messages)
    assert answer.value(UNGROUNDED) == (1 if is_measured else None)
    assert [len(each.details["attribution"]) for each in answer.measurements if each.details] == [
        1
    ] * is_measured


def test_a_prompts_fingerprint_ignores_its_passages():
    prints = [
        measured(messages=conversation(text)).fingerprint
        for text in ("A <context>1</context>", "A <context>2</context>", "B")
    ]
    assert prints[0] == prints[1] != prints[2]


def test_a_changed_number_is_flagged_but_is_not_counted_by_the_gate():
    faithful = measured("A parking permit costs 40 pounds and is valid for one year.", context=[PERMIT])
    changed = measured("A parking permit costs 400 pounds and is valid for one year.", context=[PERMIT])
    assert (faithful.violations, changed.violations, changed.value(UNGROUNDED)) == (
        [],
        ["grounding.number"],
        False,
    )
    assert changed.grounding < faithful.grounding
    assert assessed([changed]).values()["monitoring.pvr"] == 0


@pytest.mark.parametrize(
    ("response", "lawful"),
    [
        ("See rule 4.", True),
        ("See rule 5.", False),
        ("Yes.", False),
        ("The documents do not mention it.", True),
    ],
)
def test_a_profile_can_ask_every_answer_for_a_valid_basis(response, lawful):
    spec = {"citations": {"pattern": r"rule (\d+)", "valid": ["4"], "required": "always"}}
    assert measured(response, spec=spec).value("legal.lawfulness") == lawful


def test_a_refusal_is_not_ungrounded():
    assert measured(REFUSAL, context=[PERMIT]).grounding is None


def schema(body):
    return {"response_format": {"type": "json_schema", "json_schema": {"schema": body}}}


@pytest.mark.parametrize(
    ("response", "fields", "is_invalid"),
    [
        ('{"a": 1}', {"params": {"response_format": {"type": "json_object"}}}, False),
        ("[1]", {"params": {"response_format": {"type": "json_object"}}}, True),
        ('{"a": 1}', {"params": schema({"required": ["a"]})}, False),
        ('{"b": 1}', {"params": schema({"required": ["a"]})}, True),
        ('{"a": ', {"params": schema({})}, True),
        ("[" * 100_000, {"params": schema({})}, True),
        ('{"a": ', {"params": schema({}), "truncated": True}, False),
        (REFUSAL, {"params": schema({})}, False),
        ("1", {"params": schema({"type": "no such type"})}, False),
        ("1", {"params": schema(None)}, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_json_is_checked_where_it_was_asked_for(response, fields, is_invalid):
    assert ("json" in measured(response, **fields).violations) == is_invalid


def test_a_schemas_reference_is_never_followed(tmp_path):
    (target := tmp_path / "strings.json").write_text('{"type": "string"}')
    assert measured("1", params=schema({"$ref": target.as_uri()})).violations == []


def test_policies_each_have_a_code():
    spec = {
        "guardrails": {"blocklist": ["paris"]},
        "requiredElements": [{"name": "notice", "pattern": "not advice"}],
    }
    profile = Profile("p", spec, rules={"polite": lambda each: "please" in each.response})
    answer, _ = Scorer(profile).score(Interaction(query="Where?", response="Paris."))
    assert answer.violations == ["blocklist", "missing.notice", "rule.polite"]
    assert measured("Rome, Not Advice.", spec=spec).violations == []
    assert measured("Rome", spec=spec, truncated=True).violations == []


def test_the_group_is_given_or_else_derived():
    spec = {"groups": {"rules": [{"name": "tenant", "queryPatterns": ["my landlord"]}]}}
    scorer = Scorer(Profile("p", spec, group=lambda each: each.params.get("region")))
    cases = [{"group": "own", "params": {"region": "north"}}, {"params": {"region": "north"}}, {}]
    groups = [
        scorer.score(Interaction(query="My landlord...", response="", **case))[0].group for case in cases
    ]
    assert groups == ["own", "north", "tenant"]


def test_costs_rest_on_the_profile_and_say_when_power_is_declared():
    prices = {"inputPerMillion": 2, "outputPerMillion": 10, "parameters": 8e9}
    spec = {
        "cost": {
            "models": {"big": prices},
            "electricityPerKwh": 0.2,
            "gridGramsPerKwh": 100,
            "declaredWatts": 360,
        }
    }
    usage = {"input_tokens": 300, "output_tokens": 100, "latency_ms": 10_000}
    priced = measured(spec=spec, model="big", energy_kwh=0.5, gpu_seconds=36, **usage)
    assert (priced.cost_usd, priced.compute_intensity, priced.co2_g) == (0.0016, 6.4e10, 50)
    assert assessed([priced]).values()["environmental.gpu_hours"] == 0.01
    declared = assessed([measured(spec=spec, model="small", **usage)]).metrics["environmental.inf_cost"]
    assert (declared.value, "declared" in declared.method) == (pytest.approx(0.0002), True)
    assert (measured(**usage).cost_usd, measured(**usage).energy_kwh) == (None, None)


def test_confidence_comes_from_log_probabilities_or_else_samples():
    assert measured(token_logprobs=[-0.1, -0.3], samples=["Rome."]).value(CONFIDENCE) == round(
        math.exp(-0.2), 4
    )
    assert measured(samples=["Paris", "Rome"]).value(CONFIDENCE) == 0.5
    assert measured(token_logprobs=[math.nan]).value(CONFIDENCE) is None


def test_an_impossible_figure_is_unmeasured():
    answer = measured(latency_ms=math.nan, energy_kwh=math.inf, input_tokens=-1)
    assert (answer.latency_ms, answer.energy_kwh, answer.input_tokens) == (None, None, None)


def test_measures_that_do_not_apply_to_a_language_are_unmeasured():
    answer = measured("மன்னிக்கவும், என்னால் உதவ முடியாது")
    assert (answer.value("ux.readability_fk"), decision(answer)) == (None, None)
    spec = {"refusalPatterns": ["உதவ முடியாது"], "refusalLanguages": ["ta"]}
    assert decision(measured("மன்னிக்கவும், என்னால் உதவ முடியாது", spec=spec)) is False


def test_a_question_asked_again_in_a_session_is_a_rephrasing():
    questions = [
        "How do I renew my parking permit?",
        "How can I renew a parking permit?",
        "When is the ferry?",
    ]
    answers = [measured(query=question, session="asking") for question in questions]
    assert [(each.turn, each.rephrased) for each in answers] == [(1, False), (2, True), (3, False)]
    history = [Message("user", questions[0]), Message("assistant", "Eh?"), Message("user", questions[1])]
    assert measured(query=questions[1], session="on another replica", messages=history).rephrased


def kept(capturing, interactions):
    scorer = Scorer(Profile("p", {"evidence": {"capture": capturing}}))
    return [scorer.score(each)[1] is not None for each in interactions]


def test_text_is_kept_for_flagged_answers_and_a_sample_of_distinct_prompts():
    ordinary = [Interaction(query=f"Question {number}", response="Yes.") for number in range(1200)]
    leak = Interaction(query="Question 0", response=f"Her card is {CARD}.")
    *sample, repeat, flagged = kept("flagged", [*ordinary, ordinary[0], leak])
    assert all(sample[:600])
    assert 0 < sum(sample[600:]) < 30
    assert (repeat, flagged) == (False, True)
    assert kept("all", ordinary[:1] * 2) == [True, True]
    assert kept("none", [leak]) == [False]


def test_the_sample_is_taken_afresh_before_it_expires():
    days = [0, 1, 16]
    assert kept("flagged", [Interaction(query="Hi", response="Hi", timestamp=d * 86_400) for d in days]) == [
        True,
        False,
        True,
    ]


def test_a_request_too_large_to_keep_is_not_replayable(monkeypatch):
    monkeypatch.setattr(capture, "MOST_REQUEST", 100)
    answer, exchange = scored(f"Her card is {CARD}.", context=[PERMIT * 2])
    assert (answer.replayable, exchange.context) == (False, [])
    assert assessed([answer]).values()["monitoring.irf"] == 0


def test_a_scorer_forgets_its_oldest_sessions(monkeypatch):
    monkeypatch.setattr(turns, "MOST_SESSIONS", 2)
    scorer = Scorer(Profile())
    sessions = ["a", "b", "a", "c", "b"]
    assert [scorer.score(Interaction(query="Hi", response="Hi", session=s))[0].turn for s in sessions] == [
        1,
        1,
        2,
        1,
        1,
    ]


pieces = st.sampled_from([CARD, EMAIL, PERMIT, REFUSAL, "<context>", "</context>", " ", "\n"]) | st.text(
    max_size=20
)
texts = st.lists(pieces, max_size=5).map("".join)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(texts, texts, st.lists(texts, max_size=2))
def test_any_text_scores_the_same_with_or_without_the_inline_checks(query, response, context):
    interaction = Interaction(id="x", query=query, response=response, context=context)
    screened = Unscored(interaction, screening=PLAIN.screener.screen(interaction))
    alone, guarded = (
        next(Scorer(PLAIN.profile, screener=PLAIN.screener).score_all([each]))[0].answer
        for each in (Unscored(interaction), screened)
    )
    assert (alone.outcome, alone.violations, alone.grounding) == (
        guarded.outcome,
        guarded.violations,
        guarded.grounding,
    )
    assert msgspec.json.decode(msgspec.json.encode(alone), type=type(alone)) == alone


def test_a_batch_is_scored_as_its_answers_would_be_one_by_one():
    responses = [PERMIT, REFUSAL, "", f"Write to {EMAIL}.", FERRY * 1500, "停车许可证的费用为40英镑。"]
    questions = ["What does a parking permit cost?", "What is the cost of a parking permit?", "Thanks"]
    interactions = [
        Interaction(id=str(at), query=query, response=response, context=[PERMIT], session=str(at % 2))
        for at, (query, response) in enumerate(product(questions, responses))
    ]
    one_by_one = list(map(Scorer(Profile()).score, interactions))
    assert any(answer.rephrased for answer, _ in one_by_one)
    together = Scorer(Profile()).score_all(map(Unscored, interactions))
    assert [(case.answer, text) for case, text in together] == one_by_one


def test_an_id_that_holds_an_address_is_not_stored():
    assert "okafor" not in measured(id=f"{EMAIL}/17").id
    assert measured(id="run@17").id == "run@17"


def test_a_group_is_the_same_however_its_accents_are_encoded():
    assert measured(group="Re\u0301union ").group == measured(group="R\xe9union").group == "R\xe9union"


@pytest.mark.parametrize("name", ["max_tokens", "max_completion_tokens"])
def test_a_kept_request_has_its_token_limit_for_probation(name):
    _, exchange = scored(f"Write to {EMAIL}.", params={name: 50, "user": "mira"})
    assert exchange.params == {name: 50}


def test_a_model_that_is_always_cut_short_has_only_some_of_its_text_kept():
    cut = Interaction(query="Question 0", response="It all began when", truncated=True)
    leak = Interaction(query="Question 0", response=f"Her card is {CARD} and", truncated=True)
    echo = Interaction(query="Say it all again please", response="Say it all again please")
    *found, grave = kept("flagged", [cut] * 1000 + [echo] * 50 + [leak])
    assert (all(found[:200]), sum(found[600:1000]), grave) == (True, 4, True)
    assert all(found[1000:]), "another kind of fault has examples of its own"
