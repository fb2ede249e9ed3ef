"""Reads a JSON, JSON Lines, CSV, Parquet, Arrow or NumPy file as named columns of numbers."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from posixpath import splitext
from typing import Any

import numpy as np

from inspection.episodes import Array, Json
from inspection.errors import InspectionError, cause, is_out_of_memory
from inspection.files import MAX_METADATA_BYTES, inside, read_json_text
from inspection.heartbeat import beat
from inspection.readers.expansion import check_numbers
from inspection.readers.naming import MAX_CHANNELS, clean

MAX_DEPTH = 6
HEADER_ROWS = 20
BLANKS = {"": "nan", "null": "nan", "none": "nan", "na": "nan", "n/a": "nan"}


@dataclass
class SideTable:
    # The first axis is the rows. None stands for a column that is not an even array of numbers.
    # A file that is one bare array has the one column "".
    columns: dict[str, Array | None] = field(default_factory=dict)
    # The columns that hold words.
    texts: set[str] = field(default_factory=set)
    # Single values and lists of words, which describe the whole take.
    notes: Json = field(default_factory=dict)


def read_table(root: Path, name: str) -> SideTable:
    try:
        table = READERS[splitext(name)[1].lower()](root, name)
    except InspectionError:
        raise
    except Exception as error:  # A library may raise anything at all on a damaged file.
        if is_out_of_memory(error):
            raise
        raise InspectionError(f"{name} cannot be read: {cause(error)}") from error
    if len(table.columns) > MAX_CHANNELS:
        raise InspectionError(f"{name} is over the limit of {MAX_CHANNELS:,} columns")
    return table


def _numbers(values: Any) -> Array | None:
    """Null becomes NaN, and a null row a row of them."""
    if isinstance(values, list) and isinstance(row := next(filter(None, values), None), list):
        values = [np.full(len(row), np.nan) if each is None else each for each in values]
    try:
        return np.array(values, float)
    except (ValueError, TypeError, OverflowError):
        return _dates(values)


def _dates(values: Any) -> Array | None:
    try:
        moments = map(datetime.fromisoformat, values)
        return np.array([m.replace(tzinfo=m.tzinfo or UTC).timestamp() for m in moments])
    except (ValueError, TypeError, OverflowError):
        return None


def _json(root: Path, name: str) -> SideTable:
    text, table = read_json_text(root, name).lstrip("\ufeff"), SideTable()
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        lines = text.replace("\r", "\n").split("\n")
        document = [json.loads(line) for line in lines if line.strip()]
    _add(table, "", document, 0)
    return table


def _add(table: SideTable, name: str, value: Any, depth: int) -> None:
    if depth > MAX_DEPTH:
        table.columns[name] = None
    elif isinstance(value, dict) and value and all(key.isdecimal() for key in value):
        # Rows by their number, as pandas writes them.
        _add(table, name, [value[key] for key in sorted(value, key=int)], depth + 1)
    elif isinstance(value, dict):
        for key, inner in value.items():
            _add(table, f"{name}.{clean(key, 100)}".lstrip("."), inner, depth + 1)
    elif not isinstance(value, list):
        table.notes[name] = value
    elif value and all(isinstance(item, dict) for item in value):
        columns: dict[str, list[Any]] = defaultdict(list)
        for record in value:
            for key, cell in _flattened(record, name, depth):
                columns[key].append(cell)
        for key, cells in columns.items():
            table.columns[key] = _numbers(cells)
            if table.columns[key] is None and all(isinstance(cell, str) for cell in cells):
                table.texts.add(key)
            if isinstance(cells[0], list) and all(isinstance(word, str) for word in cells[0]):
                table.notes[key] = cells[0]
    elif (numbers := _numbers(value)) is None and all(isinstance(item, str) for item in value):
        table.notes[name] = value
    elif value:
        table.columns[name] = numbers


def _flattened(record: Json, prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        name = f"{prefix}.{clean(key, 100)}".lstrip(".")
        if isinstance(value, dict) and depth < MAX_DEPTH:
            yield from _flattened(value, name, depth + 1)
        else:
            yield name, value


def _csv(root: Path, name: str) -> SideTable:
    from sheets.grids import open_grids

    path = inside(root, name)
    if path.stat().st_size > MAX_METADATA_BYTES:
        raise InspectionError(f"{name} is over the limit of {MAX_METADATA_BYTES >> 20} MB")
    grids = open_grids(path.read_bytes(), None, MAX_METADATA_BYTES)
    # Decimal commas split a row too, so a comma is the separator only if nothing else is.
    widths = [(_width(grid.rows), grid) for grid in grids]
    width, grid = max(widths, key=lambda w: (w[0] > 1, w[1].separator != ",", w[0]))
    rows = [texts for row in grid.rows() if any(texts := [str(c).strip() for c in row])]
    beat()
    first = next((at for at, row in enumerate(rows) if _is_data(row, width)), len(rows))
    # A title fills fewer cells than the headings, and a row of units repeats itself.
    above = [row for row in rows[:first] if width == 1 or sum(map(bool, row)) > 1]
    headings = max(above, key=lambda row: len({*row} - {""}), default=None)
    body = [row for row in rows[first:] if row != headings and not _is_remark(row)]
    if body and len(body[-1]) < width:  # The logger was stopped in the middle of a line.
        body.pop()
    cells = [[row[at] if at < len(row) else "" for row in body] for at in range(width)]
    if headings is None:
        columns = [_cells(column) for column in cells if any(column)]
        even = [column for column in columns if column is not None and column.ndim == 1]
        return SideTable({"": np.stack(even, 1) if body and len(even) == len(columns) else None})
    table = SideTable()
    for at, (heading, column) in enumerate(zip(headings, cells, strict=False)):
        if (heading := clean(heading.lstrip("#%"), 100)) and any(column):
            key = f"{heading}_{at}" if heading in table.columns else heading
            table.columns[key] = _cells(column)
            if table.columns[key] is None and all(c[:1].isalpha() for c in column if c):
                table.texts.add(key)
    return table


def _width(rows: Callable[[], Iterator[Sequence[Any]]]) -> int:
    from sheets import SheetError

    try:
        widths = sorted(len(row) for row in islice(rows(), 2 * HEADER_ROWS) if any(row))
    except SheetError:
        return 0
    return widths[len(widths) // 2] if widths else 0


def _is_data(row: list[str], width: int) -> bool:
    numeric = sum(_cells([cell]) is not None for cell in row if cell)
    return numeric > 0 and 2 * sum(map(bool, row)) > width and 2 * numeric >= sum(map(bool, row))


def _is_remark(row: list[str]) -> bool:
    return not any(row[1:]) and _cells(row[:1]) is None


def _cells(column: list[str]) -> Array | None:
    if column and column[0].startswith("["):
        return _numbers([cell.strip("[]").replace(",", " ").split() or None for cell in column])
    return _numbers(
        [BLANKS.get(cell.lower()) or cell.replace(",", ".").replace("−", "-") for cell in column]
    )


def _arrow(root: Path, name: str) -> SideTable:
    import pyarrow as pa

    from inspection.readers.parquet import is_numeric, matrix, open_parquet

    if name.lower().endswith(".arrow"):
        path = inside(root, name)
        check_numbers(path.stat().st_size // 4)
        with pa.OSFile(str(path)) as source:
            rows = pa.ipc.open_stream(source).read_all()
        rows.validate(full=True)
        schema = rows.schema
    else:
        file = open_parquet(root, name)
        schema, footer = file.schema_arrow, file.metadata
        groups = map(footer.row_group, range(footer.num_row_groups))
        check_numbers(sum(g.column(at).num_values for g in groups for at in range(g.num_columns)))
        rows = file.read([each.name for each in schema if is_numeric(each.type)], use_threads=False)
    table = SideTable()
    for each in schema:
        key = clean(each.name, 100)
        is_number = is_numeric(each.type)
        table.columns[key] = matrix(rows[each.name].combine_chunks()) if is_number else None
        if pa.types.is_string(each.type) or pa.types.is_large_string(each.type):
            table.texts.add(key)
    return table


def _numpy(root: Path, name: str) -> SideTable:
    path, table = inside(root, name), SideTable()
    if name.lower().endswith(".npy"):
        _add_array(table, "", np.load(path, mmap_mode="r", allow_pickle=False))
        return table
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        check_numbers(sum(each.file_size for each in archive.zip.infolist()) // 8)
        for key in archive.files[: MAX_CHANNELS + 1]:
            try:
                _add_array(table, clean(key, 100), archive[key])
            except ValueError:  # It is pickled, and to load that would run the vendor's code.
                table.columns[clean(key, 100)] = None
    return table


def _add_array(table: SideTable, name: str, array: Array) -> None:
    if array.dtype.names:
        for key in array.dtype.names:
            _add_array(table, f"{name}.{clean(key, 100)}".lstrip("."), array[key])
    elif array.ndim == 0 or (array.dtype.kind == "U" and array.size <= MAX_CHANNELS):
        table.notes[name] = array.tolist()
    else:
        table.columns[name] = array if array.dtype.kind in "fiub" else None


READERS: dict[str, Callable[[Path, str], SideTable]] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _json),
    **dict.fromkeys((".csv", ".tsv"), _csv),
    **dict.fromkeys((".parquet", ".arrow"), _arrow),
    **dict.fromkeys((".npy", ".npz"), _numpy),
}
TABLE_SUFFIXES = tuple(READERS)
