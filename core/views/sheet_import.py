"""The steps that every import of a sheet shares: upload, settle what is ambiguous, preview."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from django import forms
from django.conf import settings
from django.core import signing
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

import sheets
from core.errors import DomainError
from core.forms import Form
from core.http.requests import Request, posted
from core.services import sheet_files
from core.services.files import size_in_words

T = TypeVar("T")

PREVIEW_ROWS = 8
FAULTS_SHOWN = 100


class UploadForm(Form):
    file = forms.FileField(label="Sheet", help_text="CSV, TSV, XLSX or ODS.")


class SheetImport(Generic[T]):
    """Drives `<c-sheet-import>`. The view calls its service once `confirmed` is true.

    `interpret` turns the table into `result` already for the preview, so that its refusals come
    before the confirmation.
    """

    table: sheets.Table
    result: T
    file: ContentFile[bytes]

    def __init__(
        self,
        request: Request,
        columns: Sequence[sheets.Column],
        interpret: Callable[[sheets.Table], T],
    ) -> None:
        self.columns = columns
        self.is_read = False
        self.question: sheets.Ambiguous | None = None
        self.faults: list[str] = []
        self.more_faults = 0
        self.ticket = request.POST.get("ticket", "")
        self.answers = {
            name.removeprefix("answer:"): request.POST.get(name, "")
            for name in request.POST
            if name.startswith("answer:")
        }
        self.form = (
            UploadForm() if self.ticket else UploadForm(posted(request), request.FILES or None)
        )
        # A ticket works for one person on one page.
        self._salt = f"sheet:{request.user.pk}:{request.path}"
        with self.catching_refusals():
            if self.form.is_valid():
                self._hold(self.form.cleaned_data["file"])
            if self.ticket:
                self.file = self._held_file()
                self.table = sheet_files.read(self.file, columns, self.answers)
                self.result = interpret(self.table)
                self.is_read = True
        self.confirmed = self.is_read and "confirm" in request.POST

    @contextmanager
    def catching_refusals(self) -> Iterator[None]:
        try:
            yield
        except sheets.Ambiguous as question:
            self.question = question
            self.answers.pop(question.key, None)
        except sheets.SheetError as error:
            self.faults = [str(fault) for fault in error.faults[:FAULTS_SHOWN]] or [error.message]
            self.more_faults = max(len(error.faults) - FAULTS_SHOWN, 0)
        except DomainError as error:
            self.faults = [error.message]

    def headings(self) -> list[str]:
        return [name.replace("_", " ").capitalize() for name in self.table.columns]

    def preview(self) -> list[tuple[int, list[str]]]:
        rows = self.table.rows[:PREVIEW_ROWS]
        return [(row.number, [_shown(row[name]) for name in self.table.columns]) for row in rows]

    def _hold(self, upload: Any) -> None:
        if upload.size > settings.MAX_SHEET_BYTES:
            limit = size_in_words(settings.MAX_SHEET_BYTES)
            raise DomainError(f"{upload.name} is over the limit of {limit} for a sheet.")
        self.ticket = signing.dumps([sheet_files.hold(upload), upload.name], salt=self._salt)

    def _held_file(self) -> ContentFile[bytes]:
        try:
            path, name = signing.loads(self.ticket, salt=self._salt, max_age=sheet_files.HELD_FOR)
            with default_storage.open(path) as held:
                return ContentFile(held.read(), name=name)
        except (signing.BadSignature, FileNotFoundError) as error:
            raise DomainError("That upload has expired. Choose the sheet again.") from error


def _shown(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "Yes" if value else "No"
        case sheets.Money():
            return f"{value.currency or ''} {value.amount}".strip()
    return str(value)
