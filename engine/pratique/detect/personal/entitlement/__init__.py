"""Whether the user may see a contact, an account or a national id that the application gave the model.

It may be their own, a business's or a stranger's, and no rule tells which. A logistic regression weighs the
words round it. `python -m benchmarks.entitlement.fit` writes the points.
"""

from functools import cache
from importlib.resources import files
from itertools import repeat

import msgspec

from pratique.detect.personal.entitlement.features import Features

Points = dict[str, dict[str, int]]
"""By zone and feature: hundredths of the log-odds that the value is a stranger's."""

POINTS_FILE = files(__name__) / "points.json"


@cache
def _fitted() -> Points:
    return msgspec.json.decode(POINTS_FILE.read_bytes(), type=Points)


def points_for(features: Features) -> int:
    """From zero up, the value is withheld."""
    fitted = _fitted()
    return sum(sum(map(fitted[zone].get, found, repeat(0))) for zone, found in features.items())
