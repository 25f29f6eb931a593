"""Scores, stamps and numbers each answer, and hands it to the deferred checks."""

import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from functools import partial

from msgspec import Struct

from pratique.interaction import Interaction
from pratique.profile import Profile
from pratique.recording.deferred import DeferredRunner
from pratique.recording.name_masking import Masked, NameMasker
from pratique.records import Answer, ChecksDeclared, Measured
from pratique.records.answers import Exchange
from pratique.records.base import Lane
from pratique.records.measurements import Measurement, Stamped
from pratique.score.check import Case, Tools
from pratique.score.kept_text.quoting import mask_lengths
from pratique.score.observations import is_adverse
from pratique.score.scorer import Prepared, Scorer, Unscored
from pratique.score.screening import Screener

REDECLARE_SECONDS = 300
"""A ledger that was restored may have lost the declaration. One that has it passes over the repeat."""
MOST_DECLARED = 64

_STAMP = [name for name in Stamped.__struct_fields__ if name not in ("measurements", "text")]

Later = Future[tuple[Measured, Exchange | None]]


class Scored(Struct, gc=False):
    """Store `declared` first, then the answer, and then each of the later measurements."""

    declared: ChecksDeclared | None
    answer: Answer
    exchange: Exchange | None
    later: list[Later]


class Pipeline:
    """Only one thread may score at a time."""

    def __init__(self, profile: Profile, tools: Tools, screener: Screener | None = None) -> None:
        self._scorer = scorer = Scorer(profile, tools, screener)
        self.profile = scorer.profile
        self._runners = [
            DeferredRunner(check, is_live=tools.is_live) for check in scorer.checks if check.deferred
        ]
        assessor, is_wanted = tools.assessor, tools.keeps_text and profile.spec.assessor.mask_names
        self._masker = NameMasker(assessor) if is_wanted and assessor and assessor.does("names") else None
        self._declared_at: dict[tuple[str, str, str | None], float] = {}

    def score(self, batch: Iterable[Unscored]) -> list[Scored]:
        now = time.monotonic()
        return [self._scored(case, kept, now) for case, kept in self._scorer.score_all(batch)]

    @property
    def is_all_inline(self) -> bool:
        return not (self._runners or self._masker)

    def complete(self, prepared: Prepared, interactions: Sequence[Interaction]) -> list[Scored]:
        """For answers that another scorer has prepared. Only a pipeline that is all inline can take them."""
        now, texts = time.monotonic(), self._scorer.complete(prepared, interactions)
        return [
            Scored(self._declaration(answer, now), answer, kept, [])
            for answer, kept in zip(prepared.answers, texts, strict=True)
        ]

    def close(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for runner in self._runners:
            runner.close(max(0, deadline - time.monotonic()))
        if self._masker:
            self._masker.close(max(0, deadline - time.monotonic()))

    def declaration(self, revision: str, lane: Lane) -> ChecksDeclared:
        checks = [check.declaration() for check in self._scorer.checks]
        return ChecksDeclared(checks=checks, revision=revision, lane=lane)

    def _declaration(self, answer: Answer, now: float) -> ChecksDeclared | None:
        where = answer.revision, answer.lane, answer.attempt
        if where in self._declared_at and now - self._declared_at[where] < REDECLARE_SECONDS:
            return None
        if len(self._declared_at) >= MOST_DECLARED:
            self._declared_at.clear()
        self._declared_at[where] = now
        return self.declaration(answer.revision, answer.lane)

    def _scored(self, case: Case, kept: Exchange | None, now: float) -> Scored:
        scored = Scored(self._declaration(case.answer, now), case.answer, kept, [])
        if kept and self._masker:
            # The text follows later, so that the gate never waits for a model.
            scored.exchange = None
            scored.later.append(later := Later())
            self._keep(later, case, [], kept, is_evidence=is_adverse(case.answer, self.profile))
        elif kept and self._runners:
            kept.mask_lengths = mask_lengths(case.interaction.said, kept.response)
        for runner in self._runners:
            if case.interaction.has_text and (result := runner.offer(case)):
                scored.later.append(later := Later())
                result.add_done_callback(partial(self._measured, later, case, kept is not None))
        return scored

    def _measured(self, later: Later, case: Case, is_kept: bool, result: Future[Measurement]) -> None:
        measured, text = _stamped(case, [result.result()]), None
        try:
            # Without its prompt, probation could never ask again what this check found wrong.
            if not is_kept and is_adverse(measured, self.profile):
                text = self._scorer.capture.masked(case.answer, case.interaction)
        finally:
            self._keep(later, case, [result.result()], text, is_evidence=True)

    def _keep(
        self, later: Later, case: Case, found: list[Measurement], text: Exchange | None, *, is_evidence: bool
    ) -> None:
        def settle(found: list[Measurement], text: Exchange | None) -> None:
            if text:
                text.mask_lengths = mask_lengths(case.interaction.said, text.response)
            later.set_result((_stamped(case, found), text))

        def masked(done: Future[Masked]) -> None:
            masking, text = done.result()
            settle([*found, masking], text)

        if text and self._masker:
            self._masker.mask(text, is_evidence=is_evidence).add_done_callback(masked)
        else:
            settle(found, text)


def _stamped(case: Case, measurements: list[Measurement]) -> Measured:
    return Measured(**{name: getattr(case.answer, name) for name in _STAMP}, measurements=measurements)
