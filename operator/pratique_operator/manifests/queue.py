"""The objects of the queue, which holds requests while a candidate has the only replica's place."""

from pratique.addresses import EVERY_ADDRESS
from pratique_operator import kinds, names
from pratique_operator.kinds import Object, dig
from pratique_operator.label_selectors import matches
from pratique_operator.manifests.common import (
    CONFIG_DIR,
    Installation,
    PratiqueContainer,
    model_metadata,
    selector,
)
from pratique_operator.manifests.model import service
from pratique_operator.manifests.pod import PORTS, PROBES
from pratique_operator.manifests.resources import for_workers

GRACE_SECONDS = 7200
"""An evicted pod ends once it has answered what it holds, which may take two loads of the model."""
_STAYS = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false", "karpenter.sh/do-not-disrupt": "true"}
_MESHES = ("istio.io/", "linkerd.io/")
_SHARED = ("serviceAccountName", "imagePullSecrets", "tolerations", "priorityClassName")


def queue_objects(
    installation: Installation, owner: Object, model: Object, policies: list[Object], replicas: int
) -> list[Object]:
    """`model` is the pod template that serves, and `policies` are the namespace's own NetworkPolicies.

    The queue has that template's labels and account, so that whatever leads to the model leads to it.
    """
    name, namespace = owner["metadata"]["name"], owner["metadata"]["namespace"]
    to_pods = service(owner, "production", names.SIDECAR_PORT)
    to_pods["metadata"]["name"] = names.config_name(name)
    program = PratiqueContainer(installation, "queue", namespace, name)
    program.options(
        host=EVERY_ADDRESS,
        port=names.SIDECAR_PORT,
        admin_port=names.ADMIN_PORT,
        upstream=f"http://{names.config_name(name)}.{namespace}.svc:{names.SIDECAR_PORT}",
        config_dir=CONFIG_DIR,
    )
    apart = {
        "labelSelector": {"matchLabels": selector(name, "queue")},
        "topologyKey": "kubernetes.io/hostname",
    }
    preferred = {
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": apart}]
    }
    pod = {key: model["spec"][key] for key in _SHARED if key in model["spec"]} | {
        "containers": [program.container(resources=for_workers(1), ports=PORTS, **PROBES)],
        "volumes": program.volumes,
        "affinity": {"podAntiAffinity": preferred},
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "terminationGracePeriodSeconds": GRACE_SECONDS,
    }
    theirs, given = model["metadata"]["labels"], dig(model, "metadata", "annotations", default={})
    labels = {key: theirs[key] for key in theirs if key != names.REVISION_LABEL} | selector(name, "queue")
    annotations = {key: given[key] for key in given if any(mesh in key for mesh in _MESHES)} | _STAYS
    spec = {
        "replicas": replicas,
        "selector": {"matchLabels": selector(name, "queue")},
        "template": {"metadata": {"labels": labels, "annotations": annotations}, "spec": pod},
    }
    deployment = kinds.DEPLOYMENT.new(model_metadata(owner, names.queue_name(name)), spec=spec)
    return [to_pods, *_network_policies(owner, policies, theirs, labels), deployment]


def _network_policies(
    owner: Object, policies: list[Object], of_model: dict[str, str], of_queue: dict[str, str]
) -> list[Object]:
    """Whoever may reach the model may reach the queue, and nobody else. The queue may reach the model."""
    name = owner["metadata"]["name"]

    def governing(direction: str, labels: dict[str, str]) -> list[Object]:
        specs = (
            each["spec"] for each in policies if direction in dig(each, "spec", "policyTypes", default=[])
        )
        return [spec for spec in specs if matches(spec.get("podSelector") or {}, labels)]

    def rules(direction: str) -> list[Object]:
        return [rule for spec in governing(direction, of_model) for rule in spec.get(direction.lower()) or []]

    def with_peer(role: names.Role, side: str) -> Object:
        return {side: [{"podSelector": {"matchLabels": selector(name, role)}}]}

    def policy(policy_name: str, role: names.Role, spec: Object) -> Object:
        chosen = {
            "podSelector": {"matchLabels": selector(name, role)},
            "policyTypes": list(map(str.title, spec)),
        }
        return kinds.NETWORK_POLICY.new(model_metadata(owner, policy_name), spec=chosen | spec)

    is_isolated = bool(governing("Ingress", of_model))
    own: Object = {"ingress": rules("Ingress") if is_isolated else [{}]}
    if governing("Egress", of_queue):
        own["egress"] = [*rules("Egress"), with_peer("production", "to")]
    into, onwards = names.queue_policy_names(name)
    from_queue = policy(onwards, "production", {"ingress": [with_peer("queue", "from")]})
    return [policy(into, "queue", own), *([from_queue] if is_isolated else [])]
