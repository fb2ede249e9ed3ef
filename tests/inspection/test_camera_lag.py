"""A small sample of the rates that benchmarks/inspect_lag.py measures."""

import functools
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from inspection import Profile, judge
from inspection.checks import copies
from inspection.checks.lag_calibration import CameraCalibration
from inspection.synthetic import write_lerobot
from tests.inspection.audits import audit_takes, measure, outcomes, reason
from tests.inspection.deliveries import FRONT, delayed, take

EPISODES = 6


def measured(lag_ms=0, fps=30, swapped=False):
    return _measured(lag_ms, fps, swapped)


@functools.cache
def _measured(lag_ms, fps, swapped):
    takes = [
        take(s, fps=fps, frames=max(5 * fps, 100), camera_lag_ms=lag_ms) for s in range(EPISODES)
    ]
    if swapped:
        clips = [each.pictures for each in takes]
        for at, each in enumerate(takes):
            each.pictures = clips[at - 1]
    with tempfile.TemporaryDirectory() as folder:
        return measure(write_lerobot(Path(folder), takes, fps=fps))[0]


def with_one(odd, at, healthy):
    return judge([*healthy[:at], odd[at], *healthy[at + 1 :]])


def one_at_a_time(odd, healthy):
    return [outcomes(with_one(odd, at, healthy), "camera_sync")[at] for at in range(EPISODES)]


def test_a_healthy_delivery_passes_and_pixels_do_not_claim_a_tight_tolerance():
    report = judge(measured())

    assert outcomes(report, "camera_sync") == ["pass"] * EPISODES
    lag = report.camera_lag[FRONT]
    assert (lag.low < 0 < lag.high, lag.verdict, report.falls_short) == (True, "unproven", False)


def other_actions(rows):
    return rows["trace"] | {"actions": ""}


@pytest.mark.parametrize("exact", [True, False])
def test_copies_do_not_narrow_the_interval(exact):
    again = [
        (
            replace(entry, id=f"copy of {entry.id}", index=entry.index + EPISODES),
            rows if exact else rows | {"fingerprint": entry.id, "trace": other_actions(rows)},
            video,
        )
        for entry, rows, video in measured()
    ]

    report = judge([*measured(), *again])

    assert [e.duplicate_of for e in report.episodes[EPISODES:]] == [*map(str, range(EPISODES))]
    assert report.camera_lag == judge(measured()).camera_lag
    assert outcomes(report, "camera_sync") == ["pass"] * 2 * EPISODES


def test_copies_of_another_deliverys_episodes_still_give_a_lag():
    earlier = [copies.sketch(f"old {e.id}", rows, [], earlier=True) for e, rows, _ in measured()]

    report = judge(measured(), earlier=earlier)

    assert report.episodes[0].duplicate_of == "old 0"
    assert report.camera_lag == judge(measured()).camera_lag


def test_a_loose_tolerance_can_be_shown_to_be_met():
    profile = Profile.from_json({"thresholds": {"sync_tolerance_ms": 50}})

    assert judge(measured(), profile=profile).camera_lag[FRONT].verdict == "met"


def test_one_episode_66_ms_late_fails():
    assert one_at_a_time(measured(66), measured()) == ["fail"] * EPISODES


def test_one_episode_40_ms_early_warns_or_fails():
    assert set(one_at_a_time(measured(-40), measured())) <= {"warn", "fail"}


def test_one_frame_at_10_hz_fails():
    assert one_at_a_time(measured(100, 10), measured(0, 10)) == ["fail"] * EPISODES


def test_pictures_that_trail_their_rows_by_two_frames_fail_that_episode_alone(tmp_path):
    late, healthy = take(2, fps=30, frames=150, camera_lag_ms=0), measured()[:5]
    late.pictures["front"] = delayed(late.pictures["front"], 2)
    (((_, rows, video),), _) = measure(write_lerobot(tmp_path, [late]))

    report = with_one({2: (healthy[2][0], rows, video)}, 2, healthy)

    assert [episode.cause for episode in report.episodes] == [None, None, "camera_sync", None, None]


def test_a_constant_lag_misses_the_requirement_and_leaves_the_yield():
    report = judge(measured(66))

    lag = report.camera_lag[FRONT]
    assert lag.ms - judge(measured()).camera_lag[FRONT].ms == pytest.approx(66, abs=5)
    assert (lag.verdict, report.falls_short, report.usable_hours) == ("missed", True, report.hours)


def test_a_lot_is_held_to_the_pilots_lag_unless_it_was_repaired():
    def lot(pilot, later):
        profile = Profile(baseline=judge(measured(pilot)).baseline)
        return set(outcomes(judge(measured(later), profile=profile), "camera_sync"))

    assert (lot(0, 66), lot(66, 66), lot(66, 0)) == ({"fail"}, {"pass"}, {"pass"})


def test_one_late_rig_does_not_hide_among_punctual_ones():
    rigs = {"A": measured(), "B": measured(), "C": measured(66)}
    report = judge(
        (replace(entry, id=rig + entry.id, rig=rig), rows, video)
        for rig, episodes in rigs.items()
        for entry, rows, video in episodes
    )

    assert report.camera_lag[FRONT].verdict == "missed"
    assert report.notes == [f"The lag given for camera {FRONT} is that of rig C."]
    assert report.usable_hours == report.hours


def test_video_of_the_wrong_episodes_gives_no_lag():
    for count in (1, 2, 3, EPISODES):
        report = judge(measured(swapped=True)[:count])
        assert report.camera_lag == {FRONT: None}
        assert outcomes(report, "camera_sync") == ["not_checked"] * count


def test_one_wrong_video_neither_passes_nor_is_given_a_lag():
    assert set(one_at_a_time(measured(swapped=True), measured())) <= {"warn", "not_checked"}


def test_a_still_scene_gives_no_lag(tmp_path):
    takes = [take(seed) for seed in range(3)]
    for each in takes:
        each.pictures["front"][:] = each.pictures["front"][0]

    report = audit_takes(tmp_path, takes)

    assert report.camera_lag == {FRONT: None}
    assert "does not follow the joints clearly" in reason(report, "camera_sync")


def peak(ms, doubt_ms=20, top=1.0, lead=0.7):
    return {"ms": ms, "doubt_ms": doubt_ms, "top": top, "rise": top, "lead": lead, "seconds": 9}


def test_a_trusted_estimator_that_finds_no_match_overrules_one_that_matches_by_chance():
    rig = CameraCalibration([{"sweep": peak(ms), "effort": peak(ms)} for ms in (-4, -2, 0, 2, 4)])

    assert not rig.read({"sweep": peak(-95), "effort": peak(-100)}).weak
    assert rig.read({"sweep": peak(-500, 500, 0.2, 0), "effort": peak(-100, top=0.8)}).weak
    assert rig.read({"effort": peak(-100)}).weak


@pytest.mark.parametrize(("lead", "trusted"), [(0.0, False), (0.4, True)])
def test_a_peak_no_better_than_its_decoys_does_not_confirm_two_others(lead, trusted):
    peaks = [peak(235, lead=lead), peak(220), peak(215)]

    assert bool(CameraCalibration([{"sweep": each} for each in peaks]).tracks) == trusted
