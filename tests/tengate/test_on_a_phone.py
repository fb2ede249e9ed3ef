from playwright.sync_api import expect

from procurement.services import links
from tests import looks
from tests.procurement import build as early
from tests.procurement import vendors
from tests.scorecards import build
from tests.tengate.portal.test_in_browser import arrive

PHONE = {"width": 390, "height": 800}
LONG = "Datenerfassungsdienstleistungsgesellschaft für Robotik und Automatisierung mbH"


def test_a_long_name_leaves_the_rankings_total_in_view(browse, cast):
    purchase = build.locked(cast)
    build.scored(cast, purchase, {early.cleared_offer(cast, purchase, LONG): [4] * 10})
    page = browse(cast.lead, viewport=PHONE)
    page.goto(f"{purchase.get_absolute_url()}ranking/")
    box = page.locator(".ranking td.num").bounding_box()
    assert box["x"] + box["width"] <= PHONE["width"]
    assert looks.faults(page, "ranking-long-name") == []


def test_every_tab_of_a_vendor_is_in_view(browse, cast):
    [offer] = vendors.issued(cast, early.locked(cast), LONG)
    page = browse(None, viewport=PHONE)
    arrive(page, links.grant(actor=cast.lead, offer=offer).get_absolute_url())
    tabs = page.get_by_role("navigation", name="Your pages").get_by_role("link")
    expect(tabs.last).to_have_text("Questions")
    for tab in tabs.all():
        expect(tab).to_be_in_viewport(ratio=1, timeout=2000)
    assert looks.faults(page, "vendor-tabs") == []


def test_the_top_bar_is_no_taller_for_an_administrator_with_a_long_name(browse, cast):
    cast.admin.name = "Administrator of the robotics laboratory"
    cast.admin.save()

    bars = [browse(each, viewport=PHONE).get_by_role("banner") for each in (cast.lead, cast.admin)]

    usual, administrators = (bar.bounding_box()["height"] for bar in bars)
    assert administrators <= usual
