import pytest

import sheets
from core.errors import DomainError
from procurement.exports import bank_files
from procurement.rules import bank_editing, bank_sheet
from procurement.rules.questions import Answers, Kind, Part, Question
from procurement.selectors import defaults


def read(content):
    return bank_files.read(sheets.read(content, bank_sheet.COLUMNS), title="Ours")


def faults(text):
    with pytest.raises(sheets.SheetError) as refusal:
        read(text.encode())
    return [(fault.row, fault.message) for fault in refusal.value.faults]


def test_the_four_banks_can_all_be_asked_together():
    banks = [defaults.bank(key) for key in defaults.BANKS]

    together = bank_editing.with_questions(banks[0], [q for bank in banks for q in bank.questions])

    assert [len(bank.questions) for bank in banks] == [15, 8, 5, 6]
    assert {part.requirement for part in together.parts} - {""} <= set(
        defaults.known_requirements()
    )
    assert {flag for part in together.parts for flag in part.flags.values()} == {
        *("hidden_prices", "no_pilot", "proprietary_format", "no_consent_records", "broad_reuse"),
        *("no_buyer_sample", "withheld_documents", "headline_volume", "unnamed_robot"),
        *("general_consent", "blurring_for_consent"),
    }


@pytest.mark.parametrize("key", defaults.BANKS)
def test_a_bank_comes_back_unchanged_from_a_workbook_and_from_csv(key):
    bank = defaults.bank(key)
    tab = bank_sheet.tab(bank)

    assert read(sheets.write_xlsx(tab)).questions == bank.questions
    assert read(sheets.write_csv(tab.headings, tab.rows)).questions == bank.questions


def test_a_sheet_that_somebody_typed_needs_no_keys():
    bank = read(
        "Question;Field;Type;Unit;Choices;Gate\n"
        "Sites;How many;Number;sites;;5\n"
        ";Where;;;;\n"
        "SITES;Since when;;;;\n"
        "=1+1;;;;Red, Green;\n"
        "保険;;Yes/No;;;2,3\n".encode()
    )

    assert [(q.title, q.gates, [p.kind for p in q.parts]) for q in bank.questions] == [
        ("Sites", [5], [Kind.NUMBER, Kind.TEXT, Kind.TEXT]),
        ("=1+1", [], [Kind.CHOICE]),
        ("保険", [2, 3], [Kind.YES_NO]),
    ]
    assert read(sheets.write_xlsx(bank_sheet.tab(bank))) == bank


def test_each_faulty_row_is_named():
    found = faults(
        "Question,Wording,Kind,Gates,Field key\n"
        "Colour,,One choice,,\n"
        "Price,,Text,,capture_rate\n"
        "Sites,How many?,Number,,\n"
        "Sites,Where?,Text,,\n"
        "Docs,,Text,11,\n"
    )

    assert [row for row, _ in found] == [2, 3, 5, 6]
    assert "a choice needs options" in found[0][1]
    assert "must keep that field's kind" in found[1][1]
    assert "differs from row 4" in found[2][1]
    with pytest.raises(sheets.SheetError, match="no question under them"):
        read(b"Question,Kind\n")


def test_a_question_asks_for_one_file_at_most():
    parts = [{"key": key, "label": key, "kind": "file"} for key in "ab"]

    with pytest.raises(DomainError, match="asks for two files"):
        Question.parse({"key": "q", "title": "Papers", "text": "", "parts": parts})


def test_will_not_state_is_an_answer_and_a_blank_is_none():
    bank = defaults.bank("review")
    values = {"label_agreement": "91.50", "gold_share": "", "labels_commercial": "yes"}

    answers = Answers(currency="USD", values=values, withheld=["taxonomy"]).checked(bank)

    assert answers.values == {"label_agreement": "91.5", "labels_commercial": "Yes"}
    assert [question.key for question in answers.unanswered(bank)] == ["review_depth", "drift"]
    with pytest.raises(DomainError, match="“excellent” is not a number"):
        Answers(currency="USD", values={"label_agreement": "excellent"}).checked(bank)


def test_a_price_that_a_stored_bank_asks_for_a_raw_hour_is_shown_per_raw_hour():
    part = Part(key="qa_rate", label="QA", kind="money", unit="a raw hour")

    shown = Answers(currency="USD", values={"qa_rate": "5"}).shown(part)

    assert shown == "USD\N{NO-BREAK SPACE}5.00 per raw hour"
