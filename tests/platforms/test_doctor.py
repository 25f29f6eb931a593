import json

import certifi
import pytest

from pratique.sidecar.relay.upstream import CANNOT_CONNECT
from pratique_operator.doctor.checks import problems_in
from pratique_operator.doctor.survey import Home, Survey
from pratique_operator.manifests.model import network_policy
from tests.platforms.rendered import render

AMBIENT = {"istio.io/dataplane-mode": "ambient"}
VLLM = {"name": "s", "image": "vllm/vllm-openai", "resources": {"limits": {"nvidia.com/gpu": 1}}}
QUOTA = {"spec": {"hard": {"limits.cpu": "8"}}}
CLOSED = {"spec": {"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"ports": [{"port": 15080}]}]}}


def model(*unmet, **spec):
    return {
        "apiVersion": "pratique.dev/v1alpha1",
        "kind": "ModelDeployment",
        "metadata": {"name": "vllm", "namespace": "bank", "uid": "u"},
        "spec": {"replicas": 1, "template": {"spec": {"containers": [VLLM]}}} | spec,
        "status": {
            "conditions": [
                {"type": each, "status": "False", "reason": "Cause", "message": "why"} for each in unmet
            ]
        },
    }


def pod(status=None, **spec):
    labels = {"pratique.dev/model": "vllm", "pratique.dev/role": "production"}
    usual = {"containers": [VLLM], "enableServiceLinks": False}
    return {"metadata": {"name": "p", "labels": labels}, "spec": usual | spec, "status": status}


@pytest.fixture(scope="module")
def found():
    objects = render()

    def of_kind(wanted):
        return [
            each | {"status": {"availableReplicas": 1}}
            for (kind, _), each in objects.items()
            if kind == wanted
        ]

    def problems(home=(), **changes):
        usual = {"models": [model()], "pods": [pod()], "policies": [network_policy(model(), "production")]}
        given = {
            "version": "v1.34.1",
            "groups": {"pratique.dev"},
            "installed_in": "pratique-system",
            "deployments": of_kind("Deployment"),
            "bindings": of_kind("RoleBinding"),
            "claims": of_kind("PersistentVolumeClaim"),
            "homes": [Home(**usual | dict(home))],
        }
        return [f"{each.found} {each.change}" for each in problems_in(Survey(**given | changes))]

    return problems


def test_the_charts_and_the_operators_own_objects_pass(found):
    assert found() == found({"labels": AMBIENT}) == []
    assert found(deployments=[], unread=["deployments in pratique-system"]) == []


PULLING = {"initContainerStatuses": [{"image": "p", "state": {"waiting": {"reason": "ErrImagePull"}}}]}
HOSTED = model(external={"url": "https://api.example.com/v1"})
GPU_NODE = {"status": {"capacity": {"nvidia.com/gpu": "8"}}}
IPV6_NODE = {"status": {"addresses": [{"type": "InternalIP", "address": "fd00::1"}]}}
FIXED = {"name": "s", "resources": {"limits": {"cpu": 1, "memory": "1Gi"}}}
LOOSE = model(template={"spec": {"containers": [FIXED]}}, sidecar={"resources": {"requests": {"cpu": 1}}})
EVERYONE = {"metadata": {"name": "proxy"}, "subjects": [{"name": "system:authenticated"}]}


def operator(proxy=None, **platform):
    variables = {"HTTPS_PROXY": proxy, "NO_PROXY": "localhost,.svc"} if proxy else {}
    env = [{"name": name, "value": value} for name, value in variables.items()]
    args = [f"--sidecar-env={json.dumps(env)}", f"--platform={json.dumps(platform)}"]
    spec = {"template": {"spec": {"containers": [{"args": args}]}}}
    found = {"metadata": {"name": "pratique-operator"}, "spec": spec, "status": {"availableReplicas": 1}}
    return {"deployments": [found]}


def failing(cause):
    return {"home": {"models": [HOSTED], "logs": {"p": f"12:00 ERROR {CANNOT_CONNECT}: {cause}\n"}}}


def test_a_sound_proxy_and_authority_pass(found):
    settings = operator(
        "http://proxy:3128", trusted_ca=certifi.contents(), dcgm_url="http://[$(NODE_IP)]:9400"
    )
    assert found({"models": [HOSTED]}, nodes=[GPU_NODE, IPV6_NODE], **settings) == []


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"version": "v1.29.3-eks-1"}, "1.30"),
        ({"version": "v1.33.1-gke.100"}, "LD_LIBRARY_PATH"),
        ({"groups": set()}, "CRDs"),
        ({"groups": {"pratique.dev", "security.openshift.io"}}, "--api-versions"),
        ({"deployments": []}, "PRATIQUE_NAMESPACE"),
        ({"bindings": [EVERYONE]}, "proxyGroups"),
        ({"claims": [{"metadata": {"name": "pratique-ledger"}}]}, "prune"),
        ({"home": {"quotas": [QUOTA]}}, "CPU limit"),
        ({"home": {"models": [model("GpuMetered")]}}, "not metered: why"),
        ({"home": {"models": [model("Ready")]}}, "not ready: why"),
        ({"home": {"models": [model("ModelPortClosed")], "labels": AMBIENT}}, "127.0.0.1"),
        ({"home": {"policies": [CLOSED], "labels": AMBIENT}}, "15008"),
        ({"home": {"pods": [pod(containers=[{"name": "istio-proxy"}])] * 2}}, "nativeSidecar"),
        ({"home": {"pods": [pod(enableServiceLinks=True)]}}, "VLLM_PORT"),
        ({"home": {"pods": [pod(PULLING)]}}, "pullSecrets"),
        ({"home": {"models": [model("Ready", "Guarded")]}}, "guarded (Cause). why"),
        ({"home": {"models": [LOOSE]}}, "Guaranteed"),
        ({"nodes": [GPU_NODE]}, "DCGM_EXPORTER_INTERVAL"),
        (operator("proxy:3128"), "http://HOST:PORT"),
        (operator("http://me:secret@proxy:3128"), "password"),
        (
            operator("http://p") | {"home": {"models": [model(external={"url": "http://10.1.2.3"})]}},
            "noProxy",
        ),
        (operator(trusted_ca="ca.pem"), "--set-file"),
        (failing("certificate verify failed"), "egress.caBundle"),
        (failing("the proxy answered 403"), "403 Check egress.proxy"),
        (operator("http://10.0.0.1:3128") | {"nodes": [IPV6_NODE]}, "only IPv6"),
        (operator(dcgm_url="http://$(NODE_IP):9400") | {"nodes": [IPV6_NODE]}, "brackets"),
        ({"home": {"pods": [pod(containers=[{"name": "s", "args": ["--host", "::1"]}])]}}, "::1 alone"),
    ],
)
def test_each_fault_is_named_once_with_its_remedy(found, changes, advice):
    [problem] = found(**changes)
    assert advice in problem
