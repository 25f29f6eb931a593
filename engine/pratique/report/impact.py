"""Counts the answers, callers and values that an incident's fault touched."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, islice

from pratique.ledger.book import Ledger
from pratique.ledger.storage.search import Search
from pratique.profile import Profile
from pratique.profile.blocklist import KIND as BLOCKLIST
from pratique.profile.guardrails import Guardrails
from pratique.records import Answer, Expired, Measured, Record
from pratique.records.format1 import REDACTED_IN_FORMAT_1, measurements_of
from pratique.report.episodes import Episode
from pratique.score.observations import observe
from pratique.score.scorer import MOST_DISCLOSURES

RUN_UP = 1000
"""The fewest records on each side of an incident that are read whole. Other faults are found by code."""
MOST_COUNTED = 100_000


@dataclass
class Impact:
    answers: int = 0
    first_at: float | None = None
    last_at: float | None = None
    callers: set[str] = field(default_factory=set)
    unidentified: int = 0
    """Answers to requests that named no caller."""
    kinds: Counter[str] = field(default_factory=Counter)
    """Answers by the code of what was found in them."""
    redacted: int = 0
    delivered: int = 0
    unguarded: int = 0
    """Values in answers that passed through no guardrail, as in a log."""
    untraced: int = 0
    """Doubtful values in answers from which something was removed, though perhaps not they."""
    has_more_values: bool = False
    """An answer held more values than its record lists."""
    is_partial: bool = False
    """There may have been more answers than were counted, or some records have expired."""


def run_up_of(episode: Episode) -> int:
    """The record after which the evidence for the incident began to build."""
    length = max([RUN_UP, *(2 * (trip.samples or 0) for trip in episode.incident.trips)])
    return max(episode.after, episode.opened.seq - length)


def impact_of(ledger: Ledger, model: str, episode: Episode, through: int | None, profile: Profile) -> Impact:
    keys = [trip.metric for trip in episode.incident.trips if trip.metric in profile.limits]
    impact, counted = Impact(), set()

    def count(record: Record, at: float) -> None:
        if not isinstance(record, Answer | Measured) or record.lane != "production" or record.id in counted:
            return
        seen = observe(record, profile)
        checks = {check for key in keys if key for check in seen.checks_against(key, profile)}
        if checks and record.revision in ("", episode.incident.revision):
            counted.add(record.id)
            _add(impact, record, record.timestamp or at, checks)
            if isinstance(record, Answer):
                _add_values(impact, record, profile.spec.guardrails)

    with ledger.reading(model) as (_, head):
        end = through or head.seq
    start, stop = run_up_of(episode), min(end, episode.opened.seq + RUN_UP)
    for entry in ledger.entries(model, [Answer, Measured], start, stop):
        count(entry.record, entry.at)
    # A format 1 trip names no codes, so those of the answers just read are looked for too.
    codes = {code for trip in episode.incident.trips for code in trip.codes} | set(impact.kinds)
    with ledger.reading(model) as (connection, head):
        labels = {f"{kind}:{code}" for kind in ("violation", "found") for code in codes}
        search, spans = Search(connection, head.id), [(episode.after, start), (stop, end)] if codes else []
        further = chain.from_iterable(search.labelled(after + 1, last, [labels]) for after, last in spans)
        for found in islice(further, MOST_COUNTED):
            count(found.record, found.at)
        has_more = next(further, None) is not None
    expiries = (entry.record for entry in ledger.entries(model, [Expired], after=episode.after))
    has_expired = any(isinstance(each, Expired) and each.through > episode.after for each in expiries)
    of_traffic = (trip for trip in episode.incident.trips if trip.source == "traffic")
    is_unindexed = any(trip.doubtful or trip.metric in trip.codes for trip in of_traffic) or not codes
    has_unread = impact.answers > 0 and is_unindexed and (episode.after < start or stop < end)
    impact.is_partial = has_expired or has_more or has_unread
    return impact


def _add(impact: Impact, record: Answer | Measured, at: float, checks: set[str]) -> None:
    impact.answers += 1
    impact.first_at, impact.last_at = min(impact.first_at or at, at), max(impact.last_at or at, at)
    if record.identified:
        impact.callers.add(record.caller)
    else:
        impact.unidentified += 1
    findings = [found for each in measurements_of(record) if each.check in checks for found in each.findings]
    impact.kinds.update({found.code for found in findings if found.grade != "harmless"})


def _add_values(impact: Impact, answer: Answer, guardrails: Guardrails) -> None:
    impact.has_more_values |= len(answer.disclosures) >= MOST_DISCLOSURES
    is_format_1 = answer.measurements is None
    values = [
        value
        for value in answer.disclosures
        if value.leak or not (is_format_1 or value.harmless or value.origin == "user")
    ]
    # Only some doubtful values are withheld, and the record says which only if nothing else was.
    is_sole_cause = len(values) == 1 and not any(code.startswith(BLOCKLIST) for code in answer.violations)
    for value in values:
        action = guardrails.action(value.kind)
        if is_format_1 and value.kind not in (*guardrails.actions, *REDACTED_IN_FORMAT_1):
            action = "flag"
        if answer.guard is None:
            impact.unguarded += 1
        elif answer.guard != "block" and (answer.guard != "redact" or action == "flag"):
            impact.delivered += 1
        elif answer.guard == "block" or value.leak or is_sole_cause:
            impact.redacted += 1
        else:
            impact.untraced += 1
