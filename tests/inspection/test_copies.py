import numpy as np
import pytest

from inspection import judge
from inspection.checks import copies
from inspection.copies import index, traces
from inspection.reports.summary import summary
from inspection.synthetic import write_lerobot, write_video
from tests.inspection.audits import audit, audit_takes, measure, outcomes, reason
from tests.inspection.deliveries import take


def long(seed):
    return take(seed, frames=360, cameras=())


def rows(episode, chosen):
    episode.state, episode.action = episode.state[chosen], episode.action[chosen]
    episode.times = np.arange(len(episode.state)) / 30
    return episode


def noisy(episode, size=0.01, seed=100):
    random = np.random.default_rng(seed)
    episode.state += random.normal(0, size, episode.state.shape)
    episode.action += random.normal(0, size, episode.state.shape)
    return episode


def replayed(episode):
    episode.state += 0.03 * np.sin(episode.times[:, None] + np.arange(6))
    return episode


def originals(report):
    return [episode.duplicate_of for episode in report.episodes]


@pytest.mark.parametrize(
    ("change", "kind", "words"),
    [
        (lambda e: e, "exact", "is an exact copy of"),
        (noisy, "altered", "is an altered copy of"),
        (lambda e: rows(e, slice(-40)), "cut", "is a part of"),
        (lambda e: rows(e, slice(1, None)), "altered", "is an altered copy of"),
        (lambda e: noisy(rows(e, slice(100, 280)), 0.005), "cut", "is a part of"),
        (lambda e: rows(e, np.tile(np.arange(50, 181), 3)), "looped", "is a loop made from"),
        (lambda e: rows(e, np.r_[:360, [359] * 200]), "altered", "is an altered copy of"),
        (replayed, "replayed", "replays"),
    ],
)
def test_a_copy_names_its_original(tmp_path, change, kind, words):
    report = audit_takes(tmp_path, [long(0), long(1), change(long(1)), long(2)])

    assert originals(report) == [None, None, "1", None]
    assert outcomes(report, "copies") == ["pass", "pass", "warn", "pass"]
    assert report.episodes[2].pair.kind == kind
    assert reason(report, "copies", 2).startswith(f"It {words} episode 1")


def test_a_part_is_the_copy_even_when_it_comes_first_and_says_where_it_is_from(tmp_path):
    report = audit_takes(tmp_path, [rows(long(1), slice(100, 280)), long(1)])

    assert originals(report) == ["1", None]
    (stretch,) = report.to_json()["episodes"][0]["pair"]["stretches"]
    expected = {"start": 0, "end": 6, "original_start": 100 / 30}
    assert stretch == pytest.approx(expected, abs=0.05)
    assert report.episodes[0].checks["copies"].frames == ((0, 179),)
    assert report.distinct_usable_hours == pytest.approx(12 / 3600)
    assert "Usable without copies: 12" in summary(report, "rows")


def test_every_one_of_many_copies_is_found(tmp_path):
    takes = [noisy(long(0), 0.005, seed) for seed in range(60)]

    assert originals(audit_takes(tmp_path, takes)) == [None] + ["0"] * 59


def test_one_shared_landmark_leads_to_the_rest(monkeypatch):
    packed = traces.pack(traces.thinned(take(0, frames=900, cameras=()).state, 6), 0)
    marks = index.landmarks([packed, packed])
    each = len(marks.place) // 2
    groups = np.arange(2 * each)
    groups[each + each // 2] = each // 2
    monkeypatch.setattr(index, "_groups", lambda shapes: groups)

    assert index.MIN_SHARED * each > 1
    assert index.candidates(marks) == {1: [0]}


def test_an_episode_that_loops_on_itself_fails(tmp_path):
    report = audit_takes(tmp_path, [rows(long(0), np.tile(np.arange(140), 3)), long(1)])

    assert (outcomes(report, "copies"), originals(report)) == (["fail", "pass"], [None, None])
    assert "repeats an earlier stretch of its own" in reason(report, "copies")


def test_an_overlap_is_only_suspected(tmp_path):
    report = audit_takes(tmp_path, [rows(long(0), slice(260)), rows(long(0), slice(100, None))])

    assert (outcomes(report, "copies"), originals(report)) == (["pass", "warn"], [None, None])
    assert reason(report, "copies", 1).startswith("It may be a copy of episode 0")


def scripted(seed, spread, start=0):
    """One script, whose goal is drawn at random and takes effect from `start` seconds."""
    episode, random = long(0), np.random.default_rng(seed)
    reach = np.sin(np.clip((episode.times - start) / (12 - start), 0, 1) * np.pi / 2) ** 2
    aside = reach[:, None] * (random.normal(0, spread, 2) @ np.eye(2, 6))
    episode.state, episode.action = episode.state + aside, episode.action + aside
    return episode


@pytest.mark.parametrize(("spread", "start"), [(0.05, 0), (0.3, 0), (0.5, 8)])
def test_runs_of_one_script_are_not_accused(tmp_path, spread, start):
    report = audit_takes(tmp_path, [scripted(seed, spread, start) for seed in range(30)])

    assert set(originals(report)) == {None}


def test_a_task_that_is_done_again_at_another_pace_is_not_suspected(tmp_path):
    takes = [long(0) for _ in range(6)]
    for number, each in enumerate(takes):
        when = each.times + 0.15 * np.sin(each.times * (0.7 + number / 9) + number)
        for values in (each.state, each.action):
            values[:] = np.transpose([np.interp(when, each.times, one) for one in values.T])

    assert set(outcomes(audit_takes(tmp_path, takes), "copies")) == {"pass"}


def test_idle_episodes_and_steady_swings_are_not_suspected(tmp_path):
    takes = [long(seed) for seed in range(4)]
    for number, each in enumerate(takes):
        swing = 0.5 * np.sin(1.5 * each.times[:, None] + np.arange(6) + number)
        each.action = swing * (number > 1)
        each.state = each.action + np.random.default_rng(number).normal(0, 2e-4, swing.shape)

    found = outcomes(audit_takes(tmp_path, takes), "copies")

    assert found == ["not_checked", "not_checked", "pass", "pass"]


def test_clips_are_compared_by_their_pictures(tmp_path):
    first, second = (take(seed, frames=210).pictures["front"] for seed in range(2))
    shrunk = first.reshape(-1, 36, 2, 48, 2).mean(axis=(2, 4)).astype(np.uint8)
    clips = [first, second, shrunk, first[:, :, ::-1], second[37:190], second * 0.85 + 10]
    for number, clip in enumerate(clips):
        write_video(tmp_path / f"{number}.mp4", clip, 30, crf=str(20 + number))
    write_video(tmp_path / "6.mp4", second[::2], 15)

    report = audit(tmp_path)

    assert originals(report) == [None, None, "0.mp4", "0.mp4", "1.mp4", "1.mp4", "1.mp4"]
    assert [e.pair.kind for e in report.episodes[2:5]] == ["altered", "mirrored", "cut"]


def test_a_mirrored_episode_is_found_by_its_pictures_but_a_reused_video_only_suspected(tmp_path):
    first, mirrored, other = (take(seed, frames=210) for seed in (0, 0, 1))
    mirrored.pictures["front"] = mirrored.pictures["front"][:, :, ::-1]
    mirrored.state[:, :5] *= -1
    mirrored.action[:, :5] *= -1
    other.pictures = first.pictures

    assert originals(audit_takes(tmp_path / "a", [first, mirrored])) == [None, "0"]
    report = audit_takes(tmp_path / "b", [first, other])
    assert (outcomes(report, "copies"), originals(report)) == (["pass", "warn"], [None, None])


@pytest.mark.parametrize("counted", [True, False])
def test_an_original_may_be_of_an_earlier_delivery(tmp_path, counted):
    (before, *now), _ = measure(write_lerobot(tmp_path, [long(0), noisy(long(0)), long(1)]))
    earlier = [copies.sketch("0 of lot 1", before[1], [], earlier=True, counted=counted)]

    report = judge(now, earlier=earlier)

    assert originals(report) == ["0 of lot 1" if counted else None, None]
    assert report.episodes[0].pair.original == "0 of lot 1"


def test_measurements_without_a_trace_are_compared_by_fingerprint_alone(tmp_path):
    measured, _ = measure(write_lerobot(tmp_path, [long(0), long(0), noisy(long(0))]))
    for _, stored, _ in measured:
        del stored["trace"]

    report = judge(measured)

    assert originals(report) == [None, "0", None]
    assert outcomes(report, "copies") == ["not_checked", "warn", "not_checked"]
