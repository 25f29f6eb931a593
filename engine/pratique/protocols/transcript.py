"""Gathers all that the model wrote in one answer, from wherever its protocol put it."""

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress

import msgspec

from pratique.interaction import Interaction, ToolCall
from pratique.protocols.base import ApiProtocol, Json, Role, Slot, note_error, note_finish
from pratique.protocols.codec import mended
from pratique.protocols.json_view import JsonView
from pratique.protocols.reasoning import split_reasoning


class Transcript:
    def __init__(self) -> None:
        self._texts: dict[Hashable, tuple[Role, list[str]]] = {}
        self._whole: dict[tuple[Role, str], None] = {}
        self._names: dict[Hashable, str] = {}
        self._arguments: dict[Hashable, list[str]] = {}

    def add(self, slot: Slot) -> None:
        text = slot.read()
        if slot.call and slot.role != "arguments":
            self._names[slot.call] = text
        elif slot.is_whole and slot.call:
            self._arguments[slot.call] = [text]
        if slot.is_whole:
            self._whole[slot.role, text] = None
        else:
            self.pieces(slot).append(text)

    def pieces(self, slot: Slot) -> list[str]:
        """The list to which the deltas of the slot's text are appended."""
        pieces = self._texts.setdefault((slot.lane, slot.path), (slot.role, []))[1]
        if slot.call:
            self._arguments[slot.call] = pieces
        return pieces

    def fill(self, interaction: Interaction) -> None:
        texts = [(role, "".join(pieces)) for role, pieces in self._texts.values()]
        if self._whole:
            streamed = {text for _, text in texts}
            texts += [(role, text) for role, text in self._whole if text not in streamed]
        if self._names:
            interaction.called_tools = True
            interaction.tool_calls = [
                ToolCall(name, "".join(self._arguments.get(call, "{}"))) for call, name in self._names.items()
            ]
        by_role: dict[Role, list[str]] = defaultdict(list)
        for role, written in texts:
            by_role[role].append(_as_read(mended(written), role, interaction))
        interaction.response, inline = split_reasoning(answer := "\n".join(by_role.pop("answer", ())))
        interaction.shows_reasoning = interaction.response != answer
        if by_role or inline:
            thoughts = dict.fromkeys(filter(None, (*by_role.pop("reasoning", ()), inline)))
            interaction.reasoning = "\n".join(thoughts)
            asides = [interaction.reasoning, *(text for each in by_role.values() for text in each)]
            interaction.asides = [text for text in asides if text]


def read_answer(protocol: ApiProtocol, reply: Json | list[Json], interaction: Interaction) -> None:
    """Fills in `interaction` from a whole reply, or from the list of a stream's events."""
    transcript, is_stream = Transcript(), isinstance(reply, list)
    for fields in reply if isinstance(reply, list) else [reply]:
        for slot in (protocol.read_event if is_stream else protocol.read_whole)(fields, interaction).slots:
            transcript.add(slot)
        note_error(fields, interaction)
    if is_stream and interaction.finish_reason is None:
        note_finish("failed", interaction)
    transcript.fill(interaction)


def is_json(role: Role, interaction: Interaction) -> bool:
    return role == "arguments" or (role in ("answer", "choice") and "response_format" in interaction.params)


def _as_read(text: str, role: Role, interaction: Interaction) -> str:
    """The text with nothing hidden in an escape, and without a prompt that was echoed."""
    if role == "arguments":
        return JsonView().feed(text, last=True)
    if "echo" in interaction.params:
        return text.removeprefix(interaction.query)
    if is_json(role, interaction) and "\\u" in text:
        with suppress(ValueError, RecursionError):
            return msgspec.json.encode(msgspec.json.decode(text)).decode()
    return text
