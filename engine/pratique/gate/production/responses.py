"""Matches the response to the evidence: a quarantine, a confirmation on control prompts, or a review."""

from enum import StrEnum

from msgspec.structs import replace

from pratique.gate.production.baselines import Baseline
from pratique.gate.production.detectors import Alarm
from pratique.gate.rules import Rule, Rules

CROWD = 10
"""The number of identified callers whose evidence quarantines with no confirmation."""


class Doubt(StrEnum):
    """Why an alarm is not enough for a quarantine."""

    DOUBTFUL = "The findings are doubtful: they could not be told from harmless ones."
    REPEATS = "The faults repeat within a few prompts or conversations, and repeats count once."
    ONE_CALLER = "One caller drew nearly all the faults, and others use the model too."
    FEW_CALLERS = "The faults came from fewer than ten identified callers."
    MAY_BE_USERS = "This metric moves with what users ask, so it quarantines only a model that has got worse."
    REVIEW_ONLY = "This metric only opens reviews."


def response_to(
    alarm: Alarm, rule: Rule, doubt: Doubt | None, can_ask: bool, baseline: Baseline | None, rules: Rules
) -> Doubt | None:
    """Sets the alarm's response and its basis. Returns the doubt that stands in a quarantine's way."""
    if doubt is not Doubt.DOUBTFUL and rule.response != "quarantine":
        doubt = Doubt.MAY_BE_USERS if rule.response == "confirm" else Doubt.REVIEW_ONLY
    if doubt is None and (alarm.callers >= CROWD or not can_ask):
        basis = "The findings are firm, and there was no model to ask control prompts."
        if alarm.callers >= CROWD:
            basis = "The faults came from ten or more identified callers."
        alarm.response, alarm.trip = "quarantine", replace(alarm.trip, basis=basis)
        return None
    doubt = doubt or Doubt.FEW_CALLERS
    alarm.response, alarm.trip = "review", replace(alarm.trip, basis=doubt.value)
    can_be_settled = rule.metric.confirms_doubt and rule.response == "quarantine"
    if doubt is Doubt.REVIEW_ONLY or (doubt is Doubt.DOUBTFUL and not can_be_settled):
        return doubt
    stated = rules.singles.get(rule.metric.key, rule)
    control = rule if rule.response == "quarantine" else baseline and baseline.worse_than_usual(stated, rules)
    if can_ask and control:
        alarm.response, alarm.trip = "confirm", replace(alarm.trip, limit=control.limit)
    else:
        lack = "no baseline to compare control prompts with" if can_ask else "no model to ask control prompts"
        alarm.trip = replace(alarm.trip, basis=f"{doubt} There was {lack}.")
    return doubt
