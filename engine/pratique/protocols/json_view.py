"""Reads growing JSON text with its escapes resolved, so that an escape hides nothing from a scan.

No streaming parser would do, since masking needs each character's offset in text that may never be valid:
ijson gives nothing until a string ends, and jiter parses the whole text again for each delta.
"""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

_HIGH = r"\\u[dD][89abAB][0-9a-fA-F]{2}"
_TOKEN = re.compile(
    rf"""["] | (?P<unfinished> (?:{_HIGH})? \\ (?:u[0-9a-fA-F]{{0,3}})? \Z | {_HIGH} \Z )
    | {_HIGH} \\u[dD][c-fC-F][0-9a-fA-F]{{2}} | \\u[0-9a-fA-F]{{4}} | \\["\\/bfnrt]
    | (?P<number> -?\d[\d.eE+-]{{0,400}} | -\Z )""",
    re.VERBOSE,
)
_BARE = re.compile(r"[\s\d:,\[\]{}.+eE-]*")
_VALUE = re.compile(r"[^\s:,\[\]{}]+(?: +[^\s:,\[\]{}]+)*")


class JsonView:
    """Resolves the escapes of a growing text, and maps places in the result back to the original."""

    def __init__(self) -> None:
        self._unfinished = ""
        self._length = 0
        self._quotes: list[int] = []
        self._numbers = [(0, 0)]
        """Where each number outside a string starts and ends."""
        self._escape_ends = [0]
        self._shifts = [0]

    def feed(self, delta: str, last: bool = False) -> str:
        source, self._unfinished = self._unfinished + delta, ""
        origin = self._length + self._shifts[-1]

        def resolve(token: re.Match[str]) -> str:
            at = origin + token.start() - self._shifts[-1]
            if token[0] == '"':
                self._quotes.append(at)
                return '"'
            is_number = token["number"] and len(self._quotes) % 2 == 0
            if token["unfinished"] or (is_number and token.end() == len(source) and not last):
                self._unfinished = "" if last else token[0]
                return token[0] if last else ""
            if is_number:
                self._numbers.append((at, at + len(token[0])))
            if token["number"]:
                return token[0]
            self._escape_ends.append(at + 1)
            self._shifts.append(self._shifts[-1] + len(token[0]) - 1)
            character: str = json.loads(f'"{token[0]}"')
            return "\ufffd" if "\ud800" <= character <= "\udfff" else character

        text = _TOKEN.sub(resolve, source)
        self._length += len(text)
        return text

    def settled(self, at: int) -> int:
        """How much of the original is settled with the view up to `at`. A number is settled only whole."""
        return self._original(self._whole_numbers(at, at)[0])

    def edits(self, start: int, value: str, mask: str) -> Iterator[tuple[int, int, str]]:
        """Replacements in the original that hide `value` and leave its quotes and brackets standing.

        A number becomes a string, since another number could be taken for the real one.
        """
        end = start + len(value)
        before = bisect_left(self._quotes, start)
        edges = [start - 1, *self._quotes[before : bisect_left(self._quotes, end)], end]
        for quotes, (left, right) in enumerate(pairwise(edges), before):
            piece = value[left + 1 - start : right - start]
            if quotes % 2 == 0 and _BARE.fullmatch(piece):
                for found in _VALUE.finditer(piece):
                    first, last = self._whole_numbers(left + 1 + found.start(), left + 1 + found.end())
                    yield self._original(first), self._original(last), f'"{mask}"'
            elif piece:
                yield self._original(left + 1), self._original(right), mask

    def _original(self, at: int) -> int:
        return at + self._shifts[bisect_right(self._escape_ends, at) - 1]

    def _whole_numbers(self, start: int, end: int) -> tuple[int, int]:
        """Widens a span until it cuts no number."""
        first, last = (self._numbers[max(0, bisect_left(self._numbers, (at,)) - 1)] for at in (start, end))
        return first[0] if first[1] > start else start, max(end, last[1])
