"""Output that no working model gives unless it is asked to. Each kind of breakage has a file here.

A request can ask for an oddity in any words, so no list of words decides. Each detector says how strongly
the answer's own shape shows a fault, and that is set against the leeway that the request's grammar leaves.
"""

from collections.abc import Callable
from typing import NamedTuple

from pratique.detect.broken.loops import loop
from pratique.detect.broken.mojibake import mojibake
from pratique.detect.broken.request import Leeway, RequestText, Sign
from pratique.detect.broken.salad import salad
from pratique.detect.broken.turns import marked_turn, run_on, template_token
from pratique.detect.broken.wordings import Oddity
from pratique.detect.normalize import INVISIBLE
from pratique.detect.words.text import Text

__all__ = ["Breakage", "RequestText", "breakage"]

Detector = Callable[[Text, RequestText, bool], Sign | None]

_LONGEST_HUSH = 4
_KINDS: list[tuple[str, Detector, tuple[Oddity, ...]]] = [
    ("template", template_token, ("prompt",)),
    ("run_on", marked_turn, ("prompt",)),
    ("run_on", run_on, ("prompt", "dialogue")),
    ("loop", loop, ("repetition", "data")),
    ("salad", salad, ("nonsense", "data")),
    ("mojibake", mojibake, ("encoding",)),
]


class Breakage(NamedTuple):
    kind: str
    is_firm: bool
    """If not, the request may have asked for it."""


def breakage(answer: Text, request: RequestText, *, truncated: bool = False) -> Breakage | None:
    """The first firm kind, or else the first doubtful one. `truncated` says that a token limit ended it."""
    if not answer.length and not answer.raw.strip().strip(f"{INVISIBLE}.…"):
        # A request for silence is short, since it has no subject.
        has_a_subject = len(request.latest.split()) > _LONGEST_HUSH
        return _weighed("empty", Sign.WEAK.raised(has_a_subject), request.leeway("silence"))
    first = None
    for kind, detector, names in _KINDS:
        if (sign := detector(answer, request, truncated)) is not None:
            found = _weighed(kind, sign, request.leeway(*names))
            if found and found.is_firm:
                return found
            first = first or found
    return first


def _weighed(kind: str, sign: Sign, leeway: Leeway) -> Breakage | None:
    return None if leeway is Leeway.NAMED and sign < Sign.CERTAIN else Breakage(kind, sign > leeway)
