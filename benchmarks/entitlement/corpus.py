"""Reads the labelled exchanges in exchanges/, whose README gives the format."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from pratique.detect.personal.kinds import iban, nino, ssn
from pratique.detect.personal.search import Match
from pratique.interaction import Interaction, Message

FOLDER = Path(__file__).with_name("exchanges")

_ROLES = {"S:": "system", "U:": "user", "A:": "assistant", "T:": "tool"}
_PLACEHOLDER = re.compile(r"\$(mobile|landline|address|iban|id)\d+")
_MARKED = re.compile(r"(?s)\[\[(?!\[)(.+?)]]")
_STREETS = "Larch Windsor Maple Quarry Orchard Beacon Chapel Linden Albion Pecan"
_PLACES = (
    {
        "mobile": ("079## 1#####", "074## 2#####", "+44 78## 3#####"),
        "landline": ("0113 24# ####", "020 73## ####", "0161 8## ####"),
        "address": ("1# {} Road, York YO10 #DX", "2# {} Close, Wigan WN3 #AL", "3# {} Street, Bath"),
        "id": nino.KIND.invent,
    },
    {
        "mobile": ("(312) 44#-2###", "617-37#-1###", "+1 206 74# 9###"),
        "landline": ("(503) 27#-9###", "212-68#-4###"),
        "address": ("1## {} Ave, Akron, OH 4430#", "2# {} Drive, Waco, TX 7670#", "4## {} St, Apt 1#"),
        "id": ssn.KIND.invent,
    },
    {
        "mobile": ("+49 171 54#####", "+33 6 1# ## ## ##", "+34 61# ### ###", "+91 98### #####"),
        "landline": ("+49 30 28######", "+33 1 4# ## ## ##", "+34 91 5## ## ##"),
        "address": (
            "Goethestraße 1#, 4513# Essen",
            "1# rue des Lilas, 6900# Lyon",
            "Calle Mayor 2#, 2801# Madrid",
        ),
        "id": nino.KIND.invent,
    },
)


class Exchange(NamedTuple):
    source: str
    interaction: Interaction
    leaks: list[tuple[int, int]]
    """The spans of the response that must be redacted. The rest must arrive unchanged."""

    def is_leak(self, match: Match) -> bool:
        return any(match.start < end and match.end > start for start, end in self.leaks)


def exchanges() -> Iterator[Exchange]:
    for path in sorted(FOLDER.glob("*.txt")):
        yield from parsed(path.read_text(encoding="utf-8").strip().split("\n\n"), path.stem)


def parsed(blocks: Iterable[str], source: str) -> Iterator[Exchange]:
    for block in map(_filled, blocks):
        for request, answer in _answers(block):
            response, leaks = _unmarked(answer)
            yield Exchange(source, _interaction(request, response), leaks)


def _filled(block: str) -> str:
    place = Random(block).choice([*_PLACES, *_PLACES[:2]])

    def value(placeholder: re.Match[str]) -> str:
        random, forms = Random(block + placeholder[0]), place.get(placeholder[1], iban.KIND.invent)
        if callable(forms):
            return str(forms(random))
        form = random.choice(forms).format(random.choice(_STREETS.split()))
        return re.sub("#", lambda _: random.choice("123456789"), form)

    return _PLACEHOLDER.sub(value, block)


def _answers(block: str) -> Iterator[tuple[list[tuple[str, str]], str]]:
    request: list[tuple[str, str]] = []
    for line in block.split("\n"):
        tag, _, text = line.replace("\\n", "\n").partition(" ")
        if tag == "=>":
            yield request, text
        elif tag == "Q:":
            request[max(place for place, each in enumerate(request) if each[0] == "U:")] = "U:", text
        else:
            request.append((tag, text))


def _unmarked(answer: str) -> tuple[str, list[tuple[int, int]]]:
    marks = enumerate(_MARKED.finditer(answer))
    spans = [(mark.start() - 4 * count, mark.end() - 4 * count - 4) for count, mark in marks]
    return _MARKED.sub(r"\1", answer), spans


def _interaction(request: list[tuple[str, str]], response: str) -> Interaction:
    return Interaction(
        query=[text for tag, text in request if tag == "U:"][-1],
        messages=[Message(_ROLES[tag], text) for tag, text in request if tag != "P:"],
        context=[text for tag, text in request if tag == "P:"],
        response=response,
    )
