from decimal import Decimal

import pytest

from benchmarks.proposals import rates
from procurement.rules.proposals import price_sheet
from procurement.rules.proposals.suggestions import suggest
from procurement.selectors import defaults, proposals
from sheets import document_process, document_text


def suggested(text, name="a.txt"):
    blocks = document_process.read(text.encode(), name).blocks
    found = suggest(blocks, defaults.bank(), proposals.vocabulary())
    return {item.key: item.value for item in found.suggestions}


def mapped(sheet):
    blocks, words = document_process.read(sheet.encode(), "a.csv").blocks, proposals.vocabulary()
    found = price_sheet.read(blocks, price_sheet.guess(blocks, 1, words), defaults.bank(), words)
    prices = {item.key: item.value for item in found.reading.suggestions}
    return prices, [(tier.from_hours, tier.discount) for tier in found.tiers]


@pytest.mark.parametrize("name", rates.FITTED)
def test_most_stated_figures_are_suggested_and_none_wrongly(name):
    found = rates.measure(name)
    assert (found.right >= 0.9 * found.stated, found.wrong) == (True, 0), found.faults


def test_wording_that_the_rules_were_not_fitted_to_is_mostly_read_and_seldom_wrongly():
    found = rates.measure(rates.HELD_OUT)
    assert found.right >= 0.7 * found.stated, found.faults
    assert found.wrong <= 0.05 * found.suggested, found.faults


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("Nine out of ten hours will be usable.", "committed_yield", "90"),
        ("We have reduced our capture price from $50 to $44 per hour.", "capture_rate", "44"),
        ("Teleoperation comes to $41/hr, all in.", "capture_rate", "41"),
        ("Inspection of the recordings costs $4 per raw hour.", "qa_rate", "4"),
        ("No rig runs for more than 5 days without recalibration.", "calibration_interval", "5"),
        ("Each rig carries three RealSense D405 cameras.", "camera_count", "3"),
        ("We work three 8-hour shifts.", "shifts", "3"),
        ("How many usable hours will you deliver each week?\n260", "weekly_hours", "260"),
        ("Item | Value | Unit\nWeekly volume | 1 050 | usable hours", "weekly_hours", "1050"),
        ("SKU | Item | List price (USD)\nS-1 | Set-up | 4000", "setup_fee", "4000"),
        ("Item | List price | Your price\nSet-up | $4000 | $3000", "setup_fee", "3000"),
        ("Item | Min hours | Max hours | Price\nCapture | 1 | 499 | $40", "capture_rate", "40"),
        ("Item | From | Price\nCapture | 0 | $40\nCapture | 1,000 | $36", "capture_rate", "40"),
    ],
)
def test_a_figure_is_read_with_what_stands_around_it(text, key, value):
    assert suggested(text) == {key: value}


def test_the_lines_of_a_narrow_column_are_joined_and_its_heading_is_not():
    page = (
        "Capacity\nOur floor in Leeds would run 16\nteleoperation cells for you on three\n"
        "shifts a day. They record for 65%\nof each shift."
    )
    heading, paragraph = document_text.blocks(page, page=1)
    assert [heading.text, paragraph.text] == page.replace("\n", " ").split(" ", 1)


@pytest.mark.parametrize(
    "sheet",
    [
        "Item;Hours;Price\nCapture;up to 500;$40\nCapture;up to 2,000;$36\nCapture;over 2,000;$32",
        "Item;≤ 500 h;≤ 2,000 h;> 2,000 h\nCapture;$40;$36;$32",
        "Item;Hours;Price;Discount\nCapture;<500;$40;0%\n;<2k;;10%\n;2k+;;20%",
    ],
)
def test_a_tier_that_names_only_its_end_begins_where_the_last_one_ended(sheet):
    assert mapped(sheet) == (
        {"capture_rate": "40"},
        [(500, Decimal("0.1")), (2000, Decimal("0.2"))],
    )


@pytest.mark.parametrize(
    ("cell", "price"),
    [
        ("$4k", "4000"),
        ("\uff19\uff10\uff10", "900"),
        ("4.25E+03", "4250"),
        ("USD 900 flat", "900"),
        ("from $900", None),
        ("up to USD 900", None),
        ("$900+", None),
        ("-$900", None),
        ("($900)", None),
        ("10%", None),
        ("Free in first 100 h", None),
    ],
)
def test_a_mapped_cell_gives_a_price_only_if_it_states_one(cell, price):
    assert mapped(f"Item;Price\nSet-up;{cell}")[0].get("setup_fee") == price


@pytest.mark.parametrize(
    "text",
    [
        "Our yield is excellent.",
        "We guarantee a yield of 80–90%.",
        "Capture is $30 to $40 per raw hour.",
        "The yield is 85%. The yield is 90%.",
        "We do not guarantee a 95% yield.",
        "Other vendors reject 30% of their hours.",
        "We deliver up to 300 usable hours a week.",
        "We deliver 400 usable hours a month.",
        "The set-up fee is €1.200.",
        "We guarantee a yield of 140%.",
        "> Our yield is 90%.",
        "Depth adds $3 per raw hour.",
        "Weekend recording is $55 per hour.",
        "Exclusivity costs $10 per usable hour.",
        "The minimum order is 200 hours per week.",
        "Our capacity across all clients is 5,000 usable hours a week.",
        "We hold data for 90 days after final payment.",
        "A 5% discount applies for payment within 10 days.",
        "We expect to add 10 rigs next month.",
        "Case study: a humanoid maker\n- 80 rigs\n- 2,000 usable hours a week",
    ],
)
def test_what_is_not_plainly_stated_gives_no_number(text):
    assert suggested(text) == {}


def test_a_sheet_may_put_its_prices_first_and_write_them_with_an_exponent():
    sheet = "Price (EUR),Unit,Item\n4.25E+01,raw hour,Capture\n"
    assert suggested(sheet, "a.csv") == {"price_basis": "Per raw hour", "capture_rate": "42.5"}


def test_an_unknown_file_and_an_empty_one_say_why_they_give_nothing():
    assert "Tengate reads PDF" in document_process.read(bytes(range(256)) * 9, "a.bin").problem
    assert document_process.read(b" \n", "a.txt").problem == "It holds no text."
    assert document_process.read(b"", "a.csv").problem == "It holds no text."
