"""Reads one episode's rows from Parquet files that may hold many, in bounded memory."""

import math
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from inspection.episodes import Array
from inspection.errors import InspectionError, cause, is_out_of_memory
from inspection.files import inside
from inspection.heartbeat import beat
from inspection.limits import MAX_EPISODES, over_memory

BATCH_ROWS = 1 << 16
IMAGE_BATCH_ROWS = 32
TEXT_BATCH_ROWS = 2048
# Rows that are further ahead are found from the start of their row group.
NEAR_BATCHES = 4
# With fewer rows, adding up the footer's counts would cost more than reading them.
FEW_ROWS = 50_000
BUFFER_BYTES = 1 << 20
Batches = Iterator[tuple[int, pa.RecordBatch]]
# Each column's least and greatest value.
Extremes = dict[str, tuple[float, float]]
LISTS = (pa.ListArray, pa.LargeListArray, pa.FixedSizeListArray)


def open_parquet(root: Path, name: str) -> pq.ParquetFile:
    path = inside(root, name)
    try:
        file = pa.OSFile(str(path))
        if file.size() > BUFFER_BYTES:
            return pq.ParquetFile(file, buffer_size=BUFFER_BYTES, pre_buffer=False)
        # One read, and no buffer for each column.
        return pq.ParquetFile(pa.BufferReader(file.read_buffer()), pre_buffer=False)
    except (pa.ArrowException, OSError, ValueError) as error:
        if is_out_of_memory(error):
            raise
        with path.open("rb") as start:
            head = start.read(24)
        if head.startswith(b"version https://git-lfs"):
            why = "it is a Git LFS pointer, not the data"
        elif head.startswith(b"PAR1"):
            why = "its footer is missing or damaged, as when a recording is never finalised"
        else:
            why = "it is not a Parquet file" if head else "it is empty"
        raise InspectionError(f"{name} cannot be read: {why}") from error


def matrix(column: pa.Array) -> Array:
    """A column of numbers or of lists of numbers as rows × channels. Nulls become NaN."""
    rows = len(column)
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    while isinstance(column, LISTS):
        ragged = not isinstance(column, pa.FixedSizeListArray) and rows > 0
        if ragged:
            widths = np.diff(_numbers(column.offsets))
            ragged = bool((widths != widths[0]).any())
        if ragged or column.null_count:
            return _padded(column, rows)
        column = column.values.slice(*_extent(column))
    values = _numbers(column)
    values = values if values.dtype == np.float32 else values.astype(float)
    return values.reshape(rows, len(column) // max(rows, 1))


def tensor(cell: pa.Scalar) -> Array | None:
    """One cell of nested lists, in its shape. None if it is null or ragged."""
    cell = cell.value if isinstance(cell, pa.ExtensionScalar) else cell
    if (values := getattr(cell, "values", None)) is None:
        return None
    shape = [len(values)]
    while isinstance(values, LISTS) and len(values) and not values.null_count:
        shape.append(len(values[0]))
        values = values.values.slice(*_extent(values))
    if isinstance(values, LISTS) or len(values) != math.prod(shape):
        return None
    return _numbers(values).reshape(shape)


def _extent(column: pa.Array) -> tuple[int, int]:
    if isinstance(column, pa.FixedSizeListArray):
        return column.offset * column.type.list_size, len(column) * column.type.list_size
    first, last = column.offsets[0].as_py(), column.offsets[-1].as_py()
    return first, last - first


def _numbers(column: pa.Array) -> Array:
    # `to_numpy` imports pandas where it is installed, which costs more than hours of rows.
    if len(column) and not column.null_count and column.type != pa.bool_():
        return np.from_dlpack(column)
    return np.array(column.to_pylist(), float)


def _padded(column: pa.Array, rows: int) -> Array:
    """Rows that are null or of an unusual width become NaN, and so fail only their episode."""
    items = [np.ravel(np.array(item or [], float)) for item in column.to_pylist()]
    width = int(np.median([len(item) for item in items]))
    blank = np.full(width, np.nan)
    return np.array([item if len(item) == width else blank for item in items]).reshape(rows, -1)


def is_numeric(kind: pa.DataType) -> bool:
    kind = getattr(kind, "storage_type", kind)
    while hasattr(kind, "value_field"):
        kind = kind.value_type
    return pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind)


class Rows:
    """One open file. Reading its episodes in order decodes each row once."""

    name: str
    count: int
    schema: pa.Schema
    names: list[str]
    numeric: list[str]

    def __init__(self, root: Path, name: str, like: "Rows | None" = None) -> None:
        self.root, self.file = root, open_parquet(root, name)
        self._footer = self.file.metadata
        self._describe(name, self._footer.num_rows, self.file.schema_arrow, like)

    def _describe(self, name: str, count: int, schema: pa.Schema, like: "Rows | None") -> None:
        self.name, self.count = name, count
        # A dataset's files nearly always share their schema.
        known = like if like and like.schema.equals(schema) else None
        self.schema = known.schema if known else schema
        self.names = known.names if known else schema.names
        self.numeric = known.numeric if known else [f.name for f in schema if is_numeric(f.type)]
        self._leaves: dict[str, int] | None = known._leaves if known else None
        self._spans: dict[int, tuple[int, int]] | None = None
        self._extremes: dict[tuple[str, ...], dict[tuple[int, int], Extremes]] = {}
        # Where the reading of each set of columns has come to.
        self._cursors: dict[tuple[str, ...], tuple[Batches, tuple[int, pa.RecordBatch]]] = {}

    def stored_bytes(self) -> int:
        return inside(self.root, self.name).stat().st_size

    def is_nested(self, column: str) -> bool:
        return bool(self.schema.field(column).type.num_fields)

    def may_hold_pictures(self, column: str) -> bool:
        """Whether it holds bytes, records or lists of lists, unlike a camera's pose."""
        kind = self.schema.field(column).type
        kind = getattr(kind, "storage_type", kind)
        is_bytes = pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
        inner = getattr(kind, "value_type", None)
        is_pixels = inner is not None and (inner == pa.uint8() or inner.num_fields > 0)
        return is_bytes or is_pixels or pa.types.is_struct(kind)

    def spans(self) -> dict[int, tuple[int, int]]:
        """Each episode's first row and the row after its last, from the rows themselves."""
        if self._spans is None:
            spans: dict[int, tuple[int, int]] = {}
            for at, batch in self._scan(["episode_index"], 0, BATCH_ROWS):
                index = np.nan_to_num(matrix(batch.column(0))[:, 0], nan=-1)
                edges = [0, *(np.flatnonzero(np.diff(index)) + 1).tolist(), len(index)]
                for first, stop in pairwise(edges):
                    begun = spans.get(int(index[first]), (at + first, 0))[0]
                    spans[int(index[first])] = (begun, at + stop)
                if len(spans) > MAX_EPISODES:
                    raise InspectionError(
                        f"{self.name} is over the limit of {MAX_EPISODES:,} episodes"
                    )
            self._spans = spans
        return self._spans

    def numbers(self, columns: list[str], rows: int) -> int:
        """About how many numbers so many rows of these columns hold, by the footer."""
        if rows < FEW_ROWS:
            return 0
        footer = self._footer
        names = (footer.schema.column(at).path for at in range(footer.num_columns))
        wanted = [at for at, name in enumerate(names) if name.partition(".list.")[0] in columns]
        groups = map(footer.row_group, range(footer.num_row_groups))
        total = sum(group.column(at).num_values for group in groups for at in wanted)
        return total * rows // max(self.count, 1)

    def read(self, columns: list[str], start: int, stop: int) -> dict[str, Array]:
        parts = list(self._slices(columns, start, stop, BATCH_ROWS))
        if len(parts) == 1:
            return {name: matrix(parts[0].column(name)) for name in columns}
        return {name: np.vstack([matrix(part.column(name)) for part in parts]) for name in columns}

    def cells(self, column: str, start: int, stop: int) -> Iterator[pa.Scalar]:
        for part in self._slices([column], start, stop, IMAGE_BATCH_ROWS):
            yield from part.column(0)

    def cell(self, column: str, row: int) -> object:
        [part] = self._slices([column], row, row + 1, TEXT_BATCH_ROWS)
        return part.column(0)[0].as_py()

    def extremes(self, columns: tuple[str, ...], start: int, stop: int) -> Extremes:
        """Of those `columns` that hold numbers. A whole file's come from its footer, unread."""
        columns = tuple(name for name in columns if name in self.numeric)
        if stop - start == self.count and (found := self._footer_extremes(columns)) is not None:
            return found
        if columns and stop - start < self.count and self._spans is not None:
            if columns not in self._extremes:
                self._extremes[columns] = self._extremes_by_span(columns)
            if (found := self._extremes[columns].get((start, stop))) is not None:
                return found
        read = self.read(list(columns), start, stop) if columns else {}
        return {name: (v.min().item(), v.max().item()) for name, v in read.items() if v.size}

    def _extremes_by_span(self, columns: tuple[str, ...]) -> dict[tuple[int, int], Extremes]:
        """One pass for all the file's episodes, which costs far less than one for each."""
        if any(map(self.is_nested, columns)):
            return {}
        edges = np.unique([0, self.count, *chain.from_iterable(self.spans().values())])
        low, high = (np.full((len(columns), len(edges) - 1), end) for end in (np.inf, -np.inf))
        for at, batch in self._scan(list(columns), 0, BATCH_ROWS):
            first, last = np.searchsorted(edges, [at, at + len(batch) - 1], side="right") - 1
            held = slice(first, last + 1)
            starts = np.maximum(edges[held] - at, 0)
            for row, name in enumerate(columns):
                values = _numbers(batch.column(name))
                for kept, pick in ((low, np.minimum), (high, np.maximum)):
                    kept[row, held] = pick(kept[row, held], pick.reduceat(values, starts))
        spans = zip(pairwise(edges.tolist()), low.T.tolist(), high.T.tolist(), strict=True)
        return {
            span: dict(zip(columns, zip(least, most, strict=True), strict=True))
            for span, least, most in spans
        }

    def _footer_extremes(self, columns: tuple[str, ...]) -> Extremes | None:
        footer = self._footer
        if self._leaves is None:
            self._leaves = {footer.schema.column(at).path: at for at in range(footer.num_columns)}
        if footer.num_row_groups != 1:
            return None
        group, found = footer.row_group(0), {}
        for name in columns:
            figures = group.column(self._leaves[name]).statistics if name in self._leaves else None
            if figures is None or not figures.has_min_max or figures.null_count:
                return None
            found[name] = (figures.min_raw, figures.max_raw)
        return found

    def _slices(
        self, columns: list[str], start: int, stop: int, size: int
    ) -> Iterator[pa.RecordBatch]:
        key = tuple(columns)
        batches, held = self._cursors.pop(key, (iter(()), None))
        if held is None or start < held[0] or start > held[0] + len(held[1]) + NEAR_BATCHES * size:
            batches, held = self._scan(columns, start, size), None
        while start < stop:
            if held is None or start >= held[0] + len(held[1]):
                held = next(batches, None)
                if held is None:
                    raise InspectionError(f"{self.name} holds fewer rows than its footer says")
                continue
            part = held[1].slice(start - held[0], stop - start)
            start += len(part)
            yield part
        if held is not None:
            self._cursors[key] = (batches, held)

    def _scan(self, columns: list[str], start: int, size: int) -> Batches:
        # Not a generator of this object's own: that cycle would keep thousands of files open.
        return _batches(self.file, self.name, columns, start, size)


def _batches(file: pq.ParquetFile, name: str, columns: list[str], start: int, size: int) -> Batches:
    """Batches with their first row's number, from the row group that holds row `start`."""
    at = 0
    try:
        for group in range(file.num_row_groups):
            if start and at + (rows := file.metadata.row_group(group).num_rows) <= start:
                at += rows
                continue
            for batch in file.iter_batches(size, [group], columns, use_threads=False):
                beat()
                yield at, batch
                at += len(batch)
    except (pa.ArrowException, OSError) as error:
        if is_out_of_memory(error):
            raise InspectionError(f"{name} {over_memory()}") from error
        raise InspectionError(f"{name} is damaged: {cause(error)}") from error
