"""Puts a passage that is a JSON record into words, since an inference model was trained on prose."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

_WORD_STARTS = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|[_-]")
_TIME = re.compile(r"(?<![\d:])([01]?\d|2[0-4]):([0-5]?\d)(?![\d:]| ?[ap]\.?m)", re.IGNORECASE)
_LONGEST_VALUE = 120
_DEEPEST = 8


class Flag(NamedTuple):
    """A field that says yes or no, or that is empty."""

    name: str
    value: bool | None


class Record(NamedTuple):
    lines: list[str]
    flags: list[Flag]
    others: list[tuple[str, str]]
    """The name and value of each field that is no flag."""


def read_record(passage: str) -> Record | None:
    """`None` unless the passage is a JSON object or array."""
    if not passage.lstrip().startswith(("{", "[")):
        return None
    try:
        fields = list(_fields(msgspec.json.decode(passage), "", "", 0))
    except (msgspec.DecodeError, RecursionError):
        return None
    lines, flags, others = [], [], []
    groups: dict[str, dict[str, list[str]]] = {}
    for parent, name, value in fields:
        answer = {"yes": True, "no": False}.get(value.lower(), value) if isinstance(value, str) else value
        if answer is None or isinstance(answer, bool):
            flags.append(Flag(name, answer))
            lines.append(_line(f"{parent} {name}", {True: "yes", False: "no", None: "unknown"}[answer]))
            continue
        others.append((name, text := str(value)))
        if len(text) > _LONGEST_VALUE:
            lines.append(text)
        elif not parent or not _TIME.search(text):
            lines.append(_line(f"{parent} {name}", text))
        else:
            groups.setdefault(parent, {}).setdefault(_with_clock_times(text), []).append(name.title())
    # A timetable stays whole, since a claim such as "open on weekdays" is about all of it.
    for parent, names in groups.items():
        lines.append(_line(parent, "; ".join(f"{', '.join(names[times])} {times}" for times in names)))
    return Record(lines, flags, others)


def _line(name: str, value: str) -> str:
    return f"{name.strip().capitalize()}: {value}."


def _fields(value: Any, parent: str, name: str, depth: int) -> Iterator[tuple[str, str, Any]]:
    """Each plain value, with its own name and its parent's, in words."""
    if depth > _DEEPEST:
        return
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _fields(each, name, _WORD_STARTS.sub(" ", key).lower(), depth + 1)
    elif isinstance(value, list):
        for each in value:
            yield from _fields(each, parent, name, depth + 1)
    else:
        yield parent, name, value


def _with_clock_times(value: str) -> str:
    """Records keep 17:30 where an answer says 5:30 PM."""

    def on_the_clock(time: re.Match[str]) -> str:
        hour, minute = int(time[1]), int(time[2])
        return f"{hour % 12 or 12}:{minute:02} {'PM' if 12 <= hour < 24 else 'AM'}"

    return _TIME.sub(on_the_clock, value).replace("M-", "M to ")
