"""Splits text into sentences, and keeps their places."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_BREAK = re.compile(r"""\n|[.!?]["')*]{0,3}(?= +["'(*]{0,2}[A-Z0-9])|(?<=[a-z]{2})[.!?](?=[A-Z][a-z])""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Ste|Ave|Blvd|Rd|Mt|Jr|Sr|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Capt|Rev|No|vs?|"
    r"Inc|Co|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|approx|e\.g|i\.e)|(?:^|\n) *\d+)\.\Z"
)
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


def without_code(text: str) -> str:
    """Blanks each fenced block, and moves nothing."""
    return _CODE.sub(lambda code: " " * (len(code[0]) - 1) + "\n", text)


def sentence_spans(text: str, longest: int) -> Iterator[Span]:
    """A sentence of more than `longest` characters is cut at a comma or a space."""
    start = 0
    for end in (*_ends(text), len(text)):
        while start < end:
            stop = end
            if end - start > longest:
                least, most = start + longest // 2, start + longest
                stop = text.rfind(", ", least, most) + 1 or text.rfind(" ", least, most) + 1 or most
            if piece := text[start:stop].strip():
                first = text.index(piece, start)
                yield first, first + len(piece)
            start = stop


def _ends(text: str) -> Iterator[int]:
    for found in _BREAK.finditer(text):
        if not _ABBREVIATION.search(text, max(0, found.start() - 8), found.end()):
            yield found.end()


def pieces(text: str, longest: int) -> list[Span]:
    """Sentences, with neighbours joined while together they have at most `longest` characters."""
    runs: list[Span] = []
    for start, end in sentence_spans(text, longest):
        if runs and end - runs[-1][0] <= longest:
            start = runs.pop()[0]
        runs.append((start, end))
    return runs
