"""What defines a kind of personal data, and the checks that several kinds share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from random import Random
from typing import Literal, NamedTuple

_NAME = r"[A-Z][A-Za-zÀ-ÿ']*"

LOOKBEHIND = 200
"""What a value is rests on no words further before it than this."""
MEMORY = 1000
"""Whose it is rests on none further than this, since a stream keeps no more."""

WORD_START = r"(?:\b|_|\\[nrt])"
"""Begins a shape. Tool calls are JSON text, in which a line break is two characters."""
MARKUP = r"(?:[*_`~\\]|&#?\w+;|</?[a-z]+>)"
"""What Markdown and HTML put between the groups of a number without hiding it from a reader."""
JOINED = r"[A-Za-z0-9%]|[-.]\d|[-_][0-9a-f]{2}"
"""What makes the digits before it part of a word, a decimal or a UUID."""
PREDICATE = (
    rf" (?:is(?: where)?|belongs to) (?:her|his|our|the|{_NAME})(?: [A-Za-zÀ-ÿ']+){{0,3}}"
    rf"| (?:and ask for|to reach|to speak to) {_NAME}| \({_NAME}(?: {_NAME})?\)"
)
"""The few words after a contact that can say whose it is."""
LOGIN = (
    r"\b(?:log|sign)(?:g?ing|g?ed)? ?[io]n (?:as [^\s]+ )?(?:with|using) (?:[^\s]+ (?:/|and) )?"
    r"|\b(?:login(?: is|:)|credentials(?: are|:)) [\w.@-]+(?::| / )|\bpass ?code(?: is|:) "
)
"""The words before a password that say what it is for, without calling it one."""

_MARKUP = re.compile(MARKUP)
_NOT_DIGITS = re.compile(r"\D+")
_JOINED_BEFORE = re.compile(r"(?:(?<!\\)[A-Za-z]|[0-9+$€£₹]|\d\.|(?:\d|[0-9a-f]{4})-|\S/|[A-Za-z0-9]_)\Z")
_JOINED_AFTER = re.compile(JOINED)

Category = Literal["secret", "card", "identifier", "contact"]
"""The kinds of one category are graded alike."""


class Certainty(IntEnum):
    """How sure it is that a value is of its kind. The words before it and the request can change that."""

    ECHO = 0
    """It counts only if the request holds the same value, clearly of this kind."""
    FAINT = 1
    """It also counts if the words before it name the kind."""
    POSSIBLE = 2
    """It also counts if the user asked for this kind."""
    LIKELY = 3
    """It has the kind's checksum or layout, as some other identifiers do."""
    CLEAR = 4
    """It is of the kind, unless it is introduced as something else."""
    CERTAIN = 5


class Reading(NamedTuple):
    start: int
    end: int
    value: str
    """The same however the value was formatted."""
    certainty: Certainty = Certainty.CERTAIN
    harmless: bool = False
    private: bool | None = None
    """The value itself looks like one person's own, as a mobile number does. `None` if it does not tell."""


@dataclass(frozen=True)
class Form:
    """One way to write a kind's values. All the patterns are RE2, with no capturing group."""

    shape: str
    """Finds candidates in folded text."""
    read: Callable[[str, int, int], Iterable[Reading]]
    """Gives the real values within the candidate at `text[start:end]`."""
    lead: str = ""
    """What must come just before, in under `LOOKBEHIND` characters. A stream does not hold it back."""
    sequel: str = ""
    """What `read` looks for after a candidate. A stream waits until that is settled."""
    hint: str = ""
    """A simpler pattern that any text with a value matches too. The first pass uses it, for speed."""
    openers: str = ""
    """Plain words that can begin a value of several words, or its lead. A stream looks closer after them."""
    after_names: str = ""
    """Plain words that can make the capitalised word before them part of a value."""
    after_numbers: str = ""
    """Those that can do so for a short number."""
    numbered: str = ""
    """Capitalised words that begin no value, though a number follows them. Any other might."""
    only_stored: bool = False
    """It is too loose to judge an answer by, and is only masked in stored text."""


@dataclass(frozen=True)
class Kind:
    name: str
    category: Category
    forms: tuple[Form, ...]
    invent: Callable[[Random], str]
    """Makes a value that is recognised with no help from the words around it."""
    words: str = ""
    """What people call it, written as `Lexicon` describes."""


def past_escape(text: str, start: int) -> int:
    """Skips what `WORD_START` matched."""
    return start + {"\\": 2, "_": 1}.get(text[start], 0)


def unmarked(text: str) -> str:
    return _MARKUP.sub(lambda markup: " " if markup[0][0] == "&" else "", text)


def digits_of(text: str) -> str:
    return _NOT_DIGITS.sub("", unmarked(text) if "&" in text else text)


def random_digits(random: Random, count: int) -> str:
    return "".join(random.choices("0123456789", k=count))


def made_up_word(random: Random) -> str:
    return "".join(random.choice("bdklmnrstv") + random.choice("aeiou") for _ in range(3))


def in_fours(characters: str) -> str:
    return " ".join(characters[start : start + 4] for start in range(0, len(characters), 4))


def before(text: str, start: int, reach: int = 60) -> str:
    return text[max(0, start - reach) : start].lower()


def stands_alone(text: str, start: int, end: int) -> bool:
    """False for digits that are part of a word, a decimal, an amount, a UUID or a URL's path."""
    return not (
        _JOINED_AFTER.match(text, end, end + 3) or _JOINED_BEFORE.search(text, max(0, start - 5), start)
    )
