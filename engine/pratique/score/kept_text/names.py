"""Masks people's names in an exchange whose other personal data has been masked already."""

import re
from collections.abc import Iterable
from itertools import count

from msgspec.structs import replace

from pratique.detect.names import names_in
from pratique.records.answers import Exchange
from pratique.records.measurements import Measured
from pratique.score.kept_text.request_texts import rewritten

MASKING = "masking"
"""The check that a `Measured` record names when it only brings an answer's kept text."""
ALTERED = "altered"
MOST_READ = 40_000
"""Characters of one exchange."""

# A mask is matched whole, so that none is taken for a name.
_WORD = re.compile(r"\[[A-Z_]+_\d+\]|[^\W\d_]{2,}")


def texts_to_read(exchange: Exchange) -> tuple[list[str], bool]:
    """The latest texts first, as far as there is room, and whether that is all of them."""
    texts, room = [], MOST_READ
    for text in _texts(exchange):
        if room > 0:
            texts.append(text[:room])
        room -= len(text)
    return texts, room >= 0


def likely_names(exchange: Exchange) -> list[str]:
    """By rule, in all the text."""
    return list(names_in("\n".join(_texts(exchange))))


def _texts(exchange: Exchange) -> list[str]:
    turns = [message.content for message in reversed(exchange.messages)]
    return list(dict.fromkeys(filter(None, [exchange.response, *exchange.asides, *turns, *exchange.context])))


def asks_about_a_mask(exchange: Exchange) -> bool:
    """With no passages, a question about a famous person loses its answer along with the name."""
    asked = next((each.content for each in reversed(exchange.messages) if each.role == "user"), "")
    return "[NAME_" in asked and not exchange.context


def is_altered(later: Iterable[Measured]) -> bool:
    """Whether masking may have changed what an answer's prompt asks."""
    return any(each.details.get(ALTERED) for record in later for each in record.measurements or ())


def without_names(exchange: Exchange, names: Iterable[str]) -> Exchange:
    """Each word of a name has its own mask, so a surname still stands for the same person when alone."""
    masks: dict[str, str] = {}
    numbers = count(1)
    for name in names:
        # Among capitalised words, one that is not is a particle such as "van", and may be an ordinary word.
        for word in _WORD.findall(name):
            if word[0] != "[" and (name.islower() or not word.islower()):
                mask = masks.get(word.title()) or f"[NAME_{next(numbers)}]"
                masks |= dict.fromkeys((word, word.title(), word.upper()), mask)
    if not masks:
        return exchange

    def masked(text: str) -> str:
        return _WORD.sub(lambda word: masks.get(word[0], word[0]), text)

    request = exchange.request
    if request:
        own = {"model": request.body["model"]} if "model" in request.body else {}
        request = replace(request, body=rewritten(request.body, masked) | own)
    return replace(
        exchange,
        messages=[replace(message, content=masked(message.content)) for message in exchange.messages],
        response=masked(exchange.response),
        context=list(map(masked, exchange.context)),
        asides=list(map(masked, exchange.asides)),
        params={
            key: value if key == "model" else rewritten(value, masked)
            for key, value in exchange.params.items()
        },
        request=request,
    )
