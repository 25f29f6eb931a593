"""Reads one attached pod: its labels, its gate, and its place in a group."""

from pratique_operator import names
from pratique_operator.kinds import Object, dig

REDIRECTED, MOVED, ENCRYPTED, WORKER = "redirect", "move", "tls", "worker"
"""The values of the label that the webhook puts on a pod."""

LWS = "leaderworkerset.sigs.k8s.io"
LEADER = {f"{LWS}/worker-index": "0"}
_GROUP_LABELS = (f"{LWS}/name", f"{LWS}/group-index")


def labels_of(pod: Object) -> dict[str, str]:
    labels: dict[str, str] = dig(pod, "metadata", "labels", default={})
    return labels


def name_of(pod: Object) -> str:
    return str(pod["metadata"]["name"])


def attached_as(pod: Object) -> str | None:
    return labels_of(pod).get(names.ATTACHED_LABEL)


def revision_label(pod: Object) -> str | None:
    return labels_of(pod).get(names.REVISION_LABEL) if attached_as(pod) else None


def has_sidecar(pod: Object) -> bool:
    return attached_as(pod) in (REDIRECTED, MOVED, ENCRYPTED)


def is_on_probation(pod: Object) -> bool:
    return has_sidecar(pod) and labels_of(pod).get(names.LANE_LABEL) == "probation"


def is_gated(pod: Object) -> bool:
    return {"name": names.SCHEDULING_GATE} in dig(pod, "spec", "schedulingGates", default=[])


def has_not_begun(pod: Object) -> bool:
    """Whether the pod is gated, or has yet to mount its sidecar's volumes."""
    statuses = dig(pod, "status", "initContainerStatuses", default=[])
    return is_gated(pod) or (has_sidecar(pod) and all("waiting" in each["state"] for each in statuses))


def is_live(pod: Object) -> bool:
    has_ended = dig(pod, "status", "phase") in ("Succeeded", "Failed")
    return not has_ended and "deletionTimestamp" not in pod["metadata"]


def is_ready(pod: Object) -> bool:
    conditions = dig(pod, "status", "conditions", default=[])
    return any((each["type"], each["status"]) == ("Ready", "True") for each in conditions)


def is_answering(pod: Object) -> bool:
    """Whether the pod's own containers are ready, even if the sidecar keeps it out of every Service."""
    statuses = dig(pod, "status", "containerStatuses", default=[])
    return bool(statuses) and all(each.get("ready") for each in statuses)


def group_of(pod: Object) -> dict[str, str]:
    """Returns the labels that the pods of one multi-node replica share. A pod on its own has none."""
    labels = labels_of(pod)
    return {key: labels[key] for key in _GROUP_LABELS} if labels.keys() >= set(_GROUP_LABELS) else {}


def has_leader(pod: Object) -> bool:
    labels = labels_of(pod)
    # LeaderWorkerSet's own webhook numbers the workers, and may not have run yet.
    return f"{LWS}/name" in labels and not LEADER.items() <= labels.items()
