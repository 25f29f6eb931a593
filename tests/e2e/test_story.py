"""On a real kubelet and containerd, from the Dockerfile's image and the Helm chart."""

from collections import Counter

import pytest

from pratique_cli.demo import cast
from pratique_cli.demo.narrator import Narrator
from pratique_cli.demo.story import Story, own_namespace
from tests.cluster.stage import conditions, eventually, serve

pytestmark = pytest.mark.timeout(1200)


def test_the_story_passes_through_every_phase(cluster):
    with own_namespace(cluster) as namespace:
        Story(Narrator(), cluster, namespace, cast.HEALTHY).tell()
        events = cluster.get(
            "events", "-n", namespace, "--field-selector=involvedObject.kind=ModelDeployment"
        )
        model = cluster.get("md/support", "-n", namespace)
        cluster.kubectl("delete", "md/support", "-n", namespace)
    reasons = Counter(event["reason"] for event in events["items"])
    releases = {"Verifying": 2, "ReleaseHeld": 1, "Canary": 1, "Promoted": 1}
    expected = {**releases, "Quarantined": 2, "Probation": 2, "Readmitted": 1}
    assert {reason: reasons[reason] for reason in expected} == expected
    assert (model["status"]["readyReplicas"], conditions(model)["LedgerIntact"]["status"]) == (2, "True")


def test_a_rolling_update_drops_no_request_and_no_record(stage):
    slow = (*cast.HEALTHY, "--fault", "slow")
    stage.deploy(command=slow, replicas=2)
    serve(stage.customers(), 1)
    with stage.traffic(askers=4, stream=True) as replies:
        old = {pod["metadata"]["name"] for pod in stage.pods()}
        stage.kubectl("patch", "md/support", *cast.rollout([*slow, "--host", "127.0.0.1"]))
        eventually(lambda: not old & {pod["metadata"]["name"] for pod in stage.pods()}, "the old pods end")
    assert all(reply.text.rstrip().endswith("[DONE]") for reply in replies)
    eventually(
        lambda: sum("lane" not in answer for answer in stage.records("Answer")) == len(replies) + 1,
        "every record arrives",
    )


def test_a_failed_audit_quarantines_and_the_model_cannot_read_the_token(stage):
    stage.deploy(command=(*cast.HEALTHY, "--fault", "wrong"))

    def can_read_token(container):
        token = "/var/run/pratique/token/token"
        return (
            stage.kubectl(
                "exec", "deployment/support", "-c", container, "--", "cat", token, check=False
            ).returncode
            == 0
        )

    assert (can_read_token("pratique"), can_read_token("server")) == (True, False)
    stage.apply(cast.gold_audit("gold", "support"))
    [trip] = stage.until("md/support", "Quarantined")["status"]["incident"]["trips"]
    assert (trip["source"], trip["metric"]) == ("audit", "performance.accuracy")
    eventually(lambda: not stage.pods(), "the pods end")


def test_with_no_spare_gpu_a_release_borrows_one_place_and_fails_no_request(stage):
    [node] = stage.cluster.get("nodes")["items"]
    gpus = {"status": {"capacity": {"nvidia.com/gpu": "2"}, "allocatable": {"nvidia.com/gpu": "2"}}}
    stage.patch(f"node/{node['metadata']['name']}", gpus, "--subresource=status")
    settings = {"prompts": 30, "canarySeconds": 1, "borrow": "Auto"}
    manifest = stage.manifest(replicas=2, release=settings, sidecar={"meterGpus": False})
    manifest["spec"]["template"]["spec"]["containers"][0]["resources"] = {"limits": {"nvidia.com/gpu": 1}}
    stage.apply(manifest)
    stage.until("md/support", Ready="True")
    serve(stage.customers(), 30)
    with stage.traffic() as replies:
        stage.kubectl("patch", "md/support", *cast.rollout([*cast.HEALTHY, "--host", "127.0.0.1"]))
        stage.until("md/support", Released="Canary")
        promoted = stage.until("md/support", Ready="True", Released="Promoted")["status"]
    assert {reply.status_code for reply in replies} == {200}
    made = stage.get("events", "--field-selector=involvedObject.kind=Pod,reason=Scheduled")["items"]
    assert (len(made), promoted["readyReplicas"]) == (4, 2)
