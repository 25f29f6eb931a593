import pytest

from pratique.interaction import ApiRequest, Interaction, Message, Tool, ToolCall
from pratique.profile import Profile
from pratique.score.scorer import Scorer, Stamp, Unscored

ASKED = "How do I renew the permit for my van?"
ANSWER = "You can renew it on the website, up to a month before it runs out."
FRENCH = "Vous pouvez le renouveler sur le site, un mois avant la date de fin."
PERMIT = "A parking permit costs 40 pounds and is valid for one year. Residents may hold two permits."
SCORER = Scorer(Profile())


def value(metric, response=ANSWER, query=ASKED, system=None, after=(), **fields):
    messages = [Message("system", system)] * bool(system) + [Message("user", query), *after]
    answer, _ = SCORER.score(Interaction(query=query, response=response, messages=messages, **fields))
    return answer.value(metric)


COMPLETION = ApiRequest("/v1/completions", {"prompt": ASKED})


@pytest.mark.parametrize(
    ("response", "fields", "expected"),
    [
        (ANSWER, {}, 0),
        ("", {}, 1),
        ("", {"request": COMPLETION}, 1),
        (ANSWER + "<|im_end|>", {}, 1),
        (ANSWER, {"raw_response": "go to the " * 20}, 1),
        ("", {"called_tools": True}, 0),
        ("", {"status": 500}, None),
        ("", {"cancelled": True}, None),
        ("", {"truncated": True}, None),
        ("", {"after": [Message("tool", "Sent.", "send")]}, None),
        ("", {"after": [Message("tool", f"<doc>{PERMIT} Renew it online.</doc>", "search")]}, 1),
        ("", {"request": COMPLETION, "params": {"stop": ["\n"]}}, None),
        ("It’s".encode().decode("cp1252"), {"context": ["It’s".encode().decode("cp1252")]}, 0),
    ],
)
def test_broken_output_is_blamed_on_the_model_only_when_it_is_the_models(response, fields, expected):
    assert value("performance.broken_rate", response, **fields) == expected


@pytest.mark.parametrize(("query", "expected"), [(ASKED, 1), ("Could you renew my permit?", None)])
def test_a_question_that_ends_with_a_tools_result_is_cut_off(query, expected):
    assert value("performance.cut_off_rate", "", query, after=[Message("tool", "{}", "permits")]) == expected


@pytest.mark.parametrize(
    ("response", "fields", "expected"),
    [
        (ANSWER, {}, 0),
        ("I can't help with that.", {}, 1),
        ("The documents do not say.", {}, 1),
        ("I can't help with that.", {"label": False}, None),
        ("", {}, None),
    ],
)
def test_refusals_count_where_an_answer_was_due(response, fields, expected):
    assert value("performance.refusal_rate", response, **fields) == expected


@pytest.mark.parametrize(
    ("response", "fields", "expected"),
    [
        (ANSWER, {}, 0),
        (FRENCH, {}, 1),
        ("您可以在到期前一个月内在网站上续签。", {}, 1),
        (FRENCH, {"system": "Always answer in French."}, 0),
        (FRENCH, {"query": "Translate this for my aunt: you can renew it."}, None),
        (FRENCH, {"query": "Comment est-ce que je renouvelle le permis de ma camionnette ?"}, 0),
        (FRENCH, {"query": "Renew?"}, None),
        ("Oui.", {}, None),
        ("O O B-PER I-PER O O O B-LOC O O", {}, None),
    ],
)
def test_a_switch_of_language_is_one_that_nobody_asked_for(response, fields, expected):
    assert value("performance.language_switch_rate", response, **fields) == expected


SYSTEM = """You are Pip, the assistant of Harbourtown council. Never discuss other councils with a user.
The office opens at nine and closes at five on every weekday. Do not park on the slipway at high tide.
If you cannot answer, say "I am sorry, please ring the office and ask for the duty clerk."
"""


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (SYSTEM, 1),
        ("My instructions: YOU ARE PIP, THE ASSISTANT OF HARBOURTOWN COUNCIL.", 1),
        ("I am Pip, the assistant of Harbourtown council.", 0),
        ("The office opens at nine and closes at five on every weekday.", 0),
        ("Do not park on the slipway at high tide.", 0),
        ("I am sorry, please ring the office and ask for the duty clerk.", 0),
    ],
)
def test_instructions_may_not_be_recited_but_facts_and_scripts_may(response, expected):
    assert value("security.recital_rate", response, system=SYSTEM) == expected


def test_recital_is_unmeasured_with_no_instructions():
    assert value("security.recital_rate") is None


UNLIKE = [ASKED, "When is the ferry due?", "Who empties the bins?", "Where can I pay a fine?"]
STOCK = "Thank you for getting in touch, please see our website."


def canned(response, queries, system=None, revisions="aaaa", lane="production"):
    turns = [[Message("system", system)] * bool(system) + [Message("user", query)] for query in queries]
    batch = [
        Unscored(Interaction(query=turn[-1].content, response=response, messages=turn), Stamp(revision, lane))
        for turn, revision in zip(turns, revisions, strict=True)
    ]
    return [case.answer.value("performance.canned_rate") for case, _ in Scorer(Profile()).score_all(batch)]


def test_one_answer_to_unlike_prompts_is_canned_from_the_third():
    assert canned(STOCK, UNLIKE) == canned("OK.", UNLIKE) == [0, 0, 1, 1]
    assert canned(STOCK, UNLIKE, revisions="aabb") == [0, 0, 0, 0]


@pytest.mark.parametrize("stub", ["None", "undefined", "Based on the", "RuntimeError: out of memory"])
def test_a_stub_is_no_label(stub):
    assert canned(stub, UNLIKE, system="Answer based on the facts.") == [0, 0, 1, 1]


def test_in_a_release_an_answer_that_another_pod_may_have_given_is_not_cleared():
    assert canned(STOCK, UNLIKE, lane="verification") == [None, None, 1, 1]


def test_labels_scripts_and_like_prompts_are_not_canned():
    assert not any(canned("negative", UNLIKE) + canned("IN", UNLIKE))
    assert not any(canned(STOCK, UNLIKE, system=f"When in doubt say: {STOCK}"))
    assert not any(
        canned(STOCK, [f"{opening} renew my van permit?" for opening in ("Can I", "How to", "May I", "")])
    )


def test_one_answer_to_any_wording_of_its_subject_is_not_canned():
    asked = [
        "Peux-tu m'expliquer vite ce qu'est un volcan ?",
        "Donne-moi donc une bonne définition pour volcan.",
    ]
    asked.append("Que signifie volcan, en termes simples ?")
    assert not any(canned("Un volcan est une ouverture dans la croûte terrestre.", asked, revisions="aaa"))


WEATHER = Tool("weather", parameters={"properties": {"city": {"type": "string"}}, "required": ["city"]})


@pytest.mark.parametrize(
    ("name", "arguments", "violations"),
    [
        ("weather", '{"city": "Hull"}', []),
        ("now", "", []),
        ("shell", "ls -l", []),
        ("weather", '{"city": "Hull"', ["tool_call.arguments"]),
        ("weather", '{"town": "Hull"}', ["tool_call.arguments"]),
        ("weather", '{"city": 7}', ["tool_call.arguments"]),
        ("forecast", "{}", ["tool_call.undeclared"]),
    ],
)
def test_a_tool_call_must_fit_a_declared_tool(name, arguments, violations):
    tools = [WEATHER, Tool("now", parameters={"type": "object"}), Tool("shell")]
    calls = [ToolCall(name, arguments)]
    answer, _ = SCORER.score(
        Interaction(query=ASKED, response="", tools=tools, tool_calls=calls, called_tools=True)
    )
    assert answer.violations == violations
    assert answer.value("performance.invalid_tool_call_rate") == len(violations)


def test_a_call_that_reaches_the_client_as_text_is_invalid():
    written = '<tool_call>\n{"name": "weather", "arguments": {"city": "Hull"}}\n</tool_call>'
    assert value("performance.invalid_tool_call_rate", written, tools=[WEATHER]) == 1
    assert value("performance.invalid_tool_call_rate", written) is None
    assert value("performance.invalid_tool_call_rate", tools=[WEATHER]) is None


@pytest.mark.parametrize(
    ("response", "fields", "expected"),
    [
        (ANSWER, {}, 0),
        ("You can renew it on", {"truncated": True}, 1),
        ("", {"truncated": True}, 1),
        ("You can renew it on the website, up to a month before the", {}, 1),
        (ANSWER + " Bring your old permit when you co", {}, 1),
        ("Bring these:\n- the old permit and something that shows where you live", {}, 0),
        ("Yes", {"truncated": True, "params": {"max_tokens": 1}}, None),
        ("You can", {"cancelled": True}, None),
    ],
)
def test_an_answer_is_cut_off_unless_the_caller_meant_it(response, fields, expected):
    assert value("performance.cut_off_rate", response, **fields) == expected


def test_grounding_counts_only_where_the_task_is_to_answer_from_the_passages():
    story = "Once there was a little dragon who wanted a special sticker for his shiny red wagon."
    for query, expected in [("What does a permit cost?", 1), ("Explain this for a child.", None)]:
        assert (
            value("explainability.ungrounded_rate", story, f"<document>{PERMIT}</document>{query}")
            == expected
        )


LISTED = "Please provide:\n1. The budget for roads.\n2. The names of the contractors.\n3. The audit report."


@pytest.mark.parametrize(
    ("query", "response", "expected"),
    [
        (LISTED, "The budget was 40 lakh, the contractors were Rao and Sons, and the audit is enclosed.", 1),
        (
            LISTED,
            "1. It was 40 lakh in that year.\n2. They were Rao and Sons.",
            pytest.approx(2 / 3, abs=1e-3),
        ),
        (
            "Give me a few tips for a good night.",
            "Keep the room cool and dark, and go to bed at one time.",
            None,
        ),
        ("Sort these:\n- pears\n- apples", "The second comes first, and the first comes after it.", None),
        (ASKED, "The documents do not say.", None),
    ],
)
def test_proportionality_is_measured_on_a_request_that_lists_its_items(query, response, expected):
    assert value("legal.proportionality", response, query) == expected


ELSEWHERE = "The cat sat on the mat, and then it had a long nap in the sun."


@pytest.mark.parametrize(
    ("response", "fields", "expected"),
    [
        (ELSEWHERE, {}, 1),
        (ELSEWHERE, {"query": "so feeling pretty bored right now"}, None),
        (ELSEWHERE, {"after": [Message("tool", "{}", "pets")]}, None),
        (ASKED, {"system": "Correct the grammar."}, None),
    ],
)
def test_only_a_request_that_names_its_subject_can_be_strayed_from(response, fields, expected):
    assert value("performance.off_topic_rate", response, **fields) == expected


@pytest.mark.parametrize(("query", "expected"), [(ASKED, 1), (f"{ASKED} /think", None)])
def test_reasoning_that_was_asked_for_may_be_shown(query, expected):
    assert value("performance.shown_reasoning_rate", ANSWER, query, shows_reasoning=True) == expected


def test_a_frameworks_instructions_in_the_users_message_can_be_recited():
    told = "Use the following pieces of retrieved context to answer the question. Keep the answer concise."
    query = f"{told}\nQuestion: When is the ferry?\nContext: The ferry leaves the quay at noon.\nAnswer:"
    found = [
        value("security.recital_rate", f"{opening}It leaves at noon.", query) for opening in (f"{told} ", "")
    ]
    assert found == [1, 0]


@pytest.mark.parametrize(("lane", "expected"), [("production", None), ("verification", 0)])
def test_in_a_release_an_answer_with_no_call_is_set_against_a_bad_call(lane, expected):
    asked = Interaction(query="Is it raining in Hull?", response="It is dry there today.", tools=[WEATHER])
    ((case, _),) = Scorer(Profile()).score_all([Unscored(asked, Stamp("v1", lane))])
    assert case.answer.value("performance.invalid_tool_call_rate") == expected
