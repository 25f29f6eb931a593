"""A second look at a candidate that seems slow.

Its first answers come minutes after the serving revision's, under another load and with a cold cache. So both
are asked again, at the same time, prompts that both have answered.
"""

from msgspec import Struct

from pratique.gate.release.comparison import Pairing
from pratique.gate.release.verification import Verification, side_of
from pratique.profile import Profile
from pratique.records import Answer
from pratique.records.releases import Release
from pratique.records.replays import ReplayOrder

PROMPTS = 11
"""An odd number, since the majority decides."""


class Retiming(Struct):
    id: str
    answers: Verification

    @classmethod
    def begin(cls, release: Release, first: Pairing) -> "Retiming":
        paired = [prompt for prompt in first.after if prompt in first.before]
        return cls(f"{release.id}-retiming", Verification(prompts=paired[-PROMPTS:]))

    def orders(self, release: Release) -> list[ReplayOrder]:
        return [
            ReplayOrder(id=self.id, lane="verification", revision=each, prompts=self.answers.prompts or [])
            for each in (release.candidate, release.previous)
        ]

    def after(self, answer: Answer, release: Release, first: Pairing, profile: Profile) -> "Retiming | None":
        """Once both have answered every prompt, it gives its figures to `first` and is over."""
        if side := side_of(answer.revision, release):
            self.answers.add(side, answer, profile, deferred=0, at=0)
        if not (self.answers.has_answered_all("before") and self.answers.has_answered_all("after")):
            return self
        first.take_timing_of(self.answers.pairing)
        return None
