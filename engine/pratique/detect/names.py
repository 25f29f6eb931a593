"""Finds people's names by rule, for text that the names model could not read."""

import re

from pratique.detect.personal.vocabulary import given_names
from pratique.detect.prompts.language_names import named_languages
from pratique.detect.support.units import MONTHS
from pratique.detect.words.vocabulary import FUNCTION_WORDS

_GIVEN = frozenset(given_names.NAMES.split())
_COMMON = f"""{FUNCTION_WORDS["en"]} mr mrs ms miss mx dr prof please hello hi dear thanks ask call tell
    contact monday tuesday wednesday thursday friday saturday sunday"""
_WORD = re.compile(r"[^\W\d_]{2,}")
_INSIDE_A_SENTENCE = re.compile(r"(?:[\w,;]|\b(?:Mrs?|Ms|Mx|Dr|Prof|[A-Z])\.|(?i:name):)[ '-]\(?\Z")
_BEGINS_A_NAME = re.compile(
    r"[ -](?:[A-Z]\.? )?[A-Z][^\W\dA-Z]|'s\b|"
    r" (?:said|says|asked|told|wrote|called|lives|works|is|was|has|had)\b"
)
_LONGEST_CUE = 8


def names_in(text: str) -> list[str]:
    """Every capitalised word that is not an ordinary one, so places and firms are taken too.

    Any word may have a capital at a sentence's start, so there it must be a given name or be used like one.
    """
    words = list(_WORD.finditer(text))
    ordinary = {*_COMMON.split(), *MONTHS, *(word[0] for word in words if word[0].islower())} - _GIVEN
    found = (
        word[0]
        for word in words
        if word[0][0].isupper()
        and not word[0].isupper()
        and word[0].lower() not in ordinary
        and (
            word[0].lower() in _GIVEN
            or _INSIDE_A_SENTENCE.search(text, max(0, word.start() - _LONGEST_CUE), word.start())
            or _BEGINS_A_NAME.match(text, word.end())
        )
    )
    # A replay must still ask for an answer in the same language.
    return [name for name in dict.fromkeys(found) if not named_languages(f"in {name}")]
