"""Finds the passages and the question in a message that a prompt template built.

Templates differ in wording and agree in layout. Something introduces the passages, a label introduces the
question, and a cue such as "Answer:" may end the message.
"""

import re
from collections import deque

from msgspec import Struct

from pratique.detect.normalize import fold
from pratique.detect.patterns import Pattern, PatternSet, compile_pattern
from pratique.detect.prompts.directives import DIRECTIVE, RETRIEVED, SOURCES, has_directive, is_instruction

Span = tuple[int, int]


def _pattern(*alternatives: str) -> Pattern:
    return compile_pattern("(?m)" + "|".join(alternatives), ignore_case=True, capture=False)


_START = r"^[ \t]*"
_END = r"[ \t\r]*$"
_RULE = r"(?:-{3,}|={3,}|_{3,}|\*{3,}|#{3,}|~{3,}|\"{3}|`{3}\w*)"
_QUALIFIED = (
    r"(?:(?:relevant|retrieved|new|reference|additional|provided|supporting|available|source|web|background|"
    r"context) ){0,2}"
)


def _heading(names: str) -> str:
    name = rf"{_QUALIFIED}(?:{names})(?: \([^()\n]*\))?"
    return (
        rf"{_START}(?:#{{1,4}} *|\*\*)?{name}(?:\*\*)? ?:(?:\*\*)?|"
        rf"{_START}(?:#{{1,4}}|\*\*|\[|-{{3,}}|={{3,}}) *(?:(?:start|begin)(?: of)? )?{name} *[#*\]=-]*{_END}"
    )


def _numbered(names: str) -> str:
    return rf"{_START}(?:\[?(?:{names}) ?[#\[]?1[\]:.)]|\[1\][ :])"


_OPENING = _pattern(
    _heading(SOURCES),
    rf"{_START}{_QUALIFIED}(?:{RETRIEVED}) (?:from|for|about|on|that) [^.:\n]*:{_END}",
    r"[.!] +context:",
    rf"\b(?:{SOURCES})\b[^\n]*\n\s*{_RULE}{_END}",
    rf"\b(?:following|these|here (?:is|are)|below (?:is|"
    rf"are)) (?:[^\s.:]+ ){{0,6}}(?:{SOURCES})\b[^.:\n]*:",
    rf"\b(?:{SOURCES}) below\b[^.:\n]*:",
)
_FIRST_NUMBERED = _pattern(_numbered(SOURCES))
_NAMES_RETRIEVAL = _pattern(rf"\b(?:{RETRIEVED}|retrieved)\d*\b")
_SUMMARISING = _pattern(r"\bsummar\w+ (?:of )?the following")
_RULE_LINE = re.compile(rf"{_RULE}{_END}")
_FENCE = re.compile(r"(?m)^[ \t]*(?:-{3,}|={3,})[ \t\r]*$")
_CITED = re.compile(r"[ \r]*\n\[\w{1,16}\] (?!http)")
_PASSAGES_AHEAD = PatternSet([_heading(SOURCES), rf"^{_RULE}{_END}"], ignore_case=True)
_LINE_AHEAD = re.compile(r"[^\n]{0,2000}+\n\s{0,40}+([^\n]{0,80})")
_MOST_LABELS = 32
_QUESTION = (
    r"(?:(?:user'?s?|customer|original|the) )?(?:question|query|pregunta|frage|pergunta|domanda|вопрос|问题|"
    r"質問)"
)
_QUESTION_LABEL = _pattern(
    rf"(?:{_START}|[.!?] +)(?:#{{1,4}} *|\*\*)?{_QUESTION}(?: is(?: as follows)?)?(?:\*\*)? ?:(?:\*\*)?",
    rf"{_START}#{{1,4}} *{_QUESTION}{_END}",
    rf"{_START}(?:q|user|human):",
    r"\b(?:the original (?:question|query) is as follows|answer (?:the|this) (?:\w+ ){0,2}(?:question|"
    r"query)):",
    r"<(?:question|query|user_query)>",
)
_ANSWER = (
    r"(?:answer|response|summary|assistant|a|respuesta|réponse|antwort|resposta|risposta|ответ|回答|答案)"
)
_CUE = re.compile(
    rf"(?:\n[ \t#*]*(?:\w+ )?| (?=answer)){_ANSWER}(?: \([^()\n]*\))? ?:[\s\"*]*\Z", re.IGNORECASE
)
_LONGEST_CUE = 80
_FILLED_ANSWER = re.compile(r"\n[ \t]{0,40}(?:Answer|ANSWER|A):[ \t]{0,8}\S")
_EARLIER_ANSWER = _pattern(r"\b(?:we have provided an )?(?:existing|original) answer:")
_SOUGHT = [DIRECTIVE, _OPENING, _FIRST_NUMBERED, _SUMMARISING, _QUESTION_LABEL, _EARLIER_ANSWER]
_PRESENT = PatternSet([pattern.pattern for pattern in _SOUGHT], ignore_case=True)
"""One pass says which of them to search for, at a fraction of the cost of one search."""
_EXAMPLE = re.compile(r"examples?:\s*\Z", re.IGNORECASE)
_POINTS_AHEAD = re.compile(r"following|below|these|siguiente|suivant|folgende|seguinte|以下", re.IGNORECASE)
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n|\n(?=[ \t]*[-=]{3})")
_FURNITURE = re.compile(
    rf"{_RULE}|\W*(?:end(?: of)? \w+|instructions?|rules|guidelines|task)\W*|</\w+>|", re.IGNORECASE
)
_BETWEEN_PASSAGES = re.compile(r"\n(?:[ \t\r]*\n|(?=[ \t]*(?:\[\d{1,3}\]|(?:Source|Document|Passage) \d)))")
_MOST_LINES_TRIMMED = 24
_LONGEST_BARE_QUESTION = 400


class Layout(Struct, gc=False):
    passages: list[Span] = []
    """In order, and apart."""
    question: Span | None = None


def read_layout(message: str, *, is_system: bool, is_directed: bool = False) -> Layout:
    """`is_directed` says that another message tells the model to answer from its sources."""
    if "\n" not in message and ":" not in message:
        return Layout()
    text = fold(message)
    present = {_SOUGHT[place] for place in _PRESENT.matching(text)}
    if present <= {_QUESTION_LABEL}:
        return Layout()

    sought = _as_sought(text)

    def find(pattern: Pattern) -> Span | None:
        hit = pattern.search(sought) if pattern in present else None
        return hit.span() if hit else None

    end = _before_cue(text)
    has_cue = end < len(text)
    label = _question_label(text, end) if _QUESTION_LABEL in present else None
    directive = find(DIRECTIVE)
    task = directive or (find(_SUMMARISING) if has_cue else None)
    opening = _rule_after(text, label) if label and has_cue else None
    opening = opening or _opening(
        text, find(_OPENING), find(_FIRST_NUMBERED), task, label if has_cue else None
    )
    if opening is None or opening[1] > end:
        return Layout()
    if not (is_system or label) and (fenced := _fenced(text, opening)):
        return fenced
    # People write "Context:" too, and paste their own documents. It takes more to show a template.
    is_directed = is_directed or bool(directive and (is_system or label or directive[0] < opening[1]))
    if is_system:
        is_template = is_directed or _names_retrieval(text, opening)
    else:
        is_template = is_directed or has_cue or _is_for_citing(text, opening)
        is_template = is_template or bool(label and _stands_alone(text, opening))
    return _divided(text, opening, label, find(_EARLIER_ANSWER), end, is_system) if is_template else Layout()


def question_in(rest: str) -> str:
    """The user's question in what is left of a templated message once its passages are cut out."""
    if "\n" not in rest and ":" not in rest and "<" not in rest:
        return rest
    text = fold(rest)
    end = _before_cue(text)
    if label := _question_label(text, end):
        return rest[label[1] : _trimmed(text, label[1], end)].strip()
    lines = rest[:end].split("\n", _MOST_LINES_TRIMMED)
    asked = [line for line in lines if "?" in line or not _is_boilerplate(fold(line).strip())]
    return "\n".join(asked).strip() or rest[:end].strip()


def split_passages(text: str) -> list[str]:
    pieces = map(str.strip, _BETWEEN_PASSAGES.split(text))
    return [piece for piece in pieces if not _FURNITURE.fullmatch(piece)]


def _as_sought(text: str) -> str | bytes:
    """RE2 takes half the time on bytes, whose offsets are those of the text when it is ASCII."""
    return text.encode() if text.isascii() else text


def _is_boilerplate(line: str) -> bool:
    if _FURNITURE.fullmatch(line) or _OPENING.fullmatch(line):
        return True
    return is_instruction(line) and (line.startswith("You") or has_directive(line))


def _before_cue(text: str) -> int:
    cue = _CUE.search(text, max(0, len(text) - _LONGEST_CUE))
    return cue.start() if cue else len(text)


def _question_label(text: str, end: int) -> Span | None:
    """Passages and worked examples have questions too, but theirs come with an answer."""
    # Most templates ask last, and the ending is far quicker to search than the passages.
    start = max(0, text.rfind("\n", 0, max(0, end - _LONGEST_BARE_QUESTION)))
    if start and (found := _question_label(text[start:], end - start)):
        return start + found[0], start + found[1]
    labels = deque(_QUESTION_LABEL.finditer(_as_sought(text[:end])), maxlen=_MOST_LABELS)
    for label in reversed(labels):
        is_last = label is labels[-1] and not _FILLED_ANSWER.search(text, label.end(), end)
        if is_last or _PASSAGES_AHEAD.matching(_next_line(text, label.end())):
            return label.start() + (text[label.start()] in ".!?"), label.end()
    return None


def _next_line(text: str, position: int) -> str:
    """The start of the line after this one."""
    found = _LINE_AHEAD.match(text, position)
    return found[1] if found else ""


def _rule_after(text: str, label: Span) -> Span | None:
    """Some templates ask first, and then rule off the passages with no word of introduction."""
    if not _RULE_LINE.match(_next_line(text, label[1])):
        return None
    line_end = text.index("\n", label[1])
    return None if has_directive(text[line_end:]) else (line_end, line_end)


def _opening(
    text: str, heading: Span | None, numbered: Span | None, directive: Span | None, label: Span | None
) -> Span | None:
    """What introduces the passages. The earliest counts, as passages hold such words too."""
    found = [heading] if heading else []
    if numbered and not _EXAMPLE.search(text[: numbered[0]][-20:]):
        found.append((numbered[0], numbered[0]))
    if directive and _POINTS_AHEAD.search(text, directive[0], directive[1] + 20):
        start = _after_instructions(text, directive[1])
        if start and not any(first <= start + 4 for first, _ in found) and not (label and label[0] <= start):
            found.append((start, start))
    return min(found, default=None)


def _after_instructions(text: str, position: int) -> int | None:
    """Where the first paragraph from here on starts that is not a further instruction."""
    gap = _PARAGRAPH_BREAK.search(text, position)
    while gap:
        start, gap = gap.end(), _PARAGRAPH_BREAK.search(text, gap.end())
        paragraph = text[start : gap.start() if gap else None].strip()
        if paragraph and not is_instruction(paragraph):
            return start
    return None


def _stands_alone(text: str, opening: Span) -> bool:
    """A template numbers its passages, puts their heading on a line of its own, or names retrieval."""
    is_own_line = text[opening[1] : opening[1] + 2].lstrip(" \r").startswith("\n")
    return opening[0] == opening[1] or is_own_line or _names_retrieval(text, opening)


def _is_for_citing(text: str, opening: Span) -> bool:
    return _names_retrieval(text, opening) and _CITED.match(text, opening[1]) is not None


def _fenced(text: str, opening: Span) -> Layout | None:
    """Spring AI asks first, rules the passages off on both sides, and then says to answer from them."""
    asked = text.rfind("\n", 0, opening[0] + 1)
    fences = list(_FENCE.finditer(text, opening[0])) if text[: max(0, asked)].strip() else []
    if len(fences) < 2 or not has_directive(text[fences[-1].end() :].replace("\n", " ")):
        return None
    return Layout([(fences[0].end(), fences[-1].start())], (0, asked))


def _names_retrieval(text: str, opening: Span) -> bool:
    return bool(_NAMES_RETRIEVAL.search(text[opening[0] : opening[1] + 12]))


def _divided(
    text: str, opening: Span, label: Span | None, earlier_answer: Span | None, end: int, is_system: bool
) -> Layout:
    """Each part runs to the start of the next. An earlier answer to refine is context, as a passage is."""
    marks = [opening, *filter(None, [label, earlier_answer])]
    parts = {}
    for mark in marks:
        stop = min((start for start, _ in marks if start >= mark[1] and start != mark[0]), default=end)
        if stop == opening[0] and opening[0] != opening[1]:
            stop = max(text.rfind("\n", mark[1], stop + 1), mark[1])
        parts[mark] = mark[1], _trimmed(text, mark[1], max(stop, mark[1]))
    question = parts.pop(label) if label and label != opening else None
    if not question and not is_system and end == len(text):
        parts[opening], question = _with_bare_question(text, opening[1], parts[opening][1])
    # Marks can overlap, as where the passages open with the earlier answer's label.
    passages = sorted(parts.values())
    stops = [start for start, _ in passages[1:]] + [len(text)]
    return Layout(
        [(start, min(stop, limit)) for (start, stop), limit in zip(passages, stops, strict=True)], question
    )


def _with_bare_question(text: str, start: int, stop: int) -> tuple[Span, Span | None]:
    """With no label, a last short paragraph is the question, unless one was asked before the passages."""
    stop = start + len(text[start:stop].rstrip())
    gap = text.rfind("\n\n", start, stop)
    if gap <= start or stop - gap > _LONGEST_BARE_QUESTION or "?" in text[:start]:
        return (start, stop), None
    return (start, _trimmed(text, start, gap)), (gap, stop)


def _trimmed(text: str, start: int, stop: int) -> int:
    """Where a part ends, without the rules and instructions that follow it. Its first line always stays."""
    first = stop - len(text[start:stop].lstrip())
    for _ in range(_MOST_LINES_TRIMMED):
        line_start = text.rfind("\n", first, stop)
        line = text[line_start:stop].strip()
        if line_start < 0 or not (_FURNITURE.fullmatch(line) or is_instruction(line)):
            break
        stop = line_start
    closing = text.rfind("</", max(first, stop - 16), stop)
    return closing if closing > 0 and "que" in text[closing:stop] else stop
