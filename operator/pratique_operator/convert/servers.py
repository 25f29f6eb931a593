"""Reads a model server's name, port and key from its pod, and from the objects beside it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pratique.errors import InputError
from pratique_operator.kinds import Object, dig
from pratique_operator.workloads.attached.behaviour import PROXIES

# Well-known servers, by their images and commands, with the ports that they take by default.
_LLAMA_CPP = r"llama[-.](?:server|cpp)"
_DEFAULT_PORTS = {
    "huggingfaceserver": 8080,
    r"vllm|llm-d-(?:cuda|rocm|xpu|cpu)|nvcr\.io/nim/|trtllm-serve|ray-llm": 8000,
    "sglang": 30000,
    _LLAMA_CPP: 8080,
    "ollama": 11434,
    "text-generation-(?:inference|launcher)": 80,
    "lmdeploy": 23333,
}
_BESIDE_A_SERVER = re.compile("router|routing|exporter|web-?ui|scheduler")
_LAUNCHER = re.compile(r"vllm(?: serve|\.entrypoints)|sglang\.launch_server|llama-server|ollama serve")
# In order of preference, as vLLM, KServe, SGLang, llama.cpp and TGI spell them.
_MODEL_FLAGS = (
    *("--served-model-name", "--model-name", "--alias"),
    *("--model", "--model-path", "--model-id", "--hf-repo", "vllm-serve"),
)
_SHORT_IN_LLAMA_CPP = {"-a": "--alias", "-m": "--model", "-hf": "--hf-repo"}
# The variables that TGI, llama.cpp and NIM read in place of options.
_OPTION_VARIABLES = {
    "MODEL_ID": "--model-id",
    "PORT": "--port",
    "LLAMA_ARG_ALIAS": "--alias",
    "LLAMA_ARG_MODEL": "--model",
    "LLAMA_ARG_HF_REPO": "--hf-repo",
    "LLAMA_ARG_HOST": "--host",
    "LLAMA_ARG_PORT": "--port",
    "NIM_SERVED_MODEL_NAME": "--served-model-name",
    "NIM_HTTP_API_PORT": "--port",
}
_KEY_VARIABLES = ("VLLM_API_KEY", "LLAMA_API_KEY")
_VARIABLE = re.compile(r"\$(?:\((\w+)\)|\{(\w+)(?::?-([^}]*))?\}|(\w+))")
_ASSIGNMENT = re.compile(r"""^\s*(?:export\s+)?(\w+)=["']?([^\s"';]+)""", re.M)


class Server:
    """The container of a pod template that runs the model. `beside` holds the Services and ConfigMaps."""

    def __init__(self, template: Object, beside: Sequence[Object] = ()) -> None:
        self._template, self._beside = template, beside
        self.containers = [
            each for each in objects(template["spec"], "containers") if _word(each, "name") not in PROXIES
        ]
        self.container = max(
            self.containers,
            key=lambda each: (is_server(each), bool(self._options(each).keys() & _MODEL_FLAGS)),
        )
        self.options = self._options(self.container)

    def model(self) -> str:
        found = next((self.options[flag] for flag in _MODEL_FLAGS if flag in self.options), None)
        nim = re.match(r"nvcr\.io/nim/(?!nvidia/llm-nim)([^:@]+)", str(self.container.get("image")))
        # Ollama is given its model by a hook or an init container, if at all.
        pulled = set(re.findall(r"ollama\W+(?:pull|run)\W+([\w.:/-]+)", self._expanded(str(self._template))))
        found = found or (nim and nim[1]) or (pulled.pop() if len(pulled) == 1 else None)
        if not found or "$" in found:
            raise InputError("the pod's arguments do not show the name that clients ask for; give --model")
        return found

    def port(self, otherwise: int | None = None) -> object:
        """Takes the first source that names just one port."""
        ports = (
            (_word(each, "name"), _word(each, "containerPort")) for each in objects(self.container, "ports")
        )
        declared = {name or number: number for name, number in ports}
        probe = mapping(self.container, "readinessProbe")
        probed = _word(probe, "httpGet", "port") or _word(probe, "tcpSocket", "port")
        targets = (
            _word(port, "targetPort") or _word(port, "port")
            for each in self.services
            for port in objects(each["spec"], "ports")
        )
        served = {declared.get(target, target) for target in targets}
        usual = otherwise or _default_port(self.container)
        sources: list[set[Any]] = [
            {port for port in [self.options.get("--port")] if port and port.isdecimal()},
            served & set(declared.values()),
            set(declared.values()),
            {declared.get(probed, probed)} - {None},
            {usual} & {*declared.values(), *served},
            {port for port in served if isinstance(port, int)},
            {usual} if usual and not (declared or served or "--port" in self.options) else set(),
        ]
        if found := next((ports for ports in sources if len(ports) == 1), None):
            return found.pop()
        raise InputError("the pod does not show which port is the model server's; give --port")

    @property
    def key_secret(self) -> Object | None:
        for variable in objects(self.container, "env"):
            secret = dig(variable, "valueFrom", "secretKeyRef")
            if variable.get("name") in _KEY_VARIABLES and secret:
                return {field: dig(secret, field) for field in ("name", "key")}
        return None

    @property
    def asks_for_key(self) -> bool:
        return "--api-key" in self.options or bool(self._variables(self.container).keys() & _KEY_VARIABLES)

    @property
    def services(self) -> list[Object]:
        """Those that select the pod."""
        labels = mapping(self._template, "metadata", "labels").items()
        found = (each for each in self._beside if each.get("kind") == "Service")
        return [
            each for each in found if (own := mapping(each, "spec", "selector")) and own.items() <= labels
        ]

    def _options(self, container: Object) -> dict[str, str]:
        """Each word of the command line with the value that follows it, and the variables that act so."""
        known, line = self._variables(container), _line(container)
        if "command" not in container and "vllm" in str(container.get("image")):
            line = "vllm serve " + re.sub(r"^(vllm )?serve\s", "", line)  # The image's entry point
        line = re.sub(r"\S*vllm\s+serve\b", " vllm-serve", self._expanded(line, known))
        short = _SHORT_IN_LLAMA_CPP if re.search(_LLAMA_CPP, f"{container.get('image')} {line}") else {}
        return {flag: known[name] for name, flag in _OPTION_VARIABLES.items() if known.get(name)} | {
            short.get(flag, flag.replace("_", "-")): value
            for flag, value in pairwise(re.findall(r"""[^\s='"\\;]+""", line))
            if not value.startswith("-")
        }

    def _expanded(self, text: str, variables: dict[str, str] | None = None) -> str:
        """Fills in Kubernetes' variables and a shell's. One that is unknown keeps its dollar sign."""
        known = self._variables(self.container) if variables is None else dict(variables)

        def value_of(use: re.Match[str]) -> str:
            name = use[1] or use[2] or use[4]
            return known.get(name) or (use[3] if use[3] and name not in known else use[0])

        for name, value in _ASSIGNMENT.findall(text):
            known[name] = _VARIABLE.sub(value_of, value)
        return _VARIABLE.sub(value_of, text)

    def _variables(self, container: Object) -> dict[str, str]:
        """One whose value cannot be read here is empty."""
        config = {
            _word(each, "metadata", "name"): mapping(each, "data")
            for each in self._beside
            if each.get("kind") == "ConfigMap"
        }
        known: Object = {}
        for source in objects(container, "envFrom"):
            data = config.get(_word(source, "configMapRef", "name"), {})
            known |= {f"{source.get('prefix', '')}{name}": value for name, value in data.items()}
        for each in objects(container, "env"):
            source = mapping(each, "valueFrom", "configMapKeyRef")
            known[str(each.get("name"))] = each.get(
                "value", dig(config, _word(source, "name"), _word(source, "key"))
            )
        return {name: "" if value is None else str(value).strip() for name, value in known.items()}


def is_server(container: Object) -> bool:
    """Goes by the names of well-known servers in its image and its command."""
    image, line = str(container.get("image")).partition("@")[0], _line(container)
    if _BESIDE_A_SERVER.search(image.rpartition("/")[2]):
        return False
    return bool(_default_port(container)) or "--served-model-name" in line or "demo-model" in line


def _default_port(container: Object) -> int | None:
    launcher = _LAUNCHER.search(_line(container))
    name = launcher[0] if launcher else str(container.get("image"))
    return next((port for pattern, port in _DEFAULT_PORTS.items() if re.search(pattern, name)), None)


def _line(container: Object) -> str:
    words = (str(word) for part in ("command", "args") for word in _items(container, part))
    return re.sub(r"(?m)^\s*#.*", "", "\n".join(words)).replace("vllm\nserve", "vllm serve")


def mapping(of: Object, *path: str) -> Object:
    found = dig(of, *path, default={})
    if not isinstance(found, dict):
        raise InputError(f"{'.'.join(path)}: expected keys with values")
    return found


def objects(of: Object, field: str) -> list[Object]:
    return [mapping({field: each}, field) for each in _items(of, field)]


def _word(of: Object, *path: str) -> Any:
    if isinstance(found := dig(of, *path), dict | list):
        raise InputError(f"{'.'.join(path)}: expected a name or a number")
    return found


def _items(of: Object, field: str) -> list[object]:
    found = dig(of, field, default=[])
    if not isinstance(found, list):
        raise InputError(f"{field}: expected a list")
    return found
