import re

import pytest
from playwright.sync_api import expect

from pilots.services import evidence
from tests import looks
from tests.pilots import build
from tests.pilots.test_episode_list import faulty


def test_a_lead_looks_through_the_contact_sheet_and_rejects_several(browse, cast):
    pilot = faulty(cast)
    page = browse(cast.lead)
    page.goto(f"/deliveries/{pilot.pk}/episodes/")
    tiles = page.locator(".contact-sheet > li")
    expect(tiles.locator("img:visible")).to_have_count(4, timeout=90_000)
    assert tiles.locator("img").evaluate_all("all => all.every((each) => each.naturalWidth)")
    expect(tiles.nth(2)).to_contain_text("Usable, 1 warning")
    expect(page.get_by_role("button", name="Reject")).to_be_disabled()

    page.get_by_label("Select episode 0").check()
    page.get_by_label("Select episode 3").click(modifiers=["Shift"])
    expect(page.locator("[data-selected]")).to_have_text("4 selected")
    assert looks.faults(page, "contact-sheet") == []
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_role("heading", name="Reject 3 episodes?")).to_be_visible()
    assert looks.faults(page, "rule-on-episodes") == []

    evidence.overrule(
        actor=cast.reviewer, episode=pilot.episodes.last(), usable=False, reason="Gap"
    )
    page.get_by_label("Reason").fill("The wrong tote")
    page.get_by_role("button", name="Reject 3 episodes").click()
    expect(page.get_by_role("alert")).to_contain_text("changed after you opened this page")
    page.get_by_role("button", name="Reject 2 episodes").click()
    expect(page.get_by_text("Marked 2 episodes as rejected.")).to_be_visible()
    assert pilot.episodes.first().rulings.get().reason == "The wrong tote"

    page.get_by_role("link", name="Table").click()
    expect(page.get_by_role("row").filter(has_text="Overruled")).to_have_count(3)
    assert looks.faults(page, "episode-table") == []


def test_all_that_match_can_be_selected_across_pages(browse, cast):
    pilot = build.reported(cast, build.planned(cast, build.offer(cast)), 5, 70)
    page = browse(cast.reviewer)
    page.goto(f"/deliveries/{pilot.pk}/episodes/")
    page.get_by_label("Hours lost to").select_option("camera desync")
    page.get_by_role("button", name="Filter").click()
    selected, every_page = page.locator("[data-selected]"), page.get_by_label("Select all 70")

    every_page.check()
    expect(selected).to_have_text("70 selected")
    page.get_by_label("Select episode ep_5", exact=True).uncheck()
    expect(selected).to_have_text("59 selected")
    every_page.check()
    page.get_by_role("button", name="Mark as usable").click()
    page.get_by_label("Reason").fill("We correct the lag in training")
    page.get_by_role("button", name="Mark 70 episodes as usable").click()

    expect(page.get_by_text("No episodes match these filters.")).to_be_visible()
    expect(page.get_by_label("Hours lost to")).to_have_value("camera desync")
    assert build.settled(pilot).tally.losses == ()


def test_a_fault_is_the_first_check_and_its_mark_seeks_to_it(browse, cast):
    pilot = faulty(cast)
    page = browse(cast.viewer)
    page.goto(pilot.episodes.get(index=1).get_absolute_url())
    checks, video = page.locator(".episode-checks li:visible"), page.locator("video")
    expect(checks.first).to_contain_text(re.compile(r"Camera.*is frozen.*Fail", re.DOTALL))
    expect(checks.filter(has_text="Structure")).to_have_count(0)
    expect(video).to_have_js_property("readyState", 4, timeout=90_000)
    lane = page.locator("[data-lane=camera]")

    for way in (lane.locator("rect"), page.get_by_role("button", name="Show the camera fault")):
        video.evaluate("video => { video.currentTime = 3.5 }")
        way.click(timeout=90_000)
        # The picture freezes at frame 20, at 30 frames a second.
        assert video.evaluate("video => video.currentTime") == pytest.approx(0.7, abs=0.05)
    page.get_by_text(re.compile(r"\d+ passed")).click()
    expect(checks.filter(has_text="Structure")).to_have_count(1)
    assert looks.faults(page, "episode-with-fault") == []


def test_one_button_steps_through_many_marks_even_without_a_camera(browse, cast):
    def spoil(take):
        take.state[[15, 45, 75, 105], 1] = float("nan")

    pilot = build.planned(cast, build.offer(cast))
    build.inspected(cast, pilot, episodes=1, cameras=(), faults={0: spoil})
    page = browse(cast.viewer)
    page.goto(pilot.episodes.get().get_absolute_url())
    times = []

    for _ in range(5):
        page.get_by_role("button", name="Next of 4").click(timeout=90_000)
        times.append(float(page.locator("[data-seconds]").get_attribute("data-now")))

    assert times == pytest.approx([0.5, 1.5, 2.5, 3.5, 0.5], abs=0.04)
