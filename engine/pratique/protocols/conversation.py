"""Reads what was asked, from the content parts that the protocols share."""

from typing import Any

import msgspec

from pratique.interaction import ApiRequest, Interaction, Message, Tool
from pratique.protocols.base import Json

_ROLES = {"developer": "system", "function": "tool"}
_TOOL_ROLES = ("tool", "function")
_TEXT_KEYS = ("text", "thinking", "refusal")
_TOOL_CALLS = ("tool_use", "server_tool_use", "function_call", "custom_tool_call")
_TOOL_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")
_PARAMS = ("model", "temperature", "top_p", "seed", "stop", "max_tokens", "max_completion_tokens")


class Conversation:
    def __init__(self, route: str, body: Json) -> None:
        self._request = ApiRequest(route, body)
        self._tool_names: dict[Any, str | None] = {}
        self._after_turn: list[Message] = []
        self.uses_server_tools = False
        self.messages: list[Message] = []
        self.passages: list[str] = []
        self.unreadable = False

    def add(self, role: str, content: Any, tool: str | None = None) -> None:
        """`content` is a string or a list of parts. A tool's call or result becomes a message of its own."""
        if not isinstance(content, str):
            content = "\n".join(filter(None, map(self._read_part, _listed(content))))
        if content:
            self.messages.append(Message(_ROLES.get(role, role), content, tool))
        if self._after_turn:
            self.messages += self._after_turn
            self._after_turn.clear()

    def add_turns(self, turns: list[Json]) -> None:
        for turn in turns:
            if "role" in turn:
                role = str(turn["role"])
                self.add(role, turn.get("content"), self._source(turn) if role in _TOOL_ROLES else None)
                for call in turn.get("tool_calls") or ():
                    self.messages.append(self._call(call.get("function") or call.get("custom") or {}, call))
            elif turn.get("type") == "reasoning":
                self.add("assistant", turn.get("content") or turn.get("summary"))
            else:
                self.add("assistant", turn)

    def interaction(self, body: Json, response_format: Json | None = None) -> Interaction:
        """Builds the interaction. Its `params` have a chat completion's names in every protocol."""
        if documents := body.get("documents"):
            self.passages += filter(None, map(_document_text, _listed(documents)))
        params = {key: body[key] for key in _PARAMS if key in body and body[key] is not None}
        if response_format and response_format.get("type") in ("json_object", "json_schema"):
            params["response_format"] = response_format
        caller = body.get("safety_identifier") or body.get("user")
        return Interaction(
            query=next((turn.content for turn in reversed(self.messages) if turn.role == "user"), ""),
            response="",
            messages=self.messages,
            context=self.passages,
            unreadable=self.unreadable or self.uses_server_tools,
            request=self._request,
            tools=[*map(_tool, body.get("tools") or body.get("functions") or ())],
            uses_server_tools=self.uses_server_tools,
            caller=str(caller) if caller else None,
            params=params,
        )

    def _call(self, function: Json, call: Json) -> Message:
        name = self._tool_names[call.get("call_id") or call.get("id")] = _name(function.get("name"))
        arguments = function.get("arguments") or function.get("input") or {}
        text = arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
        return Message("assistant", text, name)

    def _source(self, result: Json) -> str | None:
        """The name of the tool that gave this result."""
        call = result.get("tool_call_id") or result.get("tool_use_id") or result.get("call_id")
        return _name(result.get("name") or result.get("tool_name")) or self._tool_names.get(call)

    def _read_part(self, part: Any) -> str | None:
        if part is None or isinstance(part, str):
            return part
        fields = part if isinstance(part, dict) else {}
        kind = fields.get("type")
        if kind in _TOOL_RESULTS:
            self.add("tool", fields.get("content") or fields.get("output"), self._source(fields))
        elif kind in _TOOL_CALLS:
            self._after_turn.append(self._call(fields, fields))
        elif kind in ("document", "search_result") and (passage := _document_text(fields)):
            self.passages.append(passage)
        else:
            for key in _TEXT_KEYS:
                if isinstance(text := fields.get(key), str):
                    return text
            self.unreadable = True
        return None


def as_response_format(format: Json | None) -> Json | None:
    """A format that holds its schema directly, as a chat completion would ask for it."""
    if format and format.get("type") == "json_schema":
        schema = {"name": format.get("name", "answer"), "schema": format.get("schema")}
        return {"type": "json_schema", "json_schema": schema}
    return format


def _tool(declared: Json) -> Tool:
    tool = declared.get("function") or declared.get("custom") or declared
    schema = tool.get("parameters") or tool.get("input_schema")
    name, description = str(tool.get("name") or tool.get("type")), str(tool.get("description") or "")
    return Tool(name, description, schema if isinstance(schema, dict) else None)


def _name(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _document_text(document: Any) -> str:
    if isinstance(document, list):
        return "\n".join(map(_document_text, document))
    if not isinstance(document, dict):
        return document if isinstance(document, str) else ""
    if document.get("type") == "base64":
        return ""
    keys = ("text", "content", "snippet", "data", "source")
    return _document_text(next(filter(None, map(document.get, keys)), None))
