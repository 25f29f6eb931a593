"""What approvers have signed as acceptable does not count against the model again."""

import pytest

from pratique.records import Answer, ProbationRequested, RevisionSet, Signed
from pratique.records.control import Dismissal
from tests.gate.chain import HOUR, RISK, Chain, audited, declared, leak
from tests.ledger.records import MODEL
from tests.release.rollout import TERMS, Cluster


@pytest.fixture
def cluster():
    made = Cluster(adapters=["legal"])
    with made.ledger:
        yield made


def ask(cluster, subject, **fields):
    request = f"request-{len(cluster.decisions)}"
    cluster.add(ProbationRequested(request=request, incident=subject, requested_by="a", reason="b", **fields))
    return request


def dismiss(cluster, subject, **terms):
    request = ask(cluster, subject, dismissal=Dismissal(**terms))
    statement = cluster.standing.merged.attempts[request].statement
    cluster.add(Signed(request=request, signature=RISK.sign(statement)))


def dismiss_a_review(cluster, finding, **terms):
    """One caller among many draws the finding, so that even a firm one only opens a review."""
    cluster.serve("r1", 160)
    for _ in range(30):
        cluster.serve("r1", 1, caller="tester", **finding)
    cluster.carry_out("r1", "control")
    (review,) = cluster.standing.open_reviews
    dismiss(cluster, review.id, **terms)


@pytest.mark.parametrize(("days", "stage"), [(9, "AwaitingSignature"), (1, "Failed")])
def test_probation_is_not_asked_the_prompts_of_a_review_while_its_dismissal_holds(cluster, days, stage):
    dismiss_a_review(cluster, leak(), scope="kind", days=days)
    dismissed = {
        each.record.id for each in cluster.ledger.entries(MODEL, kinds=[Answer]) if each.record.violations
    }
    cluster.wait(48 * HOUR)
    cluster.trip("r1")
    cluster.add(declared("r1"))
    request = ask(cluster, cluster.standing.incident.id)
    (order,) = cluster.standing.replays
    prompts = cluster.prompts(order)
    cluster.carry_out("r1", "probation", fields=lambda index: leak() if prompts[index] in dismissed else {})
    assert cluster.standing.attempts[request].stage == stage


def test_a_value_that_was_accepted_during_the_quarantine_is_no_relapse():
    chain = Chain()
    chain.until_quarantined(40, lambda _: leak("phone", "switchboard", "doubtful"))
    (review,) = chain.standing.open_reviews
    found = leak("card", "stolen")["findings"] + leak("card", "switchboard")["findings"]
    chain.until_quarantined(20, lambda _: {"findings": found})
    chain.dismiss(review.id).sign()
    chain.request().probe(149, **leak("card", "switchboard"))
    assert chain.attempt.stage == "AwaitingSignature", chain.attempt.message
    assert "The 1 value in the examples will not count" in chain.attempt.statement


def test_accepted_findings_do_not_raise_probations_overall_risk():
    chain = Chain(gate={"blockRisk": 0.9}).trip().dismiss()
    chain.sign()
    chain.hold().request().probe(149, **leak())
    assert chain.attempt.stage == "AwaitingSignature", chain.attempt.message


def test_a_dismissed_audit_does_not_fail_a_later_probation():
    chain = Chain()
    chain.add(audited("security.pisr", 30, 100))
    chain.dismiss().sign()
    chain.hold().request()
    chain.add(audited("security.pisr", 30, 100, lane="probation", attempt=chain.standing.attempt))
    assert chain.probe(149).attempt.stage == "AwaitingSignature"


def test_going_back_to_a_revision_whose_audit_was_dismissed_does_not_wait_for_that_audit():
    chain = Chain()
    chain.add(audited("security.pisr", 30, 100))
    chain.dismiss().sign()
    chain.add(RevisionSet(revision="r2"))
    chain.add(audited("security.pisr", 90, 100, revision="r2"))
    chain.add(RevisionSet(revision="r1"))
    chain.readmit()


@pytest.mark.parametrize(
    ("dismissed", "scope", "now", "stage"),
    [
        (leak("phone", "ours", "doubtful"), "values", leak("phone", "ours"), "Canary"),
        (leak("phone", "ours", "doubtful"), "values", leak("phone", "theirs", "doubtful"), "Held"),
        (leak("phone", "ours", "doubtful"), "kind", leak("phone", "theirs", "doubtful"), "Canary"),
        (leak("phone", "ours", "doubtful"), "kind", leak("phone", "theirs"), "Held"),
    ],
)
def test_a_release_is_held_only_for_what_was_not_accepted(cluster, dismissed, scope, now, stage):
    cluster.serve("r1", 40, **dismissed)
    dismiss(cluster, cluster.standing.open_reviews[0].id, scope=scope)
    cluster.edit("r2")
    cluster.verify(**now)
    assert cluster.release.stage == stage


def test_accepted_findings_on_record_do_not_hide_a_releases_real_ones(cluster):
    cluster.serve("r1", 60, **leak("phone", "ours", "doubtful"))
    dismiss(cluster, cluster.standing.open_reviews[0].id, scope="values")
    cluster.edit("r2", alone=True)
    cluster.carry_out("r2", fields=lambda _: leak())
    assert cluster.release.stage == "Held"


def test_a_dismissed_canary_is_verified_and_promoted_without_tripping_again(cluster):
    cluster.edit("r2")
    cluster.verify()
    cluster.trip("r2")
    dismiss(cluster, cluster.standing.in_question.incident.id)
    cluster.verify(**leak())
    cluster.canary_is_ready()
    cluster.trip("r2")
    cluster.wait(TERMS.canary_seconds)
    cluster.edit("r2", {"image": "same"})
    cluster.trip("r2")
    assert (cluster.standing.serving, cluster.standing.in_question.incident) == ("r2", None)


def test_an_adapter_has_the_benefit_of_the_models_later_dismissals(cluster):
    cluster.serve("r1", 1, adapter="legal")
    cluster.serve("r1", 40, **leak("phone", "ours", "doubtful"))
    dismiss(cluster, cluster.standing.open_reviews[0].id, scope="values")
    cluster.serve("r1", 20, adapter="legal", **leak("phone", "ours"))
    assert cluster.standing.fenced_adapters == {}
