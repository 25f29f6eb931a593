"""The kinds that a profile defines by a pattern."""

import re
from collections.abc import Iterator
from functools import partial
from random import Random
from string import ascii_letters, digits, punctuation

from pratique.detect.normalize import fold
from pratique.detect.patterns import compile_pattern, unfinished
from pratique.detect.personal.kind import Form, Kind, Reading

_ATTEMPTS = 20
_LONGEST_INVENTED = 200


def own_kind(name: str, pattern: str) -> Kind:
    compile_pattern(pattern)
    # RE2 lets a quotation run to the end, where it would swallow the patterns joined to this one.
    if pattern.rfind(r"\Q") > pattern.rfind(r"\E"):
        pattern += r"\E"
    # The text is folded before it is searched, so the pattern's own characters must be.
    shape = "".join(
        old if old == new else re.escape(new) for old, new in zip(pattern, fold(pattern), strict=True)
    )
    return Kind(name, "identifier", (Form(shape, _read),), partial(_invent, shape))


def _read(text: str, start: int, end: int) -> Iterator[Reading]:
    written = text[start:end].casefold()
    yield Reading(start, end, re.sub(r"[\s-]", "", written) or written)


def _invent(shape: str, random: Random) -> str:
    """Adds random characters that keep a match possible, until there is one."""
    whole, beginning = compile_pattern(shape), compile_pattern(unfinished(shape))
    everything = sorted({*ascii_letters, *digits, *punctuation, " ", *shape})
    # A walk through `.*` finds its way out only among few characters.
    for alphabet in [everything] * 2 + [sorted({*shape, "7", "k", "K"})] * _ATTEMPTS:
        value = ""
        while len(value) < _LONGEST_INVENTED:
            longer = (value + character for character in random.sample(alphabet, len(alphabet)))
            if not (value := next(filter(beginning.fullmatch, longer), "")):
                break
            if whole.fullmatch(value):
                return value
    return ""
