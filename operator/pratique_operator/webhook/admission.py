"""Decides what becomes of each new pod in a namespace that has opted in."""

import asyncio

from pydantic import ValidationError

from pratique.errors import InputError
from pratique.schema import describe
from pratique_operator import kinds, names
from pratique_operator.kinds import Object
from pratique_operator.kube import Kube
from pratique_operator.manifests.gpus import Devices, claim_templates_in
from pratique_operator.template import config_maps_in, digest
from pratique_operator.workloads.attached import pods as read
from pratique_operator.workloads.attached.attachment import Attachment, claimant, read_attachments, selects
from pratique_operator.workloads.attached.behaviour import behaviour_of, revision_of_pod
from pratique_operator.workloads.attached.injection import admitted_server, admitted_worker

SETUP_POLLS = 12
POLL_SECONDS = 0.5


class Admission:
    """It reads the API server for each pod and keeps nothing, so that no replica can be behind."""

    def __init__(self, kube: Kube, home: str) -> None:
        self._kube, self._home = kube, home

    async def admitted(self, namespace: str, pod: Object) -> Object | None:
        """Returns the changed pod, or `None` for one that no model selects."""
        if read.attached_as(pod) is not None:
            raise InputError(f"only Pratique sets the label {names.ATTACHED_LABEL}; copy the pod's template")
        attachments = await self._attachments(namespace, pod)
        attachment, leader = claimant(attachments, read.labels_of(pod)), None
        if attachments and read.has_leader(pod) and (leader := await self._leader(namespace, pod)):
            model = read.labels_of(leader)[names.MODEL_LABEL]
            attachment = next((each for each in attachments if each.model == model), attachment)
        if attachment is None:
            return None
        try:
            if attachment.is_worker(pod):
                return admitted_worker(
                    pod, attachment, is_leader_gated=bool(leader and read.is_gated(leader))
                )
            # A group is one revision, even where its workers have a template of their own.
            revision = read.revision_label(leader or {}) or revision_of_pod(
                pod, attachment.spec["model"], await self._config_digests(namespace, pod)
            )
            labels = read.labels_of(await self._kube.get(kinds.NAMESPACE, None, namespace) or {})
            return admitted_server(pod, attachment, revision, labels, await self._devices(namespace, pod))
        except (InputError, ValidationError) as error:
            cause = describe(error) if isinstance(error, ValidationError) else error
            raise InputError(f"ModelDeployment {attachment.model} cannot guard this pod: {cause}") from None

    async def _attachments(self, namespace: str, pod: Object) -> list[Attachment]:
        """Waits a little for the operator, since a ModelDeployment is often applied with its workload."""
        labels = read.labels_of(pod)
        for _ in range(SETUP_POLLS):
            stored = await self._kube.list(
                kinds.CONFIG_MAP, self._home, f"{names.ATTACHED_IN_LABEL}={namespace}"
            )
            if claimant(attachments := read_attachments(stored), labels):
                return attachments
            models = await self._kube.list(kinds.MODEL_DEPLOYMENT, namespace)
            selecting = [each for each in models if selects(each["spec"], labels)]
            if not selecting:
                return attachments
            await asyncio.sleep(POLL_SECONDS)
        name = selecting[0]["metadata"]["name"]
        raise InputError(f"ModelDeployment {name} selects this pod and is not set up yet; see its status")

    async def _leader(self, namespace: str, worker: Object) -> Object | None:
        if not (group := read.group_of(worker)):
            return None
        query = f"{names.as_selector(group | read.LEADER)},{names.ATTACHED_LABEL}"
        return next(iter(await self._kube.list(kinds.POD, namespace, query)), None)

    async def _devices(self, namespace: str, pod: Object) -> Devices:
        named = claim_templates_in(pod["spec"])
        found = [await self._kube.get(kinds.CLAIM_TEMPLATE, namespace, name) for name in named]
        templates = list(filter(None, found))
        return Devices(templates, await self._kube.list(kinds.DEVICE_CLASS, None) if templates else [])

    async def _config_digests(self, namespace: str, pod: Object) -> dict[str, str | None]:
        digests = {}
        for name in config_maps_in(behaviour_of(pod)):
            found = await self._kube.get(kinds.CONFIG_MAP, namespace, name)
            digests[name] = digest([found.get("data"), found.get("binaryData")]) if found else None
        return digests
