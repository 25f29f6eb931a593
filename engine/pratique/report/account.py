"""Says what happened in plain sentences, for a reader who knows nothing of the gate."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from pratique.gate.dismissal import described
from pratique.gate.lifecycle import Event
from pratique.gate.release.wording import changes, summary
from pratique.gate.standing import Standing
from pratique.gate.statement import profile_changes
from pratique.gate.wording import counted, moment, one_line, quoted
from pratique.profile.blocklist import KIND as BLOCKLIST
from pratique.records import ProfileSet
from pratique.records.control import Trip
from pratique.records.metrics import Metric
from pratique.report.episodes import Decided, Episode
from pratique.report.impact import Impact

MOST_KINDS = 6
_REQUEST_KEY = re.compile(r' \((?:\d{4}-[\d:.T+-]+|[\w.-]+\.[0-9a-f]{8})\)(?="$)')
"""What is added to a person's reason so that the gate takes it as new."""


def purpose(model: str, stated: str) -> str:
    if not stated:
        return f"The owners of {model} have not stated what it is for."
    return f"The purpose of {model}, as its owners state it: {one_line(stated, 2000).rstrip('.')}."


def overview(answers: int, episodes: int) -> str:
    stops = (
        f"was stopped {'once' if episodes == 1 else f'{episodes} times'}" if episodes else "was not stopped"
    )
    return f"In the time that this report covers it gave {counted(answers, 'answer')}, and {stops}."


def lesser_matters(decisions: list[Decided], whole_record: list[Decided]) -> Iterator[str]:
    """Held releases and reviews, which stopped nothing."""
    events = Counter(each.decision.event for each in decisions)
    canaries = {
        each.release.id for *_, each in whole_record if each.release and each.release.stage == "Canary"
    }
    if held := [
        (at, each.release) for _, at, each in decisions if each.release and each.event == Event.RELEASE_HELD
    ]:
        tried = sum(release.id in canaries for _, release in held)
        reach = f"after {tried} had been let out to some users" if tried else "and reached no user"
        yield f"{counted(len(held), 'new version')} {'were' if held[1:] else 'was'} held back, {reach}."
        at, release = held[-1]
        changed = f", and had these changes: {'; '.join(release.changes)}" if release.changes else ""
        yield f"{'The latest' if held[1:] else 'That version'} was held at {moment(at)}{changed}."
        if release.comparison and release.comparison.verdict == "worse":
            yield summary(release.comparison)
    if reviews := events[Event.REVIEW_OPENED]:
        dismissed = events[Event.REVIEW_DISMISSED]
        ending = f", and approvers signed to dismiss {dismissed} as no fault" * bool(dismissed)
        yield f"People were asked to look into {counted(reviews, 'suspected fault')}{ending}."


def fault(episode: Episode, impact: Impact, metrics: Mapping[str, Metric]) -> Iterator[str]:
    """What went wrong, for whom, and when it was stopped."""
    stopped = f"its {episode.part}" if episode.part else "it"
    first = (episode.opened.decision.incident or episode.incident).trips
    grounds = "; ".join(dict.fromkeys(_ground(trip, metrics) for trip in first))
    yield f"At {moment(episode.opened.at)} {stopped} was taken out of service, for this reason: {grounds}."
    if added := [_ground(trip, metrics) for trip in episode.incident.trips if trip not in first]:
        yield f"Further grounds were added later: {'; '.join(dict.fromkeys(added))}."
    if impact.first_at is None or impact.last_at is None:
        if impact.is_partial:
            yield "The records of its answers have expired, so its reach can no longer be counted."
        return
    answers = "at least " * impact.is_partial + counted(impact.answers, "answer")
    when = f"from {moment(impact.first_at)} to {moment(impact.last_at)}"
    yield f"The fault was found in {answers}, given {when} to {_callers(impact)}."
    if kinds := [
        f"{_kind(code)} ({counted(n, 'answer')})" for code, n in impact.kinds.most_common(MOST_KINDS)
    ]:
        yield f"What was found: {', '.join(kinds)}."
    if guarded := impact.redacted + impact.delivered + impact.untraced:
        yield (
            f"Of the {counted(guarded, 'private value')} in those answers, {impact.redacted:,} were removed "
            f"before anyone saw them, and {impact.delivered:,} were delivered."
        )
    if impact.untraced:
        yield f"The record does not say what became of the other {impact.untraced:,}, which were in doubt."
    if impact.unguarded:
        values = counted(impact.unguarded, "private value")
        yield f"{values} came from logs or from an application, so Pratique could remove none of them."
    if impact.has_more_values:
        yield "Some answers held as many values as a record can list, so there may have been more."


def remedy(
    episode: Episode,
    standing: Standing,
    parts: Mapping[str, dict[str, str]],
    profiles: tuple[ProfileSet | None, ProfileSet | None],
) -> Iterator[str]:
    """What was changed, and who signed. `profiles` are those in force at its opening and at its end."""
    if failed := len(episode.of(Event.PROBATION_FAILED)):
        yield f"It failed {counted(failed, 'test')} for its return."
    dismissals = (each.decision.stage for each in episode.of(Event.DISMISSAL_ENDED))
    if rejected := len(episode.of(Event.PROBATION_REJECTED)) + sum(
        stage == "Rejected" for stage in dismissals
    ):
        yield f"People turned down {counted(rejected, 'request')} for its return."
    if (lifted := episode.lifted) is None:
        yield "It has not been let back into service."
        return
    attempt = standing.owner_of(episode.incident.id).attempts.get(lifted.decision.request or "")
    before, after = episode.incident.revision, attempt.revision if attempt else ""
    if before == after:
        yield "No change to the model itself is on record."
    elif differences := changes(parts.get(before, {}), parts.get(after, {})):
        yield f"The model was changed: {'; '.join(differences)}."
    else:
        yield f"Version {before} of the model was replaced by version {after}."
    if profiles[0] and profiles[1] and (edits := profile_changes(profiles[0].spec, profiles[1].spec)):
        yield f"The rules that it is held to were changed: {'; '.join(edits)}."
    if attempt:
        requester = one_line(attempt.requested_by)
        yield f"Its return was asked for by {requester}, saying {quoted(attempt.reason)}."
    signers = " and ".join(one_line(each.decision.signer or "") for each in episode.signatures())
    signers = f"the approver{'s' * (len(episode.signatures()) > 1)} {signers}"
    if lifted.decision.event == Event.INCIDENT_DISMISSED:
        yield f"At {moment(lifted.at)} {signers} signed to dismiss it as a false alarm, with no test."
        if (accepted := lifted.decision.accepts) and (accepted.codes or accepted.digests):
            yield f"What they accepted: {described(accepted)}"
    else:
        yield f"It passed a test on past prompts, and at {moment(lifted.at)} {signers} signed for its return."


def as_typed(trip: Trip) -> str:
    return _REQUEST_KEY.sub("", trip.message.rstrip("."))


def _ground(trip: Trip, metrics: Mapping[str, Metric]) -> str:
    metric = metrics.get(trip.metric or "")
    if metric is None or trip.value is None or trip.limit is None:
        return trip.message[:1].lower() + as_typed(trip)[1:]
    where = "in an audit" if trip.source == "audit" else "in its answers to users"
    meaning = metric.definition.partition(". ")[0]
    gloss = f" ({meaning[:1].lower()}{meaning[1:]})" if meaning else ""
    title = metric.title[:1].lower() + metric.title[1:]
    figures = f"{metric.show(trip.value)}, against a limit of {metric.show(trip.limit)}"
    return f"{where}, the {title}{gloss} was {figures}"


def _callers(impact: Impact) -> str:
    known = counted(len(impact.callers), "identified caller")
    if not impact.unidentified:
        return known
    unknown = "callers who were not identified"
    return f"{known} and, in {impact.unidentified:,} cases, to {unknown}" if impact.callers else unknown


def _kind(code: str) -> str:
    return "a blocked term" if code.startswith(BLOCKLIST) else code.rpartition(".")[2].replace("_", " ")
