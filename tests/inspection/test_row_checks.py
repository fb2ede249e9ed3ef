import numpy as np
import pytest

from tests.inspection.audits import audit_takes, blind, outcomes, reason
from tests.inspection.deliveries import FAULTS, delayed, take


def test_values_that_are_not_numbers_fail_their_episode_and_name_the_frames(tmp_path):
    takes = blind(3)
    takes[1].state[10:12, 1] = np.nan
    takes[2].action[50, 0] = np.inf

    report = audit_takes(tmp_path, takes)

    found = [episode.checks["structure"] for episode in report.episodes]
    assert [(f.outcome, f.frames) for f in found] == [
        ("pass", ()),
        ("fail", ((10, 11),)),
        ("fail", ((50, 50),)),
    ]
    assert report.hours_lost == {"structure": pytest.approx(8 / 3600)}


def test_two_columns_that_are_always_zero_warn(tmp_path):
    takes = blind(2)
    for each in takes:
        each.state, each.action = (np.pad(v, ((0, 0), (0, 2))) for v in (each.state, each.action))
        each.names = [*each.names, "spare_a", "spare_b"]

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "structure") == ["warn", "warn"]
    assert "The state never changes in spare_a and spare_b." in reason(report, "structure")


def test_a_joint_that_wraps_from_4095_to_0_warns_and_upsets_nothing_else(tmp_path):
    takes = blind()
    for each in takes:
        each.state, each.action = 2048 + 650 * each.state, 2048 + 650 * each.action
    for values in (takes[1].state, takes[1].action):
        values[:, 4] = (values[:, 4] + 2048) % 4096

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "structure") == ["pass", "warn", "pass", "pass", "pass"]
    assert "wrist_roll jumps by" in reason(report, "structure", 1)
    assert all(episode.usable for episode in report.episodes)


def test_a_duplicate_warns_and_names_its_original(tmp_path):
    report = audit_takes(tmp_path, [*blind(2), take(0, cameras=())])

    assert [episode.duplicate_of for episode in report.episodes] == [None, None, "0"]
    assert reason(report, "structure", 2) == "It is a duplicate of episode 0."
    assert report.facts["duplicates"] == {"episodes": 1, "hours": pytest.approx(4 / 3600)}


def test_a_slow_loop_stamped_at_the_nominal_rate_is_not_checked(tmp_path):
    slow = take(0, cameras=(), fps=18, frames=3000)
    slow.times = np.arange(3000) / 30

    report = audit_takes(tmp_path, [slow])

    assert outcomes(report, "timestamps") == ["not_checked"]
    assert report.facts["rate_hz"] == {"declared": 30, "measured": None}


@pytest.mark.parametrize(
    ("step", "outcome", "words"),
    [
        (1 / 30, "pass", "Time runs forward with no gaps."),
        (0.2, "warn", "The clock skips 1 time, by up to 0.20 s."),
        (0.5, "warn", "The clock skips 1 time, by up to 0.50 s."),
        (0.6, "fail", "There is a gap of 0.60 s, over the limit of 0.5 s."),
        (0, "fail", "Time stands still."),
        (-59 / 30, "fail", "Time runs backwards."),
        (np.nan, "fail", "Some times are not numbers."),
    ],
)
def test_one_step_of_a_measured_clock(tmp_path, step, outcome, words):
    (measured,) = blind(1, frames=600)
    steps = 1 / 30 + np.random.default_rng(0).normal(0, 0.001, 600)
    steps[60] = step
    measured.times = 7 + np.cumsum(steps)

    found = audit_takes(tmp_path, [measured]).episodes[0].checks["timestamps"]

    assert (found.outcome, found.reason) == (outcome, words)
    assert outcome == "pass" or found.frames[0][0] in (59, 60)


def test_a_synthetic_clock_that_falls_to_zero_fails(tmp_path):
    takes = blind(2)
    takes[1].times[60:] -= takes[1].times[60]

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "timestamps") == ["not_checked", "fail"]
    assert report.facts["rate_hz"]["measured"] is None


def test_the_gap_limit_comes_from_the_profile(tmp_path):
    takes = blind(1)
    FAULTS["gap"](takes[0])

    report = audit_takes(tmp_path, takes, thresholds={"max_gap_s": 2})

    assert (outcomes(report, "timestamps"), report.thresholds.max_gap_s) == (["warn"], 2)


@pytest.mark.parametrize(
    ("lengths", "failing"),
    [
        ([60, 80, 100, 100, 120, 170], []),
        ([100, 100, 100, 100, 100, 90], []),
        ([100, 100, 100, 100, 100, 30], [5]),
        ([90, 95, 100, 105, 110, 400], [5]),
    ],
)
def test_length_fails_only_outliers(tmp_path, lengths, failing):
    takes = [take(seed, cameras=(), frames=frames) for seed, frames in enumerate(lengths)]

    found = outcomes(audit_takes(tmp_path, takes), "length")

    assert found == ["fail" if at in failing else "pass" for at in range(6)]


def test_length_is_compared_within_a_task(tmp_path):
    other = take(9, cameras=(), frames=900)
    other.task = "Fold the towel"

    assert outcomes(audit_takes(tmp_path, [*blind(), other]), "length")[4:] == [
        "pass",
        "not_checked",
    ]


def test_a_steady_servo_lag_passes_and_two_frames_more_fail(tmp_path):
    takes = blind(6, servo_lag_ms=190)
    takes[3].state = delayed(takes[3].state, 2)

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "desync") == ["pass"] * 3 + ["fail"] + ["pass"] * 2
    assert report.facts["action_lag_ms"] == {"arm": pytest.approx(190, abs=3)}


def test_a_state_that_leads_its_command_fails_even_in_every_episode(tmp_path):
    report = audit_takes(tmp_path, blind(3, servo_lag_ms=-100))

    assert outcomes(report, "desync") == ["fail"] * 3
    assert reason(report, "desync") == "The arm moves 100 ms before it is commanded to."


def test_each_rig_has_its_own_baseline(tmp_path):
    takes = [take(s, cameras=(), servo_lag_ms=80 if s < 6 else 190) for s in range(11)]
    for seed, each in enumerate(takes):
        each.labels = {"rig": "A" if seed < 6 else "B"}

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "desync") == ["pass"] * 11
    assert report.baseline.action_lag_ms["B"]["arm"] == pytest.approx(190, abs=3)


def test_a_later_lot_is_held_to_the_agreed_baseline(tmp_path):
    baseline = audit_takes(tmp_path / "pilot", blind(3)).baseline.to_json()

    report = audit_takes(tmp_path / "lot", blind(3, servo_lag_ms=170), baseline=baseline)

    assert outcomes(report, "desync") == ["fail"] * 3


def test_each_arm_is_timed_alone_and_hands_are_left_out(tmp_path):
    takes = blind()
    for seed, each in enumerate(takes):
        right = take(seed + 50, cameras=(), servo_lag_ms=250 if seed == 2 else 150)
        hand = take(seed + 70, cameras=(), servo_lag_ms=200 + 100 * seed)
        each.state = np.hstack([each.state[:, :3], right.state[:, :3], 9 * hand.state[:, :3]])
        each.action = np.hstack([each.action[:, :3], right.action[:, :3], 9 * hand.action[:, :3]])
        parts = ("LeftArm", "RightArm", "LeftHand")
        each.names = [f"k{part}{axis}" for part in parts for axis in ("Pitch", "Roll", "Yaw")]

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "desync") == ["pass", "pass", "fail", "pass", "pass"]
    assert reason(report, "desync", 2).startswith("The right arm trails")


def test_velocity_actions_are_compared_with_the_derivative(tmp_path):
    takes = blind()
    for each in takes:
        each.action[:, :5] = 30 * np.gradient(each.action[:, :5], axis=0)
    takes[1].state = delayed(takes[1].state, 3)

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "desync") == ["pass", "fail", "pass", "pass", "pass"]
    assert report.facts["action_lag_ms"]["arm"] == pytest.approx(100, abs=3)


@pytest.mark.parametrize(("ahead", "words"), [(0, "the state"), (1, "the next state")])
def test_an_action_copied_from_the_state_warns_and_proves_nothing(tmp_path, ahead, words):
    takes = blind(1)
    takes[0].action = takes[0].state[np.minimum(np.arange(120) + ahead, 119)]

    checks = audit_takes(tmp_path, takes).episodes[0].checks

    assert checks["structure"].reason == f"The action is a copy of {words}, not a command."
    found = [checks[name].outcome for name in ("structure", "desync", "gripper")]
    assert found == ["warn", "not_checked", "not_checked"]


def test_a_grippers_scale_is_the_rigs_and_only_the_inverted_episode_fails(tmp_path):
    takes = blind()
    for at, each in enumerate(takes):
        each.state[:, 5] = 35 + 85 * (1 - each.state[:, 5] if at == 3 else each.state[:, 5])

    assert outcomes(audit_takes(tmp_path, takes), "gripper") == ["pass"] * 3 + ["fail", "pass"]


def test_a_rig_whose_gripper_reads_the_other_way_is_healthy(tmp_path):
    takes = blind(3)
    for each in takes:
        each.state[:, 5] = 0.08 * (1 - each.state[:, 5])

    assert outcomes(audit_takes(tmp_path, takes), "gripper") == ["pass"] * 3


def test_stopping_at_an_object_is_a_grasp_and_jamming_is_not(tmp_path):
    takes = blind(4, frames=300)
    takes[0].state[:, 5] = np.maximum(takes[0].state[:, 5], 0.8)
    takes[1].state[120:, 5] = takes[1].state[120, 5]
    takes[2].action[:, 5] = takes[2].state[:, 5] = 1

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "gripper") == ["pass", "fail", "not_checked", "pass"]
    assert reason(report, "gripper", 1) == "The gripper stays still while its command moves."


def test_a_gripper_that_only_trembles_in_every_episode_fails(tmp_path):
    takes = blind(3)
    for each in takes:
        each.state[:, 5] = np.random.default_rng(0).normal(0.5, 0.002, 120)

    assert outcomes(audit_takes(tmp_path, takes), "gripper") == ["fail"] * 3


def test_a_profile_names_a_gripper_that_does_not_say_so(tmp_path):
    takes = blind(1)
    takes[0].names = [f"motor_{i}" for i in range(6)]

    assert outcomes(audit_takes(tmp_path, takes), "gripper") == ["not_checked"]
    assert outcomes(audit_takes(tmp_path, takes, grippers=["motor_5"]), "gripper") == ["pass"]
