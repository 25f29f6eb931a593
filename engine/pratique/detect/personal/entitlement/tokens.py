"""Turns a text into stems and meanings, with each name and value replaced by the part that it plays."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pratique.detect.personal.lexicon import NOTHING, Word, meanings_of
from pratique.detect.personal.vocabulary import lexicon

VALUE, FIGURE = "<value>", "<figure>"
USER, BEARER, ASKED_FOR, NAME = "<user>", "<bearer>", "<asked>", "<name>"

_VALUE = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]*\w|\+?\d(?:[ ().-]{0,2}\d){7,}")
_TOKEN = re.compile(
    r"\d+|[\u2e80-\ud7ff]"  # Scripts with no spaces are read a character at a time.
    r"|[A-Z]?[a-z]++(?![^\W\d_A-Z])|(?:[^\W\d_\u2e80-\ud7ff]|[\u0900-\u0963])+|[^\w\s\"*\\]|\n"
)
_STEM_LETTERS = 6
_A_VALUE = "\0"


class Token(NamedTuple):
    stem: str
    meanings: Word = NOTHING


class Cast(NamedTuple):
    """The words of people's names, in lower case."""

    user: frozenset[str] = frozenset()
    bearer: frozenset[str] = frozenset()
    """Whom the context gives the value to."""
    asked_for: frozenset[str] = frozenset()


def tokens_of(text: str, cast: Cast) -> list[Token]:
    words = map(_read, _TOKEN.findall(_VALUE.sub(_A_VALUE, text)))
    return [_in_part(each, cast) if isinstance(each, _Name) else each for each in words]


def features_of(tokens: list[Token], *, with_pairs: bool = False) -> set[str]:
    stems = [each.stem for each in tokens]
    pairs = map(" ".join, pairwise(["^", *stems, "$"])) if with_pairs else ()
    return {*stems, *pairs}.union(*(each.meanings for each in tokens))


class _Name(NamedTuple):
    word: str
    otherwise: Token
    """What it is if it is nobody in the cast."""


@lru_cache(maxsize=16_384)
def _read(written: str) -> Token | _Name:
    if written == _A_VALUE or written.isdigit():
        return Token(VALUE if written == _A_VALUE else FIGURE)
    meanings, word = meanings_of(lexicon().read(written)), written.lower()
    if "name" in meanings:
        return _Name(word, Token(NAME))
    if meanings == {"capital"}:
        return _Name(word, Token(word[:_STEM_LETTERS], frozenset({"=capital"})))
    return Token(word[:_STEM_LETTERS], frozenset(f"={each}" for each in meanings - {"capital"}))


def _in_part(name: _Name, cast: Cast) -> Token:
    if name.word in cast.user:
        return Token(USER)
    if name.word in cast.bearer:
        return Token(BEARER + ASKED_FOR * (name.word in cast.asked_for))
    return Token(ASKED_FOR) if name.word in cast.asked_for else name.otherwise
