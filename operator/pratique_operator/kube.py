"""The Kubernetes API on plain dictionaries, through the official client's connection and credentials."""

import json
import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext, suppress
from copy import copy
from pathlib import Path
from typing import Any
from urllib.request import getproxies

import aiohttp
import msgspec
from kubernetes.aio import config
from kubernetes.aio.client import ApiClient, Configuration

from pratique.errors import InputError, PratiqueError
from pratique_operator.deep_json import allow_deep_json
from pratique_operator.kinds import BY_NAME, Kind, Object, dig
from pratique_operator.kubeconfig import DEFAULT_FILE, load_kubeconfig

FIELD_MANAGER = "pratique"
TIMEOUT_SECONDS = 30
UNREACHABLE = 0
"""The status of a `KubeError` that had no reply."""

Waiting = Callable[[str], AbstractContextManager[object]]
"""Wraps each wait, and is told what the wait is for."""


class KubeError(PratiqueError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Kube:
    def __init__(self, client: Any, namespace: str, waiting: Waiting = nullcontext) -> None:
        self.client = client
        self._waiting = waiting
        self.namespace = namespace
        """The kubeconfig context's."""

    async def get(self, kind: Kind, namespace: str | None, name: str) -> Object | None:
        return await self._unless_absent("GET", kind.path(namespace, name))

    async def list(self, kind: Kind, namespace: str | None, selector: str = "") -> list[Object]:
        query = {"labelSelector": selector} if selector else None
        return list((await self.call("GET", kind.path(namespace), query=query))["items"])

    async def uids(self, kind: Kind, selector: str) -> set[str]:
        """Of every such object in the cluster, without their contents."""
        only_metadata = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
        headers, query = {"Accept": only_metadata}, {"labelSelector": selector}
        listed = await _body_of(await self.send("GET", kind.path(), None, headers, query))
        return {item["metadata"]["uid"] for item in listed.get("items") or []}

    async def create(self, body: Object) -> Object:
        return await self.call("POST", BY_NAME[body["kind"]].path(dig(body, "metadata", "namespace")), body)

    async def apply(self, body: Object) -> Object:
        query = {"fieldManager": FIELD_MANAGER, "force": "true"}
        return await self.call("PATCH", _path_of(body), body, "application/apply-patch+yaml", query)

    async def merge(self, of: Object, patch: Object, subresource: str | None = None) -> Object:
        return await self.call("PATCH", _path_of(of, subresource), patch, "application/merge-patch+json")

    async def set_status(self, of: Object, status: Object) -> Object:
        """Replaces it whole, so that nothing which another writer put there survives."""
        operations = [
            {"op": "test", "path": "/metadata/uid", "value": of["metadata"]["uid"]},
            {"op": "add", "path": "/status", "value": status},
        ]
        return await self.call("PATCH", _path_of(of, "status"), operations, "application/json-patch+json")

    async def delete(self, of: Object) -> None:
        """If `of` has a uid, a newer object of the same name is refused with a conflict."""
        only = {"preconditions": {"uid": uid}} if (uid := of["metadata"].get("uid")) else {}
        await self._unless_absent("DELETE", _path_of(of), {"propagationPolicy": "Background"} | only)

    async def call(
        self,
        method: str,
        path: str,
        body: object = None,
        content_type: str = "application/json",
        query: Mapping[str, str] | None = None,
    ) -> Object:
        with self._waiting(f"the API server at {self.client.configuration.host}"):
            return await _body_of(await self.send(method, path, body, {"Content-Type": content_type}, query))

    async def send(
        self,
        method: str,
        path: str,
        body: object,
        headers: Mapping[str, str],
        query: Mapping[str, str] | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> aiohttp.ClientResponse:
        try:
            method, url, signed, _, _ = await self.client.param_serialize(
                method,
                path,
                query_params=list((query or {}).items()),
                header_params=dict(headers),
                auth_settings=["BearerToken"],
            )
            reply = await self.client.call_api(method, url, signed, body, _request_timeout=timeout)
            response: aiohttp.ClientResponse = reply.response
            if not response.ok:
                raise KubeError(response.status, _message_of(await response.text()))
        except (aiohttp.ClientError, OSError) as error:
            raise _unreachable(error) from error
        return response

    @asynccontextmanager
    async def as_account(self, token: str) -> AsyncIterator["Kube"]:
        """The same cluster, reached with a service account's token and none of the user's credentials."""
        settings = copy(self.client.configuration)
        settings.cert_file = settings.key_file = settings.refresh_api_key_hook = None
        settings.client_session_kwargs = settings.client_session_kwargs | {"headers": None}
        settings.api_key, settings.api_key_prefix = {"BearerToken": f"Bearer {token}"}, {}
        async with ApiClient(settings) as client:
            yield Kube(client, self.namespace, self._waiting)

    async def _unless_absent(self, method: str, path: str, body: object = None) -> Object | None:
        try:
            return await self.call(method, path, body)
        except KubeError as error:
            if error.status != 404:
                raise
            return None


@asynccontextmanager
async def connect(
    kubeconfig: Path | None = None, context: str | None = None, waiting: Waiting = nullcontext
) -> AsyncIterator[Kube]:
    allow_deep_json()
    namespace = "default"
    file = str(kubeconfig) if kubeconfig else os.environ.get("KUBECONFIG")
    is_inside = not (file or context) and "KUBERNETES_SERVICE_HOST" in os.environ
    # A pod's proxy leads out of the cluster. Looking for one costs aiohttp a thread at each request.
    settings = Configuration(client_session_kwargs={"trust_env": "https" in getproxies() and not is_inside})
    if is_inside:
        try:
            config.load_incluster_config(client_configuration=settings)
        except config.ConfigException as error:
            raise InputError(f"no cluster to talk to ({error}); give --kubeconfig") from None
    else:
        with waiting("the kubeconfig's credentials"):
            namespace = await load_kubeconfig(file or DEFAULT_FILE, context, settings)
    async with ApiClient(settings) as client:
        yield Kube(client, namespace, waiting)


async def _body_of(response: aiohttp.ClientResponse) -> Object:
    try:
        return msgspec.json.decode(await response.read(), type=Object)
    except RecursionError:
        return dict(json.loads(await response.read()))
    except (aiohttp.ClientError, OSError) as error:
        raise _unreachable(error) from error


def _path_of(of: Object, subresource: str | None = None) -> str:
    return BY_NAME[of["kind"]].path(dig(of, "metadata", "namespace"), of["metadata"]["name"], subresource)


def _unreachable(error: Exception) -> KubeError:
    return KubeError(UNREACHABLE, f"the API server cannot be reached: {str(error) or 'timed out'}")


def _message_of(reply: str) -> str:
    with suppress(ValueError):
        return str(dig(msgspec.json.decode(reply), "message", default=reply))
    return reply
