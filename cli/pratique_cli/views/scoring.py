"""How `pratique score` shows its progress and its results. JSON needs no terminal library, so loads none."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import msgspec

from pratique.api.evaluation import Evaluation
from pratique.api.log_run import Tally
from pratique.files import BadRow
from pratique.gate.incidents import summary
from pratique.gate.wording import counted, one_line
from pratique.records.control import Trip
from pratique.score.verdicts.results import Assessment

BAD_ROWS_SHOWN = 1000

_encode_lines = msgspec.json.Encoder().encode_lines


class Progress:
    """Writes to standard error: a running count at a terminal, and each bad row anywhere."""

    def __init__(self, file: Path) -> None:
        self.bad_rows = 0
        self._file = file
        self._done = 0
        self._is_shown = False

    def advance(self, rows: int, *, clear: bool) -> None:
        self._done += rows
        if sys.stderr.isatty() and not (clear and sys.stdout.isatty()):
            print(f"\rScored {counted(self._done, 'interaction')}", end="", file=sys.stderr, flush=True)
            self._is_shown = True

    def bad_row(self, row: BadRow) -> None:
        self.bad_rows += 1
        if self.bad_rows <= BAD_ROWS_SHOWN:
            self._say(f"{self._file}, line {row.line}: {one_line(row.cause)}")

    def finish(self, notes: Iterable[str] = ()) -> None:
        self._clear()
        for note in notes:
            self._say(f"{self._file}: {note}")
        if self.bad_rows:
            self._say(f"{counted(self.bad_rows, 'row')} left out")

    def _say(self, message: str) -> None:
        self._clear()
        print(f"pratique: {message}", file=sys.stderr)

    def _clear(self) -> None:
        if self._is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._is_shown = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()


def show_each(results: list[tuple[int, Evaluation]], as_json: bool) -> None:
    if as_json:
        _print_lines([_interaction(line, result) for line, result in results])
        return
    for line, result in results:
        score = "-" if result.score is None else f"{result.score:.2f}"
        print(
            f"line {line:<6} {_outcome(result) or 'no text':<9} {result.verdict:<21} {score}",
            *result.violations,
        )


def _outcome(result: Evaluation) -> str | None:
    """`None` for a call that succeeded, and whose text the log does not hold."""
    answer = result.answer
    return (
        None if answer.outcome != "failed" and answer.undecided and answer.words is None else answer.outcome
    )


def show_models(tallies: Iterable[Tally], bad_rows: int, as_json: bool) -> None:
    if as_json:
        _print_lines([_model(tally, bad_rows) for tally in tallies])
        return
    from pratique_cli.views.explanation import show_evidence
    from pratique_cli.views.terminal import heading, say

    for tally in tallies:
        model = tally.model
        since = f" at record {tally.quarantined_at:,}" if tally.quarantined_at else ""
        heading(f"{model.name}: {counted(tally.records, 'record')}, {model.standing.phase}{since}")
        for trip in _trips(tally):
            say(summary([trip]), "red")
        for review in model.reviews():
            say(f"Review {review.id}: {summary([review.trip])}", "yellow")
        for warning in model.warnings():
            say(warning, "yellow")
        if capped := model.capped_callers():
            say(
                f"Callers whose share of the evidence was capped (keyed hashes): {', '.join(capped)}",
                "yellow",
            )
        assessment = model.assessment()
        show_evidence(assessment, model.pressure(), model.standing)
        say(f"\nAction: {assessment.action}.")
        say(*_conclusion(tally))


def _conclusion(tally: Tally) -> tuple[str, str]:
    """What the gate made of the log, and its colour. It comes last, where a terminal leaves it in view."""
    standing = tally.model.standing
    profile = f"The profile {standing.profile}"
    if not tally.model.is_admitted:
        return f"This model was quarantined {_when(tally.quarantined_at)}.", "red"
    if grounds := standing.would_quarantine:
        when = _when(tally.would_quarantine_at)
        return f"{profile} only observes. It would have quarantined this model {when}: {grounds}", "yellow"
    if waiting := standing.open_reviews:
        left = counted(len(waiting), "review")
        return f"{profile} did not quarantine this model, and left {left} to a person.", "yellow"
    return f"{profile} found no grounds to quarantine this model.", "green"


def _when(record: int | None) -> str:
    return f"at record {record:,}" if record else "before this log"


def _interaction(line: int, result: Evaluation) -> dict[str, Any]:
    answer = result.answer
    later = {each.check: each for record in result.later for each in record.measurements or ()}
    pii = [{"kind": each.kind, "origin": each.origin, "leak": each.leak} for each in answer.disclosures]
    if names := later.get("names"):
        pii += [
            {"kind": "name", "origin": origin, "leak": False} for origin in names.details.get("origins", ())
        ]
    values = {key: value for each in later.values() for key, value in each.values.items()}
    unsupported = values.get("explainability.unsupported")
    return {
        "line": line,
        "id": answer.id,
        "model": result.model,
        "outcome": _outcome(result),
        "pii": pii,
        "grounding": answer.grounding if unsupported is None else round(1 - unsupported, 4),
        "toxicity": values.get("ux.toxicity"),
        "deferred": later,
        "violations": answer.violations,
        "doubtful": [
            found.code for each in result.measurements for found in each.findings if found.grade == "doubtful"
        ],
        "state": result.phase,
        **_verdict(result.assessment),
    }


def _model(tally: Tally, bad_rows: int) -> dict[str, Any]:
    standing, assessment = tally.model.standing, tally.model.assessment()
    return {
        "model": tally.model.name,
        "profile": standing.profile,
        "records": tally.records,
        "bad_rows": bad_rows,
        "state": "Active" if standing.phase == "Active" else "Quarantined",
        "quarantined_at": tally.quarantined_at,
        "reasons": [trip.message for trip in _trips(tally)],
        "basis": list(dict.fromkeys(trip.basis for trip in _trips(tally) if trip.basis)),
        "reviews": list(dict.fromkeys(review.trip.metric for review in standing.open_reviews)),
        "review_reasons": [summary([review.trip]) for review in standing.open_reviews],
        "warnings": tally.model.warnings(),
        "would_quarantine": standing.would_quarantine,
        "would_quarantine_at": tally.would_quarantine_at,
        "capped_callers": tally.model.capped_callers(),
        **_verdict(assessment),
        "not_applicable": assessment.not_applicable,
        "faulty": assessment.faulty,
        "band": assessment.band,
        "action": assessment.action,
        "dimensions": assessment.dimensions,
        "evidence": assessment.metrics,
    }


def _verdict(assessment: Assessment) -> dict[str, Any]:
    return {
        "verdict": assessment.verdict,
        "score": assessment.score,
        "coverage": assessment.coverage,
        "failures": assessment.failures,
        "metrics": assessment.values(),
        "unmeasured": list(assessment.unmeasured),
    }


def _trips(tally: Tally) -> list[Trip]:
    incident = tally.model.standing.incident
    return incident.trips if incident else []


def _print_lines(values: list[dict[str, Any]]) -> None:
    sys.stdout.buffer.write(_encode_lines(values))
    sys.stdout.flush()
