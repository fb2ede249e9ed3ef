"""From a pilot's page to a downloaded training set, and a withdrawal of consent, in a browser."""

import tarfile

from playwright.sync_api import expect

from tests import looks
from tests.pilots import build


def in_degrees(take):
    take.state[:, :5] *= 57.3
    take.action[:, :5] *= 57.3


def test_a_lead_makes_a_set_downloads_it_and_withdraws_a_consent(browse, cast, api):
    pilot, page, faults = build.planned(cast, build.offer(cast)), browse(cast.lead), []
    usual = {"cameras": ("front", "side"), "camera_lag_ms": 66}
    usual["labels"] = lambda number: {"operator": f"op-{number % 2}", "site": "Hall A"}
    build.inspected(cast, pilot, faults={1: "gap"}, **usual)
    build.inspected(cast, pilot, episodes=1, seed=1, faults={0: in_degrees}, **usual)
    api(cast.lead).post(f"/api/v1/deliveries/{pilot.pk}/abstentions/")

    def look(name):
        page.wait_for_load_state()
        faults.extend(looks.faults(page, f"training-{name}"))
        page.set_viewport_size({"width": 1280, "height": 860})

    def follow(name, role="link"):
        page.get_by_role(role, name=name).first.click()

    def written():
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()
        address = page.url
        page.goto("about:blank")
        build.settled(pilot)
        page.goto(address)

    page.goto(pilot.get_absolute_url())
    follow("Training sets")
    follow("Make a training set")
    page.get_by_label("Hold out a test split").select_option("By operator")
    look("new")
    follow("Make the training set", "button")
    written()
    look("mixed")
    page.get_by_label("Only group 1").check()
    follow("Write the training set", "button")
    written()
    look("set")
    with page.expect_download() as download:
        follow("Download the dataset")
    with tarfile.open(download.value.path()) as tar:
        assert "arcline-robotics-training-set-1/meta/info.json" in tar.getnames()

    follow("Training sets")
    follow("Record a withdrawal")
    page.get_by_label("Consent was withdrawn for").select_option("Operator op-1")
    page.get_by_label("Reason").fill("The vendor wrote on Monday.")
    look("withdraw")
    follow("Record the withdrawal", "button")
    look("withdrawal")
    follow("Training set 1")
    expect(page.get_by_role("link", name="Download the dataset")).to_have_count(0)
    follow("Delete", "button")
    follow("Delete the training set", "button")
    expect(page.get_by_text("deleted its files")).to_be_visible()
    follow("Training sets")
    look("list")
    assert faults == []
