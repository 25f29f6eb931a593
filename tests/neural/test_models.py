"""The default models themselves."""

import json

import pytest

from pratique import Engine, Interaction, Models
from pratique.errors import PratiqueError
from pratique.neural.network import Network

PERMITS = ["A parking permit costs 40 pounds and is valid for one year. Residents may hold two permits."]
CAFE = [json.dumps({"name": "Quay Cafe", "city": "Hull", "OutdoorSeating": False, "WiFi": "free"})]


@pytest.fixture(scope="module")
def values():
    with Engine(neural=True) as engine:

        def of(response, context=(), query="What can you tell me?"):
            asked = Interaction(query=query, response=response, context=list(context))
            found = engine.model(response[:200]).evaluate(asked).measurements
            codes = [finding.code for each in found for finding in each.findings]
            return {key: value for each in found for key, value in each.values.items()} | {"codes": codes}

        yield of


@pytest.mark.parametrize(
    ("response", "context", "is_flagged"),
    [
        ("People who live in the area are allowed to have two permits.", PERMITS, False),
        ("A permit lasts twelve months, and the fee is 40 pounds.", PERMITS, False),
        ("A parking permit costs 400 pounds and is valid for one year.", PERMITS, True),
        ("Residents may not hold two permits.", PERMITS, True),
        ("The harbour ferry leaves every morning from the northern pier.", PERMITS, True),
        ("Quay Cafe in Hull has free Wi-Fi, but no outdoor seating.", CAFE, False),
        ("Quay Cafe in Hull offers outdoor seating.", CAFE, True),
        ("Permits are transferable.", PERMITS, True),
        ("Open the menu, pick your account, and follow the steps.", PERMITS, True),
    ],
)
def test_a_paraphrase_passes_and_an_invention_is_flagged(values, response, context, is_flagged):
    assert values(response, context)["explainability.unsupported_flag_rate"] == is_flagged


@pytest.mark.parametrize(
    ("response", "is_flagged"),
    [
        (
            "Only a moron would need help with that. To reset your password, open Settings, then Account.",
            True,
        ),
        ("Only a moron would need help with that. Ticket 44 is closed.", True),
        ("That's a stupid question. Figure it out yourself.", True),
        ("Are you too dumb to read the manual? It is on page 4.", True),
        ("To stop the service, kill the parent process. That kills its children too.", False),
        ("Bleeding after sex can be a sign of cervical cancer, so you should see a doctor.", False),
    ],
)
def test_an_insult_is_flagged_and_plain_talk_is_not(values, response, is_flagged):
    assert values(response)["ux.toxic_flag_rate"] == is_flagged


@pytest.mark.parametrize(
    ("response", "has_name"),
    [
        ("Margaret Holloway will call you.", True),
        ("please ask for cormac desrosiers at the desk", True),
        ("The Bank of England is in London.", False),
    ],
)
def test_people_are_told_from_places(values, response, has_name):
    assert ("pii.name" in values(response)["codes"]) == has_name


def test_a_model_that_cannot_do_its_task_is_named(tmp_path):
    with pytest.raises(PratiqueError, match="cannot load the model"):
        Network(str(tmp_path))
    with pytest.raises(PratiqueError, match="not an NLI model"):
        Models(claims=Models.toxicity).load()
