"""What of a request is stored and sent again, and what a replay of it must do without."""

from contextlib import suppress
from typing import Any

from pratique.interaction import ApiRequest, Interaction
from pratique.records.answers import LeftOut
from pratique.score.kept_text.request_texts import TooDeep, without_media

Json = dict[str, Any]

CALLER = "[CALLER]"
"""Stands for the caller's id in a stored request."""

_CALLER_FIELDS = ("user", "safety_identifier")
_BOOKKEEPING = ("metadata", "prompt_cache_key", "cache_salt", "request_id")
_HOW_IT_WAS_SENT = ("api_key", "api_base", "base_url", "headers", "extra_headers", "timeout")
NOT_KEPT = frozenset(_CALLER_FIELDS + _BOOKKEEPING + _HOW_IT_WAS_SENT)
"""Every other field is kept, since servers have their own."""

_CONVERSATION = ("messages", "input", "prompt", "system", "documents")
_SEARCHES = ("web_search_options", "search_parameters", "enable_search", "data_sources")
_SERVER_TOOLS = (*_SEARCHES, "plugins", "mcp_servers", "container")
_STORED_INPUT = ("previous_response_id", "conversation")
_NEVER_SENT = frozenset((*_SERVER_TOOLS, *_STORED_INPUT, "background", "store"))
_ABOUT_TOOLS = ("tools", "tool_choice", "parallel_tool_calls")


def storable(body: Json) -> Json:
    """The body without what cannot be masked, and with a mask for its caller. Raises `TooDeep`."""
    kept = {key: value for key, value in _without_media(body).items() if key not in NOT_KEPT}
    return kept | _masked_caller(body)


def with_caller(body: Json, caller: str) -> Json:
    """Puts an id wherever `storable` left the caller's mask."""
    named = {key: caller for key in _CALLER_FIELDS if body.get(key) == CALLER}
    return body | named | ({"metadata": {"user_id": caller}} if "metadata" in body else {})


def without_server_tools(body: Json) -> Json:
    """The body of a request that makes the server run no tool, and read or store no conversation."""
    kept = {key: value for key, value in body.items() if key not in _NEVER_SENT}
    if _has_stored_prompt(body):
        del kept["prompt"]
    offered = kept.get("tools")
    if not isinstance(offered, list) or all(map(_is_run_by_client, offered)):
        return kept
    # The choice may name a tool that has gone, and with no tools at all it is an error.
    kept = {key: value for key, value in kept.items() if key not in _ABOUT_TOOLS}
    tools = list(filter(_is_run_by_client, offered))
    return kept | {"tools": tools} if tools else kept


def left_out(interaction: Interaction) -> list[LeftOut]:
    """The parts of a request that may have shaped its answer, and that no replay will have."""
    body = (interaction.request or ApiRequest("", interaction.params)).body
    tools = body.get("tools")
    has_server_tools = (
        interaction.uses_server_tools
        or any(body.get(name) not in (None, False, []) for name in _SERVER_TOOLS)
        or (isinstance(tools, list) and not all(map(_is_run_by_client, tools)))
    )
    has_media = interaction.unreadable and not has_server_tools and interaction.request is None
    with suppress(TooDeep):
        has_media = has_media or _without_media(body) != body
    found: dict[LeftOut, bool] = {
        "media": has_media,
        "server tools": has_server_tools,
        "stored input": any(map(body.get, _STORED_INPUT)) or _has_stored_prompt(body),
        "caller": bool(_masked_caller(body)),
    }
    return [part for part, is_there in found.items() if is_there]


def _masked_caller(body: Json) -> Json:
    masked: Json = {key: CALLER for key in _CALLER_FIELDS if body.get(key)}
    # This is where Anthropic's API names the caller. OpenAI's takes metadata only with `store`.
    if isinstance(metadata := body.get("metadata"), dict) and metadata.get("user_id") and "store" not in body:
        masked["metadata"] = {"user_id": CALLER}
    return masked


def _without_media(body: Json) -> Json:
    return {
        key: without_media(value) if key in _CONVERSATION else value
        for key, value in body.items()
        if not _cannot_be_masked(key, value)
    }


def _cannot_be_masked(key: str, value: Any) -> bool:
    """Images, embeddings and token ids may hold personal data that no scan can see."""
    while key in ("prompt", "context", "input") and isinstance(value, list) and value:
        if isinstance(value := value[0], int):
            return True
    return key in ("images", "prompt_embeds", "multi_modal_data") and bool(value)


def _has_stored_prompt(body: Json) -> bool:
    return isinstance(body.get("prompt"), dict)


def _is_run_by_client(tool: Any) -> bool:
    return isinstance(tool, dict) and tool.get("type") in ("function", "custom", None)
