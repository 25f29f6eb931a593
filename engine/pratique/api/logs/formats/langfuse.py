"""Langfuse's observations and traces, from its API, its tables or a scheduled export."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from pratique.api.logs.formats import Fields, Format, exchange, timing
from pratique.files import from_cell
from pratique.protocols.codec import Json


class Langfuse(Format):
    name = "a Langfuse export"
    columns = ("input", "output", "traceId")

    def recognises(self, row: Fields) -> bool:
        is_observation = "traceid" in row and "type" in row and "starttime" in row
        is_trace = "input" in row and not row.keys().isdisjoint(("observations", "htmlpath", "bookmarked"))
        return is_observation or is_trace

    def translate(self, row: Fields) -> Iterator[Json | str]:
        people = {"caller": row.get("userid"), "session": row.get("sessionid")}
        inner = [Fields(each) for each in from_cell(row.get("observations")) or () if isinstance(each, dict)]
        for each in inner or [row]:
            if str(each.get("type", "GENERATION")).strip().upper() == "GENERATION":
                yield people | _generation(each)
            else:
                yield "observations that are not generations"


def _generation(row: Fields) -> Json:
    usage, has_failed = Fields(row.get("usagedetails") or row.get("usage")), row.get("level") == "ERROR"
    return {
        **exchange(_asked(row.get("input")), _answered(row.get("output", "" if has_failed else None))),
        **timing(row.get("starttime", row.get("timestamp")), row.get("endtime")),
        "id": row.get("id"),
        "trace_id": row.get("traceid"),
        "parent": row.get("parentobservationid", ""),
        "model": row.get("model") or row.get("providedmodelname"),
        "status": 500 if has_failed else None,
        "params": Fields(row.get("modelparameters")).written,
        "input_tokens": _tokens(usage, row, "input", "inputtokens", "prompttokens"),
        "output_tokens": _tokens(usage, row, "output", "outputtokens", "completiontokens"),
    }


def _asked(logged: Any) -> Any:
    """Its decorator logs a function's arguments, and its LangChain handler lists tools as messages."""
    match from_cell(logged := _unquoted(logged)):
        case {"args": _, "kwargs": {"messages": _} as request}:
            return request
        case {"args": list(args), "kwargs": dict(named)} if len(given := [*args, *named.values()]) == 1:
            return given[0]
        case [*messages] if tools := [each for each in messages if _is_tool(each)]:
            turns = [each for each in messages if not _is_tool(each)]
            return {"messages": turns, "tools": [each["content"] for each in tools]}
    return logged


def _is_tool(message: Any) -> bool:
    match message:
        case {"role": "tool", "content": {"function": _} | {"input_schema": _} | {"parameters": _}}:
            return "tool_call_id" not in message
    return False


def _answered(logged: Any) -> Any:
    match from_cell(logged := _unquoted(logged)):
        case {"completion": str(text), **rest} if not rest:
            return text
    return logged


def _unquoted(logged: Any) -> Any:
    """Some exports write every value as JSON, plain text too."""
    if isinstance(logged, str) and logged.startswith('"'):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(logged)
    return logged


def _tokens(usage: Fields, row: Fields, own: str, *others: str) -> Any:
    """An integration may keep the names that its API gives the counts."""
    return next(filter(None, (*map(usage.get, (own, *others)), *map(row.get, others))), None)
