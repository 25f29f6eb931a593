"""The evidence of one verification: two revisions' answers to the prompts of one replay order."""

from http import HTTPStatus
from math import inf

from msgspec import Struct, field

from pratique.gate.release import wording
from pratique.gate.release.comparison import Pairing, Side
from pratique.gate.release.scores import TIMED, scores_of
from pratique.profile import Profile
from pratique.records import Answer, Measured, PromptsChosen
from pratique.records.releases import Release
from pratique.records.replays import TRIES, UNAUTHORISED, Scores, is_worth_retrying

DEFERRED_SECONDS = 120
"""How long deferred measurements are awaited after the latest one, or after the latest answer."""
LEAST_PACE = 0.25
"""A candidate that runs out of time with under this share of the serving revision's answers is held."""
FEWEST_TO_JUDGE = 30
"""An outage must not let a release through on fewer answers than it takes to see a plainly bad one."""


def side_of(revision: str, release: Release) -> Side | None:
    sides: dict[str, Side] = {release.previous: "before", release.candidate: "after"}
    return sides.get(revision)


class Verification(Struct):
    pairing: Pairing = field(default_factory=Pairing)
    prompts: list[str] | None = None
    recorded: dict[str, Scores] = {}
    """By prompt, the results that stand in for the serving revision's where it cannot be asked."""
    tries: dict[str, int] = {}
    awaited: dict[str, int] = {}
    """By answer, the number of deferred measurements that are still to come."""
    asked_of_serving: int = 0
    """The prompts that the serving revision has answered for this verification."""
    has_stand_ins: bool = False
    denied: dict[Side, int] = {}
    """The prompts that each side's server has turned away, for lack of a key that it accepts."""
    longest_gap: float = 0
    """Between two of the candidate's answers, in seconds."""
    heard_at: dict[Side, float] = {}
    is_timed: bool = False
    """Audits may be loading the candidate by now, so its further answers are not timed."""

    def choose(self, chosen: PromptsChosen) -> None:
        if self.prompts is None:
            self.prompts = chosen.prompts
            self.recorded |= {scores.answer: scores for scores in chosen.recorded}

    def add(self, side: Side, record: Answer | Measured, profile: Profile, deferred: int, at: float) -> None:
        """`deferred` is the number of deferred checks that run on this side."""
        prompt = record.replay
        if prompt is None or prompt not in (self.prompts or ()):
            return
        if side == "after":
            self.longest_gap = self._longest_silence(at)
        self.heard_at[side] = at
        answered = getattr(self.pairing, side)
        if isinstance(record, Answer):
            if prompt in answered or not self._is_last_try(side, record):
                return
            if record.status in UNAUTHORISED:
                self.denied[side] = self.denied.get(side, 0) + 1
            if (side, record.status) == ("before", HTTPStatus.UNAUTHORIZED):
                # As an error of the serving revision's, it would excuse any fault of the candidate's.
                self.pairing.add(side, prompt, self.recorded.get(prompt) or Scores(record.id, {}), profile)
                return
            self.asked_of_serving += side == "before"
            self.awaited[record.id] = deferred if record.outcome == "answered" else 0
        elif record.id in self.awaited:
            self.awaited[record.id] -= 1
        else:
            return
        scores = scores_of(record, profile)
        if self.is_timed and side == "after":
            scores.values = {key: value for key, value in scores.values.items() if key not in TIMED}
        self.pairing.add(side, prompt, scores, profile)

    def fall_back_on_recorded(self, profile: Profile) -> None:
        if self.has_stand_ins or self.prompts is None:
            return
        self.has_stand_ins = True
        for prompt in self.prompts:
            if prompt in self.recorded:
                self.pairing.add("before", prompt, self.recorded[prompt], profile)

    def end_timing_if_known(self) -> None:
        is_fast_enough = len(self.pairing.after) >= FEWEST_TO_JUDGE and not self.pairing.seems_slower
        self.is_timed |= is_fast_enough or self.has_answered_all("after")

    def objection_to_pace(self, now: float, allowed_seconds: float) -> str | None:
        """For a candidate that has run out of time. The objection is the end of a sentence."""
        answered = len(self.pairing.after)
        if answered < LEAST_PACE * self.asked_of_serving:
            return f"the serving revision {self.asked_of_serving:,}"
        was_away = answered < FEWEST_TO_JUDGE and self._longest_silence(now) >= allowed_seconds / 2
        return "was not heard from for most of it" if was_away else None

    def objection_to_keys(self) -> str | None:
        """Says so if the lack of a server's key has left too little to compare."""
        if self.is_locked_out("after"):
            return wording.CANDIDATE_LOCKED
        enough = min(FEWEST_TO_JUDGE, len(self.prompts or ()) // 2)
        return (
            wording.SERVING_LOCKED if self.is_locked_out("before") and self.pairing.pairs < enough else None
        )

    def is_locked_out(self, side: Side) -> bool:
        return self.denied.get(side, 0) > wording.MOSTLY * len(getattr(self.pairing, side))

    def _longest_silence(self, now: float) -> float:
        return max(self.longest_gap, now - self.heard_at.get("after", now))

    def has_answered_all(self, side: Side) -> bool:
        return self.prompts is not None and len(getattr(self.pairing, side)) >= len(self.prompts)

    def complete_at(self) -> float:
        """When nothing more is awaited. That is never, until the candidate has answered every prompt."""
        if not self.has_answered_all("after"):
            return inf
        is_awaiting = any(count > 0 for count in self.awaited.values())
        return max(self.heard_at.values(), default=0) + DEFERRED_SECONDS * is_awaiting

    def _is_last_try(self, side: Side, answer: Answer) -> bool:
        if answer.cancelled:
            return False
        if not is_worth_retrying(answer.lane, answer.status):
            return True
        key = f"{side} {answer.replay}"
        self.tries[key] = self.tries.get(key, 0) + 1
        return self.tries[key] >= TRIES
