"""The pilot's pages, driven by clicking.

`plan` and `open_pilot` start from any page of the purchase. The others start from any tab of the
pilot, and end on its results.
"""

from playwright.sync_api import expect

from pilots.templatetags.delivery_tabs import TABS


def plan(page, vendor, *, review="0"):
    """Lock the proposed plan, by default without human review."""
    _pilots(page)
    page.get_by_role("link", name=f"Plan a pilot of {vendor}").click()
    page.get_by_label("Episodes that people review").fill(review)
    page.get_by_role("button", name="Lock the plan").click()
    expect(page.get_by_text("The plan is locked.")).to_be_visible()


def open_pilot(page, vendor, number=1):
    _pilots(page)
    page.get_by_role("link", name=f"{vendor} · Pilot {number}").click()


def tab(page, name):
    """Open a tab, or a page under one."""
    top = next(label for label, pages in TABS.items() if name in (label, *pages.values()))
    page.locator(".tabs").get_by_role("link", name=top, exact=True).click()
    if name != top:
        page.wait_for_load_state()
        page.locator(".subtabs").get_by_role("link", name=name, exact=True).click()


def upload(page, archive):
    """Send the archive. The inspection then needs a worker: see `wait_for_inspection`."""
    tab(page, "Data")
    page.wait_for_load_state()
    page.get_by_label("Zip or tar archive").set_input_files(archive)
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("region", name="Usable-hour yield").wait_for()


def wait_for_inspection(page, seconds=180):
    """The page follows the inspection by itself."""
    page.locator("#verdict").wait_for(timeout=seconds * 1000)


def import_labels(page, sheet):
    """`sheet` is a path, or a file from `build.labels_sheet`."""
    _import(page, "Import a label audit", sheet, "Import the audit")


def import_trials(page, sheet):
    _import(page, "Import trials", sheet, "Import the trials")


def log_loader_time(page, hours="4"):
    tab(page, "Results")
    page.get_by_role("link", name="Log loader time").click()
    page.get_by_label("Time spent").fill(hours)
    page.get_by_role("button", name="Log the time").click()
    expect(page.get_by_text("The time is logged.")).to_be_visible()


def waive_all(page, reason="The pilot rig is a stand-in"):
    """Waive each requirement that is out of its limit, and return their names."""
    tab(page, "Results")
    page.wait_for_load_state()
    links = page.get_by_role("group", name="Requirements").get_by_role("link", name="Waive")
    names = [text.removeprefix("Waive").strip() for text in links.all_text_contents()]
    for name in names:
        page.get_by_role("link", name=f"Waive {name}", exact=True).click()
        page.get_by_label("Reason").fill(reason)
        page.get_by_role("button", name="Waive the requirement").click()
        expect(page.get_by_text("The requirement is waived.")).to_be_visible()
    return names


def expect_verdict(page, words):
    """`words` is "passes", "fails" or "is incomplete"."""
    expect(page.locator("#verdict strong")).to_contain_text(words)


def _pilots(page):
    sidebar = page.get_by_role("navigation", name="This purchase")
    sidebar.get_by_role("link", name="Pilot").click()


def _import(page, link, sheet, button):
    if hasattr(sheet, "chunks"):
        sheet = {"name": sheet.name, "mimeType": "text/csv", "buffer": b"".join(sheet.chunks())}
    tab(page, "Results")
    page.get_by_role("link", name=link).click()
    page.get_by_label("Sheet").set_input_files(sheet)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name=button).click()
    tab(page, "Results")
