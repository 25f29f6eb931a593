"""Makes the checks that a profile calls for, and runs one on a batch of answers."""

import logging
from collections import Counter
from collections.abc import Sequence
from math import isfinite

import msgspec

from pratique.errors import InputError
from pratique.profile import Profile
from pratique.profile.catalogue import installed_checks
from pratique.profile.metrics import fault_in_metric
from pratique.records.measurements import Measurement
from pratique.score.check import Case, Check, Tools
from pratique.score.screening import Screener

_encode, _decode = msgspec.json.encode, msgspec.json.Decoder(list[Measurement]).decode

log = logging.getLogger(__name__)


def checks_for(profile: Profile, screener: Screener, tools: Tools) -> list[Check]:
    installed = [check for kind in installed_checks() for check in kind.for_profile(profile, screener, tools)]
    checks = installed + profile.checks
    for name, count in Counter(check.name for check in checks).items():
        if count > 1:
            raise InputError(f"two checks are called {name!r}")
    for check in checks:
        for metric in check.metrics:
            if fault := fault_in_metric(metric):
                raise InputError(f"check {check.name}: metric {metric.key!r} {fault}")
    return checks


def measure(check: Check, cases: Sequence[Case]) -> list[Measurement | None]:
    results = list(check.measure(cases))
    if len(results) != len(cases):
        raise InputError(f"check {check.name} gave {len(results)} results for {len(cases)} answers")
    return marked(check, results)


def marked(check: Check, results: list[Measurement | None]) -> list[Measurement | None]:
    """Marks each result with the check that gave it, and refuses one that could not be stored."""
    for result in results:
        if result is not None:
            result.check, result.version = check.name, check.version
            for values in (result.values, result.doubtful):
                for key, value in values.items():
                    if type(value) not in (int, float):
                        values[key] = float(value)
                    if not isfinite(value):
                        raise InputError(f"check {check.name} gave {key} a value that is not a finite number")
    # A Struct checks no types, and a record that could not be read again would damage its chain.
    try:
        _decode(_encode([result for result in results if result and (result.findings or result.details)]))
    except (msgspec.MsgspecError, TypeError) as error:
        raise InputError(f"check {check.name} gave a measurement that cannot be stored: {error}") from None
    return results


def measure_safely(check: Check, cases: Sequence[Case]) -> list[Measurement | None]:
    """An answer on which the check fails is unscored by it, and takes no other answer or check with it."""
    try:
        return measure(check, cases)
    except Exception as error:
        if len(cases) > 1:
            return [measure_safely(check, [case])[0] for case in cases]
        # Only the type: the message could quote the text.
        cause = f"the check failed with {type(error).__name__}"
        log.error("%s, on %s: %s", check.name, cases[0].answer.id, cause)
        return [Measurement(unscored=cause, check=check.name, version=check.version)]
