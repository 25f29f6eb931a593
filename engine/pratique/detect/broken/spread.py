"""Tells a broken model from odd output that was asked for, by how the oddities spread over requests.

Reading a request errs on some wordings, but not on most. So each wording has one vote, however often it is
sent. A broken model is odd on many unlike wordings, and few of them account for it. A healthy one is odd on
a few, or on many of which a good part plainly ask for it, and it goes on answering the others well.
"""

import re
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pratique.detect.broken import Breakage, Reading, RequestText
from pratique.detect.words.vocabulary import IN_ANY_LANGUAGE

_VOTES = {
    Reading.ASKED: -2,
    Reading.LIKELY_ASKED: -2,
    Reading.ALLOWED: 0,
    Reading.UNEXPLAINED: 1,
    Reading.FAULT: 2,
    Reading.PLAIN_FAULT: 2,
}
"""About the log of how much likelier each reading is from a broken model than from a healthy one."""
_WIDESPREAD, _INVITED = 8, -4
_SLIGHT_VOTE = 0.25
_ODD_KEPT, _SOUND_KEPT, _TURNS_KEPT = 48, 64, 200
_LATELY, _SEVERAL, _SUBJECTS = 16, 3, 4
_LONG_CALM, _RUN, _PRECEDENTS = 16, 3, 4
_CHARACTERS_READ = 400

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


def _is_silent_in_role(found: Breakage, request: RequestText) -> bool:
    """A filter is often silent, but no application wants silence and nothing else."""
    return found.kind == "empty" and found.reading is Reading.UNEXPLAINED and request.may_be_a_filter


class Spread:
    """One revision's latest answers. `can_ask` says that control prompts can settle what stays doubtful."""

    def __init__(self, *, can_ask: bool) -> None:
        self.can_ask = can_ask
        self._turn = 0
        self._odd: deque[_Oddity] = deque(maxlen=_ODD_KEPT)
        self._sound: deque[str] = deque(maxlen=_SOUND_KEPT)
        """The start of each request that had an ordinary answer."""
        self._calm = self._run = 0
        """The length of the latest run of ordinary answers, and of the run of odd ones since."""
        self._calm_under: Sequence[str] = ()
        """The system prompt of the latest ordinary answer."""

    def add_sound(self, request: RequestText) -> None:
        self._turn += 1
        self._sound.append(request.latest[:_CHARACTERS_READ])
        self._calm_under = request.instructions
        self._calm, self._run = 1 if self._run else self._calm + 1, 0

    def add_odd(self, found: Breakage, request: RequestText) -> bool:
        """Returns whether the finding is firm, in view of the other answers."""
        own, reading = self._note(found, request), found.reading
        if reading is Reading.PLAIN_FAULT or reading <= Reading.LIKELY_ASKED:
            return found.is_firm
        if self.can_ask and not found.is_firm:
            return False
        if self._has_turned(found, own.wording, request):
            return True
        if self.can_ask and found.is_orderly and request.instructions:
            return False  # Any system prompt may ask for it, and control prompts will show whether it does.
        votes = self._votes()
        alike = sum(each.voter == own.voter for each in self._odd)
        is_widespread = votes >= _WIDESPREAD and alike <= len(self._odd) / 3
        by_chance = max(2, len(self._odd) / 8) if is_widespread else 1
        if alike > by_chance and self._lies_with_the_wording(own.wording, is_widespread):
            return False
        return votes > _INVITED if found.is_firm else is_widespread and own.vote > 0

    def _votes(self) -> float:
        return sum({each.voter: each.vote for each in self._odd}.values())

    def _subjects(self) -> int:
        return len({each.wording.words for each in self._odd})

    def _note(self, found: Breakage, request: RequestText) -> _Oddity:
        self._turn += 1
        self._run += 1
        while self._odd and self._odd[0].turn < self._turn - _TURNS_KEPT:
            self._odd.popleft()
        wording = _wording(request.latest[:_CHARACTERS_READ])
        alike = (each for each in self._odd if each.kind == found.kind and each.wording.is_like(wording))
        voter, vote = next((each.voter for each in alike), self._turn), float(_VOTES[found.reading])
        if found.reading is Reading.UNEXPLAINED:
            is_in_role = request.has_a_role or _is_silent_in_role(found, request)
            is_repeat = voter != self._turn or is_in_role
            if is_repeat and (slight := self._vote_of_a_repeat(found, wording, request)):
                voter, vote = self._turn, slight
            elif is_in_role:
                vote = 0  # The system prompt is one wording, and may account for them all.
            elif found.kind == "run_on":
                vote /= 2  # People often ask for a script.
        self._odd.append(_Oddity(self._turn, found.kind, wording, voter, vote))
        return self._odd[-1]

    def _vote_of_a_repeat(self, found: Breakage, wording: Wording, request: RequestText) -> float:
        """Where the model is odd on any subject and little speaks for it, each answer has a slight vote."""
        if self._subjects() < _SUBJECTS:
            return 0
        if _is_silent_in_role(found, request):
            return 0 if self._sound else _SLIGHT_VOTE
        is_varied = len({each.voter for each in self._odd}) >= _SEVERAL
        # Such a request counts as a task only because it cannot be read.
        if self.can_ask or not (request.is_foreign or (request.is_bare and is_varied)):
            return 0
        if self._has_precedent(wording):
            return 2 * _SLIGHT_VOTE  # The wording has had ordinary answers too.
        return 0 if self._sound else _SLIGHT_VOTE

    def _has_precedent(self, wording: Wording) -> bool:
        return any(wording.is_like(_wording(each)) for each in self._sound)

    def _lies_with_the_wording(self, wording: Wording, is_widespread: bool) -> bool:
        if not is_widespread and self.can_ask:
            return True
        lately = sum(each.turn > self._turn - _LATELY for each in self._odd) / min(self._turn, _LATELY)
        answers_others = lately <= 3 / 4 if is_widespread else bool(self._sound)
        return answers_others and not self._has_precedent(wording)

    def _has_turned(self, found: Breakage, wording: Wording, request: RequestText) -> bool:
        """The model long answered well, and now always fails under the same wording or system prompt."""
        if self._calm < _LONG_CALM or self._run < _RUN:
            return False
        if request.instructions != self._calm_under:
            is_long = self._run * _SLIGHT_VOTE >= _WIDESPREAD
            return is_long and _is_silent_in_role(found, request) and self._subjects() >= _SUBJECTS
        run = list(self._odd)[-min(self._run, _LATELY) :]
        is_varied = len({each.voter for each in run}) >= _WIDESPREAD and min(each.vote for each in run) >= 0
        if is_varied and (request.may_be_a_filter or request.has_a_set_form):
            return True
        return sum(wording.is_like(_wording(each), closely=True) for each in self._sound) >= _PRECEDENTS
