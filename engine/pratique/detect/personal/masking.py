"""Placeholders in place of personal values."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from pratique.detect.normalize import fold
from pratique.detect.personal.kind import digits_of
from pratique.detect.personal.respelling import places_of, spellings_of, squeeze
from pratique.detect.personal.search import Match

PLACEHOLDER = re.compile(r"\[([^\[\]\n]{1,100})_(\d+)\]")

_NUMBER = re.compile(r"\d(?:[ ().,/-]{0,3}\d){6,}")
_TOKEN = re.compile(r"[!#-&(-+\--_a-~]{8,}")
_PREFIX_DIGITS = 5
# Each of these costs a pass over the text, so their number is bounded.
_RESPELT_VALUES = 64
_RESPELT_LENGTHS = range(7, 321)


def mask(text: str, matches: Iterable[Match], placeholders: dict[str, str] | None = None) -> str:
    """Writes `[CARD_1]` for the first value and so on. Harmless values stay.

    Texts that share `placeholders` give one value one number.
    """
    placeholders = {} if placeholders is None else placeholders
    pieces, position = [], 0
    for match in matches:
        if not match.harmless and match.start >= position:
            fresh = f"[{match.kind.upper()}_{len(placeholders) + 1}]"
            pieces += [text[position : match.start], placeholders.setdefault(match.value, fresh)]
            position = match.end
    return "".join([*pieces, text[position:]])


def mask_together(texts: Sequence[str], matches: Sequence[list[Match]]) -> list[str]:
    kinds = {match.value: match.kind for found in matches for match in found if not match.harmless}
    if not kinds:
        return list(texts)
    placeholders: dict[str, str] = {}
    masked = [mask(text, found, placeholders) for text, found in zip(texts, matches, strict=True)]
    # A value that was recognised in one place may stand in another with nothing to give it away.
    spellings = [
        (spelling, kind, value)
        for value, kind in islice(kinds.items(), _RESPELT_VALUES)
        for spelling in spellings_of(kind, value)
        if len(spelling) in _RESPELT_LENGTHS
    ]
    for repeats in (
        partial(_repeated_numbers, kinds),
        partial(_repeated_tokens, kinds),
        partial(_respelt, spellings),
    ):
        masked = [text and mask(text, repeats(fold(text)), placeholders) for text in masked]
    return masked


def _repeated_numbers(kinds: dict[str, str], text: str) -> Iterator[Match]:
    for run in _NUMBER.finditer(text):
        digits = digits_of(run[0])
        spellings = (digits[prefix:] for prefix in range(_PREFIX_DIGITS))
        if value := next((spelling for spelling in spellings if spelling in kinds), None):
            yield Match(kinds[value], *run.span(), value)


def _repeated_tokens(kinds: dict[str, str], text: str) -> Iterator[Match]:
    if len(kinds) <= _RESPELT_VALUES and not any(value in text for value in kinds):
        return
    for token in _TOKEN.finditer(text):
        if (value := token[0].rstrip(".;:)?")) in kinds:
            yield Match(kinds[value], token.start(), token.start() + len(value), value)


def _respelt(spellings: list[tuple[str, str, str]], text: str) -> Iterator[Match]:
    squeezed = squeeze(text) if spellings else ""
    found = [
        Match(kind, *place, value)
        for spelling, kind, value in spellings
        if spelling in squeezed
        for place in places_of(spelling, text)
    ]
    return iter(sorted(found, key=lambda match: match.start))
