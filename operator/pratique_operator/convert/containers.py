"""Reads what a container runs: its variables, and its command line with the files that it names."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from pratique.errors import InputError
from pratique_operator.kinds import Object, dig
from pratique_operator.template import config_maps_in

_VARIABLE = re.compile(r"\$(?:\((\w+)\)|\{(\w+)(?::?-([^}]*))?\}|(\w+))")
_ASSIGNMENT = re.compile(r"""^\s*(?:export\s+)?(\w+)=["']?([^\s"';]+)""", re.M)
_SETTING = re.compile(r"^([\w-]+):[ \t]+(\S+)", re.M)


class Reader:
    """For the containers of one pod. `beside` holds the ConfigMaps that they may name."""

    def __init__(self, pod: Object, beside: Sequence[Object]) -> None:
        maps = (each for each in beside if each.get("kind") == "ConfigMap")
        self._config = {word(each, "metadata", "name"): mapping(each, "data") for each in maps}
        self._mounted = sorted(config_maps_in(objects(pod, "volumes")))

    def unseen(self, container: Object) -> list[str]:
        """The ConfigMaps that give the container variables, and are not at hand."""
        return sorted(config_maps_in(container) - self._config.keys())

    def variables(self, container: Object) -> dict[str, str]:
        """One whose value cannot be read here is empty."""
        known: dict[str, str] = {}
        for source in objects(container, "envFrom"):
            data = self._config.get(word(source, "configMapRef", "name"), {})
            known |= {f"{source.get('prefix', '')}{name}": str(value).strip() for name, value in data.items()}
        for each in objects(container, "env"):
            source = mapping(each, "valueFrom", "configMapKeyRef")
            value = each.get("value", dig(self._config, word(source, "name"), word(source, "key")))
            known[str(each.get("name"))] = "" if value is None else _expanded(str(value).strip(), known)
        return known

    def script(self, container: Object, line: str) -> str:
        """A command line, after the mounted scripts and settings that it names, with variables filled in."""
        named = {PurePosixPath(each).name for each in re.findall(r"[\w./-]+", line) if "/" in each}
        files = [
            " ".join(f"--{key} {value}" for key, value in _SETTING.findall(str(text)))
            if name.endswith((".yaml", ".yml"))
            else _uncommented(str(text))
            for source in self._mounted
            for name, text in self._config.get(source, {}).items()
            if name in named
        ]
        return _expanded("\n".join([*files, line]), self.variables(container))


def command_line(container: Object) -> str:
    words = (str(each) for part in ("command", "args") for each in _items(container, part))
    return _uncommented("\n".join(words)).replace("vllm\nserve", "vllm serve")


def start_hook(container: Object) -> str:
    return _uncommented(
        "\n".join(map(str, _items(mapping(container, "lifecycle", "postStart", "exec"), "command")))
    )


def _uncommented(script: str) -> str:
    return re.sub(r"(?m)(?:^|[ \t])#.*", "", script)


def _expanded(text: str, variables: dict[str, str]) -> str:
    """Fills in Kubernetes' variables and a shell's. One that is unknown keeps its dollar sign."""
    known = dict(variables)

    def value_of(use: re.Match[str]) -> str:
        name = use[1] or use[2] or use[4]
        return known.get(name) or (use[3] if use[3] and name not in known else use[0])

    for name, value in _ASSIGNMENT.findall(text):
        known[name] = _VARIABLE.sub(value_of, value)
    return _VARIABLE.sub(value_of, text)


def mapping(of: Object, *path: str) -> Object:
    found = dig(of, *path, default={})
    if not isinstance(found, dict):
        raise InputError(f"{'.'.join(path)}: expected keys with values")
    return found


def objects(of: Object, field: str) -> list[Object]:
    return [mapping({field: each}, field) for each in _items(of, field)]


def word(of: Object, *path: str) -> Any:
    if isinstance(found := dig(of, *path), dict | list):
        raise InputError(f"{'.'.join(path)}: expected a name or a number")
    return found


def _items(of: Object, field: str) -> list[object]:
    found = dig(of, field, default=[])
    if not isinstance(found, list):
        raise InputError(f"{field}: expected a list")
    return found
