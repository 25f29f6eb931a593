"""Scores pairs of answers with every check, and gives the verdict that a release would get."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from pratique.comparison.examples import ExampleTexts, findings_in, shown
from pratique.comparison.pairs import Pair, gist
from pratique.gate.release import wording
from pratique.gate.release.comparison import Pairing, Side
from pratique.gate.release.scores import scores_of
from pratique.interaction import Interaction
from pratique.profile import Profile
from pratique.recording.pipeline import Pipeline
from pratique.records import Answer
from pratique.records.releases import MetricComparison, Verdict
from pratique.records.replays import BUILT_IN_PREFIX, Scores
from pratique.score.check import Tools
from pratique.score.scorer import Stamp, Unscored
from pratique.score.screening import Screener

CLOSE_SECONDS = 20
_SIDES: tuple[Side, Side] = ("before", "after")


class Result(Struct, kw_only=True):
    verdict: Verdict
    summary: str
    pairs: int
    unpaired: int
    """Interactions whose prompt is in only one of the logs."""
    metrics: dict[str, MetricComparison]
    examples: dict[str, list[ExampleTexts]]
    """By the key of each measure that is not proved to be within its margin."""


class Comparer:
    def __init__(self, profile: Profile, tools: Tools) -> None:
        self._screener = Screener(profile)
        # Checks may remember earlier answers, and one side's must not count against the other.
        self._pipelines = {side: Pipeline(profile, tools, self._screener) for side in _SIDES}
        self._profile = self._pipelines["before"].profile
        self._pairing = Pairing()
        self._pairs: list[Pair] = []
        self._gists: set[Hashable] = set()
        self._findings: dict[int, list[str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for pipeline in self._pipelines.values():
            pipeline.close(CLOSE_SECONDS)

    def add(self, pairs: Sequence[Pair]) -> None:
        """A pair that repeats an earlier one is no further evidence, and is dropped."""
        fresh = {key: pair for pair in pairs if (key := gist(pair)) not in self._gists}
        self._gists.update(fresh)
        first, pairs = len(self._pairs), list(fresh.values())
        self._pairs += pairs
        for side, interactions in zip(_SIDES, zip(*pairs, strict=True), strict=False):
            for row, (answer, values) in enumerate(measured(self._pipelines[side], interactions), first):
                self._pairing.add(side, str(row), Scores(f"{side} {row}", values), self._profile)
                if side == "after" and (findings := findings_in(answer)):
                    self._findings[row] = findings

    def is_worse_already(self) -> bool:
        return self._pairing.comparison(self._profile, is_final=False).verdict == "worse"

    def result(self, unpaired: int = 0) -> Result:
        comparison = self._pairing.comparison(self._profile, is_final=True)
        return Result(
            verdict=comparison.verdict,
            summary=wording.summary(comparison),
            pairs=comparison.pairs,
            unpaired=unpaired,
            metrics={key: replace(metric, examples=[]) for key, metric in comparison.metrics.items()},
            examples={
                key: [self._texts(int(each.after.split()[1])) for each in metric.examples]
                for key, metric in comparison.metrics.items()
                if metric.examples and metric.verdict != "no_worse"
            },
        )

    def _texts(self, row: int) -> ExampleTexts:
        pair = self._pairs[row]
        # Texts are cut only once masked, since half a value would not be found.
        texts = [pair[1].query, *(text for each in pair for text in (each.said, *each.asides))]
        masked = dict(zip(texts, self._screener.scanner.mask_all(texts), strict=True))
        before, after = (
            shown(masked[it.said], [masked[text] for text in it.asides], it.status) for it in pair
        )
        return ExampleTexts(masked[pair[1].query], before, after, self._findings.get(row, []))


def measured(
    pipeline: Pipeline, interactions: Iterable[Interaction]
) -> Iterator[tuple[Answer, dict[str, float]]]:
    """Each answer with the values that are compared, those of deferred checks included."""
    for scored in pipeline.score([Unscored(each, _stamp(each)) for each in interactions]):
        values = scores_of(scored.answer, pipeline.profile).values
        for later in scored.later:
            values |= scores_of(later.result()[0], pipeline.profile).values
        yield scored.answer, values


def _stamp(interaction: Interaction) -> Stamp:
    is_built_in = (interaction.id or "").startswith(BUILT_IN_PREFIX)
    return Stamp(lane="verification", replay=interaction.id if is_built_in else None)
