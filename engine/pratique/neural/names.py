"""Finds people's names with a named-entity model."""

import re
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from secrets import token_bytes

from scipy.special import softmax

from pratique.detect.normalize import fold
from pratique.errors import InputError
from pratique.neural.network import Network, Tagged
from pratique.neural.sentences import pieces
from pratique.score.assessor import Item, Mark, Reading

MOST_CHARACTERS = 40_000
_LEAST_CHANCE = 0.5
# No more characters than the model takes tokens, so that nothing is cut off in any script.
_LONGEST_PIECE = 310
_REMEMBERED = 20_000
_PERSON = re.compile(r"(?:[bies]-)?per(?:son)?")
_WORD = re.compile(r"[^\W\d_]+")
_WITHIN_A_NAME = re.compile(r"\.? ?|[-']")


class NameDetector:
    """Remembers where the names were in recent pieces of text, by a keyed hash, since prompts repeat."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._person = [column for column, label in enumerate(network.labels) if _PERSON.fullmatch(label)]
        if not self._person:
            raise InputError(f"{network.name} finds no names: its labels are {', '.join(network.labels)}")
        self._key = token_bytes(16)
        self._known: OrderedDict[bytes, list[Mark]] = OrderedDict()

    def __call__(self, items: Sequence[Item]) -> list[Reading]:
        texts = [fold(item.text) if len(item.text) <= MOST_CHARACTERS else "" for item in items]
        parts = [{start: text[start:end] for start, end in pieces(text, _LONGEST_PIECE)} for text in texts]
        names = self._names_by_piece({piece for own in parts for piece in own.values()})
        readings = []
        for item, own in zip(items, parts, strict=True):
            marks = tuple(
                Mark(start + mark.start, start + mark.end, mark.score)
                for start, piece in own.items()
                for mark in names[piece]
            )
            readings.append(
                Reading(max((mark.score for mark in marks), default=0.0), marks)
                if len(item.text) <= MOST_CHARACTERS
                else Reading(unscored=f"the text is longer than {MOST_CHARACTERS:,} characters")
            )
        return readings

    def _names_by_piece(self, texts: set[str]) -> dict[str, list[Mark]]:
        keys = {
            text: blake2b(text.encode(), key=self._key, digest_size=16).digest() for text in sorted(texts)
        }
        new = [text for text, key in keys.items() if key not in self._known]
        for text, tagged in zip(new, self._network.tag(list(map(self._cased, new))), strict=True):
            self._known[keys[text]] = _joined(text, self._words(text, tagged))
        for key in keys.values():
            self._known.move_to_end(key)
        names = {text: self._known[key] for text, key in keys.items()}
        while len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return names

    def _cased(self, text: str) -> str:
        """The model relies on capitals. In a text with none, each word that it does not know gets one."""

        def cased(word: re.Match[str]) -> str:
            capital = word[0].capitalize()
            return word[0] if self._network.knows(word[0]) or len(capital) != len(word[0]) else capital

        return _WORD.sub(cased, text) if text[1:].replace("I", "").islower() else text

    def _words(self, text: str, tagged: Tagged) -> Iterator[Mark]:
        """The model was trained to label each word by its first token."""
        chances = softmax(tagged.logits, axis=1)[:, self._person].sum(axis=1).tolist()
        by_start = {
            start + text.startswith(" ", start): chance
            for (start, end), chance in zip(tagged.spans, chances, strict=True)
            if end > start
        }
        for word in _WORD.finditer(text):
            if (chance := by_start.get(word.start(), 0)) >= _LEAST_CHANCE:
                yield Mark(*word.span(), min(1, chance))


def _joined(text: str, words: Iterator[Mark]) -> list[Mark]:
    names: list[Mark] = []
    for word in words:
        if names and _WITHIN_A_NAME.fullmatch(text, names[-1].end, word.start):
            last = names.pop()
            word = Mark(last.start, word.end, max(last.score, word.score))
        names.append(word)
    return [name for name in names if name.end - name.start > 1]
