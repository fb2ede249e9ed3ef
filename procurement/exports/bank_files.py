"""A bank of questions as a sheet."""

from io import BytesIO

from django.http import FileResponse
from django.utils.text import slugify

import sheets
from core.http.requests import attachment
from procurement.rules import bank_sheet
from procurement.rules.questions import Bank
from procurement.selectors import defaults


def workbook(bank: Bank) -> FileResponse:
    name = slugify(bank.title, allow_unicode=True) or "questions"
    return attachment(BytesIO(sheets.write_xlsx(bank_sheet.tab(bank))), f"{name}.xlsx")


def read(table: sheets.Table, *, title: str, summary: str = "") -> Bank:
    """From a table with the columns of `bank_sheet`."""
    questions = bank_sheet.questions(table, defaults.standard_parts())
    return Bank.parse({"title": title, "summary": summary, "questions": questions})
