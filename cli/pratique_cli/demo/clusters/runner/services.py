"""Services as loopback proxies, which give each connection to the next ready pod."""

import asyncio
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from pratique_cli.demo.clusters.network import LOOPBACK, listen, relay
from pratique_cli.demo.clusters.runner import Manifest
from pratique_cli.demo.clusters.runner.pod import Pod


class Services:
    def __init__(self, folder: Path, pods: Iterable[Pod], tasks: asyncio.TaskGroup) -> None:
        folder.mkdir()
        self._folder, self._pods, self._tasks = folder, pods, tasks
        self._specs: dict[tuple[str, str], Manifest] = {}
        self._proxies: dict[tuple[str, str, int], int] = {}

    def observe(self, service: Manifest, exists: bool) -> None:
        key = service["metadata"]["namespace"], service["metadata"]["name"]
        self._specs[key] = service["spec"] if exists else {}
        for port in service["spec"].get("ports", []):
            self.port(*key, port["port"])

    def port(self, namespace: str, name: str, port: int) -> int:
        """The proxy's port. It never changes, and can be handed out before the Service exists."""
        key = namespace, name, port
        if key not in self._proxies:
            listener, turns = listen(), count()
            self._proxies[key] = listener.getsockname()[1]

            async def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
                if backends := list(self._backends(*key)):
                    pod, target = backends[next(turns) % len(backends)]
                    pod.clients.add(writer)
                    await relay(reader, writer, LOOPBACK, target)
                    pod.clients.remove(writer)
                writer.close()

            self._tasks.create_task(asyncio.start_server(accept, sock=listener))
            draft = self._folder / "draft"
            draft.write_text(f"{LOOPBACK}:{self._proxies[key]}")
            draft.replace(self._folder / f"{namespace}.{name}.{port}")
        return self._proxies[key]

    def at(self, cluster_ip: str, port: int) -> int:
        by_address = {spec.get("clusterIP"): key for key, spec in self._specs.items()}
        return self.port(*by_address[cluster_ip], port)

    def _backends(self, namespace: str, name: str, port: int) -> Iterator[tuple[Pod, int]]:
        spec = self._specs.get((namespace, name), {})
        selector = spec.get("selector", {}).items()
        for target in (each["targetPort"] for each in spec.get("ports", []) if each["port"] == port):
            for pod in self._pods:
                labels = pod.manifest["metadata"].get("labels", {}).items()
                is_published = pod.is_ready or spec.get("publishNotReadyAddresses")
                if selector and pod.namespace == namespace and selector <= labels and is_published:
                    yield pod, pod.port(target)
