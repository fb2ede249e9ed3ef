"""Lost hours are charged to the fault itself, and not to what follows from it."""

import pytest

from inspection import Finding
from inspection.checks.registry import cause_of_loss
from inspection.reports.summary import summary
from tests.inspection.audits import audit, audit_takes, blind, outcomes
from tests.inspection.deliveries import take
from tests.inspection.test_hdf5_layouts import write


def test_a_gripper_that_stops_with_all_the_readings_is_charged_to_them(tmp_path):
    takes = blind(3)
    takes[1].state[:] = takes[1].state[0]
    takes[2].state[:, -1] = 0

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "gripper") == ["pass", "fail", "fail"]
    assert [episode.cause for episode in report.episodes] == [None, "readings", "gripper"]


def test_a_white_picture_is_charged_as_that_and_not_as_frozen(tmp_path):
    white = take(0)
    white.pictures["front"][:] = 255

    assert list(audit_takes(tmp_path, [white]).hours_lost) == ["picture_quality"]


@pytest.mark.parametrize(
    ("check", "frames", "enforced", "cause"),
    [
        ("desync", (), ("desync", "readings"), "readings"),
        ("desync", (), ("desync",), "desync"),
        ("gripper", ((0, 9),), ("gripper", "readings"), "gripper"),
        ("structure", (), ("structure", "readings"), "structure"),
        ("desync", (), ("length",), None),
    ],
)
def test_only_an_enforced_check_explains_a_failure_in_its_frames(check, frames, enforced, cause):
    findings = {check: Finding("fail", "", frames), "readings": Finding("fail", "", ((10, 50),))}

    assert cause_of_loss(findings, enforced) == cause


def test_the_summary_says_what_is_left_without_copies_and_failed_attempts(tmp_path):
    for number, (seed, success) in enumerate([(0, True), (0, True), (1, False), (2, True)]):
        each = take(seed, cameras=())
        datasets = {"qpos": each.state, "action": each.action}
        write(tmp_path / f"{number}.h5", datasets, fps=30, success=success)

    text = summary(audit(tmp_path), "lot")

    assert "Usable without copies and failed attempts: 8.0 s, 2 episodes." in text
