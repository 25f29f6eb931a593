from contextlib import AsyncExitStack

import pytest
from aiohttp import web

from pratique.sidecar.service import listening
from pratique.sidecar.shipping import shipper
from tests.sidecar.rig import eventually, rigged


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(shipper, "LINGER_SECONDS", 0.005)
    monkeypatch.setattr("pratique.sidecar.recorder.LINGER_SECONDS", 0.005)
    monkeypatch.setattr(shipper, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr("pratique.sidecar.gate_state.POLL_SECONDS", 0.02)


@pytest.fixture
async def start(tmp_path):
    async with AsyncExitStack() as stack:
        yield lambda profile=None, **options: stack.enter_async_context(rigged(tmp_path, profile, **options))


@pytest.fixture
async def rig(start):
    return await start()


@pytest.fixture
async def behind(start):
    """A sidecar in front of a server that misbehaves in a way the demo model does not."""
    handlers = []

    async def handle(request):
        return await handlers[0](request) if request.method == "POST" else web.Response(status=501)

    async with listening(handle, "127.0.0.1", 0) as port:

        async def begin(handler, profile=None, path="", **settings):
            handlers.append(handler)
            rig = await start(profile, upstream=f"http://127.0.0.1:{port}{path}", **settings)
            await eventually(lambda: rig.sidecar.readiness().status == 200)
            return rig

        yield begin
