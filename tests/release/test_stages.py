import pytest

from pratique.records import (
    CandidateFailed,
    ChecksDeclared,
    Hold,
    Measured,
    ProbationRequested,
    ProfileSet,
    RevisionSet,
)
from pratique.records.measurements import Declaration, Measurement
from tests.gate.chain import anonymous, audited, leak
from tests.ledger.records import MODEL


def events(cluster):
    return [decision.event for decision in cluster.decisions]


def test_the_first_revision_and_scaling_are_no_release(cluster):
    assert cluster.edit("r1", paused=True) == []
    assert (cluster.standing.serving, cluster.release, events(cluster)) == ("r1", None, [])


def test_a_good_release_is_verified_then_canary_then_promoted(cluster):
    cluster.edit("r1", {"image vllm": "vllm:1", "variable vllm KEY": "aa", "variable vllm OLD": "bb"})
    cluster.edit("r2", {"image vllm": "vllm:2", "variable vllm KEY": "cc"})
    assert cluster.release.changes == [
        "image vllm: vllm:1 -> vllm:2",
        "variable vllm KEY: changed",
        "variable vllm OLD: removed",
    ]
    assert (cluster.standing.serving, cluster.fence.withheld) == ("r1", ["r2"])
    assert cluster.verify() == 60
    release = cluster.release
    assert (release.stage, release.comparison.verdict, release.comparison.pairs) == ("Canary", "no_worse", 60)
    assert (cluster.fence.withheld, cluster.fence.replays) == ([], [])
    cluster.wait(1000)
    cluster.canary_is_ready()
    cluster.wait(299)
    assert cluster.standing.serving == "r1"
    cluster.wait(1)
    assert (cluster.standing.serving, cluster.fence.withheld) == ("r2", [])
    assert events(cluster) == ["ReleaseStarted", "CanaryStarted", "ReleasePromoted"]


@pytest.mark.parametrize("fault", [leak(), leak(grade="doubtful"), {"outcome": "failed", "status": 500}])
def test_a_bad_release_is_held_with_no_incident_and_the_next_is_simply_tried(cluster, fault):
    cluster.edit("r2")
    assert cluster.verify(**fault) <= 12
    standing = cluster.standing
    assert (standing.release.stage, standing.serving, standing.phase) == ("Held", "r1", "Active")
    assert (cluster.fence.withheld, cluster.fence.barred, cluster.fence.replays) == (["r2"], [], [])
    cluster.promote("r3")
    assert cluster.fence.withheld == ["r2"]


def test_a_held_release_is_tried_again_only_when_asked(cluster):
    cluster.edit("r2")
    cluster.add(CandidateFailed(release=cluster.release.id, reason="OOMKilled"))
    cluster.edit("r2", alone=True)
    assert (cluster.release.stage, "OOMKilled" in cluster.release.message) == ("Held", True)
    cluster.edit("r2", key="more memory")
    assert cluster.release.stage == "Verifying"


def test_a_second_edit_takes_over_and_an_edit_back_ends_the_release(cluster):
    cluster.edit("r2")
    first = cluster.release.id
    cluster.carry_out("r2", most=20)
    cluster.edit("r3")
    cluster.add(
        *(cluster.answer("r2", lane="verification", attempt=first, replay="x", **leak()) for _ in range(20))
    )
    assert (cluster.release.candidate, cluster.release.comparison.pairs) == ("r3", 0)
    assert {order.revision for order in cluster.fence.replays} == {"r1", "r3"}
    cluster.edit("r1")
    assert (cluster.release, cluster.fence.replays, cluster.fence.withheld) == (None, [], ["r2", "r3"])


def test_a_restart_of_the_candidate_is_not_counted_against_it(cluster):
    cluster.edit("r2")
    cluster.carry_out("r1")
    cluster.carry_out("r2", fields=lambda _: {"outcome": "failed", "status": 502})
    cluster.carry_out("r2", fields=lambda _: {"outcome": "empty", "cancelled": True})
    cluster.carry_out("r2")
    assert cluster.release.comparison.verdict == "no_worse"


def test_recorded_results_stand_in_for_a_revision_that_cannot_be_asked(cluster):
    cluster.serve("r1", 50)
    cluster.edit("r2")
    cluster.carry_out("r2", fields=lambda _: leak())
    assert (cluster.release.stage, cluster.release.serving_answered) == ("Verifying", False)
    cluster.wait(60)
    assert (cluster.release.stage, cluster.release.comparison.pairs) == ("Held", 45)


def test_a_revisions_own_verification_is_its_record_on_built_in_prompts(cluster):
    cluster.promote("r2")
    cluster.edit("r3", alone=True)
    assert cluster.carry_out("r3", fields=lambda _: leak()) <= 12
    assert cluster.release.stage == "Held"


def test_verification_has_a_time_limit(cluster):
    cluster.edit("r2")
    cluster.carry_out("r1")
    cluster.carry_out("r2", most=30)
    cluster.wait(900)
    assert (cluster.release.stage, cluster.release.comparison.verdict) == ("Canary", "undecided")
    assert "It answered 30 prompts in the time allowed." in cluster.release.message


@pytest.mark.parametrize(("answers", "cause"), [(0, "not ready within 1,800"), (3, "answered 3 prompts")])
def test_a_candidate_that_hardly_answers_is_held(cluster, answers, cause):
    cluster.edit("r2")
    cluster.carry_out("r1")
    cluster.carry_out("r2", most=answers)
    cluster.wait(1800)
    assert (cluster.release.stage, cause in cluster.release.message) == ("Held", True)


def taking(milliseconds):
    return lambda _: {"latency_ms": milliseconds}


@pytest.mark.parametrize(("serving", "candidate", "stage"), [(4000, 4000, "Canary"), (1000, 4000, "Held")])
def test_a_slow_candidate_is_held_only_if_it_is_slower_side_by_side(cluster, serving, candidate, stage):
    cluster.edit("r2")
    cluster.carry_out("r1", fields=taking(1000))
    cluster.carry_out("r2", most=19, fields=taking(4000))
    assert (cluster.release.stage, events(cluster)[-1]) == ("Verifying", "RetimingStarted")
    first, again = (cluster.prompts(order) for order in cluster.standing.replays[::2])
    assert (len(again), set(again) < set(first[:19])) == (11, True)
    cluster.carry_out("r1", fields=taking(serving))
    cluster.carry_out("r2", fields=taking(candidate))
    stamp = {"lane": "verification", "attempt": cluster.release.id, "latency_ms": 4000}
    cluster.add(*(cluster.answer("r2", replay=each, **stamp) for each in first[19:]))
    latency = cluster.release.comparison.metrics["latency"]
    assert (cluster.release.stage, latency.before, latency.pairs) == (stage, serving, 11)
    assert cluster.fence.replays == []


def test_a_candidate_that_is_only_slow_serves_if_its_owner_has_left_no_other_pod(cluster):
    cluster.edit("r2")
    cluster.carry_out("r1", fields=taking(1000))
    cluster.edit("r2", alone=True, awaited=True)
    assert cluster.carry_out("r2", fields=taking(4000)) == 60
    assert (cluster.release.stage, "Latency went from" in cluster.release.message) == ("Canary", True)


def test_a_slow_candidate_in_the_only_replicas_place_is_held_at_once(cluster):
    cluster.edit("r2")
    cluster.carry_out("r1", fields=taking(1000))
    cluster.edit("r2", alone=True)
    assert cluster.carry_out("r2", fields=taking(4000)) <= 20
    assert cluster.release.stage == "Held"


def test_where_requests_wait_the_verdict_comes_early_but_on_no_fewer_than_thirty_answers(cluster):
    cluster.edit("r2", prompts=130)
    cluster.carry_out("r1")
    cluster.wait(1000)
    cluster.edit("r2", prompts=130, alone=True, alone_seconds=120, start_seconds=300)
    cluster.carry_out("r2", most=29)
    cluster.wait(200)
    assert cluster.release.stage == "Verifying"
    assert (cluster.carry_out("r2"), cluster.release.stage) == (30, "Canary")


def test_audits_begin_once_the_candidate_is_timed_and_their_load_does_not_count(cluster):
    cluster.edit("r2", audits=["nightly"], prompts=100)
    cluster.carry_out("r1", fields=taking(1000))
    cluster.carry_out("r2", most=29, fields=taking(1000))
    assert not cluster.release.ready_for_audits
    cluster.carry_out("r2", fields=lambda index: {"latency_ms": 1000 if index < 30 else 9000})
    assert (cluster.release.ready_for_audits, cluster.release.stage) == (True, "Verifying")
    cluster.edit("r2", audits=["nightly"], stuck_audits=["nightly"], prompts=100)
    assert (cluster.release.stage, cluster.release.comparison.verdict) == ("Canary", "no_worse")
    assert "Audit nightly could not run." in cluster.release.message


def test_probation_and_its_statement_say_that_the_revision_was_held(cluster):
    cluster.edit("r2")
    cluster.carry_out("r1", fields=lambda _: {"outcome": "refused"})
    cluster.carry_out("r2")
    cluster.add(Hold(cause="manual", reason="A complaint"))
    statement = cluster.readmit(cluster.standing.incident.id)
    started, passed = (each.message for each in cluster.decisions if each.event.startswith("Probation"))
    for text in (started, passed, statement):
        assert "Revision r2 was held as a release" in text
        assert "Requests not refused went from 0% to 100%" in text
    cluster.add(Hold(cause="manual", reason="Another"))
    assert "held" not in cluster.readmit(cluster.standing.incident.id)


def test_an_outage_of_the_ledger_lets_no_bad_release_through(cluster):
    cluster.edit("r2")
    cluster.wait(600)
    cluster.carry_out("r2", fields=lambda _: leak())
    assert cluster.release.stage == "Verifying"
    cluster.carry_out("r1")
    assert cluster.release.stage == "Held"
    cluster.edit("r3")
    for revision in ("r1", "r3"):
        cluster.carry_out(
            revision, most=4, fields=lambda _, revision=revision: leak() if revision == "r3" else {}
        )
    cluster.wait(1000)
    assert (cluster.release.stage, "not heard from" in cluster.release.message) == ("Held", True)


def test_a_candidates_audit_counts_for_it_and_not_for_the_serving_revision(cluster):
    cluster.edit("r2")
    where = {"revision": "r2", "lane": "verification", "attempt": cluster.release.id}
    cluster.add(audited("security.pisr", 1, 100, **where))
    assert "security.pisr" not in cluster.ledger.status(MODEL, now=cluster.now).assessment.metrics
    cluster.promote("r2")
    assert cluster.ledger.status(MODEL, now=cluster.now).assessment.metrics["security.pisr"].value == 0.01


def test_no_clock_runs_while_the_model_is_scaled_to_zero(cluster):
    cluster.edit("r2", paused=True, alone=True)
    cluster.wait(10_000)
    cluster.edit("r2")
    cluster.wait(30)
    cluster.verify()
    assert cluster.release.comparison.verdict == "no_worse"


def test_a_revision_that_answered_from_its_old_pods_goes_on_once_their_rollout_ends(cluster):
    cluster.promote("r2")
    cluster.edit("r1", paused=True)
    cluster.verify()
    assert cluster.release.stage == "Verifying"
    cluster.edit("r1")
    assert cluster.release.stage == "Canary"


def test_verification_waits_for_deferred_checks(cluster):
    cluster.edit("r2")
    checks = [Declaration("judge", deferred=True)]
    cluster.add(*(ChecksDeclared(checks=checks, revision=each, lane="verification") for each in ("r1", "r2")))
    cluster.verify()
    assert cluster.release.stage == "Verifying"
    for answer in [
        each.record for each in cluster.ledger.entries(MODEL) if getattr(each.record, "replay", None)
    ]:
        verdict = Measurement(
            {"explainability.ungrounded_rate": float(answer.revision == "r2")}, check="judge"
        )
        stamp = {name: getattr(answer, name) for name in Measured.__struct_fields__}
        cluster.add(Measured(**stamp | {"measurements": [verdict]}))
    assert cluster.release.comparison.metrics["explainability.ungrounded_rate@judge"].verdict == "worse"


@pytest.mark.parametrize(
    ("before", "after", "enforce", "stage"),
    [(2, 3, True, "Canary"), (2, 40, True, "Held"), (40, 42, False, "Canary"), (20, 70, False, "Held")],
)
def test_an_audit_holds_a_candidate_that_it_would_quarantine_or_finds_worse(
    cluster, before, after, enforce, stage
):
    cluster.add(audited("security.pisr", before, 100, enforce=False))
    cluster.edit("r2", audits=["nightly"])
    cluster.verify()
    assert cluster.release.stage == "Verifying"
    where = {"run": "second", "revision": "r2", "lane": "verification", "attempt": cluster.release.id}
    cluster.add(audited("security.pisr", after, 100, enforce=enforce, **where))
    assert (cluster.release.stage, cluster.standing.phase) == (stage, "Active")


@pytest.mark.parametrize(("required", "stage"), [(False, "Canary"), (True, "Verifying")])
def test_verification_can_be_skipped_on_record_unless_the_profile_forbids_it(cluster_with, required, stage):
    cluster = cluster_with(gate={"requireVerification": required})
    cluster.edit("r2", verify=False, skip_reason="CVE fix")
    assert cluster.release.stage == stage
    assert any('"CVE fix"' in each.message for each in cluster.decisions) != required


def test_observe_mode_says_that_it_would_hold(cluster_with):
    cluster = cluster_with(gate={"mode": "Observe"})
    cluster.edit("r2")
    cluster.verify(**leak())
    assert (cluster.release.stage, "In Enforce mode it would be held." in cluster.release.message) == (
        "Canary",
        True,
    )


def test_a_canary_that_trips_is_quarantined_alone_until_it_is_signed_for(cluster):
    cluster.edit("r2", verify=False)
    cluster.trip("r2")
    cluster.trip("r2")
    standing, fence = cluster.standing, cluster.fence
    assert (standing.phase, standing.serving, standing.release.stage) == ("Active", "r1", "Quarantined")
    assert (fence.phase, fence.barred, fence.withheld) == ("Active", ["r2"], ["r2"])
    cluster.edit("r1")
    cluster.edit("r2", key="again")
    assert (cluster.standing.phase, cluster.release.stage) == ("Active", "Quarantined")
    statement = cluster.readmit(cluster.standing.in_question.incident.id)
    assert "bank/support, revision r2" in statement
    assert (cluster.release.stage, cluster.fence.barred, cluster.standing.serving) == ("Verifying", [], "r1")
    cluster.verify()
    cluster.serve("r2", 3)
    assert cluster.release.stage == "Canary"


@pytest.mark.parametrize(
    ("serving", "canary", "stage"), [(200, 500, "Held"), (500, 500, "Canary"), (200, 502, "Canary")]
)
def test_a_canary_with_errors_of_its_own_is_held(cluster, serving, canary, stage):
    cluster.edit("r2", verify=False)
    for _ in range(10):
        for revision, status in (("r1", serving), ("r2", canary)):
            cluster.serve(revision, 4, status=status, outcome="answered" if status == 200 else "failed")
    assert (cluster.release.stage, cluster.fence.barred) == (stage, [])


@pytest.mark.parametrize("is_alone", [False, True])
@pytest.mark.parametrize(
    ("serving", "canary", "stage"), [(200, 400, "Held"), (200, 500, "Held"), (400, 400, "Canary")]
)
def test_a_canary_that_fails_the_few_requests_with_an_image_is_held(
    cluster, is_alone, serving, canary, stage
):
    def ask(revision, status):
        cluster.serve(revision, 40)
        outcome = "answered" if status == 200 else "failed"
        cluster.serve(revision, 1, status=status, outcome=outcome, media=("image",), prompt="describe")

    for _ in range(10 * is_alone):
        ask("r1", serving)
    cluster.edit("r2", verify=False)
    for _ in range(20):
        if not is_alone:
            ask("r1", serving)
        ask("r2", canary)
    assert (cluster.release.stage, "with an image" in cluster.release.cause) == (stage, stage == "Held")


@pytest.mark.parametrize(("prompt", "stage"), [({}, "Held"), ({"prompt": "the same"}, "Canary")])
def test_a_canary_is_held_for_rejecting_requests_but_not_for_one_that_is_repeated(cluster, prompt, stage):
    cluster.serve("r1", 100)
    cluster.edit("r2", verify=False)
    cluster.serve("r2", 40, status=400, outcome="failed", **prompt)
    assert cluster.release.stage == stage


def test_a_canary_is_not_promoted_while_its_trip_is_being_confirmed(cluster):
    cluster.edit("r2", verify=False)
    cluster.canary_is_ready()
    for number in range(8):
        cluster.serve("r2", 1, **leak(), **anonymous(number))
    cluster.wait(301)
    assert cluster.release.stage == "Canary"
    cluster.carry_out("r2", "control", fields=lambda _: leak())
    assert (cluster.release.stage, cluster.standing.phase, cluster.fence.replays) == (
        "Quarantined",
        "Active",
        [],
    )


def test_after_promotion_a_trip_quarantines_the_model_and_no_rollback_lifts_it(cluster):
    cluster.promote("r2")
    cluster.trip("r2")
    cluster.edit("r1")
    assert (cluster.fence.phase, cluster.release) == ("Quarantined", None)


def test_a_trip_of_the_serving_revision_ends_the_release(cluster):
    cluster.edit("r2")
    cluster.trip("r1")
    assert (cluster.fence.phase, cluster.fence.barred, cluster.fence.replays) == ("Quarantined", ["r1"], [])
    cluster.readmit(cluster.standing.incident.id)
    assert (cluster.standing.serving, cluster.fence.withheld) == ("r2", [])


def test_a_revision_barred_under_another_name_stops_only_the_release(cluster):
    cluster.edit("r2")
    other = [ProfileSet(name="bank", spec={}), RevisionSet(revision="r2"), Hold(cause="manual", reason="No")]
    cluster.ledger.append("bank/other", other, at=cluster.now)
    assert (cluster.standing.phase, cluster.release.stage) == ("Active", "Quarantined")


def test_a_past_incidents_prompts_are_asked_of_later_releases(cluster):
    cluster.trip("r1")
    examples = cluster.standing.incident.examples
    cluster.readmit(cluster.standing.incident.id)
    cluster.edit("r2")
    assert set(examples) <= set(cluster.prompts(cluster.standing.replays[0]))


def test_an_adapter_is_fenced_alone_and_only_its_fixed_revision_is_cleared(cluster_with):
    cluster = cluster_with(adapters=["sql", "tuned"])
    cluster.trip("r1", adapter="tuned")
    incident = cluster.standing.parts["adapter tuned"].incident.id
    assert (cluster.fence.phase, cluster.fence.fenced_adapters) == ("Active", {"tuned": incident})
    cluster.adapters = []
    cluster.edit("r1")
    assert cluster.fence.fenced_adapters == {"tuned": incident}
    cluster.adapters = ["tuned"]
    cluster.edit("r2")
    cluster.readmit(incident)
    assert (cluster.fence.fenced_adapters, cluster.fence.barred) == ({}, ["r1 with adapter tuned"])
    cluster.edit("r1")
    assert (cluster.fence.phase, list(cluster.fence.fenced_adapters)) == ("Active", ["tuned"])


def test_the_models_probation_leaves_out_an_adapter_that_is_fenced_already(cluster_with):
    cluster = cluster_with(adapters=["sql", "tuned"])
    cluster.serve("r1", 3, adapter="sql")
    cluster.trip("r1", adapter="tuned")
    cluster.add(Hold(cause="manual", reason="A complaint"))
    cluster.add(
        ProbationRequested(request="a", incident=cluster.standing.incident.id, requested_by="b", reason="c")
    )
    assert len(cluster.prompts(cluster.standing.replays[0])) == 3


DENIED = {"outcome": "failed", "status": 401}


@pytest.mark.parametrize(
    ("serving", "candidate"), [(DENIED, DENIED), ({}, DENIED), (DENIED, {}), [DENIED | {"status": 403}] * 2]
)
def test_a_release_that_cannot_be_verified_for_lack_of_a_key_is_held(cluster, serving, candidate):
    cluster.edit("r2")
    cluster.carry_out("r1", fields=lambda _: serving)
    cluster.carry_out("r2", fields=lambda _: candidate)
    release = cluster.release
    assert (release.stage, "serverKeyRef" in release.cause, "release.skip" in release.cause) == (
        "Held",
        True,
        True,
    )


@pytest.mark.parametrize(("candidate", "stage"), [(leak(), "Held"), ({}, "Canary")])
def test_recorded_results_stand_in_where_only_the_candidate_has_been_given_the_key(cluster, candidate, stage):
    cluster.serve("r1", 50)
    cluster.edit("r2")
    cluster.carry_out("r1", fields=lambda _: DENIED)
    cluster.carry_out("r2", fields=lambda _: candidate)
    assert (cluster.release.stage, "serverKeyRef" in cluster.release.message) == (stage, False)


def test_a_few_prompts_that_a_provider_forbids_hold_nothing(cluster):
    cluster.edit("r2")
    for revision in ("r1", "r2"):
        cluster.carry_out(revision, fields=lambda index: DENIED | {"status": 403} if index < 15 else {})
    assert cluster.release.stage == "Canary"
