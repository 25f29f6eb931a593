"""What an audit's figures prove: that a limit is passed, or, in probation, that it is kept."""

from pratique.gate.rules import Rules
from pratique.gate.wording import against_limit, one_line
from pratique.records import AuditResult
from pratique.records.audits import Figure
from pratique.records.control import Trip
from pratique.records.metrics import Metric
from pratique.score.verdicts.risk import is_past


def audit_trips(result: AuditResult, rules: Rules) -> list[Trip]:
    """Audits repeat every night, so only the 99.9% bound counts as proof."""
    trips = []
    for key in rules.audited if result.state == "Complete" else ():
        found, metric, limit = result.figures.get(key), rules.metrics[key], rules.profile.limit(key)
        if found and found.proof and all(is_past(metric, bound, limit) for bound in found.proof):
            bound = _bound(metric, found.proof, "99.9%", worst=False)
            trips.append(
                Trip(
                    source="audit",
                    message=f"{_reading(result, metric, found, limit)}, {bound}.",
                    metric=key,
                    value=found.value,
                    limit=limit,
                    samples=found.samples,
                    audit=result.audit,
                )
            )
    return trips


def clearance(result: AuditResult, metric: Metric, limit: float) -> tuple[bool, str]:
    """Whether the 95% bound is within the limit, and a sentence that gives the figures."""
    found = result.figures[metric.key]
    reading = _reading(result, metric, found, limit)
    if found.clearance is None:
        return False, f"{reading}, with no confidence bound."
    is_clear = not any(is_past(metric, bound, limit) for bound in found.clearance)
    return is_clear, f"{reading}, {_bound(metric, found.clearance, '95%', worst=True)}."


def _reading(result: AuditResult, metric: Metric, found: Figure, limit: float) -> str:
    where = f"in audit {one_line(result.audit)} of {found.samples:,} samples"
    return f"{against_limit(metric, found.value, limit)} {where}"


def _bound(metric: Metric, bounds: tuple[float, float], confidence: str, worst: bool) -> str:
    is_upper = worst != metric.higher_is_better
    edge = "most" if is_upper else "least"
    return f"and at {edge} {metric.show(bounds[is_upper])} with {confidence} confidence"
