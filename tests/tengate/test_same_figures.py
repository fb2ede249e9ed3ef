"""After an upheld appeal, a replacement lot and an amendment, each page gives the same figures."""

import io

import openpyxl

from billing.services import budgets
from decisions.rules.further_orders import FurtherOrder
from decisions.services import further_orders
from pilots.services import lots
from procurement.models import Offer
from tests.billing import build as billing
from tests.decisions import build as decisions
from tests.pilots import build as pilots
from tests.pilots.test_appeals import appealed, ruled
from tests.procurement import vendors

TERMS = {
    "usable_hours": 400,
    "price": 40,
    "committed_yield": 85,
    "recollection_threshold": 15,
    "rate_card": billing.RATES,
    "appeal_days": None,
}


def delivered(cast):
    """Lot 1 has 100 raw hours: 68 usable, and 8.5 more on appeal. Lot 2 replaces the 10 owed."""
    offer = pilots.offer(cast)
    pilots.passed(cast, offer)
    decisions.sealed(cast, offer.purchase, [offer], terms=TERMS)
    offer = Offer.objects.get(pk=offer.pk)
    budgets.set_purchase_order(actor=cast.lead, offer=offer, pilot_fee=0)
    first = billing.accept(cast, pilots.lot(cast, offer, 136, 64, seconds=1800))
    billing.paid(cast.lead, billing.entered(cast.lead, offer))
    ruled(cast, first, appealed(cast, first, 17))
    more = FurtherOrder(usable_hours=100, reason="The policy is still improving")
    decisions.seal(further_orders.propose(actor=cast.lead, offer=offer, request=more))
    offer = Offer.objects.get(pk=offer.pk)
    second = pilots.lot(cast, offer, 10, 0)
    lots.mark_replacement(actor=cast.lead, lot=second)
    billing.accept(cast, second)
    return offer, first


def test_hours_yield_and_cost_agree(cast, web):
    offer, first = delivered(cast)
    lead, vendor = web(cast.lead), vendors.portal(cast, offer)
    root, record = f"/purchases/{offer.purchase_id}/", f"/portfolio/vendors/{offer.vendor_id}/"
    # Lot 1 is 90 × 40 + 100 × 5 + 76.5 × 9, and was paid at 4,312. Lot 2 is 400 + 50 + 90.
    lot, accepted, owed, share = "4,788.50", "5,328.50", "1,016.50", "78.6%"
    expected = {
        (lead, root): ["86.5 of 500.0", accepted, owed, share],
        (lead, "/purchases/"): ["86.5 of 500.0"],
        (lead, f"{root}lots/"): ["86.5 of 500", lot, accepted, "0.0 hours owed"],
        (lead, first.get_absolute_url()): ["76.50 are usable", "the yield is 76.5%", lot],
        (lead, f"{root}invoices/"): [accepted, owed, share],
        (lead, "/portfolio/"): ["87 of 500", accepted, owed, share],
        (lead, record): [accepted, owed, share],
        (vendor, vendor.root): ["86.5 of 500", "Not yet invoiced in full Lot 1, Lot 2"],
    }

    missing = [
        (path, figure)
        for (client, path), figures in expected.items()
        for text in [decisions.words(client.get(path))]
        for figure in figures
        if figure not in text
    ]

    assert missing == []
    report = vendor.get(f"{vendor.root}deliveries/lot/1/report/pdf/").getvalue()
    assert lot in pilots.pdf_text(report)
    assert str(billing.entered(cast.lead, offer).total) == owed.replace(",", "")
    book = openpyxl.load_workbook(io.BytesIO(lead.get(f"{root}invoices/sheet/").getvalue()))
    assert 5328.5 in [cell for row in book.worksheets[0].values for cell in row]


def test_a_lot_that_is_usable_in_full_owes_nothing(cast):
    offer = billing.contracted(cast, price_per="usable_hour")
    billing.accept(cast, pilots.lot(cast, offer, 3, 0, seconds=100))
    appealed_lot = billing.accept(cast, pilots.lot(cast, offer, 2, 1, seconds=100))
    ruled(cast, appealed_lot, appealed(cast, appealed_lot))

    assert billing.account(offer).order.owed_hours == 0


def test_terms_that_are_silent_on_appeals_are_not_shown_as_fixing_a_period(cast, web):
    purchase, [offer] = decisions.informal(cast)
    decisions.proposed(cast, purchase, [offer], terms={"appeal_days": None})

    page = decisions.words(web(cast.lead).get(f"/purchases/{purchase.pk}/decision/"))

    assert "Appeal period Not fixed in the terms. Appeals are taken for 14 days." in page
