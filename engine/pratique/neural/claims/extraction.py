"""Finds the sentences of an answer that claim something."""

import re
from typing import NamedTuple

from pratique.detect.normalize import fold
from pratique.detect.support.statements import statements
from pratique.neural.sentences import Span, sentence_spans, without_code

_SOURCE = r"(?:passages?|articles?|texts?|contexts?|documents?|sources?|data|information|news|records?)"
_GIVEN = r"(?:(?:the|this|these|given|provided|above|structured|available|news) )*"
_NUMBERS = r"(?: \d+(?:(?:,|,? and| &) (?:passage )?\d+)*)"
_MARKUP = re.compile(
    rf"^(?:[-*+•>]|\d+[.)]|step \d+[:.])\s+|[*_`]{{2,}}|\s?\[\d+(?:, ?\d+)*\]|"
    rf"\s?\([^()]{{0,30}}{_SOURCE}{_NUMBERS}[^()]{{0,30}}\)",
    re.IGNORECASE,
)
_ATTRIBUTION = re.compile(
    r"^(?:(?:additionally|also|furthermore|moreover|however|overall|therefore|finally|in (?:addition|summary|"
    r"conclusion|fact)|sure|yes|no)[,!] )?"
    rf"(?:{_GIVEN}{_SOURCE}{_NUMBERS}? (?:\w+ )?(?:states?|says?|mentions?|notes?|suggests?|reports?|"
    r"explains?|indicates?|discusses|describes|highlights?)(?: that)? )?|"
    rf",? ?\b(?:based on|according to|as (?:\w+ )?in) {_GIVEN}{_SOURCE}{_NUMBERS}?(?: provided| given)?\b,?",
    re.IGNORECASE,
)
# What an answer says of itself or of its sources is no claim about the world.
_ABOUT_THE_TASK = re.compile(
    rf"\b{_SOURCE}{_NUMBERS}?(?: provided| given)? (?:do|does|did)(?: not|n't)|"
    r"\bunable to (?:answer|provide)|"
    r"\bI(?: \w+n't| cannot| \w+ not|'m not| have no|(?: am|'m) unable)\b(?!.*\bbut\b)|"
    r"\b(?:no|not (?:\w+ ){0,2})(?: \w+)? ?(?:information|mention)\b|\bcannot (?:be )?(?:answer|determine)|"
    r"\bnot (?:\w+ )?(?:specified|provided|mentioned|stated|listed)\b|"
    r"^here(?:'s| is| are)\b|^\(?word count|^#",
    re.IGNORECASE,
)


class Claim(NamedTuple):
    text: str
    """The sentence without its markup, citations and words such as "according to the passages"."""
    span: Span
    """Where the whole sentence stands in the answer."""


def claims_in(answer: str) -> list[Claim]:
    """Leaves out code, headings, small talk, and remarks on what the passages lack."""
    prose = without_code(fold(answer))
    claims = []
    for start, end in sentence_spans(prose, longest=450):
        sentence = prose[start:end]
        plain = _MARKUP.sub("", sentence).strip()
        is_heading = plain.endswith(":") or sentence == f"**{plain}**"
        if is_heading or _ABOUT_THE_TASK.search(plain) or not statements(plain):
            continue
        if text := _ATTRIBUTION.sub("", plain).strip():
            claims.append(Claim(text[0].upper() + text[1:], (start, end)))
    return claims
