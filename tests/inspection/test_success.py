import h5py
import pytest

from inspection.reports.summary import summary
from tests.inspection.audits import audit, blind, outcomes


def write_attempts(folder, marks):
    folder.mkdir(exist_ok=True)
    for number, (each, mark) in enumerate(zip(blind(len(marks)), marks, strict=True)):
        with h5py.File(folder / f"episode_{number}.hdf5", "w") as file:
            file["state"], file["action"] = each.state, each.action
            file.attrs.update({"fps": 30} | ({} if mark is None else {"success": mark}))
    return folder


@pytest.mark.parametrize(
    ("choice", "outcome", "seconds"),
    [(None, "warn", 12), ("wanted", "pass", 12), ("unwanted", "fail", 8)],
)
def test_the_profile_says_whether_a_failed_attempt_counts(tmp_path, choice, outcome, seconds):
    report = audit(write_attempts(tmp_path, [True, False, None]), failed_attempts=choice)

    assert outcomes(report, "success") == ["pass", outcome, "not_checked"]
    assert report.usable_hours * 3600 == pytest.approx(seconds)
    assert "Marked as failed: 1 episode, 4.0 s." in summary(report, "lot")


def test_a_sheet_adds_marks_but_takes_no_failure_away(tmp_path):
    write_attempts(tmp_path, [True, False, None, None])
    (tmp_path / "episodes.csv").write_text("episode,success\n0,no\n1,yes\n2,TRUE\n3,perhaps\n")

    assert outcomes(audit(tmp_path), "success") == ["warn", "warn", "pass", "not_checked"]
