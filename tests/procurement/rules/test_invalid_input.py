from decimal import Decimal as D

import pytest

import sheets
from core.documents import MAX_TEXT
from core.errors import DomainError
from procurement.rules import bank_editing, bank_sheet, cost, quote_sheet, workbook
from procurement.rules.questions import MAX_PARTS, Answers, Bank, Part
from procurement.rules.quote import Assumptions
from procurement.rules.rate_card import CostAdjustment, CostPlan
from procurement.rules.spec import MAX_QUESTIONS, Requirement, Spec
from procurement.selectors import defaults

ARM = {"key": "arm", "label": "Arm"}
EURO = {"currency": "EUR", "rate": "1.1", "on": "2030-01-01"}


def cause(call, *arguments, error=DomainError, **named):
    with pytest.raises(error) as refused:
        call(*arguments, **named)
    return refused.value.message


def table(lines, columns):
    return sheets.read("\n".join(lines).encode(), columns)


@pytest.mark.parametrize(
    ("document", "content", "message"),
    [
        (
            Part,
            ARM | {"kind": "choice", "options": ["Left", "LEFT"]},
            "“Arm” lists an option twice.",
        ),
        (
            Part,
            ARM | {"kind": "yes_no", "flags": {"Maybe": "vague"}},
            "“Arm” has a red flag on “Maybe”, which is no option.",
        ),
        (
            Requirement,
            ARM | {"comparison": "one_of", "value": "0"},
            "“Arm” takes options, not a number.",
        ),
        (
            CostPlan,
            {"task_mix": {"simple": "0.5", "complex": "0.25"}},
            "The task mix adds up to 75%, not 100%.",
        ),
        (
            Assumptions,
            {"exchange_rates": [EURO, EURO | {"rate": "1.2"}]},
            "A currency has more than one exchange rate.",
        ),
        (
            CostAdjustment,
            {"tiers": [{"from_hours": 500, "discount": share} for share in ("0.1", "0.2")]},
            "Two volume tiers start at the same number of hours.",
        ),
    ],
)
def test_a_document_that_contradicts_itself_is_refused(document, content, message):
    assert cause(document.parse, content) == message


def test_a_bank_holds_from_one_question_to_its_limit_of_fields():
    def bank(size):
        parts = [ARM | {"key": f"arm_{n}", "kind": "text"} for n in range(size)]
        question = {"key": "arms", "title": "Arms", "text": "", "parts": parts}
        return Bank.parse({"title": "Ours", "questions": [question]})

    assert len(bank(MAX_PARTS).parts) == MAX_PARTS
    assert cause(bank, MAX_PARTS + 1) == "A bank holds up to 300 answer fields."
    assert cause(bank_editing.with_questions, bank(1), []) == "Keep at least one question."


def asking(*questions):
    share = {"label": "Drops", "comparison": "at_most", "value": "5", "unit": "%"}
    asked = [share | {"key": f"review_{n}", "question": text} for n, text in enumerate(questions)]
    return Spec.parse(
        {"title": "Totes", "sections": [{"heading": "Review", "requirements": asked}]}
    )


def test_questions_for_reviewers_are_limited_and_a_blank_one_is_a_gap():
    most = ["Is it dropped?"] * MAX_QUESTIONS
    assert asking(*most).gaps() == []
    assert cause(asking, *most, "Is it bent?") == "A spec puts up to 10 questions to reviewers."
    assert asking(" ").gaps() == ["“Drops” has no question for reviewers."]


@pytest.mark.parametrize(
    ("given", "faults"),
    [
        ({"values": {"sync_error": ["6"]}}, {"sync_error": "Give one value, not a list."}),
        ({"values": {"sync_error": "1e13"}}, {"sync_error": "“1e13” is too large or too small."}),
        ({"values": {"sync_error": "NaN"}}, {"sync_error": "“NaN” is too large or too small."}),
        ({"values": {"sync_error": "-1"}}, {"sync_error": "Give a number that is not negative."}),
        ({"values": {"colour": "Red"}}, {"colour": "No question asks for “colour”."}),
        ({"withheld": ["colour"]}, {"colour": "There is no question “colour”."}),
    ],
)
def test_a_faulty_answer_is_named_by_its_key(given, faults):
    with pytest.raises(DomainError) as refused:
        Answers(currency="USD", **given).checked(defaults.bank())
    assert refused.value.fields == faults


@pytest.mark.parametrize(
    "fault",
    [
        {"price": D(-1)},
        {"hours": D(0)},
        {"months": 0},
        {"utilisation": D(0)},
        {"utilisation": D(2)},
    ],
)
def test_an_impossible_rig_is_not_amortised(fault):
    rig = {"price": D(1), "shifts": 1, "hours": D(8), "days": 22, "months": 18, "utilisation": D(1)}
    assert cause(cost.rig_amortisation, **rig | fault) == (
        "A rig needs a price, working time, and a utilisation of up to 100%."
    )


@pytest.mark.parametrize(("usable", "threshold"), [(D(101), None), (D(-1), None), (D(50), D(15))])
def test_an_impossible_lot_has_no_payable_hours(usable, threshold):
    assert cause(cost.payable, D(100), usable, threshold) == (
        "Usable hours must lie within raw hours, and the threshold within 100%."
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            [f"Arm {n},," for n in range(MAX_PARTS + 1)],
            "The sheet is over the limit of 300 answer fields for a bank.",
        ),
        ([",Which arm?,"], "Row 2: The question is blank."),
        ([f"Arm,{'a' * (MAX_TEXT + 1)},"], "Row 2: A cell is over the limit of 20,000 characters."),
        (["Payload,,kg"], "Row 2: There is a unit, but no kind. Say number, percentage or money."),
    ],
)
def test_a_faulty_sheet_of_questions_is_refused(rows, message):
    read = table(["question,wording,unit", *rows], bank_sheet.COLUMNS)
    assert cause(bank_sheet.questions, read, {}, error=sheets.SheetError) == message


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            ["A,40,80%,EUR,2,2030-01-01", "B,45,90%,EUR,3,2030-01-01"],
            "Row 3, exchange_rate: An earlier row has another rate or date for EUR.",
        ),
        (
            ["A,40,80%,EUR,2,2030-01-01"],
            "Name the currency that the exchange rates lead to, as buyer_currency.",
        ),
        (["A,40/day,80%,USD,,"], "Row 2, rate: A rate is per hour or per episode."),
    ],
)
def test_a_faulty_sheet_of_quotes_is_refused(rows, message):
    headings = "vendor,rate,yield,currency,exchange_rate,exchange_date"
    read = table([headings, *rows], quote_sheet.COLUMNS)
    assert cause(quote_sheet.read, read, {}, error=sheets.SheetError) == message


@pytest.mark.parametrize("currency", ["", "Dollars"])
def test_a_workbook_needs_the_code_of_its_currency(currency):
    read = table(["Key,Answer", f"rfp.currency,{currency}", "sync_error,6"], workbook.COLUMNS)
    assert cause(workbook.read, read, defaults.bank(), {}, error=sheets.SheetError) == (
        "The row Currency needs the code of the prices' currency, such as USD."
    )
