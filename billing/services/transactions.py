"""The first and the last step of every service that changes a vendor's invoices."""

from billing.access import HANDLERS
from billing.models import Invoice
from billing.selectors import accounts
from billing.selectors.accounts import Account
from core.models import User
from procurement import access
from procurement.models import Offer, Purchase
from procurement.services import links, transactions


def begin_as_buyer(actor: User, purchase: Purchase) -> None:
    """Unlike other changes, these go on in a cancelled purchase, which may still owe a fee."""
    transactions.lock(purchase)
    access.require_now(actor, purchase, *HANDLERS)


def begin(actor: User | None, offer: Offer) -> Account:
    """Lock, authorise, and read the vendor's account afresh.

    An actor of None is the vendor, who came in by `offer.link`.
    """
    if actor:
        begin_as_buyer(actor, offer.purchase)
    else:
        links.begin_as_vendor(offer, after_decision=True)
    return current(offer)


def current(offer: Offer) -> Account:
    return accounts.of_offer(offer.purchase.offers.all().filter(pk=offer.pk).get())


def log(actor: User | None, invoice: Invoice, action: str, summary: str, **data: object) -> None:
    offer = invoice.offer
    data |= {"offer": offer.pk, "invoice": invoice.pk}
    transactions.log(actor or str(offer), offer.purchase, f"invoice.{action}", summary, **data)
