"""Chooses a kubeconfig's context as kubectl does, and has the official client load it."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml
from kubernetes.aio import config

from pratique.errors import InputError
from pratique_operator.kinds import Object, dig

DEFAULT_FILE = "~/.kube/config"


async def load_kubeconfig(files: str, context: str | None, settings: Any) -> str:
    """Fills the client's `settings`, and returns the context's namespace. `files` is as in KUBECONFIG."""
    paths = (Path(file).expanduser() for file in files.split(os.pathsep) if file)
    documents = {str(path): found for path in paths if path.exists() and (found := _read(path))}
    if not documents:
        raise InputError(f"no cluster to talk to: {files} holds no kubeconfig; give --kubeconfig")
    # The client would take the last file's current context, and so might reach another cluster than kubectl.
    context = context or next(
        filter(None, (each.get("current-context") for each in documents.values())), None
    )
    contexts = _by_name(documents, "context")
    if context not in contexts:
        lack = f"no context {context!r}" if context else "no current context"
        raise InputError(f"{files} has {lack}; give --context, from: {', '.join(contexts) or 'none'}")
    try:
        loader = await config.load_kube_config(
            os.pathsep.join(documents), context, settings, persist_config=False
        )
    except (config.ConfigException, ValueError) as error:
        # The client goes on to quote the faulty entry, credentials and all.
        raise InputError(f"{files}: {str(error).partition('/{')[0]}") from None

    user = _by_name(documents, "user").get(contexts[context].get("user"), {})
    if headers := _impersonation(user):
        settings.client_session_kwargs = settings.client_session_kwargs | {"headers": headers}
    plugin = dig(user, "exec", "command")
    if plugin and not (settings.api_key or settings.cert_file):
        # The client has printed why, and would go on as nobody.
        raise InputError(f"{plugin} gave no credentials; log in, and check that `kubectl get pods` works")
    if hasattr(loader, "exec_plugin_expiry"):
        settings.refresh_api_key_hook = loader.load_and_set  # A watch may outlast a cloud's token.
    return str(contexts[context].get("namespace") or "default")


def _impersonation(user: Object) -> list[tuple[str, str]]:
    """The client leaves it out, and would act with the rights and the name of the credentials' owner."""
    given = {"User": [user.get("as")], "Uid": [user.get("as-uid")], "Group": user.get("as-groups") or []}
    given |= {f"Extra-{quote(key, safe='')}": each for key, each in (user.get("as-user-extra") or {}).items()}
    return [
        (f"Impersonate-{name}", str(value)) for name, values in given.items() for value in values if value
    ]


def _read(path: Path) -> Object | None:
    try:
        document = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not a kubeconfig: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict | None):
        raise InputError(f"{path} is not a kubeconfig")
    return document


def _by_name(documents: dict[str, Object], part: str) -> Object:
    """Where files give the same name, the first holds."""
    entries = [entry for document in documents.values() for entry in document.get(f"{part}s") or []]
    return dict(sorted({str(dig(e, "name")): dig(e, part, default={}) for e in reversed(entries)}.items()))
