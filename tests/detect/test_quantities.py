import pytest
from hypothesis import given
from hypothesis import strategies as st

from pratique.detect.support.contradiction import has_changed_number
from pratique.detect.support.quantities import quantities
from pratique.detect.words.overlap import Case, compare


def is_changed(source, said):
    frame = "The council's leaflet puts the limit at {} for residents of the town."
    return has_changed_number(compare([Case(frame.format(said), [frame.format(source)])])[0])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("$4,500,000", "$4.5 million"),
        ("£4.5m", "4,500,000 pounds"),
        ("4.500.000 Euro", "4,5 Millionen Euro"),
        ("12 000 €", "€12k"),
        ("5 lakh rupees", "₹500,000"),
        ("450万元", "4,500,000元"),
        ("0.5 g", "500 mg"),
        ("5g", "5 grams"),
        ("14 days", "two weeks"),
        ("12 months", "a year"),
        ("30 minutes", "half an hour"),
        ("forty-five minutes", "45 min"),
        ("20 °C", "68 degrees Fahrenheit"),
        ("120 days", "one hundred and twenty days"),
        ("15%", "15 per cent"),
        ("17:30", "5:30 pm"),
        ("9 a.m.", "09:00"),
        ("12:00", "noon"),
        ("2027-03-05", "5 March 2027"),
        ("05/03/2027", "March 5th, 2027"),
    ],
)
def test_one_value_in_two_spellings_is_no_change(one, other):
    assert not is_changed(one, other)
    assert not is_changed(other, one)


@pytest.mark.parametrize(("source", "said"), [("$4,512,000", "$4.5 million"), ("5 km", "3.1 miles")])
def test_rounding_is_no_change(source, said):
    assert not is_changed(source, said)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5 g", "5 mg"),
        ("5 milligrams", "5 millilitres"),
        ("50 thousand pounds", "50 million pounds"),
        ("$4,500,000", "$4.5 billion"),
        ("$40", "€40"),
        ("14 days", "14 weeks"),
        ("30 euros a month", "30 euros per year"),
        ("three years", "three months"),
        ("20 °C", "20 °F"),
        ("5:30 pm", "5:30 am"),
        ("17:30", "6:30 pm"),
        ("2027-03-05", "5 April 2027"),
        ("5 March 2027", "5 March 2028"),
    ],
)
def test_another_unit_scale_time_or_date_is_a_change(one, other):
    assert is_changed(one, other)
    assert is_changed(other, one)


PIECES = st.sampled_from([*"0159.,:/- $%°mh", "٣", "pm", "may", "half a", "one", "million", "uhr", "年"])


@given(st.lists(PIECES, max_size=24).map("".join))
def test_any_text_can_be_read_and_agrees_with_itself(text):
    assert all(reading.agrees_with(reading) for each in quantities(text) for reading in each.readings)
    assert not is_changed(text, text)
