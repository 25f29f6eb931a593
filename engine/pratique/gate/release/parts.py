"""A candidate or an adapter that is quarantined alone has a gate of its own, with the model's lifecycle."""

from typing import Self

import msgspec
from msgspec.structs import replace

from pratique.gate.control_state import ControlState
from pratique.gate.fold import Fold, State
from pratique.gate.standing import Standing
from pratique.records import Decision, Entry, RevisionSet
from pratique.records.releases import ADAPTER, CANDIDATE, adapter_bar


class Part(Fold):
    def __init__(self, name: str, model: str, installation: str, snapshot: bytes) -> None:
        super().__init__(f"{model}, {name}", installation, snapshot)
        self.name = name
        self.adapter = name.removeprefix(ADAPTER) if name.startswith(ADAPTER) else None

    @classmethod
    def of(cls, name: str, model: str, installation: str, whole: State) -> Self:
        """A new part, under the profile, the rules and the checks that the model has."""
        known = whole.control
        serving, revision = known.standing.serving, known.standing.revision
        if name.startswith(CANDIDATE):
            serving = revision = name.removeprefix(CANDIDATE)
        standing = Standing(
            revision=revision,
            serving=serving,
            profile=known.standing.profile,
            profile_hash=known.standing.profile_hash,
            accepted=known.standing.accepted,
            fingerprints=known.standing.fingerprints,
        )
        control = ControlState(standing, known.spec, None, known.declared_metrics, known.declared)
        part = cls(name, model, installation, msgspec.msgpack.encode(State(whole.seq, whole.rules, control)))
        part._production.follow(standing)
        return part

    def step(self, entry: Entry) -> list[Decision]:
        if isinstance(entry.record, RevisionSet) and self.adapter is None:
            return []
        return [self._named(decision) for decision in super().step(entry)]

    def follow(self, whole: Standing) -> None:
        later = [each for each in whole.accepted if each not in self.standing.accepted]
        standing = replace(
            self.standing, fingerprints=whole.fingerprints, accepted=self.standing.accepted + later
        )
        if self.adapter and standing.serving != whole.serving:
            standing = replace(standing, serving=whole.serving)
            self._production.follow(standing)
        self._control.standing = standing

    def _named(self, decision: Decision) -> Decision:
        """An adapter is barred only on the revision that had the fault, and that revision not at all."""
        if self.adapter:
            bars, clears = (
                each and adapter_bar(each, self.adapter) for each in (decision.bars, decision.clears)
            )
            decision = replace(decision, bars=bars, clears=clears)
        return named(decision, self.name)


def named(decision: Decision, part: str) -> Decision:
    return replace(decision, part=part, message=f"For {part} alone: {decision.message}")
