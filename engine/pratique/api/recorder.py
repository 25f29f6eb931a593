"""Scores one model's interactions and puts them on its chain, a batch to a commit."""

import time
from collections.abc import Callable, Sequence
from threading import RLock
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pratique.api.evaluation import Evaluation
from pratique.interaction import Interaction
from pratique.ledger.book import Ledger
from pratique.ledger.writer import Writer
from pratique.profile import Profile
from pratique.recording.pipeline import Pipeline, Scored
from pratique.records import Entry, Measured, Record
from pratique.records.base import Lane
from pratique.score.check import Tools
from pratique.score.scorer import Stamp, Unscored
from pratique.score.verdicts.assessment import assess
from pratique.score.verdicts.comparisons import RecentComparisons

if TYPE_CHECKING:
    from pratique.api.workers import Workers

CLOSE_SECONDS = 20


class Recorder:
    def __init__(self, name: str, ledger: Ledger, own: Profile | None, tools: Tools) -> None:
        """Only the code in `own` is used: the spec reaches each model through the ledger."""
        self.name = name
        self.ledger = ledger
        self._own = own
        self._tools = tools
        self._pipeline: Pipeline | None = None
        self._compare = RecentComparisons()
        self._lock = RLock()

    @property
    def profile(self) -> Profile:
        """The ledger has the last word: during an incident, naming another profile does nothing."""
        profile = self.ledger.fold(self.name).profile
        assert profile is not None
        return profile

    def tell(self, *records: Record) -> list[Entry]:
        return self.ledger.append(self.name, records)

    def declare_checks(self, revision: str, lane: Lane) -> None:
        with self._lock:
            self.tell(self._pipeline_for(self.profile).declaration(revision, lane))

    def score(self, interactions: Sequence[Interaction], stamp: Stamp = Stamp()) -> list[Scored]:  # noqa: B008
        """Waits for the deferred checks, where a sidecar would let their measurements come later."""
        return self.begin(interactions, stamp)()

    def begin(
        self, interactions: Sequence[Interaction], stamp: Stamp, workers: "Workers | None" = None
    ) -> Callable[[], list[Scored]]:
        """Returns the rest of `score`. Call those in the order that they were begun."""
        fold = self.ledger.fold(self.name)
        profile, stamp = fold.profile, replace(stamp, revision=fold.standing.revision)
        assert profile is not None
        named = [each if each.model else replace(each, model=self.name) for each in interactions]

        def score_here() -> list[Scored]:
            with self._lock:
                scored = self._pipeline_for(profile).score([Unscored(each, stamp) for each in named])
            for each in scored:
                for later in each.later:
                    later.result()
            return scored

        has_code = self._own and (self._own.checks or self._own.rules or self._own.group)
        if workers is None or has_code or not (pipeline := self._pipeline_for(profile)).is_all_inline:
            return score_here
        prepared = workers.prepare(profile, named, stamp)
        return lambda: pipeline.complete(prepared(), named)

    def write(self, scored: Sequence[Scored]) -> list[Entry]:
        with self.ledger.writing(self.name) as writer:
            for each in scored:
                _add(writer, each)
        return writer.entries

    def evaluate(self, scored: Sequence[Scored]) -> tuple[list[Entry], list[Evaluation]]:
        """Writes, and assesses each answer as the window stood when it arrived."""
        now, evaluations = time.time(), []
        with self.ledger.writing(self.name, now) as writer:
            fold = writer.fold
            for each in scored:
                later = _add(writer, each)
                assert fold.profile is not None
                evaluations.append(
                    Evaluation(
                        model=self.name,
                        answer=each.answer,
                        later=later,
                        assessment=assess(fold.window, fold.profile, now, each.answer, later, self._compare),
                        phase=fold.standing.phase,
                    )
                )
        return writer.entries, evaluations

    def close(self) -> None:
        if self._pipeline:
            self._pipeline.close(CLOSE_SECONDS)
            self._pipeline = None

    def _pipeline_for(self, profile: Profile) -> Pipeline:
        if self._pipeline is None or self._pipeline.profile.hash != profile.hash:
            self.close()
            self._pipeline = Pipeline(profile.with_code_of(self._own) if self._own else profile, self._tools)
        return self._pipeline


def _add(writer: Writer, scored: Scored) -> list[Measured]:
    if scored.declared:
        writer.add(scored.declared, {})
    writer.add(scored.answer, {scored.answer.id: scored.exchange} if scored.exchange else {})
    later = [measured.result() for measured in scored.later]
    for measured, text in later:
        writer.add(measured, {measured.id: text} if text else {})
    return [measured for measured, _ in later]
