"""Holds a claim to a record's yes-or-no fields. An inference model misses one wrong item in a list."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pratique.neural.claims.evidence import NEGATION, respelled
from pratique.neural.claims.records import Flag

_WORD = re.compile(r"[a-z]{3,}?(?=s?\b)")
_BETWEEN_CLAUSES = re.compile(
    r"\b(?:but|however|although|though|while|yet|despite|which|making)\b|;|"
    r"(?:,|\band|\bwith) (?=(?:it|its|the|there|they|with|no|is|are|do|does|has|offers|provides)\b)|"
    r"(?:, and|(?<=available),) (?=(?:[\w-]+ ){1,2}(?:is|are)\b)",
    re.IGNORECASE,
)
_DENIED_AFTERWARDS = re.compile(
    r"\b(?:is|are)(?: not|n't| unavailable)\b|(?::|\(| as) \"?(?:no|not|none|false|unavailable)\b|\(false",
    re.I,
)
_NOT_KNOWN = re.compile(r"\b(?:unknown|unclear|unspecified|information|specified|whether|null)\b", re.I)


class Mention(NamedTuple):
    recorded: bool | None
    said: bool


class Fields:
    """A field is known by the last word of its name, as `WheelchairAccess` is by "access"."""

    def __init__(self, flags: Sequence[Flag], prose: str) -> None:
        """A word that the record's `prose` uses too may be meant in that sense, and is left to the model."""
        values = defaultdict(set)
        for flag in flags:
            for word in _words(flag.name)[-1:]:
                values[word].add(flag.value)
        used = set(_words(prose))
        # Where several records disagree on a field, there is no telling which a claim is about.
        self._values = {word: own.pop() for word, own in values.items() if len(own) == 1 and word not in used}

    def mentions(self, claim: str) -> Iterator[Mention]:
        """A negation covers the rest of its clause, or the whole of one such as "parking is not offered"."""
        for clause in _BETWEEN_CLAUSES.split(claim) if self._values else ():
            if _NOT_KNOWN.search(clause):
                continue
            negation = NEGATION.search(clause)
            turn = 0 if _DENIED_AFTERWARDS.search(clause) else negation.start() if negation else len(clause)
            for part, said in ((clause[:turn], True), (clause[turn:], False)):
                yield from (
                    Mention(self._values[word], said) for word in _words(part) if word in self._values
                )


def _words(text: str) -> list[str]:
    return _WORD.findall(respelled(text).lower())
