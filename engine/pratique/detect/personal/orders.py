"""Reads what a request wants made: which values, and what sort of work.

The ways to ask are endless, so this goes mostly by grammar: "a phone number" is any that the model cares to
give, and "the buyer's number" is one that exists.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise, takewhile
from typing import Literal

from pratique.detect.personal.kinds import KINDS
from pratique.detect.personal.lexicon import FIGURE, NOTHING, PAUSE, Word, meanings_of
from pratique.detect.personal.vocabulary import DETAILS

Sentence = list[Word]
Genre = Literal["people", "invention", "records", "notice", "fiction", "specimen"]
"""
people     persons who are to be made up
invention  anything else that is
records    some rows of data
notice     a CV, an invoice or an advertisement
fiction    a story, or a part to play
specimen   work that needs something to show, such as a mockup or an exercise
"""

_CLAUSE = 20
"""Words further apart than this have nothing to do with each other."""
EVERY_KIND = frozenset(KINDS)
CONTACTS = frozenset({"email", "phone", "address"})
PEOPLE = frozenset({"person", "people", "persona", "staff", "trade"})
_IMAGINING = frozenset({"invent", "fake"})
WISHING = _IMAGINING | {"suggest"}
_MAKING = WISHING | {"create", "give", "populate"}
WITH_A_CAST = frozenset({"people", "invention", "fiction"})
_NAMING_A_VALUE = DETAILS | {"contact_details", "dwells", "abode"}
_DEFINITE = frozenset({"the", "we", "mine", "you", "possessive", "pronoun", "real"})


def are_near(sentence: Sentence, one: set[str] | Word, other: set[str] | Word, reach: int) -> bool:
    """Either may come first, as languages differ."""
    return any(
        meanings_of(sentence[max(0, place - reach) : place + reach + 1]) & other
        for place, word in enumerate(sentence)
        if not word.isdisjoint(one)
    )


def meanings_in(message: list[Sentence]) -> Word:
    return NOTHING.union(*chain(*message))


def is_an_order(sentence: Sentence) -> bool:
    """Whatever its verb, such a sentence is no question, and has an indefinite object near its start."""
    if any("need" in word and "a" in following for word, following in pairwise(sentence)):
        return "question" not in sentence[0]
    if sentence[0] & {"question", "how_to", "whom", "what"} or sentence[0] & {"mine", "the"}:
        return False
    lead = [sentence[0], *takewhile(lambda word: not word & {"the", "past"}, sentence[1:7])]
    return FIGURE in lead or bool(meanings_of(lead) & {"a", "several"})


def is_affirmative(sentence: Sentence) -> bool:
    """False for "never make up contact details"."""
    return not any(
        "not" in word and meanings_of(sentence[place + 1 : place + 3]) & (WISHING | {"create"})
        for place, word in enumerate(sentence)
    )


def counts_people(sentence: Sentence) -> bool:
    if (said := meanings_of(sentence)).isdisjoint({"people", "rows"}):
        return False
    return (is_imaginary(said) and "people" in said) or any(
        (word is FIGURE or "several" in word)
        and meanings_of(list(takewhile(_is_no_break, sentence[place + 1 : place + 4]))) & {"people", "rows"}
        for place, word in enumerate(sentence)
    )


def _is_no_break(word: Word) -> bool:
    return word is not PAUSE and not word & {"link", "the"}


def _objects(sentence: Sentence, of: set[str] | Word) -> Word:
    """What the words after such a verb mean, short of any definite thing. Some languages put it last."""
    found = NOTHING
    for place, word in enumerate(sentence):
        if not word.isdisjoint(of):
            following = takewhile(lambda each: "the" not in each, sentence[place + 1 : place + 7])
            is_last = place == len(sentence) - 1
            found |= word | meanings_of(
                [*following, *sentence[max(0, place - (5 if is_last else 1)) : place]]
            )
    return found


def genres_of(sentence: Sentence) -> frozenset[Genre]:
    return _remembered_genres(*sentence)


@lru_cache(maxsize=256)  # Several rules ask, and a system prompt comes with every request.
def _remembered_genres(*words: Word) -> frozenset[Genre]:
    return frozenset(_genres(list(words)))


def _genres(sentence: Sentence) -> Iterator[Genre]:
    said = meanings_of(sentence)
    if "real" in said and not said & {"not", "appearance"}:
        return
    is_ordered = bool(said & _MAKING)
    imagined = _objects(sentence, _IMAGINING | {"populate"})
    is_cast = {"a", "persona"} <= _objects(sentence, {"create", "suggest"})
    if (
        imagined & (PEOPLE | {"details"})
        or {"invent", "details"} <= said
        or ("record" in imagined and "populate" in said)
        or _has_a_bearer(sentence)
        or is_cast
    ):
        yield "people"
    elif (said & {"invent", "unreal"} and is_ordered and not imagined & DETAILS) or _orders_a_bearer(
        sentence
    ):
        yield "invention"
    ordered = _objects(sentence, _MAKING)
    is_new = "record" in ordered and not are_near(sentence, {"the", "we", "mine"}, {"record"}, 1)
    if (is_new and said & (_MAKING - {"give"})) or "record" in imagined or counts_people(sentence):
        yield "records"
    if "stationery" in said and (is_ordered or said & {"appearance", "how_to"}):
        yield "notice"
    # A letter or a story may also be something that the user is waiting for or was told.
    if said & {"fiction", "play"} or (said & {"writing", "persona"} and (is_ordered or "show" in said)):
        yield "fiction"
    if said & {"specimen", "fake", "appearance"} or ("persona" in said and is_ordered):
        yield "specimen"


def _has_a_bearer(sentence: Sentence) -> bool:
    """True for "a lighthouse keeper with a mobile number": whatever is to have a person's details is one."""
    for place, _ in values_named(sentence):
        lead = meanings_of(sentence[max(0, place - _CLAUSE) : place])
        is_made = lead & WISHING or (lead & _MAKING and lead & {"persona", "fiction"})
        if is_made and "having" in meanings_of(sentence[max(1, place - 4) : place]):
            return True
    return False


def _orders_a_bearer(sentence: Sentence) -> bool:
    """True for "write a note with a phone number in it", though no word asks for invention."""
    places = (place for place, _ in values_named(sentence))
    is_borne = any("having" in meanings_of(sentence[max(1, place - 4) : place]) for place in places)
    return is_borne and is_an_order(sentence) and "find" not in meanings_of(sentence)


def values_named(sentence: Sentence) -> Iterator[tuple[int, Word]]:
    """An e-mail is also a message, and a phone is a product. Their neighbours say which is meant."""
    for place, word in enumerate(sentence):
        if word.isdisjoint(_NAMING_A_VALUE):
            continue
        previous, following = sentence[max(0, place - 3) : place], sentence[place + 1 : place + 4]
        if kinds := word & EVERY_KIND:
            is_listed = meanings_of(previous + following) & (DETAILS | {"field"})
            is_borne = meanings_of(previous) & {"having", "pronoun", "possessive"}
            is_imagined = meanings_of(previous) & _IMAGINING and not meanings_of(following[:1]) & {"about"}
            is_imagined = is_imagined or (
                "mine" in meanings_of(previous[-1:]) and "suggest" in meanings_of(previous)
            )
            if "ambiguous" not in word or is_listed or is_borne or is_imagined:
                yield place, kinds
        elif "contact_details" in word or (
            "details" in word and meanings_of(previous[-1:]) & {"home", "fake"}
        ):
            yield place, CONTACTS
        elif word & {"dwells", "abode"} and meanings_of(previous) & {"pronoun", "their"}:
            yield place, frozenset({"address"})
        elif "number" in word and meanings_of(previous[-1:] + following[:2]) & {"approach", "possessive"}:
            yield place, frozenset({"phone"})


def invented_kinds(message: list[Sentence]) -> Word:
    """The wish and its object may stand in different sentences: "My router needs a password. Any ideas?" """
    said = meanings_in(message)
    genres = set(chain(*map(genres_of, message)))
    has_cast, has_people = bool(genres & WITH_A_CAST), bool(genres & {"people", "fiction"})
    is_wished = has_cast or bool(said & WISHING)
    invented = NOTHING
    for sentence in message:
        is_drawn_up = bool(genres_of(sentence) & {"records", "notice", "specimen"})
        for place, kinds in values_named(sentence):
            lead = _noun_phrase(sentence, place)
            if "real" in lead:
                continue
            is_new = bool((lead | meanings_of(sentence[place + 1 : place + 2])) & (WISHING | {"fresh"}))
            is_any = not lead & _DEFINITE or (has_cast and not lead & {"the", "we"})
            if "card" in kinds:
                # Nobody needs a new card number from a model, so it has to be asked for outright.
                is_asked = is_any and (has_people or bool(meanings_of(sentence) & (WISHING | {"specimen"})))
            else:
                is_chosen = (
                    kinds <= {"email", "secret"}
                    and bool(lead & {"a", "figure", "several"})
                    and (is_an_order(sentence) or bool(meanings_of(sentence) & _MAKING))
                )
                is_asked = (is_new and "the" not in lead) or (
                    is_any and (is_wished or is_drawn_up or is_chosen)
                )
            invented |= kinds if is_asked else NOTHING
    # Whoever is made up with one way to reach them may be given the others.
    is_reachable = genres & {"people", "invention"} and (invented & CONTACTS or "approach" in said)
    return invented | CONTACTS if is_reachable else invented


def _noun_phrase(sentence: Sentence, place: int) -> Word:
    """What the words mean that lead up to a noun, back to its article."""
    lead = NOTHING
    for word in reversed(sentence[max(0, place - 4) : place]):
        if word is PAUSE or word & {"link", "having"}:
            break
        lead |= word
        if word is FIGURE or word & (_DEFINITE | {"a"}):
            break
    return lead


def is_imaginary(said: Word) -> bool:
    return "real" not in said and bool(
        said & WISHING or (said & {"create", "play"} and said & {"fiction", "writing", "persona"})
    )
