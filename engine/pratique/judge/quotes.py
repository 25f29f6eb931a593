"""Keeps an exchange's own words out of the chain, from which nothing can be erased."""

import re
from collections.abc import Sequence

from pratique.detect.personal import Scanner
from pratique.detect.words.vocabulary import FUNCTION_WORDS
from pratique.judge.verdict import LONGEST_REASON

_LONGEST_READ = 2000
_QUOTED_WORDS = 4
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_NEVER_NAMES = frozenset(FUNCTION_WORDS["en"].split())
_GAPS = re.compile(r"…(?:\W*…)+")


def fit_to_store(remark: str, exchange: Sequence[str], scanner: Scanner) -> str:
    (masked,) = scanner.mask_all([" ".join(remark[:_LONGEST_READ].split())])
    return without_quotes(masked, "\n".join(exchange))[:LONGEST_REASON]


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    folded = [word.casefold() for word in words]
    return list(zip(*(folded[start:] for start in range(_QUOTED_WORDS)), strict=False))


def without_quotes(remark: str, exchange: str) -> str:
    """Puts an ellipsis for each name and run of words that `remark` takes from `exchange`."""
    given, said = _WORD.findall(exchange), _WORD.findall(remark)
    names = {word for word in set(given) if word[0].isupper() and word.lower() not in _NEVER_NAMES}
    hidden = [word in names for word in said]
    given_runs = set(_runs(given))
    for start, run in enumerate(_runs(said)):
        if run in given_runs:
            hidden[start : start + _QUOTED_WORDS] = [True] * _QUOTED_WORDS
    hides = iter(hidden)
    return _GAPS.sub("…", _WORD.sub(lambda word: "…" if next(hides) else word[0], remark))
