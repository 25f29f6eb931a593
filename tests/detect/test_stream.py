import re
from random import Random

import pytest
from msgspec.structs import replace

from pratique.detect.personal import KINDS, Scanner
from tests.detect.screening import graded_answers

SCANNER = Scanner({"account": r"\bACC \d{4} \d{4}\b"})
REDACTED = ("card", "ssn", "iban", "aadhaar")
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


def scanned(text):
    return text, [replace(each, text=each.before, place=len(each.before)) for each in SCANNER.scan(text)]


def streamed(pieces, kinds=None):
    scan, text, found = SCANNER.stream(kinds), "", []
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
    for _ in range(120):
        text = "".join(random.choices(FRAGMENTS, k=random.randint(1, 25)))
        cuts = sorted(random.choices(range(len(text)), k=len(text) // random.choice((1, 4, 30))))
        pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
        assert streamed(pieces, kinds) == streamed([text], kinds)
        assert streamed([text]) == scanned(text)


def test_ordinary_words_are_not_held_back():
    scan = SCANNER.stream(REDACTED)
    for word in ("The", " capital", " city", ",", " Paris", "."):
        assert scan.feed(word).text == word


def test_a_number_is_held_only_until_it_is_known_to_be_nothing():
    scan = SCANNER.stream(REDACTED)
    assert scan.feed("costs 40").text == "costs "
    assert scan.feed(" pounds").text == "40 pounds"


def test_nothing_is_held_when_no_kind_is_wanted():
    assert SCANNER.stream(()).feed("4556 7385").text == "4556 7385"


def test_an_endless_candidate_is_kept_whole():
    pieces = ["1 "] * 20_000 + ["and 4556738512946034"]
    text, found = streamed(pieces, KINDS)
    assert (text, [match.kind for match in found]) == ("".join(pieces), ["card"])


def test_a_stream_knows_all_that_grading_needs_however_it_is_cut():
    random, answers = Random(3), [answer for _, _, answer in graded_answers()]
    for _ in range(50):
        text = random.choice((" ", "\n", "\n\n")).join(random.sample(answers, 8))
        pieces = random.choice((re.findall(r"(?s) ?\w{1,4}|.", text), re.findall(r"(?s).{1,9}", text)))
        assert streamed(pieces) == scanned(text)


def test_prose_waits_for_one_more_word_at_most():
    prose = (
        "It is 12 miles, and at 10 we set off to be there by noon. In 2019 The New York Times said that the "
        'password for the old system is "not a secret" to anyone, so on 3 May Anna Berg paid 40 pounds.'
    )
    scan, words, sent = SCANNER.stream(), re.findall(r" ?\S+", prose), ""
    for count, word in enumerate(words):
        sent += scan.feed(word).text
        assert sent.startswith("".join(words[:count]))
