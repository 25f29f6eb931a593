"""Spans that follow OpenTelemetry's GenAI conventions, present or earlier."""

from collections.abc import Iterator
from typing import Any

from pratique.api.logs.formats import Fields, Format, exchange
from pratique.api.logs.messages import as_messages
from pratique.api.logs.spans import NOT_A_CALL, Span, spans_in
from pratique.files import from_cell
from pratique.protocols.codec import Json

CHOICE = "gen_ai.choice"

_OPERATIONS = ("chat", "text_completion", "completion", "generate_content")
_MODEL = ("gen_ai.request.model", "gen_ai.response.model")


class OpenTelemetry(Format):
    name = "OpenTelemetry GenAI spans"
    columns = ("resourceSpans", "attributes")

    def recognises(self, row: Fields) -> bool:
        return any(not span.get("openinference") for span in spans_in(row)) and not any(
            span.get("llm.input_messages") for span in spans_in(row)
        )

    def translate(self, row: Fields) -> Iterator[Json | str]:
        return (read_span(span) or NOT_A_CALL for span in spans_in(row))


def read_span(span: Span) -> Json | None:
    operation = span.get("gen_ai.operation.name", "llm.request.type") or (span.get(*_MODEL) and "chat")
    if operation not in _OPERATIONS:
        return None
    asked, answered = _from_events(span)
    asked = span.get("gen_ai.input.messages", "gen_ai.prompt") or asked
    answered = span.get("gen_ai.output.messages", "gen_ai.completion") or answered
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
