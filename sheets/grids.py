"""A file as grids of cells: one for each tab of a workbook, or each separator of a text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sheets.columns import Cell
from sheets.encodings import decode
from sheets.errors import Fault, SheetError

#: A workbook may unpack to this many times the size limit.
UNPACKED_FACTOR = 10
#: A tab is held in memory as a full rectangle, however few of its cells are filled.
MAX_CELLS = 20_000_000

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_DAMAGED = "The workbook is damaged, protected by a password, or not XLSX or ODS."


@dataclass(frozen=True)
class Grid:
    #: Starts again at row 1 on each call.
    rows: Callable[[], Iterator[Sequence[Cell]]]
    tab: str | None = None
    separator: str | None = None
    note: str | None = None


def open_grids(data: bytes, encoding: str | None, max_bytes: int) -> list[Grid]:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _tabs(data, max_bytes)
    text, note = decode(data, encoding)
    text = text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a")
    if not text.strip():
        raise SheetError("The file is empty.")
    declared = re.match(r'"?sep=([^\r\n"])"?[\r\n]', text, re.IGNORECASE)
    return [
        Grid(partial(_records, text, separator), separator=separator, note=note)
        for separator in (declared[1] if declared else ",;\t|")
    ]


def _records(text: str, separator: str) -> Iterator[Sequence[Cell]]:
    # The sentinel shows a quote that never closes, which would swallow the rows below it.
    lines = io.StringIO(text + "\n\0", newline="")
    number = 0
    try:
        for number, cells in enumerate(
            csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
        ):
            if cells and cells[-1].endswith("\0"):
                if cells != ["\0"]:
                    raise SheetError.of([Fault(number, "", "A quotation mark is never closed.")])
                return
            yield cells
    except csv.Error:
        problem = f"A cell is over {csv.field_size_limit():,} characters, or its quote is open."
        raise SheetError.of([Fault(number + 1, "", problem)]) from None


def _tabs(data: bytes, max_bytes: int) -> list[Grid]:
    note = None
    try:
        if data.startswith(b"PK"):
            _check_size(data, max_bytes)
            note = _unread(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError):
        raise SheetError(_DAMAGED) from None
    return [
        Grid(_tab_rows(book, tab.name), tab=tab.name, note=note)
        for tab in book.sheets_metadata
        if tab.typ == SheetTypeEnum.WorkSheet and tab.visible == SheetVisibleEnum.Visible
    ]


def _tab_rows(book: CalamineWorkbook, name: str) -> Callable[[], Iterator[Sequence[Cell]]]:
    try:
        tab = book.get_sheet_by_name(name)
    except CalamineError:
        raise SheetError(_DAMAGED) from None
    return tab.iter_rows if tab.start else lambda: iter(())


def _check_size(data: bytes, max_bytes: int) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limit = max_bytes * UNPACKED_FACTOR
        if sum(part.file_size for part in archive.infolist()) > limit:
            raise SheetError(f"The workbook unpacks to over the limit of {limit:,} bytes.")
        cells = 0
        for name in archive.namelist():
            if "worksheets/" not in name:
                continue
            height, letters = 0, set()
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                letters.add(cell[1])
                height = max(height, int(cell[2]))
            cells += height * max(map(_column_number, letters), default=0)
        if cells > MAX_CELLS:
            raise SheetError(
                f"The workbook spans over the limit of {MAX_CELLS:,} cells. "
                "Look for a stray cell far below or to the right of the table."
            )


def _unread(data: bytes) -> str | None:
    """A warning of what the workbook shows to people but its cell values leave out."""
    notes = []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if any(b' t="e"' in archive.read(name) for name in names if "worksheets/" in name):
            notes.append("Cells that show an error, such as #DIV/0!, were read as blank.")
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in names else b""
    formats = " ".join(re.findall(r'formatCode="([^"]*)"', styles.decode(errors="ignore")))
    if len(set(re.findall("[$€£¥₹₩]", formats.replace("[$", "")))) > 1:
        notes.append(
            "The workbook formats cells in several currencies, and formats are not read. "
            "Check that each amount's currency is written out."
        )
    return " ".join(notes) or None


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
