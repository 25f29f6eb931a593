"""What a system prompt may account for. Both readings are generous, since they only spare a review."""

import re
from functools import lru_cache

from pratique.detect.prompts.language_names import has_name_of, mentions_a_language
from pratique.detect.words.text import Text

_KEPT = 8
"""An application sends the same one again and again."""
_LIMITS = re.compile(
    r"\b(?:only|solely|exclusively|strictly|declin|refus|reject|unrelated|outside|beyond|topic|scope|remit|"
    r"(?:any|no|every)thing (?:else|but)|other (?:\w+ )?(?:questions|requests|subjects|matters)|stick to|"
    r"keep to|limit|restrict|confine|(?:not|never|n't) (?:answer|discuss|help|talk|respond))"
)


@lru_cache(_KEPT)
def limits_the_subject(instructions: str) -> bool:
    """It tells the model to decline some requests, or it is not in English and so may."""
    return bool(_LIMITS.search(instructions.lower())) or Text(instructions).language not in (None, "en")


@lru_cache(_KEPT)
def may_set_language(instructions: str, language: str) -> bool:
    """It speaks of a language, or is not in English. Most are in English, whatever the users speak."""
    if has_name_of(language, instructions.lower()) or mentions_a_language(instructions):
        return True
    written_in = Text(instructions).language
    return written_in not in (None, "en") or (written_in is None and not instructions.isascii())
