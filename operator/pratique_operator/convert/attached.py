"""Makes the ModelDeployment that attaches to a workload's pods."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pratique.errors import InputError
from pratique_operator import kinds, names
from pratique_operator.convert.containers import mapping, objects
from pratique_operator.convert.manifest import Conversion, conversion
from pratique_operator.convert.servers import Server, is_server
from pratique_operator.kinds import Kind, Object, dig
from pratique_operator.workloads.attached import pods as read
from pratique_operator.workloads.attached.takeover import is_router, ports_in_options

_OF_ONE_POD = re.compile(r"hash$|pod-name$|index$|group-key$")
_KSERVE_PORT = 8080


class Target(NamedTuple):
    """What a workload's manifest says of its pods."""

    selector: Object
    template: Object
    container: str | None = None
    model: str | None = None
    """The served name, unless an option gives one."""
    default_port: int | None = None
    workers: Object | None = None


def _templated(workload: Object, name: str) -> Target:
    if source := dig(workload, "spec", "workloadRef", "name"):
        raise InputError(
            f"Rollout {name} has no template of its own; convert deployment/{source} with --attach"
        )
    return Target(mapping(workload, "spec", "selector"), mapping(workload, "spec", "template"))


def _bare_pod(pod: Object, _: str) -> Target:
    labels = mapping(pod, "metadata", "labels")
    return Target({"matchLabels": {key: labels[key] for key in labels if not _OF_ONE_POD.search(key)}}, pod)


def _leader_worker_set(workload: Object, name: str) -> Target:
    group = mapping(workload, "spec", "leaderWorkerTemplate")
    leader = mapping(group, "leaderTemplate") or mapping(group, "workerTemplate")
    return Target({"matchLabels": {f"{read.LWS}/name": name}}, leader)


def _inference_service(workload: Object, name: str) -> Target:
    predictor = mapping(workload, "spec", "predictor")
    template = {"spec": {"containers": objects(predictor, "containers") or [mapping(predictor, "model")]}}
    selector = {"matchLabels": {"serving.kserve.io/inferenceservice": name, "component": "predictor"}}
    # KServe passes no name to a container of the user's own.
    served = None if predictor.get("containers") else name
    workers = {"matchLabels": {"app": f"isvc.{name}-predictor-worker"}} if "workerSpec" in predictor else None
    return Target(selector, template, "kserve-container", served, _KSERVE_PORT, workers)


def _llm_inference_service(workload: Object, name: str) -> Target:
    def components(*suffixes: str) -> Object:
        values = [f"llminferenceservice-workload{suffix}" for suffix in suffixes]
        return {
            "matchLabels": {
                "app.kubernetes.io/name": name,
                "app.kubernetes.io/part-of": "llminferenceservice",
            },
            "matchExpressions": [{"key": "app.kubernetes.io/component", "operator": "In", "values": values}],
        }

    prefill = (
        components("-prefill", "-leader-prefill", "-worker-prefill")
        if dig(workload, "spec", "prefill")
        else None
    )
    served = dig(workload, "spec", "model", "name", default=name)
    template: Object = {"spec": {"containers": [{}]}}
    return Target(components("", "-leader", "-worker"), template, "main", served, 8000, prefill)


READERS: dict[Kind, Callable[[Object, str], Target]] = {
    kinds.DEPLOYMENT: _templated,
    kinds.STATEFUL_SET: _templated,
    Kind("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "leaderworkersets"): _leader_worker_set,
    Kind("serving.kserve.io/v1beta1", "InferenceService", "inferenceservices"): _inference_service,
    Kind("serving.kserve.io/v1alpha1", "LLMInferenceService", "llminferenceservices"): _llm_inference_service,
    Kind("argoproj.io/v1alpha1", "Rollout", "rollouts"): _templated,
    kinds.POD: _bare_pod,
}


def target_of(workload: Object) -> Target:
    reader = next(reader for kind, reader in READERS.items() if kind.name == workload["kind"])
    return reader(workload, _name_of(workload))


def convert_attached(
    workload: Object,
    beside: Sequence[Object] = (),
    *,
    profile: str,
    name: str | None = None,
    model: str | None = None,
    port: int | None = None,
) -> Conversion:
    target, called = target_of(workload), f"{workload['kind']} {_name_of(workload)}"
    pod = mapping(target.template, "spec")
    if not objects(pod, "containers"):
        raise InputError(f"{called} has no pod template that can be read")
    if not any(target.selector.values()):
        raise InputError(f"the pods of {called} have no labels to be selected by; add one")
    server = Server(target.template, beside)
    # llm-d's router takes the pool's traffic, and passes it to the server on another port.
    routers = filter(is_router, (*objects(pod, "initContainers"), *server.containers))
    routed = next((one for each in routers for one in ports_in_options(each)), None)
    attach = {
        "selector": target.selector,
        "container": target.container or (server.container.get("name") if server.containers[1:] else None),
        "workers": target.workers,
    }
    served = server.options.get("--served-model-name") or server.options.get("--model-name")
    given = {
        "profile": profile,
        "model": model or (not served and target.model) or server.model(),
        "port": port or routed or server.port(target.default_port),
        "attach": {field: value for field, value in attach.items() if value},
    }
    return conversion(workload, name or _name_of(workload), server, given, list(_notes(workload)))


def _notes(workload: Object) -> Iterator[str]:
    namespace = dig(workload, "metadata", "namespace", default="NAMESPACE")
    yield f"Opt the namespace in: kubectl label namespace {namespace} {names.ATTACH_LABEL}=enabled"
    yield "Apply this, and then restart the pods. `pratique status` names those that still lack the sidecar."
    if dig(workload, "spec", "startupPolicy") == "LeaderReady":
        yield "Use startupPolicy: LeaderCreated. An unready leader, as on probation, gets no workers."
    if workload["kind"] == "Pod":
        yield "A quarantine deletes pods, and only a controller brings them back."


def _name_of(workload: Object) -> str:
    return str(dig(workload, "metadata", "name", default="model"))


def is_unguarded_server(pod: Object) -> bool:
    is_known = read.attached_as(pod) != read.ENCRYPTED and names.MODEL_LABEL in read.labels_of(pod)
    is_running = read.is_live(pod) and not read.is_gated(pod)
    return (
        is_running
        and not (is_known or read.has_leader(pod))
        and any(map(is_server, pod["spec"]["containers"]))
    )
