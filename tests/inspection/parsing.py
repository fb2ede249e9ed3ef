"""Each parser of ours as a function of bytes, with sound inputs to start from.

The property tests and benchmarks/inspect_fuzz.py share them. Only an `InspectionError` may escape.
"""

import contextlib
import gzip
import io
import json
import tarfile
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from mcap.writer import CompressionType
from tfrecord.writer import TFRecordWriter

from inspection import Limits, Profile, unpack
from inspection.readers import (
    bag_pictures,
    bag_streams,
    mcap_records,
    protobuf,
    ros1_records,
    tfrecord,
    video,
)
from inspection.readers import ros_messages as ros
from inspection.readers.expansion import Expansion
from inspection.readers.urdf import read_urdf
from tests.inspection import formats, foxglove_formats

TOPICS = [
    mcap_records.Topic("/topic", kind, encoding)
    for kinds, encodings in (
        (ros.JOINT_TYPES + ros.CAMERA_TYPES[:2], ("cdr", "ros1")),
        ([f"foxglove.{kind}" for kind in ros.CAMERA_TYPES[1:]], ("cdr", "protobuf")),
        (["JointState"], ("json",)),
    )
    for kind in kinds
    for encoding in encodings
]
FOXGLOVE = [
    foxglove_formats.topic("/topic", kind, encoding)
    for kind in foxglove_formats.FIELDS
    for encoding in foxglove_formats.ENCODINGS
] + [mcap_records.Topic("/topic", "foxglove::JointStates", "cdr")]
RECORDS = [
    ("/joint_states", 0, formats.joint_state(1, ["pan", "lift"], [0.5, -1], [2, 3])),
    ("/raw", 1, formats.raw_image(1, np.eye(4, dtype=np.uint8))),
    ("/jpeg", 2, formats.compressed_image(1, b"\xff\xd8")),
]
URDF = b"""<?xml version="1.0" encoding="utf-8"?><robot xmlns:a="b"><joint name="pan" \
type="revolute"><limit lower="-1e0" upper="2"/></joint><joint type="continuous"/></robot>"""


def read_mcap(data):
    start, end, _ = mcap_records.survey(io.BytesIO(data))
    assert start <= end
    tracks = bag_streams.Tracks(Profile())
    tracks.take(mcap_records.messages(io.BytesIO(data), []))
    if states := tracks.with_role("state"):
        stream = bag_streams.stream(states, bag_streams.Clock(states[0]), [], {})
        assert stream.values.shape == (len(stream.times), len(stream.names))


def read_message(data):
    """The first byte chooses the type."""
    topic, body = TOPICS[sum(data[:1]) % len(TOPICS)], memoryview(data)[1:]
    try:
        if ros.kind_of(topic) in ros.JOINT_TYPES:
            read = ros.joints(topic, body)
            assert len(read.positions) <= len(data) >= len(read.names)
            return
        shot = ros.shot(topic, body)
    except ros.DAMAGE:
        return
    if shot.width:
        pixels = video.raw_image(shot.data, shot.encoding, shot.height, shot.width, shot.step)
        assert pixels is None or pixels.shape[:2] == (shot.height, shot.width)


def read_foxglove(data):
    """The first byte chooses the type."""
    topic, body = FOXGLOVE[sum(data[:1]) % len(FOXGLOVE)], memoryview(data)[1:]
    try:
        if ros.has_joints(topic):
            assert len(ros.joints(topic, body).positions) <= len(data)
            return
        shot = ros.shot(topic, body)
    except ros.DAMAGE:
        return
    bag_pictures.shows_depth(topic, shot)
    if shot.width and shot.encoding.lower() not in bag_pictures.VIDEO_CODECS:
        (pixels,) = bag_pictures.pictures(iter([shot]))
        assert pixels is None or pixels.shape[:2] == (shot.height, shot.width)


def read_ros1(data):
    start, end, _ = ros1_records.survey(io.BytesIO(data))
    assert start <= end
    declared = set()
    for topic, _, _ in ros1_records.messages(io.BytesIO(data), [], Expansion(len(data)), declared):
        assert topic in declared


def read_protobuf(data):
    for _, value in protobuf.fields(memoryview(data)):
        if isinstance(value, memoryview):
            assert len(protobuf.packed_integers(value)) <= len(value)
        else:
            assert 0 <= value < 2**64


def read_tfrecord(data):
    """Framed afresh, or the checksums would turn every input away."""
    parts = (len(data).to_bytes(8, "little"), data)
    file = io.BytesIO(b"".join(part + TFRecordWriter.masked_crc(part) for part in parts))
    (at,) = tfrecord.offsets(file)
    for feature in tfrecord.example(tfrecord.record(file, at)).values():
        assert len(tfrecord.values(feature)) <= len(data)


def read_joints(data):
    for joint in read_urdf(data.decode(errors="replace")).values():
        assert joint.limits is None or joint.limits[0] < joint.limits[1]


def read_archive(data):
    """A tar's headers are summed afresh, or their checksums would turn every input away."""
    data = bytearray(data)
    for at in range(0, len(data) - 511, 512):
        if data[at + 257 : at + 262] == b"ustar":
            data[at + 148 : at + 156] = b" " * 8
            data[at + 148 : at + 155] = b"%06o\0" % sum(data[at : at + 512])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "archive").write_bytes(data)
        try:
            unpack(folder / "archive", folder / "in/to", Limits(10_000, 20), damaged=[])
        finally:
            assert {*folder.iterdir(), *(folder / "in").iterdir()} == {
                folder / name for name in ("archive", "in", "in/to")
            }
        assert sum(p.stat().st_size for p in folder.glob("in/**/*") if p.is_file()) <= 10_000


def _mcaps():
    with tempfile.TemporaryDirectory() as folder:
        for compression in CompressionType:
            options = {"compression": compression, "enable_crcs": False}
            path = formats.write_mcap(Path(folder, "a"), RECORDS, {"site": "a"}, **options)
            yield path.read_bytes()


def _messages():
    said = {"header": {"stamp": {"sec": 1, "nsec": 2}}, "name": ["a"], "position": [1.5]}
    bodies = [bytes(formats.ROS.serialize_cdr(m, m.__msgtype__)) for _, _, m in RECORDS]
    bodies += [json.dumps(said).encode(), b"\x0a\x02\x08\x01\x15\x01\0\0\0\x22\x04rgb8\x32\x03abc"]
    return [bytes([at]) + body for at in range(len(TOPICS)) for body in bodies]


def _foxglove_messages():
    values = {"data": bytes(range(36)), "format": "png", "joints": [("pan", 0.5), ("lift", 0.0)]}
    values |= {"width": 3, "height": 3, "step": 12}
    for at, topic in enumerate(FOXGLOVE):
        for pixels in ("bgr8", "32FC1", "bayer_rggb16"):
            kind = ros.kind_of(topic)
            body = foxglove_formats.encode(kind, topic.encoding, 1, encoding=pixels, **values)
            yield bytes([at]) + body


def _ros1_bags():
    with tempfile.TemporaryDirectory() as folder:
        for compression in ("", "BZ2", "LZ4"):
            path = Path(folder, f"a{compression}")
            yield foxglove_formats.write_ros1(path, RECORDS, compression).read_bytes()


def _examples():
    features = {"a": ([b"text", b""], "byte"), "b": ([0.5, 2], "float"), "c": ([1, -300], "int")}
    return [TFRecordWriter.serialize_tf_example(features)]


def _archives():
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(file := io.BytesIO(), "w", method) as bundle:
            for name in ("lot/a", "lot/é"):
                with bundle.open(name, "w", force_zip64=True) as member:
                    member.write(b"rows" * 9)
        yield file.getvalue()
    for format in (tarfile.PAX_FORMAT, tarfile.GNU_FORMAT):
        with contextlib.closing(tarfile.TarFile(None, "w", file := io.BytesIO(), format)) as tar:
            member = tarfile.TarInfo("é" * 60)
            member.size = 4
            tar.addfile(member, io.BytesIO(b"rows"))
        yield file.getvalue()[:3072]
    yield gzip.compress(file.getvalue(), mtime=0)


PARSERS = {
    "mcap_records": (read_mcap, _mcaps),
    "ros_messages": (read_message, _messages),
    "foxglove": (read_foxglove, _foxglove_messages),
    "ros1_records": (read_ros1, _ros1_bags),
    "protobuf": (read_protobuf, lambda: [b"\x08\x96\x01\x12\x03\x01\xac\x02\x1d\0\0\0\x01"]),
    "tfrecord": (read_tfrecord, _examples),
    "urdf": (read_joints, lambda: [URDF]),
    "archives": (read_archive, _archives),
}
