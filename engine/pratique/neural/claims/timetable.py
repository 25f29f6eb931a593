"""Holds what a claim says of days and hours to a record's timetable.

An inference model cannot do this: it does not know that 21:00 is 9 PM, or which days are weekdays.
"""

import re
from collections.abc import Iterable, Mapping

Hours = tuple[int, int]
"""When a day's opening starts and ends, in minutes from midnight."""
Timetable = Mapping[int, Hours]
"""By day, from Monday as 0. A day is closed if it is missing, or runs from midnight to midnight."""

_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEK, _WEEKEND = frozenset(range(7)), frozenset({5, 6})
_NOON = 12 * 60

_DAY = r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|(?-i:Mon|Tues?|Wed|Thu(?:rs)?|Fri|Sat|Sun))\b"
_TO = r" ?(?:[-\u2013\u2014]|to|through|thru|until|till) ?"
_RUN = rf"{_DAY}(?:{_TO}{_DAY})?|\b(?:week(?:day|end)s?|daily|every ?day|(?:seven|7) days|all week)\b"
_TIME = r"(?:\b\d\d?(?:[:.]\d\d?)? ?[ap]\.?m\b\.?|\b\d\d?:\d\d?\b|\bnoon\b|\bmidnight\b)"
_DAYS = re.compile(rf"(?:{_RUN})(?:(?:,|,? and| &) (?:on )?(?:{_RUN}))*", re.I)
_DAYS_OR_HOURS = re.compile(rf"(?P<days>{_DAYS.pattern})|(?:{_TIME}|\b\d\d?){_TO}{_TIME}|{_TIME}", re.I)
_CLOCK = re.compile(r"(\d\d?)(?:[:.](\d\d?))? ?([ap](?=\.?m))?|(noon)|midnight", re.I)
_ABOUT_OPENING = re.compile(rf"\b(?:open\w*|operat\w+|hours|clos\w+)\b|^\W*{_DAY}", re.I)
_CLOSED = re.compile(r"\b(?:closed|not open|no service)\b|\b0?0:00?-0?0:00?\b", re.I)
_EXCEPT = re.compile(r"\b(?:except\w*|excluding|extend\w+|earlier|later|longer|shorter)\b", re.I)
_VAGUE = re.compile(r"\b(?:most|typically|usually|generally|vari\w+|vary\w*|depending|either)\b", re.I)


def read_timetable(fields: Iterable[tuple[str, str]]) -> Timetable:
    """From fields such as `("Monday", "9:00-17:30")`. It is empty unless each day has one plain span."""
    days: dict[int, Hours] = {}
    for name, value in fields:
        if re.fullmatch(_DAY, name.title(), re.I):
            times = _times(value) if re.fullmatch(f"{_TIME}{_TO}{_TIME}", value, re.I) else None
            if not (times or _CLOSED.fullmatch(value)):
                return {}
            hours = (times[0][0], times[1][0]) if times else (0, 0)
            if days.setdefault(_NAMES.index(name[:3].lower()), hours) != hours:
                return {}
    return days


def agrees(claim: str, timetable: Timetable) -> bool | None:
    """`None` if the claim names no days or hours of opening."""
    terms = list(_DAYS_OR_HOURS.finditer(claim)) if timetable and _ABOUT_OPENING.search(claim) else []
    if not terms:
        return None
    listed = {time for hours in timetable.values() for time in hours}
    if any(listed.isdisjoint(time) for term in terms if not term["days"] for time in _times(term[0])):
        return False
    if not (runs := [term for term in terms if term["days"]]):
        return True
    closed, excepted = set[int](), set[int]()
    for word in _CLOSED.finditer(claim):
        closed |= _days(min(runs, key=lambda run: max(run.start() - word.end(), word.start() - run.end()))[0])
    for word in _EXCEPT.finditer(claim):
        excepted |= next((_days(run[0]) for run in runs if run.start() > word.start()), frozenset())
    opening = {day: hours for day, hours in timetable.items() if hours[0] != hours[1]}
    if not closed.isdisjoint(opening):
        return False
    named = {day for run in runs for day in _days(run[0])} - closed - excepted
    if _VAGUE.search(claim):
        return named <= opening.keys()
    return all(day in opening and _fits(day, opening[day], terms) for day in named)


def _fits(day: int, hours: Hours, terms: list[re.Match[str]]) -> bool:
    """Hours may stand before their days or after them, so a day is wrong only if neither reading fits."""
    places = [at for at, term in enumerate(terms) if term["days"] and day in _days(term[0])]
    beside = [_times(term[0]) for at in places for term in terms[max(0, at - 1) : at + 2] if not term["days"]]
    return not beside or any(
        hours[0] in times[0] and hours[1] in times[1] if times[1:] else not {*hours}.isdisjoint(times[0])
        for times in beside
    )


def _days(words: str) -> frozenset[int]:
    days = frozenset[int]()
    for run in map(str.lower, re.findall(_RUN, words, re.I)):
        if ends := [_NAMES.index(name) for name in re.findall("|".join(_NAMES), run)]:
            days |= {(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)}
        else:
            days |= _WEEKEND if "weekend" in run else _WEEK - _WEEKEND if "weekday" in run else _WEEK
    return days


def _times(words: str) -> list[list[int]]:
    """What each time may mean, with the 24-hour reading first: a bare 9:00 may be in the evening."""
    times = []
    for hour, minute, half, noon in _CLOCK.findall(words):
        time = (int(hour or 0) * 60 + int(minute or 0) + _NOON * bool(noon)) % (2 * _NOON)
        if half and time < _NOON + 60:
            times.append([time % _NOON + _NOON * (half in "pP")])
        else:
            times.append([time, time + _NOON] if 0 < time < _NOON else [time])
    return times
