import pytest

from tests.inspection.audits import audit, outcomes, reason


def usable(report):
    return sum(episode.usable for episode in report.episodes), len(report.episodes)


def frames(report):
    return report.facts["frames"]["measured"]


@pytest.fixture
def filmed():
    """The episodes whose AV1 is decoded. tests/trials decodes them all."""
    return slice(3)


def test_cr5_is_usable_with_small_gaps_and_a_late_camera(recordings, filmed):
    report = audit(recordings / "cr5", video=filmed)

    assert (usable(report), frames(report)) == ((12, 12), 2733)
    assert set(outcomes(report, "timestamps")) <= {"pass", "warn"}
    assert {*outcomes(report, "desync"), *outcomes(report, "camera_sync")[filmed]} == {"pass"}
    assert set(outcomes(report, "gripper")) == {"not_checked"}
    assert report.camera_lag["observation.images.top"].ms == pytest.approx(81, abs=10)


def test_g1_repeats_frames_and_its_camera_is_late(recordings, filmed):
    report = audit(recordings / "g1", video=filmed)

    assert (usable(report), frames(report)) == ((8, 8), 3027)
    assert set(outcomes(report, "camera")[filmed]) == {"warn"}
    assert "of its frames during motion" in reason(report, "camera")
    # Every other frame is a key frame, so only half of the repeats decode to the same pixels.
    repeats = report.facts["cameras"]["observation.images.cam_high"]["repeated_share"]
    assert repeats == pytest.approx(0.5, abs=0.04)
    assert set(outcomes(report, "camera_sync")[filmed]) == {"pass"}
    assert report.camera_lag["observation.images.cam_high"].ms == pytest.approx(102, abs=10)


def test_g1_joints_are_in_step_and_in_range(recordings):
    urdf = (recordings / "urdf/g1_29dof_rev_1_0.urdf").read_text()
    report = audit(recordings / "g1-joints", urdf=urdf)

    assert (usable(report), frames(report)) == ((40, 40), 14296)
    assert set(outcomes(report, "desync")) == set(outcomes(report, "joint_limits")) == {"pass"}
    assert report.facts["action_lag_ms"]["right arm"] == pytest.approx(110, abs=5)
    assert len(report.proposed_profile.joints) == 14


@pytest.mark.parametrize(
    ("name", "episodes", "rows", "lag", "gripper"),
    [("koch", 5, 1217, 82, "not_checked"), ("b601", 1, 871, 190, "pass")],
)
def test_healthy_arms_trail_their_commands(recordings, name, episodes, rows, lag, gripper):
    report = audit(recordings / name)

    assert (usable(report), frames(report)) == ((episodes, episodes), rows)
    assert report.facts["action_lag_ms"]["arm"] == pytest.approx(lag, abs=12)
    assert set(outcomes(report, "timestamps")) == {"not_checked"}
    assert set(outcomes(report, "gripper")) == {gripper}
    assert set(outcomes(report, "structure")) == {"pass"}


def test_droid_has_a_dead_gripper_and_two_absent_cameras(recordings):
    report = audit(recordings / "droid")

    assert (frames(report), report.episodes[0].cause) == (722, "gripper")
    assert outcomes(report, "structure") == outcomes(report, "camera") == ["warn"]
    assert reason(report, "camera").count("is absent in every episode") == 2


def test_gr1_lacks_a_camera_and_has_neither_freeze_nor_lag(recordings):
    report = audit(recordings / "gr1-sim")

    assert (usable(report), frames(report)) == ((5, 5), 2096)
    absent = "Camera observation.images.egoview is absent in every episode."
    assert set(outcomes(report, "timestamps")) == {"not_checked"}
    assert {episode.checks["camera"].reason for episode in report.episodes} == {absent}
    assert report.camera_lag["observation.images.ego_view"].ms == pytest.approx(0, abs=10)


@pytest.mark.parametrize("name", ["lerobotv2", "lerobotv2-image", "lerobotv3"])
def test_the_tiny_datasets_open(recordings, name):
    report = audit(recordings / "tiny" / name)

    assert (usable(report), frames(report)) == ((2, 2), 6)


def test_bridge_has_a_placeholder_camera_and_duplicate_splits(recordings):
    report = audit(recordings / "bridge", fps=5, urdf=(recordings / "urdf/vx300s.urdf").read_text())

    assert (usable(report), report.hours) == ((50, 50), pytest.approx(100 / 3600))
    assert set(outcomes(report, "joint_limits")) == {"not_checked"}
    assert reason(report, "camera") == "Camera image_3 is black in every episode."
    assert report.facts["split_overlap"] == [{"splits": ["train", "val"], "episodes": 25}]


def test_the_mobile_arm_is_timed_by_its_header_stamps(recordings):
    report = audit(recordings / "mobile-arm-bag")

    assert (usable(report), frames(report)) == ((1, 1), 1866)
    assert reason(report, "timestamps").endswith("Clock: header stamps.")


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("talker-db3", 20),
        ("talker-mcap", 20),
        ("db3-zstd", 6),
        ("mcap-zstd", 6),
        ("empty", 0),
        ("split-no-yaml", 3177),
    ],
)
def test_bags_with_no_robot_open_and_say_so(recordings, name, count):
    report = audit(recordings / "bags" / name)

    assert (usable(report), frames(report)) == ((0, 1), count)
    assert reason(report, "structure").startswith("No robot streams were found, and no video.")
