"""Makes a ModelDeployment that runs beside a plain Deployment, and can take over from it."""

from collections.abc import Iterator, Sequence

from pratique.errors import InputError
from pratique.profile.loading import BUILT_IN
from pratique_operator import names
from pratique_operator.convert.containers import mapping, objects
from pratique_operator.convert.manifest import Conversion, conversion
from pratique_operator.convert.servers import Server
from pratique_operator.kinds import Object, dig
from pratique_operator.template import fault_in

# What the API server fills in. Its 30 seconds of grace would replace the operator's longer drain.
_DEFAULTS: Object = {
    "dnsPolicy": "ClusterFirst",
    "resources": {},
    "restartPolicy": "Always",
    "schedulerName": "default-scheduler",
    "securityContext": {},
    "terminationGracePeriodSeconds": 30,
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
}
_ROLLOUT_DEFAULTS: Object = {
    "minReadySeconds": 0,
    "progressDeadlineSeconds": 600,
    "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}},
}


def convert_deployment(
    deployment: Object,
    beside: Sequence[Object] = (),
    *,
    profile: str,
    name: str | None = None,
    model: str | None = None,
    port: int | None = None,
) -> Conversion:
    """Labels that a Service or the Deployment selects by are left off, so that nothing skips the sidecar."""
    template = dig(deployment, "spec", "template", default={})
    if fault := fault_in(template):
        raise InputError(fault)
    server, labels = Server(template, beside), mapping(template, "metadata", "labels")
    selected = [key for key in labels if key in _selector_keys(deployment, server)]
    pod_metadata = {
        "labels": {key: value for key, value in labels.items() if key not in selected},
        "annotations": mapping(template, "metadata", "annotations"),
    }
    pod = _without(_DEFAULTS, template["spec"])
    pod["containers"] = [_without(_DEFAULTS, each) for each in pod["containers"]]
    # Replicas that the Deployment leaves to an autoscaler are left out here too.
    alike = {field: dig(deployment, "spec", field) for field in ("replicas", *_ROLLOUT_DEFAULTS)}
    given = _without(_ROLLOUT_DEFAULTS, {field: value for field, value in alike.items() if value is not None})
    given |= {
        "profile": profile,
        "model": model or server.model(),
        "port": port or server.port(),
        "template": _without_empty({"metadata": _without_empty(pod_metadata), "spec": pod}),
    }
    name = name or f"{dig(deployment, 'metadata', 'name', default='model')}-guarded"
    return conversion(deployment, name, server, given, list(_notes(server, selected, name, given)))


def _notes(server: Server, selected: list[str], name: str, spec: Object) -> Iterator[str]:
    if spec["profile"] not in BUILT_IN:
        yield f"It waits until the DomainProfile {spec['profile']} exists."
    if selected:
        yield (
            f"The pods lose the labels that the old ones are selected by: {', '.join(selected)}. Make your "
            f"NetworkPolicies, disruption budgets and monitors select {names.MODEL_LABEL}={name} too."
        )
    yield (
        f"A NetworkPolicy closes port {spec['port']}. Scrape the server's /metrics through the sidecar, "
        f"on port {names.SIDECAR_PORT}."
    )
    if any("hostPort" in each for each in objects(server.container, "ports")):
        yield f"A hostPort for port {spec['port']} now leads to the sidecar, and any other is closed."
    if server.options.get("--host") not in ("127.0.0.1", "localhost"):
        yield "Bind the server to 127.0.0.1 if it is not, and then drop its HTTP and TCP probes."
    limits = mapping(server.container, "resources", "limits")
    if "strategy" not in spec and any("gpu" in each for each in limits):
        yield "A rolling update needs a spare GPU. Without one, add `strategy: {type: Recreate}`."


def _selector_keys(deployment: Object, server: Server) -> set[object]:
    own = mapping(deployment, "spec", "selector")
    return {
        *mapping(own, "matchLabels"),
        *(term.get("key") for term in objects(own, "matchExpressions")),
        *(key for service in server.services for key in service["spec"]["selector"]),
    }


def _without(defaults: Object, fields: Object) -> Object:
    return {field: value for field, value in fields.items() if (field, value) not in defaults.items()}


def _without_empty(fields: Object) -> Object:
    return {field: value for field, value in fields.items() if value}
