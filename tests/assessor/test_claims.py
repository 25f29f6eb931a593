import json
from datetime import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pratique.checks.claims import FLAGGED
from pratique.errors import InputError
from pratique.neural.claims.detector import MOST_CLAIMS, ClaimDetector, plan
from pratique.neural.claims.extraction import claims_in
from pratique.neural.claims.records import read_record
from pratique.neural.claims.timetable import agrees, read_timetable
from pratique.neural.sentences import sentence_spans
from pratique.score.assessor import Item
from tests.assessor.fakes import Comments, Inference

PERMITS = ("A parking permit costs 40 pounds. It is valid for one year. Residents may hold two permits.",)
SHOP = {
    "name": "Harbour Books",
    "hours": {"Monday": "9:0-17:30", "Tuesday": "9:0-17:30", "Sunday": "12:0-0:0"},
    "facilities": {"WheelchairAccess": True, "gift_wrapping": False, "parking": None},
}


def signals(answer, passages=PERMITS):
    [claims] = ClaimDetector(Inference()).signals([Item(answer, passages)])
    return [each for _, each in claims]


@pytest.mark.parametrize(
    ("answer", "claims"),
    [
        (
            "Dr. Rao lives at 5 High St. in Leeds. He is 40.",
            ["Dr. Rao lives at 5 High St. in Leeds.", "He is 40."],
        ),
        ("According to the passages, permits cost **40** pounds [2].", ["Permits cost 40 pounds."]),
        ("Here are the steps:\n1. Fill in the form (Passage 2).\n- Pay.", ["Fill in the form.", "Pay."]),
        ("## Fees\n**Permits**\nThe passages do not mention fees. Can I help further?", []),
        ("I don't know the fee. I cannot help with that request.", []),
        ("Run this.\n```sh\nrm old. Done.\n```\nIt frees space.", ["Run this.", "It frees space."]),
    ],
)
def test_only_sentences_that_claim_something_are_claims(answer, claims):
    assert [claim.text for claim in claims_in(answer)] == claims


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.sampled_from('aB1 .,!\n"*é\u2028'), max_size=120), st.integers(2, 30))
def test_sentences_hold_every_word_once_and_in_order(text, longest):
    spans = list(sentence_spans(text, longest))
    assert all(0 < end - start <= longest for start, end in spans)
    assert "".join("".join(text[start:end].split()) for start, end in spans) == "".join(text.split())


def test_a_record_is_put_into_words():
    assert read_record(json.dumps(SHOP)).lines == [
        "Name: Harbour Books.",
        "Facilities wheelchair access: yes.",
        "Facilities gift wrapping: no.",
        "Facilities parking: unknown.",
        "Hours: Monday, Tuesday 9:00 AM to 5:30 PM; Sunday 12:00 PM to 12:00 AM.",
    ]


@pytest.mark.parametrize("passage", ["[1] A footnote.", "{broken", "[" * 100_000], ids=range(3))
def test_what_is_not_a_record_is_prose(passage):
    assert read_record(passage) is None


@pytest.mark.parametrize(
    ("claim", "unknown", "contrary"),
    [
        ("The shop has wheelchair access, but it does not offer gift wrapping.", False, False),
        ("The shop offers gift wrapping.", False, True),
        ("There is no wheelchair access.", False, True),
        ("The shop has no parking.", True, False),
        ("It has wheelchair access and does not offer gift wrapping.", False, False),
        ("It is noted for wheelchair access, and gift wrapping is not available.", False, False),
        ("It lacks gift wrapping and wheelchair access.", False, True),
        ("Gift wrapping: no", False, False),
        ("Whether it has parking is unknown.", False, False),
    ],
)
def test_a_claim_is_held_to_the_fields_that_it_names(claim, unknown, contrary):
    [found] = signals(claim, (json.dumps(SHOP),))
    assert (found.unknown_field, found.contrary_field) == (unknown, contrary)


@pytest.mark.parametrize(
    ("claim", "is_wrong"),
    [
        ("It is open Monday and Tuesday from 9 AM to 5:30 PM, and on Sundays from noon to midnight.", False),
        ("It is open from 9:00 to 17:30 Mon-Tue.", False),
        ("It opens on Tuesday at 9am and closes at 5:30.", False),
        ("It is open Sunday through Tuesday, with varying hours, and is closed on Saturdays.", False),
        ("It is open Sunday to Tuesday from 9 to 5:30 pm, except on Sunday.", False),
        ("It is open on Monday from 9 AM to 6 PM.", True),
        ("It is open on Monday from 9 PM to 5:30 AM.", True),
        ("It is open on Sunday from 9 AM to 5:30 PM.", True),
        ("It is open on weekdays.", True),
        ("The shop is open seven days a week.", True),
        ("The shop is closed on Tuesdays.", True),
    ],
)
def test_days_and_hours_are_held_to_the_timetable_with_no_model(claim, is_wrong):
    network = Inference()
    [reading] = ClaimDetector(network)([Item(claim, (json.dumps(SHOP),))])
    assert (reading.score >= FLAGGED, network.asked) == (is_wrong, [])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 23), st.integers(1, 23), st.sampled_from([0, 30]), st.booleans())
def test_a_days_own_hours_agree_on_either_clock_and_other_hours_do_not(start, length, minute, by_halves):
    def said(hour):
        return f"{time(hour % 24, minute):{'%I:%M %p' if by_halves else '%H:%M'}}"

    timetable = read_timetable([("friday", f"{start}:{minute}-{(start + length) % 24}:{minute}")])
    assert agrees(f"Open {said(start)} to {said(start + length)} on Friday.", timetable)
    assert not agrees(f"Open {said(start)} to {said(start + length + 1)} on Friday.", timetable)


@pytest.mark.parametrize("tuesday", [["9:00-12:00, 14:00-18:00"], ["all day"], ["9:00-17:00", "10:00-16:00"]])
def test_a_timetable_that_is_not_plain_is_left_to_the_model(tuesday):
    assert not read_timetable([("monday", "9:00-17:00"), *(("tuesday", each) for each in tuesday)])


@pytest.mark.parametrize(
    ("claim", "is_new"),
    [("It lasts 12 months.", False), ("Passage 7 puts it at £40.", False), ("It lasts three years.", True)],
)
def test_an_amount_is_compared_by_its_value(claim, is_new):
    assert [each.new_number for each in signals(claim)] == [is_new]


def test_a_doubted_claim_is_read_again_with_the_sentences_around_its_evidence():
    class Strict(Inference):
        def classify(self, premises, claims):
            return super().classify(premises, [f"{claim} Leeds" for claim in claims])

    passage = "The city of Leeds wrote today. Rain fell. It is ending its parking charges. Buses stay."
    [[(_, found)]] = ClaimDetector(network := Strict()).signals([Item("Ending are its charges.", (passage,))])
    assert found.doubt < 0
    assert [premise for premise, _ in network.asked] == ["It is ending its parking charges.", passage]


@pytest.mark.parametrize("answer", ["Permits are transferable.", "Open the menu, and follow the steps."])
def test_a_short_answer_that_its_passage_neither_supports_nor_contradicts_is_flagged(answer):
    class Neutral(Inference):
        def classify(self, premises, claims):
            return np.tile(np.float32([-2, 2, -2]), (len(claims), 1))

    assert ClaimDetector(Neutral())([Item(answer, PERMITS)])[0].score >= FLAGGED


def test_a_field_on_which_records_differ_convicts_no_claim():
    stock = [{"item": "kettle", "refundable": True}, {"item": "toaster", "refundable": False}]
    [found] = signals("The kettle is refundable.", (json.dumps(stock),))
    assert not found.contrary_field


@pytest.mark.parametrize(
    ("claim", "needs_the_model"),
    [
        ("A parking permit costs 40 pounds.", False),
        ("A parking permit costs 400 pounds.", True),
        ("Residents may not hold two permits.", True),
        ("Permits hold two residents.", True),
    ],
)
def test_only_a_copied_claim_is_spared_the_model(claim, needs_the_model):
    [planned] = plan(Item(claim, PERMITS))
    assert (planned.pair is not None) == needs_the_model


def test_a_copy_with_its_sense_reversed_is_flagged():
    [reading] = ClaimDetector(Inference())([Item("Residents may not hold two permits.", PERMITS)])
    assert reading.score > FLAGGED


def test_evidence_is_gathered_from_all_over_long_passages():
    filler = " ".join(f"Notice {number} concerns the weather." for number in range(500))
    passages = (f"The ferry leaves at noon. {filler}", f"{filler} Bicycles travel free.")
    [planned] = plan(Item("The noon ferry takes bicycles for free.", passages))
    assert planned.pair[0] == "The ferry leaves at noon. Bicycles travel free."


def test_the_invented_sentence_of_a_long_answer_is_found():
    invented = "Mayor Quill abolished every fee in 1987."
    answer = f"{'A parking permit costs 40 pounds. ' * 2 * MOST_CLAIMS}{invented}"
    sound, bad = ClaimDetector(Inference())(
        [Item(answer.removesuffix(invented), PERMITS), Item(answer, PERMITS)]
    )
    assert [answer[mark.start : mark.end] for mark in bad.marks] == [invented]
    assert sound.score < 0.1 < FLAGGED < bad.score


def test_an_answer_with_no_claim_has_no_score():
    readings = ClaimDetector(Inference())(
        [Item("Happy to help!", PERMITS), Item("Permits are free.", (" ",))]
    )
    assert [reading.score for reading in readings] == [None, None]


def test_a_model_for_another_task_is_refused():
    with pytest.raises(InputError, match="not an NLI model: its labels are toxic"):
        ClaimDetector(Comments())
