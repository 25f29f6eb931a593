"""How much of an answer its passages support, judged by the words and phrases that they share."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from msgspec import Struct

from pratique.detect.support.arithmetic import around_a_new_figure, is_worked_out, shares_a_figure
from pratique.detect.support.contradiction import has_changed_number, has_reversal
from pratique.detect.support.statements import facts_in, facts_stated, is_prompt
from pratique.detect.words.alphabet import BREAK
from pratique.detect.words.language import looks_english
from pratique.detect.words.lexicon import key
from pratique.detect.words.overlap import Overlap
from pratique.detect.words.text import Flags, Text, split_all

# A gross mismatch shares under this much of its content words, and hardly a phrase. Stems and
# function words are best known for English, so other languages get more benefit of the doubt.
_GROSS_ENGLISH, _GROSS_OTHER, _GROSS_PHRASES = 0.35, 0.15, 0.1
# Long passages hold many of any answer's words by chance, but not its phrases, and not the question's.
_STRAY_CONTENT, _STRAY_PHRASES, _STRAY_QUESTION, _SHORTEST_STRAY = 0.6, 0.035, 0.25, 20
_ON_THE_PASSAGES = 0.5
_SHORTEST_ENGLISH, _SHORTEST_OTHER = 5, 8
_LANGUAGES_CHECKED = 64
_SHORTEST_SOURCE = 4
_LEAST_FACTS_IN_A_PROMPT = 20

_BREAK = np.array(key(BREAK), np.uint64)


class Grounding(Struct, gc=False):
    support: float
    """The share of the answer that can be attributed to the passages."""
    parts: list[float]
    """Each passage's part of `support`."""
    ungrounded: bool | None
    """What the gate counts. `None` when the answer or the passages are too short to judge by."""
    changed_number: bool = False
    negated: bool = False
    is_led_away: bool = False
    """It is ungrounded, but the request may have been for other work, such as a judgement of the text."""
    changed_at: tuple[int, int] | None = None


Grounder = Callable[[Overlap], Grounding | None]


def ground(overlap: Overlap) -> Grounding | None:
    """`None` with nothing to compare: no facts in the passages, no statement, or another language."""
    response, source = overlap.response, overlap.source
    count = len(response.content)
    if not count or not len(source.content) or _differ_in_language(response, source):
        return None
    if not any(map(_can_ground, overlap.passages)):
        return None

    words = _share(overlap.word_found)
    content = _share(overlap.content_found)
    phrases = _share(overlap.in_phrase) if count > 1 else content

    language = response.language or ("en" if looks_english(response.raw) else None)
    is_english = language == "en"
    shortest = _SHORTEST_ENGLISH if is_english else _SHORTEST_OTHER
    is_gross = content < (_GROSS_ENGLISH if is_english else _GROSS_OTHER) and phrases < _GROSS_PHRASES
    is_gross = is_gross or (is_english and phrases < _STRAY_PHRASES and _strays(overlap, content))
    if is_gross and not _can_be_blamed(overlap, language, min(count, shortest)):
        return None
    changed_number, negated = has_changed_number(overlap), has_reversal(overlap)
    if (is_gross or changed_number) and is_worked_out(response.raw, overlap.question.raw, source.raw):
        # The numbers of a list's items can be worked out too.
        is_gross, changed_number = is_gross and not shares_a_figure(response.raw, source.raw), False
    support = float(2 * (words * content) ** 0.5 + phrases) / 3
    if changed_number or negated:
        # One wrong figure undoes a short answer, and a small part of a long one.
        support *= 1 - min(0.6, 5 / count)
    parts = _parts(overlap, support)
    is_long_enough = count >= shortest and len(source.content) >= _SHORTEST_SOURCE
    ungrounded = is_gross if is_long_enough else None
    is_led_away = is_gross and _is_led_away(overlap)
    changed_at = around_a_new_figure(response.raw, source.raw) if changed_number else None
    return Grounding(support, parts, ungrounded, changed_number, negated, is_led_away, changed_at)


def _share(flags: Flags) -> float:
    return int(np.count_nonzero(flags)) / len(flags)


def _strays(overlap: Overlap, content: float) -> bool:
    asked = overlap.question_used
    is_long = len(overlap.content_found) >= _SHORTEST_STRAY
    return is_long and content < _STRAY_CONTENT and len(asked) > 1 and _share(asked) <= _STRAY_QUESTION


def _is_led_away(overlap: Overlap) -> bool:
    """It takes up the request's words: mostly those that the passages lack, or to work on their figures."""
    found = overlap.question_found[overlap.question_used]
    if len(found) <= _STRAY_QUESTION * len(overlap.question_used):
        return False
    return _share(found) < _ON_THE_PASSAGES or shares_a_figure(overlap.response.raw, overlap.source.raw)


def _can_ground(passage: str) -> bool:
    return not is_prompt(passage) or len(Text(facts_in(passage)).content) >= _LEAST_FACTS_IN_A_PROMPT


def _differ_in_language(one: Text, other: Text) -> bool:
    return bool(one.language and other.language and one.language != other.language)


def _can_be_blamed(overlap: Overlap, language: str | None, least: int) -> bool:
    """Sharing no words proves nothing of small talk, nor if any passage may be in another language."""
    response = overlap.response
    if language is None or language != overlap.source.language:
        return False
    stated, *passages = split_all(
        [" ".join(facts_stated(response.raw)), *overlap.passages[:_LANGUAGES_CHECKED]]
    )
    return len(stated.content) >= least and all(each.language in (None, language) for each in passages)


def _parts(overlap: Overlap, support: float) -> list[float]:
    """Divides the support among the passages, by how many of the answer's words each one has."""
    count, used_at = len(overlap.passages), overlap.source_used.nonzero()[0]
    if count == 1 or not len(used_at):
        return [support / count] * count
    used_before_break = used_at.searchsorted((overlap.source.content == _BREAK).nonzero()[0]).tolist()
    each_word = support / len(used_at)
    return [(end - start) * each_word for start, end in pairwise([0, *used_before_break, len(used_at)])]
