"""What every API protocol provides, and how the texts in a reply are found."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from math import isfinite
from typing import Any, ClassVar, Literal

import msgspec
from msgspec import Struct

from pratique.interaction import Interaction
from pratique.protocols.codec import Json as Json

Role = Literal["answer", "choice", "reasoning", "arguments", "aside"]
"""The main text, that of a further choice, reasoning, a tool call's JSON, or anything else."""

# Text is found by leaving out what is known not to be text, so that a server's own fields are checked too.
_LABELS = {"role", "type", "object", "status", "model", "format", "finish_reason", "stop_reason", "phase"}
_IDENTIFIERS = {"id", "item_id", "call_id", "tool_use_id", "file_id", "container_id"}
_OPAQUE = {"data", "signature", "thought_signature", "encrypted_content", "encrypted_index", "obfuscation"}
_IMAGES = {"result", "partial_image_b64"}
ECHOES = frozenset(
    {"logprobs", "prompt_logprobs", "token_ids", "completion_probabilities", "output_messages", "__verbose"}
)
"""Fields that repeat the text in another form."""
_FILTER_RESULTS = {"content_filter_result", "content_filter_results", "prompt_filter_results"}
_NOT_TEXT = frozenset(_FILTER_RESULTS | _LABELS | _IDENTIFIERS | _OPAQUE | _IMAGES | ECHOES)
_ARGUMENTS = frozenset({"arguments", "input", "partial_json", "action", "operation"})
_REASONING = frozenset({"reasoning", "reasoning_content", "reasoning_details", "thinking"})
_FINISH_REASONS = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("tool_calls", "tool_call", "tool_use", "function_call", "pause_turn"), "tool_calls"),
    **dict.fromkeys(("refusal", "content_filter", "content_filtered", "safety"), "refusal"),
    **dict.fromkeys(("abort", "error", "failed", "cancelled"), "failed"),
}
BROKE_OFF = 502


class Slot(Struct, gc=False):
    """A place in a reply where the model wrote. Slots with one `lane` and `path` continue one text."""

    holder: Any
    key: str | int
    lane: Hashable
    """The choice, output item or content block."""
    path: tuple[Hashable, ...]
    role: Role
    is_whole: bool = False
    """No later event continues this text, though earlier ones may have sent it in pieces."""
    call: Hashable = None
    """Tells the tool calls of the first choice apart, in a slot that holds a name or arguments."""

    def read(self) -> str:
        value = self.holder[self.key]
        return value if isinstance(value, str) else msgspec.json.encode(value).decode()

    def write(self, text: str) -> None:
        if isinstance(self.holder[self.key], str):
            self.holder[self.key] = text
        elif text != self.read():
            self.holder[self.key] = msgspec.json.decode(text)


class Part(Struct):
    """What a whole reply, or one event of a stream, holds."""

    slots: list[Slot] = []
    closes: list[Hashable] = []
    """Lanes in which nothing more will be written."""
    finishes: list[Hashable] = []
    """Choices that are said to be over. Some servers say that in every event."""
    ends: bool = False
    """The client will take this as the end of the answer."""
    has_tokens: bool = False


class Extras(Struct, frozen=True):
    """What the sidecar asked the server for, and the client did not."""

    usage: bool = False
    logprobs: bool = False


class ApiProtocol(ABC):
    """Reading methods note the server's token counts and stop reason on the interaction as they go."""

    route: ClassVar[str]
    input_field: ClassVar[str]
    """The field of a request that holds its prompt."""
    echoes: ClassVar[frozenset[str]] = ECHOES
    stream_type: ClassVar[str] = "text/event-stream"

    @abstractmethod
    def is_reply(self, fields: Json) -> bool:
        """Whether a logged object is one of its replies, or a stream's first event.

        An answer may itself be JSON, so the name of one key is not enough to tell.
        """

    @abstractmethod
    def read_request(self, body: Json) -> Interaction: ...

    @abstractmethod
    def read_whole(self, reply: Json, interaction: Interaction) -> Part: ...

    @abstractmethod
    def read_event(self, event: Json, interaction: Interaction) -> Part: ...

    def add_extras(self, body: Json, logprobs: bool) -> Extras | None:
        return None

    def remove_extras(self, reply: Json, extras: Extras) -> bool | None:
        """Whether that changed the reply or event; `None` if it is all extra, and must not be sent."""
        return False


def slots_in(
    node: Json | list[Any], lane: Hashable, role: Role = "aside", path: tuple[Hashable, ...] = ()
) -> Iterator[Slot]:
    """Finds every text under `node`."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if not value or key in _NOT_TEXT:
            continue
        inner: Role = "reasoning" if key in _REASONING else role
        if key in _ARGUMENTS:
            yield Slot(node, key, lane, (*path, key), "arguments")
        elif isinstance(value, str):
            yield Slot(node, key, lane, (*path, key), inner, is_whole=key == "name")
        elif isinstance(value, dict):
            # A streamed list holds only the items that changed, and each says where it belongs.
            yield from slots_in(value, lane, inner, (*path, value.get("index", key)))
        elif isinstance(value, list):
            yield from slots_in(value, lane, inner, (*path, key))


def whole(slots: Iterable[Slot]) -> list[Slot]:
    """Marks texts that do not continue a stream's deltas."""
    slots = list(slots)
    for slot in slots:
        slot.is_whole = True
    return slots


def note_finish(reason: Any, interaction: Interaction) -> None:
    """Takes a finish reason in any server's words. A refusal or a failure is never taken back."""
    if interaction.finish_reason not in ("refusal", "failed"):
        interaction.finish_reason = finish = _FINISH_REASONS.get(str(reason).lower(), "stop")
        interaction.truncated = finish == "length"
        interaction.called_tools |= finish == "tool_calls"
        if finish == "failed" and interaction.status < 400:
            interaction.status = BROKE_OFF


def note_error(fields: Json, interaction: Interaction) -> None:
    """Notes a failure that comes after a good status line, in an event or a whole reply."""
    if fields.get("error") or fields.get("type") == "error":
        interaction.finish_reason, interaction.status = "failed", 500


def remove_echoes(node: Any, keys: frozenset[str]) -> None:
    """Empties the fields from which a redacted value could still be read."""
    if isinstance(node, list):
        for item in node:
            remove_echoes(item, keys)
    elif isinstance(node, dict):
        for key, value in node.items():
            # Some servers repeat the whole message so far beside each delta.
            if key in keys or (key == "message" and "delta" in node):
                node[key] = [] if isinstance(value, list) else None
            elif key not in _ARGUMENTS:
                remove_echoes(value, keys)


def count(usage: Json, *keys: str) -> int | None:
    """The sum of those of the counts that the server gave."""
    counts = [usage[key] for key in keys if isinstance(usage.get(key), int) and usage[key] >= 0]
    return sum(counts) if counts else None


def note_logprobs(values: list[Any], interaction: Interaction) -> None:
    interaction.token_logprobs += [
        value for value in values if isinstance(value, int | float) and isfinite(value)
    ]
