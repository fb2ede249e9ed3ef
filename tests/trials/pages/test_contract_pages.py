"""Ordering more, superseding a split and buying again, by clicking, with each page looked at."""

from datetime import timedelta

from django.core.files.base import ContentFile
from django.utils import timezone
from playwright.sync_api import expect

from decisions.exports import keys
from decisions.models import Decision
from pilots.services import lots
from procurement.models import Purchase
from procurement.rules.questions import Answers
from procurement.services import gates, offers, specs
from scorecards import access as scorecards
from scorecards.services import rubrics
from tests import looks
from tests.cast import PASSWORD
from tests.conftest import run_queued_jobs
from tests.decisions import build, steps
from tests.procurement import build as procurement


def test_the_pages_of_a_contract(browse, cast):
    keys.ensure()
    purchase = procurement.locked(cast)
    kept, ended = (procurement.cleared_offer(cast, purchase, n) for n in ("Arcline", "Corvid Data"))
    gates.add_evidence(actor=cast.lead, offer=kept, gate=8, upload=ContentFile(b"x", "consent.pdf"))
    build.sealed(cast, purchase, [kept, ended], pilot_justification="Both are known to us.")
    for offer, usable, accept in ((kept, 18, True), (kept, 11, False), (ended, 16, True)):
        build.accepted_lot(cast, offer, usable, 20 - usable, accept=accept)
    lots.end_contract(actor=cast.lead, offer=ended, reason="Their rigs were sold.")
    lead, approver, found = browse(cast.lead), browse(cast.approver), []

    def look(page, name):
        found.extend(looks.faults(page, f"contract-{name}"))
        page.set_viewport_size(looks.SCREENS["wide-light"][0])

    lead.goto(f"/purchases/{purchase.pk}/lots/")
    look(lead, "lots")
    lead.get_by_role("link", name="Order more").click()
    lead.get_by_label("Usable hours to add").fill("250")
    lead.get_by_label("New end date").fill(str(timezone.localdate() + timedelta(weeks=3)))
    lead.get_by_label("Why").fill("The policy is still improving with each lot.")
    lead.get_by_role("button", name="Send for signature").click()
    expect(lead.get_by_text("Check the schedule")).to_be_visible()
    look(lead, "order-more")
    lead.get_by_role("button", name="Send for signature").click()
    expect(lead.get_by_text("The order was sent for signature")).to_be_visible()
    look(lead, "further-order")

    approver.goto("/")
    approver.get_by_role("link", name="Sign or refuse the further order").click()
    approver.get_by_role("link", name="Sign or refuse").click()
    approver.get_by_label("Your password").fill(PASSWORD)
    look(approver, "sign")
    approver.get_by_role("button", name="Sign the order").click()
    expect(approver.get_by_text("You signed")).to_be_visible()
    run_queued_jobs()
    expect(approver.get_by_role("link", name="Download the record")).to_be_visible()

    steps.open_decision(lead)
    look(lead, "decision")
    lead.get_by_role("link", name="Supersede the record").click()
    lead.get_by_label("Reason").fill("Arcline cut its price.")
    lead.get_by_role("button", name="Reopen the purchase").click()
    lead.get_by_role("button", name="Continue to the terms").click()
    lead.get_by_label("Capture price").first.fill("38")
    lead.get_by_role("button", name="Send for signature").click()
    expect(lead.get_by_text("Check the schedule")).to_be_visible()
    expect(lead.get_by_label("Restart the contract")).not_to_be_checked()
    look(lead, "propose")
    lead.get_by_role("button", name="Send for signature").click()
    expect(lead.get_by_text("The proposal was sent for signature")).to_be_visible()
    build.seal(Decision.objects.get(state="proposed"))

    lead.goto(purchase.get_absolute_url())
    lead.get_by_role("link", name="Buy again").click()
    lead.get_by_label("Title").fill("Tote picking, phase 3")
    look(lead, "repeat")
    lead.get_by_role("button", name="Start the purchase").click()
    expect(lead.get_by_text("The purchase is started")).to_be_visible()
    again = Purchase.objects.get(title="Tote picking, phase 3")
    specs.publish(actor=cast.lead, purchase=again, revision=1)
    rubrics.lock(actor=cast.lead, purchase=again, revision=scorecards.draft(again).revision)
    offer, answers = again.offers.first(), Answers(currency="USD", values=procurement.ANSWERS)
    offers.enter_answers(actor=cast.lead, offer=offer, answers=answers)
    lead.goto(f"/offers/{offer.pk}/gates/")
    lead.get_by_role("link", name="See the earlier results").click()
    lead.get_by_label("Reconfirm gate 8").check()
    look(lead, "earlier-gates")
    lead.get_by_role("button", name="Reconfirm the ticked results").click()
    expect(lead.get_by_text("Reconfirmed gate 8.")).to_be_visible()

    assert found == []
