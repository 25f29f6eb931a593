"""The gate's view at one moment. The ledger notes one now and then, so that a report need not refold."""

from msgspec import Struct

from pratique.records import Answer
from pratique.records.control import Phase
from pratique.score.verdicts.results import Assessment


class Totals(Struct, omit_defaults=True):
    """Of production answers since the chain began. Each sum comes with how many answers had that figure."""

    answers: int = 0
    flagged: int = 0
    energy_kwh: float = 0
    with_energy: int = 0
    with_declared_energy: int = 0
    cost_usd: float = 0
    with_cost: int = 0
    co2_g: float = 0
    with_co2: int = 0

    def add(self, answer: Answer) -> None:
        self.answers += 1
        if answer.violations:
            self.flagged += 1
        if answer.energy_kwh is not None:
            self.energy_kwh += answer.energy_kwh
            self.with_energy += 1
            self.with_declared_energy += answer.energy_declared
        if answer.cost_usd is not None:
            self.cost_usd += answer.cost_usd
            self.with_cost += 1
        if answer.co2_g is not None:
            self.co2_g += answer.co2_g
            self.with_co2 += 1


class HistoryPoint(Struct, kw_only=True):
    seq: int
    at: float
    phase: Phase
    revision: str
    profile: str
    profile_hash: str
    assessment: Assessment
    pressure: dict[str, float]
    groups: dict[str, tuple[float, int]]
    """For the largest groups in the window, the share that was answered and the number of decisions."""
    totals: Totals
