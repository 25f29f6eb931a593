"""Why a model is in its state, and what to do next."""

import time
from collections import defaultdict

from pratique.comparison.examples import ExampleTexts
from pratique.gate.dismissal import described
from pratique.gate.incidents import summary as summary_of
from pratique.gate.standing import Standing
from pratique.gate.wording import counted, moment
from pratique.ledger.queries import Trace
from pratique.ledger.status import ModelStatus
from pratique.records import AuditResult
from pratique.records.metrics import Metric
from pratique.score.verdicts.results import Assessment, MetricResult
from pratique_cli.fleet.base import WOULD_QUARANTINE, Fleet, Summary
from pratique_cli.views import releases
from pratique_cli.views.audits import finding_lines
from pratique_cli.views.terminal import heading, say, table, whole_percent
from pratique_cli.views.traces import show_exchange


def next_step(fleet: Fleet, model: str, status: ModelStatus) -> str | None:
    standing = status.standing.in_question
    if any(attempt.statement for attempt in status.standing.merged.open_requests):
        return fleet.command("approve", model, "--key ~/.ssh/id_ed25519")
    if standing.phase == "Quarantined":
        return fleet.command("readmit", model, "--reason 'WHAT YOU PUT RIGHT'")
    if standing.running:
        return fleet.command("explain", model)
    if status.standing.merged.open_reviews:
        return fleet.command("review", model)
    if status.assessment and status.assessment.drifted:
        return fleet.command("baseline", model)
    return None


def show(
    model: str,
    summary: Summary | None,
    status: ModelStatus,
    examples: list[Trace],
    audits: list[AuditResult],
    pairs: dict[str, list[ExampleTexts]],
    step: str | None,
) -> None:
    standing = status.standing
    say(f"{model} is {standing.phase}", "bold")
    fingerprint = standing.fingerprints.get(standing.serving)
    revision = (standing.serving or "-") + (f" with fingerprint {fingerprint}" if fingerprint else "")
    say(f"Revision {revision}, held to the profile {standing.profile}.")
    for trouble in _troubles(summary, status):
        say(trouble, "yellow")
    _show_incident(standing)
    _show_reviews(standing)
    releases.show_release(standing, pairs)
    _show_parts(standing)
    if examples:
        heading("Examples, with personal data masked")
    for trace in examples:
        show_exchange(trace)
    for audit in audits:
        if lines := finding_lines(audit):
            heading(f"What the {audit.suite} suite found in run {audit.run}, with personal data masked")
            say("\n".join(lines))
    if status.assessment:
        show_evidence(status.assessment, status.pressure, status.standing)
    if status.capped_callers:
        heading("Callers whose share of the evidence is capped (keyed hashes)")
        say(", ".join(status.capped_callers))
    if step:
        heading("Next")
        say(step)
    if step and standing.phase == "Quarantined" and not standing.open_requests:
        say("If it is a false alarm, add --dismiss: an approver can then sign with no probation.")


def _troubles(summary: Summary | None, status: ModelStatus) -> list[str]:
    """All but an open incident. The cluster's word may lag behind the ledger's."""
    standing = status.standing
    if summary is None:
        found = ["Its ModelDeployment is gone, or you may not read it. This is what the ledger last knew."]
    else:
        found = ["" if summary.incident or standing.incident else summary.message, *summary.warnings]
    if standing.release:  # It has a section of its own.
        found = [each for each in found if not (each and each.startswith(standing.release.message))]
    recorded = (
        standing.would_quarantine and f"{WOULD_QUARANTINE} {standing.would_quarantine}",
        status.damage and f"The chain is broken: {status.damage}.",
        status.no_approver,
        *status.warnings,
    )
    found += [each for each in recorded if each and not any(each in other for other in found)]
    return list(filter(None, found))


def _show_incident(standing: Standing) -> None:
    if (incident := standing.incident) is None:
        return
    revision = f" on revision {incident.revision}" if incident.revision else ""
    heading(f"Incident {incident.id}, opened {moment(incident.opened_at)}{revision}")
    for trip in incident.trips:
        say(summary_of([trip]))
    _show_requests(standing, incident.id)


def _show_parts(standing: Standing) -> None:
    for name, part in standing.parts.items():
        if part.incident:
            heading(f"Its {name} is {part.phase}, and the rest of the model is not affected")
        _show_incident(part)
        _show_reviews(part)


def _show_reviews(standing: Standing) -> None:
    for review in standing.confirming.values():
        heading(f"Asking control prompts since {moment(review.opened_at)}")
        say(summary_of([review.trip]))
    for review in standing.open_reviews:
        heading(f"Review {review.id}, opened {moment(review.opened_at)}")
        say(summary_of([review.trip]))
        _show_requests(standing, review.id)
    if accepted := standing.accepted_for(standing.serving, time.time()):
        heading("Accepted by a signed dismissal")
        for each in accepted:
            say(described(each))


def _show_requests(standing: Standing, subject: str) -> None:
    for attempt in standing.attempts.values():
        if attempt.incident == subject:
            kind = "Dismissal" if attempt.dismissal else "Readmission"
            heading(f"{kind} request {attempt.request}, by {attempt.requested_by}: {attempt.stage}")
            for line in (attempt.message, *attempt.rejections):
                say(line)


def show_evidence(found: Assessment, pressure: dict[str, float], standing: Standing) -> None:
    reviewed = {review.trip.metric for review in standing.open_reviews}
    score = "no score" if found.score is None else f"score {found.score:.2f}"
    answers = counted(found.answers, "recent answer")
    heading(f"{found.verdict}: {score}, coverage {found.coverage:.0%}, over {answers}")
    if found.metrics:
        rows = [
            _row(found.catalogue[key], result, pressure.get(key), key in reviewed)
            for key, result in found.metrics.items()
        ]
        table(("metric", "value", "95% interval", "samples", "limit", "status", "to trip"), rows)
    by_need = defaultdict(list)
    for key, need in found.missing.items():
        by_need[need].append(key)
    if by_need:
        heading("Not measured, and what would measure it")
    for need, keys in by_need.items():
        say(f"{', '.join(keys)}: {need}")
    if found.not_applicable:
        say(f"\nNot applicable to this traffic and profile: {', '.join(found.not_applicable)}.", "dim")


def _row(
    metric: Metric, result: MetricResult, pressure: float | None, is_reviewed: bool
) -> tuple[object, ...]:
    interval = result.interval and " to ".join(metric.show(bound) for bound in result.interval)
    limit = None if result.limit is None else metric.show(result.limit)
    value = metric.show(result.value)
    state = "in review" if is_reviewed and result.status == "pass" else result.status
    return metric.key, value, interval, result.samples, limit, state, whole_percent(pressure)
