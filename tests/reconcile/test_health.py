import asyncio

import httpx

from pratique.tasks import Supervisor
from pratique_cli.demo.clusters.network import free_port
from pratique_operator.runtime.health import serving_health


async def test_the_operator_is_unhealthy_while_a_task_fails():
    port, has_run, is_mended = free_port(), asyncio.Event(), False

    async def step():
        has_run.set()
        assert is_mended

    async def health():
        has_run.clear()
        await has_run.wait()
        reply = await client.get(f"http://127.0.0.1:{port}/healthz")
        return reply.status_code, reply.text

    async with (
        Supervisor() as tasks,
        serving_health(tasks, "127.0.0.1", port),
        httpx.AsyncClient(trust_env=False) as client,
    ):
        tasks.every("the work queue", 0.01, step)
        assert await health() == (503, "the work queue is failing: AssertionError")
        is_mended = True
        assert await health() == (200, "")
