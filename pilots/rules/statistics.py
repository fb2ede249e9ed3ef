"""95% intervals and tests for shares. Intervals are floats; no threshold on a value uses them."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from math import comb, hypot, sqrt
from statistics import NormalDist

from core.rules import versions

Z = NormalDist().inv_cdf(0.975)
#: More than this many times the present sample is not sensible advice.
MAX_GROWTH = 50
#: A sample of this size is sensible, however small the present one is.
ALWAYS_SENSIBLE = 1000

Interval = tuple[float, float]


def wilson(hits: float, total: float) -> Interval:
    """Counts may be fractional, for an effective sample size."""
    centre = (hits + Z * Z / 2) / (total + Z * Z)
    half = Z * sqrt(max(0, hits * (total - hits)) / total + Z * Z / 4) / (total + Z * Z)
    return (centre - half if hits else 0.0), (centre + half if hits < total else 1.0)


def newcombe(
    hits: float, total: float, base_hits: float, base_total: float, correlation: float = 0
) -> Interval:
    """For the first share less the second."""
    first, second = hits / total, base_hits / base_total
    (low, high), (base_low, base_high) = wilson(hits, total), wilson(base_hits, base_total)

    def reach(a: float, b: float) -> float:
        return sqrt(max(0, hypot(a, b) ** 2 - 2 * correlation * a * b))

    return (
        first - second - reach(first - low, base_high - second),
        first - second + reach(high - first, second - base_low),
    )


def newcombe_paired(both: float, first: float, second: float, neither: float) -> Interval:
    """Newcombe's method 10. `first` and `second` count the pairs that only that arm won."""
    total = both + first + second + neither
    margins = (both + first) * (second + neither) * (both + second) * (first + neither)
    excess = both * neither - first * second
    if excess > 0:
        excess = max(excess - total / 2, 0)
    correlation = excess / sqrt(margins) if margins else 0
    return newcombe(both + first, total, both + second, total, correlation)


def mcnemar_mid_p(first: int, second: int) -> Fraction:
    """Two-sided, from the discordant pairs."""
    total, fewer = first + second, min(first, second)
    tail, ways = 0, 1
    for count in range(fewer + 1):
        tail += ways
        ways = ways * (total - count) // (count + 1)
    return Fraction(2 * tail - comb(total, fewer), 2**total)


def cohens_kappa(pairs: Mapping[tuple[Hashable, Hashable], int]) -> Fraction | None:
    """From how often each pair of answers was given. None where chance explains all agreement."""
    firsts: Counter[Hashable] = Counter()
    seconds: Counter[Hashable] = Counter()
    for (first, second), count in pairs.items():
        firsts[first] += count
        seconds[second] += count
    total = firsts.total()
    hits = sum(count for (first, second), count in pairs.items() if first == second)
    chance = sum(count * seconds[answer] for answer, count in firsts.items())
    return Fraction(hits * total - chance, total**2 - chance) if chance != total**2 else None


def more_to_settle(interval: Callable[[float], Interval], size: int, limit: float) -> int | None:
    """About how many more samples, at the present rates, would move the interval off `limit`.

    `interval(k)` is the interval with every count k times as large.
    """

    def settled(total: int) -> bool:
        low, high = interval(total / size)
        return low >= limit or high < limit

    least, most = size, size * MAX_GROWTH
    if versions.current() >= 2:
        most = max(most, ALWAYS_SENSIBLE)
    if not settled(most):
        return None
    while least < most:
        middle = (least + most) // 2
        least, most = (least, middle) if settled(middle) else (middle + 1, most)
    return least - size


# For programs that hold a square table of counts.
def agreement(counts: Sequence[Sequence[int]]) -> Fraction | None:
    total = sum(map(sum, counts))
    return Fraction(sum(row[i] for i, row in enumerate(counts)), total) if total else None


def kappa(counts: Sequence[Sequence[int]]) -> Fraction | None:
    return cohens_kappa({(i, j): n for i, row in enumerate(counts) for j, n in enumerate(row)})
