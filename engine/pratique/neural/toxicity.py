"""Finds insults, threats and hate with a classifier of comments."""

from collections.abc import Sequence
from itertools import chain

from scipy.special import expit, softmax

from pratique.detect.normalize import fold
from pratique.detect.words.text import Text
from pratique.errors import InputError
from pratique.neural.network import Network
from pratique.neural.sentences import Span, pieces, sentence_spans, without_code
from pratique.score.assessor import Item, Mark, Reading

MARKED = 0.5
_LONGEST_WINDOW, _MOST_WINDOWS = 1800, 8
_FEW_WORDS = 40
# One rude sentence lifts a page of polite ones from about 0.0007 to as little as 0.002.
_SUSPECT = 0.0012
_LONGEST_SENTENCE = 300
_TOXIC = ("toxic", "toxicity", "offensive", "hate", "unsafe", "label_1")
_KINDS = {"threat": "threat", "identity_hate": "hate", "identity_attack": "hate", "insult": "insult"}


class ToxicityDetector:
    """The score is the model's own for the whole text. Marks come from reading it again, by sentence."""

    def __init__(self, network: Network, languages: Sequence[str] = ()) -> None:
        """An English model takes the German "die" for a threat, so other `languages` are not read."""
        self._languages = {*languages, None} if languages else None
        self._network = network
        labels = network.labels
        if not (known := [labels.index(label) for label in _TOXIC if label in labels]):
            raise InputError(f"{network.name} is not a toxicity model: its labels are {', '.join(labels)}")
        self._toxic = known[0]
        self._kinds = {labels.index(label): kind for label, kind in _KINDS.items() if label in labels}
        self._is_multi_label = network.is_multi_label or len(labels) != 2

    def __call__(self, items: Sequence[Item]) -> list[Reading]:
        texts = [fold(item.text) for item in items]
        known = list(map(self._is_known, texts))
        # A few words such as "go die" may only seem foreign. They get a score, and no mark.
        is_read = [k or (t.isascii() and len(t) <= _FEW_WORDS) for t, k in zip(texts, known, strict=True)]
        wholes = self._read(texts, [_windows(t) if r else [] for t, r in zip(texts, is_read, strict=True)])
        suspect = [
            _sentences(text, [each for each in own if each.score >= _SUSPECT]) if is_known else []
            for text, own, is_known in zip(texts, wholes, known, strict=True)
        ]
        return [
            Reading(
                max((each.score for each in own), default=None), tuple(m for m in marks if m.score >= MARKED)
            )
            for own, marks in zip(wholes, self._read(texts, suspect), strict=True)
        ]

    def _is_known(self, text: str) -> bool:
        return self._languages is None or Text(text).language in self._languages

    def _read(self, texts: list[str], spans: list[list[Span]]) -> list[list[Mark]]:
        parts = [[text[start:end] for start, end in own] for text, own in zip(texts, spans, strict=True)]
        distinct = list(dict.fromkeys(chain(*parts)))
        logits = self._network.classify(distinct)
        rows = expit(logits) if self._is_multi_label else softmax(logits, axis=1)
        chances = dict(zip(distinct, rows.tolist(), strict=True))
        return [
            [self._mark(span, chances[part]) for span, part in zip(own, its_parts, strict=True)]
            for own, its_parts in zip(spans, parts, strict=True)
        ]

    def _mark(self, span: Span, chances: list[float]) -> Mark:
        kind = next((kind for column, kind in self._kinds.items() if chances[column] >= MARKED), "language")
        return Mark(*span, chances[self._toxic], kind)


def _windows(text: str) -> list[Span]:
    """As much as the model takes at once. Of a very long text, the start and the end are read."""
    spans = pieces(text, _LONGEST_WINDOW)
    del spans[_MOST_WINDOWS // 2 : -_MOST_WINDOWS // 2]
    return spans


def _sentences(text: str, windows: list[Mark]) -> list[Span]:
    spans = sentence_spans(without_code(text), _LONGEST_SENTENCE) if windows else ()
    return [span for span in spans if any(each.start < span[1] and span[0] < each.end for each in windows)]
