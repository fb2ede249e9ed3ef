import re

import pytest

from tests.inspection.audits import audit, blind, outcomes, reason
from tests.inspection.deliveries import take
from tests.inspection.formats import messages
from tests.inspection.foxglove_formats import write_ros1

COMPRESSIONS = [None, "BZ2", "LZ4"]


def unindexed(data):
    """As a recorder leaves it that is killed between two chunks."""
    at = data.index(b"index_pos=") + 10
    return data[:at] + bytes(8) + data[at + 8 : int.from_bytes(data[at : at + 8], "little")]


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_a_bag_is_an_episode_with_every_stream(tmp_path, compression):
    report = audit(write_ros1(tmp_path / "run.bag", messages(take(0)), compression))

    assert (report.format, report.usable_hours) == ("rosbag1", pytest.approx(119 / 30 / 3600))
    assert outcomes(report, "structure") == outcomes(report, "camera") == ["pass"]
    assert report.facts["action_lag_ms"]["arm"] == pytest.approx(100, abs=3)


@pytest.mark.parametrize("name", ["shift_{0}.bag", "shift_2025-06-15-15-06-4{0}_{0}.bag"])
def test_split_bags_are_one_episode_and_separate_takes_are_not(tmp_path, name):
    records = messages(blind(1)[0])
    for part in range(3):
        write_ros1(tmp_path / name.format(part), records[80 * part : 80 * part + 80])
    later = [(topic, time + 60, message) for topic, time, message in messages(blind(2)[1])]
    write_ros1(tmp_path / name.format(3), later)

    report = audit(tmp_path)

    assert [episode.frames for episode in report.episodes] == [120, 120]
    assert outcomes(report, "structure") == outcomes(report, "timestamps") == ["pass"] * 2


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_a_bag_without_its_index_is_read_whole_and_warns(tmp_path, compression):
    path = write_ros1(tmp_path / "run.bag.active", messages(blind(1)[0]), compression)
    path.write_bytes(unindexed(path.read_bytes()))

    report = audit(tmp_path)

    assert [(e.id, e.frames, e.usable) for e in report.episodes] == [("run", 120, True)]
    assert "has no index" in reason(report, "structure")


def test_the_messages_of_a_chunk_that_was_never_closed_are_read(tmp_path):
    path = write_ros1(tmp_path / "run.bag", messages(blind(1)[0]), chunk_bytes=1 << 20)
    data = unindexed(path.read_bytes())
    size = re.search(b"size=(....)", data, re.S)[1]
    path.write_bytes(data.replace(size, bytes(4), 2))

    assert audit(path).episodes[0].frames == 120


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_a_bag_that_is_cut_short_is_read_that_far_and_fails(tmp_path, compression):
    path = write_ros1(tmp_path / "run.bag", messages(blind(1, frames=300)[0]), compression)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])

    report = audit(path)

    assert (reason(report, "structure"), report.usable_hours) == ("run.bag is cut short.", 0)
    assert 130 < report.episodes[0].frames < 220


def test_a_damaged_chunk_costs_only_its_own_messages(tmp_path):
    path = write_ros1(tmp_path / "run.bag", messages(blind(1)[0]), "BZ2")
    path.write_bytes(path.read_bytes().replace(b"1AY&SY", b"damage", 1))

    report = audit(path)

    assert "run.bag has a damaged chunk" in reason(report, "structure")
    assert 100 < report.episodes[0].frames < 120


def test_a_file_that_is_no_bag_is_named(tmp_path):
    (tmp_path / "run.bag").write_text("#ROSBAG V1.2\n")

    assert "not a ROS 1 bag of version 2.0" in reason(audit(tmp_path), "structure")


def test_a_profile_names_a_field_by_the_bags_own_definition(tmp_path):
    path = write_ros1(tmp_path / "run.bag", messages(blind(1)[0]))

    report = audit(path, state=["/joint_states:position"], action=["/joint_commands:position"])

    assert report.facts["action_lag_ms"]["arm"] == pytest.approx(100, abs=3)
