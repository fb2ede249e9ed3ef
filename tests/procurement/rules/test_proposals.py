import pytest

from benchmarks.proposals import rates
from procurement.rules.proposals.suggestions import suggest
from procurement.selectors import defaults, proposals
from sheets import document_process


def suggested(text, name="a.txt"):
    blocks = document_process.read(text.encode(), name).blocks
    found = suggest(blocks, defaults.bank(), proposals.vocabulary())
    return {item.key: item.value for item in found.suggestions}


@pytest.mark.parametrize("name", rates.SETS)
def test_most_stated_figures_are_suggested_and_none_wrongly(name):
    found = rates.measure(name)
    assert (found.right >= 0.9 * found.stated, found.wrong) == (True, 0), found.faults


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
