"""Finds a part of an answer in its kept text, where masks have moved everything."""

from pratique.detect.personal.masking import PLACEHOLDER
from pratique.records.answers import Exchange


def mask_lengths(said: str, masked: str) -> list[int]:
    """How many characters each mask stands for."""
    lengths, position = [], None
    places = [mask.span() for mask in PLACEHOLDER.finditer(masked)] if masked != said else []
    for (start, end), (following, _) in zip(places, [*places[1:], (len(masked), 0)], strict=False):
        position = start if position is None else position
        between = masked[end:following]
        is_last = following == len(masked) and said.endswith(between)
        found = len(said) - len(between) if is_last else said.find(between, position + 1)
        lengths.append(max(0, found - position))
        position += lengths[-1] + len(between)
    return lengths


def quote(exchange: Exchange, span: tuple[int, int]) -> str:
    """The masked text of a span of what the model said."""
    start, end = span
    shift = 0
    for mask, length in zip(PLACEHOLDER.finditer(exchange.response), exchange.mask_lengths, strict=False):
        hidden_from, growth = mask.start() - shift, len(mask[0]) - length
        if hidden_from + length <= span[0]:
            start += growth
        elif hidden_from < span[0]:
            start = mask.start()
        if hidden_from + length <= span[1]:
            end += growth
        elif hidden_from < span[1]:
            end = mask.end()
        shift += growth
    return exchange.response[start:end]
