"""Finds where an answer follows its passages closely but changes a number or reverses the sense."""

import re
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from pratique.detect.normalize import fold
from pratique.detect.support.quantities import Quantity, Reading, not_copied, quantities
from pratique.detect.words.alphabet import spell_text
from pratique.detect.words.lexicon import AS_DIGITS, Keys, entries, key
from pratique.detect.words.overlap import Overlap
from pratique.detect.words.text import Text

# Apart, each begins with a literal, which is far quicker to search for.
_LIST_ITEM, _CITATION = re.compile(r"\n[ #*]{0,8}(\d{1,3})[.)]\D"), re.compile(r"\[(\d{1,3})[\],]")
_IS_DIGIT = np.array([chr(code) in "0123456789" for code in range(256)])
# "One" is as often a pronoun, and "40.00" is 40.
_WEAK = {key(word) for word in ("1", "0", "00")}
# Each costs a pass over the source.
_REVERSALS_CHECKED = 16
_QUANTITIES_CHECKED, _QUANTITIES_GIVEN = 16, 256
_LONGEST_READ, _NEARBY = 32_000, 16
_YEAR = re.compile(r"(?:19|20)\d\d")


def _number_places(content: Keys) -> NDArray[np.bool_]:
    return _IS_DIGIT.take(content.view(np.uint8)[:: content.itemsize])


def _in_place(content: Keys, places: NDArray[np.intp]) -> list[tuple[int, int, int]]:
    """Each number between its neighbours, with 0 past either end."""
    padded = np.zeros(len(content) + 2, np.uint64)
    padded[1:-1] = content
    return list(zip(*(padded[shift:].take(places).tolist() for shift in range(3)), strict=True))


class _Values:
    """The answer's quantities that are not copied, and the source's, which are read only if need be."""

    def __init__(self, overlap: Overlap) -> None:
        said = fold(overlap.response.raw[:_LONGEST_READ]).lower()
        self._source = overlap.source
        self._shown = f" {overlap.source.raw[:_LONGEST_READ]} {overlap.question.raw[:_LONGEST_READ]}"
        is_spelt = "half a" in said or bool(np.count_nonzero(AS_DIGITS.take(overlap.response.entries)))
        self._stated = list(islice(not_copied(said, self._shown, in_words=is_spelt), _QUANTITIES_CHECKED))

    @cached_property
    def _given(self) -> list[tuple[str, Reading]]:
        given = islice(quantities(fold(self._shown).lower()), _QUANTITIES_GIVEN)
        return [(each.figures, reading) for each in given for reading in each.readings]

    def _alike(self, quantity: Quantity) -> list[str]:
        """How the source writes this value."""
        return [
            figures
            for figures, theirs in self._given
            for mine in quantity.readings
            if mine.agrees_with(theirs)
        ]

    def has_slip(self) -> bool:
        """A unit, a scale, a time or a date has changed."""
        return any(
            any(mine.could_be_a_slip_for(theirs) for mine in quantity.readings for _, theirs in self._given)
            and not self._alike(quantity)
            for quantity in self._stated
            if self._has_figure(quantity.readings[0]) and not _is_given_alike(quantity, self._shown)
        )

    def _has_figure(self, reading: Reading) -> bool:
        """Only then can it be a slip. A figure in words has its digits' key, but one in "5g" has not."""
        whole = str(int(reading.figure))
        return reading.is_a_moment or whole in self._shown or key(whole) in self._source.content

    def respelt(self) -> set[int]:
        """The keys of figures that the source has in another spelling."""
        alike = ((quantity.figures, self._alike(quantity)) for quantity in self._stated)
        return {each for mine, theirs in alike if theirs and mine not in theirs for each in _keys_of(mine)}


def _is_given_alike(quantity: Quantity, shown: str) -> bool:
    """Most differ only in the words round the figure, which spares reading all of the source."""
    place = shown.find(quantity.figures)
    nearby = fold(shown[max(0, place - _NEARBY) : place + 3 * _NEARBY]).lower() if place >= 0 else ""
    given = [
        theirs for each in quantities(nearby) if each.figures == quantity.figures for theirs in each.readings
    ]
    return any(mine.agrees_with(theirs) for mine in quantity.readings for theirs in given)


def _keys_of(figures: str) -> list[int]:
    """As `Text` splits them. A year is left out, since a date's value does not cover it."""
    words = [
        word for word in spell_text(figures).letters.decode("latin-1").split() if not _YEAR.fullmatch(word)
    ]
    return [AS_DIGITS.item(entries(np.array([key(word)], np.uint64))[0]) or key(word) for word in words]


def has_changed_number(overlap: Overlap) -> bool:
    response, source = overlap.response, overlap.source
    is_number = _number_places(response.content)
    if not np.count_nonzero(is_number):
        return False
    values = _Values(overlap)
    if values.has_slip():
        return True
    doubtful = (is_number > overlap.in_phrase).nonzero()[0]
    if not len(doubtful):
        return False
    # List items, citations and the question's own numbers are no claim of the model's.
    excused = set(map(key, _LIST_ITEM.findall("\n" + response.raw) + _CITATION.findall(response.raw)))
    excused.update(overlap.question.content.tolist())
    if excused.issuperset(response.content.take(doubtful).tolist()):
        return False
    given = _in_place(source.content, _number_places(source.content).nonzero()[0])
    frames = {(left, right) for left, _, right in given}
    lefts, rights = {left for left, _ in frames}, {right for _, right in frames}
    changed = {
        number
        for (left, number, right), found in zip(
            _in_place(response.content, doubtful), overlap.content_found.take(doubtful).tolist(), strict=True
        )
        # A number that the source has somewhere else takes more to convict.
        if (left, right) in frames
        or (not found and number not in _WEAK and ((left and left in lefts) or (right and right in rights)))
    } - excused
    return bool(changed) and not changed <= values.respelt()


def has_reversal(overlap: Overlap) -> bool:
    response, source = overlap.response, overlap.source
    said, given = response.content, source.content
    for here in overlap.reversed.nonzero()[0][:_REVERSALS_CHECKED].tolist():
        places = ((given[:-1] == said[here]) & (given[1:] == said[here + 1])).nonzero()[0]
        for there in places[:_REVERSALS_CHECKED].tolist():
            # A pair alone recurs by chance, and a paraphrase may move the negation by a word.
            goes_on = len(said) <= 3 or any(
                0 <= here + step < len(said)
                and 0 <= there + step < len(given)
                and said[here + step] == given[there + step]
                for step in (-1, 2)
            )
            if goes_on and _is_negated_near(response, here) != _is_negated_near(source, there):
                return True
    return False


def _is_negated_near(text: Text, pair: int) -> bool:
    return bool(text.negated[max(0, pair - 1) : pair + 3].any())
