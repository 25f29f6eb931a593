"""Decides how the sidecar takes over the model server's port, and finds the ways round it."""

import re
from collections.abc import Iterator

from pratique.errors import InputError
from pratique_operator import names
from pratique_operator.kinds import Object, dig
from pratique_operator.template import containers_of
from pratique_operator.workloads.attached.behaviour import PROXIES
from pratique_operator.workloads.attached.pods import ENCRYPTED, REDIRECTED, attached_as, labels_of

LOOPBACK = "127.0.0.1"
PROBES = ("startupProbe", "readinessProbe", "livenessProbe")
_PORT_FLAG = r"(?<![\w-])--?(?:http[-_])?port"
_HOST_FLAG = r"(?<![\w-])--host(?:name)?"
_TLS = re.compile(r"--(?:ssl|tls)[-_]cert[-_]?file")
_ROUTER = re.compile(r"routing-sidecar|disagg-sidecar|pd-sidecar|-vllm-port")
"""llm-d's router, which stands in front of the server. It speaks TLS unless it is told not to."""
_SERVER_ON_EACH_NODE = re.compile(r"--data-parallel-[\w-]*(?:hybrid|external)-lb")
_COMMENT = re.compile(r"^\s*#.*", re.M)
_TAKES_HOST_AND_PORT = re.compile(r"vllm|sglang|llama[-.](?:server|cpp)")
_SHELL = re.compile(r"(?:^|/)(?:ba|da|a|z)?sh$")


def server_of(pod: Object, name: str | None) -> Object:
    own: list[Object] = [each for each in pod["spec"]["containers"] if each["name"] not in PROXIES]
    found = [each for each in own if name in (None, each["name"])]
    if len(found) != 1:
        listed = ", ".join(each["name"] for each in own)
        raise InputError(f"set spec.attach.container to the model server's container, one of {listed}")
    return found[0]


def listener_of(pod: Object, server: Object, port: int) -> Object:
    """Returns the container that listens on the port: the server, or a router in front of it."""
    others = [each for each in containers_of(pod["spec"]) if each["name"] != names.SIDECAR]
    for container in (server, *others):
        if {port, names.MOVED_PORT} & {*_declared(container), *ports_in_options(container)}:
            return container
    if ports := ports_in_options(server) or _declared(server):
        raise InputError(f"spec.port is {port}, but container {server['name']} has port {ports[0]}")
    return server


def ports_in_options(container: Object) -> list[int]:
    return [int(port) for port in re.findall(rf"""{_PORT_FLAG}[=\s"']+(\d+)""", _line(container))]


def is_encrypted(listener: Object, port: int) -> bool:
    schemes = (dig(probe, "httpGet", "scheme") for probe in probes_on(listener, port))
    line = _line(listener)
    return (
        bool(_TLS.search(line))
        or "HTTPS" in schemes
        or (is_router(listener) and "-secure-proxy=false" not in line)
    )


def is_router(container: Object) -> bool:
    return bool(_ROUTER.search(f"{container.get('image')} {_line(container)}"))


def answers_clients(worker: Object, port: int) -> bool:
    """Whether a leader's worker runs a server of its own, as under vLLM's data parallelism."""
    containers = containers_of(worker["spec"])
    probes = (dig(each, "readinessProbe", default={}) for each in containers if each["name"] not in PROXIES)
    line = " ".join(map(_line, containers))
    return any(port in (*_declared(each), *ports_in_options(each)) for each in containers) and (
        any(probe.keys() & {"httpGet", "tcpSocket"} for probe in probes)
        or bool(_SERVER_ON_EACH_NODE.search(line) and "--headless" not in line)
    )


def probes_on(container: Object, port: int) -> Iterator[Object]:
    """Yields the container's HTTP and TCP probes of that port, by number or by name."""
    named = (
        each.get("name") for each in dig(container, "ports", default=[]) if each["containerPort"] == port
    )
    spellings = {port, *filter(None, named)}
    for probe in filter(None, map(container.get, PROBES)):
        if (dig(probe, "httpGet", "port") or dig(probe, "tcpSocket", "port")) in spellings:
            yield probe


def inner_proxy(pod: Object, listener: Object, port: int) -> str | None:
    """Names what reaches the server from inside the pod, where a redirect has no effect."""
    is_ambient = labels_of(pod).get("istio.io/dataplane-mode") == "ambient"
    if is_ambient or dig(pod, "metadata", "annotations", names.AMBIENT_ANNOTATION) == "enabled":
        return "Istio's ambient mesh"
    mention = re.compile(rf"(?:localhost:|127\.0\.0\.1:|port[= ]){port}\b", re.I)
    for container in containers_of(pod["spec"]):
        name = container["name"]
        is_running = container in pod["spec"]["containers"] or container.get("restartPolicy") == "Always"
        if is_running and name not in (listener["name"], names.SIDECAR):
            variables = (f"{each['name']}={each.get('value')}" for each in dig(container, "env", default=[]))
            if name in PROXIES or mention.search(" ".join([_line(container), *variables])):
                return f"container {name}"
    return None


def bypass_of(pod: Object, container: str | None, port: int) -> str | None:
    """Says how traffic can go round a stored pod's sidecar. Later webhooks may have added to the pod."""
    if attached_as(pod) == ENCRYPTED:
        return "clients reach the server over TLS, which the sidecar cannot read; end TLS at the gateway"
    try:
        server = server_of(pod, container)
        listener = listener_of(pod, server, port)
    except InputError:
        return None  # The spec has changed since, so the pod is listed for a restart.
    ranks = re.search(r"-data-parallel-size[= ](\d+)", _line(listener)) if is_router(listener) else None
    if (ranks and int(ranks[1]) > 1) or "--data-parallel-multi-port" in _line(server):
        return (
            "each data-parallel rank has a port, and only the first is guarded; use vLLM's hybrid balancing"
        )
    if attached_as(pod) != REDIRECTED:
        is_open = listener is not server and not re.search(rf"{_HOST_FLAG}[= ]{LOOPBACK}", _line(server))
        return (
            f"container {server['name']} is open behind its router; bind it to {LOOPBACK}"
            if is_open
            else None
        )
    proxy = inner_proxy(pod, listener, port)
    return proxy and f"{proxy} reaches the server past the redirect; set spec.attach.takeover to Move"


def moved(listener: Object, port: int) -> Object | None:
    """Returns the container with its server on another port, on loopback if possible, or `None`."""
    result, new = dict(listener), str(names.MOVED_PORT)
    is_known = bool(_TAKES_HOST_AND_PORT.search(f"{listener.get('image')} {_line(listener)}"))
    needs_host = is_known and not re.search(rf"{_HOST_FLAG}\b", _line(listener))
    # The words are joined by a character that none can hold, so one pattern serves a list and a script.
    words = "\0".join(_words(listener))

    def move(found: re.Match[str]) -> str:
        is_in_script = not found[0].startswith("\0") and found.start() > 0
        gap = " " if is_in_script else "\0"
        return f"{found[1]}{f'--host{gap}{LOOPBACK}{gap}' if needs_host else ''}{found[2]}{new}"

    words, count = re.subn(rf"""(\0?)({_PORT_FLAG}[=\0\s"']+){port}\b""", move, words)
    variables = [dict(each) for each in dig(listener, "env", default=[])]
    for each in variables:
        # VLLM_PORT is for vLLM's own processes, and does not move its API.
        if each["name"].endswith("PORT") and each["name"] != "VLLM_PORT" and each.get("value") == str(port):
            each["value"], count = new, count + 1
    if "ollama" in listener.get("image", "") and not count:
        variables = [each for each in variables if each["name"] != "OLLAMA_HOST"]
        variables.append({"name": "OLLAMA_HOST", "value": f"{LOOPBACK}:{new}"})
    elif not count:
        if not (is_known and listener.get("args")) or any(map(_SHELL.search, _words(listener))):
            return None
        words += "\0".join(["", *(["--host", LOOPBACK] if needs_host else []), "--port", new])
    words = re.sub(rf"""({_HOST_FLAG}[=\0\s"']+)(?:0\.0\.0\.0|::)(?![\w:])""", rf"\g<1>{LOOPBACK}", words)
    if _words(listener):
        everything = words.split("\0")
        # Only a container with a command has its whole command line here. Otherwise these are its arguments.
        result |= {"command": everything, "args": []} if listener.get("command") else {"args": everything}
    return result | ({"env": variables} if variables else {})


def _words(container: Object) -> list[str]:
    return [*dig(container, "command", default=[]), *dig(container, "args", default=[])]


def _line(container: Object) -> str:
    return " ".join(_COMMENT.sub("", str(word)) for word in _words(container))


def _declared(container: Object) -> list[int]:
    return [each["containerPort"] for each in dig(container, "ports", default=[])]
