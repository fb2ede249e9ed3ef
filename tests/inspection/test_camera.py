import os

import numpy as np
import pytest

from inspection.synthetic import draw, write_lerobot
from tests.inspection.audits import audit, audit_takes, outcomes, reason
from tests.inspection.deliveries import FRONT, take

WRIST = "observation.images.wrist"


def two_cameras(count=1):
    return [take(seed, cameras=("front", "wrist")) for seed in range(count)]


def noisy(clip):
    return np.clip(clip + np.random.default_rng(0).normal(0, 4, clip.shape), 0, 255).astype("u1")


@pytest.mark.parametrize(
    "encoding", [{}, {"codec": "libsvtav1", "g": "2", "crf": "30", "preset": "12"}]
)
def test_a_camera_that_holds_a_frame_through_motion_fails_by_name(tmp_path, encoding):
    takes = two_cameras()
    clip = takes[0].pictures["wrist"] = noisy(takes[0].pictures["wrist"])
    clip[20:95] = clip[20]

    delivery = write_lerobot(tmp_path, takes, **encoding)
    # Under root, SVT-AV1 leaves its caller at real-time priority, which starves the other tests.
    os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))

    found = audit(delivery).episodes[0].checks["camera"]

    assert found.outcome == "fail"
    assert found.reason.startswith(f"Camera {WRIST} is frozen for 2.")
    assert found.frames[0] == pytest.approx((21, 94), abs=1)


@pytest.mark.parametrize(
    ("held", "outcome"),
    [(np.s_[:], "fail"), (np.s_[:50], "fail"), (np.s_[45:], "fail"), (np.s_[45:59], "warn")],
)
def test_a_freeze_is_found_wherever_it_lies_and_a_brief_one_warns(tmp_path, held, outcome):
    frozen = take(0)
    clip = frozen.pictures["front"]
    clip[held] = clip[held][0]

    assert outcomes(audit_takes(tmp_path, [frozen]), "camera") == [outcome]


@pytest.mark.parametrize(("times", "outcome", "rate"), [(2, "warn", 15), (3, "fail", 10)])
def test_frames_written_several_times_lower_the_effective_rate(tmp_path, times, outcome, rate):
    slow = take(0)
    slow.pictures["front"] = noisy(slow.pictures["front"])[::times].repeat(times, axis=0)

    report = audit_takes(tmp_path, [slow])

    assert outcomes(report, "camera") == [outcome]
    assert report.facts["cameras"][FRONT]["effective_hz"] == pytest.approx(rate, abs=1)


def test_every_camera_all_zeros_fails(tmp_path):
    takes = two_cameras()
    for clip in takes[0].pictures.values():
        clip[:] = 0

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "camera") == ["fail"]
    assert f"Camera {WRIST} is black throughout." in reason(report, "camera")


@pytest.mark.parametrize(("required", "outcome"), [([], "warn"), (["wrist"], "fail")])
def test_a_camera_that_is_always_black_warns_unless_it_is_required(tmp_path, required, outcome):
    takes = two_cameras(2)
    for each in takes:
        each.pictures["wrist"][:] = 0

    report = audit_takes(tmp_path, takes, required_cameras=required)

    assert outcomes(report, "camera") == [outcome] * 2
    assert required or outcomes(report, "structure") == ["warn"] * 2


def test_a_camera_that_is_black_in_one_episode_fails_it(tmp_path):
    takes = two_cameras(2)
    takes[1].pictures["wrist"][30:70] = 0

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "camera") == ["pass", "fail"]
    assert report.episodes[1].checks["camera"].frames == ((30, 69),)


def test_a_required_camera_that_is_not_there_fails(tmp_path):
    report = audit_takes(tmp_path, [take(0, cameras=())], required_cameras=["wrist"])

    assert reason(report, "camera") == "The required camera wrist is not in the recording."


def test_a_still_scene_letterbox_bars_and_depth_are_no_fault(tmp_path):
    still, paused, boxed = (take(seed, cameras=("front", "depth")) for seed in range(3))
    still.state = still.state[0] + np.random.default_rng(0).normal(0, 0.002, still.state.shape)
    still.pictures["front"][:] = still.pictures["front"][0]
    pause = np.r_[:40, [40] * 50, 41:71]
    paused.state, paused.pictures["front"] = paused.state[pause], paused.pictures["front"][pause]
    boxed.pictures["front"][:, :20] = boxed.pictures["front"][:, -12:] = 0
    for each in (still, paused, boxed):
        each.pictures["depth"][:] = 3

    report = audit_takes(tmp_path, [still, paused, boxed])

    assert outcomes(report, "camera") == ["pass"] * 3


def test_a_small_moving_thing_in_a_large_picture_is_not_a_freeze(tmp_path):
    far = take(0)
    far.pictures["front"] = np.pad(
        draw(far.state, (32, 24)), ((0, 0), (108,) * 2, (144,) * 2), "edge"
    )
    far.pictures["front"][:, :108] = far.pictures["front"][:, 132:] = 90

    assert outcomes(audit_takes(tmp_path, [far]), "camera") == ["pass"]


def test_the_wrist_camera_of_an_idle_arm_is_not_frozen(tmp_path):
    both, right = take(0), take(1)
    # The left arm, which the camera shows, waits for its turn and then starts from rest.
    slowest = 20 + int(np.abs(np.diff(both.state[20:50, :5], axis=0)).max(axis=1).argmin())
    waits = np.r_[[slowest] * 60, slowest : slowest + 60]
    both.state = np.hstack([both.state[waits, :5], right.state[:, :5]])
    both.action, both.pictures["front"] = both.state + 0.01, both.pictures["front"][waits]
    both.names = [f"{side}_{i}" for side in ("left", "right") for i in range(5)]

    assert outcomes(audit_takes(tmp_path, [both]), "camera") == ["pass"]
