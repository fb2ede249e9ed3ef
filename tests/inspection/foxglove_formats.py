"""Writes Foxglove's messages in each encoding, and logs of ready-made messages."""

import base64
import json
import struct

import flatbuffers
import numpy as np
from mcap.writer import Writer
from rosbags.rosbag1 import Writer as Ros1Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from inspection.readers.mcap_records import Topic
from tests.inspection.formats import ROS, START_NS

# Each type's fields in the order of its schemas, with their numbers in protobuf.
FIELDS = {
    "CompressedImage": {"frame_id": 4, "data": 2, "format": 3},
    "CompressedVideo": {"frame_id": 2, "data": 3, "format": 4},
    "RawImage": {"frame_id": 7, "width": 2, "height": 3, "encoding": 4, "step": 5, "data": 6},
    "JointStates": {"joints": 2},
}
ENCODINGS = ("protobuf", "json", "flatbuffer", "ros1", "cdr")
ROS_TYPES = {"frame_id": "string", "format": "string", "encoding": "string", "data": "uint8[]"}
ROS_TYPES["joints"] = "JointState[]"
STORE = get_typestore(Stores.EMPTY)
_JOINT = "string name\nfloat64 position\nfloat64 velocity\nfloat64 acceleration\nfloat64 effort"
STORE.register(get_types_from_msg(_JOINT, "foxglove_msgs/msg/JointState"))
for _kind, _fields in FIELDS.items():
    _lines = "".join(f"{ROS_TYPES.get(name, 'uint32')} {name}\n" for name in _fields)
    STORE.register(get_types_from_msg(f"time timestamp\n{_lines}", f"foxglove_msgs/msg/{_kind}"))


def topic(name, kind, encoding):
    package = {"ros1": "foxglove_msgs/", "cdr": "foxglove_msgs/msg/"}.get(encoding, "foxglove.")
    return Topic(name, package + kind, encoding)


def encode(kind, encoding, seconds, /, **values):
    """`joints` is a list of names and positions."""
    time = divmod(START_NS + round(seconds * 1e9), 10**9)
    values = {name: values.get(name, "base") for name in FIELDS[kind]}
    if encoding in ("ros1", "cdr"):
        return _ros(kind, encoding, time, values)
    return {"protobuf": _protobuf, "json": _json, "flatbuffer": _flatbuffer}[encoding](
        kind, time, values
    )


def _varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _field(number, value):
    if isinstance(value, list):
        joints = (_field(1, name) + b"\x11" + struct.pack("<d", at) for name, at in value)
        return b"".join(_field(number, joint) for joint in joints)
    if isinstance(value, int):
        return _varint(number << 3 | 5) + struct.pack("<I", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _protobuf(kind, time, values):
    stamp = _field(1, b"\x08" + _varint(time[0]) + b"\x10" + _varint(time[1]))
    return stamp + b"".join(_field(FIELDS[kind][name], value) for name, value in values.items())


def _json(kind, time, values):
    if "data" in values:
        values["data"] = base64.b64encode(values["data"]).decode()
    else:
        values["joints"] = [{"name": name, "position": at} for name, at in values["joints"]]
    return json.dumps({"timestamp": {"sec": time[0], "nsec": time[1]}, **values}).encode()


def _flatbuffer(kind, time, values):
    builder = flatbuffers.Builder()

    def joint(name, position):
        text = builder.CreateString(name)
        builder.StartObject(5)
        builder.PrependUOffsetTRelativeSlot(0, text, 0)
        builder.PrependFloat64Slot(1, position, None)
        return builder.EndObject()

    def written(value):
        if not isinstance(value, list):
            return builder.CreateString(value)
        joints = [joint(*each) for each in value]
        builder.StartVector(4, len(joints), 4)
        for each in reversed(joints):
            builder.PrependUOffsetTRelative(each)
        return builder.EndVector()

    offsets = {name: written(v) for name, v in values.items() if not isinstance(v, int)}
    builder.StartObject(len(values) + 1)
    builder.Prep(4, 8)
    builder.PrependUint32(time[1])
    builder.PrependUint32(time[0])
    builder.PrependStructSlot(0, builder.Offset(), 0)
    for slot, (name, value) in enumerate(values.items(), 1):
        if name in offsets:
            builder.PrependUOffsetTRelativeSlot(slot, offsets[name], 0)
        else:
            builder.PrependUint32Slot(slot, value, 0)
    builder.Finish(builder.EndObject())
    return bytes(builder.Output())


def _ros(kind, encoding, time, values):
    if "data" in values:
        values["data"] = np.frombuffer(values["data"], np.uint8)
    else:
        joint = STORE.types["foxglove_msgs/msg/JointState"]
        values["joints"] = [joint(name, at, 1, 2, 3) for name, at in values["joints"]]
    name = f"foxglove_msgs/msg/{kind}"
    message = STORE.types[name](STORE.types["builtin_interfaces/msg/Time"](*time), **values)
    serialize = STORE.serialize_cdr if encoding == "cdr" else STORE.serialize_ros1
    return bytes(serialize(message, name))


def write_log(path, records, metadata=None, attachments=()):
    """Records are (topic, seconds, bytes). A topic whose bytes are None is only declared."""
    with path.open("wb") as file:
        writer, channels = Writer(file), {}
        writer.start()
        for each, seconds, data in records:
            if each not in channels:
                schema = writer.register_schema(each.type, "", b"")
                channels[each] = writer.register_channel(each.name, each.encoding, schema)
            if data is not None:
                logged = START_NS + round(seconds * 1e9)
                writer.add_message(channels[each], logged, data, logged)
        if metadata:
            writer.add_metadata("episode", metadata)
        for name in attachments:
            writer.add_attachment(0, 0, name, "", b"content")
        writer.finish()
    return path


def write_ros1(path, records, compression=None, chunk_bytes=4096):
    """Takes the records of `formats.messages`."""
    noetic = get_typestore(Stores.ROS1_NOETIC)
    writer, connections = Ros1Writer(path), {}
    writer.chunk_threshold = chunk_bytes
    if compression:
        writer.set_compression(Ros1Writer.CompressionFormat[compression])
    with writer:
        for name, seconds, message in records:
            kind = message.__msgtype__
            if name not in connections:
                connections[name] = writer.add_connection(name, kind, typestore=noetic)
            # ROS 1's header begins with a sequence number.
            data = bytes(4) + bytes(ROS.serialize_ros1(message, kind))
            writer.write(connections[name], START_NS + round(seconds * 1e9), data)
    return path
