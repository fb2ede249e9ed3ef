"""Runners and training runs, as their pages show them in a browser."""

from playwright.sync_api import expect

from core.models import Job
from pilots.services import lots
from tests import looks
from tests.conftest import run_queued_jobs
from tests.inspection import deliveries
from tests.pilots import build, steps
from tests.pilots.test_lots import awarded
from tests.training.runners import register
from tests.training.test_runs import filled
from training.models import TrainingRun


def test_an_administrator_finds_the_runners_and_a_lead_runs_one(browse, cast, settings, tmp_path):
    settings.DATA_DIR, settings.RUNNERS_FILE = tmp_path / "data", tmp_path / "runners.yaml"
    offer, faults = build.offer(cast), []
    build.passed(cast, offer)
    offer = awarded(cast, offer)
    first = filled(cast, lots.open_lot(actor=cast.lead, offer=offer), 2)
    lots.decide(actor=cast.lead, lot=first, accept=True, reason="Agreed")
    lot = filled(cast, lots.open_lot(actor=cast.lead, offer=offer), 3, seed=10)
    register(settings.RUNNERS_FILE, works={"description": "It counts episodes."})

    def look(name):
        page.wait_for_load_state()
        faults.extend(looks.faults(page, name))
        page.set_viewport_size({"width": 1280, "height": 860})

    def follow(name, role="link"):
        page.get_by_role(role, name=name, exact=True).first.click()

    page = browse(cast.admin)
    page.goto("/")
    page.locator(".menu summary").last.click()
    follow("Runners")
    expect(page.get_by_text("It counts episodes.")).to_be_visible()
    look("runners")

    page = browse(cast.lead)
    page.goto(lot.get_absolute_url())
    steps.tab(page, "Runs")
    follow("Set up a run")
    follow("add a set")
    own = deliveries.delivery(tmp_path / "own", episodes=2, frames=60, seed=50)
    page.get_by_label("Name").fill("Our demonstrations")
    page.get_by_label("Zip or tar archive").set_input_files(deliveries.zipped(own))
    follow("Add the episodes", "button")
    page.get_by_label("Stand-in that works").check()
    look("run-start")
    follow("Start the run", "button")
    expect(page.get_by_text("No machine is taking training runs")).to_be_visible()
    TrainingRun.objects.update(log="step 200, loss 0.41")
    Job.objects.filter(queue="probe").update(
        state="running", done=1, total=4, note="Training the baseline"
    )
    expect(page.get_by_text("step 200, loss 0.41")).to_be_visible()
    look("run-waiting")
    follow("Stop", "button")
    follow("Stop the run", "button")
    expect(page.get_by_text("This run was stopped")).to_be_visible()

    follow("Start another run")
    follow("Start the run", "button")
    expect(page.get_by_text("Training run 2 of lot 2")).to_be_visible()
    run_queued_jobs()
    expect(page.get_by_role("heading", name="40% → 70%")).to_be_visible()
    look("run")
    with page.expect_download() as download:
        follow("Candidate checkpoint")
    assert download.value.suggested_filename.endswith("candidate-checkpoint.tar")
    follow("See the trials")
    expect(page.get_by_text("training run 2 (works, seed 1000).csv")).to_be_visible()
    assert faults == []
