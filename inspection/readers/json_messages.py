"""Joints and pictures in JSON, with the fields of ROS's messages or of Foxglove's."""

import base64
import json
import math

from inspection.episodes import Json
from inspection.readers.message_fields import ImageMessage, Joints
from inspection.readers.naming import items, mapping, whole


def joints(data: memoryview) -> Joints:
    message = mapping(json.loads(bytes(data)))
    names, positions = items(message.get("name")), items(message.get("position"))
    if "joints" in message:
        placed = [joint for joint in items(message["joints"]) if "position" in mapping(joint)]
        names = [joint.get("name", "") for joint in placed]
        positions = [joint["position"] for joint in placed]
    # JSON has no NaN, so most writers put null in its place.
    values = tuple(math.nan if value is None else float(value) for value in positions)
    return Joints(_stamp(message), tuple(map(str, names)), values)


def shot(data: memoryview, *, raw: bool) -> ImageMessage:
    message = mapping(json.loads(bytes(data)))
    pixels = message.get("data")
    content = base64.b64decode(pixels) if isinstance(pixels, str) else bytes(items(pixels))
    encoding = str(message.get("encoding" if raw else "format", ""))
    height, width, step = (whole(message.get(key)) * raw for key in ("height", "width", "step"))
    big_endian = bool(message.get("is_bigendian"))
    return ImageMessage(
        _stamp(message), encoding, memoryview(content), height, width, step, big_endian
    )


def _stamp(message: Json) -> int:
    time = mapping(message.get("timestamp")) or mapping(mapping(message.get("header")).get("stamp"))
    seconds, nanoseconds = (
        next((whole(time[key]) for key in keys if key in time), 0)
        for keys in (("sec", "secs", "seconds"), ("nsec", "nanosec", "nsecs", "nanos"))
    )
    return min(seconds, 1 << 32) * 10**9 + nanoseconds
