"""Spans that follow OpenTelemetry's GenAI conventions, present or earlier."""

import re
from collections.abc import Iterator
from typing import Any

from pratique.api.logs.formats import Fields, Format, exchange
from pratique.api.logs.messages import as_messages
from pratique.api.logs.spans import NOT_A_CALL, Span, spans_in
from pratique.files import from_cell
from pratique.protocols.codec import Json

CHOICE = "gen_ai.choice"

_OPERATION = re.compile("chat|completion|generate_(?:content|text)|responses|messages")
"""Tracers add to the conventions' names, as with `acompletion` and `chat.completions`."""
_BLOCKS = {"text", "image", "image_url", "source", "tool_use_id", "input", "toolUse", "toolResult"}
_MODEL = ("gen_ai.request.model", "gen_ai.response.model")


class OpenTelemetry(Format):
    name = "OpenTelemetry GenAI spans"
    columns = ("resourceSpans", "attributes", "processes")

    def recognises(self, row: Fields) -> bool:
        return any(not span.get("openinference") for span in spans_in(row)) and not any(
            span.get("llm.input_messages") for span in spans_in(row)
        )

    def translate(self, row: Fields) -> Iterator[Json | str]:
        return (read_span(span) or NOT_A_CALL for span in spans_in(row))


def read_span(span: Span) -> Json | None:
    operation = span.get("gen_ai.operation.name", "llm.request.type") or (span.get(*_MODEL) and "chat")
    if not _OPERATION.search(str(operation)):
        return None
    asked, answered = _from_events(span)
    asked = _listed(span.get("gen_ai.input.messages", "gen_ai.prompt") or asked, "user")
    answered = _listed(span.get("gen_ai.output.messages", "gen_ai.completion") or answered, "assistant")
    if not asked and (said := as_messages(answered)) and not has_text(said):
        answered = None  # With the capture of content turned off, a finish reason is still there.
    if (system := span.get("gen_ai.system_instructions")) and (turns := as_messages(asked)):
        asked = [{"role": "system", "parts": system if isinstance(system, list) else [system]}, *turns]
    error = str(span.get("error.type") or "")
    status = error if error.isdecimal() else 500 if error else span.columns.get("status")
    reasons = span.get("gen_ai.response.finish_reasons")
    return {
        **exchange(asked, answered or ("" if status else None)),
        **span.columns,
        "status": status,
        "model": span.get(*_MODEL),
        "response_id": span.get("gen_ai.response.id"),
        "finish_reason": reasons[0] if isinstance(reasons, list) and reasons else None,
        "caller": span.get("user.id", "enduser.id", "llm.user"),
        "session": span.get("gen_ai.conversation.id", "session.id"),
        "input_tokens": span.get("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
        "output_tokens": span.get("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
    }


def _listed(logged: Any, role: str) -> Any:
    """Before the conventions gave messages a schema, tracers left out roles and wrote blocks as JSON."""
    if not isinstance(logged, list):
        return logged
    messages = []
    for item in logged:
        match item:
            case {"role": "thinking"}:
                continue
            case {"role": _, "content": str(text)} if role == "user":
                messages.append(item | {"content": _blocks_in(text) or text})
            case {"role": _} | {"content": _} | {"finish_reason": _}:
                messages.append({"role": role, "content": None} | item)
            case {"user": str(text)} | str(text):
                messages.append({"role": role, "content": text})
            case _:
                return logged
    return messages


def _blocks_in(text: str) -> list[Json] | None:
    blocks = from_cell(text)
    is_list = isinstance(blocks, list) and all(isinstance(block, dict) for block in blocks)
    are_blocks = is_list and all(it.keys() & _BLOCKS and ("type" in it or len(it) == 1) for it in blocks)
    return blocks if are_blocks else None


def _from_events(span: Span) -> tuple[Any, Any]:
    """Earlier versions of the conventions put the text in the span's events."""
    asked, answered = [], []
    named: Json = {}
    for name, fields in span.events:
        named |= fields
        if name == CHOICE:
            answered.append(message_of(name, fields))
        elif is_message(name):
            asked.append(message_of(name, fields))
    return (
        asked if has_text(asked) else named.get("gen_ai.input.messages") or named.get("gen_ai.prompt"),
        answered
        if has_text(answered)
        else named.get("gen_ai.output.messages") or named.get("gen_ai.completion"),
    )


def is_message(event: str) -> bool:
    return event.startswith("gen_ai.") and event.endswith(".message")


def message_of(event: str, fields: Json) -> Json:
    """For an event that holds one message of a prompt, or one choice."""
    fields = Fields(fields.get("gen_ai.event.content")).written or fields  # Azure's SDKs
    given = from_cell(fields.get("message")) or fields if event == CHOICE else fields
    given = given if isinstance(given, dict) else {"content": given}
    content = given.get("content")
    if isinstance(content, dict) and "type" in content:  # Traceloop gives a stream's one block bare.
        content = [{"type": "text", "text": content["content"]} if "content" in content else content]
    message = {
        "role": "assistant" if event == CHOICE else event.split(".")[1],
        "content": content,
        "tool_calls": from_cell(given.get("tool_calls") or fields.get("tool_calls")),
        "tool_call_id": given.get("id"),
        "finish_reason": fields.get("finish_reason"),
    }
    return {name: value for name, value in message.items() if value is not None or name == "content"}


def has_text(messages: list[Json]) -> bool:
    """With the capture of content turned off, the events still come, with only roles and names."""
    calls = (call for message in messages for call in message.get("tool_calls") or ())
    has_arguments = any("arguments" in call.get("function", call) for call in calls)
    return has_arguments or any(message["content"] is not None for message in messages)
