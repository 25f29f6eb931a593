from copy import deepcopy
from dataclasses import replace
from types import SimpleNamespace

import pytest

from pratique.profile.judge import SecretRef
from pratique_operator.kinds import dig
from pratique_operator.manifests.common import ProfileKeys, profile_keys
from pratique_operator.manifests.model import isolates
from pratique_operator.manifests.pod import pod_template
from pratique_operator.resources.model_deployment import ModelDeploymentSpec
from pratique_operator.template import fault_in, revision_of
from tests.reconcile.scene import INSTALLATION

OWNER = {"metadata": {"name": "support", "namespace": "bank"}}
SERVER = {"name": "vllm", "image": "vllm:1", "args": ["--model", "llama"]}


def spec(server=(), labels=None, sidecar=(), **pod):
    template = {"metadata": {"labels": labels}, "spec": {"containers": [SERVER | dict(server)], **pod}}
    return ModelDeploymentSpec(
        profile="bank", model="llama", template=deepcopy(template), sidecar=dict(sidecar)
    )


def built(given, lane="production"):
    return pod_template(INSTALLATION, OWNER, given, "r1", lane, ProfileKeys())


def gpu_option(given):
    args = built(given)["spec"]["initContainers"][-1]["args"]
    return args[args.index("--gpus") + 1] if "--gpus" in args else None


@pytest.mark.parametrize(
    ("changed", "is_new"),
    [
        (spec({"image": "vllm:2"}), True),
        (spec({"args": ["--model", "other"]}), True),
        (spec({"env": [{"name": "TEMPERATURE", "value": "2"}]}), True),
        (spec(volumes=[{"name": "weights", "persistentVolumeClaim": {"claimName": "new"}}]), True),
        (spec(initContainers=[{"name": "fetch", "image": "curl"}]), True),
        (spec().model_copy(update={"model": "other"}), True),
        (spec({"name": "renamed", "env": [], "resources": {"limits": {"cpu": 1}}}), False),
        (spec(nodeSelector={"gpu": "yes"}, labels={"team": "cards"}), False),
        (spec().model_copy(update={"replicas": 9, "profile": "lax", "port": 9000}), False),
    ],
)
def test_the_revision_is_what_decides_the_models_behaviour(changed, is_new):
    assert (revision_of(changed, {}) != revision_of(spec(), {})) == is_new


@pytest.mark.parametrize(("lane", "wanted"), [("production", [(15080, 80)]), ("probation", [])])
def test_a_port_of_the_node_leads_to_the_production_sidecar_or_nowhere(lane, wanted):
    ports = [{"containerPort": 8000, "hostPort": 80}, {"containerPort": 8001, "hostPort": 81}]
    pod = built(spec({"ports": ports}), lane)["spec"]
    found = [port for each in pod["containers"] for port in each["ports"] if "hostPort" in port]
    assert [(each["containerPort"], each["hostPort"]) for each in found] == wanted


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        (spec({"volumeMounts": [{"name": "pratique-token", "mountPath": "/t"}]}), "belong to the sidecar"),
        (spec({"name": "pratique"}), "belong to the sidecar"),
        (spec(shareProcessNamespace=True), "shareProcessNamespace"),
        (spec(hostNetwork=True), "hostNetwork"),
        (
            spec(
                volumes=[
                    {
                        "name": "t",
                        "projected": {"sources": [{"serviceAccountToken": {"audience": "pratique-ledger"}}]},
                    }
                ]
            ),
            "only the sidecar",
        ),
        (spec(volumes="none"), "volumes"),
        (spec({"lifecycle": "none"}), "lifecycle"),
        (spec({"resources": {"claims": ["gpu"]}}), "claims"),
        (spec(initContainers=[{"image": "curl"}]), "initContainers.0.name"),
    ],
)
def test_a_template_that_could_reach_the_token_or_is_malformed_is_refused(given, fault):
    assert fault in fault_in(given.template)


def test_a_probation_pod_has_no_label_by_which_a_users_service_would_find_it():
    given = spec(labels={"app": "support", "pratique.dev/model": "another"})
    production, probation = (built(given, lane)["metadata"]["labels"] for lane in ("production", "probation"))
    assert (production["app"], production["pratique.dev/model"]) == ("support", "support")
    assert "app" not in probation


@pytest.mark.parametrize(
    ("given", "why"),
    [
        (spec({"resources": {"limits": {"nvidia.com/mig-1g.10gb": 1}}}), "MIG"),
        (spec({"resources": {"limits": {"nvidia.com/gpu.shared": 1}}}), "shared"),
        (
            spec(
                {"resources": {"claims": [{"name": "g"}]}},
                resourceClaims=[{"name": "g", "resourceClaimName": "all-gpus"}],
            ),
            "shared",
        ),
        (spec({"resources": {"limits": {"nvidia.com/gpu": 1}}}, sidecar={"meterGpus": False}), "meterGpus"),
    ],
)
def test_gpus_that_cannot_be_metered_say_why(given, why):
    assert gpu_option(given).startswith("none:")
    assert why in gpu_option(given)


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ({}, True),
        ({"matchLabels": {"team": "cards"}}, True),
        ({"matchLabels": {"team": "loans"}}, False),
        ({"matchExpressions": [{"key": "team", "operator": "In", "values": ["cards"]}]}, True),
        ({"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["cards"]}]}, False),
        ({"matchExpressions": [{"key": "tier", "operator": "NotIn", "values": ["web"]}]}, True),
        ({"matchExpressions": [{"key": "tier", "operator": "Exists"}]}, False),
        ({"matchExpressions": [{"key": "tier", "operator": "DoesNotExist"}]}, True),
    ],
)
def test_network_policies_select_as_kubernetes_does(selector, expected):
    assert (
        isolates({"spec": {"podSelector": selector, "policyTypes": ["Ingress"]}}, {"team": "cards"})
        == expected
    )
    assert not isolates({"spec": {"podSelector": selector, "policyTypes": ["Egress"]}}, {"team": "cards"})


def test_only_the_sidecar_gets_the_assessors_token_and_the_classifiers_keys():
    classifiers = [{"name": "harm", "secretRef": {"name": "openai"}}, {"name": "keyless"}]
    keys = profile_keys(SimpleNamespace(profile={"classifiers": classifiers}))
    installation = replace(INSTALLATION, assessor_url="https://assessor")
    pod = pod_template(installation, OWNER, spec(), "r1", "production", keys)["spec"]
    sources = {each["name"]: each["projected"]["sources"] for each in pod["volumes"] if "projected" in each}
    assert sources["pratique-assessor-token"][0]["serviceAccountToken"]["audience"] == "pratique-assessor"
    assert sources["pratique-classifier-keys"] == [
        {"secret": {"name": "openai", "items": [{"key": "api-key", "path": "harm"}], "optional": True}}
    ]
    assert "volumeMounts" not in pod["containers"][0]
    assert "--assessor-url" not in built(spec())["spec"]["initContainers"][-1]["args"]


def from_secret(variable, **more):
    return {"env": [{"name": variable, "valueFrom": {"secretKeyRef": {"name": "own", "key": "k", **more}}}]}


@pytest.mark.parametrize(
    ("given", "secret"),
    [
        (spec(from_secret("VLLM_API_KEY")), "own"),
        (spec(from_secret("KEY") | {"args": ["--api-key=$(KEY)"]}), "own"),
        (spec(from_secret("KEY") | {"command": ["sh", "-c", 'serve --api-key "${KEY}"']}), "own"),
        (spec(containers=[{"name": "proxy"}, SERVER | from_secret("LLAMA_API_KEY")]), "own"),
        (
            spec(containers=[SERVER, {"name": "agent", "args": ["--api-key", "$(K)"]} | from_secret("K")]),
            None,
        ),
        (spec(from_secret("HF_TOKEN")), None),
        (spec(from_secret("VLLM_API_KEY", optional=True)), None),
        (spec({"env": [3, {"name": "VLLM_API_KEY", "valueFrom": {"secretKeyRef": "own"}}]}), None),
    ],
)
def test_the_sidecar_gets_the_key_that_the_template_gives_its_server(given, secret):
    def mounted(spec):
        volumes = {each["name"]: each for each in built(spec)["spec"]["volumes"]}
        return dig(volumes, "pratique-server-key", "secret", "secretName")

    named = given.model_copy(update={"server_key_ref": SecretRef(name="named")})
    assert (mounted(given), mounted(named)) == (secret, "named")
