"""Decodes the standard messages for joints and cameras.

Their layouts are fixed, so no definitions are needed: Humble's `.db3` files hold none.
"""

import json
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from inspection.errors import InspectionError
from inspection.readers import protobuf
from inspection.readers.mcap_records import Topic
from inspection.readers.naming import items, mapping, whole

CONTROLLER = "JointTrajectoryControllerState"
# Commands in these types are sent when they change, so a pause is no fault.
UNPACED_TYPES = ("JointTrajectory", "Float64MultiArray", "Float32MultiArray", "Float64", "Float32")
JOINT_TYPES = ("JointState", CONTROLLER, *UNPACED_TYPES)
CAMERA_TYPES = ("Image", "CompressedImage", "CompressedVideo", "RawImage")
DAMAGE = (struct.error, ValueError, TypeError, OverflowError, RecursionError, InspectionError)
# By byte order and place in the message: a list of names as written, and as read.
Known = dict[tuple[str, int], tuple[bytes, tuple[str, ...]]]


@dataclass(slots=True)
class Joints:
    """`stamp` is in nanoseconds, and 0 where the message has none."""

    stamp: int
    names: tuple[str, ...]
    positions: tuple[float, ...]


@dataclass(slots=True)
class ImageMessage:
    """One picture. Only raw pixels have a size and a row length."""

    stamp: int
    encoding: str
    data: memoryview
    height: int = 0
    width: int = 0
    step: int = 0


def kind_of(topic: Topic) -> str:
    return topic.type.replace(".", "/").rpartition("/")[2]


class Fields:
    """Reads a message's fields in order: CDR for ROS 2, or ROS 1's unpadded layout."""

    def __init__(self, data: memoryview, encoding: str) -> None:
        self.cdr = encoding == "cdr"
        self.order = ">" if self.cdr and not struct.unpack_from("xB", data)[0] & 1 else "<"
        self.data, self.at = data[4:] if self.cdr else data, 0

    def numbers(self, code: str, count: int = 1) -> tuple[Any, ...]:
        size = struct.calcsize(code)
        if self.cdr and count:
            self.at += -self.at % size
        start, self.at = self.at, self.at + size * count
        return struct.unpack_from(f"{self.order}{count}{code}", self.data, start)

    def array(self, code: str) -> tuple[Any, ...]:
        return self.numbers(code, self.count())

    def count(self) -> int:
        (count,) = self.numbers("I")
        if count > len(self.data) - self.at:
            raise ValueError("an array runs past the end of its message")
        return int(count)

    def raw(self) -> memoryview:
        count = self.count()
        self.at += count
        return self.data[self.at - count : self.at]

    def text(self) -> str:
        return str(self.raw(), "utf-8", "replace").rstrip("\0")

    def texts(self, known: Known) -> tuple[str, ...]:
        """A topic repeats its joints' names in every message, so the last ones are tried first."""
        start = self.at
        raw, names = known.get((self.order, start), (b"", ()))
        if raw and self.data[start : start + len(raw)].tobytes() == raw:
            self.at += len(raw)
            return names
        names = tuple(self.text() for _ in range(self.count()))
        known.clear()
        known[self.order, start] = (self.data[start : self.at].tobytes(), names)
        return names

    def time(self) -> int:
        seconds, nanoseconds = self.numbers("I", 2)
        return int(seconds * 10**9 + nanoseconds)

    def header(self) -> int:
        if not self.cdr:
            self.numbers("I")
        stamp = self.time()
        self.raw()
        return stamp


def joints(topic: Topic, data: memoryview, known: Known | None = None) -> Joints:
    if topic.encoding == "json":
        message = mapping(json.loads(bytes(data)))
        stamp = mapping(mapping(message.get("header")).get("stamp"))
        nanoseconds = whole(stamp.get("nanosec", stamp.get("nsec")))
        return Joints(
            min(whole(stamp.get("sec")), 1 << 32) * 10**9 + nanoseconds,
            tuple(map(str, items(message.get("name")))),
            tuple(np.nan if v is None else float(v) for v in items(message.get("position"))),
        )
    fields, kind = Fields(data, topic.encoding), kind_of(topic)
    if kind in ("Float64", "Float32"):
        return Joints(0, (), fields.numbers("d" if "64" in kind else "f"))
    if kind.endswith("MultiArray"):
        for _ in range(fields.count()):
            fields.raw()
            fields.numbers("I", 2)
        fields.numbers("I")
        return Joints(0, (), fields.array("d" if "64" in kind else "f"))
    stamp_ns, names = fields.header(), fields.texts({} if known is None else known)
    if kind == "JointTrajectory":
        # Its stamp is when to start, not when it was sent. A streamed command has one point.
        return Joints(0, names, fields.array("d") if fields.count() else ())
    # A controller's state begins as a JointState does, with the positions that it aims at.
    return Joints(stamp_ns, names, fields.array("d"))


def shot(topic: Topic, data: memoryview) -> ImageMessage:
    kind = kind_of(topic)
    if topic.encoding == "protobuf":
        return _foxglove_protobuf(kind, data)
    fields = Fields(data, topic.encoding)
    if topic.type.startswith("foxglove"):
        stamp = fields.time()
        fields.raw()
        if kind != "RawImage":
            pixels = fields.raw()
            return ImageMessage(stamp, fields.text(), pixels)
        (width, height), encoding = fields.numbers("I", 2), fields.text()
    else:
        stamp = fields.header()
        if kind != "Image":
            return ImageMessage(stamp, fields.text(), fields.raw())
        (height, width), encoding = fields.numbers("I", 2), fields.text()
        fields.numbers("B")
    (step,) = fields.numbers("I")
    return ImageMessage(stamp, encoding, fields.raw(), height, width, step)


def _foxglove_protobuf(kind: str, data: memoryview) -> ImageMessage:
    found = {n: v for n, v in protobuf.fields(data) if isinstance(v, memoryview)}
    empty = memoryview(b"")
    time = {n: v for n, v in protobuf.fields(found.get(1, empty)) if isinstance(v, int)}
    stamp = time.get(1, 0) % (1 << 32) * 10**9 + time.get(2, 0) % 10**9
    pixels, encoding = {"CompressedImage": (2, 3), "CompressedVideo": (3, 4)}.get(kind, (6, 4))
    picture = ImageMessage(
        stamp, str(found.get(encoding, empty), "utf-8"), found.get(pixels, empty)
    )
    if kind == "RawImage":
        sizes = (int.from_bytes(found.get(number, empty)[:4], "little") for number in (2, 3, 5))
        picture.width, picture.height, picture.step = sizes
    return picture


def field_reader(topic: Topic, path: str) -> Callable[[memoryview], Joints]:
    """Reads the numbers at `path`, such as `arm.positions`, in a vendor's own type of message."""
    from mcap.records import Schema
    from mcap_ros2.decoder import DecoderFactory

    decode: Callable[[bytes], Any] | None = json.loads
    if topic.encoding != "json":
        schema = Schema(id=1, name=topic.type, encoding="ros2msg", data=topic.definition)
        decode = DecoderFactory().decoder_for(topic.encoding, schema) if topic.definition else None
    if decode is None:
        raise InspectionError(f"the recording holds no ROS 2 definition of {topic.type}")

    def follow(value: Any, steps: str) -> Any:
        for step in steps.split("."):
            value = value.get(step) if isinstance(value, dict) else getattr(value, step, None)
        return value

    def read(data: memoryview) -> Joints:
        message = decode(bytes(data))
        if (found := follow(message, path)) is None:
            raise LookupError(f"{topic.name} has no field {path}")
        seconds, nanoseconds = (
            whole(follow(message, f"header.stamp.{p}")) for p in ("sec", "nanosec")
        )
        return Joints(seconds * 10**9 + nanoseconds, (), tuple(np.ravel(np.array(found, float))))

    return read


# Released names.
Shot = ImageMessage
