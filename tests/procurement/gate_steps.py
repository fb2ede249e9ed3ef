"""Judging gates by clicking alone. Each step starts on any page of the purchase, as its judge."""

import re

from playwright.sync_api import expect

PROBE = {"name": "probe.txt", "mimeType": "text/plain", "buffer": b"640x480 at 30 fps\n"}


def open_gates(page, vendor):
    page.get_by_role("navigation", name="This purchase").get_by_role("link", name="Gates").click()
    page.get_by_role("link", name=vendor, exact=True).click()
    page.get_by_role("heading", name=f"{vendor} · Gates").wait_for()


def judge_gate(page, vendor, number, result="Pass", *, note="", evidence=None):
    """`evidence` is a file as `set_input_files` takes it."""
    open_gates(page, vendor)
    page.locator("#id_gates a.title").nth(number - 1).click()
    if evidence:
        page.get_by_label("Add a file").set_input_files(evidence)
        page.get_by_role("button", name="Upload").click()
        page.get_by_text(f"is added to gate {number}.").wait_for()
    page.get_by_role("radio", name=re.compile(f"^{result}(?! with)")).check()
    page.get_by_label("Note", exact=True).fill(note)
    page.get_by_role("button", name="Save and continue").click()
    page.get_by_text(f"Gate {number}: {result}.").wait_for()


def pass_remaining(page, vendor):
    open_gates(page, vendor)
    for box in page.get_by_role("checkbox", name="Pass gate", disabled=False).all():
        box.check()
    page.get_by_role("button", name="Pass the ticked gates").click()
    page.get_by_text("Passed gate").wait_for()


def clear_gates(page, vendor):
    """Pass gate 2 on an evidence file, and the other nine at once."""
    judge_gate(page, vendor, 2, evidence=PROBE)
    pass_remaining(page, vendor)
    expect(page.get_by_text("Every required gate is passed.")).to_be_visible()
