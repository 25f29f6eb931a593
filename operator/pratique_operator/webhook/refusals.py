"""Refuses a ModelDeployment that the operator would not obey, and opting out of a quarantine."""

from pratique.errors import InputError
from pratique_operator import kinds, names
from pratique_operator.kinds import Object
from pratique_operator.kube import Kube
from pratique_operator.label_selectors import as_query
from pratique_operator.resources.domain_profile import is_required
from pratique_operator.workloads.attached import pods as read
from pratique_operator.workloads.attached.attachment import read_attachments, selectors_in, selects


async def check_model(kube: Kube, namespace: str, model: Object, before: Object | None) -> None:
    """Only what changes is checked, so that a model can still be edited after a new rule has come in."""
    spec, old = model["spec"], before["spec"] if before else {}
    if spec["profile"] != old.get("profile"):
        profiles = await kube.list(kinds.DOMAIN_PROFILE, None)
        required = sorted(read.name_of(each) for each in profiles if is_required(each, namespace))
        if required and spec["profile"] not in required:
            raise InputError(f"spec.profile: the namespace {namespace} must use {' or '.join(required)}")
    if selectors_in(spec) != selectors_in(old) and (rival := await _rival(kube, namespace, model)):
        raise InputError(f"spec.attach: ModelDeployment {rival} selects the same pods; narrow a selector")


async def check_opting_out(kube: Kube, home: str, namespace: str) -> None:
    """Without its label, the namespace's new pods would get neither a sidecar nor a scheduling gate."""
    stored = await kube.list(kinds.CONFIG_MAP, home, f"{names.ATTACHED_IN_LABEL}={namespace}")
    if held := sorted({each.model for each in read_attachments(stored) if each.is_held}):
        raise InputError(f"{names.ATTACH_LABEL} must stay enabled while {', '.join(held)} is quarantined")


async def _rival(kube: Kube, namespace: str, model: Object) -> str | None:
    own = selectors_in(model["spec"])
    pods = [pod for each in own for pod in await kube.list(kinds.POD, namespace, as_query(each))]
    for other in await kube.list(kinds.MODEL_DEPLOYMENT, namespace):
        # Before any pod exists, one selector may already cover the labels that the other asks for.
        asked = [
            each["matchLabels"] for each in (*own, *selectors_in(other["spec"])) if "matchLabels" in each
        ]
        if read.name_of(other) != model["metadata"].get("name") and any(
            selects(model["spec"], labels) and selects(other["spec"], labels)
            for labels in (*map(read.labels_of, pods), *asked)
        ):
            return read.name_of(other)
    return None
