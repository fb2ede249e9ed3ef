"""Two people at a vendor fill in one offer."""

import pytest
from playwright.sync_api import expect

from procurement.access import portal
from procurement.services import links
from tests.browser import go_back
from tests.procurement import build, vendors

PASSPHRASE = "a long enough passphrase"


@pytest.fixture
def offer(cast):
    offer = vendors.issued(cast, build.locked(cast), "Arcline Robotics")[0]
    links.choose_passphrase(offer=offer, passphrase=PASSPHRASE)
    return offer


@pytest.fixture
def open_draft(browse, offer):
    def unlocked():
        page = browse(None)
        page.goto(offer.link.get_absolute_url())
        page.get_by_label("Passphrase").fill(PASSPHRASE)
        page.get_by_label("Passphrase").press("Enter")
        page.get_by_role("navigation").get_by_role("link", name="Your offer").click()
        page.wait_for_url("**/offer/")
        return page

    return unlocked


def box(page, key):
    return page.locator(f"[name=answer-{key}]")


def answer(page, key, text, state="Saved"):
    box(page, key).fill(text)
    expect(page.locator("[data-save-state]")).to_contain_text(state)


def stored(offer, *keys):
    return [portal.draft(offer).typed.get(f"answer-{key}", [""])[0] for key in keys]


def test_edits_to_different_questions_are_merged(open_draft, offer):
    first, second = open_draft(), open_draft()

    answer(first, "residency", "Germany")
    answer(second, "capture_rate", "41")
    answer(first, "sync_error", "6")
    answer(second, "residency", "Germany and Spain")
    first.get_by_role("button", name="Check your offer").click()

    expect(first.get_by_role("heading", level=1)).to_have_text("Check your offer")
    expect(first.get_by_text("Germany and Spain")).to_be_visible()
    assert stored(offer, "capture_rate", "sync_error") == ["41", "6"]


def test_a_field_that_both_changed_shows_both_texts_until_one_is_chosen(open_draft, offer):
    first, second = open_draft(), open_draft()
    answer(first, "residency", "<b>Germany</b>")
    answer(first, "capture_rate", "41")

    box(second, "capture_rate").fill("42")
    box(second, "sync_error").fill("6")
    answer(second, "residency", "Spain", "Choose which to keep")
    expect(second.locator("[data-conflict]")).to_have_count(2)
    second.get_by_role("button", name="Check your offer").click()
    expect(second.locator("[data-conflict]").first).to_be_focused()
    conflict = second.locator("[data-conflict=answer-residency]")
    expect(conflict).to_contain_text("<b>Germany</b>")
    expect(box(second, "residency")).to_have_value("Spain")
    assert stored(offer, "residency", "capture_rate", "sync_error") == ["<b>Germany</b>", "41", "6"]

    conflict.get_by_role("button", name="Keep mine").click()
    second.get_by_role("button", name="Use theirs").click()

    expect(second.locator("[data-save-state]")).to_have_text("Saved")
    expect(box(second, "capture_rate")).to_have_value("41")
    assert stored(offer, "residency", "capture_rate") == ["Spain", "41"]


def test_back_works_after_an_error_and_shows_nothing_after_signing_out(open_draft):
    page = open_draft()
    box(page, "capture_rate").fill("42,50")
    page.get_by_role("button", name="Check your offer").click()
    expect(page.get_by_role("alert")).to_contain_text("There is a problem")
    box(page, "capture_rate").fill("42.50")
    page.get_by_role("button", name="Check your offer").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Check your offer")
    go_back(page)
    expect(box(page, "capture_rate")).to_have_value("42.50")

    page.locator(".menu summary").click()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/passphrase/")
    with page.expect_request("**/offer/"):
        go_back(page)

    expect(page.get_by_label("Passphrase")).to_be_visible()
    assert "42.50" not in page.content()
