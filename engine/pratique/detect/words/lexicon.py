"""The vocabulary as arrays, so that all of a text's words are looked up at once."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pratique.detect.words.alphabet import spell
from pratique.detect.words.vocabulary import FUNCTION_WORDS, NEGATIONS, NUMBERS

Keys = NDArray[np.uint64]

KEY_BYTES = 8
GOLDEN_RATIO = 0x9E3779B97F4A7C15
LANGUAGES = list(FUNCTION_WORDS)
CONTENT, FUNCTION, NEGATION = range(3)

_SLOT_BITS = 17


@lru_cache(maxsize=4096)
def key(word: str) -> int:
    """A word's first eight letters as a number."""
    return int.from_bytes(spell(word[:KEY_BYTES]), "little")


def slots(keys: Keys, multiplier: int, bits: int) -> NDArray[np.intp]:
    """Hashes each key to a number of so many bits."""
    hashed = keys * multiplier
    hashed >>= 64 - bits
    return hashed.view(np.intp)


def _keys_by_language(words: Mapping[str, str]) -> list[list[int]]:
    return [[key(word) for word in words.get(language, "").split()] for language in LANGUAGES]


_NUMBERS = {key(word): key(str(value)) for word, value in NUMBERS.items()}
_WITH_ROLE = {FUNCTION: _keys_by_language(FUNCTION_WORDS), NEGATION: _keys_by_language(NEGATIONS)}
# Entry 0 stands for every other word.
KEYS = np.array(sorted({0}.union(_NUMBERS, *_WITH_ROLE[FUNCTION], *_WITH_ROLE[NEGATION])), np.uint64)
AS_DIGITS = np.array([_NUMBERS.get(word, 0) for word in KEYS.tolist()], np.uint64)
"""By entry: the key of "7" for "seven", else 0."""


def _perfect_hash() -> tuple[int, NDArray[np.uint16]]:
    multiplier = GOLDEN_RATIO
    while len(set((taken := slots(KEYS, multiplier, _SLOT_BITS)).tolist())) < len(KEYS):
        multiplier = multiplier * GOLDEN_RATIO % 2**64
    table = np.zeros(1 << _SLOT_BITS, np.uint16)
    table[taken] = np.arange(len(KEYS))
    return multiplier, table


_MULTIPLIER, _ENTRY_IN_SLOT = _perfect_hash()


def entries(keys: Keys) -> NDArray[np.intp]:
    found = _ENTRY_IN_SLOT.take(slots(keys, _MULTIPLIER, _SLOT_BITS)).astype(np.intp)
    found *= KEYS.take(found) == keys
    return found


def _role_table() -> NDArray[np.uint8]:
    table = np.full((len(LANGUAGES), len(KEYS)), CONTENT, np.uint8)
    for role, by_language in _WITH_ROLE.items():
        for row, words in zip(table, by_language, strict=True):
            row[entries(np.array(words, np.uint64))] = role
    return table


ROLES = _role_table()
"""By language, then entry."""
_ROW_STARTS: dict[str | None, int] = {language: row * len(KEYS) for row, language in enumerate(LANGUAGES)}


def roles(
    entries: NDArray[np.intp], languages: Sequence[str | None], lengths: NDArray[np.intp]
) -> NDArray[np.uint8]:
    """Of the words of texts that have these languages and lengths. An unknown language is read as English."""
    row_starts = np.array([_ROW_STARTS.get(language, _ROW_STARTS["en"]) for language in languages])
    cells: NDArray[np.intp] = entries + row_starts.repeat(lengths)
    return ROLES.take(cells)
