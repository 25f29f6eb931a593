"""Attaching to a workload that another controller owns, on a real control plane."""

import httpx
import pytest

from pratique_cli.demo import cast
from pratique_cli.demo.clusters import chart
from tests.cluster import attaching
from tests.cluster.attaching import HEALTHY, LEAKING, all_gated, is_gated, is_ready, pods
from tests.cluster.stage import eventually, serve

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module", autouse=True)
def _webhook(cluster):
    chart.install(cluster, {"webhook": {"enabled": True, "replicas": 1}})
    yield
    chart.install(cluster, {})


def verdicts(stage):
    with stage.cluster.service_url(chart.NAMESPACE, "pratique-webhook") as url:
        flagger = httpx.post(f"{url}/flagger/{stage.namespace}/support", json={}, trust_env=False)
        argo = httpx.get(f"{url}/argo/{stage.namespace}/support", trust_env=False).raise_for_status()
    return flagger.status_code, argo.json()["verdict"]


def test_a_deployment_is_adopted_held_and_readmitted_with_its_spec_untouched(stage):
    stage.apply(attaching.workload(stage, "Deployment", "support"))
    stage.apply(attaching.service("support"))
    stage.apply(attaching.attaching(stage, "support"))
    stage.until("md/support", Guarded="NamespaceNotEnabled")
    [old] = eventually(lambda: pods(stage, "support"))
    assert old["metadata"]["name"] in stage.pratique("status", "--unguarded", check=False).stdout

    attaching.opt_in(stage)
    waiting = stage.until("md/support", Guarded="RestartNeeded", Ready="False")
    assert waiting["status"]["attached"]["needRestart"] == [old["metadata"]["name"]]
    stage.kubectl("delete", "pods", "--all", "--wait=false")
    assert stage.until("md/support", Guarded="True", Ready="True")["status"]["attached"]["guarded"] == 1
    customers = stage.customers()
    serve(customers, 3)
    assert "X-Pratique-Id" in customers.ask().headers

    stage.patch(f"dp/{stage.namespace}", {"spec": {"requiredIn": [stage.namespace]}})
    for refused, cause in (
        (attaching.attaching(stage, "rival", app="support"), "support selects the same pods"),
        (attaching.attaching(stage, "support", profile="generic"), f"must use {stage.namespace}"),
    ):
        assert cause in stage.apply(refused, check=False).stderr

    stage.quarantine()
    all_gated(stage, "support", 1)
    assert stage.get("deployment/support")["metadata"]["generation"] == 1
    stage.kubectl("delete", "md/support")
    stage.kubectl("scale", "deployment/support", "--replicas=2")
    name = all_gated(stage, "support", 2)[0]["metadata"]["name"]
    for patch in (
        {"spec": {"schedulingGates": []}},
        {"metadata": {"labels": {"pratique.dev/attached": None}}},
    ):
        assert "only the Pratique operator" in stage.patch(f"pod/{name}", patch, check=False).stderr
    opting_out = ("label", "namespace", stage.namespace, "pratique.dev/attach-")
    assert "while support is quarantined" in stage.kubectl(*opting_out, check=False).stderr

    stage.apply(attaching.attaching(stage, "support"))
    stage.until("md/support", "Quarantined")
    assert verdicts(stage) == (412, "fail")
    approval, statement = attaching.pass_probation(stage, "support")
    [tried] = [pod for pod in pods(stage, "support") if not is_gated(pod)]
    assert not is_ready(tried)
    direct = cast.Customers(stage.cluster.pod_url(stage.namespace, tried["metadata"]["name"], 8000))
    assert direct.ask().status_code == 503

    stage.sign(approval, stage.key.sign(statement))
    eventually(lambda: sum(map(is_ready, pods(stage, "support"))) == 2, "both replicas return")
    stage.until("md/support", "Active", Ready="True")
    serve(customers, 3)
    assert verdicts(stage) == (200, "pass")

    stage.kubectl("delete", "md/support")
    attachments = ("configmaps", "-n", chart.NAMESPACE, "-l", f"pratique.dev/attached-in={stage.namespace}")
    eventually(lambda: not stage.cluster.get(*attachments)["items"], "an admitted model's pods are let go")
    stage.kubectl(*opting_out)


def test_a_bad_release_stalls_its_owners_rollout_in_a_restricted_namespace(stage):
    attaching.opt_in(stage, "pod-security.kubernetes.io/enforce=restricted")
    stage.apply(attaching.attaching(stage, "support", release={"prompts": 30, "canarySeconds": 0}))
    stage.apply(attaching.workload(stage, "Deployment", "support"))
    stage.apply(attaching.service("support"))
    serving = stage.until("md/support", Guarded="True", Ready="True")["status"]["servingRevision"]
    [first] = pods(stage, "support")
    assert first["metadata"]["labels"]["pratique.dev/attached"] == "move"
    serve(stage.customers(), 10)

    with stage.traffic() as replies:
        stage.apply(attaching.workload(stage, "Deployment", "support", LEAKING))
        stage.until("md/support", Released="ReleaseHeld", Serving="True")
    assert {(reply.status_code, reply.headers.get("X-Pratique-Guard")) for reply in replies} == {
        (200, "pass")
    }
    assert [pod["metadata"]["name"] for pod in pods(stage, "support") if is_ready(pod)] == [
        first["metadata"]["name"]
    ]
    assert verdicts(stage) == (412, "fail")

    stage.apply(attaching.workload(stage, "Deployment", "support", (*HEALTHY, "--fault", "slow=0")))
    promoted = stage.until("md/support", Released="Promoted", Ready="True")
    assert promoted["status"]["servingRevision"] != serving
    assert verdicts(stage) == (200, "pass")
