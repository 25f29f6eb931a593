"""The settings that stall a Deployment's own rolling update while a candidate is tried.

The candidate's pods never count as available, so the Deployment starts only as many as its surge allows and
stops no other. Promotion lets the same rollout go on, and so no pod loads its weights twice. A stalled
rollout needs nobody to keep it so, and is safe while the operator is away.
"""

from pratique_operator.kinds import Object, dig
from pratique_operator.resources.model_deployment import ModelDeploymentSpec

NEVER_AVAILABLE = 10 * 365 * 24 * 3600
NO_DEADLINE = 2**31 - 1


def _rolling(surge: int | str, unavailable: int | str) -> Object:
    return {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}


IN_PLACE = _rolling(0, 1)


def stalled(pods: int, *, is_borrowing: bool) -> Object:
    """Returns the settings that run this many pods of the template beside the old ones."""
    return {
        "strategy": IN_PLACE if is_borrowing else _rolling(pods, 0),
        "minReadySeconds": NEVER_AVAILABLE,
        "progressDeadlineSeconds": NO_DEADLINE,
    }


def ordinary(spec: ModelDeploymentSpec) -> Object:
    """Spells out the default strategy. Left to the API server, it would block a change to Recreate."""
    strategy = spec.strategy or {}
    if strategy.get("type") != "Recreate":
        usual = _rolling("25%", "25%")
        rolling = usual["rollingUpdate"] | dig(strategy, "rollingUpdate", default={})
        strategy = usual | strategy | {"rollingUpdate": rolling}
    times = spec.model_dump(include={"min_ready_seconds", "progress_deadline_seconds"}, exclude_none=True)
    return times | {"strategy": strategy}


def has_no_spare(spec: ModelDeploymentSpec) -> bool:
    """Whether the spec itself says that there is no room for one more pod."""
    if spec.release.borrow != "Auto":
        return spec.release.borrow == "Always"
    return allows_no_surge(spec)


def allows_no_surge(spec: ModelDeploymentSpec) -> bool:
    surge = dig(spec.strategy, "rollingUpdate", "maxSurge")
    return dig(spec.strategy, "type") == "Recreate" or surge in (0, "0%")


def canary_pods(replicas: int, percent: int) -> int:
    """Returns how many pods, added to `replicas`, come nearest to that share of them all."""
    return min(replicas, max(1, round(replicas * percent / (100 - percent))))
