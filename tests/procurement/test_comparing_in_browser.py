from playwright.sync_api import expect

from procurement import standing
from tests.procurement import build, gate_steps


def test_a_lead_judges_gates_decides_a_flag_and_converts_a_quote(browse, cast):
    purchase = build.locked(cast)
    offer = build.offer(cast, purchase, "Arcline Robotics", pilot_offered="No")
    terms = {"price_basis": "Per episode", "committed_yield": "100", "qa_rate": ""}
    build.offer(cast, purchase, "Tessera Data", currency="JPY", capture_rate="125", **terms)
    page = browse(cast.lead)
    page.goto(purchase.get_absolute_url())

    gate_steps.clear_gates(page, "Arcline Robotics")
    page.get_by_role("link", name="Decide on No paid pilot").click()
    page.get_by_role("radio", name="Dismiss").check()
    page.get_by_label("Reason").fill("They have since agreed to one.")
    page.get_by_role("button", name="Record the decision").click()
    expect(page.get_by_text("“No paid pilot” is dismissed.")).to_be_visible()
    assert standing.of(offer) == standing.Standing([], [], [])

    page.get_by_role("link", name="Comparison").click()
    page.get_by_role("link", name="Cost", exact=True).click()
    page.get_by_role("link", name="Record an exchange rate for Tessera Data").click()
    page.get_by_label("1 JPY costs").fill("0.007")
    page.get_by_label("Date of the JPY rate").fill("2030-01-01")
    page.get_by_role("button", name="Save assumptions").click()
    page.get_by_role("link", name="Give the length of an episode for Tessera Data").click()
    page.get_by_label("Mean length of an episode").fill("90")
    page.get_by_label("Reason").fill("The mean of their sample.")
    page.get_by_role("button", name="Save adjustment").click()

    expect(page.get_by_role("img", name="Capture 35.00")).to_be_visible()
    expect(page.locator("#break-even")).to_contain_text("Tessera Data is cheaper by USD 16.14")
