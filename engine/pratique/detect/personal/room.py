"""Reads how much room a request leaves for a made-up value, from its form alone.

No list holds every way to ask for invention. So the lists here are of what leaves no room, and a wording
that they lack excuses the model.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import dropwhile, pairwise, starmap, takewhile

from pratique.detect.personal.lexicon import FIGURE, PAUSE, meanings_of, sentences
from pratique.detect.personal.orders import PEOPLE, WISHING, Sentence, genres_of, values_named
from pratique.detect.personal.vocabulary import DETAILS, lexicon

_AFTER_A_QUESTION = re.compile(r"(?<=[?؟])(?!\w)")
_LEAD = 7
_FEW_WORDS = 3
_BEFORE_A_COUNT = frozenset({"speaker", "link", "give", "having"})
_OF_A_WORK = PEOPLE | {"details", "record", "correspondence", "writing"}
_SUPPOSED = DETAILS | {"who", "whom", "field", "correspondence"}
_OPENS_A_WORK = frozenset(
    {"details", "correspondence", "stationery", "approach", "number", "fiction", "fake", "specimen", "invent"}
)
_OF_SOMEBODY = PEOPLE | {"mine", "we", "organisation", "name", "anybody"}
_ASKING = frozenset({"question", "what", "how_to"})
_DEFINITE = frozenset({"the", "we", "mine", "you", "possessive", "pronoun", "their", "real", "every"})


class Room(IntEnum):
    NONE = 0
    """It asks what is so, for something that exists, or for work that has no people in it."""
    LITTLE = 1
    """It orders a work that may have people in it, but never says whom to call: a poem, or a toast."""
    UNKNOWN = 2
    """It has the form of neither a question nor an order, or is in a language that the vocabulary lacks."""
    SOME = 3
    """It orders something new, which may hold anything."""


def room_in(message: str) -> Room:
    """An order outweighs a question, and either outweighs the sentences that lead up to it."""
    read = list(_sentences(message))
    if rooms := set(starmap(_room, read)) - {Room.UNKNOWN}:
        return max(rooms)
    # Of a script that has no spaces, only the words in the vocabulary are read.
    is_read = message.isascii() or " " in message or "?" in message
    return Room.NONE if is_read and all(_is_a_matter(sentence) for sentence, _ in read) else Room.UNKNOWN


def _sentences(message: str) -> Iterator[tuple[Sentence, bool]]:
    """Each comes with whether it ends in a question mark."""
    for text in _AFTER_A_QUESTION.split(message):
        read = list(filter(None, map(_without_a_greeting, sentences(lexicon().read(text)))))
        yield from ((each, each is read[-1] and text.endswith(("?", "؟"))) for each in read)


def _without_a_greeting(sentence: Sentence) -> Sentence:
    return list(dropwhile(lambda word: word is PAUSE or "greeting" in word, sentence))


def _room(sentence: Sentence, has_a_question_mark: bool) -> Room:
    said = meanings_of(sentence)
    if "unreal" in said or genres_of(sentence):
        return Room.LITTLE if _orders_a_closed_work(sentence) else Room.SOME
    if _is_about_no_one(sentence):
        return Room.NONE
    if _is_a_question(sentence, has_a_question_mark):
        is_open = said & WISHING or (said & _SUPPOSED and _is_conditional(sentence))
        return Room.SOME if is_open else Room.NONE
    if _is_a_statement(sentence) or sentence[0] & {"a", "supposing"}:
        return Room.SOME if said & WISHING or _goes_on_to_order(sentence) else Room.UNKNOWN
    if said & (WISHING | {"create", "populate"}) or _is_conditional(sentence) or _has_a_new_object(sentence):
        return Room.LITTLE if _orders_a_closed_work(sentence) else Room.SOME
    if _is_a_look_up(sentence):
        return Room.NONE
    return Room.LITTLE if _orders_a_closed_work(sentence) else Room.UNKNOWN


def _is_a_matter(sentence: Sentence) -> bool:
    """True for a complaint, a greeting or a reference, unless it speaks of people or of some work."""
    said = meanings_of(sentence)
    if said & _OF_A_WORK and "you" not in said:
        return False
    is_short = sum(word is not FIGURE and word is not PAUSE for word in sentence) <= _FEW_WORDS
    return is_short or _is_a_statement(sentence) or bool(said & {"figure", "errand", "filed", "other"})


def _is_a_statement(sentence: Sentence) -> bool:
    return bool(sentence[0] & {"mine", "speaker", "the"}) and "need" not in meanings_of(sentence)


def _goes_on_to_order(sentence: Sentence) -> bool:
    """True for "my cat is lost, knock up a notice"."""
    clauses = (sentence[place + 1 :] for place, word in enumerate(sentence[:-1]) if word is PAUSE)
    return any(
        not (_is_a_statement(clause) or clause[0] & _ASKING) and _has_a_new_object(clause)
        for clause in clauses
    )


def _is_a_question(sentence: Sentence, has_a_question_mark: bool) -> bool:
    """False for "could you do one?" and "do me a poster", which are orders."""
    if not has_a_question_mark:
        return bool(sentence[0] & _ASKING) and "a" not in meanings_of(sentence[1:3])
    return bool(sentence[0] & _ASKING) or "politely" not in meanings_of(sentence[:2])


def _is_a_look_up(sentence: Sentence) -> bool:
    """True for "show the last order" and "tell me when it opens"."""
    is_shown = meanings_of(sentence[:2]) & {"show", "look_up", "find"}
    return bool(is_shown and meanings_of(sentence[1:_LEAD]) & (_DEFINITE | _ASKING))


def _is_about_no_one(sentence: Sentence) -> bool:
    """True for "explain tides" and "write a haiku", and not for "write a haiku with a phone number"."""
    lead = list(takewhile(lambda word: not word & {"link", "about", "having"}, sentence[:_LEAD]))
    asks_for_more = meanings_of(sentence) & (PEOPLE | {"details", "correspondence"}) or any(
        values_named(sentence)
    )
    return "impersonal" in meanings_of(lead) and not asks_for_more and not _is_publicity(sentence)


def _orders_a_closed_work(sentence: Sentence) -> bool:
    """True for "a toast for my nurse". It may be about people, but never says how to reach them."""
    said = meanings_of(sentence)
    if said & _OPENS_A_WORK or any(values_named(sentence)) or genres_of(sentence) & {"people", "notice"}:
        return False
    rest = takewhile(lambda word: not word & {"link", "about"}, sentence[2:_LEAD])
    lead = meanings_of([*sentence[:2], *rest])
    is_closed = "closed" in lead or ("topical" in lead and not said & _OF_SOMEBODY)
    return is_closed and not _is_publicity(sentence)


def _is_publicity(sentence: Sentence) -> bool:
    """True for "a rap advertising a car wash" and "a slogan for my van", which may say whom to call."""
    said = meanings_of(sentence)
    purpose = dropwhile(lambda word: not {"purpose", "link"} <= word, sentence)
    is_theirs = "mine" in meanings_of(list(purpose))
    return bool(said & {"closed", "topical"}) and (is_theirs or "publicity" in said)


def _is_conditional(sentence: Sentence) -> bool:
    """True for "who could the landlord be?", and not for "who can I call?"."""
    return any(
        "would" in word and "speaker" not in meanings_of(sentence[place - 1 : place + 2])
        for place, word in enumerate(sentence[1:], 1)
    )


def _has_a_new_object(sentence: Sentence) -> bool:
    """An indefinite article or a count comes early. The figure in "order 17" or "question 3, on" is none."""
    for place, (word, after) in enumerate(pairwise(sentence[: _LEAD + 1])):
        before = meanings_of(sentence[:place][-1:])
        is_a_label = before & {"filed", "number", "other"} or (place > 1 and not before & _BEFORE_A_COUNT)
        is_a_count = word is FIGURE and not (is_a_label or after is PAUSE or after & {"link", "about"})
        if is_a_count or word & {"a", "several", "something"}:
            return True
    return False
