from hypothesis import given, settings
from hypothesis import strategies as st

from pratique.ledger.service.messages import Fence
from pratique_operator.revisions import Roles
from pratique_operator.workloads.attached.decisions import asked_revision, moves
from pratique_operator.workloads.attached.pods import LWS, is_gated, name_of


def pod(name, revision="a", at=0, state="ready", way="redirect", group=None):
    labels = {"pratique.dev/attached": way, "pratique.dev/revision": revision} if way else {}
    labels |= {"pratique.dev/lane": "probation"} if state == "probation" else {}
    labels |= {} if group is None else {f"{LWS}/name": "llama", f"{LWS}/group-index": str(group)}
    return {
        "metadata": {"name": name, "labels": labels, "creationTimestamp": f"2027-01-01T00:00:{at:02}Z"},
        "spec": {"schedulingGates": [{"name": "pratique.dev/admitted"}] if state == "gated" else []},
        "status": {"conditions": [{"type": "Ready", "status": str(state == "ready")}]},
    }


def fence(phase="Active", revision="a", **more):
    return Fence(phase=phase, profile_name="bank", profile={}, revision=revision, **more)


def names(decided):
    tried = " ".join(map(name_of, decided.try_out)) or None
    return [*map(name_of, decided.remove)], [*map(name_of, decided.release)], tried


def test_the_revision_that_appeared_last_is_the_one_asked_for():
    old, new = pod("old"), pod("new", "b", at=5, state="gated")
    assert asked_revision([old, new], fence(), "a") == "b"
    assert asked_revision([old, new], fence(revision="b"), "b") == "b"
    assert asked_revision([old], fence(revision="b"), "a") == "a"
    assert asked_revision([], fence(revision="b"), "a") == "b"
    assert asked_revision([], None, "") is None


def test_a_replaced_serving_pod_does_not_withdraw_the_candidate():
    assert asked_revision([pod("new", "b", at=5), pod("again", at=9)], fence(revision="b"), "a") == "b"


def test_a_faulty_revisions_waiting_pod_is_no_rollback():
    after = fence(revision="b", barred=["a"])
    assert asked_revision([pod("left", state="gated")], after, "b") == "b"
    assert names(moves([pod("left", state="gated")], [], after, Roles(serving="b"))) == ([], [], None)


def test_a_revision_that_the_gate_has_not_seen_waits():
    pods = [pod("seen", "b", state="gated"), pod("unseen", "c", state="gated")]
    assert names(moves(pods, [], fence(revision="b"), Roles(serving="a"))) == ([], ["seen"], None)


def test_probation_starts_one_group_and_readmission_the_rest():
    leaders = [pod(f"leader-{n}", state="gated", group=n) for n in range(2)]
    workers = [pod(f"worker-{n}", state="gated", way="worker", group=n) for n in range(2)]
    trying = moves(leaders, workers, fence("Probation"), Roles(serving="a", probation="a"))
    assert names(trying) == ([], ["worker-0"], "leader-0")
    leaders[0], workers[0] = (
        pod("leader-0", state="probation", group=0),
        pod("worker-0", way="worker", group=0),
    )
    assert names(moves(leaders, workers, fence("Probation"), Roles(serving="a", probation="a"))) == (
        [],
        [],
        None,
    )
    readmitted = moves(leaders, workers, fence(), Roles(serving="a"))
    assert names(readmitted) == (["leader-0", "worker-0"], ["leader-1", "worker-1"], None)


def test_probation_starts_every_server_of_its_group():
    pods = [pod(f"s-{group}-{n}", state="gated", group=group) for group in range(2) for n in range(2)]
    given = fence("Probation"), Roles(serving="a", probation="a")
    assert names(moves(pods, [], *given)) == ([], [], "s-0-0 s-0-1")
    pods[2] = pod("s-1-0", state="probation", group=1)
    assert names(moves(pods, [], *given)) == ([], [], "s-1-1")


def test_a_quarantined_canary_goes_alone():
    pods = [pod("old"), pod("canary", "b"), pod("unguarded", way=None)]
    assert names(moves(pods, [], fence(revision="b", barred=["b"]), Roles(serving="a"))) == (
        ["canary"],
        [],
        None,
    )


PODS = st.lists(
    st.tuples(
        st.sampled_from("ab"),
        st.sampled_from(["ready", "gated", "probation", "starting"]),
        st.sampled_from(["redirect", "move", "tls", None]),
    ),
    max_size=6,
)


@settings(derandomize=True, deadline=None)
@given(PODS, st.sampled_from([None, "a"]))
def test_in_quarantine_nothing_runs_but_one_probation_pod_and_its_workers(drawn, probation):
    servers = [pod(f"s{n}", revision, n, state, way, n) for n, (revision, state, way) in enumerate(drawn)]
    workers = [pod(f"w{n}", state=state, way="worker", group=n) for n, (_, state, _) in enumerate(drawn)]
    phase = "Probation" if probation else "Quarantined"
    decided = moves(servers, workers, fence(phase), Roles(serving="a", probation=probation))
    running = [each for each in servers + workers if not is_gated(each) and each not in decided.remove]
    running += [*decided.release, *decided.try_out]
    assert len({name_of(each)[1:] for each in running}) <= bool(probation)
