"""Decides which revision an owner is asking for, and which of its pods may run."""

from collections.abc import Sequence
from typing import NamedTuple

from pratique.ledger.service.messages import Fence
from pratique_operator.kinds import Object
from pratique_operator.revisions import Roles
from pratique_operator.workloads.attached import pods as read


class Moves(NamedTuple):
    remove: list[Object]
    release: list[Object]
    """Gated pods that may start, as production pods or as workers."""
    try_out: list[Object]
    """The gated pod that starts on probation, with any other servers of its group."""
    lacks_probation_pod: bool


def asked_revision(pods: Sequence[Object], fence: Fence | None, serving: str) -> str | None:
    """Returns the revision that appeared last, since an owner's rollout runs the old one beside the new."""
    current = fence.revision if fence else ""
    # After a readmission, pods of the faulty revision may wait on until their owner replaces them.
    spent = set(fence.barred) - {current} if fence and fence.phase == "Active" else set()
    appeared: dict[str, str] = {}
    for pod in sorted(pods, key=_age):
        revision = read.revision_label(pod)
        if revision and revision not in spent and (read.is_live(pod) or revision == current):
            appeared.setdefault(revision, pod["metadata"]["creationTimestamp"])
    if current != serving and current in appeared:
        # A serving pod that is merely replaced does not withdraw the candidate.
        appeared.pop(serving, None)
    return max(appeared, key=lambda each: (appeared[each], each == current), default=current or None)


def moves(servers: Sequence[Object], workers: Sequence[Object], fence: Fence, roles: Roles) -> Moves:
    """Takes a model's live pods, with or without a sidecar."""
    is_active = fence.phase == "Active"
    waiting = sorted(filter(read.is_gated, servers), key=_age)
    eligible = [
        each
        for each in (*sorted(filter(read.is_on_probation, servers), key=_age), *waiting)
        if read.has_sidecar(each) and read.revision_label(each) == roles.probation
    ]
    group = read.group_of(eligible[0]) if eligible else {}
    chosen = [each for each in eligible if read.group_of(each) == group] if group else eligible[:1]
    try_out = list(filter(read.is_gated, chosen))
    # A revision that still has a pod in service may replace its others, until its owner's rollout ends.
    admitted = {roles.serving, fence.revision, *map(read.revision_label, filter(read.is_ready, servers))}

    def may_serve(pod: Object) -> bool:
        return is_active and not read.is_on_probation(pod) and read.revision_label(pod) not in fence.barred

    release = [
        each
        for each in waiting
        if each not in try_out and may_serve(each) and read.revision_label(each) in admitted
    ]
    started = [each for each in servers if not read.is_gated(each)]
    remove = [each for each in started if not may_serve(each) and each not in chosen]
    running = [*(each for each in started if each not in remove), *release, *try_out]
    led, stopped = (list(map(read.group_of, each)) for each in (running, remove))

    def is_needed(worker: Object) -> bool:
        group = read.group_of(worker)
        return group in led if group else bool(running)

    for worker in workers:
        if read.is_gated(worker):
            release += [worker] if is_needed(worker) else []
        elif not is_needed(worker) and (not is_active or (read.group_of(worker) or None) in stopped):
            remove.append(worker)
    return Moves(remove, release, try_out, bool(roles.probation) and not chosen)


def _age(pod: Object) -> tuple[str, str]:
    return pod["metadata"]["creationTimestamp"], read.name_of(pod)
