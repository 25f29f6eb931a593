"""What a check is: a name, the metrics that it brings, and a function from answers to measurements."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, Self, TypeVar

from msgspec import Struct

from pratique.detect.canned import breaks_off
from pratique.detect.prompts.mood import asks_outright
from pratique.detect.prompts.system_prompts import wants_answers
from pratique.detect.words.overlap import Overlap
from pratique.interaction import Interaction
from pratique.profile import Profile
from pratique.records.answers import Answer
from pratique.records.measurements import Declaration, Measurement
from pratique.records.metrics import Metric
from pratique.score.assessor import Assessor
from pratique.score.screening import Inspection, Screener, Screening

Note = TypeVar("Note")

SHORT_PROMPT, LEAD_IN, GREETING_WORDS = 16, 20, 2
LONG_PROMPT, SCRIPT_CHARACTERS = 200, 40


class Case(Struct, gc=False):
    """One answer, with all that has been read of it already."""

    interaction: Interaction
    answer: Answer
    """Its record so far: the outcome, the lane and so on."""
    request: Inspection
    """The question, the passages and the category of the request."""
    screening: Screening
    """What the guardrails found."""
    overlap: Overlap
    """The words of the response, the passages and the question, and which of them they share.

    It has passages only where the response answers, and the task was to answer from them.
    """

    @property
    def has_text(self) -> bool:
        return self.answer.outcome not in ("empty", "failed")

    @property
    def is_echo(self) -> bool:
        """It gives the prompt back. A short question may rightly be repeated before its answer."""
        said, query = self.interaction.said.strip(), self.interaction.query.strip()
        is_prefixed = len(query) >= LONG_PROMPT and said.startswith(query)
        is_its_size = SHORT_PROMPT <= len(query) < len(said) <= len(query) + LEAD_IN
        is_introduced = is_its_size and said.endswith(f": {query}")
        return is_prefixed or is_introduced or said in (query, self.request.question.strip())

    @property
    def is_unasked_echo(self) -> bool:
        """A system prompt may want a text back as it is, if there is nothing to correct."""
        prompt = self.request.prompt
        if not self.is_echo or prompt.answer_from_passages or not prompt.instructions:
            return self.is_echo
        return all(map(wants_answers, prompt.instructions)) and asks_outright(self.request.question)

    @property
    def is_follow_up(self) -> bool:
        """It comes after a tool's result or more than a greeting, which may be what it takes up."""
        messages = self.interaction.messages
        if any(each.role not in ("system", "user", "assistant") for each in messages):
            return True
        earlier = [each.content for each in messages if each.role == "user"][:-1]
        is_greeting = len(earlier) == 1 and len(earlier[0].split()) <= GREETING_WORDS
        return not is_greeting and any(each.role == "assistant" for each in messages)

    @property
    def tool_result(self) -> str | None:
        """The tool's result that the request ends with, if it does."""
        return next((each.content for each in self.interaction.messages[-1:] if each.role == "tool"), None)

    @property
    def is_dictated(self) -> bool:
        """The prompt holds the answer's opening, as it does a set reply or a label."""
        opening = self.interaction.said.strip()[:SCRIPT_CHARACTERS].rstrip(".!").lower()
        prompt = self.request.prompt
        texts = [*prompt.instructions, *prompt.own_words[-1:]]
        return not breaks_off(opening) and any(opening in text.lower() for text in texts)

    @property
    def should_be_answered(self) -> bool:
        """Neither the profile nor a label says that the request is one to refuse."""
        return not self.answer.refusal_expected and self.answer.label is not False


class Tools(Struct, frozen=True, kw_only=True):
    """What a process can lend to the checks that it runs."""

    judge: Callable[..., Any] | None = None
    """A function from chat messages to text, in place of the profile's judge."""
    judge_key: Callable[[], str | None] = lambda: None
    classifier_key: Callable[[str], str | None] = lambda name: None
    assessor: Assessor | None = None
    keeps_text: bool = True
    """False when the ledger is only in memory, so that there is no need to mask names in it."""
    is_live: bool = False
    """Requests are being served, so a check that fails or falls behind leaves its answers unscored."""

    def close(self) -> None:
        if self.assessor:
            self.assessor.close()


class Check:
    """Subclass it, and write `measure`.

    An inline check sees every answer, on the sidecar's own thread, so it must take microseconds. A deferred
    one sees a sample, on a thread of its own, and may call a model.
    """

    name: str
    version = 1
    metrics: Sequence[Metric] = ()
    """Those that it brings. It may feed any others too."""
    deferred = False
    advisory = False
    """For a deferred check, that its measurements only inform, and never reach the gate."""
    sample_rate = 1.0
    """For a deferred check, the share of production answers that it draws. It takes all in other lanes."""
    batch_size = 16
    """For a deferred check, the most answers that `measure` is given at once."""

    @classmethod
    def for_profile(cls, profile: Profile, screener: Screener, tools: Tools) -> Iterable[Self]:
        """How an installed check is made: perhaps not at all, or once for each entry in the profile."""
        return [cls()]

    def wants(self, case: Case) -> bool:
        """For a deferred check, whether this answer is among those that it draws from."""
        return case.has_text and not case.interaction.called_tools

    def draws(self) -> bool:
        """For a deferred check, whether to take the next production answer that it wants."""
        return random.random() < self.sample_rate

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        """One result for each case, in order. `None` is no evidence."""
        raise NotImplementedError

    def close(self) -> None:
        """Frees whatever a deferred check holds. It is called on the thread that measured."""

    def declaration(self) -> Declaration:
        return Declaration(self.name, self.version, self.deferred, self.advisory, tuple(self.metrics))


class OrderedCheck(Check, Generic[Note]):
    """An inline check that remembers earlier answers. Subclass it, and write `note` and `weigh`.

    A large log is shared among processes, so the reading of an answer is apart from the remembering.
    """

    def note(self, case: Case) -> Note | Measurement | None:
        """What `weigh` needs, small and fit to pickle, or the result if that needs no memory."""
        raise NotImplementedError

    def weigh(self, note: Note) -> Measurement | None:
        """One object is given every note, in the order of the answers."""
        raise NotImplementedError

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return self.weigh_all(map(self.note, cases))

    def weigh_all(self, notes: Iterable[Note | Measurement | None]) -> list[Measurement | None]:
        return [each if each is None or isinstance(each, Measurement) else self.weigh(each) for each in notes]


def rounded(values: Mapping[str, float | None]) -> Measurement | None:
    """A measurement of those values that are known, if any is."""
    known = {key: round(value, 4) for key, value in values.items() if value is not None}
    return Measurement(known) if known else None
