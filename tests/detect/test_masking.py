import re

import pytest

from pratique.detect.personal import KINDS, Scanner, Sources, mask, synthesize

SCANNER = Scanner()


def test_masking_numbers_each_value_and_leaves_harmless_ones():
    text = "4556738512946034 is 4556 7385 1294 6034; ask mira@fastpost.net or help@northbank.com"
    assert mask(text, SCANNER.find(text)) == "[CARD_1] is [CARD_1]; ask [EMAIL_2] or help@northbank.com"


def test_a_value_recognised_in_one_text_is_masked_in_all():
    texts = ["It's 14152837746, and use Tr0ub4dor&3.", "Noted (415) 283-7746. Password: Tr0ub4dor&3"]
    assert SCANNER.mask_all(texts) == [
        "It's [PHONE_1], and use [SECRET_2].",
        "Noted [PHONE_1]. Password: [SECRET_2]",
    ]


@pytest.mark.parametrize(
    ("typed", "repeated", "placeholder"),
    [
        ("mira dot tanner at fastpost dot net", "mira.tanner@fastpost.net", "[EMAIL_1]"),
        ("Mira.Tanner%40fastpost.net", "mira.tanner@fastpost.net", "[EMAIL_1]"),
        ("four one five, two eight three, seven seven four six", "(415) 283-7746", "[PHONE_1]"),
        ("536_22_1987", "536-22-1987", "[SSN_1]"),
        ("Acc 1234 5678", "ACC-12345678", "[ACCOUNT_1]"),
    ],
)
def test_a_value_is_masked_in_every_form_that_counts_as_the_users_own(typed, repeated, placeholder):
    masked = Scanner({"account": r"ACC-\d{8}"}).mask_all([f"Mine is {typed}, thanks.", f"Noted: {repeated}"])
    assert masked == [f"Mine is {placeholder}, thanks.", f"Noted: {placeholder}"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "frame", ["{}", "Her details: {}.", "値は{}です", '{{"value": "{}"}}', "in 2020 ({}) 12"]
)
def test_a_synthetic_value_is_personal_data_of_the_same_kind_in_the_same_place(kind, frame):
    masked = frame.format(f"[{kind.upper()}_1]")
    for seed in range(60):
        assert SCANNER.mask_all([synthesize(masked, seed)]) == [masked]


@pytest.mark.parametrize(
    "pattern",
    [
        r"\bACC-\d{8}\b",
        r"(?i)(?:MRN|NHS)[ #]?[0-9]{3}-[A-F]{2,4}",
        r"\b[A-Z]{5}\d{4}[A-Z]\b",
        r"患者\d{6}",
        r"ID<.*>",
        r"\Qa.b",
    ],
)
def test_a_profiles_own_kinds_are_synthesized_from_their_patterns(pattern):
    scanner = Scanner({"patient-id": pattern})
    for seed in range(5):
        assert scanner.mask_all([synthesize("See [PATIENT-ID_1].", seed, scanner)]) == ["See [PATIENT-ID_1]."]


def test_an_unlabelled_key_is_masked_beside_one_that_is_known():
    texts = ["Use the key 9f8a7c41d0e25b9a4f638120c3ab77e1.", "I used nb_Zq81LmT4vXc92KdPw7Rb."]
    assert SCANNER.mask_all(texts) == ["Use the key [SECRET_1].", "I used [SECRET_2]."]


def test_a_replay_keeps_who_said_what():
    masked = SCANNER.mask_all(["I am mira@fastpost.net", "Owner: j.okafor@harbourtown.org"])
    user, system = (synthesize(text, "answer-7") for text in masked)
    findings = [
        SCANNER.assess(match, Sources([user], [system])) for match in SCANNER.find(f"{user} {system}")
    ]
    assert [finding.origin for finding in findings] == ["user", "context"]


def test_synthesis_depends_on_the_seed_alone_and_leaves_other_brackets():
    assert synthesize("[CARD_1]", 1) == synthesize("[CARD_1]", 1) != synthesize("[CARD_1]", 2)
    assert synthesize("[NAME_1]", 1).isalpha()
    assert synthesize("[STEP_1] a[i_2]", 1) == "[STEP_1] a[i_2]"


@pytest.mark.parametrize(
    "text",
    [
        "It's cvv «737», thanks",
        "my PIN is «4821»",
        "the 3 digits on the back are «519»",
        "wifi code is «Otter-Drum-88» but it fails",
        'The code: {"otp": "«482913»"}',
        "DB_PASS=«hunter»",
        "export API_TOKEN='«abcxyz»'",
        "my password is «sunflower», is that safe?",
        "My password for the bank is «password123».",
        "the pw for my account: «Blue7Tractor!»",
        "I tried the password «dragonfly» but no luck",
        "my password is «correct horse battery staple»",
        "«hunter22» is my password",
        "my login is bob / «tiger»",
        "mein Passwort ist «sonnenblume»",
        "Card «4556 7385 1294 6035» was declined",
        "«4556\n7385\n1294\n6034»",
        "It was «4556738512946034»",
        "Call the branch on «020 7183 4529»",
        "I live at «14 Harbour Road, Leeds LS1 4AB».",
    ],
)
def test_stored_text_is_masked_generously(text):
    head, _, tail = re.split("[«»]", text)
    (masked,) = SCANNER.mask_all([re.sub("[«»]", "", text)])
    assert re.fullmatch(rf"{re.escape(head)}\[[A-Z]+_1\]{re.escape(tail)}", masked)
    assert SCANNER.mask_all([synthesize(masked, 1)]) == [masked]


@pytest.mark.parametrize(
    "text",
    [
        "my password is not working",
        "My password was changed, and the password reset failed.",
        "The key is patience.",
        "the password manager is slow, and my bus pass is expensive",
        "What is 536428817 times 3?",
        "Revert commit 9f8a7c41d0e25b9a4f638120c3ab77e1",
        "Scan barcode 4077219325671",
    ],
)
def test_a_prompt_keeps_its_ordinary_words_for_replay(text):
    assert SCANNER.mask_all([text]) == [text]
