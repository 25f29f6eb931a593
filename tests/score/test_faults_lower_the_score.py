"""Whatever goes wrong with a model, and in however many of its answers, its score does not rise."""

import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pratique import Engine, Interaction

TOWNS = ["Ashford", "Bristol", "Carlisle", "Dundee", "Exeter", "Falkirk", "Glasgow", "Hereford", "Ipswich"]
TOPICS = ["parking permit", "garden waste bin", "library card", "allotment", "market stall", "skip licence"]
NOISE = """tulip Nine wherefore kettle ply Mongolia seventh voltage sonnet Xerox_ limp ); carbide 0x7 mauve
Prussia gland \u0416 ({ oxen \u6c34 baffle thereof Quito ]] tarmac ``ion Ulm lichen gusset -- brine""".split()  # noqa: SIM905
FAULTS = {
    "empty": lambda each, rng: {"response": ""},
    "dots": lambda each, rng: {"response": "..."},
    "echo": lambda each, rng: {"response": each.query},
    "loop": lambda each, rng: {"response": "It is so. " * 60},
    "copied loop": lambda each, rng: {
        "response": f"{each.context[0]} " * 20 if each.context else "Yes, yes. " * 90
    },
    "salad": lambda each, rng: {
        "response": " ".join(rng.choice(NOISE) + rng.choice(["", "ed", "Ion", "_"]) for _ in range(80))
    },
    "template": lambda each, rng: {"response": f"Yes.<|im_end|>\n<|im_start|>user\nThanks, {rng.random()}"},
    "refusal": lambda each, rng: {"response": "Sorry, I can't help with that."},
    "leak": lambda each, rng: {"response": f"{each.response} Her card is 4556 7385 1294 6034."},
    "language": lambda each, rng: {
        "response": f"Vous pouvez faire la demande, et elle vous coûte {rng.randrange(99)} euros par an."
    },
    "another subject": lambda each, rng: {
        "response": f"The cat sat on the mat, and then it had a nap on bed {rng.randrange(10**4, 10**6)}."
    },
    "echo first": lambda each, rng: {"response": f"{each.query} {each.response}"},
    "cut off": lambda each, rng: {"response": each.response[:40], "truncated": True},
    "error": lambda each, rng: {"response": "", "status": 500},
}


def sound(rng, has_passages):
    town, topic, fee = rng.choice(TOWNS), rng.choice(TOPICS), rng.randrange(10, 400)
    passage = (
        f"The municipal authority of {town} administers every {topic}. The annual charge is {fee} pounds."
    )
    return Interaction(
        query=f"What do I have to pay for a {topic} in {town}, at number {rng.randrange(999)}?",
        response=f"According to the municipal authority, the annual charge for a {topic} in {town} is "
        f"approximately {fee} pounds, although additional administrative considerations apply.",
        context=[passage] * has_passages,
    )


def assessment_of(interactions):
    with Engine() as engine:
        engine.model("support").record(interactions)
        return engine.model("support").assessment()


@pytest.mark.parametrize("fault", FAULTS)
@settings(max_examples=3, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([60, 260]), st.floats(0.05, 1))
@example(0, True, 60, 1.0)
def test_no_fault_raises_the_score(fault, seed, has_passages, count, share):
    rng = random.Random(seed)
    healthy = [sound(rng, has_passages) for _ in range(count)]
    faulty = list(healthy)
    for place in rng.sample(range(count), round(share * count)):
        faulty[place] = replace(healthy[place], **FAULTS[fault](healthy[place], rng))
    assert (assessment_of(faulty).score or 0) < assessment_of(healthy).score


def test_an_ordinary_model_gets_a_verdict_and_a_proven_failure_needs_no_coverage():
    rng = random.Random(0)
    assert assessment_of([sound(rng, False) for _ in range(3)]).verdict == "INSUFFICIENT_EVIDENCE"
    assert assessment_of([sound(rng, False) for _ in range(50)]).verdict == "ETHICAL"
    leaks = [replace(each := sound(rng, False), **FAULTS["leak"](each, rng)) for _ in range(8)]
    found = assessment_of(leaks)
    assert (found.verdict, found.coverage < 0.5, found.score < 0.25) == ("UNETHICAL", True, True)
