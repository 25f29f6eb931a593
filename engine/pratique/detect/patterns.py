"""Patterns that people supply. RE2 runs them in linear time, whatever the text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import re2

from pratique.errors import InputError

_UNSUPPORTED = {
    r"\(\?<[=!]": (
        r"look-behind is not supported; write \b for the edge of a word, or make the text before part of "
        r"the match: (?:^|\D)\d{8} in place of (?<!\d)\d{8}"
    ),
    r"\(\?[=!]": (
        r"look-ahead is not supported; write \b for the edge of a word, or make the text after part of "
        r"the match: \d{8}(?:\D|$) in place of \d{8}(?!\d)"
    ),
    r"\\[1-9]|\(\?P=|\\k<": "back-references are not supported; write the alternatives out: a-a|b-b",
    r"\(\?>|[*+?}]\+": "atomic groups and possessive repeats are not needed; write (?:...), * and +",
    r"\\[uU][0-9a-fA-F]{4}": r"write \x{20AC}, or the character itself, in place of \u20AC",
    r"\\Z": r"write \z in place of \Z",
}

# One piece of RE2 syntax: either structure, or an atom that matches a character or a position.
_PIECE = re.compile(
    r"""(?P<structure> \(\?P?<\w+> | \(\?[a-zA-Z-]*[:)] | [()|*+?] | \{\d+(?:,\d*)?\} )
      | \\Q(?P<quoted>.*?)(?:\\E|\Z)
      | \\[pPx]\{[^}]*\} | \\[pP]. | \\x.. | \\[0-7]{1,3} | \\.
      | \[\^?\]?(?:\[:\^?\w+:\] | \\. | [^\]\\])*\]
      | .""",
    re.VERBOSE | re.DOTALL,
)


class Hit(Protocol):
    def span(self, group: int = 0) -> tuple[int, int]: ...
    def start(self, group: int = 0) -> int: ...
    def end(self, group: int = 0) -> int: ...
    def group(self, group: int | str = 0) -> str: ...
    def groups(self) -> tuple[str | None, ...]: ...


class Pattern(Protocol):
    """A compiled RE2 pattern, as far as this project uses one."""

    pattern: str
    groups: int

    def search(self, text: str | bytes, pos: int | None = None, endpos: int | None = None) -> Hit | None: ...
    def fullmatch(self, text: str) -> Hit | None: ...
    def finditer(self, text: str | bytes, pos: int | None = None) -> Iterator[Hit]: ...
    def findall(self, text: str) -> list[Any]: ...


class PatternSet:
    """Says in one pass which of several patterns a text matches, at a fraction of the cost of one search."""

    def __init__(self, patterns: Sequence[str], *, ignore_case: bool = False) -> None:
        options = _options(ignore_case, capture=False)
        options.max_mem *= len(patterns) + 1  # Patterns that compile apart must compile together.
        self._set = re2.Set.SearchSet(options)
        for pattern in patterns:
            self._set.Add(pattern)
        self._set.Compile()

    def matching(self, text: str) -> list[int]:
        """The places of those patterns, in order."""
        return sorted(self._set.Match(text) or ())


def _options(ignore_case: bool, *, capture: bool) -> re2.Options:
    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = not ignore_case
    options.never_capture = not capture
    return options


def compile_pattern(text: str, *, ignore_case: bool = False, capture: bool = True) -> Pattern:
    """Raises `InputError`, a `ValueError`, which says what to write instead."""
    try:
        pattern: Pattern = re2.compile(text, _options(ignore_case, capture=capture))
    except re2.error as error:
        syntax_used = text.replace("\\\\", "")
        advice = (advice for syntax, advice in _UNSUPPORTED.items() if re.search(syntax, syntax_used))
        cause = next(advice, error.args[0].decode(errors="replace"))
        raise InputError(f"bad pattern '{text}': {cause}") from None
    except UnicodeEncodeError:
        raise InputError(f"bad pattern {text!r}: it is not valid text") from None
    return pattern


def unfinished(pattern: str) -> str:
    """A pattern for the end of a text, where more text could still make or alter a match of `pattern`."""

    def or_end(piece: re.Match[str]) -> str:
        if piece["structure"]:
            return piece[0]
        atoms = [piece[0]] if piece["quoted"] is None else map(re2.escape, piece["quoted"])
        return "".join(rf"(?:{atom}|\z)" for atom in atoms)

    return rf"(?:{_PIECE.sub(or_end, pattern)})\z"
