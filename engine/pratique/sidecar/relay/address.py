"""Works out the URL at the model server for each path that a client asks for."""

from contextlib import suppress
from functools import lru_cache
from urllib.request import getproxies, proxy_bypass

from yarl import URL

from pratique.errors import InputError
from pratique.llm.vendors import VENDORS
from pratique.sidecar.relay.routes import AZURE_PREFIX, standard

_OF_A_DEPLOYMENT = ("/v1/chat/", "/v1/completions", "/v1/embeddings", "/v1/audio/", "/v1/images/")
"""Azure serves these under a deployment, and the rest of its API beside the deployments."""


class Address:
    """A path in the URL takes the place of `/v1`, as in an OpenAI client's base URL."""

    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self.is_local = self.url.host in ("127.0.0.1", "localhost", "::1")
        path = self.url.raw_path.rstrip("/").removesuffix("/chat/completions")
        if path in ("", "/openai") and VENDORS["azure"].is_at(self.url):
            path = "/openai" if self.url.query else "/openai/v1"
        self._base = f"{self.url.origin()}{path or '/v1'}"
        azure = AZURE_PREFIX.search(f"{path}/")
        self._has_deployment = bool(azure and azure["deployment"])
        self._azure_root = f"{self.url.origin()}{path[: azure.start()]}" if azure else None
        self.of = lru_cache(64)(self._of)

    @property
    def proxy(self) -> str | None:
        """The environment's proxy. aiohttp would look it up on a thread for every request."""
        proxies = {} if self.is_local or proxy_bypass(self.url.authority) else getproxies()
        proxy = proxies.get(self.url.scheme) or proxies.get("all")
        return proxy if not proxy or "://" in proxy else f"http://{proxy}"

    def _of(self, target: str) -> URL:
        path, _, query = target.partition("?")
        if self._has_deployment:  # Clients reach that deployment, whichever they name.
            path = standard(path)
        if not path.startswith("/v1/"):
            root = self._azure_root if path.startswith("/openai/") else None
            place = (root or self._base.removesuffix("/v1")) + path
        elif self._has_deployment and not path.startswith(_OF_A_DEPLOYMENT):
            place = f"{self._azure_root}/openai{path[3:]}"
        else:
            place = self._base + path[3:]
        if self.url.raw_query_string and "api-version=" not in query:
            query = "&".join(filter(None, (self.url.raw_query_string, query)))
        return URL(f"{place}?{query}" if query else place, encoded=True)


def parse_url(url: str) -> URL:
    with suppress(ValueError):
        parsed = URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and not (parsed.user or parsed.password):
            return parsed
    raise InputError("upstream: expected a URL such as http://127.0.0.1:8000, with no password")
