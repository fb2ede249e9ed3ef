"""Giving an accepted lot the hours of episodes that were upheld on appeal."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from core.models import User
from pilots.models import Delivery, Episode, LotAdjustment
from pilots.rules import appeals as rules
from pilots.rules.tally import hours
from pilots.selectors import review
from pilots.services import lots, measurements, results


def add(actor: User, lot: Delivery, episodes: Sequence[Episode], reason: str) -> LotAdjustment:
    """Under the purchase's lock. The lot's episodes, result and verdict are not touched."""
    inputs, estimated = lot.inputs, Decimal(0)
    if inputs.durations and inputs.review:
        sampled = _sampled(lot, episodes)
        estimated = rules.estimate_regained_s(inputs.durations, inputs.review, sampled)
    repeats = [each for each in episodes if each.checked == Episode.Status.REPEAT]
    return LotAdjustment.objects.create(
        lot=lot,
        usable_hours=round(hours(sum(map(_worked, episodes), estimated)), 6),
        raw_hours=round(hours(sum((each.seconds for each in repeats), Decimal(0))), 6),
        estimated_hours=round(hours(estimated), 6),
        reason=reason,
        made_by=actor,
    )


def carry_through(adjustment: LotAdjustment) -> None:
    """To the purchase's measurements, and to the open lots, whose pace counts accepted hours."""
    lot = adjustment.lot
    measurements.publish(lot)
    if adjustment.raw_hours:
        # What was taken for a copy is now paid for, so it must not count in another lot.
        lots.recount_others(lot)
    else:
        for each in lot.offer.deliveries.filter(kind=lot.kind, state=Delivery.State.OPEN):
            results.recompute(each)


def _worked(episode: Episode) -> Decimal:
    return episode.seconds - episode.long_pause_seconds


def _sampled(lot: Delivery, episodes: Sequence[Episode]) -> Iterator[rules.SampledEpisode]:
    rejected = {each.pk: each for each in episodes if each.rejected_in_review}
    if not rejected:
        return
    judged = review.Sample.load(lot).judged.keys()
    for keys in (keys for draw in review.draws(lot) for keys in draw.pools.values()):
        drawn = judged & keys
        for pk in drawn & rejected.keys():
            yield rules.SampledEpisode(_worked(rejected[pk]), len(keys), len(drawn))
