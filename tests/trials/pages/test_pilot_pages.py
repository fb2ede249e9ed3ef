"""A pilot with everything switched on, and a lot, as their pages show them in a browser."""

from playwright.sync_api import expect

from core.services import sheet_files
from pilots.rules import tables
from pilots.services import batches, lots
from tests import looks
from tests.pilots import build, review_build, steps
from tests.procurement import build as procurement


def lock_a_plan(offer, page, look, follow):
    page.goto(f"/offers/{offer.pk}/pilots/plan/")
    page.get_by_text("More tracking options").click()
    page.get_by_label("Require the four processing checks").check()
    page.get_by_label("Track the yield through six processing stages").check()
    page.get_by_text("More review options").click()
    page.get_by_label("Reviewers per episode").select_option("Two")
    look("plan")
    follow("Lock the plan", "button")
    expect(page.get_by_text("The plan is locked.")).to_be_visible()
    pilot = offer.deliveries.get()
    assert pilot.plan.review.passes == 2
    return pilot


def add_batches_and_see_the_tasks(cast, page, look, follow, pilot):
    for consent in ("yes", "pending"):
        rows = [
            f"{consent}_{n},1800,{'yes,' if n % 10 else 'no,blur'},op_{n % 2},rig_{n % 3},"
            f"{review_build.TASKS[n % 3]},{consent},v3"
            for n in range(50)
        ]
        heading = "episode_id,duration_s,usable,reason,operator,device,task,consent,taxonomy"
        file = review_build.sheet(heading, rows, f"week-{pilot.batches.count() + 1}.csv")
        episodes = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
        batches.add_sheet(actor=cast.lead, delivery=pilot, episodes=episodes, file=file)
        build.settled(pilot)
    steps.tab(page, "Episodes")
    look("episodes-blind")
    follow("Show me the tasks")
    look("abstain")
    follow("Show the tasks, and audit no labels", "button")
    expect(page.get_by_label("Task")).to_be_visible()


def return_a_batch(page, look, follow):
    steps.tab(page, "Processing checks")
    look("gates")
    follow("Return batch 2 to capture")
    look("return")
    page.get_by_label("Reason").fill("The operators have not signed.")
    follow("Return the batch", "button")
    expect(page.get_by_text("Batch 2 is returned to capture.")).to_be_visible()
    steps.tab(page, "Data")
    look("data")


def import_trials_by_source(cast, offer, page, look, follow, pilot):
    steps.import_trials(page, build.trials_sheet(16, 12, 20))
    expect(page.locator("#verdict")).to_contain_text("The plan asks for 50 of each policy")
    look("results")
    steps.tab(page, "Trials")
    page.get_by_label("Trained on").select_option("Rig rig_1")
    follow("Import its trials", "button")
    content = b"".join(build.trials_sheet(22).chunks())
    sheet = {"name": "rig.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("Sheet").set_input_files(sheet)
    follow("Preview", "button")
    follow("Import the trials", "button")
    page.get_by_text("Rig rig_1, by task").click()
    look("trials")
    build.passed(cast, procurement.cleared_offer(cast, offer.purchase, "Tessera Data"))
    follow("Compare with every vendor’s trials")
    look("trials-by-source")
    follow("Pilots")
    look("pilots")
    page.goto(f"{pilot.get_absolute_url()}breakdown/")
    look("breakdown")


def judge_a_lot(cast, offer, page, look, follow):
    other = offer.purchase.offers.last()
    build.contract(other, weekly_hours=40, end_date="2099-06-30", conditions=["Faces are blurred"])
    lot = build.reported(cast, lots.open_lot(actor=cast.lead, offer=other), first=500)
    page.goto(lot.get_absolute_url())
    follow("Record a finding")
    page.get_by_label("Yes").check()
    page.get_by_label("What you checked").fill("It loads as LeRobot v3.0.")
    follow("Record the finding", "button")
    expect(page.locator("#verdict li")).to_have_text(["Condition 1 is not judged."])
    look("lot")
    follow("Accept or send back")
    look("lot-decision")


def test_a_lead_returns_a_batch_probes_a_source_and_judges_a_lot(browse, cast):
    offer, page, faults = build.offer(cast), browse(cast.lead), []

    def look(name):
        page.wait_for_load_state()
        faults.extend(looks.faults(page, name))
        page.set_viewport_size({"width": 1280, "height": 860})

    def follow(name, role="link"):
        page.get_by_role(role, name=name).first.click()

    pilot = lock_a_plan(offer, page, look, follow)
    add_batches_and_see_the_tasks(cast, page, look, follow, pilot)
    return_a_batch(page, look, follow)
    import_trials_by_source(cast, offer, page, look, follow, pilot)
    judge_a_lot(cast, offer, page, look, follow)
    assert faults == []
