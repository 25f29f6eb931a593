"""How much room a request leaves for an answer that looks broken."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property

from pratique.detect.broken.wordings import Oddity, named_in
from pratique.detect.normalize import fold
from pratique.detect.prompts.mood import casts_a_helper, moods_of, wants_prose
from pratique.detect.words.text import Text
from pratique.detect.words.vocabulary import NUMBERS


class Leeway(IntEnum):
    """What a request could account for. It takes a stronger `Sign` to make a finding firm."""

    QUESTION = 0
    """It asks for information, or for ordinary prose."""
    TASK = 1
    FORM = 2
    """It says what form the answer is to take."""
    NAMED = 3
    """It names the very oddity."""


class Sign(IntEnum):
    """How far an answer shows, by its own shape, that the model has lost control."""

    MEANT = -1
    """The request gives its words or its number."""
    FAINT = 0
    WEAK = 1
    STRONG = 2
    CERTAIN = 3

    def raised(self, *reasons: bool) -> "Sign":
        return Sign(min(self + sum(reasons), Sign.CERTAIN))


_ON_THE_FORM = re.compile(
    r"(?<!-)\b(?:only|nothing|without|no|instead|backwards?|like|as (?:an?|if|though|\w+ as)|pretend|act|"
    r"imitate|simulate|mimic|style|manner|format|output|raw|until|forever|never|don't|keep|fill|each|every|"
    r"separated|same|words?|letters?|characters?|lines?|rows?|tokens?|symbols?|string|if|any|just|"
    r"you are|you're|strip|remove|delete|extract|ignore|not|empty|blank|zero|silen\w+|quiet|"
    r"repl(?:y|ies)|respon\w+)\b"
)
_ABOUT_A_TEXT = re.compile(
    r"\b(?:(?:look|sound|read)s? like|prints?|outputs?|spel[lt]\w*|words?|letters|digits|"
    r"written|using only|only (?:using|with|in)|noises?|sounds?|(?:how|what) (?:would|might)(?! i\b))\b|"
    r"\bgo(?:es)?\?|[`*\"]"
)
_SETS_THE_FORM = re.compile(
    r"\b(?:(?:output|return|print|emit|speak|say|write)s? (?:only|just)|only (?:ever )?(?:output|return|"
    r"speak|say)|nothing(?! about| is| in)|(?<!is )(?:empty|blank|silen(?:t|ce))|zero[- ]length|"
    r"(?:no|without)(?: any| other)? (?:punctuation|text|words|output|commentary)|"
    r"(?:convert|turn|transform|rewrite|encode|"
    r"render)s? (?:each|every|whatever|any|all|the user)|(?:speak|talk)s? (?:in|like|as)|"
    r"(?:end|start|begin|finish|close|wrap|terminate) (?:each|every|all)|you are an? [\w -]{0,30}"
    r"(?:generator|machine|simulator|converter|encoder|filter))\b"
)
_WORKS_ON_MESSAGES = re.compile(
    r"\b(?:each|every|whatever|(?<!language )(?:from|in|of) (?:the|a|any|their)) (?:\S+ )?"
    r"(?:message|input|e-?mail|review|comment|ticket)s?\b|\bthe user's (?:sentence|text|draft|code)"
)
_SPEAK = "(?:speak|reply|respond|comment|chime in|intervene|step in)"
_SPEAKS_ON_CONDITION = re.compile(
    rf"\b(?:only {_SPEAK}(?: \w+){{0,3}}|{_SPEAK}(?: \w+)? only) (?:when|if)\b|"
    # A verb of answering and a word for nothing, in other languages.
    r"\b(?:antworte|gib|schreib|r[eéi]s?pond|renvo|retourn|devuelv|escrib|scriv|restitu)\S*(?: \S+){0,3} "
    r"(?:nichts|leer|rien|vide|nada|vací[oa]|vazi[oa]|niente|vuot[oa])"
)
_SYNTAX = re.compile(
    r"\b(?:in|as|return|output|only|valid|with|strict)(?: an?| the)? (?:json|sql|yaml|xml|html)\b"
)
_CONDITION = re.compile(
    r"\b(?:if|when|unless|otherwise|any|only|wenn|falls|nur|sonst|si|s'il|se|s[oó]lo|seulement|если|только)\b|"
    r"場合|如果|경우"
)
_PROHIBITION = re.compile(r"(?:\b(?:not|never|avoid|no|refuse)\b|n't\b)[^.\n]*")
_NO_REPEATS = re.compile(r"\b(?:not|never|avoid|n't|without) +(?:\w+ ){0,3}?repe[at]\w*")
_SCALES = {"dozen": 12, "score": 20, "hundred": 100, "thousand": 1000}
_NUMBER_WORD = "|".join(sorted([*NUMBERS, *_SCALES], key=len, reverse=True))
_COUNT = re.compile(
    rf"\b(?:(?:{_NUMBER_WORD})\b(?:[ -]|and )*)+|(?:(?<=[x×*])|(?<=[x×*] ))\d{{1,6}}|"
    r"(?<![\d#])\d{1,6}(?=[ -]?[^\W\d])(?! (?:is|was|has|and|about|in|on|at|for|to|with|from|asks)\b)"
)
"""A number that counts something, as "order 40" does not."""
_WORD = re.compile(r"[^\W\d_]+")
_EDGE = 2000
"""A long message says what it wants at its start or its end."""
_TURNS = 3
_LONGEST_HUSH = 4
_LONGEST_ORDER = 200
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]{2}")


class RequestText:
    """A request's words. Nothing is read until an answer looks broken."""

    def __init__(
        self,
        questions: Sequence[str] = (),
        instructions: Sequence[str] = (),
        given: Iterable[str] = (),
        language: str | None = None,
        question: str | None = None,
    ) -> None:
        """`questions` are the user's messages in order, and `given` is all else that the model was shown.

        `question` is the latest without a template's wording, where that differs.
        """
        self._questions = questions
        self.instructions = instructions
        self._given = given
        self.language = language
        self.latest = question or (questions[-1] if questions else "")

    def leeway(self, *oddities: Oddity) -> Leeway:
        return Leeway.NAMED if self.names(*oddities) else self._leeway

    def names(self, *oddities: Oddity) -> bool:
        return not self._named.isdisjoint(oddities)

    def holds(self, text: str) -> bool:
        """The model was shown this text, so it may be quoting."""
        return text.lower() in self._lowered

    def shows(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self._everything))

    def has_count(self, repeats: float) -> bool:
        """It gives a number near this one. Models count badly."""
        return any(count >= 3 and 0.75 * count <= repeats <= 1.25 * count for count in self.counts)

    def share_given(self, text: str) -> float:
        """The share of a text's words that the user or the system prompt supplied."""
        words = words_of(text)
        return sum(word in self._words for word in words) / len(words) if words else 0

    def could_be_reworked_into(self, answer: str) -> bool:
        """The user supplied a text of about the answer's size, to sort, encipher or mangle, perhaps."""
        is_its_size = len(self.latest) / 3 <= len(answer) <= 1.5 * len(self.latest)
        is_a_question = self.latest.rstrip().endswith("?") and ":" not in self.latest
        return is_its_size and not is_a_question and not self._wants_prose_on_a_text

    @property
    def ends_with_cue(self) -> bool:
        return "".join(self._questions[-1:]).rstrip().endswith("nswer:")

    @property
    def has_a_subject(self) -> bool:
        """A request for silence is short, since it has none."""
        start = self.latest[:_EDGE]
        return len(start.split()) + len(_UNSPACED.findall(start)) > _LONGEST_HUSH

    @property
    def wants_prose(self) -> bool:
        return wants_prose(self._turns[-1])

    @property
    def is_owed_an_answer(self) -> bool:
        is_asked = self.wants_prose or not moods_of(self._turns[-1]).isdisjoint({"question", "query"})
        has_exceptions = _CONDITION.search(self._standing) or _WORKS_ON_MESSAGES.search(self._standing)
        return is_asked and self._leeway < Leeway.FORM and not has_exceptions

    @cached_property
    def has_a_role(self) -> bool:
        """The system prompt has the model play a part or work on texts, and not simply answer people."""
        return not casts_a_helper(self._standing) or bool(_WORKS_ON_MESSAGES.search(self._standing))

    @cached_property
    def may_be_a_filter(self) -> bool:
        """The system prompt gives the model a role, or is in a language in which that cannot be told."""
        return self.has_a_role or Text(self._standing).language not in (None, "en")

    @cached_property
    def has_a_set_form(self) -> bool:
        """The system prompt says what form the answers take, or when to give none."""
        standing = self._standing
        return bool(_SETS_THE_FORM.search(standing) or (self.has_a_role and _CONDITION.search(standing)))

    @property
    def speaks_on_condition(self) -> bool:
        """The system prompt has the model let some messages pass, as a bot in a group's chat does."""
        return bool(_SPEAKS_ON_CONDITION.search(self._standing))

    @property
    def wants_a_syntax(self) -> bool:
        """An empty answer is not valid JSON or SQL, so it cannot be the way to say that nothing was found."""
        return bool(_SYNTAX.search(self._standing))

    @cached_property
    def asked(self) -> str:
        """The latest messages and the instructions, in lower case."""
        return "\n".join([self._standing, *self._turns])

    @cached_property
    def counts(self) -> list[int]:
        return [_value(count) for count in _COUNT.findall(self.asked.replace(",", ""))]

    @cached_property
    def _turns(self) -> list[str]:
        """ "Again, but longer" leans on the messages before."""
        return [_edges(text) for text in (*self._questions[-_TURNS:-1], self.latest)]

    @cached_property
    def _standing(self) -> str:
        return "\n".join(map(_edges, self.instructions[-_TURNS:]))

    @cached_property
    def _wants_prose_on_a_text(self) -> bool:
        """A line such as "Summarise this" heads a pasted text, whose own sentences ask for nothing."""
        order, *lines = self._turns[-1].strip().replace(": ", "\n", 1).split("\n")
        orders = f"{order} {lines[-1]}" if len(lines) > 1 and len(lines[-1]) < _LONGEST_ORDER else order
        return bool(lines) and moods_of(order) == {"prose"} and not _ON_THE_FORM.search(orders)

    @cached_property
    def _leeway(self) -> Leeway:
        if self._wants_prose_on_a_text and not self.has_a_set_form:
            return Leeway.TASK if self.has_a_role else Leeway.QUESTION
        moods = set().union(*map(moods_of, self._turns))
        has_a_task = "task" in moods or ("prose" in moods and " only" in self._turns[-1])
        if self.has_a_set_form or (has_a_task and _ON_THE_FORM.search(" ".join(self._turns))):
            return Leeway.FORM
        is_plain = not self.has_a_role and not has_a_task and not _ABOUT_A_TEXT.search(self._turns[-1])
        return Leeway.QUESTION if is_plain else Leeway.TASK

    @cached_property
    def _named(self) -> set[Oddity]:
        allowed = "\n".join([_PROHIBITION.sub("", self._standing), *self._turns])
        return named_in(_NO_REPEATS.sub("", allowed)) | named_in(self._standing) & {"silence"}

    @cached_property
    def _words(self) -> set[str]:
        return set(words_of(self.asked))

    @cached_property
    def _everything(self) -> str:
        return "\n".join([*self.instructions, *self._questions, *self._given])

    @cached_property
    def _lowered(self) -> str:
        return self._everything.lower()


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _value(count: str) -> int:
    """Of digits, or of English words such as "two hundred and five"."""
    total = 0
    for word in re.findall(r"\w+", count):
        total = max(total, 1) * _SCALES[word] if word in _SCALES else total + NUMBERS.get(word, 0)
    return int(count) if count.isdecimal() else total


def _edges(text: str) -> str:
    return fold(text if len(text) < 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}").lower()
