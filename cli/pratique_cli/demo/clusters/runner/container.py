"""One container as a process: started, probed, restarted and stopped."""

import asyncio
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import aiohttp

from pratique_cli.demo.clusters.network import LOOPBACK
from pratique_cli.demo.clusters.runner import Manifest
from pratique_operator.kinds import timestamp

COULD_NOT_START = 128
KILLED = 128 + signal.SIGKILL
LONGEST_BACK_OFF_SECONDS = 10


def now() -> str:
    return timestamp(time.time())


class Container:
    def __init__(
        self, spec: Manifest, log: Path, port: Callable[[int | str], int], changed: Callable[[], None]
    ) -> None:
        self.spec, self.log = spec, log
        self._port, self._changed = port, changed
        self.argv: list[str] = []
        self.env: dict[str, str] = {}
        self.status: Manifest = {
            "name": spec["name"],
            "image": spec["image"],
            "imageID": "",
            "ready": False,
            "started": False,
            "restartCount": 0,
            "state": {"waiting": {"reason": "ContainerCreating"}},
        }
        self.has_started = asyncio.Event()
        self._process: asyncio.subprocess.Process | None = None

    @property
    def is_sidecar(self) -> bool:
        return self.spec.get("restartPolicy") == "Always"

    @property
    def exit_code(self) -> int | None:
        code: int | None = self.status["state"].get("terminated", {}).get("exitCode")
        return code

    def report(self, **status: object) -> None:
        if self.status | status != self.status:
            self.status |= status
            self._changed()

    async def run(self, restart_policy: str) -> None:
        """Runs until the policy lets it rest. Cancelling this leaves the process for `stop`."""
        back_off = 0.0
        while True:
            await self._run_once()
            if restart_policy == "Never" or (restart_policy == "OnFailure" and self.exit_code == 0):
                return
            # A process that was killed from outside is not in a loop of its own making.
            back_off = 0.1 if self.exit_code == KILLED else min(2 * back_off + 0.1, LONGEST_BACK_OFF_SECONDS)
            self.report(lastState=self.status["state"], state={"waiting": {"reason": "CrashLoopBackOff"}})
            await asyncio.sleep(back_off)
            self.report(restartCount=self.status["restartCount"] + 1)

    async def run_pre_stop(self, deadline: float) -> None:
        hook = self.spec.get("lifecycle", {}).get("preStop", {})
        await self._passes(hook, deadline - asyncio.get_running_loop().time())

    async def stop(self, deadline: float) -> None:
        """SIGTERM, then SIGKILL at a deadline on the event loop's clock."""
        if (process := self._process) is None:
            return
        with suppress(ProcessLookupError, TimeoutError):
            process.terminate()
            async with asyncio.timeout_at(deadline):
                await process.wait()
        self.kill()
        self._ended(await process.wait())

    def kill(self) -> None:
        """Ends the process and all that it started, as the end of a real container does."""
        if self._process is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    async def _run_once(self) -> None:
        with self.log.open("ab", buffering=0) as log:
            try:
                self._process = await asyncio.create_subprocess_exec(
                    *self.argv, env=self.env, cwd=self.env["HOME"], stdout=log, stderr=log, process_group=0
                )
            except OSError as error:
                log.write(f"{error}\n".encode())
                self._ended(COULD_NOT_START)
                return
        self.report(state={"running": {"startedAt": now()}}, containerID=f"process://{self._process.pid}")
        probing = asyncio.create_task(self._probe())
        try:
            code = await self._process.wait()
        finally:
            probing.cancel()
        self.kill()
        self._ended(code)

    def _ended(self, code: int) -> None:
        self._process = None
        ending = {
            "exitCode": code if code >= 0 else 128 - code,
            "reason": "Error" if code else "Completed",
            "finishedAt": now(),
        }
        started = self.status["state"].get("running", {})
        self.report(state={"terminated": started | ending}, ready=False, started=False)

    async def _probe(self) -> None:
        """Looks more often than a kubelet does, so that a pod is ready as soon as it can be."""
        while not await self._passes(self.spec.get("startupProbe", {})):
            await asyncio.sleep(0.05)
        self.report(started=True)
        self.has_started.set()
        readiness, failures = self.spec.get("readinessProbe", {}), 0
        while True:
            failures = 0 if await self._passes(readiness) else failures + 1
            if failures == 0 or failures >= readiness["failureThreshold"]:
                self.report(ready=failures == 0)
            await asyncio.sleep(1 if self.status["ready"] else 0.05)

    async def _passes(self, probe: Manifest, seconds: float = 5) -> bool:
        try:
            if get := probe.get("httpGet"):
                url = f"{get['scheme'].lower()}://{LOOPBACK}:{self._port(get['port'])}{get['path']}"
                async with (
                    asyncio.timeout(seconds),
                    aiohttp.request("GET", url, ssl=False, allow_redirects=False) as reply,
                ):
                    return reply.ok
            if tcp := probe.get("tcpSocket"):
                _, connection = await asyncio.open_connection(LOOPBACK, self._port(tcp["port"]))
                connection.close()
        except (OSError, LookupError, aiohttp.ClientError):
            return False
        return True
