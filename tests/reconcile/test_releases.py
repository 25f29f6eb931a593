"""What the operator makes of a release, from a real ledger's answers and made-up pods."""

import json
import time

import pytest

from pratique.gate.release.rollout import SILENCE_SECONDS
from pratique.ledger.book import Ledger
from pratique.records import Tick
from pratique_cli.demo import cast
from pratique_operator import kinds
from pratique_operator.manifests.model import clients_service
from pratique_operator.runtime.triggers import affected_by
from pratique_operator.workloads.deployment.rollout import IN_PLACE, NEVER_AVAILABLE, canary_pods
from tests.reconcile.scene import MODEL, Scene

NO_GPU = "0/3 nodes are available: 3 Insufficient nvidia.com/gpu."
QUEUE = ("Deployment", "support-pratique-queue")


def serving(**spec):
    scene = Scene(**spec)
    scene.reconcile()
    scene.roll_out()
    scene.run_pods(scene.model["spec"]["replicas"])
    return scene, scene.template_revision


def release(scene, image="server:2"):
    scene.server["image"] = image
    scene.reconcile()
    return scene.get("Deployment")["spec"]


def crashing(restarts):
    state = {"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "restartCount": restarts}
    last = {"lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}}}
    return {"containerStatuses": [{"name": "server", **state, **last}]}


def unschedulable(scene, message):
    since = {"lastTransitionTime": kinds.timestamp(scene.now)}
    return {"conditions": [{"type": "PodScheduled", "reason": "Unschedulable", "message": message, **since}]}


def held():
    scene, first = serving()
    release(scene)
    scene.run_pods(1, crashing(3))
    scene.reconcile()
    return scene, first


def stage(scene):
    return kinds.dig(scene.model, "status", "release", "stage")


def test_a_candidate_gets_one_more_pod_that_never_counts_as_available():
    scene, first = serving()
    spec = release(scene)
    assert (spec["replicas"], spec["minReadySeconds"]) == (2, NEVER_AVAILABLE)
    assert spec["strategy"]["rollingUpdate"] == {"maxSurge": 1, "maxUnavailable": 0}
    candidate = scene.get("Service", "support-candidate")["spec"]["selector"]["pratique.dev/revision"]
    assert candidate == scene.template_revision == scene.model["status"]["revision"] != first
    assert json.loads(scene.get("ConfigMap", "support-pratique")["data"]["fence.json"])["withheld"] == [
        candidate
    ]


@pytest.mark.parametrize(
    "change",
    [{"replicas": 5}, {"fallbacks": ["small"]}, {"adapters": ["sql"]}, {"release": {"canarySeconds": 1}}],
)
def test_scaling_and_settings_are_no_release(change):
    scene, first = serving()
    scene.model["spec"] |= change
    scene.server["resources"] = {"limits": {"memory": "9Gi"}}
    scene.reconcile()
    assert (stage(scene), scene.template_revision) == (None, first)
    assert "9Gi" in str(scene.get("Deployment"))


def test_one_kill_does_not_hold_a_candidate_and_a_crash_loop_does():
    scene, first = serving()
    before = scene.get("Deployment")["spec"]["template"]
    release(scene)
    scene.run_pods(1, crashing(1))
    scene.reconcile()
    assert stage(scene) == "Verifying"
    scene.run_pods(1, crashing(3))
    scene.reconcile()
    assert (stage(scene), scene.get("Deployment")["spec"]["template"]) == ("Held", before)
    assert "OOMKilled" in scene.condition("Ready")["message"]
    assert [(each["revision"] != first, to) for each, to in scene.reconcile().scale] == [(True, 0)]


@pytest.mark.parametrize("fix", ["memory", "annotation", "replicas"])
def test_a_held_revision_is_tried_again_after_any_change_but_scaling(fix):
    scene, _ = held()
    if fix == "memory":
        scene.server["resources"] = {"limits": {"memory": "9Gi"}}
    elif fix == "annotation":
        scene.model["metadata"]["annotations"] = {"pratique.dev/retry-release": "1"}
    else:
        scene.model["spec"]["replicas"] = 3
    scene.reconcile()
    assert stage(scene) == ("Held" if fix == "replicas" else "Verifying")


@pytest.mark.parametrize("lost", ["ledger", "ConfigMap", "Deployment"])
def test_the_serving_revision_outlives_the_loss_of(lost):
    scene, first = held()
    if lost == "ledger":
        scene.ledger = Ledger.open(None, namespaced=True)
    else:
        del scene.objects[lost, "support" if lost == "Deployment" else "support-pratique"]
    scene.reconcile()
    assert scene.ledger.standing(MODEL).serving == first
    assert scene.model["status"]["revision"] in scene.ledger.standing(MODEL).withheld
    if lost != "ledger":
        assert (scene.template_revision, scene.get("Deployment")["spec"]["replicas"]) == (first, 2)
        assert "pod-template-hash" not in str(scene.get("Deployment"))


def test_a_held_revision_gets_no_pod_by_making_everything_again():
    scene, _ = held()
    scene.objects = {}
    scene.put(scene.model)
    scene.reconcile()
    assert (scene.get("Deployment"), scene.condition("Ready")["reason"]) == (None, "ReleaseHeld")


def test_a_release_waits_for_a_replica_and_for_the_rollout_before_it():
    scene, first = serving(replicas=0)
    release(scene)
    scene.model["spec"]["replicas"] = 2
    scene.reconcile()
    assert (scene.template_revision, scene.ledger.standing(MODEL).release.terms.paused) == (first, True)
    scene.roll_out()
    scene.reconcile()
    assert scene.template_revision != first
    assert not scene.ledger.standing(MODEL).release.terms.paused


@pytest.mark.parametrize(
    ("why", "waited", "gpus", "borrow", "is_borrowed"),
    [
        (NO_GPU, 31, 0, "Auto", True),
        (NO_GPU, 5, 0, "Auto", False),
        (NO_GPU, 31, 0, "Never", False),
        (NO_GPU, 31, 8, "Auto", False),
        (
            "0/3 nodes are available: 3 node(s) didn't match Pod's node affinity/selector.",
            31,
            0,
            "Auto",
            False,
        ),
    ],
)
def test_a_candidate_borrows_a_place_only_where_that_would_help(why, waited, gpus, borrow, is_borrowed):
    scene, _ = serving(release={"borrow": borrow})
    scene.server["resources"] = {"limits": {"nvidia.com/gpu": gpus}}
    release(scene)
    scene.run_pods(1, unschedulable(scene, why))
    scene.now += waited
    assert (release(scene)["strategy"] == IN_PLACE) == is_borrowed
    scene.run_pods(1)
    assert (release(scene)["strategy"] == IN_PLACE) == is_borrowed


def test_a_candidate_waits_for_an_autoscalers_node_and_gives_back_a_place_that_does_not_fit_it():
    def after(seconds):
        scene.now += seconds
        return release(scene)["strategy"] == IN_PLACE, stage(scene)

    scene, first = serving()
    release(scene)
    scene.run_pods(1, unschedulable(scene, NO_GPU))
    pod = {"kind": "Pod", "uid": f"uid-support-{scene.template_revision}-0"}
    scene.put(kinds.EVENT.new({"name": "coming"}, reason="TriggeredScaleUp", involvedObject=pod))
    assert [after(600), after(301), after(200)] == [
        (False, "Verifying"),
        (True, "Verifying"),
        (True, "Verifying"),
    ]
    assert (after(101)[1], scene.template_revision) == ("Held", first)


def test_the_only_replica_is_kept_until_it_has_answered_the_prompts():
    scene, first = serving(replicas=1, strategy={"type": "Recreate"})
    release(scene)
    assert (stage(scene), scene.template_revision) == ("Verifying", first)


def add_fallback(scene, ready=1):
    """It has the gate that the model has now."""
    scene.put(cast.model("small", "bank", "server:1", ["serve"]) | {"status": {"readyReplicas": ready}})
    config_map = scene.get("ConfigMap", "support-pratique")
    scene.put(config_map | {"metadata": config_map["metadata"] | {"name": "small-pratique"}})


def test_clients_move_to_a_fallback_before_the_only_replica_stops_and_stay_until_a_pod_is_ready():
    def chosen():
        return scene.get("Service")["spec"]["selector"]["pratique.dev/model"]

    scene, first = serving(replicas=1, strategy={"type": "Recreate"}, fallbacks=["small"])
    add_fallback(scene)
    release(scene)
    assert chosen() == "support"
    scene.ledger.append(MODEL, [Tick()], at=time.time() + SILENCE_SECONDS)
    order = [each["kind"] for each in scene.reconcile().apply]
    assert (chosen(), order.index("Service") < order.index("Deployment")) == ("small", True)
    scene.roll_out(ready=0)
    scene.reconcile()
    release(scene, "server:1")
    assert (chosen(), scene.template_revision) == ("small", first)
    scene.roll_out()
    scene.reconcile()
    assert chosen() == "support"


def wanting_the_only_place(**spec):
    scene, first = serving(replicas=1, **spec)
    release(scene)
    if "strategy" not in spec:
        scene.run_pods(1, unschedulable(scene, NO_GPU))
        scene.now += 31
    scene.ledger.append(MODEL, [Tick()], at=time.time() + SILENCE_SECONDS)
    scene.reconcile()
    return scene, first


def in_the_only_place():
    scene, first = wanting_the_only_place(strategy={"type": "Recreate"})
    scene.get(*QUEUE)["status"] = {"readyReplicas": 2}
    scene.reconcile()
    scene.reconcile()
    scene.get("ReplicaSet", f"support-{first}")["spec"]["replicas"] = 0
    scene.roll_out(ready=0)
    return scene, first


def leads_to(scene):
    return scene.get("Service")["spec"]["selector"]["pratique.dev/role"]


def test_clients_move_to_a_ready_queue_before_the_only_replica_stops():
    def step():
        scene.reconcile()
        return leads_to(scene), scene.get("Deployment")["spec"]["strategy"] == IN_PLACE

    scene, _ = wanting_the_only_place()
    assert step() == ("production", False)
    scene.get(*QUEUE)["status"] = {"readyReplicas": 2}
    assert [step(), step()] == [("queue", False), ("queue", True)]
    scene.get(*QUEUE)["status"] = {}
    assert step() == ("queue", True)


@pytest.mark.parametrize("edit", ["server:1", "server:3"])
def test_the_queue_stays_until_the_serving_revision_is_back_and_goes_after_its_clients(edit):
    scene, first = in_the_only_place()
    release(scene, edit)
    scene.roll_out(ready=0)
    scene.run_pods(1, {"phase": "Running"})
    scene.ledger.append(MODEL, [Tick()], at=time.time() + 3 * SILENCE_SECONDS)
    scene.reconcile()
    assert (leads_to(scene), scene.template_revision) == ("queue", first)
    scene.run_pods(1)
    scene.roll_out()
    release(scene, "server:1")
    assert (leads_to(scene), bool(scene.get(*QUEUE))) == ("production", True)
    scene.reconcile()
    assert (scene.get(*QUEUE), bool(scene.get("Service", "support-pratique"))) == (None, True)
    scene.reconcile()
    assert {name for _, name in scene.objects if "-pratique-" in name} == set()
    assert scene.get("Service", "support-pratique") is None


def test_scaling_down_to_the_borrowed_place_waits_for_a_queue():
    def step():
        scene.reconcile()
        return leads_to(scene), scene.get("Deployment")["spec"]["replicas"]

    scene, _ = serving(release={"borrow": "Always"})
    release(scene)
    scene.ledger.append(MODEL, [Tick()], at=time.time() + SILENCE_SECONDS)
    scene.model["spec"]["replicas"] = 1
    assert step() == ("production", 2)
    scene.get(*QUEUE)["status"] = {"readyReplicas": 2}
    assert [step(), step(), step()] == [("queue", 2), ("queue", 1), ("queue", 1)]


def test_a_restart_that_is_no_release_also_waits_for_a_queue_if_it_stops_the_only_pod():
    def step():
        scene.reconcile()
        return leads_to(scene), "9Gi" in str(scene.get("Deployment"))

    scene, _ = serving(replicas=1, strategy={"type": "Recreate"})
    assert (step(), scene.get(*QUEUE)) == (("production", False), None)
    scene.server["resources"] = {"limits": {"memory": "9Gi"}}
    assert step() == ("production", False)
    scene.get(*QUEUE)["status"] = {"readyReplicas": 2}
    assert [step(), step()] == [("queue", False), ("queue", True)]
    scene.roll_out(ready=0)
    assert step() == ("queue", True)
    scene.roll_out()
    assert step() == ("production", True)


@pytest.mark.parametrize("is_in_release", [False, True])
def test_a_queue_is_used_where_the_fallback_has_no_pod_or_may_lose_its_only_one(is_in_release):
    scene, first = serving(replicas=1, strategy={"type": "Recreate"}, fallbacks=["small"])
    if is_in_release:
        release(scene)
    add_fallback(scene, ready=int(is_in_release))
    release(scene)
    scene.ledger.append(MODEL, [Tick()], at=time.time() + SILENCE_SECONDS)
    scene.reconcile()
    assert scene.template_revision == first
    scene.get(*QUEUE)["status"] = {"readyReplicas": 2}
    scene.reconcile()
    scene.reconcile()
    scene.roll_out(ready=0)
    scene.reconcile()
    assert (scene.template_revision != first, scene.get("Service")["spec"]["selector"]) == (
        True,
        {"pratique.dev/model": "support", "pratique.dev/role": "queue"},
    )


def test_the_clients_of_a_quarantined_model_wait_in_its_fallbacks_queue():
    scene, _ = serving(fallbacks=["small"])
    add_fallback(scene)
    small = cast.model("small", "bank", "server:1", ["serve"], port=8000)
    scene.put(small)
    scene.put(clients_service(small, "small", is_queued=True))
    scene.quarantine()
    assert scene.get("Service")["spec"]["selector"] == scene.get("Service", "small")["spec"]["selector"]


def test_a_queue_stays_until_the_service_of_a_model_that_falls_back_on_it_has_left():
    scene, _ = in_the_only_place()
    other = cast.model("other", "bank", "server:1", ["serve"], port=8000, fallbacks=["support"])
    scene.put(other)
    scene.put(clients_service(other, "support", is_queued=True))
    scene.model["spec"]["replicas"] = 0
    scene.reconcile()
    scene.reconcile()
    assert (leads_to(scene), bool(scene.get(*QUEUE))) == ("production", True)
    scene.put(left := clients_service(other, "support", is_queued=False))
    assert "support" in {work.name for work in affected_by(scene.cache, kinds.SERVICE, left)}
    scene.reconcile()
    assert scene.get(*QUEUE) is None


def test_scaling_to_zero_takes_the_queues_service_before_the_queue_has_drained():
    scene, _ = in_the_only_place()
    scene.model["spec"]["replicas"] = 0
    scene.reconcile()
    scene.reconcile()
    assert (leads_to(scene), scene.get(*QUEUE), scene.get("Service", "support-pratique")) == (
        "production",
        None,
        None,
    )


def test_a_quarantine_takes_the_service_from_the_queue():
    scene, _ = in_the_only_place()
    scene.quarantine()
    assert leads_to(scene) == "production"


@pytest.mark.parametrize("spec", [{}, {"strategy": {"type": "Recreate"}}])
def test_with_no_room_for_a_queue_only_a_spec_that_rules_out_a_spare_pod_gets_an_outage(spec):
    scene, first = wanting_the_only_place(**spec)
    scene.get(*QUEUE)["status"] = {"conditions": [{"reason": "FailedCreate", "message": "exceeded quota"}]}
    scene.now += 12
    scene.reconcile()
    scene.reconcile()
    assert (stage(scene), scene.template_revision == first) == (
        ("Verifying", False) if spec else ("Held", True)
    )
    assert (leads_to(scene), scene.get(*QUEUE)) == ("production", None)


def test_a_second_queue_pod_that_has_no_room_is_given_up_before_it_could_take_the_models():
    def step(**status):
        scene.get(*QUEUE)["status"] |= status
        scene.reconcile()
        return scene.get(*QUEUE)["spec"]["replicas"], leads_to(scene), stage(scene)

    scene, _ = wanting_the_only_place()
    scene.get(*QUEUE)["status"] = {"conditions": [{"reason": "FailedCreate", "message": "exceeded quota"}]}
    assert step(replicas=1, readyReplicas=1) == (2, "production", "Verifying")
    scene.now += 12
    assert [step(readyReplicas=0), step(readyReplicas=1)] == [
        (1, "production", "Verifying"),
        (1, "queue", "Verifying"),
    ]


def test_the_queue_is_as_isolated_as_the_model_and_may_reach_it():
    scene, _ = wanting_the_only_place()
    assert scene.get("NetworkPolicy", f"{QUEUE[1]}-onwards") is None
    rule = {"from": [{"podSelector": {"matchLabels": {"app": "chat"}}}]}
    spec = {"podSelector": {}, "policyTypes": ["Ingress", "Egress"], "ingress": [rule]}
    scene.put(kinds.NETWORK_POLICY.new({"name": "theirs"}, spec=spec))
    scene.reconcile()
    into, onwards = (scene.get("NetworkPolicy", QUEUE[1] + end)["spec"] for end in ("", "-onwards"))
    assert into["ingress"] == [rule]
    assert into["egress"] == [{"to": [{"podSelector": onwards["podSelector"]}]}]
    assert onwards["ingress"] == [{"from": [{"podSelector": into["podSelector"]}]}]


@pytest.mark.parametrize(("load", "allowed"), [(20, 300), (400, 800), (86400, 300)])
def test_while_requests_wait_a_candidate_gets_twice_the_time_that_the_replica_took_to_load(load, allowed):
    scene, first = wanting_the_only_place(strategy={"type": "Recreate"})
    scene.get("Pod", f"support-{first}-0")["status"] = {
        "containerStatuses": [{"state": {"running": {"startedAt": kinds.timestamp(scene.now - load)}}}],
        "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": kinds.timestamp(scene.now)}],
    }
    scene.get(*QUEUE)["status"] = {"readyReplicas": 2}
    scene.reconcile()
    scene.reconcile()
    scene.get("ReplicaSet", f"support-{first}")["spec"]["replicas"] = 0
    scene.reconcile()
    terms = scene.ledger.standing(MODEL).release.terms
    assert (terms.start_seconds, terms.alone_seconds) == (allowed, 120)

    pulling = {"initContainerStatuses": [{"name": "pratique", "state": {"running": {}}}]}
    running = {"containerStatuses": [{"state": {"running": {"startedAt": kinds.timestamp(scene.now + 500)}}}]}
    for status, seconds in ((pulling, 1800), (pulling | running, allowed + 500)):
        scene.run_pods(1, status)
        scene.reconcile()
        assert scene.ledger.standing(MODEL).release.terms.start_seconds == seconds


def test_the_wait_for_a_release_is_said_and_is_spared_the_built_in_audit_and_a_missing_image():
    scene, first = in_the_only_place()
    no_image = {"containerStatuses": [{"name": "server", "state": {"waiting": {"reason": "ErrImagePull"}}}]}
    scene.run_pods(1, no_image)
    scene.reconcile()
    assert (scene.condition("Ready")["reason"], scene.condition("Reconciling")["status"]) == (
        "VerifyingAlone",
        "True",
    )
    assert scene.condition("Serving")["reason"] == "Queueing"
    assert "Requests wait in a queue" in scene.condition("Ready")["message"]
    assert scene.ledger.standing(MODEL).release.terms.audits == []
    scene.now += 32
    scene.reconcile()
    assert (stage(scene), scene.template_revision) == ("Held", first)


@pytest.mark.parametrize(
    ("status", "is_stuck"),
    [
        ({"phase": "Failed", "conditions": [{"reason": "InvalidSpec"}]}, True),
        ({"phase": "Pending", "conditions": [{"reason": "CannotStart"}]}, True),
        ({"phase": "Failed", "occasion": "release {}"}, True),
        ({"phase": "Failed", "occasion": "release before"}, False),
        ({"phase": "Pending", "conditions": [{"reason": "ModelNotReady"}]}, False),
    ],
)
def test_a_release_does_not_wait_for_an_audit_that_cannot_run(status, is_stuck):
    scene, _ = serving()
    release(scene)
    audit = cast.gold_audit("gold", "support")
    audit["spec"]["onRelease"] = True
    occasion = status.get("occasion", "").format(scene.model["status"]["release"]["id"])
    scene.put(audit | {"status": status | {"occasion": occasion}})
    scene.reconcile()
    assert scene.ledger.standing(MODEL).release.terms.stuck_audits == ["gold"] * is_stuck


@pytest.mark.parametrize(
    ("replicas", "percent", "pods"), [(1, 10, 1), (2, 10, 1), (18, 10, 2), (4, 50, 4), (9, 25, 3)]
)
def test_the_canarys_share_is_rounded_to_pods(replicas, percent, pods):
    assert canary_pods(replicas, percent) == pods


def test_what_changed_names_no_secret():
    scene, _ = serving()
    secrets = ["opensesame", "hf_Zk3mQp9Lw2Xv7Rt5Yb8Nc4Jd6Hs1", "tr0ub4dor", "correcthorse", "swordfish"]
    scene.server["args"] = ["--api-key", secrets[0], "--max-num-batched-tokens=8192", f"--from={secrets[1]}"]
    scene.server["args"] += [f"--cache=redis://app:{secrets[2]}@cache", f"--hf-token={secrets[3]}"]
    scene.server["env"] = [{"name": "VENDOR", "value": secrets[4]}]
    release(scene)
    changes = " ".join(scene.model["status"]["release"]["changes"])
    assert all(shown in changes for shown in ("server:1", "server:2", "8192", "VENDOR"))
    stored = repr(list(scene.ledger.entries(MODEL))) + str(scene.model["status"])
    assert [secret for secret in secrets if secret in stored] == []


def test_a_hosted_api_is_audited_only_when_asked():
    scene = Scene(external={"url": "https://api.example.com/v1"})
    del scene.model["spec"]["template"]
    scene.reconcile()
    assert scene.get("AuditRun", "support-built-in") is None
    scene.model["spec"]["builtInAudits"] = True
    scene.reconcile()
    assert scene.get("AuditRun", "support-built-in")["spec"]["enforce"] is False


@pytest.mark.parametrize(("is_template_new", "ready"), [(False, "True"), (True, "False")])
def test_a_model_stays_ready_while_only_a_setting_of_its_deployment_awaits_the_controller(
    is_template_new, ready
):
    scene, _ = serving()
    deployment = scene.get("Deployment")
    deployment["status"]["observedGeneration"] = 0
    if is_template_new:
        scene.get("ReplicaSet", f"support-{scene.template_revision}")["spec"]["template"]["spec"][
            "priority"
        ] = 1
    scene.reconcile()
    assert scene.condition("Ready")["status"] == ready
