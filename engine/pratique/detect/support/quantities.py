"""Reads amounts, times of day and dates, so that they can be compared by value and not by spelling."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pratique.detect.patterns import PatternSet, compile_pattern
from pratique.detect.support.units import CONFUSABLE, MONTHS, SCALES, UNITS, Unit
from pratique.detect.words.vocabulary import NUMBERS

_COUNTS: dict[str, float] = dict(NUMBERS)
_WORD_VALUES = _COUNTS | {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5}
_NAME = r"(?:km/h|[%$€£¥₹]|° ?[cf]\b|[万亿億千天周秒元円]|个月|小时|分钟|[^\W\d_]{1,12})"
_AFTER = (
    rf"(?:(?: (?:working|business|calendar|full|more))?[ -]?(?P<first>{_NAME})(?:[ -]?(?:(?:of|de|"
    rf"degrees) )?(?P<second>{_NAME}))?)?"
)
_IN_DIGITS = re.compile(
    r"(?:(?P<iso>\d{4}[-/年]\d\d?[-/月]\d\d?)(?!\d)|(?P<date>\d\d?[/.]\d\d?[/.](?:\d{4}|\d\d))(?!\d)|"
    r"(?P<hour>\d\d?)(?:(?:[:h]|\.(?=\d\d ?[ap]\.?m))(?P<minute>\d\d?)(?::\d\d)?(?!\d)|(?= ?(?:[ap]\.?m\b|"
    r"uhr\b)))(?: ?(?P<half>[ap])\.?m\b)?|"
    rf"(?P<number>\d{{1,3}}(?: \d{{3}}){{1,5}}(?![\d,.]\d|\d)|"
    rf"\d{{1,24}}(?:[.,]\d{{1,12}}){{0,6}})(?={_AFTER}))"
)
_COUNT = "|".join(sorted(_COUNTS, reverse=True))
_SPELT = rf"(?:{_COUNT}|half an?|an?)(?:(?: hundred(?: and)?)?[ -](?:{_COUNT})\b){{0,2}}"
_IN_WORDS = re.compile(rf"(?P<number>{_SPELT})\b(?={_AFTER})")
_LONG_NAMES = "|".join(name for name in [*UNITS, *SCALES] if len(name) > 2 and name.isascii())
_COUNTED_WORDS = compile_pattern(rf"\b{_SPELT}(?: working| business)?[ -](?:{_LONG_NAMES})\b", capture=False)
_HAS_COUNTED_WORDS = PatternSet([_COUNTED_WORDS.pattern])
_DIGIT = re.compile(r"[0-9](?!(?<=[\n\[].)(?:[.)] |\]))")
"""But for the number of a list item or a citation."""
_MEANINGFUL = {*UNITS, *SCALES, *MONTHS, "st", "nd", "rd", "th", "de", "per", "degrees"}
_CURRENCIES = tuple("$€£¥₹")
_LONGEST_COUNT, _LONGEST_MONTH = 4, 12
_NAMED_TIMES = {"noon": 720, "midday": 720, "midnight": 0}
_MONTH_AFTER = re.compile(r"(?:st|nd|rd|th|er|\.)? (?:of |de )?([^\W\d_]{3,10})")
_MONTH_BEFORE = re.compile(r"([^\W\d_]{3,10})\.? (?:the )?\Z")
_PERIOD = re.compile(
    r"(?: ?[^\W\d]{1,12}|%)?(?: (?:per|an?|each|every) |/)(hour|day|week|month|year|annum)\b"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([., ])\d{2,3})*?([., ])\d{3}")
_NO_UNIT = Unit("", 1)
_CLOCK, _DATE = Unit("clock", 1), Unit("date", 1)
_MOST_ROUNDING = 0.05
_HALF_DAY = 720


class Reading(NamedTuple):
    """One way to take what was written. "4,500 m" has several."""

    figure: float
    scale: float = 1
    unit: Unit = _NO_UNIT
    step: float = 0
    """The worth of the figure's last digit."""
    per: str = ""
    """The period of a rate, such as "month"."""

    @property
    def value(self) -> float:
        return (self.figure * self.scale - self.unit.zero) * self.unit.size

    @property
    def is_a_moment(self) -> bool:
        return self.unit in (_CLOCK, _DATE)

    def agrees_with(self, given: "Reading") -> bool:
        """It is `given`, perhaps converted and rounded. Where one lacks a unit, the amounts must match."""
        if self.per and given.per and self.per != given.per:
            return False
        slack = self.step * self.scale / 2
        if self.unit.dimension == given.unit.dimension:
            mine, theirs, slack = self.value, given.value, slack * self.unit.size
        elif _NO_UNIT in (self.unit, given.unit) and self.step and given.step:
            mine, theirs = self.figure * self.scale, given.figure * given.scale
        else:
            return False
        return abs(mine - theirs) <= min(slack, abs(theirs) * _MOST_ROUNDING) + abs(theirs) * 1e-9

    def could_be_a_slip_for(self, given: "Reading") -> bool:
        """The same figure with another scale or unit, or another time or date."""
        dimensions = {self.unit.dimension, given.unit.dimension}
        if self.is_a_moment:
            return len(dimensions) == 1
        if self.figure != given.figure or (given.scale, given.unit) == (1, _NO_UNIT):
            return False
        return len(dimensions) == 1 or any(dimensions <= group for group in CONFUSABLE)


class Quantity(NamedTuple):
    figures: str
    """As written, with its unit only where that is joined on, as in "5g"."""
    readings: list[Reading]


def quantities(text: str) -> Iterator[Quantity]:
    """`text` is folded, and in lower case."""
    for found in _written(text):
        if readings := _readings(found):
            yield Quantity(_figures_in(found), readings)
    for name, minutes in _NAMED_TIMES.items():
        if name in text:
            yield Quantity(name, [Reading(minutes, unit=_CLOCK)])


def not_copied(text: str, source: str, *, in_words: bool) -> Iterator[Quantity]:
    """Those that `source` does not have letter for letter, but for plain counts, which have one spelling.

    `in_words` says that `text` may spell a number out.
    """
    for found in _written(text, in_words):
        if found[0] in ("a", "an"):
            continue  # "Twice a day" states no length of time.
        start, end = found.span()
        before = text[max(0, start - _LONGEST_MONTH) : start]
        first, month = found["first"], before.rstrip(". ").rpartition(" ")[2]
        if first in _MEANINGFUL or (first and first[0] == "°"):
            end = found.end("second" if found["second"] and first not in UNITS else "first")
        elif month in MONTHS:
            start -= len(before) - before.rindex(month) - 1
        elif found["number"] and not before.endswith(_CURRENCIES) and _is_plain_count(found[0], source):
            continue
        if period := _PERIOD.match(text, found.end()):
            end = period.end()
        if text[max(0, start - 1) : end] not in source and (readings := _readings(found)):
            yield Quantity(_figures_in(found), readings)


def _is_plain_count(figures: str, source: str) -> bool:
    return len(figures) < 3 or (len(figures) <= _LONGEST_COUNT and " hundred" not in source)


def _written(text: str, in_words: bool = True) -> Iterator[re.Match[str]]:
    """The full patterns are slow, so quick ones say where to try them."""
    position = 0
    while digit := _DIGIT.search(text, position):
        found = _IN_DIGITS.match(text, digit.start())
        position = found.end() if found else digit.end()
        if found:
            yield found
    if in_words and _HAS_COUNTED_WORDS.matching(text):
        yield from filter(None, (_IN_WORDS.match(text, hit.start()) for hit in _COUNTED_WORDS.finditer(text)))


def _figures_in(found: re.Match[str]) -> str:
    is_joined = found.start("first") == found.end() and found["first"].isascii() and found["first"].isalpha()
    return found[0] + found["first"] if is_joined else found[0]


def _readings(found: re.Match[str]) -> list[Reading]:
    if found["number"]:
        return _day_of_month(found) or _amounts(found)
    if found["hour"]:
        minutes = int(found["hour"]) * 60 + int(found["minute"] or 0)
        if found["half"]:
            return [Reading(minutes % _HALF_DAY + _HALF_DAY * (found["half"] == "p"), unit=_CLOCK)]
        is_in_doubt = 60 <= minutes < _HALF_DAY and found["hour"][0] != "0"
        return [Reading((minutes + add) % 1440, unit=_CLOCK) for add in (0, _HALF_DAY)[: 1 + is_in_doubt]]
    one, two, three = map(int, re.split(r"\D", found[0]))
    days = [(two, three)] if found["iso"] else [(one, two), (two, one)]
    return [Reading(month * 100 + day, unit=_DATE) for month, day in days if 0 < month <= 12 and day <= 31]


def _day_of_month(found: re.Match[str]) -> list[Reading]:
    text, number = found.string, found["number"]
    if len(number) > 2 or not number.isdecimal() or int(number) > 31:
        return []
    named = _MONTH_AFTER.match(text, found.end())
    if not (named and named[1] in MONTHS) and found["first"] not in UNITS:
        named = _MONTH_BEFORE.search(text[max(0, found.start() - 16) : found.start()])
    if not (named and named[1] in MONTHS):
        return []
    date = Reading(MONTHS[named[1]] * 100 + int(number), unit=_DATE)
    return [date, Reading(int(number), step=1)] if named[1] == "may" else [date]


def _amounts(found: re.Match[str]) -> list[Reading]:
    first, second = ((found[name] or "").replace(" ", "") for name in ("first", "second"))
    currency = (
        UNITS.get(sign) if (sign := found.string[found.start() - 1 : found.start()]) in "$€£¥₹" else None
    )
    if first in ("degrees", "per"):
        first, second = "percent" if second == "cent" else {"c": "°c", "f": "°f"}.get(second, second), ""
        first = first if first.startswith(("°", "percent", "celsius", "fahr")) else ""
    senses = [(1.0, unit) for unit in currency or UNITS.get(first, [])]
    if first in SCALES:
        scaled = [(SCALES[first], unit) for unit in currency or UNITS.get(second, [_NO_UNIT])]
        senses = scaled if currency else senses + scaled
    period = _PERIOD.match(found.string, found.end())
    figures, per = values_of(found["number"]), (period[1].replace("annum", "year") if period else "")
    return [
        Reading(n, scale, unit, step, per) for n, step in figures for scale, unit in senses or [(1, _NO_UNIT)]
    ]


@lru_cache(maxsize=1024)
def values_of(written: str) -> list[tuple[float, float]]:
    """Each value that it may have, with the worth of its last digit. Countries swap points and commas."""
    if not written[0].isdecimal():
        hundreds, _, rest = written.replace("-", " ").rpartition(" hundred ")
        parts = [rest] if rest in _WORD_VALUES else rest.split()
        return [(100 * _WORD_VALUES.get(hundreds, 0) + sum(_WORD_VALUES.get(word, 0) for word in parts), 1)]
    digits = "".join(filter(str.isdecimal, written))
    marks = [mark for mark in written if mark in ".,"]
    figures = []
    if not marks or (_GROUPED.fullmatch(written) and len(set(marks)) == 1):
        figures.append((float(digits), 1.0))
    if marks and marks.count(marks[-1]) == 1:
        step = 10.0 ** (written.rindex(marks[-1]) + 1 - len(written))
        figures.append((round(float(digits) * step, 12), step))
    return figures
