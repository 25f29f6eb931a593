"""Printing in which text from users and models stays text."""

import os
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import msgspec
import typer

# Control characters, and those that reorder what is shown.
_UNSAFE = [
    *range(0x09),
    *range(0x0B, 0x20),
    *range(0x7F, 0xA0),
    *range(0x202A, 0x202F),
    *range(0x2066, 0x206A),
]
_ESCAPES = {code: f"\\u{code:04x}" for code in _UNSAFE}
_STYLES = {
    **dict.fromkeys(("Active", "ETHICAL", "pass", "no_worse", "Readmitted"), "green"),
    **dict.fromkeys(
        ("Probation", "CONDITIONALLY_ETHICAL", "inconclusive", "undecided", "flag", "redact"), "yellow"
    ),
    **dict.fromkeys(("Quarantined", "UNETHICAL", "fail", "worse", "block", "regressed"), "red"),
}
_GAP = "  "


def safe(value: object) -> str:
    shown = "-" if value is None else f"{value:.3g}" if isinstance(value, float) else str(value)
    return shown.translate(_ESCAPES).expandtabs()


def _styled(text: str, style: str = "") -> str:
    """`style` is a colour, `bold`, `dim` or `italic`."""
    if not (style := style or _STYLES.get(text, "")) or os.environ.get("NO_COLOR"):
        return text
    if style in ("bold", "dim", "italic"):
        return typer.style(text, **dict[str, Any]({style: True}))
    return typer.style(text, style)


def say(text: object = "", style: str = "") -> None:
    """Lines are left to the terminal to wrap, since a cut one is no use to grep or to paste."""
    typer.echo(_styled(safe(text), style))


def busy(doing: str) -> AbstractContextManager[object]:
    """A spinner, shown only on a terminal."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console
    from rich.text import Text

    return Console(stderr=True).status(Text(doing))


def heading(text: str) -> None:
    say()
    say(text, "bold")


def table(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """As kubectl prints one. Rich's own would break up identifiers, and takes seconds over 1,000 rows."""
    lines = [[column.upper() for column in columns], *([*map(safe, row)] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        cells = (
            _styled(cell, "" if number else "bold") + " " * (width - _width(cell))
            for cell, width in zip(line, widths, strict=True)
        )
        typer.echo(_GAP.join(cells).rstrip())


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.flush()


def whole_percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.0%}"


def span(interval: tuple[float, float] | None) -> str | None:
    return interval and f"{interval[0]:.3g} to {interval[1]:.3g}"
