"""One model: its evidence, its standing with the gate, and its way back from quarantine."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec.structs import asdict

from pratique.api.evaluation import Evaluation
from pratique.api.ingress import Counter, Request
from pratique.api.logs import interaction_from
from pratique.api.recorder import Recorder
from pratique.batching import batches
from pratique.errors import InputError
from pratique.gate.standing import OPEN_STAGES, Attempt, Standing
from pratique.interaction import Interaction
from pratique.ledger.controls import Controls
from pratique.records import (
    AuditResult,
    Decision,
    Feedback,
)
from pratique.records.control import Dismissal, Review
from pratique.score.scorer import Stamp
from pratique.score.verdicts.results import Assessment

if TYPE_CHECKING:
    from pratique.audit.api import Data
    from pratique.llm import Chat, ModelFunction

Given = Interaction | Mapping[str, Any]
"""An interaction, or its fields as a row of a log would hold them."""


class Model:
    """Made by `Engine.model`. Its methods block, so `asyncio.to_thread` keeps an event loop free."""

    def __init__(self, recorder: Recorder, judge: "ModelFunction | None") -> None:
        self.name = recorder.name
        self.recorder = recorder
        self._judge = judge
        self._controls = Controls(recorder.ledger, self.name)
        self._counter = Counter(recorder)
        self._audits: dict[str, Callable[[ModelFunction], AuditResult]] = {}

    @property
    def standing(self) -> Standing:
        return self.recorder.ledger.standing(self.name)

    @property
    def is_admitted(self) -> bool:
        """Nothing here stands between your application and its model: ask before you call it."""
        return self.standing.phase == "Active"

    def assessment(self) -> Assessment:
        assessment = self.recorder.ledger.status(self.name).assessment
        assert assessment is not None
        return assessment

    def pressure(self) -> dict[str, float]:
        """How near each detector is to tripping, from 0 to 1."""
        return self.recorder.ledger.status(self.name).pressure

    def capped_callers(self) -> list[str]:
        """Keyed hashes of the callers whose share of the evidence has been capped."""
        return self.recorder.ledger.status(self.name).capped_callers

    def ingress(self) -> Request:
        """Marks a request as seen. Pass it to `evaluate` with its answer."""
        return self._counter.mark()

    def evaluate(self, interaction: Given, request: Request | None = None) -> Evaluation:
        """Scores an answer, records it, and lets the gate count it."""
        if request:
            self._counter.check(request)
        stamp = Stamp(stream=self._counter.stream, number=request.number) if request else Stamp()
        _, [evaluation] = self.recorder.evaluate(self.recorder.score([_checked(interaction)], stamp))
        if request:
            self._counter.settle(request)
        return evaluation

    def record(self, interactions: Iterable[Given]) -> Standing:
        """As `evaluate`, for many answers whose single results are not needed. It is much faster.

        At a bad one it stops with an InputError, having recorded all those before it.
        """
        for batch in batches(all_checked(interactions), lambda each: each.characters):
            self.recorder.write(self.recorder.score(batch))
        return self.standing

    def feedback(self, answer_id: str, *, resolved: bool) -> None:
        self.recorder.tell(Feedback(answer=answer_id, resolved=resolved))

    def freeze_baseline(self) -> None:
        """Accepts recent traffic as normal."""
        self._controls.freeze_baseline()

    def audit(
        self, suite: str, model: "Chat | ModelFunction | None", data: "Data" = (), **settings: Any
    ) -> AuditResult:
        """Runs `pratique.run_audit`, and gives its result to the gate or to a running probation."""
        from pratique.audit.api import run_audit
        from pratique.audit.recorder import AuditRecorder

        data = data if isinstance(data, str | PathLike) else list(data)
        audits = AuditRecorder(self.recorder.ledger, self.name)
        result = run_audit(suite, model, data, profile=self.recorder.profile, judge=self._judge, **settings)
        self._audits[result.audit] = partial(self.audit, suite, data=data, **settings)
        return audits.record(result)

    def quarantine(self, reason: str) -> Standing:
        self._controls.quarantine(reason)
        return self.standing

    def request_readmission(
        self,
        model: "ModelFunction",
        *,
        reason: str,
        revision: str | None = None,
        requested_by: str | None = None,
    ) -> Attempt:
        """Puts `model` on probation: it is asked the stored prompts, and any audit that failed here again."""
        from pratique.api.replays import carry_out

        incident = self.standing.incident
        name = self._controls.request_readmission(reason, by=requested_by, revision=revision)
        carry_out(self.recorder, model, name)
        for audit in dict.fromkeys(trip.audit for trip in (incident.trips if incident else [])):
            if audit in self._audits and self.standing.attempts[name].stage == "Collecting":
                self._audits[audit](model)
        return self.standing.attempts[name]

    def shadow(self, interactions: Iterable[Given]) -> Attempt:
        """Gives a running probation more answers, where the stored prompts were not enough."""
        name = self._running().request
        for batch in batches(all_checked(interactions), lambda each: each.characters):
            self.recorder.write(self.recorder.score(batch, Stamp(lane="probation", attempt=name)))
        return self.standing.attempts[name]

    def reviews(self) -> list[Review]:
        """The open ones: evidence that is not enough for a quarantine, and waits for a person."""
        return self.standing.open_reviews

    def warnings(self) -> list[str]:
        """One for each metric that fails while the gate cannot trip on it."""
        return self.recorder.ledger.status(self.name).warnings

    def review(
        self,
        review: str,
        *,
        labels: Mapping[str, bool] | None = None,
        confirm: bool = False,
        reason: str = "",
        by: str | None = None,
    ) -> Review:
        """Labels a review's examples, `True` for a real fault. With `confirm`, it quarantines the model."""
        self._controls.answer_review(review, labels or {}, confirm=confirm, reason=reason, by=by)
        return self.standing.reviews[review]

    def request_dismissal(
        self,
        review: str | None = None,
        *,
        reason: str,
        days: float | None = None,
        scope: Literal["values", "kind"] | None = None,
        requested_by: str | None = None,
    ) -> Attempt:
        """Asks the approvers to sign that a review, or else the open incident, is a false alarm."""
        incident = self.standing.incident
        if (subject := review or (incident.id if incident else None)) is None:
            raise InputError(f"{self.name} is not quarantined; name a review to dismiss")
        if scope not in (None, "values", "kind"):
            raise InputError(f"scope: expected 'values' or 'kind', not {scope!r}")
        terms = Dismissal(days=None if days is None else float(days), scope=scope)
        name = self._controls.request_dismissal(subject, reason, terms, requested_by)
        return self.standing.attempts[name]

    def withdraw(self, request: str | None = None) -> Attempt:
        name = self._open(request).request
        self._controls.withdraw(name)
        return self.standing.attempts[name]

    def reject(self, reason: str, request: str | None = None, *, by: str | None = None) -> Attempt:
        name = self._open(request).request
        self._controls.reject(name, reason, by)
        return self.standing.attempts[name]

    def approve(self, signature: str, request: str | None = None) -> Attempt:
        """Takes a signature of a request's statement. If it does not count, InputError says why."""
        before = self._open(request)
        entries = self._controls.sign(before.request, signature)
        after = self.standing.attempts[before.request]
        if after.signers == before.signers:
            causes = [entry.record.message for entry in entries if isinstance(entry.record, Decision)]
            raise InputError(" ".join(causes) or "that signature was given before")
        return after

    def close(self) -> None:
        self._counter.give_up()

    def _open(self, request: str | None) -> Attempt:
        """The open request of that name, or else the latest."""
        for attempt in reversed(self.standing.attempts.values()):
            if attempt.stage in OPEN_STAGES and request in (None, attempt.request):
                return attempt
        raise InputError(
            f"{self.name} is not on probation, and has no open request"
            + f" called {request!r}" * bool(request)
        )

    def _running(self) -> Attempt:
        if (attempt := self.standing.running) is None:
            raise InputError(f"{self.name} is not on probation")
        return attempt


def all_checked(interactions: Iterable[Given]) -> Iterator[Interaction]:
    for number, given in enumerate(interactions, 1):
        try:
            interaction = _checked(given)
        except InputError as error:
            raise InputError(f"interaction {number}: {error}") from None
        yield interaction


def _checked(given: Given) -> Interaction:
    """A Struct checks no types, and a passage given as a bare string would be read letter by letter."""
    if not isinstance(given, Interaction | Mapping):
        raise InputError(f"expected an Interaction or a mapping of its fields, not {type(given).__name__}")
    interaction = interaction_from(asdict(given) if isinstance(given, Interaction) else given)
    try:
        msgspec.json.encode(interaction, enc_hook=str)
    except UnicodeEncodeError:  # Half of a surrogate pair, as when a token limit cuts an emoji.
        text = json.dumps(msgspec.to_builtins(interaction, enc_hook=str), ensure_ascii=False)
        return msgspec.convert(json.loads(text.encode(errors="replace")), Interaction)
    return interaction
