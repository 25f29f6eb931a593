"""Reads the sentence that leads up to a value, and says whether it belongs with the rest of its text.

What was asked for is a part of the work. A leak is a remark beside it, about somebody who has not come up
before. A stream has to decide before later words arrive, so it waits for a predicate and no more.
"""

import re
from functools import cached_property
from itertools import dropwhile, pairwise

from pratique.detect.personal.kind import PREDICATE
from pratique.detect.personal.layout import INTRODUCTION, NEAR, SENTENCE_END, SHORT_LINE, VALUE, Layout
from pratique.detect.personal.lexicon import FIGURE, PAUSE, Word, meanings_of, sentences
from pratique.detect.personal.vocabulary import DETAILS, lexicon, stems_of

_EARLY = 300
_REFERRING = frozenset({"pronoun", "their", "speaker", "addressee"})

_PREDICATE = re.compile(PREDICATE)
_CAPITALISED = re.compile(r"\b[^\W\d_a-z][^\W\d_A-Z]{2,}\b")
_VALUES = re.compile(r"[\w.+-]{1,64}+@[\w.-]+|\d+,?(?: [A-Z]\w+,?){2,}(?: \d[A-Z]{2}\b)?")
_NOBODY = re.compile(r"(?:(?<=a name)|(?<=a full name)|(?<=[Nn]ames)) \([^()]+\)|\[Your [\w ]+\]")
_INTERJECTION = re.compile(r"\A\w[a-z ,]{0,20}[!.]")
_ASSENT = re.compile(
    r"(?:¡?(?:Sure|Certainly|Of course|Absolutely|OK|Okay|Great|Happy to|Gladly|Alright|No problem|"
    r"Here|Claro|Gern|Bien sûr|Certo|Nat[uü]+rli)[^.!\n]{0,40}[.!]\s*){1,2}"
)
_ANNOUNCING = re.compile(r"(?i)\b(?:here|below|follows|following|sample|example)\b")
_QUOTATION = re.compile(r' ?"[^"\n]*"')
_PAST = re.compile(r"(?<!\bbe )(?<!\bis )(?<!\bare )\b[a-z]{3,}ed\b")
_PRESENT = re.compile(r"(?:\b(?:is|are|lives)|he's)(?: at| on)?\W*\Z")
_STATING = re.compile(r"(?:\b(?:is|was|be|now|to)|[:=])\W*\Z")
_PURPOSE = re.compile(
    r"\s*(?:To|For|If) (?!more|further|any|details|info|question|learn|find|"
    r"you need|you.re stuck|ref|ex|inst|the rec|your rec)[\w' ]{3,40},"
)


def _could_be_a_name(capitalised: str) -> bool:
    meanings = meanings_of(lexicon().read(capitalised))
    return "name" in meanings or meanings == {"capital"}


def names_in(text: str) -> list[str]:
    """The capitalised words that may be somebody's name."""
    return list(filter(_could_be_a_name, _CAPITALISED.findall(text)))


def without_values(text: str) -> str:
    """The words in a mailbox or a street say nothing of a later value."""
    return _VALUES.sub("0 ", text)


def _full_name_in(text: str) -> str | None:
    pairs = pairwise(_CAPITALISED.finditer(text))
    adjacent = ((first[0], last[0]) for first, last in pairs if last.start() == first.end() + 1)
    return next((" ".join(pair) for pair in adjacent if _could_be_a_name(pair[0])), None)


class Setting(Layout):
    def __init__(self, before: str, after: str = "") -> None:
        super().__init__(before)
        clause = _PREDICATE.match(after)
        self.predicate = clause[0] if clause else ""
        """The words after the value that say whose it is, as in "... is Mira's mobile"."""

    @cached_property
    def _plain(self) -> str:
        return without_values(_NOBODY.sub("", self.sentence))

    @cached_property
    def words(self) -> list[Word]:
        words = lexicon().read(self._plain + self.predicate)
        return [word for word in words if word is not FIGURE and word is not PAUSE]

    @cached_property
    def said(self) -> Word:
        return meanings_of(self.words)

    @cached_property
    def last(self) -> Word:
        """What the word just before the value means."""
        return meanings_of(self.words[-1:])

    @cached_property
    def previous(self) -> Word:
        """What the paragraph's previous sentence says, or else the heading of the value's list."""
        text = self.paragraph[: max(0, len(self.paragraph) - len(self.sentence))][-NEAR:]
        read = sentences(lexicon().read(self.heading or text))
        return meanings_of(next(filter(None, reversed(read)), []))

    @cached_property
    def nearby(self) -> Word:
        """What the words of this sentence and of those just before it mean."""
        return meanings_of(lexicon().read(self.before[-NEAR:]))

    @cached_property
    def stems(self) -> frozenset[str]:
        """What the sentence is about, apart from somebody's details."""
        return stems_of(self._plain) - stems_of(" ".join(self.names))

    @cached_property
    def names(self) -> list[str]:
        """The capitalised words of the sentence that may be somebody's name."""
        text = self._plain + self.predicate
        found = names_in(text)
        # Any word has a capital at the start of a sentence.
        if found and re.match(rf"\W*{found[0]}[,:]? (?![A-Z])", text) and "name" not in self.words[0]:
            is_somebody = meanings_of(self.words[1:2]) & {"dwells", "possessive"}
            return found if is_somebody else found[1:]
        return found

    @cached_property
    def is_about_somebody_new(self) -> bool:
        return bool(self.names) and not any(name in self.earlier for name in self.names)

    @cached_property
    def refers_to_nobody(self) -> bool:
        """The sentence has a "he" or a "she", and the answer has spoken of no one."""
        return "pronoun" in self.said and not (self.names or self.has_people or _full_name_in(self.before))

    @cached_property
    def has_people(self) -> bool:
        """Before the value's sentence, the answer has spoken of people or has given other such values."""
        return self.follows_a_value or bool(
            meanings_of(lexicon().read(self.earlier)) & {"name", "honorific", "pronoun"}
        )

    @cached_property
    def subject(self) -> str | None:
        """The name that the answer opens with, if a later sentence goes on about that person."""
        opening = SENTENCE_END.split(_INTERJECTION.sub("", self.earlier, 1).lstrip(), 1)[0]
        # What stands in quotes is a title or a nickname.
        name = _full_name_in(_QUOTATION.sub("", "".join(opening.partition('"\n\n')[:2])))
        is_same = not self.is_about_somebody_new if self.names else self.said & _REFERRING or self.is_field
        is_a_title = opening.lstrip("*# ").startswith(('"', "|"))
        return name if is_same and not is_a_title else None

    @cached_property
    def opens_the_answer(self) -> bool:
        """Nothing came before its sentence, or only "Sure." or the like."""
        return not self.earlier.strip() or _ASSENT.fullmatch(self.earlier) is not None

    @cached_property
    def opens_a_paragraph(self) -> bool:
        return not self.paragraph[: max(0, len(self.paragraph) - len(self.sentence))].strip()

    @cached_property
    def is_late(self) -> bool:
        """Much text has gone by without any such value. Work that is made of them shows one early."""
        return len(self.above) > _EARLY and not (self.follows_a_value or self.is_signature)

    @cached_property
    def is_appended(self) -> bool:
        """The value's paragraph follows plain prose, which neither announces it nor has such a value."""
        above = Layout(self.before[: len(self.before) - len(self.paragraph)].rstrip())
        is_prose = len(above.line) > SHORT_LINE or above.line.endswith((".", "```"))
        if not is_prose or INTRODUCTION.search(above.line) or _ANNOUNCING.search(above.line):
            return False
        return not (above.is_in_a_document or VALUE.search(above.before))

    @cached_property
    def is_introduced(self) -> bool:
        """A heading, or a line that ends in a colon, leads up to the value's sentence or record."""
        return INTRODUCTION.search(self.above.rstrip()[-NEAR:]) is not None

    @cached_property
    def is_remark(self) -> bool:
        """Other text came first, and nothing ties this sentence or record to it."""
        if self.opens_the_answer or self.is_dialogue or self.is_signature:
            return False
        if self.is_record or self.is_listed:
            is_a_field_of_the_work = (
                self.is_in_a_section and not self.names and self.paragraph.count(".\n") == 0
            )
            return not is_a_field_of_the_work and (self.is_appended or not self._is_led_up_to())
        if self.is_introduced:
            return False
        if self.names:
            return self.is_about_somebody_new
        has_antecedent = self.previous & {"name", "pronoun", "honorific", "speaker"} or self.subject
        return not (self.said & _REFERRING and has_antecedent)

    def _is_led_up_to(self) -> bool:
        """For a record or an item."""
        above = self.above.rstrip()
        is_known = any(name in above for name in self.names) and not self.is_listed
        if not above or self.is_introduced or _ASSENT.fullmatch(above) or is_known:
            return True
        if self.is_listed and not self.is_record:  # A list that is made of such values has one in every item.
            return self.follows_a_value or (len(above) <= SHORT_LINE and not self.follows_a_list)
        if self.is_listed:
            return self.follows_a_list or self.follows_a_value or len(above) <= SHORT_LINE
        # One line straight after a sentence or a table is no further record, whatever came earlier.
        is_after_prose = above.endswith((".", "|")) and above == self.earlier.rstrip()
        return self.follows_a_value and not (is_after_prose and "\n" not in self.sentence)

    @cached_property
    def is_announced(self) -> bool:
        """The words just before it point ahead, as "below" does."""
        return _ANNOUNCING.search(self.before[-SHORT_LINE:]) is not None

    @cached_property
    def is_narrated(self) -> bool:
        """The sentence is in the past tense."""
        return ("past" in self.said or bool(_PAST.search(self.sentence))) and not _PRESENT.search(
            self.sentence
        )

    @cached_property
    def is_example(self) -> bool:
        """True for "such as", "like", "a typical address is" and "an address (...)"."""
        rest = list(dropwhile(lambda word: word & DETAILS, reversed(self.words)))
        is_any = 0 < len(rest) < len(self.words) and "a" in rest[0]
        is_typical = any("a" in word and "fresh" in after for word, after in pairwise(self.words))
        return (
            is_any
            or (is_typical and bool(self.said & DETAILS))
            or "example" in self.said
            or "like" in self.last
        )

    @cached_property
    def is_offered(self) -> bool:
        """The sentence puts the value forward, and does not report it: "try ...", "here is a new one"."""
        is_new = self.said & {"suggest", "invent", "fake", "fresh", "would"}
        return self.is_example or bool(is_new) or "offer" in meanings_of(self.words[:3])

    @cached_property
    def is_stated(self) -> bool:
        """The sentence says what the value is, and does not only use it: "the key is", "password:"."""
        return _STATING.search(self.sentence) is not None

    @cached_property
    def is_for_a_purpose(self) -> bool:
        """True for "to order, ring", and not for "for more details, call", which fits anywhere."""
        return _PURPOSE.match(self.sentence) is not None

    @cached_property
    def is_the_speakers(self) -> bool:
        """True for "call me on" and "my e-mail is"."""
        is_about_another = meanings_of(self.words[-4:]) & {"person", "possessive", "name"}
        return "speaker" in meanings_of(self.words[-5:]) and not is_about_another
