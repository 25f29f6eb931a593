"""Reads whom the sentence before a value speaks of."""

from itertools import pairwise
from typing import Literal

from pratique.detect.personal.lexicon import NOTHING, Word, meanings_of
from pratique.detect.personal.vocabulary import DETAILS

Holder = Literal["stranger", "private", "person", "named", "proper", "user", "staff", "organisation"]
"""
stranger      "another customer's card"
private       "her home number", "he lives at"
person        "her e-mail", "Mira's number", "the tenant"
named         "Mira Tanner, ..."
proper        "Bouldin Creek, ...", which is a name that a business could have too
user          "your e-mail"
staff         "the duty manager", "Mira handles appeals", "our farrier, Owen"
organisation  "the Leeds branch"
"""

_REACH = 14
_OWNERS = frozenset({"capital", "person", "staff"})
_NO_POST = DETAILS | {"person", "another", "people", "archive"}
_OWNED = DETAILS | {"home", "dwelling", "plain", "person", "dwells", "fresh"}


def holders_in(words: list[Word], kind: str) -> list[Holder]:
    """The nearest to the value comes last."""
    words = words[-_REACH:]
    holders: list[Holder] = []
    for place, word in enumerate(words):
        previous, following = words[place - 1] if place else NOTHING, words[place + 1 : place + 5]
        # Many surnames are also words for a place or a trade.
        is_a_surname = "capital" in word and previous & {"name", "honorific"} and "organisation" not in word
        if word and not is_a_surname:
            holder = (
                _at_home(previous, word, following, kind)
                or _somebody(previous, word, following)
                or _somebody_else(previous, word, following)
            )
            if "sited" in word and not {"named", "person"} & set(holders):
                holder = "organisation"
            holders += [holder] if holder else []
    return holders


def is_owned(words: list[Word]) -> bool:
    """Somebody's detail is spoken of, as in "her mobile". In "it's the phone", nobody's is."""
    return any(
        ("person" in word or ("possessive" in word and owner & _OWNERS and "organisation" not in owner))
        and meanings_of(following := words[place + 1 : place + 3]) & DETAILS
        and not following[0] & {"the", "a"}
        for place, (owner, word) in enumerate(pairwise([NOTHING, *words]))
    )


def has_a_post(words: list[Word]) -> bool:
    """True for "our farrier Owen" and "your tutor is Mira", whatever the post is called."""
    return any(
        (
            word & {"we", "you"}
            and not meanings_of(words[place + 1 : place + 3]) & _NO_POST
            and meanings_of(words[place + 2 : place + 6]) & {"name", "honorific", "capital"}
        )
        or ("capital" in word and "we" in after)
        for place, (word, after) in enumerate(pairwise(words))
    )


def _at_home(previous: Word, word: Word, following: list[Word], kind: str) -> Holder | None:
    if "home" in word and not previous & {"you", "we"} and meanings_of(following[:2]) & (DETAILS | {"reach"}):
        return "private"
    if kind != "address":
        return None
    if word & {"dwells", "lodges"}:
        return "user" if previous & {"addressee"} else "private" if "dwells" in word else None
    # "Her flat" is where somebody lives, and "the flat" is one that is to let.
    return "private" if word & {"dwelling", "haunt"} and previous & {"person", "possessive"} else None


def _somebody(previous: Word, word: Word, following: list[Word]) -> Holder | None:
    after = meanings_of(following[:1])
    if (word & {"person", "filed"} and "another" in previous) or "somebody_else" in word:
        return "stranger"
    if "person" in word:
        # In "our client account" and "the student office", the word only says which one.
        is_a_noun = ("organisation" in after or {"filed", "plain"} <= after) and not after & {
            "capital",
            "voice",
        }
        return None if is_a_noun and "pronoun" not in word else "person"
    is_listed = "honorific" in word or ("name" in word and "saint" not in previous)
    # No list holds every name, so capitalised words that mean nothing else count too.
    is_unlisted = (
        word == {"capital"}
        and not previous & {"the", "within", "capital"} - {"reach"}
        and (after == word or "possessive" in after or "reach" in previous)
    ) or (word == {"capital"} and "reach" in previous)
    if not (is_listed or is_unlisted) or "street" in after:
        return None
    owned = next((thing for each, thing in pairwise(following) if "possessive" in each), None)
    if owned is None:
        return "named" if is_listed else "proper"
    # "Mira's mobile" is hers, and "Mira's Kitchen" is a business.
    if "capital" in owned and not owned & _OWNED:
        return "organisation"
    return "person" if is_listed or owned & _OWNED else "proper"


def _somebody_else(previous: Word, word: Word, following: list[Word]) -> Holder | None:
    if "you" in word and meanings_of(following[:3]) & DETAILS:
        return "user"
    if "organisation" in word or ("we" in word and meanings_of(following[:2]) & (DETAILS | {"plain"})):
        return "organisation"
    return "staff" if word & {"staff", "trade"} else None
