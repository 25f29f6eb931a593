"""Texts split into words once, for all the detectors that compare or count words."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from pratique.detect.words import lexicon
from pratique.detect.words.alphabet import SPACE, UNSPACED, Spelling, spell_text
from pratique.detect.words.language import identify
from pratique.detect.words.lexicon import KEY_BYTES, Keys

Flags = NDArray[np.bool_]
Places = NDArray[np.intp]

_STEM_LETTERS = 5
_PADDING = b" " * KEY_BYTES
_FIRST_BYTES = np.array([256**count - 1 for count in range(KEY_BYTES + 1)], np.uint64)


def _stem_masks() -> Keys:
    """By a word's length, then its last letter. A plural loses its s, and a number counts in full."""
    masks = np.repeat(_FIRST_BYTES[np.arange(KEY_BYTES + 1).clip(max=_STEM_LETTERS)], 256).reshape(-1, 256)
    masks[4 : _STEM_LETTERS + 1, ord("s")] = _FIRST_BYTES[3:_STEM_LETTERS]
    masks[:, ord("0") : ord("9") + 1] = _FIRST_BYTES[KEY_BYTES]
    return masks


_STEM_MASKS = _stem_masks()
# By lexicon entry: what turns the stem of "forty" into "40", and leaves all other words alone.
_STEM_TO_DIGITS = (lexicon.KEYS & _FIRST_BYTES[_STEM_LETTERS] ^ lexicon.AS_DIGITS) * (lexicon.AS_DIGITS != 0)


class Words:
    """The words of several texts, end to end, as integers in arrays.

    A NumPy call costs as much as a few hundred words do, so texts are far cheaper together than apart.
    """

    def __init__(self, raws: Sequence[str]) -> None:
        self.spellings = [spell_text(raw) for raw in raws]
        self.keys, self.stems, starts = _split(self.spellings)
        self.starts: list[int] = starts.tolist()
        """Where each text's words begin, and then where the last one's end."""
        self.lengths = starts[1:] - starts[:-1]
        self.entries = lexicon.entries(self.keys)
        self.stems ^= _STEM_TO_DIGITS.take(self.entries)
        self.languages = identify(self.entries, self.starts, self.spellings)

        roles = lexicon.roles(self.entries, self.languages, self.lengths)
        self.content_at = (roles == lexicon.CONTENT).nonzero()[0]
        self.content: Keys = self.stems.take(self.content_at)
        content_starts = self.content_at.searchsorted(starts)
        self.content_starts: list[int] = content_starts.tolist()

        self.negated = np.zeros(len(self.content), np.bool_)
        if len(negations_at := (roles == lexicon.NEGATION).nonzero()[0]):
            following = self.content_at.searchsorted(negations_at)
            is_in_same_text = following < content_starts.take(starts.searchsorted(negations_at, "right"))
            self.negated[following[is_in_same_text]] = True


class Text:
    """One text's words. If `raw` has been split already, give the `words` and its `place` among them."""

    __slots__ = ("_words", "content", "content_span", "language", "length", "letters", "raw", "span")

    def __init__(self, raw: str, words: Words | None = None, place: int = 0) -> None:
        self._words = words = words or Words([raw])
        self.raw = raw
        self.letters = words.spellings[place].letters
        self.language = words.languages[place]
        """A code such as "en", or `None` when the text is too short or the language is not known."""
        self.span = slice(words.starts[place], words.starts[place + 1])
        self.content_span = slice(words.content_starts[place], words.content_starts[place + 1])
        self.length = self.span.stop - self.span.start
        self.content: Keys = words.content[self.content_span]
        """The stems of the words that carry meaning, in order."""

    @property
    def keys(self) -> Keys:
        return self._words.keys[self.span]

    @property
    def stems(self) -> Keys:
        return self._words.stems[self.span]

    @property
    def entries(self) -> Places:
        return self._words.entries[self.span]

    def content_share(self, last: int) -> float:
        """The share of content words in the stretch that holds the last so many of them."""
        count = min(last, len(self.content))
        first = self._words.content_at.item(self.content_span.stop - count) if count else 0
        return count and count / (self.span.stop - (first if count == last else self.span.start))

    @property
    def negated(self) -> Flags:
        """For each content word, whether a negation stands between it and the one before."""
        return self._words.negated[self.content_span]


def split_all(raws: Sequence[str]) -> list[Text]:
    if not raws:
        return []
    words = Words(raws)
    return [Text(raw, words, place) for place, raw in enumerate(raws)]


def _split(spellings: list[Spelling]) -> tuple[Keys, Keys, Places]:
    """Each word's key and stem, and where each text's words begin."""
    joined = b"".join([*(spelling.letters for spelling in spellings), _PADDING])
    offsets = [0, *accumulate(len(spelling.letters) for spelling in spellings)]
    letters = np.frombuffer(joined, np.uint8)
    in_word = letters > SPACE
    edges = (in_word[1:] != in_word[:-1]).nonzero()[0]
    before, last = edges[::2], edges[1::2]
    lengths = np.minimum(last - before, KEY_BYTES)
    # Overlapping eight-byte numbers, one at each letter.
    windows: Keys = np.ndarray(len(joined) - KEY_BYTES, "<u8", joined, 1, (1,))
    keys = windows[before] & _FIRST_BYTES.take(lengths)
    stems = keys & _STEM_MASKS.take(lengths << 8 | letters.take(last))
    if UNSPACED in joined:
        pairs, before_pairs = _letter_pairs(spellings, offsets, letters == UNSPACED)
        before = np.concatenate([before, before_pairs])
        order = before.argsort(kind="stable")
        keys, stems = (np.concatenate([words, pairs]).take(order) for words in (keys, stems))
        before = before.take(order)
    return keys, stems, before.searchsorted(offsets)


def _letter_pairs(spellings: list[Spelling], offsets: list[int], unspaced: Flags) -> tuple[Keys, Places]:
    """In a script without spaces, each pair of neighbours is a word."""
    codes = np.zeros(offsets[-1], np.uint16)
    for spelling, offset in zip(spellings, offsets, strict=False):
        if spelling.codes is not None:
            codes[offset : offset + len(spelling.codes)] = spelling.codes
    starts = (unspaced[:-1] & unspaced[1:]).nonzero()[0]
    first, second = codes.take(starts).astype(np.int64), codes.take(starts + 1).astype(np.int64)
    return (first << 24 | second << 8 | UNSPACED).view(np.uint64), starts - 1
