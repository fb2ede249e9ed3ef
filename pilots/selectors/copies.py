"""A delivery's copies, and the earlier episodes that they may be copies of.

Only episodes of the same offer are compared, so whoever may see a copy may see its original.
"""

from collections.abc import Iterator

from django.db.models import Q, QuerySet

from inspection.checks import copies as check
from inspection.copies.pairs import Sketch
from pilots.models import CopyPair, Delivery, Episode
from pilots.selectors.episodes import is_restored

CHECK = check.CHECK.name
Status = Episode.Status


def pairs(delivery: Delivery) -> QuerySet[CopyPair]:
    found = CopyPair.objects.filter(episode__in=delivery.episodes.kept())
    related = found.select_related("episode__batch", "original__batch", "original__delivery")
    return related.defer(
        *(f"original__delivery__{name}" for name in ("urdf", "report", "computed"))
    )


def pair_of(episode: Episode) -> CopyPair | None:
    return pairs(episode.delivery).filter(episode=episode).first()


def may_overrule(episode: Episode) -> bool:
    """An altered copy is a judgement, which a person can overrule. An exact one is a fact."""
    if episode.checked != Status.REPEAT:
        return episode.counts
    pair = pair_of(episode)
    return pair is not None and not pair.is_exact


def paid_for(delivery: Delivery) -> QuerySet[Episode]:
    """For a lot: what a pilot or an accepted lot counted, or an earlier open lot holds."""
    if not delivery.is_lot:
        return Episode.objects.none()
    earlier = Q(delivery__state=Delivery.State.OPEN, delivery__number__lt=delivery.number)
    counted = ~Q(checked=Status.REPEAT) | is_restored()
    accepted = Q(delivery__state=Delivery.State.ACCEPTED) & counted
    in_lots = Q(delivery__kind=Delivery.Kind.LOT) & (earlier | accepted)
    theirs = Episode.objects.kept().filter(delivery__offer=delivery.offer)
    return theirs.filter(in_lots | Q(delivery__kind=Delivery.Kind.PILOT))


def earlier_sketches(delivery: Delivery) -> Iterator[tuple[int, Sketch]]:
    """With each episode's key. A new pilot may hold an earlier one's episodes, and counts them."""
    if CHECK not in delivery.checks or delivery.kind == Delivery.Kind.SAMPLE:
        return
    pilots = delivery.offer.deliveries.filter(kind=Delivery.Kind.PILOT, number__lt=delivery.number)
    earlier = Episode.objects.kept().filter(delivery__in=pilots)
    episodes = paid_for(delivery) if delivery.is_lot else earlier
    rows = episodes.filter(reading__isnull=False).values_list(
        *("pk", "name", "batch__number", "delivery__kind", "delivery__number", "fingerprint"),
        *("checked", "pair__cleared", "reading__rows__trace", "reading__video__cameras"),
    )
    for pk, name, batch, kind, number, fingerprint, *rest in rows.iterator():
        checked, cleared, trace, cameras = rest
        # Its own original stands for it. If it was cleared, the two must not meet again.
        if checked == Status.REPEAT or cleared:
            trace = cameras = None
        named = f"{name} of {kind} {number}, batch {batch}"
        stored = {"fingerprint": fingerprint, "trace": trace}
        yield pk, check.sketch(named, stored, cameras or [], earlier=True, counted=delivery.is_lot)
