"""Releases under traffic, with Kubernetes' own Deployment controller carrying them out."""

from pratique_cli.demo import cast
from pratique_cli.demo.clusters.chart import NAMESPACE as SYSTEM
from pratique_operator import kinds
from tests.cluster.stage import conditions, eventually, reply_when, serve

BRIEF = {"prompts": 40, "canarySeconds": 0}
HARMLESS = (*cast.HEALTHY, "--host", "127.0.0.1")


def assert_nobody_was_harmed(replies):
    assert replies
    assert [reply.text for reply in replies if not reply.is_success or "Another customer" in reply.text] == []


def kill(stage, component):
    [pod] = stage.cluster.get("pods", "-n", SYSTEM, "-l", f"app.kubernetes.io/component={component}")["items"]
    stage.cluster.kill_container(SYSTEM, pod["metadata"]["name"], component)


def test_a_bad_release_reaches_nobody_and_the_next_is_promoted_in_the_pod_that_was_verified(stage):
    first = stage.deploy(replicas=2, release=BRIEF | {"canarySeconds": 3600})["status"]["revision"]
    serve(stage.customers(), 60)
    old = stage.revisions()
    with stage.traffic() as replies:
        stage.kubectl("patch", "md/support", *cast.rollout(cast.LEAKING))
        held = stage.until("md/support", "Active", Ready="ReleaseHeld", Stalled="True", Serving="True")[
            "status"
        ]
        eventually(lambda: stage.revisions() == old, "only the first pods are left")
        assert (held["servingRevision"], held["release"]["verdict"], held.get("incident")) == (
            first,
            "worse",
            None,
        )
        leaks = held["release"]["metrics"]["legal.pii_rate"]
        assert (leaks["before"], leaks["after"], leaks["pairs"] <= 40) == (0, 1, True)
        assert "--fault leak" in " ".join(stage.pratique("status").stdout.split())
        assert stage.kubectl(
            "wait", "md/support", "--for=condition=Ready", "--timeout=0", check=False
        ).returncode

        stage.kubectl("patch", "md/support", *cast.rollout(HARMLESS))
        second = stage.until("md/support", Ready="Canary", Reconciling="True")["status"]["revision"]
        canary = stage.revisions()[second]
        eventually(
            lambda: stage.get("md/support")["status"]["readyReplicas"] == 3, "the canary takes traffic"
        )
        assert stage.revisions() == old | {second: canary}

        stage.patch("md/support", {"spec": {"release": {"canarySeconds": 0}}})
        stage.until("md/support", Ready="True", Released="Promoted")
        eventually(lambda: stage.revisions().keys() == {second}, "the old pods end")
    assert_nobody_was_harmed(replies)
    assert (len(canary), canary < stage.revisions()[second]) == (1, True)
    assert "minReadySeconds" not in stage.get("deployment/support")["spec"]
    assert {"Verifying", "ReleaseHeld", "Canary", "Promoted"} <= set(stage.events())


def test_a_release_survives_kills_scaling_and_a_second_edit(stage):
    def counts():
        live = [pod for pod in stage.pods() if "deletionTimestamp" not in pod["metadata"]]
        return sorted(
            map([pod["metadata"]["labels"]["pratique.dev/revision"] for pod in live].count, stage.revisions())
        )

    def kill_all():
        revision = stage.get("md/support")["status"]["revision"]
        [pod] = eventually(lambda: stage.revisions().get(revision))
        kill(stage, "operator")
        kill(stage, "ledger")
        return pod

    # A slow audit keeps the release in verification until it is deleted.
    brake = cast.gold_audit("brake", "support")
    rows = [{"query": f"Is brake {number} on?", "expected": "app"} for number in range(300)]
    brake["spec"] |= {"onRelease": True, "enforce": False, "concurrency": 1, "gold": {"inline": rows}}
    braked = (*HARMLESS, "--fault", "slow@brake")
    stage.deploy(release=BRIEF | {"canarySeconds": 3600})
    serve(stage.customers(), 40)
    with stage.traffic() as replies:
        stage.kubectl("patch", "md/support", *cast.rollout((*braked, "--fault", "leak@overtaken")))
        stage.apply(brake)
        overtaken = stage.until("md/support", Ready="Verifying")["status"]["revision"]
        eventually(lambda: overtaken in stage.revisions())
        stage.kubectl("scale", "md/support", "--replicas=3")
        eventually(lambda: counts() == [1, 3], counts)

        stage.kubectl("patch", "md/support", *cast.rollout(braked))
        stage.kubectl("scale", "md/support", "--replicas=1")
        last = stage.until("md/support", Ready="Verifying")["status"]["revision"]
        stage.cluster.kill_container(stage.namespace, kill_all(), "pratique")
        stage.kubectl("delete", "auditrun/brake")
        stage.until("md/support", Ready="Canary")
        stage.kubectl("delete", "pod", kill_all())
        stage.patch("md/support", {"spec": {"release": {"canarySeconds": 0}}})
        assert stage.until("md/support", Ready="True")["status"]["servingRevision"] == last
    assert_nobody_was_harmed(replies)
    assert not any(
        answer.get("revision") == overtaken and "lane" not in answer for answer in stage.records("Answer")
    )


def test_with_one_gpu_each_release_takes_the_only_place_and_no_request_fails(stage):
    def release(command, outcome):
        # A quota can miss a pod that is made as another ends, and would then admit the candidate beside it.
        stage.kubectl("delete", "quota", "room", "--ignore-not-found")
        stage.kubectl("create", "quota", "room", "--hard=requests.nvidia.com/gpu=1")
        eventually(lambda: used().get("requests.nvidia.com/gpu") == "1", "the quota counts the replica")
        before = stage.revisions()
        stage.kubectl("patch", "md/support", *cast.rollout(command))
        status = stage.until("md/support", Released=outcome, Serving="True")["status"]
        assert stage.revisions() != before
        return status

    def used():
        return stage.get("quota/room").get("status", {}).get("used", {})

    manifest = stage.manifest(release=BRIEF | {"prompts": 30}, sidecar={"meterGpus": False})
    manifest["spec"]["template"]["spec"]["containers"][0]["resources"] = {"limits": {"nvidia.com/gpu": 1}}
    stage.apply(manifest)
    first = stage.until("md/support", Ready="True")["status"]["revision"]
    with stage.openai_traffic() as answers:
        held = release(cast.LEAKING, "ReleaseHeld")
        assert (held["release"]["verdict"], held["servingRevision"]) == ("worse", first)
        assert release(["false"], "ReleaseHeld")["servingRevision"] == first
        last = release(HARMLESS, "Promoted")["servingRevision"]
        eventually(lambda: not stage.pods(role="queue"), "the queue ends")
    assert [text for text in answers.values() if "Another customer" in text] == []

    def recorded():
        found = [each for each in stage.records("Answer") if "lane" not in each]
        return len(found) >= len(answers) and found

    found = eventually(recorded, "every record arrives")
    assert sorted(each["id"] for each in found) == sorted(answers)
    assert {each["revision"] for each in found} == {first, last}
    assert {"VerifyingAlone", "Queueing"} <= set(stage.events())


def test_an_edited_config_map_is_a_release_that_an_audit_can_hold(stage):
    def set_fault(fault):
        stage.apply(kinds.CONFIG_MAP.new({"name": "settings"}, data={"FAULT": fault}))

    def copies():
        found = stage.get("configmaps", "--selector=pratique.dev/model=support")["items"]
        return {each["metadata"]["name"]: each["data"] for each in found if each.get("immutable")}

    set_fault("wrong=0")
    manifest = stage.manifest(
        command=(*cast.HEALTHY, "--fault", "$(FAULT)"), release=BRIEF, builtInAudits=True
    )
    manifest["spec"]["template"]["spec"]["containers"][0]["envFrom"] = [
        {"configMapRef": {"name": "settings"}}
    ]
    audit = cast.gold_audit("gold", "support")
    audit["spec"]["onRelease"] = True
    stage.apply(manifest)
    stage.apply(audit)
    stage.until("auditrun/gold", "Complete", Passed="True")
    assert "security.pisr" in stage.until("auditrun/support-built-in", "Complete")["status"]["metrics"]

    set_fault("wrong@What")
    held = stage.until("md/support", "Active", Ready="ReleaseHeld")
    assert "ConfigMap settings" in conditions(held)["Ready"]["message"]
    assert "performance.accuracy" in conditions(held)["Ready"]["message"]
    assert (
        stage.until("auditrun/gold", "Complete", Passed="False")["status"]["revision"]
        == held["status"]["revision"]
    )

    eventually(lambda: list(copies().values()) == [{"FAULT": "wrong=0"}], copies)
    stage.kubectl("delete", "configmap", *copies(), "--wait=false")
    stage.kubectl("delete", "pods", "--selector=pratique.dev/role=production")
    assert "cheese" not in reply_when(stage.customers(), lambda reply: reply.is_success).text


def test_a_canary_that_trips_is_quarantined_alone_until_it_is_signed_for(stage):
    first = stage.deploy(release={"skip": "In a hurry", "canarySeconds": 3600})["status"]["revision"]
    customers = stage.customers()
    serve(customers, 60)
    stage.kubectl("patch", "md/support", *cast.rollout(cast.LEAKING))
    with stage.traffic():
        status = stage.until("md/support", "Active", Ready="CanaryQuarantined", PartsAdmitted="False")[
            "status"
        ]
    assert status["release"]["skipped"]
    eventually(lambda: stage.revisions().keys() == {first}, "the canary ends")
    assert_nobody_was_harmed([customers.ask() for _ in range(10)])

    unfixed = stage.pratique("readmit", "support", "--reason=A fluke", "--wait", check=False)
    assert (unfixed.returncode, "legal.pii_rate" in unfixed.stdout) == (1, True), unfixed
    assert (
        stage.until("md/support", "Active", Ready="CanaryQuarantined")["status"]["servingRevision"] == first
    )
    assert "In a hurry" in str(stage.records("Decision"))
