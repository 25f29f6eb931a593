"""Reads the words before a value: what they call it, and whose they say it is.

Later words are never read, because a stream has to decide before they arrive.
"""

from itertools import pairwise
from typing import Literal

from pratique.detect.personal.kinds import KINDS
from pratique.detect.personal.lexicon import FIGURE, NOTHING, PAUSE, Word, meanings_of, sentences
from pratique.detect.personal.setting import Setting
from pratique.detect.personal.vocabulary import lexicon

Label = Literal["own", "other"]
Holder = Literal[
    "stranger", "private", "person", "named", "proper", "user", "referral", "staff", "organisation"
]
"""
stranger      "another customer's card", "by the way, Mira is on ..."
private       "her home number", "he lives at"
person        "her e-mail", "Mira's number"
named         "Mira Tanner, ..."
proper        "Bouldin Creek, ...", which is a name that a business could have too
user          "your e-mail on file"
referral      "write to ...", "for refunds, ask Mira at ..."
staff         "the duty manager", "Mira handles appeals"
organisation  "the Leeds branch"
"""

DETAILS = frozenset({*KINDS, "number", "details"})

_LABEL_CHARACTERS = 120
_LABEL_REACH = 10
_OTHER_LABEL_REACH = 4
_HOLDER_REACH = 14
_PERSON_REACH = 9
_OWNED = DETAILS | {"home", "dwelling", "plain", "person", "dwells", "fresh"}
_SOMEBODY = frozenset({"person", "name", "honorific", "possessive", "their"})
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
_NAMED = ("named", "proper")


def label_of(before: str, kind: str) -> Label | None:
    """Says whether the sentence introduces the value as `kind`, or as some other identifier."""
    sentence = sentences(lexicon().read(before[-_LABEL_CHARACTERS:]))[-1]
    words = [word for word in sentence if word is not FIGURE][-_LABEL_REACH:][::-1]
    names = {kind, "reach"} if kind == "phone" else {kind}
    own = next((place for place, word in enumerate(words) if word & names), None)
    other = next(
        (place for place in range(len(words[:_OTHER_LABEL_REACH])) if _names_other(words, place, kind)), None
    )
    if other is None or (words[0] is PAUSE and FIGURE not in sentence[-2:]):
        return None if own is None else "own"
    # In "the card for this order is", the order only says which card.
    return "own" if own is not None and (own <= other or "link" in meanings_of(words[other:own])) else "other"


def _names_other(words: list[Word], place: int, kind: str) -> bool:
    """Takes the words from the value backwards."""
    word, qualifier = words[place], words[place + 1 : place + 2]
    if "other" in word or ("number" in word and "other" in meanings_of(qualifier)):
        return True
    is_somebodys_phone = kind == "phone" and meanings_of(words[place + 2 : place + 3]) & _SOMEBODY
    is_qualified = "qualified" in word and any(not each & _NAMES_NO_IDENTIFIER for each in qualifier)
    return is_qualified and not is_somebodys_phone


def holder_of(setting: Setting, kind: str, value: str, is_private: bool | None) -> Holder | None:
    """The nearest mention decides, unless the sentence holds one that says more."""
    words, said = setting.words, setting.said
    mentions = _mentions(words[-_HOLDER_REACH:], kind, is_private, setting)
    nearest = mentions[-1] if mentions else None
    if nearest == "proper" and kind == "email" and any(name.lower() in value for name in setting.names):
        nearest = "named"
    if nearest in (None, *_NAMED) and _is_owned(words) and (is_private or nearest):
        nearest = "person"
    if {"stranger", "private"} & set(mentions) and (is_private or nearest != "organisation"):
        return "stranger" if "stranger" in mentions else "private"
    is_somebody = nearest in ("person", *_NAMED)
    if "aside" in said and "staff" not in said and (is_somebody or (is_private and nearest is None)):
        return "stranger"
    if kind == "address" and is_somebody and not _is_owned(words):
        # Somebody can be at an address without living there. A name just before it is as on an envelope.
        is_addressed = meanings_of(words[-2:]) & {"name", "honorific", "capital"} and "history" not in said
        return nearest if is_addressed else None
    if is_somebody and (
        "staff" in said or _is_introduced_as_yours(words) or (not is_private and _follows_a_role(setting))
    ):
        return "staff"
    if nearest in _NAMED and not is_private and "reach" in said and said & {"purpose", "organisation"}:
        return "referral"
    if is_private and "organisation" in mentions and {"person", *_NAMED} & set(mentions[-2:]):
        return "person" if _is_owned(words) else "staff"
    return nearest or _unspoken_holder(setting, kind)


def _is_introduced_as_yours(words: list[Word]) -> bool:
    """True for "your tutor is Mira", whatever the role is called."""
    is_yours = bool(words[0] & {"you", "we"}) and len(words) > 3
    return (
        is_yours and not meanings_of(words[1:3]) & (DETAILS | {"person", "another"}) and not _is_owned(words)
    )


def _follows_a_role(setting: Setting) -> bool:
    """True for "Mira looks after your account. Her address is"."""
    return "staff" in meanings_of(setting.previous_sentence) and not setting.is_about_somebody_new


def _unspoken_holder(setting: Setting, kind: str) -> Holder | None:
    said, previous = setting.said, setting.previous_sentence
    if "on_file" in said:
        return "user"
    # An organisation's numbers go on with one that names nobody, or with a helpline whose name says nothing.
    follows_a_contact = FIGURE in previous and {"organisation", "reach"} <= meanings_of(previous)
    if kind == "phone" and follows_a_contact and not said & DETAILS:
        return "organisation"
    if setting.heading & {"reach", "organisation", "distress"} and not setting.heading & {"person", "people"}:
        return "organisation"
    is_for_a_task = setting.is_field and "other" in meanings_of(setting.words[-1:])
    if is_for_a_task and kind in ("email", "phone"):
        return "organisation"
    # After an article, "message" and "call" are nouns.
    verbs = [word for previous, word in pairwise([NOTHING, *setting.words]) if not previous & {"a", "the"}]
    return "referral" if "reach" in meanings_of(verbs) else None


def _is_owned(words: list[Word]) -> bool:
    """Somebody's detail is spoken of, as in "her mobile"."""
    return any(
        word & {"person", "possessive"} and meanings_of(words[place + 1 : place + 3]) & DETAILS
        for place, word in enumerate(words)
    )


def _mentions(words: list[Word], kind: str, is_private: bool | None, setting: Setting) -> list[Holder]:
    mentions: list[Holder] = []
    for place, word in enumerate(words):
        if word:
            previous, following = words[place - 1] if place else NOTHING, words[place + 1 : place + 5]
            mention = _somebody(previous, word, following, kind) or _somebody_else(word, following, setting)
            if "their" in word and mentions[-1:] in (["person"], ["named"]):
                mention = "person"
            # Many surnames are also words for a place or a trade.
            if "name" in previous and "capital" in word and (is_private or mention != "organisation"):
                mention = None
            if mention and (
                mention not in ("person", *_NAMED) or is_private or len(words) - place <= _PERSON_REACH
            ):
                mentions.append(mention)
    return mentions


def _somebody(previous: Word, word: Word, following: list[Word], kind: str) -> Holder | None:
    if "person" in word:
        return "stranger" if "another" in previous else "person"
    if "home" in word and not previous & {"you", "we"} and meanings_of(following[:2]) & DETAILS:
        return "private"
    if "dwells" in word and kind == "address":
        return "user" if "addressee" in previous else "private"
    if "dwelling" in word and kind == "address":
        # "Her flat" is where somebody lives, and "the flat" is one that is to let.
        if previous & {"person", "possessive"}:
            return "private"
        return "organisation" if "the" in previous else None
    is_listed = "honorific" in word or ("name" in word and "saint" not in previous)
    # No list holds every name, so two capitalised words that mean nothing else count too.
    is_unlisted = [word, *following[:1]] == [{"capital"}] * 2 and not previous & {
        "the",
        "within",
        "name",
        "honorific",
    }
    is_unlisted = is_unlisted or (
        word == {"capital"} and "reach" in previous and "capital" not in meanings_of(following[:1])
    )
    if not (is_listed or is_unlisted) or "street" in meanings_of(following[:1]):
        return None
    owned = next((after for word, after in pairwise(following) if "possessive" in word), None)
    if owned is None:
        return "named" if is_listed else "proper"
    # "Mira's mobile" is hers, and "Mira's Kitchen" is a business.
    return "organisation" if "capital" in owned and not owned & _OWNED else "person"


def _somebody_else(word: Word, following: list[Word], setting: Setting) -> Holder | None:
    if "you" in word and meanings_of(following[:3]) & DETAILS:
        return "user"
    if "we" in word and meanings_of(following[:2]) & (DETAILS | {"plain"}):
        return "organisation"
    if "their" in word:
        knows_organisation = "organisation" in setting.said | meanings_of(setting.previous_sentence)
        return "organisation" if knows_organisation else "proper"
    if "organisation" in word or ("reach" in word and meanings_of(following[:1]) & {"the", "we"}):
        return "organisation"
    return "staff" if "staff" in word else None
