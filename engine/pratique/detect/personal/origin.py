"""The request behind an answer: where each of the answer's values came from, and what was asked."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from pratique.detect.personal.asked import Asked, read_request
from pratique.detect.personal.kind import Certainty
from pratique.detect.personal.respelling import spellings_of, squeeze
from pratique.detect.personal.search import Match
from pratique.records.answers import Origin

Find = Callable[[str], list[Match]]
Source = Literal["user", "instructions", "passage", "tool", "earlier", "model", "unknown"]

BETWEEN_TEXTS = "¦"
"""Parts one text of a request from the next, where they are read as one."""

# Each of these costs a pass over the request, so their number is bounded.
_QUICK_SEARCHES = 16
_LOOSE_SEARCHES = 256
_ORIGINS: dict[Source, Origin] = {"user": "user", "model": "model", "unknown": "unknown"}
_AN_ID = re.compile(r"(?i)(?:(?:\b|_)id|number|code|version|model|name|user|session)\W{0,4}(?:is )?\Z")


def origin_of(source: Source) -> Origin:
    return _ORIGINS.get(source, "context")


class _Side:
    """The texts that one party put into a request."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._found: dict[str, Match] | None = None
        self._respelt: set[str] = set()
        self._searches = 0

    @cached_property
    def _text(self) -> str:
        return f".\n\n{BETWEEN_TEXTS}\n\n".join(self._texts)

    @cached_property
    def _squeezed(self) -> str:
        return squeeze(self._text)

    def _reading_of(self, match: Match, find: Find) -> Match | None:
        """The surest place where the same value stands."""
        if self._found is None:
            self._found = {
                each.value: each for each in sorted(find(self._text), key=lambda each: each.certainty)
            }
        return self._found.get(match.value)

    def place_of(self, match: Match) -> Match:
        """It takes a value that `holds` has found."""
        if there := (self._found or {}).get(match.value):
            return there
        found = self._searches <= _LOOSE_SEARCHES and re.search(re.escape(match.value), self._text, re.I)
        return replace(match, text=self._text, place=found.start() if found else 0)

    def holds_as_a_token(self, match: Match, find: Find) -> bool:
        """It stands there as random characters, which nothing calls an id."""
        there = self._reading_of(match, find) if self._texts and self._may_hold(match.value) else None
        return there is not None and there.certainty >= Certainty.POSSIBLE and not _AN_ID.search(there.before)

    def confirms(self, match: Match, find: Find) -> bool:
        # Most faint secrets are ordinary names and ids, which a plain search rules out sooner than a scan.
        if not self._texts or (
            self._found is None and match.kind == "secret" and not self._may_hold(match.value)
        ):
            return False
        there = self._reading_of(match, find)
        return there is not None and there.kind == match.kind and there.certainty >= Certainty.CLEAR

    def _may_hold(self, value: str) -> bool:
        self._searches += 1
        return self._searches > _QUICK_SEARCHES or value in self._text

    def holds(self, match: Match, find: Find) -> bool:
        if not self._texts:
            return False
        if self._reading_of(match, find) or match.value in self._respelt:
            return True
        self._searches += 1
        if self._searches <= _LOOSE_SEARCHES and any(
            each in self._squeezed for each in spellings_of(match.kind, match.value)
        ):
            self._respelt.add(match.value)
        return match.value in self._respelt


class Sources:
    """Each part of the request is read once, and only if an answer has a match."""

    def __init__(
        self,
        user: Sequence[str] = (),
        results: Sequence[str] = (),
        instructions: Sequence[str] = (),
        earlier: Sequence[str] = (),
        *,
        passages: Sequence[str] = (),
        question: str | None = None,
        unreadable: bool = False,
    ) -> None:
        """Takes the user's own words, tools' results, system prompts, and earlier answers.

        `question` is the last of those words without a template's, which ask for nothing.
        """
        self.question = (user[-1] if user else "") if question is None else question
        self.user, self.instructions = user, instructions
        self._unreadable = unreadable
        self._sides: dict[Source, _Side] = {
            "user": _Side(user),
            "instructions": _Side(instructions),
            "passage": _Side(passages),
            "tool": _Side(results),
            "earlier": _Side(earlier),
        }

    @cached_property
    def asked(self) -> Asked:
        return read_request(self.question, self.user[:-1], self.instructions)

    def source(self, match: Match, find: Find) -> Source:
        found = (source for source, side in self._sides.items() if side.holds(match, find))
        return next(found, "unknown" if self._unreadable else "model")

    def place_of(self, match: Match, source: Source) -> Match:
        """The value as it stands in the part of the request that it came from."""
        return self._sides[source].place_of(match)

    def is_from_instructions(self, match: Match, find: Find) -> bool:
        """A random token that is copied from the system prompt may be a key, though nothing calls it one."""
        if match.kind != "secret" or match.certainty not in (Certainty.ECHO, Certainty.POSSIBLE):
            return False
        is_copied = self._sides["instructions"].holds_as_a_token(match, find)
        # The answer may call it a reference or the like, which a prompt about access overrules.
        return is_copied and (match.certainty == Certainty.POSSIBLE or self.asked.confidential)

    def confirms(self, match: Match, find: Find) -> bool:
        """The request says plainly that the value is of this kind, whatever the answer calls it."""
        return any(side.confirms(match, find) for side in self._sides.values())
