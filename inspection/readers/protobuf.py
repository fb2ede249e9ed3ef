"""Just enough of the Protocol Buffers wire format to read known messages without their library."""

from collections.abc import Iterator

import numpy as np

from inspection.episodes import Array
from inspection.errors import InspectionError

DAMAGED = "a message is damaged"
FIXED_SIZES = {1: 8, 5: 4}


def fields(data: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    """Each field's number and value. Only a varint is decoded; the rest are views of `data`."""
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        kind = tag & 7
        if kind == 0:
            value, at = _varint(data, at)
            yield tag >> 3, value
            continue
        if kind == 2:
            size, at = _varint(data, at)
        elif kind in FIXED_SIZES:
            size = FIXED_SIZES[kind]
        else:
            raise InspectionError(DAMAGED)
        if at + size > len(data):
            raise InspectionError(DAMAGED)
        yield tag >> 3, data[at : at + size]
        at += size


def parts(data: memoryview, number: int) -> list[memoryview]:
    """Every occurrence of one field that is a message, text or bytes."""
    return [v for n, v in fields(data) if n == number and isinstance(v, memoryview)]


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for place, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value & (1 << 64) - 1, at + place + 1
    raise InspectionError(DAMAGED)


def packed_integers(data: memoryview) -> Array:
    raw = np.frombuffer(data, np.uint8)
    if not len(raw):
        return np.zeros(0, np.int64)
    ends = np.flatnonzero(raw < 0x80) + 1
    lengths = np.diff(ends, prepend=0)
    if raw[-1] >= 0x80 or lengths.max() > 10:
        raise InspectionError(DAMAGED)
    places = np.arange(len(raw)) - np.repeat(ends - lengths, lengths)
    bits = (raw & 0x7F).astype(np.uint64) << (7 * places).astype(np.uint64)
    return np.add.reduceat(bits, ends - lengths).view(np.int64)
