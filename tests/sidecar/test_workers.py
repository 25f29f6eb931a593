import asyncio
import os
import re
import signal
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import certifi
import pytest

from pratique.meter.sharing import JOULES_PER_KWH, Interval, Sharing
from pratique.records import Answer
from pratique_cli.demo.clusters.network import free_port
from tests.sidecar.rig import CHAT, MODEL, REVISION, chat
from tests.waiting import eventually

PRATIQUE = Path(sys.executable).with_name("pratique")


@asynccontextmanager
async def two_workers(rig, folder):
    port, admin = free_port(), free_port()
    (folder / "token").write_text(rig.ledger_client._token())
    options = {"model": MODEL, "revision": REVISION, "upstream": rig.sidecar.settings.upstream, "workers": 2}
    options |= {"host": "127.0.0.1", "port": port, "admin-port": admin, "token-file": folder / "token"}
    options |= {"ledger-url": rig.ledger_client._url, "ledger-ca": certifi.where()}
    options |= {"config-dir": folder, "spool-dir": folder / "workers"}
    process = await asyncio.create_subprocess_exec(
        PRATIQUE, "sidecar", *(f"--{k}={v}" for k, v in options.items())
    )

    async def is_ready():
        with suppress(aiohttp.ClientConnectionError):
            return (await rig.get(f"http://127.0.0.1:{admin}/readyz"))[0] == 200

    try:
        await eventually(is_ready)
        yield process, f"http://127.0.0.1:{port}", f"http://127.0.0.1:{admin}"
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()


async def test_workers_share_the_port_and_every_answer_is_recorded_and_counted(rig, tmp_path):
    async with two_workers(rig, tmp_path) as (process, url, admin):
        for _ in range(30):
            async with rig.http.post(url + CHAT, json=chat(), headers={"Connection": "close"}) as response:
                assert response.status == 200
        counts = re.findall(
            r'^pratique_requests_total\{.*worker="(\d)"\} (\d+)', (await rig.get(f"{admin}/metrics"))[1], re.M
        )
    assert ({worker for worker, _ in counts}, sum(int(count) for _, count in counts)) == ({"0", "1"}, 30)
    answers = rig.records(Answer)
    assert (process.returncode, len(answers), len({answer.stream for answer in answers})) == (0, 30, 2)


async def test_when_a_worker_dies_the_sidecar_ends(rig, tmp_path):
    async with two_workers(rig, tmp_path) as (process, _, _):
        os.kill(int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()), signal.SIGKILL)
        assert await process.wait() != 0


def test_energy_is_shared_with_the_other_workers_requests():
    sharing = Sharing()
    sharing.elsewhere = 3
    sharing.share(Interval(0, 1, 400, 1, None), [(0, "request"), (1, "request")])
    [(_, usage)] = sharing.share(Interval(1, 2, 400, 1, None), [])
    assert usage.energy_kwh * JOULES_PER_KWH == pytest.approx(100)
