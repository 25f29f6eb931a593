"""What one answer holds against one metric, once the findings that approvers accepted are left out."""

from collections.abc import Sequence

from msgspec import Struct

from pratique.gate.rules import Rule
from pratique.records import Answer
from pratique.records.control import Acceptance, Trip
from pratique.records.measurements import Finding, Measurement, Stamped
from pratique.score.observations import Observation

REJECTED = (400, 404, 413, 422)
"""The server will not take this prompt, as with a content filter. That is a refusal, and will not change."""


class Fault(Struct, array_like=True, gc=False):
    """An answer that went against a metric."""

    answer: str
    caller: str | None
    """It is `None` unless the request named its caller."""
    is_firm: bool = True
    checks: list[str] = []
    codes: list[str] = []
    digests: list[str] = []
    """One for each value that was found. It is empty if any finding was not of a value."""


def identity(record: Stamped) -> str | None:
    # Format 1 does not say, but fell back on the session and then on the prompt.
    is_named = record.measurements is None and record.caller not in (record.prompt, record.session)
    return record.caller if record.identified or is_named else None


def is_unheard(answer: Answer) -> bool:
    """Whether the model has not had its say, so that the prompt may be asked again."""
    return answer.cancelled or (answer.outcome == "failed" and answer.status not in REJECTED)


def repeats_leak(seen: Observation, trip: Trip) -> bool:
    """Whether an answer has one of the trip's own values, which a replay's masked request cannot show up."""
    found = (each.digest for measurement in seen.measurements for each in measurement.findings)
    return not trip.doubtful and any(digest in trip.digests for digest in found)


def weigh(
    record: Stamped, seen: Observation, rule: Rule, accepted: Sequence[Acceptance]
) -> tuple[float, float, Fault | None]:
    """The shortfall by firm findings, the shortfall with doubtful ones too, and the fault if there is one."""
    key = rule.metric.key
    firm = rule.shortfall(seen.values[key])
    wide = rule.shortfall(seen.doubtful[key]) if key in seen.doubtful else firm
    if wide <= rule.allowed:
        return firm, wide, None
    # No check stands behind a metric that comes from an answer's own facts, such as its latency.
    sources = [each for each in seen.measurements if key in each.values] or [
        Measurement({key: seen.values[key]})
    ]
    standing = [
        (each.check, finding)
        for each in sources
        for finding in _findings(each, rule)
        if not any(acceptance.covers(finding, each) for acceptance in accepted)
    ]
    if not standing:
        return 0, 0, None
    proven = [pair for pair in standing if pair[1].grade == "firm"] if firm > rule.allowed else []
    checks, findings = zip(*proven or standing, strict=True)
    digests = {each.digest for each in findings}
    fault = Fault(
        record.id,
        identity(record),
        is_firm=bool(proven),
        checks=sorted(set(filter(None, checks))),
        codes=sorted({each.code for each in findings}),
        digests=[] if None in digests else sorted(filter(None, digests)),
    )
    return firm if proven or firm <= rule.allowed else 0, wide, fault


def _findings(measurement: Measurement, rule: Rule) -> list[Finding]:
    """Where a check gives a value and no finding to go with it, the metric's key is the code."""
    key = rule.metric.key
    value = measurement.values[key]
    if rule.shortfall(measurement.doubtful.get(key, value)) <= rule.allowed:
        return []
    found = [each for each in measurement.findings if each.grade != "harmless"]
    if rule.shortfall(value) <= rule.allowed:
        return [each for each in found if each.grade == "doubtful"] or [Finding(key, "doubtful")]
    return found if any(each.grade == "firm" for each in found) else [Finding(key)]
