"""The names and shapes that well-known recorders and converters write, around simulated motion."""

import json

import h5py
import numpy as np
import pytest
from rosbags.typesys import get_types_from_msg

from inspection.readers import naming
from inspection.signals.channels import layout
from inspection.synthetic import JOINTS, write_lerobot
from tests.inspection.audits import audit, blind, edit_json, outcomes
from tests.inspection.deliveries import take
from tests.inspection.formats import ROS, header, joint_state, jpeg, write_mcap

POINT = "trajectory_msgs/msg/JointTrajectoryPoint"
CONTROLLER = "control_msgs/msg/JointTrajectoryControllerState"
FIELDS = f"std_msgs/Header header\nstring[] joint_names\n{POINT} reference\n{POINT} feedback"
ROS.register(get_types_from_msg(FIELDS.replace("/msg", ""), CONTROLLER))


def point(positions):
    none = np.zeros(0)
    start = ROS.types["builtin_interfaces/msg/Duration"](0, 0)
    return ROS.types[POINT](np.array(positions), none, none, none, start)


def lags(report):
    return {arm: round(ms, -1) for arm, ms in report.facts["action_lag_ms"].items()}


def test_ros2_control_is_timed_by_its_controllers_reference_and_a_gripper_sent_on_change(tmp_path):
    (each,) = blind(1, frames=300)
    arm, closed = list(JOINTS[:5]), (each.action[:, 5] > 0.5).astype(float)
    plan = ROS.types["trajectory_msgs/msg/JointTrajectory"](header(0), arm, [point([9.0] * 5)])
    records = [("/arm_controller/joint_trajectory", 0, plan)]
    for at, time in enumerate(each.times):
        aims = ROS.types[CONTROLLER](header(time), arm, point(each.action[at, :5]), point([]))
        records += [
            ("/joint_states", time, joint_state(time, JOINTS, each.state[at])),
            ("/arm_controller/controller_state", time, aims),
        ]
        if not at or closed[at] != closed[at - 1]:
            sent = ROS.types["std_msgs/msg/Float64"](closed[at])
            records.append(("/gripper_controller/command", time, sent))

    report = audit(write_mcap(tmp_path / "run.mcap", records))

    assert lags(report) == {"arm": 100}
    for check in ("structure", "timestamps", "gripper"):
        assert outcomes(report, check) == ["pass"]


def test_two_arms_with_a_topic_each_and_one_name_for_a_whole_arm(tmp_path):
    arms = {"left": take(0, cameras=()), "right": take(1, cameras=(), servo_lag_ms=200)}
    records = [
        (f"/{topic}_{part}_{side}", time, joint_state(time, names, values[at, columns]))
        for at, time in enumerate(arms["left"].times)
        for side, each in arms.items()
        for part, columns in (("arm", np.s_[:5]), ("gripper", np.s_[5:]))
        for topic, names, values in (
            ("hdas/feedback", [f"{side}_arm"] * (part == "arm"), each.state),
            ("motion_target/target_joint_state", [], each.action),
        )
    ]

    report = audit(write_mcap(tmp_path / "run.mcap", records))

    assert lags(report) == {"left arm": 100, "right arm": 200}
    assert outcomes(report, "structure") == outcomes(report, "gripper") == ["pass"]


def test_two_fingers_of_one_name_do_not_cost_the_other_names(tmp_path):
    (each,) = blind(1)
    each.state = np.hstack([each.state, -each.state[:, 5:]])
    write_lerobot(tmp_path, [each])
    names = {"motors": [*JOINTS, "gripper"]}
    edit_json(
        tmp_path / "meta/info.json",
        lambda info: info["features"]["observation.state"].update(names=names),
    )

    report = audit(tmp_path)

    assert (lags(report), outcomes(report, "gripper")) == ({"arm": 100}, ["pass"])


def test_joints_counted_from_one_are_not_paired_with_actions_counted_from_zero():
    state = ("joint1", "joint2", "joint3")

    assert layout(state, ("action_0", "action_1", "action_2"), ()).commands == {0: 0, 1: 1, 2: 2}
    assert layout(state, ("action_0", "action_1"), ()).commands == {}


def test_droids_joints_are_paired_with_their_own_commands_and_not_with_its_pose():
    observed = ["observation/gripper_position", "observation/joint_position"]
    kinds = ("position", "velocity")
    named = [f"action_dict/{part}_{kind}" for part in ("gripper", "joint") for kind in kinds]

    assert naming.choose_action(["action", *named, *observed]) == named[::2]


@pytest.mark.parametrize(
    "controller",
    [{"type": "OSC_POSE"}, {"type": "BASIC", "body_parts": {"right": {"type": "OSC_POSE"}}}],
)
def test_libero_gives_its_instruction_and_its_pose_commands(tmp_path, controller):
    (each,) = blind(1, fps=20)
    with h5py.File(tmp_path / "demo.hdf5", "w") as file:
        demo = file.create_group("data/demo_0")
        demo["obs/ee_pos"], demo["obs/gripper_states"] = each.state[:, :3], each.state[:, 5:]
        steps = np.gradient(each.action[:, :3], axis=0)
        demo["actions"] = np.hstack([20 * steps, steps, 1 - 2 * each.action[:, 5:]])
        options = {"control_freq": 20, "controller_configs": controller}
        file["data"].attrs["env_args"] = json.dumps({"env_name": "Table", "env_kwargs": options})
        file["data"].attrs["problem_info"] = json.dumps({"language_instruction": "open the drawer"})

    report = audit(tmp_path / "demo.hdf5")

    assert (report.episodes[0].task, lags(report)) == ("open the drawer", {"arm": 100})
    assert outcomes(report, "gripper") == ["pass"]


def test_isaac_lab_gives_its_rate_as_a_step_and_a_decimation(tmp_path):
    with h5py.File(tmp_path / "demo.hdf5", "w") as file:
        file["data/demo_0/obs/joint_pos"] = blind(1)[0].state
        file["data"].attrs["env_args"] = json.dumps({"sim_args": {"dt": 0.01, "decimation": 5}})

    assert audit(tmp_path / "demo.hdf5").hours == pytest.approx(6 / 3600)


def test_a_leading_arm_is_the_action_and_a_clock_gives_the_rate(tmp_path):
    each = take(0)
    with h5py.File(tmp_path / "trajectory.hdf5", "w") as file:
        file["master/joint_position"] = each.action[:, :5]
        file["puppet/joint_position"] = each.state[:, :5]
        file["observations/timestamp"] = 1.75e9 + each.times
        file["language_raw"], file["camera_names"] = ["stack the bowls"], ["camera_top"]
        images = file.create_dataset(
            "observations/rgb_images/camera_top", (120,), h5py.vlen_dtype(np.uint8)
        )
        for at, picture in enumerate(each.pictures["front"]):
            images[at] = np.frombuffer(jpeg(picture), np.uint8)

    report = audit(tmp_path / "trajectory.hdf5")

    assert (report.episodes[0].task, lags(report)) == ("stack the bowls", {"arm": 100})
    assert report.episodes[0].cameras == ("rgb_images/camera_top",)
    assert report.usable_hours == pytest.approx(4 / 3600)
