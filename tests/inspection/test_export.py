import hashlib
import json
import shutil
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from filelock import FileLock

import sheets
from inspection import InspectionError, Profile, inspect
from inspection.export import FolderBusy
from inspection.synthetic import write_lerobot
from tengate.cli import main
from tests.inspection import formats
from tests.inspection.deliveries import FRONT, delivery, take, zipped
from tests.inspection.exports import Dataset, decoded, difference, exported

STATE = "observation.state"


def run(*arguments):
    arguments = ["export", *map(str, arguments), "--jobs", "1"]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def hashes(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): hashlib.sha256(p.read_bytes()).hexdigest() for p in files}


def source_video(folder, number):
    return decoded(folder / f"videos/chunk-000/{FRONT}/episode_{number:06}.mp4")[1]


@pytest.fixture(scope="module")
def lot(tmp_path_factory):
    """Episode 1 has a frozen camera, 4 repeats 0, and 5 has no consent."""
    takes = [take(number, frames=90) for number in (0, 1, 2, 3, 0, 5)]
    for number, each in enumerate(takes):
        each.labels = {"site": "AB"[number == 2], "consent": "withdrawn" if number == 5 else "yes"}
    takes[1].pictures["front"][20:80] = takes[1].pictures["front"][20]
    takes[3].task = "=Stack <b>cups</b>"
    return write_lerobot(tmp_path_factory.mktemp("export") / "lot", takes)


def test_the_usable_episodes_are_written_unchanged_with_true_statistics(lot, tmp_path):
    before, out = hashes(lot), tmp_path / "set"

    result = run(lot, out, "--json", "--hold-out", "site=b", "--sheet", tmp_path / "manifest.xlsx")

    told, dataset = json.loads(result.stdout), Dataset(out)
    assert (result.exit_code, told["episodes"], told["shifts_ms"]) == (0, 3, {})
    assert told["hours"] == pytest.approx(9 / 3600)
    assert {row["id"]: row["reason"].partition(":")[0] for row in told["left_out"]} == {
        "1": "it fails the camera check",
        "4": "it is a copy of episode 0",
        "5": "the vendor's own data says that it has no consent",
    }
    assert (dataset.ids, dataset.info["splits"]) == (
        ["0", "3", "2"],
        {"train": "0:2", "test": "2:3"},
    )
    for at, number in enumerate((0, 3, 2)):
        assert (dataset.column(STATE, at) == take(number, frames=90).state.astype("f4")).all()
        assert (dataset.pictures(at, FRONT) == source_video(lot, number)).all()
    assert dataset.column("index").tolist() == list(range(270))
    assert dataset.tasks[dataset.column("task_index", 1)[0]] == "=Stack <b>cups</b>"
    actions = dataset.column("action")
    for name, value in {
        "mean": actions.mean(0),
        "std": actions.std(0),
        "max": actions.max(0),
    }.items():
        assert dataset.stats["action"][name] == pytest.approx(value)
    assert dataset.stats["action"]["q10"] == pytest.approx(np.quantile(actions, 0.1, axis=0))
    grey = np.array([source_video(lot, number) for number in (0, 3, 2)]) / 255
    assert dataset.stats[FRONT]["mean"][1] == [[pytest.approx(grey.mean(), abs=0.01)]]
    assert dataset.stats[FRONT]["std"][1] == [[pytest.approx(grey.std(), abs=0.01)]]

    second = dataset.manifest["episodes"][1]
    assert {each["path"]: each["sha256"] for each in second["source_files"]} == {
        name: digest for name, digest in before.items() if "episode_000003" in name
    }
    assert (second["consent"], second["videos"][FRONT]["copied"]) == ("yes", True)
    written = hashes(out)
    listed = dict(line.split()[::-1] for line in (out / "SHA256SUMS").read_text().splitlines())
    assert listed == {n: d for n, d in written.items() if n not in ("README.md", "SHA256SUMS")}
    assert "Held out by site: B. That is episode 2" in (out / "README.md").read_text()
    columns = [sheets.Column("episode_id"), sheets.Column("included", "boolean")]
    rows = sheets.read(tmp_path / "manifest.xlsx", columns).rows
    assert [row["episode_id"] for row in rows if not row["included"]] == ["1", "4", "5"]
    assert hashes(lot) == before

    assert json.loads(run(lot, out, "--json", "--hold-out", "site=b").stdout) == told
    other = run(lot, out)
    assert (other.exit_code, hashes(out)) == (2, written)
    assert "is not empty" in other.stderr
    next(out.rglob("*.mp4")).unlink()
    assert "is not empty" in run(lot, out, "--hold-out", "site=b").stderr


def test_a_sheet_narrows_the_episodes_and_can_overrule_a_check_but_not_a_consent(lot, tmp_path):
    sheet = tmp_path / "keep.csv"
    sheet.write_text("Episode;Usable\nepisode_000001;yes\n2;no\n4;\n5;yes\n")

    result = run(zipped(lot), tmp_path / "set", "--keep", sheet, "--sheet", tmp_path / "set/a.csv")

    dataset = Dataset(tmp_path / "set")
    assert (tmp_path / "set/a.csv").is_file()
    assert dataset.ids == ["1", "4"]
    assert dataset.manifest["episodes"][0]["note"].startswith("Kept on request, although it fails")
    assert "Episode 2: it is not among the episodes to keep." in result.stdout


def test_what_cannot_be_used_is_refused_and_leaves_nothing_behind(lot, tmp_path):
    out, sheet = tmp_path / "set", tmp_path / "keep.csv"
    sheet.write_text("episode_id\n77\n")
    refusals = {
        "must lie outside the delivery": (lot, lot / "set"),
        "does not exist": (tmp_path / "none", out),
        "no single one named 77": (lot, out, "--keep", sheet),
        "--hold-out takes one of": (lot, out, "--hold-out", "colour"),
        "cannot be written": (lot, sheet / "set"),
        f"no camera wrist. Its cameras are {FRONT}": (lot, out, "--camera", "wrist"),
        "needs --hold-out": (lot, out, "--hold-out-percent", "20"),
        "not both": (lot, out, "--hold-out-percent", "20", "--hold-out", "site=A"),
        "names no site": (lot, out, "--hold-out", "site="),
        "Only --fix-lag blends": (lot, out, "--no-blend"),
        "ends in .csv or .xlsx": (lot, out, "--sheet", out / "manifest.json"),
        "The sheet must lie outside the delivery": (lot, out, "--sheet", lot / "episodes.csv"),
        "would overwrite": (lot, out, "--keep", sheet, "--sheet", sheet),
    }
    for message, arguments in refusals.items():
        result = run(*arguments)
        assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    sheet.write_text("episode_id\n")
    assert "lists none" in run(lot, out, "--keep", sheet).stderr
    assert list(tmp_path.iterdir()) == [sheet]

    (out / ".tengate-unfinished").mkdir(parents=True)
    with FileLock(out / ".tengate-unfinished/lock"), pytest.raises(FolderBusy):
        exported(lot, out)


def test_writing_does_not_wait_for_pandas_and_text_like_a_date_stays_text(tmp_path):
    labels = {"site": "2026-01-02", "operator": "Zoë"}
    source = delivery(tmp_path / "lot", episodes=1, cameras=(), labels=lambda number: labels)
    script = "import sys, inspection.export as e; e.export(*sys.argv[1:]); print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", script, source, tmp_path / "set"])

    assert b"pandas" not in loaded.split()
    assert labels.items() <= Dataset(tmp_path / "set").episodes[0].items()


def test_nothing_usable_falls_short(tmp_path):
    source = delivery(tmp_path / "lot", episodes=1, faults={0: "nan"}, frames=30)

    result = run(source, tmp_path / "set", "--json")

    assert (result.exit_code, json.loads(result.stdout)["episodes"]) == (1, 0)
    assert not (tmp_path / "set").exists()


def test_an_interrupted_export_goes_on_where_it_stopped(lot, tmp_path):
    def interrupt(stage, done, total):
        if (stage, done) == ("Writing episodes", 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        exported(lot, tmp_path / "set", progress=interrupt)
    assert not (tmp_path / "set/meta/info.json").exists()
    first, second = sorted((tmp_path / "set/videos").rglob("*.mp4"))[:2]
    kept = first.stat().st_ino
    second.write_bytes(b"")

    exported(lot, tmp_path / "set")
    exported(lot, tmp_path / "whole")

    assert first.stat().st_ino == kept
    assert hashes(tmp_path / "set") == hashes(tmp_path / "whole")


def test_an_episode_that_changes_after_its_inspection_is_left_out(lot, tmp_path):
    source = shutil.copytree(lot, tmp_path / "lot")
    rows = source / "data/chunk-000"

    def replace_one(stage, done, total):
        if (stage, done) == ("Writing episodes", 0):
            shutil.copy(rows / "episode_000003.parquet", rows / "episode_000002.parquet")

    dataset = exported(source, tmp_path / "set", progress=replace_one)

    assert dataset.left_out["2"].endswith("its files have changed since it was inspected")
    assert (dataset.ids, dataset.column("episode_index")[-1]) == (["0", "3", "5"], 2)
    assert (dataset.pictures(1, FRONT) == source_video(lot, 3)).all()


def test_a_lag_is_removed_to_a_part_of_a_frame_without_encoding(tmp_path):
    source = delivery(tmp_path / "lot", episodes=4, fps=10, frames=80, camera_lag_ms=150)

    dataset = exported(source, tmp_path / "set", fix_lag=True)

    assert dataset.manifest["shifts_ms"] == {FRONT: pytest.approx(150, abs=10)}
    assert (dataset.pictures(0, FRONT) == source_video(source, 0)[2:]).all()
    shown = take(0, fps=10, frames=80, servo_lag_ms=250, cameras=()).state[2:, :5]
    assert np.abs(dataset.column(STATE, 0)[:, :5] - shown).mean() < 0.01
    again = inspect(tmp_path / "set", jobs=1)
    assert abs(again.camera_lag[FRONT].ms) < 10
    assert {f.outcome for e in again.episodes for f in e.checks.values()} == {"pass", "not_checked"}


def test_a_camera_that_films_between_anothers_frames_is_blended_unless_that_is_refused(tmp_path):
    lags, shape = {"front": 100, "wrist": 150}, {"fps": 10, "frames": 80}
    takes = [take(number, **shape) for number in range(4)]
    for number, each in enumerate(takes):
        each.pictures = {
            name: take(number, camera_lag_ms=ms, **shape).pictures["front"]
            for name, ms in lags.items()
        }
    source = write_lerobot(tmp_path / "lot", takes, fps=10)

    said = run(source, tmp_path / "set", "--fix-lag").stdout
    sharp = json.loads(run(source, tmp_path / "sharp", "--fix-lag", "--no-blend", "--json").stdout)

    videos = Dataset(tmp_path / "set").manifest["episodes"][0]["videos"].values()
    assert [(each["copied"], each["blended"]) for each in videos] == [(True, False), (False, True)]
    assert "by blending neighbouring pictures in 4 episodes" in said
    again = inspect(tmp_path / "set", jobs=1)
    assert [abs(lag.ms) < 10 for lag in again.camera_lag.values()] == [True, True]
    assert all(episode.usable for episode in again.episodes)
    assert sharp["videos_encoded"] == 0
    assert list(sharp["shifts_ms"].values()) == pytest.approx([125, 125], abs=10)


def test_idle_ends_are_trimmed_from_video_whose_frames_are_reordered(tmp_path):
    resting = take(0, frames=90)
    rows = np.clip(np.arange(-75, 165), 0, 89)
    resting.state, resting.action = resting.state[rows], resting.action[rows]
    resting.times, resting.pictures = (
        np.arange(240) / 30,
        {"front": resting.pictures["front"][rows]},
    )
    source = write_lerobot(tmp_path / "lot", [resting], preset="veryfast", bf="3", g="25")

    dataset = exported(source, tmp_path / "set", trim_idle=True)

    [episode] = dataset.manifest["episodes"]
    first, last = episode["source_rows"]
    assert (first, last) == (pytest.approx(60, abs=4), pytest.approx(179, abs=4))
    assert episode["videos"][FRONT]["copied"]
    assert (dataset.pictures(0, FRONT) == source_video(source, 0)[first : last + 1]).all()
    assert (dataset.column(STATE) == resting.state[first : last + 1].astype("f4")).all()


def test_a_shared_video_file_gives_no_frame_of_another_episode(tmp_path):
    takes = [take(number, frames=frames) for number, frames in enumerate((60, 70, 70))]
    source = write_lerobot(tmp_path / "lot", takes, version="v3.0")

    dataset = exported(source, tmp_path / "set", keep={"1": None, "2": None})

    # Key frames are 30 apart, so the third episode begins between two.
    assert [row["videos"][FRONT]["copied"] for row in dataset.manifest["episodes"]] == [True, False]
    assert [len(decoded(path)[0]) for path in (tmp_path / "set").rglob("*.mp4")] == [70, 70]
    for at in (0, 1):
        assert difference(dataset.pictures(at, FRONT), takes[at + 1].pictures["front"]) < 3


def test_other_columns_and_a_change_of_task_are_carried_over(tmp_path):
    source = delivery(tmp_path / "lot", episodes=2, cameras=(), frames=60)
    info = json.loads((source / "meta/info.json").read_text())
    info["features"]["next.reward"] = {"dtype": "float32", "shape": [1]}
    info["features"]["next.done"] = {"dtype": "bool", "shape": [1]}
    (source / "meta/info.json").write_text(json.dumps(info))
    with (source / "meta/tasks.jsonl").open("a") as tasks:
        tasks.write('{"task_index": 1, "task": "Go home"}\n')
    for number, path in enumerate(sorted(source.glob("data/*/*"))):
        table = pq.read_table(path).drop_columns("task_index")
        table = table.append_column("task_index", pa.array(np.arange(60) // 40 * number))
        table = table.append_column("next.done", pa.array(np.arange(60) == 59))
        reward = np.full(60, np.nan if number else 1, "f4")
        pq.write_table(table.append_column("next.reward", pa.array(reward)), path)

    dataset = exported(source, tmp_path / "set", keep={"0": True, "1": True})

    assert np.flatnonzero(dataset.column("next.done")).tolist() == [59, 119]
    assert [dataset.tasks[at] for at in dataset.column("task_index", 1)[39:41]] == [
        "Put the block in the tray",
        "Go home",
    ]
    assert "Recorded but not exported: next.reward." in dataset.manifest["notes"]


def test_hdf5_and_rlds_keep_each_picture_with_its_row(tmp_path):
    each = take(0, frames=45)
    formats.write_aloha(tmp_path / "hdf5/episode_0.hdf5", each, compress=True)
    formats.write_rlds(tmp_path / "rlds", {"train": [[each]]})

    with pytest.raises(InspectionError, match="has no frame rate"):
        exported(tmp_path / "rlds", tmp_path / "b")
    aloha = exported(tmp_path / "hdf5", tmp_path / "a", task="Wave")
    rlds = exported(tmp_path / "rlds", tmp_path / "b", profile=Profile(fps=30))

    assert (aloha.info["fps"], aloha.tasks, rlds.tasks) == (50, ["Wave"], [each.task])
    assert difference(aloha.pictures(0, FRONT), each.pictures["front"]) < 4
    # RLDS gives the last step's action no meaning.
    assert (rlds.column("action") == each.action[:-1].astype("f4")).all()
    assert difference(rlds.pictures(0, FRONT), each.pictures["front"][:-1]) < 4


def test_a_log_gets_a_row_for_each_picture_with_the_joints_of_that_moment(tmp_path):
    each = take(0, fps=90, frames=180)
    records = [
        (topic, time, message)
        for topic, time, message in formats.messages(each)
        if topic != "/front" or (round(time * 90) % 3 == 1 and round(time * 90) != 31)
    ]
    formats.write_mcap(tmp_path / "take.mcap", records)

    dataset = exported(tmp_path / "take.mcap", tmp_path / "set")

    assert dataset.info["fps"] == 30
    assert dataset.column(STATE) == pytest.approx(each.state[1::3], abs=1e-4)
    others = np.arange(60) != 10
    assert difference(dataset.pictures(0, FRONT)[others], each.pictures["front"][1::3][others]) < 4


def test_datasets_in_different_units_are_merged_only_on_request(tmp_path):
    def in_degrees(each):
        each.state[:, :5], each.action[:, :5] = (
            np.degrees(v[:, :5]) for v in (each.state, each.action)
        )

    delivery(tmp_path / "lot/a", episodes=2, cameras=())
    delivery(tmp_path / "lot/b", episodes=1, cameras=(), seed=1, faults={0: in_degrees})

    refused = run(tmp_path / "lot", tmp_path / "set")
    merged = run(tmp_path / "lot", tmp_path / "set", "--merge")

    assert (refused.exit_code, merged.exit_code) == (2, 0)
    assert "Group 2, 1 episode of lot. Units: degrees." in refused.stderr
    assert "differ in units were merged on request" in (tmp_path / "set/README.md").read_text()


@pytest.mark.parametrize("name", ["koch", "g1-joints"])
def test_public_rows_come_out_as_they_went_in(recordings, tmp_path, name):
    dataset = exported(recordings / name, tmp_path / "set")

    source = pq.read_table(sorted(map(str, (recordings / name).glob("data/*/*.parquet"))))
    assert (dataset.column("action") == np.array(source["action"].to_pylist())).all()
