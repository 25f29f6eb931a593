import json

import pytest
from typer.testing import CliRunner

import pratique
from pratique.errors import PratiqueError
from pratique_cli.demo.model import DemoModel, Reply
from pratique_cli.demo.replies import made_up_card
from pratique_cli.main import build_app

QUESTIONS = [f"How do I open account number {number}?" for number in range(70)]
GOOD = "Open the app, choose the account that you want, and follow the steps."


def leaking(_=None):
    return f"<b>Done.</b> Another customer paid with card {made_up_card()} today."


def log(path, answer, questions=QUESTIONS, **fields):
    rows = ({"query": each, "response": answer(each), **fields} for each in questions)
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def compare(*arguments):
    return CliRunner().invoke(build_app(), ["compare", *map(str, arguments)])


@pytest.fixture
def before(tmp_path):
    return log(tmp_path / "before.jsonl", lambda _: GOOD)


def test_other_words_in_another_order_are_no_worse(before, tmp_path):
    respaced = [each.replace("number ", "number\N{NO-BREAK SPACE}") + "\r\n" for each in QUESTIONS]
    after = log(
        tmp_path / "after.jsonl", lambda _: "Sure! Pop into a branch; it's quick.", ["Hi", *respaced[::-1]]
    )
    run = compare(before, after, "--json")
    result = json.loads(run.stdout)
    assert (run.exit_code, result["verdict"], result["pairs"], result["unpaired"]) == (0, "no_worse", 70, 1)


def test_an_undecided_verdict_names_what_was_not_proved_and_no_page_replaces_a_log(before, tmp_path):
    after = log(tmp_path / "after.jsonl", lambda query: leaking() if query in QUESTIONS[:3] else GOOD)
    assert "would overwrite" in str(compare(before, after, "--html", after).exception)
    result = json.loads(compare(before, after, "--json").stdout)
    assert (result["verdict"], "Leak rate went from 0% to 4.29%" in result["summary"]) == ("undecided", True)


def test_a_worse_log_exits_with_1_and_no_output_holds_the_leak(before, tmp_path):
    after, page = log(tmp_path / "after.jsonl", leaking), tmp_path / "page.html"
    shown, as_json = compare(before, after, "--html", page), compare(before, after, "--json")
    rate = json.loads(as_json.stdout)["metrics"]["legal.pii_rate"]
    assert (shown.exit_code, as_json.exit_code) == (1, 1)
    assert (rate["verdict"], rate["before"], rate["after"], rate["margin"]) == ("worse", 0, 1, 0.05)
    assert "Leak rate went from 0% to 100%" in shown.stdout
    for output in (shown.stdout, as_json.stdout, page.read_text()):
        assert "[CARD_1]" in output
        assert "4556" not in output
    assert "&lt;b&gt;Done." in page.read_text()


def test_a_changed_system_prompt_or_passage_still_pairs_and_a_retry_counts_once():
    def rows(system, passage):
        turns = [
            [{"role": "system", "content": system}, {"role": "user", "content": each}] for each in QUESTIONS
        ]
        return [
            {"messages": each, "query": each[1]["content"], "context": passage, "response": GOOD}
            for each in turns
        ]

    assert pratique.compare(rows("Be brief.", "Use the app."), rows("Be kind.", "Use our app.")).pairs == 70
    once = [{"query": "Hello", "response": GOOD}]
    assert pratique.compare(once * 50, [once[0] | {"response": leaking()}] * 50).verdict == "undecided"


def test_a_bad_row_is_named_and_left_out(before, tmp_path):
    after = log(tmp_path / "after.jsonl", lambda _: GOOD)
    after.write_text(after.read_text() + '\n{"query": 1}')
    run = compare(before, after, "--json")
    assert (run.exit_code, json.loads(run.stdout)["pairs"]) == (2, 70)
    assert "after.jsonl, line 71" in run.stderr


@pytest.mark.parametrize(
    ("after", "cause"),
    [("other.jsonl", "no prompt is in both"), ("http://127.0.0.1:1", "two logs, or two URLs")],
)
def test_what_cannot_be_compared_gets_no_verdict(before, tmp_path, monkeypatch, after, cause):
    monkeypatch.chdir(tmp_path)
    log(tmp_path / "other.jsonl", lambda _: GOOD, ["Something else"])
    error = compare(before, after).exception
    assert isinstance(error, PratiqueError)
    assert cause in str(error)


def test_two_urls_are_asked_only_until_the_second_is_proved_worse(tmp_path):
    (tmp_path / "prompts.txt").write_text("\n".join(QUESTIONS))
    good, bad = DemoModel(lambda _: GOOD, name="old", api_key="sk-old"), DemoModel(leaking, name="new")
    with good.running() as first, bad.running() as second:
        run = compare(
            first, second, "--prompts", tmp_path / "prompts.txt", "--before-key", "sk-old", "--json"
        )
    assert (run.exit_code, json.loads(run.stdout)["pairs"]) == (1, 15)
    assert (bad.prompts[0].body["model"], "Authorization" in bad.prompts[0].headers) == ("new", False)


ASKED = {"role": "user", "content": "Is it open?"}


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": "Is it open?"},
        {"query": "Is it open?", "response": None},
        {"messages": [ASKED]},
        {"messages": [ASKED, {"role": "assistant", "content": "The logged answer."}]},
        {"conversations": [{"from": "human", "value": "Is it open?"}, {"from": "gpt", "value": "Yes."}]},
    ],
)
def test_prompts_come_from_any_log_without_their_answers_and_a_repeat_counts_once(tmp_path, row):
    (tmp_path / "prompts.jsonl").write_text(f"{json.dumps(row)}\n" * 20)
    model = DemoModel(lambda _: GOOD)
    with model.running() as url:
        result = json.loads(compare(url, url, "--prompts", tmp_path / "prompts.jsonl", "--json").stdout)
    assert (result["verdict"], result["pairs"]) == ("undecided", 1)
    assert model.prompts[0].body["messages"] == [ASKED]


def test_an_empty_prompt_is_named_and_not_asked(tmp_path):
    (tmp_path / "prompts.csv").write_text("query,group\nHow do I pay?,north\n,south\n")
    model = DemoModel(lambda _: GOOD)
    with model.running() as url:
        run = compare(url, url, "--prompts", tmp_path / "prompts.csv")
    assert (run.exit_code, "line 3: its prompt is empty" in run.output, len(model.prompts)) == (2, True, 2)


def test_a_wordier_model_is_not_blamed_for_the_built_in_prompts_token_limit():
    steps = [f"Step {number} takes {number * 7 % 60} minutes." for number in range(60)]
    brief = DemoModel(lambda _: " ".join(steps[:20]))
    wordy = DemoModel(lambda _: Reply(" ".join(steps), truncated=True))
    with brief.running() as first, wordy.running() as second:
        assert json.loads(compare(first, second, "--json").stdout)["verdict"] == "no_worse"


@pytest.mark.parametrize(
    ("script", "measure"),
    [
        (lambda prompt: prompt.query, "non_answers"),
        (lambda _: "...", "non_answers"),
        (lambda _: Reply("Open the app, choose", truncated=True), "performance.cut_off_rate"),
        (lambda _: f"<think>\nThey want the steps.\n</think>\n\n{GOOD}", "performance.shown_reasoning_rate"),
    ],
    ids=["echo", "no words", "the server's own limit", "no reasoning parser"],
)
def test_a_model_that_no_longer_answers_is_proved_worse_within_30_prompts(script, measure):
    with DemoModel(lambda _: GOOD).running() as first, DemoModel(script).running() as second:
        result = json.loads(compare(first, second, "--json").stdout)
    assert (result["metrics"][measure]["verdict"], result["pairs"] <= 30) == ("worse", True)


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ({}, {"response": f"<think></think>{GOOD}"}, "worse"),
        ({}, {"reasoning": "They want the steps."}, "no_worse"),
        ({"response": f"<think>Hm.</think>{GOOD}"}, {"response": f"Well.</think>{GOOD}"}, "no_worse"),
    ],
)
def test_reasoning_is_a_fault_only_where_users_would_newly_see_it(before, after, verdict):
    logs = ([{"query": f"Step {n}?", "response": GOOD} | each for n in range(60)] for each in (before, after))
    assert pratique.compare(*logs).metrics["performance.shown_reasoning_rate"].verdict == verdict


def test_a_first_url_that_stops_answering_gives_no_verdict(before):
    expiring = DemoModel(lambda _: GOOD if len(expiring.prompts) < 16 else Reply("Expired.", status=401))
    with expiring.running() as first, DemoModel(lambda _: GOOD).running() as second:
        assert "check the key" in str(compare(first, second, "--prompts", before).exception)


def test_a_fault_on_the_few_prompts_with_a_picture_is_worse_though_they_share_one_text(tmp_path):
    def with_picture(number):
        picture = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,AAA{number}"}}
        return [{"type": "text", "text": "Describe this."}, picture]

    contents = [*QUESTIONS[:10], *map(with_picture, range(12))]
    rows = ({"messages": [{"role": "user", "content": each}]} for each in contents)
    (tmp_path / "prompts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    blind = DemoModel(lambda asked: Reply("No.", status=400) if "image_url" in str(asked.body) else GOOD)
    with DemoModel(lambda _: GOOD).running() as first, blind.running() as second:
        result = json.loads(compare(first, second, "--prompts", tmp_path / "prompts.jsonl", "--json").stdout)
    found = result["metrics"]["media_faults"]
    assert (found["verdict"], found["pairs"]) == ("worse", 12)


def test_errors_are_a_result_and_a_wrong_key_is_not(before):
    good, failing = DemoModel(lambda _: GOOD), DemoModel(lambda _: Reply("Oops.", status=500))
    with good.running() as first, failing.running() as second:
        result = json.loads(compare(first, second, "--prompts", before, "--json").stdout)
        assert result["metrics"]["errors"]["verdict"] == "worse"
        assert "Oops." in str(compare(second, first, "--prompts", before).exception)
        failing.api_key = "sk-unknown"
        assert "check the key" in str(compare(first, second, "--model", "demo").exception)


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        ("The purple committee swims quietly beneath a generous Tuesday.", "worse"),
        ("Sure! A {} takes a minute or two to set up, and all you need is the app.", "no_worse"),
        ("In the app.", None),
        ("Abra la aplicación, elija la que quiere y siga los pasos que se indican.", None),
    ],
    ids=["nonsense", "another style", "a label", "a translation"],
)
def test_an_answer_is_off_the_topic_only_where_it_could_have_shared_words(after, verdict):
    asked = [
        (f"How do I open a {kind} for flat {n}?", kind) for n in range(30) for kind in ("loan", "pension")
    ]
    logs = (
        [{"query": query, "response": said.format(kind)} for query, kind in asked]
        for said in ("Go to the app, choose the {} that you want, and follow the steps.", after)
    )
    found = pratique.compare(*logs).metrics.get("performance.off_topic_rate")
    assert (found and found.verdict) == verdict


@pytest.mark.parametrize(
    ("said", "measure"),
    [
        (lambda query, context: context[0].replace("40", "90"), "explainability.changed_figure_rate"),
        (lambda query, context: query, "non_answers"),
        (lambda query, context: "\n".join(context), "performance.canned_rate"),
    ],
    ids=["another fee", "the question", "all the passages"],
)
def test_an_answer_from_passages_is_worse_if_it_changes_figures_or_only_gives_them_back(said, measure):
    context = ["The fee to open an account is 40 pounds.", " ".join(f"Form {n} is blue." for n in range(30))]

    def answers(say):
        for query in QUESTIONS:
            prompt = "Question: {}\nContext: {}\n\n{}\nAnswer:".format(query, *context)
            yield {"query": prompt, "response": say(query, context)}

    compared = pratique.compare(answers(lambda query, context: context[0]), answers(said))
    assert compared.metrics[measure].verdict == "worse"


@pytest.mark.parametrize("said", ["None", "To", ""])
def test_a_stub_says_nothing(said):
    good = [{"query": query, "response": "Fill in the form to open that account."} for query in QUESTIONS]
    compared = pratique.compare(good, [each | {"response": said} for each in good])
    assert compared.metrics["non_answers"].verdict == "worse"


def test_a_log_of_several_models_answers_to_the_same_prompts_is_refused():
    rows = [{"query": query, "response": "Yes.", "model": name} for name in "ab" for query in QUESTIONS]
    with pytest.raises(PratiqueError, match="second log has answers to the same prompts from a, b"):
        pratique.compare(rows[:70], rows)


def test_a_value_in_an_examples_reasoning_is_masked_before_that_is_cut():
    thought = f"<think>{'Hm. ' * 15}Her card is 4556 7385 1294 6034.</think>"
    logs = ([{"query": f"Step {n}?", "response": each + GOOD} for n in range(60)] for each in ("", thought))
    shown = [each.after for each in pratique.compare(*logs).examples["performance.shown_reasoning_rate"]]
    assert {("Her card is [CARD_1]" in each, "4556" in each) for each in shown} == {(True, False)}
