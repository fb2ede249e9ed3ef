"""The decision in a browser, by clicking alone. Each starts on any page of the purchase."""

from playwright.sync_api import expect

SEALING_MS = 90_000


def open_decision(page):
    sidebar = page.get_by_role("navigation", name="This purchase")
    sidebar.get_by_role("link", name="Decision").click()
    expect(page.get_by_role("heading", name="Decision", exact=True)).to_be_visible()


def propose(page, vendors, reason="The best offer on the evidence.", justification=""):
    """As a lead, on the proposed terms. `justification` answers whichever is asked for."""
    open_decision(page)
    for box in page.locator("[name=offer]:enabled").all():
        box.uncheck()
    for vendor in vendors:
        page.get_by_role("checkbox", name=vendor).check()
    page.get_by_text("Continue to the terms" if vendors else "Award nobody", exact=True).click()
    page.get_by_label("Why", exact=True).fill(reason)
    for field in page.get_by_label("Justification for").all():
        field.fill(justification)
    page.get_by_role("button", name="Send for signature").click()
    expect(page.get_by_text("The proposal was sent for signature")).to_be_visible()


def sign(page, password, comment=""):
    open_decision(page)
    page.get_by_role("link", name="Sign or refuse").click()
    page.get_by_label("Comment").fill(comment)
    page.get_by_label("Your password").fill(password)
    page.get_by_role("button", name="Sign the decision").click()
    expect(page.get_by_role("heading", name="Decision", exact=True)).to_be_visible()


def download_record(page, target):
    """Waits until the worker has sealed it."""
    open_decision(page)
    link = page.get_by_role("link", name="Download the record")
    link.wait_for(timeout=SEALING_MS)
    with page.expect_download() as download:
        link.click()
    download.value.save_as(target)
    return target


def verify(page, path):
    """From any page. Returns each answer by its question, as in {"Intact": "Yes"}."""
    page.get_by_text("Tools", exact=True).click()
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Verify").click()
    page.get_by_label("A sealed PDF").set_input_files(path)
    page.get_by_role("button", name="Verify").click()
    rows = page.get_by_role("status").get_by_role("listitem")
    rows.first.wait_for()
    return {
        row.locator(".title").inner_text(): row.locator(".status").inner_text()
        for row in rows.all()
    }
