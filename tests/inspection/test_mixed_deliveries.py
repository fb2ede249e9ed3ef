"""Whatever a folder holds is either inspected or named."""

import shutil

import pytest

from inspection import InspectionError, inspect, open_delivery
from inspection.reports.summary import summary
from inspection.synthetic import write_lerobot
from tests.inspection.audits import audit, blind, outcomes, reason
from tests.inspection.deliveries import FRONT, delivery, take
from tests.inspection.formats import messages, write_aloha, write_mcap, write_rlds


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_every_format_in_a_folder_is_read(tmp_path):
    takes = blind(4)
    write_lerobot(tmp_path / "lot/a", takes[:1])
    write_rlds(tmp_path / "lot/b", {"train": [takes[1:2]]})
    write_aloha(tmp_path / "lot/c/episode_0.hdf5", takes[2])
    write_mcap(tmp_path / "lot/run.mcap", messages(takes[3]))

    report = audit(tmp_path)

    assert [e.id for e in report.episodes] == ["run", "a/0", "b/train/0", "c/episode_0"]
    assert (report.format, report.partial) == ("mcap, lerobot-v2.1, rlds, hdf5", False)
    assert report.facts["episodes"] == {"declared": None, "measured": 4}
    assert "The hours leave out 1 episode with no known rate." in summary(report, "lot")


@pytest.mark.parametrize(
    ("stray", "advice"),
    [
        ("previews/0.mp4", "no episode's camera"),
        ("a/videos/chunk-000/undeclared/episode_000000.mp4", "no episode's camera"),
        ("a/raw/episode_0.hdf5", "inside another dataset"),
        ("a/raw/day2.bag", "inside another dataset"),
        ("day3.tar.gz", "Unpack the archives"),
        ("day4.zarr", "Tengate reads"),
    ],
)
def test_what_is_not_read_is_named_under_the_headline(tmp_path, stray, advice):
    write_lerobot(tmp_path / "a", blind(1))
    touch(tmp_path, "README.md", stray + "/action/0.0" * stray.endswith(".zarr"))

    report = audit(tmp_path)

    (note,) = report.notes
    assert (note.startswith(f"Not inspected: {stray}. "), advice in note) == (True, True)
    assert report.to_json()["partial"] is True
    assert summary(report, "lot").splitlines()[3].startswith("Some files were not inspected")


def test_a_linked_folder_is_named_and_not_followed(tmp_path):
    write_lerobot(tmp_path / "lot/a", blind(1))
    (tmp_path / "lot/b").symlink_to(write_lerobot(tmp_path / "elsewhere", blind(1)))

    report = inspect(tmp_path / "lot")

    assert (len(report.episodes), report.facts["files"]["files"]) == (1, 4)
    assert report.notes[0].startswith("Not inspected: b/. Links to folders are not followed")


def test_a_dataset_that_has_lost_its_description_fails_beside_a_sound_one(tmp_path):
    write_lerobot(tmp_path / "a", blind(1))
    shutil.rmtree(write_lerobot(tmp_path / "b", blind(1)) / "meta")
    (write_rlds(tmp_path / "c", {"train": [blind(1)]}) / "features.json").unlink()

    report = audit(tmp_path)

    assert [reason(report, "structure", at) for at in (1, 2)] == [
        "It looks like LeRobot, but meta/info.json is missing.",
        "It looks like RLDS, but features.json is missing.",
    ]
    assert [episode.usable for episode in report.episodes] == [True, False, False]


def test_an_empty_folder_beside_litter_is_still_empty(tmp_path):
    touch(tmp_path, ".DS_Store", "__MACOSX/._a.mp4")

    with pytest.raises(InspectionError, match="is empty"):
        open_delivery(tmp_path)


def test_one_robot_is_never_held_to_another_robots_lag(tmp_path):
    slow = [take(seed, cameras=(), servo_lag_ms=lag) for seed, lag in enumerate([190, 190, 300])]
    for each in slow:
        each.names = ["a", "b", "c", "d", "e", "gripper"]
    write_lerobot(tmp_path / "quick", blind(6))
    write_lerobot(tmp_path / "slow", slow)

    assert outcomes(audit(tmp_path), "desync") == ["pass"] * 8 + ["fail"]


def test_a_log_that_lacks_a_stream_of_its_neighbours_fails(tmp_path):
    for seed, lost in enumerate(["", "", "/front", "/joint_states", "/joint_commands"]):
        records = [r for r in messages(take(seed, frames=30)) if r[0] != lost]
        write_mcap(tmp_path / f"pick/ep_{seed}.mcap", records)
    write_mcap(tmp_path / "unfilmed/ep_0.mcap", messages(take(5, frames=30, cameras=())))

    report = audit(tmp_path)

    assert [episode.usable for episode in report.episodes] == [True] * 2 + [False] * 3 + [True]
    assert [reason(report, "structure", at) for at in (2, 3, 4)] == [
        "Camera /front is missing, and most episodes like it have it.",
        "The state is missing, and most episodes like it have one.",
        "The action is missing, and most episodes like it have one.",
    ]


def test_v3_rows_without_their_metadata_are_not_paired_with_the_first_episodes_video(tmp_path):
    shutil.rmtree(delivery(tmp_path, episodes=2, frames=30, version="v3.0") / "meta/episodes")

    assert {episode.checks["camera"].reason for episode in audit(tmp_path).episodes} == {
        f"The metadata does not say where to find camera {FRONT}."
    }
