from playwright.sync_api import expect

from procurement.services import specs
from tests import looks
from tests.pilots import build, review_build, review_steps

QUESTION = "Are both hands in view?"


def test_a_lead_writes_a_question_and_reviewers_answer_it_by_keyboard(browse, cast):
    offer = build.offer(cast)
    purchase, page = offer.purchase, browse(cast.lead)
    page.goto(f"/purchases/{purchase.pk}/spec/edit/")
    page.get_by_role("button", name="Add a question for reviewers").first.click()
    row = page.get_by_role("group", name="New requirement")
    row.get_by_label("Requirement").fill("Episodes with hands in view")
    row.get_by_label("Yes answers must be").select_option("at_least")
    row.get_by_label("Limit").fill("90")
    row.get_by_label("Question for reviewers").fill(QUESTION)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text(f"Share of yes answers to “{QUESTION}”")).to_be_visible()
    purchase.refresh_from_db()
    revision = purchase.spec_draft.revision
    specs.publish(actor=cast.lead, purchase=purchase, revision=revision, reason="Hands matter")
    purchase.refresh_from_db()

    pilot = review_build.delivered(cast, offer=offer, episodes=8, label_share=0)
    page.goto(pilot.get_absolute_url())
    review_steps.draw(page)
    page.get_by_role("link", name="Review episodes").click()
    page.wait_for_load_state("domcontentloaded")
    page.keyboard.type("uB")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Are both hands in view: Choose yes, no")
    assert looks.faults(page, "queue-questions") == []
    page.locator(".back").click()

    assert review_steps.review_all(page, lambda number: "uaBC" if number else "uABC") == 4
    row = page.get_by_role("row", name="Episodes with hands in view")
    expect(row).to_contain_text("75% 37.5 to 87.5%")
    expect(row).to_contain_text("Missed")
