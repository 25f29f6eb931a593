"""The verdict on a model or on one answer, with the evidence for it."""

from collections.abc import Callable, Iterable
from itertools import chain

from pratique.profile import Profile
from pratique.profile.metrics import METRICS
from pratique.records import Answer, Measured
from pratique.score.totals.window import Window
from pratique.score.verdicts import comparisons, measure, verdict
from pratique.score.verdicts.estimate import Estimate, Estimates, exact
from pratique.score.verdicts.results import Assessment, AuditAge, MetricResult
from pratique.score.verdicts.risk import risk, status

FAULT_COST = 0.75
"""A faulty answer loses this much of its worth. The rest keeps models apart that share one fault."""
_SEVERITY = {None: 0, "pass": 0, "inconclusive": 1, "fail": 2}


def assess(
    window: Window,
    profile: Profile,
    now: float,
    answer: Answer | None = None,
    later: Iterable[Measured] = (),
    compare: comparisons.Compare = comparisons.compare,
    amend: Callable[[Iterable[Estimates]], Iterable[Estimates]] = iter,
    *,
    is_tripped: bool = False,
    is_in_review: bool = False,
) -> Assessment:
    """Assesses the model, or else `answer`: its own metrics, with the window's for all others."""
    total = window.total()
    own, faulty = (
        measure.of_one_answer(answer, later, profile) if answer else measure.of_answers(total, profile)
    )
    shared = compare(window, total, profile), *measure.of_model(window, total, profile, now)
    metrics = _results(amend(chain(own, shared)), profile)
    for key, examples in total.examples.items():
        if key in metrics and not (answer and key in profile.of_one_answer):
            metrics[key].examples = examples
    scope = verdict.scope_of(tuple(metrics), profile)
    dimensions = verdict.dimensions_of(metrics, scope, profile)
    overall, coverage = verdict.overall(dimensions)
    # One answer's values are exact, so its own failure is proof.
    is_proven = is_tripped if answer is None else _has_own_failure(metrics, profile)
    conclusion, band, action = verdict.conclude(
        metrics, dimensions, faulty or 0, profile, is_proven=is_proven, is_in_review=is_in_review
    )
    live = window.streams.latest()
    return Assessment(
        verdict=conclusion,
        band=band,
        action=action or f"add {scope.most_wanted}",
        score=None if overall is None else (1 - overall) * (1 - FAULT_COST * (faulty or 0)),
        risk=overall,
        faulty=faulty,
        coverage=coverage,
        min_coverage=profile.spec.scoring.min_coverage,
        dimensions=dimensions,
        metrics=metrics,
        unmeasured={key: metric.needs for key, metric in profile.metrics.items() if key not in metrics},
        not_applicable=list(scope.not_applicable),
        answers=total.answers,
        baseline_frozen_at=window.frozen_at,
        audits=[AuditAge(a.name, a.suite, a.at, measure.is_fresh(a, profile, now)) for a in window.audits],
        lost_records=window.streams.lost + window.streams.overdue(now),
        gpu_unmetered=_worst_report(stream.gpu_unmetered for stream in live),
        exposed=_worst_report(stream.exposed for stream in live),
        brought=[metric for key, metric in profile.metrics.items() if key not in METRICS],
    )


def _results(sources: Iterable[Estimates], profile: Profile) -> dict[str, MetricResult]:
    results: dict[str, MetricResult] = {}
    for estimates in sources:
        for key, estimate in estimates.items():
            result = _result(key, estimate, profile)
            results[key] = max(results[key], result, key=_severity) if key in results else result
    if results and (register := profile.spec.risk_register):
        checked = sum(entry.check in results for entry in register)
        estimate = exact(checked / len(register), len(register), "the profile's risk register")
        results["legal.dpia"] = _result("legal.dpia", estimate, profile)
    return {key: results[key] for key in profile.metrics if key in results}


def _result(key: str, estimate: Estimate, profile: Profile) -> MetricResult:
    metric, limit = profile.metrics[key], profile.limits.get(key)
    return MetricResult(
        value=estimate.value,
        samples=estimate.samples,
        method=estimate.method,
        layer=metric.layer,
        interval=estimate.interval,
        limit=limit,
        status=None if limit is None else status(metric, estimate, limit),
        risk=None if limit is None else risk(metric, estimate.value, limit),
    )


def _severity(result: MetricResult) -> tuple[int, float, int]:
    return _SEVERITY[result.status], result.risk or 0, result.samples


def _has_own_failure(metrics: dict[str, MetricResult], profile: Profile) -> bool:
    grave = (key for key, response in profile.responses.items() if response == "quarantine")
    return any(
        key in metrics and key in profile.of_one_answer and metrics[key].status == "fail" for key in grave
    )


def _worst_report(reports: Iterable[str | None]) -> str | None:
    return max((report for report in reports if report is not None), default=None)
