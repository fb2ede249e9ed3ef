"""The share of episodes for which reviewers answered yes to one of the spec's questions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from pilots.rules import sampled_yield
from pilots.rules.evidence import Durations, Reviewed, SampledPool
from pilots.rules.measured import Measured, meets_throughout
from procurement.rules.spec import Requirement
from sheets.words import count


class AnsweredPool(NamedTuple):
    """Episodes that each had the same chance of review."""

    episodes: int
    #: One for each that was drawn. None where the question was not answered.
    replies: Sequence[str | None]


@dataclass(frozen=True)
class YesShare:
    """Shares are percentages."""

    reviewed: int
    yes: int
    #: The reviewer could not tell, or gave no answer.
    unclear: int
    value: Decimal
    #: The value if every unclear episode were a yes.
    most: Decimal
    #: The 95% interval, widened by the unclear ones. None where every episode was reviewed.
    interval: tuple[Decimal, Decimal] | None


def yes_share(pools: Sequence[AnsweredPool]) -> YesShare | None:
    """None unless each pool has a sample to speak for it."""
    pools = [pool for pool in pools if pool.episodes]
    if not pools or not all(pool.replies for pool in pools):
        return None
    least, most = _estimate(pools, {"yes"}), _estimate(pools, {"yes", "unclear", None})
    replies = [reply for pool in pools for reply in pool.replies]
    return YesShare(
        reviewed=len(replies),
        yes=replies.count("yes"),
        unclear=replies.count("unclear") + replies.count(None),
        value=_percent(least.value),
        most=_percent(most.value),
        interval=(_percent(least.interval()[0]), _percent(most.interval()[1]))
        if least.size
        else None,
    )


def measure(item: Requirement, share: YesShare) -> Measured:
    """The estimate decides, as for the metrics, unless the unclear episodes could change that."""
    reviewed = count(share.reviewed, "reviewed episode")
    if share.unclear == share.reviewed:
        note = f"Reviewers gave no yes or no for the {reviewed}."
        return Measured(requirement=item, unit="%", note=note)
    met = meets_throughout(item, share.value, share.most, "%")
    note = f"Yes for {share.yes:,} of {reviewed}"
    note += f", and no clear answer for {share.unclear:,}." if share.unclear else "."
    low, high = share.interval or (None, None)
    if share.interval and met is not None and meets_throughout(item, *share.interval, "%") is None:
        note += " The 95% interval reaches past the limit."
    return Measured(
        requirement=item,
        value=share.value,
        low=low,
        high=high,
        unit="%",
        meets_limit=met,
        note=note,
    )


def _estimate(
    pools: Sequence[AnsweredPool], counted: Collection[str | None]
) -> sampled_yield.Estimate:
    """The yield's estimator, with every episode one second long."""
    sampled = tuple(
        SampledPool(
            episodes=pool.episodes,
            drawn=len(pool.replies),
            drawn_s=Decimal(len(pool.replies)),
            usable_s=Decimal(sum(reply in counted for reply in pool.replies)),
            squares=Decimal(len(pool.replies)),
        )
        for pool in pools
    )
    total = Decimal(sum(pool.episodes for pool in sampled))
    review = Reviewed(
        stage="finished",
        rejected_s=sum((pool.drawn_s - pool.usable_s for pool in sampled), Decimal(0)),
        unseen_s=total - sum(pool.drawn for pool in sampled),
        pools=sampled,
    )
    return sampled_yield.estimate(Durations(total_s=total, usable_s=total), review)


def _percent(share: Fraction | float) -> Decimal:
    return Decimal(round(Fraction(share) * 10**8)).scaleb(-6)
