"""Reads an MCAP file front to back, in the order in which it was written.

The index is not used, so a file that is cut short, even within a chunk, gives all that it holds.
"""

import os
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

import lz4.frame
import zstandard

from inspection.errors import InspectionError, is_out_of_memory
from inspection.heartbeat import beat
from inspection.readers.expansion import Expansion

MAGIC = b"\x89MCAP0\r\n"
FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK, METADATA = 0x02, 0x03, 0x04, 0x05, 0x06, 0x0C
ATTACHMENT = 0x09
# Stands for the encoding of a file that is attached to the recording.
ATTACHED = "attachment"
RECORD = struct.Struct("<BQ")
MESSAGE_HEAD = struct.Struct("<HIQQ")
CHUNK_HEAD = struct.Struct("<QQQI")
MAX_RECORD_BYTES = 1 << 30


@dataclass(frozen=True)
class Topic:
    name: str
    type: str
    encoding: str
    definition: bytes = field(default=b"", compare=False, repr=False)


# The topic, the log time in nanoseconds, and the payload.
Message = tuple[Topic, int, memoryview]


def messages(
    file: BinaryIO,
    problems: list[str],
    expansion: Expansion | None = None,
    declared: set[Topic] | None = None,
) -> Iterator[Message]:
    """Every message that can be recovered. What went wrong on the way is added to `problems`.

    Topics, also those without messages, and attachments are added to `declared`.
    """
    declared = set() if declared is None else declared
    schemas: dict[int, tuple[str, bytes]] = {}
    topics: dict[int, Topic] = {}
    for kind, body in _records(file, problems, expansion):
        if expansion:
            expansion.add(0, records=1)
        try:
            if kind == MESSAGE:
                channel, _, logged, _ = MESSAGE_HEAD.unpack_from(body)
                yield topics[channel], logged, body[MESSAGE_HEAD.size :]
            elif kind == SCHEMA:
                name, _, definition = _strings(body, 2, 3)
                schemas[struct.unpack_from("<H", body)[0]] = (_text(name), definition)
            elif kind == CHANNEL:
                channel, schema = struct.unpack_from("<HH", body)
                topic, encoding = map(_text, _strings(body, 4, 2))
                type_, definition = schemas.get(schema, ("", b""))
                topics[channel] = Topic(topic, type_, encoding, definition)
                declared.add(topics[channel])
            elif kind == ATTACHMENT:
                file_name, media_type = map(_text, _strings(body, 16, 2))
                declared.add(Topic(file_name, media_type, ATTACHED))
        except (struct.error, KeyError):
            _note(problems, "has a damaged record")


def survey(file: BinaryIO) -> tuple[int, int, dict[str, str]]:
    """The first and last log times and the metadata, from a walk that skips the chunks' content."""
    times: list[int] = []
    said: dict[str, str] = {}
    size = file.seek(0, os.SEEK_END)
    at = file.seek(len(MAGIC))
    try:
        while at < size:
            beat()
            file.seek(at)
            kind, length = RECORD.unpack(file.read(RECORD.size))
            body = memoryview(file.read(min(length, 1 << 16 if kind == METADATA else 32)))
            at += RECORD.size + length
            if kind == CHUNK:
                times += filter(None, CHUNK_HEAD.unpack_from(body)[:2])
            elif kind == MESSAGE:
                times.append(MESSAGE_HEAD.unpack_from(body)[2])
            elif kind == METADATA:
                said |= _pairs(_strings(body, 0, 2)[1])
            elif kind in (0, FOOTER):
                break
            times = [min(times), max(times)] if times else []
    except struct.error:
        pass  # Reading the messages reports the damage.
    return min(times, default=0), max(times, default=0), said


def _pairs(data: bytes) -> dict[str, str]:
    pairs, at = {}, 0
    while at < len(data):
        key, value = _strings(memoryview(data), at, 2)
        pairs[_text(key)] = _text(value)
        at += 8 + len(key) + len(value)
    return pairs


def _records(
    file: BinaryIO, problems: list[str], expansion: Expansion | None
) -> Iterator[tuple[int, memoryview]]:
    if read_up_to(file, len(MAGIC)) != MAGIC:
        raise InspectionError("it is not an MCAP file")
    while len(head := read_up_to(file, RECORD.size)) == RECORD.size:
        kind, length = RECORD.unpack(head)
        if kind == FOOTER:
            return
        if kind == 0 or length > MAX_RECORD_BYTES:
            _note(problems, "has a record that is damaged, or over the limit of 1 GB")
            return
        body = memoryview(read_up_to(file, length))
        if expansion:
            size = max(len(body), _expanded_size(body) if kind == CHUNK else 0)
            expansion.add(size, records=int(kind == CHUNK))
        if kind == CHUNK:
            yield from _chunk(body, problems, whole=len(body) == length)
        elif len(body) == length:
            yield kind, body
    _note(problems, "is cut short")


def _expanded_size(chunk: memoryview) -> int:
    """As its header says. No more than that is ever expanded."""
    size = CHUNK_HEAD.unpack_from(chunk)[2] if len(chunk) >= CHUNK_HEAD.size else 0
    return min(size, MAX_RECORD_BYTES)


def read_up_to(file: BinaryIO, size: int) -> bytes:
    """In pieces, because a decompressing stream may return less, and a length may be a lie."""
    pieces = []
    while size and (piece := file.read(min(size, 1 << 24))):
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)


def _chunk(
    body: memoryview, problems: list[str], *, whole: bool
) -> Iterator[tuple[int, memoryview]]:
    try:
        _, _, size, crc = CHUNK_HEAD.unpack_from(body)
        (method,) = _strings(body, CHUNK_HEAD.size, 1)
        start = CHUNK_HEAD.size + 4 + len(method) + 8
        stop = start + struct.unpack_from("<Q", body, start - 8)[0]
        data = _expand(method, body[start:stop], min(size, MAX_RECORD_BYTES))
    except (struct.error, RuntimeError, zstandard.ZstdError) as error:
        if is_out_of_memory(error):
            raise MemoryError from error
        data, size, crc = memoryview(b""), 1, 0
    if whole and (len(data) != size or (crc and crc != zlib.crc32(data))):
        _note(problems, "has a damaged chunk")
        return
    at = 0
    while at + RECORD.size <= len(data):
        kind, length = RECORD.unpack_from(data, at)
        at += RECORD.size + length
        if kind == 0 or at > len(data):
            break
        yield kind, data[at - length : at]
    if whole and at != len(data):
        _note(problems, "has a damaged chunk")


def _expand(method: bytes, data: memoryview, size: int) -> memoryview:
    if method == b"zstd":
        with zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True) as stream:
            return memoryview(read_up_to(stream, size))
    if method == b"lz4":
        return memoryview(lz4.frame.LZ4FrameDecompressor().decompress(data, size))
    if method:
        raise InspectionError(f"its chunks use an unknown compression, {_text(method)[:20]}")
    return data


def _strings(body: memoryview, at: int, count: int) -> list[bytes]:
    found = []
    for _ in range(count):
        (length,) = struct.unpack_from("<I", body, at)
        at += 4 + length
        if at > len(body):
            raise struct.error("a string runs past the end of its record")
        found.append(bytes(body[at - length : at]))
    return found


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace")


def _note(problems: list[str], problem: str) -> None:
    if problem not in problems:
        problems.append(problem)
