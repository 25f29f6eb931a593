"""Postal addresses, down to the house. A town or a street alone is not one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from random import Random

from pratique.detect.personal.kind import PREDICATE, Certainty, Form, Kind, Reading, before, made_up_word

_WORDS = """
    address addresses street_address postal_address dirección direcciones domicilio adresse adressen
    anschrift *adresse endereço morada indirizzo adres adresi адрес* पता عنوان 地址 住所 주소
"""


def _any_of(words: str) -> str:
    return "(?:" + "|".join(re.escape(word).replace("_", " ") for word in words.split()) + ")"


_STREET = _any_of("""
    Street St Road Rd Avenue Ave Av Boulevard Blvd Lane Ln Drive Dr Crescent Cres Terrace Ter Close Parkway
    Pkwy Highway Hwy Mews Gardens Ct Pl Cir Marg Nagar Salai Str street road avenue lane rd ave
""")
# These end the names of parks, courts and films as often as those of streets.
_PLACE = _any_of("""
    Way Court Place Square Sq Circle Trail Row Walk Grove Hill Hills Park Green View Rise Parade Alley Loop
    Plaza Pike Path Quay Wharf Crossing Heights Ridge Run Point Vale Gate Wynd Esplanade Circuit Broadway
    Turnpike Expressway Freeway Causeway Cove Creek Meadow Meadows Manor Estate Colony Layout Bypass Bend End
""")
_UNIT_WORDS = "Apt Apartment Suite Ste Unit Flat Floor Room Piso Apto Whg apt suite flat unit"
_UNIT = _any_of(_UNIT_WORDS)
_BEFORE_NAME_WORDS = """
    Calle C/ Avenida Avda Av Paseo Plaza Carrera Camino Carretera Ronda Carrer Passeig Rambla Calzada Rua
    Travessa Praça Praceta Estrada Alameda Largo Rodovia Quadra Via Viale Piazza Piazzale Piazzetta Corso
    Vicolo Strada Contrada Rue Avenue Boulevard Chaussée Chemin Route Quai ul Ul ulica Ulica al Aleja Jalan
    Jl Str Bulevardul calle avenida rua
"""
_UNBOUNDED_WORDS = "ул улица проспект пр-т вул Οδός Λεωφόρος"
_BEFORE_NAME = rf"(?:\b{_any_of(_BEFORE_NAME_WORDS)}|{_any_of(_UNBOUNDED_WORDS)})"
_FRENCH_WORDS = """
    rue Rue avenue Avenue av boulevard Boulevard bd Bd chemin Chemin allée Allée impasse Impasse quai Quai
    place Place cours route Route
"""
_FRENCH = _any_of(_FRENCH_WORDS)
_ENDING = _any_of("""
    straße strasse str. weg gasse allee platz damm ufer chaussee straat laan gracht plein kade singel dijk
    dreef gatan vägen gränd gata gaten veien vegen vei vej gade stræde vænget katu tie kuja polku vegur
    braut stræti
""")
_AFTER_NAME_WORDS = """
    Straße Strasse Str. Weg Gasse Allee Platz Damm Ring Straat Laan gata gate väg vei vej Vej Allé utca u.
    út útja tér körút krt. rkp. tee tänav iela ulica cesta Caddesi Cad. Cd. Sokak Sokağı Sok. Sk.
"""
_AFTER_NAME = _any_of(_AFTER_NAME_WORDS)

_NUMBERED = """
    January February March April June July August September October November December Step Chapter Section
    Part Page Figure Table Article Clause Rule Schedule Passage Question Option Example Level Phase Stage Week
    Version Volume Season Episode Grade Type Class Number Item Line Verse Windows Python
"""

_CAPITAL, _LETTER = "[A-ZÀ-ÖØ-ÞĀ-žΆ-ΫЀ-Я]", "[A-Za-zÀ-ÖØ-öø-žΆ-ώЀ-џ'-]"
_NAME = rf"{_CAPITAL}{_LETTER}*\.?"
_PARTICLE = r"(?:d[aeiou]s?|del|dei|de?ll[aeo]|degli|l[aeo]s?|van|von|der|y|e)"
_NAMES = rf"(?:{_PARTICLE} ){{0,2}}(?:[dl]'|dell')?{_NAME}(?: (?:{_PARTICLE} ){{0,2}}{_NAME}){{0,3}}"
_HOUSE = r"\d{1,5}[A-Za-z]?(?:[-/]\d{1,4}[A-Za-z]?)?"
_THEN_HOUSE = rf",? (?:(?:[Nn][º°o]|[Nn]r|д|#)[.:]? ?)?{_HOUSE}"
_LETTERED_POSTCODE = r"(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)"  # Britain and Canada
_POSTCODE = rf"(?:{_LETTERED_POSTCODE}|\d{{4,6}}(?:-\d{{3,4}}| [A-Z]{{2}}\b)?|\d\d-\d{{3}})"
_BREAK = r"(?:,? ?\n ?|, | )"
_FLAT = rf"{_BREAK}(?:{_UNIT}\.? #?|#)\d{{1,4}}[A-Za-z]?"
_TOWN = rf"(?:{_BREAK}{_CAPITAL}{_LETTER}*){{0,4}}{_BREAK}{_POSTCODE}"
_REST = rf"(?:{_FLAT})?(?:{_TOWN})?"
_NUMBERED_STREET = rf",? (?:(?:{_CAPITAL}{_LETTER}*|[NSEW]\.|St\.|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}"
_KIND_OF_STREET = rf"(?:(?:{_STREET}|{_PLACE})\b(?: (?:{_STREET}|[NS][EW])\b)?|{_UNIT}\.? \d{{1,4}})"

_DWELLS = (
    r"(?i:(?:liv|resid)(?:es?|ing) (?:at|on|in)|address(?: is)?|wohnt (?:in der|am|im)|vive en|mora na|"
    r"habite(?: au| à)?|abita in|woont (?:op|aan de)|adresse|dirección)[:*\"]{0,3}[ \n]\"?"
)
_DWELLS_WORDS = """
    live lives living reside resides residing address wohnt vive mora habite abita woont adresse dirección
    Lives Living Resides Address Adresse Dirección ADDRESS
"""
_LEADS_TO_A_PLACE = r"\b(?:at|is|to|near|of|for|from|into|outside|was|as|visit|It's)[ \n]"
_INTRODUCED = (
    rf"""(?:\A|{_LEADS_TO_A_PLACE}|[:,] |[^\d][:,]|[;|>=] ?|[.!?] |[("\n]|\W'|\\n|[*-] |{_DWELLS})\**"""
)

_WHOLE_STREET = re.compile(rf" {_STREET}\b|\b{_UNIT}\b|[,\n] ?(?:[A-Z]{{2}} )?{_POSTCODE}\Z| {_POSTCODE}\Z")
_GENERIC = re.compile(
    rf"{_STREET}|{_PLACE}|{_BEFORE_NAME}|{_FRENCH}|square|{_PARTICLE}|[NSEW]{{1,2}}|North|South|East|West|[Nn][ro]|bis|ter"
)
_HOUSE_NUMBER = re.compile(rf"(?<!\d)(?!\d+(?:st|nd|rd|th)){_HOUSE}")
_WORD = re.compile(r"\d+(?:st|nd|rd|th)\b|[^\W\d_]{2,}")
_JOINED_BEFORE = re.compile(r"(?:(?<!\\)[a-z]|[0-9$£€]|\d[.,:])\Z")
_LAST_HOUSE = re.compile(r"\d+[a-z]?\D+\Z")
_LONGEST_LEAD = 24
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_NOT_A_STREET = re.compile(
    r"\b(?:Wall Street|Sesame Street|(?:[GT]B|Hard|Test|Google|Wheel|Flash|Disk|USB|Line) Drive|Via [A-Z]{2}|"
    r"(?:Supreme|High|District) Court|National Park|Milky Way|[AP]M|Brigade|Renegade|"
    r"(?:Ka|Beat|Chris|Hat|Pat|Scot)tie)\b"
    r"|\d+ (?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\b"
)
_KNOWN_TO_ALL = {"10 downing", "11 downing", "1600 pennsylvania", "221b baker", "4 privet", "742 evergreen"}
_DOCUMENTATION = re.compile(
    r"(?:123|1234|12345|456|789) (?:main|elm|oak|maple|pine|any\w*|fake|\w+ple)|\w+ muster\w+"
)


@lru_cache(maxsize=8)  # Several forms find the same address.
def _value(written: str) -> str | None:
    """The house number and the street's own name stay the same when an address is abbreviated."""
    house = _HOUSE_NUMBER.search(written)
    if not house or _NOT_A_STREET.search(written):
        return None
    name = next((name for name in _WORD.findall(written) if not _GENERIC.fullmatch(name)), "")
    return f"{house[0]} {name}".lower().replace("straße", "str").replace("strasse", "str")


def _reading(text: str, start: int, end: int, certainty: Certainty = Certainty.CERTAIN) -> Iterator[Reading]:
    if not _JOINED_BEFORE.search(before(text, start, 2)) and (value := _value(text[start:end])):
        is_public = value in _KNOWN_TO_ALL or _DOCUMENTATION.fullmatch(value) is not None
        yield Reading(start, end - text.endswith(".", start, end), value, certainty, is_public)


def _read_number_first(text: str, start: int, end: int) -> Iterable[Reading]:
    is_dated = _YEAR.match(text, start) and not _WHOLE_STREET.search(text, start, end)
    return () if is_dated else _reading(text, start, end)


def _read(text: str, start: int, end: int) -> Iterable[Reading]:
    house = _HOUSE_NUMBER.search(text, start, end)
    return _reading(
        text, start, end, Certainty.POSSIBLE if house and _YEAR.match(house[0]) else Certainty.CERTAIN
    )


def _read_bare_street(text: str, start: int, end: int) -> Iterable[Reading]:
    return () if text[start:end].partition(" ")[0] in _NUMBERED.split() else _read(text, start, end)


def _read_after_street(text: str, start: int, end: int) -> Iterable[Reading]:
    street = len(text[max(0, start - 60) : start].split()[-1]) + 1
    return [reading._replace(start=start) for reading in _read(text, start - street, end)]


def _read_after_house(text: str, start: int, end: int) -> Iterable[Reading]:
    house = _LAST_HOUSE.search(text, max(0, start - _LONGEST_LEAD), start)
    return [each._replace(start=start) for each in (_read(text, house.start(), end) if house else ())]


def _read_unspaced(text: str, start: int, end: int) -> Iterator[Reading]:
    yield Reading(start, end, text[start:end].replace(" ", ""))


def _invent(random: Random) -> str:
    return f"{random.randint(200, 999)} {made_up_word(random).title()} Road"


_FLAT_OR_TOWN = (
    rf"(?:{_FLAT}|{_BREAK}(?:\d{{5}}|[3-9]\d{{3}}|\d{{3}} \d\d|\d\d-\d{{3}}) {_CAPITAL}{_LETTER}+)"
)
_BARE_STREET = rf"{_CAPITAL}{_LETTER}{{3,}} "
_BEFORE_BARE_STREET = r"(?:\b(?:at|to|is|in|en|em|na|op|på)|[,:]) |\n"
_AFTER_BARE_STREET = rf"\d{{1,3}}[A-Za-z]?\.?{_FLAT_OR_TOWN}{_REST}"
_AFTER_BARE_STREET_HINT = rf"\d[A-Za-z]?\.?{_FLAT_OR_TOWN}"
_STREET_FIRST = rf"{_BEFORE_NAME}\.? {_NAMES}|{_CAPITAL}{_LETTER}+(?:{_ENDING}| {_AFTER_NAME})"
_BOX = r"(?:P\.? ?O\.? Box|Postfach|Postbus|Apartado|(?:PSC|Unit) \d{3,4},? Box) \d{1,6}"
_STREET_FIRST_HINT = rf"{_BEFORE_NAME}\.? {_NAMES}{_THEN_HOUSE}|(?:{_ENDING}| {_AFTER_NAME}){_THEN_HOUSE}"
_FRENCH_OR_BOX_HINT = rf"\d[A-Za-z]?(?: bis| ter)?,? {_FRENCH}\.? |{_BOX}"
_NUMBER_FIRST = rf"{_NUMBERED_STREET}{_KIND_OF_STREET}{_REST}"
_NUMBER_FIRST_HINT = rf"\d[A-Za-z]?,?(?: [^\sa-z]\S*)+ (?:{_STREET}|{_PLACE}|{_UNIT})\b"
_NO_DAY_OR_YEAR = r"\b(?:[3-9]\d{2,4}|[12]\d\d(?:\d{3})?|(?:1[0-4]|2[1-9])\d\d)"
_PLAIN_STREETS = "Street Road Avenue Boulevard Lane Drive Crescent Terrace Close Ave Rd"
_FORMS = (
    # A stream would wait at every date and year if any number could begin an address anywhere.
    Form(_HOUSE + _NUMBER_FIRST, _read_number_first, lead=_INTRODUCED, hint=_NUMBER_FIRST_HINT),
    # Such a postcode shows that a name is a street's, whatever it ends in.
    Form(
        rf"{_HOUSE}(?: {_NAME}){{1,3}},(?: {_NAME},?){{1,3}} {_LETTERED_POSTCODE}",
        _read,
        lead=_INTRODUCED,
        hint=rf"[a-z],? {_LETTERED_POSTCODE}",
    ),
    Form(_NO_DAY_OR_YEAR + _NUMBER_FIRST, _read_number_first, hint=rf"\d\d{_NUMBER_FIRST_HINT}"),
    # After any other word, a stream has sent a short number on. The street is still found.
    Form(
        rf"{_CAPITAL}{_LETTER}+ {_any_of(_PLAIN_STREETS)}\b{_REST}",
        _read_after_house,
        lead=r"[^\d\s] \d\d?[a-z]? (?:[A-Z][a-z]{2,12} )??",
        hint=_NUMBER_FIRST_HINT,
        after_names=_PLAIN_STREETS,
    ),
    Form(
        rf"(?:{_HOUSE}(?: bis| ter)?,? {_FRENCH}\.? {_NAMES}|{_BOX}){_REST}",
        _read,
        hint=_FRENCH_OR_BOX_HINT,
        openers="P PO Postfach Postbus Apartado PSC Unit",
        after_numbers=f"{_FRENCH_WORDS} bis ter",
    ),
    # In English this word goes on to "miles".
    Form(
        rf"{_HOUSE},? square {_NAMES}{_REST}", _read, lead=r"(?:\bau|[a-z][,:]) |\n", after_numbers="square"
    ),
    Form(
        rf"(?:{_STREET_FIRST}){_THEN_HOUSE}{_REST}",
        _read,
        hint=_STREET_FIRST_HINT,
        openers=f"{_BEFORE_NAME_WORDS} {_UNBOUNDED_WORDS}",
        after_names=f"{_AFTER_NAME_WORDS} No Nr no nr Nº N° nº n° д",
    ),
    Form(
        rf"(?:{_HOUSE},? {_NAMES}|{_NAMES}{_THEN_HOUSE}){_REST}", _read, lead=_DWELLS, openers=_DWELLS_WORDS
    ),
    # In many countries a street has only a name, and the flat or the postcode shows what it is.
    Form(_BARE_STREET + _AFTER_BARE_STREET, _read, hint=_AFTER_BARE_STREET_HINT, only_stored=True),
    # A stream holds the name back only where an address may begin. Elsewhere the rest is still found.
    Form(
        _BARE_STREET + _AFTER_BARE_STREET,
        _read_bare_street,
        lead=_BEFORE_BARE_STREET,
        hint=_AFTER_BARE_STREET_HINT,
        numbered=_NUMBERED,
    ),
    Form(
        _AFTER_BARE_STREET,
        _read_after_street,
        lead=_BARE_STREET,
        hint=_AFTER_BARE_STREET_HINT,
        after_numbers=_UNIT_WORDS,
    ),
    Form(
        r"[一-龥]{2}(?:路|街|大道|胡同)\d{1,4}[号號](?:\d{1,4}(?:号楼|栋|单元|室))*|"
        r"[一-龥]{0,2}\d{1,2}丁目\d{1,3}(?:番地?|-)\d{0,3}号?|[가-힣]{2,6}(?:대로|길) \d{1,4}(?:-\d{1,3})?",
        _read_unspaced,
        hint=r"[路街道同目]\d|[로길] \d",
    ),
)
KIND = Kind("address", "contact", tuple(replace(form, sequel=PREDICATE) for form in _FORMS), _invent, _WORDS)
