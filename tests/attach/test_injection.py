import json
from dataclasses import replace

import pytest

from pratique.errors import InputError
from pratique_operator.ledger_service.tokens import grant_for
from pratique_operator.manifests.common import Platform, ProfileKeys
from pratique_operator.manifests.pod import pod_template
from pratique_operator.resources.model_deployment import ModelDeploymentSpec
from pratique_operator.workloads.attached.behaviour import revision_of_pod
from pratique_operator.workloads.attached.injection import admitted_worker
from pratique_operator.workloads.attached.pods import is_gated
from pratique_operator.workloads.attached.takeover import bypass_of, moved
from tests.attach.given import INSTALLATION, RESTRICTED, VLLM, admit, attachment, container, model, pod, way

MESH = {"name": "istio-proxy", "image": "proxyv2"}


def test_the_sidecar_has_every_option_of_an_ordinary_one():
    variable = {"name": "OTEL_EXPORTER_OTLP_ENDPOINT", "value": "http://collector"}
    installation = replace(INSTALLATION, assessor_url="https://assessor", sidecar_env=[variable])
    given = pod(VLLM | {"resources": {"limits": {"nvidia.com/gpu": 1}}})
    spec = ModelDeploymentSpec(profile="bank", model="llama", template={"spec": given["spec"]})
    ordinary = pod_template(
        installation, model(), spec, revision_of_pod(given, "llama", {}), "production", ProfileKeys()
    )
    injected = container(admit(given, attachment(installation=installation)), "pratique")
    assert set(container(ordinary, "pratique")["args"]) - set(injected["args"]) == {"production"}
    assert {"--assessor-url", "--gpus"} <= set(injected["args"])
    assert variable in injected["env"]


def test_a_redirect_leaves_the_servers_command_alone_and_comes_first():
    admitted = admit(pod(initContainers=[{"name": "download", "image": "hub"}]))
    first = admitted["spec"]["initContainers"][0]
    assert (way(admitted), first["args"]) == ("redirect", ["8000"])
    assert first["securityContext"]["capabilities"] == {"drop": ["ALL"], "add": ["NET_ADMIN"]}
    assert container(admitted, "vllm")["args"] == VLLM["args"]


def test_under_pod_security_the_server_is_moved_with_no_privilege():
    admitted = admit(pod(), namespace=RESTRICTED)
    assert way(admitted) == "move"
    assert [each["name"] for each in admitted["spec"]["initContainers"]] == ["pratique"]
    assert "--taken-port 8000" in " ".join(container(admitted, "pratique")["args"])
    assert "http://127.0.0.1:15082" in container(admitted, "pratique")["args"]


@pytest.mark.parametrize(
    ("given", "line"),
    [
        ({"args": ["--port", "8000"]}, ["--host", "127.0.0.1", "--port", "15082"]),
        ({"args": ["--host=0.0.0.0", "--port=8000"]}, ["--host=127.0.0.1", "--port=15082"]),
        ({"args": ["--model", "m"]}, ["--model", "m", "--host", "127.0.0.1", "--port", "15082"]),
        ({"image": "own", "args": ["--http_port=8000", "--max=8000"]}, ["--http_port=15082", "--max=8000"]),
        (
            {"command": ["sh", "-c"], "args": ["vllm serve m \\\n --port 8000 --rpc-port 8000"]},
            ["sh", "-c", "vllm serve m \\\n --host 127.0.0.1 --port 15082 --rpc-port 8000"],
        ),
    ],
)
def test_a_port_option_is_rewritten_however_it_is_spelt(given, line):
    result = moved({"name": "server", "image": "vllm/vllm-openai"} | given, 8000)
    assert result.get("command", []) + result["args"] == line


def test_a_port_in_a_variable_is_moved():
    given = {"image": "own", "args": ["--port", "$(PORT)"], "env": [{"name": "PORT", "value": "8000"}]}
    assert moved(given, 8000)["env"] == [{"name": "PORT", "value": "15082"}]
    assert moved({"image": "ollama/ollama"}, 11434)["env"] == [
        {"name": "OLLAMA_HOST", "value": "127.0.0.1:15082"}
    ]


@pytest.mark.parametrize(
    ("given", "namespace", "cause"),
    [
        (pod(hostNetwork=True), {}, "hostNetwork"),
        (pod(VLLM, {"name": "logs"}), {}, "one of vllm, logs"),
        (pod({"name": "server", "ports": [{"containerPort": 8080}]}), {}, "spec.port is 8000.* 8080"),
        (
            pod({"name": "server", "command": ["sh", "run.sh"], "image": "vllm"}),
            RESTRICTED,
            "cannot be moved",
        ),
        (
            pod(VLLM | {"volumeMounts": [{"name": "pratique-token", "mountPath": "/t"}]}),
            {},
            "belong to the sidecar",
        ),
        (pod(nodeName="gpu-1"), {}, "nodeSelector"),
    ],
)
def test_a_pod_that_cannot_be_guarded_is_refused_with_the_cause(given, namespace, cause):
    with pytest.raises(InputError, match=cause):
        admit(given, namespace=namespace)


def test_beside_a_mesh_the_server_is_moved_and_a_redirect_is_called_bypassed():
    assert way(automatic := admit(pod(VLLM, MESH))) == "move"
    assert bypass_of(automatic, None, 8000) is None
    assert "startupProbe" not in container(automatic, "pratique")
    redirected = admit(pod(VLLM, MESH), attachment(model(takeover="Redirect")))
    assert "container istio-proxy" in bypass_of(redirected, None, 8000)
    late = admit(pod())
    assert bypass_of(late, None, 8000) is None
    late["metadata"]["annotations"]["ambient.istio.io/redirection"] = "enabled"
    assert "ambient" in bypass_of(late, None, 8000)


def test_on_openshift_the_server_is_moved_and_no_user_id_is_set():
    openshift = replace(INSTALLATION, platform=Platform(assigns_users=True))
    admitted = admit(pod(), attachment(installation=openshift))
    assert (way(admitted), "runAsUser" in str(admitted)) == ("move", False)


def test_a_server_that_speaks_tls_keeps_its_port_and_is_tried_through_the_sidecar():
    probe = {"readinessProbe": {"httpGet": {"path": "/health", "port": 8000, "scheme": "HTTPS"}}}
    given = VLLM | probe | {"args": [*VLLM["args"], "--ssl-certfile", "/tls/crt"]}
    admitted = admit(pod(given))
    assert ("TLS" in bypass_of(admitted, None, 8000), is_gated(admitted)) == (True, True)
    assert given.items() <= container(admitted, "vllm").items()
    assert "https://127.0.0.1:8000" in container(admitted, "pratique")["args"]
    assert grant_for("system:serviceaccount:bank:default", admitted, None).role == "sidecar"


def test_an_option_in_a_scripts_comment_is_no_option():
    script = "vllm serve m --port 8000\n  # --ssl-certfile /tls/crt"
    assert way(admit(pod(VLLM | {"command": ["sh", "-c"], "args": [script]}))) == "redirect"


def test_probes_that_istio_has_taken_over_lead_past_the_gate_through_its_agent():
    def through_agent(path):
        return {"httpGet": {"path": path, "port": 15020, "scheme": "HTTP"}, "timeoutSeconds": 4}

    live, ready = "/app-health/vllm/livez", "/app-health/logs/readyz"
    targets = {
        live: {"httpGet": {"path": "/health", "port": 8000}, "timeoutSeconds": 4},
        ready: {"tcpSocket": {"port": 9000}, "timeoutSeconds": 4},
    }
    proxy = MESH | {"restartPolicy": "Always"}
    proxy["env"] = [{"name": "ISTIO_KUBE_APP_PROBERS", "value": json.dumps(targets)}]
    logs = {"name": "logs", "readinessProbe": through_agent(ready)}
    given = pod(VLLM | {"livenessProbe": through_agent(live)}, logs, initContainers=[proxy])
    admitted = admit(given, attachment(model(container="vllm")))

    found = json.loads(container(admitted, "istio-proxy")["env"][0]["value"])
    assert found[live] == {"httpGet": {"path": "/server/get/health", "port": 15081}, "timeoutSeconds": 4}
    assert found[ready] == targets[ready]
    assert found["/app-health/pratique/readyz"]["httpGet"] == {"path": "/readyz", "port": 15081}
    assert found["/app-lifecycle/vllm/prestopz"] == {"httpGet": {"path": "/drain", "port": 15081}}
    assert container(admitted, "vllm")["livenessProbe"] == through_agent(live)
    assert container(admitted, "pratique")["readinessProbe"]["httpGet"]["port"] == 15020


def test_probes_of_the_servers_port_pass_whatever_the_gate_says():
    probes = {
        "livenessProbe": {"httpGet": {"path": "/ping?deep=1", "port": "http"}, "periodSeconds": 7},
        "startupProbe": {"tcpSocket": {"port": 8000}},
    }
    admitted = admit(pod(VLLM | probes))
    server = container(admitted, "vllm")
    assert server["livenessProbe"] == {
        "httpGet": {"path": "/server/get/ping?deep=1", "port": 15081},
        "periodSeconds": 7,
    }
    assert server["startupProbe"] == {"httpGet": {"path": "/server/port", "port": 15081}}
    assert "--probe-path=/ping?deep=1" in container(admitted, "pratique")["args"]


def test_only_the_serving_revision_of_an_admitted_model_starts_by_itself():
    revision = revision_of_pod(pod(), "llama", {})
    states = [{"serving": revision}, {"serving": "other"}, {"serving": revision, "is_held": True}]
    assert [is_gated(admit(pod(), attachment(**state))) for state in states] == [False, True, True]


def test_a_pod_cannot_choose_its_own_lane_and_a_worker_writes_no_evidence():
    labels = {"app": "llama", "pratique.dev/lane": "probation", "pratique.dev/role": "audit"}
    account = "system:serviceaccount:bank:default"
    grant = grant_for(account, admit(pod(labels=labels)), None)
    assert (grant.role, grant.lane) == ("sidecar", "production")
    assert (
        grant_for(account, admitted_worker(pod(labels=labels), attachment(), is_leader_gated=False), None)
        is None
    )


def replica(number, **changes):
    mounts = [
        {"name": "weights", "mountPath": "/models"},
        {"name": f"kube-api-access-{number}", "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"},
    ]
    volumes = [
        {"name": "weights", "persistentVolumeClaim": {"claimName": f"weights-llama-{number}"}},
        {"name": f"kube-api-access-{number}", "projected": {}},
    ]
    env = [{"name": "LWS_LEADER_ADDRESS", "value": f"llama-{number}.llama.bank"}]
    server = VLLM | {"volumeMounts": mounts, "env": env} | changes
    return pod(server, MESH | {"args": [str(number)]}, name=f"llama-{number}", volumes=volumes)


def test_replicas_of_one_template_are_one_revision():
    revisions = [
        revision_of_pod(each, "llama", {})
        for each in (replica(0), replica(1, resources={"limits": {"cpu": 9}}), replica(0, image="vllm:next"))
    ]
    assert revisions[0] == revisions[1] != revisions[2]


def test_servers_that_load_their_model_at_run_time_are_told_apart():
    other = replica(0)
    other["metadata"]["name"] = "qwen-0"
    other["spec"]["volumes"][0]["persistentVolumeClaim"]["claimName"] = "weights-qwen-0"
    given = [(replica(0), "llama"), (other, "llama"), (replica(0), "qwen")]
    assert len({revision_of_pod(*each, {}) for each in given}) == 3


def test_flaggers_copies_of_a_config_map_and_a_secret_are_the_same_revision():
    def revision(suffix, data):
        sources = [{"configMapRef": {"name": f"prompt{suffix}"}}, {"secretRef": {"name": f"hub{suffix}"}}]
        return revision_of_pod(pod(VLLM | {"envFrom": sources}), "llama", {f"prompt{suffix}": data})

    assert revision("", "a") == revision("-primary", "a") != revision("", "b")
