"""Whether the judge's scores fell from one version of a prompt or a model to the next."""

from collections.abc import Iterable
from itertools import pairwise
from math import sqrt
from statistics import fmean, variance

from pratique.ledger.book import Ledger
from pratique.ledger.queries import Grouping, Nothing, ScoreGroup
from pratique.ledger.queries.traces import JUDGE_SCORES
from pratique.ledger.storage.search import Search
from pratique.records import Judgement
from pratique.records.judgements import judgements_in
from pratique.stats import benjamini_hochberg

FALSE_DISCOVERY_RATE = 0.05
LEAST_SAMPLE = 10


def find_regressions(ledger: Ledger, model: str, _: Nothing) -> list[ScoreGroup]:
    scores = {f"score:{score}" for score in JUDGE_SCORES}
    with ledger.reading(model) as (connection, head):
        found = Search(connection, head.id).labelled(1, head.seq, [scores])
        return compare(reversed(judgements_in(one.record for one in found)))


def compare(judgements: Iterable[Judgement]) -> list[ScoreGroup]:
    """One-sided Welch tests between successive groups, corrected together by Benjamini and Hochberg."""
    scores: dict[Grouping, dict[str | None, list[int]]] = {"fingerprint": {}, "revision": {}}
    for judgement in judgements:
        if judgement.score is not None:
            for by, keyed in scores.items():
                keyed.setdefault(getattr(judgement, by), []).append(judgement.score)

    groups, tested = [], []
    for by, keyed in scores.items():
        summaries = [_summarise(by, key, sample) for key, sample in keyed.items()]
        groups += summaries
        for earlier, later in pairwise(group for group in summaries if group.count >= LEAST_SAMPLE):
            later.change = later.mean - earlier.mean
            tested.append((later, _welch_p(later.change, keyed[later.key], keyed[earlier.key])))
    adjusted = benjamini_hochberg([p for _, p in tested])
    for (group, _), p in zip(tested, adjusted, strict=True):
        group.p_adjusted, group.regressed = p, p < FALSE_DISCOVERY_RATE
    return groups


def _welch_p(change: float, *samples: list[int]) -> float:
    from scipy.special.cython_special import stdtr

    errors = [(_deviation(sample) ** 2 / len(sample), len(sample) - 1) for sample in samples]
    total = sum(error for error, _ in errors)
    freedom = total**2 / sum(error**2 / degrees for error, degrees in errors)
    return float(stdtr(freedom, change / sqrt(total)))


def _summarise(by: Grouping, key: str | None, sample: list[int]) -> ScoreGroup:
    from scipy.special.cython_special import stdtrit

    mean, count = fmean(sample), len(sample)
    if count < 2:
        return ScoreGroup(by, key, count, mean, None)
    margin = float(stdtrit(count - 1.0, 0.975)) * _deviation(sample) / sqrt(count)
    return ScoreGroup(by, key, count, mean, (max(1.0, mean - margin), min(5.0, mean + margin)))


def _deviation(sample: list[int]) -> float:
    """Identical scores do not prove that there is no spread: allow for one being a point off."""
    return sqrt(max(variance(sample), 1 / len(sample)))
