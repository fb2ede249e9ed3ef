"""What a person types or presses by mistake can be put right."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from core.errors import DomainError
from scorecards import access
from scorecards.forms.rounds import StartForm
from scorecards.rules import interests
from scorecards.selectors import results
from scorecards.services import changes, declarations
from tests import looks
from tests.procurement import build as early
from tests.scorecards import build, steps


@pytest.mark.parametrize("text", ["None", "none.", "N/A", "-", "No conflict of interest", "nil"])
def test_words_for_no_interest_describe_none(text):
    assert interests.described(text) == ""


@pytest.mark.parametrize("text", ["Shares", "No shares, but my brother works there", "株式"])
def test_any_other_words_describe_an_interest(text):
    assert interests.described(text) == text


def test_none_recuses_nobody_and_an_interest_needs_a_tick(cast, round, offers, web):
    purchase, client = round.purchase, web(cast.scorer1)
    url, late = (
        f"{purchase.get_absolute_url()}scoring/declare/",
        early.offer(cast, purchase, "Late"),
    )
    form = {"seen": late.pk, "none": "on", late.pk: "None", offers[0].pk: "n/a"}
    assert client.post(url, form).status_code == 302
    declarations.declare(actor=cast.scorer1, purchase=purchase, conflicts={offers[0].pk: "None"})
    page = client.post(url, {offers[0].pk: "Not that I recall"})
    assert "Tick this to stop scoring Arcline Robotics" in page.text
    assert not access.declarations(cast.lead, purchase).exclude(conflict="").exists()

    client.post(url, {offers[0].pk: "Shares", "recuse": "on"})
    assert round.scorecards.get(recused=True).offer == offers[0]


def test_a_replaced_scorer_is_not_ticked_and_can_come_back_to_their_draft(cast, round, offers):
    def replace(scorer, replacement):
        people = {"scorer": scorer, "replacement": replacement}
        asked = changes.ask(actor=cast.lead, round=round, offers=offers, reason="Away", **people)
        changes.decide(actor=cast.approver, change=asked, confirm=True)

    def ticked():
        found = results.of_purchase(results.loaded(round.purchase))
        form = StartForm(None, results=found, scorers=[cast.scorer1, cast.scorer2, cast.reviewer])
        return form["scorers"].value()

    build.mark(cast.scorer2, round, {offers[0]: {"price": 5}})
    replace(cast.scorer2, cast.reviewer)
    assert ticked() == [cast.scorer1.pk, cast.reviewer.pk]
    replace(cast.reviewer, cast.scorer2)
    assert ticked() == [cast.scorer1.pk, cast.scorer2.pk]
    assert access.own_scorecards(cast.scorer2, round)[0].own_marks["price"].mark == 5

    build.submit(cast.scorer2, round, dict.fromkeys(offers, [4] * 10))
    replace(cast.scorer2, cast.reviewer)
    assert cast.scorer2.pk not in ticked()
    replace(cast.reviewer, cast.scorer2)
    assert not round.scorecards.exclude(deputy=None).exists()
    build.submit(cast.scorer1, round, dict.fromkeys(offers, [4] * 10))
    assert access.result(cast.lead, offers[0].pk).reconcilers == [cast.scorer1, cast.scorer2]


def test_the_rubric_editor_names_a_bad_weight_and_asks_before_it_discards(browse, cast):
    purchase, page = early.published(cast), browse(cast.lead)
    page.goto(f"{purchase.get_absolute_url()}criteria/edit/")
    first, title = access.draft(purchase).rubric.criteria[0], access.draft(purchase).rubric.title
    row = page.get_by_role("group", name=first.name, exact=True)
    row.get_by_label("Weight", exact=True).fill("12,5")
    refusal = f"{first.name}, Weight: Give a number from 0 to 100"
    expect(page.locator("[data-save-state]")).to_contain_text(refusal)
    page.get_by_role("button", name="Review and lock").click()
    expect(page.get_by_role("alert")).to_contain_text(refusal)
    row.get_by_label("Weight", exact=True).fill("12.5")

    page.get_by_label("Rubric to start from").select_option("scaling")
    page.get_by_role("button", name="Use this rubric").click()
    assert looks.faults(page, "replace-rubric") == []
    page.get_by_role("button", name="Cancel").click()
    assert access.draft(purchase).rubric.title == title
    page.get_by_role("button", name="Use this rubric").click()
    page.get_by_role("button", name="Replace the rubric").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert access.draft(purchase).rubric.title != title

    row.get_by_text("What earns each mark").click()
    row.get_by_role("button", name="Remove the criterion").click()
    assert access.draft(purchase).rubric.criterion(first.key)
    row.get_by_role("button", name="Remove it").click()
    expect(row).to_have_count(0)


def test_marking_goes_on_when_a_criterion_is_removed_in_mid_round(browse, cast):
    purchase = build.locked(cast, rubric=build.weighted(50, 30, 20))
    offer = early.offer(cast, purchase)
    round, page = build.start_round(cast, purchase, [offer]), browse(cast.scorer1)
    page.goto(reverse("marks_by_offer", args=[round.pk, offer.pk]))
    steps.pick(page, "Criterion 3", 2)
    expect(page.locator("[data-save-state]")).to_have_text("Saved")
    build.lock(cast, purchase, build.weighted(50, 50), reason="Not needed")
    with pytest.raises(DomainError, match=r"^Criterion 3 is no longer scored"):
        build.mark(cast.scorer1, round, {offer: {"own_3": 4}})

    steps.pick(page, "Criterion 1", 4)

    expect(steps.section(page, "Criterion 3")).to_have_count(0, timeout=10_000)
    expect(page.locator("[data-save-state]")).to_have_text("Saved")
    assert access.own_scorecards(cast.scorer1, round)[0].own_marks["own_1"].mark == 4
