"""Foxglove's pictures and joint states, in the binary encodings that it has schemas for."""

import struct

from inspection.readers import protobuf
from inspection.readers.flatbuffer import Table
from inspection.readers.mcap_records import Topic
from inspection.readers.message_fields import Fields, ImageMessage, Joints, kind_of, package_of

JOINTS = "JointStates"
PICTURES = ("CompressedImage", "CompressedVideo", "RawImage")
ENCODINGS = ("protobuf", "flatbuffer", "json", "cdr", "ros1")
EMPTY = memoryview(b"")
MAX_NAME_BYTES = 1000


def owns(topic: Topic) -> bool:
    return package_of(topic).startswith("foxglove")


def joints(topic: Topic, data: memoryview) -> Joints:
    """A joint's position is optional. One without it is left out."""
    found: list[tuple[memoryview, float | None]] = []
    if topic.encoding == "protobuf":
        stamp = _protobuf_time(_by_number(data))
        for joint in map(_by_number, protobuf.parts(data, 2)):
            position = struct.unpack("<d", joint[2])[0] if 2 in joint else None
            found.append((joint.get(1, EMPTY), position))
    elif topic.encoding == "flatbuffer":
        table = Table(data)
        stamp = _flatbuffer_time(table)
        found = [(each.raw(0), next(iter(each.numbers(1, "d")), None)) for each in table.tables(1)]
    else:
        fields = Fields(data, topic.encoding)
        fields.begin()
        stamp = fields.time()
        # Only the OMG IDL schema, whose name has this form, can leave a number out.
        optional = topic.type.startswith("foxglove::")
        for _ in range(fields.structures()):
            fields.begin()
            name = fields.raw()
            values = [fields.optional() for _ in range(4)] if optional else fields.numbers("d", 4)
            found.append((name, values[0]))
    placed = [(_text(name), position) for name, position in found if position is not None]
    return Joints(stamp, tuple(name for name, _ in placed), tuple(value for _, value in placed))


def shot(topic: Topic, data: memoryview) -> ImageMessage:
    kind = kind_of(topic)
    if topic.encoding == "protobuf":
        return _protobuf_shot(kind, _by_number(data))
    if topic.encoding == "flatbuffer":
        table = Table(data)
        stamp = _flatbuffer_time(table)
        if kind != "RawImage":
            return ImageMessage(stamp, _text(table.raw(3)), table.raw(2))
        width, height, step = (sum(table.numbers(field, "I")) for field in (2, 3, 5))
        return ImageMessage(stamp, _text(table.raw(4)), table.raw(6), height, width, step)
    fields = Fields(data, topic.encoding)
    fields.begin()
    stamp = fields.time()
    fields.raw()
    if kind != "RawImage":
        pixels = fields.raw()
        return ImageMessage(stamp, fields.text(), pixels)
    (width, height), encoding = fields.numbers("I", 2), fields.text()
    (step,) = fields.numbers("I")
    return ImageMessage(stamp, encoding, fields.raw(), height, width, step)


def _protobuf_shot(kind: str, found: dict[int, memoryview]) -> ImageMessage:
    pixels, encoding = {"CompressedImage": (2, 3), "CompressedVideo": (3, 4)}.get(kind, (6, 4))
    picture = ImageMessage(
        _protobuf_time(found), _text(found.get(encoding, EMPTY)), found.get(pixels, EMPTY)
    )
    if kind == "RawImage":
        sizes = (int.from_bytes(found.get(number, EMPTY)[:4], "little") for number in (2, 3, 5))
        picture.width, picture.height, picture.step = sizes
    return picture


def _by_number(data: memoryview) -> dict[int, memoryview]:
    return {n: v for n, v in protobuf.fields(data) if isinstance(v, memoryview)}


def _protobuf_time(message: dict[int, memoryview]) -> int:
    time = {n: v for n, v in protobuf.fields(message.get(1, EMPTY)) if isinstance(v, int)}
    return time.get(1, 0) % (1 << 32) * 10**9 + time.get(2, 0) % 10**9


def _flatbuffer_time(table: Table) -> int:
    seconds, nanoseconds = table.numbers(0, "II") or (0, 0)
    return int(seconds * 10**9 + nanoseconds)


def _text(data: memoryview) -> str:
    return str(data[:MAX_NAME_BYTES], "utf-8", "replace").rstrip("\0")
