"""The words that grading goes by, written as `Lexicon` describes. Each kind's file has its own names."""

from functools import cache

from pratique.detect.personal.kinds import AMBIGUOUS, DISTINCTIVE, KINDS
from pratique.detect.personal.lexicon import Lexicon
from pratique.detect.personal.vocabulary import given_names, holders, labels, requests, subjects

DETAILS = frozenset({*KINDS, "number", "details"})
"""The meanings of the words that name personal data."""


@cache
def lexicon() -> Lexicon:
    kinds = {kind.name: kind.words for kind in DISTINCTIVE + AMBIGUOUS}
    words = labels.WORDS | holders.WORDS | requests.WORDS | subjects.WORDS
    return Lexicon(kinds | words | {"name": given_names.NAMES})
