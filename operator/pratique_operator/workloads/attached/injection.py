"""Turns a pod that another controller made into the one that is admitted."""

import re
from collections.abc import Mapping
from copy import deepcopy

from pratique.errors import InputError
from pratique.sidecar.probes import GET_PREFIX, PORT_PATH, READY_PATH
from pratique_operator import names
from pratique_operator.kinds import Object, dig
from pratique_operator.manifests.common import RESTRICTED, Installation, selector
from pratique_operator.manifests.gpus import NO_DEVICES, Devices
from pratique_operator.manifests.pod import pod_template
from pratique_operator.manifests.resources import for_setup
from pratique_operator.resources.model_deployment import ModelDeploymentSpec
from pratique_operator.template import containers_of, fault_in
from pratique_operator.workloads.attached import istio, takeover
from pratique_operator.workloads.attached.attachment import Attachment
from pratique_operator.workloads.attached.pods import ENCRYPTED, MOVED, REDIRECTED, WORKER, labels_of

_LANE = "PRATIQUE_LANE"
_OWN_LABELS = (names.ROLE_LABEL, names.LANE_LABEL, names.REVISION_LABEL)
_GATE = {"name": names.SCHEDULING_GATE}


def admitted_worker(pod: Object, attachment: Attachment, *, is_leader_gated: bool) -> Object:
    pod = _labelled(deepcopy(pod), attachment, WORKER, {})
    return _gated(pod) if attachment.is_held or is_leader_gated else pod


def admitted_server(
    pod: Object,
    attachment: Attachment,
    revision: str,
    namespace_labels: Mapping[str, str],
    devices: Devices = NO_DEVICES,
) -> Object:
    """Raises an `InputError` that says why, if the pod cannot be guarded."""
    pod, spec = deepcopy(pod), ModelDeploymentSpec.model_validate(attachment.spec)
    assert spec.attach is not None
    # KServe's model images need a shared process namespace.
    if fault := fault_in({"spec": pod["spec"] | {"shareProcessNamespace": False}}):
        raise InputError(fault.removeprefix("template."))
    with istio.probes_restored(pod):
        server = takeover.server_of(pod, spec.attach.container)
        listener = takeover.listener_of(pod, server, spec.port)
        way = _way(pod, listener, attachment, namespace_labels)
        # Behind a router, the server's own port would be a way round both.
        behind = (
            takeover.ports_in_options(server)[-1:] if way == REDIRECTED and listener is not server else []
        )
        ports = [spec.port, *behind]
        paths = [] if way == ENCRYPTED else _lead_probes_past_the_gate(pod, listener, ports, way)
        # The pod stays unready on probation, so this is how the operator learns that the server has loaded.
        ready = {"httpGet": {"path": READY_PATH, "port": names.ADMIN_PORT}, "periodSeconds": 2}
        server.setdefault("readinessProbe", ready)
        if way == MOVED:
            listener |= takeover.moved(listener, spec.port) or {}
        spec = spec.model_copy(
            update={
                "template": {"spec": pod["spec"]},
                "port": names.MOVED_PORT if way == MOVED else spec.port,
            }
        )
        owner = {"metadata": {"name": attachment.model, "namespace": attachment.namespace}}
        installation, keys = attachment.installation, attachment.keys
        redirecting = [_redirecting(installation, pod["spec"], ports)] if way == REDIRECTED else []
        pod["spec"] = pod_template(installation, owner, spec, revision, "production", keys, devices)["spec"]
        _adapt_sidecar(pod["spec"], ports[0], way, paths)
        pod["spec"]["initContainers"][:0] = redirecting
    labels = {names.REVISION_LABEL: revision, names.LANE_LABEL: "production"}
    pod = _labelled(pod, attachment, way, labels | selector(attachment.model, "production"))
    return _gated(pod) if attachment.is_held or revision != attachment.serving else pod


def _way(pod: Object, listener: Object, attachment: Attachment, namespace_labels: Mapping[str, str]) -> str:
    port, asked = attachment.spec["port"], attachment.spec["attach"].get("takeover", "Auto")
    if takeover.is_encrypted(listener, port):
        return ENCRYPTED
    can_move = takeover.moved(listener, port) is not None
    level = namespace_labels.get("pod-security.kubernetes.io/enforce")
    is_restricted = level in ("baseline", "restricted") or attachment.installation.platform.assigns_users
    if asked == "Move" or (asked == "Auto" and is_restricted):
        if not can_move:
            raise InputError(
                f"container {listener['name']} has no option that sets port {port}, so its server cannot be "
                f"moved; give it --port {port}, or allow NET_ADMIN and set spec.attach.takeover to Redirect"
            )
        return MOVED
    is_ambient = namespace_labels.get("istio.io/dataplane-mode") == "ambient"
    is_proxied = is_ambient or takeover.inner_proxy(pod, listener, port)
    return MOVED if asked == "Auto" and can_move and is_proxied else REDIRECTED


def _adapt_sidecar(pod: Object, port: int, way: str, probe_paths: list[str]) -> None:
    sidecar = next(each for each in pod["initContainers"] if each["name"] == names.SIDECAR)
    args = sidecar["args"]
    if any(each["name"] == istio.PROXY for each in pod["containers"]):
        # That proxy carries the probe, and would start only once the probe had passed.
        del sidecar["startupProbe"]
    # A waiting pod's spec cannot be changed, but its labels can. So that is how one is put on probation.
    args[args.index("--lane") + 1] = f"$({_LANE})"
    lane = {"fieldRef": {"fieldPath": f"metadata.labels['{names.LANE_LABEL}']"}}
    sidecar["env"] = [*sidecar.get("env", []), {"name": _LANE, "valueFrom": lane}]
    if way == ENCRYPTED:
        # The server keeps its port. Audits, replays and Pratique's own Services still go through the sidecar.
        args[args.index("--upstream") + 1] = f"https://{takeover.LOOPBACK}:{port}"
    args += ["--taken-port", str(port if way == MOVED else names.REDIRECTED_PORT)]
    args += ["--redirected"] if way == REDIRECTED else []
    args += [f"--probe-path={path.replace('$', '$$')}" for path in probe_paths]


def _lead_probes_past_the_gate(pod: Object, listener: Object, ports: list[int], way: str) -> list[str]:
    """A closed gate refuses the server's port, and the kubelet must not restart the server for that."""
    paths = []
    for container in containers_of(pod["spec"]):
        # A router that starts before the sidecar cannot wait for it to relay a probe.
        if container not in pod["spec"]["containers"]:
            if container is listener and any(takeover.probes_on(container, ports[0])):
                container.pop("startupProbe", None)
            else:
                continue
        for probe in [each for port in ports for each in takeover.probes_on(container, port)]:
            if probe.pop("tcpSocket", None):
                probe["httpGet"] = {"path": PORT_PATH, "port": names.ADMIN_PORT}
            else:
                paths.append(path := "/" + probe["httpGet"].get("path", "/").removeprefix("/"))
                probe["httpGet"] |= {"path": GET_PREFIX + path, "port": names.ADMIN_PORT}
        for probe in filter(None, map(container.get, takeover.PROBES)):
            if way == MOVED and (command := dig(probe, "exec", "command")):
                local = re.compile(rf"(localhost|127\.0\.0\.1):{ports[0]}\b")
                probe["exec"]["command"] = [local.sub(rf"\1:{names.MOVED_PORT}", word) for word in command]
    return list(dict.fromkeys(paths))


def _redirecting(installation: Installation, pod: Object, ports: list[int]) -> Object:
    privileges = {
        "runAsNonRoot": False,
        "runAsUser": 0,
        "runAsGroup": 0,
        "capabilities": {"drop": ["ALL"], "add": ["NET_ADMIN"]},
    }
    return {
        "name": names.REDIRECT_CONTAINER,
        "image": installation.image,
        "imagePullPolicy": installation.pull_policy,
        "command": ["pratique", "redirect-ports"],
        "args": list(map(str, ports)),
        "securityContext": RESTRICTED | privileges,
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "resources": for_setup(pod),
    }


def _labelled(pod: Object, attachment: Attachment, way: str, more: dict[str, str]) -> Object:
    given = {key: value for key, value in labels_of(pod).items() if key not in _OWN_LABELS}
    annotations = dig(pod, "metadata", "annotations", default={})
    pod["metadata"]["labels"] = (
        given | more | {names.MODEL_LABEL: attachment.model, names.ATTACHED_LABEL: way}
    )
    pod["metadata"]["annotations"] = annotations | {names.SETTINGS_ANNOTATION: attachment.settings}
    return pod


def _gated(pod: Object) -> Object:
    if pod["spec"].get("nodeName"):
        raise InputError("it must wait for the gate, and a pod with spec.nodeName cannot; use a nodeSelector")
    others = [each for each in dig(pod, "spec", "schedulingGates", default=[]) if each != _GATE]
    pod["spec"]["schedulingGates"] = [*others, _GATE]
    return pod
