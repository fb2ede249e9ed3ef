import json

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspection import open_delivery
from inspection.episodes import Entry
from inspection.readers.episode_paths import Owners
from inspection.synthetic import write_video
from tests.inspection.audits import audit, blind, outcomes, reason
from tests.inspection.deliveries import take
from tests.inspection.formats import rgb, write_aloha

PATHS = st.lists(st.text("ab01_-İ²", min_size=1, max_size=5), min_size=1, max_size=3).map("/".join)


def write(path, datasets, **attributes):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.update(datasets)
        file.attrs.update(attributes)


def film(path, pictures, fps=30):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(path, pictures, fps)


def usable(report):
    return [episode.usable for episode in report.episodes]


def unread(report):
    return {name: g["role"] for g in report.facts["not_inspected"] for name in g["examples"]}


def test_agibot_has_its_video_in_another_tree_and_commands_at_listed_rows(tmp_path):
    for number in range(3):
        each = take(number)
        state, action = (np.tile(v[:, :5], 3)[:, :14] for v in (each.state, each.action))
        action[:4] = 0
        datasets = {
            "timestamp": (1.73e18 + each.times * 1e9).astype(np.int64),
            "state/joint/position": state,
            "state/effector/position": each.state[:, [5, 5]],
            "state/effector/force": [],
            "state/head/position": np.ones((120, 2)),
            "action/joint/position": action,
            "action/joint/index": np.arange(4, 120),
            "action/effector/position": each.action[:, [5, 5]],
        }
        write(tmp_path / f"proprio_stats/327/{number}0/proprio_stats.h5", datasets)
        if number:
            seen = tmp_path / f"observations/327/{number}0"
            film(seen / "videos/head_color.mp4", each.pictures["front"])
            (seen / "depth").mkdir()
            (seen / "depth/head_depth_000000.png").touch()
    (tmp_path / "task_info").mkdir()
    records = [{"episode_id": 10, "task_name": "Pick up"}]
    (tmp_path / "task_info/task_327.json").write_text(json.dumps(records))

    report = audit(tmp_path)

    assert (usable(report), report.partial) == ([False, True, True], False)
    assert reason(report, "structure") == "The video file of camera head_color is missing."
    assert outcomes(report, "structure")[1:] == outcomes(report, "camera")[1:] == ["pass"] * 2
    assert (report.usable_hours * 3600, report.episodes[1].task) == (pytest.approx(8), "Pick up")
    assert report.facts["action_lag_ms"]["left arm"] == pytest.approx(100, abs=10)
    assert {*report.facts["streams"]} == {"camera", "joints", "depth"}


def test_droid_has_videos_named_by_serial_that_are_one_frame_short(tmp_path):
    for number, outcome in enumerate(("failure", "success", "success")):
        each, folder = take(number, fps=15), tmp_path / f"lab/{outcome}/2023-07-07/take_{number}"
        state, action = (np.tile(v[:, :5], 2)[:, :7] for v in (each.state, each.action))
        datasets = {
            "observation/robot_state/joint_positions": state,
            "observation/robot_state/gripper_position": each.state[:, 5],
            "observation/robot_state/motor_torques_measured": state,
            "observation/timestamp/control/step_start": (1.7e12 + each.times * 1e3).astype(int),
            f"observation/camera_type/100{number}": np.zeros(len(state), int),
            "action/joint_position": action,
            "action/gripper_position": each.action[:, 5],
            "action/robot_state/joint_positions": state,
        }
        write(folder / "trajectory.h5", datasets, user="op-1", current_task="Wipe")
        (folder / "metadata_a.json").write_text('{"lab": "North"}')
        for name in (f"100{number}", f"100{number}-stereo") * (number < 2):
            film(folder / f"recordings/MP4/{name}.mp4", each.pictures["front"][:-1], 60)

    report = audit(tmp_path)

    first = report.episodes[0]
    assert (first.cameras, first.operator, first.task) == (("wrist",), "op-1", "Wipe")
    assert (first.site, first.hours * 3600) == ("North", pytest.approx(first.frames / 15))
    assert outcomes(report, "structure") == ["pass", "pass", "fail"]
    assert outcomes(report, "completeness")[:2] == outcomes(report, "camera")[:2] == ["pass"] * 2
    assert outcomes(report, "success") == ["warn", "pass", "pass"]
    assert (report.partial, "force" in report.facts["streams"]) == (False, True)


@pytest.mark.parametrize("observed", [True, False])
def test_maniskill_has_one_more_observation_than_actions(tmp_path, observed):
    datasets = {}
    for number in range(2):
        each, group = take(number, fps=20, frames=81), f"traj_{number}"
        joints = np.hstack([each.state[:, :5], each.state[:, :2], each.state[:, [5, 5]]])
        datasets[f"{group}/actions"] = np.hstack([each.action[:, :5], each.action[:, [0, 1, 5]]])[
            :-1
        ]
        datasets[f"{group}/success"] = np.arange(80) == (79, 40)[number]
        simulated = np.hstack([np.zeros((81, 13)), joints, np.zeros((81, 9))])
        datasets[f"{group}/env_states/articulations/panda"] = simulated
        if observed:
            datasets[f"{group}/obs/agent/qpos"] = joints
            datasets[f"{group}/obs/sensor_data/base/rgb"] = rgb(each.pictures["front"])
    write(tmp_path / "trajectory.h5", datasets)
    record = {"env_info": {"env_id": "PickCube-v1"}, "episodes": [{"episode_id": 0}]}
    (tmp_path / "trajectory.json").write_text(json.dumps(record))

    report = audit(tmp_path)

    assert [(e.frames, e.hours * 3600) for e in report.episodes] == [(80, pytest.approx(4))] * 2
    assert outcomes(report, "structure") == outcomes(report, "gripper") == ["pass"] * 2
    assert (report.episodes[0].task, report.facts["robot"]) == ("PickCube-v1", "panda")
    assert report.facts["action_lag_ms"] == pytest.approx({"arm": 100}, abs=10)
    assert outcomes(report, "success") == ["pass", "warn"]


@pytest.mark.parametrize(
    ("rows", "video"),
    [
        ("episode_{}.h5", "episode_{}_top.mp4"),
        ("data/episode_{}.h5", "videos/top/episode_00{}.mp4"),
        ("data/episode{}.h5", "videos/episode{}/top.mp4"),
        ("take_{}/data.h5", "take_{}/cameras/top.mp4"),
        ("take_{}/data.h5", "take_{0}/take_{0}_top.mp4"),
    ],
)
def test_videos_are_found_by_the_episodes_name_or_folder(tmp_path, rows, video):
    for number, each in zip((1, 10), blind(2), strict=True):
        write(tmp_path / rows.format(number), {"state": each.state})
    for number in (1, 10, 11):
        (tmp_path / video.format(number)).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / video.format(number)).touch()

    delivery = open_delivery(tmp_path, fingerprints=False)

    found = [entry.source["videos"] for entry in delivery.episodes]
    assert found == [{"top": video.format(number)} for number in (1, 10)]
    assert video.format(11) in delivery.declared["notes"][0]


def test_a_video_pairs_by_index_or_keeps_a_rate_of_its_own(tmp_path):
    each = take(0)
    pictures = each.pictures["front"]
    videos = [(pictures[::3], 10), ([*pictures, *pictures[-3:]], 30), (pictures[:100], 30)]
    for number, (frames, fps) in enumerate(videos):
        write(tmp_path / f"{number}.h5", {"state": each.state + number}, fps=30)
        film(tmp_path / f"{number}.mp4", frames, fps)

    report = audit(tmp_path)

    assert outcomes(report, "structure") == ["pass", "warn", "fail"]
    assert (outcomes(report, "camera")[0], report.hours * 3600) == ("pass", pytest.approx(12))
    assert reason(report, "structure", 2) == "Camera video has 100 frames for 120 rows."


def test_a_video_of_pictures_that_the_file_holds_is_no_second_camera(tmp_path):
    write_aloha(tmp_path / "episode_0.hdf5", take(0))
    (tmp_path / "episode_0_video.mp4").touch()

    report = audit(tmp_path)

    assert (report.episodes[0].cameras, unread(report)["video"]) == (("front",), "other")


def test_every_dataset_is_read_or_named_and_hand_poses_go_with_their_video(tmp_path):
    datasets = {
        "transforms/leftHand": np.ones((120, 4, 4)),
        "imu/gyro": np.ones((800, 3)),
        "audio": np.ones(900),
        "wrench": [],
        "note": "dusk",
    }
    write(tmp_path / "0.hdf5", datasets)
    film(tmp_path / "0.mp4", take(0).pictures["front"])

    report = audit(tmp_path)

    assert report.usable_hours * 3600 == pytest.approx(4)
    roles = ["hand_pose", "inertial", "audio", "other", "other"]
    assert unread(report) == dict(zip(datasets, roles, strict=True))


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(PATHS, min_size=1, max_size=4, unique=True), PATHS)
def test_a_files_owner_does_not_depend_on_the_order_of_the_episodes(recordings, path):
    def owner(names):
        entries = [Entry(name, 0, "hdf5", 1, None, source={"file": f"{name}.h5"}) for name in names]
        found = Owners(entries).find(f"{path}.mp4")
        return found and (names[found[0]], found[1])

    assert owner(recordings) == owner(recordings[::-1])


def test_a_quaternion_that_changes_its_sign_has_not_jumped(tmp_path):
    turn = np.linspace(0.2, 0.4, 120)
    rotation = np.stack([np.cos(turn), *[np.sin(turn) / 3**0.5] * 3], axis=1)
    rotation[60:] *= -1
    write(tmp_path / "demo.hdf5", {"data/demo_0/obs/eef_quat": rotation})

    assert outcomes(audit(tmp_path), "structure") == ["pass"]
