"""Rewrites messages as frameworks and tracing tools spell them into a chat completion's."""

from typing import Any

import msgspec

from pratique.errors import InputError
from pratique.files import from_cell
from pratique.protocols.codec import Json

_ROLES = {
    **dict.fromkeys(("user", "human", "humanmessage", "prompter"), "user"),
    **dict.fromkeys(("assistant", "ai", "aimessage", "aimessagechunk", "model", "bot"), "assistant"),
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard"), "assistant"),
    **dict.fromkeys(("system", "developer", "systemmessage"), "system"),
    **dict.fromkeys(("tool", "function", "toolmessage", "observation", "function_response"), "tool"),
}
_CONTENT = ("content", "value", "text", "parts", "blocks", "tool_calls")
_BEDROCK_BLOCKS = frozenset(("toolUse", "toolResult", "reasoningContent"))

NOT_TEXT = {"type": "file"}
"""Stands for an image, a sound or any other part that cannot be read."""


def as_messages(value: Any) -> list[Json] | None:
    """Returns `None` for anything but a message, or a list that begins with one."""
    value = from_cell(value)
    items = value if isinstance(value, list) else [value]
    if len(items) == 1 and isinstance(items[0], list):  # LangChain logs a batch of one conversation.
        items = items[0]
    if not items or not all(isinstance(item, dict) for item in items) or not _begins_conversation(items[0]):
        return None
    return [message for item in items for message in _rewritten(_unwrapped(item))]


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def tool_call(name: Any, arguments: Any, id: Any = None) -> Json:
    return {"id": id, "type": "function", "function": {"name": name, "arguments": as_text(arguments or {})}}


def _begins_conversation(item: Json) -> bool:
    """A request to the Responses API may begin with the result of a call that the server remembers."""
    return bool(_role(_unwrapped(item))) or (item.get("type") == "function_call_output" and "call_id" in item)


def _unwrapped(item: Json) -> Json:
    """LangChain keeps a message's fields under `kwargs` or `data`."""
    match item:
        case {"lc": _, "id": [*_, kind], "kwargs": dict(fields)} | {"type": str(kind), "data": dict(fields)}:
            return fields | {"type": kind}
    return item


def _role(item: Json) -> str | None:
    named = item.get("role") or item.get("from") or item.get("type")
    if item.keys() == {"parts"}:  # Gemini's requests need name no role.
        return "user"
    return _ROLES.get(str(named).strip().lower()) if any(key in item for key in _CONTENT) else None


def _rewritten(item: Json) -> list[Json]:
    role = _role(item)
    if item.get("from") == "function_call":
        call = from_cell(item["value"])
        return [{"role": "assistant", "tool_calls": [tool_call(call["name"], call.get("arguments"))]}]
    if role is None and "value" in item:
        raise InputError("a turn's `from` is none of human, gpt, system and observation, or their synonyms")
    if role is None:
        return [item]
    if (parts := _parts_of(item)) is not None:
        return _from_parts(role, parts, item.get("finish_reason"))
    message = item | {"role": role, "content": item.get("content", item.get("value", item.get("text")))}
    if calls := item.get("tool_calls") or (item.get("additional_kwargs") or {}).get("tool_calls"):
        message["tool_calls"] = [_call(call) for call in from_cell(calls)]
    if "role" not in item:  # The rest is the framework's own bookkeeping, and not the model's text.
        optional = (key for key in ("tool_calls", "tool_call_id", "name") if message.get(key) is not None)
        message = {key: message[key] for key in ("role", "content", *optional)}
    return [message]


def _call(call: Json) -> Json:
    if "function" in call or "custom" in call:
        return call
    return tool_call(call.get("name"), call.get("args") or call.get("arguments"), call.get("id"))


def _parts_of(message: Json) -> Any:
    if not (content := message.get("content")):
        return message.get("parts", message.get("blocks"))
    blocks = (block for block in content if isinstance(block, dict)) if isinstance(content, list) else ()
    return content if any(block.keys() & _BEDROCK_BLOCKS for block in blocks) else None


def _from_parts(role: str, parts: list[Any], finish_reason: Any) -> list[Json]:
    """OpenTelemetry, Gemini, Bedrock and LlamaIndex put text, reasoning, calls and results in one list."""
    content: list[Any] = []
    thoughts, calls, results = [], [], []
    for part in parts:
        match part:
            case (
                {"type": "reasoning" | "thinking", "content": text}
                | {"block_type": "thinking", "content": text}
                | {"thought": True, "text": text}
                | {"reasoningContent": {"reasoningText": {"text": text}}}
            ):
                thoughts.append(text or "")
            case {"type": "refusal", "content": text}:
                content.append({"type": "refusal", "refusal": text})
            case {"type": "text", "content": text} | {"text": text} | str(text):
                content.append({"type": "text", "text": text})
            case ({"type": "tool_call"} as call) | {"functionCall": call} | {"function_call": call}:
                calls.append(_call(call))
            case {"toolUse": call}:
                calls.append(tool_call(call.get("name"), call.get("input"), call.get("toolUseId")))
            case {"block_type": "tool_call", "tool_name": name}:
                calls.append(tool_call(name, part.get("tool_kwargs"), part.get("tool_call_id")))
            case {"toolResult": result}:
                text = "\n".join(as_text(it.get("text", it.get("json", ""))) for it in result["content"])
                results.append({"role": "tool", "content": text, "tool_call_id": result.get("toolUseId")})
            case ({"type": "tool_call_response"} as result) | {"functionResponse": result}:
                text = as_text(result.get("response", result.get("result")))
                named = {"tool_call_id": result.get("id"), "name": result.get("name")}
                results.append({"role": "tool", "content": text} | named)
            case _:
                content.append(NOT_TEXT)
    message: Json = {"role": role, "content": content, "reasoning": "".join(thoughts), "tool_calls": calls}
    message["finish_reason"] = finish_reason
    return [*results, message] if content or calls or not results else results
