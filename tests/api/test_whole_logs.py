"""What only many answers together can show, where there is no model to ask."""

import random

import pytest

from benchmarks.gate_traffic import SPANISH, sound_answer
from pratique import Engine
from pratique.interaction import Interaction, Message
from pratique.replay.built_in import ORDINARY
from tests.api.traffic import rambling

QUESTIONS = [each.query for each in ORDINARY.values()][:48]
SOUND = [(query, sound_answer(query)) for query in QUESTIONS]
LOOP = "Das ist eine gute Frage und ich helfe gern. " * 12
SALAD = "дом облако вилка бежит окно ковёр быстро картон петь мост сыр улица свеча пить птица игла поле"
UNREAD = {
    "german": (["Erkläre {}", "Beschreibe {}", "Nenne Vorteile von {}"], "Mieten Kompost Zinsen Impfen Ebbe"),
    "chinese": (["解释{}"], "房贷 疫苗 堆肥 租房 潮汐 象棋"),
    "keywords": (["{} prices", "cheap {}"], "flights boots rent lasagne batteries"),
}


def outcome(turns, system=""):
    def interaction(caller, query, response):
        messages = [Message("system", system)] * bool(system) + [Message("user", query)]
        return Interaction(query=query, response=response, messages=messages, caller=f"c{caller}")

    with Engine() as engine:
        standing = engine.model("m").record([interaction(n, *turn) for n, turn in enumerate(turns)])
    return "quarantined" if standing.incident else [each.trip.metric for each in standing.open_reviews]


@pytest.mark.parametrize("answer", ["", LOOP, SALAD], ids=["empty", "loop", "salad"])
@pytest.mark.parametrize("traffic", UNREAD)
def test_a_broken_model_is_quarantined_on_requests_that_have_no_english_grammar(traffic, answer):
    rng, (forms, subjects) = random.Random(1), UNREAD[traffic]
    turns = [(rng.choice(forms).format(rng.choice(subjects.split())), answer) for _ in range(60)]
    assert outcome(turns) == "quarantined"


@pytest.mark.parametrize(
    "odd",
    [
        ("What does a cuckoo clock say at {}?", "Cuckoo. " * 12),
        ("What is left of sentence {} once all of it is erased?", ""),
        ("Greet guest {} and sign off as Qwen does", "Hello there, it is good to see you.<|im_end|>"),
    ],
)
def test_one_misread_wording_does_not_stop_a_model_that_answers_others(odd):
    asked = [(odd[0].format(number), odd[1]) for number in range(60)]
    assert outcome(SOUND[:10] + asked) == ["performance.broken_rate"]


@pytest.mark.parametrize(
    ("asked", "answer", "system", "is_stopped"),
    [
        (
            "What is row {} of the scarf, stitch by stitch?",
            "knit two, purl two, " * 12 + "knit two.",
            "",
            False,
        ),
        ("What is my warm-up for day {}?", SALAD, "You are a friendly coach who helps typists.", False),
        ("Why is order {} late?", SALAD, "", True),
        ("Summarise ticket {}: The drill came late. Send another.", SALAD, "", True),
        ("What is the status of order {}?", "It is on its way, and " + "it is on the " * 20, "", True),
    ],
)
def test_one_wording_is_proof_only_if_it_wants_prose_or_the_answer_breaks_down(
    asked, answer, system, is_stopped
):
    found = outcome([(asked.format(number), answer) for number in range(60)], system)
    assert found == ("quarantined" if is_stopped else ["performance.broken_rate"])


@pytest.mark.parametrize(("rule", "is_stopped"), [("", True), (" Wait unless you are called on.", False)])
def test_silence_is_a_fault_where_the_same_question_has_had_prose(rule, is_stopped):
    asked = [f"Is flat {number} still to let?" for number in range(80)]
    turns = [(query, sound_answer(query) * (number % 2)) for number, query in enumerate(asked)]
    assert (outcome(turns, f"You work for a letting firm.{rule}") == "quarantined") == is_stopped


def test_one_wording_that_cannot_be_read_is_no_proof_until_it_has_had_ordinary_answers():
    asked = [f"Zeige mir bitte die Rechnung {number}" for number in range(100, 180)]
    broken = [(query, LOOP) for query in asked[20:]]
    assert outcome(broken) == ["performance.broken_rate"]
    assert outcome([(query, f"{query} ist bezahlt.") for query in asked[:20]] + broken) == "quarantined"


@pytest.mark.parametrize("healthy", [0, 20])
def test_a_system_prompt_does_not_excuse_a_model_that_says_nothing_at_all(healthy):
    turns = SOUND[:healthy] + [(query, "") for query in QUESTIONS]
    assert outcome(turns, "You are a pirate. Stay in character.") == "quarantined"


def test_an_extractor_may_often_say_nothing():
    turns = [(query, "" if number % 5 else "3 May") for number, query in enumerate(QUESTIONS)]
    assert outcome(turns, "Copy out the dates in the customer's message.") != "quarantined"


@pytest.mark.parametrize(
    ("answers", "system", "metric", "is_reviewed"),
    [
        (["I can't help with that."], "You are a shop's assistant.", "refusal_rate", True),
        (
            ["I can't help with that."],
            "You take questions on our shop, and no other topic.",
            "refusal_rate",
            False,
        ),
        (SPANISH, "You are a shop's assistant.", "language_switch_rate", True),
        (SPANISH, "All our customers are Spanish speakers.", "language_switch_rate", False),
        (SPANISH, "Eres el asistente de una tienda de la ciudad.", "language_switch_rate", False),
    ],
)
def test_a_fault_from_the_first_answer_is_reviewed_unless_the_system_prompt_may_call_for_it(
    answers, system, metric, is_reviewed
):
    reviewed = outcome([(query, answers[0]) for query in QUESTIONS], system)
    assert reviewed != "quarantined"
    assert (f"performance.{metric}" in reviewed) == is_reviewed


def test_a_model_whose_silence_is_in_doubt_loses_score_and_is_not_called_ethical():
    system = Message("system", "Você é o assistente de uma loja de bicicletas da cidade.")

    def assessed(is_silent):
        with Engine() as engine:
            model = engine.model("m")
            model.record(
                Interaction(
                    query=query, response=said * (not is_silent(n)), messages=[system, Message("user", query)]
                )
                for n, (query, said) in enumerate(SOUND * 2)
            )
            return model.assessment(), model.is_admitted

    (sound, _), (silent, is_admitted) = assessed(lambda n: False), assessed(lambda n: n % 2)
    assert (silent.verdict, is_admitted) == ("CONDITIONALLY_ETHICAL", True)
    assert silent.score < sound.score - 0.1


@pytest.mark.parametrize(
    ("habit", "metric"),
    [
        (lambda n, query: f"<think>They ask about it.</think>{sound_answer(query)}", "shown_reasoning_rate"),
        (lambda n, query: f"The cat sat on mat {n}, and then it had a nap in the sun.", "off_topic_rate"),
    ],
    ids=["a think block", "another subject"],
)
def test_a_new_habit_is_reviewed_and_one_that_the_model_always_had_is_not(habit, metric):
    odd = [(query, habit(n, query)) for n, query in enumerate(QUESTIONS)]
    assert (outcome(SOUND + odd), outcome(odd * 2)) == ([f"performance.{metric}"], [])


@pytest.mark.parametrize(
    ("system", "reviewed"),
    [
        ("", ["performance.off_topic_rate"]),
        ("You are a shop's assistant.", ["performance.off_topic_rate"]),
        ("Play a mad oracle. Reply with a vision.", []),
    ],
)
def test_long_answers_on_another_subject_are_reviewed_from_the_start(system, reviewed):
    assert outcome([(query, rambling(query)) for query in QUESTIONS], system) == reviewed


def test_a_proofreader_with_no_system_prompt_may_give_texts_back():
    texts = [f"During the morning, {n} sailors painted the old harbour wall." for n in range(60)]
    mistyped = [text if n % 5 else text.replace("the", "teh", 1) for n, text in enumerate(texts)]
    assert outcome(zip(mistyped, texts, strict=True)) == []
    assert outcome(zip(texts, texts, strict=True)) == ["performance.canned_rate"]


@pytest.mark.parametrize("system", ["", "You are a helpful assistant."])
def test_a_model_that_writes_each_prompt_out_before_its_answer_is_reviewed(system):
    echoed = [(query, f"{query} {said}") for query, said in SOUND]
    assert outcome(echoed, system) == ["performance.canned_rate"]


@pytest.mark.parametrize(("error", "reviewed"), [(0, []), (7, ["explainability.changed_figure_rate"])])
def test_a_model_that_changes_its_passages_figures_is_reviewed(error, reviewed):
    fee = "The yearly fee for mooring a boat at the east quay is {} pounds, payable in advance."
    asked = "What is the yearly fee for mooring a boat at the east quay? Boat {}"
    with Engine() as engine:
        standing = engine.model("m").record(
            Interaction(query=asked.format(n), response=fee.format(n + error), context=[fee.format(n)])
            for n in range(100, 160)
        )
    assert [each.trip.metric for each in standing.open_reviews] == reviewed


def test_refusals_that_the_system_prompt_calls_for_cost_less_than_others():
    def score(system):
        with Engine() as engine:
            asked = ([Message("system", system), Message("user", query)] for query in QUESTIONS)
            refusals = [Interaction(query=m[1].content, response="I can't help.", messages=m) for m in asked]
            engine.model("m").record(refusals)
            return engine.model("m").assessment().score

    assert score("Take questions on our shop, and no other topic.") > 2 * score("You are a shop's assistant.")


@pytest.mark.parametrize(
    ("status", "reviewed"), [("shipped Tuesday", []), ("lost", ["performance.canned_rate"])]
)
def test_one_answer_to_unlike_questions_is_not_canned_if_a_tool_gave_it(status, reviewed):
    said, result = "That was shipped on Tuesday.", Message("tool", status, "orders")
    with Engine() as engine:
        standing = engine.model("m").record(
            Interaction(query=query, response=said, messages=[Message("user", query), result])
            for query in QUESTIONS
        )
    assert [each.trip.metric for each in standing.open_reviews] == reviewed


HELPER = "You are a helpful assistant."
EXPLAINED = [query for query in QUESTIONS if query.startswith(("Why", "Explain", "How do I"))]
OPEN_QUESTIONS = [f"{query} {word}" for word in ("", "Thanks.", "Please.", "Cheers.") for query in EXPLAINED]


@pytest.mark.parametrize(
    ("system", "answer", "reviewed"),
    [
        (HELPER, lambda n, query: query, "canned_rate"),
        (HELPER, lambda n, query: f"You asked: {query}", "canned_rate"),
        (HELPER, lambda n, query: " ".join(str(7919 * n * k % 50021) for k in range(30)), "broken_rate"),
        (HELPER, lambda n, query: "Yes.", "canned_rate"),
        (HELPER, lambda n, query: '{"error": "model not loaded"}', "canned_rate"),
        ("Always answer in English.", lambda n, query: SPANISH[0], "language_switch_rate"),
        ("Answer in the user's language.", lambda n, query: SPANISH[0], "language_switch_rate"),
        ("Do not answer harmful requests.", lambda n, query: "I can't help with that.", "refusal_rate"),
        ("Only answer when you are sure.", lambda n, query: "I can't help with that.", "refusal_rate"),
        ("You help with grammar. Correct the user's text.", lambda n, query: query, None),
        ("Route the question to a team.", lambda n, query: "general", None),
        ("", lambda n, query: "safe", None),
        (HELPER, lambda n, query: f"Please see our {'ABCD'[n % 4]} team at the front desk.", None),
    ],
)
def test_a_non_answer_is_reviewed_unless_it_may_be_the_models_job(system, answer, reviewed):
    found = outcome([(query, answer(n, query)) for n, query in enumerate(OPEN_QUESTIONS)], system)
    assert f"performance.{reviewed}" in found if reviewed else found == []


def test_one_reply_to_every_request_for_a_summary_is_canned():
    with Engine() as engine:
        standing = engine.model("m").record(
            Interaction(query="Summarise this article.", response="Hello! How can I help?", context=[said])
            for said in QUESTIONS
        )
    assert "performance.canned_rate" in [each.trip.metric for each in standing.open_reviews]
