"""The examples and `pratique convert`, against pods as KServe, LeaderWorkerSet and llm-d build them."""

from pathlib import Path

import pytest
import yaml

from pratique.errors import InputError
from pratique_cli.workloads import workload_named
from pratique_operator.convert.attached import convert_attached, is_unguarded_server
from pratique_operator.label_selectors import matches
from pratique_operator.workloads.attached.attachment import claimant
from pratique_operator.workloads.attached.pods import LWS, has_leader
from pratique_operator.workloads.attached.takeover import bypass_of
from tests.attach.given import RESTRICTED, VLLM, admit, attachment, container, pod, way

EXAMPLES = Path(__file__).parents[2] / "examples" / "attach"
KSERVE = {"serving.kserve.io/inferenceservice": "support", "component": "predictor"}
DECODE = {"llm-d.ai/inferenceServing": "true", "llm-d.ai/model": "qwen", "llm-d.ai/role": "decode"}
ROUTER = {
    "name": "routing-proxy",
    "image": "ghcr.io/llm-d/llm-d-routing-sidecar",
    "args": ["--port=8000", "--vllm-port=8200", "--secure-proxy=false"],
    "ports": [{"containerPort": 8000}],
    "restartPolicy": "Always",
}
BEHIND_ROUTER = VLLM | {
    "args": ["--model", "Qwen/Qwen3-32B", "--port", "8200"],
    "ports": [{"containerPort": 8200}],
    "livenessProbe": {"tcpSocket": {"port": 8200}},
}


def example(name):
    *workloads, model = yaml.safe_load_all((EXAMPLES / f"{name}.yaml").read_text())
    model["metadata"]["namespace"] = "bank"
    return *workloads, model


def kserve_pod(*others):
    server = {
        "name": "kserve-container",
        "image": "kserve/huggingfaceserver",
        "args": example("kserve")[0]["spec"]["predictor"]["model"]["args"],
        "readinessProbe": {"tcpSocket": {"port": 8080}},
    }
    return pod(server, *others, labels=KSERVE, initContainers=[{"name": "storage-initializer"}])


def leader_pod():
    template = example("leaderworkerset")[0]["spec"]["leaderWorkerTemplate"]["leaderTemplate"]
    labels = {f"{LWS}/name": "research", f"{LWS}/group-index": "0", f"{LWS}/worker-index": "0"}
    return pod(*template["spec"]["containers"], name="research-0", labels=labels)


def decode_pod():
    return pod(BEHIND_ROUTER, labels=DECODE, initContainers=[ROUTER])


@pytest.mark.parametrize("namespace", [{}, RESTRICTED])
@pytest.mark.parametrize(
    ("name", "given"), [("kserve", kserve_pod()), ("leaderworkerset", leader_pod()), ("llm-d", decode_pod())]
)
def test_each_example_guards_its_pods(name, given, namespace):
    attached = attachment(example(name)[-1])
    assert claimant([attached], given["metadata"]["labels"])
    assert not has_leader(given)
    admitted = admit(given, attached, namespace)
    assert way(admitted) == ("move" if namespace else "redirect")
    bypass = bypass_of(admitted, attached.spec["attach"].get("container"), attached.spec["port"])
    # Moving llm-d's router leaves the server behind it open on a port of its own.
    assert (bypass is not None) == ((name, way(admitted)) == ("llm-d", "move"))
    assert (is_unguarded_server(given), is_unguarded_server(admitted | {"spec": given["spec"]})) == (
        True,
        False,
    )


def test_the_server_behind_llm_ds_router_is_no_way_round():
    admitted = admit(decode_pod(), attachment(example("llm-d")[-1]))
    assert container(admitted, "pratique-redirect")["args"] == ["8000", "8200"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [(["--port=8000"], "TLS"), (["--port=8000", "--secure-proxy=false", "--data-parallel-size=8"], "rank")],
)
def test_llm_ds_router_is_bypassed_with_its_default_tls_or_a_port_for_each_rank(args, cause):
    given = pod(BEHIND_ROUTER, labels=DECODE, initContainers=[ROUTER | {"args": args}])
    assert cause in bypass_of(admit(given, attachment(example("llm-d")[-1])), "vllm", 8000)


def test_only_the_servers_port_is_redirected_in_a_script_that_also_starts_ray():
    admitted = admit(leader_pod(), attachment(example("leaderworkerset")[-1]))
    assert container(admitted, "pratique-redirect")["args"] == ["8000"]


def test_under_knative_the_queue_proxy_is_led_through_the_sidecar():
    assert way(admit(kserve_pod({"name": "queue-proxy"}), attachment(example("kserve")[-1]))) == "move"


@pytest.mark.parametrize("name", ["kserve", "leaderworkerset"])
def test_convert_prints_the_example(name):
    workload, model = example(name)
    assert convert_attached(workload, profile="generic").manifest["spec"] == model["spec"]


def test_convert_attaches_in_front_of_llm_ds_router():
    spec = {"selector": {"matchLabels": DECODE}, "template": decode_pod()}
    found = convert_attached({"kind": "Deployment", "metadata": {"name": "qwen"}, "spec": spec}, profile="p")
    assert (found.manifest["spec"]["port"], found.manifest["spec"]["model"]) == (8000, "Qwen/Qwen3-32B")


def test_convert_leaves_an_llm_inference_services_scheduler_out():
    given = {"kind": "LLMInferenceService", "metadata": {"name": "qwen"}, "spec": {"model": {"name": "Q"}}}
    selector = convert_attached(given, profile="p").manifest["spec"]["attach"]["selector"]
    labels = {"app.kubernetes.io/name": "qwen", "app.kubernetes.io/part-of": "llminferenceservice"}
    assert [
        matches(selector, labels | {"app.kubernetes.io/component": f"llminferenceservice-{part}"})
        for part in ("workload", "workload-leader", "router-scheduler")
    ] == [True, True, False]


@pytest.mark.parametrize("spec", [None, "text", {"template": {"spec": {"containers": []}}}, {"selector": {}}])
def test_a_workload_with_no_template_gets_a_clear_error(spec):
    with pytest.raises(InputError, match="no pod template"):
        convert_attached({"kind": "StatefulSet", "spec": spec}, profile="p")


def test_a_rollout_converts_by_its_own_template_or_names_the_deployment_that_has_it():
    def converted(**spec):
        rollout = {
            "kind": "Rollout",
            "metadata": {"name": "llama"},
            "spec": spec | {"strategy": {"canary": {}}},
        }
        return convert_attached(rollout, profile="p").manifest["spec"]

    selector = {"matchLabels": {"app": "llama"}}
    assert converted(selector=selector, template=pod())["attach"] == {"selector": selector}
    with pytest.raises(InputError, match="convert deployment/base with --attach"):
        converted(workloadRef={"apiVersion": "apps/v1", "kind": "Deployment", "name": "base"})


def test_an_inference_services_own_container_keeps_its_name_for_the_model_and_its_port():
    given = {
        "kind": "InferenceService",
        "metadata": {"name": "x"},
        "spec": {"predictor": {"containers": [VLLM]}},
    }
    spec = convert_attached(given, profile="p").manifest["spec"]
    assert (spec["model"], spec["port"]) == ("llama", 8000)


def test_an_inference_services_workers_get_no_sidecar():
    workload = example("kserve")[0]
    workload["spec"]["predictor"]["workerSpec"] = {}
    workload["metadata"]["namespace"] = "bank"
    attached = attachment(convert_attached(workload, profile="p").manifest)
    worker = pod({"name": "worker-container"}, labels=KSERVE | {"app": "isvc.support-predictor-worker"})
    assert (attached.is_worker(worker), attached.is_worker(kserve_pod())) == (True, False)


def test_kinds_are_spelt_as_for_kubectl():
    found = [
        workload_named(f"{kind}/x").kind.name for kind in ("sts", "statefulsets.apps", "LeaderWorkerSet")
    ]
    assert found == ["StatefulSet", "StatefulSet", "LeaderWorkerSet"]


def test_routers_and_other_programs_are_not_taken_for_servers():
    images = ("lmcache/lmstack-router", "vllm/vllm-router", "ghcr.io/ollama-webui/ollama-webui", "nginx")
    assert not any(is_unguarded_server(pod({"name": "main", "image": image})) for image in images)
