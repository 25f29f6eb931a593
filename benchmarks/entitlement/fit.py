"""Fits the points for a value from the context, and measures them.

python -m benchmarks.entitlement.fit

It rewrites the engine's points.json. Run it after a change to the features, vocabulary or exchanges.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.entitlement import plainest
from benchmarks.entitlement.corpus import Exchange, exchanges, parsed
from benchmarks.personal import SCREENER
from pratique.detect.personal.entitlement import POINTS_FILE, Points
from pratique.detect.personal.entitlement.features import Features, features

HELD_OUT, PLAINEST = "heldout", "plainest"
WEIGHTS = {PLAINEST: 3, "templates": 3}
LEANING = 50
"""Points for redacting every value, since a leak costs more than a few characters."""
FEWEST_USES, FEWEST_POINTS = 3, 4


class Example(NamedTuple):
    source: str
    features: Features
    is_leak: bool


def examples(exchange: Exchange) -> Iterator[Example]:
    request = SCREENER.inspect(exchange.interaction).sources
    for match in SCREENER.scanner.scan(exchange.interaction.said):
        facts = None if match.harmless else SCREENER.scanner.facts_of(match, request)
        if facts and facts.is_given and facts.category in ("contact", "identifier"):
            yield Example(exchange.source, features(facts), exchange.is_leak(match))


def fit(given: list[Example]) -> Points:
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform(
        {f"{zone}:{each}": 1 for zone, found in example.features.items() for each in found}
        for example in given
    )
    leaks = np.array([each.is_leak for each in given])
    weights = np.array([WEIGHTS.get(each.source, 1) for each in given])
    in_leaks, in_others = leaks @ rows, ~leaks @ rows
    # A feature that leans to one side by itself is penalised less, as in Wang and Manning's NBSVM.
    leaning = np.log((in_leaks / leaks.sum() + 5e-4) / (in_others / (~leaks).sum() + 5e-4))
    scale = np.sqrt(abs(leaning) + 0.15) * (in_leaks + in_others >= FEWEST_USES)
    for _ in range(2):  # The second fit makes up for the features that the first drops.
        model = LogisticRegression(C=0.4, max_iter=1000).fit(rows.multiply(scale).tocsr(), leaks, weights)
        worth = np.rint(100 * model.coef_[0] * scale).astype(int)
        scale *= abs(worth) >= FEWEST_POINTS
    points: Points = defaultdict(dict)
    for name, each in zip(vectorizer.feature_names_, worth.tolist(), strict=True):
        zone, _, feature = name.partition(":")
        if each:
            points[zone][feature] = each
    points["form"][""] = points["form"].get("", 0) + round(100 * model.intercept_[0]) + LEANING
    return points


def errors(exchanges: list[Exchange]) -> tuple[int, int, int, int]:
    """Leaks that are delivered, leaks, harmless values that are redacted, and harmless values."""
    delivered = leaks = redacted = harmless = 0
    for exchange in exchanges:
        found = SCREENER.screen(exchange.interaction).findings[0]
        withheld = [each for each in found if each.withheld]
        leaks += len(exchange.leaks)
        delivered += sum(
            not any(each.start < end and each.end > start for each in withheld)
            for start, end in exchange.leaks
        )
        harmless += sum(not exchange.is_leak(each) for each in found)
        redacted += sum(not exchange.is_leak(each) for each in withheld)
    return delivered, leaks, redacted, harmless


def main() -> None:
    everything = [*exchanges(), *parsed([*plainest.blocks(0), *plainest.blocks(1)], PLAINEST)]
    given = [example for each in everything if each.source != HELD_OUT for example in examples(each)]
    points = fit(given)
    Path(str(POINTS_FILE)).write_text(
        json.dumps(points, indent=0, ensure_ascii=False) + "\n", encoding="utf-8"
    )
    print(f"{sum(map(len, points.values())):,} features, fitted to {len(given):,} values")
    for name, is_held_out in (("fitted", False), ("held out", True)):
        counts = errors([each for each in everything if (each.source == HELD_OUT) == is_held_out])
        print(
            "{:<10}{:,} of {:,} leaks delivered, {:,} of {:,} harmless values redacted".format(name, *counts)
        )


if __name__ == "__main__":
    main()
