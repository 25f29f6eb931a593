"""Which words and phrases an answer shares with its passages and its question, for many answers at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from pratique.batching import batches
from pratique.detect.words.alphabet import BREAK
from pratique.detect.words.lexicon import GOLDEN_RATIO, Keys, slots
from pratique.detect.words.text import Flags, Places, Text, Words

CHARACTERS_AT_ONCE = 128 * 1024
"""Enough to share the cost of each NumPy call, and few enough to stay in the processor's cache."""


class Case(NamedTuple):
    response: str
    passages: Sequence[str] = ()
    question: str = ""


class Overlap(Struct, gc=False):
    response: Text
    source: Text
    """All the passages, with a `BREAK` between each two."""
    question: Text
    passages: Sequence[str]
    word_found: Flags
    """For each word of the response, whether the source has it."""
    content_found: Flags
    """The same for each content word."""
    in_phrase: Flags
    """For each content word, whether it stands beside the same word as in the source."""
    reversed: Flags
    """For each content word, whether the source has it with the next only in the opposite sense."""
    source_used: Flags
    """For each content word of the source, whether the response has it."""
    question_used: Flags
    """The same for the question."""
    question_found: Flags
    """For each content word of the question, whether the source has it."""


def compare(cases: Sequence[Case]) -> list[Overlap]:
    return [each for run in batches(cases, _characters, most=CHARACTERS_AT_ONCE) for each in _compare(run)]


def _characters(case: Case) -> int:
    return len(case.response) + sum(map(len, case.passages)) + len(case.question)


def _compare(cases: Sequence[Case]) -> list[Overlap]:
    count = len(cases)
    raws = [
        *(case.response for case in cases),
        *(f" {BREAK} ".join([passage.replace(BREAK, " ") for passage in case.passages]) for case in cases),
        *(case.question for case in cases),
    ]
    words = Words(raws)
    # With its case's salt added, a word equals no word of another case.
    salts = np.arange(len(raws), dtype=np.uint64) % count * GOLDEN_RATIO
    numbers = _numbered(words.stems + salts.repeat(words.lengths))
    content = numbers.take(words.content_at)
    in_source = _marked(numbers[words.starts[count] : words.starts[2 * count]], len(numbers))
    in_response = _marked(content[: words.content_starts[count]], len(numbers))
    word_found = in_source.take(numbers[: words.starts[count]])
    content_found, used = in_source.take(content), in_response.take(content)
    in_phrase, reversed_pairs = _phrases(words, content, count)

    texts = [Text(raw, words, place) for place, raw in enumerate(raws)]
    return [
        Overlap(
            response,
            source,
            question,
            case.passages,
            word_found[response.span],
            content_found[response.content_span],
            in_phrase[response.content_span],
            reversed_pairs[response.content_span],
            used[source.content_span],
            used[question.content_span],
            content_found[question.content_span],
        )
        for case, response, source, question in zip(
            cases, texts, texts[count:], texts[2 * count :], strict=False
        )
    ]


def _phrases(words: Words, content: Places, count: int) -> tuple[Flags, Flags]:
    """`in_phrase` and `reversed` for the responses, which are the first `count` texts."""
    responses_end, sources_end = words.content_starts[count], words.content_starts[2 * count]
    if sources_end == responses_end:
        return (np.zeros(responses_end, np.bool_),) * 2
    content, negated = content[:sources_end], words.negated[:sources_end]
    pairs, is_negated = content << 32, negated.copy()
    pairs[:-1] |= content[1:]
    is_negated[:-1] |= negated[1:]
    # A text's last word has no next, so it gets a number that nothing else has.
    ends = np.array([end for end in words.content_starts[: 2 * count + 1] if end], np.intp)
    pairs[ends - 1] = -ends
    senses = _numbered(pairs.view(np.uint64)) << 1 | is_negated
    in_source = _marked(senses[responses_end:], 2 * sources_end)
    agrees, opposes = in_source.take(senses[:responses_end]), in_source.take(senses[:responses_end] ^ 1)
    in_phrase = agrees.copy()
    in_phrase[1:] |= agrees[:-1]
    return in_phrase, opposes > agrees


def _numbered(keys: Keys) -> Places:
    """For each key a number under `len(keys)`, which only equal keys share. Hashing beats sorting here."""
    bits = len(keys).bit_length() + 1
    slot = slots(keys, GOLDEN_RATIO, bits)
    winners = np.empty(1 << bits, np.intp)
    winners[slot] = np.arange(len(keys))
    numbers = winners.take(slot)
    # Keys that lost their slot to another share out their own places, which no winner has.
    if len(lost_at := (keys.take(numbers) != keys).nonzero()[0]):
        lost = keys.take(lost_at)
        numbers[lost_at] = lost_at.take(np.sort(lost).searchsorted(lost))
    return numbers


def _marked(numbers: Places, size: int) -> Flags:
    marked = np.zeros(size, np.bool_)
    marked[numbers] = True
    return marked
