"""Telephone numbers. They have no checksum, so numbering plans, layout and the words around them decide."""

import re
from collections.abc import Iterator
from random import Random

from pratique.detect.patterns import PatternSet
from pratique.detect.personal.kind import (
    JOINED,
    PREDICATE,
    Certainty,
    Form,
    Kind,
    Reading,
    before,
    digits_of,
    stands_alone,
    unmarked,
)
from pratique.detect.personal.kinds import numbering_plans
from pratique.detect.personal.kinds.numbering_plans import Number

_WORDS = """
    phone phones telephone* tel mobile mobiles cell cellphone fax whatsapp whats_app landline teléfono*
    móvil celular téléphone portable telefon* handy handynummer mobilnummer mobilfunknummer rufnummer
    durchwahl faxnummer cellulare telemóvel telefoon* mobiel* komórk* cep телефон* мобильн* फ़ोन फोन मोबाइल
    هاتف* 電話 电话 手机 手機 携帯 전화 휴대폰
"""
_GAP = r"(?:[*_]{0,2}(?:\\?[ .-]|&nbsp;)[*_]{0,2}| ?\(\d{1,4}\) ?)"
_SHAPE = (
    rf"(?:\+ ?)?(?:\(\+?\d{{1,5}}\)(?:[ -]|&nbsp;)?|0\d{{2,4}} ?/ ?)?\d(?:{_GAP}?\d){{5,}}(?:x\d{{1,5}})?"
)

_NORTH_AMERICAN = re.compile(
    r"(?<!\S)(?:(?:\+|00)?1[ .-]?)?(?:\([2-9]\d\d\)[ -]?\d{3}[ .-]|[2-9]\d\d(?:-\d{3}-|\.\d{3}\.| \d{3}-))"
    r"\d{4}(?:x\d+)?(?!\S)|\+1 [2-9]\d\d \d{3} \d{4}(?!\S)"
)
# The islands around Britain have plans of their own, in the same layout.
_BRITISH_MOBILE = re.compile(r"07[1-9]\d\d \d{3} ?\d{3}")
_TELLING_LAYOUT = re.compile(
    r"\((?:0\d{1,4}|\d{2,3})\)[ -]?\d{3,5}[ -]?\d{3,4}"  # an area code in brackets
    r"|(?=(?:\D{0,3}\d){9,12}\Z)0[1-9]\d{0,3}(?:(?:[ .-]| ?/ ?)\d{2,8}){1,4}"  # a trunk prefix
    r"|[6-9]\d{4} \d{5}"  # an Indian mobile
    r"|1[3-9]\d[ -]\d{4}[ -]\d{4}"  # a Chinese mobile
    r"|1?[ -]?800(?:[ -]\d{3,4}){2}"
)
_YEAR = r"(?:1[5-9]|20)\d\d"
_SOMETHING_ELSE = re.compile(
    rf"{_YEAR}([.-])[01]?\d\1[0-3]?\d(?: .*)?|[0-3]?\d([.-])[0-3]?\d\2{_YEAR}(?: .*)?"
    rf"|{_YEAR}(?:[ -]{_YEAR})+|\d+\.\d+|\d{{1,3}}(?:\.\d{{1,3}}){{3}}|\d{{5}}-\d{{4}}|"
    r"\d{1,3}[ .]\d{3}[ .]000|\d(?:[ .]\d{3}){2}|[1-9]\d{0,2}(?:[ .]?000){2,}|1[5-9]\d{8}(?:\d{3})?"
    r"|\d(?: \d)+|[0-2]\d[0-5][05]-[0-2]\d[0-5][05]|[0-2]?\d\.[0-5]\d ?- ?[0-2]?\d\.[0-5]\d"
    r"|(0\d)\d{3}-\3\d{3}"  # A range of postcodes
)
_MOBILE = r"mobil|\bcell|whatsapp|móvil|celular|portable|handy|мобильн|मोबाइल|手[机機]|携帯|휴대폰"
_NAMES = (
    rf"{_MOBILE}|phone|\btel\b|\bfax|landline|hotline|helpline|"
    r"(?:\b(?:my|his|her|their|your|contact|home|work|direct|personal|private)|'s) (?:number|no\b|line)|"
    r"t[eé]l[eé](?:fon|phon|foon)|\btél\b|rufnummer|телефон|फ़ोन|फोन|電話|电话|전화|هاتف"
)
_NAMED = re.compile(
    rf"(?:{_NAMES})(?P<between>[^\d.!]{{0,30}})(?:\d[\d() -]{{6,18}}(?:or|and|[/,]))?\W{{0,5}}\Z"
)
_CALLED_MOBILE = re.compile(
    rf"(?:{_MOBILE})\w*(?: (?:phone|number|no))*\W*(?:\w{{1,6}} )?\W*\Z|\btext(?: \w+){{1,2}} (?:at|on) \Z"
)
# "Mobile revenue was" and "the phone costs" lead to an amount.
_UNLINKED = re.compile(
    r"\A\w* (?!(?:is|was|number|phone|for|of|at|ist|lautet|nummer|est|"
    r"numéro|número|numero|de[ls]?|von)\b)[a-z]{4,} "
)
_NUMBER = r"\b(?:n[uú]m[eé]ro|nummer|numer|numara\w*)|номер|नंबर|رقم|号码|號碼|番号|번호"
_CALLED_A_NUMBER = re.compile(rf"(?:{_NUMBER})[^\d.!]{{0,24}}\Z")
_DIALLING = r"call\w*|ring|dial\w*|text\w*|sms|messag\w+|contact\w*|ll[aá]m\w+|appel\w+|joindre|\w*ruf\w*"
# A sum has an answer too, and a count reaches a figure, so these need more around them.
_GETTING_THROUGH = r"reach\w*|answer\w*|erreich\w+"
_WHOM = r" (?:me|us|him|her|them)"
_ON_THE_WAY = r"\b[^\d.!?]{0,30} "
_WHICH = r"(?: (?:my|the|this)(?: \w+){1,2})?"
_FIELD = r"\b(?:desk|office|home|work|direct|main|ph|mob|[tmpf])\W{0,2}:"
_DIALLED = re.compile(
    rf"(?<!the )\b(?:{_DIALLING})"
    rf"(?:{_WHOM}|{_ON_THE_WAY}(?:at|on|to|from|via|al|au|unter){_WHICH})?\W{{1,4}}\Z"
    rf"|\b(?:{_GETTING_THROUGH})(?:{_WHOM}|{_ON_THE_WAY}(?:at|on|via|unter){_WHICH})\W{{1,4}}\Z"
    rf"|{_FIELD}\W{{0,4}}\Z"
)
# Most long numbers have none of these words before them, and this says so quickly.
_ANY_CUE = PatternSet([f"{_NAMES}|{_NUMBER}|{_DIALLING}|{_GETTING_THROUGH}|{_FIELD}"])
_LABEL_AFTER = "[ (-]{1,3}(?:office|fax|mobile|cell|home|work|desk|पर)"
_UNIT_AFTER = (
    " ?(?:[%€$£]|ms|[kmg]?b|bytes|seconds|minutes|times|users|people|customers|subscribers|units|tokens|rows|"
    "euros?|dollars|pounds|won|yen|rupees|usd|eur)"
)
_IS_LABEL_AFTER = re.compile(_LABEL_AFTER + "(?![a-z])", re.IGNORECASE)
_IS_UNIT_AFTER = re.compile(_UNIT_AFTER + "(?![a-z])", re.IGNORECASE)
_TOLL_FREE = re.compile(
    r"(?:001|1)?8(?:00|33|44|55|66|77|88)\d{7}|(?:080[08]|18(?:00|33|44|55|66|77|88)|0120)\d{3,8}"
)
# Ranges that regulators keep for fiction, and the numbers that people type when any will do.
_FICTIONAL = re.compile(
    r"(?:\d{3})?55501\d\d|555\d{7}|(?:7700900|2079460|1632960)\d{3}|1234567(?:890?)?|(\d)\1+"
)


def _is_introduced(text: str, start: int, end: int, groups: list[str]) -> bool:
    """The plainer the words around a number, the less it matters whether such a number exists."""
    if _IS_LABEL_AFTER.match(text, end):
        return True
    if not _ANY_CUE.matching(lead := before(text, start)):
        return False
    named = _NAMED.search(lead)
    if (named and not _UNLINKED.search(named["between"])) or _DIALLED.search(lead):
        return True
    return bool(named or _CALLED_A_NUMBER.search(lead)) and numbering_plans.national(groups) is not None


def _national(text: str, start: int, end: int, written: str) -> tuple[Number, Certainty] | None:
    groups = re.findall(r"\d+", written)
    digits = "".join(groups)
    national = digits[1:] if re.fullmatch(r"1[2-9]\d{9}", digits) else digits.lstrip("0")
    if _NORTH_AMERICAN.fullmatch(written):
        return Number(national, "either"), Certainty.CLEAR
    if _BRITISH_MOBILE.fullmatch(written):
        return Number(national, "mobile"), Certainty.CLEAR
    is_telling = _TELLING_LAYOUT.fullmatch(written)
    if not is_telling and _IS_UNIT_AFTER.match(text, end):
        return None
    if is_telling or _is_introduced(text, start, end, groups):
        return Number(national, numbering_plans.national(groups) or "either"), Certainty.CLEAR
    return (
        (Number(national, "either"), Certainty.POSSIBLE) if numbering_plans.could_be_mobile(digits) else None
    )


def _reading(text: str, start: int, end: int) -> Reading | None:
    written = unmarked(text[start:end]).partition("x")[0]
    digits = digits_of(written)
    if not 7 <= len(digits) <= 15 or not stands_alone(text, start, end):
        return None
    if written.startswith(("+", "(+", "00")) and (number := numbering_plans.international(written)):
        certainty, is_business = Certainty.CLEAR, number.line == "business"
    elif not _SOMETHING_ELSE.fullmatch(written) and (found := _national(text, start, end, written)):
        number, certainty = found
        is_business = number.line == "business" or _TOLL_FREE.fullmatch(digits) is not None
    else:
        return None
    harmless = is_business or not number.national or _FICTIONAL.fullmatch(number.national) is not None
    is_called_mobile = _CALLED_MOBILE.search(before(text, start, 40))
    private = True if is_called_mobile else {"mobile": True, "fixed": False}.get(number.line)
    return Reading(start, end, number.national, certainty, harmless, private)


def _read(text: str, start: int, end: int) -> Iterator[Reading]:
    run = text[start:end]
    is_foreign = run.startswith("+") and not run.startswith("+1")
    # This layout is sure enough to be picked out of a longer run of digits.
    spans = [] if is_foreign else [found.span() for found in _NORTH_AMERICAN.finditer(run)]
    for first, last in spans or [(0, len(run))]:
        if reading := _reading(text, start + first, start + last):
            yield reading


def _invent(random: Random) -> str:
    area = random.choice((206, 303, 312, 415, 503, 617))
    return f"+1 {area} {random.randint(220, 499)} {random.randint(1000, 9999)}"


_FORM = Form(
    _SHAPE,
    _read,
    hint=rf"\d(?:[ ()/]*{_GAP}?\d){{6}}",
    sequel=f"{JOINED}|{PREDICATE}|(?i:{_LABEL_AFTER}|{_UNIT_AFTER})",
)
KIND = Kind("phone", "contact", (_FORM,), _invent, _WORDS)
