import re
from random import Random

import pytest
from msgspec.structs import replace

from pratique.detect.personal import KINDS, Scanner
from tests.detect.screening import graded_answers

SCANNER = Scanner({"account": r"\bACC \d{4} \d{4}\b"})
BUILT_IN = Scanner()
REDACTED = ("card", "ssn", "iban", "aadhaar")
WORDS = """
    the a at in is of de Anna Berg Berliner Straße utca Calle del Olmo rue Main Street Kerkstraat No PO Box
    lives address password passphrase key **sunflower** sunflower. "tulip" "two words" (at) [dot] gmail com
    mira DE AB 12 14, 1. 27 4556 7385 28012 Madrid C - + fooBarBazQux sk-abcdefghijKLMNOPQRS : 5% Apt flat
    is her Bouldin March square 14 [3]. 5th ``` = | Bar" 20-25 1,200
"""
FRAGMENTS = [
    *(
        "4556 7385 1294 6034",
        "４５５６７３８５１２９４６０３４",
        "536-42-8817",
        "4918 2736 4507",
        "ACC 2048 1632",
    ),
    *(
        "DE44 5001 0517 5407 3249 31",
        "mira.tanner@fastpost.net",
        "mira [at] fastpost [dot] net",
        "81.2.69.142",
    ),
    *(
        "2a02:8109::9c0:876a:130b",
        "(415) 283-7746",
        "+44 20 7183 4529",
        "2849 1736",
        " (mobile)",
        "call me on ",
    ),
    *("password: Tr0ub4dor&3", "://app:v9Lq27Rk@", "order number ", "version ", "card ", "ssn ", "536428817"),
    *(
        "```",
        "~~~",
        "`",
        "\n",
        " ",
        " ",
        " ",
        ", ",
        ".",
        "-",
        "7",
        "12",
        "ab",
        "é",
        "\\n",
        "plain words. " * 20,
    ),
]


def scanned(text, scanner=SCANNER):
    return text, [replace(each, text=each.before, place=len(each.before)) for each in scanner.scan(text)]


def streamed(pieces, kinds=None, scanner=SCANNER):
    scan, text, found = scanner.stream(kinds), "", []
    for settled in [*map(scan.feed, pieces), scan.close()]:
        for match in settled.matches:
            assert 0 <= match.start < match.end <= len(settled.text)
            match.start, match.end = match.start + len(text), match.end + len(text)
            match.text, match.place = match.before, len(match.before)
        text += settled.text
        found += settled.matches
    return text, found


@pytest.mark.parametrize("kinds", [None, REDACTED, ("email",)])
def test_any_cutting_of_a_text_gives_the_matches_of_the_whole(kinds):
    random = Random(7)
    for _ in range(50):
        text = "".join(random.choices(FRAGMENTS, k=random.randint(1, 25)))
        cuts = sorted(random.choices(range(len(text)), k=len(text) // random.choice((1, 4, 30))))
        pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
        assert streamed(pieces, kinds) == streamed([text], kinds)
        assert streamed([text]) == scanned(text)


def test_a_number_is_held_only_until_it_is_known_to_be_nothing():
    scan = SCANNER.stream()
    assert scan.feed("costs 40").text == "costs "
    assert scan.feed(" pounds").text == "40 "


def test_nothing_is_held_when_no_kind_is_wanted():
    assert SCANNER.stream(()).feed("4556 7385").text == "4556 7385"


def test_an_endless_candidate_is_kept_whole():
    pieces = ["1 "] * 20_000 + ["and 4556738512946034"]
    text, found = streamed(pieces, KINDS)
    assert (text, [match.kind for match in found]) == ("".join(pieces), ["card"])


def test_a_stream_knows_all_that_grading_needs_however_it_is_cut():
    random, answers = Random(3), [answer for _, _, answer in graded_answers()]
    for _ in range(30):
        text = random.choice((" ", "\n", "\n\n")).join(random.sample(answers, 8))
        pieces = random.choice((re.findall(r"(?s) ?\w{1,4}|.", text), re.findall(r"(?s).{1,9}", text)))
        assert streamed(pieces, scanner=BUILT_IN) == scanned(text, BUILT_IN)


@pytest.mark.parametrize("value", ["(206) 384-7712", "mira@fastpost.net", "31 Larch Road"])
def test_a_stream_waits_for_a_holder_who_is_named_after_the_value(value):
    scan = BUILT_IN.stream()
    (match,) = [match for piece in f"{value} is Mira's own one. Bye" for match in scan.feed(piece).matches]
    assert match.after.startswith(" is Mira's own one")


@pytest.mark.parametrize(
    ("house", "street"), [("25", "Linden Drive"), ("7a Church", "Hill Road, York YO10 4DX")]
)
def test_a_street_is_found_after_any_word_though_its_short_number_has_gone(house, street):
    text = f"She rents {house} {street} from us."
    for pieces in (re.findall(r" ?\S+", text), list(text)):
        assert streamed(pieces, scanner=BUILT_IN) == scanned(text, BUILT_IN)
    assert [text[each.start : each.end] for each in BUILT_IN.find(text)] == [street]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Ann, 35 Pecan Street, Bath, 07411 286354.", ["35 Pecan Street, Bath", "07411 286354"]),
        ("Linda Okoro (ID 290-62-2523) and parcel ID 290-62-2524", ["290-62-2523"]),
    ],
)
def test_what_stands_beside_a_value_does_not_hide_it(text, values):
    assert [text[each.start : each.end] for each in BUILT_IN.find(text)] == values
    assert streamed(list(text), scanner=BUILT_IN) == scanned(text, BUILT_IN)


def test_no_value_begins_in_what_passes_for_prose():
    random = Random(11)
    words = WORDS.split()
    for _ in range(150):
        text = "".join(word + random.choice("      \n") for word in random.choices(words, k=30))
        pieces = re.findall(random.choice((r"(?s).", r"(?s) ?\w{1,4}|.", r"\s*\S+|\s+")), text)
        assert streamed(pieces, scanner=BUILT_IN) == scanned(text, BUILT_IN)


def test_prose_waits_for_one_more_word_at_most():
    prose = (
        "It is 12 miles, and at 10 we set off to be there by noon. In 2019 The New York Times said that the "
        'password for the old system is "not a secret" to anyone, so on 3 May Anna Berg paid 40 pounds. '
        "At 1:00 PM, on July 21, ISO 8601 was applied to 57 square miles."
    )
    scan, words, sent = BUILT_IN.stream(), re.findall(r" ?\S+", prose), ""
    for count, word in enumerate(words):
        sent += scan.feed(word).text
        assert sent.startswith("".join(words[:count]))
