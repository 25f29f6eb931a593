"""The custom resources on the `local` cluster, and the command line against it. Pods' start-up counts."""

import shutil
from collections.abc import Callable
from functools import partial

import httpx

from benchmarks.sweep import Timings, commands
from benchmarks.sweep.workload import SUITES, Workload
from benchmarks.timing import seconds, until
from pratique import sign
from pratique_cli.demo import cast, clusters
from pratique_cli.demo.clusters.local import LocalCluster
from pratique_operator import kinds, names
from pratique_operator.kinds import Kind, Object

NAMESPACE = "default"
POLL_SECONDS = 0.05
MERGE = {"Content-Type": "application/merge-patch+json"}


def timings(work: Workload, _: str) -> Timings:
    with clusters.start("local") as cluster:
        assert isinstance(cluster, LocalCluster)
        yield from _models(work, cluster)
        yield from _traffic(work, cluster)
        yield from _audits(work, cluster)
        yield from _releases(cluster)
        yield from _readmission(work, cluster)
        yield from _commands(work, cluster)


def holds(resource: Object, condition: str) -> bool:
    found = {each["type"]: each["status"] for each in resource["status"].get("conditions", [])}
    is_current = resource["status"]["observedGeneration"] == resource["metadata"]["generation"]
    return is_current and found.get(condition) == "True"


def _settles(
    cluster: LocalCluster, change: Callable[[], object], path: str, is_done: Callable[..., bool]
) -> float:
    """From a change until what is at `path` shows that it has taken effect."""
    return seconds(lambda: (change(), until(lambda: is_done(cluster.api.get(path).json()), POLL_SECONDS)))


def _made(cluster: LocalCluster, kind: Kind, manifest: Object, condition: str) -> float:
    namespace = None if kind == kinds.DOMAIN_PROFILE else NAMESPACE
    create, path = partial(cluster.create, kind.path(namespace), manifest), manifest["metadata"]["name"]
    return _settles(cluster, create, kind.path(namespace, path), partial(holds, condition=condition))


def _patch(cluster: LocalCluster, path: str, patch: Object) -> None:
    cluster.api.patch(path, json=patch, headers=MERGE).raise_for_status()


def _models(work: Workload, cluster: LocalCluster) -> Timings:
    yield "A DomainProfile is `Ready`", _made(cluster, kinds.DOMAIN_PROFILE, work.profile, "Ready")
    model = partial(cast.model, profile_name="sweep", image=cluster.image)
    fleet, others = kinds.MODEL_DEPLOYMENT.path(NAMESPACE), range(work.size("models"))

    def create_all() -> None:
        for number in others:
            cluster.create(fleet, model(f"idle-{number}", command=(*cast.HEALTHY, f"{number}"), replicas=0))

    def are_ready(listed: Object) -> bool:
        return all(holds(each, "Ready") for each in listed["items"])

    yield "The models are `Ready`, with no replicas", _settles(cluster, create_all, fleet, are_ready)
    main = model("main", command=cast.HEALTHY, replicas=1, builtInAudits=False, release={"canarySeconds": 0})
    yield "One more is `Ready`, with a pod", _made(cluster, kinds.MODEL_DEPLOYMENT, main, "Ready")

    def have_the_limit(listed: Object) -> bool:
        return sum("0.0625" in str(each["data"]) for each in listed["items"]) > len(others)

    limit = {"spec": {"thresholds": {"fairness.spd": 0.0625}}}
    change = partial(_patch, cluster, kinds.DOMAIN_PROFILE.path(None, "sweep"), limit)
    took = _settles(cluster, change, kinds.CONFIG_MAP.path(NAMESPACE), have_the_limit)
    yield "A profile's change reaches the models", took


def _traffic(work: Workload, cluster: LocalCluster) -> Timings:
    with cluster.service_url(NAMESPACE, "main") as url, httpx.Client(base_url=url, trust_env=False) as client:

        def ask() -> None:
            client.post("/v1/completions", json={"prompt": work.question()}).raise_for_status()

        yield "A request through the Service", seconds(ask, work.size("requests"))
    [pod] = cluster.get("pods", "--all-namespaces", "-l", "app.kubernetes.io/component=ledger")["items"]
    url = cluster.pod_url(pod["metadata"]["namespace"], pod["metadata"]["name"], 9090)
    yield "The ledger's `/metrics`", seconds(partial(httpx.get, url, trust_env=False, timeout=60), 5)


def _audits(work: Workload, cluster: LocalCluster) -> Timings:
    claim = {"accessModes": ["ReadOnlyMany"], "resources": {"requests": {"storage": "1Gi"}}}
    claims = f"/api/v1/namespaces/{NAMESPACE}/persistentvolumeclaims"
    cluster.create(claims, {"metadata": {"name": "inputs"}, "spec": claim})
    shutil.copytree(work.folder, cluster.claim_folder(NAMESPACE, "inputs"), dirs_exist_ok=True)
    for suite in SUITES:
        source = {"from": {"claim": "inputs", "path": work.input_of(suite)}}
        spec = {"modelDeployment": "main", "enforce": False, suite: source}
        audit = kinds.AUDIT_RUN.new({"name": suite}, spec=spec)
        yield f"An AuditRun is `Complete`, {suite}", _made(cluster, kinds.AUDIT_RUN, audit, "Complete")


def _releases(cluster: LocalCluster) -> Timings:
    model = kinds.MODEL_DEPLOYMENT.path(NAMESPACE, "main")
    for feature, command, condition in (
        ("A leaking release is held", cast.LEAKING, "Stalled"),
        ("A good one is verified and rolled out", (*cast.HEALTHY, "--host", "127.0.0.1"), "Ready"),
    ):
        edit = partial(cluster.kubectl, "patch", "modeldeployment/main", *cast.rollout(command))
        yield feature, _settles(cluster, edit, model, partial(holds, condition=condition))


def _readmission(work: Workload, cluster: LocalCluster) -> Timings:
    model = kinds.MODEL_DEPLOYMENT.path(NAMESPACE, "main")
    hold = partial(_patch, cluster, model, {"metadata": {"annotations": {names.QUARANTINE_ANNOTATION: "x"}}})
    yield "The annotation quarantines", _settles(cluster, hold, model, lambda md: "incident" in md["status"])
    incident = cluster.api.get(model).json()["status"]["incident"]["id"]
    spec = {"modelDeployment": "main", "incident": incident, "reason": "Timed", "requestedBy": "admin"}
    request = kinds.READMISSION_APPROVAL.new({"name": "timed"}, spec=spec)
    took = _made(cluster, kinds.READMISSION_APPROVAL, request, "ProbationPassed")
    yield "A ReadmissionApproval passes probation", took
    path = kinds.READMISSION_APPROVAL.path(NAMESPACE, "timed")
    signature = sign(cluster.api.get(path).json()["status"]["statement"], work.folder / "key")
    approve = partial(_patch, cluster, path, {"spec": {"signatures": [signature]}})
    yield "A signature makes it `Ready`", _settles(cluster, approve, model, partial(holds, condition="Ready"))


def _commands(work: Workload, cluster: LocalCluster) -> Timings:
    time = partial(commands.timed, work, env=cluster.env)
    cluster.kubectl("create", "deployment", "main-plain", "--image=vllm", "--port=8000", "--replicas=0")
    yield "`convert`", time("convert deployment/main-plain --profile sweep --model demo", repeats=3)
    yield "`doctor`", time("doctor -A")
    for line in commands.EVIDENCE:
        yield commands.title(line), time(line, repeats=3)
    yield "`ledger export`", time("ledger export --model main")
    yield "`ledger erase`, in every model", time("ledger erase --caller caller-1")
    for line in commands.LIFECYCLE:
        yield commands.title(line), time(line)
    assert cluster.get("modeldeployment/main")["status"]["phase"] == "Active"
