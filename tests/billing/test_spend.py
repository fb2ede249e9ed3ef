"""Budget, committed, accepted, invoiced, paid, owed and forecast, wherever they show."""

import io
from decimal import Decimal as D

import openpyxl
from django.db import connection
from django.test.utils import CaptureQueriesContext

from billing.services import approval, budgets
from pilots.services import lots
from procurement.rules.rate_card import CostPlan
from procurement.services import cancellation, costs
from tests.billing import build
from tests.billing.build import entered, line
from tests.pilots import build as pilots
from tests.procurement import build as procurement

FIGURES = ("budget", "committed", "accepted", "invoiced", "paid", "owed", "forecast")


def figures(spending):
    return [spending[name] and D(spending[name]) for name in FIGURES]


def rows(response, tab):
    book = openpyxl.load_workbook(io.BytesIO(b"".join(response)))
    return list(book[tab].iter_rows(values_only=True))


def test_the_same_figures_show_on_the_purchase_the_portfolio_and_the_track_record(cast, api, web):
    offer = build.contracted(cast, usable_hours=170)
    budgets.set_purchase_order(actor=cast.lead, offer=offer, pilot_fee=D(0))
    lead, own = api(cast.lead), f"/api/v1/purchases/{offer.purchase_id}/invoices/"
    assert lead.put(f"{own}budget/", {"amount": "10600", "revision": 0}).status_code == 200
    assert lead.put(f"{own}budget/", {"amount": "1", "revision": 0}).status_code == 409
    # 170 usable hours at 85%: 200 × 40 + 200 × 5 + 170 × 9.
    assert (build.spending(offer).committed, build.spending(offer).is_overrun) == (10530, False)

    build.accepted(cast, offer, 17, 8)
    build.paid(cast.lead, entered(cast.lead, offer, number="=1+1"))
    build.accepted(cast, offer, 17, 8)
    entered(cast.lead, offer, line(offer.deliveries.last(), 800, "capture"))

    # At the delivered 68%, the same hours take 250 raw ones, and QA costs 250 more.
    expected = [10600, 10530, 2156, 1878, 1078, 1078, 10780]
    total = lead.get(f"{own}spend/").json()["total"]
    assert figures(total) == expected
    assert (total["over_budget"], total["over_committed"], total["owed_hours"]) == (
        "180",
        "250",
        "10",
    )
    assert lead.get("/api/v1/portfolio/").json()["spending"] == [total]
    assert lead.get("/api/v1/portfolio/spend/").json()["results"][0]["spending"] == total
    theirs = lead.get(f"/api/v1/portfolio/spend/totals/?vendor={offer.vendor_id}").json()
    assert figures(theirs["totals"][0]) == [None, *expected[1:]]

    pages = web(cast.viewer)
    for path, flag in {
        f"/purchases/{offer.purchase_id}/invoices/": "180.00 over budget",
        "/portfolio/": "180.00 over budget",
        f"/portfolio/vendors/{offer.vendor_id}/": "250.00 over committed",
    }.items():
        text = pages.get(path).text
        assert [each for each in (flag, "10,780.00", "1,878.00") if each not in text] == [], path

    sheet = f"/purchases/{offer.purchase_id}/invoices/sheet/"
    assert rows(pages.get(sheet), "Spend")[-1] == ("Whole purchase", "USD", *expected, 180, 250, 10)
    assert [row[2] for row in rows(pages.get(sheet), "Invoices")[1:]] == ["=1+1", "INV-2"]
    assert sum(row[-1] for row in rows(pages.get(sheet), "Accepted lots")[1:]) == 2156
    assert list(rows(pages.get("/portfolio/spend/sheet/"), "By purchase")[-1][2:9]) == expected
    assert "10,780.00" not in web(cast.outsider).get("/portfolio/spend/").text

    lots.end_contract(actor=cast.lead, offer=offer, reason="The yield keeps falling")
    ended = build.spending(offer)
    assert (ended.committed, ended.forecast, ended.over_budget) == (2106, 2156, 0)


def test_a_vendor_without_a_contract_bills_its_pilot_even_after_a_cancellation(cast, api):
    purchase = procurement.locked(cast)
    offer = procurement.cleared_offer(cast, purchase, "Arcline Robotics", pilot_price="2400")
    other = procurement.cleared_offer(cast, purchase, "Corvid Data")
    pilots.planned(cast, offer)
    accountant, fee = build.finance(purchase), 2400
    script = api(accountant)
    assert script.get(f"/api/v1/offers/{other.pk}/invoices/").status_code == 404
    assert script.get(f"/api/v1/portfolio/spend/?vendor={other.vendor_id}").status_code == 404
    assert "Corvid" not in script.get(f"/api/v1/purchases/{purchase.pk}/invoices/spend/").text

    cancellation.cancel(actor=cast.lead, purchase=purchase, reason="No budget")
    invoice = entered(accountant, offer, line(None, fee, "pilot_fee"))
    approval.approve(actor=accountant, invoice=invoice)

    found = build.spending(offer)
    assert (found.committed, found.accepted, found.owed, found.forecast) == (fee,) * 4


def test_another_currency_counts_at_the_cost_plans_rate_or_is_left_out(cast, web):
    offer = build.contracted(cast, usable_hours=17, currency="EUR")
    page = f"/purchases/{offer.purchase_id}/invoices/"
    assert build.spending(offer).committed == 0
    assert "Left out of the total" in web(cast.lead).get(page).text

    plan = CostPlan(exchange_rates=[{"currency": "EUR", "rate": "1.1", "on": "2026-01-05"}])
    costs.save_plan(actor=cast.lead, purchase=offer.purchase, plan=plan, revision=0)

    assert build.spending(offer).committed == D("1158.30")


def test_no_page_makes_more_queries_for_more_invoices(cast, api, web):
    offer = build.decided(build.contracted(cast))
    pages, script = web(cast.lead), api(cast.lead)

    def queries():
        build.accepted(cast, offer, 2, 0)
        approval.approve(actor=cast.lead, invoice=entered(cast.lead, offer, with_file=True))
        build.accepted(cast, offer, 2, 0)
        script.get("/api/v1/portfolio/")
        with CaptureQueriesContext(connection) as captured:
            for path in ("", "sheet/"):
                b"".join(pages.get(f"/purchases/{offer.purchase_id}/invoices/{path}"))
            pages.get(f"/offers/{offer.pk}/invoices/new/")
            pages.get(f"/invoices/{offer.invoices.first().pk}/")
            script.get(f"/api/v1/purchases/{offer.purchase_id}/invoices/")
        return len(captured)

    assert queries() == queries()
