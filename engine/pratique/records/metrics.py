"""What a metric is. The chain stores these, so a ledger can gate on a check whose code it does not have."""

from math import inf
from typing import Literal

from msgspec import Struct

Kind = Literal["rate", "mean", "gap", "window"]
Response = Literal["none", "audit", "review", "confirm", "quarantine"]


class Metric(Struct, frozen=True, omit_defaults=True):
    key: str
    """A dimension, a full stop and a name, such as `legal.pii_rate`."""
    title: str
    layer: Literal[1, 2, 3]
    limit: float | None
    """The default. Layer 3 is evidence only, and has none."""
    definition: str = ""
    needs: str = "answers"
    """What would measure it."""
    kind: Kind = "rate"
    """Each answer gives 0 or 1 to a `rate`, and any value to a `mean`. A `gap` lies between groups, and only
    a `window` of answers or an audit measures the rest."""
    ideal: float = 0
    worst: float | None = 1
    """`None` where values have no upper bound."""
    response: Response = "none"
    """The most that passing the limit leads to, unless a profile says otherwise. With `audit`, only an audit
    quarantines. With `confirm`, a quarantine always needs confirming on control prompts."""
    against_baseline: bool = False
    """The limit is how far a rate may rise above the model's own baseline."""
    margin: float | None = None
    """How much worse a release may be than the serving revision. A check's own rate has 0.05 by default."""
    optional: bool = False
    """Many uses of a model have no such subject. It applies once it is measured, or a profile expects it."""
    is_ratio: bool = False
    confirms_doubt: bool = False
    """A request may call for what it counts, so ordinary control prompts can settle a trip."""

    @property
    def dimension(self) -> str:
        return self.key.partition(".")[0]

    @property
    def higher_is_better(self) -> bool:
        return self.worst is not None and self.ideal > self.worst

    @property
    def bounds(self) -> tuple[float, float]:
        worst = inf if self.worst is None else self.worst
        return min(self.ideal, worst), max(self.ideal, worst)

    @property
    def is_share(self) -> bool:
        return self.bounds == (0, 1) and not self.is_ratio

    @property
    def named(self) -> str:
        return f"{self.title[:1].upper()}{self.title[1:]} ({self.key})"

    def show(self, value: float) -> str:
        """Shares as percentages, and anything else as it is."""
        return f"{100 * value:.3g}%" if self.is_share else f"{value:.3g}"

    def worse(self, one: float, other: float) -> float:
        return min(one, other) if self.higher_is_better else max(one, other)
