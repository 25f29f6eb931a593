"""What follows from a survey. No I/O."""

import re
from typing import NamedTuple

from pratique_operator import kinds, names
from pratique_operator.doctor import network
from pratique_operator.doctor.survey import Advice, Home, Survey
from pratique_operator.kinds import Object, dig
from pratique_operator.manifests.gpus import GKE_DRIVER, GPU
from pratique_operator.manifests.model import AMBIENT_PORT, isolates
from pratique_operator.manifests.resources import is_guaranteed

OLDEST_KUBERNETES = (1, 30)
_EXPORTER = (
    "Run dcgm-exporter with DCGM_EXPORTER_INTERVAL=1000 and DCGM_EXPORTER_KUBERNETES=true, behind a Service "
    "with internalTrafficPolicy: Local, and set gpus.exporterUrl to it."
)


class Problem(NamedTuple):
    subject: str
    found: str
    change: str


def problems_in(survey: Survey) -> list[Problem]:
    general = (
        *_cluster(survey),
        *_installation(survey),
        *_metering(survey),
        *network.of_installation(survey),
    )
    problems = [Problem("cluster", *each) for each in general]
    for home in survey.homes:
        for model in home.models:
            subject = names.ledger_name(model["metadata"]["namespace"], model["metadata"]["name"])
            label = model["metadata"]["name"]
            pods = [pod for pod in home.pods if dig(pod, "metadata", "labels", names.MODEL_LABEL) == label]
            advice = (
                *_containers(survey, home, model, pods),
                *_status(home, model, pods),
                *_pods(home, pods),
                *network.of_model(survey, home, model, pods),
            )
            problems += [Problem(subject, *each) for each in dict.fromkeys(advice)]
    return problems


def _cluster(survey: Survey) -> Advice:
    if tuple(map(int, re.findall(r"\d+", survey.version)[:2])) < OLDEST_KUBERNETES:
        yield f"Kubernetes is {survey.version}.", "Upgrade it to 1.30 or later."
    if kinds.GROUP not in survey.groups:
        yield "Pratique's CRDs are missing.", "Install the chart."
    elif survey.platform is None and f"deployments in {survey.installed_in}" not in survey.unread:
        yield (
            f"There is no operator in {survey.installed_in}.",
            "Install the chart, or set PRATIQUE_NAMESPACE to its namespace.",
        )


def _installation(survey: Survey) -> Advice:
    for each in survey.deployments:
        name = each["metadata"]["name"]
        if name.startswith("pratique-") and not dig(each, "status", "availableReplicas"):
            yield (
                f"{name} has no ready pod.",
                f"See `kubectl describe deploy/{name} -n {survey.installed_in}`.",
            )
    for each in survey.bindings:
        if any(subject["name"] == "system:authenticated" for subject in dig(each, "subjects", default=[])):
            yield (
                f"The RoleBinding {each['metadata']['name']} is open to everyone who can log in.",
                "Upgrade the chart, and list only your own groups in ledger.proxyGroups.",
            )
    for each in survey.claims:
        options = dig(each, "metadata", "annotations", "argocd.argoproj.io/sync-options", default="")
        if each["metadata"]["name"] == "pratique-ledger" and "Prune=false" not in options:
            yield (
                "Argo CD could prune the ledger's volume.",
                "Upgrade the chart before you move to PostgreSQL.",
            )
    if "security.openshift.io" in survey.groups and survey.platform and not survey.platform.assigns_users:
        yield (
            "This is OpenShift, and the chart was rendered with fixed user ids.",
            "Render it with --api-versions security.openshift.io/v1.",
        )


def _metering(survey: Survey) -> Advice:
    if (platform := survey.platform) is None:
        return
    has_gpus = any(dig(node, "status", "capacity", GPU, default="0") != "0" for node in survey.nodes)
    if platform.exposes_all_gpus:
        yield "Sidecars can use every GPU on their nodes.", "Set gpus.exporterUrl, and unset gpus.exposeAll."
    elif has_gpus and not platform.dcgm_url:
        yield "GPUs from NVIDIA's device plugin are not metered.", _EXPORTER


def _containers(survey: Survey, home: Home, model: Object, pods: list[Object]) -> Advice:
    pod: Object = dig(model, "spec", "template", "spec") or next((each["spec"] for each in pods), {})
    containers = [
        each
        for part in ("initContainers", "containers")
        for each in _objects(pod, part)
        if str(each.get("name")).partition("-")[0] != names.SIDECAR
    ]
    if "-gke." in survey.version:
        for each in containers:
            if dig(each, "resources", "limits", GPU) and "vllm" in str(each) and GKE_DRIVER not in str(each):
                yield "vLLM may not find GKE's driver.", f"Put {GKE_DRIVER} first in its LD_LIBRARY_PATH."
    if (own := dig(model, "spec", "sidecar", "resources")) is not None:
        sidecar = {"name": "spec.sidecar", "resources": own}
        if is_guaranteed(containers) and not is_guaranteed([sidecar]):
            yield (
                "spec.sidecar.resources costs its pods their Guaranteed class.",
                "Make its requests equal its limits.",
            )
        containers.append(sidecar)
    # A LimitRange may fill the limit in, and then there are pods.
    has_quota = any("limits.cpu" in dig(quota, "spec", "hard", default={}) for quota in home.quotas)
    if has_quota and not dig(model, "status", "readyReplicas"):
        for each in containers:
            if dig(each, "resources", "limits", "cpu") is None:
                yield f"A quota covers limits.cpu, and {each.get('name')} has none.", "Give it a CPU limit."


def _status(home: Home, model: Object, pods: list[Object]) -> Advice:
    conditions = {each["type"]: each for each in dig(model, "status", "conditions", default=[])}
    faults = {name: each["message"] for name, each in conditions.items() if each["status"] == "False"}
    is_meant_to_run = dig(model, "status", "phase") in (None, "Active") and model["spec"].get("replicas")
    if "Guarded" in faults:
        yield f"Not all of its pods are guarded ({conditions['Guarded']['reason']}).", faults["Guarded"]
    elif "Ready" in faults and is_meant_to_run:
        yield f"It is not ready: {faults['Ready']}", "See `kubectl describe` of it and of its pods."
    resources = str([each.get("resources") for pod in pods for each in pod["spec"]["containers"]])
    is_wanted = dig(model, "spec", "sidecar", "meterGpus", default=True)
    if "GpuMetered" in faults and is_wanted and re.search(r"nvidia\.com/|claims", resources):
        change = _EXPORTER if "dcgm-exporter" in faults["GpuMetered"] else "See docs/gpus.md."
        yield f"Its GPUs are not metered: {faults['GpuMetered']}", change
    if "ModelPortClosed" in faults and _is_ambient(home):
        yield (
            "Istio's tunnel leads past the NetworkPolicy to the model server's own port.",
            "Bind the server to 127.0.0.1.",
        )


def _pods(home: Home, pods: list[Object]) -> Advice:
    for pod in pods:
        spec, labels = pod["spec"], pod["metadata"]["labels"]
        is_own = names.ATTACHED_LABEL not in labels
        if any(each["name"] == "istio-proxy" for each in spec["containers"]):
            yield (
                "Istio's proxy is not a native sidecar, so it starts too late and never ends.",
                'Use Istio 1.24 or later, and annotate the pods sidecar.istio.io/nativeSidecar: "true".',
            )
        states = [
            *_objects(pod, "status", "initContainerStatuses"),
            *_objects(pod, "status", "containerStatuses"),
        ]
        for each in states:
            if dig(each, "state", "waiting", "reason") in ("ErrImagePull", "ImagePullBackOff"):
                yield (
                    f"The image {each['image']} cannot be pulled.",
                    "Check its name, and that this namespace has the Secrets in image.pullSecrets.",
                )
        if spec.get("enableServiceLinks", True) and labels[names.MODEL_LABEL] == "vllm" and is_own:
            yield "The Service vllm sets VLLM_PORT, which crashes vLLM.", "Set enableServiceLinks: false."
        policies = [policy for policy in home.policies if isolates(policy, labels)]
        if policies and _is_ambient(home) and not any(_allows(policy, AMBIENT_PORT) for policy in policies):
            yield "A NetworkPolicy shuts out Istio's ambient traffic.", f"Allow port {AMBIENT_PORT} in it."


def _is_ambient(home: Home) -> bool:
    return home.labels.get("istio.io/dataplane-mode") == "ambient"


def _allows(policy: Object, port: int) -> bool:
    def covers(entry: Object) -> bool:
        first = entry.get("port", port)
        return isinstance(first, int) and first <= port <= entry.get("endPort", first)

    # A rule that lists only addresses is for the kubelet's probes, or for clients outside the mesh.
    rules = [
        rule
        for rule in _objects(policy, "spec", "ingress")
        if rule.get("ports") or not all("ipBlock" in each for each in rule.get("from") or [{}])
    ]
    return any(covers(entry) for rule in rules for entry in rule.get("ports") or [{}])


def _objects(of: Object, *path: str) -> list[Object]:
    found = dig(of, *path)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []
