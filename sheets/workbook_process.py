"""Reads a workbook from standard input, and writes its cells to standard output as a pickle.

A few kilobytes can describe billions of cells, and calamine ends its process when memory runs out.
So it has a process of its own, with a cap.
"""

import io
import pickle
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from sheets import currency_formats
from sheets.process_limits import cap_memory

#: Times the size limit: the parts of the zip, and the values once each cell has its own copy.
UNPACKED_FACTOR = 10
VALUES_FACTOR = 4
#: A tab is held in memory as a full rectangle, however few of its cells are filled.
MAX_CELLS = 20_000_000
CELLS_A_PART = 2_000
DAMAGED = "The workbook is damaged, protected by a password, or not XLSX or ODS."
STRAY = "Look for a stray cell far below or to the right of the table."
TOO_MANY = f"The workbook spans over the limit of {MAX_CELLS:,} cells. {STRAY}"


class Refused(Exception):
    pass


def read(data: bytes, max_bytes: int, has_money: bool = False) -> dict[str, Any]:
    """`tabs` holds each visible tab's rows, in compressed parts."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    note, signs = None, {}
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limit = max_bytes * UNPACKED_FACTOR
            if sum(part.file_size for part in archive.infolist()) > limit:
                raise Refused(f"The workbook unpacks to over the limit of {limit:,} bytes.")
            note = _unread(archive)
            signs = currency_formats.signs(archive) if has_money else {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError:
        # It reads an ODS as it opens it, and says why that failed only if the name gives the type.
        with tempfile.NamedTemporaryFile(suffix=".ods") as named:
            named.write(data)
            named.flush()
            book = CalamineWorkbook.from_path(named.name)
    tabs: dict[str, list[bytes]] = {}
    cells, size, limit = 0, 0, max_bytes * VALUES_FACTOR
    for each in book.sheets_metadata:
        if each.typ != SheetTypeEnum.WorkSheet or each.visible != SheetVisibleEnum.Visible:
            continue
        tab, tabs[each.name] = book.get_sheet_by_name(each.name), []
        if not tab.end:
            continue
        cells += (tab.end[0] + 1) * (tab.end[1] + 1)
        if cells > MAX_CELLS:
            raise Refused(TOO_MANY)
        rows = tab.iter_rows()
        if tab.start and signs.get(each.name):
            rows = currency_formats.marked(rows, signs[each.name], first_column=tab.start[1])
        for part in _parts(rows):
            size += len(part)
            if size > limit:
                raise Refused(f"The workbook's cells hold over the limit of {limit:,} bytes.")
            tabs[each.name].append(zlib.compress(part, 1))
    return {"tabs": tabs, "note": note}


def _parts(rows: Iterator[list[Any]]) -> Iterator[bytes]:
    part: list[list[Any]] = []
    for row in rows:
        part.append(row)
        if len(part) * len(row) >= CELLS_A_PART:
            yield pickle.dumps(part)
            part = []
    yield pickle.dumps(part)


def _unread(archive: zipfile.ZipFile) -> str | None:
    """A warning of what the workbook shows to people but its cell values leave out."""
    if any(b' t="e"' in archive.read(name) for name in archive.namelist() if "worksheets/" in name):
        return "Cells that show an error, such as #DIV/0!, were read as blank."
    return None


def serve() -> None:
    main(*map(int, sys.argv[1:]))


def main(max_bytes: int, max_memory: int, has_money: int = False) -> None:
    cap_memory(max_memory)
    try:
        found = read(sys.stdin.buffer.read(), max_bytes, bool(has_money))
    except Refused as error:
        found = {"refused": str(error)}
    except (MemoryError, ImportError):
        raise
    # A damaged file fails in many ways, and a panic in Rust is not even an Exception.
    except BaseException as error:
        # calamine has a higher limit of its own.
        found = {"refused": TOO_MANY if "Cell limit exceeded" in str(error) else DAMAGED}
    pickle.dump(found, sys.stdout.buffer)
