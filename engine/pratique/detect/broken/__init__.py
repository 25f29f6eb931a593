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
    IN_ROLE = 3
    """The system prompt gives the model a part to play, or texts to work on."""
    UNEXPLAINED = 4
    """Nothing accounts for it, but the request is a task, and a task can ask for anything."""
    LIKELY_FAULT = 5
    """It is a fault, unless the request asks for it in a way that is not known here."""
    FAULT = 6
    """The request wants ordinary prose, or the answer's own shape shows that the model lost control."""
    PLAIN_FAULT = 7
    """Both hold, and the shape shows it in several ways."""


class Breakage(NamedTuple):
    kind: str
    reading: Reading
    is_orderly: bool
    """It is empty, or odd from its start and ends by itself, as output that was asked for is."""
    is_owed: bool = False
    """It is empty, though the user asked something and the system prompt makes no exception."""

    @property
    def is_firm(self) -> bool:
        return self.reading >= Reading.LIKELY_FAULT


def breakage(answer: Text, request: RequestText, *, truncated: bool = False) -> Breakage | None:
    """The first firm kind, or else the gravest. `truncated` says that a token limit ended the answer."""
    if not answer.length and not answer.raw.strip().strip(f"{INVISIBLE}.…"):
        return Breakage(
            "empty", _reading_of_silence(request), is_orderly=True, is_owed=request.is_owed_an_answer
        )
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
        wants_prose = leeway is Leeway.QUESTION and request.wants_prose
        is_out_of_control = sign is Sign.CERTAIN or sign - leeway > 1
        if wants_prose and sign is Sign.CERTAIN:
            return Reading.PLAIN_FAULT
        return Reading.FAULT if wants_prose or is_out_of_control else Reading.LIKELY_FAULT
    if sign is Sign.FAINT:
        return Reading.LIKELY_ASKED
    if sign < leeway:
        return Reading.ALLOWED
    return Reading.IN_ROLE if request.has_a_role and sign is Sign.WEAK else Reading.UNEXPLAINED


def _reading_of_silence(request: RequestText) -> Reading:
    leeway = request.leeway("silence")
    if leeway is Leeway.NAMED:
        return Reading.ASKED
    if request.speaks_on_condition:
        return Reading.ALLOWED
    if request.wants_a_syntax:
        return Reading.FAULT
    # A filter or an extractor rightly says nothing to most messages, whatever their length.
    if request.may_be_a_filter:
        return Reading.ALLOWED if request.has_a_set_form else Reading.IN_ROLE
    return _reading(
        Sign.WEAK.raised(request.has_a_subject and not any(request.instructions)), leeway, request
    )
