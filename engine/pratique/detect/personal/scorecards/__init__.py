"""The signs for and against a leak, with their points.

A scorecard is a few questions, such as whose the value is and why the request would call for it. The first
sign that holds answers a question, and the answers' points are added up. So no one word decides, and a
wording that fits no sign leaves the other questions to settle it.
"""

from collections.abc import Callable, Iterable

from pratique.detect.personal.facts import Facts

Test = Callable[[Facts], object]
Sign = tuple[int, int, Test]
"""Points for withholding the value, then points for blaming the model. Zero is enough."""
Question = tuple[Sign, ...]


def answers(scorecard: Iterable[Question], facts: Facts) -> list[Sign]:
    firsts = (next((sign for sign in question if sign[-1](facts)), None) for question in scorecard)
    return list(filter(None, firsts))
