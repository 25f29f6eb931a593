"""Turns a window's sums into estimates, from each kind of evidence that it holds."""

from collections.abc import Iterable, Iterator
from math import prod

from pratique.profile import Profile
from pratique.profile.metrics import FROM_LABELS, METRICS
from pratique.records import Answer, Measured
from pratique.records.metrics import Metric
from pratique.score.observations import observe, was_rejected
from pratique.score.totals.fairness import f1
from pratique.score.totals.tally import Sums
from pratique.score.totals.window import Audit, Block, Window
from pratique.score.verdicts.estimate import Estimate, Estimates, exact, of_mean, of_rate

SECONDS_PER_DAY = 86_400

_FROM_ENERGY = ("environmental.inf_cost", "environmental.cur", "environmental.co2_g")


def is_fresh(audit: Audit, profile: Profile, now: float) -> bool:
    return now - audit.at <= profile.spec.scoring.audit_freshness_days * SECONDS_PER_DAY


def of_model(window: Window, total: Block, profile: Profile, now: float) -> Iterator[Estimates]:
    """A metric may come from several sources. An assessment takes the worst."""
    yield window.tasks.estimates()
    yield _labelled(total.sums.get("", {}))
    yield _completeness(total, window.streams.overdue(now))
    for audit in window.audits:
        if is_fresh(audit, profile, now):
            method = f"{audit.suite} audit {audit.name}"
            figures = ((key, found) for key, found in audit.figures.items() if key in profile.metrics)
            yield {
                key: Estimate(found.value, found.samples, found.interval, method) for key, found in figures
            }


def of_answers(total: Block, profile: Profile) -> tuple[Iterator[Estimates], float | None]:
    """Also gives the share of answers with a fault."""
    by_source = {
        source: _of_sums(
            sums, profile.of_one_answer, f"the {source} check, on a sample" if source else "traffic"
        )
        for source, sums in total.sums.items()
    }
    return _combined(by_source, total.declared, profile), _faulty_share(total.faults)


def of_one_answer(
    answer: Answer, later: Iterable[Measured], profile: Profile
) -> tuple[Iterator[Estimates], float]:
    """Also gives the answer's worst fault, from 0 to 1."""
    by_source, own = {}, profile.of_one_answer
    blame = float(answer.outcome == "failed" and not was_rejected(answer))
    for seen in [observe(answer, profile), *(observe(record, profile) for record in later)]:
        method = f"the {seen.source} check" if seen.source else "this answer"
        values = [(key, float(value)) for key, value in seen.values.items() if key in own]
        by_source[seen.source] = {key: exact(value, 1, method) for key, value in values}
        blame = max([blame, seen.blame_in_doubt(profile), *(seen.blame(own[key]) for key, _ in values)])
    return _combined(by_source, answer.energy_declared, profile), blame


def _faulty_share(faults: Sums) -> float | None:
    """Deferred checks see samples, so their faults are taken to be independent of the rest."""
    return 1 - prod(1 - moments.mean for moments in faults.values()) if faults else None


def _combined(by_source: dict[str, Estimates], declared: int, profile: Profile) -> Iterator[Estimates]:
    """A deferred check's means replace those made from words alone. Its rates can only tighten."""
    inline = _declared(by_source.pop("", {}), declared)
    replaced = {key for each in by_source.values() for key in each if profile.metrics[key].kind == "mean"}
    yield {key: estimate for key, estimate in inline.items() if key not in replaced}
    yield from by_source.values()


def _of_sums(sums: Sums, metrics: dict[str, Metric], method: str) -> Estimates:
    return {
        key: of_rate(moments.as_count, method) if metric.kind == "rate" else of_mean(metric, moments, method)
        for key, moments in sums.items()
        if (metric := metrics.get(key))
    }


def _declared(estimates: Estimates, declared: int) -> Estimates:
    for key in _FROM_ENERGY if declared else ():
        if key in estimates:
            estimates[key].method += ", with declared power in place of a meter"
    return estimates


def _labelled(sums: Sums) -> Estimates:
    method = "labelled traffic"
    estimates = _of_sums(sums, {key: METRICS[key] for key in FROM_LABELS}, method)
    if positives := sums.get("performance.recall"):
        answered = sums.get("performance.precision")
        value = f1(positives.as_count, answered.count - answered.total if answered else 0)
        estimates["performance.f1"] = Estimate(value, sums["performance.accuracy"].count, None, method)
    return estimates


def _completeness(total: Block, overdue: int) -> Estimates:
    seen = total.received + max(0, total.lost + overdue)
    return {"monitoring.alc": exact(total.received / seen, seen, "counts at ingress")} if seen else {}
