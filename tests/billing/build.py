"""Contracts, accepted lots and invoices, built through the services."""

from django.core.files.base import ContentFile
from django.utils import timezone

from billing.rules.invoices import NewInvoice
from billing.selectors import accounts, spend
from billing.services import approval, entry
from core.models import User
from pilots.services import lots
from procurement.models import Offer, Purchase, Role
from tests.pilots import build as pilots

RATES = {"qa_rate": 5, "language_rate": 9}


def contracted(cast, offer=None, **terms):
    """By default the worked example's terms: capture at 40, t = 15%, QA at 5 and labels at 9."""
    offer = offer or pilots.offer(cast)
    pilots.planned(cast, offer)
    pilots.contract(offer, **{"rate_card": RATES} | terms)
    return offer


def decided(offer):
    Purchase.objects.filter(pk=offer.purchase_id).update(state="decided", closed_at=timezone.now())
    offer.purchase.refresh_from_db()
    return offer


def finance(purchase):
    person, _ = User.objects.get_or_create(name="Accounts", email="accounts@example.com")
    purchase.memberships.create(person=person, role=Role.FINANCE)
    return person


def accepted(cast, offer, usable=17, rejected=3):
    """By default 20 raw hours, all payable: 800 + 100 + 153 = 1,053."""
    return accept(cast, pilots.lot(cast, offer, usable, rejected))


def accept(cast, lot):
    return lots.decide(actor=cast.lead, lot=lot, accept=True, reason="Needed now")


def account(offer):
    return accounts.of_offer(Offer.objects.get(pk=offer.pk))


def matched(invoice):
    return account(invoice.offer).matched(invoice)


def spending(offer):
    return spend.of_purchase(Purchase.objects.get(pk=offer.purchase_id)).total


def line(lot, amount, kind="lot", **more):
    return {"lot": lot and lot.pk, "kind": kind, "amount": str(amount), **more}


def entered(actor, offer, *lines, with_file=False, **fields):
    """Without lines, it bills every accepted lot."""
    found = account(offer)
    lines = lines or [each._asdict() for each in found.unbilled if each.lot]
    usual = {"number": f"INV-{len(found.invoices) + 1}", "date": timezone.localdate()}
    upload = ContentFile(b"%PDF-1.7", name="invoice.pdf") if with_file else None
    new = NewInvoice.parse(usual | {"lines": lines} | fields)
    return entry.enter(actor=actor, offer=offer, entry=new, upload=upload)


def paid(actor, invoice, reason=""):
    approval.approve(actor=actor, invoice=invoice, reason=reason)
    return approval.pay(actor=actor, invoice=invoice)
