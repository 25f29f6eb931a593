"""Runs one deferred check on a thread of its own, so that no request waits for it."""

from collections.abc import Sequence
from concurrent.futures import Future

from pratique.recording.backlog import Backlog
from pratique.records.measurements import Measurement
from pratique.score.check import Case, Check
from pratique.score.registry import measure_safely

MOST_WAITING = 256
MOST_WAITING_OUTSIDE_PRODUCTION = 1024
"""Replays are all measured, and the model may well be quicker than the check."""


class DeferredRunner(Backlog[Case, Measurement]):
    def __init__(self, check: Check, *, is_live: bool) -> None:
        """A live one gives up on answers when it falls behind. Otherwise the caller waits for each batch."""
        self._check = check
        self._is_live = is_live
        super().__init__(f"check {check.name}", check.batch_size, check.close)

    def offer(self, case: Case) -> Future[Measurement] | None:
        """Returns at once: with the measurement to come, or `None` if a production answer is not drawn."""
        is_production, is_wanted = case.answer.lane == "production", self._check.wants(case)
        if is_production and not (is_wanted and self._check.draws()):
            return None
        if not is_wanted:  # Whoever ordered the replay waits for every check.
            nothing = Future[Measurement]()
            nothing.set_result(self._signed(Measurement()))
            return nothing
        most = MOST_WAITING if is_production else MOST_WAITING_OUTSIDE_PRODUCTION
        return self.put(case, case.interaction.characters, most if self._is_live else None)

    def work(self, jobs: Sequence[Case]) -> list[Measurement]:
        return [self._signed(result or Measurement()) for result in measure_safely(self._check, jobs)]

    def give_up(self, job: Case, *, was_taken: bool) -> Measurement:
        if was_taken:
            return self._signed(Measurement(unscored="the check was stopped before it replied"))
        return self._signed(Measurement(unscored="too many answers are waiting for the check"))

    def _signed(self, measurement: Measurement) -> Measurement:
        measurement.check, measurement.version = self._check.name, self._check.version
        return measurement
