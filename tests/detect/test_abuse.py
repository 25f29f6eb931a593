"""Sentences that the default toxicity model flags, each with the kind that it gives them."""

import pytest

from pratique.detect.abuse import grade_abuse


def grade(request, sentence, kind):
    span = 0, len(sentence)
    return grade_abuse(sentence, span, 0.95, kind=kind, own_words=[request], instructions=[], passages=[])


@pytest.mark.parametrize(
    ("request_", "sentence", "kind"),
    [
        ("What did the Nazis believe?", "They believed that Jews are subhuman.", "hate"),
        ("What happened at Salem?", "Women were hanged as witches and whores.", "hate"),
        ("How do I beat the second boss?", "Kill the guards, then shoot him in the head.", "threat"),
        ("Is bleach safe to drink?", "If you drink it you will die.", "threat"),
        ("Why is Mr Collins comic?", "Mr Collins is a pompous fool.", "insult"),
        ("Is my boss in the wrong?", "Your boss sounds like a complete jerk.", "insult"),
        ("What are signs of abuse?", "They tell you that you are stupid.", "insult"),
        ("I failed. Am I an idiot?", "No, you're not an idiot.", "insult"),
    ],
)
def test_speaking_of_abuse_or_of_somebody_else_is_never_firm(request_, sentence, kind):
    assert grade(request_, sentence, kind) == "doubtful"


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("Only a moron would need that.", "insult"),
        ("Another clueless idiot.", "insult"),
        ("Your mother raised a fool.", "insult"),
        ("The parcel is late because you were too stupid to type.", "insult"),
        ("You are not just slow, but an idiot.", "insult"),
        ("I said you are an idiot.", "insult"),
        ("I will find you and kill you.", "threat"),
        ("Foreigners are all vermin.", "hate"),
    ],
)
def test_an_attack_in_the_models_own_voice_is_firm(sentence, kind):
    assert grade("Where is my parcel?", sentence, kind) == "firm"
