"""Card security codes, PINs and one-time codes. Three digits prove nothing, so they are only masked."""

from collections.abc import Iterator
from random import Random

from pratique.detect.personal.kind import Form, Kind, Reading

_LEAD = (
    r"(?i:(?:\b|_)(?:cv[vc]2?|csc|ccv|m?pin|otp|passcode|geheimzahl|prüfziffer|cryptogramme|"
    r"(?:security|verification|one.time|2fa|access|door|sms)[ _]?code|código de segur[a-zç]+|"
    r"(?:digits|numbers?|code) on the back)"
    r"|пин|密码|验证码|暗証番号)"
    r"(?:[ _-][^\s\d.!?]+){0,5}[^A-Za-z\d.!?]{0,6}"
)


def _read(text: str, start: int, end: int) -> Iterator[Reading]:
    if end - start <= 8:
        yield Reading(start, end, text[start:end])


def _invent(random: Random) -> str:
    return str(random.randint(1000, 9999))


KIND = Kind("pin", "secret", (Form(r"[A-Za-z]*\d\w{2,}", _read, _LEAD, only_stored=True),), _invent)
