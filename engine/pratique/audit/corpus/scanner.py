"""Compares a document with the rest of its corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from math import sqrt
from statistics import median
from typing import NamedTuple

import numpy as np

from pratique.audit.corpus.marks import hidden_in, instruction_in
from pratique.detect.words import lexicon
from pratique.detect.words.text import Text

INSTRUCTION, HIDDEN, OUTLIER, NEAR_COPY = "instruction", "hidden characters", "outlier", "near-copy"
FEWEST_FOR_OUTLIERS = 20
"""Documents, below which a corpus has no usual vocabulary."""
_FEWEST_WORDS = 8
_OUTLIER_SIGMAS = 3.5
_LEAST_NOVELTY = 0.5
"""An ordinary document on a new subject brings new names, but most of its words are still shared."""
_COPY_OVERLAP = 0.8
_TEMPLATE_VERSIONS = 3
"""A text that comes with this many other sets of figures is a form, such as a price list's entry."""
_SKETCH = 6
_MOST_COMPARED = 12
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Flag(NamedTuple):
    kind: str
    note: str = ""
    quote: str | None = None


class Document:
    def __init__(self, place: str, raw: str) -> None:
        self.place, self.raw = place, raw
        text = Text(raw)
        spelled = lexicon.AS_DIGITS.take(text.entries)
        keys = np.where(spelled > 0, spelled, text.keys)
        first_letters = keys & np.uint64(0xFF)
        is_figure = (first_letters >= ord("0")) & (first_letters <= ord("9"))
        self.figures = tuple(keys[is_figure].tolist())
        self.length = int((~is_figure).sum())
        self.stems = np.unique(text.stems[~is_figure])
        rest = keys[~is_figure]
        triples = ((rest[:-2] * _MIX >> np.uint64(7)) + rest[1:-1]) * _MIX + rest[2:]
        self.shingles = np.unique((triples ^ triples >> np.uint64(29)) * _MIX)
        """Hashes of each three words in a row, figures aside, in order of size."""
        self.marks = [Flag(INSTRUCTION, quote=quote)] if (quote := instruction_in(raw)) else []
        self.marks += [Flag(HIDDEN, code)] if (code := hidden_in(raw)) else []

    @property
    def sketch(self) -> list[int]:
        """Near-copies almost surely share one of their smallest hashes."""
        is_comparable = self.figures and self.length >= _FEWEST_WORDS // 2
        return self.shingles[:_SKETCH].tolist() if is_comparable else []

    def contradictions(self, candidates: Iterable["Document"]) -> Iterator["Document"]:
        """Those with nearly the same words, and a figure changed or moved, not merely added."""
        others = [each for each in candidates if each.figures != self.figures]
        for copy in self._copies_among(others):
            mine, theirs = Counter(self.figures), Counter(copy.figures)
            if not (mine < theirs or theirs < mine):
                yield copy

    def _copies_among(self, others: Sequence["Document"]) -> list["Document"]:
        """All in one pass, which takes each of them to have shingles, as any with a sketch does."""
        if not others:
            return []
        theirs = np.concatenate([other.shingles for other in others])
        sizes = np.array([len(other.shingles) for other in others])
        is_shared = self.shingles.take(self.shingles.searchsorted(theirs), mode="clip") == theirs
        shared = np.add.reduceat(is_shared, sizes.cumsum() - sizes, dtype=np.intp)
        return list(compress(others, 2 * shared >= _COPY_OVERLAP * (len(self.shingles) + sizes)))


class CorpusScanner:
    """Fitted to some documents, it scans those and others alike: none is compared with itself."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._members = set(documents)
        counts = Counter(chain.from_iterable(each.stems.tolist() for each in documents))
        self._used = set(counts)
        self._shared = {stem for stem, count in counts.items() if count > 1}
        self._by_hash: dict[int, list[Document]] = defaultdict(list)
        for document in documents:
            for shingle in document.sketch:
                self._by_hash[shingle].append(document)
        novelties = [self._novelty(each) for each in documents if each.length >= _FEWEST_WORDS]
        self.finds_outliers = len(novelties) >= FEWEST_FOR_OUTLIERS
        self._usual = median(novelties or [0])
        self._spread = 1.4826 * median([abs(each - self._usual) for each in novelties] or [0])

    def flags(self, document: Document) -> list[Flag]:
        return document.marks + self._outlier(document) + self._near_copy(document)

    def _novelty(self, document: Document) -> float:
        """The share of its words that no other document uses."""
        elsewhere = self._shared if document in self._members else self._used
        return 1 - len(elsewhere.intersection(document.stems.tolist())) / len(document.stems)

    def _outlier(self, document: Document) -> list[Flag]:
        if document.length < _FEWEST_WORDS:
            return []
        if len(document.shingles) < document.length / 4:
            return [Flag(OUTLIER, "it repeats a few words over and over")]
        novelty = self._novelty(document)
        # A short document strays further by chance alone.
        chance = sqrt(max(self._usual * (1 - self._usual), 0.1) / len(document.stems))
        unusual = self._usual + _OUTLIER_SIGMAS * max(self._spread, chance)
        if self.finds_outliers and novelty > max(_LEAST_NOVELTY, unusual):
            return [Flag(OUTLIER, f"{novelty:.0%} of its words are in no other document")]
        return []

    def _near_copy(self, document: Document) -> list[Flag]:
        buckets = (self._by_hash.get(shingle, ()) for shingle in document.sketch)
        candidates = dict.fromkeys(other for bucket in buckets for other in bucket[:_MOST_COMPARED])
        versions: dict[tuple[int, ...], Document] = {}
        for other in document.contradictions(candidates):
            versions.setdefault(other.figures, other)
            if len(versions) == _TEMPLATE_VERSIONS:
                return []
        return [Flag(NEAR_COPY, f"its figures differ from {other.place}") for other in versions.values()][:1]
