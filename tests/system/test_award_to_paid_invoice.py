"""A vendor, a lead and finance, from the award to a paid invoice, by clicking alone.

Each has a browser of their own on `tengate serve`, whose workers inspect a real recording.
"""

import re
import shutil
from decimal import Decimal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from core.models import User
from tests import cast as people
from tests.browser import sign_in
from tests.decisions import build as decisions
from tests.pilots import build as pilots
from tests.pilots import steps as pilot
from tests.procurement import build as procurement
from tests.procurement.vendors import PASSPHRASE
from tests.system.test_whole_purchase import add_to_team, follow_home

VENDOR = "Arcline Robotics"
#: The recording is minutes long, so the price is a dollar a second.
TERMS = {"usable_hours": 1, "price": 3600, "price_per": "usable_hour", "rate_card": {}}


def award():
    """Runs in the workspace, before it is served. The vendor has no link yet."""
    cast = people.create()
    User.objects.create(name="Accounts", email="accounts@example.com", password=cast.lead.password)
    offer = procurement.cleared_offer(cast, procurement.locked(cast), VENDOR)
    pilots.passed(cast, offer)
    decisions.sealed(cast, offer.purchase, [offer], terms=TERMS)


@pytest.fixture
def awarded(workspace):
    assert workspace.run("migrate").returncode == 0
    workspace.python(f"from {__name__} import award; award()")
    with workspace.serve() as installation:
        yield installation


@pytest.fixture
def archive(recordings, tmp_path):
    return Path(shutil.make_archive(tmp_path / "cr5", "zip", recordings / "cr5"))


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name).click()


def says(page, text):
    expect(page.get_by_role("main")).to_contain_text(text)


def side_bar(page, name):
    page.get_by_role("navigation", name="This purchase").get_by_role("link", name=name).click()


def portal_tab(vendor, name):
    vendor.get_by_role("navigation", name="Your pages").get_by_role("link", name=name).click()


def amount(locator):
    return Decimal(re.search(r"\d[\d,]*\.\d\d", locator.inner_text())[0].replace(",", ""))


def lot_total(lead):
    return amount(lead.get_by_role("row", name="Total, before tax"))


def send_and_acknowledge_the_annex(lead, vendor, price):
    follow_home(lead, f"Send the contract annex to {VENDOR}")
    press(lead, "Send to the vendor")
    says(lead, "No email was sent. Copy their link")

    vendor.goto(lead.get_by_label(f"Link of {VENDOR}").input_value())
    vendor.get_by_label("Passphrase").fill(PASSPHRASE)
    vendor.get_by_label("Type it again").fill(PASSPHRASE)
    press(vendor, "Set the passphrase")
    follow(vendor, "Read and acknowledge the annex")
    says(vendor, price)
    vendor.get_by_label("Your name").fill("Head of operations")
    press(vendor, "Acknowledge the annex")
    expect(vendor.get_by_role("button", name="Acknowledge the annex")).to_have_count(0)

    follow_home(lead, f"Open lot 1 for {VENDOR}")
    expect(lead.get_by_text("Acknowledged", exact=True)).to_be_visible()


def deliver(lead, vendor, archive):
    press(lead, "Open the next lot")
    expect(lead.get_by_role("heading", name=f"{VENDOR} · Lot 1")).to_be_visible()
    portal_tab(vendor, "Deliveries")
    vendor.wait_for_load_state()
    vendor.get_by_label("Zip or tar archive").set_input_files(archive)
    press(vendor, "Upload")
    expect(vendor.get_by_role("row", name=archive.name)).to_contain_text(re.compile("[Rr]eceived"))
    pilot.tab(lead, "Results")
    pilot.wait_for_inspection(lead)


def reject_one_episode_and_accept_the_lot(lead):
    pilot.tab(lead, "Episodes")
    lead.get_by_role("list", name="Episodes").get_by_role("link").first.click()
    lead.get_by_role("radio", name="Rejected").check()
    lead.get_by_label("Reason").fill("The banana is out of view")
    press(lead, "Overrule")
    says(lead, "The banana is out of view")
    side_bar(lead, "Delivery")
    follow(lead, "Lot 1")
    follow(lead, "Accept or send back")
    lead.get_by_role("radio", name="Accept the lot").check()
    lead.get_by_label("Reason").fill("The camera's lag can be removed")
    press(lead, "Record the decision")
    says(lead, f"Lot 1 of {VENDOR} is accepted.")
    follow(lead, "Lot 1")


def appeal_and_uphold(lead, vendor):
    portal_tab(vendor, "Deliveries")
    follow(vendor, "Play or appeal rejected episodes")
    vendor.get_by_role("table").get_by_role("link").click()
    says(vendor, "The banana is out of view")
    vendor.wait_for_function("() => document.querySelector('video').readyState > 0")
    vendor.get_by_label("Why should it count?").fill("It is in view from the second second")
    press(vendor, "Send the appeal")
    expect(vendor.get_by_text("Your appeal on 1 episode is sent.")).to_be_visible()

    follow_home(lead, "Rule on 1 appeal")
    lead.get_by_role("checkbox", name="Rule on episode").check()
    lead.get_by_role("radio", name="Uphold").check()
    lead.get_by_label("Reason").fill("It is in view when it is grasped")
    press(lead, "Send the ruling")
    says(lead, "No appeal is waiting")
    pilot.tab(lead, "Results")

    portal_tab(vendor, "Appeals")
    says(vendor, "1 upheld")


def invoice(vendor, total):
    portal_tab(vendor, "Invoices")
    follow(vendor, "Send an invoice")
    vendor.get_by_label("Invoice number").fill("AR-1001")
    file = {"name": "AR-1001.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.7"}
    vendor.get_by_label("File").set_input_files(file)
    expect(vendor.get_by_label("Total", exact=True)).to_have_text(str(total))
    press(vendor, "Send the invoice")
    expect(vendor.get_by_role("heading", name="Invoice AR-1001")).to_be_visible()


def approve_and_pay(finance, total):
    follow_home(finance, "Approve invoice AR-1001")
    press(finance, f"Approve USD {total}")
    follow_home(finance, "Pay invoice AR-1001")
    finance.get_by_label("Payment reference").fill("Run 52")
    press(finance, "Mark as paid")
    says(finance, "Run 52")
    side_bar(finance, "Invoices")


def spend(page, name):
    return amount(page.locator(".spend > div").filter(has_text=name).first)


def test_a_lot_goes_from_the_award_through_an_appeal_to_a_paid_invoice(awarded, new_page, archive):
    lead, finance, vendor = (new_page(awarded.url) for _ in range(3))
    sign_in(lead, "lead@example.com", people.PASSWORD)
    sign_in(finance, "accounts@example.com", people.PASSWORD)

    send_and_acknowledge_the_annex(lead, vendor, "3,600.00")
    deliver(lead, vendor, archive)
    whole = lot_total(lead)
    reject_one_episode_and_accept_the_lot(lead)
    assert 200 < lot_total(lead) < whole < 300
    appeal_and_uphold(lead, vendor)
    assert lot_total(lead) == whole
    add_to_team(lead, "Accounts", "Finance")
    invoice(vendor, whole)
    approve_and_pay(finance, whole)

    side_bar(lead, "Overview")
    for page in (finance, lead):
        figures = [spend(page, name) for name in ("Accepted", "Invoiced", "Paid", "Owed")]
        assert figures == [whole, whole, whole, 0]
    expect(lead.get_by_role("group", name="Yield")).to_contain_text("100.0%")
    with lead.expect_download() as download:
        follow(lead, "Export as PDF")
    assert str(whole) in pilots.pdf_text(download.value.path().read_bytes())
    portal_tab(vendor, "Invoices")
    expect(vendor.get_by_role("row", name="AR-1001")).to_contain_text("Paid")
    follow(vendor, "AR-1001")
    says(vendor, "Run 52")
    assert "Traceback" not in awarded.log.read_text()
