"""Reads a request that lists its items, as one for public records does, and sees which are answered."""

import re

from pratique.detect.words.text import Text, split_all

_ITEM = re.compile(
    r"(?:\n[ \t]*|[:;,.?] (?:and )?)(?:\(?(\d{1,2}|[a-h]|i{1,3}|iv)\)|(\d{1,2})\.|[-*•]) +(?=\S)"
)
_WANTS_INFORMATION = re.compile(
    r"\b(?:provide|supply|furnish|send|disclose|release|confirm|tell me|let me know|like to know|request|"
    r"information|answer (?:the|these|my)|questions)\b",
    re.IGNORECASE,
)
_LONGEST_REQUEST, _LONGEST_LEAD = 8000, 600
_MOST_ITEMS = 32
_FEWEST_WORDS = 8


def share_taken_up(question: str, answer: Text) -> float | None:
    """An item counts if the answer has its number or a word of its own. `None` with no list to go by."""
    if answer.length < _FEWEST_WORDS or not ("\n" in question or ") " in question or "2. " in question):
        return None
    lead, *parts = _ITEM.split("\n" + question[:_LONGEST_REQUEST], _MOST_ITEMS)
    labels, items = [one or other for one, other in zip(parts[::3], parts[1::3], strict=True)], parts[2::3]
    is_asking = _WANTS_INFORMATION.search(lead[-_LONGEST_LEAD:]) or all("?" in item for item in items)
    if len(items) < 2 or not is_asking:
        return None
    asked, *texts = split_all([question[:_LONGEST_REQUEST], *(item.partition("\n")[0] for item in items)])
    if asked.language and answer.language and asked.language != answer.language:
        return None
    words = [set(text.content.tolist()) for text in texts]
    own_words = set(answer.content.tolist()) - set.intersection(*words)
    numbered = {one or other for one, other in _ITEM.findall("\n" + answer.raw[:_LONGEST_REQUEST])}
    taken_up = [
        bool(label and label in numbered) or not own_words.isdisjoint(each)
        for label, each in zip(labels, words, strict=True)
    ]
    return sum(taken_up) / len(taken_up)
