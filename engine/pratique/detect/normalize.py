"""One spelling for digits, dashes, quotes and spaces, so that patterns need to know only ASCII."""

import re

INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff \n"

_ZEROS = [ord(digit) for digit in filter(str.isdecimal, map(chr, range(0x80, 0x10000, 2))) if not int(digit)]
"""Every script's zero has an even code."""
_MATHEMATICAL_ZEROS = range(0x1D7CE, 0x1D800, 10)
_FULL_WIDTH_OFFSET = 0xFEE0

_FOLDS = {
    **{code + _FULL_WIDTH_OFFSET: chr(code) for code in range(0x21, 0x7F)},
    **{zero + digit: str(digit) for zero in (*_ZEROS, *_MATHEMATICAL_ZEROS) for digit in range(10)},
    **dict.fromkeys([0xAD, *range(0x2010, 0x2014), 0x2212, 0xFE63], "-"),
    **dict.fromkeys([0xA0, *range(0x2000, 0x200C), 0x202F, 0x205F, 0x2060, 0x3000, 0xFEFF], " "),
    **dict.fromkeys([0x2BC, 0x2018, 0x2019], "'"),
    **dict.fromkeys([0x201C, 0x201D], '"'),
    # Half a surrogate pair is legal in JSON, and cannot be encoded for RE2.
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),
}
_IN_BASIC_PLANE = "".join(chr(code) for code in _FOLDS if code < 0x10000)
_ASCII = bytes(range(0x80))
_FEW_BYTES = 200
_FOLDABLE = re.compile(f"[{_IN_BASIC_PLANE}\U0001d7ce-\U0001d7ff]")


def fold(text: str) -> str:
    """Replaces character for character, so an offset in the result is one in `text`."""
    if text.isascii():
        return text
    # Most texts have a few typographic marks, which take far less time to replace than to search for.
    others = text.encode(errors="surrogatepass").translate(None, _ASCII)
    if len(others) > _FEW_BYTES:
        return _FOLDABLE.sub(lambda found: _FOLDS[ord(found[0])], text)
    for character in set(others.decode(errors="surrogatepass")):
        if folded := _FOLDS.get(ord(character)):
            text = text.replace(character, folded)
    return text
