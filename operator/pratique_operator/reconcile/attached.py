"""The steps of a reconcile that only an attached model needs."""

from contextlib import suppress

from msgspec.structs import replace

from pratique.ledger.service.client import LedgerRefused, LedgerUnavailable
from pratique_operator import kinds, names
from pratique_operator.kinds import Object, controller_of, dig
from pratique_operator.kube import Kube, KubeError
from pratique_operator.label_selectors import as_query, matches
from pratique_operator.reconcile.context import Context
from pratique_operator.runtime.writes import Changes
from pratique_operator.workloads.attached import pods as read
from pratique_operator.workloads.attached.attachment import Attachment, selectors_in
from pratique_operator.workloads.attached.state import Members, Surroundings, stored_attachments

RESYNC_SECONDS = 15
"""No watch reports a pod without the sidecar, or a namespace that opts in."""


async def look_around(context: Context, namespace: str, name: str, spec: Object) -> Surroundings:
    selectors = [
        *selectors_in(spec),
        *(one for each in _own(context, namespace, name) for one in each.selectors),
    ]
    if not (selectors and context.installation.has_webhook):
        return Surroundings()
    found = await context.kube.get(kinds.NAMESPACE, None, namespace)
    if dig(found, "metadata", "labels", names.ATTACH_LABEL) != "enabled":
        return Surroundings(is_opted_in=False)
    pods: dict[str, Object] = {}
    for query in set(map(as_query, selectors)):
        try:
            listed = await context.kube.list(kinds.POD, namespace, f"{query},!{names.MODEL_LABEL}")
        except KubeError as error:
            if error.status != 400:  # A malformed selector selects nothing.
                raise
            continue
        pods |= {each["metadata"]["uid"]: each | {"kind": kinds.POD.name} for each in listed}
    guarded = filter(read.has_sidecar, context.cache.find(kinds.POD, "model", namespace, name))
    known = [*pods.values(), *guarded]
    owners = await _owners(context.kube, namespace, spec["attach"]["selector"], known) if spec else []
    return Surroundings(list(pods.values()), owners=owners)


async def _owners(kube: Kube, namespace: str, selector: Object, pods: list[Object]) -> list[Object]:
    """A failure to read them must not hold up a quarantine."""
    found: list[Object] = []
    with suppress(KubeError):
        found += await kube.list(kinds.REPLICA_SET, namespace, as_query(selector))
        # A StatefulSet need not carry its pods' labels, so all are read only while no pod names its own.
        if not (pods or found):
            found += await kube.list(kinds.STATEFUL_SET, namespace)
        owners = (controller_of(pod) for pod in pods if not read.has_leader(pod))
        for name in {each["name"] for each in owners if each.get("kind") == kinds.STATEFUL_SET.name}:
            found += filter(None, [await kube.get(kinds.STATEFUL_SET, namespace, name)])
    templates = ((each, each["spec"]["template"]) for each in found if each["spec"]["replicas"])
    return [
        each for each, pod in templates if matches(selector, read.labels_of(pod)) and not read.has_leader(pod)
    ]


async def settle_leftovers(context: Context, namespace: str, name: str) -> float | None:
    """For a model that is deleted or no longer attached: lets its pods go, unless it is quarantined."""
    own, cache = _own(context, namespace, name), context.cache
    labelled = [pod for pod in cache.find(kinds.POD, "model", namespace, name) if read.attached_as(pod)]
    # Without their ModelDeployment these can never serve. Their owner replaces them.
    idle = [
        pod
        for pod in labelled
        if read.is_live(pod) and (read.has_not_begun(pod) or read.is_on_probation(pod))
    ]
    if not own:
        await context.writes.make(namespace, name, Changes(delete=idle))
        return None
    standing = None
    with suppress(LedgerUnavailable, LedgerRefused):
        standing = await context.ledger.standing(names.ledger_name(namespace, name))
    was_held = any(each.is_held for each in own)
    # A ledger that has lost the incident does not lift it. One that has closed it does.
    if standing and standing.phase == "Active" and (standing.surely_lifted or not was_held):
        await context.writes.make(
            namespace, name, Changes(delete=[*(each.config_map() for each in own), *idle])
        )
        return None
    if was_held or standing:
        held = [replace(each, is_held=True) for each in own]
        unguarded = (await look_around(context, namespace, name, {})).unguarded
        others = stored_attachments(cache, context.installation.namespace, namespace)
        members = Members(
            [*labelled, *unguarded], held, [each for each in others if each.model != name], name
        )
        running = [pod for pod in members.live if not read.is_gated(pod)]
        await context.writes.make(
            namespace, name, Changes(apply=[each.config_map() for each in held], delete=running)
        )
    return RESYNC_SECONDS


def _own(context: Context, namespace: str, name: str) -> list[Attachment]:
    stored = stored_attachments(context.cache, context.installation.namespace, namespace)
    return [each for each in stored if each.model == name]
