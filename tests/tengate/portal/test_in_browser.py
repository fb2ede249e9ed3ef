from pathlib import Path

from playwright.sync_api import expect

from procurement.models import Offer
from procurement.selectors import offer_events
from tests.procurement import build, offer_steps
from tests.procurement.vendors import PASSPHRASE, filled_workbook

ODD = "<b>O'Neil & Søn</b>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def arrive(page, link):
    page.goto(link)
    page.get_by_label("Passphrase").fill(PASSPHRASE)
    page.get_by_label("Type it again").fill(PASSPHRASE)
    press(page, "Set the passphrase")


def submit_as_final(page):
    page.get_by_label("This offer is final").check()
    page.get_by_role("button", name="Submit the offer").dblclick()
    expect(page.get_by_text("Your offer is submitted.")).to_be_visible()


def issue_the_rfp(browse, lead):
    for name in ("Arcline Robotics", ODD, "=1+1"):
        offer_steps.add_vendor(lead, name)
    follow(lead, "Prepare the RFP")
    press(lead, "Issue the RFP")
    first, second = browse(None), browse(None, timezone_id="Asia/Tokyo")
    arrive(first, lead.get_by_label("Link for Arcline Robotics").input_value())
    arrive(second, lead.get_by_label(f"Link for {ODD}").input_value())
    expect(second.get_by_text("Where you are:")).to_contain_text("02:00 GMT+9")
    return first, second


def ask_and_answer_a_question(lead, first, second):
    follow(first, "Questions")
    first.get_by_label("Your question").fill("May Arcline Robotics use a third camera?")
    press(first, "Ask")
    lead.reload()
    follow(lead, "1 waiting for an answer")
    follow(lead, "Answer")
    lead.get_by_label("as every vendor will read it").fill("Is a third camera allowed?")
    lead.get_by_label("Answer", exact=True).fill("Yes, if it is calibrated.")
    press(lead, "Publish to every vendor")
    follow(second, "Questions")
    expect(second.get_by_text("Yes, if it is calibrated.")).to_be_visible()
    assert "Arcline" not in second.content()


def submit_with_evidence(first):
    follow(first, "Your offer")
    offer_steps.fill_answers(first, build.ANSWERS)
    follow(first, "Evidence")  # Leaving the page saves the draft.
    first.get_by_label("What it is for").select_option("2")
    probe = {"name": "probe.txt", "mimeType": "text/plain", "buffer": b"30 fps"}
    first.get_by_label("Files").set_input_files(probe)
    press(first, "Attach")
    follow(first, "Check your offer")
    submit_as_final(first)


def submit_after_an_error(second):
    follow(second, "Your offer")
    second.get_by_label("Currency of the prices").fill("JPY")
    offer_steps.fill_answers(second, {"capture_rate": "5000", "committed_yield": "140"})
    for box in second.get_by_label("Will not state").all():
        box.set_checked(box.get_attribute("name") not in ("withheld-yield", "withheld-rates"))
    press(second, "Check your offer")
    expect(second.get_by_role("alert")).to_contain_text("Give a percentage from 0 to 100.")
    offer_steps.fill_answers(second, {"committed_yield": "80"})
    expect(second.locator("[data-save-state]")).to_have_text("Saved")
    follow(second, "Your offer")
    press(second, "Check your offer")
    submit_as_final(second)


def import_a_workbook(tmp_path, lead):
    offer_steps.open_offers(lead)
    with lead.expect_download() as download:
        follow(lead, "Download a blank workbook")
    book = tmp_path / "reply.xlsx"
    values = build.ANSWERS | {"capture_rate": 36.5, "committed_yield": "91%"}
    book.write_bytes(filled_workbook(Path(download.value.path()).read_bytes(), values))
    follow(lead, "Import workbook from =1+1")
    lead.get_by_label("Sheet").set_input_files(book)
    press(lead, "Preview")
    press(lead, "Record the offer")
    expect(lead.get_by_text("The offer from =1+1 is recorded.")).to_be_visible()

    offer_steps.open_offers(lead)


def test_two_vendors_answer_in_the_portal_and_one_in_the_workbook(
    browse, cast, live_server, settings, tmp_path
):
    settings.SITE_URL = live_server.url
    purchase = build.locked(cast)
    lead = browse(cast.lead)
    lead.goto(purchase.get_absolute_url())
    first, second = issue_the_rfp(browse, lead)
    ask_and_answer_a_question(lead, first, second)
    submit_with_evidence(first)
    submit_after_an_error(second)
    import_a_workbook(tmp_path, lead)
    follow(lead, "Open the offers")
    press(lead, "Open the offers")
    follow(lead, "Arcline Robotics")
    expect(lead.get_by_role("link", name="probe.txt")).to_be_visible()
    assert [
        (
            str(offer),
            offer.current.source,
            offer.answers.currency,
            offer.answers.values["capture_rate"],
            offer.answers.values["committed_yield"],
            offer.submissions.count(),
        )
        for offer in Offer.objects.all()
    ] == [
        ("Arcline Robotics", "portal", "USD", "40", "88", 1),
        (ODD, "portal", "JPY", "5000", "80", 1),
        ("=1+1", "workbook", "USD", "36.5", "91", 0),
    ]
    assert [entry.action for entry in offer_events.recorded_entries(purchase)] == [
        "rfp.issued",
        "rfp.opened",
    ]


def test_the_buyer_types_an_offer_in_without_an_rfp(browse, cast):
    purchase = build.locked(cast)
    lead = browse(cast.lead)
    lead.goto(purchase.get_absolute_url())
    offer_steps.add_vendor(lead, "Tessera Data")
    follow(lead, "Enter answers from Tessera Data")
    offer_steps.fill_answers(lead, {"setup_fee": "900"})
    offer_steps.type_in_offer(lead, "Tessera Data")
    assert Offer.objects.get().answers.values == build.ANSWERS | {"setup_fee": "900"}
