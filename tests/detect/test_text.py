import numpy as np
import pytest

from pratique.detect.readability import reading_ease
from pratique.detect.words.embedding import DIMENSIONS, embed, similarity
from pratique.detect.words.text import Text

SAMPLES = {
    "en": "The form must be sent to the council within ten days.",
    "es": "La solicitud debe enviarse al ayuntamiento en un plazo de diez días y con el sello.",
    "fr": "La demande doit être envoyée à la mairie dans les dix jours.",
    "de": "Der Antrag muss innerhalb von zehn Tagen bei der Stadt eingehen.",
    "pt": "O pedido deve ser enviado para a câmara em dez dias, com os documentos.",
    "nl": "De aanvraag moet binnen tien dagen bij het gemeentehuis zijn.",
    "hi": "आवेदन दस दिनों के भीतर परिषद को भेजना होता है।",
    "ru": "Заявление нужно подать в течение десяти дней, и это всё, что требуется.",
    "ar": "يجب تقديم الطلب خلال عشرة أيام.",
    "zh": "申请需要在十个工作日内提交。",
    "ja": "申請は十日以内に提出してください。",
    "ko": "신청서는 열흘 안에 제출해야 합니다.",
    "el": "Η αίτηση υποβάλλεται εντός δέκα ημερών.",
}


@pytest.mark.parametrize(("language", "sample"), SAMPLES.items())
def test_languages_are_told_apart_and_only_english_has_a_reading_ease(language, sample):
    text = Text(sample)
    assert text.language == language
    assert (reading_ease(text) is not None) == (language == "en")


@pytest.mark.parametrize("sample", ["", "Paris.", "42", "🙂", "\ud800"])
def test_too_little_text_has_no_language(sample):
    assert Text(sample).language is None


def test_spelling_does_not_change_a_word():
    assert (
        Text("CAFÉ permits, 1,200; forty").content.tolist()
        == Text("cafe\u0301 permit １２００ 40").content.tolist()
    )


@pytest.mark.parametrize(
    ("sample", "words", "sentences", "syllables"),
    [
        (
            "The council issued a simple permit. It takes about a minute to complete the application.",
            15,
            2,
            24,
        ),
        ("1. Open the garden window\n2. Water the little flowers in the morning", 13, 2, 20),
    ],
)
def test_reading_ease_is_fleschs_formula(sample, words, sentences, syllables):
    expected = 206.835 - 1.015 * words / sentences - 84.6 * syllables / words
    assert reading_ease(Text(sample)) == pytest.approx(expected, abs=6)


def test_embeddings_are_nearer_for_texts_on_one_topic():
    permit, again, ferry = (
        embed(Text(sample))
        for sample in (
            "A parking permit costs forty pounds and is valid for a year.",
            "The cost of parking permits is 40 pounds a year.",
            "The harbour ferry leaves every morning from the northern pier.",
        )
    )
    assert permit.shape == (DIMENSIONS,)
    assert np.linalg.norm(permit) == pytest.approx(1)
    assert permit @ again > 0.7 > permit @ ferry
    assert not embed(Text("")).any()


def test_similarity_runs_from_nothing_shared_to_everything():
    assert similarity(Text("How do I renew my permit?"), Text("permits: renew")) == 1
    assert similarity(Text("Yes."), Text("yes")) == 1
    assert similarity(Text("Yes."), Text("No.")) == similarity(Text(""), Text("")) == 0
