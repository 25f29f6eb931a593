"""Follows a release through the records, and proposes its next stage."""

from math import inf

from msgspec import Struct, field
from msgspec.structs import replace

from pratique.gate.lifecycle import Event
from pratique.gate.release import stages, wording
from pratique.gate.release.audits import ReleaseAudits
from pratique.gate.release.canary import CanaryErrors, Traffic
from pratique.gate.release.retiming import Retiming
from pratique.gate.release.scores import ERRORS, TIMED, margin_of
from pratique.gate.release.verification import FEWEST_TO_JUDGE, Verification, side_of
from pratique.gate.rules import Rules
from pratique.gate.standing import Standing
from pratique.gate.wording import counted, one_line
from pratique.records import (
    Answer,
    AuditResult,
    CandidateFailed,
    CandidateReady,
    Decision,
    Entry,
    Measured,
    PromptsChosen,
    Record,
    RevisionSet,
)
from pratique.records.releases import Comparison, Release, ReleaseTerms
from pratique.records.replays import ReplayOrder, Scores

SILENCE_SECONDS = 60
"""A serving revision that gives no answer for this long is taken to be out of reach."""
MOST_PAST_EXAMPLES = 64

Outcome = tuple[Standing, list[Decision]]


class Rollout(Struct):
    """Its methods give the standing back, since a release's figures change between decisions."""

    asked: RevisionSet | None = None
    """The latest."""
    serving_parts: dict[str, str] = {}
    since: float = 0
    """When the stage began, or the model was last scaled up from zero."""
    ready_at: float | None = None
    verification: Verification = field(default_factory=Verification)
    retiming: Retiming | None = None
    known: dict[str, Scores] = {}
    """By prompt, what the serving revision scored when it last took part in a verification."""
    past_examples: list[str] = []
    traffic: Traffic = field(default_factory=Traffic)
    errors: CanaryErrors = field(default_factory=CanaryErrors)
    audits: ReleaseAudits = field(default_factory=ReleaseAudits)

    def is_news(self, standing: Standing, record: RevisionSet | CandidateReady | CandidateFailed) -> bool:
        release = standing.release
        if isinstance(record, RevisionSet):
            known = self.asked or RevisionSet(revision=standing.revision)
            # The terms change with the pods' readiness, which matters only during a release.
            return record != known if record.revision != standing.serving else _gist(record) != _gist(known)
        if release is None or release.id != record.release or not release.is_under_way:
            return False
        return isinstance(record, CandidateFailed) or (record.stage, self.ready_at) == (release.stage, None)

    def note_revision(self, standing: Standing, record: RevisionSet, was_serving: str) -> Standing:
        """Takes a standing that already asks for the record's revision, and may already serve it."""
        self.asked = record
        if record.release is None or standing.serving != was_serving:
            standing = stages.with_release(replace(standing, serving=record.revision), None)
        if standing.serving != was_serving:
            self.known = {}
        if standing.serving == record.revision:
            self.serving_parts = record.parts
        return replace(standing, adapters=record.adapters)

    def step(self, standing: Standing, entry: Entry, rules: Rules, deferred: int) -> Outcome:
        """`deferred` is the number of deferred checks that will measure the record, if it is an answer."""
        record, release = entry.record, standing.release
        if isinstance(record, AuditResult):
            self.audits.note(record, standing.live_revisions)
        if isinstance(record, RevisionSet) and standing.phase == "Active":
            return self._follow_spec(standing, entry, rules)
        if release is None or not release.is_under_way:
            return standing, []
        return self._step_release(standing, release, entry, rules, deferred)

    def _step_release(
        self, standing: Standing, release: Release, entry: Entry, rules: Rules, deferred: int
    ) -> Outcome:
        record = entry.record
        if isinstance(record, CandidateFailed):
            return standing, [stages.hold(release, f"It cannot run: {one_line(record.reason)}")]
        if release.stage == "Canary" and (objection := self._canary_objection(release, record, rules)):
            return standing, [stages.hold(release, objection)]
        is_evidence = release.stage == "Verifying" and getattr(record, "attempt", None) == release.id
        if isinstance(record, CandidateReady):
            self.ready_at = entry.at
        elif isinstance(record, PromptsChosen) and record.order == release.id:
            self.verification.choose(record)
        elif is_evidence and isinstance(record, Answer | Measured):
            self._add(release, record, rules, deferred, entry.at)
        elif self.retiming and isinstance(record, Answer) and record.attempt == self.retiming.id:
            self.retiming = self.retiming.after(record, release, self.verification.pairing, rules.profile)
        elif is_evidence and isinstance(record, AuditResult):
            if objection := self.audits.objection(record, release.previous, rules):
                return standing, [self._hold_or_warn(release, objection, rules)]
        elif not self.is_due(standing, entry.at):
            return standing, []
        return self._advance(standing, entry.at, rules)

    def _canary_objection(self, release: Release, record: Record, rules: Rules) -> str | None:
        if not isinstance(record, Answer) or record.lane != "production" or rules.gate.mode == "Observe":
            return None
        if record.revision == release.previous:
            self.errors.serving.note(record)
        if record.revision != release.candidate:
            return None
        return self.errors.objection(record, self.traffic.errors, margin_of(ERRORS, rules.profile))

    def restart(self, standing: Standing, entry: Entry) -> list[Decision]:
        """For a candidate whose quarantine has been signed away."""
        if (
            self.asked
            and self.asked.release
            and standing.phase == "Active"
            and standing.revision != standing.serving
        ):
            return [self._start(standing, entry, self.asked.release)]
        return []

    def apply(self, standing: Standing, decision: Decision, at: float, rules: Rules | None) -> Outcome:
        """Takes any stored decision of the model's own."""
        was_serving, standing = standing.serving, stages.after(standing, decision)
        release = decision.release
        if standing.serving != was_serving:
            self.serving_parts = self.asked.parts if self.asked else {}
            self.known = dict(self.verification.pairing.after) if release else {}
        elif decision.event in (Event.RELEASE_HELD, Event.CANARY_STARTED) and (
            before := self.verification.pairing.before
        ):
            self.known = dict(before)
        if decision.event == Event.REVIEW_DISMISSED:
            self.known = {}  # They count findings that no longer count against a candidate.
        if decision.event == Event.RETIMING_STARTED and standing.release:
            self.retiming = Retiming.begin(standing.release, self.verification.pairing)
            standing = replace(standing, replays=[*standing.replays, *self.retiming.orders(standing.release)])
        if release is None:
            return standing, []
        self.since, self.ready_at, self.errors, self.retiming = at, None, CanaryErrors(), None
        if decision.event != Event.RELEASE_STARTED:
            return standing, []
        self.verification, self.audits.states = Verification(recorded=dict(self.known)), {}
        standing = replace(standing, replays=[*standing.replays, *self._orders(release)])
        return self._advance(standing, at, rules) if rules else (standing, [])

    def note_examples(self, examples: list[str]) -> None:
        self.past_examples = list(dict.fromkeys([*self.past_examples, *examples]))[-MOST_PAST_EXAMPLES:]

    def is_due(self, standing: Standing, now: float) -> bool:
        release = standing.release
        if release is None or not release.is_under_way or release.terms.paused:
            return False
        if release.stage == "Canary":
            return now >= self._deadline(release) and not _is_being_confirmed(standing)
        silent_at = inf if release.serving_answered else self._silent_at(self.since)
        stand_in_at = inf if self.verification.has_stand_ins else self._stand_in_at(release)
        return now >= min(self._deadline(release), silent_at, stand_in_at, self._complete_at(release))

    def _follow_spec(self, standing: Standing, entry: Entry, rules: Rules) -> Outcome:
        release, terms = standing.release, self.asked.release if self.asked else None
        if terms is None or standing.revision == standing.serving:
            return standing, [stages.withdraw(release)] if release and release.stage != "Promoted" else []
        if release is None or release.candidate != standing.revision or _is_another_try(release, terms):
            return standing, [self._start(standing, entry, terms)]
        if not release.is_under_way:
            return standing, []
        if release.terms.paused and not terms.paused:
            # No further answer would come to show that a candidate is ready, if it has given them all.
            is_done = release.stage == "Verifying" and self.verification.has_answered_all("after")
            self.since, self.ready_at = entry.at, entry.at if is_done else None
        elif terms.alone and not release.terms.alone and self.ready_at is None:
            self.since = entry.at  # Only now has it a place to start in.
        return self._advance(replace(standing, release=replace(release, terms=terms)), entry.at, rules)

    def _start(self, standing: Standing, entry: Entry, terms: ReleaseTerms) -> Decision:
        changes = wording.changes(self.serving_parts, self.asked.parts if self.asked else {})
        return stages.start(standing, entry, terms, changes)

    def _orders(self, release: Release) -> list[ReplayOrder]:
        order = ReplayOrder(
            id=release.id,
            lane="verification",
            revision=release.candidate,
            most=release.terms.prompts,
            examples=self.past_examples,
            media=self.traffic.media(release.began_at),
            baseline=release.previous,
        )
        return [order, replace(order, revision=release.previous)]

    def _add(
        self, release: Release, record: Answer | Measured, rules: Rules, deferred: int, at: float
    ) -> None:
        if side := side_of(record.revision, release):
            self.verification.add(side, record, rules.profile, deferred, at)
        if side == "after" and self.ready_at is None:
            self.ready_at = at

    def _advance(self, standing: Standing, at: float, rules: Rules) -> Outcome:
        release = standing.release
        assert release is not None
        if release.stage == "Verifying":
            if not (release.terms.verify or rules.profile.spec.gate.require_verification):
                return standing, [stages.skip(release)]
            release = self._brought_up_to_date(release, at, rules)
            standing = replace(standing, release=release)
            if release.comparison and (decision := self._if_worse(release, release.comparison, at, rules)):
                return standing, [decision]
        if release.terms.paused:
            return standing, []
        is_late = at >= self._deadline(release)
        if self.ready_at is None:
            allowed = counted(round(release.terms.start_seconds), "second")
            cause = f"It was not ready within {allowed}. If it needs longer, set progressDeadlineSeconds."
            return standing, [stages.hold(release, cause)] if is_late else []
        if release.stage == "Canary":
            return standing, [stages.promote(release)] if self.is_due(standing, at) else []
        is_over = is_late or at >= self._complete_at(release)
        return standing, [self._conclude(release, at, rules)] if is_over else []

    def _brought_up_to_date(self, release: Release, at: float, rules: Rules) -> Release:
        verification, is_running = self.verification, not release.terms.paused
        if is_running and at >= min(self._stand_in_at(release), self._deadline(release)):
            verification.fall_back_on_recorded(rules.profile)
        if release.terms.audits and not self.retiming:
            verification.end_timing_if_known()
        is_out_of_reach = is_running and (release.terms.alone or at >= self._silent_at(self.since))
        return replace(
            release,
            ready_for_audits=verification.is_timed,
            serving_answered=release.serving_answered
            or is_out_of_reach
            or verification.has_answered_all("before"),
            comparison=verification.pairing.comparison(rules.profile, is_final=False),
        )

    def _conclude(self, release: Release, at: float, rules: Rules) -> Decision:
        verification = self.verification
        comparison = verification.pairing.comparison(rules.profile, is_final=True)
        release = replace(release, comparison=comparison)
        if decision := self._if_worse(release, comparison, at, rules):
            return decision
        if objection := verification.objection_to_keys():
            return self._hold_or_warn(release, objection, rules)
        caveats = self.audits.caveats(release.terms)
        if not verification.has_answered_all("after"):
            answered = f"It answered {counted(len(verification.pairing.after), 'prompt')} in the time allowed"
            is_late = at >= self._deadline(release)
            if is_late and (objection := verification.objection_to_pace(at, release.terms.verify_seconds)):
                return self._hold_or_warn(release, f"{answered}, and {objection}.", rules)
            caveats.insert(0, f"{answered}.")
        return stages.to_canary(release, comparison, caveats)

    def _if_worse(self, release: Release, comparison: Comparison, at: float, rules: Rules) -> Decision | None:
        """A candidate that is only slower is timed again, if the serving revision can be asked beside it."""
        worse = {key for key, metric in comparison.metrics.items() if metric.verdict == "worse"}
        if not worse or (worse <= TIMED and release.terms.awaited):
            return None  # With no other pod to go back to, a slow model is better than none.
        if self.verification.is_locked_out("after"):
            return self._hold_or_warn(release, wording.CANDIDATE_LOCKED, rules)
        can_retime = (
            self.verification.asked_of_serving and not release.terms.alone and at < self._deadline(release)
        )
        if worse <= TIMED and can_retime and not self.verification.pairing.is_retimed:
            return None if self.retiming else stages.retime(release, comparison)
        return self._hold_or_warn(release, wording.summary(comparison), rules)

    def _hold_or_warn(self, release: Release, cause: str, rules: Rules) -> Decision:
        if rules.profile.spec.gate.mode != "Observe":
            return stages.hold(release, cause)
        comparison = release.comparison or self.verification.pairing.comparison(rules.profile, is_final=False)
        return stages.to_canary(release, comparison, [f"In Enforce mode it would be held. {cause}"])

    def _deadline(self, release: Release) -> float:
        terms = release.terms
        if self.ready_at is None:
            return self.since + terms.start_seconds
        if release.stage == "Verifying":
            return self.ready_at + terms.verify_seconds
        # There is no point in sparing traffic for a revision that has never answered.
        has_no_rival = terms.alone and not self.verification.pairing.before and not release.skipped
        return self.ready_at + (0 if has_no_rival else terms.canary_seconds)

    def _silent_at(self, since: float) -> float:
        return max(since, self.verification.heard_at.get("before", 0)) + SILENCE_SECONDS

    def _stand_in_at(self, release: Release) -> float:
        """Silence counts from the candidate's first answer, since until then the ledger may be down."""
        if self.ready_at is None or self.verification.prompts is None:
            return inf
        return self.ready_at if release.terms.alone else self._silent_at(self.ready_at)

    def _complete_at(self, release: Release) -> float:
        has_baseline = self.verification.has_stand_ins or self.verification.has_answered_all("before")
        if not has_baseline or self.retiming or self.audits.is_awaited(release.terms):
            return inf
        limit, verification = release.terms.alone_seconds, self.verification
        if limit and self.ready_at is not None and len(verification.pairing.after) >= FEWEST_TO_JUDGE:
            return min(verification.complete_at(), self.ready_at + limit)
        return verification.complete_at()


def _gist(record: RevisionSet) -> RevisionSet:
    return replace(record, release=None)


def _is_another_try(release: Release, terms: ReleaseTerms) -> bool:
    was, now = ((each.key, each.verify) for each in (release.terms, terms))
    return release.stage == "Held" and was != now


def _is_being_confirmed(standing: Standing) -> bool:
    return any(order.lane == "control" and order.revision == standing.revision for order in standing.replays)
