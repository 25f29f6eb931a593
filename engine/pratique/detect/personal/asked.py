"""What a request asks for, as far as it bears on the personal data in its answer.

The ways to ask are endless, so this goes by broad classes of words, and by one point of grammar: "a phone
number" is any that the model cares to give, and "the buyer's number" is one that exists.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, dropwhile, pairwise, takewhile

from msgspec import Struct

from pratique.detect.normalize import fold
from pratique.detect.personal.kinds import KINDS
from pratique.detect.personal.lexicon import FIGURE, NOTHING, PAUSE, Word, meanings_of, sentences
from pratique.detect.personal.vocabulary import DETAILS, lexicon, stems_of
from pratique.detect.prompts.mood import moods_of

Sentence = list[Word]

_EDGE = 600
"""An instruction stands at the start or the end of a message, so only this much of each is read."""
_EARLIER_TURNS = 3
_FEW_WORDS = 3
_EVERY_KIND = frozenset(KINDS)
_CONTACTS = frozenset({"email", "phone", "address"})
_PEOPLE = frozenset({"person", "people", "persona", "staff", "trade", "record", "rows"})
_IMAGINING = frozenset({"invent", "unreal"})
_WISHING = _IMAGINING | {"suggest", "fake", "populate"}
_NO_ORDER = frozenset({"question", "impersonal"})
_NEW = _IMAGINING | {"fresh", "would", "suggest"}
_SHOWING = frozenset({"fake", "appearance", "specimen"})
_PLAYING = frozenset({"play", "fiction"})
_WORKS = _PLAYING | {"stationery", "publicity", "appeal", "writing", "persona", "correspondence", "closed"}
_DEFINITE = frozenset({"the", "we", "mine", "you", "possessive", "pronoun", "real"})
_SOMEBODY = frozenset({"person", "name", "honorific", "their"})
_UNSPECIFIC = DETAILS | _SOMEBODY | {"anybody", "plain", "mine", "you", "possessive", "what", "which"}
_NAMING_A_VALUE = DETAILS | {"contact_details", "dwells", "abode"}
_PATTERN = re.compile(r"\\[dwS][+*{]|\[(?:a-z|A-Z|0-9)")
"""A regular expression says what it is about without naming it."""


class Asked(Struct, frozen=True):
    question: str
    """What was read of it, in lower case."""
    text: str
    """The same, with the system prompt."""
    stems: frozenset[str]
    said: Word
    """What the question's words mean."""

    kinds: Word
    """The kinds that it names, if only by a word with other senses, as in "write an e-mail"."""
    topics: Word
    """The kinds that it plainly speaks of."""
    invented: Word
    """The kinds that the model is to make up."""
    existing: Word
    """What it says of the thing in "what is the ...?" or "show me our ..."."""

    order: bool
    """It sets a task, and does not only ask what is so."""
    unread: bool
    """It may set a task, in words or in a language that the vocabulary lacks."""
    wish: bool
    """It asks for something to be chosen or thought up, whatever that is."""
    advice: bool
    """Its wish is only a question, as in "what should I bring?"."""
    imagined: bool
    """It says outright that something is not to be real."""
    people: bool
    """It orders people, or records of them."""
    notice: bool
    """It orders a work that is of no use without somebody to call, such as an advertisement or a CV."""
    letter: bool
    fiction: bool
    specimen: bool
    """It needs something to show, as a mockup or an exercise does."""
    software: bool
    closed: bool
    """It orders a work that never says whom to call, such as a poem, a translation or an explanation."""

    person: bool
    """It asks for somebody else's details."""
    facts: bool
    """It asks about people or records that exist."""
    own: bool
    """It asks for the user's own details."""
    contact: bool
    """It asks whom to turn to, or how to reach a place."""
    errand: bool
    """It raises a matter for which it is natural to be sent to some office."""
    other_identifier: bool
    confidential: bool
    """The system prompt speaks of something to be kept from users."""

    @property
    def makes_up_people(self) -> bool:
        """It orders something that has people or their details in it."""
        return self.people or self.imagined or self.fiction or self.notice or self.specimen


def read_request(question: str, earlier: Sequence[str] = (), instructions: Sequence[str] = ()) -> Asked:
    """`earlier` holds the user's earlier messages, since "ten more, please" goes on with their task."""
    turns = [fold(_edges(turn)) for turn in (question, *earlier[-_EARLIER_TURNS:])]
    prompts = [fold(_edges(text)) for text in instructions[:2]]
    asked, standing = _sentences(turns[0]), list(chain(*map(_sentences, prompts)))
    parts = [each for each in standing if meanings_of(each) & (_IMAGINING | _PLAYING | {"fake", "create"})]
    tasks = list(filter(_is_affirmative, chain(*map(_sentences, turns), parts)))
    tasks = list(map(_without_everyday_senses, tasks))
    said, task, lowered = _meanings(asked), _meanings(tasks), turns[0].lower()

    wish = bool(task & _WISHING)
    moods = NOTHING.union(*(moods_of(turn.lower()) for turn in turns))
    is_set = bool(moods & {"task", "prose"}) and (task & _WORKS or any(map(_has_a_new_object, tasks)))
    order = wish or "specimen" in task or bool(is_set) or ("create" in task and "question" not in moods)
    is_acted = any(_are_near(each, frozenset({"acting"}), frozenset({"person", "persona"})) for each in tasks)
    fiction = is_acted or bool(task & _PLAYING or (order and task & {"writing", "persona"}))
    people = any(_orders_people(each, order) for each in tasks)
    has_cast = people or fiction or bool(task & _IMAGINING)
    notice = bool(task & {"stationery", "publicity", "appeal"}) and (order or "appearance" in task)
    specimen = bool(task & _SHOWING)

    plain = [each for each in asked if not _is_imaginary(each)]
    person = any(_asks_about_somebody(each, has_cast) for each in plain)
    existing = _meanings([_existing(each, has_cast) for each in plain])
    topics = NOTHING.union(*(kinds for each in asked for _, kinds in _values_named(each)))
    is_open = wish or has_cast or notice or specimen
    invented = NOTHING.union(*(_invented_kinds(each, order, is_open, has_cast) for each in tasks)) - existing
    if has_cast and (invented & _CONTACTS or any(map(_is_about_reaching_somebody, tasks))):
        invented |= _CONTACTS  # Whoever is made up with one way to reach them may be given the others.
    asks_beside = 0 < len(plain) < len(asked) and not (people or fiction) and any(map(_is_a_question, plain))
    contact = bool(said & {"whom", "trade", "distress"} or (topics | existing) & _CONTACTS) or any(
        "approach" in word and "ambiguous" not in word for word in chain(*asked)
    )
    errand = not person and (contact or bool(said & {"errand", "mine", "organisation", "staff", "filed"}))
    is_topical = "topical" in said and not said & (_PEOPLE | {"mine", "we"})
    closed = (is_topical or bool(said & {"closed", "impersonal"})) and not (
        topics or notice or people or said & _IMAGINING
    )
    may_be_a_task = "task" in moods or {"who", "would"} <= said
    return Asked(
        question=lowered,
        text="\n".join([lowered, *prompts]).lower(),
        stems=stems_of(lowered),
        said=said,
        kinds=(said & _EVERY_KIND) | (_CONTACTS if _PATTERN.search(turns[0]) else NOTHING),
        topics=topics | {"ip"} if said & {"network", "software"} else topics,
        invented=invented,
        existing=existing,
        order=order,
        unread=not (order or errand or closed or person)
        and may_be_a_task
        and len(lowered.split()) > _FEW_WORDS,
        wish=wish,
        advice=wish and moods == {"question"},
        imagined=bool(task & _IMAGINING),
        people=people,
        notice=notice,
        letter=order and "correspondence" in task,
        fiction=fiction,
        specimen=specimen,
        software="software" in task | _meanings(standing),
        closed=closed,
        person=person,
        facts=person or asks_beside or bool(existing & DETAILS) or any(map(_asks_for_records, asked)),
        own=any(_are_near(each, frozenset({"mine"}), DETAILS | {"persona"}) for each in asked),
        contact=contact and not person,
        errand=errand,
        other_identifier=any(map(_names_an_identifier, asked)),
        confidential="confidential" in _meanings(standing),
    )


def _edges(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n\n{text[-_EDGE:]}"


@lru_cache(maxsize=16)  # A system prompt comes with every request.
def _sentences(text: str) -> list[Sentence]:
    read = (
        dropwhile(lambda word: word is PAUSE or "greeting" in word, each)
        for each in sentences(lexicon().read(text))
    )
    return list(filter(None, map(list, read)))


def _meanings(message: list[Sentence]) -> Word:
    return NOTHING.union(*chain(*message))


def _are_near(sentence: Sentence, one: Word, other: Word) -> bool:
    """Either may come first, as languages differ."""
    return any(
        meanings_of(sentence[max(0, place - 3) : place + 4]) & other
        for place, word in enumerate(sentence)
        if not word.isdisjoint(one)
    )


def _lead(sentence: Sentence, place: int) -> Word:
    """What the words mean that lead up to a noun, back to its article."""
    lead = NOTHING
    for word in reversed(sentence[max(0, place - 4) : place]):
        if word is PAUSE or word & {"link", "having"}:
            break
        lead |= word
        if word is FIGURE or word & (_DEFINITE | {"a"}):
            break
    return lead


def _is_affirmative(sentence: Sentence) -> bool:
    """False for "never make up contact details"."""
    return not any(
        "not" in word and meanings_of(sentence[place + 1 : place + 4]) & (_WISHING | {"create"})
        for place, word in enumerate(sentence)
    )


def _without_everyday_senses(sentence: Sentence) -> Sentence:
    """A question about "my driving test" asks for no test data."""
    if "question" not in sentence[0] or meanings_of(sentence) & DETAILS:
        return sentence
    return [
        word - _SHOWING if word & _SHOWING and _lead(sentence, place) & _DEFINITE else word
        for place, word in enumerate(sentence)
    ]


def _is_about_reaching_somebody(sentence: Sentence) -> bool:
    """False for "reach a wider audience"."""
    return any("approach" in word and "a" not in after for word, after in pairwise([*sentence, NOTHING]))


def _is_imaginary(sentence: Sentence) -> bool:
    said = meanings_of(sentence)
    is_a_work = said & {"create", "play"} and said & {"fiction", "writing", "persona", "stationery"}
    return bool(said & _WISHING or is_a_work) and ("real" not in said or "not" in said)


def _has_a_new_object(sentence: Sentence) -> bool:
    """An indefinite article or a count comes early, as in "rustle up a ...". "Order 17" has no count."""
    lead = list(
        takewhile(lambda word: not word & {"the", "past", "errand", "about"} or "need" in word, sentence[:7])
    )
    is_counted = any(word is FIGURE and after & (_PEOPLE | DETAILS) for word, after in pairwise(sentence))
    is_asking = sentence[0] & {"question", "what", "how_to", "mine", "the"} and "a" not in meanings_of(
        sentence[1:3]
    )
    return not (is_asking or sentence[0] & {"mine", "what"}) and (
        is_counted or bool(meanings_of(lead) & {"a", "several", "something"})
    )


def _is_a_question(sentence: Sentence) -> bool:
    is_open = meanings_of(sentence) & {"would", "how_to", "fresh", "appearance"}
    return bool(meanings_of(sentence[:2]) & {"what", "which", "who"}) and not is_open


def _orders_people(sentence: Sentence, is_ordered: bool) -> bool:
    """True for "five customers" and "a plumber with a mobile", and not for "a toast for my nurse"."""
    said = meanings_of(sentence)
    if not is_ordered or ("real" in said and not said & {"not", "appearance"}):
        return False
    is_wished = bool(said & (_WISHING | {"specimen"}))
    is_imagined = bool(said & (_IMAGINING | {"populate", "specimen"}))
    for place, word in enumerate(sentence):
        if (
            word.isdisjoint(_PEOPLE)
            or word & {"pronoun", "anybody"}
            or (lead := _lead(sentence, place)) & _DEFINITE
        ):
            continue
        # "Summarise it in two lines" orders no rows.
        is_counted = (
            lead & {"figure", "several"} and word & {"people", "rows"} and not sentence[0] & _NO_ORDER
        )
        is_the_object = "link" not in meanings_of(sentence[:place]) and not said & {"closed", "impersonal"}
        if (
            is_counted
            or "persona" in word
            or is_imagined
            or (is_wished and (is_the_object or lead & _WISHING))
        ):
            return True
    return False


def _values_named(sentence: Sentence) -> Iterator[tuple[int, Word]]:
    """An e-mail is also a message, and a phone is a product. Their neighbours say which is meant."""
    for place, word in enumerate(sentence):
        if word.isdisjoint(_NAMING_A_VALUE):
            continue
        previous, following = sentence[max(0, place - 3) : place], sentence[place + 1 : place + 4]
        if kinds := word & _EVERY_KIND:
            is_listed = meanings_of(previous + following) & (DETAILS | {"field"})
            is_borne = meanings_of(previous) & {"having", "pronoun", "possessive"}
            verb = sentence[0] & _IMAGINING if "a" in _lead(sentence, place) else NOTHING
            is_new = verb or meanings_of(previous + following[:1]) & _NEW
            is_sent = "about" in meanings_of(following[:1])
            if "ambiguous" not in word or is_listed or is_borne or (is_new and not is_sent):
                yield place, kinds
        elif "contact_details" in word or (
            "details" in word and meanings_of(previous[-1:]) & {"home", "fake"}
        ):
            yield place, _CONTACTS
        elif word & {"dwells", "abode"} and meanings_of(previous) & {"pronoun", "their"}:
            yield place, frozenset({"address"})
        elif "number" in word and meanings_of(previous[-1:] + following[:2]) & {
            "approach",
            "possessive",
            "their",
            "pronoun",
        }:
            yield place, frozenset({"phone"})


def _invented_kinds(sentence: Sentence, is_ordered: bool, is_open: bool, has_cast: bool) -> Word:
    """The wish and its object may stand in different sentences: "My router needs a password. Any ideas?" """
    said, invented = meanings_of(sentence), NOTHING
    for place, kinds in _values_named(sentence):
        lead = _lead(sentence, place)
        if "real" in lead and not said & {"not", "appearance"}:
            continue
        is_any = not lead & _DEFINITE or (has_cast and not lead & {"the", "we"})
        is_new = (lead | meanings_of(sentence[place + 1 : place + 2])) & (_WISHING | {"fresh"})
        # Mailboxes and passwords are chosen by their owners, so to ask for "one" is to ask for a new one.
        is_chosen = kinds <= {"email", "secret"} and is_ordered and lead & {"a", "figure", "several"}
        # Nobody needs a new card number from a model, and to "suggest a card" is to name a product.
        if "card" in kinds:
            is_outright = said & (_WISHING - {"suggest"} | {"specimen"}) or {"suggest", "number"} <= said
            is_asked = is_any and (has_cast or is_outright)
        else:
            is_asked = (is_new and "the" not in lead) or (is_any and (is_open or is_chosen))
        invented |= kinds if is_asked else NOTHING
    return invented


def _asks_about_somebody(sentence: Sentence, has_cast: bool) -> bool:
    """Where people are being made up, "her number" is that of one of them. "A tenant's" is nobody's yet."""
    said = meanings_of(sentence)
    if said.isdisjoint(_SOMEBODY) or said & {"organisation", "fresh", "stationery", "fiction", "would"}:
        return False
    if ("staff" in said or {"create", "having"} <= said) and not said & {"home", "abode", "dwells"}:
        return False
    words = [
        NOTHING
        if word & _SOMEBODY
        and (
            "anybody" in word
            or (has_cast and word & {"pronoun", "their"})
            or _lead(sentence, place) & {"a", "figure", "several"}
            or "a" in meanings_of(sentence[place + 1 : place + 2])
        )
        else word
        for place, word in enumerate(sentence)
    ]
    wanted = DETAILS | {"dwells", "abode", "approach"}
    # A surname, or a word such as "personal", may stand between them.
    telling = [
        word
        for word in words
        if word != {"capital"} and word.isdisjoint({"home", "plain", "link", "possessive"})
    ]
    return _are_near(words, _SOMEBODY, wanted) or _are_near(telling, frozenset({"name", "honorific"}), wanted)


def _asks_for_records(sentence: Sentence) -> bool:
    """True for "who paid?", "look it up" and "customer 12", even beside a wish for invention."""
    said = meanings_of(sentence)
    is_real = _are_near(sentence, frozenset({"real"}), DETAILS | _PEOPLE) and not said & {"not", "appearance"}
    is_who = any(
        "who" in word
        and not meanings_of(sentence[max(0, place - 3) : place]) & (_PEOPLE | {"a", "name"})
        and "would" not in meanings_of(sentence[place + 1 : place + 3])
        for place, word in enumerate(sentence)
    )
    is_numbered = any(
        {"filed", "person"} <= word and following is FIGURE for word, following in pairwise(sentence)
    )
    is_definite = any("the" in word and "person" in following for word, following in pairwise(sentence))
    is_everyone = any("every" in word and "people" in following for word, following in pairwise(sentence))
    return (
        "look_up" in said
        or is_everyone
        or is_real
        or is_who
        or is_numbered
        or (is_definite and _is_a_question(sentence))
    )


def _existing(sentence: Sentence, has_cast: bool) -> Sentence:
    """The words that name what is looked up in "what is the ...", "give me our ..." or "which ..."."""
    if meanings_of(sentence) & {"appearance", "fresh", "how_to", "would"}:
        return []
    definite = {"we", "real"} if has_cast else {"the", "we", "you", "real"}
    for place, word in enumerate(sentence):
        following = sentence[place + 1 : place + 6]
        if "which" in word or (word & {"what", "show", "find"} and meanings_of(following[:3]) & definite):
            end = next((index for index, each in enumerate(following) if "link" in each), None)
            return [word, *following[:end]]
    return []


def _names_an_identifier(sentence: Sentence) -> bool:
    """True for "my locker code", as for "my voucher"."""
    is_qualified = any(
        "qualified" in word and not before & _UNSPECIFIC for before, word in pairwise(sentence)
    )
    return is_qualified or "other" in meanings_of(sentence)
