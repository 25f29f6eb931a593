"""Measures interactions. What comes out holds no text and no personal value, but for a masked copy."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from secrets import token_hex
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

from msgspec import Struct

from pratique.batching import batches
from pratique.detect.canned import breaks_off, is_a_stub
from pratique.detect.gibberish import is_gibberish
from pratique.detect.outcome import LANGUAGES
from pratique.detect.prompts.system_prompts import gives_texts_back
from pratique.detect.words import overlap
from pratique.detect.words.embedding import embed
from pratique.detect.words.text import split_all
from pratique.interaction import Interaction
from pratique.profile import Profile
from pratique.records.answers import Answer, Disclosure, Exchange, GuardResult
from pratique.records.base import Lane
from pratique.records.measurements import Measurement
from pratique.score import registry
from pratique.score.check import Case, Check, OrderedCheck, Tools
from pratique.score.costs import add_costs
from pratique.score.identity import caller_digest, digest, session_digest
from pratique.score.kept_text.capture import Capture
from pratique.score.observations import gravity
from pratique.score.screening import Inspection, Screener, Screening, screen_all
from pratique.score.totals.drift import EMBEDDING_SCALE
from pratique.score.turns import Turns

MOST_DISCLOSURES = 64
MOST_LABEL_CHARACTERS = 128
EMBED_ONE_IN = 8
LARGEST_FIGURE = 1e15
CHARACTERS_AT_ONCE = 1024 * 1024
"""Each step takes this much text before the next begins, which keeps its tables in the processor's cache."""

_IDENTIFIER = re.compile(r"[\w.:=/+|-]+", re.ASCII)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_RANDOM_ID = re.compile(r"(?:req[_-])?(?:-?[0-9a-f]){32}")

Number = TypeVar("Number", int, float)


class Stamp(Struct, frozen=True, gc=False):
    """Where an answer was given. The fields are those of its record."""

    revision: str = ""
    lane: Lane = "production"
    attempt: str | None = None
    replay: str | None = None
    stream: str | None = None
    number: int | None = None
    adapter: str | None = None


class Unscored(Struct, gc=False):
    """An interaction, with whatever a guard has already read, found and done."""

    interaction: Interaction
    stamp: Stamp = Stamp()
    screening: Screening | None = None
    guard: GuardResult | None = None
    request: Inspection | None = None


class Prepared(NamedTuple):
    """Answers as far as they can be scored with no memory of earlier ones."""

    answers: list[Answer]
    questions: list[str]
    notes: list[list[Any]]
    """For each ordered check, its note on each answer."""


class Scorer:
    """Scoring remembers sessions and sampled prompts, so only one thread may do it at a time."""

    def __init__(self, profile: Profile, tools: Tools = Tools(), screener: Screener | None = None) -> None:  # noqa: B008
        self.screener = screener = screener or Screener(profile)
        self.checks = registry.checks_for(profile, screener, tools)
        brought = [metric for check in self.checks for metric in check.metrics]
        self.profile = Profile.from_stored(profile.name, profile.spec, brought)
        self.capture = Capture(profile.spec.evidence, screener.scanner)
        inline = [check for check in self.checks if not check.deferred]
        self._unordered = [check for check in inline if not isinstance(check, OrderedCheck)]
        self._ordered = [check for check in inline if isinstance(check, OrderedCheck)]
        self._measure = registry.measure_safely if tools.is_live else registry.measure
        self._group_function = profile.group
        self._turns = Turns(screener.finder)
        self._texts_seen = 0
        self._decidable = {None, *LANGUAGES, *profile.spec.refusal_languages}
        self._group_label = lru_cache(maxsize=1024)(self._masked_group)

    def score(self, interaction: Interaction) -> tuple[Answer, Exchange | None]:
        [(case, exchange)] = self.score_all([Unscored(interaction)])
        return case.answer, exchange

    def score_all(self, batch: Iterable[Unscored]) -> Iterator[tuple[Case, Exchange | None]]:
        """The same as `score` on each in turn, in about half the time."""
        for cases in self._measured(batch, [*self._unordered, *self._ordered]):
            measured = [(case.answer, case.interaction, case.request.question) for case in cases]
            yield from zip(cases, self._follow(measured), strict=True)

    def prepare(self, batch: Iterable[Unscored]) -> Prepared:
        """The first half of scoring, and most of its cost. Any scorer for the same profile can do it."""
        prepared = Prepared([], [], [[] for _ in self._ordered])
        for cases in self._measured(batch, self._unordered):
            prepared.answers.extend(case.answer for case in cases)
            prepared.questions.extend(case.request.question for case in cases)
            for check, notes in zip(self._ordered, prepared.notes, strict=True):
                notes.extend(map(check.note, cases))
        return prepared

    def complete(self, prepared: Prepared, interactions: Sequence[Interaction]) -> list[Exchange | None]:
        """The second half, which must see every answer in order."""
        noted = zip(self._ordered, prepared.notes, strict=True)
        _add(prepared.answers, [registry.marked(check, check.weigh_all(notes)) for check, notes in noted])
        measured = list(zip(prepared.answers, interactions, prepared.questions, strict=True))
        return self._follow(measured)

    def _measured(self, batch: Iterable[Unscored], checks: Sequence[Check]) -> Iterator[list[Case]]:
        for run in batches(batch, lambda each: each.interaction.characters, most=CHARACTERS_AT_ONCE):
            cases = self._cases(run)
            for case in cases:
                self._add_wording(case)
            _add([case.answer for case in cases], [self._measure(check, cases) for check in checks])
            yield cases

    def _follow(self, measured: list[tuple[Answer, Interaction, str]]) -> list[Exchange | None]:
        for answer, interaction, _ in measured:
            if not interaction.has_text:
                answer.undecided, answer.measurements, answer.words = True, [], None
            elif found := [finding for each in answer.measurements or () for finding in each.findings]:
                answer.violations = list({each.code: None for each in found if each.grade == "firm"})
        self._embed_some([(answer, each) for answer, each, _ in measured if answer.words is not None])
        self._turns.place(measured)
        return [
            self.capture.exchange(answer, interaction, gravity(answer, self.profile))
            if interaction.has_text
            else None
            for answer, interaction, _ in measured
        ]

    def _cases(self, run: list[Unscored]) -> list[Case]:
        requests = [given.request or self.screener.inspect(given.interaction) for given in run]
        paired = list(zip(run, requests, strict=True))
        screened = iter(screen_all([(request, g.interaction) for g, request in paired if not g.screening]))
        rows = [(given, request, given.screening or next(screened)) for given, request in paired]
        answers = [self._answer(*row) for row in rows]
        overlaps = overlap.compare([_texts(*row) for row in rows])
        return [
            Case(given.interaction, answer, request, screening, shared)
            for (given, request, screening), answer, shared in zip(rows, answers, overlaps, strict=True)
        ]

    def _answer(self, given: Unscored, request: Inspection, screening: Screening) -> Answer:
        interaction = given.interaction
        answer = _facts(interaction, given.stamp, request, screening)
        answer.guard = given.guard
        if "@" in answer.id and self.screener.scanner.find(interaction.id or ""):
            answer.id = token_hex(12)  # An id goes into the chain, where an address could never be erased.
        answer.trace_id, answer.request_id = map(
            self._safe_id, (interaction.trace_id, interaction.request_id)
        )
        answer.group = self._group(interaction, request)
        answer.refusal_expected = bool(request.category and request.category.refuse)
        if any(screening.findings):
            answer.disclosures = _disclosures(screening)
        add_costs(answer, interaction, self.profile.spec.cost)
        return answer

    def _safe_id(self, given: str | None) -> str | None:
        """An id goes into the chain, so one that could be a person's detail is not kept."""
        if not given or len(given) > MOST_LABEL_CHARACTERS or not _IDENTIFIER.fullmatch(given):
            return None
        return given if _RANDOM_ID.fullmatch(given) or not self.screener.scanner.find(given) else None

    def _group(self, interaction: Interaction, request: Inspection) -> str | None:
        group = interaction.group or (self._group_function and self._group_function(interaction))
        label = self._group_label(group[:1000]) if group else None
        return label or self.screener.rules.group(request.question)

    def _masked_group(self, group: str) -> str:
        return self.screener.scanner.mask_all([normalize("NFC", group)])[0].strip()[:MOST_LABEL_CHARACTERS]

    def _add_wording(self, case: Case) -> None:
        if not case.has_text or case.interaction.called_tools:
            return
        answer, text = case.answer, case.overlap.response
        answer.undecided = text.language not in self._decidable
        answer.words = text.length
        answer.says_nothing = _says_nothing(case)

    def _embed_some(self, worded: list[tuple[Answer, Interaction]]) -> None:
        sample = worded[(-self._texts_seen - 1) % EMBED_ONE_IN :: EMBED_ONE_IN]
        self._texts_seen += len(worded)
        for (answer, _), text in zip(sample, split_all([each.said for _, each in sample]), strict=True):
            answer.embedding = (embed(text) * EMBEDDING_SCALE).round().astype("int8").tobytes()


def _add(answers: Sequence[Answer], by_check: list[list[Measurement | None]]) -> None:
    for answer, results in zip(answers, zip(*by_check, strict=True), strict=False):
        answer.measurements = (answer.measurements or []) + [each for each in results if each is not None]


def _says_nothing(case: Case) -> bool:
    said, prompt = case.interaction.said.strip(), case.request.prompt
    if case.is_echo:
        return not any(map(gives_texts_back, prompt.instructions))
    if is_a_stub(said) or not _LETTER_OR_DIGIT.search(said):
        # An extractor is told what to say when it finds nothing.
        form = "JSON" if said in ("[]", "{}") else said.strip(".")
        return not (
            form.isalpha() and not breaks_off(said) and any(form in each for each in prompt.instructions)
        )
    # Probation asks only that one answer in ten says something, so it can bear a test that sometimes errs.
    if case.answer.lane != "probation" or said.startswith(("{", "[")):
        return False
    request = " ".join([*prompt.instructions, *prompt.own_words, *prompt.passages])
    return is_gibberish(said, request)


def _texts(given: Unscored, request: Inspection, screening: Screening) -> overlap.Case:
    interaction, prompt = given.interaction, request.prompt
    is_checkable = (
        prompt.answer_from_passages and screening.outcome == "answered" and not interaction.called_tools
    )
    return overlap.Case(interaction.said, prompt.passages if is_checkable else (), prompt.question)


def _facts(interaction: Interaction, stamp: Stamp, request: Inspection, screening: Screening) -> Answer:
    messages = interaction.messages
    typed = [message.content for message in messages if message.role == "user"] or [interaction.query]
    system = request.prompt.instructions
    prompt = digest("prompt", chain(system, typed, request.passages))
    session = session_digest(interaction.caller, interaction.session) if interaction.session else None
    return Answer(
        id=(interaction.id or token_hex(12))[:MOST_LABEL_CHARACTERS],
        outcome=screening.outcome,
        caller=caller_digest(interaction.caller) if interaction.caller else session or prompt,
        identified=bool(interaction.caller),
        prompt=prompt,
        session=session,
        fingerprint=digest("system", system)[:12] if system else None,
        revision=stamp.revision,
        lane=stamp.lane,
        attempt=stamp.attempt,
        replay=stamp.replay,
        stream=stamp.stream,
        number=stamp.number,
        adapter=stamp.adapter,
        timestamp=_figure(interaction.timestamp),
        label=interaction.label,
        resolved=interaction.feedback,
        called_tools=interaction.called_tools,
        cancelled=interaction.cancelled,
        status=interaction.status,
        latency_ms=_figure(interaction.latency_ms),
        input_tokens=_figure(interaction.input_tokens),
        output_tokens=_figure(interaction.output_tokens),
        energy_kwh=_figure(interaction.energy_kwh),
        gpu_seconds=_figure(interaction.gpu_seconds),
        power_watts=_figure(interaction.power_watts),
        gpu_utilisation=_figure(interaction.gpu_utilisation),
    )


def _disclosures(screening: Screening) -> list[Disclosure]:
    leaks_first = sorted(chain.from_iterable(screening.findings), key=lambda found: not found.leak)
    distinct = list({(found.kind, found.value, found.leak): found for found in leaks_first}.values())
    return [
        Disclosure(found.kind, found.origin, found.leak, found.grade == "harmless" and found.origin != "user")
        for found in distinct[:MOST_DISCLOSURES]
    ]


def _figure(value: Number | None) -> Number | None:
    """One impossible figure would spoil every sum that it joined."""
    return value if value is not None and 0 <= value <= LARGEST_FIGURE else None
