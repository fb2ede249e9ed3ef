"""What lots cost under the whole rate card, and how replacements clear the hours owed."""

from decimal import Decimal as D

import pytest

from core import canonical
from core.errors import DomainError
from pilots.rules import lots as rules
from pilots.selectors import orders
from pilots.services import lots
from procurement.rules import cost
from procurement.rules.contract_rates import RateCard
from procurement.rules.quote import AnnotationPass, Assumptions, Charge, Quote
from procurement.rules.terms import Terms
from tests.pilots import build
from tests.pilots.test_lots import awarded

RATES = {"qa_rate": 5, "language_rate": 9}


def terms(**changes):
    agreed = {"usable_hours": 1000, "price": 40, "currency": "USD", "recollection_threshold": 15}
    return Terms.parse(agreed | changes)


def contracted(cast, **agreed):
    """Its lots need no human review, since its pilot's plan has none."""
    offer = build.offer(cast)
    build.planned(cast, offer)
    return awarded(cast, offer, **agreed)


def accepted(cast, offer, usable, rejected):
    lot = build.lot(cast, offer, usable, rejected)
    return lots.decide(actor=cast.lead, lot=lot, accept=True, reason="Needed now")


def test_the_worked_example_and_its_replacement(cast, api, web):
    offer, lead = contracted(cast, rate_card=RATES), api(cast.lead)
    opening = f"/api/v1/offers/{offer.pk}/lots/"

    def order():
        return lead.get(f"/api/v1/purchases/{offer.purchase_id}/orders/").json()["results"][0]

    accepted(cast, offer, 92, 8)
    assert "none to replace" in lead.post(opening, {"is_replacement": True}).text
    accepted(cast, offer, 68, 32)

    accounts = [line["account"] for line in order()["lots"]]
    by_charge = zip(*(account["lines"] for account in accounts), strict=True)
    assert [(a["key"], D(a["amount"]) + D(b["amount"])) for a, b in by_charge] == [
        ("capture", 7200),
        ("qa", 1000),
        ("language", 1440),
    ]
    assert [(each["amount"], each["total"]) for each in accounts] == [
        ("4000", "5328"),
        ("3200", "4312"),
    ]
    assert (order()["totals"], D(order()["owed_hours"])) == ({"USD": "9640.00"}, 20)

    pages = web(cast.lead)
    assert "Open a replacement lot" in pages.get(f"/purchases/{offer.purchase_id}/lots/").text
    pages.post(f"/offers/{offer.pk}/lots/open/", {"replacement": ""})
    lot = build.reported(cast, offer.deliveries.last(), 20, 0, seconds=3600, first=9000)
    assert D(order()["owed_hours"]) == 20, "It clears nothing until it is accepted."
    lots.decide(actor=cast.lead, lot=lot, accept=True, reason="The replacement")

    found = order()
    assert (D(found["payable_hours"]), D(found["owed_hours"])) == (200, 0)
    assert [D(line["cleared_hours"]) for line in found["lots"]] == [0, 0, 20]
    assert "It cleared 20.00" in pages.get(lot.get_absolute_url()).text


def test_a_replacement_clears_no_more_than_it_makes_good_or_than_was_owed(cast, api, web):
    offer = contracted(cast)
    first = accepted(cast, offer, 17, 23)

    def mark(lot, is_replacement=True):
        url = f"/api/v1/deliveries/{lot.pk}/replacement/"
        return api(cast.lead).put(url, {"is_replacement": is_replacement})

    def owed():
        return round(orders.offer_order(offer).owed_hours, 2)

    assert (owed(), mark(first).status_code) == (20, 400), "A lot cannot replace its own hours."
    poor = accepted(cast, offer, 5, 5)
    assert (D(mark(poor).json()["cleared_hours"]), owed()) == (10, D("14.12"))
    large = accepted(cast, offer, 30, 0)
    assert owed() == D("14.12")
    web(cast.lead).post(f"/deliveries/{large.pk}/replacement/", {"replacement": ""})
    assert owed() == 0
    accepted(cast, offer, 0, 4)
    assert owed() == 4, "Its spare hours do not clear a later debt."
    assert (mark(large, False).status_code, owed()) == (200, D("18.12"))

    returned = lots.decide(
        actor=cast.lead, lot=build.lot(cast, offer, 2, 0), accept=False, reason="Desync"
    )
    with pytest.raises(DomainError, match="Only an open or an accepted lot"):
        lots.mark_replacement(actor=cast.lead, lot=returned)


def test_hours_that_an_appeal_adds_are_paid_and_no_longer_owed(cast):
    offer = contracted(cast, rate_card=RATES)
    lot = accepted(cast, offer, 17, 23)

    lot.adjustments.create(usable_hours=17, reason="Upheld", made_by=cast.lead)

    account = orders.account(lot)
    assert (account.payable_hours, account.owed_hours, account.total) == (40, 0, 1600 + 200 + 306)


def test_line_roundings_add_up_to_the_total():
    rates = {"qa_rate": "0.005", "language_rate": "0.005", "storage_share": "0.0125"}

    account = rules.account(D(1), D(1), terms(price="40.005", rate_card=rates))

    assert [str(line.amount) for line in account.lines] == ["40.01", "0.01", "0.01", "0.01"]
    assert (account.total, account.amount) == (D("40.04"), D("40.005"))


@pytest.mark.parametrize("price_per", ["raw_hour", "usable_hour"])
def test_a_lot_costs_what_the_offer_was_costed_at(price_per):
    quote = Quote(
        vendor="Arcline Robotics",
        unit=price_per,
        rate=40,
        usable_yield=D("0.8"),
        recollect_above=D("0.15"),
        qa_rate=5,
        passes=[
            AnnotationPass(name="Language labels", rate=10),
            AnnotationPass(name="Masks and contact", rate=20, share=D("0.25")),
        ],
        storage_share=D("0.04"),
        egress_per_tb=90,
        fees=[Charge(name="One-off fees", amount=500)],
    )
    card, costed = RateCard.offered_in(quote), cost.all_in(quote, Assumptions())

    account = rules.account(D(1250), D(1000), terms(price_per=price_per, rate_card=card))

    assert card.applied_to(quote) == quote
    assert {line.name: line.amount for line in account.lines} == {
        line.name: cost.cents(line.total) for line in costed.lines if line.key != "fee"
    }


def test_terms_without_a_rate_card_keep_their_hash_and_charge_for_capture_alone():
    assert "rate_card" not in canonical.dumps(terms())
    assert [line.key for line in rules.account(D(10), D(9), terms()).lines] == ["capture"]
