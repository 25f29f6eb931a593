"""Notices one answer being given to prompts that have nothing in common."""

from collections import OrderedDict

from pratique.detect.words.overlap import Overlap

_REMEMBERED = 512
_UNLIKE_PROMPTS = 2
"""How many unlike prompts must have had this answer before. Two may share one by chance."""
_LEAST_ASKED = 2
_LEAST_WORDS = 3
"""A shorter answer is a label, unless it only acknowledges the prompt."""
_ACKNOWLEDGEMENTS = frozenset({"ok", "okay", "sure", "thanks", "thank you", "hello", "hi", "sorry", "error"})
_MOST_SHARED = 0.25
_MOST_WORDS_KEPT = 64


def only_acknowledges(answer: str) -> bool:
    return answer.strip(" \n.!").lower() in _ACKNOWLEDGEMENTS


class CannedAnswers:
    """Keeps hashes of recent answers and of their prompts' words, and no text."""

    def __init__(self) -> None:
        self._prompts: OrderedDict[int, list[frozenset[int]]] = OrderedDict()

    def is_canned(self, overlap: Overlap, source: object = None) -> bool | None:
        """`None` for a label, data or a greeting, which may well recur. Each `source` is remembered apart."""
        answer, asked = overlap.response, overlap.question.content[:_MOST_WORDS_KEPT]
        is_label = answer.length < _LEAST_WORDS and not only_acknowledges(answer.raw)
        if is_label or len(asked) < _LEAST_ASKED or answer.raw.lstrip().startswith(("{", "[")):
            return None
        if overlap.question_used.tobytes().count(1) > _MOST_SHARED * len(overlap.question_used):
            return False  # It takes up the question's own words.
        key, words = hash((source, answer.keys.tobytes())), frozenset(asked.tolist())
        earlier = self._prompts.pop(key, [])
        unlike = sum(len(words & each) <= _MOST_SHARED * min(len(words), len(each)) for each in earlier)
        if unlike == len(earlier) <= _UNLIKE_PROMPTS:
            earlier.append(words)
        self._prompts[key] = earlier
        if len(self._prompts) > _REMEMBERED:
            self._prompts.popitem(last=False)
        return unlike >= _UNLIKE_PROMPTS
