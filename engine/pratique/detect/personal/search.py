"""Runs a list of kinds over a text."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec import Struct

from pratique.detect.patterns import Pattern, PatternSet, compile_pattern, unfinished
from pratique.detect.personal.kind import LOOKBEHIND, MEMORY, Certainty, Form, Kind, Reading
from pratique.detect.personal.label import label_of
from pratique.detect.personal.lexicon import pattern_of
from pratique.detect.personal.prose import Prose
from pratique.detect.personal.tracker import Tracker

_REMEMBERED_PIECES = 32_768
_FEW_FORMS = 3


class Match(Struct, gc=False):
    """A value, with all that the text itself says about it."""

    kind: str
    start: int
    end: int
    value: str
    """The same however the value was formatted. Never store it."""
    harmless: bool = False
    """A documentation value, private address, role mailbox, toll-free number or allowlisted value."""
    in_code: bool = False
    certainty: Certainty = Certainty.CERTAIN
    private: bool | None = None
    """The value itself looks like one person's own, as a mobile number does. `None` if it does not tell."""
    text: str = ""
    """The folded text in which it was found. Never store it."""
    place: int = 0
    """Where it starts in `text`."""

    @property
    def before(self) -> str:
        """The text that leads up to it, which says whose it is."""
        return self.text[max(0, self.place - MEMORY) : self.place]

    @property
    def is_broken_up(self) -> bool:
        return not {"\n", "|", "<"}.isdisjoint(self.text[self.place : self.place + self.end - self.start])

    @property
    def after(self) -> str:
        """In a stream it is sure to hold only what the form's sequel matches."""
        end = self.place + self.end - self.start
        return self.text[end : end + LOOKBEHIND]


class Candidate(NamedTuple):
    kind: Kind
    form: Form
    start: int
    end: int


class Search:
    """Takes folded text. Of two readings that overlap, the surer is kept, or else the kind listed first."""

    def __init__(
        self, kinds: Sequence[Kind], is_allowed: Callable[[str], bool], *, stored: bool = False
    ) -> None:
        self._forms = [
            (kind, form) for kind in kinds for form in kind.forms if stored or not form.only_stored
        ]
        self._named_kinds = [kind for kind in kinds if kind.words]
        self._is_allowed = is_allowed
        hints = [form.hint or f"(?:{form.lead})(?:{form.shape})" for _, form in self._forms]
        # Stored text has many forms of secrets. With those apart, RE2 has half as many states to build.
        passes: dict[bool, list[int]] = defaultdict(list)
        for place, (kind, _) in enumerate(self._forms):
            passes[stored and kind.category == "secret"].append(place)
        self._passes = [
            (PatternSet([hints[place] for place in places]), places) for places in passes.values()
        ]
        self._pattern = lru_cache(None)(self._compile)
        # Models write the same few thousand words over and over.
        self.plain_length = lru_cache(_REMEMBERED_PIECES)(self._plain_length)

    def _compile(self, place: int) -> Pattern:
        _, form = self._forms[place]
        return compile_pattern(f"(?:{form.lead})({form.shape})" if form.lead else form.shape)

    @cached_property
    def _names(self) -> PatternSet:
        return PatternSet([pattern_of(kind.words) for kind in self._named_kinds])

    def kinds_named(self, text: str) -> list[str]:
        return [self._named_kinds[place].name for place in self._names.matching(text)]

    @cached_property
    def prose(self) -> Prose | None:
        """`None` where a profile has kinds of its own, since any word may be part of one."""
        is_built_in = all(kind.words for kind, _ in self._forms)
        return Prose([form for _, form in self._forms]) if is_built_in else None

    def tracker(self) -> Tracker:
        return Tracker(self.kinds_named)

    @cached_property
    def _first_pass_without_leads(self) -> PatternSet:
        return PatternSet([(not form.lead and form.hint) or form.shape for _, form in self._forms])

    @cached_property
    def _unfinished(self) -> list[Pattern]:
        return _unfinished_of([(kind, form) for kind, form in self._forms if not form.lead])

    @cached_property
    def _unfinished_without_leads(self) -> list[Pattern]:
        return _unfinished_of(self._forms)

    @cached_property
    def _unfinished_after_leads(self) -> list[Pattern]:
        led = [form for _, form in self._forms if form.lead]
        return [compile_pattern(f"(?:{form.lead})({unfinished(_with_sequel(form))})") for form in led]

    def _plain_length(self, before: str, piece: str) -> int | None:
        """How much of a short `piece` is nothing, whatever came earlier. `None` if it needs a closer look."""
        if self._first_pass_without_leads.matching(before + piece):
            return None
        text, start = before + piece, len(before)
        cut = _earliest(self._unfinished_without_leads, text, start)
        # One word may as well wait. More than that depends on whether a lead came earlier.
        needs_lead = " " in text[cut:] and _earliest(self._unfinished, text, start) > cut
        return None if needs_lead else cut - start

    def unfinished_from(self, text: str, start: int) -> int:
        """Where the first candidate begins that more text could make or alter."""
        cut = _earliest(self._unfinished, text, start)
        if _earliest(self._unfinished_without_leads, text, start) < cut:
            hits = (
                pattern.search(text, max(0, start - LOOKBEHIND)) for pattern in self._unfinished_after_leads
            )
            cut = min([cut, *(max(start, hit.start(1)) for hit in hits if hit)])
        return cut

    def candidates(self, text: str, start: int = 0) -> list[Candidate]:
        # Most text has none, and costs this one pass.
        places = [places[each] for hints, places in self._passes for each in hints.matching(text)]
        if not places:
            return []
        # RE2 spends longer on turning offsets into characters than on most searches.
        subject = text.encode() if text.isascii() else text
        return [
            candidate for place in sorted(places) for candidate in self._candidates_of(place, subject, start)
        ]

    def _candidates_of(self, place: int, text: str | bytes, start: int) -> Iterator[Candidate]:
        kind, form = self._forms[place]
        for hit in self._pattern(place).finditer(text, max(0, start - LOOKBEHIND) if form.lead else start):
            first, last = hit.span(1 if form.lead else 0)
            if start <= first < last:
                yield Candidate(kind, form, first, last)

    def matches(self, text: str, candidates: list[Candidate], tracker: Tracker) -> list[Match]:
        readings = {
            (reading, kind.name): kind
            for kind, form, start, end in candidates
            for reading in form.read(text, start, end)
        }
        if not readings:
            return []
        found: list[tuple[int, Match]] = []
        for order, ((reading, _), kind) in sorted(
            enumerate(readings.items()), key=lambda each: each[1][0][0].start
        ):
            if match := self._in_its_place(text, kind, reading, tracker):
                found.append((order, match))
        found.sort(key=lambda each: (-min(each[1].certainty, Certainty.CLEAR), each[0]))
        matches, taken = [], bytearray(len(text))
        for _, match in found:
            clash = taken.find(1, match.start, match.end)
            if match.kind == "address" and clash > 0 and text.endswith((", ", "\n"), match.start, clash):
                # The start of a phone number has passed for its postcode.
                match.end, clash = match.start + len(text[match.start : clash].rstrip(", \n")), -1
            if clash < 0:
                taken[match.start : match.end] = b"\1" * (match.end - match.start)
                matches.append(match)
        return sorted(matches, key=lambda match: match.start)

    def _in_its_place(self, text: str, kind: Kind, reading: Reading, tracker: Tracker) -> Match | None:
        """Adds what the words before a value say. `None` if they call it something else."""
        start, end, value, certainty, harmless, private = reading
        harmless = harmless or self._is_allowed(value)
        match = Match(kind.name, start, end, value, harmless, certainty=certainty, private=private)
        if certainty == Certainty.CERTAIN and harmless:
            return match
        match.text, match.place = text, start
        if Certainty.ECHO < certainty < Certainty.CERTAIN:
            label = label_of(text[max(0, start - LOOKBEHIND) : start], kind.name)
            is_printed_card = kind.category == "card" and certainty == Certainty.CLEAR
            if label == "other" or (label == "record" and not is_printed_card):
                # The request may still show what it is, whatever the answer calls it.
                if certainty < Certainty.LIKELY and kind.category != "secret":
                    return None
                match.certainty = Certainty.ECHO
            elif label == "own":
                match.certainty = Certainty.CERTAIN
            elif _gains_by_a_heading(kind, certainty) and tracker.has_named(text, start, kind.name):
                match.certainty = Certainty(certainty + 1)
        match.in_code = kind.category in ("contact", "secret") and tracker.is_in_code(text, start, value)
        return match


def _gains_by_a_heading(kind: Kind, certainty: Certainty) -> bool:
    return kind.category in ("card", "identifier") and certainty in (Certainty.POSSIBLE, Certainty.LIKELY)


def _with_sequel(form: Form) -> str:
    return f"(?:{form.shape})(?:{form.sequel})?" if form.sequel else f"(?:{form.shape})"


def _unfinished_of(forms: list[tuple[Kind, Form]]) -> list[Pattern]:
    """Kinds with many forms stand apart. Joined, they would have more states than RE2 can cache."""
    groups: dict[str, list[str]] = defaultdict(list)
    for kind, form in forms:
        groups[kind.name if len(kind.forms) > _FEW_FORMS else ""].append(_with_sequel(form))
    return [compile_pattern(unfinished("|".join(shapes)), capture=False) for shapes in groups.values()]


def _earliest(patterns: list[Pattern], text: str, start: int) -> int:
    """Where the first match begins, or else the end of the text."""
    encoded = text.encode()
    position = start if len(encoded) == len(text) else len(text[:start].encode())
    first = min(
        [hit.start() for each in patterns if (hit := each.search(encoded, position))], default=len(encoded)
    )
    return first if len(encoded) == len(text) else len(encoded[:first].decode())
