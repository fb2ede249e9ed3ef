import numpy as np
import pytest

from inspection import open_delivery
from inspection.synthetic import JOINTS, write_lerobot
from tests.inspection.audits import audit, blind, outcomes, reason
from tests.inspection.deliveries import take
from tests.inspection.formats import write_rlds

SHARD = "arm-train.tfrecord-00000-of-00002"


@pytest.mark.parametrize("encoding", ["none", "bytes", "zlib"])
def test_tensors_are_read_in_each_encoding_and_hours_need_a_rate(tmp_path, encoding):
    takes = blind(3)
    takes[0].action[-1] = np.nan  # The last step's action means nothing.
    takes[0].labels = {"operator": b"op-1", "episode_id": -5}
    write_rlds(tmp_path / "arm/1.0.0", {"train": [takes]}, encoding)

    untimed = audit(tmp_path)
    timed = audit(tmp_path, fps=30, state_names=JOINTS, action_names=JOINTS)

    assert (untimed.format, untimed.hours, outcomes(untimed, "timestamps")[0]) == (
        "rlds",
        None,
        "not_checked",
    )
    assert (
        reason(untimed, "desync")
        == "The arm trails its command by 3.0 frames, against the rig's 3.0 frames."
    )
    assert timed.usable_hours == pytest.approx(12 / 3600)
    assert outcomes(timed, "gripper") == ["pass"] * 3
    entry = open_delivery(tmp_path).episodes[0]
    assert (entry.id, entry.task, entry.operator) == ("train/0", takes[0].task, "op-1")
    assert entry.labels == {"episode_id": "-5"}


def test_a_conversion_from_another_format_keeps_its_fingerprint(tmp_path):
    folders = (
        write_rlds(tmp_path / "a", {"train": [blind(1)]}),
        write_lerobot(tmp_path / "b", blind(1)),
    )

    assert len({open_delivery(folder).episodes[0].fingerprint for folder in folders}) == 1


def test_episodes_shared_between_splits_are_counted(tmp_path):
    takes = blind(3)
    report = audit(write_rlds(tmp_path, {"train": [takes[:2]], "val": [takes[1:]]}))

    assert report.facts["split_overlap"] == [{"splits": ["train", "val"], "episodes": 1}]


@pytest.mark.parametrize(
    ("spoil", "usable", "words"),
    [
        (lambda data: data[:-100], [True, False], "it is cut short"),
        (lambda data: data[:100] + b"!!" + data[102:], [False, True], "fails its checksum"),
        (lambda data: b"<html>Not found</html>", [False, False], "not a TFRecord file"),
        (lambda data: None, [False, False], "Shard 0 of the split train is missing"),
    ],
)
def test_a_bad_shard_costs_only_the_episodes_that_it_loses(tmp_path, spoil, usable, words):
    takes = blind(3)
    shard = write_rlds(tmp_path, {"train": [takes[:2], takes[2:]]}) / SHARD
    spoilt = spoil(shard.read_bytes())
    shard.unlink() if spoilt is None else shard.write_bytes(spoilt)

    report = audit(tmp_path, fps=30)

    assert [episode.usable for episode in report.episodes] == [*usable, True]
    assert words in reason(report, "structure", usable.index(False))
    assert report.hours == pytest.approx(12 / 3600)


def test_a_black_camera_fails_unless_the_episode_marks_it_as_a_placeholder(tmp_path):
    takes = [take(seed, frames=30, cameras=("front", "wrist")) for seed in range(3)]
    for at, each in enumerate(takes):
        each.labels = {"has_wrist": int(at != 1)}
        each.pictures["wrist"] *= at == 0

    assert outcomes(audit(write_rlds(tmp_path, {"train": [takes]})), "camera") == [
        "pass",
        "warn",
        "fail",
    ]
