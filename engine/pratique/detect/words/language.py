"""Tells a text's language from its script, or else from its function words."""

import re
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pratique.detect.words import lexicon
from pratique.detect.words.alphabet import Spelling

# Scripts that settle the language by themselves. Any kana makes Chinese characters Japanese.
_SCRIPTS = {
    "el": (0x370, 0x400),
    "he": (0x590, 0x600),
    "bn": (0x980, 0xA00),
    "gu": (0xA80, 0xB00),
    "ta": (0xB80, 0xC00),
    "te": (0xC00, 0xC80),
    "kn": (0xC80, 0xD00),
    "ml": (0xD00, 0xD80),
    "th": (0xE00, 0xE80),
    "ja": (0x3040, 0x3100),
    "zh": (0x3400, 0xA000),
    "ko": (0xAC00, 0xD7A4),
}
_SCRIPT_OF = np.zeros(0x10000, np.uint8)
for _number, (_first, _stop) in enumerate(_SCRIPTS.values(), 1):
    _SCRIPT_OF[_first:_stop] = _number

# By entry, a byte for each language. Viewed as wider numbers, eight languages are added at a time.
_VOTES = np.zeros((len(lexicon.KEYS), -(-len(lexicon.LANGUAGES) // 8) * 8), np.uint8)
_VOTES[:, : len(lexicon.LANGUAGES)] = lexicon.ROLES.T != lexicon.CONTENT
_SAMPLE_SIZE = 255
"""As many votes as a byte holds."""
_ABSTAINER = np.zeros(1, np.intp)
_LEAST_VOTES = 2
_LEAST_SHARE = 0.15
_SCRIPT_SHARE = 0.2
_ENGLISH_SPELLING = re.compile(
    r"\b(?:th|wh|every|some|any)[a-z]|[a-z]{2}(?:ing|ous|ship|ness|ly|ful|ed|ght)s?\b"
)
_LEAST_SPELLINGS = 3
_SHORT_TEXT = 200


def identify(entries: NDArray[np.intp], starts: list[int], spellings: list[Spelling]) -> list[str | None]:
    """Takes the lexicon entries of several texts' words, and where each text's begin."""
    samples = [_sample(entries[start:end]) for start, end in pairwise(starts)]
    sizes = [len(sample) for sample in samples]
    ballots = _VOTES.view(np.uint64).take(np.concatenate([*samples, _ABSTAINER]), 0)
    tallies = np.add.reduceat(ballots, [0, *accumulate(sizes[:-1])]).view(np.uint8)
    first, last = tallies.argmax(1).tolist(), (tallies.shape[1] - 1 - tallies[:, ::-1].argmax(1)).tolist()
    return [
        _by_script(spelling.codes) or _by_votes(best, best != also, most, size)
        for spelling, best, also, most, size in zip(
            spellings, first, last, tallies.max(1).tolist(), sizes, strict=True
        )
    ]


def looks_english(text: str) -> bool:
    """By its spelling, for a sentence that has too few function words to vote."""
    is_short = len(text) <= _SHORT_TEXT and text.isascii()
    return is_short and len(_ENGLISH_SPELLING.findall(text.lower())) >= _LEAST_SPELLINGS


def _sample(items: NDArray[Any]) -> NDArray[Any]:
    return items[:: len(items) // _SAMPLE_SIZE + 1]


def _by_votes(best: int, is_tied: bool, most: int, voters: int) -> str | None:
    if not voters or most < max(_LEAST_VOTES, _LEAST_SHARE * voters):
        return None
    language = lexicon.LANGUAGES[best]
    # Among near relatives a tie goes to the first listed, but English is held to stricter measures.
    return None if language == "en" and is_tied else language


def _by_script(codes: NDArray[np.uint16] | None) -> str | None:
    if codes is None:
        return None
    scripts = _SCRIPT_OF.take(_sample(codes))
    if np.count_nonzero(scripts) <= _SCRIPT_SHARE * len(scripts):
        return None
    counts = dict(zip(_SCRIPTS, np.bincount(scripts, minlength=len(_SCRIPTS) + 1)[1:], strict=True))
    return "ja" if counts["ja"] > 0.1 * counts["zh"] else max(counts, key=counts.__getitem__)
