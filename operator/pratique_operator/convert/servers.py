"""Reads a model server's name, port and key from its pod, and from the objects beside it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pratique.errors import InputError
from pratique_operator.convert.containers import Reader, command_line, mapping, objects, start_hook, word
from pratique_operator.kinds import Object, dig
from pratique_operator.server_key import KEY_VARIABLES, key_reference
from pratique_operator.workloads.attached.behaviour import PROXIES

# Well-known servers, by their images and commands, with the ports that they take by default.
_LLAMA_CPP = r"llama[-.](?:server|cpp)"
_LOCAL_AI = "local-?ai"
_DEFAULT_PORTS = {
    "huggingfaceserver": 8080,
    r"vllm|llm-d-(?:cuda|rocm|xpu|cpu)|nvcr\.io/nim/|trtllm-serve|ray-llm": 8000,
    "sglang": 30000,
    _LLAMA_CPP: 8080,
    "ollama": 11434,
    "text-generation-(?:inference|launcher)": 80,
    "lmdeploy": 23333,
    _LOCAL_AI: 8080,
}
_BESIDE_A_SERVER = re.compile("router|routing|exporter|web-?ui|scheduler")
_LAUNCHER = re.compile(
    r"vllm(?: serve|\.entrypoints)|sglang(?:\.launch_server|\sserve)|llama-server|ollama serve"
)
_INTERPRETER = re.compile(r"(?:\S*/)?(?:python[\d.]*|bash|sh)\s")
_RAY = re.compile(r"\bray\s+start\b(?:\\\n|[^;&\n])*")
"""A script may start Ray before the server, with a `--port` of its own."""
_WORD = re.compile(r"""(?:\$\(\w+\)|[^\s='"\\;&|(),])+""")
# In order of preference. TGI's is last, since other servers' scripts use its MODEL_ID for a download.
_MODEL_FLAGS = (
    *("--served-model-name", "--model-name", "--alias"),
    *("--model", "--model-path", "--hf-repo", "vllm-serve", "--model-id"),
)
_SHORT_IN_LLAMA_CPP = {"-a": "--alias", "-m": "--model", "-hf": "--hf-repo"}
# The variables that TGI, Google's images of it, llama.cpp and NIM read in place of options.
_OPTION_VARIABLES = {
    "MODEL_ID": "--model-id",
    "PORT": "--port",
    "AIP_HTTP_PORT": "--port",
    "LLAMA_ARG_ALIAS": "--alias",
    "LLAMA_ARG_MODEL": "--model",
    "LLAMA_ARG_HF_REPO": "--hf-repo",
    "LLAMA_ARG_HOST": "--host",
    "LLAMA_ARG_PORT": "--port",
    "NIM_SERVED_MODEL_NAME": "--served-model-name",
    "NIM_HTTP_API_PORT": "--port",
}
# No server reads these, but people's own images and scripts commonly do.
_MODEL_VARIABLES = ("SERVED_MODEL_NAME", "OLLAMA_MODEL", "VLLM_MODEL", "LLM_MODEL", "MODEL_NAME", "MODEL")
_PULL = re.compile(
    r"""(?:ollama\s+(?:pull|run|create)\s+|/api/pull[^{]*\{[\s\\"']*(?:name|model)[\s\\"']*:)[\s\\"']*([\w$][\w.:/-]*)"""
)


class Server:
    """The container of a pod template that runs the model. `beside` holds Services, ConfigMaps and Jobs."""

    def __init__(self, template: Object, beside: Sequence[Object] = ()) -> None:
        self._template, self._beside = template, beside
        self._reader = Reader(template["spec"], beside)
        self.doubts: list[str] = []
        """What to check of the name that `model` gave."""
        self.containers = [
            each for each in objects(template["spec"], "containers") if word(each, "name") not in PROXIES
        ]
        self.container = max(
            self.containers,
            key=lambda each: (is_server(each), bool(self._options(each).keys() & _MODEL_FLAGS)),
        )
        self.options = self._options(self.container)
        self._variables = self._reader.variables(self.container)

    def model(self) -> str:
        image = str(self.container.get("image"))
        found = next((self.options[flag] for flag in _MODEL_FLAGS if flag in self.options), None)
        nim = re.match(r"nvcr\.io/nim/(?!nvidia/llm-nim)([^:@]+)", image)
        pulled = self._pulled()
        found = found or (nim and nim[1]) or (pulled[0] if len(pulled) == 1 else None)
        if not found and (variable := next(filter(self._variables.get, _MODEL_VARIABLES), None)):
            found = self._variables[variable]
            self.doubts.append(
                f"Check that clients ask for {found}, which only the variable {variable} says."
            )
        unseen = ", ".join(self._reader.unseen(self.container))
        if found and "$" not in found:
            if unseen:
                self.doubts.append(
                    f"Check the model's name and port, which the ConfigMap {unseen} could change."
                )
            return found
        if unseen:
            cause = f"the ConfigMap {unseen} is not in the input; add its file with another -f, or"
        elif pulled:
            cause = f"the pod pulls {', '.join(pulled)};"
        elif "ollama" in image:
            cause = "nothing here says which model Ollama serves, as `ollama list` would;"
        else:
            cause = "the pod's arguments do not show the name that clients ask for;"
        raise InputError(f"{cause} give --model")

    def _pulled(self) -> list[str]:
        """Ollama is given its models by a script, a hook, an init container or a Job."""
        jobs = (
            mapping(each, "spec", "template", "spec") for each in self._beside if each.get("kind") == "Job"
        )
        names = [
            name
            for pod in (
                self._template["spec"],
                *(jobs if "ollama" in str(self.container.get("image")) else ()),
            )
            for each in (*objects(pod, "initContainers"), *objects(pod, "containers"))
            for name in _PULL.findall(
                Reader(pod, self._beside).script(each, f"{command_line(each)}\n{start_hook(each)}")
            )
        ]
        return [name for name in dict.fromkeys(names) if not re.search("embed|minilm|bge-", name)]

    def port(self, otherwise: int | None = None) -> object:
        """Takes the first source that names just one port."""
        ports = (
            (word(each, "name"), word(each, "containerPort")) for each in objects(self.container, "ports")
        )
        declared = {name or number: number for name, number in ports}
        probe = mapping(self.container, "readinessProbe")
        probed = word(probe, "httpGet", "port") or word(probe, "tcpSocket", "port")
        targets = (
            word(port, "targetPort") or word(port, "port")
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
        secret = key_reference(self.container, f"--api-key {self.options.get('--api-key', '')}")
        return {field: dig(secret, field) for field in ("name", "key")} if secret else None

    @property
    def asks_for_key(self) -> bool:
        return "--api-key" in self.options or bool(self._variables.keys() & KEY_VARIABLES)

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
        known = self._reader.variables(container)
        line = self._reader.script(container, _with_entry_point(container))
        if _LAUNCHER.search(line) and command_line(container):
            known.pop("PORT", None)  # These servers do not read it.
        if address := re.search(r":(\d+)$", known.get("OLLAMA_HOST", "")):
            known["PORT"] = address[1]
        short = _SHORT_IN_LLAMA_CPP if re.search(_LLAMA_CPP, f"{container.get('image')} {line}") else {}
        words = _WORD.findall(re.sub(r"\S*vllm\s+serve\b", " vllm-serve", _RAY.sub("", line)))
        return {flag: known[name] for name, flag in _OPTION_VARIABLES.items() if known.get(name)} | {
            short.get(flag, flag.replace("_", "-")): value
            for flag, value in pairwise(words)
            if not value.startswith("-")
        }


def _with_entry_point(container: Object) -> str:
    """The command line, with what the image puts before its arguments."""
    image, line = str(container.get("image")), command_line(container)
    if "command" in container or _INTERPRETER.match(line):
        return line
    if "vllm" in image:
        return "vllm serve " + re.sub(r"^(vllm )?serve\s", "", line)
    return "--model " + re.sub(r"^run\s", "", line) if re.search(_LOCAL_AI, image) else line


def is_server(container: Object) -> bool:
    """Goes by the names of well-known servers in its image and its command."""
    image, line = str(container.get("image")).partition("@")[0], command_line(container)
    if _BESIDE_A_SERVER.search(image.rpartition("/")[2]):
        return False
    return bool(_default_port(container)) or "--served-model-name" in line or "demo-model" in line


def _default_port(container: Object) -> int | None:
    launcher = _LAUNCHER.search(command_line(container))
    name = launcher[0] if launcher else str(container.get("image"))
    return next((port for pattern, port in _DEFAULT_PORTS.items() if re.search(pattern, name)), None)
