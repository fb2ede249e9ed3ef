"""What the whole purchase in tests/system leaves out: a broken upload, the review and playback."""

import pytest
from playwright.sync_api import expect

from pilots.models import Batch
from pilots.rules.review_plan import ReviewAnswer
from pilots.services import batches, review_verdicts
from tests.inspection import deliveries
from tests.pilots import build, review_steps, steps


def test_a_lead_uploads_over_a_broken_connection_reviews_the_sample_and_sees_the_verdict(
    browse, cast, run_jobs, tmp_path, monkeypatch
):
    pilot = build.planned(cast, build.offer(cast), review_share="0.5")
    archive = deliveries.zipped(deliveries.delivery(tmp_path / "pilot", episodes=6))
    monkeypatch.setattr(batches, "PIECE_BYTES", archive.stat().st_size // 3 + 1)
    page = browse(cast.lead)
    page.goto(pilot.get_absolute_url())

    pieces = []

    def lose_the_second_reply(route):
        pieces.append(int(route.request.url.rpartition("=")[2]) // batches.PIECE_BYTES)
        if len(pieces) == 2:
            start = batches.PIECE_BYTES
            route.fetch(post_data=archive.read_bytes()[start : 2 * start])
            route.abort()
        else:
            route.continue_()

    page.route("**/content/*", lose_the_second_reply)
    steps.upload(page, archive)
    # While any route is set, the browser caches nothing.
    page.unroute("**/content/*")
    assert pieces == [0, 1, 2]
    assert Batch.objects.get().sent_file.read_bytes() == archive.read_bytes()
    expect(page.get_by_role("heading", name="Inspecting")).to_be_visible()

    run_jobs()
    steps.wait_for_inspection(page)
    expect(page.locator("#verdict")).to_contain_text("The sample for review has yet to be drawn.")

    review_steps.draw(page)
    page.get_by_role("link", name="Review episodes").click()
    page.wait_for_load_state("domcontentloaded")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Say whether this episode is usable.")
    page.locator(".back").click()

    assert review_steps.review_all(page, lambda number: "pAB1" if number == 1 else "uAB1") == 3
    steps.expect_verdict(page, "fails")
    expect(page.locator("#verdict")).to_contain_text("Usable-hour yield misses its threshold.")
    expect(page.locator(".figure")).to_have_text(
        ["66.7% 95% interval: 33.3 to 83.3%", "100.0% 95% interval: 20.7 to 100.0%"]
    )
    expect(page.get_by_role("row", name="Rejected in review")).to_be_visible()

    slip = pilot.review_items.get(episode__cause="review")
    answer = ReviewAnswer(usable=True, label=slip.vendor_label)
    review_verdicts.adjudicate(
        actor=cast.lead, delivery=pilot, key=slip.key, answer=answer, reason="Slip", correcting=True
    )
    build.with_evidence(cast, pilot)
    page.reload()
    steps.expect_verdict(page, "fails")
    expect(page.get_by_role("link", name="Waive")).to_have_text(
        ["Waive Cameras", "Waive Resolution (height)"]
    )
    build.waive_all(cast, pilot)
    page.reload()
    steps.expect_verdict(page, "passes")
    expect(page.locator(".figure")).to_have_text(
        [
            "100.0% 95% interval: 50.0 to 100.0%",
            "97.3% 95% interval: 93.3 to 99.0%",
            "+20.0 points 95% interval: +2.0 to +36.4 points",
            "0.5 days",
        ]
    )

    steps.tab(page, "Episodes")
    page.get_by_role("link", name=str(slip.episode), exact=True).click()
    video = page.locator("video")
    expect(video).to_have_js_property("readyState", 4, timeout=60_000)
    page.locator(".signal").first.click(timeout=60_000)
    assert video.evaluate("video => video.currentTime") == pytest.approx(2, abs=0.1)
