"""Find the table in a file, and return all of its rows typed or none of them."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

from sheets.columns import Cell, Column, Heading, fold, match
from sheets.errors import Ambiguous, Fault, SheetError, quoted
from sheets.grids import Grid, open_grids
from sheets.values import NUMERIC, Conventions, clean, convert
from sheets.workbook_process import MAX_CELLS

MAX_BYTES = 50_000_000
MAX_ROWS = 1_000_000
#: The headings are looked for this far down.
HEADER_ROWS = 50

_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "average", "合计", "合計"}

Source = bytes | os.PathLike[str] | IO[bytes]
_Body = list[tuple[int, list[Cell]]]


@dataclass(frozen=True, slots=True)
class Row:
    #: As a spreadsheet shows it: the first row of the file is 1.
    number: int
    #: Every declared column, by name. A blank cell or an absent column is None.
    values: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.values[name]


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    #: The declared columns that the sheet has.
    columns: tuple[str, ...]
    #: The headings that nobody asked for.
    ignored: tuple[str, ...]
    #: What the reader skipped or worked out, for the preview.
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Header:
    grid: Grid
    number: int
    cells: list[Cell]
    headings: list[Heading]
    missing: list[str]

    @property
    def fit(self) -> tuple[int, int]:
        return -len(self.missing), len(self.headings)


def read(
    source: Source,
    columns: Sequence[Column],
    *,
    answers: Mapping[str, str] | None = None,
    max_bytes: int = MAX_BYTES,
    max_rows: int = MAX_ROWS,
) -> Table:
    """Read CSV, TSV, XLSX or ODS, known by content and not by name.

    Raises `Ambiguous` with a question whose answer belongs in `answers`, or `SheetError`.
    """
    answers = {key: value for key, value in (answers or {}).items() if value}
    has_money = any(column.kind in ("money", "raw") for column in columns)
    grids = open_grids(_load(source, max_bytes), answers.get("encoding"), max_bytes, has_money)
    header = _choose_header(grids, columns, answers)
    headings = _one_each(header, answers)
    body = _body(header, max_rows)
    notes = [header.grid.note] if header.grid.note else []
    if body and fold(str(next(cell for cell in body[-1][1] if cell != ""))) in _TOTALS:
        notes.append(f"Row {body.pop()[0]} was left out as a row of totals.")

    conventions = Conventions(answers, comma_separated=header.grid.separator == ",")
    for heading in headings:
        if heading.column.kind in NUMERIC:
            conventions.observe(heading, [cells[heading.index] for _, cells in body])
    try:
        rows = _typed(body, header, headings, columns, conventions)
    except SheetError as error:
        if not (error.faults and header.grid.separator and header.grid.note):
            raise
        # A wrong guess at the encoding may be the cause.
        first, *others = error.faults
        noted = replace(first, message=f"{first.message} {header.grid.note}")
        raise SheetError.from_faults([noted, *others]) from None
    used = {heading.index for heading in headings}
    return Table(
        rows=rows,
        columns=tuple(heading.column.name for heading in headings),
        ignored=tuple(str(c) for i, c in enumerate(header.cells) if c != "" and i not in used),
        notes=tuple(notes),
    )


def parse(
    cell: Cell | None, column: Column, *, row: int = 1, answers: Mapping[str, str] | None = None
) -> Any:
    """Type one `raw` cell, for a sheet in which each row asks for a different kind of value."""
    cell = clean("" if cell is None else cell)
    heading, conventions = Heading(column, 0, column.name), Conventions(answers or {})
    conventions.observe(heading, [cell])
    try:
        return convert(cell, heading, conventions, f"Row {row}, {column.name}: ")
    except ValueError as error:
        raise SheetError.from_faults([Fault(row, column.name, str(error))]) from None


def _load(source: Source, max_bytes: int) -> bytes:
    try:
        if isinstance(source, os.PathLike):
            with Path(source).open("rb") as file:
                data = file.read(max_bytes + 1)
        else:
            data = source if isinstance(source, bytes) else source.read(max_bytes + 1)
    except OSError as error:
        raise SheetError(f"The file cannot be read: {error.strerror}.") from None
    if len(data) > max_bytes:
        raise SheetError(f"The file is over the limit of {max_bytes:,} bytes.")
    return data


def _best_header(grid: Grid, columns: Sequence[Column]) -> _Header:
    needed = [column.name for column in columns if not column.optional]
    best = _Header(grid, 0, [], [], needed)
    # Under the wrong separator quotes need not pair up. Under the right one, `_body` reports it.
    with suppress(SheetError):
        for number, raw in enumerate(islice(grid.rows(), HEADER_ROWS), 1):
            cells = [clean(cell) for cell in raw]
            headings = match(cells, columns)
            found = {heading.column.name for heading in headings}
            header = _Header(grid, number, cells, headings, [n for n in needed if n not in found])
            if header.fit > best.fit:
                best = header
            if len(found) > 1 and not header.missing:
                break
    return best


def _choose_header(
    grids: list[Grid], columns: Sequence[Column], answers: Mapping[str, str]
) -> _Header:
    headers = [_best_header(grid, columns) for grid in grids]
    tabs = {h.grid.tab: h for h in headers if h.grid.tab and h.headings and not h.missing}
    if answers.get("tab") in tabs:
        return tabs[answers["tab"]]
    if len(tabs) > 1:
        question = "More than one tab has these columns. Which should be read?"
        raise Ambiguous("tab", question, {name: name for name in tabs})
    best = max(headers, key=lambda header: header.fit, default=None)
    if best is None or not best.headings:
        names = [c.name for c in columns if not c.optional] or [c.name for c in columns]
        raise SheetError(f"No row of headings was found. The sheet needs: {', '.join(names)}.")
    if best.missing:
        has = ", ".join(quoted(cell) for cell in best.cells[:20] if cell != "")
        raise SheetError(f"No column is headed {' or '.join(best.missing)}. The sheet has: {has}.")
    return best


def _one_each(header: _Header, answers: Mapping[str, str]) -> list[Heading]:
    rivals: dict[str, dict[str, Heading]] = {}
    for heading in sorted(header.headings, key=lambda heading: heading.index):
        rivals.setdefault(heading.column.name, {})[str(heading.index + 1)] = heading
    chosen = []
    for name, found in rivals.items():
        place = next(iter(found))
        if len(found) > 1:
            options = {key: f"Column {key}, {quoted(h.text)}" for key, h in found.items()}
            question = f"More than one column could be {name}. Which is it?"
            place = Conventions(answers).ask(f"column:{name}", question, options)
        chosen.append(found[place])
    return chosen


def _body(header: _Header, max_rows: int) -> _Body:
    body: _Body = []
    # A spreadsheet may save a million blank rows below the table.
    last, size = max_rows + 2 * MAX_ROWS, 0
    for number, raw in islice(enumerate(header.grid.rows(), 1), header.number, None):
        if number > last:
            raise SheetError(f"The sheet is over the limit of {last:,} rows, blank ones included.")
        if raw.count("") == len(raw):
            continue
        size += max(len(raw), len(header.cells))
        if size > MAX_CELLS:
            raise SheetError(f"The sheet spans over the limit of {MAX_CELLS:,} cells.")
        cells = [clean(cell) for cell in raw]
        # Files joined end to end repeat their headings.
        if cells == header.cells or all(cell in ("", "```") for cell in cells):
            continue
        if len(body) == max_rows:
            raise SheetError(f"The sheet is over the limit of {max_rows:,} rows.")
        cells.extend([""] * (len(header.cells) - len(cells)))
        body.append((number, cells))
    return body


def _typed(
    body: _Body,
    header: _Header,
    headings: list[Heading],
    columns: Sequence[Column],
    conventions: Conventions,
) -> list[Row]:
    rows, faults = [], []
    first_seen: dict[tuple[str, object], int] = {}
    for number, cells in body:
        if any(cell != "" for cell in cells[len(header.cells) :]):
            problem = "There are more cells than headings. Put quotes round a value that holds "
            faults.append(Fault(number, "", f"{problem}{quoted(header.grid.separator)}."))
            continue
        values: dict[str, Any] = dict.fromkeys(column.name for column in columns)
        for heading in headings:
            name, cell = heading.column.name, cells[heading.index]
            try:
                value = convert(cell, heading, conventions, f"Row {number}, {heading.text}: ")
            except ValueError as error:
                faults.append(Fault(number, heading.text, str(error)))
                continue
            values[name] = value
            if heading.column.unique and value is not None:
                first = first_seen.setdefault((name, value), number)
                if first != number:
                    problem = f"{quoted(value)} is already in row {first}."
                    faults.append(Fault(number, heading.text, problem))
        rows.append(Row(number, values))
    if faults:
        raise SheetError.from_faults(faults)
    return rows
