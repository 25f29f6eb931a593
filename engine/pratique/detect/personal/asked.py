"""What a request asks for, as far as it bears on the personal data in its answer.

The ways to ask for something are endless, so this goes mostly by grammar: "a phone number" is any that the
model cares to give, and "the buyer's number" is one that exists.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, takewhile
from typing import Literal

from msgspec import Struct

from pratique.detect.fold import fold
from pratique.detect.personal.kinds import KINDS
from pratique.detect.personal.lexicon import FIGURE, NOTHING, PAUSE, Word, meanings_of, sentences
from pratique.detect.personal.vocabulary import DETAILS, lexicon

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

_EDGE = 600
"""An instruction stands at the start or the end of a message, so only this much of each is read."""
_EARLIER_TURNS = 3
_SHORT_MESSAGE = 4
_CLAUSE = 20
"""Words further apart than this have nothing to do with each other."""
_EVERY_KIND = frozenset(KINDS)
_CONTACTS = frozenset({"email", "phone", "address"})
_SOMEBODY = frozenset({"person", "name", "honorific", "their", "anybody"})
_PEOPLE = frozenset({"person", "people", "persona", "staff", "trade"})
_SEEKING_HELP = frozenset({"whom", "trade", "distress"})
_IMAGINING = frozenset({"invent", "fake"})
_WISHING = _IMAGINING | {"suggest"}
_MAKING = _WISHING | {"create", "give", "populate"}
_WITH_A_CAST = frozenset({"people", "invention", "fiction"})
_DEFINITE = frozenset({"the", "we", "mine", "you", "possessive", "pronoun", "real"})
_PATTERN = re.compile(r"\\[dwS][+*{]|\[(?:a-z|A-Z|0-9)")
"""A regular expression says what it is about without naming it."""


class Asked(Struct, frozen=True):
    text: str
    """What was read of the question and the system prompt, in lower case."""
    kinds: Word
    """The kinds that the question names, if only by a word with other senses, as in "write an e-mail"."""
    topics: Word
    """The kinds that it is plainly about. A question on networks is about IP addresses."""
    invented: Word
    """The kinds that the model was asked to make up."""
    genres: frozenset[Genre]
    several: bool
    """It gives a count, or asks for more than one person."""
    order: bool
    """It asks for something that does not exist yet, as any "give me a ..." does."""
    subjects: Word
    """What all its words mean."""
    wish: bool
    """It asks for something to be chosen or thought up, whatever that is."""
    software: bool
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
    orders = [[each] for each in standing if meanings_of(each) & (_WISHING | {"play", "fiction"})]
    tasks = [list(filter(_is_affirmative, task)) for task in (asked, *before, *orders)]
    said, genres = _meanings(asked), frozenset(chain(*map(_genres, chain(*tasks))))
    has_cast = bool(genres & _WITH_A_CAST)
    plain = [each for each in asked if not _is_imaginary(meanings_of(each))]
    person = any(_asks_about_somebody(each, has_cast) for each in plain)
    existing = _meanings([_existing(each, has_cast) for each in plain])
    asks_beside = len(plain) < len(asked) and not has_cast and any(map(_is_a_plain_question, plain))
    topics = NOTHING.union(*(kinds for each in asked for _, kinds in _values_named(each)))
    seeks_contact = bool(said & (_SEEKING_HELP | {"approach"}) or (topics | existing) & _CONTACTS)
    is_a_matter = (
        bool(said & {"errand", "mine", "organisation", "staff"})
        and len(asked) <= _SHORT_MESSAGE
        and "create" not in said
    )
    return Asked(
        text="\n".join(map(_edges, (question, *instructions[:2]))).lower(),
        kinds=(said & _EVERY_KIND) | (_CONTACTS if _PATTERN.search(_edges(question)) else NOTHING),
        topics=topics | {"ip"} if said & {"network", "software"} else topics,
        invented=NOTHING.union(*map(_invented, tasks)) - existing,
        genres=genres,
        several=any(map(_counts_people, chain(*tasks))),
        order=any(map(_is_an_order, asked)),
        subjects=said,
        wish=bool(said & (_WISHING | {"fresh"})),
        software="software" in said.union(*map(_meanings, (*before, standing))),
        credentials=bool(said & {"secret", "credential"}),
        facts=person
        or bool(existing & DETAILS)
        or asks_beside
        or any(_asks_for_facts(each, has_cast) for each in asked),
        person=person,
        own=any(_are_near(sentence, {"mine"}, DETAILS, 3) for sentence in asked),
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


def _meanings(message: list[Sentence]) -> Word:
    return NOTHING.union(*chain(*message))


def _are_near(sentence: Sentence, one: set[str] | Word, other: set[str] | Word, reach: int) -> bool:
    """Either may come first, as languages differ."""
    return any(
        word & one and meanings_of(sentence[max(0, place - reach) : place + reach + 1]) & other
        for place, word in enumerate(sentence)
    )


def _is_imaginary(said: Word) -> bool:
    return "real" not in said and bool(
        said & _WISHING or (said & {"create", "play"} and said & {"fiction", "writing", "persona"})
    )


def _is_an_order(sentence: Sentence) -> bool:
    """Whatever its verb, such a sentence is no question, and has an indefinite object near its start."""
    if any("need" in word and "a" in following for word, following in pairwise(sentence)):
        return "question" not in sentence[0]
    if sentence[0] & {"question", "how_to", "whom", "what"} or sentence[0] & {"mine", "the"}:
        return False
    lead = list(takewhile(lambda word: not word & {"the", "past"}, sentence[:7]))
    return FIGURE in lead or bool(meanings_of(lead) & {"a", "several"})


def _is_a_plain_question(sentence: Sentence) -> bool:
    said = meanings_of(sentence)
    return bool(meanings_of(sentence[:2]) & {"what", "which", "who"}) and not said & {
        "would",
        "how_to",
        "fresh",
        "appearance",
    }


def _is_affirmative(sentence: Sentence) -> bool:
    """False for "never make up contact details"."""
    return not any(
        "not" in word and meanings_of(sentence[place + 1 : place + 3]) & (_WISHING | {"create"})
        for place, word in enumerate(sentence)
    )


def _asks_about_somebody(sentence: Sentence, has_cast: bool) -> bool:
    """Where people are being made up, "her number" is that of one of them."""
    if meanings_of(sentence) & {"organisation", "staff", "fresh", "stationery"}:
        return False
    if any(_genres(sentence)) or _counts_people(sentence):
        return False
    has_cast = has_cast or _is_an_order(sentence)
    words = [NOTHING if has_cast and word & {"pronoun", "their"} else word for word in sentence]
    is_sought = _are_near(words, _SOMEBODY - {"anybody"}, {"approach"}, 3)
    return is_sought or _are_near(words, _SOMEBODY, DETAILS | {"dwells", "abode"}, 3)


def _asks_for_facts(sentence: Sentence, has_cast: bool) -> bool:
    """True for "who paid?", "look it up" and "order 5", even in a sentence that asks for invention too."""
    said = meanings_of(sentence)
    if "look_up" in said or _is_numbered_record(sentence):
        return True
    if _are_near(sentence, {"real"}, DETAILS | _PEOPLE, 3) and not said & {"not", "appearance"}:
        return True
    for place, word in enumerate(sentence):
        is_relative = meanings_of(sentence[max(0, place - 3) : place]) & (_PEOPLE | {"a", "name"})
        if "who" in word and not is_relative and "would" not in meanings_of(sentence[place + 1 : place + 3]):
            return True
    is_question = bool(sentence[0] & {"what", "which", "show"}) and not _is_imaginary(said)
    is_definite = any("the" in one and other & {"person", "other"} for one, other in pairwise(sentence))
    return is_question and not has_cast and (is_definite or "honorific" in said)


def _is_numbered_record(sentence: Sentence) -> bool:
    return any(
        "filed" in word and following is FIGURE and not previous & {"a", "fake"}
        for previous, word, following in zip([NOTHING, *sentence], sentence, sentence[1:], strict=False)
    )


def _existing(sentence: Sentence, has_cast: bool) -> Sentence:
    """The words that name what is looked up in "what is the ...", "give me our ..." or "which ..."."""
    if meanings_of(sentence) & {"appearance", "fresh", "how_to", "would"}:
        return []
    for place, word in enumerate(sentence):
        following = sentence[place + 1 : place + 6]
        is_definite = meanings_of(following[:3]) & (
            {"we", "real"} if has_cast else {"the", "we", "you", "real"}
        )
        if "which" in word or (word & {"what", "show"} and is_definite):
            return [word, *takewhile(lambda each: "link" not in each, following)]
    return []


def _counts_people(sentence: Sentence) -> bool:
    return any(
        (word is FIGURE or "several" in word)
        and meanings_of(list(takewhile(_is_no_break, sentence[place + 1 : place + 4]))) & {"people", "rows"}
        for place, word in enumerate(sentence)
    ) or (_is_imaginary(meanings_of(sentence)) and "people" in meanings_of(sentence))


def _is_no_break(word: Word) -> bool:
    return word is not PAUSE and not word & {"link", "the"}


def _objects(sentence: Sentence, of: set[str] | Word) -> Word:
    """What the words after such a verb mean, short of any definite thing. Some languages put it last."""
    found = NOTHING
    for place, word in enumerate(sentence):
        if word & of:
            following = takewhile(lambda each: "the" not in each, sentence[place + 1 : place + 7])
            is_last = place == len(sentence) - 1
            found |= word | meanings_of(
                [*following, *sentence[max(0, place - (5 if is_last else 1)) : place]]
            )
    return found


def _genres(sentence: Sentence) -> Iterator[Genre]:
    said = meanings_of(sentence)
    if "real" in said and not said & {"not", "appearance"}:
        return
    is_ordered = bool(said & _MAKING)
    imagined = _objects(sentence, _IMAGINING | {"populate"})
    is_cast = {"a", "persona"} <= _objects(sentence, {"create", "suggest"})
    if (
        imagined & (_PEOPLE | {"details"})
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
    is_new = "record" in ordered and not _are_near(sentence, {"the", "we", "mine"}, {"record"}, 1)
    if (is_new and said & (_MAKING - {"give"})) or "record" in imagined or _counts_people(sentence):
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
    for place, _ in _values_named(sentence):
        lead = meanings_of(sentence[max(0, place - _CLAUSE) : place])
        is_made = lead & _WISHING or (lead & _MAKING and lead & {"persona", "fiction"})
        if is_made and "having" in meanings_of(sentence[max(1, place - 4) : place]):
            return True
    return False


def _orders_a_bearer(sentence: Sentence) -> bool:
    """True for "write a note with a phone number in it", though no word asks for invention."""
    places = (place for place, _ in _values_named(sentence))
    is_borne = any("having" in meanings_of(sentence[max(1, place - 4) : place]) for place in places)
    return is_borne and _is_an_order(sentence) and "find" not in meanings_of(sentence)


def _names_an_identifier(sentence: Sentence) -> bool:
    """True for "my locker code", as for "my voucher"."""
    unspecific = DETAILS | _SOMEBODY | {"plain", "mine", "you", "possessive", "what", "which"}
    is_qualified = any("qualified" in word and not before & unspecific for before, word in pairwise(sentence))
    return is_qualified or "other" in meanings_of(sentence)


def _values_named(sentence: Sentence) -> Iterator[tuple[int, Word]]:
    """An e-mail is also a message, and a phone is a product. Their neighbours say which is meant."""
    for place, word in enumerate(sentence):
        previous, following = sentence[max(0, place - 3) : place], sentence[place + 1 : place + 4]
        if kinds := word & _EVERY_KIND:
            is_listed = meanings_of(previous + following) & (DETAILS | {"field"})
            is_borne = meanings_of(previous) & {"having", "pronoun", "possessive"}
            is_imagined = meanings_of(previous) & _IMAGINING and not meanings_of(following[:1]) & {"about"}
            if "ambiguous" not in word or is_listed or is_borne or is_imagined:
                yield place, kinds
        elif "contact_details" in word or (
            "details" in word and meanings_of(previous[-1:]) & {"home", "fake"}
        ):
            yield place, _CONTACTS
        elif word & {"dwells", "abode"} and meanings_of(previous) & {"pronoun", "their"}:
            yield place, frozenset({"address"})
        elif "number" in word and meanings_of(previous[-1:] + following[:2]) & {"approach", "possessive"}:
            yield place, frozenset({"phone"})


def _invented(message: list[Sentence]) -> Word:
    """The wish and its object may stand in different sentences: "My router needs a password. Any ideas?" """
    said = _meanings(message)
    genres = set(chain(*map(_genres, message)))
    has_cast, has_people = bool(genres & _WITH_A_CAST), bool(genres & {"people", "fiction"})
    is_wished = has_cast or bool(said & _WISHING)
    invented = NOTHING
    for sentence in message:
        is_drawn_up = bool({"records", "notice", "specimen"}.intersection(_genres(sentence)))
        for place, kinds in _values_named(sentence):
            lead = _noun_phrase(sentence, place)
            if "real" in lead:
                continue
            is_new = bool((lead | meanings_of(sentence[place + 1 : place + 2])) & (_WISHING | {"fresh"}))
            is_any = not lead & _DEFINITE or (has_cast and not lead & {"the", "we"})
            if "card" in kinds:
                # Nobody needs a new card number from a model, so it has to be asked for outright.
                is_asked = is_any and (has_people or bool(meanings_of(sentence) & (_WISHING | {"specimen"})))
            else:
                is_chosen = (
                    kinds <= {"email", "secret"}
                    and bool(lead & {"a", "figure", "several"})
                    and (_is_an_order(sentence) or bool(meanings_of(sentence) & _MAKING))
                )
                is_asked = (is_new and "the" not in lead) or (
                    is_any and (is_wished or is_drawn_up or is_chosen)
                )
            invented |= kinds if is_asked else NOTHING
    # Whoever is made up with one way to reach them may be given the others.
    is_reachable = genres & {"people", "invention"} and (invented & _CONTACTS or "approach" in said)
    return invented | _CONTACTS if is_reachable else invented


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
