"""What the operator reads in a user's pod template: its faults, and its revision."""

import json
from collections.abc import Iterator, Mapping
from hashlib import sha256

from pydantic import BaseModel, Field, ValidationError

from pratique.schema import describe
from pratique_operator.kinds import Object, dig
from pratique_operator.names import SIDECAR, TOKEN_AUDIENCE
from pratique_operator.resources.model_deployment import ModelDeploymentSpec

_CONFIG_MAP_REFERENCES = ("configMap", "configMapRef", "configMapKeyRef")
_BEHAVIOUR = ("image", "command", "args", "workingDir", "env", "envFrom", "volumeMounts")
_SHARING = ("shareProcessNamespace", "hostPID", "hostNetwork")


class _Named(BaseModel):
    name: str


class _Resources(BaseModel):
    limits: Object | None = None
    claims: list[Object] | None = None


class _Container(_Named):
    volumeMounts: list[_Named] | None = None
    resources: _Resources | None = None
    lifecycle: Object | None = None
    ports: list[Object] | None = None


class _Pod(BaseModel):
    containers: list[_Container] = Field(min_length=1)
    initContainers: list[_Container] | None = None
    volumes: list[_Named] | None = None
    resourceClaims: list[_Named] | None = None


class _Template(BaseModel):
    """Only what the operator reads. The API server checks the rest when the Deployment is applied."""

    spec: _Pod


def fault_in(template: Object) -> str | None:
    """Why the sidecar cannot safely be added to this template."""
    try:
        pod = _Template.model_validate(template).spec
    except ValidationError as error:
        return f"template.{describe(error)}"
    for field in _SHARING:
        if template["spec"].get(field):
            return f"template.spec.{field} would expose the sidecar's token or the model's port"
    containers = [*pod.containers, *(pod.initContainers or [])]
    mounts = [mount for container in containers for mount in container.volumeMounts or []]
    if any(one.name.partition("-")[0] == SIDECAR for one in (*containers, *mounts, *(pod.volumes or []))):
        return f"container and volume names that start with {SIDECAR!r} belong to the sidecar"
    if any(found.get("audience") == TOKEN_AUDIENCE for found in _objects_in(template)):
        return f"only the sidecar may hold a token for the audience {TOKEN_AUDIENCE}"
    return None


def containers_of(pod: Object) -> list[Object]:
    return [*dig(pod, "initContainers", default=[]), *pod["containers"]]


def config_map_references(template: object) -> list[Object]:
    references = (found.get(key) for found in _objects_in(template) for key in _CONFIG_MAP_REFERENCES)
    return [each for each in references if isinstance(each, dict) and isinstance(each.get("name"), str)]


def config_maps_in(template: object) -> set[str]:
    return {reference["name"] for reference in config_map_references(template)}


def revision_of(spec: ModelDeploymentSpec, config_digests: Mapping[str, str | None]) -> str:
    """Replicas, resources, probes and scheduling are left out: they do not change what a model says."""
    behaviour: Object = {"model": spec.model}
    if spec.external:
        behaviour["url"] = spec.external.url
    if spec.template:
        pod = spec.template["spec"]
        behaviour["containers"] = [
            {key: c[key] for key in _BEHAVIOUR if c.get(key)} for c in containers_of(pod)
        ]
        behaviour["volumes"] = pod.get("volumes") or []
        behaviour["config"] = dict(config_digests)
    return digest(behaviour)[:12]


def digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _objects_in(value: object) -> Iterator[Object]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _objects_in(item)
