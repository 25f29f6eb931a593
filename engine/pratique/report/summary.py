"""Sums up one model for the fleet's report."""

import time
from collections.abc import Iterator

from pratique.gate.lifecycle import Event
from pratique.gate.standing import Standing
from pratique.gate.wording import moment
from pratique.ledger.book import Ledger
from pratique.report import account, history
from pratique.report.chronicle import Chronicle
from pratique.report.query import ModelSummary, ReportQuery


def summarise(ledger: Ledger, model: str, query: ReportQuery) -> ModelSummary:
    """A model with no record in the period is still listed, with where it stands now."""
    status = ledger.status(model, now=time.time())
    standing, assessment, head = status.standing, status.assessment, status.checkpoint.seq
    after = 0 if query.since is None else ledger.last_before(model, query.since)
    through = head if query.until is None else max(after, ledger.last_before(model, query.until))
    events = [each.decision.event for each in Chronicle(ledger, model, through).decisions if each.seq > after]
    totals = history.totals_between(ledger, model, after, through)
    return ModelSummary(
        model=model,
        purpose=standing.purpose,
        phase=standing.phase,
        verdict=assessment.verdict if assessment else "INSUFFICIENT_EVIDENCE",
        score=assessment.score if assessment else None,
        answers=totals.answers,
        quarantines=events.count(Event.QUARANTINED),
        dismissals=events.count(Event.INCIDENT_DISMISSED) + events.count(Event.REVIEW_DISMISSED),
        reviews=events.count(Event.REVIEW_OPENED),
        held_releases=events.count(Event.RELEASE_HELD),
        open_matters=[
            *([f"The chain is not intact: {status.damage}."] if status.damage else []),
            *_waiting(standing),
        ],
    )


def _waiting(standing: Standing) -> Iterator[str]:
    for part, each in {"": standing, **standing.parts}.items():
        if incident := each.incident:
            whose = f", of {part}" * bool(part)
            yield f"Incident {incident.id}{whose}: {account.as_typed(incident.trips[0])}."
    for review in standing.merged.open_reviews:
        yield f"Review {review.id}: {review.trip.message}"
    for request in standing.merged.open_requests:
        if request.stage == "AwaitingSignature" and request.expires_at:
            what = "A dismissal" if request.dismissal else "Probation has passed, and"
            yield f"{what} waits for a signature until {moment(request.expires_at)}."
    if (release := standing.release) and release.stage == "Held":
        yield release.message + f" What changed: {'; '.join(release.changes)}." * bool(release.changes)
    if standing.would_quarantine:
        yield f"The gate only observes: {standing.would_quarantine}"
