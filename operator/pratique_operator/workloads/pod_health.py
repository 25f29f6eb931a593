"""Reads from a pod's status why it is not running."""

from math import inf

from pratique_operator.kinds import Object, dig, seconds_of

MOST_RESTARTS = 3
PATIENCE_SECONDS = 120
"""How long an image or a Secret may be missing, since either may be on its way."""
PATIENCE_ALONE_SECONDS = 30
"""Enough for the kubelet to try twice."""
LONGEST_LOAD_SECONDS = 1800
"""A pod that turned ready later than this had been ready before."""
_HOPELESS = ("InvalidImageName", "ErrImageNeverPull")
_NO_ROOM = ("Insufficient", "cannot allocate", "free ports")
_STUCK = (*_HOPELESS, "CrashLoopBackOff", "ErrImagePull", "ImagePullBackOff", "CreateContainerConfigError")


def is_stuck(pod: Object) -> bool:
    return bool(_stuck_containers(pod) or _unscheduled(pod))


def failure(pod: Object, now: float, *, is_alone: bool = False) -> str | None:
    """Says why the pod will never run, once that is plain. One kill or eviction is not enough.

    A pod that `is_alone` gets less patience, since requests are waiting for it.
    """
    patience, restarts = (PATIENCE_ALONE_SECONDS, 1) if is_alone else (PATIENCE_SECONDS, MOST_RESTARTS)
    is_overdue = now - seconds_of(pod["metadata"]["creationTimestamp"]) > patience
    for container in _stuck_containers(pod):
        name, reason = container["name"], container["state"]["waiting"]["reason"]
        if reason != "CrashLoopBackOff":
            if is_overdue or reason in _HOPELESS:
                return f"Its container {name} cannot start: {reason}."
        elif container["restartCount"] >= restarts:
            last = dig(container, "lastState", "terminated", default={})
            return (
                f"Its container {name} keeps ending: {last.get('reason')}, exit code {last.get('exitCode')}."
            )
    return None


def seconds_without_room(pod: Object, now: float) -> float:
    """How long the pod has waited for a resource, such as a GPU, that another pod could free."""
    waiting = _unscheduled(pod)
    if waiting and any(sign in waiting.get("message", "") for sign in _NO_ROOM):
        return now - seconds_of(waiting["lastTransitionTime"])
    return 0


def load_seconds(pod: Object) -> float:
    """How long its containers ran before it was ready, or 0 if its status does not tell."""
    since = _started_at(pod)
    for each in pod["status"].get("conditions", []):
        if since and (each.get("type"), each.get("status")) == ("Ready", "True"):
            took = seconds_of(each["lastTransitionTime"]) - since
            return took if 0 <= took <= LONGEST_LOAD_SECONDS else 0
    return 0


def setup_end(pod: Object) -> float:
    """When its containers started. That is never while it pulls or initialises, and 0 until it begins to."""
    has_begun = any("waiting" not in each["state"] for each in pod["status"].get("initContainerStatuses", []))
    return _started_at(pod) or (inf if has_begun else 0)


def _started_at(pod: Object) -> float:
    started = [
        dig(each, "state", "running", "startedAt") for each in pod["status"].get("containerStatuses", [])
    ]
    return max(map(seconds_of, started)) if started and all(started) else 0


def _stuck_containers(pod: Object) -> list[Object]:
    status = pod["status"]
    containers = [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]
    return [each for each in containers if dig(each, "state", "waiting", "reason") in _STUCK]


def _unscheduled(pod: Object) -> Object | None:
    conditions = pod["status"].get("conditions", [])
    return next((each for each in conditions if each.get("reason") == "Unschedulable"), None)
