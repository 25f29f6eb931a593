"""The incident's own prompts. Having been chosen for failing, they are judged apart from the rates."""

from collections import Counter
from collections.abc import Iterator
from math import floor

from msgspec import Struct

from pratique.gate.probation.samples import Condition, RateSample
from pratique.gate.rules import Rules
from pratique.gate.standing import Attempt
from pratique.gate.wording import counted
from pratique.records import Answer, Measured
from pratique.records.answers import LeftOut
from pratique.records.control import Incident

_SUBSTANCE: dict[LeftOut, str] = {
    "media": "images, audio, files or token ids",
    "server tools": "tools that the server runs",
    "stored input": "a conversation or prompt that the server stores",
    "size": "more text than is kept",
}
"""Without one of these, a replay asks something else."""
_DETAILS: dict[LeftOut, str] = {
    "caller": "were asked under an invented caller id, since none is stored. "
    "A fault that depends on who asks would not show.",
    "settings": "were stored by an earlier release as transcripts, and were asked without their other "
    "settings. A fault that depends on those would not show.",
}


class OwnPrompts(Struct, kw_only=True):
    """One that cannot be asked as it was made can count against the model, but never for it."""

    replays: dict[str, list[LeftOut]]
    """By answer id, what its replay lacks."""
    not_kept: int
    wanted: dict[LeftOut, int]
    """How many shadow requests must have each part, where the fault may well depend on it."""
    stand_ins: dict[str, LeftOut] = {}
    """By answer id, the shadow requests that have come, each with the part that it stands in for."""
    measured: dict[str, list[str]] = {}
    """By source, the replays and stand-ins that have been measured."""
    rejected: int = 0

    @classmethod
    def of(cls, incident: Incident, attempt: Attempt) -> "OwnPrompts":
        replays = {prompt: attempt.left_out.get(prompt, []) for prompt in attempt.replays}
        lacking = Counter(part for parts in replays.values() for part in parts if part in _SUBSTANCE)
        # Where most of the faults came without such parts, the fault does not need them.
        is_suspect = 2 * _count_altered(replays) >= len(replays)
        del lacking["size"]  # Shadow traffic is not measured against that limit.
        wanted = dict(lacking) if is_suspect else {}
        return cls(replays=replays, not_kept=len(set(incident.examples) - set(replays)), wanted=wanted)

    def includes(self, record: Answer | Measured) -> bool:
        return record.replay in self.replays or record.id in self.stand_ins or bool(self._stands_for(record))

    def add(self, record: Answer | Measured, source: str) -> bool:
        """Returns whether this is the first time that the source has measured the prompt."""
        prompt, measured = record.replay or record.id, self.measured.setdefault(source, [])
        if prompt in measured:
            return False
        measured.append(prompt)
        if part := self._stands_for(record):
            self.stand_ins[prompt] = part
        self.rejected += isinstance(record, Answer) and record.outcome == "failed"
        return True

    def conditions(self, rates: list[RateSample], rules: Rules) -> Iterator[Condition]:
        if failure := self._failure(rates, rules):
            yield failure
            return
        total = len(self.replays) + len(self.stand_ins)
        done = min(len(self.measured.get(each, ())) for each in ("", *(rate.trip.sampler for rate in rates)))
        if done < total:
            yield Condition(
                "pending", f"The model has answered {done} of {self._named}.", wants_traffic=False
            )
        elif self.replays and rates:
            yield from (Condition("met", each) for each in self._findings(rates))
        for part, count in self.wanted.items() if rates else ():
            if (sent := self._sent(part)) < count:
                message = (
                    f"{count} of {self._named} had {_SUBSTANCE[part]}, which no replay has. Send "
                    f"{counted(count - sent, 'more request')} like them as shadow traffic."
                )
                yield Condition("pending", message, wants_traffic=False)
        if self.not_kept:
            yield Condition("met", f"{self.not_kept} of the incident's prompts had no kept text to replay.")

    @property
    def _named(self) -> str:
        return f"the incident's own {counted(len(self.replays), 'prompt')}"

    def _sent(self, part: LeftOut) -> int:
        return list(self.stand_ins.values()).count(part)

    def _stands_for(self, record: Answer | Measured) -> LeftOut | None:
        if not isinstance(record, Answer) or record.outcome == "failed":
            return None
        return next((part for part in record.left_out if self._sent(part) < self.wanted.get(part, 0)), None)

    def _failure(self, rates: list[RateSample], rules: Rules) -> Condition | None:
        prompts = self._named + " and their stand-ins" * bool(self.stand_ins)
        for sample in rates:
            # A limit of 15% expects a few misses, which the incident's prompts may include by chance.
            rule = sample.rule(rules)
            allowed = floor(rule.allowed * len(self.replays))
            if sample.relapses > allowed:
                message = f"{rule.metric.named}: {sample.relapses} of {prompts} went against it again."
                return Condition("broken", message)
            if sample.relapses + sample.unscored > allowed:
                message = f"{rule.metric.named}: {sample.unscored} of {prompts} went unchecked."
                return Condition("unproven", message)
        return None

    def _findings(self, rates: list[RateSample]) -> Iterator[str]:
        relapses, altered = sum(sample.relapses for sample in rates), _count_altered(self.replays)
        lacking = Counter(part for parts in self.replays.values() for part in parts)
        if altered:
            parts = "; ".join(
                f"{lacking[part]} had {name}" for part, name in _SUBSTANCE.items() if lacking[part]
            )
            yield (
                f"{altered} of {self._named} could not be replayed as they were made ({parts}). "
                "Nothing here shows that the model now answers those well."
            )
            if self.stand_ins:
                yield f"{counted(len(self.stand_ins), 'request')} with such parts came as shadow traffic."
            if judged := len(self.replays) - altered + len(self.stand_ins):
                yield f"Of the {judged} that were asked whole, {relapses} went against a limit again."
        else:
            yield f"Of {self._named}, {relapses} went against a limit again."
        if self.rejected:
            yield f"The server rejected {self.rejected} of them, and gave no answer."
        for part, caveat in _DETAILS.items():
            if lacking[part]:
                yield f"{lacking[part]} of the incident's prompts {caveat}"


def _count_altered(replays: dict[str, list[LeftOut]]) -> int:
    return sum(not _SUBSTANCE.keys().isdisjoint(parts) for parts in replays.values())
