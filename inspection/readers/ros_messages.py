"""Decodes the standard messages for joints and cameras.

Their layouts are fixed, so no definitions are needed: Humble's `.db3` files hold none.
"""

import json
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from inspection.errors import InspectionError
from inspection.readers import foxglove, json_messages
from inspection.readers.mcap_records import Topic
from inspection.readers.message_fields import Fields, ImageMessage, Joints, Known, kind_of
from inspection.readers.naming import whole

CONTROLLER = "JointTrajectoryControllerState"
# Commands in these types are sent when they change, so a pause is no fault.
UNPACED_TYPES = ("JointTrajectory", "Float64MultiArray", "Float32MultiArray", "Float64", "Float32")
JOINT_TYPES = ("JointState", foxglove.JOINTS, CONTROLLER, *UNPACED_TYPES)
CAMERA_TYPES = ("Image", "CompressedImage", "CompressedVideo", "RawImage")
DAMAGE = (struct.error, ValueError, TypeError, OverflowError, RecursionError, InspectionError)
# The packages whose messages have the layouts that are read here. A vendor's may only share a name.
PACKAGES = (
    "sensor_msgs",
    "std_msgs",
    "control_msgs",
    "trajectory_msgs",
    "foxglove",
    "foxglove_msgs",
)


def has_joints(topic: Topic) -> bool:
    kind = kind_of(topic)
    if kind == foxglove.JOINTS:
        return topic.encoding in foxglove.ENCODINGS
    if kind == "JointState" and foxglove.owns(topic):
        return False  # One joint, and no time.
    if topic.encoding == "json":
        return kind == "JointState"
    return topic.encoding in ("cdr", "ros1") and kind in JOINT_TYPES


def has_pictures(topic: Topic) -> bool:
    if topic.encoding in ("protobuf", "flatbuffer"):
        return kind_of(topic) in foxglove.PICTURES
    return topic.encoding in foxglove.ENCODINGS and kind_of(topic) in CAMERA_TYPES


def joints(topic: Topic, data: memoryview, known: Known | None = None) -> Joints:
    if topic.encoding == "json":
        return json_messages.joints(data)
    if kind_of(topic) == foxglove.JOINTS:
        return foxglove.joints(topic, data)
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
    if topic.encoding == "json":
        return json_messages.shot(data, raw=kind in ("Image", "RawImage"))
    if topic.encoding in ("protobuf", "flatbuffer") or foxglove.owns(topic):
        return foxglove.shot(topic, data)
    fields = Fields(data, topic.encoding)
    stamp = fields.header()
    if kind != "Image":
        return ImageMessage(stamp, fields.text(), fields.raw())
    (height, width), encoding = fields.numbers("I", 2), fields.text()
    (big_endian,), (step,) = fields.numbers("B"), fields.numbers("I")
    return ImageMessage(stamp, encoding, fields.raw(), height, width, step, bool(big_endian))


def _ros1_decoder(topic: Topic) -> Callable[[bytes], Any]:
    from rosbags.serde import SerdeError
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore
    from rosbags.typesys.msg import normalize_msgtype

    store, name = get_typestore(Stores.EMPTY), normalize_msgtype(topic.type)
    store.register(get_types_from_msg(topic.definition.decode(errors="replace"), name))

    def decode(data: bytes) -> Any:
        try:
            return store.deserialize_ros1(data, name)
        except (SerdeError, AssertionError) as error:
            raise ValueError("the message does not fit its definition") from error

    return decode


def field_reader(topic: Topic, path: str) -> Callable[[memoryview], Joints]:
    """Reads the numbers at `path`, such as `arm.positions`, in a vendor's own type of message."""
    from mcap.records import Schema
    from mcap_ros2.decoder import DecoderFactory

    decode: Callable[[bytes], Any] | None = json.loads
    if topic.encoding == "ros1" and topic.definition:
        decode = _ros1_decoder(topic)
    elif topic.encoding != "json":
        schema = Schema(id=1, name=topic.type, encoding="ros2msg", data=topic.definition)
        decode = DecoderFactory().decoder_for(topic.encoding, schema) if topic.definition else None
    if decode is None:
        raise InspectionError(f"the recording holds no ROS definition of {topic.type}")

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
