"""Whether an answer takes up what its prompt is about.

Some good answers share no word with their prompts, so only a rise over a model's own rate means anything.
"""

from itertools import compress

from pratique.detect.words import overlap
from pratique.records.replays import BUILT_IN_PREFIX
from pratique.score.check import Case

_FEWEST_WORDS, _FEWEST_ASKED, _MOST_ASKED = 8, 2, 64
_LEAST_OF_QUESTION, _LEAST_FROM_PASSAGES = 0.15, 0.3
"""An answer to another prompt shares less than these about four times in five."""

Uptake = tuple[bytes, bytes] | bool | None
"""The question's words and whether the answer has each, or the result if that needs no memory."""


def uptake_of(case: Case) -> Uptake:
    shared, prompt = case.overlap, case.request.prompt
    answer, question = shared.response, shared.question
    said, asked = len(answer.content), len(question.content)
    if asked < _FEWEST_ASKED or case.answer.outcome != "answered":
        return None
    if case.answer.says_nothing and (case.is_echo or not case.is_dictated):
        return True
    if answer.length < _FEWEST_WORDS:
        return None
    if _is_from_passages(shared):
        return False
    if (used := shared.question_used.tobytes()).count(1) >= _LEAST_OF_QUESTION * min(said, asked):
        return asked <= _MOST_ASKED and (question.content.tobytes(), used)
    is_translated = answer.language != (question.language or answer.language)
    is_unreadable = answer.language is None and answer.raw.isascii()
    if case.answer.called_tools or (is_translated and not is_unreadable):
        return None
    if prompt.instructions and (case.answer.replay or "").startswith(BUILT_IN_PREFIX):
        # A narrow assistant rightly turns a built-in prompt back to its own subject.
        return not _is_from_passages(overlap.compare([overlap.Case(answer.raw, prompt.instructions)])[0])
    return True


def _is_from_passages(shared: overlap.Overlap) -> bool:
    return shared.content_found.tobytes().count(1) >= _LEAST_FROM_PASSAGES * len(shared.content_found)


class Topics:
    """Keeps the words of the last two different questions."""

    def __init__(self) -> None:
        self._latest = self._other = b""

    def is_off_topic(self, uptake: Uptake) -> bool | None:
        """`None` for a label, a translation, or an answer that would suit the other question as well.

        Questions that differ only in a figure have one subject.
        """
        if not isinstance(uptake, tuple):
            return uptake
        asked, used = uptake
        if asked != self._latest:
            self._latest, self._other = asked, self._latest
        other, taken_up = set(_words(self._other)), compress(_words(asked), used)
        is_its_own = any(word not in other and word % 256 not in b"0123456789" for word in taken_up)
        return False if is_its_own and self._other else None


def _words(content: bytes) -> memoryview:
    """Each word's lowest byte is its first character."""
    return memoryview(content).cast("Q")
