"""Gathers a report's evidence from the ledger and fills the page."""

import shlex
from collections import deque
from heapq import nlargest
from typing import Any, NamedTuple

from msgspec.structs import replace

from pratique import pages
from pratique.errors import InputError
from pratique.gate import wording
from pratique.gate.history_point import HistoryPoint
from pratique.gate.lifecycle import LIFTING, Event
from pratique.gate.release import wording as release_wording
from pratique.gate.standing import Standing
from pratique.ledger.book import Ledger
from pratique.ledger.checkpoints import Checkpoint
from pratique.pages.templates import number
from pratique.profile import Profile
from pratique.profile.metrics import METRICS
from pratique.records import AuditResult, Entry
from pratique.records.control import Review
from pratique.records.releases import Release
from pratique.report import account, charts, history
from pratique.report.chronicle import Chronicle
from pratique.report.episodes import Decided
from pratique.report.opening import account_of
from pratique.report.query import ReportQuery
from pratique.report.scope import Scope, scope_of

MOST_EVENTS = 200
MOST_ACCOUNTS = 5
MOST_RELEASES = 20
MOST_AUDITS = 50
MOST_LINES = 6
"""A plot has this many styles of line."""
PLOTTED = ("drift.psi", "drift.ks", "fairness.spd")


class Approval(NamedTuple):
    statement: str
    signatures: list[Decided]
    outcome: str | None
    """The event that the signatures led to, if they were enough."""


def fill_page(ledger: Ledger, model: str, query: ReportQuery, now: float) -> str:
    current, status = ledger.current_reading(model, now), ledger.status(model, now=now)
    chronicle = Chronicle(ledger, model, current.seq)
    scope = scope_of(ledger, model, query, chronicle.episodes, current.seq)
    decisions, episodes = scope.decisions(chronicle.decisions), scope.episodes(chronicle.episodes)
    within = [each for each in chronicle.entries if scope.after < each.seq <= scope.through]
    changes = [chronicle.change(each) for each in within[-MOST_EVENTS:]]
    kept = [scope.verdict_at, *(change.seq for change in changes)]
    readings = [
        each
        for each in history.sample(ledger, model, scope.after, scope.through, kept)
        if each.seq < current.seq
    ]
    readings += [current] * (scope.through == current.seq)
    earlier = [each for each in readings if each.seq <= scope.verdict_at]
    reading = earlier[-1] if earlier else history.latest(ledger, model, scope.verdict_at)
    governing = chronicle.profile_at(reading.seq) if reading else None
    if reading is None or governing is None:
        raise InputError(f"{model} was not assessed in that period: it had too few records")
    profile = Profile.from_stored(governing.name, governing.spec, reading.assessment.brought)
    standing, brought, told = status.standing, current.assessment.brought, episodes[::-1][:MOST_ACCOUNTS]
    totals = history.totals_between(ledger, model, scope.after, scope.through)
    overview = account.overview(totals.answers, len(episodes))
    return pages.render(
        "pratique.report",
        "report.html",
        model=model,
        now=now,
        scope=scope,
        first_at=history.time_of(ledger, model, scope.after + 1),
        last_at=history.time_of(ledger, model, scope.through),
        status=status,
        reading=reading,
        profile=profile,
        totals=totals,
        changes=changes,
        earlier_changes=len(within) - len(changes),
        quarantines=sum(each.decision.event == Event.QUARANTINED for each in decisions),
        opening=f"{account.purpose(model, standing.purpose)} {overview}",
        accounts=[(each, account_of(ledger, model, each, chronicle, standing, brought)) for each in told],
        lesser_matters=" ".join(account.lesser_matters(decisions, chronicle.decisions)),
        untold=len(episodes) - len(told),
        releases=_releases(decisions, chronicle)[-MOST_RELEASES:],
        reviews=_reviews(decisions, standing),
        release_wording=release_wording,
        approvals=_approvals(chronicle.decisions, scope),
        audits=_audits(ledger, model, scope),
        most_audits=MOST_AUDITS,
        public_key=ledger.public_key,
        number=number,
        verify=_verify_command(ledger.public_key, status.checkpoint),
        groups=charts.group_rates(reading),
        gauge=charts.gauge,
        metrics=reading.assessment.catalogue,
        say=wording,
        **_plots(charts.Timeline(readings or [reading]), profile),
    )


def _releases(decisions: list[Decided], chronicle: Chronicle) -> list[Release]:
    """Each as its last decision left it, unless its canary was then quarantined."""
    latest = {each.release.id: (seq, each.release) for seq, _, each in decisions if each.release}
    return [
        replace(release, stage="Quarantined") if _was_stopped(release, seq, chronicle) else release
        for seq, release in latest.values()
    ]


def _was_stopped(release: Release, seq: int, chronicle: Chronicle) -> bool:
    later = (each for each in chronicle.episodes if each.opened.seq > seq)
    return release.is_under_way and any(each.incident.revision == release.candidate for each in later)


def _reviews(decisions: list[Decided], standing: Standing) -> list[Review]:
    """Each as it stands now, where the standing still has it."""
    opened = {each.review.id for _, _, each in decisions if each.review and each.event == Event.REVIEW_OPENED}
    latest = {
        each.review.id: each.review for _, _, each in decisions if each.review and each.review.id in opened
    }
    known = standing.merged.reviews
    return [
        known.get(name) or (replace(review, stage="Closed") if review.stage == "Open" else review)
        for name, review in latest.items()
    ]


def _approvals(decisions: list[Decided], scope: Scope) -> list[Approval]:
    """Each statement that was signed within the scope, even if it was written before."""
    statements = {
        each.decision.request: each.decision.statement for each in decisions if each.decision.statement
    }
    signed: dict[str | None, list[Decided]] = {}
    for each in decisions:
        if each.decision.signer and each.seq <= scope.through:
            signed.setdefault(each.decision.request, []).append(each)
    outcomes = {
        each.decision.request: each.decision.event
        for each in decisions
        if each.decision.event in (*LIFTING, Event.REVIEW_DISMISSED) and each.seq <= scope.through
    }
    return [
        Approval(statements[request], signatures, outcomes.get(request))
        for request, signatures in signed.items()
        if signatures[-1].seq > scope.after
    ]


def _audits(ledger: Ledger, model: str, scope: Scope) -> list[Entry]:
    results = ledger.entries(model, [AuditResult], scope.after, scope.through)
    ended = (
        each for each in results if isinstance(each.record, AuditResult) and each.record.state != "Running"
    )
    return list(deque(ended, MOST_AUDITS))


def _plots(timeline: charts.Timeline, profile: Profile) -> dict[str, Any]:
    def pressure(key: str) -> charts.Measure:
        return lambda reading: reading.pressure.get(key)

    def value(key: str) -> charts.Measure:
        return lambda reading: result.value if (result := reading.assessment.metrics.get(key)) else None

    def coverage(reading: HistoryPoint) -> float:
        return reading.assessment.coverage

    peaks = {
        key: max(seen)
        for key in profile.metrics
        if (seen := [each.pressure[key] for each in timeline.readings if key in each.pressure])
    }
    highest = nlargest(MOST_LINES, peaks, key=peaks.__getitem__)
    return {
        "timeline": timeline,
        "score_plot": timeline.plot(
            {"Score": lambda reading: reading.assessment.score, "Coverage": coverage}
        ),
        "pressure_plot": timeline.plot({profile.metrics[key].title: pressure(key) for key in highest}),
        "metric_plots": {
            key: timeline.plot({METRICS[key].title: value(key)}, profile.limit(key)) for key in PLOTTED
        },
    }


def _verify_command(public_key: str, checkpoint: Checkpoint) -> str:
    options = map(shlex.quote, (f"--key={public_key}", f"--checkpoint={checkpoint}"))
    return " \\\n  ".join(["pratique ledger verify evidence.jsonl", *options])
