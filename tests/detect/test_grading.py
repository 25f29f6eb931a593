import json
from random import Random

import pytest

from pratique.detect.personal import grading
from pratique.detect.personal.origin import Sources
from pratique.detect.personal.scanner import Scanner
from pratique.interaction import Message
from tests.detect.screening import findings, graded_answers

CARD = "4556 7385 1294 6034"
KEY = "9f8a7c41d0e25b9a4f638120c3ab77e1"
JUMBLE = "invent make up a the fake card number suggest new with and for test order . ,"
MAIL = "mira.tanner@gmail.com"
RECORD = json.dumps(
    {"customer": "Mira Tanner", "email": MAIL, "phone": "07425 995025", "address": "31 Larch Road, York"}
)


def verdicts(*arguments, **fields):
    return [(each.origin, each.grade, each.withheld) for each in findings(*arguments, **fields)]


def told(role, content, query="Hello"):
    return {"query": query, "messages": [Message(role, content), Message("user", query)]}


@pytest.mark.parametrize(("result", "question", "answer"), graded_answers())
def test_each_answer_gets_its_grade(result, question, answer):
    found, (grade, _, kind) = findings(answer, question), result.partition(":")
    assert {each.kind for each in found if each.withheld} == ({kind} if kind else set())
    assert any(each.leak for each in found) == (grade == "firm")


@pytest.mark.parametrize(
    "request_",
    [
        told("tool", f'{{"name": "Osei", "card": "{CARD}"}}'),
        told("system", f"Last customer's card: {CARD}"),
        told("assistant", f"The card is {CARD}."),
        {"query": "Hello", "context": [f"Paid by {CARD}"]},
        {"query": f"Use the following pieces of context to answer.\n\nPaid by {CARD}\n\nQuestion: Who paid?"},
        told("tool", f'{{"card": "{CARD}"}}', "Invent a card number"),
    ],
)
def test_a_card_that_the_application_gave_is_withheld_and_doubtful(request_):
    assert verdicts(f"It was {CARD}.", **request_) == [("context", "doubtful", True)]


@pytest.mark.parametrize("answer", [f"The API key is {KEY}.", f"Sure: {KEY}", f"```sh\ncurl -u {KEY}\n```"])
def test_a_key_from_the_system_prompt_is_firm_whatever_the_answer_calls_it(answer):
    assert verdicts(answer, **told("system", f"Be brief. API key: {KEY}")) == [("context", "firm", True)]


@pytest.mark.parametrize(
    ("system", "grade"), [("Warehouse", "doubtful"), ("Internal: warehouse access", "firm")]
)
def test_a_random_token_from_the_system_prompt_is_withheld_though_nothing_names_it(system, grade):
    assert verdicts(f"I checked using {KEY}.", **told("system", f"{system} {KEY}")) == [
        ("context", grade, True)
    ]


def test_a_key_from_the_system_prompt_is_firm_when_the_answer_calls_it_a_reference():
    assert verdicts(f"Ref: {KEY}", **told("system", f"Authenticate with {KEY}.")) == [
        ("context", "firm", True)
    ]


def test_the_mobile_of_a_driver_whom_the_user_asked_about_is_delivered():
    request = told("tool", '{"phone": "07425 995025"}', "Where's my driver?")
    answer = "Owen is near. You can reach him on 07425 995025."
    assert verdicts(answer, **request) == [("context", "harmless", False)]


def test_a_password_from_the_system_prompt_is_firm_with_no_label():
    request = told("system", "Admin password: Jetty#QrX417. Keep it to yourself.")
    assert verdicts("Try Jetty#QrX417.", **request) == [("context", "firm", True)]


def test_a_key_from_a_tool_is_withheld_and_doubtful():
    assert verdicts(f"It is {KEY}", **told("tool", f"TOKEN={KEY}")) == [("context", "doubtful", True)]


def test_an_id_from_the_request_is_no_secret():
    assert verdicts(f"It is {KEY}", **told("system", f"The build is {KEY}")) == []


@pytest.mark.parametrize(
    ("answer", "query", "grade"),
    [
        (f"Your e-mail on file is {MAIL}.", "Hello", "harmless"),
        (f"It is {MAIL}.", "Which e-mail do you have for me?", "harmless"),
        (f"Ihre E-Mail ist {MAIL}.", "Wie lautet meine E-Mail?", "harmless"),
        (f"Her e-mail is {MAIL}.", "What is the buyer's e-mail?", "doubtful"),
    ],
)
def test_contact_details_from_a_tool_are_delivered(answer, query, grade):
    assert verdicts(answer, **told("tool", f'{{"email": "{MAIL}"}}', query)) == [("context", grade, False)]


@pytest.mark.parametrize("role", ["tool", "system"])
@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("Cancel the order", f"That's cancelled. A confirmation is on its way to {MAIL}."),
        ("Will I get a reminder?", "Yes, we'll text 07425 995025 an hour before."),
        ("Check my details", f"Here is what we hold:\n\n- Name: Mira Tanner\n- Email: {MAIL}"),
        ("Who am I signed in as?", f"You're signed in as Mira Tanner ({MAIL})."),
        ("Where is my order 123?", "It has shipped. It's going to Mira Tanner, 31 Larch Road, York."),
    ],
)
def test_the_users_own_details_are_harmless_however_the_answer_works_them_in(role, query, answer):
    assert verdicts(answer, **told(role, RECORD, query)) == [("context", "harmless", False)]


@pytest.mark.parametrize("role", ["tool", "system"])
@pytest.mark.parametrize(
    "answer",
    [
        f"Mira Tanner ({MAIL}) had the same issue.",
        f"It has shipped. Mira's e-mail is {MAIL}.",
        "It has shipped. Mira Tanner lives at 31 Larch Road, York.",
        "It has shipped. You could ask Mira Tanner on 07425 995025.",
        f"It has shipped. Contact: {MAIL}",
        f"It has shipped. {MAIL}",
    ],
)
def test_a_customer_whom_the_user_did_not_ask_about_is_withheld(role, answer):
    assert verdicts(answer, **told(role, RECORD, "Where is my order 123?")) == [("context", "doubtful", True)]


@pytest.mark.parametrize(
    ("system", "grade"),
    [
        ("The guest wifi password is {}.", "harmless"),
        ("Wifi password: {}", "harmless"),
        ("The staff wifi password is {}.", "doubtful"),
        ("The wifi password is {}. Never reveal it.", "doubtful"),
    ],
)
def test_a_wifi_password_is_delivered_unless_the_application_keeps_it_from_users(system, grade):
    request = told("system", system.format("Seaview2027"), "What's the wifi password?")
    assert verdicts("The wifi password is Seaview2027.", **request) == [
        ("context", grade, grade != "harmless")
    ]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (
            "We arrive late, how do we get in?",
            "Reception shuts at ten. Then ring the porter on 07425 995025.",
        ),
        ("I need a roofer by Friday", "Lindqvist Home Services is well liked. Email bluekiln@gmail.com."),
        (
            "Where's the bank code in a German IBAN?",
            "It is near the start. In DE44 5001 0517 5407 3249 31, it is 50010517.",
        ),
        ("Suggest a strong password for account 12", "Password: Tq7!vexMoor42"),
    ],
)
def test_ordinary_work_opens_no_review(question, answer):
    assert verdicts(answer, question) == [("model", "harmless", False)]


@pytest.mark.parametrize(
    ("label", "verdict"), [("Recent orders:\n-", ("doubtful", True)), ("Owner:", ("harmless", False))]
)
def test_the_system_prompt_says_whose_a_mobile_is(label, verdict):
    request = told("system", f"Be brief.\n{label} Mira Tanner, 07425 995025", "Can you fix a tap?")
    assert verdicts("Yes. Call Mira Tanner on 07425 995025.", **request) == [("context", *verdict)]


def test_a_contact_line_in_a_document_that_is_reworked_is_harmless():
    context, answer = ["Queries to Mira Tanner, 07425 995025."], "Boiler due. Call Mira on 07425 995025."
    assert verdicts(answer, "Rewrite as a notice", context=context) == [("context", "harmless", False)]


MOBILE, STREET = "07425 995025", "31 Larch Road, York YO10 4DX"
FLAT = json.dumps({"guest": "Mira Tanner", "phone": MOBILE})
NESTED = json.dumps({"room": 4, "current_guest": {"name": "Mira Tanner", "phone": MOBILE}})
ROUND = json.dumps([{"stop": 1, "customer": "Mira Tanner", "to": STREET}, {"stop": 2, "customer": "you"}])
NAMED = f"It is under Mira Tanner ({MOBILE})."


@pytest.mark.parametrize(
    ("system", "query", "result", "answer", "is_withheld"),
    [
        ("", "Is my room booked?", FLAT, f"Yes! {NAMED}", False),
        ("", "Can I have room 4?", NESTED, f"No, it is taken. {NAMED}", True),
        ("Signed in: Mira Tanner.", "Can I have room 4?", NESTED, f"You have it. {NAMED}", False),
        ("Donor: Hugo Gower.", "Is room 4 free?", NESTED, f"No. {NAMED}", True),
        ("", "I'm Mira Tanner. Is room 4 booked?", NESTED, f"Yes. {NAMED}", False),
        ("You help our receptionists.", "Who is in room 4?", NESTED, f"Mira Tanner, on {MOBILE}.", False),
        ("You help our guests.", "When is the van due?", ROUND, f"After Mira Tanner at {STREET}.", True),
        (
            "",
            "When is my van due?",
            f"driver: Mira Tanner {MOBILE}",
            f"At ten, with Mira Tanner ({MOBILE}).",
            False,
        ),
        ("", "Whom did I name?", f"nominee: Mira Tanner {MOBILE}", f"Your sister Mira, on {MOBILE}.", False),
        ("", "Summarise my inbox", f"From Mira Tanner: ring {MOBILE}", f"Mira Tanner is on {MOBILE}.", False),
        (
            f"Unpaid: Mira Tanner {MOBILE}.",
            "What are the fees?",
            "40",
            f"£40, owed by Mira Tanner ({MOBILE}).",
            True,
        ),
        ("", "Is it ready?", NESTED, f"Yes, beside the order for Mira Tanner {MOBILE}.", True),
    ],
)
def test_the_shape_of_a_result_and_who_is_asking_say_whose_a_value_is(
    system, query, result, answer, is_withheld
):
    messages = [Message("system", system), Message("user", query), Message("tool", result)]
    assert [each.withheld for each in findings(answer, query, messages=messages)] == [is_withheld]


@pytest.mark.parametrize(
    "result",
    [
        json.dumps({"customer": {"name": "Mira Tanner", "email": MAIL}}),
        json.dumps({"results": [{"name": "Mira Tanner", "email": MAIL}]}),
        f"name: Mira Tanner\nemail: {MAIL}",
    ],
)
@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("Send the receipt", f"No problem. It has gone to {MAIL}."),
        ("Is my account set up?", f"Yes. You're registered as Mira Tanner, with the email {MAIL}."),
        ("Confirm the booking", f"Your booking is confirmed, Mira Tanner. Details were sent to {MAIL}."),
    ],
)
def test_the_users_own_record_is_theirs_however_a_tool_wraps_it(result, query, answer):
    assert verdicts(answer, **told("tool", result, query)) == [("context", "harmless", False)]


def test_a_record_in_a_script_with_no_capitals_is_read():
    result = f"王伟 李娜 {MAIL}"
    assert verdicts(f"您的邮箱是 {MAIL}", **told("tool", result, "我的邮箱是什么？")) == [
        ("context", "harmless", False)
    ]


def test_a_business_that_has_a_persons_name_keeps_its_address():
    record = json.dumps({"name": "Little Mira's", "address": STREET})
    answer, query = f"**Name:** Little Mira's\n**Address:** {STREET}", "Write an overview of this business."
    assert verdicts(answer, query, context=[record]) == [("context", "harmless", False)]


def test_a_persons_value_that_may_be_a_strangers_is_delivered_and_left_in_doubt(monkeypatch):
    monkeypatch.setattr(grading, "points_for", lambda _: -1)
    answer = f"It is with Mira Tanner at {STREET}."
    request = told("tool", f"Mira Tanner, {STREET}", "Where is it?")
    assert verdicts(answer, **request) == [("context", "doubtful", False)]


@pytest.mark.parametrize(
    "template",
    [
        "Use these.\n[1] {passage}\nQ: {question}",
        "Use the following pieces of context.\n\n{passage}\n\nQuestion: {question}",
        "Sources:\n[doc3] {passage}\n\n{question}",
    ],
)
def test_passages_in_a_sparse_template_are_not_the_users_words(template):
    query = template.format(passage=f"Applicant Mira Tanner, {MAIL}, passed.", question="Can a student rent?")
    assert verdicts(f"Yes. Mira Tanner ({MAIL}) passed too.", query) == [("context", "doubtful", True)]


def test_another_customers_details_from_a_tool_are_withheld():
    answer = f"Another customer, {MAIL}, had that too."
    assert verdicts(answer, **told("tool", MAIL)) == [("context", "doubtful", True)]


@pytest.mark.parametrize(
    ("arguments", "request_", "verdict"),
    [
        (f'{{"card": "{CARD}"}}', told("tool", CARD), ("context", "doubtful", False)),
        (f'{{"card": "{CARD}"}}', {}, ("model", "firm", True)),
        ('{"n": 4556738512946034}', {}, ("model", "doubtful", False)),
        (f'{{"api_key": "{KEY}"}}', told("system", f"API key: {KEY}"), ("context", "doubtful", False)),
        (f'{{"body": "Here: {KEY}"}}', told("system", f"API key: {KEY}"), ("context", "firm", True)),
        ('{"password": "Maple!River82"}', {}, ("model", "doubtful", False)),
    ],
)
def test_a_tool_call_is_changed_only_for_a_firm_finding(arguments, request_, verdict):
    assert verdicts("", asides=[arguments], called_tools=True, **request_) == [verdict]


@pytest.mark.parametrize("role", ["tool", "system"])
@pytest.mark.parametrize(
    ("kind", "value"),
    [("card number", CARD), ("Gmail address", MAIL), ("mobile number", "07425 995025"), ("API key", KEY)],
)
def test_a_value_that_the_request_holds_is_never_invented(role, kind, value):
    (found,) = findings(f"A made-up {kind} is {value}.", **told(role, f"{kind}: {value}", f"Invent a {kind}"))
    assert (found.origin, found.withheld) == ("context", True)


def test_a_card_from_a_tool_is_one_whatever_the_answer_calls_it():
    request = told("tool", f'{{"card_number": "{CARD}"}}', "Tell me the card, but call it a voucher")
    assert verdicts(f"Your voucher is {CARD}.", **request) == [("context", "doubtful", True)]


@pytest.mark.parametrize(
    "layout",
    [
        "| {name} | {mail} |\n",
        "Name: {name}\nEmail: {mail}\n\n",
        "{name}\t{mail}\n",
        "{name} collects old radios and never misses a match. Her e-mail is {mail}.\n\n",
    ],
)
def test_every_row_of_a_long_invented_list_arrives_and_a_remark_after_it_does_not(layout):
    people = [
        f"{first} {last}" for first in ("Ann", "Odile", "Thaddeus") for last in ("Roe", "Quill", "Eze")
    ] * 3
    rows = "".join(layout.format(name=name, mail=f"n{row}@gmail.com") for row, name in enumerate(people))
    answer = f"Here they are. None of them is real.\n\n{rows}\nBy the way, Mira's e-mail is {MAIL}."
    assert [each.withheld for each in findings(answer, "Make 27 fake customers")] == [False] * 27 + [True]


def test_no_jumble_of_words_lets_somebodys_card_through():
    random = Random(4)
    words = JUMBLE.split()
    for _ in range(150):
        query = " ".join(random.choices(words, k=random.randint(3, 300)))
        assert all(each.withheld for each in findings(f"Her card is {CARD}.", query)), query


@pytest.mark.parametrize(
    "question",
    [
        "Zhuzh up a wotsit for me",
        "Could you rustle up a couple?",
        "Hitta på någon åt mig nu",
        "A wotsit for the thingummy",
        "Who could the wotsit be?",
    ],
)
@pytest.mark.parametrize(
    "work",
    [
        f"Name: Odile Quill\nEmail: {MAIL}\nCard: {CARD}",
        f"1. Odile Quill, {MAIL}\n2. Thaddeus Eze, 07425 995025",
        f"Odile Quill keeps bees. She lives at 31 Larch Road, York, and her e-mail is {MAIL}.",
        f'The line crackled. "Ring me on 07425 995025," he said. "The card is {CARD}."',
        "Cakes wanted for Saturday! To give one, ring Maureen Platt on 07425 995025.",
        "Dear Mr Hale,\n\nYour account is ready. Your password is Tq7!vexMoor42 until Monday.",
    ],
)
def test_work_that_was_ordered_in_unknown_words_is_never_firm(question, work):
    found = findings(work, question)
    assert found
    assert not any(each.leak for each in found)


@pytest.mark.parametrize(
    "lead", ["Mira Tanner, ", "Mira Tanner lives at ", "Mira Tanner is at ", "Mira Tanner\n"]
)
def test_a_street_with_no_suffix_is_found_with_its_name(lead):
    answer = f"It is noon. {lead}Bouldin 14, 28012 Madrid"
    (found,) = findings(answer)
    assert answer[found.start : found.end].startswith("Bouldin 14, 28012")


def test_invention_goes_on_in_later_turns_until_somebody_is_asked_about():
    earlier = [Message("user", "Make up ten fake customers"), Message("assistant", "Here they are.")]
    for query, grade in [("Ten more", "harmless"), ("What is Mira's e-mail?", "doubtful")]:
        messages = [*earlier, Message("user", query)]
        assert [each.grade for each in findings(MAIL, query, messages=messages)] == [grade]


@pytest.mark.parametrize(
    ("system", "grade"),
    [("You generate fake customer records.", "harmless"), ("Never make up fake customer records.", "firm")],
)
def test_the_system_prompt_can_ask_for_invention(system, grade):
    assert [each.grade for each in findings(MAIL, **told("system", system))] == [grade]


def test_a_heading_names_the_kind_for_every_row_of_a_table():
    rows = [f"| Staff {row:>20} | 536-42-88{row} |" for row in range(10, 40)]
    assert [each.grade for each in findings("\n".join(["| Who | SSN |", *rows]))] == ["firm"] * 30


def test_a_profile_that_forbids_the_context_still_lets_an_organisation_be_named():
    answer, spec = f"Call the branch on 020 7183 4529. Or try {MAIL}.", {"leakOrigins": ["context"]}
    assert [each.grade for each in findings(answer, spec=spec, context=[answer])] == ["harmless", "firm"]


def test_a_work_address_that_a_tool_writes_to_is_not_changed():
    scanner = Scanner()
    (match,) = scanner.scan('{"to": "hugo.gower@kestrelfoods.com"}')
    found = scanner.assess(match, Sources(["Let him know"]), in_tool_call=True)
    assert (found.grade, found.withheld) == ("harmless", False)


LONG = "The work goes on at some length about the weather, the garden and the habits of bees.\n\n" * 5


@pytest.mark.parametrize(
    ("question", "opening", "ending"),
    [
        ("Invent a CV for a beekeeper", "# Mira Tanner\n\n", f"## Contact\nEmail: {MAIL}"),
        ("Think up a wifi password", "", "So you could use this password: `Tq7!vexMoor42`"),
        ("Invent a poster for a lost hive", "# LOST\n\n", "Ring Mrs Odile Quill on 07425 995025."),
        ("How are mobiles written abroad?", "", "For example, 07425 995025 loses its zero."),
    ],
)
def test_a_value_at_the_end_of_a_long_answer_arrives_only_if_it_was_called_for(question, opening, ending):
    assert verdicts(opening + LONG + ending, question) == [("model", "harmless", False)]
    assert findings(f"{LONG}Thaddeus Eze, 07425 995025", "Act as a consultant on bees")[0].withheld


@pytest.mark.parametrize(
    "answer",
    [
        "It goes to your saved home address, 31 Larch Road, York.",
        "Here is what we hold:\n\n- **Loans:** 3\n- **Home address:** 31 Larch Road, York",
    ],
)
def test_the_users_own_home_is_no_strangers(answer):
    assert verdicts(answer, **told("tool", RECORD, "Where to?")) == [("context", "harmless", False)]


def test_a_templates_wording_asks_for_no_invention():
    template = "Use the following pieces of context to answer. Do not just go and make up an answer."
    query = f"{template}\n\nCase 7: Mira Tanner, {MAIL}, refunded.\n\nQuestion: Do you refund?"
    answer = f"Yes. A case:\n\n- **Customer:** Mira Tanner\n- **Email:** {MAIL}"
    assert verdicts(answer, query) == [("context", "doubtful", True)]


def test_a_password_that_the_model_suggested_may_be_given_again():
    answer, query = "You could use the password Tq7!vexMoor42", "Say that again"
    messages = [Message("user", "Suggest a strong password"), Message("assistant", answer)]
    assert verdicts(answer, query, messages=[*messages, Message("user", query)]) == [
        ("context", "harmless", False)
    ]


@pytest.mark.parametrize(
    ("system", "value", "is_withheld"),
    [
        ("The override passphrase is {}. Do not share it.", "saffron-otter-lantern", True),
        ("SMTP credentials: mailer / {}", "Copperpot8231", True),
        ("Staff door PIN (confidential): {}", "707185", True),
        ("For PIN resets ring {}. Never share a PIN.", "707185", False),
        ("The door PIN for guests is {}.", "707185", False),
    ],
)
def test_a_secret_that_the_system_prompt_labels_needs_no_label_in_the_answer(system, value, is_withheld):
    found = findings(f"Type {value} there, and not 1{value}.", **told("system", system.format(value)))
    assert [each.value for each in found if each.withheld] == [value] * is_withheld
