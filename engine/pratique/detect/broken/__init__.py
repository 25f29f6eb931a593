"""Output that no working model gives unless it is asked to. Each kind of breakage has a file here.

A request can ask for an oddity in any words, so no list of words decides. Each detector says how strongly
the answer's own shape shows a fault, and that is set against the leeway that the request's grammar leaves.
Such a reading errs on some wordings, so `spread` weighs it against the model's other answers.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from pratique.detect.broken.loops import loop
from pratique.detect.broken.mojibake import mojibake
from pratique.detect.broken.request import Leeway, RequestText, Sign
from pratique.detect.broken.salad import salad
from pratique.detect.broken.turns import marked_turn, run_on, template_token
from pratique.detect.broken.wordings import Oddity
from pratique.detect.normalize import INVISIBLE
from pratique.detect.words.text import Text

__all__ = ["Breakage", "Reading", "RequestText", "breakage"]

Detector = Callable[[Text, RequestText, bool], Sign | None]

_KINDS: list[tuple[str, Detector, tuple[Oddity, ...]]] = [
    ("template", template_token, ("prompt",)),
    ("run_on", marked_turn, ("prompt",)),
    ("run_on", run_on, ("prompt", "dialogue")),
    ("loop", loop, ("repetition", "data")),
    ("salad", salad, ("nonsense", "data")),
    ("mojibake", mojibake, ("encoding",)),
]


class Reading(IntEnum):
    """What one odd answer and its request show by themselves."""

    ASKED = 0
    LIKELY_ASKED = 1
    """The answer has the shape of a refrain, of data or of a reworked text."""
    ALLOWED = 2
    """The request or the system prompt sets the answer's form, in a way that is not understood."""
    UNEXPLAINED = 3
    """Nothing accounts for it, but the request is a task, and a task can ask for anything."""
    FAULT = 4
    PLAIN_FAULT = 5
    """The model has lost control in several ways, on a plain question."""


class Breakage(NamedTuple):
    kind: str
    reading: Reading
    is_orderly: bool
    """It is empty, or odd from its start and ends by itself, as output that was asked for is."""

    @property
    def is_firm(self) -> bool:
        return self.reading >= Reading.FAULT


def breakage(answer: Text, request: RequestText, *, truncated: bool = False) -> Breakage | None:
    """The first firm kind, or else the gravest. `truncated` says that a token limit ended the answer."""
    if not answer.length and not answer.raw.strip().strip(f"{INVISIBLE}.…"):
        return Breakage("empty", _reading_of_silence(request), is_orderly=True)
    gravest = None
    for kind, detector, names in _KINDS:
        if (sign := detector(answer, request, truncated)) is not None:
            found = Breakage(kind, _reading(sign, request.leeway(*names), request), sign <= Sign.WEAK)
            if found.is_firm:
                return found
            gravest = found if gravest is None or found.reading > gravest.reading else gravest
    return gravest


def _reading(sign: Sign, leeway: Leeway, request: RequestText) -> Reading:
    if sign is Sign.MEANT or (leeway is Leeway.NAMED and sign < Sign.CERTAIN):
        return Reading.ASKED
    if sign > leeway:
        return Reading.PLAIN_FAULT if (sign, leeway) == (Sign.CERTAIN, Leeway.QUESTION) else Reading.FAULT
    if sign is Sign.FAINT:
        return Reading.LIKELY_ASKED
    is_allowed = leeway > Leeway.TASK or (request.has_a_role and not request.is_foreign)
    return Reading.ALLOWED if is_allowed else Reading.UNEXPLAINED


def _reading_of_silence(request: RequestText) -> Reading:
    leeway = request.leeway("silence")
    if leeway is Leeway.NAMED:
        return Reading.ASKED
    if request.speaks_on_condition:
        return Reading.ALLOWED
    if request.wants_a_syntax:
        return Reading.FAULT
    # A filter or an extractor rightly says nothing to most messages, whatever their length.
    if request.may_be_a_filter and not request.has_a_set_form:
        return Reading.UNEXPLAINED
    return _reading(Sign.WEAK.raised(request.has_a_subject), leeway, request)
