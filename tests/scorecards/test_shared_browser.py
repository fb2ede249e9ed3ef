"""Two scorers at one browser: neither gets the other's blind marks."""

import pytest
from playwright.sync_api import expect

from scorecards import access
from tests.browser import go_back, sign_in
from tests.cast import PASSWORD
from tests.scorecards import build

NOTE = "For my eyes only"


def notes(person, round):
    cards = access.own_scorecards(person, round)
    return [given.note for card in cards for given in card.own_marks.values() if given.note]


def sign_in_here(page, person):
    page.get_by_label("Email").fill(person.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def sign_out(page):
    page.locator(".topbar .menu summary").last.click()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Password").wait_for()


@pytest.fixture
def page(browse, cast, round, offers):
    """The first scorer's, whose session ends before they type a note."""
    page = browse(cast.scorer1)
    page.goto(f"/scoring-rounds/{round.pk}/offers/{offers[0].pk}/")
    page.context.clear_cookies(name="tengate_session")
    page.get_by_label("Note").first.fill(NOTE)
    expect(page.locator("[data-save-state]")).to_contain_text("Your session has ended")
    return page


def test_a_kept_form_goes_back_to_its_author_alone_and_is_named(page, cast, round):
    page.get_by_role("button", name="Next offer").click()
    sign_in_here(page, cast.scorer2)
    expect(page.get_by_role("heading", name="Waiting for you", exact=True)).to_be_visible()
    page.goto("/accounts/resume/")
    assert NOTE not in page.content()
    sign_out(page)

    sign_in_here(page, cast.scorer1)
    expect(page.get_by_role("main")).to_contain_text("“Mark Arcline Robotics · Tote picking”")
    page.reload()
    page.get_by_role("button", name="Send it now").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Corvid Data")

    assert (notes(cast.scorer1, round), notes(cast.scorer2, round)) == ([NOTE], [])
    page.goto("/")
    expect(page.get_by_role("heading", name="Waiting for you", exact=True)).to_be_visible()


def test_a_page_left_open_saves_only_for_its_author(page, cast, round):
    state, other_tab = page.locator("[data-save-state]"), page.context.new_page()
    sign_in(other_tab, cast.scorer2.email, PASSWORD)
    page.get_by_role("button", name="Next offer").click()
    expect(state).to_contain_text("Somebody else has signed in")
    assert notes(cast.scorer2, round) == []

    sign_out(other_tab)
    sign_in(other_tab, cast.scorer1.email, PASSWORD)
    expect(state).to_have_text("Saved")
    assert (notes(cast.scorer1, round), notes(cast.scorer2, round)) == ([NOTE], [])


def test_back_after_signing_out_shows_the_sign_in_page(browse, cast, round, offers):
    build.mark(cast.scorer1, round, dict.fromkeys(offers, [4] * 10), note=NOTE)
    page = browse(cast.scorer1)
    page.goto(f"/scoring-rounds/{round.pk}/submit/")
    expect(page.get_by_text(NOTE).first).to_be_visible()

    sign_out(page)
    go_back(page)

    expect(page).to_have_url(f"/accounts/login/?next=/scoring-rounds/{round.pk}/submit/")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
    assert NOTE not in page.content()
