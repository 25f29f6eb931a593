"""Turns words of many languages into a few meanings, so that the rules about them are written once."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

Word = frozenset[str]
"""What a word or a phrase can mean. Most mean nothing."""

NOTHING: Word = frozenset()
STOP: Word = frozenset({"stop"})
PAUSE: Word = frozenset({"pause"})
FIGURE: Word = frozenset({"figure"})
POSSESSIVE: Word = frozenset({"possessive"})

_UNSPACED = "\u2e80-\ud7ff"
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_LETTERS = rf"(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0963\u0980-\u0dff])+"
_ABBREVIATION = r"(?i:e\.g|i\.e|z\. ?b|p\. ?e[jx]|mrs?|ms|dr|prof|sra?|st|no|nr|tel|ext|[a-z])"
_CAMEL_HUMP = re.compile(r"[A-Z](?<=[a-z]{2}.)(?=[a-z])")
_DIGIT = re.compile(r"\d")
_EMAIL = re.compile(r"[\w.+-]{1,64}+@[\w.-]*\w")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CAPITALISED = frozenset({"name", "honorific"})
_SHORTEST_AFFIX = 3
_REMEMBERED_WORDS = 16_384


def _tokens(word: str) -> re.Pattern[str]:
    """Its group is a word, a figure, a comma or the end of a sentence."""
    figure = r"\n[ \t]*\d{1,3}\.|\d(?:[\d .-]*\d)?"
    stop = r"[.!?](?=[\s\"*]|\Z)|[。।]|\n[ \t]*\n"
    return re.compile(rf":[\s*]*|((?=[\w. ]{{1,5}}\.){_ABBREVIATION}\.|'s\b|{word}|{figure}|{stop}|[,;、])")


_ASCII_TOKENS = _tokens("[A-Za-z]+").findall


def _spaced(capital: re.Match[str]) -> str:
    return f" {capital[0]}"


def _plain(word: str) -> str:
    word = word.casefold()
    return (
        word
        if word.isascii()
        else unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    )


class Lexicon:
    """Each meaning has a list of entries with spaces between them. Case and accents do not matter.

    An entry is a `word`, a `phrase_of_words`, a `stem*` or an `*ending`. The longest entry wins, so a phrase
    can take the meaning away from a word in it. Names and honorifics need a capital letter, and any word
    that has one also means "capital".
    """

    def __init__(self, entries: Mapping[str, str]) -> None:
        meanings: dict[str, set[str]] = defaultdict(set)
        for meaning, words in entries.items():
            for entry in words.split():
                meanings[_plain(entry)].add(meaning)
        self._meanings = {entry: frozenset(found) for entry, found in meanings.items()}
        self._begin_phrases = {tuple(entry.split("_")[:2]) for entry in meanings if "_" in entry}
        unspaced = "|".join(sorted(filter(_IS_UNSPACED.match, meanings), key=len, reverse=True))
        self._tokens = _tokens(rf"{_LETTERS}|(?=[{_UNSPACED}])(?:{unspaced})").findall
        self._look_up = lru_cache(_REMEMBERED_WORDS)(self._meaning_of)

    def _meaning_of(self, written: str) -> tuple[str, Word]:
        if written == "'s":
            return "", POSSESSIVE
        if written[0].isdigit() or written[0] in "\n.!?。।,;、":
            return "", FIGURE if _DIGIT.search(written) else PAUSE if written in ",;、" else STOP
        word = _plain(written).replace(".", "").replace(" ", "")
        lengths = range(min(len(word), 16), _SHORTEST_AFFIX - 1, -1)
        stem = next(filter(None, (self._meanings.get(word[:length] + "*") for length in lengths)), NOTHING)
        ending = next(filter(None, (self._meanings.get("*" + word[-length:]) for length in lengths)), NOTHING)
        found = self._meanings.get(word, ending)
        if "nothing" not in found:
            found |= stem
        if written[0].islower():
            return word, found - _CAPITALISED
        return word, found | {"capital"} if written.istitle() and len(written) > 1 else found

    def read(self, text: str) -> list[Word]:
        """The words of folded text, with its figures, commas and the ends of its sentences."""
        text = _EMAIL.sub(" ", text) if "@" in text else text
        tokens = _ASCII_TOKENS if text.isascii() else self._tokens
        read = [self._look_up(token) for token in tokens(_CAMEL_HUMP.sub(_spaced, text)) if token]
        spellings, words = [each[0] for each in read], [each[1] for each in read]
        if self._begin_phrases.isdisjoint(pairwise(spellings)):
            return words
        return self._with_phrases(spellings, words)

    def _with_phrases(self, spellings: list[str], words: list[Word]) -> list[Word]:
        joined, end = [], 0
        for start, word in enumerate(words):
            if start < end:
                continue
            for length in (4, 3, 2) if tuple(spellings[start : start + 2]) in self._begin_phrases else ():
                if phrase := self._meanings.get("_".join(spellings[start : start + length])):
                    word, end = phrase, start + length
                    break
            joined.append(word)
        return joined


def sentences(words: list[Word]) -> list[list[Word]]:
    found: list[list[Word]] = [[]]
    for word in words:
        if word is STOP:
            found.append([])
        else:
            found[-1].append(word)
    return found


def meanings_of(words: list[Word]) -> Word:
    return NOTHING.union(*words)


def pattern_of(entries: str) -> str:
    """An RE2 pattern that finds any of the entries. It knows nothing of longer ones that overrule them."""

    def pattern(entry: str) -> str:
        edge = r"(?:\b|_)" if entry.isascii() else ""
        ending = "" if entry.endswith("*") else edge
        return ("" if entry.startswith("*") else edge) + entry.strip("*").replace("_", "[ _-]") + ending

    return f"(?i:{'|'.join(map(pattern, entries.split()))})"
