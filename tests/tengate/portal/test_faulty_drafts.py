"""What a vendor withholds stays with them, and a fault in their draft is named."""

from playwright.sync_api import expect

from procurement.models import Offer
from procurement.services import links
from tests import looks
from tests.procurement import build, vendors
from tests.tengate.portal.test_evidence import drafting
from tests.tengate.portal.test_in_browser import arrive, follow, press


def test_nothing_under_will_not_state_reaches_the_buyer(cast):
    offer, vendor = drafting(cast)
    vendors.attach(vendor, "sheet", "datasheet.pdf", b"1")
    form = vendors.typed(sync_error="6,5", sync_method="Our own trick")
    ticked = {"withheld-sync": "on", "withheld-sheet": "on"}
    page = vendor.post(f"{vendor.root}offer/", form | ticked, follow=True)
    assert "Our own trick" not in page.text
    assert "Our own trick" in vendor.get(f"{vendor.root}offer/").text
    vendor.post(f"{vendor.root}offer/submit/", {"seen": vendors.hidden(page, "seen")})
    vendors.opened(cast, offer.purchase)

    answers = Offer.objects.get().answers
    assert answers.withheld == ["sync", "sheet"]
    assert answers.values.keys() == build.ANSWERS.keys() - {"sync_error", "sync_method"}
    assert not offer.evidence.exists()


def test_will_not_state_also_holds_when_reconfirming(cast):
    offer = build.offer(cast, build.locked(cast))
    vendor = vendors.portal(cast, offer)
    build.amended(cast, offer.purchase)
    form = {"spec_version": 2, "answer-sync_error": "40", "withheld-sync": "on"}
    vendor.post(f"{vendor.root}offer/reconfirm/", form)
    answers = Offer.objects.get().answers
    assert (answers.withheld, answers.number("sync_error")) == (["sync"], None)


def test_a_fault_in_a_draft_is_named_and_back_from_the_check_page_works(browse, cast):
    [offer] = vendors.issued(cast, build.locked(cast), "Arcline Robotics")
    page = browse(None)
    arrive(page, links.grant(actor=cast.lead, offer=offer).get_absolute_url())
    follow(page, "Your offer")
    rate = page.get_by_label("Capture, standard tasks")
    rate.fill("42,50")
    page.locator("[name=answer-sync_error]").fill("6")
    page.locator("[name=withheld-sync]").check()
    follow(page, "Evidence")
    follow(page, "Check your offer")
    refusal = "Question 11, Capture, standard tasks: Use digits and a point"
    expect(page.get_by_role("alert")).to_contain_text(refusal)
    expect(page.locator("#question-sync [data-if-withheld]")).to_be_visible()
    assert looks.faults(page, "faulty-draft") == []
    with page.expect_event("load"):
        press(page, "Check your offer")
    expect(page.get_by_role("alert")).to_contain_text(refusal)

    rate.fill("42.50")
    press(page, "Check your offer")
    expect(page.get_by_role("heading", name="Check your offer")).to_be_visible()
    page.go_back(wait_until="commit")

    expect(rate).to_have_value("42.50")
    expect(page.get_by_role("alert")).to_have_count(0)
