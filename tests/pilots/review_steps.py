"""The review's pages, driven by keyboard and clicks. Each starts from any tab of the delivery."""

from playwright.sync_api import expect

from tests.pilots.steps import tab


def draw(page):
    tab(page, "Review")
    page.get_by_role("button", name="Draw the sample").click()
    expect(page.get_by_text("The sample is drawn.")).to_be_visible()


def review_all(page, keys=lambda number: "uAB1"):
    """Work through the queue, and end on the results. Returns the number of episodes.

    `keys(number)` gives the keys to press: by default usable, no to the starter's two questions,
    and the first label on offer.
    """
    tab(page, "Review")
    page.get_by_role("link", name="Review episodes").click()
    done = page.get_by_text("You have nothing left to review.")
    number = 0
    while True:
        expect(page.get_by_text(f"{number} reviewed by you").or_(done)).to_be_visible()
        if done.is_visible():
            tab(page, "Results")
            return number
        page.wait_for_load_state("domcontentloaded")
        page.keyboard.type(keys(number))
        page.keyboard.press("Enter")
        number += 1
