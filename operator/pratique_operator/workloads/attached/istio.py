"""Keeps a pod's probes working when Istio has already added its proxy.

Istio's webhook runs before Pratique's. It points every probe at its agent, since the kubelet cannot speak
mutual TLS, and lists the real targets in a variable. So the probes are restored, changed, and handed back.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from pratique_operator import names
from pratique_operator.kinds import Object, dig
from pratique_operator.template import containers_of

PROXY = "istio-proxy"
_TARGETS = "ISTIO_KUBE_APP_PROBERS"
_AGENT_PORT = 15020
_HANDLERS = ("httpGet", "tcpSocket", "grpc")


@contextmanager
def probes_restored(pod: Object) -> Iterator[None]:
    """Within the block, the pod's probes name their real targets."""
    if _proxy(pod) is None:
        yield
        return
    given = next((each["value"] for each in _variables(pod) if each["name"] == _TARGETS), "{}")
    targets: Object = json.loads(given)
    for path, probe in _probes(pod):
        if path in targets:
            _point(probe, targets[path])
    yield
    port = int(dig(pod, "metadata", "annotations", "status.sidecar.istio.io/port", default=_AGENT_PORT))
    for path, probe in _probes(pod):
        if path in targets or dig(probe, "httpGet", "port") == names.ADMIN_PORT:
            targets[path] = {key: probe[key] for key in (*_HANDLERS, "timeoutSeconds") if key in probe}
            _point(
                probe, {"httpGet": probe.get("httpGet", {}) | {"path": path, "port": port, "scheme": "HTTP"}}
            )
    others = [each for each in _variables(pod) if each["name"] != _TARGETS]
    (_proxy(pod) or {})["env"] = [*others, {"name": _TARGETS, "value": json.dumps(targets)}]


def _proxy(pod: Object) -> Object | None:
    return next((each for each in containers_of(pod["spec"]) if each["name"] == PROXY), None)


def _variables(pod: Object) -> list[Object]:
    return list(dig(_proxy(pod), "env", default=[]))


def _probes(pod: Object) -> Iterator[tuple[str, Object]]:
    """Yields each probe and stop hook with the path by which the agent knows it."""
    for container in containers_of(pod["spec"]):
        name = container["name"]
        found = {
            f"/app-health/{name}/startupz": container.get("startupProbe"),
            f"/app-health/{name}/readyz": container.get("readinessProbe"),
            f"/app-health/{name}/livez": container.get("livenessProbe"),
            f"/app-lifecycle/{name}/prestopz": dig(container, "lifecycle", "preStop"),
        }
        yield from ((path, probe) for path, probe in found.items() if probe)


def _point(probe: Object, target: Object) -> None:
    for handler in _HANDLERS:
        probe.pop(handler, None)
    probe |= {handler: target[handler] for handler in _HANDLERS if handler in target}
