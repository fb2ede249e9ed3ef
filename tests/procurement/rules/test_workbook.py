import io

import openpyxl
import pytest

import sheets
from procurement.rules import workbook
from procurement.selectors import defaults
from tests.procurement.build import ANSWERS
from tests.procurement.vendors import filled_workbook

BANK = defaults.bank()


def exported(title="Totes"):
    return workbook.write(
        title=[title],
        reference="RFP-1",
        spec=defaults.starter("teleoperated"),
        spec_version=3,
        bank=BANK,
        currency="USD",
        gates=[(gate, "Required") for gate in defaults.gates()],
    )


def read(values, **settled):
    rows = [(key, value) for key, value in ({"rfp.currency": "USD"} | values).items()]
    content = sheets.write_xlsx(sheets.Tab("Answers", ("Key", "Answer"), rows))
    return workbook.read(sheets.read(content, workbook.COLUMNS), BANK, settled).answers


def test_the_exported_workbook_comes_back_with_every_answer_and_holds_no_formula():
    content = exported("=1+1")
    book = openpyxl.load_workbook(io.BytesIO(content))
    shown = [tab.title for tab in book if tab.sheet_state == "visible"]
    assert shown == ["Answers", "Spec", "Gates"]
    assert (book["Answers"]["A1"].value, book["Answers"]["A1"].data_type) == ("=1+1", "s")
    table = sheets.read(filled_workbook(content, ANSWERS), workbook.COLUMNS)
    filled = workbook.read(table, BANK, {})
    assert (filled.answers.values, filled.reference, filled.spec_version) == (ANSWERS, "RFP-1", 3)
    with pytest.raises(sheets.SheetError, match="No question is answered"):
        workbook.read(sheets.read(content, workbook.COLUMNS), BANK, {})


def test_each_single_choice_has_a_drop_down_in_its_answer_cell():
    book = openpyxl.load_workbook(io.BytesIO(exported()))
    offered = {}
    for rule in book["Answers"].data_validations.dataValidation:
        tab, cells = rule.formula1.split("!")
        key = book["Answers"][str(rule.sqref)].offset(column=3).value
        offered[key] = [cell.value for (cell,) in book[tab][cells]]
    assert list(offered) == [part.key for part in BANK.parts if part.kind in ("choice", "yes_no")]
    assert offered["egress_payer"] == ["The vendor", "The buyer", "Will not state"]
    assert offered["pilot_offered"] == ["Yes", "No", "Will not state"]


def test_answers_are_read_as_people_write_them():
    answers = read(
        {
            "committed_yield": "87,5 %",
            "rejection_rate": 0,
            "label_accuracy": "n/a",
            "sync_error": "6 ms",
            "streams": "actions, rgb video",
            "price_basis": "per raw hour",
            "capture_rate": "$40/h",
            "setup_fee": "1,250.50",
            "residency": "=1+1",
            "reuse_rights": "will not state",
            "consent_records": "-",
            "pilot_offered": True,
        }
    )
    assert answers.values == {
        "committed_yield": "87.5",
        "rejection_rate": "0",
        "sync_error": "6",
        "streams": ["RGB video", "Actions"],
        "price_basis": "Per raw hour",
        "capture_rate": "40",
        "setup_fee": "1250.5",
        "residency": "=1+1",
        "pilot_offered": "Yes",
    }
    assert answers.withheld == ["reuse"]


@pytest.mark.parametrize(
    ("key", "cell", "readings"),
    [
        ("rejection_rate", 0.5, {"fraction": "50", "percent": "0.5"}),
        ("setup_fee", "1.250", {"point": "1.25", "comma": "1250"}),
    ],
)
def test_what_can_be_read_two_ways_is_asked_about(key, cell, readings):
    with pytest.raises(sheets.Ambiguous) as asked:
        read({key: cell})
    assert {
        option.value: read({key: cell}, **{asked.value.key: option.value}).values[key]
        for option in asked.value.options
    } == readings


def test_every_fault_is_listed_by_row():
    faulty = {
        "committed_yield": "140%",
        "sync_error": "0.006 s",
        "price_basis": "Per raw hour",
        "capture_rate": "0.90 per episode",
        "qa_rate": "€5",
        "egress_payer": "Both",
        "colour": "Red",
    }
    with pytest.raises(sheets.SheetError) as refused:
        read(faulty)
    assert [(fault.row, fault.message) for fault in refused.value.faults] == [
        (3, "“140%” is not between 0 and 100%. Write it like 85% or 0.85."),
        (4, "“0.006 s” is not a number in a unit that this column takes."),
        (6, "This is priced per episode, but the row is charged “Per raw hour”."),
        (7, "This is in EUR, but the row Currency says USD."),
        (8, "“Both” is not one of: The vendor, The buyer."),
        (9, "No question has the key “colour”."),
    ]
