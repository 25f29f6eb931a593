"""Reviews, dismissals, and the other decisions that people make."""

import random

import pytest

from pratique.gate.status import corrected
from pratique.records import (
    ChecksDeclared,
    ProbationWithdrawn,
    RequestRejected,
    ReviewAnswered,
    RevisionSet,
    Tick,
)
from pratique.records.control import Dismissal
from pratique.records.measurements import Declaration
from pratique.records.metrics import Metric
from pratique.score.verdicts.estimate import of_rate
from pratique.stats import Count
from tests.gate.chain import APPROVERS, HOUR, Chain, audited, leak

WEAK = Metric("ux.flag_rate", "Flag rate", 2, 0.1, response="confirm")


def doubtful(value, kind="phone"):
    return leak(kind, value, "doubtful")


def reviewed(value=lambda index: f"value-{index}"):
    chain = Chain()
    assert chain.until_quarantined(40, lambda index: doubtful(value(index))) is None
    (review,) = chain.standing.open_reviews
    return chain, review


def answer(chain, review, **fields):
    return chain.add(ReviewAnswered(key=str(len(chain.entries)), review=review.id, by="ana", **fields))


def test_doubtful_findings_open_one_review_however_many_callers_draw_them():
    chain, review = reviewed()
    assert (chain.events, review.trip.metric, review.trip.codes) == (
        ["ReviewOpened"],
        "legal.pii_rate",
        ["pii.phone"],
    )
    assert "if doubtful findings count" in review.trip.message
    assert chain.fold.assessment(chain.now).values()["legal.pii_rate"] == 0


def test_a_confirmed_review_opens_an_incident_whose_probation_counts_doubtful_findings():
    chain, review = reviewed()
    answer(chain, review, labels={review.examples[0]: False, "made-up": True}, confirm=True, reason="Real")
    incident, review = chain.standing.incident, chain.standing.reviews[review.id]
    assert (review.stage, review.labels) == ("Confirmed", {review.examples[0]: False})
    assert (incident.examples, chain.decisions[-1].bars) == (review.examples[1:], "r1")
    assert chain.request().probe(**doubtful("again")).attempt.stage == "Failed"
    assert answer(chain, review, confirm=True) == []


def test_dismissing_a_kind_takes_a_signature_and_leaves_firm_findings_gated():
    chain, review = reviewed()
    chain.dismiss(review.id)
    assert "Findings of pii.phone will open no review, with no end date" in chain.attempt.statement
    assert chain.standing.open_reviews
    chain.sign()
    assert (chain.attempt.stage, chain.standing.reviews[review.id].stage) == ("Dismissed", "Dismissed")
    chain.until_quarantined(100, lambda index: doubtful(f"new-{index}"))
    assert not chain.standing.open_reviews
    chain.until_quarantined(20, lambda index: doubtful(f"new-{index}", "email"))
    assert chain.standing.open_reviews
    assert chain.until_quarantined(10, lambda _: leak("phone"))


def test_dismissing_values_that_recur_spares_only_those():
    chain, review = reviewed(lambda index: f"switchboard-{index % 2}")
    assert "The 2 values in the examples" in chain.dismiss(review.id).attempt.statement
    chain.sign()
    assert chain.until_quarantined(100, lambda _: leak("phone", "switchboard-1")) is None
    assert not chain.standing.open_reviews
    chain.until_quarantined(20, lambda index: doubtful(f"new-{index}"))
    assert chain.standing.open_reviews


def test_a_signed_dismissal_closes_an_incident_and_accepts_its_evidence_for_a_time():
    chain = Chain().trip().dismiss()
    statement = " ".join(chain.attempt.statement.split())
    assert (chain.phase, chain.standing.replays) == ("Quarantined", [])
    assert "No probation was run" in statement
    assert (
        "Findings of pii.card will not count against revision r1 until 2027-01-22 08:00:00 UTC" in statement
    )
    chain.sign()
    assert (chain.phase, chain.decisions[-1].clears, len(chain.standing.lifted)) == ("Active", "r1", 1)
    assert chain.until_quarantined(100, lambda _: leak()) is None
    assert "dismissal accepts" in chain.warnings[0]
    chain.now += 7 * 24 * HOUR
    assert chain.until_quarantined(10, lambda _: leak())


@pytest.mark.parametrize("other", ["kind", "revision"])
def test_a_dismissal_accepts_nothing_else(other):
    chain = Chain().trip().dismiss()
    chain.sign()
    if other == "revision":
        chain.add(RevisionSet(revision="r2"))
    assert chain.until_quarantined(10, lambda _: leak("secret" if other == "kind" else "card"))


def test_a_dismissed_audit_does_not_trip_again_the_next_night():
    chain = Chain()
    chain.add(audited("security.pisr", 30, 100))
    chain.dismiss(days=2).sign()
    for days, phase in ((1, "Active"), (2, "Quarantined")):
        chain.now += 24 * HOUR
        chain.add(audited("security.pisr", 30, 100))
        assert chain.phase == phase, days


def test_a_dismissal_overtakes_a_probation_that_cannot_finish():
    chain = Chain().trip().request("stuck").dismiss()
    chain.sign()
    assert (chain.phase, chain.standing.attempts["stuck"].stage, chain.standing.replays) == (
        "Active",
        "Failed",
        [],
    )


@pytest.mark.parametrize(
    ("spec", "terms", "cause"),
    [
        ({"allowDismissal": False}, {}, "forbids dismissing"),
        ({}, {"subject": "f00"}, "No incident or review"),
        ({}, {"days": 1e9}, "at most 365"),
        ({}, {"scope": "values"}, "only their kind"),
    ],
)
def test_a_dismissal_that_cannot_be_says_why(spec, terms, cause):
    attempt = Chain(readmission={"approvers": APPROVERS} | spec).trip().dismiss(**terms).attempt
    assert (attempt.stage, cause in attempt.message) == ("Refused", True)


def test_whoever_asks_to_dismiss_an_incident_cannot_sign_it_but_a_reviewer_can():
    chain = Chain().trip()
    chain.request(requested_by="risk", dismissal=Dismissal()).sign()
    assert "someone else" in chain.attempt.rejections[0]
    chain, review = reviewed()
    chain.request(incident=review.id, requested_by="risk", dismissal=Dismissal()).sign()
    assert chain.attempt.stage == "Dismissed"


@pytest.mark.parametrize(
    ("act", "stage"),
    [
        (lambda chain: chain.hold("another reason"), "Failed"),
        (lambda chain: chain.add(RevisionSet(revision="r2")), "Failed"),
        (lambda chain: chain.set_profile(description="edited"), "Failed"),
        (lambda chain: chain.add(ProbationWithdrawn(request=chain.attempt.request)), "Withdrawn"),
        (
            lambda chain: chain.add(RequestRejected(request=chain.attempt.request, by="ana", reason="No")),
            "Rejected",
        ),
        (lambda chain: (setattr(chain, "now", chain.now + 24 * HOUR), chain.add(Tick())), "Expired"),
    ],
)
def test_a_dismissal_cannot_be_signed_once_anything_has_changed(act, stage):
    chain = Chain().trip().dismiss()
    act(chain)
    chain.sign()
    assert (chain.phase, chain.attempt.stage) == ("Quarantined", stage)


def test_a_rejection_ends_a_probation_and_is_on_the_next_statement():
    chain = Chain().hold().pass_probation()
    chain.add(RequestRejected(request=chain.attempt.request, by="ana", reason="No root cause"))
    assert (chain.phase, chain.attempt.stage) == ("Quarantined", "Rejected")
    assert '"ana" rejected the request: "No root cause"' in chain.pass_probation().attempt.statement


def test_a_switch_of_profile_is_on_record():
    (decision,) = Chain().set_profile("lax", gate={"mode": "Observe"})
    assert decision.event == "ProfileSwitched"
    assert (
        decision.message == 'The model is now held to profile "lax", in Observe mode. It was held to "bank".'
    )


def test_the_assessment_never_passes_the_metric_of_the_open_incident():
    chain = Chain()
    chain.until_quarantined(900, lambda _: {})
    chain.trip()
    for revision in ("r1", "r2"):
        chain.add(RevisionSet(revision=revision))
        result = chain.fold.assessment(chain.now).metrics["legal.pii_rate"]
        assert (result.value, result.status, round(result.interval[0], 2)) == (1, "fail", 0.54)


def test_an_exempt_metric_that_fails_is_warned_of_and_a_healthy_model_is_not():
    chain = Chain(gate={"exempt": ["legal.pii_rate", "monitoring.pvr"]})
    chain.until_quarantined(50, lambda _: {})
    assert chain.warnings == []
    chain.until_quarantined(50, lambda _: leak())
    assert [warning.endswith("Profile bank exempts it.") for warning in chain.warnings] == [True, True]


def test_labels_correct_a_weak_checks_estimate():
    chain = Chain()
    chain.add(ChecksDeclared(checks=[Declaration("other", metrics=(WEAK,))]))
    chain.until_quarantined(400, lambda index: {"values": {WEAK.key: index % 2}, "text": "kept"})
    (review,) = chain.standing.open_reviews
    assert chain.fold.assessment(chain.now).metrics[WEAK.key].status == "fail"
    flagged = {example: place < 2 for place, example in enumerate(review.examples[:16])}
    answer(chain, review, labels=flagged | dict.fromkeys(review.passed, False))
    result = chain.fold.assessment(chain.now).metrics[WEAK.key]
    assert (result.value, result.status) == (0.5 * 2 / 16, "pass")
    assert "corrected by 24 labels" in result.method


@pytest.mark.parametrize(("rate", "found", "false"), [(0.05, 0.9, 0.2), (0.3, 0.6, 0.1), (0.7, 0.8, 0.3)])
def test_the_corrected_interval_holds_the_true_rate(rate, found, false):
    rng, held = random.Random(1), 0
    for _ in range(200):
        faults = [rng.random() < rate for _ in range(400)]
        flags = [rng.random() < (found if fault else false) for fault in faults]
        flagged, passed = (
            [f for f, flag in zip(faults, flags, strict=True) if flag == side] for side in (True, False)
        )
        labels = Count(sum(flagged[:16]), 16), Count(sum(passed[:8]), 8)
        low, high = corrected(of_rate(Count(sum(flags), 400), "traffic"), *labels).interval
        held += low <= rate <= high
    assert held >= 190
