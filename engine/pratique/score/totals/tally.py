"""Running sums, which can be merged, so that no answer has to be kept."""

from msgspec import Struct

from pratique.stats import Count


class Moments(Struct, array_like=True, gc=False):
    count: int = 0
    total: float = 0
    squares: float = 0

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def as_count(self) -> Count:
        return Count(self.total, self.count)


Sums = dict[str, Moments]


def note(sums: Sums, key: str, value: float) -> None:
    moments = sums.get(key)
    if moments is None:
        moments = sums[key] = Moments()
    moments.count += 1
    moments.total += value
    moments.squares += value * value


def merged(first: Sums, second: Sums) -> Sums:
    """Entries that only one side has are shared with it, not copied."""
    both = first | second
    for key in first.keys() & second.keys():
        one, other = first[key], second[key]
        both[key] = Moments(one.count + other.count, one.total + other.total, one.squares + other.squares)
    return both
