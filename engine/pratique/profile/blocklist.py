"""Finds a profile's blocked terms, in a whole text or in one that is still arriving."""

import re
from collections.abc import Iterable
from functools import cached_property

from pratique.detect.normalize import fold
from pratique.detect.personal import Match, Settled

KIND = "blocklist"

# Thai, Chinese, Japanese and Korean put no spaces around a word, so any place is the edge of one.
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
_SPACE = r"\s{1,20}"

_Trie = dict[str, "_Trie"]


class Blocklist:
    """The terms share their prefixes, so a long list costs little more than a short one."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._trie: _Trie = {}
        for term in terms:
            node = self._trie
            for letter in " ".join(fold(term).split()):
                small = letter.lower() if len(letter.lower()) == 1 else letter
                node = node.setdefault(_SPACE if letter == " " else re.escape(small), {})
            node[""] = {}

    def __bool__(self) -> bool:
        return bool(self._trie)

    @cached_property
    def whole(self) -> re.Pattern[str]:
        return re.compile(_EDGE + _render(self._trie, "{}") + _EDGE, re.IGNORECASE)

    @cached_property
    def unfinished(self) -> re.Pattern[str]:
        return re.compile(_EDGE + _render(self._trie, r"(?:{}|\Z)") + r"\Z", re.IGNORECASE)

    def find(self, text: str) -> list[Match]:
        return [_match(hit, 0) for hit in self.whole.finditer(fold(text))] if self else []

    def stream(self) -> "BlocklistScan":
        return BlocklistScan(self)


class BlocklistScan:
    """However a text is cut into pieces, this finds the terms that a scan of the whole finds."""

    def __init__(self, blocklist: Blocklist) -> None:
        self._blocklist = blocklist
        self._window = " "
        """The last settled character, then all that is held."""

    def feed(self, piece: str) -> Settled:
        self._window += piece
        text = fold(self._window)
        growing = self._blocklist.unfinished.search(text, 1)
        return self._settle(text, growing.start() if growing else len(text))

    def close(self) -> Settled:
        return self._settle(fold(self._window), len(self._window))

    def _settle(self, text: str, cut: int) -> Settled:
        hits = [hit for hit in self._blocklist.whole.finditer(text, 1) if hit.start() < cut]
        if hits:
            cut = max(cut, hits[-1].end())
        settled, self._window = self._window[1:cut], self._window[cut - 1 :]
        return Settled(settled, [_match(hit, 1) for hit in hits])


def _match(hit: re.Match[str], origin: int) -> Match:
    return Match(KIND, hit.start() - origin, hit.end() - origin, hit[0].lower())


def _render(node: _Trie, atom: str) -> str:
    """The end of a term sorts last, so that the longest term wins."""
    branches = [key and atom.format(key) + _render(node[key], atom) for key in sorted(node, reverse=True)]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
