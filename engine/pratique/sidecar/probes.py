"""Relays the kubelet's probes of a model server whose own port the sidecar has taken over.

They arrive on the admin port, so they pass whatever the gate says. Only their status is given back.
"""

import asyncio
from collections.abc import Collection

from aiohttp import web
from yarl import URL

from pratique.sidecar.errors import RelayError
from pratique.sidecar.relay.upstream import Upstream

PREFIX = "/server/"
READY_PATH = f"{PREFIX}ready"
PORT_PATH = f"{PREFIX}port"
GET_PREFIX = f"{PREFIX}get"


async def probe(
    request: web.BaseRequest, upstream: Upstream, url: str, paths: Collection[str]
) -> web.Response:
    """`paths` are those that the pod's probes name. Any other might generate text."""
    target = request.raw_path.removeprefix(GET_PREFIX)
    try:
        if request.path == READY_PATH:
            return web.Response(status=200 if upstream.ready.is_set() else 503)
        if request.path == PORT_PATH:
            _, connection = await asyncio.open_connection(URL(url).host, URL(url).port)
            connection.close()
            return web.Response()
        if target not in paths:
            return web.Response(status=404, text="no probe of this pod names that path")
        status, _ = await upstream.get(target, request.headers, is_own=False)
        return web.Response(status=200 if status < 400 else status)
    except (RelayError, OSError):
        return web.Response(status=503, text="the model server cannot be reached")
