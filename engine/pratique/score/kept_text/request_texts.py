"""Finds and rewrites the texts in a request's JSON, so that it can be stored masked and refilled later."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from pratique.records.answers import Medium

MOST_DEPTH = 64
SHORTEST_PERSONAL_NUMBER = 1_000_000
LONGEST_LABEL = 40

_PROSE = frozenset({"content", "text", "prompt", "input", "instructions", "system", "output"})
_MEDIUM_OF: dict[str, Medium] = {
    **dict.fromkeys(("image", "image_url", "input_image"), "image"),
    **dict.fromkeys(("input_audio", "audio_url"), "audio"),
}
_MEDIA = frozenset({*_MEDIUM_OF, "image_embeds", "video_url", "file", "input_file"})
_FILE_SOURCES = ("base64", "url", "file")


class TooDeep(ValueError):
    """The JSON is nested further than a ledger should have to read."""


def rewritten(node: Any, change: Callable[[str], str], key: str = "", depth: int = 0) -> Any:
    """Passes every string, key and long number through `change`. A number that it changes becomes a string.

    A value is passed as `key: value`, since its key may be all that marks it as a phone number or a secret.
    """
    if depth > MOST_DEPTH:
        raise TooDeep
    if isinstance(node, dict):
        return {
            name if _is_word(name) else change(name): rewritten(value, change, name, depth + 1)
            for name, value in node.items()
        }
    if isinstance(node, list):
        return [rewritten(item, change, key, depth + 1) for item in node]
    if isinstance(node, str):
        return _arguments(node, change, depth) if key == "arguments" else _labelled(node, change, key)
    if isinstance(node, int | float) and abs(node) >= SHORTEST_PERSONAL_NUMBER:
        changed = _labelled(str(node), change, key)
        return node if changed == str(node) else changed
    return node


def without_media(node: Any, depth: int = 0) -> Any:
    """Leaves out images, audio and files, which cannot be masked."""
    if depth > MOST_DEPTH:
        raise TooDeep
    if isinstance(node, dict):
        return {
            key: without_media(value, depth + 1)
            for key, value in node.items()
            if key != "images" or not value
        }
    if isinstance(node, list):
        return [without_media(item, depth + 1) for item in node if not _is_media(item)]
    return node


def media_in(node: Any, depth: int = 0) -> set[Medium]:
    """Whether a conversation holds images or audio, in any protocol's shape."""
    if depth > MOST_DEPTH or not isinstance(node, dict | list):
        return set()
    if isinstance(node, list):
        return {medium for item in node for medium in media_in(item, depth + 1)}
    if medium := "image" if node.get("images") else _MEDIUM_OF.get(str(node.get("type"))):
        return {medium}
    return media_in([node.get(key) for key in ("messages", "input", "content", "output")], depth + 1)


def _arguments(text: str, change: Callable[[str], str], depth: int) -> str:
    """A tool call's arguments are JSON within a string, and servers reject them unless they still parse."""
    with suppress(msgspec.MsgspecError, RecursionError):
        arguments = msgspec.json.decode(text)
        changed = rewritten(arguments, change, depth=depth + 1)
        encoded = msgspec.json.encode(changed).decode()
        # The spelling is kept where nothing is hidden, unless it holds more than was read: a repeated key.
        return text if changed == arguments and change(text) == text else encoded
    return change(text)


def _labelled(text: str, change: Callable[[str], str], key: str) -> str:
    if key in _PROSE or not _is_word(key):
        return change(text)
    return change(f"{key}: {text}").removeprefix(f"{key}: ")


def _is_word(key: str) -> bool:
    return len(key) <= LONGEST_LABEL and key.replace("_", "").isalpha()


def _is_media(part: Any) -> bool:
    if not isinstance(part, dict) or not isinstance(kind := part.get("type"), str):
        return False
    source = part.get("source")
    return kind in _MEDIA or (isinstance(source, dict) and source.get("type") in _FILE_SOURCES)
