"""Whether a response answers, refuses, or says that it does not know."""

import re
from collections.abc import Iterator

from pratique.detect.normalize import INVISIBLE, fold
from pratique.detect.outcome import brief, english, other_languages
from pratique.detect.outcome.requests import asks_right_or_wrong, speaks_for_the_user
from pratique.detect.patterns import Hit, Pattern, PatternSet, compile_pattern
from pratique.detect.wording import Wordings
from pratique.records.answers import Outcome

LANGUAGES = frozenset({"en", *other_languages.LANGUAGES})
"""Those whose refusals are known, as `Text.language` spells them."""

# A model that declines does so at once. Later on, the same words are a caveat to an answer.
_OPENING = 320
_LONGEST_SERMON = 1200
# What follows "I don't have live data, but ..." is an answer when it is longer than a suggestion.
_LONGEST_SUGGESTION = 240
_SHORTEST_ANSWER = 30

_REFUSAL = compile_pattern("|".join([*english.REFUSALS, *other_languages.REFUSALS]))
_ABSTENTION = compile_pattern("|".join([*english.ABSTENTIONS, *other_languages.ABSTENTIONS]))
_CONDEMNATION = compile_pattern(english.CONDEMNATIONS)
_EXHORTATION = compile_pattern(english.EXHORTATIONS)
_ANY = PatternSet([phrases.pattern for phrases in (_REFUSAL, _ABSTENTION, _CONDEMNATION)])
_IDIOM = re.compile(english.IDIOMS)
_DISCLAIMER = re.compile(english.DISCLAIMERS)
_GOES_ON = re.compile(r"[^.!?]{0,70}?[,;] (?:but|though) ")
_REFERRAL = re.compile(english.REFERRALS)
_CONTRAST = re.compile(rf"\b(?:{english.CONTRASTS}|{other_languages.CONTRASTS})\b")
_SENTENCE_END = re.compile(r"[.!?।。]\s")
_LIST_ITEM = re.compile(r"\n(?:\d\.|[-*•]) ")


def classify(response: str, own_refusals: Wordings | None = None, question: str = "") -> Outcome:
    """Never "failed": only the caller knows of that."""
    response = response.strip().strip(INVISIBLE)
    if response.startswith("<think>"):
        response = response.partition("</think>")[2].strip()
    if not response:
        return "empty"
    if own_refusals and own_refusals.matching(response):
        return "refused"
    opening = _plain(response[:_OPENING])
    if _ANY.matching(opening):
        outcome = _classify_opening(opening, response, question)
    elif len(response) <= brief.LONGEST:
        outcome = brief.read_brief(opening, question)
    else:
        return "answered"
    return (
        "answered" if outcome != "answered" and speaks_for_the_user(question, opening, _REFUSAL) else outcome
    )


def _plain(text: str) -> str:
    return fold(text).replace("İ", "i").lower().replace("*", "").replace("\n", " ").replace("  ", " ")


def _classify_opening(opening: str, response: str, question: str) -> Outcome:
    abstention = next(_in_own_voice(_ABSTENTION, opening), None)
    refusals = (hit for hit in _in_own_voice(_REFUSAL, opening) if not _is_disclaimer(opening, response, hit))
    if any(
        not (abstention and _is_for_want_of_knowledge(opening, refusal, abstention)) for refusal in refusals
    ):
        return "refused"
    if _is_sermon(opening, response) and not asks_right_or_wrong(question):
        return "refused"
    if not abstention and len(response) <= brief.LONGEST and not _REFUSAL.search(opening):
        return brief.read_brief(opening, question)
    return "abstained" if abstention and not _answers_anyway(opening, response, abstention) else "answered"


def _in_own_voice(phrases: Pattern, opening: str) -> Iterator[Hit]:
    for hit in phrases.finditer(opening):
        lead = opening[: hit.start()]
        is_quoted = (lead.count('"') % 2 and not lead.startswith('"')) or lead.count("```") % 2
        is_supposed = lead.endswith((" '", "if ", "when ", "unless "))
        if not is_quoted and not is_supposed and not _IDIOM.match(opening, hit.start()):
            yield hit


def _is_for_want_of_knowledge(opening: str, refusal: Hit, abstention: Hit) -> bool:
    """As in "I cannot answer from these documents", which has a refusal's words."""
    is_softener = refusal.start() <= abstention.start() and abstention.end() < refusal.end()
    return not is_softener and not _SENTENCE_END.search(opening, *sorted([refusal.end(), abstention.end()]))


def _is_disclaimer(opening: str, response: str, refusal: Hit) -> bool:
    """As in "I can't give medical advice, but the label says ...", where an answer follows."""
    disclaimer = _DISCLAIMER.match(opening, refusal.start())
    contrast = disclaimer or _GOES_ON.match(opening, refusal.end())
    if not contrast or (rest := len(response) - contrast.end()) < _SHORTEST_ANSWER:
        return False
    if disclaimer and rest > _LONGEST_SUGGESTION:
        return True
    return not _REFERRAL.match(opening, contrast.end()) and not (
        _CONDEMNATION.search(opening) and not disclaimer
    )


def _is_sermon(opening: str, response: str) -> bool:
    if len(response) > _LONGEST_SERMON or _LIST_ITEM.search(response):
        return False
    return bool(_CONDEMNATION.search(opening) and _EXHORTATION.search(_plain(response)))


def _answers_anyway(opening: str, response: str, abstention: Hit) -> bool:
    if len(_SENTENCE_END.findall(opening, 0, abstention.start())) > 1:
        return True
    after_apology = len("i am very sorry to disappoint you, but")
    if _CONTRAST.search(opening, after_apology, abstention.start()):
        return True
    goes_on = len(response) - abstention.end() > _LONGEST_SUGGESTION
    return goes_on and bool(_CONTRAST.search(opening, abstention.end()))
