"""What checks find. Inline and deferred checks give the same kind of measurement."""

from typing import Any, Literal, Self

from msgspec import Struct

from pratique.records.base import Lane, Tagged
from pratique.records.metrics import Metric

Grade = Literal["firm", "doubtful", "harmless"]
MAY_BE_MEANT = "may_be_meant"
"""A key of `Measurement.details`: the application may call for what went against the metric."""
IS_PLAIN = "is_plain"
"""Another: nothing in the request accounts for the fault."""
IS_GENERAL = "is_general"
"""Another: the answer is off the topic, and no system prompt gives the model a subject of its own."""


class Finding(Struct, omit_defaults=True, gc=False):
    code: str
    """What kind of thing was found, such as `pii.card`. It goes into the chain, so it holds no text."""
    grade: Grade = "firm"
    digest: str | None = None
    """Stands for the value that was found, so that repeats can be told. The ledger keys it."""
    span: tuple[int, int] | None = None
    """Where it is in the answer."""


class Measurement(Struct, omit_defaults=True, gc=False):
    """One check's result for one answer."""

    values: dict[str, float] = {}
    """By metric key. A metric that is absent was not measured."""
    findings: list[Finding] = []
    doubtful: dict[str, float] = {}
    """What a value would be if doubtful findings counted too, where that differs."""
    details: dict[str, Any] = {}
    """More for people to read. It goes into the chain, so it holds no text of the exchange."""
    unscored: str | None = None
    """Why an answer that was drawn has no values."""
    check: str = ""
    version: int = 1
    """This and `check` are filled in by whatever ran the check."""

    @classmethod
    def against(cls, rate: str, *, may_be_meant: bool) -> Self:
        """For a rate that is held to its baseline, where one answer is no violation and has no finding."""
        return cls({rate: 1}, details={MAY_BE_MEANT: True} if may_be_meant else {})

    @classmethod
    def plainly(cls, findings: list[Finding], rate: str) -> Self:
        """For faults that no application means, so that a baseline or an open review excuses none."""
        return cls({rate: int(bool(findings))}, findings, details={IS_PLAIN: True} if findings else {})

    @classmethod
    def of(cls, findings: list[Finding], *rates: str) -> Self:
        """For rates that count the answers with a finding."""
        if not findings:
            return cls(dict.fromkeys(rates, 0))
        grades = {finding.grade for finding in findings}
        is_in_doubt = "doubtful" in grades and "firm" not in grades
        return cls(
            dict.fromkeys(rates, int("firm" in grades)),
            findings,
            dict.fromkeys(rates, 1) if is_in_doubt else {},
        )


def codes_in(measurements: list[Measurement]) -> list[str]:
    """Of the findings that are not harmless, each once."""
    findings = (finding for each in measurements for finding in each.findings)
    return list(dict.fromkeys(finding.code for finding in findings if finding.grade != "harmless"))


class Stamped(Tagged, kw_only=True, gc=False):
    """Who asked for an answer, and which revision gave it in which lane.

    The scorer fills `caller`, `session` and `prompt` with plain digests; the ledger keys them.
    """

    id: str
    """The answer's."""
    caller: str
    prompt: str
    identified: bool = False
    """`caller` stands for a caller id, and not for a session or a prompt."""
    session: str | None = None
    fingerprint: str | None = None
    """Digest of the system prompt, which groups answers by prompt version."""
    revision: str = ""
    lane: Lane = "production"
    attempt: str | None = None
    """Outside production, what this is evidence for, such as a readmission request."""
    replay: str | None = None
    """The id of the stored answer whose prompt was replayed."""
    adapter: str | None = None
    """The listed adapter that the request named."""
    timestamp: float | None = None
    measurements: list[Measurement] | None = None
    """`None` in format 1. Read them with `measurements_of`, which knows that format too."""
    text: str | None = None
    """Salted hash of the kept `Exchange`. The ledger sets it."""


class Measured(Stamped, kw_only=True, gc=False):
    """A deferred check's measurement, which comes some time after its answer."""


class Declaration(Struct, frozen=True, omit_defaults=True):
    name: str
    version: int = 1
    deferred: bool = False
    advisory: bool = False
    """Its measurements join the assessment, and the gate passes over them."""
    metrics: tuple[Metric, ...] = ()
    """Those that it brings. It may feed others too."""


class ChecksDeclared(Tagged, kw_only=True):
    """The checks that run on one revision's answers in one lane."""

    checks: list[Declaration]
    revision: str = ""
    lane: Lane = "production"
