import socket
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core.errors import DomainError
from procurement import progress, tasks
from procurement.models import Purchase
from procurement.models.rfp import Clarification, Rfp, VendorLink
from procurement.rules.gates import Result
from procurement.selectors import offer_eligibility, offer_events
from procurement.services import cancellation, gates, offers
from tests.procurement import build, vendors
from tests.procurement.vendors import portal, submit

ODD = "<b>O'Neil & Søn</b>"


def in_days(days):
    return f"{timezone.now() + timedelta(days=days):%Y-%m-%dT%H:%M}"


def refusal(reply):
    assert reply.status_code == 400
    return reply.json()["error"]["message"]


def steps(purchase):
    stage = progress.offers.stage(Purchase.objects.get(pk=purchase.pk))
    return [step.text for step in stage.steps]


def test_each_vendor_is_mailed_their_own_link_and_reminded_once(
    cast, web, settings, mailoutbox, run_jobs, monkeypatch
):
    settings.MAIL_IS_SET_UP = True
    purchase = build.locked(cast)
    first, _ = vendors.issued(cast, purchase, ODD, "Tessera Data")
    urls = [link.url for link in VendorLink.objects.order_by("offer")]
    assert [(m.to, [url in m.body for url in urls]) for m in mailoutbox] == [
        (["sales1@example.com"], [True, False]),
        (["sales2@example.com"], [False, True]),
    ]
    assert mailoutbox[0].body.startswith(f"Hello {ODD},")
    assert "Tessera" not in mailoutbox[0].body

    receipt = submit(portal(cast, first)).context["submission"]
    tasks.remind_vendors()
    eve = Rfp.objects.get().deadline - timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: eve)
    tasks.remind_vendors()
    tasks.remind_vendors()
    run_jobs()
    assert [(m.to, m.subject) for m in mailoutbox[2:]] == [
        (["sales1@example.com"], "[Tengate] Your receipt: Tote picking"),
        (["sales2@example.com"], "[Tengate] Reminder: Tote picking"),
    ]
    assert str(receipt) in mailoutbox[2].body
    assert [m.reply_to for m in mailoutbox] == [[cast.lead.email]] * 4


def test_inviting_with_mail_down_tells_the_lead_and_gives_the_link(cast, web, settings):
    purchase = build.locked(cast)
    for name, email in ((ODD, "sales@example.com"), ("=1+1", "")):
        offers.add_vendor(actor=cast.lead, purchase=purchase, name=name, contact_email=email)
    issue, lead = f"/purchases/{purchase.pk}/rfp/issue/", web(cast.lead)
    assert "That has passed." in lead.post(issue, {"deadline": in_days(-1)}).text
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.MAIL_IS_SET_UP = True
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = deaf.getsockname()
        page = lead.post(issue, {"deadline": in_days(7)}, follow=True)
    assert [str(message) for message in page.context["messages"]] == [
        "The RFP is issued.",
        f"Not sent, because the mail server did not take it. Pass the link on yourself to {ODD}.",
        "Not sent, because the vendor has no email address. Pass the link on yourself to =1+1.",
    ]
    assert [link.url in page.text for link in VendorLink.objects.all()] == [True, True]
    assert "<b>" not in page.text
    assert steps(purchase) == [f"Give {ODD} their link", "Give =1+1 their link"]
    assert "/vendor/" not in web(cast.viewer).get(f"/purchases/{purchase.pk}/offers/").text


def test_the_opening_waits_for_the_deadline_and_the_criteria(cast, web, api):
    purchase = build.published(cast, approach="pilot_first")
    offer, silent = vendors.issued(cast, purchase, "Arcline Robotics", "Tessera Data")
    vendor, lead, rfp = portal(cast, offer), api(cast.lead), f"/api/v1/purchases/{purchase.pk}/rfp/"
    submit(vendor, final=True)
    assert refusal(lead.post(f"{rfp}opening/")).startswith("The offers stay sealed until")
    assert offer_events.blockers(purchase) == [
        "The offer of Arcline Robotics is still sealed",
        "Tessera Data may still answer the RFP",
    ]
    sooner = {"deadline": in_days(3), "reason": "Holidays"}
    assert refusal(lead.post(f"{rfp}extension/", sooner)).startswith("Choose a time after")
    later = sooner | {"deadline": in_days(200)}
    web(cast.lead).post(f"/purchases/{purchase.pk}/rfp/extend/", later)
    assert "Extended from" in vendor.get(vendor.root).text
    assert VendorLink.objects.get(offer=silent).expires_at > Rfp.objects.get().deadline

    vendors.pass_deadline(purchase)
    assert refusal(lead.post(f"{rfp}opening/")).startswith("Lock the criteria")
    build.criteria.lock(actor=cast.lead, purchase=purchase, required_gates=[1], rubric_hash="")
    assert steps(purchase) == ["Open the sealed offers"]
    assert lead.post(f"{rfp}opening/").json()["opened_by"] == cast.lead.pk
    assert refusal(lead.post(f"{rfp}extension/", later)).startswith("The offers were opened")
    assert [
        (e.action, e.content["data"].get("reason")) for e in offer_events.recorded_entries(purchase)
    ] == [
        ("rfp.issued", None),
        ("rfp.extended", "Holidays"),
        ("rfp.opened", None),
    ]
    assert (steps(purchase), offer_events.blockers(Purchase.objects.get())) == ([], [])


def test_vendors_decline_withdraw_come_back_and_come_late(cast, web, api):
    purchase = build.locked(cast)
    everybody = vendors.issued(cast, purchase, "Declines", "Withdraws", "Returns", "Late")
    declines, withdraws, returns, late = (portal(cast, offer) for offer in everybody)
    submit(withdraws)
    for vendor in (declines, withdraws, returns):
        vendor.post(f"{vendor.root}withdraw/", {"reason": "No rigs free"})
    submit(returns)
    lead, admit = web(cast.lead), f"/offers/{everybody[3].pk}/admit/"
    admission = {"until": in_days(1), "reason": "Their line was down"}
    assert "nobody is late" in lead.post(admit, admission).text
    vendors.pass_deadline(purchase)
    lead.post(admit, admission)
    submit(late)
    lead.post(f"/purchases/{purchase.pk}/rfp/open/")

    def states():
        rows = Purchase.objects.get().offers.all()
        return [(offer.state, offer.lateness, bool(offer.current)) for offer in rows]

    assert states() == [
        ("declined", "", False),
        ("withdrawn", "", False),
        ("received", "", True),
        ("received", "late", True),
    ]
    lead.post(f"/offers/{everybody[2].pk}/withdraw/", {"reason": "They rang"})
    assert states()[2] == ("withdrawn", "", True)
    for offer in everybody[1:3]:
        api(cast.lead).post(f"/api/v1/offers/{offer.pk}/reinstatement/", {"reason": "A slip"})
    assert states()[1:3] == [("awaited", "", False), ("received", "", True)]


def test_a_question_that_is_set_aside_stops_waiting_and_can_still_be_answered(cast, api, web):
    purchase = build.locked(cast)
    asker, other = (portal(cast, o) for o in vendors.issued(cast, purchase, "Arcline", "Corvid"))
    asker.post(f"{asker.root}questions/", {"question": "Who else is bidding?"})
    asked = Clarification.objects.get()

    web(cast.lead).post(f"/clarifications/{asked.pk}/aside/")

    assert "Answer the vendors' questions" not in steps(purchase)
    assert "Set aside by the buyer" in asker.get(f"{asker.root}questions/").text
    assert "bidding" not in other.get(f"{other.root}questions/").text
    lead, path = api(cast.lead), f"/api/v1/clarifications/{asked.pk}"
    answered = lead.post(f"{path}/answer/", {"wording": "How many bid?", "answer": "Several."})
    assert answered.json()["is_set_aside"] is False
    assert refusal(lead.post(f"{path}/aside/")) == "That question is already answered."


def test_an_answer_goes_to_every_vendor_and_may_name_none(
    cast, api, settings, run_jobs, mailoutbox
):
    purchase = build.locked(cast)
    names = ("Arcline", "Tessera Data, Inc.")
    asker, other = (portal(cast, o) for o in vendors.issued(cast, purchase, *names))
    settings.MAIL_IS_SET_UP = True
    for _ in range(2):
        asker.post(f"{asker.root}questions/", {"question": "May ARCLINE use a third camera?"})
    assert "camera" not in other.get(f"{other.root}questions/").text
    assert steps(purchase) == ["Answer the vendors' questions"]
    lead, asked = api(cast.lead), Clarification.objects.get()
    path, reply = f"/api/v1/clarifications/{asked.pk}/answer/", {"answer": "Yes."}
    named = lead.post(path, reply | {"wording": asked.question})
    assert refusal(named) == "Every vendor reads this, so take out “Arcline”."
    shortened = lead.post(path, {"wording": "A third camera?", "answer": "Tessera has one."})
    assert refusal(shortened) == "Every vendor reads this, so take out “Tessera”."
    lead.post(path, reply | {"wording": "Is a third camera allowed?"})
    run_jobs()
    assert [m.to[0] for m in mailoutbox] == [
        "lead@example.com",
        "sales1@example.com",
        "sales2@example.com",
    ]
    told = other.get(f"{other.root}questions/").text + mailoutbox[2].body
    assert (told.count("Is a third camera allowed?"), "arcline" in told.lower()) == (2, False)
    vendors.pass_deadline(purchase)
    assert (
        "only until the deadline" in other.post(f"{other.root}questions/", {"question": "?"}).text
    )


def test_a_vendor_answers_a_request_for_evidence_and_the_gate_is_judged_again(cast, web):
    purchase = build.locked(cast)
    offer, lead = build.offer(cast, purchase), web(cast.lead)
    gates.judge(actor=cast.lead, offer=offer, gate=7, result=Result.OUTSTANDING, note="Smells off")
    gates.add_evidence(
        actor=cast.lead, offer=offer, gate=7, upload=ContentFile(b"!", "counsel.txt")
    )
    ask = f"/offers/{offer.pk}/request-evidence/"
    assert lead.get(ask).context["form"]["gates"].value() == ["7"]
    page = lead.post(ask, {"gates": [7], "message": "Records for ten items."}, follow=True)
    assert "Gate 7: Records for ten items." in page.context["invitation"]

    vendor = portal(cast, offer)
    reply = f"{vendor.root}evidence/gate/7/"
    shown = vendor.get(f"{vendor.root}evidence/").text + vendor.get(reply).text
    assert [text in shown for text in ("ten items", "Smells", "counsel")] == [True, False, False]
    assert "Attach a file, or say why" in vendor.post(reply, {}).text
    for path in (f"{vendor.root}evidence/gate/8/", reply, reply):
        files = [ContentFile(b"1", "a.csv"), ContentFile(b"2", "b.csv")]
        vendor.post(path, {"uploads": files, "note": "Both sites."})
    assert [(e.gate, str(e)) for e in offer.evidence.filter(added_by=None)] == [
        (7, "a.csv"),
        (7, "b.csv"),
    ]
    assert "Both sites." in lead.get(f"/offers/{offer.pk}/gates/7/").text
    assert 7 in offer_eligibility.gate_verdict(Purchase.objects.get().offers.get()).held
    assert steps(purchase) == ["Judge the new evidence from Arcline Robotics on gate 7"]
    gates.judge(actor=cast.lead, offer=offer, gate=7, result=Result.PASS, revision=1)
    assert steps(purchase) == []


def test_the_page_of_offers_takes_as_many_queries_for_more_vendors(cast, web):
    lead, counts = web(cast.lead), []
    for names in ("AB", "CDEFG"):
        purchase = build.locked(cast)
        for offer in vendors.issued(cast, purchase, *names)[::3]:
            submit(portal(cast, offer))
        with CaptureQueriesContext(connection) as queries:
            lead.get(f"/purchases/{purchase.pk}/offers/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_purchase_whose_contract_runs_cannot_be_cancelled(cast):
    offer = build.offer(cast, build.locked(cast))
    offer.contracts.create(content={})
    with pytest.raises(DomainError, match="End the contract first"):
        cancellation.cancel(actor=cast.lead, purchase=offer.purchase, reason="Budget")


def test_a_lead_is_told_when_no_vendor_could_open_a_link(cast, web, settings):
    [offer] = vendors.issued(cast, build.locked(cast), "Arcline")
    path = f"/offers/{offer.pk}/link/"
    assert "work only on this computer" in web(cast.lead).get(path).text

    settings.SITE_URL = "https://tengate.example.com"

    assert "work only on this computer" not in web(cast.lead).get(path).text
