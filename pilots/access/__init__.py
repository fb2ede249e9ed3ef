"""Who may read a delivery: whoever may read its offer."""

from django.db.models import QuerySet
from django.http import Http404

from core.models import User
from pilots.models import Batch, Delivery, Episode, LoaderTime
from procurement import access
from procurement.models import Contract, Offer, Purchase, Role

#: Who may add data and evidence. Plans, waivers and the acceptance of lots are for a lead.
HANDLERS = (Role.LEAD, Role.REVIEWER)


def deliveries(user: User, purchase: Purchase) -> QuerySet[Delivery]:
    offers = access.offers(user, purchase)
    if access.must_declare(user, purchase):
        offers = offers.filter(declarations__person=user)
    found = Delivery.objects.filter(offer__in=offers).defer("urdf")
    return found.select_related("offer__vendor", "offer__purchase", "contract")


def delivery(user: User, pk: int, *needed: Role) -> Delivery:
    rows = Delivery.objects.select_related("offer__vendor")
    found = access.owned(user, rows, pk, path="offer__purchase")
    _require(user, found.offer, *needed)
    return found


def lot(user: User, pk: int, *needed: Role) -> Delivery:
    found = delivery(user, pk, *needed)
    if not found.is_lot:
        raise Http404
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


def contracts(user: User, purchase: Purchase) -> QuerySet[Contract]:
    access.require(user, purchase)
    return Contract.objects.filter(offer__purchase=purchase).select_related("offer__vendor")


def may_handle(user: User, delivery: Delivery) -> bool:
    """Whether a page should offer this person the adding of data and evidence."""
    return delivery.is_open and bool(access.roles(user, delivery.purchase) & set(HANDLERS))


def may_lead(user: User, delivery: Delivery) -> bool:
    return delivery.is_open and access.is_lead(user, delivery.purchase)


def _require(user: User, offer: Offer, *needed: Role) -> None:
    access.require(user, offer.purchase, *needed)
    access.require_declared(user, offer)
