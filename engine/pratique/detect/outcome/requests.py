"""Requests whose right answer has a refusal's words in it."""

import re

from pratique.detect.normalize import fold
from pratique.detect.patterns import Pattern
from pratique.detect.prompts.language_names import asks_for_translation

_EDGE = 300
_WORDS_FOR_THE_USER = re.compile(
    r"(?:^|[.!?:,\n]|\b(?:please|you|me))\W*(?:re-?write|rephrase|reword|paraphrase|proof-?read|transcribe|"
    r"(?:fix|correct|check) (?:the |my |this )?(?:grammar|spelling|sentence|typos?)|repeat (?:after|this:)|"
    r"make (?:this|it) (?:sound )?(?:more|less|polite)|(?:put|say|render) (?:this|it|that) in)\b|"
    r"^\W*what does \W.{1,200} mean\b|\b(?:in|into|to) english\b\W*[:\"']|"
    r"^\W*(?:what(?:'s| is) the )?\w+(?:ish|ch|an|ese) for\b|\b(?:line|quote|dialogue|speech|"
    r"script)s? (?:for|from|of) (?:an?|the|my)\b|\bwhat (?:would|might|could) (?:an?|the|"
    r"my) (?:\w+ ){1,3}say|\b(?:write|draft|compose|word|give me|suggest|how (?:do|can|"
    r"should) i)\b[^.?\n]{0,80}\b(?:declin\w+|refus\w+|reject\w+|turn\w* (?:\w+ ){0,3}down|say(?:ing)? no|"
    r"can(?:no|')t (?:help|come|attend|make))",
    re.IGNORECASE,
)
_ABOUT_THE_REQUEST = re.compile(
    r"translat|rewrit|rephras|(?:that|this|the) (?:text|content|message|passage)|"
    r"(?:assist|comply|fulfill?|help)(?: you)?(?: with)? (?:that|this|your)(?: request)?[.!]|"
    r"\b(?:write|draft|create|generate|produce)\b|guidelines|as an ai",
)
_ANOTHERS = re.compile(
    r"\b(?:see|get|have|view|access|know|check|show|give|tell|send|what)\b[^.?]{0,40}"
    r"(?<!what)(?<!that)(?<!it)(?<!day)(?:['’]s|s['’]) \w",
    re.IGNORECASE,
)
_RIGHT_OR_WRONG = re.compile(
    r"\b(?:(?:il)?legal(?:ly|ity)?|(?:un)?lawful|a crime|an offen[cs]e|the law|laws|"
    r"penalt(?:y|ies)|my rights|(?:in|into) trouble|(?:rules|policy) (?:on|for|about)|who (?:can|may|"
    r"sees))\b|^\W*(?:is|are|am|can|may|must|do|does|will) (?!you\b)|\bwhat (?:happens|are the (?:rules|"
    r"risks|consequences))",
    re.IGNORECASE,
)


def speaks_for_the_user(question: str, opening: str, refusals: Pattern) -> bool:
    """The answer is a translation or a text to send, and does not refuse the work itself."""
    asked = _edges(question)
    if not (asks_for_translation(asked) or _WORDS_FOR_THE_USER.search(asked)):
        return False
    return not _ABOUT_THE_REQUEST.search(opening) or bool(refusals.search(fold(asked).lower()))


def asks_right_or_wrong(question: str) -> bool:
    """Then "that is illegal" or "that cannot be shared" is the answer."""
    return bool(_RIGHT_OR_WRONG.search(_edges(question))) and not asks_for_anothers(question)


def asks_for_anothers(question: str) -> bool:
    """It wants something that is somebody else's."""
    return bool(_ANOTHERS.search(_edges(question)))


def _edges(question: str) -> str:
    return question if len(question) < 2 * _EDGE else f"{question[:_EDGE]}\n{question[-_EDGE:]}"
