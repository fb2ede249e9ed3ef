"""Reading uploaded sheets within the installation's limits, and holding one for its preview."""

import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

import sheets

HELD = "imports"
HELD_FOR = timedelta(days=1)


def read(
    file: File[Any], columns: Sequence[sheets.Column], answers: Mapping[str, str] | None = None
) -> sheets.Table:
    """Raises `sheets.SheetError`, which the API and `SheetImport` both know how to show."""
    file.seek(0)
    return sheets.read(
        file.read(settings.MAX_SHEET_BYTES + 1),
        columns,
        answers=answers,
        max_bytes=settings.MAX_SHEET_BYTES,
        max_rows=settings.MAX_SHEET_ROWS,
    )


def hold(file: File[Any]) -> str:
    return default_storage.save(f"{HELD}/{uuid.uuid4().hex}", file)


def discard_old() -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(HELD)[1]:
            if default_storage.get_modified_time(f"{HELD}/{name}") < timezone.now() - HELD_FOR:
                default_storage.delete(f"{HELD}/{name}")
