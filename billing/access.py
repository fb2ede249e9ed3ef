"""Who may read what. An outsider gets 404, and a member without the right 403."""

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.shortcuts import get_object_or_404

from billing.models import Invoice
from billing.selectors import accounts
from billing.selectors.accounts import Account
from core.models import StoredFile, User
from procurement import access
from procurement.models import Offer, Purchase, Role

#: Who enters, approves, queries and pays invoices, and sets the budget.
HANDLERS = (Role.LEAD, Role.FINANCE)


def purchase(user: User, pk: int, *needed: Role) -> Purchase:
    found = access.purchase(user, pk, *needed)
    _require_declared(user, found)
    return found


def account(user: User, offer_id: int, *needed: Role) -> Account:
    """Of a vendor that has a contract or a pilot."""
    offer = access.owned(user, Offer.objects.all(), offer_id, path="purchase")
    access.require(user, offer.purchase, *needed)
    _require_declared(user, offer.purchase)
    return for_vendor(offer)


def invoice(user: User, pk: int, *needed: Role) -> Invoice:
    found = access.owned(user, Invoice.objects.all(), pk, path="offer__purchase")
    access.require(user, found.offer.purchase, *needed)
    _require_declared(user, found.offer.purchase)
    return found


def file_of(invoice: Invoice) -> StoredFile:
    if invoice.file is None:
        raise Http404
    return invoice.file


def may_handle(user: User, purchase: Purchase) -> bool:
    return not access.roles(user, purchase).isdisjoint(HANDLERS)


def for_vendor(offer: Offer) -> Account:
    """Of an offer that came through the vendor's link."""
    found = accounts.of_offer(offer)
    if not accounts.may_bill(offer):
        raise Http404
    return found


def vendors_invoice(offer: Offer, pk: int) -> Invoice:
    return get_object_or_404(offer.invoices.all(), pk=pk)


def _require_declared(user: User, purchase: Purchase) -> None:
    """A pilot's fee is part of an offer, which a scorer reads only after declaring."""
    if purchase.is_open and access.must_declare(user, purchase):
        received = purchase.offers.filter(state=Offer.State.RECEIVED)
        if not may_handle(user, purchase) and received.exclude(declarations__person=user).exists():
            raise PermissionDenied("As a scorer, you first declare your interests, under Scoring.")
