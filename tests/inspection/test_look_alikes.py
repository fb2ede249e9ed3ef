"""Sound recordings that resemble a fault, and faults that resemble sound recordings."""

import numpy as np
import pytest

from inspection.synthetic import draw, write_video
from tests.inspection.audits import audit, audit_takes, blind, outcomes, reason
from tests.inspection.deliveries import delayed, take
from tests.inspection.formats import messages, rgb, write_mcap
from tests.inspection.test_hdf5_layouts import write
from tests.inspection.test_side_files import put


@pytest.mark.parametrize("timed", [True, False])
def test_clips_may_be_slower_than_the_joints_and_the_other_views_beside_them(tmp_path, timed):
    each = take(0, frames=360, fps=120, size=(64, 48))
    write_video(tmp_path / "take_1_top.mp4", each.pictures["front"][::4], 30)
    write_video(tmp_path / "take_1_wrist.mp4", draw(each.state[::12], (64, 48), 1), 10)
    clock = {"timestamp": each.times.tolist()} if timed else {}
    put(tmp_path / "take_1.json", {"joints": each.state.tolist(), **clock})

    report = audit(tmp_path)

    assert (outcomes(report, "camera"), report.usable_hours) == (["pass"], pytest.approx(3 / 3600))


def test_slow_motion_that_suddenly_speeds_up_repeats_no_frames(tmp_path):
    steps = np.tile([0.002] * 6 + [0.02, 0.03, 0.03, 0.03], 9)
    joints = np.sin(np.cumsum(steps))[:, None] * np.ones(6) / 2
    write_video(tmp_path / "take.mp4", draw(joints, (96, 72)), 30)

    assert outcomes(audit(tmp_path), "camera") == ["pass"]


def test_thin_shapes_on_white_are_not_washed_out(tmp_path):
    pictures = np.full((60, 96, 96), 255, np.uint8)
    pictures[:, 50:70, 20:40] = 165
    for at, picture in enumerate(pictures):
        picture[10:40, 10 + at : 13 + at] = 150
    write_video(tmp_path / "take.mp4", pictures, 30)

    assert outcomes(audit(tmp_path), "picture_quality") == ["pass"]


@pytest.mark.parametrize(("moves", "outcome"), [(False, "fail"), (True, "warn")])
def test_a_cameras_noise_and_flicker_are_no_work(tmp_path, moves, outcome):
    each, random = take(0), np.random.default_rng(0)
    each.state[:], each.action[:] = each.state[0], each.action[0]
    clip = each.pictures["front"]
    noise = random.normal(0, 4, clip.shape) + random.normal(0, 3, (len(clip), 1, 1))
    clip[:] = np.clip((clip if moves else clip[0]) + noise, 0, 255)

    report = audit(write_mcap(tmp_path / "take.mcap", messages(each)))

    assert outcomes(report, "idle") == [outcome]


@pytest.mark.parametrize(("joints", "outcome"), [(slice(0, 2), "warn"), (slice(0, 5), "fail")])
def test_joints_that_a_load_holds_back_are_no_desync(tmp_path, joints, outcome):
    takes = blind(6, frames=90, fps=15)
    state, action = takes[0].state, takes[0].action
    state[:, 2:5] *= 0.2
    action[:, 2:5] *= 0.2
    state[:, joints] = delayed(state[:, joints], 2 if outcome == "fail" else 3)

    report = audit_takes(tmp_path, takes, fps=15)

    assert outcomes(report, "desync") == [outcome] + ["pass"] * 5, reason(report, "desync")


@pytest.mark.parametrize(
    ("recording", "video", "camera"),
    [
        ("run_1.h5", "run_1_top.mp4", "top"),
        ("run_1.h5", "videos/run_1/top.mp4", "top"),
        ("trajectory.h5", "recordings/MP4/1001.mp4", "1001"),
    ],
)
def test_a_single_file_takes_its_own_videos_and_no_others(tmp_path, recording, video, camera):
    each = take(0, frames=30)
    for name in (recording, "run_1_retry.h5"):
        write(tmp_path / name, {"qpos": each.state, "action": each.action}, fps=30)
    for name in (video, "holiday.mp4", "run_10_side.mp4", "run_1_retry_side.mp4"):
        write_video(tmp_path / name, each.pictures["front"], 30)

    report = audit(tmp_path / recording)

    assert ([e.cameras for e in report.episodes], report.partial) == ([(camera,)], False)


def test_a_calibration_file_is_named_and_is_no_episode(tmp_path):
    write_video(tmp_path / "take_1.mp4", take(0, frames=30).pictures["front"], 30)
    write(tmp_path / "calibration.h5", {"K": np.eye(3)})

    report = audit(tmp_path)

    assert ([e.usable for e in report.episodes], report.partial) == ([True], False)
    assert [group["name"] for group in report.facts["files_not_inspected"]] == ["calibration.h5"]


def test_joints_belong_to_the_only_clip_in_their_folder(tmp_path):
    for number in range(2):
        each = take(number, frames=30)
        each.state[5::10] *= 1 - number
        write_video(tmp_path / f"s{number}/GX01004{number}.MP4", each.pictures["front"], 30)
        np.savez(tmp_path / f"s{number}/robot.npz", qpos=each.state, action=each.action)

    assert outcomes(audit(tmp_path), "readings") == ["pass", "fail"]


def test_joints_under_a_controllers_names_are_not_skipped_in_silence(tmp_path):
    each = take(0, frames=30)
    write(tmp_path / "take.h5", {"robot/q_meas": each.state, "rgb": rgb(each.pictures["front"])})

    assert "joint stream robot/q_meas was not inspected" in reason(audit(tmp_path), "completeness")
