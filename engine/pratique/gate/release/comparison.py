"""Pairs two revisions' answers by prompt, and gives the verdict.

A measure is `no_worse` when it is proved to be within its margin. Otherwise it is `worse` when it is proved
to be worse at all, and is seen to be past the margin or, once all answers are in, near it.
"""

from typing import Literal

from msgspec import Struct, field

from pratique.gate.release.paired import Differences, shares_of_alpha
from pratique.gate.release.scores import (
    ERRORS,
    FAULTS,
    OF_ANSWERS,
    TIMED,
    Measure,
    difference,
    measure_of,
)
from pratique.profile import Profile
from pratique.records.releases import SOURCE_MARK, Comparison, Example, MetricComparison, Verdict
from pratique.records.replays import Scores

# These three add up to the chance of holding a release that is as good as the serving one: 1%.
EARLY_FOR_ANY_FAULT = 0.003
EARLY_FOR_THE_REST = 0.002
AT_THE_END = 0.005
NO_WORSE_ALPHA = 0.05
NEAR_THE_MARGIN = 0.75
MOST_EXAMPLES = 3

Side = Literal["before", "after"]


class Tally(Struct):
    differences: Differences = field(default_factory=Differences)
    before: float = 0
    after: float = 0
    worst: list[tuple[float, str]] = []
    """The largest differences, each with its prompt."""

    def add(self, prompt: str, before: float, after: float, change: float) -> None:
        self.differences.add(change)
        self.before += before
        self.after += after
        if change > 0:
            self.worst = sorted([*self.worst, (change, prompt)], key=lambda each: -each[0])[:MOST_EXAMPLES]


class Pairing(Struct):
    before: dict[str, Scores] = {}
    after: dict[str, Scores] = {}
    """By prompt."""
    tallies: dict[str, Tally] = {}
    is_retimed: bool = False
    """The timed tallies once proved the candidate slower, and are now those of a second look."""

    @property
    def pairs(self) -> int:
        return self.tallies[ERRORS].differences.count if ERRORS in self.tallies else 0

    def add(self, side: Side, prompt: str, scores: Scores, profile: Profile) -> None:
        """Only a side's first answer to a prompt counts. Its deferred measurements may follow."""
        own = getattr(self, side).setdefault(prompt, Scores(scores.answer, {}))
        if own.answer != scores.answer:
            return
        new = [
            key for key in scores.values if key not in own.values and not (self.is_retimed and key in TIMED)
        ]
        own.values = scores.values | own.values
        if prompt in self.before and prompt in self.after:
            before, after = self.before[prompt].values, self.after[prompt].values
            for key in new:
                if key in before and key in after and (measure := measure_of(key, profile)):
                    tally = self.tallies.get(key) or self.tallies.setdefault(key, Tally())
                    tally.add(prompt, before[key], after[key], difference(key, measure, before, after))

    def take_timing_of(self, again: "Pairing") -> None:
        """Puts a second look's figures in place of the first, where it has any."""
        self.tallies |= {key: tally for key, tally in again.tallies.items() if key in TIMED}
        self.is_retimed = True

    @property
    def seems_slower(self) -> bool:
        return any(self.tallies[key].differences.total > 0 for key in TIMED & self.tallies.keys())

    def comparison(self, profile: Profile, *, is_final: bool) -> Comparison:
        """Until `is_final`, only `worse` can be proved, and it may be looked for after every answer."""
        measures = {key: measure for key in self.tallies if (measure := measure_of(key, profile))}
        alpha = shares_of_alpha([self.tallies[key].differences for key in measures], AT_THE_END)
        # A metric may be measured twice, inline and deferred. The share must not depend on which were.
        early = EARLY_FOR_THE_REST / (2 * len(profile.margins) + len(OF_ANSWERS))
        metrics = {}
        for key, measure in measures.items():
            tally = self.tallies[key]
            changes = tally.differences
            is_proved = changes.evidence() * (EARLY_FOR_ANY_FAULT if key == FAULTS else early) >= 1
            is_proved |= (is_final and changes.chance() <= alpha) or (self.is_retimed and key in TIMED)
            verdict: Verdict = "undecided"
            if is_final and _is_within(measure, changes, self._seen(key)):
                verdict = "no_worse"
            elif is_proved and _is_past(measure, changes, NEAR_THE_MARGIN if is_final else 1):
                verdict = "worse"
            metrics[key] = self._row(measure, tally, verdict)
        verdicts = {metric.verdict for metric in metrics.values()}
        overall: Verdict = "no_worse" if verdicts == {"no_worse"} else "undecided"
        rank = ("worse", "undecided", "no_worse").index
        return Comparison(
            verdict="worse" if "worse" in verdicts else overall,
            pairs=self.pairs,
            metrics=dict(
                sorted(metrics.items(), key=lambda item: (rank(item[1].verdict), item[0] == FAULTS, item[0]))
            ),
        )

    def _seen(self, key: str) -> int:
        """The pairs that could have shown this fault. Two revisions that fail alike have shown nothing."""
        if SOURCE_MARK in key:
            mark, after = key[key.index(SOURCE_MARK) :], self.after
            return sum(
                mark in scores.values and each in after and mark in after[each].values
                for each, scores in self.before.items()
            )
        errors = self.tallies.get(ERRORS) or Tally()
        return round(errors.differences.count - max(errors.before, errors.after))

    def _row(self, measure: Measure, tally: Tally, verdict: Verdict) -> MetricComparison:
        count = tally.differences.count
        return MetricComparison(
            title=measure.title,
            verdict=verdict,
            pairs=count,
            before=float(f"{tally.before / count:.4g}"),
            after=float(f"{tally.after / count:.4g}"),
            margin=measure.margin,
            unit=measure.unit,
            examples=[Example(self.before[each].answer, self.after[each].answer) for _, each in tally.worst],
        )


def _is_past(measure: Measure, changes: Differences, share_of_margin: float = 1) -> bool:
    allowed = 0 if measure.floor is not None else share_of_margin * measure.margin / abs(measure.scale)
    return changes.total > allowed * changes.count


def _is_within(measure: Measure, changes: Differences, pairs: int) -> bool:
    """A fault that only some prompts can show, such as a bad tool call, is bounded over all `pairs`."""
    if measure.floor is not None:
        return changes.reversed().chance() <= NO_WORSE_ALPHA
    if _is_past(measure, changes) and changes.chance() <= NO_WORSE_ALPHA:
        return False
    return pairs > 0 and changes.is_within(
        min(0.5, measure.margin / abs(measure.scale)), pairs, NO_WORSE_ALPHA
    )
