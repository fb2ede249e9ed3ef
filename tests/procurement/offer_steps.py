"""The offers stage in a browser, by clicking alone. Each starts on any page of the purchase."""

from playwright.sync_api import expect

from procurement.rules.questions import Kind
from procurement.selectors import defaults
from tests.procurement.build import ANSWERS


def open_offers(page):
    page.get_by_role("navigation", name="This purchase").get_by_role("link", name="Offers").click()
    expect(page.get_by_role("heading", name="Offers", exact=True)).to_be_visible()


def add_vendor(page, name, email=""):
    open_offers(page)
    page.get_by_label("Vendor", exact=True).fill(name)
    page.get_by_label("Contact's email").fill(email)
    page.get_by_role("button", name="Add vendor").click()
    expect(page.get_by_text(f"{name} is added.")).to_be_visible()


def fill_answers(page, values):
    """`values` are by the keys of the default questions' parts."""
    for part in defaults.bank().parts:
        value, field = values.get(part.key), page.locator(f"[name='answer-{part.key}']")
        if not value:
            continue
        if part.kind == Kind.CHOICES:
            for option in value:
                field.and_(page.get_by_label(option, exact=True)).check()
        elif part.choices:
            field.select_option(value)
        else:
            field.fill(value)


def type_in_offer(page, name, **values):
    """Enter the usual answers, changed by `values`, for a vendor that has been added."""
    open_offers(page)
    page.get_by_role("link", name=f"Enter answers from {name}").click()
    fill_answers(page, ANSWERS | values)
    page.get_by_role("button", name="Record the offer").click()
    expect(page.get_by_text(f"The offer from {name} is recorded.")).to_be_visible()
