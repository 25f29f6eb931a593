"""A small picture and a short sound, to stand in for those of a stored request, which are never kept."""

import io
import math
import struct
import wave
import zlib
from base64 import b64encode
from functools import cache
from typing import Any

from msgspec.structs import replace

from pratique.protocols import CHAT
from pratique.records.answers import Exchange, Medium
from pratique.replay.requests import RESPONSES, as_made

Json = dict[str, Any]

PIXELS = 224
"""The side of the picture, which is what most vision encoders take."""
SAMPLE_RATE = 16_000


def with_media(exchange: Exchange, medium: Medium) -> Exchange:
    """Adds it to the user's last turn, as the request's own protocol takes it."""
    request = as_made(exchange)
    body, route = dict(request.body), request.route
    if route == "/api/generate":
        body["images"] = [_picture()]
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
        turns[place] = turns[place] | {"images": [_picture()]}
        return turns
    if isinstance(content, str):
        content = [{"type": "input_text" if route.startswith(RESPONSES) else "text", "text": content}]
    # It comes last, since Anthropic's API wants a turn's tool results first.
    turns[place] = turns[place] | {"content": [*content, _part(route, medium)]}
    return turns


def _part(route: str, medium: Medium) -> Json:
    if medium == "audio":
        return {"type": "input_audio", "input_audio": {"data": _sound(), "format": "wav"}}
    url = f"data:image/png;base64,{_picture()}"
    if route.startswith(RESPONSES):
        return {"type": "input_image", "image_url": url, "detail": "auto"}
    if route == CHAT:
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": _picture()}}


@cache
def _picture() -> str:
    """A red circle and a blue square on white, as a PNG in base64."""

    def colour(x: int, y: int) -> bytes:
        if math.hypot(x - 64, y - 80) < 44:
            return b"\xdc\x1e\x1e"
        return b"\x1e\x3c\xdc" if 124 <= x < 204 and 116 <= y < 196 else b"\xff\xff\xff"

    def chunk(data: bytes) -> bytes:
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    rows = b"".join(b"\0" + b"".join(colour(x, y) for x in range(PIXELS)) for y in range(PIXELS))
    chunks = b"IHDR" + struct.pack(">IIBBBBB", PIXELS, PIXELS, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows)
    return b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (*chunks, b"IEND")))).decode()


@cache
def _sound() -> str:
    """Three rising notes in a second and a half, as a WAV file in base64."""
    phases = (2 * math.pi * hertz * at / SAMPLE_RATE for hertz in (262, 330, 392) for at in range(8000))
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        sound.writeframes(b"".join(struct.pack("h", round(8000 * math.sin(each))) for each in phases))
    return b64encode(file.getvalue()).decode()
