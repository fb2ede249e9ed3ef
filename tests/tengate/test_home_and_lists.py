"""Home, Purchases, Portfolio and a purchase's overview each do one job."""

from datetime import timedelta

import time_machine
from django.utils import timezone

from decisions.services import proposals
from procurement.models import Purchase
from procurement.services import cancellation, offers, team
from tengate.dashboard import summaries
from tests.billing import build as billing
from tests.decisions import build as decisions
from tests.pilots import build as pilots
from tests.procurement import build
from tests.scorecards import build as scoring


def words(client, path):
    return decisions.words(client.get(path))


def steps(person):
    return [step.text for step in summaries.waiting(person)]


def test_home_puts_a_failed_lot_before_the_steps_of_a_newer_purchase(cast, web):
    offer = billing.decided(billing.contracted(cast))
    pilots.lot(cast, offer, 10, 10)
    build.started(cast, title="Newer purchase")

    page = words(web(cast.lead), "/")

    order = [
        "Urgent Accept or send back lot 1 from Arcline Robotics, which failed",
        "Next steps Write and publish the spec Newer purchase",
    ]
    assert page.index(order[0]) < page.index(order[1])
    idle = words(web(cast.viewer), "/")
    assert "Nothing is waiting for you" in idle
    assert "Newer purchase" not in idle


def test_a_purchase_is_found_by_title_vendor_or_state(cast, web):
    cloth, _ = decisions.informal(cast, "Corvid Data", title="Cloth folding")
    dropped = build.started(cast, title="Cable routing")
    cancellation.cancel(actor=cast.lead, purchase=dropped, reason="No budget")
    finance = billing.finance(cloth)

    def found(person, query):
        listed = web(person).get(f"/purchases/?{query}").context["overviews"]
        return [each.purchase.title for each in listed]

    assert found(cast.lead, "") == ["Cable routing", "Cloth folding"]
    assert found(cast.lead, "search=corvid") == ["Cloth folding"]
    assert found(cast.lead, "search=cable") == found(cast.lead, "show=finished") == [dropped.title]
    assert found(cast.lead, "show=running") == ["Cloth folding"]
    assert found(cast.lead, "show=running&search=cable") == []
    assert (found(finance, "search=cloth"), found(finance, "search=corvid")) == ([cloth.title], [])


def test_the_portfolio_flags_a_late_award_and_lists_no_steps(cast, web):
    offer = pilots.offer(cast)
    pilots.passed(cast, offer)
    end = timezone.localdate() + timedelta(days=200)
    decisions.sealed(cast, offer.purchase, [offer], terms={"end_date": end})
    build.started(cast, title="Only a draft")

    with time_machine.travel(timezone.now() + timedelta(days=201)):
        page = words(web(cast.lead), "/portfolio/")

    assert "Delivery: late" in page
    assert "Only a draft" not in page


def test_the_overview_shows_the_vendors_results_once_a_scorer_has_declared(cast, web):
    purchase = scoring.locked(cast)
    build.offer(cast, purchase)
    offers.add_vendor(actor=cast.lead, purchase=purchase, name="Corvid Data")
    scorer, path = web(cast.scorer1), purchase.get_absolute_url()

    before = words(scorer, path)
    scoring.declare(cast.scorer1, purchase)

    assert "Arcline Robotics Received Corvid Data Waiting" in before
    assert "your role: scorer" in before
    assert "88.0%" not in before
    assert "88.0%" in words(scorer, path)
    assert "Next step for you Declare any conflict of interest" in before
    assert "Next steps for the team" in before


def test_the_overview_links_the_offers_that_its_reader_can_open(cast, web):
    purchase = scoring.locked(cast)
    received = build.offer(cast, purchase)
    awaited = offers.add_vendor(actor=cast.lead, purchase=purchase, name="Corvid Data")

    def linked(person):
        page = web(person).get(purchase.get_absolute_url()).text
        return [each for each in (received, awaited) if f'"{each.get_absolute_url()}"' in page]

    assert (linked(cast.viewer), linked(cast.scorer1)) == ([received], [])


def test_finance_reaches_the_spend_from_the_top_bar(cast, web):
    finance = billing.finance(build.started(cast))

    assert "Home Purchases Spend" in words(web(finance), "/")
    assert "Home Purchases Portfolio Check" in words(web(cast.lead), "/")


def test_a_scorer_declares_before_they_are_asked_to_score(cast):
    purchase = scoring.locked(cast)
    scoring.start_round(cast, purchase, [build.offer(cast, purchase)])
    assert steps(cast.scorer1) == ["Score the offers"]

    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.viewer, roles=["scorer"])

    assert steps(cast.viewer) == ["Declare any conflict of interest"]


def test_a_round_waits_for_a_second_scorer(cast):
    purchase = scoring.locked(cast)
    build.cleared_offer(cast, purchase)
    assert "Start a blind round for Arcline Robotics" in steps(cast.lead)

    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.scorer2, roles=[])

    assert "Add a second scorer to the team" in steps(cast.lead)
    assert "Start a blind round for Arcline Robotics" not in steps(cast.lead)


def test_a_proposal_waits_for_an_approver_and_for_the_licences(cast):
    purchase, [offer] = decisions.informal(cast)
    decision = decisions.proposed(cast, purchase, [offer])
    proposals.withdraw(actor=cast.lead, decision=decision, reason="Too early")
    assert steps(cast.lead) == ["Propose the decision"]

    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.approver, roles=[])
    assert steps(cast.lead) == ["Add an approver to the team"]

    Purchase.objects.update(tops_up_open_data=True)
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.approver, roles=["approver"])
    assert steps(cast.lead) == ["Review the licences of the open datasets"]
