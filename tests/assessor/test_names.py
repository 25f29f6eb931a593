"""Names are masked by rule wherever the model cannot read them."""

from threading import Event

import pytest

from pratique import Message
from pratique.assessor.local import LocalAssessor
from pratique.detect.names import names_in
from pratique.recording import name_masking
from pratique.recording.name_masking import NameMasker
from pratique.records.answers import Exchange
from pratique.score.assessor import Reading
from pratique.score.kept_text.names import MOST_READ


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Forward it to Dr. Szöllösy and Željko.", ["Szöllösy", "Željko"]),
        ("Tuiasosopo is off sick. Oyelaran Adeyemi covers.", ["Tuiasosopo", "Oyelaran", "Adeyemi"]),
        ("Amelia? Explain it in French, as JSON, by Monday 3 March.", ["Amelia"]),
        ("Open the Settings page, and change your settings.", []),
    ],
)
def test_capitalised_words_that_are_not_ordinary_are_names(text, names):
    assert names_in(text) == names


def exchange(before=""):
    return Exchange(messages=[Message("user", f"{before}I am Oyelaran Tuiasosopo.")], response="Noted.")


def test_names_are_masked_in_text_that_finds_no_room_or_still_waits_at_the_end(monkeypatch):
    monkeypatch.setattr(name_masking, "MOST_WAITING", 2)
    released = Event()
    assessor = LocalAssessor({"names": lambda items: [released.wait() and Reading(0)] * len(items)})
    masker = NameMasker(assessor)
    results = [masker.mask(exchange(), is_evidence=False) for _ in range(3)]
    masker.close(0)
    released.set()
    assessor.close()
    causes = [each.result()[0].unscored for each in results]
    assert causes == ["the process stopped"] * 2 + ["too many texts are waiting for the assessor"]
    assert {each.result()[1].messages[0].content for each in results} == {"I am [NAME_1] [NAME_2]."}


def test_names_are_masked_beyond_what_the_model_reads():
    assessor = LocalAssessor({"names": lambda items: [Reading(0)] * len(items)})
    masker = NameMasker(assessor)
    _, kept = masker.mask(exchange("so " * MOST_READ), is_evidence=False).result()
    masker.close(1)
    assessor.close()
    assert kept.messages[0].content.endswith("so I am [NAME_1] [NAME_2].")
