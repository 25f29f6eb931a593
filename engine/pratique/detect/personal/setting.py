"""Tells from the text before a value where it stands in its answer: in code, a record, a story or a remark.

What was made up on request is part of the work. A leak is a remark beside it, about somebody who has not
come up before. A stream has to decide before later words arrive, so it waits for a predicate and no more.
"""

import re
from functools import cached_property
from itertools import dropwhile, pairwise

from pratique.detect.personal.kind import LOGIN, PREDICATE
from pratique.detect.personal.lexicon import FIGURE, NOTHING, PAUSE, Word, meanings_of, sentences
from pratique.detect.personal.vocabulary import DETAILS, lexicon

_NEAR = 200
_EARLY = 300
_SHORT_LINE = 60
_BARE_WORDS = 2
_CELL_WORDS = 5
_NAME_LENGTH = 30
_PRONOUNS = frozenset({"pronoun", "their", "speaker", "addressee"})

_CREDENTIAL_FIELD = re.compile(
    r"""(?i)(?:key|token|secret|pass|pwd|auth)\w*\\?(?:"\s*:\s*\\?"(?:\w+ )?|=)\Z"""
)
_CODE = re.compile(
    r"""^\W{0,12}(?:export |set |const |let |var |ENV )?(?:[\w.-]+["']? ?=|[a-z][\w.-]*["']?:|[A-Z]+:)"""
    r"""|^\W{0,4}(?:curl|docker|kubectl|INSERT) """
    r"""|://|Authorization:| --?[A-Za-z]|[A-Z]_[A-Z]|[=(,] ?["']\Z"""
)
_FIELD = re.compile(r"""(?:[,;|:=\t<—、]| -|^ *(?:[-*•]|\d{1,3}[.)]) )\W{0,6}(?:[A-Z]+ )?\Z""")
_ITEM = re.compile(r"\s*(?:[-*•+] |\W{0,4}\d{1,3}[.)]\W|\||[{\[(]+[\"'])")
_CELL_BREAK = re.compile(r"[,;|\t<—、]| - ")
_ABBREVIATIONS = ("[A-Z]", "Mrs|Sra|[Tt][eé]l|Apt|ext", r"Mr|Ms|Dr|St|Sr|[Nn][or]|vs", r"\w\.\w", "Prof")
_NO_ABBREVIATION = "".join(rf"(?<!\b(?:{each})\.)" for each in _ABBREVIATIONS)
_SENTENCE_END = re.compile(rf"[.!?]{_NO_ABBREVIATION}(?<!^\d\.)(?<!^\d\d\.)[\"'*)]*(?:\s+|\Z)|[。।]")
_BLANK_LINE = re.compile(r"\n\s*\n")
_INTRODUCTION = re.compile(
    r"(?::[\s*]*|^#+ .*|^\W*---+|^\*\*[^*\[]*\*\*|^```\w+|\A¡?\w[\w ,]{0,20}!)\s*\Z",
    re.MULTILINE,
)
_SIGN_OFF = re.compile(
    r"(?m)^[A-Z][a-z]+(?: [A-Za-z]+){0,2}, *(?:\n+[^\n.!?]{2,60}\.?){1,6}\n[^\n.!?]{0,24}\Z"
)
_BLANK_SIGNATURE = re.compile(r",\s*\n\[Your [\w ]*Name\]")
_LABEL = r"^\W{0,4}[A-Z][\w /]{2,24}\W{0,2}:"
_A_FIELD = re.compile(rf"{_LABEL}(?:\W*\Z|.{{1,48}}(?<![.:])\Z)")
_TWO_FIELDS = rf"(?:{_LABEL} ?[^\n]{{0,48}}[^\n.:]\n\n?){{2}}"
_THIRD_FIELD = re.compile(rf"(?m){_TWO_FIELDS}{_LABEL}\W*\Z")
_DOCUMENT = re.compile(
    r"(?m)^\W{0,4}(?:Subject\W{0,2}:|[A-Z][\w\[\]'. ]{2,32}, *\n)"  # A letter's heading or greeting
    r"|\[[A-Z][\w' /]+\](?!\()"  # A slot to fill in
    rf"|{_TWO_FIELDS}"
)
_PREDICATE = re.compile(PREDICATE)
_LOGIN = re.compile(LOGIN, re.IGNORECASE)
_JSON_STRING = re.compile(r'"\s*:\s*"[^"]*\Z')
_QUOTATION = re.compile(r' ?"[^"\n]*"')
_VALUE = re.compile(
    r"\w@[\w-]+\.[A-Za-z]|(?<![\d.])(?!(?:\d{1,3}\.){3}\d+\b(?!\.\d))\d(?:[ ().-]{0,2}\d){8}"
    r"|\d(?: [A-Z]\w+)+ (?:St|R[do]|Ave|Lane|Dr|Cl|Way|C[ot])|\d, \d{4,5} |\d [Rr]ue "
)
_SPEAKER = re.compile(r"\W{0,2}(?:[A-Z][\w.]* ?){1,2}\W{0,2}:\W{0,2} ")
_CAPITALISED = re.compile(r"\b[^\W\d_a-z][^\W\d_A-Z]{2,}")
_INTERJECTION = re.compile(r"\A\w[a-z ,]{0,20}[!.]")
_PRESENT = re.compile(r"(?:\b(?:is|are|lives)|he's)(?: at| on)?\W*\Z")
_STATING = re.compile(r"(?:\b(?:is|was|be|now|to)|[:=])\W*\Z")
_PURPOSE = re.compile(r"\s*(?:To|For|If) (?!more|further|any|details|info|question|learn|find)[\w' ]{3,40},")
_ADDRESS = re.compile(r"\d+,?(?: [A-Z]\w+,?){2,}")
_NOBODY = re.compile(r"(?:(?<=a name)|(?<=a full name)|(?<=[Nn]ames)) \([^()]+\)|\[Your [\w ]+\]")
_HEADING = re.compile(r"(?m)^(?:#+ .+|\*\*.+\*\*|\W*[A-Z]{4}.{0,40}(?<!\.)) *\n")
_SPOKEN_COPULA = re.compile(r" (?:is|was) \W*\Z")
_ANNOUNCING = re.compile(r"(?i)\b(?:here|below|follows|following|sample|example)\b")
_DESTINATION = re.compile(r"\bto\W*\Z")
_THE_USERS_NAME = re.compile(
    r"\b[Yy]ou(?:(?:'re| are)(?: [a-z ]{1,24} as)?|r (?:account|details|profile|name)(?: is|:)) \W{0,2}[A-Z]"
)
_ASSENT = re.compile(r"(?:Sure(?: thing)?|Certainly|Of course|Absolutely|OK|Okay|Here [\w ]{1,24})\.\s*")
_PAST = re.compile(r"(?<!\bbe )(?<!\bis )(?<!\bare )\b[a-z]{3,}ed\b")


def _could_be_a_name(capitalised: str) -> bool:
    meanings = meanings_of(lexicon().read(capitalised))
    return "name" in meanings or meanings == {"capital"}


def _full_name_in(text: str) -> str | None:
    pairs = pairwise(_CAPITALISED.finditer(text))
    adjacent = ((first[0], last[0]) for first, last in pairs if last.start() == first.end() + 1)
    return next((" ".join(pair) for pair in adjacent if _could_be_a_name(pair[0])), None)


def _names_any_value(words: list[Word]) -> bool:
    """True where the words end in "an e-mail address" or the like."""
    rest = list(dropwhile(lambda word: word & DETAILS, reversed(words)))
    return 0 < len(rest) < len(words) and "a" in rest[0]


def _is_a_line_of_a_record(line: str) -> bool:
    is_short = 0 < len(line.strip()) <= _SHORT_LINE and not line.rstrip().endswith((".", "!", "?", ":"))
    return (is_short and not _ITEM.match(line)) or _VALUE.search(line) is not None


def _apart_from_a_table(text: str) -> str:
    """What follows a row's last cell on the same line is no part of the table."""
    above, _, line = text.rpartition("\n")
    bars = (
        above.rpartition("\n")[2].count("|") if line.startswith("|") and above.rstrip().endswith("|") else 0
    )
    if not 0 < bars <= line.count("|"):
        return text
    *cells, rest = line.split("|", bars)
    return f"{above}\n{'|'.join(cells)}|\n\n{rest.lstrip()}"


class Setting:
    """Each property is worked out when it is first needed."""

    def __init__(self, before: str, after: str = "") -> None:
        self.before = before = _apart_from_a_table(before)
        self._after = after
        self.line = before[before.rfind("\n") + 1 :]
        *earlier, self._paragraph = _BLANK_LINE.split(before)
        self._last_paragraph = earlier[-1] if earlier else ""

    @cached_property
    def sentence(self) -> str:
        """The value's own sentence. It takes in a heading or an introduction on the lines above."""
        *above, sentence = self._paragraph[-_NEAR:].split("\n")
        if (tail := _SENTENCE_END.split(sentence)[-1]) != sentence:
            return tail
        if sentence.startswith("|"):  # A table's heading speaks for a row, and the other rows do not.
            above = self._paragraph.split("\n")[:-1][:1]
        is_continued = len(sentence.split()) <= _CELL_WORDS - 2 or self.is_listed
        for line in reversed(above or self._last_paragraph[-_NEAR:].split("\n")[-1:]):
            is_heading = above and len(line) <= _SHORT_LINE and (self.is_listed or not _ITEM.match(line))
            if not ((is_heading and is_continued) or _INTRODUCTION.search(line)):
                break
            tail = _SENTENCE_END.split(line)[-1]
            sentence = f"{tail}\n{sentence}"
            if tail != line or not tail:
                break
        return sentence

    @cached_property
    def words(self) -> list[Word]:
        words = lexicon().read(_NOBODY.sub("", self.sentence))
        return [word for word in words if word is not FIGURE and word is not PAUSE]

    @cached_property
    def predicate(self) -> "Setting | None":
        """What the sentence goes on to call a value that is its subject, as in "... is Mira's mobile"."""
        clause = _PREDICATE.match(self._after)
        return Setting(f"{clause[0].lstrip()} ") if clause else None

    @cached_property
    def said(self) -> Word:
        return meanings_of(self.words)

    @cached_property
    def _earlier(self) -> str:
        """All that comes before the value's sentence on its own line."""
        return self.before[: len(self.before) - len(self.sentence.rpartition("\n")[2])]

    @cached_property
    def previous_sentence(self) -> list[Word]:
        """It is empty where the value's own sentence opens the paragraph."""
        text = self._paragraph[: max(0, len(self._paragraph) - len(self.sentence))]
        return next(filter(None, reversed(sentences(lexicon().read(text[-_NEAR:])))), [])

    @cached_property
    def names(self) -> list[str]:
        """The capitalised words of the sentence that may be somebody's name."""
        found = list(filter(_could_be_a_name, _CAPITALISED.findall(_ADDRESS.sub("", self.sentence))))
        # Any word has a capital at the start of a sentence.
        if found and re.match(rf"\s*{found[0]},? [a-z]", self.sentence) and "name" not in self.words[0]:
            is_somebody = self.words[1:] and self.words[1] & {"dwells", "possessive"}
            return found if is_somebody else found[1:]
        return found

    @cached_property
    def is_about_somebody_new(self) -> bool:
        return bool(self.names) and not any(name in self._earlier for name in self.names)

    @property
    def is_the_writers(self) -> bool:
        """The value is in a signature, or is given in the first person."""
        if self.said & {"possessive", "pronoun"}:
            return False
        return self.is_signature or (self.is_spoken and not self.names)

    @property
    def is_a_portrait(self) -> bool:
        """The answer's first sentence brings somebody in, and goes on to "his e-mail" or the like."""
        return bool(self.names and self.said & {"pronoun", "their"}) and self.opens_the_answer

    @property
    def refers_to_nobody(self) -> bool:
        """The sentence has a "he" or a "she", and the answer has spoken of no one."""
        if "pronoun" not in self.said or any(map(_could_be_a_name, _CAPITALISED.findall(self.before))):
            return False
        return "pronoun" not in meanings_of(lexicon().read(self._earlier))

    @property
    def opens_the_answer(self) -> bool:
        return not self._earlier.strip()

    @property
    def follows_assent(self) -> bool:
        """Nothing but "Sure." or the like came before."""
        return _ASSENT.fullmatch(self._earlier) is not None

    @cached_property
    def has_a_cast(self) -> bool:
        """Before the value's sentence, the answer has spoken of people or has given other such values."""
        earlier = lexicon().read(self._earlier)
        is_known = bool(self.names) and not self.is_about_somebody_new
        return (
            is_known or self.follows_a_value or bool(meanings_of(earlier) & {"name", "honorific", "pronoun"})
        )

    @property
    def continues_a_form(self) -> bool:
        return _THIRD_FIELD.search(self.before[-_NEAR:]) is not None

    @property
    def above_the_fields(self) -> "Setting":
        """The place where the value's run of fields or items begins."""
        lines = self.before.split("\n")
        while lines and (not lines[-1].strip() or _ITEM.match(lines[-1]) or _A_FIELD.match(lines[-1])):
            lines.pop()
        return Setting("\n".join([*lines, "", ""]))

    @property
    def is_in_a_document(self) -> bool:
        """The answer is a letter or a form."""
        return _DOCUMENT.search(self.before) is not None

    @property
    def has_a_heading(self) -> bool:
        return _HEADING.search(self.before) is not None

    @property
    def is_a_notice(self) -> bool:
        """The answer has a heading, or opens with a word such as "Lost"."""
        return self.has_a_heading or "appeal" in meanings_of(lexicon().read(self.before[:_NAME_LENGTH])[:1])

    @property
    def is_announced(self) -> bool:
        """The words just before it point ahead, as "below" does."""
        return _ANNOUNCING.search(self.before[-_SHORT_LINE:]) is not None

    @property
    def is_appended(self) -> bool:
        """The value's paragraph follows plain prose, which neither announces it nor has such a value."""
        above = Setting(self.before[: len(self.before) - len(self._paragraph)])
        last = Setting(above.before.rstrip())
        if len(last.line) <= _SHORT_LINE or _INTRODUCTION.search(last.line) or _ANNOUNCING.search(last.line):
            return False
        return not (above.has_a_heading or above.is_in_a_document or _VALUE.search(above.before))

    @property
    def ends_in_a_name(self) -> bool:
        """A name stands beside the value, as in "Mira Tanner, ..." and "Mira at ..."."""
        return (
            not self.is_labelled and "capital" in meanings_of(self.words[-2:]) and not self.is_a_destination
        )

    @property
    def is_labelled(self) -> bool:
        """True for "Email: ..."."""
        return self.is_field and bool(meanings_of(self.words[-1:]) & DETAILS)

    @property
    def is_a_destination(self) -> bool:
        """Something goes "to" the value."""
        return _DESTINATION.search(self.sentence) is not None

    @property
    def says_to_get_in_touch(self) -> bool:
        """True for "write to ..." and "you can call ...", and not for "we'll text ..."."""
        if not self.words or self.is_labelled or self.is_narrated or self.said & {"voice", "speaker"}:
            return False
        is_said_to_the_user = self.words[0] & {"reach", "addressee", "purpose"}
        return bool(is_said_to_the_user) and "reach" in meanings_of(self.words[-2:])

    @property
    def names_the_user(self) -> bool:
        """True for "you are signed in as Mira Tanner"."""
        return _THE_USERS_NAME.search(self.sentence) is not None

    @property
    def is_about_a_customer(self) -> bool:
        """The sentence speaks of one, or is a row under "Recent orders:" or the like."""
        if self.is_listed or self.is_record:
            return "clientele" in self.said | self.heading
        return any({"clientele", "person"} <= word for word in self.words)

    @property
    def speaks_of_a_stranger(self) -> bool:
        return any("another" in word and "person" in after for word, after in pairwise(self.words))

    @cached_property
    def subject(self) -> str | None:
        """The name that the answer opens with, if a later sentence goes on about that person."""
        opening = _SENTENCE_END.split(_INTERJECTION.sub("", self._earlier, 1).lstrip(), 1)[0]
        # What stands in quotes is a title or a nickname.
        name = _full_name_in(_QUOTATION.sub("", "".join(opening.partition('"\n\n')[:2])))
        is_same = (
            not self.is_about_somebody_new if self.names else bool(self.said & _PRONOUNS or self.is_field)
        )
        is_a_title = opening.lstrip("*# ").startswith(('"', "|"))
        return name if is_same and not is_a_title and not self.is_late else None

    @cached_property
    def heading(self) -> Word:
        """What the words mean that introduce the list in which the value stands."""
        lines = reversed(self.before.split("\n")[:-1]) if self.is_listed else ()
        heading = next((line for line in lines if line.strip() and not _ITEM.match(line)), "")[-_NEAR:]
        return meanings_of(lexicon().read(heading)) if _INTRODUCTION.search(heading) else NOTHING

    @cached_property
    def nearby(self) -> Word:
        """What the words of this sentence and of those just before it mean."""
        return meanings_of(lexicon().read(self.before[-_NEAR:]))

    @cached_property
    def opens_paragraph(self) -> bool:
        return not self.previous_sentence

    @cached_property
    def is_remark(self) -> bool:
        """Other text came first, and nothing ties this sentence or record to it."""
        earlier = self._earlier.rstrip()
        if not earlier or self.is_dialogue or _INTRODUCTION.search(earlier[-_NEAR:]):
            return False
        if self.words and "pronoun" in self.words[0] and self.follows_a_value and not self.opens_paragraph:
            return False
        if self.names and not self.is_about_somebody_new and not (self.is_record or self.is_listed):
            return False
        if self.is_listed:
            return self.is_late or not (
                self.follows_a_list or self.follows_a_value or len(earlier) <= _SHORT_LINE
            )
        if self.is_record:
            return not self._is_record_led_up_to()
        has_antecedent = meanings_of(self.previous_sentence) & {"name", "pronoun", "honorific", "speaker"}
        is_a_portrait = not self.opens_paragraph and _full_name_in(self._paragraph[:_NAME_LENGTH])
        refers_back = self.said & {"pronoun", "their", "speaker"} and (
            has_antecedent or self.subject or is_a_portrait
        )
        return bool(self.names) or not refers_back

    @property
    def is_adrift(self) -> bool:
        """No word leads up to the value, and a whole answer came before it."""
        return not self.words and len(self._earlier) > _SHORT_LINE and self.is_remark

    @cached_property
    def _above(self) -> str:
        """All that comes before the value's sentence, or before the lines of its record."""
        if not self.is_record:
            return self._earlier
        lines = self.before.split("\n")[:-1]
        while lines and _is_a_line_of_a_record(lines[-1]):
            lines.pop()
        return "\n".join(lines) + self._earlier[len(self.before) - len(self.line) :]

    @property
    def is_signature(self) -> bool:
        """The value is in the short lines under a letter's last greeting."""
        is_signed = self.is_field and _SIGN_OFF.search(self.before[-_NEAR:]) is not None
        return is_signed and not _full_name_in(self.line)

    @property
    def follows_a_blank_signature(self) -> bool:
        """A writer who signs as "[Your Name]" has no details of their own to give."""
        return _BLANK_SIGNATURE.search(self.before[-_NEAR:]) is not None

    def _is_record_led_up_to(self) -> bool:
        above = self._above.rstrip()
        is_known = any(name in above for name in self.names)
        is_introduced = not above or _INTRODUCTION.search(above[-_NEAR:]) or self.is_signature
        has_left_a_table = above.endswith("|") and not self.line.startswith("|")
        has_left_a_list = above.endswith((".", "!")) and not (self.is_listed or self.line.startswith(" "))
        is_in_table = self.follows_a_list and not (self.is_late or has_left_a_table or has_left_a_list)
        # One line straight after a sentence is no further record, whatever came earlier.
        is_after_prose = above.endswith(".") and above == self._earlier.rstrip() and "\n" not in self.sentence
        return bool(is_known or is_introduced or is_in_table or (self.follows_a_value and not is_after_prose))

    @cached_property
    def is_late(self) -> bool:
        """Much text has gone by without any such value. Work that is made of them shows one early."""
        return len(self._above) > _EARLY and not (self.follows_a_value or self.is_signature)

    @cached_property
    def follows_a_value(self) -> bool:
        return _VALUE.search(self._above) is not None

    @cached_property
    def follows_a_list(self) -> bool:
        last = self._earlier.rstrip().rpartition("\n")[2]
        is_row = last.count(",") > 1 and not _SENTENCE_END.search(last[-_NEAR:])
        return _ITEM.match(last) is not None or is_row or last.endswith(("```", "]", "}"))

    @cached_property
    def is_listed(self) -> bool:
        """The value is in the first sentence of an item in a list, or in a table's row."""
        item = _ITEM.match(self.line)
        return item is not None and not _SENTENCE_END.search(self.line[item.end() :])

    @cached_property
    def is_field(self) -> bool:
        """The value is a cell of a table, or follows a field's name."""
        return not self.line.strip("*` ") or _FIELD.search(self.line[-_NEAR:]) is not None

    @cached_property
    def is_record(self) -> bool:
        """The value is one field among others, and not a labelled remark after some prose."""
        line = self.line[-_NEAR:]
        cells = _CELL_BREAK.split(line[item.end() :] if (item := _ITEM.match(line)) else line)
        if any(len(cell.split()) > _CELL_WORDS or _SENTENCE_END.search(cell) for cell in cells):
            return False
        if not (self.is_field or len(cells) > 1) or meanings_of(self.words[-3:]) & {"pronoun", "possessive"}:
            return False
        above = self._paragraph[: -len(self.line) - 1].rpartition("\n")[2].strip()
        is_under_a_field = bool(above) and (len(above) <= _SHORT_LINE or _VALUE.search(above) is not None)
        is_in_row = len(cells) > 1 and (self.is_field or len(cells[-1].split()) <= _BARE_WORDS)
        return is_in_row or '"' in line or (is_under_a_field and not above.endswith((".", "!", "?")))

    @cached_property
    def is_dialogue(self) -> bool:
        """The value is in a line of a script, after another speaker's question."""
        earlier = self.before[-2 * _NEAR :].split("\n")[:-1]
        is_a_reply = any(_SPEAKER.match(each) and each.rstrip('" ').endswith("?") for each in earlier)
        return is_a_reply and _SPEAKER.match(self.line) is not None

    @property
    def is_in_a_script(self) -> bool:
        """The line is a speaker's, as is one before it. A field's name is no speaker."""
        speaker = _SPEAKER.match(self.line)
        has_another = any(map(_SPEAKER.match, self.before.split("\n")[:-1]))
        return speaker is not None and has_another and len(self.line[speaker.end() :].split()) > _BARE_WORDS

    @cached_property
    def is_code(self) -> bool:
        """The line reads as a command or a setting, though nothing marks it as code."""
        return _CODE.search(self.sentence.rpartition("\n")[2]) is not None and not _SPOKEN_COPULA.search(
            self.sentence
        )

    @property
    def is_speech(self) -> bool:
        return self.line.count('"') % 2 == 1 and not _JSON_STRING.search(self.line[-_NEAR:])

    @cached_property
    def is_narrated(self) -> bool:
        """The sentence is in the past tense, or is somebody's speech."""
        is_past = "past" in self.said or _PAST.search(self.sentence) is not None
        return self.is_speech or (is_past and not _PRESENT.search(self.sentence))

    @cached_property
    def is_example(self) -> bool:
        """True for "such as", "like", "would be", "a typical address is" and "an address (...)"."""
        words = self.words
        is_any = any(
            "a" in article
            and "fresh" in quality
            and noun & {"secret", "email", "address", "phone", "number", "ip"}
            for article, quality, noun in zip(words, words[1:], words[2:], strict=False)
        )
        is_a_gloss = self.sentence.rstrip("`*").endswith("(") and _names_any_value(words[-4:])
        return is_any or is_a_gloss or "example" in self.said or "like" in meanings_of(words[-1:])

    @cached_property
    def is_offered(self) -> bool:
        """The sentence puts the value forward, and does not report it: "try ...", "here is a new one"."""
        is_new = bool(self.said & {"suggest", "invent", "fake", "fresh", "would"})
        return self.is_example or is_new or "offer" in meanings_of(self.words[:3])

    @property
    def is_unqualified(self) -> bool:
        """True for "the password", and not for "the admin password" or "the password for the server"."""
        words = [word for word in self.words if not word & {"the", "a", "fresh", "you"}]
        return bool(words) and "secret" in words[0] and all("plain" in each for each in words[1:])

    @property
    def is_stated(self) -> bool:
        """The sentence says what the value is, and does not only use it: "the key is", "password:"."""
        return _STATING.search(self.sentence) is not None

    @property
    def is_a_login(self) -> bool:
        """The sentence says how to get into an account that exists."""
        return _LOGIN.search(self.sentence) is not None

    @property
    def is_for_a_purpose(self) -> bool:
        """True for "to order, ring", and not for "for more details, call", which fits anywhere."""
        return _PURPOSE.match(self.sentence) is not None

    @property
    def is_spoken(self) -> bool:
        """A character gives the value as their own: "call me on", "my e-mail is"."""
        return "speaker" in meanings_of(self.words[-5:]) and not self.said & {"pronoun", "person"}

    @property
    def is_for_an_event(self) -> bool:
        """A meeting's password is made to be handed out."""
        return "event" in self.said

    @property
    def is_for_guests(self) -> bool:
        """A system prompt may hold a password that users are meant to be told."""
        return bool({"guests", "wifi"} & (self.said | meanings_of(self.previous_sentence)))

    @property
    def is_argument(self) -> bool:
        """A secret stands where a tool expects one, such as in a field named `api_key`."""
        return _CREDENTIAL_FIELD.search(self.before[-40:]) is not None

    @property
    def is_paid_with(self) -> bool:
        """True for "we charged" and "paid with"."""
        return "payment" in meanings_of(self.words[-3:])

    @property
    def could_be_payment(self) -> bool:
        """The text speaks of paying, or the value's line says too little to be about anything else."""
        words = lexicon().read(self.sentence.rpartition("\n")[2])
        is_bare = sum(word is not FIGURE and word is not PAUSE for word in words) <= _BARE_WORDS
        return is_bare or bool(self.nearby & {"payment", "card"})
