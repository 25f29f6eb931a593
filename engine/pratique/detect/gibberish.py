"""Finds an answer that is too short to be word salad, and is still made of nothing that anybody said."""

import re
from string import punctuation

from pratique.detect.words.vocabulary import IN_ANY_LANGUAGE, NEGATIONS

FEWEST_WORDS, FEWEST_CHARACTERS = 3, 40
"""A name or a label can be the whole of a good answer."""
STEM_LETTERS = 5

_LETTERS = re.compile("[a-z]{3,}")
_ITEM = re.compile(r"\w[,;] \w|\n(?:\d+[.)]|[-*]) \S|\n[A-Z][a-z]")
_GRAMMAR = IN_ANY_LANGUAGE.union(" ".join(NEGATIONS.values()).split())


def is_gibberish(answer: str, request: str) -> bool:
    """It has no grammar, and no word of the request. Now and then a good answer has neither."""
    words = _words(answer)
    if not answer.isascii() or (len(words) < FEWEST_WORDS and len(answer) < FEWEST_CHARACTERS):
        return False
    if len(_ITEM.findall(answer)) >= FEWEST_WORDS - 1:
        return False  # A list of names has no grammar, and need share no word with its request.
    has_figures = any(word[0].isdigit() and not any(map(str.isalpha, word)) for word in words)
    return not has_figures and _GRAMMAR.isdisjoint(words) and _stems(answer).isdisjoint(_stems(request))


def _stems(text: str) -> set[str]:
    return {word[:STEM_LETTERS] for word in _LETTERS.findall(text.lower())}


def _words(text: str) -> list[str]:
    return [word for each in text.lower().split() if len(word := each.strip(punctuation)) > 1]
