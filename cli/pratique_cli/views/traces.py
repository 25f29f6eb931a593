"""Recorded answers."""

from pratique.gate.wording import moment
from pratique.ledger.queries import Trace
from pratique.records.measurements import codes_in
from pratique_cli.views.terminal import say, table

EXCERPT = 400


def show_exchange(trace: Trace) -> None:
    say(f"{trace.answer.id}  {moment(trace.at)}  {_codes(trace)}", "cyan")
    if trace.exchange is None:
        say("  Its text was not kept, or has been erased.")
        return
    asked = next((m.content for m in reversed(trace.exchange.messages) if m.role == "user"), "")
    asides = [("Aside", text) for text in trace.exchange.asides[:1]]
    for speaker, text in (("Asked", asked), *asides, ("Said ", trace.exchange.response)):
        say(f"  {speaker} {_excerpt(text)}")
    for code, text in trace.quotes:
        say(f"  {code}: {' '.join(text.split())}", "yellow")


def show_traces(traces: list[Trace]) -> None:
    def row(trace: Trace) -> tuple[object, ...]:
        answer, score = trace.answer, trace.judgement and trace.judgement.score
        outcome = "cancelled" if answer.cancelled else answer.outcome
        return moment(trace.at), answer.id, outcome, answer.guard, score, answer.fingerprint, _codes(trace)

    table(("time", "id", "outcome", "guard", "judge", "fingerprint", "violations"), map(row, traces))


def _codes(trace: Trace) -> str:
    return " ".join([*trace.answer.violations, *codes_in(trace.later)])


def _excerpt(text: str) -> str:
    """Starts near the first mask, which is what the reader came for."""
    start = max(0, text.find("[") - EXCERPT // 2) if len(text) > EXCERPT else 0
    shown = " ".join(text[start : start + EXCERPT].split())
    return f"{'…' if start else ''}{shown}{'…' if start + EXCERPT < len(text) else ''}"
