"""Who may read a delivery: whoever may read its offer."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from core.models import User
from pilots.models import Batch, Delivery, Episode, LoaderTime
from procurement import access
from procurement.models import Contract, Offer, Purchase, Role

#: Who may add data and evidence. Plans, waivers and the acceptance of lots are for a lead.
HANDLERS = (Role.LEAD, Role.REVIEWER)


def deliveries(user: User, purchase: Purchase) -> QuerySet[Delivery]:
    found = Delivery.objects.filter(offer__in=_readable(user, purchase)).defer("urdf")
    return found.select_related("offer__vendor", "offer__purchase", "contract")


def delivery(user: User, pk: int, *needed: Role) -> Delivery:
    rows = Delivery.objects.select_related("offer__vendor", "contract")
    found = access.owned(user, rows, pk, path="offer__purchase")
    _require(user, found.offer, *needed)
    return found


def batch(user: User, pk: int, *needed: Role) -> Batch:
    found = access.owned(user, Batch.objects.all(), pk, path="delivery__offer__purchase")
    _require(user, found.delivery.offer, *needed)
    return found


def episode(user: User, pk: int, *needed: Role) -> Episode:
    rows = Episode.objects.select_related("batch")
    found = access.owned(user, rows, pk, path="delivery__offer__purchase")
    _require(user, found.delivery.offer, *needed)
    return found


def loader_time(user: User, pk: int, *needed: Role) -> LoaderTime:
    found = access.owned(user, LoaderTime.objects.all(), pk, path="delivery__offer__purchase")
    _require(user, found.delivery.offer, *needed)
    return found


def awarded_offers(user: User, purchase: Purchase) -> QuerySet[Offer]:
    awarded = Contract.objects.filter(offer__purchase=purchase).values("offer")
    return _readable(user, purchase).filter(pk__in=awarded)


def for_vendor(offer: Offer, kind: str, number: int) -> Delivery:
    """Of an offer that came through the vendor's link."""
    return get_object_or_404(offer.deliveries.all(), kind=kind, number=number)


def may_handle(user: User, delivery: Delivery) -> bool:
    """Whether a page should offer this person the adding of data and evidence."""
    return delivery.is_open and bool(access.roles(user, delivery.purchase) & set(HANDLERS))


def may_add_trials(user: User, delivery: Delivery) -> bool:
    """Teams train on a lot after they have accepted it, so it still takes trials."""
    is_cancelled = delivery.purchase.state == Purchase.State.CANCELLED
    if delivery.state == Delivery.State.ACCEPTED and not is_cancelled:
        return bool(access.roles(user, delivery.purchase) & set(HANDLERS))
    return may_handle(user, delivery)


def may_lead(user: User, delivery: Delivery) -> bool:
    return delivery.is_open and access.is_lead(user, delivery.purchase)


def _readable(user: User, purchase: Purchase) -> QuerySet[Offer]:
    """In any state: a vendor who has withdrawn keeps their history."""
    offers = access.offers(user, purchase)
    declares = access.must_declare(user, purchase)
    return offers.filter(declarations__person=user) if declares else offers


def _require(user: User, offer: Offer, *needed: Role) -> None:
    access.require(user, offer.purchase, *needed)
    access.require_declared(user, offer)
