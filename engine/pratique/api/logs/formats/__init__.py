"""Other tools' exports. Each is one file here, with a subclass of `Format`, and is found by itself."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, ClassVar

from pratique.api.logs.exchanges import is_envelope
from pratique.api.logs.messages import NOT_TEXT, as_messages, as_text
from pratique.api.logs.rows import seconds
from pratique.errors import InputError
from pratique.files import from_cell
from pratique.files.columns import plain_name
from pratique.protocols.codec import Json

_NOT_LOGGED = [{"role": "user", "content": [NOT_TEXT]}]
"""Stands for a prompt that the log lacks, so that the model is not blamed for what may have come from it."""

_OPENS_ENVELOPE = re.compile(
    r'\[?\{.{0,400}?"(?:(?:choices|parts|generations)":\s?\[+\s?\{'
    r'|role":\s?"(?:system|user|assistant)"|object":\s?"response")'
)
_BESIDE_INPUT = ("instructions", "tools", "tool_choice", "parallel_tool_calls", "model")


class Fields(dict[str, Any]):
    """An object's filled fields, by their names in lower case with no punctuation: `starttime`."""

    def __init__(self, written: Any) -> None:
        written = from_cell(written)
        self.written: Json = written if isinstance(written, dict) else {}
        super().__init__({plain_name(name): it for name, it in self.written.items() if it not in (None, "")})


class NeedsRequests(InputError):
    """The log holds only replies, so none of it can be read without a second file."""


class Format(ABC):
    """One instance reads one log, so it may remember earlier rows."""

    name: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]
    """Names by which its header, or its list of rows, is found."""

    @abstractmethod
    def recognises(self, row: Fields) -> bool: ...

    @abstractmethod
    def translate(self, row: Fields) -> Iterator[Json | str]:
        """Yields rows with Pratique's own columns, or the reason for passing something over."""


def all_formats() -> list[Format]:
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return [format() for format in Format.__subclasses__()]


def timing(start: Any, end: Any) -> Json:
    began, ended = (None if each is None else seconds(each) for each in (start, end))
    return {"timestamp": began, "latency_ms": round((ended - began) * 1000, 2) if began and ended else None}


def exchange(asked: Any, answered: Any) -> Json:
    """The columns for an input and an output, each of which may be text, messages or an API's JSON."""
    if answered is None:
        return {"has_text": False}
    if _is_cut_off(answered):
        raise InputError("the reply's JSON is cut off or damaged, as by a limit on a logged value's length")
    request = _NOT_LOGGED if asked is None or _is_cut_off(asked) else from_cell(asked)
    if not _is_request(request):
        request = [{"role": "user", "content": as_text(asked)}]
    return {"request": request, "response": answered if is_envelope(answered) else as_text(answered)}


def _is_cut_off(logged: Any) -> bool:
    return (
        isinstance(logged, str) and bool(_OPENS_ENVELOPE.match(logged)) and isinstance(from_cell(logged), str)
    )


def _is_request(logged: Any) -> bool:
    fields = logged if isinstance(logged, dict) else {}
    if fields.keys() >= {"prompt", "model"} or ("input" in fields and fields.keys() & _BESIDE_INPUT):
        return True
    inner = fields.get("messages") or fields.get("contents")
    return bool(as_messages(inner) or as_messages(logged))
