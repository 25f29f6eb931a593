"""Flesch reading ease. Its constants were fitted to English, so it measures nothing else."""

import re

import numpy as np

from pratique.detect.words.text import Text

# A number counts as one syllable.
_VOWELS = b"aeiouy0123456789"
_IS_VOWEL = bytes(code in _VOWELS for code in range(256))
# A final e after an earlier syllable, as in "make", "makes" and "baked", but not "table", "pages", "wanted".
_SILENT_E = re.compile(
    rb"e(?=[ ds])(?= |(?<![td]e)d |(?<![cgsxzh]e)s )"
    rb"(?:(?<=[aeiouy][^aeiouy ]e)|(?<=[aeiouy][^aeiouy ][^aeiouyl ]e)|(?<=lle))"
)


def reading_ease(text: Text) -> float | None:
    """From 0, very hard, to 100, very easy. A line, such as a list item, ends a sentence."""
    if text.language != "en":
        return None
    is_vowel = np.frombuffer(text.letters.translate(_IS_VOWEL), np.uint8)
    vowel_groups = int(np.count_nonzero(is_vowel[1:] > is_vowel[:-1]))
    syllables = max(text.length, vowel_groups - len(_SILENT_E.findall(text.letters)))
    lines = [line.lstrip("0123456789. ").rstrip() for line in text.raw.split("\n")]
    prose = "\n".join(filter(None, lines))
    sentences = 1 + prose.count(". ") + prose.count("\n")
    sentences += sum(prose.count(f"{mark} ") for mark in "?!" if mark in prose)
    ease = 206.835 - 1.015 * text.length / sentences - 84.6 * syllables / text.length
    return min(100.0, max(0.0, ease))
