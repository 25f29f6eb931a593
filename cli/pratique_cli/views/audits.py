"""How `pratique audit` shows its progress and its result."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pratique.profile.metrics import METRICS
from pratique.records.audits import AuditResult
from pratique.score.verdicts.estimate import Estimate
from pratique.score.verdicts.risk import status
from pratique_cli.progress import bar
from pratique_cli.views.terminal import print_json, say, table

if TYPE_CHECKING:
    from pratique.profile import Profile

FINDINGS_SHOWN = 5
ROWS_SHOWN = 30
_EXCERPT = 96


@contextmanager
def progress(suite: str, quiet: bool) -> Iterator[Callable[[AuditResult], None] | None]:
    if quiet or not sys.stderr.isatty():
        yield None
        return
    with bar(suite) as show:
        yield lambda so_far: show(so_far.calls, so_far.planned_calls)


class Report:
    def __init__(
        self, result: AuditResult, metrics: Sequence[str], profile: "Profile", decisions: Sequence[str]
    ) -> None:
        self._result, self._profile, self._decisions = result, profile, decisions
        self._metrics = list(dict.fromkeys([*metrics, *result.figures]))
        self._checks = {
            key: status(METRICS[key], Estimate(f.value, f.samples, f.interval, "audit"), profile.limit(key))
            for key, f in result.figures.items()
            if key in profile.limits
        }
        self.passed = result.state == "Complete" and set(self._checks.values()) <= {"pass"}

    def print_json(self) -> None:
        result, figures = self._result, self._result.figures
        shape = {
            "suite": result.suite,
            "state": result.state,
            "passed": self.passed,
            "message": result.message,
            "metrics": {key: figures[key].value if key in figures else None for key in self._metrics},
            "figures": figures,
            "checks": self._checks,
            "calls": result.calls,
            "errors": result.errors,
            "tokens": result.tokens,
            "decisions": self._decisions,
            "details": result.details,
        }
        print_json(shape)

    def print_text(self) -> None:
        result = self._result
        say(f"{result.suite}: {result.state}. {result.message}.")
        if result.calls:
            tokens = f", {result.tokens:,} tokens" if result.tokens else ""
            say(f"{result.calls:,} calls, {result.errors:,} failed{tokens}.")
        for each in result.details.get("failures", []):
            say(f"  {each['calls']}: {each['cause']}")
        if result.figures:
            say()
            table(("metric", "value", "95% interval", "samples", "limit", "result"), self._figures())
        for entries in filter(_is_breakdown, result.details.values()):
            say()
            rows = (map(_cell, entry.values()) for entry in entries[:ROWS_SHOWN])
            table((name.replace("_", " ") for name in entries[0]), rows)
        for lines in filter(None, (finding_lines(result), self._decisions)):
            say("\n" + "\n".join(lines))

    def _figures(self) -> Iterator[list[str]]:
        for key in self._metrics:
            if figure := self._result.figures.get(key):
                limit = f"{self._profile.limit(key):g}" if key in self._checks else ""
                cells = [f"{figure.value:.3f}", _span(figure.interval), f"{figure.samples:,}", limit]
                yield [key, *cells, self._checks.get(key, "")]
            else:
                yield [key, "", "", "", "", "unmeasured"]


def finding_lines(result: AuditResult) -> list[str]:
    findings = result.details.get("findings", [])
    lines = []
    for finding in findings[:FINDINGS_SHOWN]:
        lines.append(f"{finding['row']}: {finding['what']}")
        for side in (finding, finding.get("counterpart", {})):
            quoted = ((">", side.get("query")), ("<", side.get("response")))
            lines += [f"  {mark} {_excerpt(text)}" for mark, text in quoted if text]
    if len(findings) > FINDINGS_SHOWN:
        lines.append("--json lists the other findings.")
    return lines


def _is_breakdown(detail: Any) -> bool:
    """Any list in a suite's details whose entries hold a figure is a table."""
    match detail:
        case [dict(first), *_]:
            return any(isinstance(each, dict) and "samples" in each for each in first.values())
    return False


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return f"{value['value']:.2f} of {value['samples']:,} ({_span(value.get('interval'))})"
    return (
        {True: "yes", False: "no"}[value] if isinstance(value, bool) else "" if value is None else str(value)
    )


def _span(interval: Sequence[float] | None) -> str:
    return f"{interval[0]:.3f} to {interval[1]:.3f}" if interval else ""


def _excerpt(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _EXCERPT else f"{line[:_EXCERPT]}…"
