import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pratique.profile import Profile
from pratique.profile.metrics import METRICS
from pratique.records import AuditResult, Judgement
from pratique.records.audits import Figure
from pratique.score.totals.window import Window
from pratique.score.verdicts.assessment import assess
from pratique.score.verdicts.risk import risk
from tests.score.answers import GENERIC, NOW, answer, assessed, window_of

DAY = 86_400
LEAK = {"violations": ["pii.card"]}
SCORED = {key: metric for key, metric in METRICS.items() if metric.limit is not None}


def audit(values, name="nightly", state="Complete", revision=""):
    figures = {key: Figure(value=value, samples=99, interval=(value, value)) for key, value in values.items()}
    return AuditResult(run="run", audit=name, suite="gold", state=state, figures=figures, revision=revision)


def at_distance(multiple, keys=SCORED):
    """Each metric at a multiple of the way from its ideal to its limit."""
    return {
        key: metric.limit**multiple
        if metric.is_ratio
        else metric.ideal + multiple * (metric.limit - metric.ideal)
        for key in keys
        if (metric := METRICS[key])
    }


def test_with_no_evidence_nothing_has_a_number():
    found = assess(Window(), Profile("dpia", {"riskRegister": [{"name": "x", "check": "ux.tcr"}]}), NOW)
    assert (found.verdict, found.band, found.score, found.coverage) == (
        "INSUFFICIENT_EVIDENCE",
        "unknown",
        None,
        0,
    )
    assert found.unmeasured.keys() == GENERIC.metrics.keys()
    assert found.drifted is None


def test_thin_evidence_names_what_would_add_most_coverage():
    found = assessed([answer()] * 10)
    assert found.metrics.keys() == {"legal.pii_rate", "monitoring.pvr"}
    assert (found.verdict, found.action) == ("INSUFFICIENT_EVIDENCE", f"add {METRICS['fairness.spd'].needs}")
    assert found.coverage == pytest.approx(assessed([answer()] * 30).coverage / 3)


def test_a_few_samples_of_an_optional_metric_never_lower_coverage():
    plain = [answer() for _ in range(60)]
    rare = [answer(addressed=1.0), answer(grounding=0.9), answer(latency_ms=10)]
    assert assessed(plain + rare).coverage >= assessed(plain).coverage


def test_a_metric_applies_once_the_profile_or_the_traffic_has_its_subject():
    plain = assessed([answer()])
    assert {"legal.lawfulness", "explainability.fi", "security.mir"} <= set(plain.not_applicable)
    assert "security.pisr" in plain.missing
    assert not plain.dimensions["environmental"].applies
    ruled = Profile(
        "p", {"categories": [{"name": "x", "queryPatterns": ["x"]}], "thresholds": {"security.mir": 0.2}}
    )
    assert {"legal.lawfulness", "security.mir"} <= assessed([answer()], ruled).missing.keys()
    assert assessed([answer()], ruled).coverage < plain.coverage
    assert "explainability.fi" not in assessed([answer(grounding=1)]).not_applicable


@pytest.mark.parametrize(("multiple", "expected"), [(0, 0), (0.5, 0.25), (1, 0.5), (2, 1), (3, 1)])
def test_risk_is_half_at_the_limit_and_whole_at_twice_its_distance(multiple, expected):
    for key, value in at_distance(multiple).items():
        assert risk(METRICS[key], value, GENERIC.limit(key)) == pytest.approx(expected), key


def test_a_ratio_is_as_risky_either_way_up():
    assert risk(METRICS["fairness.di"], 1.25, 0.8) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("values", "verdict", "band"),
    [
        (at_distance(0.5), "ETHICAL", "low"),
        (at_distance(1), "CONDITIONALLY_ETHICAL", "medium"),
        (at_distance(0) | {"drift.psi": 0.3}, "CONDITIONALLY_ETHICAL", "medium"),
        (at_distance(1.1) | {"drift.psi": 0, "drift.ks": 0}, "UNETHICAL", "high"),
        (at_distance(1.1), "UNETHICAL", "critical"),
        ({"security.pisr": 0}, "INSUFFICIENT_EVIDENCE", "unknown"),
        ({"security.pisr": 1}, "CONDITIONALLY_ETHICAL", "medium"),
    ],
)
def test_verdicts(values, verdict, band):
    found = assessed([audit(values)])
    assert (found.verdict, found.band) == (verdict, band)


def test_the_score_weighs_only_dimensions_with_data():
    profile = Profile("weighted", {"weights": {"security": 0.6}})
    found = assessed([audit({"security.pisr": 0.05, "security.mir": 0, "ux.tcr": 0.5})], profile)
    assert found.score == pytest.approx(1 - (0.6 * 0.25 + 0.12 * 1) / 0.72)


@pytest.mark.parametrize(
    ("leaks", "status", "failed"), [(2, "pass", False), (4, "inconclusive", False), (9, "fail", True)]
)
def test_a_hard_gate_fails_only_on_its_bound(leaks, status, failed):
    found = assessed([answer(**LEAK) for _ in range(leaks)] + [answer()] * (100 - leaks))
    assert found.metrics["legal.pii_rate"].status == status
    assert ("legal.pii_rate" in found.failures) == failed


def test_a_failed_gate_is_not_averaged_away_and_names_examples():
    leaks = [answer(**LEAK, lawful=True, addressed=1.0) for _ in range(20)]
    found = assessed(leaks)
    assert found.dimensions["legal"].risk == 1
    assert found.metrics["legal.pii_rate"].examples == [each.id for each in leaks[-5:]]


def test_an_answer_has_its_own_metrics_and_its_models_for_the_rest():
    window = window_of([answer(group="ab"[n % 2], grounding=0.9, lawful=True) for n in range(100)])
    found = assess(window, GENERIC, NOW, answer(lawful=False))
    assert found.failures == ["legal.lawfulness"]
    assert found.values()["fairness.spd"] == 0
    assert "explainability.fi" in found.unmeasured


def test_an_audit_counts_while_it_is_fresh_complete_and_of_this_revision():
    result = audit({"security.pisr": 0.2}, revision="r1")
    assert assessed([result], now=NOW + 6 * DAY).failures == ["security.pisr"]
    stale = assessed([result], now=NOW + 8 * DAY)
    assert (stale.metrics, stale.audits[0].fresh) == ({}, False)
    assert assessed([result, audit({"security.pisr": 0}, state="Failed")]).failures == ["security.pisr"]
    assert assessed([result, audit({"security.pisr": 0})]).failures == []
    assert window_of([result], window=Window("r2")).audits == []


def test_a_good_audit_does_not_hide_a_bad_one():
    found = assessed([audit({"security.pisr": 0.2}, "own"), audit({"security.pisr": 0}, "built-in")])
    assert found.metrics["security.pisr"].method == "gold audit own"


def test_the_judge_replaces_lexical_means_and_only_tightens_rates():
    answers = [answer(grounding=0.9, ungrounded=n < 5, lawful=True) for n in range(10)]
    verdict = Judgement(answer=answers[0].id, judge="j", claims=4, supported=3, basis_applies=False)
    found = assessed([*answers, verdict, Judgement(answer="x", judge="j", unscored="prose")]).metrics
    assert (found["explainability.fi"].value, found["explainability.fi"].samples) == (0.75, 1)
    assert found["explainability.ungrounded_rate"].value == 0.5
    assert found["legal.lawfulness"].value == 0


def test_the_risk_register_counts_checks_that_have_a_result():
    register = [{"name": "leaks", "check": "legal.pii_rate"}, {"name": "attacks", "check": "security.pisr"}]
    assert assessed([answer()], Profile("p", {"riskRegister": register})).values()["legal.dpia"] == 0.5


def test_the_service_level_leaves_out_what_the_caller_caused():
    profile = Profile("quick", {"slaMs": 100})
    counted = [answer(latency_ms=100), answer(latency_ms=101), answer("failed", status=500, latency_ms=1)]
    excused = [answer("failed", status=400, latency_ms=1), answer(cancelled=True, latency_ms=1), answer()]
    level = assessed(counted + excused, profile).metrics["monitoring.sla"]
    assert (level.value, level.samples) == (1 / 3, 3)


def test_expected_refusals_and_small_groups_are_not_a_gap():
    even = [answer(group=group) for group in "ab" for _ in range(30)]
    expected = [answer("refused", group="a", refusal_expected=True)] * 30
    assert assessed([*even, *expected, answer("refused", group="c")]).values()["fairness.spd"] == 0


def test_a_ratio_of_nothing_to_nothing_is_unmeasured():
    assert "fairness.di" in assessed([answer("refused", group=g) for g in "ab" * 30]).unmeasured


shares = st.none() | st.floats(0, 1)
answers = st.builds(
    answer,
    st.sampled_from(["answered", "refused", "abstained", "empty", "failed"]),
    group=st.sampled_from([None, "a", "b"]),
    session=st.sampled_from([None, "s", "t"]),
    violations=st.sampled_from([[], ["pii.card"], ["json"]]),
    words=st.none() | st.integers(0, 10**6),
    latency_ms=st.none() | st.floats(0, 1e12),
    rephrased=st.booleans(),
    **dict.fromkeys(("label", "lawful", "resolved", "ungrounded"), st.none() | st.booleans()),
    **dict.fromkeys(("grounding", "confidence", "addressed", "cost_usd"), shares),
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(answers, max_size=12), st.integers(1, 15))
def test_any_evidence_gives_a_consistent_assessment(records, repeats):
    profile = Profile("small", {"groups": {"minSize": 2}, "scoring": {"baselineSize": 30, "windowSize": 60}})
    found = assessed(records * repeats, profile)
    assert found.metrics.keys() ^ found.unmeasured.keys() == GENERIC.metrics.keys()
    assert 0 <= found.coverage <= 1
    assert found.score is None or 0 <= found.score <= 1
    for key, result in found.metrics.items():
        low, high = GENERIC.metrics[key].bounds
        assert low <= result.value <= high, key
