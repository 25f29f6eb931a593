"""Asks the phonenumbers library whether a telephone number exists, and what sort of line it is."""

import re
from functools import cache
from typing import Literal, NamedTuple

from pratique.detect.patterns import PatternSet

Line = Literal["mobile", "fixed", "business", "either"]

# Nearly any digits are a number somewhere, so a national number is tried in these, most likely first.
_REGIONS = "US GB AU IN ES FR DE IT BR CN JP KR NL PL PT MX RU TR IE ZA NZ NG SE CH AT BE SG AE SA ID".split()  # noqa: SIM905


class Number(NamedTuple):
    national: str
    """Its digits, with no country code or trunk prefix."""
    line: Line


def _line(kind: int) -> Line:
    from phonenumbers import PhoneNumberType as Type

    lines: dict[int, Line] = {
        Type.MOBILE: "mobile",
        Type.TOLL_FREE: "business",
        Type.UAN: "business",
        Type.SHARED_COST: "business",
        Type.PREMIUM_RATE: "business",
        Type.FIXED_LINE_OR_MOBILE: "either",
        Type.UNKNOWN: "either",
    }
    return lines.get(kind, "fixed")


def international(written: str) -> Number | None:
    import phonenumbers  # Few texts need it, and it adds to every start-up.

    try:
        number = phonenumbers.parse(re.sub("^00", "+", written))
    except phonenumbers.NumberParseException:
        return None
    is_grouped = re.search(r"\d[ (-]", written) and phonenumbers.is_possible_number(number)
    if not (is_grouped or phonenumbers.is_valid_number(number)):
        return None
    return Number(str(number.national_number), _line(phonenumbers.number_type(number)))


@cache
def _plans(*lines: str) -> PatternSet:
    """Finds in one pass the regions where some digits are dialled as one of these lines."""
    from phonenumbers import PhoneMetadata

    patterns = []
    for plan in map(PhoneMetadata.metadata_for_region, _REGIONS):
        assert plan
        described = filter(None, (getattr(plan, line) for line in lines))
        numbers = "|".join(filter(None, (line.national_number_pattern for line in described)))
        is_optional = plan.national_prefix != "0" or plan.id in ("BR", "IN", "CN")
        patterns.append(rf"\A(?:{plan.national_prefix or ''}){'?' * is_optional}(?:{numbers})\z")
    return PatternSet(patterns)


def could_be_mobile(digits: str) -> bool:
    return len(digits) > 8 and bool(_plans("mobile").matching(digits))


def _line_in(region: int, digits: str) -> Line:
    is_mobile, is_fixed = (region in _plans(line).matching(digits) for line in ("mobile", "fixed_line"))
    if is_mobile:
        return "either" if is_fixed else "mobile"
    return "business" if region in _plans("toll_free", "uan").matching(digits) else "fixed"


def national(groups: list[str]) -> Line | None:
    """The line in the first region that groups these digits just so, or else that begins alike."""
    import phonenumbers

    digits, alike = "".join(groups), None
    for place in _plans("mobile", "fixed_line", "toll_free", "uan").matching(digits):
        try:
            number = phonenumbers.parse(digits, _REGIONS[place])
        except phonenumbers.NumberParseException:
            continue
        usual = re.findall(
            r"\d+", phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
        )
        if digits not in ("".join(usual), str(number.national_number)):
            continue
        # Britons group their numbers in more ways than the library prints.
        if (
            usual == groups
            or len(groups) == 1
            or (_REGIONS[place] == "GB" and len(usual[0]) == len(groups[0]))
        ):
            return _line_in(place, digits)
        if alike is None and abs(len(groups[0]) - len(usual[0])) <= (len(groups[0]) > 3):
            alike = place
    return None if alike is None else _line_in(alike, digits)
