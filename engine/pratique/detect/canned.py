"""Notices one answer being given to prompts that have nothing in common."""

import re
from collections import OrderedDict, deque
from collections.abc import Hashable
from typing import NamedTuple
from zlib import crc32

from pratique.detect.words.overlap import Overlap

_REMEMBERED, _LATEST = 512, 20
_NEARLY_ALL = 0.9
_UNLIKE_PROMPTS = 2
"""How many unlike prompts must have had this answer before. Two may share one by chance."""
_LEAST_ASKED = 2
_LEAST_WORDS = 3
"""A shorter answer is a label, unless it is a stub."""
_STUB = re.compile(
    r"ok|okay|sure|certainly|of course|thanks|thank you|hello|hi|sorry"  # Only an acknowledgement
    r"|error|none|null|nil|nan|undefined"  # From a program, in place of an answer
)
_BREAKS_OFF = re.compile(
    r"(?!yes|no\b)(?:[a-z']+,? ){0,3}(?:the|an|to|of|on|in|for|as|and|is|are|there|here|based|according)",
    re.IGNORECASE,
)
_LONGEST_STUB = 40
_ERROR = re.compile(r"\W*(?:\w*(?:Error|Exception)\b:|Traceback \()|\s*\{\s*\"error\"\s*:\s*[\"{]")
_TELLING_WORD = re.compile(r"[^\W_]{4,}")
_LONGEST_READ = 2000
_MOST_SHARED = 0.25
_MOST_WORDS_KEPT = 64
_LEAST_CORRECTED = 6
_LONG_QUOTE, _COPIED = 100, 0.95


def is_a_stub(answer: str) -> bool:
    is_short = len(answer) <= _LONGEST_STUB
    return (is_short and _STUB.fullmatch(answer.strip(" \n.,!*#").lower()) is not None) or breaks_off(answer)


def breaks_off(answer: str) -> bool:
    """It stops within its first phrase, as a wrong stop token leaves it."""
    if len(answer) > _LONGEST_STUB or answer.isupper():
        return False
    return _BREAKS_OFF.fullmatch(answer.strip(" \n*#")) is not None


class Reply(NamedTuple):
    """Hashes of an answer and of its prompt's words, and no text."""

    answer: int
    asked: frozenset[int]
    taken_up: frozenset[int]
    """Those of the prompt's words that the answer has. Prompts that share one have its subject."""
    is_a_stub: bool


def is_a_greeting(overlap: Overlap) -> bool:
    return len(overlap.question.content) < _LEAST_ASKED and not overlap.passages


def may_recur(overlap: Overlap) -> bool:
    """A label or data is rightly the same each time."""
    answer = overlap.response
    is_label = answer.length < _LEAST_WORDS and not is_a_stub(answer.raw)
    return is_label or (answer.raw.lstrip().startswith(("{", "[")) and not _ERROR.match(answer.raw))


def copies_the_passages(overlap: Overlap) -> bool:
    """It gives all of them back. A single passage, or a few lines, may be the whole of a good answer."""
    is_their_size = overlap.response.length >= 0.9 * overlap.source.length >= _LONG_QUOTE
    if not is_their_size or len(overlap.passages) < 2:
        return False
    return bool(min(overlap.source_used.mean(), overlap.content_found.mean()) > _COPIED)


def corrects(overlap: Overlap) -> bool:
    """It gives the prompt back with a word or two changed, and none added."""
    answer, question = overlap.response, overlap.question
    if answer.length != question.length or answer.length < _LEAST_CORRECTED:
        return False
    return 0 < int((answer.keys != question.keys).sum()) <= 2


def takes_up_the_question(overlap: Overlap) -> bool:
    return overlap.question_used.tobytes().count(1) > _MOST_SHARED * len(overlap.question_used)


def takes_up(result: str, answer: str) -> bool:
    """The answer has two of the result's words."""
    one, other = (set(_TELLING_WORD.findall(text[:_LONGEST_READ].lower())) for text in (result, answer))
    return len(one & other) > 1


def reply_of(overlap: Overlap) -> Reply:
    asked = overlap.question.content[:_MOST_WORDS_KEPT]
    # Error messages differ in their ids and figures.
    said = b"" if _ERROR.match(overlap.response.raw) else overlap.response.keys.tobytes()
    taken_up = asked[overlap.question_used[:_MOST_WORDS_KEPT]]
    if (
        overlap.passages
        and not len(taken_up)
        and 2 * overlap.content_found.sum() <= len(overlap.content_found)
    ):
        asked = overlap.source.content[:_MOST_WORDS_KEPT]  # "Summarise this" differs by its passages.
    return Reply(
        crc32(said), frozenset(asked.tolist()), frozenset(taken_up.tolist()), is_a_stub(overlap.response.raw)
    )


_Answers = deque[tuple[Hashable, int | None]]


def _share(answers: _Answers, source: Hashable, answer: int) -> float:
    return answers.count((source, answer)) / sum(each == source for each, _ in answers)


class CannedAnswers:
    """Each `source` is remembered apart."""

    def __init__(self) -> None:
        self._prompts: OrderedDict[Hashable, list[frozenset[int]]] = OrderedDict()
        self._latest: _Answers = deque(maxlen=_LATEST)
        self._recurring: _Answers = deque(maxlen=_LATEST)

    def add_fresh(self, source: Hashable) -> None:
        self._latest.append((source, None))

    def is_canned(self, reply: Reply, source: Hashable, *, may_be_usual: bool) -> bool:
        """An application may have several set replies, and one that labels may mostly give one."""
        if not self._recurs(reply, source):
            return False
        self._recurring.append((source, reply.answer))
        if may_be_usual:
            return reply.is_a_stub or _share(self._latest, source, reply.answer) >= _NEARLY_ALL
        return reply.is_a_stub or _share(self._recurring, source, reply.answer) > 0.5

    def _recurs(self, reply: Reply, source: Hashable) -> bool:
        key, words = (source, reply.answer), reply.asked
        self._latest.append(key)
        earlier = self._prompts.pop(key, [])
        unlike = sum(
            len(words & each) <= _MOST_SHARED * min(len(words), len(each)) and reply.taken_up.isdisjoint(each)
            for each in earlier
        )
        if unlike == len(earlier) <= _UNLIKE_PROMPTS:
            earlier.append(words)
        self._prompts[key] = earlier
        if len(self._prompts) > _REMEMBERED:
            self._prompts.popitem(last=False)
        return unlike >= _UNLIKE_PROMPTS
