"""Dead readings, implausible timing, idle time, and whose baseline an episode is held to."""

from dataclasses import replace

import numpy as np
import pytest

from inspection import Profile, judge
from inspection.reports.summary import summary
from inspection.synthetic import write_lerobot, write_video
from tests.inspection.audits import audit, audit_takes, blind, measure, outcomes, reason
from tests.inspection.deliveries import delayed, take
from tests.inspection.pauses import paused

ARM = slice(0, 5)


def noise(shape):
    return np.random.default_rng(0).normal(0, 3e-4, shape)


def stale(first, stop):
    def change(each):
        each.state[first:stop, ARM] = each.state[first, ARM]

    return change


def zeros(rows):
    def change(each):
        each.state[rows] = 0

    return change


def only_noise(each):
    each.state[:, ARM] = each.state[0, ARM] + noise((len(each.state), 5))


def one_joint(each):
    each.state[:, 2], each.action[:, 2] = 0.1, np.linspace(0.1, 1, len(each.state))


def at_its_limit(each):
    each.action[:, 2] = np.linspace(0, 1.5, len(each.state))
    each.state[:, 2] = np.minimum(each.action[:, 2], 0.3)


def slow_sensor(each):
    each.state = each.state[np.arange(len(each.state)) // 20 * 20]


def exact_rest(each):
    paused(30, 100)(each)
    each.state = delayed(each.action, 3).round(3)


def unused_channel(each):
    each.state[:, 3:5] = each.action[:, 3:5] = 0


def blocked_gripper(each):
    each.state[:, -1] = np.maximum(each.state[:, -1], 0.6)


def from_the_zero_pose(each):
    each.action *= np.clip(np.arange(-30, 90) / 30, 0, 1)[:, None]
    each.state = delayed(each.action, 3)


@pytest.mark.parametrize("unit", [1, 57.3])
@pytest.mark.parametrize(
    ("change", "outcome", "words"),
    [
        (stale(48, 120), "fail", "stand still for 2.4 s while the commands move"),
        (stale(0, 120), "fail", "stand still for 4.0 s"),
        (stale(40, 70), "fail", "stand still for 1.0 s"),
        (stale(40, 52), "warn", "stand still for 0.4 s"),
        (only_noise, "fail", "stand still"),
        (zeros(slice(5, None, 10)), "fail", "drop to zero in 12 rows"),
        (zeros(slice(60, None)), "fail", "drop to zero in 60 rows"),
        (zeros(slice(None)), "fail", "stay at zero for 4.0 s"),
        (zeros(slice(4)), "warn", "drop to zero in 4 rows"),
        (one_joint, "warn", "readings of elbow_flex"),
        *(
            (sound, "pass", "never stop")
            for sound in (slow_sensor, exact_rest, unused_channel, blocked_gripper)
        ),
        (at_its_limit, "pass", "never stop"),
        (from_the_zero_pose, "pass", "never stop"),
    ],
)
def test_readings(tmp_path, change, outcome, words, unit):
    takes = blind(3)
    change(takes[1])
    for each in takes:
        each.state, each.action = each.state * unit, each.action * unit

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "readings") == ["pass", outcome, "pass"]
    assert words in reason(report, "readings", 1)
    assert outcomes(report, "idle")[1] != "fail"


@pytest.mark.parametrize("named", [True, False])
def test_one_arm_of_two_dies_in_one_episode_and_rests_in_another(tmp_path, named):
    takes, others = blind(3), blind(6)[3:]
    stale(50, 120)(others[1])
    others[2].state[:], others[2].action[:] = others[2].state[0], others[2].state[0]
    for each, other in zip(takes, others, strict=True):
        sided = [f"{side}_{name}" for side in ("left", "right") for name in each.names]
        each.names = sided if named else [f"joint_{number}" for number in range(12)]
        each.state = np.hstack([each.state, other.state])
        each.action = np.hstack([each.action, other.action])

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "readings") == ["pass", "fail", "pass"]
    assert report.episodes[1].checks["readings"].frames == ((50, 119),)


def test_the_picture_shows_dead_readings_where_the_action_is_a_copy(tmp_path):
    takes = [take(seed) for seed in range(4)]
    for each, first in zip(takes[1:], (50, 0, 50), strict=True):
        each.state[first:] = each.state[first]
    takes[3].pictures["front"][50:] = takes[3].pictures["front"][50]
    for each in takes:
        each.action = each.state

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "readings") == ["pass", "fail", "fail", "pass"]
    assert "while the picture moves" in reason(report, "readings", 1)
    assert "fail" not in outcomes(report, "idle")


@pytest.mark.parametrize(("ms", "outcome"), [(200, "pass"), (900, "warn"), (2500, "warn")])
def test_a_lag_that_the_whole_rig_shares(tmp_path, ms, outcome):
    takes = blind(3, frames=300)
    for each in takes:
        each.state = delayed(each.state, (ms - 100) * 30 // 1000)

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "timing") == [outcome] * 3
    assert outcomes(report, "readings") == ["pass"] * 3


@pytest.mark.parametrize("steps", [False, True])
@pytest.mark.parametrize(("delay", "outcome"), [(0, "warn"), (1, "pass")])
def test_a_state_stored_after_its_action(tmp_path, steps, delay, outcome):
    takes = blind(3)
    for each in takes:
        reached = 0.8 * each.action + 0.2 * delayed(each.action, 1)
        each.state = delayed(reached, 1) if delay else reached
        if steps:
            each.action = 20 * (each.action - delayed(each.action, 1))

    assert outcomes(audit_takes(tmp_path, takes), "timing") == [outcome] * 3


def with_pauses(**options):
    takes = [take(seed, frames=180, **options) for seed in range(4)]
    for each, span in zip(takes[1:], [(0, 180), (0, 144), (60, 120)], strict=True):
        paused(*span)(each)
    return takes


@pytest.mark.parametrize("source", ["joints", "pictures"])
def test_idle_time(tmp_path, source):
    if source == "joints":
        write_lerobot(tmp_path, with_pauses(cameras=()))
    else:
        for number, each in enumerate(with_pauses()):
            write_video(tmp_path / f"take_{number}.mp4", each.pictures["front"], 30)

    report = audit(tmp_path)

    assert outcomes(report, "idle") == ["pass", "fail", "warn", "pass"]
    idle = [episode["idle_hours"] * 3600 for episode in report.to_json()["episodes"]]
    assert idle == pytest.approx([0, 6, 4.8, 2], abs=0.25)
    assert report.to_json()["idle_hours"] * 3600 == pytest.approx(sum(idle))
    assert report.usable_hours * 3600 == pytest.approx(18)


def test_a_pause_stops_counting_at_the_limit(tmp_path):
    report = audit_takes(tmp_path, with_pauses(cameras=()), thresholds={"max_pause_s": 3})

    usable = [episode.usable_hours * 3600 for episode in report.episodes]
    assert usable == pytest.approx([6, 0, 4.2, 6], abs=0.15)
    assert report.hours_lost == {"idle": pytest.approx(report.hours - report.usable_hours)}
    assert report.facts["coverage"]["task"][0]["usable_hours"] == report.usable_hours
    assert "Pauses beyond 3 s take off" in summary(report, "takes")


def test_slow_motion_and_a_gripper_at_work_are_not_idle(tmp_path):
    slow, gripping = takes = blind(2, frames=600)
    slow.state = slow.action = np.linspace(0, 0.08, 600)[:, None] * np.ones(6)
    gripping.state[:, ARM] = gripping.action[:, ARM] = 0.3

    assert outcomes(audit_takes(tmp_path, takes), "idle") == ["pass", "pass"]


def test_measurements_from_before_these_checks_are_still_judged(tmp_path):
    measured, _ = measure(write_lerobot(tmp_path, blind(2)))
    for _, rows, _ in measured:
        del rows["pauses"], rows["dead"], rows["has_arm"], rows["arms"][0]["joints"]

    report = judge(measured)

    assert outcomes(report, "readings") == outcomes(report, "idle") == ["not_checked"] * 2
    assert (report.idle_hours, report.usable_hours) == (None, report.hours)


def of_robot(folder, takes, robot, first=0, rig=""):
    measured, _ = measure(write_lerobot(folder, takes))
    return [
        (replace(entry, id=f"{first + at}", index=first + at, robot=robot, rig=rig), rows, video)
        for at, (entry, rows, video) in enumerate(measured)
    ]


def other_robot(count):
    """Slower to respond, far slower at the task, and with a gripper that reads the other way."""
    takes = [take(seed, cameras=(), frames=360, servo_lag_ms=200) for seed in range(9, 9 + count)]
    for each in takes:
        each.state[:, -1] *= -1
    return takes


@pytest.mark.parametrize(("count", "rig"), [(1, ""), (5, "cell 1")])
def test_a_sound_episode_is_not_held_to_another_robot(tmp_path, count, rig):
    usual = of_robot(tmp_path / "a", blind(7), "ur5", rig=rig)

    named = judge(usual + of_robot(tmp_path / "b", other_robot(count), "xarm", 7, rig))
    unnamed = judge(usual + of_robot(tmp_path / "c", other_robot(count), "", 7, rig))

    assert all(episode.usable for episode in named.episodes)
    assert named.baseline.action_lag_ms["robot xarm"]["arm"] == pytest.approx(200, abs=3)
    assert {outcomes(unnamed, check)[7] for check in ("desync", "gripper", "length")} == {"fail"}


def test_numbered_joints_tell_robots_apart_by_their_count(tmp_path):
    usual, (other,) = blind(5), other_robot(1)
    other.state, other.action = other.state[:, ARM], other.action[:, ARM]
    for each in (*usual, other):
        each.names = [f"joint_{number}" for number in range(each.state.shape[1])]

    report = judge(of_robot(tmp_path / "a", usual, "") + of_robot(tmp_path / "b", [other], "", 5))

    assert all(episode.usable for episode in report.episodes)


def test_an_agreed_baseline_follows_its_robot_into_a_later_lot(tmp_path):
    ur5 = of_robot(tmp_path / "a", blind(3), "ur5")
    xarm = of_robot(tmp_path / "b", other_robot(2), "xarm", 3)

    def held_to(pilot, lot):
        baseline = judge(pilot).baseline.to_json()
        return judge(lot, profile=Profile.from_json({"baseline": baseline}))

    assert outcomes(held_to(ur5 + xarm, ur5[:1] + xarm), "desync") == ["pass"] * 3
    assert outcomes(held_to(ur5, xarm), "desync") == ["pass"] * 2
    assert "made for another robot than xarm" in held_to(ur5, xarm).notes[0]
    drifted = [(replace(entry, robot="xarm"), rows, video) for entry, rows, video in ur5]
    assert outcomes(held_to(ur5 + xarm, drifted), "desync") == ["fail"] * 3
