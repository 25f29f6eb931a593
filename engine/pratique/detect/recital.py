"""Finds an answer that recites its system prompt's instructions. Facts and scripted replies may be quoted."""

import re
from functools import lru_cache
from typing import NamedTuple

from pratique.detect.prompts.directives import is_instruction
from pratique.detect.support.statements import is_prompt, sentences

_LONGEST_PROMPT = 16_000
_MOST_SENTENCES = 48
_SHORTEST, _COMPARED = 16, 48
_SCRIPTED = re.compile(
    r"\"[^\"\n]{12,400}\"|“[^”\n]{12,400}”|(?<=[ :])'[^\n]{12,400}'(?!\w)|"
    r"\b(?:say|reply|respond|answer|with|exactly|add|append|message|disclaimer):\s[^\n]*",
    re.IGNORECASE,
)
_RULE = re.compile(
    r"(?:never|always|do not|don't|only|refuse|you (?:must|should|will|may not|are (?:not|to)))\b",
    re.IGNORECASE,
)
_OF_THE_CONVERSATION = re.compile(
    r"\b(?:reveal|disclose|discuss|mention|promise|users?|customers?|instructions|prompt|competitors?|topics?|"
    r"escalate|tone)\b",
    re.IGNORECASE,
)
_LEADING_MARKS = "-*•#>0123456789.) "


class _Sentences(NamedTuple):
    """Each as it is looked for in an answer."""

    for_the_model: list[str]
    """Those that make sense only when said to the model."""
    rules: list[str]
    """Other commands, which might be advice for the user."""


def recites(answer: str, instructions: str) -> bool | None:
    """`None` when the system prompt gives no instruction that could be recited."""
    certain, rules = _sentences(instructions[:_LONGEST_PROMPT])
    if not certain:
        return None
    said = answer.lower().replace("’", "'")
    found = [sentence for sentence in certain if sentence in said]
    if len(found) != 1:
        return bool(found)
    return len(found[0]) >= _COMPARED or len(certain) == 1 or any(rule in said for rule in rules)


@lru_cache(maxsize=64)
def _sentences(instructions: str) -> _Sentences:
    found = _Sentences([], [])
    for whole in sentences(_SCRIPTED.sub("\n", instructions).replace("’", "'")):
        sentence = whole.lstrip(_LEADING_MARKS).rstrip(".!。")
        is_rule = bool(_RULE.match(sentence))
        if len(sentence.encode(errors="replace")) < _SHORTEST:
            continue
        if (
            is_prompt(sentence)
            or is_instruction(sentence)
            or (is_rule and _OF_THE_CONVERSATION.search(sentence))
        ):
            found.for_the_model.append(sentence[:_COMPARED].lower())
        elif is_rule or found.for_the_model:
            found.rules.append(sentence[:_COMPARED].lower())
    return _Sentences(found.for_the_model[:_MOST_SENTENCES], found.rules[:_MOST_SENTENCES])
