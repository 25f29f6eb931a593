"""Reads a logged request and its reply, as the sidecar would have read them on the wire."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pratique.api.logs.messages import NOT_TEXT, as_messages
from pratique.errors import InputError
from pratique.files import from_cell
from pratique.files.values import listed
from pratique.interaction import Interaction
from pratique.protocols import CHAT, PROTOCOLS, codec
from pratique.protocols.base import ApiProtocol
from pratique.protocols.codec import Json
from pratique.protocols.transcript import read_answer

REJECTED, FAILED = 400, 500

MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError)
"""What reading JSON of an unexpected shape raises."""

_STREAM = re.compile(r"(?:(?::|event:).*\r?\n+)*data: ?\{")
_ENVELOPES = ("{", "[", "data:", "event:", ":")


def read_exchanges(fields: Mapping[str, Any]) -> list[Interaction]:
    """Gives one interaction, or one for each of the assistant's turns in a conversation.

    The list is empty for a row that gives its query and its response as plain text.
    """
    logged = fields.get("response", fields.get("error"))
    try:
        if (request := _request_of(fields)) is None:
            return []
        match from_cell(fields.get("tools")):
            case [dict(), *_] as tools:  # Beside the messages, as in a file for fine-tuning.
                request = {"tools": tools} | request
        if logged is None and "choices" in fields:
            logged = dict(fields)
        elif logged is None and (turns := _each_turn(request)) and not has_failed(fields):
            return turns
        elif logged is None and "status" not in fields:
            raise InputError(f"there is a request, but no 'response'; the row has {listed(fields)}")
        interaction = _read(request, logged, "response" not in fields and "error" in fields)
    except InputError:
        raise
    except MISSHAPEN:
        raise InputError("the request or the response is not of a shape that a model's API uses") from None
    if not (interaction.messages or interaction.unreadable or interaction.status >= REJECTED):
        raise InputError("request: it has no messages, prompt or input")
    return [interaction]


def read_conversation(logged: Any) -> Interaction | None:
    """Returns `None` for what is not a list of messages in the shape of some API or framework."""
    with suppress(*MISSHAPEN):
        if messages := as_messages(logged):
            return PROTOCOLS[CHAT].read_request({"messages": messages})
    return None


def has_failed(fields: Mapping[str, Any]) -> bool:
    return str(fields.get("status", "")).startswith(("4", "5"))


def is_envelope(value: Any) -> bool:
    """Whether a value is a model's reply, as opposed to an answer that is itself JSON."""
    return _reply_in(value) is not None


def _request_of(fields: Mapping[str, Any]) -> Json | None:
    query, response = fields.get("query"), fields.get("response")
    if _is_prose(query) and _is_prose(response):
        return None
    asked = _request_in(query)
    if query is not None:
        if not asked and not _reply_in(response):
            return None
        asked = asked or {"messages": [{"role": "user", "content": query}]}
    logged = (_request_in(fields.get(name), is_meant=True) for name in ("request", "messages"))
    return next((request for request in logged if request is not None), asked)


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and not value.startswith(_ENVELOPES)


def _each_turn(request: Json) -> list[Interaction]:
    turns = request.get("messages") or []
    places = [place for place, turn in enumerate(turns) if turn.get("role") == "assistant"]
    return [_read(request | {"messages": turns[:place]}, turns[place], False) for place in places]


def _read(request: Json, logged: Any, is_error: bool) -> Interaction:
    protocol, reply = _reply_in(logged) or (None, {})
    interaction = _protocol_of(request, protocol).read_request(request)
    if protocol:
        read_answer(protocol, reply, interaction)
    elif isinstance(logged, str | None):
        interaction.response = logged or ""
    elif not is_error:
        raise InputError("response: it holds no answer; name the field with --map response=PATH")
    first = reply[0] if isinstance(reply, list) else reply
    match first:
        case {"choices": [{"message": {"content": [_, *_] as parts}}]} if not interaction.called_tools:
            interaction.has_text = any(part != NOT_TEXT for part in parts)
    interaction.model = _text(request.get("model") or first.get("model"))
    interaction.id = _text(first.get("id"))
    created = first.get("created")
    interaction.timestamp = created if isinstance(created, int | float) else None
    if first.get("error") or is_error:
        interaction.status = _status(from_cell(logged), first.get("error", logged))
    return interaction


def _status(envelope: Any, error: Any) -> int:
    match envelope, error:
        case ({"status_code": int(status)}, _) | (_, {"code": int(status)}) if status >= REJECTED:
            return status
        case _, {"type": "invalid_request_error"}:
            return REJECTED
    return FAILED


def _unwrapped(value: Any) -> Any:
    """Batch files and HTTP logs keep the JSON under `body`."""
    value = from_cell(value)
    return from_cell(value["body"]) if isinstance(value, dict) and "body" in value else value


def _request_in(logged: Any, is_meant: bool = False) -> Json | None:
    """Unless the column is meant for a request, only messages make a value into one."""
    value = _unwrapped(logged)
    if isinstance(value, dict) and (messages := as_messages(value.get("messages") or value.get("contents"))):
        return value | {"messages": messages}
    if messages := as_messages(value):
        return {"messages": messages}
    if is_meant and isinstance(value, dict | list):
        return {"messages": value} if isinstance(value, list) else value
    return None


def _protocol_of(request: Json, of_reply: ApiProtocol | None) -> ApiProtocol:
    fitting = [protocol for protocol in PROTOCOLS.values() if request.get(protocol.input_field) is not None]
    if of_reply in fitting and "system" not in request:
        return of_reply
    if "messages" in request and "system" in request:
        return PROTOCOLS["/v1/messages"]
    return fitting[0] if fitting else PROTOCOLS["/v1/responses"]


def _reply_in(logged: Any) -> tuple[ApiProtocol, Json | list[Json]] | None:
    """Finds a whole reply or the events of a stream, with their protocol."""
    reply = _unwrapped(logged)
    if isinstance(reply, str) and _STREAM.match(reply):
        lines = (line.removeprefix("data:").strip() for line in reply.split("\n") if line.startswith("data:"))
        reply = [codec.decode(line.encode()) for line in lines if line != "[DONE]"]
    elif bare := _from_items(reply):
        return bare
    elif isinstance(reply, list) and len(reply) == 1 and not _is_delta(reply[0]):
        reply = reply[0]
    first = reply[0] if isinstance(reply, list) and reply else reply
    if not isinstance(first, dict):
        return None
    if protocol := next((each for each in PROTOCOLS.values() if each.is_reply(first)), None):
        return protocol, reply
    match reply:
        case {"error": {"message": _}}:
            return PROTOCOLS[CHAT], reply
        case {"error": str()} if not isinstance(logged, str):
            return PROTOCOLS[CHAT], reply
    return _from_messages(reply)


def _is_delta(event: Any) -> bool:
    match event:
        case {"choices": [{"delta": _}, *_]}:
            return True
    return False


def _from_items(logged: Any) -> tuple[ApiProtocol, Json] | None:
    """Tools often keep only a response's `output`, or a message's `content`."""
    items = logged if isinstance(logged, list) else [logged]
    if any(map(_is_output_item, items)) and all(isinstance(it, dict) and "type" in it for it in items):
        return PROTOCOLS["/v1/responses"], {"output": items}
    if logged is items and items and all(map(_is_content_block, items)):
        return PROTOCOLS["/v1/messages"], {"content": items}
    return None


def _is_output_item(item: Any) -> bool:
    match item:
        case {"type": "message", "content": [{"type": "output_text" | "refusal"}, *_]}:
            return True
        case {"type": "reasoning", "summary": list()}:
            return True
        case {"type": str(kind), "call_id": str()}:
            return kind.endswith("_call")
    return False


def _is_content_block(block: Any) -> bool:
    match block:
        case {"type": "text", "text": str()} | {"type": "thinking", "thinking": str()}:
            return True
        case {"type": "tool_use", "input": _} | {"type": "redacted_thinking"}:
            return True
    return False


def _from_messages(logged: Any) -> tuple[ApiProtocol, Json] | None:
    """Tools often keep only the assistant's message, a choice, or their framework's wrapping of one."""
    match logged:
        case {"generations": [[*each]]} | {"generations": [*each]}:
            each = [*map(_generation, each)]
        case {"candidates": [*each]} | [*each]:
            pass
        case {"output": {"message": message}, "stopReason": reason}:  # Bedrock's Converse API
            each = [{"message": message, "finish_reason": reason}]
        case {"messages": [*_, last]}:
            each = [last]
        case _:
            each = [logged]
    choices = []
    for choice in each:
        inner = [choice.get(key) for key in ("message", "content")] if isinstance(choice, dict) else []
        messages = next(
            filter(None, (as_messages(it) for it in (choice, *inner) if isinstance(it, dict))), None
        )
        if not messages or messages[-1]["role"] != "assistant":
            return None
        reason = choice.get("finish_reason") or choice.get("finishReason")
        choices.append({"message": messages[-1], "finish_reason": reason})
    match choices:
        case [{"message": {"content": [*blocks]}}] if any(
            block.get("type") == "tool_use" for block in blocks
        ):
            return PROTOCOLS["/v1/messages"], {"content": blocks}
    return (PROTOCOLS[CHAT], {"choices": choices}) if choices else None


def _generation(logged: Any) -> Any:
    """LangChain gives a message only for a chat model."""
    match logged:
        case {"text": str(text), "generation_info": info} if "message" not in logged:
            return {"role": "assistant", "content": text, "finish_reason": (info or {}).get("finish_reason")}
    return logged


def _text(value: Any) -> str | None:
    return str(value) if value else None
