"""Spans that follow OpenInference, as Phoenix and its instrumentations write them."""

from collections.abc import Iterator
from typing import Any

from pratique.api.logs.exchanges import is_envelope
from pratique.api.logs.formats import Fields, Format, exchange
from pratique.api.logs.formats.opentelemetry import read_span
from pratique.api.logs.messages import tool_call
from pratique.api.logs.spans import NOT_A_CALL, Span, spans_in
from pratique.files import from_cell
from pratique.protocols.codec import Json

_HIDDEN = "__REDACTED__"


class OpenInference(Format):
    name = "OpenInference spans"
    columns = ("span_kind", "context.span_id")

    def recognises(self, row: Fields) -> bool:
        return any(span.get("openinference", "llm.input_messages") for span in spans_in(row))

    def translate(self, row: Fields) -> Iterator[Json | str]:
        for span in spans_in(row):
            kind = span.get("openinference.span.kind")
            is_own = kind in ("LLM", None) and span.get("llm", *(("output.value",) if kind else ()))
            yield _call(span) if is_own and not span.get("gen_ai.input") else read_span(span) or NOT_A_CALL


def _call(span: Span) -> Json:
    asked = _messages(span.get("llm.input_messages")) or _prompt(span) or span.get("input.value")
    whole = span.get("output.value")  # A whole reply also holds reasoning and refusals.
    answered = whole if is_envelope(whole) else _choices(span) or whole
    asked, answered = (None if _HIDDEN in str(each) else each for each in (asked, answered))
    params = Fields(span.get("llm.invocation_parameters")).written
    return {
        **exchange(asked, answered or ("" if "status" in span.columns else None)),
        **span.columns,
        "model": span.get("llm.request.model_name") or params.get("model") or span.get("llm.model_name"),
        "caller": span.get("user.id"),
        "session": span.get("session.id"),
        "params": params,
        "finish_reason": span.get("llm.finish_reason"),
        "input_tokens": span.get("llm.token_count.prompt"),
        "output_tokens": span.get("llm.token_count.completion"),
    }


def _prompt(span: Span) -> Any:
    match span.get("llm.prompts"):
        case [str(text)] | [{"prompt": {"text": text}}]:
            return text
    return None


def _choices(span: Span) -> list[Json]:
    texts = (each["completion"]["text"] for each in span.get("llm.choices") or ())
    return _messages(span.get("llm.output_messages")) or [
        {"role": "assistant", "content": it} for it in texts
    ]


def _messages(logged: list[Json] | None) -> list[Json]:
    """The Responses API's reasoning comes as a message of its own, which is not a turn or a choice."""
    messages = [_message(each["message"]) for each in logged or ()]
    said = [message for message in messages if message["content"] or message["tool_calls"]]
    return said or messages


def _message(fields: Json) -> Json:
    parts = [part["message_content"] for part in from_cell(fields.get("contents")) or ()]
    thoughts = [part.get("text", "") for part in parts if part.get("type") == "reasoning"]
    said = [part for part in parts if part.get("type") not in ("reasoning", "tool_use")]
    calls = [call["tool_call"] for call in fields.get("tool_calls") or ()]
    if name := fields.get("function_call_name"):
        calls.append(tool_call(name, fields.get("function_call_arguments_json")))
    return {
        "role": fields.get("role", "assistant"),
        "content": fields.get("content") or said,
        "reasoning": "".join(thoughts),
        "tool_calls": calls,
        "tool_call_id": fields.get("tool_call_id"),
        "name": fields.get("name"),
    }
