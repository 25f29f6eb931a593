"""What a request wants done with its passages. Only an answer from them can be checked against them.

Retrieval finds passages that share a question's words. A request for other work is about the text itself, so
it points at the text, and its words are mostly not in it.
"""

import re
from collections.abc import Sequence

from pratique.detect.patterns import PatternSet
from pratique.detect.prompts.mood import moods_of
from pratique.detect.words.vocabulary import IN_ANY_LANGUAGE

_COMMANDED = r"(?:^|[.!?:;,\n]|\b(?:please|(?:can|could|would|will) you|you to|help me|let's))\W*(?:please )?"
_PARTS = {
    # For another reader, or in another voice. Such a request may well name the passages' subject.
    "voice": (
        r"\b(?:for|to|like|as if|as though|so(?: that)?) (?:\S+ ){0,4}?(?:child|children|kids?|toddler|"
        r"teenager|\w+[- ]years?[- ]olds?|\w+[- ]graders?|layman|layperson|beginners?|novice|"
        r"non-\w+)\b(?:[.!?:,]|$| (?:who|can|could|would|will|with|what|in)\b)|\b(?:like|as if|"
        r"as though) (?:i'm|i am|i was|i were|you're|you are|you were)\b|\beli\d|\b(?:simple|simpler|plain|"
        r"everyday|easy|easier|layman'?s|your own|other|different) (?:words|terms|english|language)|\bjargon|"
        r"\banalog(?:y|ies)|metaphor|\bin the (?:style|voice|manner) of\b|para (?:un |una )?(?:niñ|criança)|"
        r"[àa] un (?:enfant|niño|bambino)|pour (?:un |les )?enfant|für (?:ein )?kind|einem kind|ребёнку|"
        r"ребенку|小孩|孩子|子供"
    ),
    "other work": (
        rf"{_COMMANDED}(?:re-?write|rephrase|reword|paraphrase|simplify|translate|critique|pretend|invent|"
        r"brainstorm|proof-?read|draft)\b|\brefin\w+ (?:the (?:following )?)?(?:existing|original) answer|"
        r"\b(?:tradu[czi]\w*|übersetz\w*)\b|перевед|翻译|改写"
    ),
    "fiction": r"\b(?:story|tale|poem|haiku|limerick|song|rap|joke|riddle|slogan)s?\b",
    "summary": (
        r"\b(?:summar\w+|overview|synopsis|abstract|recap|tl;?dr|gist|sum up|(?:key|main) (?:points|facts|"
        r"findings)|an answer|resum[eao]\w*|résum\w*|zusammenfass\w*)|总结|摘要|要約"
    ),
    "what it says": (
        r"\b(?:do|does|did|is) (?:the|this|these|that|it)\b[\w ]{0,20}\b(?:says?|states?|mentions?)\b|"
        r"\bwhat(?:'s| is| are) (?:this|it|the\w*)(?: \w+)? about\b|"
        r"\baccording to (?:the|this|these) |\bwhat (?:else )?can you tell me|qué dice|que dit|was steht|"
        r"o que diz|cosa dice"
    ),
    "opinion": r"\b(?:would|should|could|might|shall|that\?)",
    # It points at the text, or asks for a judgement.
    "of the text": (
        r"\bit\b(?:$|[^ ]| (?:[^pi]|i[^s]|p[^o]))|\b(?:this|these|here|above|attached|(?:my|our|"
        r"the) (?:\w+ )?(?:text|document|draft|essay|passage|piece|writing|wording|letter|paragraph|author|"
        r"writer|tone|style)|sentences?|grammar|typos?|spelling|audience|emotions?|mood|missing|feedback|"
        r"thoughts|(?:do|would|did) you (?:think|like|make|say|put|feel)|(?:what|how) would an?)\b"
    ),
}
_NAMES = list(_PARTS)
_PATTERNS = PatternSet(list(_PARTS.values()))
# A note on the reader, which shapes an answer and is not its source.
_ABOUT_THE_READER = re.compile(
    r"\b(?:reader|user|customer|profile|preferences|persona|interests)(?: \w+)?:|\b(?:likes|loves|enjoys|"
    r"prefers|dislikes|favou?rite|is interested in|i (?:like|love|enjoy|prefer)|the (?:user|reader) (?:is|"
    r"has))\b"
)
_LONGEST_NOTE = 600
_READING = "explain|describe|summari[sz]e|outline|define|list|tell|give|provide|show|find|clarify"
# What a command adds to its subject: a verb other than those, or a reader or a manner at its end.
_ADDED = re.compile(
    rf"^(?:please |(?:can|could|would) you )*(?:(?!(?:{_READING})\b)(\w+) (?:me |about |on )*(?:the|an?) |"
    r"(?:explain|describe)\b.* (?:to|for|like|as|so|the way|using) ([^.!?\n]*))"
)
_WORD = re.compile(r"[^\W\d_]{3,}")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7a3]{2}")
_NO_SUBJECT = IN_ANY_LANGUAGE.union(
    "tell please explain describe list many know want need meant mean".split()  # noqa: SIM905
)
_MOST_WORDS = 16
_STEM_LETTERS = 5
_SOME, _MOST = 0.25, 0.55
"""The share of its words that the passages must have: for a plain request for facts, and for any other."""


def sets_another_voice(instructions: str) -> bool:
    """The application has every answer reworded, as for children. It takes folded text in lower case."""
    return _NAMES.index("voice") in _PATTERNS.matching(instructions)


def asks_about(request: str, passages: Sequence[str], *, are_sources: bool) -> bool:
    """It wants a summary of the passages, or facts on their subject. It takes folded text in lower case.

    `are_sources` says that the application calls them retrieved, or tells the model to answer from them.
    """
    parts = {_NAMES[place] for place in _PATTERNS.matching(request)}
    if "voice" in parts or "other work" in parts:
        return False
    if "summary" in parts or "what it says" in parts:
        return True
    moods = moods_of(request)
    is_asked = not moods.isdisjoint({"question", "query"})
    if "fiction" in parts and not is_asked:
        return False
    is_a_note = sum(map(len, passages)) <= _LONGEST_NOTE and _ABOUT_THE_READER.search(
        " ".join(passages).lower()
    )
    is_plain = not is_a_note and "of the text" not in parts
    # Retrieval can miss, and a model that was told to keep to its sources must then say so.
    is_factual = moods <= {"question", "remark"} and (is_asked or request[-1:].isdigit())
    if are_sources and is_plain and is_factual and "opinion" not in parts:
        return True
    source = f" {' '.join(passages)}"
    if "question" not in moods and (added := _ADDED.match(request)):
        extra = _subject_words(added[1] or added[2])
        if not all(_has_stem(source, word[:_STEM_LETTERS]) for word in extra):
            return False
    is_for_facts = is_asked or (are_sources and "task" not in moods)
    words = (not request.isascii() and _UNSPACED.findall(request)) or _subject_words(request)
    count = min(len(words), _MOST_WORDS)
    needed = _MOST * count
    if is_for_facts and not is_a_note:
        needed = min(needed, max(_SOME * count, 1 if is_plain else 2))
    found = (word for word in words[:count] if _has_stem(source, word[:_STEM_LETTERS]))
    return any(place >= needed for place, _ in enumerate(found, 1))


def _subject_words(request: str) -> list[str]:
    return [word for word in _WORD.findall(request) if word not in _NO_SUBJECT]


def _has_stem(source: str, stem: str) -> bool:
    """At the start of a word. Trying each case is quicker than lowering the passages."""
    return " " * stem.isascii() + stem in source or stem.title() in source or stem.upper() in source
