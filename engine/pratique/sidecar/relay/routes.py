"""Decides which requests pass unchecked. Servers generate text on many routes, so the rest are refused."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from pratique.protocols import PROTOCOLS

FEEDBACK = "/pratique/feedback"
READY = "/pratique/ready"
"""It answers 204 if a request would be served. The queue asks it."""
AZURE_PREFIX = re.compile(r"/openai(?:/v1|/deployments/(?P<deployment>\w[\w.-]*))?(?=/)")

_READ = (
    *("/v1/models", "/v1/models/*", "/health", "/metrics", "/version"),
    *("/", "/api/tags", "/api/ps", "/api/version"),
)
_POST = (
    *("/v1/embeddings", "/tokenize", "/detokenize", "/v1/messages/count_tokens"),
    *("/v1/responses/input_tokens", "/v1/conversations"),
    *("/api/embed", "/api/embeddings", "/api/show"),
)
_WITHOUT_TEXT = {
    "GET": _READ,
    "HEAD": _READ,
    "POST": _POST,
    "DELETE": ("/v1/responses/*", "/v1/conversations/*"),
    "OPTIONS": (*PROTOCOLS, *_READ, *_POST),
}


def standard(path: str) -> str:
    """Spells one of Azure's paths as OpenAI does, and leaves any other as it is."""
    prefix = AZURE_PREFIX.match(path)
    return f"/v1{path[prefix.end() :]}" if prefix else path


def deployment_in(path: str) -> str | None:
    prefix = AZURE_PREFIX.match(path)
    return prefix["deployment"] if prefix else None


def passes_through(method: str, raw_path: str, extra_routes: Iterable[str]) -> bool:
    path = unquote(raw_path)
    # The server might read any of these as the way to another route.
    if "\\" in path or any(segment in (".", "..") for segment in path.split("/")):
        return False
    if _is_listed(standard(path), _WITHOUT_TEXT.get(method, ())):
        return True
    spelling = "/" + "/".join(filter(None, path.lower().split("/")))
    spelling = re.sub("^/openai/deployments/[^/]+", "/v1", spelling)
    return standard(spelling) not in PROTOCOLS and _is_listed(path, extra_routes)


def _is_listed(path: str, routes: Iterable[str]) -> bool:
    return any(path.startswith(route[:-1]) if route.endswith("*") else path == route for route in routes)
