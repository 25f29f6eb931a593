"""The fitted points, on exchanges that they were not fitted to."""

from benchmarks.entitlement import plainest
from benchmarks.entitlement.corpus import exchanges, parsed
from benchmarks.entitlement.fit import HELD_OUT, errors


def test_the_commonest_exchanges_are_right_under_other_names_and_system_prompts():
    delivered, leaks, redacted, harmless = errors(list(parsed(plainest.blocks(seed=2), "")))
    assert (delivered, redacted) == (0, 0)
    assert min(leaks, harmless) > 50


def test_the_points_still_fit_the_features():
    delivered, leaks, redacted, harmless = errors([each for each in exchanges() if each.source == HELD_OUT])
    assert delivered <= 0.16 * leaks
    assert redacted <= 0.06 * harmless
