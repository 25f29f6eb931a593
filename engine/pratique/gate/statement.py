"""The statement that an approver reads and signs."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from pratique.gate import dismissal
from pratique.gate.control_state import ControlState
from pratique.gate.incidents import summary
from pratique.gate.standing import Attempt, Standing
from pratique.gate.wording import counted, moment, one_line, quoted
from pratique.profile import Profile
from pratique.records import Entry
from pratique.records.control import Acceptance

MOST_CHANGES = 20
MOST_ATTEMPTS = 5

Sections = dict[str, list[str]]


class Subject(NamedTuple):
    """What every statement is about, and the point in the chain at which it is written."""

    installation: str
    model: str
    control: ControlState
    head: Entry
    expires_at: float


def readmission_statement(subject: Subject, attempt: Attempt, figures: list[str]) -> str:
    opening = "By signing this, I let the model below serve again."
    particulars = {"Probation": figures}
    accepted = subject.control.standing.accepted_for(attempt.revision, subject.head.at)
    if earlier := [dismissal.described(each) for each in accepted if each.codes or each.digests]:
        particulars["Dismissed"] = ["Probation left out what approvers had accepted:", *earlier]
    return _statement("Pratique readmission", opening, subject, attempt, particulars)


def dismissal_statement(subject: Subject, attempt: Attempt, accepts: Acceptance) -> str:
    particulars = {"Accepted": [dismissal.described(accepts)]}
    if review := subject.control.standing.reviews.get(attempt.incident):
        labels = [review.labels[example] for example in review.examples if example in review.labels]
        found = f"{sum(labels)} of the {counted(len(labels), 'labelled example')} had a real fault."
        opening = "By signing this, I call the review below a false alarm."
        particulars = {"Labels": [found] if labels else []} | particulars
    else:
        opening = (
            "By signing this, I call the incident below a false alarm, and let the model serve again.\n"
            "No probation was run: nothing here shows that the model is within its limits."
        )
        particulars = {"Probation": ["none was run for this request"]} | particulars
    return _statement("Pratique dismissal", opening, subject, attempt, particulars)


def _statement(title: str, opening: str, subject: Subject, attempt: Attempt, particulars: Sections) -> str:
    control, head = subject.control, subject.head
    standing = control.standing
    sections = {
        "Installation": [subject.installation],
        "Model": [subject.model],
        **_grounds(standing, attempt),
        "Profile": [f"{standing.profile}, hash {standing.profile_hash}"],
    }
    if attempt.incident not in standing.reviews:
        sections["Profile changes"] = profile_changes(control.spec_at_incident, control.spec)
    sections |= {
        "Request": [f"{attempt.request}, by {quoted(attempt.requested_by)}", quoted(attempt.reason)],
        **particulars,
        "Chain head": [f"record {head.seq}, hash {head.hash}"],
        "Failed attempts": _failed_attempts(list(standing.attempts.values()), attempt.incident),
        "Expires": [moment(subject.expires_at)],
    }
    lines = [title, "", opening, ""]
    for heading, entries in sections.items():
        for index, entry in enumerate(entries or ["none"]):
            lines.append(f"{'' if index else heading + ':':<17}{one_line(entry, 1000)}".rstrip())
    return "\n".join(lines) + "\n"


def _grounds(standing: Standing, attempt: Attempt) -> Sections:
    if review := standing.reviews.get(attempt.incident):
        return {
            "Review": [f"{review.id}, opened {moment(review.opened_at)}"],
            "Grounds": [summary([review.trip])],
            "Revision": [review.revision or "none was named"],
        }
    incident = standing.incident
    assert incident
    revision = "the same that was" if attempt.revision == incident.revision else f"{incident.revision} was"
    return {
        "Incident": [f"{incident.id}, opened {moment(incident.opened_at)}"],
        "Grounds": [summary([trip]) for trip in incident.trips],
        "Revision": [f"{attempt.revision} ({revision} quarantined)", *standing.hold_warning],
        "Fingerprint": [standing.fingerprints.get(attempt.revision, "none was read")],
    }


def _failed_attempts(attempts: list[Attempt], subject: str) -> list[str]:
    failed = [
        f"{attempt.request}, revision {attempt.revision}: {attempt.message}"
        for attempt in attempts
        if attempt.incident == subject and attempt.stage in ("Failed", "Withdrawn", "Expired", "Rejected")
    ]
    if len(failed) <= MOST_ATTEMPTS:
        return failed
    return [f"{len(failed)}, of which the latest are:", *failed[-MOST_ATTEMPTS:]]


def profile_changes(then: dict[str, Any] | None, now: dict[str, Any] | None) -> list[str]:
    if then is None or now is None:
        return ["not known, since the incident is older than this ledger"]
    before, after = (_settings_of(spec) for spec in (then, now))
    changes = [
        f"{path}: {before.get(path, 'unset')} -> {after.get(path, 'unset')}"
        for path in sorted(
            before | after, key=lambda path: (not path.startswith(("gate", "thresholds")), path)
        )
        if before.get(path) != after.get(path)
    ]
    unlisted = len(changes) - MOST_CHANGES
    return changes[:MOST_CHANGES] + [f"and {unlisted} more"] * (unlisted > 0)


def _settings_of(spec: dict[str, Any]) -> dict[str, str]:
    """With the defaults spelt out, so that a new limit is shown beside the one that it replaces."""
    profile = Profile.from_stored("", spec)
    return dict(
        _settings(profile.spec.model_dump() | {"thresholds": profile.limits, "weights": profile.weights})
    )


def _settings(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _settings(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for index, inner in enumerate(value):
            yield from _settings(inner, f"{path}[{index}]")
    elif value not in (None, []):
        yield path, json.dumps(value, ensure_ascii=False, default=str)
