"""The costly estimates: groups against each other, and recent answers against the baseline."""

from collections.abc import Callable

from pratique.profile import Profile
from pratique.score.totals.drift import Shape, compare_shapes, rises
from pratique.score.totals.fairness import compare_groups
from pratique.score.totals.window import Block, Window
from pratique.score.verdicts.estimate import Estimates

RENEWALS_PER_WINDOW = 100

Compare = Callable[[Window, Block, Profile], Estimates]


def compare(window: Window, total: Block, profile: Profile) -> Estimates:
    gaps = compare_groups(total.groups, profile.spec.groups.min_size)
    risen = rises(window.baseline, total.shape, profile.against_baseline)
    return gaps | risen | compare_shapes(window.baseline, total.shape)


class RecentComparisons:
    """For the results of single answers. It compares again once the window has moved by a hundredth."""

    def __init__(self) -> None:
        self._baseline: Shape | None = None
        """A window that is restarted or frozen again has another."""
        self._profile: Profile | None = None
        self._renew_at = 0
        self._estimates: Estimates = {}

    def __call__(self, window: Window, total: Block, profile: Profile) -> Estimates:
        is_same = window.baseline is self._baseline and profile is self._profile
        if not is_same or window.answers >= self._renew_at:
            self._baseline, self._profile = window.baseline, profile
            self._renew_at = window.answers + total.answers // RENEWALS_PER_WINDOW
            self._estimates = compare(window, total, profile)
        return self._estimates
