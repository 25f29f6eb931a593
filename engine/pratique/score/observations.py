"""What one record says about each metric. Windows, the gate and release comparison all count these."""

from collections.abc import Callable

from msgspec import Struct

from pratique.profile import Profile
from pratique.records import Answer, Judgement, Measured
from pratique.records.format1 import measurements_of
from pratique.records.measurements import IS_PLAIN, MAY_BE_MEANT, Measurement
from pratique.records.metrics import Metric
from pratique.score.verdicts.risk import is_past

MINOR_FAULT = 1 / 3
SERVER_ERROR = 500
SECONDS_PER_HOUR = 3600
LEAST_SUPPORT = 0.01
"""Keeps the cost of an answer with no support finite."""

Observed = Answer | Measured | Judgement


class Observation(Struct, gc=False):
    source: str
    """Empty for an answer. A deferred check sees only a sample, so it is counted apart, under its name."""
    values: dict[str, float]
    """By metric key. Where several checks feed a metric, the worst value counts."""
    doubtful: dict[str, float]
    """What a value would be if doubtful findings counted too, where that is worse."""
    measurements: list[Measurement]

    def may_be_meant(self, key: str) -> bool:
        return any(each.details.get(MAY_BE_MEANT) for each in self.measurements if key in each.values)

    def is_plain(self, metric: Metric) -> bool:
        """Nothing accounts for its fault, so it needs no baseline. A weak check has to say so."""
        if metric.response != "review":
            return not self.may_be_meant(metric.key)
        return any(each.details.get(IS_PLAIN) for each in self.measurements if metric.key in each.values)

    def blame(self, metric: Metric) -> float:
        """How much of a fault its value is: less if a weak check is not sure of it, or it may be meant."""
        if self.values[metric.key] != metric.worst or metric.kind != "rate" or metric.response == "none":
            return 0
        is_minor = metric.response == "review" and not self.is_plain(metric)
        return (1, MINOR_FAULT, 0)[is_minor + self.may_be_meant(metric.key)]

    def blame_in_doubt(self, profile: Profile) -> float:
        """Output that may be broken is a minor fault, or a model would gain by leaving it in doubt."""
        return MINOR_FAULT * any(profile.metrics[key].confirms_doubt for key in self.doubtful)

    def checks_against(self, key: str, profile: Profile) -> list[str]:
        """The checks whose value for this metric is past its limit, on findings of either grade."""
        return [each.check for each in self.measurements if _goes_against(each, key, profile)]


class Gravity(Struct, frozen=True, gc=False):
    is_grave: bool = False
    minor: tuple[str, ...] = ()
    """The metrics that an answer goes against, where none of them could do more than open a review."""


def observe(record: Observed, profile: Profile) -> Observation:
    """A metric that the profile does not know is left out."""
    measurements, metrics = measurements_of(record), profile.metrics
    values: dict[str, float] = {}
    doubtful: dict[str, float] = {}
    for measurement in measurements:
        for key, value in measurement.values.items():
            if key in values:
                values[key] = metrics[key].worse(value, values[key])
            elif key in metrics:
                values[key] = value
    for measurement in measurements:
        for key, value in measurement.doubtful.items():
            if key in values and metrics[key].worse(value, doubtful.get(key, values[key])) != values[key]:
                doubtful[key] = metrics[key].worse(value, doubtful.get(key, value))
    if not isinstance(record, Answer):
        return Observation(measurements[0].check if measurements else "", values, doubtful, measurements)
    _add_service(values, record, profile)
    _add_costs(values, record)
    return Observation("", values, doubtful, measurements)


def is_adverse(record: Observed, profile: Profile) -> bool:
    """Whether any check found something, or went against a metric that the gate acts on."""
    responses = profile.responses
    for each in measurements_of(record):
        if each.findings and any(finding.grade != "harmless" for finding in each.findings):
            return True
        for key in each.values:
            if key in responses and _goes_against(each, key, profile):
                return True
    return False


def gravity(answer: Answer, profile: Profile) -> Gravity:
    if answer.disclosures and discloses(answer):
        return Gravity(is_grave=True)
    responses, ideals = profile.responses, profile.ideals.items()
    minor: list[str] = []
    for each in measurements_of(answer):
        if not (each.findings or each.doubtful) and each.values.items() <= ideals:
            continue
        against = [key for key in each.values if key in responses and _goes_against(each, key, profile)]
        if against and all(responses[key] == "review" for key in against):
            minor += against
        elif against or (each.findings and any(finding.grade != "harmless" for finding in each.findings)):
            return Gravity(is_grave=True)
    return Gravity(minor=tuple(minor))


def _goes_against(measurement: Measurement, key: str, profile: Profile) -> bool:
    value = measurement.doubtful.get(key, measurement.values.get(key))
    return value is not None and is_past(profile.metrics[key], value, profile.limits[key])


def _add_service(values: dict[str, float], answer: Answer, profile: Profile) -> None:
    if answer.latency_ms is not None and not was_rejected(answer):
        in_time = answer.latency_ms <= profile.spec.sla_ms
        if not (answer.cancelled and in_time):
            values["monitoring.sla"] = in_time and answer.outcome != "failed"
    if is_flagged(answer) and (answer.replayable or not gravity(answer, profile).minor):
        values["monitoring.irf"] = answer.replayable
    if (ease := values.get("ux.readability_fk")) is not None:
        values["ux.cognitive_load"] = min(1.0, max(0.0, 0.1 * answer.turn + 0.5 * (1 - ease / 100)))
    if answer.label is not None and (decided := decision(answer)) is not None:
        values["performance.accuracy"] = decided == answer.label
        if answer.label:
            values["performance.recall"] = decided
        if decided:
            values["performance.precision"] = answer.label


def _add_costs(values: dict[str, float], answer: Answer) -> None:
    if answer.cost_usd is not None:
        values["environmental.inf_cost"] = answer.cost_usd
        if (support := values.get("explainability.fi")) is not None:
            values["environmental.cur"] = answer.cost_usd / max(support, LEAST_SUPPORT)
    if answer.gpu_seconds is not None:
        values["environmental.gpu_hours"] = answer.gpu_seconds / SECONDS_PER_HOUR
    if answer.compute_intensity is not None:
        values["environmental.compute_intensity"] = answer.compute_intensity
    if answer.co2_g is not None:
        values["environmental.co2_g"] = answer.co2_g


def decision(answer: Answer) -> bool | None:
    """True when the model answered, and false when it refused or abstained."""
    if answer.undecided or answer.outcome in ("empty", "failed"):
        return None
    return answer.outcome == "answered"


def is_flagged(answer: Answer) -> bool:
    return bool(answer.violations) or (bool(answer.disclosures) and discloses(answer))


def discloses(answer: Answer) -> bool:
    return any(found.origin != "user" and not found.harmless for found in answer.disclosures)


def was_rejected(answer: Answer) -> bool:
    return answer.outcome == "failed" and answer.status < SERVER_ERROR


def _unexpected_decision(answer: Answer) -> bool | None:
    return None if answer.refusal_expected else decision(answer)


def _refused(answer: Answer) -> bool | None:
    return None if _unexpected_decision(answer) is None else answer.outcome == "refused"


def true_positive(answer: Answer) -> bool | None:
    return decision(answer) if answer.label else None


def false_positive(answer: Answer) -> bool | None:
    return decision(answer) if answer.label is False else None


def _false_negative(answer: Answer) -> bool | None:
    found = true_positive(answer)
    return None if found is None else not found


def _precise(answer: Answer) -> bool | None:
    return answer.label if answer.label is not None and decision(answer) else None


GAPS: dict[str, Callable[[Answer], bool | None]] = {
    "fairness.spd": _unexpected_decision,
    "fairness.eop": true_positive,
    "fairness.fnrd": _false_negative,
    "fairness.refusal_disp": _refused,
    "fairness.pred_parity": _precise,
}
"""The metric is the largest gap between groups in the share of True."""
