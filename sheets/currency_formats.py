"""The currencies that a workbook shows through its cells' formats, which calamine leaves out."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from sheets.columns import FormattedAmount
from sheets.numbers import currency

#: By row and column, counted from 0.
Signs = dict[int, dict[int, str]]

# A currency with its locale, a quoted text, or what shows nothing: a colour, padding, digits.
_FORMAT_PART = re.compile(
    r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|([^#0?.,()\-])|.'
)
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def signs(archive: ZipFile) -> dict[str, Signs]:
    """By the name of the tab."""
    names = archive.namelist()
    if "content.xml" in names:
        return _of_ods(archive) if b":currency=" in archive.read("content.xml") else {}
    return _of_xlsx(archive) if "xl/styles.xml" in names else {}


def marked(rows: Iterator[list[Any]], signs: Signs, *, first_column: int) -> Iterator[list[Any]]:
    for number, row in enumerate(rows):
        for column, sign in signs.get(number, {}).items():
            place = column - first_column
            if 0 <= place < len(row) and type(row[place]) in (int, float):
                row[place] = FormattedAmount(row[place])
                row[place].sign = sign
        yield row


def _sign_in(format_code: str) -> str | None:
    parts = _FORMAT_PART.findall(unicodedata.normalize("NFKC", format_code.partition(";")[0]))
    shown = "".join("".join(part) or " " for part in parts)
    return next((word for word in re.split("[ /]", shown) if currency(word)), None)


def _of_xlsx(archive: ZipFile) -> dict[str, Signs]:
    def elements(name: str, path: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(archive.read(f"xl/{name}")).findall(path)

    formats = {
        each.get("numFmtId"): _sign_in(each.get("formatCode", ""))
        for each in elements("styles.xml", "{*}numFmts/{*}numFmt")
    }
    styles = {
        str(index): sign
        for index, each in enumerate(elements("styles.xml", "{*}cellXfs/{*}xf"))
        if (sign := formats.get(each.get("numFmtId")))
    }
    if not styles:
        return {}
    files = {
        each.get("Id"): posixpath.join("/xl", each.get("Target", "")).lstrip("/")
        for each in elements("_rels/workbook.xml.rels", "*")
    }
    return {
        tab.get("name", ""): _of_xlsx_tab(archive, files[value], styles)
        for tab in elements("workbook.xml", "{*}sheets/{*}sheet")
        for name, value in tab.items()
        if name.endswith("}id") and files.get(value) in archive.namelist()
    }


def _of_xlsx_tab(archive: ZipFile, name: str, styles: dict[str, str]) -> Signs:
    found: Signs = defaultdict(dict)
    number = 0
    with archive.open(name) as file:
        for _, row in ElementTree.iterparse(file):
            if not row.tag.endswith("}row"):
                continue
            # A row or cell that names no place follows the one before it.
            number, column = int(row.get("r", number + 1)), 0
            for cell in row:
                column = _column(cell.get("r", "")) or column + 1
                if len(cell) and (sign := styles.get(cell.get("s", "0"))):
                    found[number - 1][column - 1] = sign
            row.clear()
    return found


def _column(reference: str) -> int:
    """28 for "AB7"."""
    letters = reference.rstrip("0123456789").upper()
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _of_ods(archive: ZipFile) -> dict[str, Signs]:
    tabs: dict[str, Signs] = {}
    found: Signs = {}
    number = 0
    with archive.open("content.xml") as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag == f"{_TABLE}table":
                tabs[element.get(f"{_TABLE}name", "")], found, number = found, {}, 0
            elif element.tag == f"{_TABLE}table-row":
                end = number + int(element.get(f"{_TABLE}number-rows-repeated", 1))
                if in_row := _of_ods_row(element):
                    found |= dict.fromkeys(range(number, end), in_row)
                number = end
                element.clear()
    return tabs


def _of_ods_row(row: ElementTree.Element) -> dict[int, str]:
    found: dict[int, str] = {}
    column = 0
    for cell in row:
        end = column + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if currency(code := cell.get(f"{_OFFICE}currency", "")):
            found |= dict.fromkeys(range(column, end), code)
        column = end
    return found
