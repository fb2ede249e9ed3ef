"""Reads a ROS 1 bag front to back, with the record parser of `rosbags`.

That library's own reader refuses a bag without an index, which is what a recorder leaves when it
is killed, and expands chunks without a limit.
"""

import bz2
import io
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO

import lz4.frame
from rosbags.rosbag1.reader import Header, ReaderError

from inspection.errors import InspectionError, is_out_of_memory
from inspection.heartbeat import beat
from inspection.readers.expansion import Expansion
from inspection.readers.mcap_records import MAX_RECORD_BYTES, Message, Topic, read_up_to

VERSION = b"#ROSBAG V2.0\n"
MESSAGE, BAG_HEADER, INDEX, CHUNK, CONNECTION = 2, 3, 4, 5, 7
MAX_HEADER_BYTES = 1 << 20


def messages(
    file: BinaryIO, problems: list[str], expansion: Expansion, declared: set[Topic]
) -> Iterator[Message]:
    """Every message that can be recovered. What went wrong on the way is added to `problems`."""
    topics: dict[int, Topic] = {}
    found: list[str] = []
    for header, body in chain(_indexed_topics(file), _records(file, found, expansion)):
        try:
            kind = header.get_uint8("op")
            if kind == MESSAGE:
                yield topics[header.get_uint32("conn")], header.get_time("time"), memoryview(body)
            elif kind == CONNECTION:
                said = _header(body)
                name, definition = header.get_string("topic"), said.get("message_definition", b"")
                topic = Topic(name, said.get_string("type"), "ros1", definition)
                topics[header.get_uint32("conn")] = topic
                declared.add(topic)
        except (ReaderError, KeyError, ValueError):
            found.append("has a damaged record")
    problems += dict.fromkeys(found)


def survey(file: BinaryIO) -> tuple[int, int, bool]:
    """The first and last log times and whether it has its index, without reading the chunks."""
    times: list[int] = []
    indexed = True
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    try:
        indexed = _opening(file) > 0
        while record := _next(file):
            header, length = record
            after = file.tell() + length
            if header.get("op") == bytes([INDEX]) and after <= size:
                entries = struct.iter_unpack("<III", read_up_to(file, length))
                times += [seconds * 10**9 + rest for seconds, rest, _ in entries]
            elif len(logged := header.get("time", b"")) == 8:
                seconds, rest = struct.unpack("<II", logged)
                times.append(seconds * 10**9 + rest)
            times = [min(times), max(times)] if times else []
            file.seek(after)
    except (InspectionError, EOFError, ValueError, struct.error):
        pass  # Reading the messages reports the damage.
    return min(times, default=0), max(times, default=0), indexed


def _opening(file: BinaryIO) -> int:
    """Reads past the bag's own header. Gives where its index starts, or 0 if it has none."""
    if read_up_to(file, len(VERSION)) != VERSION:
        raise InspectionError("it is not a ROS 1 bag of version 2.0")
    if not (record := _next(file)):
        raise EOFError
    header, length = record
    if header.get("encryptor", b"") not in (b"", b"rosbag/NoEncryptor"):
        raise InspectionError("it is encrypted")
    if header.get("op") != bytes([BAG_HEADER]):
        raise ValueError("the bag has no header")
    _exactly(file, length)
    return int.from_bytes(header.get("index_pos", b""), "little")


def _indexed_topics(file: BinaryIO) -> Iterator[tuple[Header, bytes]]:
    """A topic is declared in its first chunk, which may be damaged, and again in the index."""
    if not file.seekable():
        return
    with suppress(EOFError, ValueError):
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        file.seek(min(_opening(file) or size, size))
        while (record := _next(file)) and record[0].get("op") == bytes([CONNECTION]):
            yield record[0], _exactly(file, record[1])
    file.seek(0)


def _records(
    file: BinaryIO, problems: list[str], expansion: Expansion
) -> Iterator[tuple[Header, bytes]]:
    index_at = 0
    try:
        index_at = _opening(file)
        while record := _next(file):
            header, length = record
            expansion.add(length, records=1)
            if header.get("op") != bytes([CHUNK]):
                yield header, _exactly(file, length)
            elif length or header.get("compression") != b"none":
                # A chunk that was never closed has no length yet, and runs to the end of the file.
                body = read_up_to(file, length or MAX_RECORD_BYTES * (not index_at))
                whole = len(body) == length
                yield from _chunk(header, body, problems, expansion, whole=whole)
                if not whole:
                    raise EOFError
        if file.tell() < index_at:
            raise EOFError
    except EOFError:
        problems.append("is cut short")
    except ValueError:
        problems.append("has a record that is damaged, or over the limit of 1 GB")


def _chunk(
    header: Header, body: bytes, problems: list[str], expansion: Expansion, *, whole: bool
) -> Iterator[tuple[Header, bytes]]:
    size = int.from_bytes(header.get("size", b""), "little")
    most = min(size or MAX_RECORD_BYTES, MAX_RECORD_BYTES)
    try:
        data = _expand(header.get("compression", b""), body, most)
        expansion.add(len(data))
        if whole and len(data) != size:
            raise ValueError("the chunk is not of the size that it declares")
        content = io.BytesIO(data)
        while record := _next(content):
            expansion.add(0, records=1)
            yield record[0], _exactly(content, record[1])
    except (EOFError, ValueError, OSError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise MemoryError from error
        if whole:
            problems.append("has a damaged chunk")


def _expand(method: bytes, data: bytes, most: int) -> bytes:
    # One byte more than is declared makes the decompressor reach the checksum at the end.
    if method == b"bz2":
        return bz2.BZ2Decompressor().decompress(data, most + 1)
    if method == b"lz4":
        # It sets aside all that it is allowed, and no LZ4 expands more than 255 times.
        allowed = min(most, 255 * len(data)) + 1
        return bytes(lz4.frame.LZ4FrameDecompressor().decompress(data, allowed))
    if method != b"none":
        name = method[:20].decode(errors="replace")
        raise InspectionError(f"its chunks use an unknown compression, {name}")
    return data


def _next(file: BinaryIO) -> tuple[Header, int] | None:
    """A record's header and the length of the body that follows, or None at the end."""
    beat()
    if not (first := file.read(1)):
        return None
    size = int.from_bytes(first + _exactly(file, 3), "little")
    if not 0 < size <= MAX_HEADER_BYTES:
        raise ValueError("a record's header is damaged")
    data = _exactly(file, size + 4)
    if (length := int.from_bytes(data[size:], "little")) > MAX_RECORD_BYTES:
        raise ValueError("a record is too long")
    return _header(data[:size]), length


def _header(data: bytes) -> Header:
    try:
        return Header.read(io.BytesIO(len(data).to_bytes(4, "little") + data))
    except ReaderError as error:
        raise ValueError(str(error)) from error


def _exactly(file: BinaryIO, size: int) -> bytes:
    if len(data := read_up_to(file, size)) < size:
        raise EOFError
    return data
