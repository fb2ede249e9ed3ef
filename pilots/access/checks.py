"""A dataset check is its owner's alone. An administrator gets 404 like anybody else."""

from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404

from core.models import User
from pilots.access import HANDLERS
from pilots.models import CheckedEpisode, DatasetCheck, Delivery
from procurement import access
from procurement.access import specs
from procurement.models import Offer, Purchase, Role, SpecVersion


def checks(user: User) -> QuerySet[DatasetCheck]:
    return user.dataset_checks.select_related("job")


def check(user: User, pk: int) -> DatasetCheck:
    return get_object_or_404(checks(user), pk=pk)


def episode(user: User, check_id: int, index: int) -> CheckedEpisode:
    return get_object_or_404(check(user, check_id).episodes.all(), index=index)


def spec_versions(user: User) -> QuerySet[SpecVersion]:
    """The one in force of each purchase, the newest first."""
    later = SpecVersion.objects.filter(purchase=OuterRef("purchase"), number__gt=OuterRef("number"))
    return specs.versions(user).exclude(Exists(later)).prefetch_related(None).defer("content")


def open_deliveries(user: User, most: int) -> list[Delivery]:
    """Among the `most` newest, those to which the person may add data."""
    found = Delivery.objects.filter(offer__in=_offers(user, *HANDLERS), state=Delivery.State.OPEN)
    rows = Delivery.objects.filter(pk__in=_newest(found, most))
    rows = rows.select_related("offer__vendor", "offer__purchase").defer("urdf", "report")
    return [each for each in rows if each.is_open and not each.self_reported]


def offers_without_sample(user: User, most: int) -> QuerySet[Offer]:
    """The `most` newest for which the person may open a first sample."""
    found = _offers(user, Role.LEAD).filter(purchase__state=Purchase.State.OPEN)
    found = found.exclude(deliveries__kind=Delivery.Kind.SAMPLE)
    return Offer.objects.filter(pk__in=_newest(found, most)).select_related("vendor", "purchase")


def _newest(rows: QuerySet[Delivery] | QuerySet[Offer], most: int) -> list[int]:
    """Keys alone, since SQLite would read and sort every whole row first."""
    return list(rows.order_by("-pk").values_list("pk", flat=True)[:most])


def _offers(user: User, *roles: Role) -> QuerySet[Offer]:
    held = access.memberships(user).filter(role__in=roles).values("purchase")
    return access.offers_in_reach(user).filter(purchase__in=held)
