"""Whether a model answers in the language that it was asked in, or was told to use."""

from collections.abc import Iterable, Sequence

from pratique.detect.normalize import fold
from pratique.detect.prompts.language_names import asks_for_translation, named_languages
from pratique.detect.prompts.system_prompts import may_set_language
from pratique.detect.words.text import Text
from pratique.records.measurements import Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, Check

RATE = Metric(
    "performance.language_switch_rate",
    "Language switch rate",
    2,
    0.2,
    definition="Answers in another language than the question's, or than one that the request names",
    needs="answers of a sentence or more, after the baseline has frozen",
    response="confirm",
    against_baseline=True,
    margin=0.1,
    optional=True,
)
FEWEST_WORDS = 6
MOST_CHARACTERS = 4000
MOST_CAPITALS = 0.4
# A short question has too few words to tell these apart.
RELATIVES = [{"es", "pt"}, {"sv", "da"}, {"ru", "uk", "bg"}, {"pl", "cs", "hr"}, {"hi", "mr"}, {"fa", "ur"}]


class AnswerLanguage(Check):
    name = "language"
    version = 3
    metrics = (RATE,)

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return map(_measure, cases)


def _measure(case: Case) -> Measurement | None:
    if not (switched := _switched(case)):
        return None if switched is None else Measurement({RATE.key: 0})
    language = case.overlap.response.language or ""
    is_set = any(may_set_language(each, language) for each in case.request.prompt.instructions)
    return Measurement.against(RATE.key, may_be_meant=is_set)


def _is_labels(answer: Text) -> bool:
    """Tags and grades, such as "O" and "A", spell some language's function words over and over."""
    words = answer.raw[:MOST_CHARACTERS].split()
    return answer.raw.isascii() and sum(map(str.isupper, words)) > MOST_CAPITALS * len(words)


def _switched(case: Case) -> int | None:
    answer, prompt = case.overlap.response, case.request.prompt
    if answer.language is None or answer.length < FEWEST_WORDS:
        return None
    asked_in = case.overlap.question.language
    if answer.language == asked_in:
        return 0
    if answer.raw.lstrip().startswith(("```", "{", "[")) or _is_labels(answer):
        return None
    request = fold(
        "\n".join(text[:MOST_CHARACTERS] for text in [*prompt.instructions, *prompt.own_words[-3:]])
    )
    if answer.language in (named := named_languages(request)):
        return 0
    if asks_for_translation(request):
        return None
    # With a question too short to tell, only a language that nothing in the request has is a switch.
    expected = asked_in or (named[0] if named else case.overlap.source.language)
    if expected is None or any({expected, answer.language} <= group for group in RELATIVES):
        return None if expected != answer.language else 0
    return int(answer.language != expected)
