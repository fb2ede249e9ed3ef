import pytest
from playwright.sync_api import expect

from pilots.models import Batch
from pilots.services import batches
from tests.inspection import deliveries
from tests.pilots import build, steps


def test_a_lead_takes_a_pilot_from_its_plan_to_a_pass_over_a_broken_connection(
    browse, cast, run_jobs, tmp_path, monkeypatch
):
    offer = build.offer(cast)
    archive = deliveries.zipped(deliveries.delivery(tmp_path / "pilot", episodes=3))
    monkeypatch.setattr(batches, "PIECE_BYTES", archive.stat().st_size // 3 + 1)
    page = browse(cast.lead)
    page.goto(offer.purchase.get_absolute_url())
    steps.plan(page, "Arcline Robotics")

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
    assert pieces == [0, 1, 2]
    assert Batch.objects.get().sent_file.read_bytes() == archive.read_bytes()
    expect(page.get_by_role("heading", name="Inspecting")).to_be_visible()

    run_jobs()
    steps.wait_for_inspection(page)
    steps.import_labels(page, build.labels_sheet())
    steps.import_trials(page, build.trials_sheet())
    steps.log_loader_time(page)
    steps.expect_verdict(page, "fails")
    assert steps.waive_all(page) == ["Cameras", "Picture height"]
    steps.expect_verdict(page, "passes")
    expect(page.locator(".figure")).to_have_text(
        [
            "100.0%",
            "97.3% 95% interval: 93.3 to 99.0%",
            "+20.0 points 95% interval: +2.0 to +36.4 points",
            "0.5 days",
        ]
    )

    steps.tab(page, "Episodes")
    page.get_by_role("link", name="1", exact=True).click()
    video = page.locator("video")
    expect(video).to_have_js_property("readyState", 4, timeout=60_000)
    page.locator(".signal").first.click(timeout=60_000)
    assert video.evaluate("video => video.currentTime") == pytest.approx(2, abs=0.1)
