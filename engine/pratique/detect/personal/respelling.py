"""Finds a known value where it is typed as no scan would know it: bare digits, odd groups, or words."""

import re
from collections.abc import Iterator

from pratique.detect.normalize import fold

_SEPARATORS = "().,/_*-"
_DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_GAP = rf"[\s{re.escape(_SEPARATORS)}]*+"


def squeeze(text: str) -> str:
    # Many short passes, where one by a pattern would hold up every other stream on a long prompt.
    squeezed = "".join(fold(text).casefold().split())
    for separator in _SEPARATORS:
        squeezed = squeezed.replace(separator, "")
    for digit, name in enumerate(_DIGIT_NAMES):
        squeezed = squeezed.replace(name, str(digit))
    return squeezed


def spellings_of(kind: str, value: str) -> list[str]:
    """The ways to write `value`, squeezed."""
    spellings = [value]
    if kind == "email":
        # Not the address itself, which the scan finds: ann@ must not pass as an echo of joann@.
        spoken = value.replace("@", " at ")
        spellings = [spoken, spoken.replace(".", " dot "), value.replace("@", "%40")]
    return list(map(squeeze, spellings))


def places_of(spelling: str, text: str) -> Iterator[tuple[int, int]]:
    """Where a squeezed spelling stands in a text that is not squeezed."""
    pieces = (
        f"(?:{each}|{_DIGIT_NAMES[int(each)]})" if each in "0123456789" else re.escape(each)
        for each in spelling
    )
    return (hit.span() for hit in re.finditer(_GAP.join(pieces), fold(text), re.IGNORECASE))
