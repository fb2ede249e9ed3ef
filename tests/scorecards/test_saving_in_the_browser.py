"""Marks survive a lost reply, Back, going offline and a second tab, and go where they are meant."""

import pytest
from playwright.sync_api import expect

from scorecards import access
from tests.browser import go_back
from tests.scorecards import build, steps
from tests.scorecards.steps import NAMES

LICENSING = "Licensing, consent and provenance"


def expect_saved(page):
    expect(page.locator("[data-save-state]")).to_have_text("Saved")


def lose_one_reply(page):
    def cut(route):
        route.fetch()
        route.abort()

    page.route(page.url, cut, times=1)


@pytest.fixture
def page(browse, cast, round, offers):
    page = browse(cast.scorer1)
    page.goto(f"/scoring-rounds/{round.pk}/offers/{offers[0].pk}/")
    return page


@pytest.fixture
def stored(cast, round):
    """The first scorer's marks on the first offer, as "44-3------", or their notes."""

    def read(notes=False):
        own = access.own_scorecards(cast.scorer1, round)[0].own_marks
        if notes:
            return [given.note for given in own.values() if given.note]
        marks = [own[key].mark if key in own else None for key in build.KEYS]
        return "".join("-" if mark is None else str(mark) for mark in marks)

    return read


def test_marking_goes_on_after_a_lost_reply(page, stored):
    lose_one_reply(page)
    page.keyboard.type("45")
    page.get_by_label("Note").first.fill("Taken back")
    expect(page.locator("[data-save-state]")).to_contain_text("Not saved")
    assert (stored(), stored(notes=True)) == ("45--------", ["Taken back"])

    page.get_by_label("Note").first.fill("")
    page.keyboard.press("Escape")
    page.keyboard.type("3444444444")

    expect_saved(page)
    assert (stored(), stored(notes=True)) == ("3444444444", [])


def test_a_mark_changed_after_next_and_back_is_saved(page, stored):
    page.keyboard.type("4n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Corvid Data")
    go_back(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("Arcline Robotics")
    expect(steps.section(page, NAMES[0]).locator("[value='4']")).to_be_checked()

    steps.pick(page, NAMES[0], 5)

    expect_saved(page)
    assert stored() == "5---------"


def test_marks_made_offline_are_guarded_and_saved_later(page, stored):
    page.context.set_offline(True)
    page.keyboard.type("45n")
    expect(page.locator("[data-save-state]")).to_contain_text("Tengate cannot be reached")
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as warning:
        page.get_by_role("link", name="Overview").click()
    assert warning.value.type == "beforeunload"

    page.context.set_offline(False)

    expect_saved(page)
    assert stored() == "45--------"


def test_a_digit_marks_the_criterion_that_is_on_screen(page, stored):
    steps.pick(page, NAMES[0], 4)
    steps.section(page, NAMES[5]).evaluate("section => section.scrollIntoView()")

    page.keyboard.press("3")

    expect_saved(page)
    assert stored() == "4----3----"


def test_digits_after_a_mark_under_a_knock_out_are_marks(page, stored):
    before = "4" * NAMES.index(LICENSING)
    page.keyboard.type(before + "25")
    expect_saved(page)
    assert (stored(), stored(notes=True)) == (f"{before}25".ljust(10, "-"), [])
    expect(steps.section(page, LICENSING)).to_contain_text("Needs a note")

    page.keyboard.type("kk1")
    expect(page.locator(".savebar")).to_contain_text(f"{LICENSING} needs a note")
    page.keyboard.type("t3")
    expect(steps.section(page, LICENSING)).to_contain_text("Needs a note in words")
    page.keyboard.type(" of 10 forms are signed")

    expect_saved(page)
    expect(steps.section(page, LICENSING).get_by_label("Note")).to_have_value(
        "3 of 10 forms are signed"
    )


@pytest.fixture
def reconciling(browse, cast, round, offers):
    """Opens the first offer's marks as somebody. The first two criteria differ."""
    for scorer, row in ((cast.scorer1, [5, 5] + [4] * 8), (cast.scorer2, [3, 3] + [4] * 8)):
        build.submit(scorer, round, dict.fromkeys(offers, row))

    def open_as(person):
        page = browse(person)
        page.goto(round.purchase.get_absolute_url())
        steps.open_marks(page, offers[0].vendor.name)
        page.wait_for_load_state()
        return page

    return open_as


def agreed(cast, offer):
    return [(line.agreed, line.reason) for line in access.result(cast.scorer1, offer.pk).lines[:2]]


def test_we_cannot_agree_saves_what_was_agreed(reconciling, cast, offers):
    page = reconciling(cast.scorer1)
    steps.pick(page, NAMES[0], 4)
    steps.section(page, NAMES[0]).get_by_label("Reason").fill("We met halfway")

    page.get_by_text("We cannot agree").click()

    expect(page.get_by_role("heading", level=1)).to_have_text("Ask a third person")
    assert agreed(cast, offers[0]) == [(4, "We met halfway"), (None, "")]


def test_two_scorers_share_a_draft_and_confirm_only_what_they_saw(reconciling, cast, offers):
    first, second = reconciling(cast.scorer1), reconciling(cast.scorer2)
    entries = offers[0].purchase.chain.entries.count()
    steps.pick(first, NAMES[0], 4)
    steps.section(first, NAMES[0]).get_by_label("Reason").fill("Typed by the first")
    expect(first.locator("[data-save-state]")).to_contain_text("Kept as a draft")
    first.reload()
    expect(first.get_by_label("Reason").first).to_have_value("Typed by the first")
    expect(first.get_by_text("changes that are not recorded yet")).to_be_visible()
    assert offers[0].purchase.chain.entries.count() == entries

    steps.pick(second, NAMES[1], 3)
    steps.section(second, NAMES[1]).get_by_label("Reason").fill("Typed by the second")
    expect(second.get_by_label("Reason").first).to_have_value("Typed by the first")
    expect(second.locator("[data-save-state]")).to_contain_text("Kept as a draft")
    first.get_by_role("button", name="Save and confirm").click()
    expect(first.locator("[data-save-state]")).to_contain_text("Check the page, then press")
    assert agreed(cast, offers[0]) == [(None, ""), (None, "")]

    first.get_by_role("button", name="Save and confirm").click()
    expect(first.get_by_text("You have confirmed the marks")).to_be_visible()
    assert agreed(cast, offers[0]) == [(4, "Typed by the first"), (3, "Typed by the second")]

    # The page that was left open is redrawn, with the confirmation that a change would void.
    steps.section(second, NAMES[1]).get_by_label("Reason").fill("Second thoughts")
    expect(second.get_by_text("they must confirm again")).to_be_visible()
    expect(steps.section(second, NAMES[1]).get_by_label("Reason")).to_be_focused()
    expect(steps.section(second, NAMES[1]).get_by_label("Reason")).to_have_value("Second thoughts")
