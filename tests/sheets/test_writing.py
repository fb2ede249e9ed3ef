import io
import zipfile
from datetime import date
from decimal import Decimal

import pytest

import sheets
from sheets import Column, Tab

NAMES = ["=1+1", "@SUM(A1)", "+44 20", "-x", "{=1+1}", "<b>O'Neil & Søn</b>", "007", "a\nb"]
HEADINGS = ["name", "rate", "ok", "day"]
COLUMNS = list(map(Column, HEADINGS, ["text", "number", "boolean", "date"]))
ROWS = [[name, Decimal("-1.5"), True, date(2030, 1, 2)] for name in NAMES]


def xlsx(headings, rows):
    return sheets.write_xlsx(Tab("Offers: 1/2", headings, rows, title=["=Title"]))


@pytest.mark.parametrize("write", [sheets.write_csv, xlsx])
def test_what_is_written_reads_back_the_same(write):
    table = sheets.read(write(HEADINGS, ROWS), COLUMNS)
    assert [list(row.values.values()) for row in table.rows] == ROWS


def test_a_workbook_holds_no_formula():
    with zipfile.ZipFile(io.BytesIO(xlsx(HEADINGS, ROWS))) as archive:
        assert b"<f" not in archive.read("xl/worksheets/sheet1.xml")


def test_a_csv_guards_text_but_not_negative_numbers():
    assert sheets.write_csv(["a", "b"], [[" =1+1", -2]]) == b"\xef\xbb\xbfa,b\r\n'=1+1,-2\r\n"


def test_text_too_long_for_a_workbook_is_refused_and_not_cut():
    with pytest.raises(sheets.SheetError, match="does not fit"):
        xlsx(["a"], [["x" * 40_000]])
