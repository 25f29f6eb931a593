"""An AuditRun's status: a view of its Job and of its results in the ledger."""

from collections.abc import Mapping

from pratique.profile import Profile
from pratique.profile.metrics import METRICS
from pratique.records import AuditResult
from pratique.records.audits import Figure
from pratique.score.verdicts.risk import is_past
from pratique_operator.kinds import Object, dig, timestamp
from pratique_operator.manifests.audit import Run
from pratique_operator.reconcile.conditions import condition
from pratique_operator.resources.audit_run import (
    AuditRunSpec,
    AuditRunStatus,
    FigureStatus,
    PastRun,
    SuiteStatus,
)
from pratique_operator.resources.common import Condition

DECIMALS = 4
CANNOT_START = "CannotStart"


def is_stuck(status: Object, release: str) -> bool:
    """Whether this release would wait in vain for the audit's results."""
    reasons = {each["reason"] for each in status.get("conditions", [])}
    has_failed = (status.get("phase"), status.get("occasion")) == ("Failed", f"release {release}")
    return has_failed or not reasons.isdisjoint((CANNOT_START, "InvalidSpec"))


def waiting(
    previous: Object, limit: int, reason: str, message: str, *, failed: bool = False
) -> AuditRunStatus:
    return AuditRunStatus(
        phase="Failed" if failed else "Pending",
        history=_history(previous, limit),
        conditions=_conditions("Failed" if failed else "Pending", reason, message),
    )


def run_status(
    run: Run,
    spec: AuditRunSpec,
    job: Object | None,
    results: list[AuditResult],
    profile: Profile,
    previous: Object,
    now: float,
) -> AuditRunStatus:
    figures = {key: figure for result in results for key, figure in result.figures.items()}
    calls, planned = sum(r.calls for r in results), sum(r.planned_calls for r in results)
    phase, message = _phase(spec, job, results)
    conditions = _conditions(phase, phase, message or f"{calls} of {planned} calls made.")
    if phase == "Complete":
        conditions[-1] = _passed(figures, profile)
    tokens = [result.tokens for result in results if result.tokens is not None]
    return AuditRunStatus(
        phase=phase,
        occasion=run.occasion,
        run=run.id,
        revision=run.revision,
        progress=f"{calls}/{planned}" if results else None,
        errors=sum(result.errors for result in results) if results else None,
        tokens=sum(tokens) if tokens else None,
        metrics=_shown(figures),
        suites=[
            SuiteStatus(name=r.suite, state=r.state, message=r.message or None, metrics=_shown(r.figures))
            for r in results
        ],
        completed_at=None if phase == "Running" else timestamp(now),
        history=_history(previous, spec.history_limit),
        conditions=conditions,
    )


def _phase(spec: AuditRunSpec, job: Object | None, results: list[AuditResult]) -> tuple[str, str | None]:
    if {result.suite for result in results if result.state != "Running"} >= spec.suites().keys():
        failures = [f"{result.suite}: {result.message}" for result in results if result.state == "Failed"]
        return ("Failed", " ".join(failures)) if failures else ("Complete", None)
    for ended in dig(job, "status", "conditions", default=[]):
        if ended["type"] == "Failed" and ended["status"] == "True":
            return "Failed", f"The Job failed: {ended.get('message')}. See its pods' logs."
    return "Running", None


def _conditions(phase: str, reason: str, message: str) -> list[Condition]:
    return [
        condition("Complete", phase == "Complete", reason, message),
        condition("Failed", phase == "Failed", reason, message),
        condition("Passed", False if phase == "Failed" else None, reason, message),
    ]


def _passed(figures: Mapping[str, Figure], profile: Profile) -> Condition:
    limited = figures.keys() & profile.limits.keys()
    failing = sorted(key for key in limited if is_past(METRICS[key], figures[key].value, profile.limit(key)))
    if not failing:
        return condition("Passed", True, "WithinLimits", "No figure is past the profile's limit.")
    described = (
        f"{key} is {figures[key].value:.3g} of {figures[key].samples} samples, limit {profile.limit(key):g}"
        for key in failing
    )
    return condition("Passed", False, "PastLimit", f"{'; '.join(described)}.")


def _shown(figures: Mapping[str, Figure]) -> dict[str, FigureStatus]:
    return {
        key: FigureStatus(
            value=round(figure.value, DECIMALS),
            samples=figure.samples,
            interval=[round(end, DECIMALS) for end in figure.interval] if figure.interval else None,
        )
        for key, figure in figures.items()
    }


def _history(previous: Object, limit: int) -> list[PastRun]:
    """Called only once the status has moved on, so a finished run in `previous` is a past one."""
    past = list(previous.get("history", []))
    if "completedAt" in previous and "run" in previous:
        aliases = [field.alias for field in PastRun.model_fields.values()]
        others = (run for run in past if run["run"] != previous["run"])
        past = [{key: value for key, value in previous.items() if key in aliases}, *others]
    return [PastRun.model_validate(run) for run in past[:limit]]
