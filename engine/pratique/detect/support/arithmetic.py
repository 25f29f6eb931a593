"""Tells a figure that an answer has worked out from one that it has changed."""

import re
from collections.abc import Iterator
from itertools import chain, permutations, product

from pratique.detect.support.quantities import values_of

_FIGURE = re.compile(r"(?<![\w.\n\[])(?:\d{1,3}(?:[.,]\d{3}(?!\d)){1,4}|\d{1,15})(?:[.,]\d{1,6})?")
"""But for the number of a list item or a citation."""
_LONGEST_READ = 8000
_QUOTED = 40
_MOST_FIGURES = 12
"""Among more, some pair gives nearly any small number by chance."""


def is_worked_out(answer: str, question: str, passages: str) -> bool:
    """The answer has new figures, and one step of arithmetic on two others gives each of them."""
    stated, asked, given = _figures(answer), _values(question), _values(passages)
    new = [figure for figure in stated if not any(each in asked or each in given for each in figure)]
    shown = [*asked, *(each for each in dict.fromkeys(chain(*stated)) if each in given)]
    if not new or len(new) + len(shown) > 2 * _MOST_FIGURES:
        return False
    unshown = given if len(given) <= _MOST_FIGURES else []
    by_a_rate = [each for pair in permutations(unshown, 2) for each in _by_a_rate(*pair)]
    for figure in new:
        pairs = product(shown, [*shown, *unshown])
        results = chain(by_a_rate, (each for pair in pairs for each in _by_any_step(*pair)))
        if not any(abs(result - each) < _rounding(each) for result in results for each in figure):
            return False
        shown += figure
    return True


def shares_a_figure(answer: str, passages: str) -> bool:
    """Two texts have the same digit too often for that to count."""
    return any(figure >= 10 for figure in set(_values(answer)).intersection(_values(passages)))


def around_a_new_figure(answer: str, passages: str) -> tuple[int, int] | None:
    """The words round the first figure that the passages lack, for a reviewer to read."""
    given = set(chain(*map(_readings, _FIGURE.findall(passages))))
    found = next((each for each in _FIGURE.finditer(answer) if given.isdisjoint(_readings(each[0]))), None)
    if found is None:
        return None
    start, end = (
        answer.rfind(" ", 0, max(0, found.start() - _QUOTED)),
        answer.find(" ", found.end() + _QUOTED),
    )
    return start + 1, len(answer) if end < 0 else end


def _figures(text: str) -> list[tuple[float, ...]]:
    return list(filter(None, dict.fromkeys(map(_readings, _FIGURE.findall(text, 0, _LONGEST_READ)))))


def _values(text: str) -> list[float]:
    return list(dict.fromkeys(chain(*_figures(text))))


def _readings(written: str) -> tuple[float, ...]:
    return tuple(value for value, _ in values_of(written))


def _rounding(figure: float) -> float:
    """A whole number may have been rounded, if it is large enough for that to be told from chance."""
    return 0.51 if figure.is_integer() and figure >= 1000 else 0.0051


def _by_a_rate(amount: float, rate: float) -> Iterator[float]:
    """These seldom give a figure by chance, so the answer need not show its working."""
    if not rate.is_integer():
        yield amount * rate
    if rate < 100 < amount:
        yield from _by_a_percentage(amount, rate)


def _by_a_percentage(amount: float, rate: float) -> tuple[float, ...]:
    share = amount * rate / 100
    return share, amount + share, amount - share


def _by_any_step(one: float, other: float) -> Iterator[float]:
    if one and other and one != other:
        yield from (one + other, abs(one - other), one * other, one / other, other / one)
        yield from (*_by_a_percentage(one, other), *_by_a_percentage(other, one))
