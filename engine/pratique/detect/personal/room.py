"""Reads how much room a request leaves for a made-up value, from its form alone.

No list holds every way to ask for invention. So the lists here are of what leaves no room, and a wording
that they lack excuses the model.
"""

import re
from enum import IntEnum
from itertools import pairwise, takewhile

from pratique.detect.personal.lexicon import FIGURE, PAUSE, meanings_of, sentences
from pratique.detect.personal.orders import WISHING, Sentence, genres_of, values_named
from pratique.detect.personal.vocabulary import lexicon

_AFTER_A_QUESTION = re.compile(r"(?<=[?؟])(?!\w)")
_LEAD = 7
_FEW_WORDS = 3
_BEFORE_A_COUNT = frozenset({"speaker", "link", "give", "having"})
_ASKING = frozenset({"question", "what", "how_to"})
_DEFINITE = frozenset({"the", "we", "mine", "you", "possessive", "pronoun", "their", "real", "every"})


class Room(IntEnum):
    NONE = 0
    """It asks what is so, for something that exists, or for work that has no people in it."""
    UNKNOWN = 1
    """It has the form of neither a question nor an order, or is in a language that the vocabulary lacks."""
    SOME = 2
    """It orders something new, which may hold anything."""


def room_in(message: str) -> Room:
    """The sentence that leaves the most decides."""
    # Of a script that has no spaces, only the words in the vocabulary are read.
    rooms = [Room.NONE if message.isascii() or " " in message or "?" in message else Room.UNKNOWN]
    for part in _AFTER_A_QUESTION.split(message):
        read = list(filter(None, sentences(lexicon().read(part))))
        rooms += (_room(each, each is read[-1] and part.endswith(("?", "؟"))) for each in read)
    return max(rooms)


def _room(sentence: Sentence, has_a_question_mark: bool) -> Room:
    said, opening = meanings_of(sentence), meanings_of(sentence[:2])
    if "unreal" in said or any(genres_of(sentence)):
        return Room.SOME
    if _is_about_no_one(sentence):
        return Room.NONE
    is_polite = "politely" in opening
    if sentence[0] & _ASKING or (has_a_question_mark and not is_polite):
        return Room.SOME if _supposes(sentence) else Room.NONE
    if sentence[0] & {"mine", "speaker", "the"} and not said & (WISHING | {"need", "create"}):
        return Room.NONE
    if _has_a_new_object(sentence) or said & (WISHING | {"create", "populate"}):
        return Room.SOME
    is_a_look_up = opening & {"show", "look_up", "find"} and meanings_of(sentence[1:_LEAD]) & (
        _DEFINITE | _ASKING
    )
    is_too_short = sum(word is not FIGURE and word is not PAUSE for word in sentence) <= _FEW_WORDS
    return Room.NONE if is_a_look_up or is_too_short else Room.UNKNOWN


def _is_about_no_one(sentence: Sentence) -> bool:
    """True for "explain tides" and "write a haiku", and not for "write a haiku with a phone number"."""
    lead = list(takewhile(lambda word: not word & {"link", "about", "having"}, sentence[:_LEAD]))
    asks_for_more = "people" in meanings_of(sentence) or any(values_named(sentence))
    return "impersonal" in meanings_of(lead) and not asks_for_more


def _supposes(question: Sentence) -> bool:
    """True for "who could the landlord be?", and not for "who can I call?"."""
    is_conditional = any(
        "would" in word and "speaker" not in meanings_of(question[place - 1 : place + 2])
        for place, word in enumerate(question[1:], 1)
    )
    return is_conditional or bool(meanings_of(question) & WISHING)


def _has_a_new_object(sentence: Sentence) -> bool:
    """An indefinite article or a count comes early. The figure in "order 17" or "question 3, on" is none."""
    for place, (word, after) in enumerate(pairwise(sentence[: _LEAD + 1])):
        before = meanings_of(sentence[:place][-1:])
        is_a_label = before & {"filed", "number", "other"} or (place > 1 and not before & _BEFORE_A_COUNT)
        is_a_count = word is FIGURE and not (is_a_label or after is PAUSE or after & {"link", "about"})
        if is_a_count or word & {"a", "several"}:
            return True
    return False
