"""Builds Arrow data without `pa.array`, which takes half a second to import pandas if it can."""

import json
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.json

from inspection.episodes import Array, Json

TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string()}


def column(values: Array) -> pa.Array:
    """From rows × channels. LeRobot stores a feature of one number bare."""
    numbers, width = values.ravel(), values.shape[1]
    data = np.packbits(numbers, bitorder="little") if values.dtype == bool else numbers
    buffers = [None, pa.py_buffer(data)]
    flat = pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(numbers), buffers)
    return flat if width == 1 else pa.FixedSizeListArray.from_arrays(flat, width)


def table(rows: Sequence[Json]) -> pa.Table:
    """The first row gives the types, so that no text is taken for a date."""
    schema = pa.schema([(name, _type(value)) for name, value in rows[0].items()])
    lines = "\n".join(map(json.dumps, rows)).encode()
    return pyarrow.json.read_json(
        pa.BufferReader(lines),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines) + 1),
        pyarrow.json.ParseOptions(explicit_schema=schema),
    )


def _type(value: object) -> pa.DataType:
    if isinstance(value, list):
        return pa.list_(_type(value[0]))
    return next(held for kind, held in TYPES.items() if isinstance(value, kind))
