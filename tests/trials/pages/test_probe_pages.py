"""A probe and a lot's late trials, as their pages show them in a browser."""

from playwright.sync_api import expect

from pilots.services import lots
from tests import looks
from tests.conftest import run_queued_jobs
from tests.inspection.reaching import takes
from tests.pilots import build, steps
from tests.pilots.test_lots import awarded
from tests.pilots.test_policy_effect import UNCLEAR, tried
from tests.training.test_probes import archive, with_a_reversed_rig


def test_a_lead_probes_an_accepted_lot_and_adds_its_trials(browse, cast, tmp_path):
    offer, page, faults = build.offer(cast), browse(cast.lead), []
    pilot = build.passed(cast, offer)
    tried(cast, pilot, 33, 30)
    lot = lots.open_lot(actor=cast.lead, offer=awarded(cast, offer))
    with_a_reversed_rig(cast, lot, tmp_path)
    lots.decide(actor=cast.lead, lot=lot, accept=True, reason="Agreed")

    def look(name):
        page.wait_for_load_state()
        faults.extend(looks.faults(page, name))
        page.set_viewport_size({"width": 1280, "height": 860})

    def follow(name, role="link"):
        page.get_by_role(role, name=name).first.click()

    page.goto(pilot.get_absolute_url())
    expect(page.get_by_text(UNCLEAR)).to_be_visible()
    look("unclear-effect")
    page.goto(lot.get_absolute_url())
    steps.tab(page, "Probe")
    follow("Set up a probe")
    for link, name, episodes in (
        ("Add episodes", "Held out", takes(0, 12)),
        ("add another set", "In use", takes(20, 3)),
    ):
        follow(link)
        page.get_by_label("Name").fill(name)
        page.get_by_label("Zip or tar archive").set_input_files(archive(tmp_path / name, episodes))
        follow("Add the episodes", "button")
    page.get_by_label("Baseline").select_option("In use")
    look("probe-start")
    follow("Start the probe", "button")
    expect(page.get_by_text("Probing lot 1")).to_be_visible()
    run_queued_jobs()
    expect(page.get_by_text("These raise the probe’s error: batch 2, rig B.")).to_be_visible()
    look("probe")
    follow("Compare with every vendor’s probes")
    look("probes-by-vendor")

    page.goto(lot.get_absolute_url())
    steps.tab(page, "Trials")
    follow("Import trials")
    content = b"".join(build.trials_sheet(10, 40).chunks())
    page.get_by_label("Sheet").set_input_files(
        {"name": "trials.csv", "mimeType": "text/csv", "buffer": content}
    )
    follow("Preview", "button")
    page.get_by_label("Link to the run").fill("https://runs.example/7")
    follow("Import the trials", "button")
    expect(page.get_by_role("link", name="Open the run")).to_be_visible()
    look("late-trials")
    page.goto(f"/portfolio/vendors/{offer.vendor_id}/")
    look("track-record")
    assert faults == []
