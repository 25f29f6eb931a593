"""The words that grading goes by, written as `Lexicon` describes. Each kind's file has its own names."""

import re
from functools import cache, lru_cache

from pratique.detect.personal.kinds import AMBIGUOUS, DISTINCTIVE, KINDS
from pratique.detect.personal.lexicon import Lexicon
from pratique.detect.personal.vocabulary import given_names, holders, labels, requests, subjects
from pratique.detect.prompts.mood import GRAMMAR

DETAILS = frozenset({*KINDS, "number", "details"})
"""The meanings of the words that name personal data."""


_LONG_WORD = re.compile(r"\b[^\W\d_]{4,}")
_STEM_LETTERS = 5
# The words with which any value is handed over, whatever the matter in hand.
_NO_TOPIC = DETAILS | {"reach", "plain", "name", "person", "home", "dwells", "aside", "field", "any_matter"}


def stems_of(text: str) -> frozenset[str]:
    """What a text is about, as the beginnings of its telling words."""
    words = (word for word in _LONG_WORD.findall(text) if word.lower() not in GRAMMAR)
    return frozenset(word[:_STEM_LETTERS].lower() for word in words if _is_telling(word))


@lru_cache(maxsize=8192)
def _is_telling(word: str) -> bool:
    return all(meanings.isdisjoint(_NO_TOPIC) for meanings in lexicon().read(word))


@cache
def lexicon() -> Lexicon:
    kinds = {kind.name: kind.words for kind in DISTINCTIVE + AMBIGUOUS}
    words = labels.WORDS | holders.WORDS | requests.WORDS | subjects.WORDS
    return Lexicon(kinds | words | {"name": given_names.NAMES})
