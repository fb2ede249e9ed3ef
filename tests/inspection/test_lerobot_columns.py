import json
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from inspection import InspectionError, Profile, open_delivery
from inspection.readers.lerobot_columns import subtasks
from inspection.synthetic import write_lerobot
from inspection.worker.source import Source
from tests.inspection.audits import audit, blind, edit_json, measure, outcomes, reason
from tests.inspection.deliveries import FRONT, delivery, take
from tests.inspection.formats import write_rlds
from tests.inspection.lerobot_v1 import write_lerobot_v1
from tests.inspection.test_lerobot import edit_table


def add_columns(folder, cells, features=None):
    """`cells(row)` gives a row's new columns."""
    for path in folder.glob("data/*/*.parquet"):
        edit_table(path, lambda rows: [row.update(cells(row)) for row in rows])
    edit_json(folder / "meta/info.json", lambda info: info["features"].update(features or {}))


def episodes(folder, **settings):
    source = Source(folder, Profile.from_json(settings))
    return [source.read(entry) for entry, _, _ in measure(folder, video=False)[0]]


def entries(folder):
    return [entry for entry, _, _ in measure(folder, video=False)[0]]


def roles(episode):
    return {each.name: each.role for each in episode.uninspected}


@pytest.mark.parametrize("columns", [("state.joints", "action.joints"), ("arm.now", "arm.goal")])
def test_a_part_names_only_the_column_in_its_original_key(tmp_path, columns):
    write_lerobot(tmp_path, blind(5))

    def split(row):
        state, action = row.pop("observation.state"), row.pop("action")
        extra = {"action.delta_joints": np.subtract(action, state)[:5].tolist()}
        return {columns[0]: state[:5], columns[1]: action[:5], **extra}

    def part(key):
        return {"start": 0, "end": 5, "original_key": key}

    add_columns(tmp_path, split)
    edit_json(tmp_path / "meta/info.json", lambda info: info.update(features={}))
    modality = {
        "state": {"joints": part(columns[0])},
        "action": {"joints": part(columns[1]), "delta_joints": part("action.delta_joints")},
    }
    (tmp_path / "meta/modality.json").write_text(json.dumps(modality))

    assert episodes(tmp_path)[0].state.names == [f"joints_{at}" for at in range(5)]
    assert reason(audit(tmp_path), "desync").startswith("The arm trails its command by 100 ms")


@pytest.mark.parametrize(
    ("version", "dtype", "shape", "convert"),
    [
        ("v2.1", "uint8", [18, 24, 3], lambda grey: np.dstack([grey] * 3)),
        ("v3.0", "float32", [3, 18, 24], lambda grey: np.stack([grey / 255] * 3)),
        ("v3.0", "uint8", [18, 24], lambda grey: grey),
    ],
)
def test_pixels_in_nested_lists_are_a_camera(tmp_path, version, dtype, shape, convert):
    write_lerobot(tmp_path, blind(2, frames=30), version=version)
    clips = [take(0, frames=30).pictures["front"][:, ::4, ::4], np.zeros((30, 18, 24), int)]
    add_columns(
        tmp_path,
        lambda row: {FRONT: convert(clips[row["episode_index"]][row["frame_index"]]).tolist()},
        {FRONT: {"dtype": dtype, "shape": shape}},
    )

    report = audit(tmp_path)

    assert outcomes(report, "camera") == ["pass", "fail"]
    assert report.facts["cameras"][FRONT]["width"] == {"declared": 24, "measured": 24}


@pytest.mark.parametrize(
    "flag",
    [
        {"info": {"is_depth_map": True}},
        {"info": {"video.is_depth_map": True}},
        {"video_info": {"video.is_depth_map": True}},
    ],
)
def test_depth_is_known_by_each_of_its_flags(tmp_path, flag):
    delivery(tmp_path, episodes=1, frames=30)
    edit_json(tmp_path / "meta/info.json", lambda info: info["features"][FRONT].update(flag))

    assert episodes(tmp_path)[0].cameras[0].depth


def test_subtasks_are_read_from_language_persistent(tmp_path):
    def said(row):
        rows = [("subtask", "lift", 2 + row["episode_index"]), ("plan", "all", 0)]
        rows.append(("subtask", "reach", 0.1))
        keys = ("style", "content", "timestamp")
        return {"language_persistent": [dict(zip(keys, each, strict=True)) for each in rows]}

    add_columns(write_lerobot(tmp_path, blind(2), version="v3.0"), said)

    assert [episode.labels for episode in episodes(tmp_path)] == [
        [(3, 60, "reach"), (60, 120, "lift")],
        [(3, 90, "reach"), (90, 120, "lift")],
    ]


def test_any_subtasks_give_runs_in_order_within_the_episode():
    chance = random.Random(0)
    times = [None, "x", float("nan"), -1, 0, 0.5, 0.5, 1.9, 1e30, []]
    for _ in range(300):
        cell = [
            {"style": "subtask", "content": chance.choice(["a", "", 3]), "timestamp": time}
            for time in chance.choices(times, k=chance.randrange(5))
        ]
        edges = [edge for run in subtasks([*cell, None], np.arange(60) / 30) for edge in run[:2]]
        assert edges == sorted(edges)
        assert edges[-1:] in ([], [60])


def test_every_column_that_no_check_reads_is_named_with_its_kind(tmp_path):
    def more(row):
        state = row["observation.state"]
        return {
            "observation.imu": state,
            "observation.wrench": state,
            "observation.depth": [state] * 8,
            "observation.hand_keypoints": state,
            "observation.sound": state,
            "observation.camera_pose": state,
            "observation.joint_position": state[:3],
            "observation.other_arm_joints": [value + 1 for value in state],
            "observation.images.side": b"jpeg",
            "next.reward": 0.0,
        }

    add_columns(write_lerobot(tmp_path, blind(1)), more)

    assert roles(episodes(tmp_path)[0]) == {
        "observation.imu": "inertial",
        "observation.wrench": "force",
        "observation.depth": "depth",
        "observation.hand_keypoints": "hand_pose",
        "observation.sound": "audio",
        "observation.camera_pose": "other",
        "observation.joint_position": "other",
        "observation.other_arm_joints": "joints",
        "observation.images.side": "camera",
        "next.reward": "other",
    }
    chosen = episodes(tmp_path, state=["observation.state"])[0]
    assert roles(chosen)["observation.other_arm_joints"] == "other"


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
@pytest.mark.parametrize(
    ("column", "done", "expected"),
    [
        ("next.success", {0}, [True, False]),
        ("next.success", set(), [None, None]),
        ("is_episode_successful", set(), [False, False]),
    ],
)
def test_success_is_read_from_the_rows(tmp_path, version, column, done, expected):
    add_columns(
        write_lerobot(tmp_path, blind(2), version=version),
        lambda row: {column: row["episode_index"] in done and row["frame_index"] > 100},
        {column: {"dtype": "bool", "shape": [1]}},
    )

    assert [entry.success for entry in entries(tmp_path)] == expected


def test_success_and_the_robot_are_read_from_the_episodes_records(tmp_path):
    takes = blind(3)
    takes[0].labels = {"success": False, "robot_type": "koch"}
    takes[1].labels = {"success": True}

    assert [(e.success, e.robot) for e in entries(write_lerobot(tmp_path, takes))] == [
        (False, "koch"),
        (True, "simulated_arm"),
        (None, "simulated_arm"),
    ]


def test_rlds_names_its_robot_its_success_and_what_is_not_read(tmp_path):
    takes = [take(seed, frames=5, cameras=("image", "wrist_image")) for seed in range(3)]
    takes[0].labels = {"success": 1, "robot_type": b"widowx"}
    takes[1].labels = {"file_path": b"lab/failure/day/trajectory.h5"}
    write_rlds(tmp_path, {"train": [takes]})
    assert [(e.success, e.robot) for e in entries(tmp_path)] == [
        (True, "widowx"),
        (False, ""),
        (None, ""),
    ]
    assert roles(episodes(tmp_path)[0]) == {}

    described = tmp_path / "features.json"
    described.write_text(described.read_text().replace("wrist_image", "elsewhere"))

    assert roles(episodes(tmp_path, cameras=["observation/image"])[0]) == {
        "observation/wrist_image": "camera"
    }


@pytest.mark.parametrize("shards", ["arrow", "parquet"])
def test_v1_is_read_across_its_shards(tmp_path, shards):
    takes = [take(seed, frames=40) for seed in range(3)]
    takes[2].pictures["front"][:] = 0
    folder = write_lerobot_v1(tmp_path / "lot/v1", takes, shards)

    report = audit(folder.parent)

    assert (report.format, report.hours) == ("lerobot-v1", pytest.approx(4 / 3600))
    assert outcomes(report, "camera") == ["pass", "pass", "fail"]
    assert outcomes(report, "structure") == outcomes(report, "metadata") == ["pass"] * 3
    later = audit(write_lerobot(tmp_path / "v2", takes), video=False)
    assert [e.fingerprint for e in report.episodes] == [e.fingerprint for e in later.episodes]


def test_a_v1_table_that_is_cut_short_or_lost_says_so(tmp_path):
    write_lerobot_v1(tmp_path, blind(1), "arrow")
    shard = tmp_path / "train/data-00000-of-00002.arrow"
    shard.write_bytes(shard.read_bytes()[:-100])
    with pytest.raises(InspectionError, match=r"00000-of-00002\.arrow cannot be read"):
        open_delivery(tmp_path)

    for shard in tmp_path.glob("train/*"):
        shard.unlink()
    with pytest.raises(InspectionError, match="no table in train/ or data/"):
        open_delivery(tmp_path)


def test_a_copy_of_the_episodes_table_outside_a_chunk_is_passed_over(tmp_path):
    write_lerobot(tmp_path, blind(2), version="v3.0")
    stale = pa.Table.from_pylist([{"episode_index": 0, "length": 1}])
    pq.write_table(stale, tmp_path / "meta/episodes/a.parquet")

    assert outcomes(audit(tmp_path), "structure") == ["pass"] * 2
