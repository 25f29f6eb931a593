"""Pods as their controllers make them, and as the webhook admits them."""

from copy import deepcopy
from dataclasses import replace as replace_field

from msgspec.structs import replace

from pratique_operator import kinds
from pratique_operator.manifests.common import ProfileKeys
from pratique_operator.workloads.attached.attachment import Attachment
from pratique_operator.workloads.attached.behaviour import revision_of_pod
from pratique_operator.workloads.attached.injection import admitted_server
from tests.reconcile import scene

INSTALLATION = replace_field(scene.INSTALLATION, namespace="pratique-system", has_webhook=True)
RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}
VLLM = {
    "name": "vllm",
    "image": "vllm/vllm-openai:v0.11.0",
    "args": ["--model", "llama", "--port", "8000"],
    "ports": [{"name": "http", "containerPort": 8000}],
}


def model(name="support", port=8000, **attach):
    attach = {"selector": {"matchLabels": {"app": "llama"}}} | attach
    spec = {"profile": "bank", "model": "llama", "replicas": 1, "port": port, "attach": attach}
    return kinds.MODEL_DEPLOYMENT.new({"name": name, "namespace": "bank"}, spec=spec)


def attachment(resource=None, installation=INSTALLATION, **state):
    return replace(Attachment.of(resource or model(), installation, ProfileKeys()), **state)


def pod(*containers, name=None, labels=None, **spec):
    metadata = {"labels": {"app": "llama"} if labels is None else labels} | ({"name": name} if name else {})
    return kinds.POD.new(metadata, spec=deepcopy({"containers": list(containers or [VLLM])} | spec))


def admit(given, to=None, namespace=None):
    return admitted_server(given, to or attachment(), revision_of_pod(given, "llama", {}), namespace or {})


def container(admitted, name):
    spec = admitted["spec"]
    return next(
        each for each in [*spec.get("initContainers", []), *spec["containers"]] if each["name"] == name
    )


def way(admitted):
    return admitted["metadata"]["labels"]["pratique.dev/attached"]
