"""The episodes whose consent is withdrawn, and the training sets and runs that hold them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Count, Q, QuerySet

from inspection.export.splits import folded
from pilots.models import CopyPair, Episode
from procurement.models import Offer
from training.models import ConsentWithdrawal, SetEpisode, TrainingRun, TrainingSet

By = ConsentWithdrawal.By


def in_force(offer: Offer) -> list[ConsentWithdrawal]:
    return list(offer.consent_withdrawals.filter(lifted_at=None))


def names(offer: Offer) -> dict[str, list[str]]:
    """Every operator and site that the offer's episodes name, or named when a set was written."""
    fields = (By.OPERATOR.value, By.SITE.value)
    delivered, held = (
        model.objects.filter(delivery__offer=offer).order_by().values_list(*fields)
        for model in (Episode, SetEpisode)
    )
    pairs = list(delivered.union(held))
    return {by: sorted({pair[at] for pair in pairs} - {""}) for at, by in enumerate(fields)}


def covered(offer: Offer, withdrawals: Sequence[ConsentWithdrawal] | None = None) -> Q:
    """Filters the offer's `Episode`s or `SetEpisode`s, by default for all that are in force.

    A copy shows the same people, whatever name it was delivered under.
    """
    withdrawals = in_force(offer) if withdrawals is None else withdrawals
    withdrawn = {(each.by, folded(each.name)) for each in withdrawals}
    direct = Q(pk__in=[])
    for by, known in names(offer).items():
        direct |= Q(**{f"{by}__in": [name for name in known if (by, folded(name)) in withdrawn]})
    listed: dict[int | None, list[str]] = defaultdict(list)
    for each in withdrawals:
        listed[each.delivery_id] += each.episodes
    for delivery, episodes in listed.items():
        direct |= Q(delivery=delivery, name__in=episodes) if delivery else Q()
    own = Episode.objects.filter(direct, delivery__offer=offer).order_by()
    copies = CopyPair.objects.filter(found__certain=True, cleared=False).order_by()
    alike = (
        Q(fingerprint__in=own.values("fingerprint"))
        | Q(fingerprint__in=copies.filter(original__in=own).values("episode__fingerprint"))
        | Q(fingerprint__in=copies.filter(episode__in=own).values("original__fingerprint"))
    )
    return direct | alike & ~Q(fingerprint="")


def episodes(withdrawal: ConsentWithdrawal) -> QuerySet[Episode]:
    offer = withdrawal.offer
    return Episode.objects.filter(covered(offer, [withdrawal]), delivery__offer=offer)


def held(
    offer: Offer, withdrawals: Sequence[ConsentWithdrawal] | None = None
) -> QuerySet[SetEpisode]:
    return SetEpisode.objects.filter(covered(offer, withdrawals), training_set__offer=offer)


def counted(sets: Iterable[TrainingSet], among: QuerySet[SetEpisode]) -> dict[int, int]:
    """By the key of each set: how many of these episodes it holds."""
    found = dict(among.order_by().values_list("training_set").annotate(Count("pk")))
    return {each.pk: found.get(each.pk, 0) for each in sets}


def holding(withdrawal: ConsentWithdrawal) -> list[tuple[TrainingSet, list[int]]]:
    """Each set that holds some of its episodes, or did until it was deleted, with their indexes."""
    indexes = defaultdict(list)
    for key, index in held(withdrawal.offer, [withdrawal]).values_list("training_set", "index"):
        indexes[key].append(index)
    sets = withdrawal.offer.training_sets.filter(pk__in=indexes).select_related("made_by")
    return [(each, indexes[each.pk]) for each in sets]


def runs(withdrawal: ConsentWithdrawal) -> QuerySet[TrainingRun]:
    """Those that trained on a delivery with some of its episodes, while it was not in force.

    Episodes that are rejected now count too, since a ruling may have come after the run.
    """
    deliveries = episodes(withdrawal).order_by().values("delivery")
    left_out = Q(started_at__gte=withdrawal.made_at)
    if withdrawal.lifted_at:
        left_out &= Q(finished_at__lte=withdrawal.lifted_at)
    trained = TrainingRun.objects.filter(
        Q(delivery__in=deliveries) | Q(earlier_lots__in=deliveries), content__isnull=False
    )
    found = TrainingRun.objects.filter(pk__in=trained.values("pk")).exclude(left_out)
    return found.select_related("delivery", "started_by").defer("log")


def affecting(run: TrainingRun) -> list[ConsentWithdrawal]:
    return [each for each in in_force(run.delivery.offer) if runs(each).filter(pk=run.pk).exists()]
