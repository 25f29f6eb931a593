"""Reads what the checks need. It changes nothing, and goes on where it may not look."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus

from pratique_operator import kinds, names
from pratique_operator.kinds import Kind, Object, dig
from pratique_operator.kube import Kube, KubeError
from pratique_operator.manifests.common import Platform
from pratique_operator.workloads.attached.pods import is_ready

LOG_LINES = 50
_NODE = Kind("v1", "Node", "nodes")
_QUOTA = Kind("v1", "ResourceQuota", "resourcequotas")
_CLAIM = Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims")
_BINDING = Kind("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings")


@dataclass
class Home:
    """A namespace that has models."""

    models: list[Object]
    labels: dict[str, str] = field(default_factory=dict)
    pods: list[Object] = field(default_factory=list)
    policies: list[Object] = field(default_factory=list)
    quotas: list[Object] = field(default_factory=list)
    logs: dict[str, str] = field(default_factory=dict)
    """The end of the sidecar's log, for each pod of a hosted model that is not ready."""


@dataclass
class Survey:
    version: str
    groups: set[str]
    """The API groups that the cluster serves."""
    installed_in: str
    nodes: list[Object] = field(default_factory=list)
    deployments: list[Object] = field(default_factory=list)
    bindings: list[Object] = field(default_factory=list)
    claims: list[Object] = field(default_factory=list)
    homes: list[Home] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """What the user may not read, so that it went unchecked."""

    @property
    def platform(self) -> Platform | None:
        """What the chart told the operator, if that could be read."""
        if (options := self._operator_options) is None:
            return None
        given = json.loads(options.get("--platform", "{}"))
        return Platform(**{key: given[key] for key in given.keys() & Platform.__annotations__})

    @property
    def sidecar_env(self) -> dict[str, str]:
        variables = json.loads((self._operator_options or {}).get("--sidecar-env", "[]"))
        return {each["name"]: each.get("value", "") for each in variables}

    @property
    def _operator_options(self) -> dict[str, str] | None:
        for deployment in self.deployments:
            if deployment["metadata"]["name"] == "pratique-operator":
                args = deployment["spec"]["template"]["spec"]["containers"][0].get("args", [])
                return dict(each.partition("=")[::2] for each in args)
        return None


Advice = Iterator[tuple[str, str]]
"""What was found, and what to change."""


async def survey(kube: Kube, installed_in: str, namespace: str | None) -> Survey:
    """With no namespace, it covers the models of all."""
    groups = {group["name"] for group in (await kube.call("GET", "/apis"))["groups"]}
    found = Survey((await kube.call("GET", "/version"))["gitVersion"], groups, installed_in)

    async def read(kind: Kind, place: str | None, name: str | None = None) -> list[Object]:
        try:
            return [await kube.get(kind, None, name) or {}] if name else await kube.list(kind, place)
        except KubeError as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise
            found.unread.append(f"{kind.plural} in {place or 'the cluster'}")
            return []

    if kinds.GROUP not in groups:
        return found
    found.nodes = await read(_NODE, None)
    found.deployments = await read(kinds.DEPLOYMENT, installed_in)
    found.bindings = await read(_BINDING, installed_in)
    found.claims = await read(_CLAIM, installed_in)
    models: dict[str, list[Object]] = {}
    for model in await read(kinds.MODEL_DEPLOYMENT, namespace):
        models.setdefault(model["metadata"]["namespace"], []).append(model)
    for place, its_models in models.items():
        own = next(iter(await read(kinds.NAMESPACE, None, place)), None)
        pods, policies, quotas = [
            await read(kind, place) for kind in (kinds.POD, kinds.NETWORK_POLICY, _QUOTA)
        ]
        logs = await _logs_of_hosted(kube, pods)
        found.homes.append(
            Home(its_models, dig(own, "metadata", "labels", default={}), pods, policies, quotas, logs)
        )
    return found


async def _logs_of_hosted(kube: Kube, pods: list[Object]) -> dict[str, str]:
    """Only a pod can tell whether the way out of the cluster works for it."""
    logs = {}
    for pod in pods:
        if pod["spec"]["containers"][0]["name"] == names.SIDECAR and not is_ready(pod):
            name, query = pod["metadata"]["name"], {"container": names.SIDECAR, "tailLines": str(LOG_LINES)}
            path = kinds.POD.path(pod["metadata"]["namespace"], name, "log")
            with suppress(KubeError):
                logs[name] = await (await kube.send("GET", path, None, {}, query)).text()
    return logs
