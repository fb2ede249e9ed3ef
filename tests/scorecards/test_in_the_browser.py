from playwright.sync_api import expect

from tests.procurement import build as early
from tests.scorecards import build, steps

A, B, C = build.EXAMPLE


def test_two_browsers_score_and_reconcile_the_example(browse, cast):
    purchase = early.published(cast)
    lead, first, second = (browse(person) for person in (cast.lead, cast.scorer1, cast.scorer2))
    for page in (lead, first, second):
        page.goto(purchase.get_absolute_url())
    steps.lock_criteria(lead)
    for name in build.EXAMPLE:
        early.cleared_offer(cast, purchase, name)
    steps.start_round(lead)

    steps.declare(first)
    steps.mark_and_submit(first, build.EXAMPLE)
    expect(first.get_by_text("They stay hidden until every scorer has submitted.")).to_be_visible()

    # The second scorer uses the keyboard, and differs on throughput for A and licensing for B.
    steps.declare(second)
    second.get_by_role("link", name="Mark the offers").click()
    for name, keys, total in [
        (A, "4453444543", "80.8"),
        (B, "5545455455", "93.8"),
        (C, "3534445434", "77.8"),
    ]:
        expect(second.get_by_role("heading", level=1)).to_have_text(name)
        second.wait_for_load_state()
        second.keyboard.type(keys)
        expect(second.locator(".savebar")).to_contain_text(f"Your total: {total} of 100")
        second.keyboard.press("n")
    expect(second.get_by_role("heading", level=1)).to_have_text("Check your marks")
    expect(second.get_by_text("The records cover half")).to_have_count(0)
    steps.submit(second)

    steps.open_marks(second, B)
    licensing = steps.section(second, "Licensing, consent and provenance")
    for text in ("A gap of 2", "Both sides of the knock-out", "The records cover half of the data"):
        expect(licensing).to_contain_text(text)
    steps.pick(second, "Licensing, consent and provenance", 2)
    second.get_by_role("button", name="Save and confirm").click()
    expect(second.get_by_role("alert")).to_contain_text("Give the reason for the mark on Licensing")
    steps.reconcile(second, B, {"Licensing, consent and provenance": 2})
    steps.reconcile(first, A, {"Throughput evidence": 3})
    for page in (first, second):
        for name in build.EXAMPLE:
            steps.confirm(page, name)

    steps.shortlist(lead, [A])
    rows = lead.get_by_role("group", name="Ranking", exact=True).locator("tbody tr")
    expect(rows.locator("th")).to_have_text([f"{A} Shortlisted", C])
    expect(rows.locator("td:last-child")).to_have_text(["78.8", "77.8"])
    out = lead.get_by_role("listitem").filter(has_text=B)
    expect(out).to_contain_text("is marked 2, under the knock-out of 3")
    expect(out).to_contain_text("89.4")
    expect(lead.get_by_text("Throughput evidence from 10 to 12.2")).to_be_visible()
