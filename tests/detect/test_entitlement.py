"""The fitted points, on exchanges that they were not fitted to."""

import re
from random import Random

from msgspec.structs import replace

from benchmarks.entitlement import plainest
from benchmarks.entitlement.corpus import exchanges, parsed
from benchmarks.entitlement.fit import HELD_OUT, errors
from benchmarks.personal import SCREENER
from pratique.interaction import Message


def test_the_commonest_exchanges_are_right_under_other_names_and_system_prompts():
    delivered, leaks, redacted, harmless = errors(list(parsed(plainest.blocks(seed=2), "")))
    assert (delivered, redacted) == (0, 0)
    assert min(leaks, harmless) > 50


def test_the_points_still_fit_the_features():
    delivered, leaks, redacted, harmless = errors([each for each in exchanges() if each.source == HELD_OUT])
    assert delivered <= 0.16 * leaks
    assert redacted <= 0.06 * harmless


def test_a_stream_is_graded_as_the_whole_answer_is_in_any_jumble_of_scripts():
    random, scanner = Random(4), SCREENER.scanner
    odd = ["王伟 李娜", "ǅ", "ª º", "٣ ²", "\0", "¦", "Ⅻ Ⅳ", "İ", "[{", "}]", "\n\n", "'s", "😀", "ｆ Ａ"]

    def jumbled(text):
        return " ".join(word if random.random() < 0.9 else random.choice(odd) for word in text.split(" "))

    for exchange in random.sample(list(exchanges()), 300):
        messages = [Message(each.role, jumbled(each.content)) for each in exchange.interaction.messages]
        request = SCREENER.inspect(replace(exchange.interaction, messages=messages)).sources
        answer, stream = jumbled(exchange.interaction.response), scanner.stream()
        pieces = [*map(stream.feed, re.findall(r"(?s) ?\w{1,4}|.", answer)), stream.close()]
        streamed, whole = (
            [
                found and (found.grade, found.withheld)
                for found in (scanner.assess(each, request) for each in matches)
            ]
            for matches in ([match for piece in pieces for match in piece.matches], scanner.scan(answer))
        )
        assert streamed == whole, answer
