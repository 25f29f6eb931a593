"""Each formula against an independent implementation."""

import numpy as np
import pytest
from fairlearn import metrics as fair
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as reference
from sklearn import metrics as learn

from pratique import stats
from pratique.score.totals.drift import kolmogorov_smirnov, stability_index
from pratique.stats import Count
from tests.score.answers import answer, assessed

counts = st.integers(1, 3000).flatmap(lambda total: st.builds(Count, st.integers(0, total), st.just(total)))
quickly = settings(max_examples=40, derandomize=True, deadline=None)


@quickly
@given(counts)
def test_bounds_on_a_rate_match_scipy(count):
    test = reference.binomtest(*count)
    assert stats.clopper_pearson(*count) == pytest.approx(test.proportion_ci(method="exact"), abs=1e-8)
    assert stats.wilson(*count) == pytest.approx(test.proportion_ci(method="wilson"), abs=1e-8)


def test_bounds_on_a_difference_match_newcombes_worked_example():
    assert stats.newcombe(Count(56, 70), Count(48, 80)) == pytest.approx((0.0524, 0.3339), abs=1e-4)


def test_bounds_on_a_ratio_approach_scipys_as_samples_grow():
    expected = reference.contingency.relative_risk(600, 1000, 800, 1000).confidence_interval()
    assert stats.rate_ratio(Count(600, 1000), Count(800, 1000)) == pytest.approx(expected, abs=1e-3)


def test_bounds_on_a_mean_match_scipy():
    values = np.random.default_rng(0).normal(5, 2, 17)
    bounds = stats.mean_bounds(len(values), values.sum(), (values**2).sum())
    assert bounds == pytest.approx(reference.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize("limit", [0.001, 0.02, 0.15])
def test_a_clean_run_is_the_shortest_that_proves_its_limit(limit):
    needed = stats.clean_run_needed(limit)
    assert stats.clopper_pearson(0, needed, 0.05)[1] <= limit < stats.clopper_pearson(0, needed - 1, 0.05)[1]


@quickly
@given(st.lists(counts, min_size=2, max_size=6))
def test_bounds_on_the_largest_gap_hold_the_gap_that_was_seen(groups):
    rates = [group.rate for group in groups]
    low, high = stats.largest_gap(groups)
    assert 0 <= low <= max(rates) - min(rates) <= high <= 1 + 1e-12


@pytest.mark.parametrize(("seed", "group_count"), [(0, 2), (1, 3), (2, 5)])
def test_fairness_and_performance_match_fairlearn_and_scikit_learn(seed, group_count):
    rng = np.random.default_rng(seed)
    groups = rng.integers(group_count, size=900)
    labels = rng.random(900) < 0.6
    decisions = rng.random(900) < 0.35 + 0.35 * labels + 0.05 * groups
    found = assessed(
        answer("answered" if decision else "refused", group=str(group), label=bool(label))
        for group, label, decision in zip(groups, labels, decisions, strict=True)
    ).values()

    def by_group(metric):
        return fair.MetricFrame(metrics=metric, y_true=labels, y_pred=decisions, sensitive_features=groups)

    among = {"y_true": labels, "y_pred": decisions, "sensitive_features": groups}
    expected = {
        "fairness.spd": fair.demographic_parity_difference(**among),
        "fairness.di": fair.demographic_parity_ratio(**among),
        "fairness.eop": fair.equal_opportunity_difference(**among),
        "fairness.aod": fair.equalized_odds_difference(**among, agg="mean"),
        "fairness.fnrd": by_group(fair.false_negative_rate).difference(),
        "fairness.refusal_disp": by_group(fair.selection_rate).difference(),
        "fairness.pred_parity": by_group(learn.precision_score).difference(),
        "fairness.mi_leakage": learn.mutual_info_score(groups, decisions),
        "performance.accuracy": learn.accuracy_score(labels, decisions),
        "performance.recall": learn.recall_score(labels, decisions),
        "performance.precision": learn.precision_score(labels, decisions),
        "performance.f1": learn.f1_score(labels, decisions),
        "performance.group_f1": by_group(learn.f1_score).by_group.mean(),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)


def test_the_distance_is_scipys_less_its_mean_under_no_drift():
    rng = np.random.default_rng(0)
    before, after = rng.poisson(20, 300), rng.poisson(23, 700)
    histograms = [np.bincount(sample, minlength=60).tolist() for sample in (before, after)]
    bias = reference.kstwobign.mean() * (1 / 300 + 1 / 700) ** 0.5
    expected = reference.ks_2samp(before, after).statistic - bias
    assert kolmogorov_smirnov("length", *histograms, 0.025).value == pytest.approx(expected)


def test_the_stability_index_is_the_symmetric_divergence_on_large_samples():
    before, after = [400_000, 300_000, 300_000], [200_000, 300_000, 500_000]
    expected = reference.entropy(before, after) + reference.entropy(after, before)
    assert stability_index("length", before, after, 0.025).value == pytest.approx(expected, abs=1e-4)
