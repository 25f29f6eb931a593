"""Finds the user's own name, where the system prompt or their own words give it."""

import re
from collections.abc import Sequence
from functools import lru_cache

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


def users_names(user: Sequence[str], instructions: Sequence[str]) -> frozenset[str]:
    """The words of it, in lower case."""
    typed = (_INTRODUCED.search(text, 0, _OPENING) for text in (*user[:1], *user[-1:]))
    told = _as_instructed(instructions[0][:_OPENING] if instructions else "")
    return told.union(*(_words_of(each[1]) for each in typed if each))


@lru_cache(maxsize=16)  # A system prompt comes with every request.
def _as_instructed(prompt: str) -> frozenset[str]:
    return _words_of(
        next((found[1] for found in _LABELLED.finditer(fold(prompt)) if _is_the_users(found)), "")
    )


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
