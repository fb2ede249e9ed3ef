from playwright.sync_api import expect

from tests.inspection import deliveries
from tests.pilots import build, review_steps, steps


def test_a_lead_uploads_a_delivery_reviews_its_sample_and_sees_the_verdict(
    browse, cast, run_jobs, tmp_path
):
    offer = build.offer(cast)
    archive = deliveries.zipped(deliveries.delivery(tmp_path / "pilot", episodes=6))
    page = browse(cast.lead)
    page.goto(offer.purchase.get_absolute_url())
    steps.plan(page, "Arcline Robotics", review="50")
    steps.upload(page, archive)
    run_jobs()
    steps.wait_for_inspection(page)
    expect(page.locator("#verdict")).to_contain_text("The sample for review has yet to be drawn.")

    review_steps.draw(page)
    page.get_by_role("link", name="Review episodes").click()
    page.wait_for_load_state("domcontentloaded")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Say whether this episode is usable.")
    page.locator(".back").click()

    assert review_steps.review_all(page, lambda number: "p1" if number == 1 else "u1") == 3
    steps.expect_verdict(page, "fails")
    expect(page.locator("#verdict")).to_contain_text("Usable-hour yield misses its threshold.")
    expect(page.locator(".figure")).to_have_text(
        ["66.7% 95% interval: 33.3 to 83.3%", "100.0% 95% interval: 20.7 to 100.0%"]
    )
    expect(page.get_by_role("row", name="Rejected in review")).to_be_visible()
