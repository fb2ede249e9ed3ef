"""The overview after the award: its page, its PDF, the API and the delivery stage."""

import io
from datetime import timedelta
from decimal import Decimal as D

import pytest
import time_machine
from django.utils import timezone
from pypdf import PdfReader

from billing.services import budgets
from core.services import sheet_files
from pilots.rules import lateness, tables, trials
from pilots.rules import lots as lot_rules
from pilots.services import annexes, evidence, lots
from procurement.models import Purchase
from procurement.rules.terms import Terms
from tengate.dashboard import summaries
from tests.billing import build as billing
from tests.decisions import build as decisions
from tests.pilots import build as pilots
from tests.procurement import build as procurement
from tests.tengate.test_summaries import count_queries


def days(number):
    return timezone.localdate() + timedelta(days=number)


def later(number):
    return time_machine.travel(timezone.now() + timedelta(days=number))


def sent_back(cast, offer):
    lot = pilots.lot(cast, offer, 10, 10)
    return lots.decide(actor=cast.lead, lot=lot, accept=False, reason="Half is out of sync")


def tried(cast, lot, candidate, baseline):
    file = pilots.trials_sheet(candidate, baseline)
    results = trials.from_table(sheet_files.read(file, tables.TRIALS))
    evidence.add_trials(actor=cast.lead, delivery=lot, trials=results, file=file)


def read(api, person, offer):
    return api(person).get(f"/api/v1/purchases/{offer.purchase_id}/overview/").json()


def delivery_stage(offer):
    return summaries.current(Purchase.objects.get(pk=offer.purchase_id)).delivery


def pdf_of(client, offer):
    content = client.get(f"/purchases/{offer.purchase_id}/overview/pdf/").getvalue()
    assert len(PdfReader(io.BytesIO(content)).pages) == 1
    return " ".join(pilots.pdf_text(content).split())


@pytest.mark.parametrize(
    ("end", "accepted", "today", "ended", "expected"),
    [
        (70, {7: 10}, 7, False, ("on_time", "On time", 0)),
        (70, {7: 10}, 8, False, ("late", "10 days late", 10)),
        (70, {7: 10}, 14, False, ("late", "10 weeks late", 70)),
        (70, {7: 50}, 77, False, ("overdue", "12 weeks late", 84)),
        (70, {7: 1}, 70, False, ("late", "Over 2 years late", 6930)),
        (70, {}, 6, False, ("unknown", "Too early to tell", 0)),
        (70, {}, 7, False, ("stalled", "Behind", 0)),
        (70, {}, 71, False, ("overdue", "1 day overdue", 1)),
        (70, {70: 100}, 200, True, ("complete", "Complete", 0)),
        (70, {91: 100}, 200, False, ("complete", "Finished 3 weeks late", 21)),
        (70, {7: 10}, 200, True, ("ended", "Ended early", 0)),
        (None, {7: 10}, 200, False, ("unknown", "No end date", 0)),
    ],
)
def test_lateness(end, accepted, today, ended, expected):
    terms = Terms(
        usable_hours=100, weekly_hours=10, price=1, currency="USD", end_date=end and days(end)
    )
    arrivals = [(days(day), D(hours)) for day, hours in accepted.items()]
    forecast = lot_rules.forecast(terms, days(0), arrivals, days(today))

    found = lateness.judge(
        terms, forecast, since=days(0), ended=days(8) if ended else None, today=days(today)
    )

    assert (found.standing, found.headline, found.days_late) == expected


def test_a_late_order_with_a_failed_lot_and_an_overrun_says_so_everywhere(cast, web, api):
    offer = billing.decided(billing.contracted(cast, usable_hours=170, end_date=days(21)))
    budgets.set_purchase_order(actor=cast.lead, offer=offer, pilot_fee=D(0))
    budgets.set_budget(actor=cast.lead, purchase=offer.purchase, amount=D(10_600), revision=0)
    tried(cast, billing.accepted(cast, offer, 17, 8), 33, 30)
    sent_back(cast, offer)

    with later(7):
        viewer = web(cast.viewer)
        page = decisions.words(viewer.get(offer.purchase.get_absolute_url()))
        printed, answer = pdf_of(viewer, offer), read(api, cast.viewer, offer)
        listed = decisions.words(viewer.get("/purchases/"))
        side_bar = decisions.words(viewer.get(f"/purchases/{offer.purchase_id}/team/"))

    for text in (page.replace("\N{NO-BREAK SPACE}", " "), printed):
        for fact in (
            "17.0 of 170.0",
            "7 weeks late",
            "The pace is 17.0 hours per week, and needs to be 76.5.",
            "USD 180 over budget",
            "The budget is USD 10,600.",
            "Lot 2 was sent back.",
            "Lot 1 failed, and was accepted.",
            "60.0%",
            "Below the committed 85.0%",
            "Sent back 20.0 10.0 50.0%",
            "Failed · accepted 25.0 17.0 68.0%",
            "Open lot 3 for Arcline Robotics",
            "5 hours are owed in recollection.",
            "No clear effect: 60% → 66%, 50 trials each",
        ):
            assert fact in text
        assert text.count("At this pace, complete on") == 1
    assert page.index("Usable hours accepted") < page.index("Next step") < page.index("Latest lots")
    summary = "17.0 of 170.0 hours accepted · 7 weeks late · 1 lot sent back · forecast over budget"
    assert f"{summary} Delivery: late" in listed
    assert "Delivery late" in side_bar
    order = answer["order"]
    assert (order["lateness"]["days_late"], order["spend"]["over_budget"]) == (49, "180")
    assert [each["kind"] for each in order["concerns"]][:3] == ["lateness", "overrun", "lot"]
    assert answer["effect"]["verdict"] == "no_clear_effect"


def test_a_tiny_first_lot_gives_no_date_and_its_page_says_that_it_was_accepted(cast, web):
    offer = billing.decided(billing.contracted(cast, usable_hours=1000, end_date=days(70)))
    lot, lead = billing.accepted(cast, offer, 1, 1), web(cast.lead)

    def page(path):
        return decisions.words(lead.get(path))

    assert "At this pace, it will take over 10 years." in page(offer.purchase.get_absolute_url())
    assert "Completion at this pace Years away" in page(f"/purchases/{offer.purchase_id}/lots/")
    assert "This lot did not pass, but was accepted." in page(lot.get_absolute_url())


def test_a_stored_summary_follows_the_date(cast):
    offer = billing.decided(billing.contracted(cast, usable_hours=34, end_date=days(14)))
    billing.accepted(cast, offer)

    def stored():
        [overview] = summaries.as_overviews(summaries.Purchases(cast.viewer).all())
        return overview.delivery.summary.partition(" · ")[2], overview.delivery.alert

    assert stored() == ("on time", "")
    with later(8):
        assert delivery_stage(offer).alert == "Late"
        assert stored() == ("2 days late", "Late")
    with later(9):
        assert stored() == ("4 days late", "Late")


def test_the_stage_runs_from_the_award_to_the_last_payment(cast, web, api):
    offer = pilots.offer(cast)
    root = f"/api/v1/purchases/{offer.purchase_id}"

    def stage():
        found = delivery_stage(offer)
        return found.state, found.alert, [step.text for step in found.steps]

    assert stage() == ("later", "", [])
    assert "No vendor is awarded yet" in api(cast.lead).get(f"{root}/overview/").text
    assert "Export as PDF" not in web(cast.lead).get(offer.purchase.get_absolute_url()).text

    billing.decided(billing.contracted(cast, offer, usable_hours=17))
    first = ["Send the contract annex to Arcline Robotics", "Open lot 1 for Arcline Robotics"]
    assert stage() == ("active", "", first)
    annexes.send(actor=cast.lead, offer=offer)
    stages = api(cast.lead).get(f"{root}/stages/").json()["results"]
    assert [each["stage"] for each in stages[-2:]] == ["decision", "delivery"]
    assert stages[-2]["steps"] == stages[-1]["steps"] != []
    for name in ("decision", "delivery"):
        assert api(cast.lead).get(f"/api/v1/me/steps/?stage={name}").json()["count"] == 1

    sent_back(cast, offer)
    assert stage() == ("active", "Lot failed", ["Open lot 2 for Arcline Robotics"])
    billing.accepted(cast, offer)
    invoice = billing.entered(cast.lead, offer)
    assert stage() == ("active", "", [f"Approve {invoice.in_words}"])
    billing.paid(cast.lead, invoice)
    assert stage() == ("done", "", [])
    assert "Delivered" in web(cast.lead).get("/purchases/").text
    assert "Tote picking" not in web(cast.lead).get("/").text


def test_an_order_that_ended_short_is_not_called_delivered(cast, web):
    offer = billing.decided(billing.contracted(cast, end_date=days(900)))
    billing.accepted(cast, offer)
    lots.end_contract(actor=cast.lead, offer=offer, reason="Their rigs were sold")

    page = decisions.words(web(cast.viewer).get(offer.purchase.get_absolute_url()))

    assert "17.0 of 1,000.0" in page
    assert "Delivery: ended early" in page
    assert "On time" not in page


def test_a_split_with_long_names_shows_its_worst_and_fits_one_page(cast, web, api):
    purchase = procurement.locked(cast, title="Wide " * 39 + "<b>")
    offers = [
        procurement.cleared_offer(cast, purchase, f"{number} " + "W" * 60 + " Robotics" * 6)
        for number in range(7)
    ]
    loser = procurement.cleared_offer(cast, purchase, "Corvid Data")
    pilots.passed(cast, loser)
    for offer in offers:
        billing.contracted(
            cast, offer, usable_hours=17 if offer == offers[0] else 170, end_date=days(21)
        )
    billing.accepted(cast, offers[0], 34, 0)
    for offer in offers[1:]:
        sent_back(cast, offer)
    lot = billing.accepted(cast, offers[3], 17, 8)
    billing.decided(offers[0])
    assert read(api, cast.viewer, offers[0])["effect"] is None
    tried(cast, lot, 10, 40)

    order = read(api, cast.viewer, offers[0])["order"]
    printed = pdf_of(web(cast.viewer), offers[0])

    assert (order["ordered_hours"], order["accepted_hours"]) == ("1037", "51")
    assert order["hours_to_come"] == "1003"
    assert order["lateness_vendor"] == str(offers[3])
    assert "policy" in [each["kind"] for each in order["concerns"]]
    for fact in ("6 weeks late", "Hurts: 80% → 20%", "<b>", "more, which the totals include"):
        assert fact in printed


def test_the_overview_makes_as_many_queries_for_three_lots_as_for_one(cast, web):
    offer = billing.decided(billing.contracted(cast))
    billing.accepted(cast, offer)
    lead, path = web(cast.lead), offer.purchase.get_absolute_url()
    summaries.waiting(cast.lead)
    for_one = count_queries(lead, path)
    billing.accepted(cast, offer)
    sent_back(cast, offer)
    summaries.waiting(cast.lead)

    assert count_queries(lead, path) == for_one


def test_a_lot_of_minutes_does_not_read_as_no_hours(cast, web):
    offer = billing.decided(billing.contracted(cast))
    pilots.lot(cast, offer, 3, 1, seconds=30)

    page = decisions.words(web(cast.lead).get(offer.purchase.get_absolute_url()))

    assert "2.0 min 1.5 min 75.0%" in page
