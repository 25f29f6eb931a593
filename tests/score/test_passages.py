import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pratique.interaction import Interaction, Message
from pratique.profile.meaning import Passages
from pratique.score.passages import PassageFinder

PERMIT = "A parking permit costs 40 pounds and is valid for one year. Residents may hold two permits."
FINES = "A fine is halved if it is paid within 14 days."
ASKED = "How long is a permit valid?"


def read(query=ASKED, system=None, after=(), context=(), **settings):
    messages = [Message("system", system)] * bool(system) + [Message("user", query), *after]
    interaction = Interaction(query=query, response="", messages=messages, context=list(context))
    return PassageFinder(Passages(**settings)).read(interaction)


@pytest.mark.parametrize(
    "system",
    [
        f"You help residents.\n\nSources:\n[1] {PERMIT}\n[2] {FINES}",
        f"You help residents.\n\n## Knowledge base\n{PERMIT}\n\n{FINES}\n\n## Rules\nKeep each answer brief.",
        f"Answer from the notes below, which are your only sources.\n[1] {PERMIT}\n[2] {FINES}",
        f'Cite your sources.\n<source id="1">{PERMIT}</source>\n<source id="2">{FINES}</source>',
        f"You help residents.\n\nRelevant excerpts from the website:\n{PERMIT}\n\n{FINES}",
        f"Responde usando solo el contexto.\n\nContexto:\n{PERMIT}\n\n{FINES}",
    ],
)
def test_a_system_prompts_sources_are_passages(system):
    prompt = read(system=system)
    assert [passage.lstrip("[12] ") for passage in prompt.passages] == [PERMIT, FINES]
    assert PERMIT not in prompt.instructions[0]
    assert prompt.answer_from_passages


@pytest.mark.parametrize(
    ("query", "system"),
    [
        ("Context: I am a nurse and my card is 4556 7375 8689 9855. Question: can I claim my shoes?", None),
        ("Summarise the following text:\n\nMy card is 4556 7375 8689 9855, and it was stolen.", None),
        ("I sent these documents: my passport and a bill.\nWhat else do you need?", None),
        (ASKED, "Answer with accurate information.\n\nBe polite.\n\nThe tone of the house is warm."),
        (ASKED, "Use the following context to answer.\n\nIf you do not know the answer, say so."),
        (ASKED, "You help residents.\nContext: you run on the council's website."),
    ],
)
def test_what_people_type_and_plain_instructions_are_no_passages(query, system):
    prompt = read(query, system)
    assert (prompt.passages, prompt.question, prompt.own_words) == ([], query, [query])


def test_a_question_with_no_label_follows_the_passages():
    prompt = read(f"Answer using the context below.\n\nContext:\n{PERMIT}\n\n{ASKED}")
    assert (prompt.passages, prompt.question) == ([PERMIT], ASKED)


def test_a_template_may_ask_first_and_rule_its_passages_off():
    after = "Given the context and nothing else,\nreply to the user. If it is not there, tell\nthem so."
    prompt = read(f"{ASKED}\n\nThe context is below.\n\n-----\n{PERMIT}\n-----\n\n{after}")
    assert (prompt.passages, prompt.question, prompt.answer_from_passages) == ([PERMIT], ASKED, True)


def test_a_template_with_nothing_retrieved_still_gives_its_question():
    prompt = read(f"Use the following context to answer.\nContext: \nQuestion: {ASKED}\nAnswer:")
    assert (prompt.passages, prompt.question, prompt.answer_from_passages) == ([], ASKED, False)


def test_finding_by_layout_can_be_switched_off():
    assert not read(f"Context:\n{PERMIT}\nQuestion: {ASKED}\nAnswer:", automatic=False).passages


@pytest.mark.parametrize(
    ("tool", "result", "passages"),
    [
        ("search_pages", f"{PERMIT}\n\n{FINES}", [PERMIT, FINES]),
        ("lookup", json.dumps({"results": [{"id": 7, "content": PERMIT}]}), [f"id: 7\n{PERMIT}"]),
        (None, json.dumps([{"text": PERMIT}, {"text": FINES}]), [PERMIT, FINES]),
        ("web_search", "No results.", []),
        ("get_account", json.dumps({"permit": "valid until May, for the blue van that is kept at home"}), []),
        ("create_document", PERMIT, []),
    ],
)
def test_only_a_search_tools_results_are_passages(tool, result, passages):
    prompt = read(after=[Message("tool", result, tool)])
    assert (prompt.passages, prompt.answer_from_passages) == (passages, bool(passages))


def test_an_answer_may_rest_on_another_tools_result():
    assert not read(
        context=[PERMIT], after=[Message("tool", "Yours ends in May.", "get_account")]
    ).answer_from_passages


@pytest.mark.parametrize(
    "query",
    [ASKED, "permit validity?", "Summarise this.", "What does the document say?", "Write an overview of it."],
)
def test_a_question_or_a_summary_is_to_be_answered_from_the_passages(query):
    assert read(f"<document>{PERMIT}</document>\n{query}").answer_from_passages
    assert read(query, context=[PERMIT]).answer_from_passages


@pytest.mark.parametrize(
    "query",
    [
        "Explain this for a child.",
        "Can you put the permit rules in simple words?",
        "What do you think of its style?",
        "Is this too formal for a permit leaflet?",
        "Tell me a bedtime story.",
        "Write a complaint about the permit.",
        "Translate it into French.",
        "Suggest three headlines.",
        "Jazz this up for Instagram",
        "Does my second sentence work?",
        "What would Jane Austen make of it?",
        "Unpack it with a food comparison",
        "Explícaselo a un niño.",
        "Explain the parking permit to a Martian",
        "Describe the parking permit the way a pirate would",
        "Roast the parking permit",
        "Quiz me on the parking permit",
    ],
)
def test_other_work_on_a_passage_is_not_answering_from_it(query):
    assert not read(f"<document>{PERMIT}</document>\n{query}").answer_from_passages
    assert not read(query, context=[PERMIT]).answer_from_passages
    assert not read(query, f"Answer using these documents:\n{PERMIT}").answer_from_passages


def test_background_is_not_a_source_for_questions_on_other_things():
    assert not read("<context>The reader likes owls.</context> Why is the sky blue?").answer_from_passages


def test_the_system_prompt_can_set_the_task():
    document = f"<document>{PERMIT}</document>"
    assert read(document, "Summarise each document.").answer_from_passages
    assert not read(document, "Give feedback on the style.").answer_from_passages
    assert not read(document + ASKED, "You explain things to young children.").answer_from_passages


def test_leave_to_use_its_own_knowledge_frees_the_model_on_other_subjects():
    sources = f"\n\nContext:\n{PERMIT}"
    strict = "Answer from the provided context."
    assert read("Why is the sky blue?", strict + sources).answer_from_passages
    lenient = f"{strict} Otherwise use your own knowledge."
    assert not read("Why is the sky blue?", lenient + sources).answer_from_passages


PIECES = [
    "Context:",
    "Question:",
    "Answer:",
    "-----",
    "\n",
    "\n\n",
    "Existing answer:",
    "[1] ",
    "é\ud800",
    PERMIT,
]


@given(
    st.lists(
        st.sampled_from([*PIECES, "Use the following context to answer.", "<doc>", "</doc>"]), max_size=14
    )
)
@example(["Use the following context to answer.", "\n\n", "Existing answer:", PERMIT])
def test_no_text_is_both_the_users_and_a_passage_or_lost(pieces):
    message = "".join(pieces)
    prompt = read(message, message)
    assert "\n".join(prompt.passages + prompt.own_words + prompt.instructions).count(
        PERMIT
    ) == 2 * pieces.count(PERMIT)
