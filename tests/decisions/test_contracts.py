"""A contract through reopening, superseding and ending."""

from datetime import timedelta
from decimal import Decimal as D
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from core.errors import DomainError
from decisions.exports import keys
from decisions.models import Decision
from decisions.rules.award import Award
from decisions.selectors import decision_content, vendor_history
from decisions.services import debriefs, proposals
from pilots.selectors import orders
from pilots.services import lots
from procurement.models import Contract, Offer, Purchase
from procurement.rules.questions import Answers
from procurement.services import offers as offer_services
from procurement.services import participation
from tests.decisions import build, pdfs
from tests.decisions.build import form_values, words
from tests.pilots import build as pilots
from tests.procurement import build as procurement
from tests.procurement import vendors

pytestmark = pytest.mark.usefixtures("short_records")
TWO = ("Arcline Robotics", "Corvid Data")


def reopen(cast, purchase):
    proposals.reopen(actor=cast.lead, purchase=purchase, reason="A figure is wrong")


def propose_url(purchase, *offers):
    ticked = "&".join(f"offer={each.pk}" for each in offers)
    return f"/purchases/{purchase.pk}/decision/propose/?{ticked}"


def submit(client, purchase, offers, changes=()):
    url = propose_url(purchase, *offers)
    return client.post(url, form_values(client.get(url)) | {"reason": "Right"} | dict(changes))


def waiting():
    return Decision.objects.get(state="proposed")


def history(offer):
    return [(row.state, row.terms.price) for row in Contract.objects.filter(offer=offer)]


def verified_page_one(record):
    pdf = build.read(record.file)
    assert pdfs.verify_here(pdf, keys.certificate_path()) == pdfs.GOOD
    return pdfs.pages(pdf)[0]


def revise(cast, offer, **values):
    offer = Offer.objects.get(pk=offer.pk)
    answers = Answers(currency="USD", values=procurement.ANSWERS | values)
    offer_services.enter_answers(
        actor=cast.lead, offer=offer, answers=answers, replaces=offer.current.number, reason="Cut"
    )


def test_an_ended_contract_stays_ended_until_a_record_says_that_it_restarts(cast, web, api):
    purchase, (kept, ended) = build.informal(cast, *TWO)
    first, lead = build.sealed(cast, purchase, [kept, ended]), web(cast.lead)
    lots.end_contract(actor=cast.lead, offer=ended, reason="Too slow")
    reopen(cast, purchase)

    assert "otherwise stays ended" in lead.get(propose_url(purchase, kept, ended)).text
    submit(lead, purchase, [kept, ended], {f"{kept.pk}-price": "38"})
    second = build.seal(waiting())

    assert (history(kept), history(ended)) == ([("amended", 40), ("running", 38)], [("ended", 40)])
    assert second.decision.order.usable_hours == 500
    page = verified_page_one(second)
    assert "Corvid Data Ended, and not counted above" in page
    assert "and stays ended." in page
    listed = api(cast.viewer).get(f"/api/v1/purchases/{purchase.pk}/contracts/?offer={kept.pk}")
    assert [(row["state"], row["record"]) for row in listed.json()["results"]] == [
        ("amended", first.decision.reference),
        ("running", second.decision.reference),
    ]

    reopen(cast, purchase)
    made = build.proposal(purchase, [kept])
    wrong = made.model_copy(
        update={"awards": [Award(offer=kept.pk, terms=made.awards[0].terms, restarts=True)]}
    )
    with pytest.raises(DomainError, match="Only a contract that has ended can be restarted"):
        proposals.propose(actor=cast.lead, purchase=purchase, proposal=wrong)
    submit(lead, purchase, [kept, ended], {f"restart-{ended.pk}": "on"})
    assert "This restarts the contract with Corvid Data" in waiting().content.risks[0]
    # One that is ended while the proposal waits stays ended too, and the signers are told.
    lots.end_contract(actor=cast.lead, offer=kept, reason="They closed down")
    page = verified_page_one(build.seal(waiting()))

    assert "ended the contract with Arcline Robotics." in page
    assert history(ended) == [("ended", 40), ("running", 40)]
    assert history(kept) == [("amended", 40), ("ended", 38)]


def test_accepted_hours_and_their_cost_stay_when_another_vendor_takes_over(cast, web, api):
    purchase, (first, second) = build.informal(cast, *TWO)
    award = build.sealed(cast, purchase, [first]).decision.order.awards[0]
    build.accepted_lot(cast, first, 18, 2)
    cost = award.cost.total * 180 / 1000
    reopen(cast, purchase)

    submit(web(cast.lead), purchase, [second])
    record = build.seal(waiting())

    content = record.decision.content
    assert content.order.usable_hours == 820
    assert not [risk for risk in content.risks if "The spec needs" in risk]
    assert "This ends the contract with Arcline Robotics." in content.risks
    for table in (
        content.requirements,
        web(cast.lead).get(record.decision.get_absolute_url()).context["requirements"],
    ):
        (row,) = [row for row in table.rows if row.requirement.key == "usable_hours"]
        assert [t.contract.meets for t in row.traces if t.offer == second.pk] == [True]
    earlier = f"Accepted earlier from Arcline Robotics: 180.0 usable hours, for USD {cost:,.2f}"
    assert earlier in verified_page_one(record).replace("\xa0", " ")
    dealing, _ = vendor_history.dealings(Purchase.objects.all())
    assert (dealing.outcome, dealing.lots_accepted) == ("Contract ended", 1)
    assert dealing.outlay == ("USD", cost, 180, 180)
    (spend,) = api(cast.viewer).get("/api/v1/portfolio/").json()["spend"]
    assert (D(spend["accepted_hours"]), D(spend["ordered_hours"])) == (180, 1000)
    assert round(D(spend["committed"]), 2) == round(cost + content.order.total, 2)


@pytest.mark.parametrize("lots_before", [0, 1])
def test_lots_go_on_while_a_purchase_is_reopened(cast, lots_before):
    purchase, (offer,) = build.informal(cast)
    build.sealed(cast, purchase, [offer])
    for _ in range(lots_before):
        build.accepted_lot(cast, offer)
    reopen(cast, purchase)
    withdrawn = build.proposed(cast, purchase, [offer], terms={"price": "38"})
    build.accepted_lot(cast, offer, 7, 3)
    assert decision_content.change_since(withdrawn) == ""
    if not lots_before:
        # As version 0.1.0 stored it.
        withdrawn.evidence_hash = ""
        assert decision_content.change_since(withdrawn) == ""
    proposals.withdraw(actor=cast.lead, decision=withdrawn, reason="It was right after all")
    proposals.keep_record(actor=cast.lead, purchase=purchase)

    reopen(cast, purchase)
    decision = build.proposed(cast, purchase, [offer], terms={"price": "38"})
    lot = build.accepted_lot(cast, offer, 5, 5)
    verified_page_one(build.seal(decision))
    assert (lot.contract.terms.price, history(offer)[-1]) == (40, ("running", 38))

    reopen(cast, purchase)
    decision = build.proposed(cast, purchase, [offer])
    revise(cast, offer, capture_rate="30")
    assert "an offer" in decision_content.change_since(decision)


def test_a_new_price_does_not_restart_the_weekly_rate_but_a_new_schedule_does(cast):
    purchase, (offer,) = build.informal(cast)
    terms = {"weekly_hours": "100", "end_date": None}
    build.sealed(cast, purchase, [offer], terms=terms)
    Contract.objects.update(starts_at=timezone.now() - timedelta(weeks=3))
    build.accepted_lot(cast, offer)

    def pace_after(**changes):
        reopen(cast, purchase)
        build.sealed(cast, purchase, [offer], terms=terms | changes)
        lot = build.accepted_lot(cast, offer)
        return next(term.grounds for term in lot.terms if term.key == "weekly")

    assert (
        pace_after(price="38")
        == "180.0 hours with the accepted lots; 300.0 were due after 3 weeks."
    )
    assert pace_after(weekly_hours="50").startswith("90.0 hours with the accepted lots; none fall")


def test_a_vendor_under_contract_cannot_withdraw(cast, web):
    purchase, (winner, loser) = build.informal(cast, *TWO)
    theirs, others = vendors.portal(cast, winner), vendors.portal(cast, loser)
    build.sealed(cast, purchase, [winner])
    reopen(cast, purchase)

    assert "withdraw/" in others.get(others.root).text
    assert "withdraw/" not in theirs.get(theirs.root).text
    assert "withdraw/" not in web(cast.lead).get(winner.get_absolute_url()).text
    refused = theirs.post(f"{theirs.root}withdraw/", {"reason": "We are busy"})
    assert "has a running contract" in refused.text
    with pytest.raises(DomainError, match="has a running contract"):
        participation.withdraw(actor=cast.lead, offer=winner, reason="They asked")
    assert Offer.objects.get(pk=winner.pk).is_received


def test_the_letter_that_is_shown_is_the_one_that_is_sent(cast, web, api):
    purchase, (first, second) = build.informal(cast, *TWO)
    build.sealed(cast, purchase, [first])
    debriefs.release(actor=cast.lead, offer=first, message="Congratulations!")
    lead, url = web(cast.lead), f"/offers/{first.pk}/debrief/"
    left_open = form_values(lead.get(url))
    reopen(cast, purchase)
    build.sealed(cast, purchase, [second])

    refused = lead.post(url, left_open)
    assert "A new record was sealed since you read this letter." in refused.text
    assert (refused.context["letter"].outcome, first.debriefs.count()) == ("not_awarded", 1)
    assert api(cast.lead).get(f"/api/v1{url}").json()["outdated"] is True
    assert web(cast.viewer).get(url).context["letter"].outcome == "awarded"

    page = lead.get(url)
    lead.post(url, form_values(page))

    sent = first.debriefs.last().letter
    assert (sent, sent.outcome, sent.message) == (page.context["letter"], "not_awarded", "")


def test_a_schedule_that_cannot_be_met_is_a_warning_and_then_a_risk(cast, web, api):
    purchase, (offer,) = build.informal(cast)
    lead, end = web(cast.lead), timezone.localdate() + timedelta(weeks=7)
    terms = {"usable_hours": "750", "weekly_hours": "75", "end_date": end.isoformat()}
    typed = {f"{offer.pk}-{name}": value for name, value in terms.items()}

    warned = submit(lead, purchase, [offer], typed)

    (warning,) = warned.context["warnings"]
    assert "750 hours at 75 a week take 10 weeks" in warning
    assert warning.endswith("is 7 weeks away.")
    assert (warning in words(warned), purchase.decisions.count()) == (True, 0)
    submit(lead, purchase, [offer], typed | {"warned": warning})
    assert waiting().content.risks[0] == warning
    proposals.withdraw(actor=cast.lead, decision=waiting(), reason="To try the API")
    body = build.proposal(purchase, [offer], terms=terms).to_json()
    reply = api(cast.lead).post(f"/api/v1/purchases/{purchase.pk}/decisions/", body, format="json")
    assert reply.json()["warnings"] == [warning]
    assert warning in verified_page_one(build.seal(waiting()))


def test_a_format_list_is_tidied_and_one_signed_with_gaps_still_opens_a_lot(cast):
    purchase, (offer, other) = build.informal(cast, *TWO)
    record = build.sealed(cast, purchase, [offer], terms={"delivery_format": "LeRobot, , HDF5,"})
    pilots.contract(other, delivery_format="LeRobot, , HDF5")

    assert record.decision.order.awards[0].terms.delivery_format == "LeRobot, HDF5"
    assert not [risk for risk in record.decision.content.risks if "contracted as" in risk]
    for each in Offer.objects.all():
        plan = lots.open_lot(actor=cast.lead, offer=each).plan
        assert list(plan.requirement("delivery_format").options) == ["LeRobot", "HDF5"]


def test_an_ended_contract_has_no_forecast(cast, web):
    purchase, (offer,) = build.informal(cast)
    build.sealed(cast, purchase, [offer], terms={"usable_hours": "750"})
    build.accepted_lot(cast, offer, 18, 2)
    lead, url = web(cast.lead), f"/purchases/{purchase.pk}/lots/"
    assert "Meets the end date" in words(lead.get(url))

    lots.end_contract(actor=cast.lead, offer=offer, reason="The project is over")

    forecast = orders.offer_order(Offer.objects.get(pk=offer.pk)).forecast
    assert (forecast.accepted_hours, forecast.finishes_on, forecast.holds) == (180, None, None)
    page = words(lead.get(url))
    assert [each for each in ("Meets the end date", "at this pace", "Due by") if each in page] == []


def test_a_refused_or_reopened_split_keeps_its_vendors(cast, web):
    purchase, offers = build.informal(cast, *TWO, "Gantry Works")

    def ticked():
        page = web(cast.lead).get(f"/purchases/{purchase.pk}/decision/")
        return sorted(each.offer.id for each in page.context["ticked"])

    build.sign(
        cast.approver, build.proposed(cast, purchase, offers[1:]), signed=False, comment="No"
    )
    assert ticked() == [each.pk for each in offers[1:]]
    build.sealed(cast, purchase, offers[::2])
    reopen(cast, purchase)
    assert ticked() == [each.pk for each in offers[::2]]


def test_a_revised_price_reaches_the_terms_and_what_was_agreed_stays(cast, web, api):
    purchase, (offer,) = build.informal(cast)
    lead, url = web(cast.lead), propose_url(purchase, offer)
    submit(lead, purchase, [offer], {f"{offer.pk}-price": "39", f"{offer.pk}-label_accuracy": "99"})
    build.sign(cast.approver, waiting(), signed=False, comment="Too dear")
    assert form_values(lead.get(url))[f"{offer.pk}-price"] == "39"
    revise(cast, offer, capture_rate="36")
    submit(lead, purchase, [offer])
    build.seal(waiting())
    reopen(cast, purchase)

    revise(cast, offer, capture_rate="33", qa_rate="4")
    readiness = api(cast.lead).get(f"/api/v1/purchases/{purchase.pk}/decision-readiness/").json()
    submit(lead, purchase, [offer])

    terms = waiting().order.awards[0].terms
    assert history(offer) == [("running", 36)]
    assert (terms.price, terms.rate_card.qa_rate, terms.label_accuracy) == (33, 4, 99)
    assert readiness["offers"][0]["starting_terms"] == terms.to_json()


def test_contracts_from_before_versions_are_linked_to_their_records(cast):
    purchase, (amended, dropped, ended) = build.informal(cast, *TWO, "Gantry Works")
    build.sealed(cast, purchase, [amended, dropped, ended])
    lots.end_contract(actor=cast.lead, offer=ended, reason="Superseded by record TG-0001-2")
    reopen(cast, purchase)
    build.sealed(cast, purchase, [amended])
    rows = Contract.objects.values_list("record", "replaced")
    before = list(rows.all())
    Contract.objects.update(record="", replaced="")

    import_module("decisions.migrations.0002_link_contracts").link(apps, None)

    assert list(rows.all()) == before
    states = [row.state for row in Contract.objects.all()]
    assert states == ["amended", "superseded", "ended", "running"]
