"""The purchase that `typing_count` counts, by the shortest way that the pages offer."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, expect

from benchmarks import typing_offers
from tests.cast import NAMES, PASSWORD
from tests.decisions import steps as decision
from tests.inspection import deliveries
from tests.pilots import build as pilot_sheets
from tests.pilots import steps as pilot
from tests.procurement import spec_steps
from tests.scorecards import steps as scoring
from tests.system import test_whole_purchase as whole

ROBOT, HOURS, WEEKLY_HOURS, BUDGET = "Franka FR3 with its own hand", "800", "54", "80000"
NEEDED_BY = datetime.now(UTC).date() + timedelta(weeks=20, days=3)
MARKS = {
    "Arcline Robotics": [4, 4, 5, 4, 4, 4, 4, 5, 4, 4],
    "Brightfield Data": [4, 4, 4, 3, 4, 4, 3, 4, 4, 3],
    "Corvid Capture": [3, 5, 3, 4, 4, 4, 4, 4, 3, 4],
    "Dunlin Teleop": [3, 3, 4, 4, 3, 3, 4, 4, 3, 3],
    "Eastgate Labs": [3, 4, 3, 3, 4, 3, 3, 3, 4, 3],
}
VENDORS = list(MARKS)
WINNER = VENDORS[0]


def stages(browser: Browser, installation: Any, folder: Path) -> Iterator[str]:
    """Yields each stage's name, then does it."""

    def new_page() -> Page:
        context = browser.new_context(base_url=installation.url)
        context.set_default_timeout(90_000)
        return context.new_page()

    yield "Accounts and team"
    lead = new_page()
    whole.set_up(lead, installation.setup_link)
    team = {key: role for key, role in whole.TEAM.items() if role}
    first, second, approver = (whole.join(new_page(), link) for link in _invite(lead, team))
    yield "Start and spec"
    _start(lead)
    yield "Criteria"
    _lock_criteria(lead)
    yield "Vendors"
    _add_vendors(lead)
    yield "Offers"
    for number, vendor in enumerate(VENDORS):
        typing_offers.enter(lead, vendor, number)
    yield "Gates"
    _pass_gates(lead)
    yield "Accounts and team"
    _name_team(lead, team)
    yield "Marks"
    scoring.start_round(lead)
    for scorer in (first, second):
        _mark(scorer)
    yield "Agreeing marks"
    for scorer in (first, second):
        _confirm(scorer)
    scoring.shortlist(lead, [WINNER])
    yield "Pilot"
    _run_pilot(lead, folder)
    yield "Decision"
    decision.propose(lead, [WINNER], justification="The pilot rig is a stand-in.")
    whole.follow_home(approver, "Sign")
    decision.sign(approver, PASSWORD)
    approver.get_by_role("link", name="Download the record").wait_for(timeout=decision.SEALING_MS)


def _invite(page: Page, team: dict[str, str]) -> list[str]:
    page.get_by_role("navigation", name="Main").get_by_role("link", name="People").click()
    page.get_by_role("link", name="Invite several").click()
    lines = (f"{NAMES[key]}, {key}@example.com" for key in team)
    page.get_by_label("People, one per line").fill("\n".join(lines))
    page.get_by_role("button", name="Create the invitations").click()
    return [page.get_by_label(f"Link for {NAMES[key]}").input_value() for key in team]


def _start(page: Page) -> None:
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Purchases").click()
    page.get_by_role("link", name="Start a purchase").first.click()
    page.get_by_label("Which robot?").fill(ROBOT)
    page.get_by_label("How many hours?").fill(HOURS)
    page.get_by_label("By when?").fill(NEEDED_BY.isoformat())
    page.get_by_label("What is the budget?").fill(BUDGET)
    page.get_by_role("button", name="Start the purchase").click()
    expect(spec_steps.limit_of(page, "Usable hours per week")).to_have_value(WEEKLY_HOURS)
    page.locator("[name=s2-text]").fill("**Pick into tote.** The object lies inside the tote.")
    spec_steps.publish(page)


def _lock_criteria(page: Page) -> None:
    page.get_by_role("link", name=re.compile("Continue to the criteria|lock the criteria")).click()
    page.get_by_label("Cost that earns a 5").fill("40")
    page.get_by_label("Cost that earns a 0").fill("100")
    page.get_by_role("button", name="Review and lock").click()
    page.get_by_role("button", name="Lock the criteria").click()
    expect(page.get_by_text("Version 1 of the criteria is locked.")).to_be_visible()


def _add_vendors(page: Page) -> None:
    lines = (f"{name}\tSales\tsales@{name.split()[0].lower()}.example" for name in VENDORS)
    page.get_by_role("link", name="Add the vendors").click()
    page.get_by_label("Vendors, one per line").fill("\n".join(lines))
    page.get_by_role("button", name="Add the vendors").click()
    expect(page.get_by_text("Added 5 vendors.")).to_be_visible()


def _name_team(page: Page, team: dict[str, str]) -> None:
    scoring.open_stage(page, "Team")
    for key, place in zip(team, ("First scorer", "Second scorer", "Approver"), strict=True):
        page.get_by_role("combobox", name=place).select_option(label=NAMES[key])
    page.get_by_role("button", name="Give these roles").click()
    expect(page.get_by_text("The roles are saved.")).to_be_visible()


def _pass_gates(page: Page) -> None:
    scoring.open_stage(page, "Gates")
    page.get_by_role("link", name="Pass several gates").click()
    page.wait_for_load_state()
    for vendor in VENDORS:
        page.get_by_label(f"Tick all for {vendor}").check()
    for box in page.get_by_role("checkbox", name="Pass gate").all():
        box.check()
    page.get_by_role("button", name="Pass the ticked gates").click()
    page.get_by_text(re.compile(r"Passed (\d+ )?gates")).wait_for()


def _mark(page: Page) -> None:
    whole.follow_home(page, "Declare")
    page.get_by_label("I have no conflict of interest").check()
    page.get_by_role("button", name="Declare").click()
    expect(page.get_by_text("Your declaration is recorded.")).to_be_visible()
    scoring.mark_and_submit(page, MARKS)


def _confirm(page: Page) -> None:
    """The scorers gave the same marks."""
    scoring.open_scoring(page)
    page.get_by_role("link", name=WINNER, exact=True).click()
    for vendor in VENDORS:
        expect(page.get_by_role("heading", level=1)).to_contain_text(vendor)
        page.get_by_role("button", name="Save and confirm").click()
        expect(page.get_by_text("You have confirmed the marks")).to_contain_text(vendor)


def _run_pilot(page: Page, folder: Path) -> None:
    pilot.plan(page, WINNER)
    pilot.upload(page, deliveries.zipped(deliveries.delivery(folder / "pilot", episodes=6)))
    pilot.wait_for_inspection(page)
    pilot.import_labels(page, pilot_sheets.labels_sheet())
    pilot.import_trials(page, pilot_sheets.trials_sheet())
    pilot.log_loader_time(page)
    pilot.waive_all(page)
    pilot.expect_verdict(page, "passes")
