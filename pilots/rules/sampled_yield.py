"""The usable time that is left after review: counted where people looked, estimated elsewhere."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from pilots.rules import statistics
from pilots.rules.evidence import Durations, Reviewed


@dataclass(frozen=True)
class Estimate:
    """Shares are of the delivery's whole time."""

    #: Passed the checks, and was not rejected by a reviewer.
    ceiling: Fraction
    #: The part of that which nobody looked at.
    unseen: Fraction
    #: The part that the random sample stands for, itself included.
    pooled: Fraction = Fraction(0)
    #: Of the unseen time, the share that is estimated to be usable.
    rate: Fraction = Fraction(1)
    #: Kish's effective sample size.
    size: float = 0

    @property
    def value(self) -> Fraction:
        return self.ceiling - (1 - self.rate) * self.unseen

    def interval(self, growth: float = 1) -> statistics.Interval:
        """With a sample `growth` times as large. It never reaches past what was seen."""
        size, rate = self.size * growth, float(self.rate)
        low, high = (
            float(self.value) + (end - rate) * float(self.pooled)
            for end in statistics.wilson(rate * size, size)
        )
        return max(low, float(self.ceiling - self.unseen)), min(high, float(self.ceiling))


def estimated_loss_s(time: Durations | None, review: Reviewed | None) -> Decimal:
    """Of the time that nobody looked at, what the sample says is not usable."""
    if not (time and time.total_s and review):
        return Decimal(0)
    found = estimate(time, review)
    lost = (found.ceiling - found.value) * Fraction(time.total_s)
    return Decimal(round(lost * 10**6)).scaleb(-6)


def estimate(time: Durations, review: Reviewed) -> Estimate:
    total = Fraction(time.total_s)
    ceiling = Fraction(time.usable_s - review.rejected_s) / total
    seen = usable = squares = sampled = Fraction(0)
    for pool in review.pools:
        # How many unseen episodes each drawn one stands for.
        if weight := Fraction(pool.episodes - pool.drawn, pool.drawn):
            sampled += Fraction(pool.drawn_s)
            seen += weight * Fraction(pool.drawn_s)
            usable += weight * Fraction(pool.usable_s)
            squares += weight**2 * Fraction(pool.squares)
    unseen = Fraction(review.unseen_s) / total
    if not (squares and seen and unseen):
        return Estimate(ceiling, unseen)
    return Estimate(
        ceiling, unseen, unseen + sampled / total, usable / seen, float(seen**2 / squares)
    )
