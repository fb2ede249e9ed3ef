"""Whoever holds a gate asks for its evidence, and judges it again when its grounds change."""

import pytest
from django.core.exceptions import PermissionDenied

from core.errors import DomainError
from procurement.models import Offer
from procurement.rules.gates import Result
from procurement.rules.questions import Answers
from procurement.selectors import offer_eligibility, rfp_status
from procurement.services import evidence_requests, gates, links, offers, submissions
from tengate.dashboard import summaries
from tests.procurement import build, vendors
from tests.procurement.reading import words


@pytest.fixture
def offer(cast):
    """It has passed every gate. The viewer is counsel, and holds gates 7 and 8."""
    offer = build.cleared_offer(cast, build.locked(cast))
    offers.set_contact(actor=cast.lead, offer=offer, contact_name="", contact_email="a@example.com")
    for gate in (7, 8):
        gates.assign(actor=cast.lead, purchase=offer.purchase, gate=gate, person=cast.viewer)
        gates.judge(actor=cast.viewer, offer=offer, gate=gate, result=Result.PASS, revision=1)
    return offer


def stale(offer):
    return offer_eligibility.stale_gates(Offer.objects.get(pk=offer.pk))


def revise(cast, offer, **values):
    offer.refresh_from_db()
    answers = Answers(currency="USD", values=offer.answers.values | values)
    number = offer.current.number
    offers.enter_answers(
        actor=cast.lead, offer=offer, answers=answers, replaces=number, reason="Call"
    )


@pytest.mark.parametrize(("offset", "expected"), [("40", [2, 3]), ("6", [])])
def test_an_answer_changed_on_reconfirming_makes_its_gates_stale(
    cast, web, offer, offset, expected
):
    vendors.portal(cast, offer)
    build.amended(cast, offer.purchase)
    gates.reconfirm(actor=cast.lead, offer=offer)
    answers = Answers(currency="USD", values={"sync_error": offset})
    submissions.reconfirm(offer=offer, answers=answers, spec_version=2)

    assert stale(offer) == expected
    page = words(web(cast.lead).get(f"/offers/{offer.pk}/gates/2/"))
    assert ("The answer on “Synchronisation” changed after this judgement." in page) == bool(
        expected
    )


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({"consent_records": "In a general policy only"}, [7, 8]),
        ({"delivery_format": ["HDF5"]}, [9]),
        ({"capture_rate": "35"}, []),
    ],
)
def test_a_revision_makes_stale_the_gates_that_its_answers_feed(cast, offer, changed, expected):
    revise(cast, offer, **changed)
    revise(cast, offer, qa_rate="4")
    assert stale(offer) == expected
    assert bool(offer_eligibility.eligibility(offer).stale) == bool(expected)


def test_saying_that_results_stand_covers_only_ones_own_and_keeps_their_author(cast, web, offer):
    revise(cast, offer, consent_records="In a general policy only", delivery_format=["HDF5"])
    lead = web(cast.lead)
    assert "Gates 7 and 8 are out of date, and wait for Viewer." in words(
        lead.get(f"/offers/{offer.pk}/gates/")
    )
    lead.post(f"/offers/{offer.pk}/gates/reconfirm/")
    assert stale(offer) == [7, 8]

    gates.assign(actor=cast.lead, purchase=offer.purchase, gate=8, person=None)
    lead.post(f"/offers/{offer.pk}/gates/reconfirm/")
    assert stale(offer) == [7]
    page = words(lead.get(f"/offers/{offer.pk}/gates/8/"))
    assert "By Viewer" in page
    assert "Reconfirmed by Lead" in page
    web(cast.viewer).post(f"/offers/{offer.pk}/gates/reconfirm/")
    assert stale(offer) == []


def test_counsel_asks_for_evidence_and_gets_the_reply(
    cast, web, offer, settings, mailoutbox, run_jobs
):
    settings.MAIL_IS_SET_UP = True
    counsel, path = web(cast.viewer), f"/offers/{offer.pk}/request-evidence/"
    counsel.post(
        f"/offers/{offer.pk}/gates/8/", {"result": "outstanding", "note": "None", "revision": 2}
    )
    assert f"{path}?gate=8" in counsel.get(f"/offers/{offer.pk}/gates/8/").text
    assert path not in counsel.get(f"/offers/{offer.pk}/gates/2/").text
    assert [n for n, _ in counsel.get(path).context["form"].fields["gates"].choices] == [7, 8]
    with pytest.raises(PermissionDenied):
        evidence_requests.request(actor=cast.viewer, offer=offer, gates=[2, 8], message="More")

    page = counsel.post(path, {"gates": [8], "message": "Consent forms"}, follow=True)
    assert page.status_code == 200
    assert "Gate 8: Consent forms" in mailoutbox[-1].body
    evidence_requests.reply(offer=Offer.objects.get(), gate=8, note="Attached", uploads=[])
    run_jobs()

    assert [m.to for m in mailoutbox if "has answered" in m.subject] == [[cast.viewer.email]]
    step = "Judge the new evidence from Arcline Robotics on gate 8"
    assert step in [row.text for row in summaries.waiting(cast.viewer)]
    assert step not in [row.text for row in summaries.waiting(cast.lead)]
    revise(cast, offer, consent_records="In a general policy only")
    gates.reconfirm(actor=cast.viewer, offer=offer)
    assert [item.gate for item in rfp_status.unjudged_replies(offer)] == [8]


def test_counsel_neither_reads_nor_revives_the_vendors_link(cast, web, api, offer):
    path, body = f"/api/v1/offers/{offer.pk}/evidence-requests/", {"gates": [7], "message": "More"}
    reply = api(cast.viewer).post(path, body, format="json")
    assert (reply.status_code, reply.json()["url"]) == (201, "")
    assert "Pass the request for evidence on to Arcline Robotics" in web(cast.lead).get("/").text
    assert "/vendor" in api(cast.lead).post(path, body, format="json").json()["url"]

    links.revoke(actor=cast.lead, offer=offer)
    with pytest.raises(DomainError, match="Ask a lead"):
        evidence_requests.request(actor=cast.viewer, offer=offer, **body)


def test_an_offers_gates_say_which_are_left_for_the_reader(cast, web):
    purchase = build.locked(cast)
    offer = build.offer(cast, purchase)
    gates.assign(actor=cast.lead, purchase=purchase, gate=8, person=cast.reviewer)

    page = web(cast.reviewer).get(f"/offers/{offer.pk}/gates/")

    assert "Left for you to judge: gate 8." in page.text
