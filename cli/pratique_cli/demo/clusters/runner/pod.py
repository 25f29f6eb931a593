"""One pod's life, from scheduling to deletion."""

import asyncio
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import aiohttp

from pratique_cli.demo.clusters.credentials import write_kubeconfig
from pratique_cli.demo.clusters.network import free_port
from pratique_cli.demo.clusters.runner import NODE, PORTS_ANNOTATION, Manifest
from pratique_cli.demo.clusters.runner.api import Api
from pratique_cli.demo.clusters.runner.container import Container, now
from pratique_cli.demo.clusters.runner.inputs import Inputs
from pratique_cli.demo.clusters.runner.rewriting import Rewriter, command_of, containers_of, expand, ports_of
from pratique_operator.names import REDIRECT_CONTAINER, REDIRECTED_PORT

SERVICE_ACCOUNT = "var/run/secrets/kubernetes.io/serviceaccount"


@dataclass
class Host:
    """What all pods share."""

    api: Api
    state: Path
    server: str
    path: str
    service_port: Callable[[str, str, int], int]


class Pod:
    def __init__(self, host: Host, manifest: Manifest, address: str) -> None:
        self._host, self.manifest, self.address = host, manifest, address
        metadata, spec = manifest["metadata"], manifest["spec"]
        self.namespace, self.name, self._uid = metadata["namespace"], metadata["name"], metadata["uid"]
        self._path = f"namespaces/{self.namespace}/pods/{self.name}"
        self._folder = host.state / "pods" / self._uid
        self._inputs = Inputs(host.api, manifest, self._folder / "volumes")
        self._ports = {port: free_port() for port in sorted(ports_of(spec))}
        # A real redirect would change this machine's firewall, so it is acted out here instead.
        redirects = (each for each in containers_of(spec) if each["name"] == REDIRECT_CONTAINER)
        self._redirected = {int(port) for each in redirects for port in each["args"]}
        self._is_stale, self._is_deleted = asyncio.Event(), asyncio.Event()
        logs = host.state / "logs" / f"{self.namespace}.{self.name}.{self._uid[:8]}"
        logs.mkdir()
        self.containers = [
            Container(each, logs / f"{each['name']}.log", self.port, self._is_stale.set)
            for each in containers_of(spec)
        ]
        first_main = len(spec.get("initContainers", []))
        self._init, self._main = self.containers[:first_main], self.containers[first_main:]
        self._sidecars = [container for container in self._init if container.is_sidecar]
        self._phase, self._start_time = "Pending", now()
        self._conditions: dict[str, Manifest] = {}
        self.clients: set[asyncio.StreamWriter] = set()
        """The connections that are open through a Service."""

    @property
    def is_ready(self) -> bool:
        serving = all(container.status["ready"] for container in self._sidecars + self._main)
        return serving and not self._is_deleted.is_set()

    def port(self, port: int | str) -> int:
        """Where a port, given by number or by name, really is."""
        declared = (each for container in self.containers for each in container.spec.get("ports", []))
        named = {each.get("name"): each["containerPort"] for each in declared}
        number = port if isinstance(port, int) else named[port]
        return self._ports[REDIRECTED_PORT if number in self._redirected else number]

    def observe(self, manifest: Manifest, exists: bool) -> None:
        self.manifest = manifest
        if not exists or "deletionTimestamp" in manifest["metadata"]:
            self._is_deleted.set()

    async def refresh_volumes(self) -> None:
        with suppress(LookupError, aiohttp.ClientError):
            if self._phase in ("Pending", "Running"):
                await self._inputs.volumes()

    async def live(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                reporting = tasks.create_task(self._keep_reporting())
                running = tasks.create_task(self._run())
                deleted = tasks.create_task(self._is_deleted.wait())
                await asyncio.wait([running, deleted], return_when=asyncio.FIRST_COMPLETED)
                running.cancel()
                await asyncio.wait([running])
                await self._stop()
                await deleted
                reporting.cancel()
            await self._report()
            options = {"gracePeriodSeconds": 0, "preconditions": {"uid": self._uid}}
            await self._tell("DELETE", "", options)
        finally:
            for container in self.containers:
                container.kill()
            shutil.rmtree(self._folder, ignore_errors=True)

    async def _run(self) -> None:
        await self._tell("POST", "/binding", {"metadata": {"name": self.name}, "target": {"name": NODE}})
        await self._prepare()
        policy = self.manifest["spec"]["restartPolicy"]
        async with asyncio.TaskGroup() as tasks:
            sidecars = []
            for container in self._init:
                if container.is_sidecar:
                    sidecars.append(tasks.create_task(container.run("Always")))
                    await container.has_started.wait()
                    continue
                await container.run("Never" if policy == "Never" else "OnFailure")
                if container.exit_code:
                    break
                container.report(ready=True)
            else:
                self._phase = "Running"
                await asyncio.gather(*(container.run(policy) for container in self._main))
            for sidecar in sidecars:
                sidecar.cancel()

    async def _prepare(self) -> None:
        """Waits, as a kubelet does, until all that the pod refers to exists."""
        while True:
            try:
                volumes = await self._inputs.volumes()
                for container in self.containers:
                    self._equip(container, volumes, await self._inputs.variables(container.spec))
                return
            except (LookupError, aiohttp.ClientError) as error:
                waiting = {"reason": "ContainerCreating", "message": f"missing: {error}"}
                self.containers[0].report(state={"waiting": waiting})
                await asyncio.sleep(0.1)

    def _equip(self, container: Container, volumes: dict[str, Path], variables: dict[str, str]) -> None:
        root = self._folder / "roots" / container.spec["name"]
        root.mkdir(parents=True, exist_ok=True)
        mounts = {mount["mountPath"]: mount for mount in container.spec.get("volumeMounts", [])}
        for path, mount in sorted(mounts.items()):
            link, target = root / path.lstrip("/"), volumes[mount["name"]] / mount.get("subPath", "")
            if not target.exists():
                target.mkdir(parents=True)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(target)
        account, kubeconfig = root / SERVICE_ACCOUNT, root / "kubeconfig"
        if account.exists():
            token = (account / "token").read_text()
            write_kubeconfig(kubeconfig, self._host.server, account / "ca.crt", token, self.namespace)
        rewrite = Rewriter(root, mounts, self._ports, self._host.service_port)
        container.argv = [rewrite(expand(word, variables)) for word in command_of(container.spec)]
        if container.spec["name"] == REDIRECT_CONTAINER:
            container.argv = ["true"]
        container.env = {
            # A test can give an image programs of its own, as for an earlier release.
            "PATH": f"{self._host.state}/images/{quote(container.spec['image'], safe='')}:{self._host.path}",
            "HOME": str(root),
            "HOSTNAME": self.name,
            "KUBECONFIG": str(kubeconfig),
            "PYTHONUNBUFFERED": "1",
        } | {name: rewrite(value) for name, value in variables.items()}

    async def _stop(self) -> None:
        self._is_stale.set()
        usual = self.manifest["spec"]["terminationGracePeriodSeconds"]
        grace = self.manifest["metadata"].get("deletionGracePeriodSeconds", usual)
        deadline = asyncio.get_running_loop().time() + grace
        if self.clients:  # Without any there is nothing to drain, and the wait would only slow the demo.
            await asyncio.gather(*(each.run_pre_stop(deadline) for each in self._main))
        await asyncio.gather(*(each.stop(deadline) for each in self.containers if not each.is_sidecar))
        for sidecar in reversed(self._sidecars):
            await sidecar.stop(deadline)
        self._phase = "Succeeded" if all(each.exit_code == 0 for each in self._main) else "Failed"
        self._is_stale.set()

    async def _keep_reporting(self) -> None:
        while await self._is_stale.wait():
            self._is_stale.clear()
            await self._report()

    async def _report(self) -> None:
        initialised = any("waiting" not in each.status["state"] for each in self._main) or not self._init
        truths = {"Initialized": initialised or self._phase == "Running"}
        for kind, holds in (truths | dict.fromkeys(("ContainersReady", "Ready"), self.is_ready)).items():
            if self._conditions.get(kind, {}).get("status") != str(holds):
                self._conditions[kind] = {"type": kind, "status": str(holds), "lastTransitionTime": now()}
        ports = " ".join(f"{port}:{self.port(port)}" for port in self._ports)
        status = {
            "phase": self._phase,
            "podIP": self.address,
            "podIPs": [{"ip": self.address}],
            "startTime": self._start_time,
            "conditions": list(self._conditions.values()),
            "initContainerStatuses": [container.status for container in self._init],
            "containerStatuses": [container.status for container in self._main],
        }
        metadata = {"uid": self._uid, "annotations": {PORTS_ANNOTATION: ports}}
        await self._tell("PATCH", "/status", {"metadata": metadata, "status": status})

    async def _tell(self, method: str, subresource: str, body: Manifest) -> None:
        """Tries until the API server has heard or the pod is gone, for long enough to outlast a restart."""
        for _ in range(600):
            try:
                await self._host.api.call(method, self._path + subresource, body)
            except LookupError:
                pass
            except aiohttp.ClientError as error:
                print(f"{method} {self._path}{subresource}: {error}", flush=True)
                await asyncio.sleep(0.2)
                continue
            return
