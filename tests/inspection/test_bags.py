import json
import random
import sqlite3
from contextlib import closing

import av
import numpy as np
import pytest
from mcap.writer import CompressionType, Writer
from mcap_ros2.writer import Writer as Ros2Writer
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin

from inspection import open_delivery, read_signals
from inspection.synthetic import JOINTS, write_video
from tests.inspection.audits import audit, blind, outcomes, reason
from tests.inspection.deliveries import take
from tests.inspection.formats import (
    ROS,
    START_NS,
    compressed_image,
    joint_state,
    jpeg,
    messages,
    raw_image,
    write_bag,
    write_mcap,
)

SPAN = 119 / 30 / 3600


def states(each, stamps, logged):
    pairs = zip(stamps, logged, each.state, strict=True)
    return [("/joint_states", log, joint_state(stamp, JOINTS, row)) for stamp, log, row in pairs]


@pytest.mark.parametrize("compression", list(CompressionType))
def test_each_mcap_file_is_an_episode_with_every_stream(tmp_path, compression):
    for seed, each in enumerate(blind(2)):
        path = tmp_path / f"episode_{seed}.mcap"
        write_mcap(path, messages(each), {"operator": "op-3"}, compression=compression)

    report = audit(tmp_path)

    assert [(e.id, e.frames, e.operator) for e in report.episodes] == [
        ("episode_0", 120, "op-3"),
        ("episode_1", 120, "op-3"),
    ]
    assert (report.format, report.usable_hours) == ("mcap", pytest.approx(2 * SPAN))
    assert reason(report, "timestamps") == "Time runs forward with no gaps. Clock: header stamps."
    assert outcomes(report, "structure") == outcomes(report, "gripper") == ["pass"] * 2
    assert report.facts["action_lag_ms"]["arm"] == pytest.approx(100, abs=3)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"storage_plugin": StoragePlugin.MCAP},
        {"compression": (CompressionMode.FILE, CompressionFormat.ZSTD)},
        {"compression": (CompressionMode.MESSAGE, CompressionFormat.ZSTD)},
    ],
)
def test_a_bag_is_read_in_each_storage_and_left_untouched(tmp_path, options):
    folder = write_bag(tmp_path / "run", messages(blind(1)[0]), **options)
    before = {path: path.read_bytes() for path in folder.iterdir()}

    report = audit(tmp_path)

    assert (report.format, report.usable_hours) == ("rosbag2", pytest.approx(SPAN))
    assert outcomes(report, "structure") == outcomes(report, "desync") == ["pass"]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_a_bag_without_its_yaml_warns(tmp_path, storage):
    folder = write_bag(tmp_path / "run", messages(blind(1)[0]), storage_plugin=storage)
    (folder / "metadata.yaml").unlink()

    report = audit(tmp_path)

    assert (outcomes(report, "structure"), report.episodes[0].frames) == (["warn"], 120)
    assert "no metadata.yaml" in reason(report, "structure")


def test_a_bag_with_fewer_messages_than_its_metadata_fails(tmp_path):
    folder = write_bag(tmp_path / "run", messages(blind(1)[0]))
    with closing(sqlite3.connect(next(folder.glob("*.db3")))) as database, database:
        database.execute("DELETE FROM messages WHERE id > 200")

    assert (
        reason(audit(folder), "structure")
        == "The bag holds 200 messages, and its metadata says 240."
    )


def test_split_files_are_one_recording(tmp_path):
    records = messages(blind(1)[0])
    for part in range(12):
        write_mcap(tmp_path / f"shift_{part}.mcap", records[20 * part : 20 * part + 20])

    report = audit(tmp_path)

    assert [(episode.id, episode.frames) for episode in report.episodes] == [("shift", 120)]
    assert outcomes(report, "timestamps") == ["pass"]


@pytest.mark.parametrize("options", [{"chunk_size": 4096}, {"compression": CompressionType.NONE}])
def test_an_mcap_cut_at_60_percent_is_audited_and_fails(tmp_path, options):
    path = write_mcap(tmp_path / "run.mcap", messages(blind(1, frames=300)[0]), **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])

    report = audit(path)

    assert (reason(report, "structure"), report.usable_hours) == ("run.mcap is cut short.", 0)
    assert 150 < report.episodes[0].frames < 220
    assert outcomes(report, "desync") == ["pass"]


def test_a_damaged_chunk_is_skipped_and_fails_the_episode(tmp_path):
    path = write_mcap(
        tmp_path / "run.mcap",
        messages(blind(1)[0]),
        chunk_size=4096,
        compression=CompressionType.NONE,
    )
    path.write_bytes(path.read_bytes().replace(blind(1)[0].state[60].tobytes(), bytes(48)))

    report = audit(path)

    assert reason(report, "structure") == "run.mcap has a damaged chunk."
    assert 100 < report.episodes[0].frames < 120


def test_bursty_log_times_pass_on_regular_stamps_and_holes_in_both_fail(tmp_path):
    (each,) = blind(1)
    holed = each.times + (each.times > 2)
    write_mcap(tmp_path / "a.mcap", states(each, each.times, np.ceil(each.times)))
    write_mcap(tmp_path / "b.mcap", states(each, holed, holed))
    write_mcap(tmp_path / "c.mcap", states(each, [None] * 120, holed))

    report = audit(tmp_path)

    assert outcomes(report, "timestamps") == ["pass", "fail", "fail"]
    assert reason(report, "timestamps", 2).endswith("Clock: log time, for want of header stamps.")


def test_disorder_is_not_sorted_away(tmp_path):
    (each,) = blind(1)
    records = states(each, each.times, each.times)
    records[50], records[51] = records[51], records[50]

    found = audit(write_mcap(tmp_path / "run.mcap", records)).episodes[0].checks["timestamps"]

    assert (found.outcome, found.frames) == ("fail", ((50, 51),))


def test_joint_names_in_changing_order_with_nan_effort_pass(tmp_path):
    (each,) = blind(1)
    records = messages(each)
    for at in range(120):
        order = random.Random(at).sample(range(6), 6)
        names = [JOINTS[i] for i in order]
        message = joint_state(each.times[at], names, each.state[at, order], [np.nan] * 6)
        records[2 * at] = ("/joint_states", each.times[at], message)

    report = audit(write_mcap(tmp_path / "run.mcap", records))

    for check in ("structure", "timestamps", "desync", "gripper"):
        assert outcomes(report, check) == ["pass"]


def test_two_publishers_on_one_topic_and_an_array_of_commands(tmp_path):
    (each,) = blind(1)
    layout = ROS.types["std_msgs/msg/MultiArrayLayout"]([], 0)
    records = []
    for time, state, action in zip(each.times, each.state, each.action, strict=True):
        records += [
            ("/joint_states", time, joint_state(time, JOINTS[:5], state[:5])),
            ("/joint_states", time, joint_state(time, JOINTS[5:], state[5:])),
            ("/arm/commands", time, ROS.types["std_msgs/msg/Float64MultiArray"](layout, action)),
        ]

    report = audit(write_mcap(tmp_path / "run.mcap", records))

    assert outcomes(report, "timestamps") == outcomes(report, "gripper") == ["pass"]
    assert report.facts["action_lag_ms"]["arm"] == pytest.approx(100, abs=3)


def h264(tmp_path, clip):
    write_video(tmp_path / "scratch.h264", clip, 30)
    with av.open(tmp_path / "scratch.h264") as container:
        return [bytes(packet) for packet in container.demux() if packet.size]


@pytest.mark.parametrize("kind", ["jpeg", "raw", "h264"])
def test_cameras_are_checked_in_each_encoding(tmp_path, kind):
    for seed in (0, 1):
        each = take(seed)
        clip = each.pictures["front"]
        clip[20 : 20 + 75 * seed] = clip[20]
        packets = iter(h264(tmp_path, clip) if kind == "h264" else ())
        image = {
            "jpeg": lambda time, picture: compressed_image(time, jpeg(picture)),
            "raw": raw_image,
            "h264": lambda time, _, packets=packets: compressed_image(time, next(packets), "h264"),
        }[kind]
        write_mcap(tmp_path / f"lot/ep_{seed}.mcap", messages(each, image))

    report = audit(tmp_path / "lot")

    assert (outcomes(report, "camera"), outcomes(report, "structure")) == (
        ["pass", "fail"],
        ["pass"] * 2,
    )
    assert report.facts["cameras"]["/front"]["width"]["measured"] == 96


def test_a_camera_that_stops_early_fails(tmp_path):
    records = [r for r in messages(take(0)) if r[0] != "/front" or r[1] < 2]

    report = audit(write_mcap(tmp_path / "run.mcap", records))

    assert outcomes(report, "camera") == ["fail"]
    assert reason(report, "camera").startswith("Camera /front has no picture for 1.")


@pytest.mark.parametrize(("lag", "verdict"), [(0, "met"), (66, "missed")])
def test_stamps_can_show_sync_to_be_met_unless_the_pixels_deny_it(tmp_path, lag, verdict):
    for seed in range(3):
        joints, seen = take(seed, fps=120, frames=480, cameras=()), take(seed, camera_lag_ms=lag)
        records = states(joints, joints.times, joints.times)
        shots = zip(seen.times, seen.pictures["front"], strict=True)
        records += [("/front", time, raw_image(time, picture)) for time, picture in shots]
        write_mcap(tmp_path / f"ep_{seed}.mcap", sorted(records, key=lambda record: record[1]))

    found = audit(tmp_path).camera_lag["/front"]

    assert (found.ms, found.verdict) == (pytest.approx(lag, abs=8), verdict)


def test_a_video_beside_the_recording_is_its_camera(tmp_path):
    for seed, each in enumerate(blind(2)):
        write_mcap(tmp_path / f"ep_{seed}.mcap", messages(each))
        write_video(tmp_path / f"ep_{seed}_top.mp4", take(seed).pictures["front"] * (1 - seed), 30)

    report = audit(tmp_path)

    assert [episode.cameras for episode in report.episodes] == [("top",), ("top",)]
    assert outcomes(report, "camera") == ["pass", "fail"]


def test_equal_bags_without_joints_are_told_apart_by_their_videos(tmp_path):
    for at, seed in enumerate((0, 1, 0)):
        with (tmp_path / f"ep_{at}.mcap").open("wb") as file, Ros2Writer(file) as writer:
            schema = writer.register_msgdef("std_msgs/msg/String", "string data")
            for second in range(5):
                writer.write_message("/note", schema, {"data": "go"}, START_NS + second * 10**9)
        write_video(tmp_path / f"ep_{at}.mp4", take(seed).pictures["front"], 30)

    report = audit(tmp_path)

    assert [e.duplicate_of for e in report.episodes] == [None, None, report.episodes[0].id]


def test_a_profile_names_the_fields_of_a_vendors_own_message(tmp_path):
    (each,) = blind(1)
    with (tmp_path / "run.mcap").open("wb") as file, Ros2Writer(file) as writer:
        schema = writer.register_msgdef("acme/msg/Arm", "float64[] actual\nfloat64[] wanted")
        for time, state, action in zip(each.times, each.state, each.action, strict=True):
            message = {"actual": state.tolist(), "wanted": action.tolist()}
            writer.write_message("/arm", schema, message, START_NS + round(time * 1e9))

    assert reason(audit(tmp_path), "structure") == (
        "No robot streams were found, and no video. Its topics are /arm."
    )
    report = audit(tmp_path, state=["/arm:actual"], action=["/arm:wanted"])
    assert report.facts["action_lag_ms"]["arm"] == pytest.approx(100, abs=3)
    assert "/arm has no field typo" in reason(audit(tmp_path, state=["/arm:typo"]), "structure")
    assert "no readable messages on /typo" in reason(audit(tmp_path, state=["/typo"]), "structure")


def test_json_joints_and_protobuf_images_are_read_without_ros(tmp_path):
    each = take(0)
    with (tmp_path / "run.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start()
        schema = writer.register_schema("sensor_msgs/msg/JointState", "jsonschema", b"{}")
        joints = writer.register_channel("/joints", "json", schema)
        schema = writer.register_schema("foxglove.CompressedImage", "protobuf", b"")
        camera = writer.register_channel("/cam", "protobuf", schema)
        for time, state, picture in zip(
            each.times, each.state, each.pictures["front"], strict=True
        ):
            logged, data = START_NS + round(time * 1e9), jpeg(picture)
            writer.add_message(
                joints,
                logged,
                json.dumps({"name": JOINTS, "position": list(state)}).encode(),
                logged,
            )
            length = bytes([len(data) & 127 | 128, len(data) >> 7])
            writer.add_message(camera, logged, b"\x12" + length + data + b"\x1a\x04jpeg", logged)
        writer.finish()

    report, opened = audit(tmp_path), open_delivery(tmp_path)

    assert outcomes(report, "structure") == outcomes(report, "camera") == ["pass"]
    signals = read_signals(opened.root, opened.episodes[0], points=2)
    assert signals["channels"][0]["state"] == pytest.approx(each.state[[0, -1], 0], abs=1e-5)
