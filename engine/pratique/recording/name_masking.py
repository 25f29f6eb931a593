"""Holds kept text back until the assessor has found the names in it, and masks them."""

from collections.abc import Sequence
from concurrent.futures import Future

from pratique.recording.backlog import Backlog
from pratique.records.answers import Exchange
from pratique.records.measurements import Measurement
from pratique.score.assessor import Assessor, Item, read_all
from pratique.score.kept_text.names import (
    ALTERED,
    MASKING,
    asks_about_a_mask,
    likely_names,
    texts_to_read,
    without_names,
)

MOST_WAITING = 1024

Masked = tuple[Measurement, Exchange]
"""The measurement says how many names were masked, and why the model could not read all the text."""


class NameMasker(Backlog[Exchange, Masked]):
    """Text that the assessor cannot take has its names found by rule instead, and the chain says so."""

    def __init__(self, assessor: Assessor) -> None:
        self._assessor = assessor
        super().__init__("name masking", batch_size=1)

    def mask(self, exchange: Exchange, *, is_evidence: bool) -> Future[Masked]:
        """Evidence of a fault goes ahead of ordinary samples."""
        texts = [exchange.response, *exchange.context, *(each.content for each in exchange.messages)]
        return self.put(exchange, sum(map(len, texts)), MOST_WAITING, first=is_evidence)

    def work(self, jobs: Sequence[Exchange]) -> list[Masked]:
        try:
            return list(map(self._read, jobs))
        except Exception as error:
            return [
                _masked(job, [], f"the search for names failed with {type(error).__name__}") for job in jobs
            ]

    def give_up(self, job: Exchange, *, was_taken: bool) -> Masked:
        cause = "the process stopped" if was_taken else "too many texts are waiting for the assessor"
        return _masked(job, [], cause)

    def _read(self, exchange: Exchange) -> Masked:
        texts, is_whole = texts_to_read(exchange)
        readings = read_all(self._assessor, "names", list(map(Item, texts)))
        names = [
            text[mark.start : mark.end]
            for text, reading in zip(texts, readings, strict=True)
            for mark in reading.marks
        ]
        too_long = None if is_whole else "the text is too long for the model to read it all"
        return _masked(exchange, names, next((each.unscored for each in readings if each.unscored), too_long))


def _masked(exchange: Exchange, names: list[str], unread: str | None) -> Masked:
    names = [*names, *likely_names(exchange)] if unread else names
    masked = without_names(exchange, names)
    details = {"names": len(set(names)), ALTERED: asks_about_a_mask(masked)}
    return Measurement(check=MASKING, details=details, unscored=unread), masked
