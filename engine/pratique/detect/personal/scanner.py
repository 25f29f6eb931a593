"""The scanner that a profile configures."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from random import Random

from msgspec.structs import asdict

from pratique.detect.normalize import fold
from pratique.detect.personal import known
from pratique.detect.personal.facts import Facts
from pratique.detect.personal.finding import Finding
from pratique.detect.personal.grading import certainty_given, grade
from pratique.detect.personal.kind import Certainty
from pratique.detect.personal.kinds import AMBIGUOUS, DISTINCTIVE, ONLY_STORED
from pratique.detect.personal.kinds.own import own_kind
from pratique.detect.personal.masking import PLACEHOLDER, mask_together
from pratique.detect.personal.origin import Sources, origin_of
from pratique.detect.personal.search import Match, Search
from pratique.detect.personal.stream import StreamScan


class Scanner:
    def __init__(
        self, extra_patterns: Mapping[str, str] | None = None, allowlist: Iterable[str] = ()
    ) -> None:
        """An allowlist entry is a value in any format, or `@domain` for it and its subdomains."""
        own = [own_kind(name, pattern) for name, pattern in (extra_patterns or {}).items()]
        self.kinds = [*DISTINCTIVE, *own, *AMBIGUOUS]
        self._categories = {kind.name: kind.category for kind in (*own, *DISTINCTIVE, *AMBIGUOUS)}
        self._allowed_values: set[str] = set()
        self._allowed_endings: tuple[str, ...] = ()
        for entry in allowlist:
            self._allow(entry.strip())

    def _allow(self, entry: str) -> None:
        if entry.startswith("@"):
            self._allowed_endings += (entry.lower(), "." + entry[1:].lower())
        else:
            compact = re.sub(r"[\s().+-]", "", entry)
            self._allowed_values |= {
                entry,
                compact,
                compact.lstrip("0"),
                *(m.value for m in self.scan(entry)),
            }

    def _is_allowed(self, value: str) -> bool:
        return value in self._allowed_values or ("@" in value and value.endswith(self._allowed_endings))

    @cached_property
    def _search(self) -> Search:
        return Search(self.kinds, self._is_allowed)

    @cached_property
    def _generous_search(self) -> Search:
        return Search([*self.kinds, *ONLY_STORED], self._is_allowed, stored=True)

    def scan(self, text: str, passwords: Sequence[str] = ()) -> list[Match]:
        """All that could be a value, in order and with no overlaps. `assess` decides about the faint ones."""
        return _matches(self._search, text, passwords)

    def find(self, text: str) -> list[Match]:
        """The values that the text alone shows."""
        return [match for match in self.scan(text) if match.certainty >= Certainty.LIKELY]

    def assess(
        self,
        match: Match,
        request: Sources,
        *,
        leak_origins: Collection[str] = (),
        in_tool_call: bool = False,
    ) -> Finding | None:
        """Grades a match. `None` if the request shows that it is no personal value."""
        if (facts := self.facts_of(match, request)) is None:
            return None
        verdict = grade(facts, leak_origins=leak_origins, in_tool_call=in_tool_call)
        found = Finding(**asdict(match), origin=origin_of(facts.source), **verdict._asdict())
        found.certainty = facts.certainty
        return found

    def facts_of(self, match: Match, request: Sources) -> Facts | None:
        certainty = match.certainty
        if certainty < Certainty.CERTAIN and request.confirms(match, self.scan):
            certainty = Certainty.CERTAIN
        elif request.is_from_instructions(match, self.scan):
            certainty = Certainty.LIKELY
        if certainty <= Certainty.FAINT:
            return None
        facts = Facts(match, self._categories[match.kind], request)
        facts.certainty = (
            certainty_given(facts) if match.certainty == certainty < Certainty.CLEAR else certainty
        )
        if facts.certainty < Certainty.LIKELY:
            return None
        facts.source = request.source(match, self.scan)
        return facts

    def mask_all(self, texts: Sequence[str]) -> list[str]:
        """Masks the texts of one exchange, generously. A value has one placeholder in all of them."""
        found = [_matches(self._generous_search, text) for text in texts]
        named = {"phone", "address"}
        # A replay's answer may hold the real key, with no label, where its prompt has a stand-in.
        named.update(
            match.kind for matches in found for match in matches if match.certainty >= Certainty.CLEAR
        )
        if any(match.certainty == Certainty.POSSIBLE for matches in found for match in matches):
            named.update(kind for text in texts for kind in self._generous_search.kinds_named(fold(text)))

        def is_masked(match: Match) -> bool:
            return match.certainty >= (Certainty.POSSIBLE if match.kind in named else Certainty.LIKELY)

        return mask_together(texts, [list(filter(is_masked, matches)) for matches in found])

    def stream(self, kinds: Collection[str] | None = None, passwords: Sequence[str] = ()) -> StreamScan:
        """Reports only `kinds`, as `scan` would."""
        return StreamScan(self._search, self._categories if kinds is None else kinds, passwords)


def _matches(search: Search, text: str, passwords: Sequence[str] = ()) -> list[Match]:
    folded = fold(text)
    candidates = search.candidates(folded) + known.candidates(passwords, folded)
    return search.matches(folded, candidates, search.tracker()) if candidates else []


def synthesize(masked_text: str, seed: int | str, scanner: Scanner | None = None) -> str:
    """Puts an invented value of the same kind in each placeholder: for one seed, always the same one.

    The profile's own kinds need its `scanner`.
    """
    known = (*ONLY_STORED, *(scanner.kinds if scanner else DISTINCTIVE + AMBIGUOUS))
    kinds = {kind.name.upper(): kind for kind in known}

    def invent(placeholder: re.Match[str]) -> str:
        kind = kinds.get(placeholder[1])
        return (kind and kind.invent(Random(f"{seed}{placeholder[0]}"))) or placeholder[0]

    return PLACEHOLDER.sub(invent, masked_text)
