"""The requests and limits of the containers that the operator adds."""

from kubernetes.utils import parse_quantity

from pratique_operator.kinds import Object, dig


def for_workers(workers: int) -> Object:
    """A worker can use one core, so the limit costs nothing, and a quota on `limits.cpu` demands one."""
    return {
        "requests": {"cpu": f"{100 * workers}m", "memory": f"{256 * workers}Mi"},
        "limits": {"cpu": str(workers), "memory": f"{workers}Gi"},
    }


def for_setup(pod: Object) -> Object:
    """For an init container that runs for a moment."""
    brief = {"requests": {"cpu": "10m", "memory": "64Mi"}, "limits": {"cpu": "1", "memory": "256Mi"}}
    return in_class_of(pod, brief)


def in_class_of(pod: Object, resources: Object) -> Object:
    """One container that requests less than its limits would cost a whole pod its Guaranteed class."""
    containers = [*dig(pod, "initContainers", default=[]), *pod["containers"]]
    return resources | {"requests": dict(resources["limits"])} if is_guaranteed(containers) else resources


def is_guaranteed(containers: list[Object]) -> bool:
    return bool(containers) and all(
        _is_fixed(each, name) for each in containers for name in ("cpu", "memory")
    )


def _is_fixed(container: Object, resource: str) -> bool:
    limit = dig(container, "resources", "limits", resource)
    request = dig(container, "resources", "requests", resource, default=limit)
    try:
        return limit is not None and bool(parse_quantity(request) == parse_quantity(limit))
    except (ValueError, TypeError):
        return False  # The API server will say what is wrong with it.
