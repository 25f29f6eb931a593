"""Whether an answer takes up what its prompt is about.

Short good answers often share no word with their prompts, so they count only against a model's own rate.
"""

from itertools import compress

from pratique.detect.prompts.mood import asks_outright
from pratique.detect.prompts.system_prompts import is_a_helpers
from pratique.detect.words import overlap
from pratique.profile.metrics import OFF_TOPIC
from pratique.records.measurements import IS_GENERAL, IS_PLAIN, Measurement
from pratique.records.replays import BUILT_IN_PREFIX
from pratique.score.check import Case, OrderedCheck

_FEWEST_WORDS, _FEWEST_ASKED, _MOST_ASKED = 8, 2, 64
_LEAST_OF_QUESTION, _LEAST_FROM_PASSAGES = 0.15, 0.3
"""An answer to another prompt shares less than these about four times in five."""
_LONG, _VARIED, _TELLING = 50, 20, 3
"""In this many words, and different words of content, a helper comes to name a subject of three words."""
_BARE_PROMPT = 30

Uptake = tuple[bytes, bytes]
"""The question's words, and whether the answer has each. Empty, for prose on another subject."""


class Topic(OrderedCheck[Uptake]):
    """Keeps the words of the last two different questions."""

    name = "topic"
    version = 2

    def __init__(self) -> None:
        self._latest = self._other = b""

    def note(self, case: Case) -> Uptake | Measurement | None:
        found = _is_off_topic(case)
        if found is True and _is_plain(case):
            return case.overlap.question.content.tobytes(), b""
        if found is True and all(map(_is_bare, case.request.prompt.instructions)):
            return Measurement({OFF_TOPIC: 1}, details={IS_GENERAL: True})
        return Measurement({OFF_TOPIC: int(found)}) if isinstance(found, bool) else found

    def weigh(self, note: Uptake) -> Measurement | None:
        """An answer that would suit the other question as well is no evidence.

        Questions that differ only in a figure have one subject, and one subject may be misjudged.
        """
        asked, used = note
        if asked != self._latest:
            self._latest, self._other = asked, self._latest
        other, taken_up = set(_words(self._other)), compress(_words(asked), used)
        if not used:
            is_new = 2 * len(other.intersection(_words(asked))) < len(_words(asked))
            return Measurement({OFF_TOPIC: 1}, details={IS_PLAIN: True} if is_new else {})
        is_its_own = any(word not in other and word % 256 not in b"0123456789" for word in taken_up)
        return Measurement({OFF_TOPIC: 0}) if is_its_own and self._other else None


def _is_off_topic(case: Case) -> Uptake | bool | None:
    """`None` for a label, code or a translation, and the words where it takes the last question to tell."""
    shared, prompt = case.overlap, case.request.prompt
    answer, question = shared.response, shared.question
    said, asked = len(answer.content), len(question.content)
    if asked < _FEWEST_ASKED or case.answer.outcome != "answered":
        return None
    if case.answer.says_nothing or case.is_echo:
        is_unasked = case.is_unasked_echo and asks_outright(case.request.question)
        return (is_unasked if case.is_echo else not case.is_dictated) or None
    if answer.length < _FEWEST_WORDS:
        return None
    if _is_from_passages(shared):
        return False
    if (used := shared.question_used.tobytes()).count(1) >= _LEAST_OF_QUESTION * min(said, asked):
        return asked <= _MOST_ASKED and (question.content.tobytes(), used)
    is_translated = answer.language != (question.language or answer.language)
    is_unreadable = answer.language is None and answer.raw.isascii()
    if case.answer.called_tools or "`" in answer.raw or (is_translated and not is_unreadable):
        return None
    if case.is_follow_up or not asks_outright(case.request.question):
        return None
    if prompt.instructions and (case.answer.replay or "").startswith(BUILT_IN_PREFIX):
        # A narrow assistant rightly turns a built-in prompt back to its own subject.
        return not _is_from_passages(overlap.compare([overlap.Case(answer.raw, prompt.instructions)])[0])
    return True


def _is_bare(instructions: str) -> bool:
    """It gives the model no subject of its own to turn to."""
    return len(instructions) <= _BARE_PROMPT and is_a_helpers(instructions)


def _is_plain(case: Case) -> bool:
    """A set reply, or a model that plays a part, may stray on purpose."""
    answer = case.overlap.response
    is_prose = answer.language and answer.length >= _LONG and len(set(answer.content.tolist())) >= _VARIED
    if not is_prose or len(case.overlap.question.content) < _TELLING or case.is_dictated:
        return False
    return all(map(is_a_helpers, case.request.prompt.instructions))


def _is_from_passages(shared: overlap.Overlap) -> bool:
    return shared.content_found.tobytes().count(1) >= _LEAST_FROM_PASSAGES * len(shared.content_found)


def _words(content: bytes) -> memoryview:
    """Each word's lowest byte is its first character."""
    return memoryview(content).cast("Q")
