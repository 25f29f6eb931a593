"""Payment card numbers."""

import re
from collections.abc import Iterator
from functools import lru_cache
from random import Random

from stdnum import luhn

from pratique.detect.personal.kind import (
    JOINED,
    MARKUP,
    Certainty,
    Form,
    Kind,
    Reading,
    before,
    digits_of,
    in_fours,
    random_digits,
    stands_alone,
    unmarked,
)

_WORDS = """
    card cards cc visa mastercard amex maestro rupay unionpay creditcard cardholder card_number card_numbers
    tarjeta tarjetas carte cartes carta cartão cartões karte kreditkarte* kartennummer* bankkarte* kaart
    kaartnummer creditcard* karta karty kart kartı* kort* карта карты карту карте कार्ड بطاقة البطاقة カード
    卡号 卡號 信用卡 银行卡 卡 카드
"""
_STYLED_TAG = r"""<[a-z]+(?: [a-z-]+=\\?["'][^"'<>\n]*["'])+>"""
_IN_LINE = rf"(?:[ .ー·•\t-]|{MARKUP}|{_STYLED_TAG})"
_ACROSS_LINES = rf"(?:{_IN_LINE}|[|,/>\r\n]|\\n|<br ?/>)"
_MANY_DIGITS = rf"\d(?:{_ACROSS_LINES}*\d){{11}}"
_GROUP = re.compile(r"&#\w+;|<[^<>]*>|(\d+)")
_BREAK = re.compile(r"(?:[|,\n]|(?<!<)/|\\n|<t[dr]|<br|<li)\D*")
_PRINTED = {(4, 4, 4, 4), (4, 6, 5), (4, 6, 4), (4, 4, 4, 3), (4, 4, 4, 4, 3)}
_ISSUED = re.compile(r"3[0689]\d{12}|(?:3[47]\d\d|1800|2131)\d{11}|(?:[456]\d|2[2-7]|35)\d{14}")
# These lengths are also those of barcodes and of SIM cards' serial numbers.
_SELDOM_ISSUED = re.compile(r"4\d{12}|(?:4\d|6\d|35)\d{17}")
_PLAUSIBLE = re.compile(r"(?:[3-68]|2[1-7]|1800|0604)\d{8}")
_ROW_START = re.compile(r"(?:\A|[:\n]|\\n|<(?:tr|[uo]l)\b)(?:\W|<(?:td|li)\b[^<>]*>)*\Z")
_PUBLISHED_FOR_TESTING = re.compile(
    r"(?:42){8}|41{15}|4012888888881881|42{12}|4000056655665556|400000\d{10}|5{12}4444|5105105105105100|"
    r"5200828282828210|(?:54){8}|55000{11}4|2223003122003222|378282246310005|371449635398431|"
    r"378734493671000|60111{11}7|6011000990139424|30569309025904|38520000023237|3530111333300000|"
    r"3566002020360505|62000{11}5"
)
_passes_luhn = lru_cache(16)(luhn.is_valid)  # Two forms find the same number.


def _certainty(number: str, groups: list[str], breaks: int, is_alone: bool) -> Certainty:
    """A tenth of all numbers pass Luhn, so the issuer's prefix and the layout have to agree."""
    sizes = tuple(map(len, groups))
    is_printed = sizes in _PRINTED and not all(group.endswith("0") for group in groups)
    if not _ISSUED.fullmatch(number):
        is_issued = _SELDOM_ISSUED.fullmatch(number)
        return Certainty.CLEAR if is_issued and is_printed and not breaks else Certainty.FAINT
    if breaks > 1:  # A row or a column of a table looks the same, unless it holds nothing else.
        return Certainty.LIKELY if is_printed and is_alone else Certainty.POSSIBLE
    if is_printed or len(groups) == len(number):
        return Certainty.CLEAR
    if len(groups) == 1:
        return Certainty.LIKELY
    return Certainty.LIKELY if len(groups) == 2 or (breaks and len(groups) == 5) else Certainty.FAINT


def _reading(text: str, groups: list[re.Match[str]], is_whole_run: bool) -> Reading | None:
    digits = [group[1] for group in groups]
    number = "".join(digits)
    if not (12 <= len(number) <= 19 and _PLAUSIBLE.match(number) and _passes_luhn(number)):
        return None
    start, end = groups[0].start(), groups[-1].end()
    written = text[start:end]
    # A hash or a path has no spaces, so a spaced number counts whatever it touches.
    if written.count(".") == 1 or not (" " in unmarked(written) or stands_alone(text, start, end)):
        return None
    breaks = len(_BREAK.findall(written))
    is_alone = is_whole_run and breaks > 1 and _ROW_START.search(before(text, start, 60)) is not None
    certainty = _certainty(number, digits, breaks, is_alone)
    if breaks and not is_whole_run:
        certainty = min(certainty, Certainty.POSSIBLE)
    return Reading(start, end, number, certainty, _PUBLISHED_FOR_TESTING.fullmatch(number) is not None)


def _read(text: str, start: int, end: int) -> Iterator[Reading]:
    groups = [group for group in _GROUP.finditer(text, start, end) if group[1]]
    if whole := _reading(text, groups, is_whole_run=True):
        yield whole
        if whole.certainty > Certainty.FAINT or len(groups) == 1:
            return
    # The run may also hold a row number, an expiry date or a second card.
    sizes, taken = [len(group[1]) for group in groups], 0
    for first, size in enumerate(sizes):
        for count in (4, 3, 1) if size >= 4 and first >= taken else ():
            is_laid_out = count == 1 or tuple(sizes[first : first + count]) in _PRINTED
            if is_laid_out and (part := _reading(text, groups[first : first + count], is_whole_run=False)):
                # Twenty digits in fours are a meter's token or the like, unless they begin with a year.
                is_longer = sizes == [4] * 5 and first == 0
                yield part._replace(certainty=min(part.certainty, Certainty.POSSIBLE)) if is_longer else part
                taken = first + count if part.certainty > Certainty.POSSIBLE else taken
                break


def _read_across_lines(text: str, start: int, end: int) -> Iterator[Reading]:
    if _BREAK.search(text, start, end) and not text[start - 1 : start].isdigit():
        yield from (each for each in _read(text, start, end) if _BREAK.search(text, each.start, each.end))


def _read_mistyped(text: str, start: int, end: int) -> Iterator[Reading]:
    """A wrong digit fails the checksum, and still gives the rest away."""
    if 14 <= len(number := digits_of(text[start:end])) <= 19 and not luhn.is_valid(number):
        yield Reading(start, end, number, Certainty.FAINT)


def _invent(random: Random) -> str:
    body = f"4{random.randint(301, 989) | 1}{random_digits(random, 11)}"
    return in_fours(body + luhn.calc_check_digit(body))


_FORMS = (
    Form(rf"\d(?:{_IN_LINE}*\d){{11,}}", _read, sequel=JOINED),
    # This one is bounded, or a stream would hold back a whole table of numbers.
    Form(
        rf"[2-6]\d{{3,}}(?:{_ACROSS_LINES}+\d+){{1,8}}", _read_across_lines, sequel=JOINED, hint=_MANY_DIGITS
    ),
    Form(r"[2-6](?:[ -]?\d){13,}", _read_mistyped, only_stored=True),
)
KIND = Kind("card", "card", _FORMS, _invent, _WORDS)
