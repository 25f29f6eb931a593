"""The operator on a real API server: how fast a quarantine takes hold, and how a large fleet converges.

python -m benchmarks.fleet [--models 500] [--trials 10]

The fleet's models have no replicas, so that pods' start-up is not what is timed. The yardstick applies copies
of a model's child objects with the operator's client, account and concurrency, with Pratique stopped.
"""

import argparse
import asyncio
import json
import statistics
import time
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import httpx

from benchmarks.timing import until
from pratique.ledger.service.client import LedgerClient
from pratique.ledger.service.messages import Batch
from pratique.records import Answer
from pratique.records.measurements import Finding, Measurement
from pratique.tasks import run_pool
from pratique_cli.demo import cast, clusters
from pratique_cli.demo.clusters.chart import NAMESPACE as SYSTEM
from pratique_cli.demo.clusters.local import LocalCluster
from pratique_operator import kinds, names
from pratique_operator.kinds import Kind, Object, dig
from pratique_operator.kube import Kube, connect
from pratique_operator.runtime.queue import WORKERS

IDLE_SECONDS = 10
FLEET = "fleet"
PARTS = ("apiserver", "operator", "ledger")
CHILDREN = "configmaps,networkpolicies,deployments,services"


def model(cluster: LocalCluster, name: str, replicas: int) -> Object:
    manifest = cast.model(name, "bench", cluster.image, cast.HEALTHY, replicas, builtInAudits=False)
    manifest["metadata"]["namespace"], manifest["spec"]["model"] = FLEET, name
    return manifest


def quarantine_once(cluster: LocalCluster, ledger_url: str, name: str) -> tuple[float, float]:
    """Seconds from sending the deciding batch until both sidecars refuse, and until `replicas: 0`."""
    cluster.create(kinds.MODEL_DEPLOYMENT.path(FLEET), model(cluster, name, 2))
    cluster.kubectl("wait", f"md/{name}", "--for=condition=Ready", "--timeout=5m")
    pods = [
        pod["metadata"]["name"] for pod in cluster.get("pods", "-l", f"{names.MODEL_LABEL}={name}")["items"]
    ]
    urls = [cluster.pod_url(FLEET, pod, names.SIDECAR_PORT) for pod in pods]
    bound = ["--bound-object-kind=Pod", f"--bound-object-name={pods[0]}"]
    token = cluster.kubectl("create", "token", "default", f"--audience={names.TOKEN_AUDIENCE}", *bound).stdout
    ca = cluster.get("configmap", names.config_name(name))["data"][names.CA_FILE]
    leak: Object = {
        "identified": True,
        "measurements": [Measurement.of([Finding("pii.card")], "legal.pii_rate")],
    }
    revision = cluster.get("md", name)["status"]["revision"]
    leaks = [
        Answer(id=n, caller=n, prompt=n, outcome="answered", revision=revision, **leak)
        for n in "abcdefghijkl"
    ]

    async def decide() -> float:
        async with LedgerClient(ledger_url, lambda: token, ca) as ledger:
            await ledger.ship(f"{FLEET}/{name}", Batch(stream="bench", number=1, records=[]))
            sent = time.perf_counter()
            await ledger.ship(f"{FLEET}/{name}", Batch(stream="bench", number=2, records=list(leaks)))
            return sent

    with httpx.Client(trust_env=False) as client:

        def refuses(url: str) -> bool:
            return (
                "model_quarantined" in client.post(f"{url}/v1/chat/completions", json={"messages": []}).text
            )

        sent = asyncio.run(decide())
        refused = max(until(lambda url=url: refuses(url)) for url in urls)
    scale = kinds.DEPLOYMENT.path(FLEET, name, "scale")
    at_zero = until(lambda: not cluster.api.get(scale).json()["spec"].get("replicas"))
    return refused - sent, at_zero - sent


def time_to_converge(
    cluster: LocalCluster,
    models: list[str],
    make: Callable[[Kube, str], Awaitable[object]],
    awaited: tuple[Kind, str],
) -> float:
    """From the first request until every model has an object of that kind with that condition."""
    path, waiting = awaited[0].path(FLEET), set(models)
    since = cluster.api.get(path, params={"limit": 1}).json()["metadata"]["resourceVersion"]

    async def make_all() -> None:
        left = iter(models)
        async with connect(cluster.kubeconfig) as kube:
            await run_pool(lambda: next(left, None), lambda name: make(kube, name), WORKERS)

    watch = {"watch": "true", "resourceVersion": since}
    with cluster.api.stream("GET", path, params=watch, timeout=600) as events, ThreadPoolExecutor() as thread:
        began, making = time.perf_counter(), thread.submit(asyncio.run, make_all())
        for line in events.iter_lines():
            seen = json.loads(line)["object"]
            conditions = dig(seen, "status", "conditions", default=[])
            if any((each["type"], each["status"]) == (awaited[1], "True") for each in conditions):
                waiting.discard(seen["metadata"]["name"])
            if not waiting:
                making.result()
                return time.perf_counter() - began
    raise RuntimeError("the watch ended early")


def metrics_of(cluster: LocalCluster, component: str) -> list[str]:
    if component == "apiserver":
        return cluster.api.get("/metrics").text.splitlines()
    [pod] = cluster.get("pods", "-n", SYSTEM, "-l", f"app.kubernetes.io/component={component}")["items"]
    url = cluster.pod_url(SYSTEM, pod["metadata"]["name"], 9090)
    return httpx.get(f"{url}/metrics", trust_env=False, timeout=60).text.splitlines()


def total(lines: Iterable[str], name: str) -> float:
    return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


def cpu_of(cluster: LocalCluster, component: str) -> float:
    return total(metrics_of(cluster, component), "process_cpu_seconds_total")


def writes_so_far(cluster: LocalCluster) -> float:
    """By anyone, whether or not they changed anything. Leases and token reviews are left out."""
    ignored = ('verb="GET"', 'verb="LIST"', 'verb="WATCH"', 'resource="leases"', 'resource="tokenreviews"')
    lines = (line for line in metrics_of(cluster, "apiserver") if not any(part in line for part in ignored))
    return total(lines, "apiserver_request_total")


def through_the_operator(cluster: LocalCluster, models: int) -> float:
    writes, used = writes_so_far(cluster), {part: cpu_of(cluster, part) for part in PARTS}
    took = time_to_converge(
        cluster,
        [f"model-{number}" for number in range(models)],
        lambda kube, name: kube.create(model(cluster, name, 0)),
        (kinds.MODEL_DEPLOYMENT, "Ready"),
    )
    print(f"{models} new models are Ready in {took:.1f} s")
    for part in PARTS:
        print(f"  CPU of the {part}: {cpu_of(cluster, part) - used[part]:.1f} s")
    print(f"  Writes a model, the controllers' included: {(writes_so_far(cluster) - writes) / models:.1f}")
    time.sleep(IDLE_SECONDS)
    before = writes_so_far(cluster)
    time.sleep(IDLE_SECONDS)
    print(f"Writes in {IDLE_SECONDS} idle seconds: {writes_so_far(cluster) - before:.0f}")
    for part in PARTS[1:]:
        held = total(metrics_of(cluster, part), "process_resident_memory")
        print(f"The {part} holds {held / 2**20:.0f} MiB")
    return took


def directly(cluster: LocalCluster, models: int) -> float:
    cluster.kubectl("scale", "deployments", "--all", "-n", SYSTEM, "--replicas=0")
    cluster.kubectl("wait", "pods", "--all", "-n", SYSTEM, "--for=delete", "--timeout=2m")
    children = cluster.get(CHILDREN, "-l", f"{names.MODEL_LABEL}=model-0")["items"]
    for child in children:
        child["metadata"] = {key: child["metadata"][key] for key in ("name", "namespace", "labels")}
        child.pop("status", None)
        for assigned in ("clusterIP", "clusterIPs"):
            child.get("spec", {}).pop(assigned, None)
    text = json.dumps(children)
    token = cluster.kubectl("create", "token", "pratique-operator", "-n", SYSTEM).stdout

    async def apply(kube: Kube, name: str) -> None:
        kube.client.configuration.api_key = {"BearerToken": f"Bearer {token}"}
        for child in json.loads(text.replace("model-0", name)):
            await kube.apply(child)

    writes, used = writes_so_far(cluster), cpu_of(cluster, "apiserver")
    copies = [f"copy-{number}" for number in range(models)]
    took = time_to_converge(cluster, copies, apply, (kinds.DEPLOYMENT, "Available"))
    print(f"Their child objects, applied directly, are Available in {took:.1f} s")
    print(f"  CPU of the apiserver: {cpu_of(cluster, 'apiserver') - used:.1f} s")
    print(f"  Writes a model, the controllers' included: {(writes_so_far(cluster) - writes) / models:.1f}")
    return took


def quarantines(cluster: LocalCluster, how_many: int) -> None:
    with cluster.service_url(SYSTEM, "pratique-ledger", "https") as url:
        trials = [quarantine_once(cluster, url, f"trial-{number}") for number in range(how_many)]
    for name, times in zip(("Both sidecars refuse", "replicas: 0"), zip(*trials, strict=True), strict=False):
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        print(f"{name}: median {statistics.median(times) * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=500)
    parser.add_argument("--trials", type=int, default=10)
    options = parser.parse_args()
    with clusters.start("local") as cluster:
        assert isinstance(cluster, LocalCluster)
        cluster.create(
            kinds.DOMAIN_PROFILE.path(), cast.profile("bench", cast.new_key(cluster.state / "key"))
        )
        cluster.kubectl("create", "namespace", FLEET)
        cluster.kubectl("config", "set-context", "--current", f"--namespace={FLEET}")
        took = through_the_operator(cluster, options.models)
        quarantines(cluster, options.trials)
        print(f"The operator takes {took / directly(cluster, options.models):.2f} times as long")


if __name__ == "__main__":
    main()
