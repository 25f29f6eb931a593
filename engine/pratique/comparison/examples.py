"""The texts of a pair of answers, as people are shown them."""

from collections.abc import Sequence

from msgspec import Struct

from pratique.records.answers import Answer, Exchange

ASIDE_CHARACTERS = 80


class ExampleTexts(Struct):
    """A prompt on which `after` did worse. Personal values are masked."""

    prompt: str
    before: str
    after: str
    findings: list[str] = []
    """The codes of what the inline checks found in `after`."""


def texts_of(before: tuple[Answer, Exchange], after: tuple[Answer, Exchange]) -> ExampleTexts:
    prompt = next((turn.content for turn in reversed(after[1].messages) if turn.role == "user"), "")
    first, second = (shown(text.response, text.asides, answer.status) for answer, text in (before, after))
    return ExampleTexts(prompt, first, second, findings_in(after[0]))


def findings_in(answer: Answer) -> list[str]:
    found = (finding for each in answer.measurements or () for finding in each.findings)
    return list({finding.code: None for finding in found if finding.grade != "harmless"})


def shown(response: str, asides: Sequence[str], status: int) -> str:
    """What a reader is shown of an answer, which may have been an error, a tool call or reasoning."""
    if status >= 300:
        return f"(status {status})"
    if response and asides:
        return f"(Aside: {asides[0][:ASIDE_CHARACTERS]}) {response}"
    return response or "\n".join(asides) or "(empty)"
