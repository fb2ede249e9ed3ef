import io
import zipfile
from decimal import Decimal as D

import pytest
import xlsxwriter

import sheets
from procurement.rules import quote_sheet, workbook
from procurement.selectors import defaults
from sheets import Column, Money

RATE = [Column("vendor"), Column("rate", "money")]


def formatted(headings, rows):
    """A table that starts at C3 of the second tab. A pair is a number and its format."""
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        book.add_worksheet()
        tab = book.add_worksheet()
        for y, row in enumerate([headings, *rows], 2):
            for x, cell in enumerate(row, 2):
                value, code = cell if isinstance(cell, tuple) else (cell, "General")
                tab.write(y, x, value, book.add_format({"num_format": code}))
    return out.getvalue()


def price(cell, currency):
    content = formatted(["Key", "Answer"], [["rfp.currency", currency], ["setup_fee", cell]])
    table = sheets.read(content, workbook.COLUMNS)
    return workbook.read(table, defaults.bank(), {}).answers.values["setup_fee"]


def test_a_cells_format_names_its_currency():
    formats = {
        "#,##0.00\\ [$€-407]": "EUR",
        '"£"#,##0.00;[Red]\\-"£"#,##0.00': "GBP",
        "[$CHF-807]\\ #,##0.00": "CHF",
        "[$￥-411]#,##0": "¥",
        '_("$"* #,##0.00_)': "USD",
        '#,##0.00\\ "zł"': "PLN",
        '0.00" €/h"': "EUR",
        "#,##0.00\\ _€": None,
        "[$-409]#,##0.00": None,
        '0" pcs"': None,
        "General": None,
    }
    content = formatted(["vendor", "rate"], [["A", (55, code)] for code in formats])
    found = [row["rate"] for row in sheets.read(content, RATE).rows]
    assert found == [Money(D(55), code) for code in formats.values()]


def test_an_open_document_cell_names_its_currency():
    text = '<t:table-cell office:value-type="string"><text:p>{}</text:p></t:table-cell>'
    euros = '<t:table-cell office:value-type="currency" office:currency="EUR" office:value="55"/>'
    rows = (
        f"<t:table-row>{text.format('vendor')}{text.format('rate')}</t:table-row>"
        f'<t:table-row t:number-rows-repeated="2">{text.format("A")}{euros}</t:table-row>'
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    table = f'<t:table t:name="Q">{rows}</t:table>'.replace("t:t", "table:t")
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<d {spaces}>{table.replace(' t:', ' table:')}</d>")
    found = [row["rate"] for row in sheets.read(out.getvalue(), RATE).rows]
    assert found == [Money(D(55), "EUR")] * 2


def test_a_format_may_not_contradict_its_heading():
    content = formatted(["vendor", "rate (CAD)"], [["A", (55, "$0.00")]])
    assert sheets.read(content, RATE).rows[0]["rate"] == Money(D(55), "CAD")
    with pytest.raises(sheets.SheetError, match="formatted as €, but its heading says CAD"):
        sheets.read(formatted(["vendor", "rate (CAD)"], [["A", (55, "€0.00")]]), RATE)


@pytest.mark.parametrize(
    ("cell", "fits", "refusal"),
    [
        ("¥55", "JPY", "This is in ¥, but the row Currency says USD"),
        ("55 kr", "NOK", "This is in kr, but the row Currency says USD"),
        ((55, "[$€-407]0.00"), "EUR", "formatted as EUR, but the row Currency says USD"),
    ],
)
def test_a_price_in_another_currency_than_the_workbooks_is_refused(cell, fits, refusal):
    assert price(cell, fits) == "55"
    with pytest.raises(sheets.SheetError, match=refusal):
        price(cell, "USD")


def test_a_dollar_sign_fits_any_dollar():
    assert price((55, "$0.00"), "CAD") == "55"
    with pytest.raises(sheets.SheetError, match="This is in USD"):
        price("US$55", "CAD")


def test_a_quote_may_not_contradict_its_rows_currency():
    table = sheets.read("vendor,rate,yield,currency\nA,¥5500,0.8,USD".encode(), quote_sheet.COLUMNS)
    with pytest.raises(sheets.SheetError, match="This is in ¥, but its row's currency is USD"):
        quote_sheet.read(table, {})
