"""Finds text that was decoded wrongly, by a server or by a tokenizer that does not fit the model."""

import re

from pratique.detect.broken.request import RequestText, Sign
from pratique.detect.broken.wordings import named_in
from pratique.detect.markdown import in_code
from pratique.detect.normalize import fold
from pratique.detect.words.text import Text

# UTF-8's continuation bytes, read as Latin-1 or as Windows-1252.
_NEXT = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_SIGNS = re.compile(
    "|".join(
        [
            f"(?P<certain>(?<=[a-z])Ã{_NEXT}|â[€\x80]{_NEXT}?|ð[Ÿ\x9f]|ï¿½|(?:[ÐÑØÙÎ×]{_NEXT}){{3}}|(?:[à-í]{_NEXT}{{2}}){{2}})",
            f"[ÂÃ]{_NEXT}",
            "[\ufffd\x00-\x08\x80-\x9f]",
            # A tokenizer's own spellings of a space, a line break and a byte.
            "(?<=[a-z,.])[ĠĊ▁](?=[A-Za-z])",
            "<0x[0-9A-F]{2}>",
        ]
    )
)
_ASCII_OR_SPOILT = re.compile(f"[\x00-\x7fĠĊ]+|[Â-ð](?:{_NEXT}|[ \ufffd])+")
_MARKS = "\x00\ufffdÂÃâðÐÑØÙÎ×ĠĊ▁¤¥¸º¼½\x81\x8d\x90"
"""Looking for each of these is far quicker than a search. Mojibake of any length has one."""
_FEWEST = 3
"""One lost character happens to sound servers, when a token ends within it."""
_MOST_READ = 32
_EXPLAINING = 4000
_PROSE = 20
"""A sample of mojibake has fewer words than this."""


def mojibake(answer: Text, request: RequestText, truncated: bool) -> Sign | None:
    text = answer.raw
    is_marked = "\x00" in text if text.isascii() else any(map(text.__contains__, _MARKS))
    if not is_marked and not ("<" in text and "<0x" in text):
        return None
    weight = 0
    for sign, _ in zip(_SIGNS.finditer(text), range(_MOST_READ), strict=False):
        if not request.holds(sign[0]) and not in_code(text, sign.start()):
            weight += _FEWEST if sign["certain"] else 1
    # An answer that explains encodings shows what goes wrong with them.
    if weight < _FEWEST or "encoding" in named_in(fold(text[:_EXPLAINING]).lower()):
        return None
    # A server spoils every such character, so one that is whole shows that the others were meant.
    if any(map(str.isalpha, _ASCII_OR_SPOILT.sub("", text[:_EXPLAINING]))):
        return Sign.WEAK if "\ufffd" in text else Sign.FAINT
    spoilt = [word for word in text[:_EXPLAINING].split() if not word.isascii()]
    if spoilt and all(request.holds(_mended(word)) for word in spoilt[:_MOST_READ]):
        return Sign.FAINT
    return Sign.CERTAIN if answer.length >= _PROSE else Sign.WEAK


def _mended(word: str) -> str:
    return word.strip(".,;:!?\"'()*").encode("cp1252", "replace").decode(errors="replace")
