"""Finds words with no grammar between them, as a sampler that is too hot or damaged weights give."""

import re
import unicodedata

from pratique.detect.broken.request import RequestText, Sign
from pratique.detect.normalize import fold
from pratique.detect.patterns import PatternSet
from pratique.detect.prompts.language_names import mentions_a_language
from pratique.detect.words.text import Text

_WINDOW = 60
"""Words from the end, since an answer may start well and then fall apart."""
_FEWEST_WORDS = 16
_LEAST_CONTENT = 0.8
_SHORTEST_BABBLE = 8
_BARE_WORDS = re.compile("[a-z ]+")
_MOSTLY_GIVEN = 0.7
_SMALL_ALPHABET = 12
"""Words of fewer letters than this in all are a notation or a drill."""
_PAUSE = re.compile(r"[.,;:!?|)\"।،]\s|\n|[。，、；：！？]")
_END_OF_CLAUSE = re.compile(r"[.,;:!?|](?<!\);)\s|[\n।،۔።։。，]")
_CLAUSE, _LONGEST_CLAUSE = 24, 80
_LONGEST_WORD = 14
_GLUED = re.compile(r"[a-z]{2}[A-Z]|[a-z][\u0370-\u06ff]|[\u0370-\u06ff][A-Za-z]")
_MARKUP = re.compile(r"[#@=<>{}/_]")
_AFTER_AN_ARTICLE = ("[Tt]he|a|an|your|their|this", "of|in|on|at|by|as|for|from|with", "and|or|that", "to")
_VERBS = "is|are|was|be|have|has|can|it|you"
# English has none of these, and words in a random order have many. Each counts once, since text with one
# quirk, such as "a" for a variable, has it again and again.
_DISORDER = PatternSet(
    [
        *(
            rf" (?:{first}) (?:{second})[ ,.]"
            for first in ("[Tt]he", "an?", "its|their|your|our|my")
            for second in (*_AFTER_AN_ARTICLE, _VERBS)
        ),
        r" (?:of|in|to|with|for|from|by) (?:of|is|are|was|has) ",
        r" (?:of|with|from) (?:and|to|in|for|with|or|can|be) ",
        r" (?:(?:and|or) (?:and|or)|to to|in in|(?:is|are) (?:is|are)) ",
        r" (?:the|an|their|your|of|and|or)[.,] ",
        r" (?:the|a|an|their|your|and|or)\z",
        # A sentence that starts in lower case, or in the middle of another.
        r"[a-z]{4}\. [a-z]{2}.* [A-Z][a-z]|[A-Z][a-z].*[a-z]{4}\. [a-z]{2}",
        *(
            rf"[a-z]{{2}} (?:{word}) [a-z]"
            for word in ("This|These|Here", "It|They", "If|In|For", "You", "The")
        ),
    ]
)
_LEAST_DISORDER = 3
_TAIL, _NOISE, _LONG_LAST_CLAUSE = 720, 160, 200
_LETTERS = re.compile("[a-z]{5}")
_SMALL_WORDS = re.compile("the|and|you|ing|ion|for|that|with|are|to|of")
_RUN_TOGETHER = re.compile("[a-z]{30}")
_STRAY_WORD = re.compile(r"(?<=[a-z]{2}) ?[\u0400-\u06ff\u3040-\u9fff\uac00-\ud7af]+(?= ?[a-z]{2})")
_WIDE_PUNCTUATION = re.compile("[。，、：]")
_FEWEST_STRAYS, _FEWEST_PIECES = 5, 5
_SCRAMBLED = re.compile(r"[g-z]\d|\d[g-z]")
_OF_DATA = re.compile(
    r"\d|numb|figure|digit|prime|sequence|series|calcul|code|cipher|password|key|token|hash|\bids?\b", re.I
)


def salad(answer: Text, request: RequestText, truncated: bool) -> Sign | None:
    # A sound start would hide what follows it.
    last = "" if truncated or not answer.raw[-1].isalpha() else _END_OF_CLAUSE.split(answer.raw[-_TAIL:])[-1]
    derails = (
        _LONG_LAST_CLAUSE <= len(last) < min(_TAIL, len(answer.raw)) and answer.raw[-len(last) - 2] in ".!?"
    )
    answer = Text(last) if derails else answer
    tail = answer.raw[-_TAIL:]
    sign = _disorder(answer, tail, request, truncated)
    if sign is None or tail.rstrip().endswith("```") or request.holds(tail[-60:-20]):
        return None
    if request.could_be_reworked_into(answer.raw) or request.share_given(tail) > _MOSTLY_GIVEN:
        return Sign.FAINT
    return Sign.FAINT if len(set(tail)) < _SMALL_ALPHABET else sign.raised(truncated, derails)


def _disorder(answer: Text, tail: str, request: RequestText, truncated: bool) -> Sign | None:
    """Bare words may be a list, a cipher or an unknown language. Pieces of words run together are not."""
    if tail.count(" ", -_NOISE) <= _NOISE / 20 and (_is_noise(tail[-_NOISE:]) or _lacks_its_spaces(tail)):
        return Sign.WEAK
    if answer.language is None and _is_wordless(tail, request):
        return Sign.WEAK
    if answer.language == "en" and not tail.isascii() and _is_sprinkled(tail, request):
        return Sign.WEAK
    if answer.length < _FEWEST_WORDS:
        return Sign.WEAK if _is_babble(answer, request) else None
    lacks_small_words = answer.content_share(_WINDOW) >= _LEAST_CONTENT
    if lacks_small_words:
        sign = _lack_of_grammar(answer, request, truncated)
    else:
        sign = Sign.WEAK if answer.language == "en" and _is_shuffled(tail) else None
    return sign or (Sign.WEAK if ". " not in tail and _never_pauses(answer, lacks_small_words) else None)


def _is_babble(answer: Text, request: RequestText) -> bool:
    """A short run of bare words, none of them small or from the request, where English is expected."""
    if answer.length < _SHORTEST_BABBLE or request.language != "en" or len(answer.content) < answer.length:
        return False
    is_bare = _BARE_WORDS.fullmatch(answer.raw.strip()) and not mentions_a_language(request.asked)
    return bool(is_bare and not request.share_given(answer.raw) and not request.holds(answer.raw[:20]))


def _is_noise(tail: str) -> bool:
    """Characters drawn at random. Real text with so few spaces has punctuation, or repeats its letters."""
    if len(tail) < _NOISE // 4 or tail.count(" ") > len(tail) / 20:
        return False
    if tail.isascii():
        symbols = sum(not character.isalnum() for character in set(tail))
        return symbols >= 24 and len(_LETTERS.findall(tail)) <= 1
    return (
        len(set(tail)) >= max(0.7 * len(tail), _NOISE / 2)
        and not _PAUSE.search(tail)
        and max(tail) < "\uffff"
    )


def _is_wordless(tail: str, request: RequestText) -> bool:
    """One line of scrambled characters or of bare figures, where prose with no figures was wanted."""
    pieces = tail.split()
    if len(tail) < _NOISE / 2 or len(pieces) < _FEWEST_PIECES or _PAUSE.search(tail) or not tail.isascii():
        return False
    if 2 * sum(map(str.isalpha, pieces)) > len(pieces):
        return False
    is_noise = all(map(str.isdigit, pieces)) or len(_SCRAMBLED.findall(tail)) >= len(tail) / 12
    return is_noise and request.wants_prose and not _OF_DATA.search(request.asked)


def _lacks_its_spaces(tail: str) -> bool:
    """English whose tokens were decoded one by one. A URL, a name in code or base64 has few such words."""
    if len(tail) < _NOISE / 2 or " " in tail.strip() or len(_MARKUP.findall(tail)) > len(tail) / 40:
        return False
    is_english = fold(tail).isascii() and len(_SMALL_WORDS.findall(tail)) >= len(tail) / 30
    return is_english and bool(_RUN_TOGETHER.search(tail)) and len(_GLUED.findall(tail)) < len(tail) / 20


def _is_sprinkled(tail: str, request: RequestText) -> bool:
    """Words of other scripts stand in the middle of its sentences, and nothing asked for any."""
    is_frequent = len(_STRAY_WORD.findall(tail)) >= max(_FEWEST_STRAYS, tail.count(" ") / 20)
    is_asked = not request.asked.isascii() or mentions_a_language(request.asked)
    return is_frequent and not (is_asked or _WIDE_PUNCTUATION.search(tail))


def _never_pauses(answer: Text, lacks_small_words: bool) -> bool:
    """No language that spaces its words goes on for so long with no comma, full stop or line break."""
    tail = answer.raw[-_TAIL:].strip()
    if _END_OF_CLAUSE.search(tail) or answer.language == "th":
        return False
    words = tail.split()
    longest = _LONGEST_CLAUSE // 2 if lacks_small_words else _LONGEST_CLAUSE
    is_prose = 2 * sum(word[:3].isalpha() for word in words) > len(words)
    return is_prose and len(words) >= longest and len(set(words)) >= _FEWEST_WORDS // 2


def _is_shuffled(tail: str) -> bool:
    if tail.count("\n") > 2 or not (signs := len(_DISORDER.matching(fold(tail)))):
        return False
    starts_midway = len(tail) < _TAIL and tail[0].islower() and not tail.islower()
    return signs + starts_midway + (not _END_OF_CLAUSE.search(f"{tail.strip()} ")) * 2 >= _LEAST_DISORDER


def _lack_of_grammar(answer: Text, request: RequestText, truncated: bool) -> Sign | None:
    """Lists, code and languages with few small words lack them too, but have punctuation and an even case."""
    tail = answer.raw[-_TAIL:]
    words = tail.split()
    count = len(words)
    if count < _FEWEST_WORDS or len(set(words)) < _FEWEST_WORDS // 2:
        return None
    pauses, glued = len(_PAUSE.findall(tail)) / count, len(_GLUED.findall(tail))
    if pauses > 0.2 or len(_MARKUP.findall(tail)) > 0.3 * count or sum(map(str.isalpha, words)) < 0.5 * count:
        return None
    capitals = sum(word[0].isupper() for word in words) / count
    is_varied = len(set(words)) >= 0.95 * count
    is_uneven = is_varied and pauses <= 0.12 and 0.1 + pauses <= capitals <= 0.7
    if glued >= 2 and (is_uneven or _scripts(tail) >= 4):
        return Sign.STRONG
    if mentions_a_language(request.asked):
        return None
    # In any language that spaces its words, a whole answer of this length has some punctuation.
    is_unmarked = not truncated and not pauses and tail.rstrip()[-1].isalpha() and capitals < 0.7
    if is_unmarked and len(tail) < _LONGEST_WORD * count and answer.language != "th":
        return Sign.WEAK
    # Plain words and no grammar may be a language that is not known here, unless English is expected.
    is_english_expected = request.language == "en" and tail.isascii() and "," not in tail and capitals < 0.7
    is_english_expected = is_english_expected and answer.language in (None, "en")
    if count < _CLAUSE:
        return (
            Sign.WEAK if is_english_expected and not pauses and answer.content_share(_WINDOW) == 1 else None
        )
    is_one_clause = not pauses and is_varied and tail.isascii() and capitals < 0.7
    return Sign.WEAK if is_english_expected or is_one_clause or (is_uneven and pauses < 0.06) else None


def _scripts(text: str) -> int:
    return len({unicodedata.name(letter, "").partition(" ")[0] for letter in set(text) if letter.isalpha()})
