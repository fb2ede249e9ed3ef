"""The lead's steps with a spec, in a browser and by clicking alone."""

from playwright.sync_api import expect


def start_purchase(page, title, *, starter="Teleoperated manipulation", approach="Hybrid"):
    """From any page to the new purchase's spec editor."""
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Purchases").click()
    page.get_by_role("link", name="Start a purchase").first.click()
    page.get_by_label("Title").fill(title)
    page.get_by_role("radio", name=starter).first.check()
    page.get_by_text("Choose how to buy").click()
    page.get_by_role("radio", name=approach).check()
    page.get_by_role("main").get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="Edit the spec")).to_be_visible()


def open_editor(page):
    """From any page of the purchase."""
    page.get_by_role("navigation", name="This purchase").get_by_role("link", name="Spec").click()
    page.get_by_role("link", name="Edit the draft").or_(
        page.get_by_role("link", name="Draft a new version")
    ).click()
    expect(page.get_by_role("heading", name="Edit the spec")).to_be_visible()


def limit_of(page, requirement):
    return page.get_by_role("group", name=requirement, exact=True).get_by_label("Limit")


def set_limit(page, requirement, limit):
    """In the editor. Returns once the change is saved."""
    limit_of(page, requirement).fill(limit)
    expect(page.locator("[data-save-state]")).to_have_text("Saved")


def publish(page, *, number=1, reason=""):
    """From the editor to the questions, or to the overview once they are fixed."""
    page.get_by_role("button", name="Check and publish").click()
    if reason:
        page.get_by_label("Reason for the change").fill(reason)
    page.get_by_role("button", name=f"Publish version {number}").click()
    expect(page.get_by_text(f"Version {number} of the spec is published.")).to_be_visible()
