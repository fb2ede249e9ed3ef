"""From an empty installation to a paid invoice and a training set, clicked through on a phone.

It meets the empty and half-done pages that the demo has left behind.
"""

import re
import tarfile
from urllib.parse import urlsplit

from playwright.sync_api import Locator

from tengate.demo import recordings
from tests import looks
from tests.system import test_award_to_paid_invoice as order
from tests.system import test_whole_purchase as whole

delivery = whole.delivery
BUTTONS = "[...new Set([...document.querySelectorAll('main .button')].map(b => b.innerText))]"


def receive_and_pay(lead, finance, vendor, tmp_path):
    order.send_and_acknowledge_the_annex(lead, vendor, "40.00")
    # The pilot's recordings would all be found to be copies.
    order.deliver(lead, vendor, recordings.archive(tmp_path, "first-lot"))
    order.reject_one_episode_and_accept_the_lot(lead)
    order.appeal_and_uphold(lead, vendor)
    total = order.lot_total(lead)
    whole.add_to_team(lead, "Accounts", "Finance")
    order.invoice(vendor, total)
    order.approve_and_pay(finance, total)


def download_training_set(lead):
    """Returns the names of its files."""
    order.side_bar(lead, "Delivery")
    order.follow(lead, "Training sets")
    order.follow(lead, "Make a training set")
    # With the episode that the appeal added.
    order.says(lead, "Accepted · 29.3 s usable")
    lead.get_by_role("checkbox", name="Pilot 1").uncheck()
    order.press(lead, "Make the training set")
    lead.get_by_role("link", name="Download the dataset").wait_for(timeout=120_000)
    with lead.expect_download() as download:
        order.follow(lead, "Download the dataset")
    with tarfile.open(download.value.path()) as tar:
        return tar.getnames()


def test_each_page_on_the_way_passes_axe_and_fits_a_phone(
    installation, new_page, delivery, tmp_path, monkeypatch
):
    click, seen, faults = Locator.click, set(), []

    def look_first(locator, **options):
        page = locator.page
        locator.wait_for()
        page.wait_for_load_state()
        route = re.sub(r"/(\d+|[\w-]{30,})(?=/)", "", urlsplit(page.url).path)
        # A page with other buttons is in another state.
        state = (route, *page.evaluate(BUTTONS))
        if state not in seen:
            seen.add(state)
            faults.extend(looks.faults(page, f"first-{len(seen):03}{route.replace('/', '-')}"))
        click(locator, **options)

    monkeypatch.setattr(Locator, "click", look_first)
    admin, lead, _ = whole.from_set_up_to_record(installation, new_page, delivery, tmp_path)
    finance = whole.join(new_page(installation.url), whole.invite(admin, "accounts", "Accounts"))
    receive_and_pay(lead, finance, new_page(installation.url), tmp_path)
    files = download_training_set(lead)

    assert "arcline-robotics-training-set-1/meta/info.json" in files
    assert "Traceback" not in installation.log.read_text()
    assert len(seen) > 80
    assert not faults, "\n".join(faults)
