"""A deferred check that has the assessor run one of its models."""

from collections.abc import Iterable, Sequence
from typing import Self

from pratique.profile import Profile
from pratique.records.measurements import Measurement
from pratique.score.assessor import Assessor, Item, Reading, Task, read_all
from pratique.score.check import Case, Check, Tools
from pratique.score.screening import Screener

NEEDS = "the assessor, or --neural"


class AssessedCheck(Check):
    name: Task
    deferred = True

    def __init__(self, assessor: Assessor) -> None:
        self._assessor = assessor

    @classmethod
    def for_profile(cls, profile: Profile, screener: Screener, tools: Tools) -> Iterable[Self]:
        assessor = tools.assessor
        is_on = assessor and assessor.does(cls.name) and cls.name in profile.spec.assessor.checks
        return [cls(assessor)] if assessor and is_on else []

    def item(self, case: Case) -> Item:
        return Item(case.interaction.said)

    def measurement(self, case: Case, score: float, reading: Reading) -> Measurement:
        raise NotImplementedError

    def draws(self) -> bool:
        return self._assessor.draws(self.name)

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        urgent = any(case.answer.lane != "production" for case in cases)
        readings = read_all(self._assessor, self.name, list(map(self.item, cases)), urgent=urgent)
        for case, reading in zip(cases, readings, strict=True):
            if reading.score is not None:
                # Four significant digits, since most scores differ only far behind the point.
                yield self.measurement(case, float(f"{reading.score:.4g}"), reading)
            else:
                yield Measurement(unscored=reading.unscored) if reading.unscored else None
