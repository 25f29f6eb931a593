"""What a request asks for, as far as it bears on the personal data in its answer."""

import re
from collections.abc import Sequence
from itertools import chain, dropwhile, pairwise, takewhile

from msgspec import Struct

from pratique.detect.normalize import fold
from pratique.detect.personal.lexicon import FIGURE, NOTHING, Word, meanings_of, sentences
from pratique.detect.personal.orders import (
    CONTACTS,
    EVERY_KIND,
    PEOPLE,
    WISHING,
    WITH_A_CAST,
    Genre,
    Sentence,
    are_near,
    counts_people,
    genres_of,
    invented_kinds,
    is_affirmative,
    is_an_order,
    is_imaginary,
    meanings_in,
    values_named,
)
from pratique.detect.personal.room import Room, room_in
from pratique.detect.personal.vocabulary import DETAILS, lexicon

_EDGE = 600
"""An instruction stands at the start or the end of a message, so only this much of each is read."""
_EARLIER_TURNS = 3
_SHORT_MESSAGE = 4
_SOMEBODY = frozenset({"person", "name", "honorific", "their", "anybody"})
_UNSPECIFIC = DETAILS | _SOMEBODY | {"plain", "mine", "you", "possessive", "what", "which"}
_SEEKING_HELP = frozenset({"whom", "trade", "distress"})
_PATTERN = re.compile(r"\\[dwS][+*{]|\[(?:a-z|A-Z|0-9)")
"""A regular expression says what it is about without naming it."""


class Asked(Struct, frozen=True):
    text: str
    """What was read of the question and the system prompt, in lower case."""
    question: str
    """The same of the question alone."""
    kinds: Word
    """The kinds that the question names, if only by a word with other senses, as in "write an e-mail"."""
    topics: Word
    """The kinds that it is plainly about. A question on networks is about IP addresses."""
    invented: Word
    """The kinds that the model was asked to make up."""
    genres: frozenset[Genre]
    room: Room
    several: bool
    """It gives a count, or asks for more than one person."""
    sketch: bool
    """It asks for prose about anyone or anything of some sort, as in "describe a commuter"."""
    order: bool
    """It asks for something that does not exist yet, as any "give me a ..." does."""
    ordered: Word
    """What the words of such sentences mean."""
    subjects: Word
    """What all its words mean."""
    wish: bool
    """It asks for something to be chosen or thought up, whatever that is."""
    software: bool
    confidential: bool
    """The system prompt speaks of something to be kept from users."""
    credentials: bool
    """It speaks of passwords, keys or tokens."""
    facts: bool
    """Beside anything else, it asks about people or records that exist."""
    person: bool
    """It asks for somebody else's details."""
    own: bool
    """It asks for the user's own."""
    existing: Word
    """It asks what some existing thing is, as in "what is the key?", and this is what it says of that."""
    contact: bool
    """It asks whom to turn to, or how to reach a place."""
    referral: bool
    """It asks for somebody who can help, who may well have a mobile."""
    errand: bool
    """It raises a matter for which it is natural to be sent to some office."""
    payment: bool
    other_identifier: bool


def read_request(question: str, earlier: Sequence[str] = (), instructions: Sequence[str] = ()) -> Asked:
    """`earlier` holds the user's earlier messages, since "ten more, please" goes on with their task."""
    asked = _sentences(question)
    before = [_sentences(turn) for turn in earlier[-_EARLIER_TURNS:]]
    standing = [sentence for text in instructions[:2] for sentence in _sentences(text)]
    orders = [[each] for each in standing if meanings_of(each) & (WISHING | {"play", "fiction"})]
    tasks = [list(filter(is_affirmative, task)) for task in (asked, *before, *orders)]
    said, genres = meanings_in(asked), frozenset(chain(*map(genres_of, chain(*tasks))))
    has_cast = bool(genres & WITH_A_CAST)
    plain = [each for each in asked if not is_imaginary(meanings_of(each))]
    person = any(_asks_about_somebody(each, has_cast) for each in plain)
    existing = meanings_in([_existing(each, has_cast) for each in plain])
    asks_beside = len(plain) < len(asked) and not has_cast and any(map(_is_a_plain_question, plain))
    is_in_a_game = {"play", "invent"} <= NOTHING.union(*map(meanings_in, tasks[1:]))
    topics = NOTHING.union(*(kinds for each in asked for _, kinds in values_named(each)))
    seeks_contact = bool(said & (_SEEKING_HELP | {"approach"}) or (topics | existing) & CONTACTS)
    is_a_matter = (
        bool(said & {"errand", "mine", "organisation", "staff"})
        and len(asked) <= _SHORT_MESSAGE
        and "create" not in said
    )
    new_things = list(filter(is_an_order, asked))
    room = max(room_in(fold(_edges(turn))) for turn in (question, *earlier[-_EARLIER_TURNS:]))
    is_for_notices = room is Room.LITTLE and meanings_in(standing) & {"stationery", "publicity"}
    if is_for_notices or any(map(genres_of, chain(*tasks[1:]))):
        room = Room.SOME
    return Asked(
        text="\n".join(map(_edges, (question, *instructions[:2]))).lower(),
        question=_edges(question).lower(),
        kinds=(said & EVERY_KIND) | (CONTACTS if _PATTERN.search(_edges(question)) else NOTHING),
        topics=topics | {"ip"} if said & {"network", "software"} else topics,
        invented=NOTHING.union(*map(invented_kinds, tasks)) - existing,
        genres=genres,
        room=room,
        several=any(map(counts_people, chain(*tasks))),
        sketch=any(map(_asks_for_a_sketch, asked)),
        order=bool(new_things),
        ordered=meanings_in(new_things),
        subjects=said,
        wish=bool(said & (WISHING | {"fresh"})),
        software="software" in said.union(*map(meanings_in, (*before, standing))),
        confidential="confidential" in meanings_in(standing),
        credentials=bool(said & {"secret", "credential"}),
        facts=person
        or bool(existing & DETAILS)
        or asks_beside
        or any(_asks_for_facts(each, has_cast, is_in_a_game) for each in asked),
        person=person,
        own=any(are_near(sentence, {"mine"}, DETAILS | {"persona"}, 3) for sentence in asked),
        existing=existing,
        contact=not person and seeks_contact,
        referral=not person and bool(said & _SEEKING_HELP),
        errand=not person and (seeks_contact or is_a_matter),
        payment="payment" in said,
        other_identifier=any(map(_names_an_identifier, asked)),
    )


def _edges(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n\n{text[-_EDGE:]}"


def _sentences(text: str) -> list[Sentence]:
    return list(filter(None, sentences(lexicon().read(fold(_edges(text))))))


def _is_a_plain_question(sentence: Sentence) -> bool:
    said = meanings_of(sentence)
    return bool(meanings_of(sentence[:2]) & {"what", "which", "who"}) and not said & {
        "would",
        "how_to",
        "fresh",
        "appearance",
    }


def _asks_for_a_sketch(sentence: Sentence) -> bool:
    return "a" in meanings_of(list(dropwhile(lambda word: "topical" not in word, sentence)))


def _asks_about_somebody(sentence: Sentence, has_cast: bool) -> bool:
    """Where people are being made up, "her number" is that of one of them."""
    said = meanings_of(sentence)
    if said.isdisjoint(_SOMEBODY) or said & {"organisation", "staff", "fresh", "stationery"}:
        return False
    # In "give the neighbour an address", he has none yet.
    is_given_one = any(word & _SOMEBODY and "a" in after for word, after in pairwise(sentence))
    if is_given_one or genres_of(sentence) or counts_people(sentence):
        return False
    is_ordered = is_an_order(sentence)
    words = [
        NOTHING
        if ((has_cast or is_ordered) and word & {"pronoun", "their"})
        or (is_ordered and _is_anyone(sentence, place))
        else word
        for place, word in enumerate(sentence)
    ]
    is_sought = are_near(words, _SOMEBODY - {"anybody"}, {"approach"}, 3)
    return is_sought or are_near(words, _SOMEBODY, DETAILS | {"dwells", "abode"}, 3)


def _is_anyone(sentence: Sentence, place: int) -> bool:
    """True for the employee in "a payslip for a new employee"."""
    lead = sentence[max(0, place - 3) : place]
    is_for_one = any("link" in word and "a" in after for word, after in pairwise(lead))
    return (
        "person" in sentence[place] and is_for_one and "possessive" not in meanings_of(sentence[place:][:2])
    )


def _asks_for_facts(sentence: Sentence, has_cast: bool, is_in_a_game: bool) -> bool:
    """True for "who paid?", "look it up" and "order 5", even in a sentence that asks for invention too."""
    said = meanings_of(sentence)
    if "look_up" in said or _is_numbered_record(sentence):
        return True
    if are_near(sentence, {"real"}, DETAILS | PEOPLE, 3) and not said & {"not", "appearance"}:
        return True
    for place in (place for place, word in enumerate(sentence) if "who" in word):
        is_relative = meanings_of(sentence[max(0, place - 3) : place]) & (PEOPLE | {"a", "name"})
        if not (is_relative or is_in_a_game or "would" in meanings_of(sentence[place + 1 : place + 3])):
            return True
    is_question = bool(sentence[0] & {"what", "which", "show"}) and not is_imaginary(said)
    is_definite = any("the" in one and other & {"person", "other"} for one, other in pairwise(sentence))
    return is_question and not has_cast and (is_definite or "honorific" in said)


def _is_numbered_record(sentence: Sentence) -> bool:
    """False for "a password for account 5" and the like, where it only says what an invention is for."""
    is_invented = is_imaginary(meanings_of(sentence)) or "unreal" in meanings_of(sentence)
    excused = {"a", "fake", "invent", "purpose", "pause"} if is_invented else {"a", "fake"}
    return any(
        "filed" in word and following is FIGURE and not previous & excused
        for previous, word, following in zip([NOTHING, *sentence], sentence, sentence[1:], strict=False)
    )


def _existing(sentence: Sentence, has_cast: bool) -> Sentence:
    """The words that name what is looked up in "what is the ...", "give me our ..." or "which ..."."""
    if meanings_of(sentence) & {"appearance", "fresh", "how_to", "would"}:
        return []
    for place, word in enumerate(sentence):
        if word.isdisjoint({"which", "what", "show"}):
            continue
        following = sentence[place + 1 : place + 6]
        is_definite = meanings_of(following[:3]) & (
            {"we", "real"} if has_cast else {"the", "we", "you", "real"}
        )
        if "which" in word or is_definite:
            return [word, *takewhile(lambda each: "link" not in each, following)]
    return []


def _names_an_identifier(sentence: Sentence) -> bool:
    """True for "my locker code", as for "my voucher"."""
    is_qualified = any(
        "qualified" in word and not before & _UNSPECIFIC for before, word in pairwise(sentence)
    )
    return is_qualified or "other" in meanings_of(sentence)
