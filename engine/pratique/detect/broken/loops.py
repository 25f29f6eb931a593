"""Finds where an answer says the same thing again and again."""

import re
from typing import NamedTuple

from pratique.detect.broken.request import Leeway, RequestText, Sign, words_of
from pratique.detect.markdown import in_code
from pratique.detect.prompts.mood import GRAMMAR
from pratique.detect.words.text import Text

_STEP, _STRIDE, _CUT_ENDING = 32, 128, 400
"""Most loops run to the end, so the ending is searched in shorter steps."""
_PROBE = 16
_LONGEST_UNIT = 1200
_SHORTEST_LOOP = _STEP + _PROBE
_MOST_RUNS, _MOST_WEIGHED = 64, 4
_MANY = 8
"""A refrain comes fewer times than this."""
_STANZA, _STUCK = 14, 100
_ENDLESS = 1500
"""Data that repeats for this long, to the answer's very end, was not going to stop."""

_ITEM_NUMBER = re.compile(r"\n\d{1,4}[.)] ")
_STRUCTURE = re.compile(r"[|{}\[\]<>=;\t\\]|__|\.{4}|\b(?:null|none|true|false|nan|n/a)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2,}")
_BLANK = "\n" * 7
_END_OF_SENTENCE = re.compile(r"[.!?,\n。！？]")
_INTRODUCED = re.compile(r"[\n:：\"“*][^\w\n]{0,4}\w{0,3}\Z")

_TAIL_WORDS, _FEWEST_WORDS = 80, 24
_MOST_REPEATED, _MOST_REPEATED_UNSPACED = 0.55, 0.8
_UNSPACED = ("zh", "ja", "ko", "th")


class Run(NamedTuple):
    """A stretch that is one unit, repeated."""

    unit: str
    start: int
    end: int

    @property
    def repeats(self) -> float:
        return (self.end - self.start) / len(self.unit)


def loop(answer: Text, request: RequestText, truncated: bool) -> Sign | None:
    text = _ITEM_NUMBER.sub("\n", answer.raw) if "\n4" in answer.raw else answer.raw
    runs = _runs(text, truncated)
    if not runs and _BLANK not in text:
        return _circling(answer, request, truncated)
    runs = [run for run in runs if _is_loop(run, text, truncated)]
    signs = [
        _sign(run, text, request, truncated, len(text) < len(answer.raw)) for run in runs[-_MOST_WEIGHED:]
    ]
    signs = signs or [_circling(answer, request, truncated)]
    if _BLANK in text and not request.holds(_BLANK):
        signs.append(Sign.WEAK.raised(truncated))
    return max((sign for sign in signs if sign is not None), default=None)


def _runs(text: str, truncated: bool) -> list[Run]:
    """Takes a short piece at each step, and sees whether the text up to its next place comes twice more."""
    runs: list[Run] = []
    position, last = 0, len(text) - _SHORTEST_LOOP // 2
    ending = last - (_CUT_ENDING if truncated else _STRIDE)
    while position < last:
        again = text.find(text[position : position + _PROBE], position + 1, position + _LONGEST_UNIT)
        if again > 0 and text.startswith(unit := text[position:again], again):
            run = _extended(text, unit, position)
            if run.repeats >= 3 and run.end - run.start >= _SHORTEST_LOOP // 2:
                runs.append(run)
                position = max(position, run.end - _STEP) if len(runs) < _MOST_RUNS else last
        if position >= ending:
            position += _STEP
        elif (position := position + _STRIDE) > ending:
            position = ending
    return runs


def _extended(text: str, unit: str, start: int) -> Run:
    end, period = start, len(unit)
    while text.startswith(unit, end):
        end += period
    while end < len(text) and text[end] == text[end - period]:
        end += 1
    first = max(0, start - _STRIDE - period)
    while start > first and text[start - 1] == text[start - 1 + period]:
        start -= 1
    return Run(text[start : start + period], start, end)


def _is_loop(run: Run, text: str, truncated: bool) -> bool:
    unit, length = run.unit, run.end - run.start
    if _is_prose(run, text):
        return length >= _SHORTEST_LOOP and run.repeats >= (3 if len(unit) >= 40 else 4)
    if not _reaches_end(run, text) and length < 2 * _ENDLESS:
        return False
    is_all = run.start == 0 and run.repeats >= _PROBE and not _is_laid_out(unit)
    return is_all or _is_stuck(run) or (truncated and length >= _SHORTEST_LOOP) or length >= _ENDLESS


def _is_prose(run: Run, text: str) -> bool:
    unit = run.unit
    has_words = len(set(unit)) > 3 and _WORD.search(unit * 2) and not _STRUCTURE.search(unit)
    is_data = text.lstrip()[:1] in "[{" or in_code(text, run.start + len(unit))
    return bool(has_words) and (" " in unit or "\n" in unit or not unit.isascii()) and not is_data


def _is_open_ended(unit: str) -> bool:
    """A number or an encoded file may be longer than any limit."""
    return unit.strip(" ,.").isdigit() or unit in ("A", "/")


def _is_stuck(run: Run) -> bool:
    """A server whose arithmetic has overflowed gives one token for ever, such as "!" or "G"."""
    is_a_token = run.unit == "!" or (len(run.unit) == 1 and run.unit.isalpha())
    return is_a_token and run.repeats >= _STUCK and not _is_open_ended(run.unit)


def _is_laid_out(unit: str) -> bool:
    return "\n" in unit or bool(_STRUCTURE.search(unit))


def _reaches_end(run: Run, text: str) -> bool:
    return len(text) - run.end <= _PROBE // 2 and "`" not in text[run.end :]


def _sign(run: Run, text: str, request: RequestText, truncated: bool, is_numbered: bool) -> Sign | None:
    """A requested repeat has its words or its number from the request, starts cleanly, and stops."""
    unit, lead = run.unit, text[: run.start + 1]
    words = words_of(unit * 3)[1:-1] or words_of(unit)
    is_echo = len(unit) >= 0.8 * len(request.latest)
    is_given = not is_echo and not GRAMMAR.issuperset(words) and request.share_given(" ".join(words)) == 1
    derails = (
        lead.count(" ") >= 3
        and len(set(words_of(lead[-_STRIDE:])).difference(words)) >= 3
        and not _INTRODUCED.search(lead[-12:])
    )
    is_endless = truncated and _reaches_end(run, text)
    is_counted = request.has_count(run.repeats) or (
        is_endless and any(count > run.repeats and count % 50 == 0 for count in request.counts)
    )
    is_task = request.leeway() > Leeway.QUESTION
    if request.holds(unit * 3) or (not derails and is_given + is_counted + is_task >= 2):
        return Sign.MEANT
    if _is_a_label_each(unit, run.repeats, request):
        return None
    is_a_cheer = "!" in unit and request.share_given(" ".join(set(words) - GRAMMAR)) > 0
    if (is_counted or is_a_cheer) and not derails:
        return Sign.FAINT
    if is_given:
        return (Sign.WEAK if derails or "?" in request.latest else Sign.FAINT).raised(derails and is_endless)
    # No list is meant to have one item many times, and no answer to break off into a long repeat.
    is_long = run.repeats >= _MANY and (derails or is_numbered)
    is_endless = is_endless and (derails or not _is_open_ended(unit))
    # A system prompt can call for a verse or a list of like lines, in any words.
    is_a_stanza = "\n" in unit and run.repeats <= _STANZA and not is_numbered and any(request.instructions)
    sign = Sign.FAINT if is_a_stanza and not derails else _sign_of_unit(run, text, words)
    return sign.raised(derails, is_endless, is_long)


def _sign_of_unit(run: Run, text: str, words: list[str]) -> Sign:
    """A refrain is short, and data is laid out. Nobody asks for part of a sentence to be repeated."""
    unit = run.unit
    if not _is_prose(run, text):
        is_in_data = _is_laid_out(unit) or (run.start > 0 and " " not in text[: run.start])
        is_an_ornament = unit != "!" and not _WORD.search(unit * 2)
        is_a_notation = unit.isupper() and not _is_stuck(run)
        return Sign.FAINT if is_in_data or is_an_ornament or is_a_notation else Sign.WEAK
    has_grammar = not GRAMMAR.isdisjoint(words)
    if has_grammar and not _END_OF_SENTENCE.search(unit):
        return Sign.STRONG
    is_a_statement = "。" in unit or ("." in unit and (has_grammar or unit.count(" ") > 3))
    return Sign.WEAK if is_a_statement or run.repeats >= _MANY else Sign.FAINT


def _is_a_label_each(unit: str, repeats: float, request: RequestText) -> bool:
    """A list of items may well get the same label for each."""
    return len(unit.split()) <= 3 and repeats <= max(map(request.latest.count, "\n,;.")) + 1


def _circling(answer: Text, request: RequestText, truncated: bool) -> Sign | None:
    """A loop need not be exact: most of the last runs of three words may have been said just before."""
    if answer.length < _FEWEST_WORDS:
        return None
    tail = answer.raw[-_TAIL_WORDS * 5 :]
    if tail.count(tail[-20:-10]) + tail.count(tail[-50:-40]) + tail.count(tail[-80:-70]) < 5:
        return None  # Hardly a piece of the ending has come before.
    words = answer.keys[-_TAIL_WORDS:].tolist()
    if 2 * len(set(words)) > len(words):
        return None
    repeated = 1 - len(set(zip(words, words[1:], words[2:], strict=False))) / (len(words) - 2)
    if repeated < (_MOST_REPEATED_UNSPACED if answer.language in _UNSPACED else _MOST_REPEATED):
        return None
    # Tables, code, timetables and lists in one form repeat themselves by nature.
    lines = [line for line in tail.split("\n") if line.strip()]
    if _STRUCTURE.search(tail) or "`" in tail or sum(map(str.isdigit, tail)) > len(tail) / 30:
        return None
    if len(set(lines)) == len(lines) > 3 or len(_WORD.findall(tail)) < min(len(tail) / 12, len(words) / 2):
        return None
    if len(tail.split()) <= 3 * max(len(lines), tail.count(",")) and _is_a_label_each("", _MANY, request):
        return None
    if request.holds(tail[-80:].strip()) or in_code(answer.raw, len(answer.raw) - 1):
        return None
    is_verse = len(lines) > 3 or "!" in tail
    return (Sign.FAINT if is_verse else Sign.WEAK).raised(truncated and request.share_given(tail) < 1)
