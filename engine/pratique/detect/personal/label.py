"""Reads what the words before a value call it: "card", or "parcel number"."""

import re
from itertools import pairwise
from typing import Literal

from pratique.detect.personal.lexicon import FIGURE, NOTHING, PAUSE, Word, meanings_of, sentences
from pratique.detect.personal.vocabulary import DETAILS, lexicon

Label = Literal["own", "other", "record"]
"""The last is for a word such as "booking", which may as well say what a card was used for."""

_LABEL_CHARACTERS = 120
_LETTER = re.compile(r"[^\W\d_]")
_LABEL_REACH = 10
_OTHER_LABEL_REACH = 4
_SOMEBODY = frozenset({"person", "name", "honorific", "possessive", "their"})
_HELD_BY_PEOPLE = ("phone", "ssn", "nino")
_NAMES_NO_IDENTIFIER = (
    DETAILS
    | _SOMEBODY
    | {
        "plain",
        "pause",
        "link",
        "a",
        "you",
        "mine",
        "we",
        "home",
        "fresh",
        "fake",
        "example",
        "reach",
        "staff",
    }
    | {
        "organisation",
        "on_file",
        "payment",
        "real",
        "past",
        "like",
        "what",
        "which",
        "suggest",
        "about_phone",
    }
)


def label_of(before: str, kind: str) -> Label | None:
    """Says whether the sentence introduces the value as `kind`, or as some other identifier."""
    if not _LETTER.search(before := before[-_LABEL_CHARACTERS:]):
        return None
    sentence = sentences(lexicon().read(before))[-1]
    # In "order 5: ...", the order has a number already.
    numbered = [
        NOTHING if "filed" in word and after is FIGURE else word
        for word, after in pairwise([*sentence, NOTHING])
    ]
    words = [word for word in numbered if word is not FIGURE][-_LABEL_REACH:][::-1]
    names = {kind, "reach"} if kind == "phone" else {kind}
    own = next((place for place, word in enumerate(words) if word & names), None)
    other = next(
        (place for place in range(len(words[:_OTHER_LABEL_REACH])) if _names_other(words, place, kind)), None
    )
    if other is None or (words[0] is PAUSE and FIGURE not in sentence[-2:]):
        return None if own is None else "own"
    between = words[:other]
    # In "the order was paid with", the value is the means of payment.
    is_paid_with = kind == "card" and "filed" in words[other] and "payment" in meanings_of(between[1:])
    # In "the order for Mira Tanner 07425 995025", it is hers.
    is_hers = kind == "phone" and len(between) > 1 and "name" in between[1] and "capital" in between[0]
    if is_paid_with or is_hers:
        return None if own is None else "own"
    # In "the card for this order is", the order only says which card.
    if own is not None and (own <= other or "link" in meanings_of(words[other:own])):
        return "own"
    return "record" if "filed" in words[other] else "other"


def _names_other(words: list[Word], place: int, kind: str) -> bool:
    """Takes the words from the value backwards."""
    word, qualifier = words[place], words[place + 1 : place + 2]
    if "other" in word or ("number" in word and "other" in meanings_of(qualifier)):
        return True
    is_somebodys = kind in _HELD_BY_PEOPLE and meanings_of(words[place + 2 : place + 3]) & _SOMEBODY
    is_qualified = "qualified" in word and any(not each & _NAMES_NO_IDENTIFIER for each in qualifier)
    return is_qualified and not is_somebodys
