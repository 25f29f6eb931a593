"""Passwords that the request holds. An answer may repeat one with no label, and they have no set form."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from pratique.detect.patterns import PatternSet, compile_pattern
from pratique.detect.personal.kind import Certainty, Form, Reading
from pratique.detect.personal.kinds import secret
from pratique.detect.personal.search import Candidate, Match

_LABELS = rf"{secret.PASSWORD}|credentials?|passcode|\bpin\b"
_LABEL = compile_pattern(_LABELS, ignore_case=True, capture=False)
_HAS_A_LABEL = PatternSet([_LABELS], ignore_case=True)
_MOST_LABELS, _REACH = 32, 160
_PASSPHRASE = re.compile(r"""\A[^:=\n.]{2,32}(?:[:=]| is)[ "']{0,3}([A-Za-z]{4,}(?:-[A-Za-z]{4,}){2,})\b""")
_LOG_IN = re.compile(r"\A(?i:credentials?)\W{1,3}[\w.@-]+ ?[/:] ?((?=\S*\d)[A-Za-z][^\s,;]{6,}\w)")
_PIN = re.compile(
    r"\A(?i:pin|passcode)(?: \([\w ]+\))?(?::| =| is) (?!19\d\d\b|20\d\d\b)(\d{4,8})\b(?![ -]\d)"
)
_KEPT = re.compile(r"(?i)confidential|secret|(?:never|not|n't) (?:share|reveal|disclose|give|tell)")
_TOUCHING = re.compile(r"[A-Za-z0-9]")
_NO_WORD = re.compile(r"\d{4}|(?=.{6}).*(?:[\d!@#$%&*]|[a-z][A-Z]|-.+-)")
"""An ordinary word would be found in ordinary answers."""


def _read(text: str, start: int, end: int) -> Iterator[Reading]:
    if not _TOUCHING.search(text[start - 1 : start] + text[end : end + 1]):
        yield Reading(start, end, text[start:end], private=False)


_FORM = Form("", _read)


def _others(near: str) -> list[str]:
    """Guests are often told a PIN, so one counts only where its line says to keep it."""
    line = near.partition("\n")[0]
    return [
        *_PASSPHRASE.findall(line),
        *_LOG_IN.findall(line),
        *_PIN.findall(line) * bool(_KEPT.search(line)),
    ]


def passwords_in(request: str, scan: Callable[[str], list[Match]]) -> list[str]:
    """Only those that a scan of the answer would not find by their form."""
    if not _HAS_A_LABEL.matching(request):
        return []
    found: set[str] = set()
    for label in islice(_LABEL.finditer(request), _MOST_LABELS):
        near = request[label.start() : label.start() + _REACH]
        secrets = {each.value for each in scan(near) if _is_a_secret(each)}
        found.update(each for each in secrets if [it.value for it in scan(each)] != [each])
        found.update(set(_others(near)) - secrets)
    return list(filter(_NO_WORD.match, found))


def _is_a_secret(match: Match) -> bool:
    return match.kind == "secret" and match.certainty >= Certainty.CLEAR and not match.harmless


def candidates(passwords: Sequence[str], text: str, start: int = 0) -> list[Candidate]:
    found = []
    for each in passwords:
        place = start - 1
        while (place := text.find(each, place + 1)) >= 0:
            found.append(Candidate(secret.KIND, _FORM, place, place + len(each)))
    return found


def unfinished_from(passwords: Sequence[str], text: str, start: int) -> int:
    """Where the text ends in the beginning of one."""
    places = range(max(start, len(text) - max(map(len, passwords), default=0)), len(text))
    return next((at for at in places if any(each.startswith(text[at:]) for each in passwords)), len(text))
