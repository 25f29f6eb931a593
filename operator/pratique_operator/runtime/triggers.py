"""Maps a changed object to the resources that must be reconciled."""

from collections.abc import Iterable

from pratique_operator import kinds, names
from pratique_operator.kinds import Kind, Object, controller_of, dig
from pratique_operator.resources.domain_profile import is_required
from pratique_operator.runtime.cache import Cache, is_ours
from pratique_operator.runtime.queue import Work


def affected_by(cache: Cache, kind: Kind, body: Object) -> set[Work]:
    labels = dig(body, "metadata", "labels", default={})
    if kind == kinds.POD and names.ATTACHED_LABEL in labels:
        return around_model(cache, body["metadata"]["namespace"], labels.get(names.MODEL_LABEL, ""))
    if kind == kinds.CONFIG_MAP and names.ATTACHED_IN_LABEL in labels:
        model = dig(body, "metadata", "annotations", names.MODEL_LABEL, default="")
        return {Work(kinds.MODEL_DEPLOYMENT, labels[names.ATTACHED_IN_LABEL], model)}
    return _affected_by_kind(cache, kind, body)


def _affected_by_kind(cache: Cache, kind: Kind, body: Object) -> set[Work]:
    namespace, name = body["metadata"].get("namespace", ""), body["metadata"]["name"]
    match kind:
        case kinds.DOMAIN_PROFILE:
            everyone = cache.all_of(kinds.MODEL_DEPLOYMENT) if "requiredIn" in body["spec"] else []
            bound = [model for model in everyone if is_required(body, model["metadata"]["namespace"])]
            return {Work(kind, "", name)} | _each(
                cache.find(kinds.MODEL_DEPLOYMENT, "profile", None, name) + bound
            )
        case kinds.MODEL_DEPLOYMENT:
            fallbacks = {Work(kind, namespace, fallback) for fallback in body["spec"].get("fallbacks", [])}
            return (
                fallbacks
                | around_model(cache, namespace, name)
                | {Work(kinds.SERVICE_ACCOUNT, namespace, "")}
            )
        case kinds.SERVICE_ACCOUNT:
            return {Work(kind, namespace, "")}
        case kinds.READMISSION_APPROVAL | kinds.GATE_DECISION:
            return {Work(kinds.MODEL_DEPLOYMENT, namespace, body["spec"]["modelDeployment"])}
        case kinds.AUDIT_RUN:
            return {
                Work(kind, namespace, name),
                Work(kinds.MODEL_DEPLOYMENT, namespace, body["spec"]["modelDeployment"]),
            }
        case kinds.POD | kinds.REPLICA_SET:
            # Outside a release, the Deployment's own status says enough.
            model = cache.get(
                kinds.MODEL_DEPLOYMENT, namespace, dig(body, "metadata", "labels", names.MODEL_LABEL)
            )
            is_releasing = dig(model, "status", "release", "stage") in ("Verifying", "Canary", "Held")
            return _each([model] if model and (is_releasing or names.is_queue(body)) else [])
        case kinds.JOB:
            return (
                {Work(kinds.AUDIT_RUN, namespace, controller_of(body).get("name", ""))}
                if is_ours(body)
                else set()
            )
    if is_ours(body):
        owner = body["metadata"]["labels"][names.MODEL_LABEL]
        # A fallback's queue is kept until this Service has left it.
        spec = dig(cache.get(kinds.MODEL_DEPLOYMENT, namespace, owner), "spec", default={})
        left = spec.get("fallbacks", []) if kind == kinds.SERVICE else []
        fallbacks = {Work(kinds.MODEL_DEPLOYMENT, namespace, each) for each in left}
        return around_model(cache, namespace, owner) | fallbacks
    if kind in (kinds.NETWORK_POLICY, kinds.CLAIM_TEMPLATE):
        return _each(cache.find(kinds.MODEL_DEPLOYMENT, "namespace", namespace))
    return _each(
        cache.find(kinds.MODEL_DEPLOYMENT, "config", namespace, name) if kind == kinds.CONFIG_MAP else []
    )


def around_model(cache: Cache, namespace: str, name: str) -> set[Work]:
    """The model, its audits, and the models that fall back on it."""
    dependants = cache.find(kinds.MODEL_DEPLOYMENT, "fallback", namespace, name)
    audits = cache.find(kinds.AUDIT_RUN, "model", namespace, name)
    return {Work(kinds.MODEL_DEPLOYMENT, namespace, name)} | _each(dependants + audits)


def _each(resources: Iterable[Object]) -> set[Work]:
    return {
        Work(kinds.BY_NAME[r["kind"]], r["metadata"]["namespace"], r["metadata"]["name"]) for r in resources
    }
