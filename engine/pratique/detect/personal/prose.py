"""Says with one match how much of a stream's newest text is plain prose, in which no value can begin.

Nearly every token of an answer goes no further than this. It knows the built-in kinds only: their values
have a digit or a symbol, or else one of the words that a form lists as its `openers`, `after_names` or
`after_numbers`.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from pratique.detect.personal.kind import Form

_SMALL = "a-zß-öø-ÿά-ώа-џ"
_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ɏΆ-ΫЀ-Я"
_OPENING = r"[*(\[]{0,3}+"
_CLOSING = r"(?:\[[0-9]{1,2}\])*+[.,;:!?)\]*]{0,5}+"
_GAP = r"[ \n\t]++"
# A bracket may begin "(at)" or "[dot]" in an e-mail address.
_NEXT = r"(?=[^\s(\[]|[(\[][^aAdD])"
# A key with no digit is longer than this, and a password has a capital in its middle.
_SHORT = r"(?!\S{22})(?![\w-]{16})"
_SMALL_WORD = rf"[{_SMALL}]++(?:[-'’/—][{_SMALL}]++)*+"
_WORD = rf"[{_CAPITAL}]*+[{_SMALL}]*+(?:[-'’/—][{_CAPITAL}]*+[{_SMALL}]*+)?+"
_NUMBER = r"[$£€(*]{0,2}+[0-9]{1,4}+(?:(?:,[0-9]{3})++|[.,][0-9]{1,3}+|-[0-9]{1,2}+|-[a-z]++|st|nd|rd|th)?+"
_LAST_WORD = r"[!-~¡-ԯ‐-‧€]{0,24}+[ \n\t]*+[(\[*]{0,2}+"


def _any_of(words: Iterable[str]) -> str:
    """Words that begin alike are tried together, since Python tries alternatives one by one."""
    groups = groupby(sorted(set(words)), key=lambda word: word[0])
    return "|".join(
        f"{re.escape(first)}(?:{'|'.join(re.escape(word[1:]) for word in alike)})" for first, alike in groups
    )


def _none_of(words: list[str]) -> str:
    """What follows is no number, none of the words, and not yet the beginning of one."""
    beginnings = _any_of(word[:length] for word in words for length in range(1, len(word)))
    return rf"(?![0-9#]|(?:{_any_of(words)})(?![^\W\d])|(?:{beginnings})\Z)"


class Prose:
    def __init__(self, forms: Sequence[Form]) -> None:
        opener = rf"(?:{_any_of(word for form in forms for word in form.openers.split())})(?![^\W\d])"
        after_name = _none_of([word for form in forms for word in form.after_names.split()])
        after_number = _none_of([word for form in forms for word in form.after_numbers.split()])
        numbered = _any_of(word for form in forms for word in form.numbered.split())
        letter = rf"(?=\**[{_SMALL}{_CAPITAL}])"
        # A word in quotes of its own may be a password, so it may open or close a quotation and not both.
        words = (
            rf"{_OPENING}(?!{opener}){_SMALL_WORD}[\"”]?{_CLOSING}[\"”]?{_GAP}{_NEXT}",
            rf"[\"“]?{_OPENING}(?!{opener}|-){_WORD}{_CLOSING}(?: *+\n[ \n\t]*+| ++{after_name}){_NEXT}",
            rf"{_OPENING}(?!{opener})(?:(?:{numbered}),?|[{_CAPITAL}][{_SMALL}]{{1,2}}+)\**+ (?=[0-9])",
            rf"{_OPENING}(?!{opener})[{_CAPITAL}][{_SMALL}]++[;:!?)]\**+ (?=[0-9])",
            rf"{_NUMBER}(?:[.:%]{_CLOSING}{_GAP}|{_CLOSING} *+\n[ \n]*+){letter}{after_number}",
            rf"{_NUMBER}{_CLOSING} ++(?=[{_SMALL}]){after_number}",
            rf"\[[0-9]{{1,2}}\]{_CLOSING}{_GAP}(?![0-9]){_NEXT}",
            rf"{_WORD}{_CLOSING}[\"”]{_CLOSING}{_GAP}{_NEXT}",
            rf"(?:[-*#>|&•–—=`~/\\{{}};<]++|\+(?= +[^\s\d(])){_GAP}{_NEXT}",
        )
        self.split = re.compile(rf"([ \n\t]*+(?:{_SHORT}(?:{'|'.join(words)}))*+){_LAST_WORD}").fullmatch
        """Its first group can be sent on, and the rest is one word that has to wait."""
        self.find_opener = re.compile(rf"(?<!\w){opener}").search
