"""The API's reference in a real browser, under the content security policy."""

from playwright.sync_api import expect

from tests import looks


def test_the_reference_is_reached_from_the_account_and_can_try_a_request(cast, browse):
    page, requested = browse(cast.lead), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto("/accounts/")
    site = page.url.removesuffix("accounts/")

    page.get_by_role("link", name="API reference").click()
    heading = page.locator("#reference").get_by_text("Purchases", exact=True)
    heading.wait_for()
    faults = looks.faults(page, "api_docs")
    heading.click()
    page.get_by_text("Start a purchase, with you as its lead").click()
    page.get_by_role("button", name="Try it out").click()
    page.locator("#reference textarea").fill('{"title": "From the reference"}')
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text("201")
    assert cast.lead.memberships.get().purchase.title == "From the reference"
    assert [url for url in requested if not url.startswith((site, "data:", "blob:"))] == []
    faults += looks.faults(page, "api_docs-open")
    assert not faults, "\n".join(faults)
