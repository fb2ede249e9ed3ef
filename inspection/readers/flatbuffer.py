"""Just enough of the FlatBuffers format to read known tables without their library."""

import struct
from typing import Any


class Table:
    """Fields are asked for by their id. Damage raises `ValueError` or `struct.error`."""

    def __init__(self, data: memoryview, pointer: int = 0) -> None:
        self.data = data
        self.at = pointer + self._number("I", pointer)
        self.layout = self.at - self._number("i", self.at)

    def _number(self, code: str, at: int) -> int:
        if at < 0:
            raise ValueError("an offset points before the start of its message")
        return int(struct.unpack_from(f"<{code}", self.data, at)[0])

    def _place(self, field: int) -> int:
        """0 for a field that was left out."""
        slot = 4 + 2 * field
        if slot >= self._number("H", self.layout):
            return 0
        offset = self._number("H", self.layout + slot)
        return offset and self.at + offset

    def numbers(self, field: int, codes: str) -> tuple[Any, ...]:
        """A scalar or a struct, or nothing if it was left out."""
        at = self._place(field)
        return struct.unpack_from(f"<{codes}", self.data, at) if at else ()

    def _vector(self, field: int, item_size: int) -> range:
        if not (at := self._place(field)):
            return range(0)
        start = at + self._number("I", at) + 4
        stop = start + item_size * self._number("I", start - 4)
        if stop > len(self.data):
            raise ValueError("a vector runs past the end of its message")
        return range(start, stop, item_size)

    def raw(self, field: int) -> memoryview:
        span = self._vector(field, 1)
        return self.data[span.start : span.stop]

    def tables(self, field: int) -> list["Table"]:
        return [Table(self.data, pointer) for pointer in self._vector(field, 4)]
