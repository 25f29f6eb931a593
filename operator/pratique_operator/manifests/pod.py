"""The user's pod template with the sidecar added."""

import re
from copy import deepcopy

from pratique.addresses import EVERY_ADDRESS
from pratique.records.base import Lane
from pratique_operator import names
from pratique_operator.kinds import Object, dig
from pratique_operator.manifests.common import (
    CONFIG_DIR,
    MESH_ANNOTATIONS,
    Installation,
    PratiqueContainer,
    ProfileKeys,
    selector,
)
from pratique_operator.manifests.gpus import NO_DEVICES, Devices, gpu_access
from pratique_operator.manifests.resources import for_workers, in_class_of
from pratique_operator.resources.model_deployment import ModelDeploymentSpec
from pratique_operator.server_key import default_server_key
from pratique_operator.template import containers_of

GRACE_SECONDS = 120
_SERVICE_VARIABLE = re.compile(r"_SERVICE_(HOST|PORT)|_PORT_\d+_TCP")


def _probe(path: str, period: int, failures: int) -> Object:
    return {
        "httpGet": {"path": path, "port": names.ADMIN_PORT},
        "periodSeconds": period,
        "timeoutSeconds": 3,
        "failureThreshold": failures,
    }


PORTS = [
    {"name": "pratique", "containerPort": names.SIDECAR_PORT},
    {"name": "pratique-admin", "containerPort": names.ADMIN_PORT},
]
PROBES: Object = {
    "startupProbe": _probe("/livez", period=1, failures=120),
    "readinessProbe": _probe("/readyz", period=2, failures=3),
    "livenessProbe": _probe("/livez", period=10, failures=6),
}


def _labels(name: str, spec: ModelDeploymentSpec, lane: Lane) -> dict[str, str]:
    """A probation pod drops the user's labels, or their own Services would send it production traffic."""
    own = dig(spec.template, "metadata", "labels") if lane == "production" else None
    return (own if isinstance(own, dict) else {}) | selector(name, lane) | {names.LANE_LABEL: lane}


def _guard_host_ports(pod: Object, port: int, lane: Lane) -> None:
    """A port of the node that led to the model now leads to its sidecar. Any other is closed.

    It is declared by the first container, since the kubelet ignores those of a native sidecar.
    """
    to_model = []
    for container in containers_of(pod):
        for each in container.get("ports") or []:
            host = {key: each.pop(key) for key in ("hostPort", "hostIP") if key in each}
            if host.get("hostPort") and each.get("containerPort") in (port, names.SIDECAR_PORT):
                to_model.append(host | {"containerPort": names.SIDECAR_PORT})
    if to_model and lane == "production":
        first = pod["containers"][0]
        others = (
            each for each in first.get("ports") or [] if each.get("containerPort") != names.SIDECAR_PORT
        )
        first["ports"] = [*others, to_model[0]]


def pod_template(
    installation: Installation,
    owner: Object,
    spec: ModelDeploymentSpec,
    revision: str,
    lane: Lane,
    keys: ProfileKeys,
    devices: Devices = NO_DEVICES,
) -> Object:
    name = owner["metadata"]["name"]
    program = PratiqueContainer(installation, "sidecar", owner["metadata"]["namespace"], name)
    pod: Object = deepcopy(spec.template["spec"]) if spec.template else {"containers": []}
    if not spec.attach:  # In an attached pod, the sidecar answers on the model's own port.
        _guard_host_ports(pod, spec.port, lane)
    gpus = gpu_access(installation, program, pod, devices, wanted=spec.sidecar.meter_gpus)
    program.options(
        revision=revision,
        lane=lane,
        host=EVERY_ADDRESS,
        port=names.SIDECAR_PORT,
        admin_port=names.ADMIN_PORT,
        workers=workers if (workers := spec.sidecar.workers) > 1 else None,
        upstream=spec.external.url if spec.external else f"http://127.0.0.1:{spec.port}",
        upstream_key_file=program.key_file(
            "upstream-key", spec.external.secret_ref if spec.external else None
        ),
        server_key_file=program.key_file("server-key", spec.server_key_ref or default_server_key(pod)),
        judge_key_file=program.key_file("judge-key", keys.judge, optional=True),
        classifier_key_dir=program.key_dir("classifier-keys", keys.classifiers),
        gpus=gpus.option,
        config_dir=CONFIG_DIR,
        spool_dir=program.mount("spool", {"emptyDir": {"sizeLimit": "300Mi"}}, writable=True),
    )
    if installation.assessor_url:
        program.options(
            assessor_url=installation.assessor_url,
            assessor_ca=f"{CONFIG_DIR}/{names.ASSESSOR_CA_FILE}",
            assessor_token_file=program.token_file("assessor-token", names.ASSESSOR),
        )
    sidecar = program.container(
        env=gpus.env,
        resources=in_class_of(pod, for_workers(workers)),
        ports=deepcopy(PORTS),
        **deepcopy(PROBES),
    )
    if spec.sidecar.resources is not None:
        sidecar["resources"] = spec.sidecar.resources
    if gpus.claims:
        sidecar["resources"] = sidecar["resources"] | {"claims": gpus.claims}

    if spec.template is None:
        pod = {"containers": [sidecar], "automountServiceAccountToken": False}
    else:
        pod["initContainers"] = [
            *gpus.first_containers,
            *dig(pod, "initContainers", default=[]),
            sidecar | {"restartPolicy": "Always"},
        ]
    for container in pod["containers"]:
        # The kubelet stops the model server only once the sidecar has no request left.
        drain = {"preStop": {"httpGet": {"path": "/drain", "port": names.ADMIN_PORT}}}
        container["lifecycle"] = drain | dig(container, "lifecycle", default={})
    pod["volumes"] = [*dig(pod, "volumes", default=[]), *program.volumes]
    pod.setdefault("terminationGracePeriodSeconds", GRACE_SECONDS)
    # A Service named vllm would set VLLM_PORT to a URL, on which vLLM crashes.
    pod.setdefault("enableServiceLinks", bool(_SERVICE_VARIABLE.search(str(spec.template))))
    labels = _labels(name, spec, lane) | {names.REVISION_LABEL: revision}
    annotations = dig(spec.template, "metadata", "annotations", default={})
    if isinstance(annotations, dict):
        annotations = MESH_ANNOTATIONS | annotations
    return {
        "metadata": {"labels": labels, "annotations": annotations},
        "spec": installation.platform.pulling(pod),
    }
