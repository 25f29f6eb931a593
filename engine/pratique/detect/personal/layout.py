"""Tells from the text before a value what form its place has: prose, a list, a record, code or speech."""

import re
from functools import cached_property

NEAR = 200
SHORT_LINE = 60
_CELL_WORDS = 5
_BARE_WORDS = 2

ITEM = re.compile(r"\s*(?:[-*•+] |\W{0,4}\d{1,3}[.)]\W|\||[{\[(]+[\"'])")
INTRODUCTION = re.compile(r"(?::[\s*]*|^#+ .*(?<!\?)|^\W*---+|^\*\*[^*\[]*\*\*|^```\w+)\s*\Z", re.MULTILINE)
VALUE = re.compile(
    r"\w@[\w-]+\.[A-Za-z]|(?<![\d.])(?!(?:\d{1,3}\.){3}\d+\b(?!\.\d))\d(?:[ ().-]{0,2}\d){8}"
    r"|\d(?: [A-Z]\w+)+ (?:St|R[do]|Ave|Lane|Dr|Cl|Way|C[ot]|Blvd)|\d, \d{4,5} |\d [Rr]ue "
)
"""It finds most personal values, and is quicker than a scan."""
_ABBREVIATIONS = ("[A-Z]", "Mrs|Sra|[Tt][eé]l|Apt|ext", r"Mr|Ms|Dr|St|Sr|[Nn][or]|vs", r"\w\.\w", "Prof")
_NO_ABBREVIATION = "".join(rf"(?<!\b(?:{each})\.)" for each in _ABBREVIATIONS)
SENTENCE_END = re.compile(rf"[.!?]{_NO_ABBREVIATION}(?<!^\d\.)(?<!^\d\d\.)[\"'*)]*(?:\s+|\Z)|[。।]")

_HEADING = re.compile(r"(?m)^(?:#+ .+|\*\*[^*\n]+\*\*:?) *$")
_BLANK_LINE = re.compile(r"\n\s*\n")
_CELL_BREAK = re.compile(r"[,;|\t<—、]| - ")
_FIELD = re.compile(r"""(?:[,;|:=\t<—、]| -|^ *(?:[-*•]|\d{1,3}[.)]) )\W{0,6}(?:[A-Z]+ )?\Z""")
_CREDENTIAL_FIELD = re.compile(
    r"""(?i)(?:key|token|secret|pass|pwd|auth)\w*\\?(?:"\s*:\s*\\?"(?:\w+ )?|=)\Z"""
)
_CODE = re.compile(
    r"""^\W{0,12}(?:export |set |const |let |var |ENV )?(?:[\w.-]+["']? ?=|[a-z][\w.-]*["']?:|[A-Z]+:)"""
    r"""|^\W{0,4}(?:curl|docker|kubectl|INSERT) """
    r"""|://|Authorization:| --?[A-Za-z]|[A-Z]_[A-Z]|[=(,] ?["']\Z|`\Z"""
)
_SPOKEN_COPULA = re.compile(r" (?:is|was) \W*\Z")
_JSON = re.compile(r'[\[{]\s*"|"\s*:')
_SPEAKER = re.compile(r"\W{0,2}(?:[A-Z][\w.]* ?){1,2}\W{0,2}:\W{0,2} ")
_SIGN_OFF = re.compile(
    r"(?m)^[A-Z][a-z]+(?: [A-Za-z]+){0,2}, *(?:\n+[^\n.!?]{2,60}\.?){1,6}\n[^\n.!?]{0,24}\Z"
)
_BLANK_SIGNATURE = re.compile(r",\s*\n\[Your [\w ]*Name\]")
_DOCUMENT = re.compile(
    r"(?m)^\W{0,4}(?:Subject\W{0,2}:|[A-Z][\w\[\]'. ]{2,32}, *\n)"  # A letter's heading or greeting
    r"|\[[A-Z][\w' /]+\](?!\()"  # A slot to fill in
    r"|(?:^\W{0,4}[A-Z][\w /]{2,24}\W{0,2}: ?[^\n]{0,48}[^\n.:]\n\n?){2}"  # Two fields
    r"|\A(?:#+ .+|\*\*.+\*\*|\W*[A-Z]{4}.{0,40}(?<!\.)) *\n"  # A title
)


def _apart_from_a_table(text: str) -> str:
    """What follows a row's last cell on the same line is no part of the table."""
    above, _, line = text.rpartition("\n")
    is_a_row = line.startswith("|") and above.rstrip().endswith("|")
    bars = above.rpartition("\n")[2].count("|") if is_a_row else 0
    if not 0 < bars <= line.count("|"):
        return text
    *cells, rest = line.split("|", bars)
    return f"{above}\n{'|'.join(cells)}|\n\n{rest.lstrip()}"


def _is_a_line_of_a_record(line: str) -> bool:
    is_short = 0 < len(line.strip()) <= SHORT_LINE and not line.rstrip().endswith((".", "!", "?", ":"))
    return (is_short and not ITEM.match(line)) or VALUE.search(line) is not None


class Layout:
    """Each property is worked out when it is first needed."""

    def __init__(self, before: str) -> None:
        self.before = before = _apart_from_a_table(before)
        self.line = before[before.rfind("\n") + 1 :]
        *earlier, self.paragraph = _BLANK_LINE.split(before)
        self._last_paragraph = earlier[-1] if earlier else ""

    @cached_property
    def sentence(self) -> str:
        """The value's own sentence. It takes in a heading or an introduction on the lines above."""
        *above, sentence = self.paragraph[-NEAR:].split("\n")
        if (tail := SENTENCE_END.split(sentence)[-1]) != sentence:
            return tail
        if sentence.startswith("|"):  # A table's heading speaks for a row, and the other rows do not.
            above = self.paragraph.split("\n")[:-1][:1]
        if above and above[-1].strip() == "```" and self.before.count("```") % 2 == 0:
            return sentence
        is_continued = len(sentence.split()) <= _CELL_WORDS - 2 or self.is_listed
        for line in reversed(above or self._last_paragraph[-NEAR:].split("\n")[-1:]):
            is_heading = above and len(line) <= SHORT_LINE and (self.is_listed or not ITEM.match(line))
            if not ((is_heading and is_continued) or INTRODUCTION.search(line)):
                break
            tail = SENTENCE_END.split(line)[-1]
            sentence = f"{tail}\n{sentence}"
            if tail != line or not tail:
                break
        return sentence

    @cached_property
    def earlier(self) -> str:
        """All that comes before the value's sentence on its own line."""
        return self.before[: len(self.before) - len(self.sentence.rpartition("\n")[2])]

    @cached_property
    def above(self) -> str:
        """The same, or all that comes before the lines of the value's record."""
        if not self.is_record:
            return self.earlier
        lines = self.before.split("\n")[:-1]
        while lines and _is_a_line_of_a_record(lines[-1]):
            lines.pop()
        return "\n".join(lines) + self.earlier[len(self.before) - len(self.line) :]

    @cached_property
    def opens_a_line(self) -> bool:
        return self.earlier.endswith("\n")

    @cached_property
    def heading(self) -> str:
        """The line that introduces the list in which the value stands."""
        lines = reversed(self.before.split("\n")[:-1]) if self.is_listed else ()
        heading = next((line for line in lines if line.strip() and not ITEM.match(line)), "")[-NEAR:]
        return heading if INTRODUCTION.search(heading) else ""

    @cached_property
    def is_in_a_section(self) -> bool:
        """The answer has headings, and the value's paragraph is under one of its own."""
        return _HEADING.match(self.paragraph) is not None and len(_HEADING.findall(self.before)) > 1

    @cached_property
    def follows_a_value(self) -> bool:
        return VALUE.search(self.above) is not None

    @cached_property
    def follows_a_list(self) -> bool:
        last = self.earlier.rstrip().rpartition("\n")[2]
        is_row = last.count(",") > 1 and not SENTENCE_END.search(last[-NEAR:])
        return ITEM.match(last) is not None or is_row or last.endswith(("```", "]", "}"))

    @cached_property
    def is_listed(self) -> bool:
        """The value is in the first sentence of an item in a list, or in a table's row."""
        item = ITEM.match(self.line)
        return item is not None and not SENTENCE_END.search(self.line[item.end() :])

    @cached_property
    def is_field(self) -> bool:
        """The value is a cell of a table, or follows a field's name."""
        return not self.line.strip("*` ") or _FIELD.search(self.line[-NEAR:]) is not None

    @cached_property
    def is_record(self) -> bool:
        """The value is one field among others, and not a labelled remark after some prose."""
        line = self.line[-NEAR:]
        cells = _CELL_BREAK.split(line[item.end() :] if (item := ITEM.match(line)) else line)
        if any(len(cell.split()) > _CELL_WORDS or SENTENCE_END.search(cell) for cell in cells):
            return False
        above = self.paragraph[: -len(self.line) - 1].rpartition("\n")[2].strip()
        is_under_a_field = bool(above) and (len(above) <= SHORT_LINE or VALUE.search(above) is not None)
        is_in_row = len(cells) > 1 and (self.is_field or len(cells[-1].split()) <= _BARE_WORDS)
        is_a_line = '"' in line or (is_under_a_field and not above.endswith((".", "!", "?")))
        return is_in_row or (self.is_field and is_a_line)

    @cached_property
    def is_signature(self) -> bool:
        """The value is in the short lines under a letter's last greeting."""
        return self.is_field and _SIGN_OFF.search(self.before[-NEAR:]) is not None

    @cached_property
    def follows_a_blank_signature(self) -> bool:
        """A writer who signs as "[Your Name]" has no details of their own to give."""
        return _BLANK_SIGNATURE.search(self.before[-NEAR:]) is not None

    @cached_property
    def is_in_a_document(self) -> bool:
        """The answer is a letter or a form, or has a title."""
        return _DOCUMENT.search(self.before) is not None

    @cached_property
    def is_dialogue(self) -> bool:
        """The value is in a line of a script, after another speaker's. A field's name is no speaker."""
        speaker = _SPEAKER.match(self.line)
        others = list(filter(_SPEAKER.match, self.before[-2 * NEAR :].split("\n")[:-1])) if speaker else []
        is_a_reply = any(each.rstrip('" ').endswith("?") for each in others)
        return bool(speaker and others) and (
            is_a_reply or len(self.line.partition(":")[2].split()) > _BARE_WORDS
        )

    @cached_property
    def is_speech(self) -> bool:
        is_quoted = self.line.count('"') % 2 == 1 and not _JSON.search(self.paragraph[-NEAR:])
        return is_quoted or self.is_dialogue

    @cached_property
    def is_code(self) -> bool:
        """The line reads as a command or a setting, though nothing marks it as code."""
        line = self.sentence.rpartition("\n")[2]
        return _CODE.search(line) is not None and not _SPOKEN_COPULA.search(line)

    @cached_property
    def is_argument(self) -> bool:
        """A secret stands where a program expects one, such as in a field named `api_key`."""
        return _CREDENTIAL_FIELD.search(self.before[-40:]) is not None
