"""TFRecord files, and the `tf.train.Example` in each record."""

import os
import struct
from collections.abc import Iterator
from typing import BinaryIO

import google_crc32c
import numpy as np

from inspection.episodes import Array
from inspection.errors import InspectionError
from inspection.readers import protobuf

HEADER = struct.Struct("<QI")
# Protocol Buffers' own limit on a message.
MAX_RECORD_BYTES = 2 << 30
BYTES, FLOATS = 1, 2


def masked_crc(data: bytes) -> int:
    crc = google_crc32c.value(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def offsets(file: BinaryIO) -> Iterator[int]:
    """Where each record starts. Raises where the framing breaks, which hides all the rest."""
    size, at = file.seek(0, os.SEEK_END), 0
    while at < size:
        end = at + HEADER.size + _length(file, at) + 4
        if end > size:
            raise InspectionError("it is cut short")
        yield at
        at = end


def _length(file: BinaryIO, at: int) -> int:
    file.seek(at)
    header = file.read(HEADER.size)
    if len(header) < HEADER.size:
        raise InspectionError("it is cut short")
    length, crc = HEADER.unpack(header)
    if crc != masked_crc(header[:8]):
        raise InspectionError("a record's header is damaged" if at else "it is not a TFRecord file")
    if length > MAX_RECORD_BYTES:
        raise InspectionError("a record is over the limit of 2 GB")
    return int(length)


def record(file: BinaryIO, at: int) -> bytes:
    data = file.read(_length(file, at))
    if file.read(4) != struct.pack("<I", masked_crc(data)):
        raise InspectionError("the episode's record fails its checksum")
    return data


def example(data: bytes) -> dict[str, memoryview]:
    """Each feature by its key, not yet decoded."""
    found = {}
    for features in protobuf.parts(memoryview(data), 1):
        for item in protobuf.parts(features, 1):
            key, value = protobuf.parts(item, 1), protobuf.parts(item, 2)
            if key and value:
                found[str(key[0], "utf-8", "replace")] = value[0]
    return found


def values(feature: memoryview) -> Array | list[memoryview]:
    """A feature's numbers, or its byte strings."""
    for kind, body in protobuf.fields(feature):
        if not isinstance(body, memoryview):
            break
        if kind == BYTES:
            return protobuf.parts(body, 1)
        if kind == FLOATS:
            raw = b"".join(protobuf.parts(body, 1))
            return np.frombuffer(raw, "<f4", len(raw) // 4)
        numbers = [
            protobuf.packed_integers(item)
            if isinstance(item, memoryview)
            else np.array([item], np.uint64).view(np.int64)
            for _, item in protobuf.fields(body)
        ]
        return np.concatenate(numbers) if numbers else np.zeros(0)
    return []
