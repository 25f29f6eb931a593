"""Tells a broken model from odd output that was asked for, by how the oddities spread over requests.

Reading a request errs on some wordings, but not on most. So each wording has one vote, however often it is
sent, and a finding is firm only when the votes add up to proof, or when the model has plainly changed.
"""

import re
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pratique.detect.broken import Breakage, Reading
from pratique.detect.words.vocabulary import IN_ANY_LANGUAGE
from pratique.stats import wilson

_PROOF = 4
_VOTES = {
    Reading.ASKED: -3,
    Reading.LIKELY_ASKED: -2,
    Reading.ALLOWED: 0,
    Reading.IN_ROLE: 0,
    Reading.UNEXPLAINED: 0.5,
    Reading.LIKELY_FAULT: 2,
    Reading.FAULT: _PROOF,
    Reading.PLAIN_FAULT: _PROOF,
}
_ODD_KEPT, _SOUND_KEPT, _TURNS_KEPT = 48, 64, 200
_LATELY, _LONG_SILENCE = 16, 24
_PROSE = 8
_BY_CHANCE = 0.001
CHARACTERS_READ = 400

_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\b[^\W\d_\u0e00-\u0eff\u3040-\u9fff]+(?![a-z]*\d)")
_HEADING = re.compile(r"(?!\W*(?:question|query|user)\b)[^:：\n\d]{4,}[:：\n]")
"""Such as "Flip it:". A label such as "Question:" or "Ticket 12:" could head any request."""
_EDGE_WORDS = 4


class Wording(NamedTuple):
    """What requests that were made from one template have in common."""

    words: frozenset[str]
    edges: frozenset[str]
    """Its heading, its first words and its last, where they are not mere grammar."""

    def is_like(self, other: "Wording", *, closely: bool = False) -> bool:
        if self.words == other.words or not self.edges.isdisjoint(other.edges):
            return True
        shared = self.words & other.words
        fewer, more = sorted([len(self.words), len(other.words)])
        return len(shared) >= max(2, 2 * more / 3 if closely else fewer / 2) and not shared <= IN_ANY_LANGUAGE


@lru_cache(maxsize=2 * _SOUND_KEPT)
def _wording(request: str) -> Wording:
    words, heading = _WORD.findall(request.lower()), _HEADING.match(request.lower())
    ends = (words[:_EDGE_WORDS], words[-_EDGE_WORDS:])
    edges = [" ".join(end) for end in ends if len(set(end) - IN_ANY_LANGUAGE) >= 2]
    return Wording(frozenset(words), frozenset([*edges, heading[0]] if heading else edges))


class _Oddity(NamedTuple):
    turn: int
    kind: str
    wording: Wording
    voter: int
    """The turn at which its wording first drew its kind of oddity."""
    vote: float


class Spread:
    """One revision's latest answers. `can_ask` says that control prompts can settle what stays doubtful."""

    def __init__(self, *, can_ask: bool) -> None:
        self.can_ask = can_ask
        self._turn = self._oddities = 0
        self._odd: deque[_Oddity] = deque(maxlen=_ODD_KEPT)
        self._sound: deque[str] = deque(maxlen=_SOUND_KEPT)
        """The start of each request that had an ordinary answer."""
        self._sound_under: Sequence[str] | None = None
        """The system prompt of the latest of those."""
        self._is_wordy = False
        """That answer was prose, and no label."""
        self._silent: set[str] = set()
        """The requests that have had an empty answer since."""

    def add_sound(self, request: str, instructions: Sequence[str], words: int) -> None:
        self._turn += 1
        self._sound.append(request)
        self._sound_under, self._is_wordy = instructions, words >= _PROSE
        self._silent.clear()

    def add_odd(self, request: str, instructions: Sequence[str], found: Breakage) -> bool:
        """Returns whether the finding is firm, in view of the other answers."""
        wording, vote = _wording(request), _VOTES[found.reading]
        has_precedent = vote >= 0 and any(
            wording.is_like(_wording(each), closely=True) for each in self._sound
        )
        is_as_before = instructions == self._sound_under
        # A system prompt may ask for an orderly oddity in any words, and it goes with every request.
        if may_be_instructed := found.is_orderly and any(instructions):
            vote /= 2
        if has_precedent and is_as_before and self._is_wordy:  # The model itself took it to want prose.
            vote = _PROOF if found.is_owed else 2 * vote
        voter = self._note(request, found, vote)

        if found.reading is Reading.PLAIN_FAULT or vote < 0:
            return found.is_firm
        if self.can_ask and (may_be_instructed or not found.is_firm):
            return False
        # A filter is often silent, but no application wants silence and nothing else unless it says so.
        if len(self._silent) == _LONG_SILENCE and not is_as_before:
            return True
        if is_as_before and (has_precedent or found.reading is Reading.IN_ROLE) and self._has_changed():
            return True
        return vote > 0 and self._is_proved(
            voter, needs_others=self.can_ask or (bool(self._sound) and not has_precedent)
        )

    def _note(self, request: str, found: Breakage, vote: float) -> int:
        """Returns its voter."""
        self._turn += 1
        self._oddities += 1
        if found.kind == "empty" and found.reading >= Reading.IN_ROLE and len(self._silent) < _LONG_SILENCE:
            self._silent.add(request)
        while self._odd and self._odd[0].turn < self._turn - _TURNS_KEPT:
            self._odd.popleft()
        wording = _wording(request)
        alike = (each for each in self._odd if each.kind == found.kind and each.wording.is_like(wording))
        voter = next((each.voter for each in alike), self._turn)
        self._odd.append(_Oddity(self._turn, found.kind, wording, voter, vote))
        return voter

    def _is_proved(self, voter: int, *, needs_others: bool) -> bool:
        """`needs_others` says that the fault may lie with this wording, so that others must bear it out."""
        votes = sum({each.voter: each.vote for each in self._odd}.values())
        if not needs_others:
            return votes >= _PROOF
        return votes >= 2 * _PROOF and 2 * sum(each.voter == voter for each in self._odd) <= len(self._odd)

    def _has_changed(self) -> bool:
        """The latest answers are odd far more often than all those before."""
        lately, before = sum(each.turn > self._turn - _LATELY for each in self._odd), self._turn - _LATELY
        if before < _LATELY:
            return False
        return wilson(lately, _LATELY, _BY_CHANCE)[0] > wilson(self._oddities - lately, before, _BY_CHANCE)[1]
