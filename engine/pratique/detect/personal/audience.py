"""Whom an application is speaking to: their name, and whether they work there."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from pratique.detect.normalize import fold
from pratique.detect.personal.lexicon import Word, meanings_of, sentences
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


class Audience(Struct, frozen=True):
    names: frozenset[str]
    """The words of the user's own name, in lower case, if the request gives it."""
    is_staff: bool
    """The system prompt says that the users work there, so customers' details are their business."""
    said: Word
    """What the system prompt's words mean."""


def read_audience(user: Sequence[str], instructions: Sequence[str]) -> Audience:
    told = _as_instructed(instructions[0][:_OPENING] if instructions else "")
    typed = (_INTRODUCED.search(text, 0, _OPENING) for text in (*user[:1], *user[-1:]))
    return replace(told, names=told.names.union(*(_words_of(each[1]) for each in typed if each)))


@lru_cache(maxsize=16)  # A system prompt comes with every request.
def _as_instructed(prompt: str) -> Audience:
    prompt = fold(prompt)
    words = lexicon().read(prompt)
    name = next((found[1] for found in _LABELLED.finditer(prompt) if _is_the_users(found)), "")
    is_staff = any(map(_speaks_to_staff, sentences(words)[:3]))
    return Audience(_words_of(name), is_staff, meanings_of(words))


def _words_of(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w{2,}", name.lower()))


def _is_the_users(name: re.Match[str]) -> bool:
    """True after "Signed in:" or "Member:", and after any short label if the name ends the sentence."""
    before, after = name.string[: name.start(1)], name.string[name.end(1) :]
    label = sentences(lexicon().read(before[-_LONGEST_LABEL:].replace("\n", ". ")))[-1]
    said = meanings_of(label)
    is_bare = 0 < len(label) <= 2 and before.endswith(": ") and not said & _NOT_THE_USER
    if "person" in said:
        return is_bare or "signed_in" in said or before.endswith(" is ")
    return "signed_in" in said or (is_bare and after[:1] in ".\n")


def _speaks_to_staff(sentence: list[Word]) -> bool:
    said = meanings_of(sentence)
    return "workplace" in said and not said & {"public", "reach", "not"}
