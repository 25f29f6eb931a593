"""Reads values from JSON Lines and from JSON, without holding the whole file.

Neither ijson nor json-stream can give a row's line, and they end the file at a NaN or at half an emoji.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

import msgspec

from pratique.files.limits import MAX_DEPTH, MAX_ROW, ROW_TOO_LARGE, TOO_DEEP, is_too_deep
from pratique.files.row import BadRow
from pratique.files.text import NOT_UTF8, is_utf8

_decode = msgspec.json.Decoder().decode
_decode_prefix = json.JSONDecoder().raw_decode
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_CHUNK = 1 << 16


def line_values(lines: Iterator[str]) -> Iterator[tuple[int, Any] | BadRow]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            value = _decode_line(line)
        except RecursionError:
            yield BadRow(number, TOO_DEEP)
        except ValueError as error:
            yield BadRow(number, _cause(error, line))
        else:
            yield BadRow(number, TOO_DEEP) if _is_too_deep(line, value) else (number, value)


def _is_too_deep(source: str, value: Any) -> bool:
    return source.count("{") + source.count("[") > MAX_DEPTH and is_too_deep(value)


def _decode_line(line: str) -> Any:
    try:
        return _decode(line)
    except msgspec.DecodeError:
        # Python's loggers write NaN and half emoji, and joined files keep their byte-order marks.
        return _well_formed(json.loads(line.lstrip("\ufeff")))


def _well_formed(value: Any) -> Any:
    """NaN becomes null, and half of a surrogate pair a question mark."""
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace")
    return json.loads(text, parse_constant=lambda _: None)


def _cause(error: ValueError, text: str) -> str:
    if not is_utf8(text):
        return NOT_UTF8
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return "not valid JSON: a number is too long"


class JsonStream:
    """The items of a JSON array, or values that follow one another, each with its line."""

    def __init__(self, head: str, stream: TextIO) -> None:
        self._stream = stream
        self._text = head
        self._position = 0
        self._line = 1

    def __iter__(self) -> Iterator[tuple[int, Any] | BadRow]:
        """Raises ValueError at a fault in the syntax, after which no row's start can be told."""
        in_array = False
        while self._skip_to_value():
            if self._text[self._position] == ("]" if in_array else "["):
                in_array = not in_array
                self._position += 1
            else:
                yield self._next_value()
        if in_array:
            raise ValueError(f"line {self._line}: not valid JSON: the file ends before its list is closed")

    def _advance(self, end: int) -> None:
        self._line += self._text.count("\n", self._position, end)
        self._position = end

    def _read_more(self) -> bool:
        rest = self._text[self._position :]
        more = self._stream.read(max(_CHUNK, len(rest))) if len(rest) <= MAX_ROW else ""
        self._text, self._position = rest + more, 0
        return bool(more)

    def _skip_to_value(self) -> bool:
        while True:
            gap = _BETWEEN_VALUES.match(self._text, self._position)
            self._advance(gap.end() if gap else self._position)
            if self._position < len(self._text):
                return True
            if not self._read_more():
                return False

    def _next_value(self) -> tuple[int, Any] | BadRow:
        value, end = self._decode_value()
        line, source = self._line, self._text[self._position : end]
        self._advance(end)
        if len(source) > MAX_ROW:
            return BadRow(line, ROW_TOO_LARGE)
        if not is_utf8(source):
            return BadRow(line, NOT_UTF8)
        if _is_too_deep(source, value):
            return BadRow(line, TOO_DEEP)
        is_suspect = "NaN" in source or "Infinity" in source or "\\ud" in source or "\\uD" in source
        return line, _well_formed(value) if is_suspect else value

    def _decode_value(self) -> tuple[Any, int]:
        while True:
            try:
                return _decode_prefix(self._text, self._position)
            except RecursionError:
                raise ValueError(f"line {self._line}: {TOO_DEEP}") from None
            except json.JSONDecodeError as error:
                line = self._line + self._text.count("\n", self._position, error.pos)
                is_cut_short = error.msg.startswith("Unterminated") or len(self._text) - error.pos < 16
                if is_cut_short and self._read_more():
                    continue
                if is_cut_short and len(self._text) > MAX_ROW:
                    raise ValueError(f"line {self._line}: {ROW_TOO_LARGE}") from None
                raise ValueError(f"line {line}: not valid JSON: {error.msg.removesuffix(' at')}") from None
