from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspection import Profile, open_delivery
from inspection.readers import bag_pictures, ros_messages
from inspection.readers.bag_topics import role_of_topic
from inspection.readers.mcap_records import Topic
from inspection.readers.message_fields import ImageMessage, Joints
from inspection.vision.pictures import luma
from inspection.worker.source import Source
from tests.inspection.audits import audit, outcomes, reason
from tests.inspection.deliveries import take
from tests.inspection.formats import START_NS, jpeg
from tests.inspection.foxglove_formats import ENCODINGS, encode, topic, write_log
from tests.inspection.test_parsers import seeded, words

COLOUR = np.tile(np.array([200, 120, 40], np.uint8), (4, 6, 1))
GREY = np.linspace(0, 255, 24).astype(np.uint8).reshape(4, 6)
HALF = np.full_like(GREY, 128)


def states(each, encoding="protobuf"):
    named = topic("/joint_states", "JointStates", encoding)
    rows = (list(zip(each.names, row, strict=True)) for row in each.state.tolist())
    return [
        (named, time, encode("JointStates", encoding, time, joints=row))
        for time, row in zip(each.times, rows, strict=True)
    ]


def images(each, encoding="protobuf", format="jpeg", name="/front", pack=jpeg):
    named = topic(name, "CompressedImage", encoding)
    return [
        (named, time, encode("CompressedImage", encoding, time, data=pack(picture), format=format))
        for time, picture in zip(each.times, each.pictures["front"], strict=True)
    ]


def unread(path, **settings):
    profile = Profile.from_json(settings)
    opened = open_delivery(path, profile, fingerprints=False)
    episode = Source(opened.root, profile).read(opened.episodes[0])
    return {name: (role, why) for name, role, why in episode.uninspected}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_black_pictures_and_missing_positions_fail_in_each_encoding(tmp_path, encoding):
    takes = [take(seed, frames=60) for seed in range(3)]
    takes[1].pictures["front"][12:] = 0
    takes[2].state[20:40] = np.nan
    for at, each in enumerate(takes):
        write_log(tmp_path / f"ep_{at}.mcap", states(each, encoding) + images(each, encoding))

    report = audit(tmp_path)

    assert outcomes(report, "camera")[:2] == ["pass", "fail"]
    assert outcomes(report, "structure") == ["pass", "pass", "fail"]
    assert reason(report, "timestamps").endswith("Clock: header stamps.")


@seeded
@given(st.sampled_from(ENCODINGS), st.lists(st.tuples(words, st.floats(allow_nan=False))))
def test_joint_states_read_back(encoding, joints):
    data = memoryview(encode("JointStates", encoding, 1.5, joints=joints))

    read = ros_messages.joints(topic("", "JointStates", encoding), data)

    assert read.stamp == START_NS + 1_500_000_000
    assert list(zip(read.names, read.positions, strict=True)) == joints


@seeded
@given(st.sampled_from(ENCODINGS), words, st.binary(max_size=300), st.integers(0, 2**32 - 3))
def test_pictures_read_back(encoding, name, data, side):
    sizes = {"height": side, "width": side + 1, "step": side + 2}
    for kind in ("CompressedImage", "CompressedVideo", "RawImage"):
        written = encode(kind, encoding, 0, data=data, format=name, encoding=name, **sizes)

        read = ros_messages.shot(topic("", kind, encoding), memoryview(written))

        assert read == ImageMessage(START_NS, name, data, **(sizes if kind == "RawImage" else {}))


# As Cyclone DDS writes pan at 0.5, lift with only a velocity, and claw at -2.
@pytest.mark.parametrize(
    "written",
    [
        "000100000700000009000000030000000400000070616e00017f08000100000008000000000000000000e03f"
        "017f08000200000000000000017f08000300000000000000017f08000400000000000000050000006c696674"
        "00000000017f08000100000000000000017f08000200000008000000000000000000f03f017f080003000000"
        "00000000017f0800040000000000000005000000636c617700000000017f0800010000000800000000000000"
        "000000c0017f08000200000000000000017f08000300000000000000017f08000400000000000000",
        "0007000007000000090000004b000000030000000400000070616e0001000000000000000000e03f00000000"
        "050000006c69667400000100000000000000f03f0000000005000000636c61770001000000000000000000c0"
        "000000",
        "00090000670000000800000007000000090000005700000003000000170000000400000070616e0001000000"
        "000000000000e03f0000000016000000050000006c69667400000100000000000000f03f0000000017000000"
        "05000000636c61770001000000000000000000c0000000",
    ],
)
def test_omg_idl_joint_states_leave_out_a_joint_without_a_position(written):
    idl = Topic("", "foxglove::JointStates", "cdr")

    read = ros_messages.joints(idl, memoryview(bytes.fromhex(written)))

    assert read == Joints(7_000_000_009, ("pan", "claw"), (0.5, -2))


def mosaic(order):
    block = np.array([COLOUR[0, 0, "rgb".index(colour)] for colour in order]).reshape(2, 2)
    return np.tile(block, (2, 3))


@pytest.mark.parametrize("padding", [0, 7])
@pytest.mark.parametrize(
    ("encoding", "stored", "expected"),
    [
        *[(name, np.dstack([HALF, GREY]), GREY) for name in ("yuv422", "uyvy")],
        *[(name, np.dstack([GREY, HALF]), GREY) for name in ("yuv422_yuy2", "yuyv")],
        ("nv12", np.vstack([GREY, HALF[:2]]), GREY),
        ("rgb8", COLOUR, COLOUR),
        ("rgba8", np.dstack([COLOUR, HALF]), COLOUR),
        *[(name, COLOUR[..., ::-1], COLOUR) for name in ("bgr8", "8UC3")],
        ("bgra8", np.dstack([COLOUR[..., ::-1], HALF]), COLOUR),
        ("32FC1", (GREY / 255).astype("<f4"), GREY),
        *[(f"bayer_{order}8", mosaic(order), COLOUR) for order in ("rggb", "bggr", "gbrg", "grbg")],
        *[(name, GREY, GREY) for name in ("mono8", "8UC1")],
        *[(name, GREY.astype("<u2") << 8, GREY) for name in ("mono16", "16UC1")],
        ("mono16", GREY.astype("<u2") << 4, GREY),
        ("mono16", (GREY.astype("<u2") << 8).astype(">u2"), GREY),
    ],
)
def test_each_pixel_encoding_gives_its_picture(encoding, stored, expected, padding):
    rows = [row.tobytes() + b"\xff" * padding for row in stored]
    big_endian = stored.dtype.byteorder == ">"
    shot = ImageMessage(0, encoding, memoryview(b"".join(rows)), 4, 6, len(rows[0]), big_endian)

    (picture,) = bag_pictures.pictures(iter([shot]))

    assert picture.tolist() == expected.tolist()


@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "avif", "tiff"])
def test_each_image_format_is_decoded_and_a_broken_image_is_not(format):
    picture = take(0, frames=2).pictures["front"][0]
    data = memoryview(jpeg(picture, format))

    found = bag_pictures.pictures(ImageMessage(0, format, d) for d in (data, data[:40], data))

    first, broken, last = found
    assert broken is None
    for frame in (first, last):
        assert np.abs(frame.to_ndarray(format="gray") - picture.astype(int)).mean() < 6


@pytest.mark.parametrize(
    ("format", "encoder"),
    [("h264", "libx264"), ("h265", "libx265"), ("vp9", "libvpx-vp9"), ("av1", "libsvtav1")],
)
def test_each_video_format_gives_a_picture_for_each_message(format, encoder):
    context = av.CodecContext.create(encoder, "w")
    context.width, context.height, context.pix_fmt, context.max_b_frames = 96, 72, "yuv420p", 0
    context.framerate, context.time_base = 30, Fraction(1, 30)
    levels, packets = range(40, 200, 20), []
    for at, level in enumerate(levels):
        planes = np.full((108, 96), level, np.uint8)
        frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
        frame.pts = at
        packets += context.encode(frame)
    shots = (ImageMessage(0, format, memoryview(bytes(p))) for p in packets + context.encode(None))

    seen = [luma(picture).mean() for picture in bag_pictures.pictures(shots)]

    assert seen == pytest.approx(list(levels), abs=4)


def test_every_topic_is_read_or_named(tmp_path):
    each = take(0, frames=30)
    others = [
        Topic("/a", "sensor_msgs/msg/Imu", "cdr"),
        Topic("/front/camera_info", "sensor_msgs/msg/CameraInfo", "cdr"),
        Topic("/front/theora", "theora_image_transport/msg/Packet", "cdr"),
        Topic("/dynamic_joint_states", "control_msgs/msg/DynamicJointState", "cdr"),
        Topic("/left/joint_positions", "std_msgs/msg/Float64MultiArray", "cdr"),
        Topic("/left", "acme.JointReadings", "protobuf"),
        Topic("/right", "acme_msgs/msg/JointState", "cdr"),
        Topic("/side", "sensor_msgs/msg/Image", "cbor"),
    ]
    records = states(each) + images(each) + images(each, name="/front/compressed")
    records += images(each, format="jxl", name="/top", pack=lambda _: b"\xff\x0a")
    records += [(other, 0, b"\0\1\0\0abc") for other in others]
    records += [(Topic("/silent", "sensor_msgs/msg/Imu", "cdr"), 0, None)]
    path = write_log(tmp_path / "run.mcap", records, attachments=["room.wav"])

    found, report = unread(path), audit(path)

    assert {name: role for name, (role, _) in found.items()} == {
        "/a": "inertial",
        "/dynamic_joint_states": "other",
        "/front/camera_info": "other",
        "/front/compressed": "other",
        "/front/theora": "other",
        "/left": "joints",
        "/left/joint_positions": "joints",
        "/right": "joints",
        "/side": "camera",
        "/silent": "other",
        "/top": "camera",
        "room.wav": "audio",
    }
    assert found["/top"][1] == "Tengate cannot decode pictures in jxl"
    assert outcomes(report, "structure") == outcomes(report, "camera") == ["pass"]
    assert outcomes(report, "completeness") == ["warn"]
    assert unread(path, cameras=["/front"])["/top"] == ("other", "the profile leaves it out")


@pytest.mark.parametrize(
    ("name", "kind", "role"),
    [
        ("/camera/sample", "sensor_msgs/Imu", "inertial"),
        ("/camera/stream", "foxglove.RawAudio", "audio"),
        ("/camera/cloud", "sensor_msgs/msg/PointCloud2", "depth"),
        ("/joint_7", "geometry_msgs/msg/WrenchStamped", "force"),
        ("/left", "acme_msgs/msg/HandLandmarks", "hand_pose"),
        ("/left/hand_pose", "geometry_msgs/msg/PoseArray", "hand_pose"),
        ("/imu/gyro", "geometry_msgs/msg/Vector3Stamped", "inertial"),
        ("/top", "ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "camera"),
        ("/joint_positions", "std_msgs/msg/Float64MultiArray", "joints"),
        ("/camera/odom", "nav_msgs/msg/Odometry", "other"),
        ("/camera/detections", "acme_msgs/msg/Boxes", "other"),
        ("/audio/device", "std_msgs/msg/String", "other"),
    ],
)
def test_a_topic_is_recognised_by_its_type_before_its_name(name, kind, role):
    assert role_of_topic(Topic(name, kind, "cdr")) == role


@pytest.mark.parametrize(
    ("kind", "encoding", "value", "depth"),
    [
        ("sensor_msgs/Image", "16UC1", 0.5, True),
        ("sensor_msgs/Image", "mono16", 0.5, False),
        ("foxglove.RawImage", "32FC1", 0.5, False),
        ("foxglove.RawImage", "32FC1", 2.5, True),
    ],
)
def test_depth_is_told_by_its_encoding(kind, encoding, value, depth):
    shot = ImageMessage(0, encoding, memoryview(np.float32(value).tobytes()), 1, 1, 4)

    assert bag_pictures.shows_depth(Topic("/top", kind, "cdr"), shot) is depth


def test_the_robot_and_the_outcome_come_from_the_metadata(tmp_path):
    said = {"robot_type": "so101", "success": "False"}
    path = write_log(tmp_path / "run.mcap", states(take(0, frames=5)), said)

    (entry,) = open_delivery(path, fingerprints=False).episodes

    assert (entry.robot, entry.success) == ("so101", False)
