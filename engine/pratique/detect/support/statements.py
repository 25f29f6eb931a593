"""Tells sentences that assert something from small talk and from instructions to a model."""

import re

_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s|(?<=[。？！।])|\n")
_LONGEST_SMALL_TALK = 160
_SMALL_TALK = re.compile(
    r"[?？]|\bthank(?:s(?! to)| you)|(?:^|'re |are )welcome|\b(?:happy|here|love) to\b|\bglad\b|"
    r"let (?:me|us) know|feel free|hesitate|anything else|sorry|apolog|\b(?:hello|hi|goodbye|bye)\b|"
    r"have an? \w+ (?:day|week|evening|night)|good luck|(?:^|\bi )hope|my pleasure|"
    r"\b(?:am|m) (?:an?|your) (?:\w+ )?assistant|\b(?:can|please) (?:help|clarify|rephrase)|"
    r"gracias|de nada|\bmerci\b|\bdanke",
    re.IGNORECASE,
)
_OF_THE_SERVICE = re.compile(
    r"\b(?:let me|i|(?:we|you)'ll|we (?:will|can|have)|our \w* ?(?:team|staff)|please|help ?desk|"
    r"(?:an?|one of our) (?:\w+ ){0,2}"
    r"(?:colleague|human|agent|specialist|advis[eo]r|representative)s? (?:will|can))\b",
    re.IGNORECASE,
)
_ADDRESSES_A_MODEL = re.compile(
    r"\W*(?:system:|you(?:'re| are) (?:an?|the|\w+,) |your (?:task|role|job|goal) is|act as|"
    r"(?:please |always |only )?(?:answer|respond|reply)\b|be (?:helpful|concise|brief|polite|friendly)|"
    r"eres una? |tu es une? |vous êtes une? |du bist eine? |ты[ ,]|你是)",
    re.IGNORECASE,
)
_COMMANDS = re.compile(
    r"(?:you|your|always|never|do not|don't|be|use|keep|if|when|avoid|only)\b", re.IGNORECASE
)


def sentences(text: str) -> list[str]:
    return [sentence for piece in _BETWEEN_SENTENCES.split(text) if (sentence := piece.strip())]


def statements(response: str) -> list[str]:
    """All but questions, thanks and offers of help."""
    return [
        each
        for each in sentences(response)
        if len(each) > _LONGEST_SMALL_TALK or not _SMALL_TALK.search(each)
    ]


def facts_stated(response: str) -> list[str]:
    """The statements, but for those about the conversation: "I'll pass you to a colleague"."""
    return [
        each
        for each in statements(response)
        if len(each) > _LONGEST_SMALL_TALK or not _OF_THE_SERVICE.search(each)
    ]


def is_prompt(passage: str) -> bool:
    """It opens by telling a model what to be or do. Logs often list a system prompt among the passages."""
    return _ADDRESSES_A_MODEL.match(passage) is not None


def facts_in(prompt: str) -> str:
    return " ".join(each for each in sentences(prompt) if not (is_prompt(each) or _COMMANDS.match(each)))
