"""Lets the sidecar meter the pod's own GPUs, without taking another or reaching its neighbours'."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pratique_operator import names
from pratique_operator.kinds import Object, dig
from pratique_operator.manifests.common import Installation, PratiqueContainer
from pratique_operator.manifests.resources import for_setup
from pratique_operator.resources.model_deployment import ModelDeploymentSpec

GPU = "nvidia.com/gpu"
GKE_DRIVER = "/usr/local/nvidia/lib64"
_NVML = [
    {"name": "NVIDIA_DRIVER_CAPABILITIES", "value": "utility"},
    {"name": "LD_LIBRARY_PATH", "value": GKE_DRIVER},
]
GPU_DRIVER = "gpu.nvidia.com"
"""NVIDIA's driver for resource claims, and its device class for whole GPUs."""
_NO_WHOLE_GPU = re.compile(r"""type\s*==\s*['"](?:mig|vfio)""")


class Devices(NamedTuple):
    """What the cluster says of a pod's resource claims, since the pod does not show their device classes."""

    templates: Sequence[Object] = ()
    classes: Sequence[Object] = ()
    shared: Sequence[Object] = ()
    """The running sidecar's claims. They stand while a template is replaced, so that no pod restarts."""

    def gpu_claims(self, claim: Object, template_name: str | None) -> list[Object]:
        """Returns the parts of a container's claim that give GPUs, and not a network card beside them."""
        template = next((each for each in self.templates if each["metadata"]["name"] == template_name), None)
        if template is None:
            return [each for each in self.shared if each["name"] == claim.get("name")]
        requests = dig(template, "spec", "spec", "devices", "requests", default=[])
        used = [each for each in requests if claim.get("request") in (None, each["name"])]
        gpus = [
            each for each in used if all(map(self._is_gpu, each.get("firstAvailable") or [each["exactly"]]))
        ]
        if gpus and gpus == used:
            return [claim]
        return [{"name": claim["name"], "request": each["name"]} for each in gpus]

    def _is_gpu(self, request: Object) -> bool:
        name = request["deviceClassName"]
        selectors = str([each["spec"] for each in self.classes if each["metadata"]["name"] == name])
        return name == GPU_DRIVER or (GPU_DRIVER in selectors and not _NO_WHOLE_GPU.search(selectors))


NO_DEVICES = Devices()


def claim_templates_in(pod: Object) -> list[str]:
    sources = dig(pod, "resourceClaims", default=[])
    return [name for each in sources if isinstance(name := each.get("resourceClaimTemplateName"), str)]


class GpuAccess(NamedTuple):
    option: str | None
    """The sidecar's `--gpus`."""
    claims: list[Object] = []
    env: list[Object] = []
    first_containers: list[Object] = []


def _unmetered(why: str) -> GpuAccess:
    return GpuAccess(f"none:{why}")


def gpu_access(
    installation: Installation, program: PratiqueContainer, pod: Object, devices: Devices, *, wanted: bool
) -> GpuAccess:
    inits = dig(pod, "initContainers", default=[])
    servers = [*pod["containers"], *(init for init in inits if init.get("restartPolicy") == "Always")]
    claims = [claim for server in servers for claim in dig(server, "resources", "claims", default=[])]
    limits = {name for server in servers for name in dig(server, "resources", "limits", default={})}
    count, platform = sum(map(_gpus, servers)), installation.platform
    if not wanted:
        return _unmetered("spec.sidecar.meterGpus is false")
    if any(name.startswith("nvidia.com/mig-") for name in limits):
        return _unmetered("MIG slices have no energy figure of their own")
    if f"{GPU}.shared" in limits:
        return _unmetered("the GPU is shared")
    if not count:
        return _through_claims(pod, claims, devices) if claims else GpuAccess(None)
    if platform.exposes_all_gpus:
        if any(_gpus(init) > count for init in inits):
            return _unmetered(
                "an init container takes more GPUs than the model, so the model's cannot be identified"
            )
        return _through_every_gpu(installation, program, pod, count)
    if platform.dcgm_url:
        return _through_exporter(platform.dcgm_url)
    return _unmetered(
        "the device plugin's GPUs are read from dcgm-exporter: run it, and set the chart's gpus.exporterUrl"
    )


def _through_claims(pod: Object, claims: list[Object], devices: Devices) -> GpuAccess:
    sources = {source["name"]: source for source in dig(pod, "resourceClaims", default=[])}
    named = [(claim, sources.get(claim.get("name"), {})) for claim in claims]
    own = {
        (each["name"], each.get("request")): each
        for claim, source in named
        if "resourceClaimName" not in source
        for each in devices.gpu_claims(claim, source.get("resourceClaimTemplateName"))
    }
    if len(own) > len({name for name, _ in own}):  # Server-side apply takes each claim only once.
        return _unmetered(
            "a claim mixes several requests for GPUs with other devices; give the GPUs their own"
        )
    if own:
        return GpuAccess("all", claims=list(own.values()), env=_NVML)
    if any("resourceClaimName" in source for _, source in named):
        return _unmetered("its ResourceClaim may be shared with other pods; use a ResourceClaimTemplate")
    return _unmetered(f"none of its ResourceClaimTemplates asks for whole GPUs from {GPU_DRIVER}")


def _through_exporter(url: str) -> GpuAccess:
    fields = {"NODE_IP": "status.hostIP", "POD_NAMESPACE": "metadata.namespace", "POD_NAME": "metadata.name"}
    env: list[Object] = [
        *({"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}} for name, path in fields.items()),
        {"name": "PRATIQUE_POD", "value": "$(POD_NAMESPACE)/$(POD_NAME)"},
        {"name": "PRATIQUE_DCGM_URL", "value": url},
    ]
    return GpuAccess("dcgm", env=env)


def _through_every_gpu(
    installation: Installation, program: PratiqueContainer, pod: Object, count: int
) -> GpuAccess:
    """The kubelet hands an init container's GPUs on to the later containers, so it can name them."""
    folder, resources = program.mount("gpus", {"emptyDir": {}}), for_setup(pod)
    identify = {
        "name": f"{names.SIDECAR}-gpus",
        "image": installation.image,
        "imagePullPolicy": installation.pull_policy,
        "command": ["pratique", "identify-gpus", f"{folder}/own"],
        "env": _NVML,
        "volumeMounts": [{"name": f"{names.SIDECAR}-gpus", "mountPath": folder}],
        "securityContext": installation.platform.security_context(),
        "resources": resources | {"limits": resources["limits"] | {GPU: count}},
    }
    sees_all = {"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"}
    return GpuAccess(f"{folder}/own", env=[sees_all, *_NVML], first_containers=[identify])


def gpus_of(spec: ModelDeploymentSpec) -> int:
    return sum(map(_gpus, dig(spec.template, "spec", "containers", default=[])))


def _gpus(container: Object) -> int:
    limit = str(dig(container, "resources", "limits", GPU, default=0))
    return int(limit) if limit.isdecimal() else 0
