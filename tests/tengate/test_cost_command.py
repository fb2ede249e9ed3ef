import json

import pytest
from click.testing import CliRunner

from tengate.commands.cost import command


def run(tmp_path, rows, *flags):
    (tmp_path / "sheet").write_text("vendor,rate,yield\n" + rows)
    return CliRunner().invoke(command, [str(tmp_path / "sheet"), *flags])


@pytest.mark.parametrize(
    ("triage", "order"), [("0", "A 45.71 B 48.78 C 51.11"), ("25", "C 53.89 B 54.27 A 56.43")]
)
def test_triage_reverses_the_order(tmp_path, triage, order):
    result = run(tmp_path, "A,$32,70%\nB,40,0.82\nC,46,0.9", "--json", "--triage", triage)
    quotes = json.loads(result.stdout)["quotes"]
    assert " ".join(f"{q['vendor']} {q['per_usable_hour']}" for q in quotes) == order


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("", "The sheet holds no quotes."),
        ("A,40,0", "Row 2, yield: A yield of 0"),
        ("A,40,140%", "Row 2, yield: “140%” is not between"),
        ("A,40,", "Row 2, yield: This cell is blank."),
        ("A,$40,1\nB,JPY 5000,1", "B: No exchange rate from JPY to USD"),
        ("A,$0.90/episode,1", "A: A price per episode needs"),
    ],
)
def test_quotes_that_cannot_be_ranked_are_refused(tmp_path, rows, words):
    result = run(tmp_path, rows, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_a_whole_rate_card_gives_the_worked_example(tmp_path):
    sheet = tmp_path / "quotes.csv"
    headings = "Vendor,Rate,Yield,QA,Annotation,Storage,Egress,Fees,Conversion\n"
    sheet.write_text(headings + "A,$40,75%,5,$15,4%,90,,no\nB,$40,100%,,,,,2000,yes")
    flags = [str(sheet), "--json", "--triage", "25", "--hours", "1000", "--terabytes", "60"]
    quotes = json.loads(CliRunner().invoke(command, flags).stdout)["quotes"]
    assert [quote["per_usable_hour"] for quote in quotes] == ["50.00", "90.87"]

    sheet.write_text(headings + "A,$40,75%,€5,,,,,")
    assert "Give it in USD, as the rate is." in CliRunner().invoke(command, flags).stderr


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("B,JPY 5000,1,0.007,2030-01-01,", "35.00    100.0% claimed  B"),
        ("B,JPY 5000,1,0.007,,", "Row 3, exchange_date: An exchange rate needs its date."),
        ("B,5000,1,0.007,2030-01-01,", "Row 3, rate: Name its currency"),
        ("B,$35,1,,,600", "Row 3, order_hours: Give every row the same value."),
    ],
)
def test_a_sheet_converts_a_currency_at_a_dated_rate(tmp_path, row, words):
    sheet = tmp_path / "quotes.csv"
    headings = "Vendor,Rate,Yield,Exchange rate,Exchange date,Order hours"
    sheet.write_text(f"{headings}\nA,$40,1,,,500\n{row}")
    assert words in CliRunner().invoke(command, [str(sheet)]).output
