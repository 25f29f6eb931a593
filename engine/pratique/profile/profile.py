"""A profile with its defaults filled in."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any, Self

import msgspec
from pydantic import ValidationError

from pratique.errors import InputError
from pratique.interaction import Interaction
from pratique.profile.catalogue import installed_metrics
from pratique.profile.metric_keys import fault_in_keys
from pratique.profile.metrics import DIMENSIONS, FROM_LABELS, METRICS
from pratique.profile.spec import ProfileSpec
from pratique.records.metrics import Metric, Response
from pratique.schema import describe

if TYPE_CHECKING:
    from pratique.score.check import Check

DEFAULT_MARGIN = 0.05
"""For a rate that a check brings without a margin."""

GroupFunction = Callable[[Interaction], str | None]
PolicyRule = Callable[[Interaction], bool]
"""True when the answer keeps to the rule."""


class Profile:
    """`group` names the group of an interaction that has none, and `rules` are policies by name. `checks`
    run beside the installed ones. Being code, those three are neither stored nor hashed.
    """

    def __init__(
        self,
        name: str = "generic",
        spec: ProfileSpec | Mapping[str, Any] | None = None,
        *,
        group: GroupFunction | None = None,
        rules: Mapping[str, PolicyRule] | None = None,
        checks: "Iterable[Check]" = (),
    ) -> None:
        self.name = name
        self.spec = _parsed(name, spec)
        self.group = group
        self.rules = dict(rules or {})
        self.checks = list(checks)
        self.weights = DIMENSIONS | self.spec.weights
        self._brought = [metric for check in self.checks for metric in check.metrics]
        # Most profiles name only metrics of the table, and then no check needs loading.
        is_plain = not (self.spec.own_metrics or fault_in_keys(self.spec, METRICS))
        if not is_plain and (fault := fault_in_keys(self.spec, self.metrics)):
            raise InputError(f"profile {name}: {fault}")

    @classmethod
    def from_stored(
        cls, name: str, spec: ProfileSpec | Mapping[str, Any], declared: Iterable[Metric] = ()
    ) -> Self:
        """For a spec from a ledger, which may name metrics of checks that this process does not have."""
        profile = cls(name)
        profile.spec = _parsed(name, spec)
        profile.weights = DIMENSIONS | profile.spec.weights
        profile._brought = list(declared)
        return profile

    def with_code_of(self, other: "Profile") -> "Profile":
        profile = Profile.from_stored(self.name, self.spec)
        profile.group, profile.rules, profile.checks = other.group, other.rules, other.checks
        return profile

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """By key. No check can redefine an installed metric."""
        installed = installed_metrics()
        brought = [*self._brought, *(own.metric() for own in self.spec.own_metrics)]
        return installed | {each.key: each for each in brought if each.key not in installed}

    @cached_property
    def limits(self) -> dict[str, float]:
        thresholds = self.spec.thresholds
        limited = ((key, metric.limit) for key, metric in self.metrics.items() if metric.limit is not None)
        return {key: thresholds.get(key, limit) for key, limit in limited}

    @cached_property
    def ideals(self) -> dict[str, float]:
        return {key: metric.ideal for key, metric in self.metrics.items()}

    @cached_property
    def responses(self) -> dict[str, Response]:
        """For each metric that the gate acts on, the most that passing its limit leads to."""
        gate = self.spec.gate
        responses: dict[str, Response] = {}
        for key in self.limits:
            metric = self.metrics[key]
            if key in gate.enforce:
                responses[key] = "confirm" if metric.against_baseline else "quarantine"
            elif key not in gate.exempt and metric.response != "none":
                responses[key] = metric.response
        return responses

    @cached_property
    def margins(self) -> dict[str, float]:
        """For each metric on which releases are compared, how much worse one may be."""
        given = {key: metric.margin for key, metric in self.metrics.items()}
        for key, metric in self.metrics.items():
            if given[key] is None and metric.kind == "rate" and key not in METRICS:
                given[key] = DEFAULT_MARGIN
        own = self.spec.gate.margins
        return {key: margin for key in given if (margin := own.get(key, given[key]))}

    @cached_property
    def against_baseline(self) -> list[str]:
        return [key for key, metric in self.metrics.items() if metric.against_baseline]

    @cached_property
    def of_one_answer(self) -> dict[str, Metric]:
        """The metrics that describe a single answer. The others describe only its model."""
        return {
            key: metric
            for key, metric in self.metrics.items()
            if metric.kind in ("rate", "mean") and not metric.against_baseline and key not in FROM_LABELS
        }

    def limit(self, key: str) -> float:
        return self.limits[key]

    def stored(self) -> dict[str, Any]:
        """The spec as a `ProfileSet` record holds it."""
        return self.spec.model_dump(mode="json", exclude_defaults=True)

    @cached_property
    def hash(self) -> str:
        return sha256(msgspec.json.encode(self.stored(), order="sorted")).hexdigest()

    def __repr__(self) -> str:
        return f"Profile({self.name!r}, hash={self.hash[:12]!r})"


def _parsed(name: str, spec: ProfileSpec | Mapping[str, Any] | None) -> ProfileSpec:
    try:
        return spec if isinstance(spec, ProfileSpec) else ProfileSpec.model_validate(dict(spec or {}))
    except ValidationError as error:
        raise InputError(f"profile {name}: {describe(error)}") from None
