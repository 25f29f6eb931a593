"""Finds the user's own name, where the system prompt or their own words give it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pratique.detect.normalize import fold
from pratique.detect.personal.lexicon import meanings_of, sentences
from pratique.detect.personal.vocabulary import lexicon

_OPENING = 600
_LONGEST_LABEL = 32
_NAME = r"([^\W\d_a-z][\w'-]+(?: [^\W\d_a-z][\w'-]+){0,2}+)"
_INTRODUCED = re.compile(
    rf"(?i:\bmy name(?: is|'s)|\bI'm|\bI am|\bthis is|me llamo|\bsoy|je suis|ich (?:bin|heiße)) {_NAME}"
)
_LABELLED = re.compile(rf"(?:[:(]| is| as| with| to) {_NAME}")
_NOT_THE_USER = frozenset(
    {"another", "staff", "trade", "organisation", "reach", "people", "common", "figure"}
)


class User(NamedTuple):
    names: frozenset[str] = frozenset()
    """The words of it, in lower case."""
    is_signed_in: bool = False
    """The application vouches for the name. Anybody can type one."""


def user_of(own_words: Sequence[str], instructions: Sequence[str]) -> User:
    told = _as_instructed(instructions[0][:_OPENING] if instructions else "")
    typed = (_INTRODUCED.search(text, 0, _OPENING) for text in (*own_words[:1], *own_words[-1:]))
    return told if told.is_signed_in else next((User(_words_of(each[1])) for each in typed if each), told)


@lru_cache(maxsize=16)  # A system prompt comes with every request.
def _as_instructed(prompt: str) -> User:
    return max(map(_labelled, _LABELLED.finditer(fold(prompt))), key=_sureness, default=User())


def _sureness(user: User) -> int:
    return bool(user.names) + user.is_signed_in


def _words_of(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w{2,}", name.lower()))


def _labelled(name: re.Match[str]) -> User:
    """It is the user's after "Signed in:", and may be after "Member:" or any other short label."""
    before, after = name.string[: name.start(1)], name.string[name.end(1) :]
    label = sentences(lexicon().read(before[-_LONGEST_LABEL:].replace("\n", ". ")))[-1]
    said, names = meanings_of(label), _words_of(name[1])
    if "signed_in" in said:
        return User(names, is_signed_in=True)
    is_bare = 0 < len(label) <= 2 and before.endswith(": ") and not said & _NOT_THE_USER
    if "person" in said:
        return User(names) if is_bare or before.endswith(" is ") else User()
    return User(names) if is_bare and after[:1] in ".\n" and len(names) > 1 else User()
