"""A file as grids of cells: one for each tab of a workbook, or each separator of a text."""

import csv
import io
import pickle
import re
import subprocess
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from sheets import workbook_process
from sheets.columns import Cell
from sheets.encodings import decode
from sheets.errors import Fault, SheetError
from sheets.process_limits import python_command

#: Reading a workbook may take this many times the size limit in memory.
MEMORY_FACTOR = 20
LEAST_MEMORY = 300_000_000
MAX_SECONDS = 120
#: As many as a spreadsheet has.
MAX_COLUMNS = 16_384

_TOO_WIDE = f"A row is over the limit of {MAX_COLUMNS:,} columns."
_LONG_LINE = re.compile(rf"(?<![^\r\n])[^\r\n]{{{MAX_COLUMNS},}}")


@dataclass(frozen=True)
class Grid:
    #: Starts again at row 1 on each call.
    rows: Callable[[], Iterator[Sequence[Cell]]]
    tab: str | None = None
    separator: str | None = None
    note: str | None = None


def open_grids(
    data: bytes, encoding: str | None, max_bytes: int, has_money: bool = False
) -> list[Grid]:
    """With `has_money`, a workbook's currency formats are read too, which takes longer."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _tabs(data, max_bytes, has_money)
    text, note = decode(data, encoding)
    text = text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a")
    if not text.strip():
        raise SheetError("The file is empty.")
    declared = re.match(r'"?sep=([^\r\n"])"?[\r\n]', text, re.IGNORECASE)
    separators = declared[1] if declared else ",;\t|"
    for line in _LONG_LINE.finditer(text):
        if any(text.count(each, *line.span()) >= MAX_COLUMNS for each in separators):
            raise SheetError(_TOO_WIDE)
    return [Grid(partial(_records, text, each), separator=each, note=note) for each in separators]


def _records(text: str, separator: str) -> Iterator[Sequence[Cell]]:
    # The sentinel shows a quote that never closes, which would swallow the rows below it.
    lines = io.StringIO(text + "\n\0", newline="")
    number = 0
    try:
        for number, cells in enumerate(
            csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
        ):
            if len(cells) > MAX_COLUMNS:
                raise SheetError(_TOO_WIDE)
            if cells and cells[-1].endswith("\0"):
                if cells != ["\0"]:
                    raise SheetError.from_faults(
                        [Fault(number, "", "A quotation mark is never closed.")]
                    )
                return
            yield cells
    except csv.Error:
        problem = f"A cell is over {csv.field_size_limit():,} characters, or its quote is open."
        raise SheetError.from_faults([Fault(number + 1, "", problem)]) from None


def _tabs(data: bytes, max_bytes: int, has_money: bool) -> list[Grid]:
    memory = max(max_bytes * MEMORY_FACTOR, LEAST_MEMORY)
    arguments = map(str, (max_bytes, memory, int(has_money)))
    command = python_command("sheets.workbook_process", "serve", *arguments)
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        message = f"Reading the workbook was stopped at the limit of {MAX_SECONDS} seconds."
        raise SheetError(f"{message} Save it as CSV.") from None
    if re.search(rb"memory allocation of|MemoryError", done.stderr):
        raise SheetError(
            f"The workbook needs over the limit of {memory:,} bytes of memory. "
            f"{workbook_process.STRAY} Or save it as CSV."
        )
    if done.returncode:
        raise SheetError(workbook_process.DAMAGED)
    found = pickle.loads(done.stdout)
    if "refused" in found:
        raise SheetError(found["refused"])
    return [
        Grid(partial(_rows, parts), tab=name, note=found["note"])
        for name, parts in found["tabs"].items()
    ]


def _rows(parts: list[bytes]) -> Iterator[Sequence[Cell]]:
    for part in parts:
        yield from pickle.loads(zlib.decompress(part))
