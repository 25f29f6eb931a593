"""Guards a stream as it flows.

An event waits only while its text could still become part of a match. It then leaves as the server
wrote it, or with the match masked, so a clean stream keeps its events and their order.
"""

import re
from collections.abc import Hashable

from msgspec import Struct

from pratique.interaction import Interaction
from pratique.protocols import codec
from pratique.protocols.base import Json, Part, Slot, note_error, note_finish, remove_echoes
from pratique.sidecar.errors import unreadable
from pratique.sidecar.guard.answer import Guard, parse
from pratique.sidecar.guard.channel import Channel
from pratique.sidecar.guard.fast_path import Template
from pratique.sidecar.guard.framing import Framing, ServerSentEvents
from pratique.sidecar.guard.held import OVERTAKEN, Event, HeldEvents

MAX_HELD_EVENTS = 20_000
MAX_TEXT = 16 << 20
MOVED_ON = 2
"""Chat marks no end of reasoning, or of the text before a tool call. After this many deltas of what
follows, a last plain word is let go. The scan goes on, in case the text does."""

_STAGES = {"reasoning": 1, "answer": 2, "choice": 2, "arguments": 3}
_PLAIN_WORD = re.compile(r"\W*[^\W\d_]{0,16} ?\d{0,3}\W*")


class _Text(Struct):
    channel: Channel
    stage: int
    pieces: list[str]
    """Its deltas so far, in the transcript."""


class StreamGuard:
    def __init__(self, guard: Guard, framing: Framing | None = None) -> None:
        self.ended = False
        """The server has said that the answer is over."""
        self.closed = False
        self.length = 0
        self.has_more = False
        """`release` may have more to give than `feed` did."""
        self._guard = guard
        self._framing = framing or ServerSentEvents()
        self._held = HeldEvents()
        self._lanes: dict[Hashable, dict[Hashable, _Text]] = {}
        self._finished: list[Hashable] = []
        self._usual: tuple[Template, _Text] | None = None
        """The shape of the latest event, if that was a plain delta."""

    @property
    def awaits_verdict(self) -> bool:
        return self.closed and self._guard.rules.blocks_whole_answers

    def feed(self, chunk: bytes) -> bytes:
        """Returns the events that are plainly clean, and holds the rest. An empty chunk is the end."""
        if len(self._held) > MAX_HELD_EVENTS or self.length > MAX_TEXT:
            raise unreadable("the stream is too long to check")
        if not chunk:
            self._close()
        usual, framing = self._usual, self._framing
        # Most reads are one whole event. Two would not decode as one string, and are split below.
        if usual and framing.is_between_events and (delta := usual[0].text_in(chunk)):
            return self._take_usual(chunk, delta, *usual)
        clean = b""
        for raw in framing.feed(chunk):
            if self._usual and (delta := self._usual[0].text_in(event := raw + framing.end)):
                clean += self._take_usual(event, delta, *self._usual)
            else:
                self._take(raw)
        return clean

    def release(self) -> bytes:
        """Acts on what was found, and returns the events that may now go to the client."""
        guard, held = self._guard, self._held
        if guard.sightings:
            guard.act_on_sightings()
        if self.awaits_verdict:
            guard.check_whole_answer()
        if self.closed:
            ready, self._held = list(held), HeldEvents()
        else:
            ready = held.take_settled(holds_ending=guard.rules.blocks_whole_answers)
        channel = self._usual and self._usual[1].channel
        is_plain = all(len(event.places) == 1 and event.places[0][0] is channel for event in held)
        self.has_more = bool(guard.taken) or not is_plain
        return b"".join([self._redacted(event) if guard.taken else event.raw for event in ready])

    def _take_usual(self, raw: bytes, delta: str, template: Template, text: _Text) -> bytes:
        """Nearly every event comes this way: it is held, and it lets the word before it go."""
        channel, held = text.channel, self._held
        start = channel.length
        text.pieces.append(delta)
        channel.feed(delta)
        self.length += len(delta)
        if template.extra:
            raw = raw.replace(template.extra, b"")
        held.append(Event(raw, [(channel, start, channel.length)]))
        if self.has_more or self._guard.sightings:
            self.has_more = True
            return b""
        clean = b""
        while held and held[0].places[0][2] <= channel.settled:
            clean += held.popleft().raw
        return clean

    def _close(self) -> None:
        for raw in self._framing.close():
            self._take(raw)
        self._close_lanes(list(self._lanes))
        self.closed = self.has_more = True
        if self._guard.interaction.finish_reason is None:
            note_finish("failed", self._guard.interaction)

    def _take(self, raw: bytes) -> None:
        self._usual, self.has_more = None, True
        head, data = self._framing.parse(raw)
        if data == b"[DONE]":
            self.ended = True
            self._close_lanes(list(self._lanes))
        if data and data != b"[DONE]":
            self._take_fields(raw, head, parse(data))
        else:
            self._held.append(Event(raw + self._framing.end, [], ends=bool(data)))

    def _take_fields(self, raw: bytes, head: bytes, fields: Json) -> None:
        guard, extras = self._guard, self._guard.extras
        part = guard.protocol.read_event(fields, guard.interaction)
        note_error(fields, guard.interaction)
        places = [self._take_whole(slot) if slot.is_whole else self._take_delta(slot) for slot in part.slots]
        if part.ends or part.closes:
            self._note_end(part)
        changed = guard.protocol.remove_extras(fields, extras) if extras else False
        if changed is None:
            return
        has_own_tokens = bool(extras and extras.logprobs)
        awaits_text = part.has_tokens and not (part.slots or part.ends or has_own_tokens)
        sent = (head + codec.encode(fields) if changed else raw) + self._framing.end
        self._held.append(Event(sent, places, (head, fields, part.slots), part.ends, awaits_text))
        is_special = part.ends or part.closes or part.has_tokens or has_own_tokens
        if len(places) == 1 and not (is_special or part.slots[0].is_whole):
            self._expect_more_like(raw, part.slots[0], changed)

    def _expect_more_like(self, raw: bytes, slot: Slot, has_extra: bool) -> None:
        text = self._lanes[slot.lane][slot.path]
        # The fast path does not count how long other texts have waited.
        others_wait = any(other.channel.passed_over < OVERTAKEN for _, other in self._waiting_beside(text))
        if not others_wait and (template := Template.of(raw + self._framing.end, text.pieces[-1], has_extra)):
            self._usual = template, text

    def _note_end(self, part: Part) -> None:
        self._finished += part.finishes
        if not part.finishes:
            self._close_lanes(part.closes or list(self._lanes))
        self.ended = part.ends and set(self._lanes) <= set(self._finished)

    def _take_delta(self, slot: Slot) -> tuple[Channel, int, int]:
        # A choice that was said to be over is closed only when another goes on, or the stream ends.
        self._close_lanes([lane for lane in self._finished if lane != slot.lane])
        self._finished, self.ended = [], False
        lane, delta = self._lanes.setdefault(slot.lane, {}), slot.read()
        text = lane.get(slot.path)
        if text and slot.role == "aside" and text.pieces == [delta]:  # A label that comes with every delta.
            text.channel.close()
            return self._take_whole(slot)
        if text is None:
            pieces = self._guard.transcript.pieces(slot)
            text = lane[slot.path] = _Text(self._guard.channel(slot), _STAGES.get(slot.role, 0), pieces)
        self._pass_over_others(text, slot.lane)
        channel, start = text.channel, text.channel.length
        text.pieces.append(delta)
        channel.feed(delta)
        self.length += len(delta)
        return channel, start, channel.length

    def _take_whole(self, slot: Slot) -> tuple[Channel, int, int]:
        slot.is_whole = True
        self._guard.transcript.add(slot)
        channel = self._guard.channel(slot)
        channel.feed(slot.read())
        channel.close()
        return channel, 0, channel.length

    def _waiting_beside(self, current: _Text) -> list[tuple[Hashable, _Text]]:
        texts = ((lane, text) for lane, texts in self._lanes.items() for text in texts.values())
        return [(lane, text) for lane, text in texts if text.channel.is_waiting and text is not current]

    def _pass_over_others(self, current: _Text, current_lane: Hashable) -> None:
        for lane, text in self._waiting_beside(current):
            channel = text.channel
            channel.passed_over += 1
            if channel.passed_over == 1 and channel.is_json and _is_complete(text.pieces):
                channel.close()  # Clients expect one tool call to be whole before the next begins.
            elif channel.passed_over == MOVED_ON and lane == current_lane and text.stage < current.stage:
                waiting = channel.length - channel.settled
                if waiting < 32 and _PLAIN_WORD.fullmatch("".join(text.pieces[-waiting:])[-waiting:]):
                    channel.settled = channel.length

    def _close_lanes(self, lanes: list[Hashable]) -> None:
        for lane in lanes:
            for text in self._lanes.pop(lane, {}).values():
                text.channel.close()

    def _redacted(self, event: Event) -> bytes:
        if not (event.parsed or event.places):
            return event.raw
        head, fields, slots = event.parsed or self._parse_late(event.raw.removesuffix(self._framing.end))
        for slot, (channel, start, _) in zip(slots, event.places, strict=True):
            slot.write(channel.rewrite(slot.read(), start))
        remove_echoes(fields, self._guard.protocol.echoes)
        return head + codec.encode(fields) + self._framing.end

    def _parse_late(self, raw: bytes) -> tuple[bytes, Json, list[Slot]]:
        head, data = self._framing.parse(raw)
        fields = parse(data)
        return head, fields, self._guard.protocol.read_event(fields, Interaction(query="", response="")).slots


def _is_complete(pieces: list[str]) -> bool:
    if not "".join(pieces[-2:]).rstrip().endswith("}"):
        return False
    try:
        codec.decode("".join(pieces).encode())
    except ValueError:
        return False
    return True
