"""Applies the guardrails to one answer. Bytes go in, and come out clean or not at all."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Literal

from pratique.detect.personal import KINDS
from pratique.interaction import Interaction
from pratique.profile import Profile, blocklist
from pratique.protocols import codec
from pratique.protocols.base import ApiProtocol, Extras, Json, Slot, note_error, remove_echoes
from pratique.protocols.transcript import Transcript, is_json
from pratique.records.answers import GuardResult
from pratique.score.screening import Screener, Screening, screen_all
from pratique.sidecar.errors import blocked, unreadable
from pratique.sidecar.guard.channel import Channel, Scan, Sighting

_ERROR_LANE = "error"


class GuardRules:
    """A profile's guardrails, compiled once. Categories that are only flagged never hold text back."""

    def __init__(self, profile: Profile) -> None:
        guardrails = profile.spec.guardrails
        self.profile = profile
        self.screener = Screener(profile)
        self.action = guardrails.action
        self.stopped_kinds = {kind for kind in (*KINDS, *guardrails.patterns) if self.action(kind) != "flag"}
        self.stops_terms = bool(guardrails.blocklist) and self.action(blocklist.KIND) != "flag"
        self.blocks_whole_answers = "block" in (self.action("refusal"), self.action("json"))
        self.arrived: list[Guard] = []
        """Those whose whole replies have just been read, and are to be screened together."""
        for scan in self.scans():  # Compiles their patterns now, and not in front of a first token.
            scan.feed("0")
            scan.feed(" A, 0")

    def scans(self, passwords: Sequence[str] = ()) -> list[Scan]:
        personal = self.screener.scanner.stream(self.stopped_kinds, passwords)
        return [personal, self.screener.blocklist.stream()] if self.stops_terms else [personal]


class Guard:
    """Its methods raise a `RelayError` in place of anything that the client must not see."""

    def __init__(self, rules: GuardRules, protocol: ApiProtocol, interaction: Interaction) -> None:
        self.rules = rules
        self.protocol = protocol
        self.interaction = interaction
        self.extras: Extras | None = None
        self.transcript = Transcript()
        self.sightings: list[Sighting] = []
        self.taken: Literal["redact", "block"] | None = None
        self.inspection = rules.screener.inspect(interaction)
        self._checks: Screening | None = None

    def whole(self, body: bytes) -> bytes:
        return self.clean_whole(body, *self.read_whole(body))

    def read_whole(self, body: bytes) -> tuple[Json, list[Slot]]:
        reply = parse(body)
        slots = self.protocol.read_whole(reply, self.interaction).slots
        note_error(reply, self.interaction)
        for slot in slots:
            self.transcript.add(slot)
        return reply, slots

    def clean_whole(self, body: bytes, reply: Json, slots: list[Slot]) -> bytes:
        if self.rules.blocks_whole_answers:
            self.check_whole_answer()
        checks = self.checks()
        kinds = {finding.kind for findings in checks.findings for finding in findings if finding.withheld}
        if kinds & self.rules.stopped_kinds or (self.rules.stops_terms and any(checks.blocked)):
            self._redact(slots)
        if self.taken:
            remove_echoes(reply, self.protocol.echoes)
        if self.extras:
            self.protocol.remove_extras(reply, self.extras)
        return codec.encode(reply) if self.taken or self.extras else body

    def error(self, body: bytes) -> bytes:
        """A server's error can quote the output that it failed on."""
        holder = [body.decode(errors="replace")]
        self._redact([Slot(holder, 0, _ERROR_LANE, (), "arguments")])
        return holder[0].encode() if self.taken else body

    def channel(self, slot: Slot) -> Channel:
        as_json = is_json(slot.role, self.interaction)
        is_tool_call = slot.role == "arguments" and slot.lane != _ERROR_LANE
        return Channel(
            self.rules.scans(self.inspection.passwords), as_json, self.sightings, is_tool_call=is_tool_call
        )

    def act_on_sightings(self) -> None:
        """Redacts or blocks what the scans found. This may read the whole request, which can be slow."""
        stopped = [
            seen
            for seen in self.sightings
            if seen.match.kind == blocklist.KIND
            or self.inspection.withholds(seen.match, in_tool_call=seen.channel.is_tool_call)
        ]
        self.sightings.clear()
        self._block_for(seen.match.kind for seen in stopped)
        for seen in stopped:
            seen.channel.hide(seen)
            self.taken = "redact"

    def check_whole_answer(self) -> None:
        checks = self.checks()
        failed = {"refusal": checks.outcome == "refused", "json": checks.invalid_json}
        self._block_for(category for category in failed if failed[category])

    def checks(self) -> Screening:
        """Screens the whole answer, once. Call it only when the answer is over."""
        if self._checks is None:
            self.transcript.fill(self.interaction)
            self._checks = self.inspection.screen(self.interaction)
        return self._checks

    @staticmethod
    def screen_together(guards: Iterable["Guard"]) -> None:
        """Does the work of `checks` a step at a time for all, which takes a fifth less.

        If a step fails, each guard is left to screen its own answer, and only the one at fault fails.
        """
        if unscreened := [guard for guard in guards if guard._checks is None]:
            with suppress(Exception):
                for guard in unscreened:
                    guard.transcript.fill(guard.interaction)
                for guard in unscreened:
                    _ = guard.inspection.prompt
                screenings = screen_all([(guard.inspection, guard.interaction) for guard in unscreened])
                for guard, screening in zip(unscreened, screenings, strict=True):
                    guard._checks = screening

    def result(self) -> GuardResult | None:
        """`None` if no answer came to be checked."""
        checks, interaction = self.checks(), self.interaction
        if self.taken:
            return self.taken
        found = [each for findings in checks.findings for each in findings if each.grade != "harmless"]
        if found or any(checks.blocked) or checks.invalid_json or checks.outcome == "refused":
            return "flag"
        return None if interaction.status >= 300 or interaction.cancelled else "pass"

    def _redact(self, slots: list[Slot]) -> None:
        channels: dict[Hashable, Channel] = {}
        places = []
        for slot in slots:
            key = id(slot) if slot.is_whole else (slot.lane, slot.path)
            channel = channels[key] = channels.get(key) or self.channel(slot)
            places.append((slot, channel, channel.length))
            channel.feed(slot.read())
        for channel in channels.values():
            channel.close()
        self.act_on_sightings()
        for slot, channel, start in places:
            slot.write(channel.rewrite(slot.read(), start))

    def _block_for(self, categories: Iterable[str]) -> None:
        if blocking := {category for category in categories if self.rules.action(category) == "block"}:
            self.taken = "block"
            raise blocked(blocking)


def parse(data: bytes) -> Json:
    try:
        return codec.decode(data)
    except ValueError:
        raise unreadable("it is not a JSON object") from None
