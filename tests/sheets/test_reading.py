import io
import zipfile
from datetime import date
from decimal import Decimal as D

import pytest
import xlsxwriter

import sheets
from sheets import Ambiguous, Column, Money, SheetError, Tab

COLUMNS = [
    Column("vendor", aliases=["supplier"], unique=True),
    Column("rate", "money", minimum=0),
    Column("yield", "share", blank=True),
]
HEAD = "vendor;rate;yield\n"


def read(data, columns=COLUMNS, **options):
    data = data.encode() if isinstance(data, str) else data
    return [tuple(row.values.values()) for row in sheets.read(data, columns, **options).rows]


def refusal(data, kind=SheetError, **options):
    with pytest.raises(kind) as caught:
        read(data, **options)
    return caught.value


@pytest.mark.parametrize(
    "text",
    [
        "vendor,rate,yield\nA,32.50,0.7",
        "vendor;rate;yield\r\nA;32,50;70 %\r\n;;\r\n",
        "YIELD \tRate\tSupplier\r70%\t32.5\tA\r",
        'Quotes, spring\n\nvendor, rate, yield, note\n\n"A", "32,5", 70, x\nTotal,32.5,\n',
        "sep=|\nvendor|rate|Yield (%)\nA|3.25E+01|70\nvendor|rate|Yield (%)\n",
    ],
)
def test_the_same_table_is_found_however_it_was_saved(text):
    assert read(text) == [("A", Money(D("32.5")), D("0.7"))]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((code, "Søn 数据") for code in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
        ("cp1252", "Müller & Söhne"),
        ("cp1250", "Dvořák"),
        ("cp1254", "Işık Yazılım"),
        ("cp949", "로봇 데이터"),
        ("cp1251", "Робот Данные"),
        ("cp932", "ロボットデータ"),
    ],
)
def test_names_survive_their_encoding(encoding, name):
    assert read(f"{HEAD}{name};1;1".encode(encoding))[0][0] == name


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1252", "Müller & Søn"), ("mac_roman", "Müller")]
)
def test_an_encoding_that_is_given_overrules_the_guess(encoding, name):
    data = f"{HEAD}{name};1;1".encode(encoding)
    assert read(data, answers={"encoding": encoding})[0][0] == name


def test_a_guessed_encoding_is_named_in_the_notes_and_beside_the_first_fault():
    note = "The text was read as cp1250. If letters look wrong, save the sheet as CSV UTF-8."
    columns = [sheets.Column("vendor"), sheets.Column("rate", "number")]

    assert sheets.read("vendor;rate\nDvořák;1".encode("cp1250"), columns).notes == (note,)
    assert sheets.read("vendor;rate\nDvořák;1".encode(), columns).notes == ()
    with pytest.raises(sheets.SheetError) as refused:
        sheets.read("vendor;rate\nDvořák;x".encode("cp1250"), columns)
    assert refused.value.faults[0].message.endswith(note)


def test_the_only_accent_may_be_on_the_last_row_of_a_long_sheet():
    data = ("vendor\n" + f"{'A' * 99}\n" * 3000 + "Dvořák").encode()
    assert sheets.read(data, [sheets.Column("vendor")]).rows[-1]["vendor"] == "Dvořák"


@pytest.mark.parametrize(
    ("cell", "money"),
    [
        ("$1,234.50", Money(D("1234.5"), "USD")),
        ("1.234,50\xa0€", Money(D("1234.5"), "EUR")),
        ("CHF 1'234.50", Money(D("1234.5"), "CHF")),
        ("1 234,5", Money(D("1234.5"))),
        ("₹12,34,567", Money(D(1234567), "INR")),
        ("USD 0.90 per episode", Money(D("0.9"), "USD", "episode")),
        ("４０", Money(D(40))),
    ],
)
def test_money_keeps_its_currency(cell, money):
    assert read(f"{HEAD}A;{cell};")[0][1] == money


@pytest.mark.parametrize("cell", ["NaN", "inf", "about 40", "30-40", "1,2,3", "1e99", "40k", "-1"])
def test_what_is_no_amount_is_a_fault(cell):
    (fault,) = refusal(f"{HEAD}A;{cell};").faults
    assert (fault.row, fault.column) == (2, "rate")


def test_a_number_with_two_readings_is_asked_about():
    text = f"{HEAD}A;1,234;70%"
    error = refusal(text, Ambiguous)
    assert (error.key, error.question) == ("decimal", "Row 2, rate: Which number is “1,234”?")
    answered = [read(text, answers={error.key: o.value})[0][1].amount for o in error.options]
    assert answered == [1234, D("1.234")]


def test_other_numbers_settle_the_decimal_mark_only_if_they_agree():
    assert read(f"{HEAD}A;1,234;0,7")[0][1].amount == D("1.234")
    assert read(f"{HEAD}A;1,234;0.7")[0][1].amount == 1234
    assert refusal(f"{HEAD}A;1,234;0.7\nB;1;0,7", Ambiguous).key == "decimal"


def test_a_small_number_under_a_percent_heading_is_asked_about():
    text = "vendor,rate,yield %\nA,1,0.85"
    assert refusal(text, Ambiguous).key == "shares:yield"
    assert read(text, answers={"shares": "fraction"})[0][2] == D("0.85")


def test_a_repeated_heading_is_asked_about():
    text = "vendor,rate,rate,yield\nA,1,2,"
    assert refusal(text, Ambiguous).key == "column:rate"
    assert read(text, answers={"column:rate": "3"})[0][1].amount == 2


def test_every_fault_is_listed_by_row():
    error = refusal("Title\nvendor,rate,yield\nA,,0.7\nA,1,1.4\nB,32,5,0.7")
    assert error.message.splitlines() == [
        "Row 3, rate: This cell is blank.",
        "Row 4, vendor: “A” is already in row 3.",
        "Row 4, yield: “1.4” is not between 0 and 100%. Write it like 85% or 0.85.",
        "Row 5: There are more cells than headings. Put quotes round a value that holds “,”.",
    ]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("", {}, "The file is empty."),
        ("vendor,price\n", {}, "No column is headed rate or yield."),
        ("a,b\n", {}, "No row of headings was found."),
        (HEAD + '"A;1;1\nB;1;1', {}, "Row 2: A quotation mark is never closed."),
        (b"PK\x03\x04junk", {}, "The workbook is damaged"),
        (b"%PDF-1.7", {}, "This is not a sheet."),
        (HEAD, {"max_bytes": 5}, "The file is over the limit of 5 bytes."),
        (HEAD + "A;1;\nB;1;", {"max_rows": 1}, "The sheet is over the limit of 1 rows."),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(data, options, message):
    assert refusal(data, **options).message.startswith(message)


def test_single_cells_are_typed():
    flag, day = Column("ok", "boolean"), Column("day", "date")
    cells = ["Yes", "TRUE", 1.0, "pass", "WAHR", "no", False, "0", "Fail"]
    assert [sheets.parse(cell, flag) for cell in cells] == [True] * 5 + [False] * 4
    assert sheets.parse("31.01.2030", day) == sheets.parse("2030-01-31", day) == date(2030, 1, 31)
    with pytest.raises(Ambiguous, match="Which day"):
        sheets.parse("01/02/2030", day)


def test_units_in_headings_and_cells_are_converted():
    columns = [Column("length", "number", units={"s": 1, "min": 60})]
    assert read("Length (min)\n2\n30 s\n0:01:05", columns) == [(120,), (30,), (65,)]
    assert "“frames” is not one of" in refusal("Length (frames)\n2", columns=columns).message


def workbook(cells):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        tab = book.add_worksheet()
        for place, values in cells.items():
            tab.write_row(place, values)
    return out.getvalue()


def test_a_workbook_keeps_its_row_numbers_and_sheds_float_noise():
    data = workbook({"C4": ["vendor", "rate", "yield"], "C6": [7, 1.234, 0.95 - 0.1]})
    (row,) = sheets.read(data, COLUMNS).rows
    assert (row.number, *row.values.values()) == (6, "7", Money(D("1.234")), D("0.85"))


def test_error_cells_and_currency_formats_are_warned_of():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        tab = book.add_worksheet()
        tab.write_row("A1", ["vendor", "rate", "yield"])
        for row, sign in enumerate("€¥", 1):
            tab.write_row(row, 0, [sign, 40], book.add_format({"num_format": f"[${sign}]0"}))
        tab.write_formula("C2", "=1/0", None, "#DIV/0!")
    table = sheets.read(out.getvalue(), COLUMNS)
    assert "were read as blank" in table.notes[0]
    assert [row["rate"].currency for row in table.rows] == ["EUR", "¥"]


def test_a_stray_far_cell_is_refused_before_it_fills_the_memory():
    assert "stray cell" in refusal(workbook({"A1": ["vendor"], "ZZ40000": [1]})).message


def test_two_fitting_tabs_are_asked_about():
    tabs = (Tab(name, ["vendor", "rate", "yield"], [[name, 1, 1]]) for name in ("Old", "New"))
    data = sheets.write_xlsx(Tab("Empty", [], []), *tabs)
    assert [option.value for option in refusal(data, Ambiguous).options] == ["Old", "New"]
    assert read(data, answers={"tab": "New"})[0][0] == "New"


def test_an_open_document_sheet_is_read():
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="{}" office:value="{}"/>'
    rows = [
        "".join(map(text.format, ["vendor", "rate", "yield"])),
        text.format("A") + number.format("currency", 32.5) + number.format("percentage", 0.7),
    ]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<d><table:table table:name="Q">{table}</table:table></d>')
    assert read(out.getvalue()) == [("A", Money(D("32.5")), D("0.7"))]
