"""What approvers have accepted counts against no replay: in probation, confirmation or a release."""

from collections.abc import Sequence
from typing import TypeVar, cast

from msgspec.structs import replace

from pratique.gate.faults import weigh
from pratique.gate.rules import Rules
from pratique.profile import Profile
from pratique.records import Answer, AuditResult, Measured, Record
from pratique.records.control import Acceptance
from pratique.score.observations import observe

R = TypeVar("R", bound=Record)


def is_accepted(metric: str, accepted: Sequence[Acceptance]) -> bool:
    return any(each.names(metric) for each in accepted)


def excused(record: R, rules: Rules, accepted: Sequence[Acceptance]) -> R:
    """The record as it would be if the checks had not found what is accepted."""
    if accepted and isinstance(record, AuditResult):
        figures = {key: each for key, each in record.figures.items() if not is_accepted(key, accepted)}
        return cast(R, replace(record, figures=figures))
    if accepted and isinstance(record, Answer | Measured):
        return cast(R, _excused_answer(record, rules, accepted))
    return record


def was_dismissed(record: Answer | Measured, profile: Profile, accepted: Sequence[Acceptance]) -> bool:
    """Whether a stored answer has a fault of a dismissed kind or value, of whatever grade.

    Its prompt is no ordinary one: it was kept for that fault, and would draw it again.
    """
    seen = observe(record, profile)
    found = [each for measurement in seen.measurements for each in measurement.findings]
    return any(
        any(each.grade != "harmless" and (each.code in codes or each.digest in digests) for each in found)
        or any(seen.checks_against(key, profile) for key in codes)
        for codes, digests in ((each.codes, each.digests) for each in accepted)
    )


def _excused_answer(
    record: Answer | Measured, rules: Rules, accepted: Sequence[Acceptance]
) -> Answer | Measured:
    seen = observe(record, rules.profile)
    firm, wide = {}, {}
    for key in seen.values.keys() & rules.singles.keys():
        rule = rules.singles[key]
        if (left := weigh(record, seen, rule, accepted)[:2]) != weigh(record, seen, rule, ())[:2]:
            firm[key], wide[key] = map(rule.value, left)
    measurements = [
        replace(
            each,
            values={key: firm.get(key, value) for key, value in each.values.items()},
            doubtful=each.doubtful | {key: wide[key] for key in each.values if key in wide},
            findings=[one for one in each.findings if not any(it.covers(one, each) for it in accepted)],
        )
        for each in seen.measurements
    ]
    return replace(record, measurements=measurements)
