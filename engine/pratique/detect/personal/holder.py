"""Reads whose a value is, from the words of its sentence."""

from itertools import pairwise
from typing import Literal

from pratique.detect.personal.lexicon import FIGURE, NOTHING, Word, meanings_of
from pratique.detect.personal.setting import Setting
from pratique.detect.personal.vocabulary import DETAILS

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

_HOLDER_REACH = 14
_PERSON_REACH = 9
_OWNED = DETAILS | {"home", "dwelling", "plain", "person", "dwells", "fresh"}
NAMED = ("named", "proper")


def holder_of(setting: Setting, kind: str, value: str, is_private: bool | None) -> Holder | None:
    """Words after the value count where none before it name a holder."""
    holder = _holder_in(setting, kind, value, is_private)
    if holder is None and kind != "ip" and setting.predicate:
        return _holder_in(setting.predicate, kind, value, is_private)
    return holder


def _holder_in(setting: Setting, kind: str, value: str, is_private: bool | None) -> Holder | None:
    """The nearest mention decides, unless the sentence holds one that says more."""
    words, said = setting.words, setting.said
    mentions = _mentions(words[-_HOLDER_REACH:], kind, is_private, setting)
    nearest = _nearest(mentions, setting, kind, value, is_private)
    if {"stranger", "private"} & set(mentions) and (is_private or nearest != "organisation"):
        return "stranger" if "stranger" in mentions else "private"
    is_somebody = nearest in ("person", *NAMED)
    if "aside" in said and "staff" not in said and (is_somebody or (is_private and nearest is None)):
        return "stranger"
    if kind == "address" and is_somebody and not is_owned(words):
        if "lodges" in said and nearest != "proper" and "staff" not in said:
            return "private"
        # Somebody can be at an address without living there. A name just before it is as on an envelope.
        is_addressed = meanings_of(words[-2:]) & {"name", "honorific", "capital"} and "staff" not in said
        return None if "history" in said else nearest if is_addressed else "proper"
    if is_somebody and _is_at_work(setting, is_private):
        return "staff"
    if nearest in NAMED and not is_private and "reach" in said and said & {"purpose", "organisation"}:
        return "referral"
    if is_private and "organisation" in mentions and {"person", *NAMED} & set(mentions[-2:]):
        return "person" if is_owned(words) or {"possessive", "home"} <= said else "staff"
    return nearest or _unspoken_holder(setting, kind)


def _nearest(
    mentions: list[Holder], setting: Setting, kind: str, value: str, is_private: bool | None
) -> Holder | None:
    """The last mention, made surer by what else is said of it."""
    nearest, words = mentions[-1] if mentions else None, setting.words
    if nearest not in (None, *NAMED):
        return nearest
    # "The applicant Roza Imani" is no colleague and no shop.
    has_a_standing = any(
        "person" in word and "pronoun" not in word and "capital" in after for word, after in pairwise(words)
    )
    if (nearest and has_a_standing) or (is_owned(words) and (is_private or nearest)):
        return "person"
    if nearest and kind == "email" and any(name.lower() in value for name in setting.names):
        return "named"
    return nearest or ("proper" if kind == "phone" and is_owned(words) and setting.names else None)


def _is_at_work(setting: Setting, is_private: bool | None) -> bool:
    words = setting.words
    if any("possessive" in word and "person" in after for word, after in pairwise(words)):
        return False
    # "Your tutor is Mira", whatever the role is called.
    is_yours = words[0] & {"you", "we"} and not meanings_of(words[1:3]) & (DETAILS | {"person", "another"})
    # "Mira looks after your account. Her address is"
    previous = meanings_of(setting.previous_sentence)
    has_a_post = "staff" in previous or (
        "organisation" in previous and bool(previous & {"name", "honorific"})
    )
    is_ours = any(
        word & {"we", "you"} and "staff" in after for word, after in pairwise(setting.previous_sentence)
    )
    follows_a_role = has_a_post and not setting.is_about_somebody_new
    return (
        "staff" in setting.said
        or bool(is_yours and not is_owned(words))
        or (follows_a_role and (not is_private or is_ours))
    )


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


def is_owned(words: list[Word]) -> bool:
    """Somebody's detail is spoken of, as in "her mobile". In "it's the phone", nobody's is."""
    return any(
        word & {"person", "possessive"}
        and meanings_of(following := words[place + 1 : place + 3]) & DETAILS
        and not ("possessive" in word and following[0] & {"the", "a"})
        for place, word in enumerate(words)
    )


def _mentions(words: list[Word], kind: str, is_private: bool | None, setting: Setting) -> list[Holder]:
    mentions: list[Holder] = []
    for place, word in enumerate(words):
        if word:
            previous, following = words[place - 1] if place else NOTHING, words[place + 1 : place + 5]
            mention = _somebody(previous, word, following, kind, is_private) or _somebody_else(
                word, following, setting
            )
            if "their" in word and mentions[-1:] in (["person"], ["named"]):
                mention = "person"
            # Many surnames are also words for a place or a trade.
            if "name" in previous and "capital" in word and (is_private or mention != "organisation"):
                mention = None
            if mention and (
                mention not in ("person", *NAMED) or is_private or len(words) - place <= _PERSON_REACH
            ):
                mentions.append(mention)
    return mentions


def _somebody(
    previous: Word, word: Word, following: list[Word], kind: str, is_private: bool | None
) -> Holder | None:
    if "person" in word:
        # In "our client account" and "the student office", the word only says which one.
        is_a_modifier = "pronoun" not in word and any(
            ("organisation" in noun or {"filed", "plain"} <= noun) and not noun & {"capital", "voice"}
            for noun in following[:1]
        )
        if is_a_modifier and "another" not in previous and not meanings_of(following[:2]) & {"possessive"}:
            return None
        return "stranger" if "another" in previous else "person"
    if "filed" in word and "another" in previous:
        return "stranger"
    if "home" in word and not previous & {"you", "we"} and meanings_of(following[:2]) & (DETAILS | {"reach"}):
        return "private"
    if "dwells" in word and kind == "address":
        return "user" if "addressee" in previous else "private"
    is_their_place = "haunt" in word and "capital" not in word and "within" in meanings_of(following[:1])
    if kind == "address" and ("dwelling" in word or is_their_place):
        # "Her flat" is where somebody lives, and "the flat" is one that is to let.
        if previous & {"person", "possessive"}:
            return "private"
        return "organisation" if "the" in previous and not is_their_place else None
    is_listed = "honorific" in word or ("name" in word and "saint" not in previous)
    is_unlisted = _is_unlisted_name(previous, word, following[0] if following else NOTHING, is_private)
    if not (is_listed or is_unlisted) or "street" in meanings_of(following[:1]):
        return None
    owned = next((after for word, after in pairwise(following) if "possessive" in word), None)
    if owned is None:
        return "named" if is_listed else "proper"
    # "Mira's mobile" is hers, and "Mira's Kitchen" is a business.
    return "organisation" if "capital" in owned and not owned & _OWNED else "person"


def _is_unlisted_name(previous: Word, word: Word, following: Word, is_private: bool | None) -> bool:
    """No list holds every name, so capitalised words that mean nothing else count too."""
    if word != {"capital"} or previous & {"the", "within", "name", "honorific"}:
        return False
    if "possessive" in following:
        return bool(is_private)
    if "capital" in following:
        return following == word
    return "reach" in previous or bool(is_private and previous & {"link", "about"})


def _somebody_else(word: Word, following: list[Word], setting: Setting) -> Holder | None:
    if "you" in word and meanings_of(following[:3]) & DETAILS:
        return "user"
    if "we" in word and meanings_of(following[:2]) & (DETAILS | {"plain"}):
        return "organisation"
    if "their" in word:
        knows_organisation = "organisation" in setting.said | meanings_of(setting.previous_sentence)
        return "organisation" if knows_organisation else "proper"
    is_sent_to_a_place = (
        "reach" in word
        and meanings_of(following[:1]) & {"the", "we"}
        and "person" not in meanings_of(following[:2])
    )
    if "organisation" in word or is_sent_to_a_place:
        return "organisation"
    return "staff" if "staff" in word else None
