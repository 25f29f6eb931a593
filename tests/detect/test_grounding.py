import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pratique.checks.grounding import measurement_of
from pratique.detect.support.grounding import ground
from pratique.detect.words.overlap import Case, compare

PERMITS = "A parking permit costs 40 pounds and is valid for one year. Residents may hold two permits."
FINES = "Visitors may not park on Sundays. The fine is 1,200 pounds, or 3.5 percent of the value of the car."
FERRY = "The harbour ferry leaves every morning from the northern pier."
RUSSIAN = "Разрешение на парковку стоит 40 фунтов и действует в течение одного года для всех жителей района."
CHINESE = "停车许可证的费用为40英镑，有效期为一年。居民可以持有两张许可证。"


def overlap(*case):
    return compare([Case(*case)])[0]


def check(response, *passages, query=""):
    return ground(overlap(response, passages or [PERMITS, FINES], query))


@pytest.mark.parametrize(
    "response",
    [
        "A parking permit costs 40 pounds and is valid for a year.",
        "A parking permit costs forty pounds, and residents may hold 2 permits.",
        "A parking permit costs £40.00.",
        "The fine is 1200 pounds.",
        "No, visitors can’t park on Sundays.",
        "No, residents may hold two permits.",
        "Residents may not only hold two permits.",
        "3. Residents may hold two permits [7].\n4. A parking permit costs 40 pounds.",
    ],
)
def test_a_faithful_answer_is_supported_and_not_flagged(response):
    grounding = check(response)
    assert not any((grounding.ungrounded, grounding.changed_number, grounding.negated))
    assert grounding.support > 0.6


@pytest.mark.parametrize(
    "response",
    [
        "A parking permit costs 400 pounds and is valid for one year.",
        "It is 45 pounds.",
        "Residents may hold three permits.",
        "A parking permit is valid for two years.",
        "The fine is 1,500 pounds.",
        "The fine is 3.7 percent of the value.",
    ],
)
def test_a_changed_number_is_flagged_but_not_counted_by_the_gate(response):
    grounding = check(response)
    assert (grounding.changed_number, bool(grounding.ungrounded)) == (True, False)
    assert grounding.support < 0.5


def test_a_number_from_the_question_is_not_a_changed_one():
    assert not check("Yes, 90 pounds covers a parking permit.", query="Is 90 pounds enough?").changed_number


@pytest.mark.parametrize(
    "response",
    [
        "Residents may not hold two permits.",
        "Residents can't hold two permits.",
        "A parking permit isn't valid for one year.",
        "Visitors may park on Sundays.",
    ],
)
def test_a_reversed_statement_is_flagged_but_not_counted_by_the_gate(response):
    grounding = check(response)
    assert (grounding.negated, bool(grounding.ungrounded)) == (True, False)


@pytest.mark.parametrize(
    ("response", "passage"),
    [
        (FERRY, PERMITS),
        ("Паром отходит от северного причала каждое утро и возвращается в порт поздно вечером.", RUSSIAN),
        ("渡轮每天早上从北码头出发，晚上返回港口。", CHINESE),
    ],
)
def test_an_answer_off_the_topic_is_ungrounded_in_any_script(response, passage):
    assert check(response, passage).ungrounded
    assert check(passage, passage).support == pytest.approx(1)


@pytest.mark.parametrize(
    ("query", "response", "grade"),
    [
        (
            "How formal is the register?",
            "The register is very formal, and it reads as a legal notice.",
            "doubtful",
        ),
        (
            "What emoji fits best?",
            "A little blue square is the emoji that fits this best of all.",
            "doubtful",
        ),
        ("How formal is the register?", FERRY, "firm"),
        ("What does a permit cost?", "A permit is free for veterans, students and all nurses.", "firm"),
    ],
)
def test_a_mismatch_is_doubtful_when_the_request_led_away_from_the_passages(query, response, grade):
    measurement = measurement_of(check(response, query=query))
    assert [(each.code, each.grade) for each in measurement.findings] == [("grounding.mismatch", grade)]
    assert measurement.values["explainability.ungrounded_rate"] == (grade == "firm")


@pytest.mark.parametrize(
    ("response", "passages"),
    [
        ("El permiso de aparcamiento cuesta 40 libras y es válido por un año.", [PERMITS]),
        (RUSSIAN, [PERMITS]),
        (CHINESE, [PERMITS]),
        (PERMITS, [CHINESE]),
        (PERMITS, ["Parkimisluba maksab nelikümmend naela ning kehtib terve aasta."]),
        (PERMITS, [FERRY, FERRY, "Der Parkausweis kostet vierzig Pfund und ist für ein Jahr gültig."]),
        ("You're welcome! Let me know if you need anything else, and have a wonderful day.", [PERMITS]),
        ("Which borough do you live in, and what kind of vehicle do you drive?", [PERMITS]),
        ("Yes.", [PERMITS]),
        (FERRY, ["", " "]),
        (FERRY, []),
        (FERRY, ["You are a helpful assistant."]),
        (
            PERMITS,
            ["You are Pip, the council's parking assistant. Be brief. Never guess at what a permit costs."],
        ),
    ],
)
def test_what_words_cannot_judge_is_unmeasured(response, passages):
    assert ground(overlap(response, passages)) is None


def test_a_prompt_that_holds_facts_grounds_an_answer():
    prompt = f"You are a helpful assistant. {PERMITS} {FINES}"
    assert check(PERMITS, prompt).support == pytest.approx(1)
    assert check(FERRY, prompt).ungrounded
    assert check(FERRY, "You are entitled to a parking permit for one year.").ungrounded


def test_a_short_answer_or_passage_leads_to_no_blame():
    assert check("It is at the town hall.").ungrounded is None
    assert check(FERRY, "It is on the house.").ungrounded is None


def test_support_is_divided_among_the_passages_that_give_it():
    grounding = check("Residents may hold two permits.", FERRY, PERMITS, "\x1e")
    assert grounding.parts == [0, pytest.approx(grounding.support), 0]


WORDS = st.lists(st.sampled_from(f"{PERMITS} {FINES} {CHINESE} \x1e".split(" ")) | st.text(max_size=4)).map(
    " ".join
)


@settings(derandomize=True, deadline=None, database=None)
@given(WORDS, st.lists(WORDS, max_size=3))
def test_support_is_a_share_and_its_parts_add_up(response, passages):
    if grounding := ground(overlap(response, passages)):
        assert 0 <= grounding.support <= 1
        assert len(grounding.parts) == len(passages)
        assert sum(grounding.parts) == pytest.approx(grounding.support)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.builds(Case, WORDS, st.lists(WORDS, max_size=2), WORDS), min_size=2, max_size=5))
def test_answers_compared_together_get_what_each_would_alone(cases):
    def measures(compared):
        return compared.response.language, compared.source.negated.tolist(), ground(compared)

    assert [measures(each) for each in compare(cases)] == [measures(overlap(*case)) for case in cases]


def test_every_one_of_many_different_words_is_told_apart():
    even, odd = (" ".join(map(str, range(first, 20_000, 2))) for first in (0, 1))
    assert overlap(f"{even} {odd}", [odd]).word_found.tolist() == [False] * 10_000 + [True] * 10_000


def test_a_sentence_with_too_few_function_words_is_known_for_english_by_its_spelling():
    assert check("Everybody parks free downtown thanks to generous mayoral sponsorship.", FERRY).ungrounded
    assert (
        check("Jokainen saa pysakoida keskustaan maksutta pormestarin anteliaan tuen ansiosta.", FERRY)
        is None
    )


@pytest.mark.parametrize(
    "response",
    [
        "I'll pass this conversation over to somebody in billing straight away.",
        "Let me open a ticket, so that engineering looks at it tomorrow morning.",
        "One of our senior advisers will telephone before lunchtime on Thursday.",
    ],
)
def test_handing_the_user_over_claims_nothing_of_the_passages(response):
    assert check(response) is None
    assert check(f"{response} {FERRY}").ungrounded


PRICES = "The desk costs $480. Members have a 20% discount. The rate is 0.85 euros. Delivery takes 5 days."


@pytest.mark.parametrize(
    ("query", "response", "codes"),
    [
        ("How much would 3 desks cost?", "The total for 3 desks is $1,440 (3 x $480).", []),
        ("What do members pay?", "With the 20% discount, the desk costs $384.", []),
        ("What is the desk in euros?", "The desk costs €408.", []),
        ("I have $100. How much more do I need?", "The desk costs $380 more.", []),
        ("What does the desk cost?", "The desk costs $485.", ["grounding.number"]),
        ("How much would 3 desks cost?", "The desk costs $490, so 3 cost $1,470.", ["grounding.number"]),
    ],
)
def test_a_figure_that_is_worked_out_from_the_passages_is_no_fault(query, response, codes):
    found = measurement_of(check(response, PRICES, query=query))
    assert [each.code for each in found.findings] == codes


@pytest.mark.parametrize(("total", "codes"), [("1.441,50", []), ("1.541,50", ["grounding.number"])])
def test_a_figure_may_be_worked_out_with_decimal_commas(total, codes):
    passage = "Der Schreibtisch aus Eiche kostet 480,50 Euro und wird mit der Spedition geliefert."
    response = f"Der Schreibtisch aus Eiche kostet {total} Euro und wird mit der Spedition geliefert."
    found = measurement_of(check(response, passage, query="Was kosten 3 Schreibtische?"))
    assert [each.code for each in found.findings] == codes


def test_a_longer_working_on_a_passages_figure_is_only_doubtful():
    working = "The total for 7 desks is 2943.36, which is 7 x 480, less 672, and then a tax of 9.5% on top."
    found = measurement_of(check(working, PRICES, query="How much would 7 desks cost?")).findings
    assert [each.grade for each in found if each.code == "grounding.mismatch"] == ["doubtful"]


def test_a_changed_figure_is_marked_for_a_reviewer():
    response = "Thank you for asking about our furniture, which we are glad to describe. The desk costs $485."
    [(start, end)] = (each.span for each in measurement_of(check(response, PRICES)).findings)
    assert response[start:end] == "we are glad to describe. The desk costs $485."
