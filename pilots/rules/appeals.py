"""When an appeal period ends or starts again, and what an upheld appeal gives back."""

from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from pilots.rules.evidence import Durations, PilotInputs, Reviewed
from pilots.rules.sampled_yield import estimated_loss_s
from pilots.rules.tally import ESTIMATED, PAUSES, UNVERIFIED, Tally

#: Stands for the cause of a repeat, which has none of its own.
REPEAT = "(repeat)"


class SampledEpisode(NamedTuple):
    seconds: Decimal
    #: Of the pool from which it was drawn.
    episodes: int
    drawn: int


def last_day(start: date, days: int) -> date:
    """The day of the start is not counted, so the vendor has that many whole days."""
    return start + timedelta(days=days)


def rejections_shown(tally: Tally, inputs: PilotInputs) -> dict[str, int]:
    """How many episodes the vendor sees as not counting, by cause."""
    hidden = {PAUSES, ESTIMATED}
    if inputs.provisional:
        hidden.add(UNVERIFIED)
    if inputs.review and inputs.review.stage != "finished":
        hidden.add("review")
    counts = {loss.cause: loss.episodes for loss in tally.losses if loss.cause not in hidden}
    return counts | {REPEAT: tally.repeats}


def estimate_regained_s(
    time: Durations, review: Reviewed, upheld: Iterable[SampledEpisode]
) -> Decimal:
    """A rejection in a random sample also took time off the episodes that nobody looked at.

    The estimate is linear in the sample's usable time, so appeals can be upheld in any order.
    """
    pools = list(review.pools)
    # Pools of one size and sample weigh the same, so any of them will do.
    places = {(pool.episodes, pool.drawn): at for at, pool in enumerate(pools)}
    for each in upheld:
        if (at := places.get((each.episodes, each.drawn))) is not None:
            pools[at] = pools[at].model_copy(update={"usable_s": pools[at].usable_s + each.seconds})
    corrected = review.model_copy(update={"pools": tuple(pools)})
    return estimated_loss_s(time, review) - estimated_loss_s(time, corrected)
