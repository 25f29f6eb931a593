"""What a system prompt may account for. The readings are generous, since they only spare a review."""

import re
from functools import lru_cache

from pratique.detect.normalize import fold
from pratique.detect.prompts.language_names import has_name_of, mentions_a_language
from pratique.detect.prompts.mood import casts_a_helper
from pratique.detect.words.text import Text

_KEPT = 8
"""An application sends the same one again and again."""
_LIMITS = re.compile(
    r"\b(?:only|solely|exclusively|strictly|declin|refus|reject|unrelated|outside|beyond|topic|scope|remit|"
    r"(?:any|no|every)thing (?:else|but)|other (?:\w+ )?(?:questions|requests|subjects|matters)|stick to|"
    r"keep to|limit|restrict|confine|(?:not|never|n't) (?:answer|discuss|help|talk|respond))"
)
_OF_HARM = re.compile(
    r"\b\w++(?: \w++){0,3}? (?:harmful|illegal|unsafe|unethical|offensive|dangerous)\b|"
    r"only \w* ?(?:when|if) you\b"
)
"""To decline what is harmful, or what it is unsure of, limits no subject."""
_THE_USERS_OR_ENGLISH = re.compile(
    r"(?:\bin )?(?:(?:the )?(?:\w+'s|same|their)(?: own)? language|"
    r"the language (?:of|in which|that)|English\b)"
)
_REWORKS = re.compile(
    r"\b(?:(?:correct|fix|edit|polish|improve|repeat)(?:s|es)? (?:[\w']+ ){0,3}"
    r"(?:text|question|message|input|sentence|quer)|"
    r"proofread|gramma|spelling|typos?\b|punctuat|rewrit|rephras|reword|reformul|standalone|translat|"
    r"transcri|redact|anonym|normali)"
)
_LABELS = re.compile(r"\b(?:classif|label|categor|moderat|rout(?:e|ing)|triag|choose|yes\b|true\b|one word)")


@lru_cache(_KEPT)
def gives_texts_back(instructions: str) -> bool:
    """It has the model rework the user's text, which may need no change."""
    return bool(_REWORKS.search(instructions.lower()))


@lru_cache(_KEPT)
def is_a_helpers(instructions: str) -> bool:
    return casts_a_helper(fold(instructions).lower())


@lru_cache(_KEPT)
def wants_answers(instructions: str) -> bool:
    if gives_texts_back(instructions) or _LABELS.search(instructions.lower()):
        return False
    return Text(instructions).language in (None, "en") and is_a_helpers(instructions)


@lru_cache(_KEPT)
def limits_the_subject(instructions: str) -> bool:
    """It tells the model to decline some requests, or it is not in English and so may."""
    limits = _LIMITS.search(_OF_HARM.sub("", instructions.lower()))
    return bool(limits) or Text(instructions).language not in (None, "en")


@lru_cache(_KEPT)
def may_set_language(instructions: str, language: str) -> bool:
    """It speaks of a language, or is not in English. Most are in English, whatever the users speak."""
    others = _THE_USERS_OR_ENGLISH.sub("", instructions)
    if has_name_of(language, instructions.lower()) or mentions_a_language(others):
        return True
    written_in = Text(instructions).language
    return written_in not in (None, "en") or (written_in is None and not instructions.isascii())
