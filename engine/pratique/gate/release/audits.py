"""What the audits that run on a candidate say against it."""

from msgspec import Struct

from pratique.gate.audits import audit_trips
from pratique.gate.rules import Rules
from pratique.gate.wording import one_line
from pratique.records import AuditResult
from pratique.records.audits import Figure
from pratique.records.metrics import Metric
from pratique.records.releases import ReleaseTerms

MARGIN = 0.1


class ReleaseAudits(Struct):
    figures: dict[str, dict[str, Figure]] = {}
    """The latest, by revision and then by audit and metric."""
    states: dict[str, dict[str, str]] = {}
    """For the candidate, by audit and then by suite."""

    def note(self, result: AuditResult, live: list[str]) -> None:
        self.figures = {revision: figures for revision, figures in self.figures.items() if revision in live}
        if result.state == "Complete" and result.revision in live:
            named = {f"{result.audit} {key}": figure for key, figure in result.figures.items()}
            self.figures[result.revision] = self.figures.get(result.revision, {}) | named

    def objection(self, result: AuditResult, serving: str, rules: Rules) -> str | None:
        """Takes a result of the candidate's. One that would quarantine it in production holds it now."""
        self.states.setdefault(result.audit, {})[result.suite] = result.state
        if trips := audit_trips(result, rules) if result.enforce else []:
            return trips[0].message
        for key, after in result.figures.items() if result.state == "Complete" else ():
            before, metric = (
                self.figures.get(serving, {}).get(f"{result.audit} {key}"),
                rules.metrics.get(key),
            )
            if before and metric and metric.limit is not None and _is_worse(metric, before, after):
                change = f"from {metric.show(before.value)} to {metric.show(after.value)}"
                return f"In audit {one_line(result.audit)}, {metric.named} went {change}."
        return None

    def is_awaited(self, terms: ReleaseTerms) -> bool:
        return any(
            "Running" in self._states_of(each) for each in terms.audits if each not in terms.stuck_audits
        )

    def caveats(self, terms: ReleaseTerms) -> list[str]:
        return [
            f"Audit {one_line(each)} {'could not run' if each in terms.stuck_audits else 'did not finish'}."
            for each in terms.audits
            if self._states_of(each) != {"Complete"}
        ]

    def _states_of(self, audit: str) -> set[str]:
        return set(self.states.get(audit, {}).values()) or {"Running"}


def _is_worse(metric: Metric, before: Figure, after: Figure) -> bool:
    """The two audits are not paired, so their bounds must lie clear of each other."""
    if not (before.interval and after.proof) or abs(after.value - before.value) <= MARGIN:
        return False
    if metric.higher_is_better:
        return after.proof[1] < before.interval[0]
    return after.proof[0] > before.interval[1]
