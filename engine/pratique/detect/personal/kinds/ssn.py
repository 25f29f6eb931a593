"""United States Social Security numbers."""

from collections.abc import Iterator
from random import Random

from stdnum.us import ssn

from pratique.detect.personal.kind import (
    JOINED,
    MARKUP,
    Certainty,
    Form,
    Kind,
    Reading,
    digits_of,
    stands_alone,
)

_WORDS = "ssn ssns ss social_security socialsecurity social_sec social_is seguro_social taxpayer_id"
_DOCUMENTATION = {"123456789", "111111111", "111223333", "078051120", "219099999", "457555462"}
_GAP = rf"{MARKUP}*[ .-]{MARKUP}*|{MARKUP}+"


def _read(text: str, start: int, end: int) -> Iterator[Reading]:
    number = digits_of(text[start:end])
    if (number in _DOCUMENTATION or ssn.is_valid(number)) and stands_alone(text, start, end):
        certainty = Certainty.LIKELY if text.count("-", start, end) == 2 else Certainty.POSSIBLE
        yield Reading(start, end, number, certainty, number in _DOCUMENTATION)


def _invent(random: Random) -> str:
    return f"{random.randint(220, 450)}-{random.randint(10, 99)}-{random.randint(1000, 9999)}"


_FORM = Form(rf"\d{{3}}(?:(?:{_GAP})\d\d(?:{_GAP})\d{{4}}|\d{{6,}})", _read, sequel=JOINED)
KIND = Kind("ssn", "identifier", (_FORM,), _invent, _WORDS)
