import json
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest

from inspection import judge
from inspection.readers import lerobot_stats
from inspection.synthetic import write_lerobot, write_video
from tests.inspection.audits import audit, audit_takes, blind, edit_json, measure, outcomes, reason
from tests.inspection.deliveries import FRONT, delivery, take
from tests.inspection.formats import write_rlds
from tests.inspection.test_lerobot import CLIP, EPISODES, FROM, ROWS, TO, edit_table

SHARED_ROWS = "data/chunk-000/file-000.parquet"
SHARED_CLIP = f"videos/{FRONT}/chunk-000/file-000.mp4"


def figures(values):
    found = {key: getattr(values, key)(axis=0).tolist() for key in ("min", "max", "mean", "std")}
    return found | {"count": [len(values)]}


def with_statistics(folder, takes, change=lambda action: None, of=None):
    write_lerobot(folder, takes, version="v3.0")
    action = figures(np.vstack([each.action for each in of or takes]))
    change(action)
    (folder / "meta/stats.json").write_text(json.dumps({"action": action}))
    return audit(folder)


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_a_sound_dataset_passes_and_says_what_was_compared(tmp_path, version):
    delivery(tmp_path, episodes=2, frames=30, version=version)

    assert reason(audit(tmp_path), "metadata", 1).endswith("with the rows and the pictures.")
    assert reason(audit(tmp_path, video=False), "metadata", 1).endswith("with the rows.")


def test_other_formats_and_earlier_measurements_are_not_checked(tmp_path):
    assert outcomes(audit(write_rlds(tmp_path / "a", {"train": [blind(1)]})), "metadata") == [
        "not_checked"
    ]
    [(entry, rows, video)], _ = measure(write_lerobot(tmp_path / "b", blind(1)))
    del rows["mismatches"]

    assert outcomes(judge([(entry, rows, video)]), "metadata") == ["not_checked"]


@pytest.mark.parametrize(
    ("fps", "outcome", "frames"),
    [
        (31, "fail", ((16, 119),)),
        (60, "fail", ((1, 119),)),
        (15, "fail", ((2, 119),)),
        (29.97, "warn", ()),
    ],
)
def test_a_video_at_another_rate(tmp_path, fps, outcome, frames):
    delivery(tmp_path, episodes=2)
    write_video(tmp_path / CLIP, take(1).pictures["front"], fps)

    report = audit(tmp_path)

    assert outcomes(report, "metadata") == ["pass", outcome]
    assert f"runs at {fps} fps, not 30" in reason(report, "metadata", 1)
    found = report.episodes[1].checks["metadata"].frames
    assert np.allclose(found, frames, atol=1)
    assert outcomes(report, "structure") == ["pass", "pass"]


@pytest.mark.parametrize(("repeats", "usable"), [(2, True), (1, False)])
def test_a_shared_video_at_twice_the_rate_needs_twice_the_frames(tmp_path, repeats, usable):
    takes = [take(seed, frames=40) for seed in range(2)]
    write_lerobot(tmp_path, takes, version="v3.0")
    pictures = np.concatenate([each.pictures["front"] for each in takes])
    write_video(tmp_path / SHARED_CLIP, pictures.repeat(repeats, axis=0), 60)

    assert [episode.usable for episode in audit(tmp_path).episodes] == [usable] * 2


def test_a_video_at_the_rows_own_rate_is_in_step(tmp_path):
    write_lerobot(tmp_path, [take(seed, fps=27) for seed in range(2)], fps=30)
    write_video(tmp_path / CLIP, take(1, fps=27).pictures["front"], 27)

    report = audit(tmp_path)

    assert outcomes(report, "metadata") == ["warn", "pass"]
    assert "up to 0.44 s from their frames' times" in reason(report, "metadata")


def test_timestamps_that_do_not_begin_again_warn_and_a_gap_is_not_blamed_twice(tmp_path):
    takes = [take(seed, frames=40) for seed in range(2)]
    takes[0].times[20:] += 1
    takes[1].times += 5

    assert outcomes(audit_takes(tmp_path, takes), "metadata") == ["pass", "warn"]


@pytest.mark.parametrize(("short", "outcome"), [(1, "pass"), (10, "warn")])
def test_to_timestamp_does_not_end_an_episode(tmp_path, short, outcome):
    delivery(tmp_path, episodes=3, version="v3.0", frames=30)
    edit_table(tmp_path / EPISODES, lambda rows: [r.update({TO: r[TO] - short / 30}) for r in rows])

    report = audit(tmp_path)

    assert outcomes(report, "structure") == ["pass"] * 3
    assert outcomes(report, "metadata") == [outcome] * 3


@pytest.mark.parametrize("start", [0, 0.5, 1.5])
def test_an_offset_into_another_episodes_video_fails_only_its_own(tmp_path, start):
    delivery(tmp_path, episodes=3, version="v3.0", frames=30)
    edit_table(tmp_path / EPISODES, lambda rows: rows[1].update({FROM: start, TO: start + 1}))

    report = audit(tmp_path)

    assert [episode.usable for episode in report.episodes] == [True, False, True]
    assert "points into the video of episode" in reason(report, "metadata", 1)


@pytest.mark.parametrize("indexed", [True, False])
@pytest.mark.parametrize("extent", [(0, 120), (121, 241), (120, 200), (120, 400)])
def test_a_wrong_range_of_rows_fails_only_its_episode(tmp_path, extent, indexed):
    write_lerobot(tmp_path, blind(3), version="v3.0")
    if not indexed:
        edit_table(tmp_path / SHARED_ROWS, lambda rows: [row.pop("index") for row in rows])
        edit_json(tmp_path / "meta/info.json", lambda info: info["features"].pop("index"))
    wrong = dict(zip(("dataset_from_index", "dataset_to_index"), extent, strict=True))
    edit_table(tmp_path / EPISODES, lambda rows: rows[1].update(wrong))

    report = audit(tmp_path)

    assert outcomes(report, "metadata") == ["pass", "fail", "pass"]
    assert f"give rows {extent[0]} to {extent[1] - 1}" in reason(report, "metadata", 1)


@pytest.mark.parametrize("statistics", [True, False])
@pytest.mark.parametrize(
    ("change", "outcome", "words"),
    [
        ({"task_index": 7}, "fail", "lacks task_index 7"),
        ({"task_index": 1}, "warn", "means “Fold the towel”"),
        ({"episode_index": 0}, "fail", "have episode_index 0"),
        ({"frame_index": 500}, "warn", "from 0 to 500, not 0 to 119"),
    ],
)
def test_a_wrong_index_in_the_rows(tmp_path, change, outcome, words, statistics):
    takes = blind(3)
    takes[2].task = "Fold the towel"
    write_lerobot(tmp_path, takes)
    edit_table(tmp_path / ROWS, lambda rows: rows[50].update(change), write_statistics=statistics)

    report = audit(tmp_path)

    assert outcomes(report, "metadata") == ["pass", outcome, "pass"]
    assert words in reason(report, "metadata", 1)


def test_a_table_of_tasks_that_is_out_of_order_or_missing_warns(tmp_path):
    takes = blind(2)
    write_lerobot(tmp_path, [takes[0], replace(takes[1], task="Fold")], version="v3.0")
    edit_table(tmp_path / "meta/tasks.parquet", list.reverse)
    assert "gives another task's text" in reason(audit(tmp_path), "metadata")

    (tmp_path / "meta/tasks.parquet").unlink()
    assert outcomes(audit(tmp_path), "metadata") == ["warn"] * 2


def test_features_that_differ_from_the_data_warn(tmp_path):
    def change(info):
        info["features"]["action"]["shape"] = [7]
        info["features"][FRONT]["shape"] = [480, 640, 3]
        info["features"]["next.reward"] = {"dtype": "float32", "shape": [1]}

    edit_json(delivery(tmp_path, episodes=1, frames=30) / "meta/info.json", change)

    assert reason(audit(tmp_path), "metadata") == (
        "Action has 6 numbers in a row, and the metadata says 7. "
        "The metadata declares next.reward, which the rows lack. "
        f"Camera {FRONT} is 96×72, and the metadata says 640×480."
    )


def test_a_gap_in_the_episodes_numbers_is_noted(tmp_path):
    write_lerobot(tmp_path, blind(3), version="v3.0")
    edit_table(tmp_path / EPISODES, lambda rows: rows.pop(1))
    table = pq.read_table(tmp_path / SHARED_ROWS)
    pq.write_table(table.take([*range(120), *range(240, 360)]), tmp_path / SHARED_ROWS)

    report = audit(tmp_path)

    assert [episode.usable for episode in report.episodes] == [True, True]
    assert report.notes[0].startswith("The episodes' numbers have gaps.")


@pytest.mark.parametrize("sampled", [32, 3])
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"std": [0.3, float("nan"), *[0.3] * 4]}, "deviation that is not a number, in channel 1"),
        ({"std": [0] * 6}, "a standard deviation of 0 in channel 0"),
        ({"std": [20] * 6}, "a standard deviation of 20 in channel 0"),
        ({"mean": [40] * 6}, "a mean of 40 in channel 0"),
        ({"max": [0.1] * 6}, "a maximum of 0.1 in channel 0"),
        ({"mean": [0] * 7}, "a mean for 7 channels, and it has 6"),
    ],
)
def test_wrong_statistics_warn_and_are_noted(tmp_path, monkeypatch, change, words, sampled):
    monkeypatch.setattr(lerobot_stats, "MAX_SAMPLED", sampled)

    report = with_statistics(tmp_path, blind(5), lambda action: action.update(change))

    assert outcomes(report, "metadata") == ["warn"] * 5
    assert words in report.notes[0]


@pytest.mark.parametrize("sampled", [32, 4])
def test_right_statistics_pass_also_for_a_part_of_their_dataset(tmp_path, monkeypatch, sampled):
    monkeypatch.setattr(lerobot_stats, "MAX_SAMPLED", sampled)
    takes = blind(8)

    assert outcomes(with_statistics(tmp_path / "a", takes), "metadata") == ["pass"] * 8
    assert outcomes(with_statistics(tmp_path / "b", takes[:1], of=takes), "metadata") == ["pass"]


def test_an_episodes_own_statistics_are_held_against_it_alone(tmp_path):
    takes = blind(3)
    write_lerobot(tmp_path, takes)
    lines = [
        json.dumps({"episode_index": at, "stats": {"action": figures(takes[at].action * scale)}})
        for at, scale in enumerate((1, 57.3))
    ]
    (tmp_path / "meta/episodes_stats.jsonl").write_text("\n".join(lines))

    report = audit(tmp_path)

    assert outcomes(report, "metadata") == ["pass", "warn", "warn"]
    assert reason(report, "metadata", 2).endswith("has no readable line for this episode.")
