"""The criteria and scoring pages, driven by clicking. Each starts from any page of the purchase."""

import re

from playwright.sync_api import expect

from tests.scorecards.build import RUBRIC

NAMES = [criterion.name for criterion in RUBRIC.scored]


def open_stage(page, name):
    page.get_by_role("navigation", name="This purchase").get_by_role("link", name=name).click()
    page.wait_for_load_state()


def open_scoring(page, tab="Marks"):
    open_stage(page, "Scoring")
    link = page.get_by_role("navigation", name="Scoring").get_by_role("link", name=tab)
    if not link.get_attribute("aria-current"):
        link.click()


def lock_criteria(page, best="40", worst="90"):
    """The defaults, with these price anchors where the approach scores. Ends on the overview."""
    open_stage(page, "Criteria")
    page.get_by_role("link", name="Set and lock the criteria").click()
    page.get_by_role("button", name="Review and lock").wait_for()
    if page.get_by_label("Cost that earns a 5").count():
        page.get_by_label("Cost that earns a 5").fill(best)
        page.get_by_label("Cost that earns a 0").fill(worst)
    page.get_by_role("button", name="Review and lock").click()
    page.get_by_role("button", name="Lock the criteria").click()
    expect(page.get_by_text("Version 1 of the criteria is locked.")).to_be_visible()


def start_round(page):
    """With every scorer, and every offer that needs marks."""
    open_scoring(page)
    page.get_by_role("link", name="Start a blind round").click()
    page.get_by_role("button", name="Start the round").click()
    expect(page.get_by_text(re.compile(r"Round \d+ has started"))).to_be_visible()


def declare(page):
    open_scoring(page)
    page.get_by_role("link", name="Declare your interests").click()
    page.get_by_label("I have no conflict of interest").check()
    page.get_by_role("button", name="Declare").click()
    expect(page.get_by_text("Your declaration is recorded.")).to_be_visible()


def section(page, name):
    return page.get_by_role("region", name=name, exact=True)


def pick(page, name, mark):
    section(page, name).locator(f"[type=radio][value='{mark}']").check()


def mark_and_submit(page, marks, note="The records cover half of the data"):
    """`marks` is a list of ten by vendor. Those under 3 get the note."""
    open_scoring(page)
    page.get_by_role("link", name="Mark the offers").click()
    tabs = page.get_by_role("navigation", name="Pages of your scorecard")
    for vendor, row in marks.items():
        tabs.get_by_role("link", name=vendor).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(vendor)
        for name, mark in zip(NAMES, row, strict=True):
            pick(page, name, mark)
            if mark < 3:
                section(page, name).get_by_label("Note").fill(note)
        expect(page.locator("[data-save-state]")).to_have_text("Saved")
    tabs.get_by_role("link", name="Check and submit").click()
    submit(page)


def submit(page):
    page.get_by_role("button", name="Submit my marks").click()
    expect(page.get_by_text("Your marks are submitted.")).to_be_visible()


def open_marks(page, vendor):
    """Confirming one offer leads to the next, so the page may be there already."""
    heading = page.get_by_role("heading", level=1)
    if not (
        heading.inner_text() == f"{vendor} · Marks"
        and page.get_by_text("You have confirmed").count()
    ):
        open_scoring(page)
        page.get_by_role("link", name=vendor, exact=True).click()
    expect(heading).to_have_text(f"{vendor} · Marks")


def reconcile(page, vendor, agreed, reason="We read the evidence again together"):
    """Save an agreed mark for each criterion, by name. Both scorers then `confirm`."""
    open_marks(page, vendor)
    for name, mark in agreed.items():
        pick(page, name, mark)
        section(page, name).get_by_label("Reason").fill(reason)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()


def confirm(page, vendor):
    open_marks(page, vendor)
    page.get_by_role("button", name="Save and confirm").click()
    expect(page.get_by_text(f"You have confirmed the marks for {vendor}.")).to_be_visible()


def shortlist(page, vendors):
    open_scoring(page, "Ranking")
    for vendor in vendors:
        page.get_by_role("checkbox", name=vendor).check()
    page.get_by_role("button", name="Save the shortlist").click()
    expect(page.get_by_text("The shortlist is saved.")).to_be_visible()
