"""Tables out, as XLSX or CSV. Text stays text: `=1+1` is never a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from sheets.errors import SheetError

XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

Value = str | bool | int | float | Decimal | date | None


@dataclass(frozen=True)
class Tab:
    name: str
    headings: Sequence[str]
    rows: Iterable[Sequence[Value]]
    #: Lines above the table.
    title: Sequence[str] = ()
    #: Excel number formats by heading, such as "0.0%".
    formats: Mapping[str, str] = field(default_factory=dict)
    #: Drop-down lists, by the index of the row and the heading.
    choices: Mapping[tuple[int, str], Sequence[str]] = field(default_factory=dict)

    @property
    def top(self) -> int:
        """The index of the row of headings."""
        return len(self.title) + 1 if self.title else 0


def write_csv(headings: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(map(_csv_cell, headings))
    writer.writerows(map(_csv_cell, row) for row in rows)
    # Without the byte-order mark Excel assumes a legacy encoding.
    return out.getvalue().encode("utf-8-sig")


def _spelled(value: Value) -> Value:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        # A spreadsheet's times have no zone.
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    return value


def _csv_cell(value: Value) -> Value:
    value = _spelled(value)
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value.lstrip()}"
    return f"{value:f}" if isinstance(value, Decimal) else value


def write_xlsx(*tabs: Tab) -> bytes:
    import xlsxwriter  # Kept out of the start-up of commands that only read.

    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        for place, tab in enumerate(tabs, 1):
            name = re.sub(r"[\[\]:*?/\\]", " ", tab.name)[:31].strip(" '") or f"Sheet {place}"
            if name.lower() in (sheet.name.lower() for sheet in book.worksheets()):
                name = f"{name[:26]} {place}"
            _fill(book, book.add_worksheet(name), tab)
        if any(tab.choices for tab in tabs):
            _add_drop_downs(book, tabs)
    return out.getvalue()


def _add_drop_downs(book: Any, tabs: Sequence[Tab]) -> None:
    """From a hidden tab, since a list in the rule itself takes no comma and 255 characters."""
    from xlsxwriter.utility import xl_range_abs

    cells = [
        (sheet, tab.top + 1 + index, tab.headings.index(heading), options)
        for sheet, tab in zip(book.worksheets(), tabs, strict=True)
        for (index, heading), options in tab.choices.items()
    ]
    lists = book.add_worksheet("_lists")
    lists.hide()
    for place, (sheet, row, column, options) in enumerate(cells):
        for index, option in enumerate(options):
            lists.write_string(index, place, option)
        source = f"=_lists!{xl_range_abs(0, place, len(options) - 1, place)}"
        sheet.data_validation(row, column, row, column, {"validate": "list", "source": source})


def _fill(book: Any, sheet: Any, tab: Tab) -> None:
    bold = book.add_format({"bold": True})
    text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
    day = book.add_format({"num_format": "yyyy-mm-dd", "valign": "top"})
    numbers = [
        book.add_format({"num_format": tab.formats.get(heading, "General"), "valign": "top"})
        for heading in tab.headings
    ]
    for row, line in enumerate(tab.title):
        sheet.write_string(row, 0, line, None if row else bold)
    top = tab.top
    widths = [len(heading) for heading in tab.headings]
    for column, heading in enumerate(tab.headings):
        sheet.write_string(top, column, heading, bold)
    for row, values in enumerate(tab.rows, top + 1):
        for column, value in enumerate(map(_spelled, values)):
            if value is None:
                continue
            if isinstance(value, str):
                refused = sheet.write_string(row, column, value, text)
            elif isinstance(value, date):
                refused = sheet.write_datetime(row, column, value, day)
            else:
                refused = sheet.write_number(row, column, value, numbers[column])
            if refused:
                raise SheetError(f"Row {row + 1} does not fit in a workbook. Export it as CSV.")
            widths[column] = max(widths[column], len(str(value)))
    for column, width in enumerate(widths):
        sheet.set_column(column, column, min(max(width + 2, 12), 60))
    sheet.freeze_panes(top + 1, 0)
