import numpy as np
import pytest

from inspection import InspectionError, urdf_joints
from inspection.synthetic import JOINTS
from tests.inspection.audits import audit_takes, blind, outcomes, reason


def urdf(**ranges):
    """Joints in the reverse of the columns' order, and a transmission with a joint of its own."""
    joints = "".join(
        f'<joint name="{name}" type="revolute"><limit lower="{low}" upper="{high}"/></joint>'
        for name, (low, high) in reversed(ranges.items())
    )
    return f'<robot>{joints}<transmission><joint name="elbow_flex"/></transmission></robot>'


ARM = urdf(**dict.fromkeys(JOINTS, (-2, 2)) | {"shoulder_pan": (-1, 1)})


def in_unit(takes, factor, zero=0):
    for each in takes:
        each.state = zero + factor * each.state
        each.names = [f"{name}.pos" for name in JOINTS]
    return takes


@pytest.mark.parametrize(
    ("unit", "factor", "zero"), [("radians", 1, 0), ("degrees", 57.2958, 0), ("ticks", 651.9, 2048)]
)
def test_the_unit_is_proposed_and_the_episode_out_of_range_fails(tmp_path, unit, factor, zero):
    takes = blind(3)
    takes[1].state[40, 0] = 1.9

    report = audit_takes(tmp_path, in_unit(takes, factor, zero), urdf=ARM)

    assert outcomes(report, "joint_limits") == ["pass", "fail", "pass"]
    found = report.episodes[1].checks["joint_limits"]
    assert found.reason == "Joint shoulder_pan.pos reaches 1.9 rad, outside -1 to 1."
    assert found.frames == ((40, 40),)
    proposed = report.proposed_profile.joints["shoulder_pan.pos"]
    assert (proposed.joint, proposed.unit) == ("shoulder_pan", unit)


def test_degrees_from_mid_range_against_the_so100_urdf_are_a_mismatch(tmp_path, recordings):
    takes = in_unit(blind(3), 57.2958)

    wrong = audit_takes(tmp_path, takes, urdf=(recordings / "urdf/so100.urdf").read_text())
    right = audit_takes(
        tmp_path, takes, urdf=(recordings / "urdf/so101_new_calib.urdf").read_text()
    )

    assert outcomes(wrong, "joint_limits") == ["not_checked"] * 3
    assert wrong.notes[0].startswith("Unit or URDF mismatch: read as degrees, shoulder_lift.pos")
    assert wrong.usable_hours == wrong.hours
    assert outcomes(right, "joint_limits") == ["pass"] * 3


def test_a_confirmed_zero_settles_a_mismatch(tmp_path):
    shifted = urdf(shoulder_lift=(0, 3.5), elbow_flex=(-3.1, 0))
    joints = {
        "shoulder_lift": {"joint": "shoulder_lift", "offset": 1.75},
        "elbow_flex": {"joint": "elbow_flex", "sign": -1, "offset": -1.55},
    }

    assert "mismatch" in reason(audit_takes(tmp_path, blind(3), urdf=shifted), "joint_limits")
    report = audit_takes(tmp_path, blind(3), urdf=shifted, joints=joints)
    assert outcomes(report, "joint_limits") == ["pass"] * 3


def test_percentages_of_a_calibrated_range_cannot_be_checked(tmp_path):
    takes = in_unit(blind(2), 250)
    for each in takes:
        each.state = np.clip(each.state, -100, 100)

    report = audit_takes(tmp_path, takes, urdf=ARM)

    assert outcomes(report, "joint_limits") == ["not_checked"] * 2
    assert report.proposed_profile.joints["elbow_flex.pos"].unit == "percent"


@pytest.mark.parametrize(("first", "mapped"), [(0, 0), (1, 6)])
def test_numbered_joints_are_never_matched_one_place_out(tmp_path, first, mapped):
    takes = blind(1)
    takes[0].names = [f"joint_{first + i}" for i in range(6)]
    panda = urdf(**{f"panda_joint{i}": (-2, 2) for i in range(1, 8)}, panda_finger_joint1=(0, 1))

    joints = audit_takes(tmp_path, takes, urdf=panda).proposed_profile.joints

    assert [joint.joint for joint in joints.values()] == [
        f"panda_joint{i + 1}" for i in range(mapped)
    ]


def test_only_moving_joints_are_listed_and_a_continuous_one_has_no_range():
    text = """\ufeff<?xml version="1.0"?><robot>
        <joint name="wheel" type="continuous"><limit lower="0" upper="1"/></joint>
        <joint name="lift" type="prismatic"><limit upper="0.4"/></joint>
        <joint name="mount" type="fixed"/></robot>"""

    assert urdf_joints(text) == {"wheel": None, "lift": (0, 0.4)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('<robot xmlns:xacro="http://ros.org/wiki/xacro"><xacro:arm/></robot>', "Xacro"),
        (urdf(a=("${-pi}", 1)), "Xacro"),
        (urdf(a=(1, -1)), "not a range"),
        ("<robot/>", "no moving joints"),
        ("solid mesh", "not valid XML"),
        ('<!DOCTYPE r [<!ENTITY a "b">]><robot>&a;</robot>', "not valid XML"),
    ],
)
def test_an_unusable_urdf_says_why(text, words):
    with pytest.raises(InspectionError, match=words):
        urdf_joints(text)


def test_a_profile_that_names_an_unknown_joint_is_refused(tmp_path):
    with pytest.raises(InspectionError, match="joints that the URDF lacks: knee"):
        audit_takes(tmp_path, blind(1), urdf=ARM, joints={"elbow_flex": {"joint": "knee"}})
