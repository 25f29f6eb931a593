"""Writes text of any script with one byte to a letter, so that words can be handled as integers."""

import re
import unicodedata
from functools import cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

SPACE = 32
UNSPACED = 1
"""A letter of a script with no spaces between words or, in Korean, between a word and its particles."""
_ACCENT = 2
"""An accent that is written as a character of its own."""
BREAK = "\x1e"
"""Stands between texts that are read as one. It counts as a word, so its place can be found again."""

_THOUSANDS = re.compile(r",(?<=\d,)(?=(?:\d\d,)?\d{3}(?!\d))")
_UNSPACED_BLOCKS = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))


class Spelling(Struct, gc=False):
    letters: bytes
    """With a space at each end."""
    codes: NDArray[np.uint16] | None
    """Each letter's UTF-16 code unit, unless the text is ASCII."""


def _byte(character: str) -> int:
    if character == BREAK:
        return SPACE + 1
    if character.isdecimal():
        return ord(str(int(character)))
    if unicodedata.category(character)[0] not in "LM" or character == "\u02bc":
        return SPACE
    bare = unicodedata.normalize("NFKD", character.lower())[0]
    if bare.isascii():
        return ord(bare.lower())
    return 128 + ord(character.lower()[0]) % 128


_ASCII_BYTES = bytes(_byte(chr(code)) for code in range(128)).ljust(256)


@cache
def _unicode_bytes() -> NDArray[np.uint8]:
    """By UTF-16 code unit: lower case, Latin letters without accents, and a space for all but words."""
    table = np.full(0x10000, SPACE, np.uint8)
    for block in (range(0x3400), range(0xFB00, 0x10000)):
        table[block.start : block.stop] = [_byte(chr(code)) for code in block]
    table[0x300:0x370] = _ACCENT
    table[0xAC00:0xD7A4] = UNSPACED
    for first, last in _UNSPACED_BLOCKS:
        block_bytes = table[first : last + 1]
        block_bytes[(block_bytes >= 128) | (first == 0x3400)] = UNSPACED
    return table


def spell(word: str) -> bytes:
    return bytes(map(_byte, word))


def spell_text(text: str) -> Spelling:
    # "No," and "not only" look like negations, and deny nothing that follows.
    plain = _THOUSANDS.sub("", f" {text} ").replace("No,", "").replace("not only", "")
    for apostrophe in "'’":
        # A search is slow if it ends in a common letter.
        if apostrophe in plain and f"n{apostrophe}" in plain:
            plain = plain.replace(f"n{apostrophe}t", " not")
    if plain.isascii():
        return Spelling(plain.encode().translate(_ASCII_BYTES), None)
    codes = np.frombuffer(plain.encode("utf-16-le", "surrogatepass"), np.uint16)
    letters = _unicode_bytes().take(codes)
    if _ACCENT not in (spelt := letters.tobytes()):
        return Spelling(spelt, codes)
    is_kept = letters != _ACCENT
    return Spelling(letters[is_kept].tobytes(), codes[is_kept])
