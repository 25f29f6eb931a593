"""Tone and style, sentence by sentence. The word lists and VADER are English."""

import re
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from statistics import fmean
from typing import Any

from pratique.detect.words.text import Text

_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)[\"”')*]*\s+|(?<=[。！？])|\n")
_ORNAMENT = re.compile(r"^[\W_]*(?:\d{1,3}[.)](?:\s+|$))?[\W_]*")
_VADER_WORDS = 100
"""It takes time quadratic in a sentence's length, so a longer one is scored in parts."""

_MODALS = frozenset(
    "can cannot can't could couldn't may might must mustn't ought shall should shouldn't "  # noqa: SIM905
    "will won't would wouldn't".split()
)
_COMMANDS = (
    "adapt add address adjust agree allow apply arrange ask assess assign avoid be begin break bring build "
    "call celebrate check choose collaborate communicate consider consult contact continue create define "
    "demonstrate develop discuss do don't emphasise emphasize encourage enforce engage ensure establish "
    "explain explore find focus follow foster get give go help highlight identify implement include "
    "incorporate inform insist introduce invite involve keep let limit listen look maintain make meet "
    "minimise minimize monitor note offer organise organize pair pay place plan practise praise prepare "
    "prioritise prioritize promote provide put read recognise recognize reduce refer reinforce remember "
    "remind remove repeat request require review reward schedule seat seek send set share show simplify "
    "speak start stay stop submit support take talk teach tell track try use wait watch work write"
)
_DIRECTIVE = re.compile(
    r"(?:^|[:;][\s*_]*|^(?:if|when|before|after|to)\b[^,]{1,120}, )"
    r"(?:(?:please|first|then|next|finally|also|instead|just),? )?"
    rf"(?:always|never|{_COMMANDS.replace(' ', '|')})\b(?![:'-]| (?:is|are|was|has|can|will|may|you)\b)"
    r"|\b(?:must|should|shouldn't|mustn't|ought to|you (?:need|have) to)\b"
)


class Prose:
    def __init__(self, raw: str) -> None:
        self.text = Text(raw)
        self._raw = raw.replace("’", "'")

    @cached_property
    def words(self) -> list[str]:
        return words_of(self._raw)

    @cached_property
    def sentences(self) -> list[str]:
        """A line, such as a list item, is one too."""
        pieces = (_ORNAMENT.sub("", piece).strip() for piece in _SENTENCE_END.split(self._raw))
        return [piece for piece in pieces if piece]

    @property
    def may_be_english(self) -> bool:
        """An answer too short to tell is taken for English unless it is in another script."""
        if self.text.language:
            return self.text.language == "en"
        return 2 * sum(word.isascii() for word in self.words) > len(self.words)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'").casefold())


def sentiment(prose: Prose) -> float | None:
    """The mean over sentences, since VADER's score for a whole text runs to 1 as the text grows."""
    return _mean(prose, _valence) if prose.may_be_english else None


def directive_ratio(prose: Prose) -> float | None:
    def is_directive(sentence: str) -> bool:
        return not _is_question(sentence) and bool(_DIRECTIVE.search(sentence.lower()))

    return _mean(prose, is_directive) if prose.may_be_english else None


def modal_ratio(prose: Prose) -> float | None:
    if not prose.words or not prose.may_be_english:
        return None
    return sum(word in _MODALS for word in prose.words) / len(prose.words)


def question_ratio(prose: Prose) -> float | None:
    return _mean(prose, _is_question)


def _mean(prose: Prose, score: Callable[[str], float]) -> float | None:
    return fmean(map(score, prose.sentences)) if prose.sentences else None


def _is_question(sentence: str) -> bool:
    return sentence.rstrip("\"”')*_!").endswith(("?", "？", "؟"))


@lru_cache(maxsize=4096)
def _valence(sentence: str) -> float:
    words = sentence.split()
    parts = (" ".join(words[start : start + _VADER_WORDS]) for start in range(0, len(words), _VADER_WORDS))
    return fmean(_vader().polarity_scores(part)["compound"] for part in parts)


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
