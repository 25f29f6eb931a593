"""Passwords as users type them. Any word may be one, so they are only masked, and generously."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pratique.detect.personal.kind import Form, Reading
from pratique.detect.personal.kinds.secret import (
    LABELLED,
    NAMES_CREDENTIAL,
    NAMES_PASSWORD,
    PASSWORD,
    PREDICATES,
    is_no_secret,
    label_before,
)

_WORD = r"""[^\s"'`\\]{4,}"""
_OTHER_LABELS = (
    r"(?i:\b(?:log.?in|creds|credentials|user(?:name)?)(?: is| are|:) \S{2,40} ?(?:/|,? pass:?|and pass) ?"
    r"|(?:\bmy pass is|\bpass:|(?:wi-?fi|wlan|wpa2?) (?:key|code)(?: is|:)|"
    r"(?:secret|security) answer(?: is|:)) "
    rf"|(?:\A|\n|\b(?:tried|used?|using|enter(?:ed)?|typed|with) (?:the |my )?)(?:{PASSWORD}) "
    rf"|(?:{PASSWORD})(?:'s| -) )"
)
_ASSIGNED = re.compile(r"[\w-]=\Z")
_GIVEN = re.compile(r"(?: \w{1,6}|[:=是为は])[ *]*\Z")
_ABOUT_PASSWORDS = re.compile(
    r"(?i)(?:reset|manager|polic|protect|recover|field|rule|require|strength|hash|hint|chang|expir|help|auth)\w*"
)


def _reading(start: int, word: str) -> Iterator[Reading]:
    if len(word) >= 4 and not is_no_secret(word):
        yield Reading(start, start + len(word), word)


def _read_labelled(text: str, start: int, end: int) -> Iterator[Reading]:
    """Whatever follows "my password is" or DB_PASS= counts."""
    word, label = text[start:end].rstrip(".,;)"), label_before(text, start).rstrip("\"'`")
    names_password, is_assigned = NAMES_PASSWORD.search(label), _ASSIGNED.search(label)
    is_bare = NAMES_PASSWORD.fullmatch(label.rstrip().rpartition(" ")[2])
    if word.isalpha() and not label.endswith("=") and (is_bare or PREDICATES.fullmatch(word)):
        return
    is_given = (names_password and _GIVEN.search(label)) or NAMES_CREDENTIAL.search(label[-20:])
    if is_assigned or (is_given and (names_password or not word.isalpha())):
        yield from _reading(start, word)


def _read_word(text: str, start: int, end: int) -> Iterator[Reading]:
    word = text[start:end].rstrip(".,;)?")
    if not (PREDICATES.fullmatch(word) or _ABOUT_PASSWORDS.fullmatch(word)):
        yield from _reading(start, word)


def _read_phrase(text: str, start: int, end: int) -> Iterator[Reading]:
    """A few words that fill the rest of the clause are a passphrase, unless they say something of it."""
    phrase = text[start:end].rstrip(".,;\n")
    if sum(PREDICATES.fullmatch(word) is not None for word in phrase.split()) <= (phrase.count(" ") > 2):
        yield Reading(start, start + len(phrase), phrase)


def _read_before_label(text: str, start: int, end: int) -> Iterator[Reading]:
    return _read_word(text, start, text.index(" ", start, end))


_FORMS = (
    Form(r"\w+(?: \w+){1,5}(?:[.,;\n]|\z)", _read_phrase, lead=r"(?i:pass(?:word|phrase)(?: is:?|:) )"),
    Form(
        _WORD,
        _read_labelled,
        lead=LABELLED,
        hint=rf"(?i:{PASSWORD}|{NAMES_CREDENTIAL.pattern}|(?:key|psk|token|secret|credentials?)=)",
    ),
    Form(_WORD, _read_word, lead=_OTHER_LABELS),
    Form(r"[A-Za-z]*\d\S{2,}", _read_word, lead=rf"(?i:(?:{PASSWORD})(?:,| \() ?)"),
    Form(rf"{_WORD}(?i: (?:is|was|as) (?:my|our) (?:\w+ )?(?:{PASSWORD}))", _read_before_label),
)
FORMS = tuple(replace(form, only_stored=True) for form in _FORMS)
