"""Finds the Secret from which a pod gives its model server an API key."""

import re

from pratique.profile.judge import SecretRef
from pratique_operator.kinds import Object, dig

KEY_VARIABLES = ("VLLM_API_KEY", "LLAMA_API_KEY")
_IN_OPTION = re.compile(r"""--api[-_]key[\s='"\\]+\$[({]?(\w+)""")


def key_reference(container: Object, command_line: str) -> Object | None:
    """Returns the `secretKeyRef` of the variable that `--api-key` names, or else of a well-known one."""
    variables = container.get("env")
    references = {
        str(dig(each, "name")): dig(each, "valueFrom", "secretKeyRef")
        for each in (variables if isinstance(variables, list) else ())
    }
    return next(filter(None, map(references.get, (*_IN_OPTION.findall(command_line), *KEY_VARIABLES))), None)


def default_server_key(pod: Object) -> SecretRef | None:
    """A Secret that may be missing is left out, since the sidecar would not start without it."""
    for place, container in enumerate(pod["containers"]):
        # Beside the server, `--api-key` may be any other program's.
        words = [] if place else [container.get("command"), container.get("args")]
        line = " ".join(str(word) for part in words if isinstance(part, list) for word in part)
        match key_reference(container, line):
            case {"name": str(name), "key": str(key), **more} if name and not more.get("optional"):
                return SecretRef(name=name, key=key)
    return None
