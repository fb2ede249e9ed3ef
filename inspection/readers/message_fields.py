"""What is taken from a message, and the reader of ROS 1's and ROS 2's fields."""

import struct
from dataclasses import dataclass
from typing import Any

from inspection.readers.mcap_records import Topic

# By byte order and place in the message: a list of names as written, and as read.
Known = dict[tuple[str, int], tuple[bytes, tuple[str, ...]]]
# The second byte of a CDR message, less its bit for the byte order, in version 2 of the encoding.
PLAIN_CDR2, DELIMITED_CDR2 = (0x06, 0x10), (0x08, 0x14)
EXTENDED_MEMBER = 0x3F01


class Unsupported(ValueError):
    """The message may be sound, but is written in a way that is not read here."""


@dataclass
class Joints:
    """`stamp` is in nanoseconds, and 0 where the message has none."""

    stamp: int
    names: tuple[str, ...]
    positions: tuple[float, ...]


@dataclass
class ImageMessage:
    """One picture. Only raw pixels have a size and a row length."""

    stamp: int
    encoding: str
    data: memoryview
    height: int = 0
    width: int = 0
    step: int = 0
    big_endian: bool = False


def kind_of(topic: Topic) -> str:
    """`Image`, for `sensor_msgs/msg/Image` and for `sensor_msgs::msg::dds_::Image_`."""
    return _parts(topic.type)[-1].rstrip("_")


def package_of(topic: Topic) -> str:
    parts = _parts(topic.type)
    return parts[0] if len(parts) > 1 else ""


def _parts(type_: str) -> list[str]:
    return type_.replace(".", "/").replace("::", "/").split("/")


class Fields:
    """Reads a message's fields in order: CDR for ROS 2, or ROS 1's unpadded layout."""

    def __init__(self, data: memoryview, encoding: str) -> None:
        self.cdr = encoding == "cdr"
        form = struct.unpack_from("xB", data)[0] if self.cdr else 1
        self.order = "<" if form & 1 else ">"
        self.delimited = form & ~1 in DELIMITED_CDR2
        self.cdr2 = self.delimited or form & ~1 in PLAIN_CDR2
        if form > 1 and not self.cdr2:
            raise Unsupported("its CDR is a list of parameters")
        self.data, self.at = data[4:] if self.cdr else data, 0

    def numbers(self, code: str, count: int = 1) -> tuple[Any, ...]:
        size = struct.calcsize(code)
        if self.cdr and count:
            self.at += -self.at % (min(size, 4) if self.cdr2 else size)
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

    def begin(self) -> None:
        """Passes the length that delimited CDR puts before each structure."""
        if self.delimited:
            self.count()

    def structures(self) -> int:
        """The length of a list of structures."""
        if self.cdr2:
            self.count()
        return self.count()

    def optional(self) -> float | None:
        """A double that OMG IDL marks `@optional`."""
        if self.cdr2:
            return self.numbers("d")[0] if self.numbers("B")[0] else None
        self.at += -self.at % 4
        member, size = self.numbers("H", 2)
        if member & 0x3FFF == EXTENDED_MEMBER:
            _, size = self.numbers("I", 2)
        self.at += size
        if size < 8:
            return None
        return float(struct.unpack_from(f"{self.order}d", self.data, self.at - 8)[0])

    def time(self) -> int:
        self.begin()
        seconds, nanoseconds = self.numbers("I", 2)
        return int(seconds * 10**9 + nanoseconds)

    def header(self) -> int:
        if self.cdr2:
            raise Unsupported("it is in version 2 of CDR")
        if not self.cdr:
            self.numbers("I")
        stamp = self.time()
        self.raw()
        return stamp
