"""A small picture and a short sound, to stand in for those of a stored request, which are never kept."""

from base64 import b64encode
from functools import cache
from importlib.resources import files
from typing import Any

from msgspec.structs import replace

from pratique.protocols import CHAT
from pratique.records.answers import Exchange, Medium
from pratique.replay.requests import RESPONSES, as_made

Json = dict[str, Any]


def with_media(exchange: Exchange, medium: Medium) -> Exchange:
    """Adds it to the user's last turn, as the request's own protocol takes it."""
    request = as_made(exchange)
    body, route = dict(request.body), request.route
    if route == "/api/generate":
        body["images"] = [_sample("png")]
    else:
        key = "input" if route.startswith(RESPONSES) else "messages"
        body[key] = _with_part(body.get(key) or [], route, medium)
    return replace(exchange, request=replace(request, body=body))


def _with_part(given: str | list[Json], route: str, medium: Medium) -> list[Json]:
    turns: list[Json] = [{"role": "user", "content": given}] if isinstance(given, str) else list(given)
    if not any(turn.get("role") == "user" for turn in turns):
        turns.append({"role": "user"})
    place = max(index for index, turn in enumerate(turns) if turn.get("role") == "user")
    content = turns[place].get("content") or []
    if route == "/api/chat":
        turns[place] = turns[place] | {"images": [_sample("png")]}
        return turns
    if isinstance(content, str):
        content = [{"type": "input_text" if route.startswith(RESPONSES) else "text", "text": content}]
    # It comes last, since Anthropic's API wants a turn's tool results first.
    turns[place] = turns[place] | {"content": [*content, _part(route, medium)]}
    return turns


def _part(route: str, medium: Medium) -> Json:
    if medium == "audio":
        return {"type": "input_audio", "input_audio": {"data": _sample("wav"), "format": "wav"}}
    url = f"data:image/png;base64,{_sample('png')}"
    if route.startswith(RESPONSES):
        return {"type": "input_image", "image_url": url, "detail": "auto"}
    if route == CHAT:
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": _sample("png")}}


@cache
def _sample(kind: str) -> str:
    return b64encode(files(__package__).joinpath(f"sample.{kind}").read_bytes()).decode()
