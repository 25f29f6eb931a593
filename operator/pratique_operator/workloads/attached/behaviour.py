"""Finds the revision in an admitted pod, leaving out whatever differs between a template's replicas."""

import json
import re
from collections.abc import Mapping
from copy import deepcopy

from pratique_operator import names
from pratique_operator.kinds import Object, dig
from pratique_operator.template import config_map_references, containers_of, digest
from pratique_operator.workloads.attached.pods import LWS, labels_of

PROXIES = frozenset(
    (
        *("istio-proxy", "istio-init", "istio-validation", "linkerd-proxy", "linkerd-init"),
        *("kuma-sidecar", "kuma-init", "consul-dataplane", "envoy", "queue-proxy"),
    )
)
"""The containers that meshes and Knative add."""
_FIELDS = ("image", "command", "args", "workingDir", "envFrom")
_OF_ONE_POD = re.compile(r"LWS_|TPU_|K_REVISION|K_CONFIGURATION|OTEL_|DD_")
_CREDENTIALS = ("/var/run/secrets/", "/run/secrets/")


def behaviour_of(pod: Object) -> Object:
    """Returns a pod template that holds only what can change the model's answers."""
    spec = pod["spec"]
    sources = {each["name"]: each for each in dig(spec, "volumes", default=[])}
    containers: list[Object] = []
    volumes: Object = {}
    for container in containers_of(spec):
        if container["name"] in PROXIES or container["name"].partition("-")[0] == names.SIDECAR:
            continue
        variables = dig(container, "env", default=[])
        mounts = [
            each
            for each in dig(container, "volumeMounts", default=[])
            if not each["mountPath"].startswith(_CREDENTIALS)
        ]
        volumes |= {each["name"]: sources[each["name"]] for each in mounts if each["name"] in sources}
        kept = {field: container.get(field) for field in ("name", *_FIELDS)} | {
            "env": [each for each in variables if not _OF_ONE_POD.match(each["name"])],
            "volumeMounts": mounts,
        }
        containers.append({field: value for field, value in kept.items() if value})
    template = deepcopy({"spec": {"containers": containers, "volumes": [*volumes.values()]}})
    name = dig(pod, "metadata", "name", default="")
    for volume in template["spec"]["volumes"]:
        # A StatefulSet names each replica's claims after its pod, which ends in a number.
        if name and (claim := volume.get("persistentVolumeClaim")) and claim["claimName"].endswith(name):
            claim["claimName"] = claim["claimName"].rpartition("-")[0]
    return template


def revision_of_pod(pod: Object, model: str, config_digests: Mapping[str, str | None]) -> str:
    """`model` is the served name, which tells apart servers that load their model at run time."""
    template = behaviour_of(pod)
    # Flagger gives its primary pods copies of the ConfigMaps and Secrets, and they are the same revision.
    for reference in config_map_references(template):
        reference["name"] = config_digests.get(reference["name"])
    text = json.dumps(template, sort_keys=True).replace('-primary"', '"')
    # A leader's own spec does not show a change to its workers.
    return digest([model, text, labels_of(pod).get(f"{LWS}/template-revision-hash")])[:12]
