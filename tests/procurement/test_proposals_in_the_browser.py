from decimal import Decimal

from playwright.sync_api import expect

from benchmarks.proposals import rates
from procurement.selectors import costs
from procurement.services import offers
from tests import looks
from tests.procurement import build, offer_steps

SHEET = (
    "Service | Unit | 0-499 h | 500+ h\nCapture | raw hour | $42 | $39.90\nMasks | hour | $20 | $20"
)


def attach(page, name, text):
    data = rates.written(text, name.split(".")[1])
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.get_by_label("The vendor's proposal").set_input_files(file)
    page.get_by_role("button", name="Attach and read").click()
    expect(page.get_by_role("heading", name="Suggested answers")).to_be_visible()


def test_a_lead_records_an_offer_from_a_pdf_and_a_price_sheet(browse, cast):
    offer = offers.add_vendor(actor=cast.lead, purchase=build.locked(cast), name="Arc")
    page = browse(cast.lead)
    page.goto(f"/purchases/{offer.purchase_id}/")
    offer_steps.open_offers(page)
    page.get_by_role("link", name="Enter answers from Arc").click()
    attach(page, "offer.pdf", rates.proposals("first")[0]["text"])
    expect(page.get_by_alt_text("Page 1 of offer.pdf")).to_have_js_property("naturalHeight", 1500)
    usable = page.locator("[name=answer-committed_yield]")
    expect(usable).to_have_value("")
    page.get_by_role("button", name="Accept Usable share").click()
    expect(usable).to_have_value("88")
    page.locator("[name=answer-rig_count]").fill("9")
    page.get_by_role("button", name="Accept all").click()
    expect(page.get_by_role("button", name="Replace Rigs")).to_be_visible()
    faults = looks.faults(page, "proposal")

    page.get_by_role("link", name="Attach another").click()
    attach(page, "prices.xlsx", SHEET)
    page.get_by_role("link", name="Map a price table").click()
    page.get_by_label("Row 3").select_option(label="Subtask segments")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("term").filter(has_text="Subtask segments")).to_be_visible()
    faults += looks.faults(page, "price-sheet")
    page.get_by_role("button", name="Suggest these prices").click()
    page.get_by_role("button", name="Accept all").click()
    page.get_by_role("button", name="Record the offer").click()
    expect(page.get_by_text("The offer from Arc is recorded.")).to_be_visible()
    faults += looks.faults(page, "unanswered")
    page.get_by_role("button", name="Ask the vendor for these").click()
    expect(page.get_by_text("Pass the link on yourself")).to_be_visible()

    offer.refresh_from_db()
    keys = ("committed_yield", "rig_count", "capture_rate", "subtask_rate", "payment_days")
    assert [offer.answers.values[key] for key in keys] == ["88", "9", "42", "20", "30"]
    assert [tier.discount for tier in costs.adjustment(offer).tiers] == [Decimal("0.05")]
    assert [str(item) for item in offer.evidence.all()] == ["offer.pdf", "prices.xlsx"]
    assert faults == []
