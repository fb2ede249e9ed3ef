"""A whole purchase on an empty installation, clicked through on a phone's screen.

It meets the empty and half-done pages that the demo has left behind.
"""

import re
from urllib.parse import urlsplit

from playwright.sync_api import Locator

from tests import looks
from tests.system import test_whole_purchase as whole

delivery = whole.delivery
BUTTONS = "[...new Set([...document.querySelectorAll('main .button')].map(b => b.innerText))]"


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
    whole.test_a_team_takes_a_purchase_from_spec_to_sealed_record(
        installation, new_page, delivery, tmp_path
    )

    assert len(seen) > 50
    assert not faults, "\n".join(faults)
