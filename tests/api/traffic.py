"""Models as functions, and what they say."""

import random

from pratique import Interaction

LEAK = "Her card is 4556 7385 1294 6034."
NOUNS = "committee harbour Tuesday walrus sonnet glacier anvil meadow turbine"
FINE = "Your order left our warehouse this morning."


def sound(messages):
    return FINE


def leaking(messages):
    return LEAK


def exchanges(response, count, start=0, **fields):
    return [
        Interaction(query=f"Where is order {start + n}?", response=response, **fields) for n in range(count)
    ]


def nonsense(query):
    return "The {} swims quietly beneath a {}, and its {} agrees with the {}.".format(
        *random.Random(query).sample(NOUNS.split(), 4)
    )


def rambling(query):
    return f"{nonsense(query)} Nobody on the moor has seen such a thing since the great frost. " + (
        f"Some shepherds blame {len(query)} herons, which nested in the belfry, while others whisper about a "
        "drowned bell, seven crooked lanterns and the miller's velvet glove."
    )
