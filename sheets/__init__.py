"""Tables in and out, as people save them. Every import goes through `read`."""

from sheets.columns import Column, Money
from sheets.errors import Ambiguous, Fault, Option, SheetError
from sheets.reader import MAX_BYTES, MAX_ROWS, Row, Source, Table, parse, read
from sheets.writer import XLSX_TYPE, Tab, write_csv, write_xlsx

__all__ = [
    "MAX_BYTES",
    "MAX_ROWS",
    "XLSX_TYPE",
    "Ambiguous",
    "Column",
    "Fault",
    "Money",
    "Option",
    "Row",
    "SheetError",
    "Source",
    "Tab",
    "Table",
    "parse",
    "read",
    "write_csv",
    "write_xlsx",
]
