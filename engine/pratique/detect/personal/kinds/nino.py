"""The United Kingdom's National Insurance numbers. They have no checksum, and python-stdnum omits them."""

import re
from collections.abc import Iterator
from random import Random

from pratique.detect.personal.kind import (
    JOINED,
    WORD_START,
    Certainty,
    Form,
    Kind,
    Reading,
    past_escape,
    stands_alone,
)

_ISSUABLE = re.compile(r"(?!BG|GB|KN|NK|NT|TN|ZZ)[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z]\d{6}[A-D]")


def _read(text: str, start: int, end: int) -> Iterator[Reading]:
    start = past_escape(text, start)
    written = text[start:end]
    number = re.sub("[ -]", "", written).upper()
    if _ISSUABLE.fullmatch(number) and stands_alone(text, start, end):
        certainty = Certainty.CLEAR if written.count(" ") == 4 else Certainty.LIKELY
        yield Reading(
            start, end, number, certainty if written.isupper() else Certainty.FAINT, "123456" in number
        )


def _invent(random: Random) -> str:
    pairs = " ".join(str(random.randint(20, 99)) for _ in range(3))
    return f"J{random.choice('ABCEGHJKLMNP')} {pairs} {random.choice('ABCD')}"


_SHAPE = WORD_START + r"(?:[A-Z]{2}[ -]?\d\d[ -]?\d\d[ -]?\d\d[ -]?[A-D]|[a-z]{2}\d\d ?\d\d ?\d\d ?[a-d])"
_WORDS = "nino ninos national_insurance ni_number ni_no ni_numbers"
KIND = Kind(
    "nino",
    "identifier",
    (Form(_SHAPE, _read, sequel=JOINED, hint=r"\d\d[ -]?\d\d[ -]?\d\d[ -]?[A-Da-d]"),),
    _invent,
    _WORDS,
)
